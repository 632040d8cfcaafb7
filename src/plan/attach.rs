//! Whether a Gateway's listeners admit a route, by the rules of the Gateway API.

use kube::core::{Selector, SelectorExt};

use super::Lookup;
use crate::{
    api::{
        AllowedNamespaces, Gateway, Kind, Listener, ListenerSet, Meta, NamespaceScope, Parent, Route,
        names::GATEWAY_GROUP,
    },
    model::Hostname,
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
        parent.section_name.as_ref().is_none_or(|name| *name == it.listener.name)
            && parent.port.is_none_or(|port| port == it.listener.port)
            && takes_kind(it.listener, route.kind)
            && it.admits_namespace_of(route, lookup)
    });
    declared
}

/// Its own and those of the ListenerSets that it takes, in their order of precedence.
pub(super) fn all_listeners<'a>(gateway: &'a Gateway, lookup: &Lookup<'a>) -> Vec<Declared<'a>> {
    let mut sets: Vec<_> = lookup.sets_of(gateway).filter(|set| takes_set(gateway, set, lookup)).collect();
    sets.sort_by_key(|set| (set.meta.created.is_empty(), &set.meta.created, &set.meta.id));
    Declared::of_gateway(gateway).chain(sets.into_iter().flat_map(Declared::of_set)).collect()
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
