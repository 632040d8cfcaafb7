//! frp's answers to what the core asks of a back end.

use std::collections::BTreeSet;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::{gauges::gauges, limits, pool, routes, server_spec, visitor_spec};
use crate::{
    api::{DecodeError, Kind, Protocol},
    backend::frp::api::{self, KINDS, SERVER, ServerBody, TunnelBody, VisitorBody},
    finding::Report,
    model::{Claim, Companion, Entry, Hostname, Origin, Pool, Tunnel},
    plan::{Gauge, Lookup, OwnPort, Profile, Rules, Settings, Snapshot, Table},
    source::fields,
    source::{Carrier, Carries, check_dns, listed_claims},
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

    fn decode_tunnel(&self, json: &str, spec_error: Option<DecodeError>) -> Result<Tunnel, DecodeError> {
        api::decode_tunnel(json, spec_error)
    }

    fn decode_companion(&self, kind: Kind, json: &str) -> Result<Companion, DecodeError> {
        api::decode_companion(kind, json)
    }

    fn read_tunnel(&self, tunnel: &Tunnel, settings: &Settings, report: &mut Report) -> BTreeSet<Hostname> {
        let spec = &tunnel.body::<TunnelBody>().spec;
        fields::pods(report, "spec.connector", &spec.connector);
        check_dns(&spec.dns, settings.trusts(&tunnel.id()), report);
        BTreeSet::new()
    }

    fn read_pool(&self, tunnel: &Tunnel, lookup: &Lookup, settings: &Settings, report: &mut Report) -> Option<Pool> {
        // Only a tunnel that files name but do not hold gets here with none: the CRD asks for one.
        let is_assumed = lookup.is_offline() && tunnel.body::<TunnelBody>().spec.servers.is_empty();
        (!is_assumed).then(|| pool::read_pool(tunnel, lookup, settings, report))
    }

    fn own_routes(&self, tunnel: &Tunnel, report: &mut Report) -> Vec<Claim> {
        listed_claims(&tunnel.body::<TunnelBody>().spec.routes, routes::read_route, self, report)
    }

    fn read_companion(
        &self,
        object: &Companion,
        tunnel: Option<&Profile>,
        _: &Lookup,
        report: &mut Report,
    ) -> Option<Vec<Claim>> {
        if object.kind == SERVER {
            server_spec::check(&object.body::<ServerBody>().spec, report);
            return None;
        }
        visitor_spec::check(&object.body::<VisitorBody>().spec, tunnel, report);
        // It claims nothing, but is told when its tunnel is missing.
        Some(Vec::new())
    }

    fn public_ports(&self, object: &Companion) -> Vec<OwnPort> {
        let is_server = object.kind == SERVER;
        if is_server {
            server_spec::public_ports(&object.meta.id, &object.body::<ServerBody>().spec)
        } else {
            Vec::new()
        }
    }

    fn gauges(&self, tunnels: &[(&Profile, &Table)], snapshot: &Snapshot) -> Vec<Gauge> {
        gauges(tunnels, snapshot)
    }
}
