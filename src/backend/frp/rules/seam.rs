//! frp's answers to what the core asks of a back end.

use std::collections::BTreeSet;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::{fields, limits, pool, routes, server_spec, visitor_spec};
use crate::{
    api::{DecodeError, Kind, Protocol},
    backend::frp::api::{self, FRP, KINDS, SERVER, ServerBody, TunnelBody, VisitorBody},
    finding::Report,
    model::{Claim, Companion, Entry, Hostname, Object, Origin, Pool, Tunnel},
    plan::{Gauge, Lookup, Profile, Rules, Settings, Snapshot, Table},
    source::{Carrier, Carries, check_dns},
};

pub struct FrpRules;

impl Carrier for FrpRules {
    fn carries(&self) -> &'static Carries {
        &limits::CARRIES
    }

    fn check_claim(&self, claim: &Claim, report: &mut Report) {
        limits::check_claim(claim, report);
    }

    fn size(&self, entry: &Entry, origin: &Origin) -> usize {
        limits::size(entry, origin)
    }

    fn room(&self, _: Protocol) -> usize {
        limits::CONFIG_BYTES
    }
}

impl Rules for FrpRules {
    fn kinds(&self) -> &'static [Kind] {
        KINDS
    }

    fn crds(&self) -> Vec<CustomResourceDefinition> {
        api::crds().into()
    }

    fn decode(&self, kind: Kind, json: &str) -> Result<Object, DecodeError> {
        api::decode_object(kind, json)
    }

    fn salvage(&self, json: &str, error: DecodeError) -> Option<Tunnel> {
        api::decode_tunnel(json, Some(error)).ok()
    }

    fn read_tunnel(&self, tunnel: &Tunnel, settings: &Settings, report: &mut Report) -> BTreeSet<Hostname> {
        let spec = &tunnel.body::<TunnelBody>().spec;
        fields::pods(report, "spec.connector", &spec.connector);
        check_dns(&spec.dns, settings.trusts(&tunnel.id()), report);
        BTreeSet::new()
    }

    fn read_pool(&self, tunnel: &Tunnel, lookup: &Lookup, settings: &Settings, report: &mut Report) -> Option<Pool> {
        Some(pool::read_pool(tunnel, lookup, settings, report))
    }

    fn own_routes(&self, tunnel: &Tunnel, report: &mut Report) -> Vec<Claim> {
        routes::own_routes(&tunnel.body::<TunnelBody>().spec.routes, report)
    }

    fn read_companion(&self, object: &Companion, tunnel: Option<&Profile>, report: &mut Report) -> Option<Vec<Claim>> {
        if object.kind == SERVER {
            server_spec::check(&object.body::<ServerBody>().spec, report);
            return None;
        }
        visitor_spec::check(&object.body::<VisitorBody>().spec, tunnel, report);
        // It claims nothing, but is told when its tunnel is missing.
        Some(Vec::new())
    }

    fn gauges(&self, tunnels: &[(&Profile, &Table)], snapshot: &Snapshot) -> Vec<Gauge> {
        let bodies: Vec<_> = snapshot.tunnels().filter(|it| it.kind == FRP).map(Tunnel::body::<TunnelBody>).collect();
        let servers = || bodies.iter().flat_map(|body| &body.status.servers);
        let count = |pods: i32| usize::try_from(pods).unwrap_or_default();
        let (used, free) = tunnels
            .iter()
            .flat_map(|(profile, table)| pool_ports(profile, table))
            .fold((0, 0), |(a, b), (used, free)| (a + used, b + free));
        let gauge = |name, state, value| Gauge { name, state, value };
        vec![
            gauge("towonel_operator_frp_connectors", "logged_in", servers().map(|it| count(it.logged_in)).sum()),
            gauge(
                "towonel_operator_frp_connectors",
                "missing",
                servers().map(|it| count(it.connectors - it.logged_in)).sum(),
            ),
            gauge("towonel_operator_frp_pool_ports", "used", used),
            gauge("towonel_operator_frp_pool_ports", "free", free),
        ]
    }
}

/// For each server that limits its ports: how many are in use or kept, and how many are left.
fn pool_ports<'a>(profile: &'a Profile, table: &'a Table) -> impl Iterator<Item = (usize, usize)> + 'a {
    let limited = profile.pool.iter().flat_map(|pool| &pool.0).filter(|server| !server.tcp.is_any());
    limited.map(|server| {
        let routes = table.routes.values().map(|route| (route.ports, &route.servers));
        let all = routes.chain(table.held.values().map(|record| (record.ports, &record.servers)));
        let on_it = all.filter(|(_, servers)| servers.iter().any(|name| **name == *server.name));
        let used: usize = on_it.filter_map(|(ports, _)| Some(ports?.numbers().len())).sum();
        (used, (server.tcp.count() + server.udp.count()).saturating_sub(used))
    })
}
