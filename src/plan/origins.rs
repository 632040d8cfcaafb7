//! What the cluster shows of the Services that routes lead to.

use std::collections::BTreeMap;

use super::{Lookup, PlannedRoute, Table};
use crate::{
    api::{Kind, NamespacedName, ObjectRef, Service, Transport, names},
    finding::{Code, Fault, list, one_line},
    model::{Claim, RouteKey},
    source::terminator_id,
};

/// The routes in the table that lead to a proxy which cannot answer.
pub(super) fn dead_ends(lookup: &Lookup, table: &Table) -> BTreeMap<RouteKey, Fault> {
    let faults = table.routes.iter().filter_map(|(key, route)| Some((key.clone(), dead_end(lookup, route)?)));
    faults.collect()
}

fn dead_end(lookup: &Lookup, PlannedRoute { entry, holder, .. }: &PlannedRoute) -> Option<Fault> {
    if entry.options.termination.is_some() {
        return terminator_fault(lookup, &terminator_id(&holder.id()));
    }
    let is_proxied = holder.kind != Kind::Service && !holder.kind.is_ours();
    let (id, port) = (is_proxied.then(|| entry.origin.service())??, entry.origin.port()?);
    lookup.service(&id).map_or_else(|| Some(missing_proxy(&id)), |it| proxy_lacks_port(it, entry.key.transport(), port))
}

/// The reconciler notes on a terminator's Service how it stands, as `Ready` or as `message; help`.
fn terminator_fault(lookup: &Lookup, id: &NamespacedName) -> Option<Fault> {
    let state = lookup.service(id).and_then(|service| service.meta.foreign_key(names::TERMINATOR_STATE));
    let (message, help) = match state {
        Some(names::TERMINATOR_READY) => return None,
        Some(state) => state.split_once("; ").unwrap_or((state, "wait a moment")),
        None => ("the proxy that ends TLS is not there yet", "wait a moment, then see the Service's Events"),
    };
    Some(Fault::new(Code::TlsNotReady, format!("{:.400}", one_line(message)), format!("{:.400}", one_line(help))))
}

/// The route would lead to that stranger.
pub(super) fn terminator_is_taken(lookup: &Lookup, source: &NamespacedName) -> Option<Fault> {
    let id = terminator_id(source);
    // Our mark can be copied, and must not buy an origin that a policy forbids.
    lookup.service(&id).filter(|it| it.meta.foreign_key(names::TERMINATOR_STATE).is_none() || it.leads_anywhere())?;
    let message = format!("Service {id} has the name of the proxy that would end TLS, and is not ours");
    Some(Fault::new(Code::NameConflict, message, "rename one of the two Services").about(id))
}

/// For an origin that a Service or one of our resources names. Files cannot tell, since charts make most Services.
pub(super) fn not_found(lookup: &Lookup, claim: &Claim, source: &ObjectRef) -> Option<Fault> {
    let is_named = source.kind.is_ours() || source.kind == Kind::Service && claim.origin_author.is_some();
    let origin = (is_named && !lookup.is_offline()).then(|| claim.entry.final_origin().qualified(&source.namespace))?;
    let id = origin.service().filter(|id| id.of_kind(Kind::Service) != *source)?;
    // Its own namespace is unknown only until the cluster has been read, and `nas.lan` names no Service.
    lookup.namespace(&source.namespace)?;
    (origin.host().matches('.').count() > 1 || lookup.namespace(&id.namespace).is_some()).then_some(())?;
    let (message, help) = match lookup.service(&id) {
        None => (format!("the origin's Service {id} does not exist"), "check the name, or create it".into()),
        Some(service) => {
            let (why, help) = lacks_port(service, claim.entry.key.transport(), origin.port()?)?;
            (format!("the origin's Service {id} {why}"), help)
        }
    };
    Some(Fault::new(Code::OriginNotFound, message, help).about(origin))
}

pub(super) fn unusable_proxy(proxy: &NamespacedName, why: &str, help: &str) -> Fault {
    Fault::new(Code::ProxyNotFound, format!("the proxy Service {proxy} {why}"), help.to_owned()).about(proxy)
}

pub(super) fn missing_proxy(proxy: &NamespacedName) -> Fault {
    unusable_proxy(proxy, "does not exist", "check the name, or wait for its controller to create it")
}

pub(super) fn proxy_lacks_port(proxy: &Service, transport: Transport, number: u16) -> Option<Fault> {
    lacks_port(proxy, transport, number).map(|(why, help)| unusable_proxy(&proxy.meta.id, &why, &help).about(number))
}

/// What is wrong, and the help. Only a cluster IP limits the ports.
pub fn lacks_port(Service { spec, .. }: &Service, transport: Transport, number: u16) -> Option<(String, String)> {
    let is_listed = spec.ports.iter().any(|port| port.is(transport) && port.port == number);
    (!is_listed && !spec.headless && spec.external_name.is_none()).then(|| {
        let help = format!("its ports are {}", list(spec.ports.iter().map(|port| port.port)));
        (format!("has no {} port {number}", transport.as_str()), help)
    })
}
