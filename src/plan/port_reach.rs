//! Nothing looks at the name on a TCP port, so a Gateway's listener behind one serves all that it has.

use std::collections::BTreeSet;

use super::{
    Lookup, PlannedRoute, attach,
    bystanders::{Bystander, Opening, Reached, Way},
};
use crate::{
    api::{NamespacedName, Protocol, TunnelId},
    model::{Claim, Depth, Entry, Hostname, Origin},
    source::{HostnameRoutes, Routing},
};

pub(super) fn opening(lookup: &Lookup, tunnel: &TunnelId, route: &PlannedRoute) -> Option<(NamespacedName, Opening)> {
    let (gateway, carried) = listener_at(lookup, &is_public_tcp(&route.entry).then(|| route.origin())?)?;
    Some((gateway, Opening { tunnel: tunnel.clone(), carried, only_source: None, way: Way::Port }))
}

/// Sorted.
pub(super) fn reached_by(lookup: &Lookup, route: &PlannedRoute) -> Vec<Reached> {
    let reached = behind(lookup, &route.origin()).map(|(hostname, bystander)| Reached {
        hostname: hostname.cloned().unwrap_or_else(Hostname::any),
        source: bystander.route.clone(),
    });
    BTreeSet::from_iter(reached).into_iter().collect()
}

/// Serving routes is what such a port is for, so only those that said no count.
pub(super) fn opted_out<'a>(lookup: &Lookup<'a>, claim: &Claim, namespace: &str) -> BTreeSet<&'a Bystander> {
    let origin = is_public_tcp(&claim.entry).then(|| claim.entry.origin.qualified(namespace));
    origin.iter().flat_map(|origin| behind(lookup, origin)).map(|(_, it)| it).filter(|it| it.opts_out).collect()
}

fn is_public_tcp(entry: &Entry) -> bool {
    entry.key.protocol() == Protocol::Tcp && entry.options.visitors.is_none()
}

fn behind<'a>(
    lookup: &Lookup<'a>,
    origin: &Origin,
) -> impl Iterator<Item = (Option<&'a Hostname>, &'a Bystander)> + use<'a> {
    let served = listener_at(lookup, origin).map(|(gateway, carried)| {
        lookup.bystanders_at_all_names(&gateway).filter(move |(_, bystander)| bystander.is_reached_by(carried))
    });
    served.into_iter().flatten().map(|(name, bystander)| (name.0.as_ref(), bystander))
}

/// Its Gateway, and how it tells routes apart.
fn listener_at(lookup: &Lookup, origin: &Origin) -> Option<(NamespacedName, HostnameRoutes)> {
    let gateway = lookup.has_gateways().then(|| lookup.gateway_behind(origin))??;
    let gateways = lookup.sharing_listeners(gateway).iter().filter_map(|id| lookup.gateway(id));
    let mut listeners = gateways.flat_map(|it| attach::all_listeners(it, lookup)).map(|it| it.listener);
    let listener = listeners.find(|it| Some(it.port) == origin.port() && it.routes_by_name())?;
    let routing = if listener.speaks_tls() { Routing::ServerName } else { Routing::HostAndPath };
    Some((lookup.standing_for(gateway), HostnameRoutes { routing, wildcard: Depth::Any }))
}
