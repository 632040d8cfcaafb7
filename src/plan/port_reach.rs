//! Nothing looks at the name on a TCP or UDP port, so a Gateway's listener behind one serves all that it has.

use std::collections::BTreeSet;

use super::{
    Lookup, PlannedRoute, attach,
    bystanders::{Bystander, Opening, Reached, Way},
};
use crate::{
    api::{Listener, NamespacedName, ObjectRef, TunnelId},
    model::{Depth, Entry, Hostname},
    source::{HostnameRoutes, Routing},
};

pub(super) fn opening(lookup: &Lookup, tunnel: &TunnelId, route: &PlannedRoute) -> Option<(NamespacedName, Opening)> {
    let (gateway, carried) =
        listener_at(lookup, &route.entry, &route.holder.namespace).filter(|_| !route.entry.options.is_private())?;
    Some((gateway, Opening { tunnel: tunnel.clone(), carried, only_source: None, way: Way::Port }))
}

/// Sorted.
pub(super) fn reached_by(lookup: &Lookup, route: &PlannedRoute) -> Vec<Reached> {
    let reached = behind(lookup, &route.entry, &route.holder.namespace).map(|(hostname, bystander)| Reached {
        hostname: hostname.cloned().unwrap_or_else(Hostname::any),
        source: bystander.route.clone(),
    });
    BTreeSet::from_iter(reached).into_iter().collect()
}

/// Serving routes is what a proxy's port is for, so only those that said no count. A route's port is for that route alone.
pub(super) fn unmeant<'a>(lookup: &Lookup<'a>, entry: &Entry, source: &ObjectRef) -> BTreeSet<&'a ObjectRef> {
    let others = behind(lookup, entry, &source.namespace)
        .map(|(_, it)| it)
        .filter(|it| it.route != *source && !entry.options.is_private());
    others.filter(|it| it.opts_out || source.kind.is_route()).map(|it| &it.route).collect()
}

/// Where the routes of a listener stand. One for TCP or UDP shares them with no other, so it is a front of its own.
pub(super) fn front_of(lookup: &Lookup, gateway: &NamespacedName, listener: &Listener) -> NamespacedName {
    let NamespacedName { namespace, name } = lookup.standing_for(gateway);
    let own = || format!("{name} ({} port {})", listener.protocol, listener.port).into();
    NamespacedName { namespace, name: if listener.routes_by_name() { name.clone() } else { own() } }
}

fn behind<'a>(
    lookup: &Lookup<'a>,
    entry: &Entry,
    namespace: &str,
) -> impl Iterator<Item = (Option<&'a Hostname>, &'a Bystander)> + use<'a> {
    let served = listener_at(lookup, entry, namespace).map(|(gateway, carried)| {
        lookup.bystanders_at_all_names(&gateway).filter(move |(_, bystander)| bystander.is_reached_by(carried))
    });
    served.into_iter().flatten().map(|(name, bystander)| (name.0.as_ref(), bystander))
}

/// For a port: the front that it leads to, and how that tells routes apart.
fn listener_at(lookup: &Lookup, entry: &Entry, namespace: &str) -> Option<(NamespacedName, HostnameRoutes)> {
    let origin = (entry.key.is_port() && lookup.has_gateways()).then(|| entry.origin.qualified(namespace))?;
    let (gateway, transport) = (lookup.gateway_behind(&origin)?, entry.key.transport());
    let all = attach::all_listeners(gateway, lookup);
    let port = attach::port_behind(&origin, transport, &all, lookup)?;
    let listener = all.iter().map(|it| it.listener).find(|it| (it.port, it.transport()) == (port, transport))?;
    let routing = if listener.speaks_tls() { Routing::ServerName } else { Routing::HostAndPath };
    Some((front_of(lookup, gateway, listener), HostnameRoutes { routing, wildcard: Depth::Any }))
}
