//! Whether a Gateway's listeners admit a route, by the rules of the Gateway API.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::{Selector, SelectorExt};

use super::Lookup;
use crate::{
    api::{Gateway, Kind, Listener, NamespaceScope, Parent, Route, names::GATEWAY_GROUP},
    model::Hostname,
};

/// The listeners that `parent` names and that take this kind of route from its namespace.
pub(super) fn listeners<'a>(
    route: &Route,
    parent: &Parent,
    gateway: &'a Gateway,
    lookup: &Lookup,
) -> Vec<&'a Listener> {
    (gateway.spec.listeners.iter())
        .filter(|listener| parent.section_name.as_ref().is_none_or(|name| *name == listener.name))
        .filter(|listener| parent.port.is_none_or(|port| port == listener.port))
        .filter(|listener| takes_kind(listener, route.kind))
        .filter(|listener| {
            let allowed = &listener.allowed_routes.namespaces;
            match allowed.from {
                NamespaceScope::Same => route.meta.id.namespace == gateway.meta.id.namespace,
                NamespaceScope::All => true,
                NamespaceScope::Selector => {
                    allowed.selector.as_ref().is_some_and(|selector| selects(selector, route, lookup))
                }
                NamespaceScope::Nowhere => false,
            }
        })
        .collect()
}

/// What the listener serves of a route's hostname: the narrower of the two, if they meet.
pub(super) fn served(hostname: &Hostname, listener: &Listener) -> Option<Hostname> {
    match listener.hostname.as_deref() {
        None => Some(hostname.clone()),
        Some(pattern) if Hostname::is_within(hostname.as_str(), pattern) => Some(hostname.clone()),
        Some(narrower) => Hostname::parse(narrower).ok().filter(|_| Hostname::is_within(narrower, hostname.as_str())),
    }
}

fn takes_kind(listener: &Listener, kind: Kind) -> bool {
    let kinds = &listener.allowed_routes.kinds;
    let protocols: &[&str] = if kind == Kind::TlsRoute { &["TLS"] } else { &["HTTP", "HTTPS"] };
    protocols.contains(&listener.protocol.as_str())
        && (kinds.is_empty()
            || kinds.iter().any(|allowed| {
                Kind::in_group(allowed.group.as_deref().unwrap_or(GATEWAY_GROUP), &allowed.kind, &[]) == Some(kind)
            }))
}

/// Offline, a namespace that the files lack may have any label, and what may be public is listed.
fn selects(selector: &LabelSelector, route: &Route, lookup: &Lookup) -> bool {
    match lookup.namespace(&route.meta.id.namespace) {
        Some(namespace) => {
            Selector::try_from(selector.clone()).is_ok_and(|selector| selector.matches(&namespace.labels))
        }
        None => lookup.is_offline(),
    }
}
