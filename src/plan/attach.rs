//! Whether a Gateway's listeners admit a route, by the rules of the Gateway API.

use std::collections::BTreeMap;

use kube::core::{Selector, SelectorExt};

use super::Lookup;
use crate::{
    api::{
        AllowedNamespaces, Gateway, Kind, Listener, ListenerSet, Meta, NamespaceScope, NamespacedName, Parent, Route,
        Transport, names::GATEWAY_GROUP,
    },
    model::{Hostname, Origin},
};

/// A listener, with the Gateway or ListenerSet that declares it.
#[derive(Clone, Copy)]
pub(super) struct Declared<'a> {
    pub listener: &'a Listener,
    pub by: &'a Meta,
    pub kind: Kind,
}

impl<'a> Declared<'a> {
    pub fn of_gateway(gateway: &'a Gateway) -> impl Iterator<Item = Declared<'a>> {
        gateway.spec.listeners.iter().map(|listener| Declared { listener, by: &gateway.meta, kind: Kind::Gateway })
    }

    pub fn of_set(set: &'a ListenerSet) -> impl Iterator<Item = Declared<'a>> {
        set.spec.listeners.iter().map(|listener| Declared { listener, by: &set.meta, kind: Kind::ListenerSet })
    }

    pub fn admits_namespace_of(&self, route: &Route, lookup: &Lookup) -> bool {
        admits(&self.listener.allowed_routes.namespaces, NamespaceScope::Same, self.by, &route.meta, lookup)
    }
}

impl std::fmt::Display for Declared<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "listener {:?} of {}", self.listener.name, self.by.id.of_kind(self.kind))
    }
}

/// The listeners that `parent` names and that take this kind of route from its namespace.
pub(super) fn listeners<'a>(route: &Route, parent: &Parent, lookup: &Lookup<'a>) -> Vec<Declared<'a>> {
    let Some(gateway) = lookup.gateway_for(parent).and_then(|id| lookup.gateway(&id)) else { return Vec::new() };
    let mut declared: Vec<_> = match lookup.listener_set(&parent.named) {
        None => Declared::of_gateway(gateway).collect(),
        Some(set) if takes_set(gateway, set, lookup) => Declared::of_set(set).collect(),
        Some(_) => Vec::new(),
    };
    declared.retain(|it| {
        parent.section_name.as_ref().is_none_or(|name| **name == it.listener.name)
            && parent.port.is_none_or(|port| port == it.listener.port)
            && takes_kind(it.listener, route.kind)
            && it.admits_namespace_of(route, lookup)
    });
    declared
}

/// Those of the Gateway, of the ListenerSets that it takes, and of the Gateways that it is merged with, in their order of
/// precedence. One that speaks something else than the first on its port is in conflict, and is left out.
pub(super) fn all_listeners<'a>(gateway: &NamespacedName, lookup: &Lookup<'a>) -> Vec<Declared<'a>> {
    let by_age = |meta: &'a Meta| (meta.created.is_empty(), &meta.created, &meta.id);
    let mut gateways: Vec<_> = lookup.sharing_listeners(gateway).iter().filter_map(|id| lookup.gateway(id)).collect();
    gateways.sort_by_key(|gateway| by_age(&gateway.meta));
    let taken = gateways.iter().flat_map(|it| lookup.sets_of(it).filter(|set| takes_set(it, set, lookup)));
    let mut sets: Vec<_> = taken.collect();
    sets.sort_by_key(|set| by_age(&set.meta));
    let mut all: Vec<_> = gateways
        .into_iter()
        .flat_map(Declared::of_gateway)
        .chain(sets.into_iter().flat_map(Declared::of_set))
        .collect();
    let mut first_on = BTreeMap::new();
    all.retain(|it| {
        let first = *first_on.entry((it.listener.port, it.listener.transport())).or_insert(*it);
        let shares_by_name = it.listener.routes_by_name() && first.listener.routes_by_name();
        std::ptr::eq(first.by, it.by) || shares_by_name && first.listener.speaks_tls() == it.listener.speaks_tls()
    });
    all
}

/// The port of the listeners that an origin on the proxy leads to: the same number, or else its Service's targetPort.
pub(super) fn port_behind(origin: &Origin, transport: Transport, all: &[Declared], lookup: &Lookup) -> Option<u16> {
    let exists =
        |number: &u16| all.iter().any(|it| (it.listener.port, it.listener.transport()) == (*number, transport));
    origin.port().filter(exists).or_else(|| {
        let service = lookup.service(&origin.service()?)?;
        let port = service.spec.ports.iter().find(|it| it.is(transport) && service.dial_port(it) == origin.port())?;
        all.iter()
            .map(|it| it.listener.port)
            .filter(exists)
            .find(|number| port.port == *number || port.targets(*number))
    })
}

/// What the listener serves of a route's hostname: the narrower of the two, if they meet.
pub(super) fn served(hostname: &Hostname, listener: &Listener) -> Option<Hostname> {
    match listener.hostname.as_deref() {
        None => Some(hostname.clone()),
        Some(pattern) if Hostname::is_within(hostname.as_str(), pattern) => Some(hostname.clone()),
        Some(narrower) => Hostname::parse(narrower).ok().filter(|_| Hostname::is_within(narrower, hostname.as_str())),
    }
}

fn takes_set(gateway: &Gateway, set: &ListenerSet, lookup: &Lookup) -> bool {
    admits(&gateway.spec.allowed_listeners.namespaces, NamespaceScope::Nowhere, &gateway.meta, &set.meta, lookup)
}

fn takes_kind(listener: &Listener, kind: Kind) -> bool {
    let kinds = &listener.allowed_routes.kinds;
    let protocols: &[&str] = match kind {
        Kind::TlsRoute => &["TLS"],
        Kind::TcpRoute => &["TCP"],
        Kind::UdpRoute => &["UDP"],
        _ => &["HTTP", "HTTPS"],
    };
    protocols.contains(&listener.protocol.as_str())
        && (kinds.is_empty()
            || kinds.iter().any(|allowed| {
                Kind::in_group(allowed.group.as_deref().unwrap_or(GATEWAY_GROUP), &allowed.kind, &[]) == Some(kind)
            }))
}

fn admits(allowed: &AllowedNamespaces, usual: NamespaceScope, host: &Meta, guest: &Meta, lookup: &Lookup) -> bool {
    match (allowed.from.unwrap_or(usual), &allowed.selector) {
        (NamespaceScope::Same, _) => guest.id.namespace == host.id.namespace,
        (NamespaceScope::All, _) => true,
        (NamespaceScope::Selector, Some(selector)) => match lookup.namespace(&guest.id.namespace) {
            Some(namespace) => Selector::try_from(selector.clone()).is_ok_and(|it| it.matches(&namespace.labels)),
            // A namespace that the files lack may have any label, and what may be public is listed.
            None => lookup.is_offline(),
        },
        (NamespaceScope::Selector, None) | (NamespaceScope::Nowhere, _) => false,
    }
}
