//! What stands in front of a route and gives it an origin: a Gateway or an IngressClass, and its proxy Service.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use super::{Plan, Snapshot, Table, TunnelPlan};
use crate::{
    api::{Gateway, Kind, Meta, NamespacedName, ObjectRef, ProxyProtocol, Service, Transport, names},
    finding::{Code, Fault, Report, list},
    source::{
        Claim, Entry, Key, Keys, NamedHostname, NamespaceList, Origin, ProxyRef, RouteKey, Targeting, is_local_alias,
        listener_hostnames, plain_http, port_80,
    },
};

/// Where Envoy Gateway puts its proxies unless it is told otherwise.
const ENVOY_NAMESPACE: &str = "envoy-gateway-system";

#[derive(Clone, Debug)]
pub(super) struct Front {
    pub object: ObjectRef,
    pub targeting: Targeting,
    pub dns_record: Option<bool>,
    pub proxy_protocol: Option<ProxyProtocol>,
    /// Absent when it has no `gateway-service`. A fault of its own makes it unusable.
    pub proxy: Option<Result<Proxy, Fault>>,
    /// The hostnames that a Gateway publishes itself.
    pub hostnames: Vec<NamedHostname>,
    auto_routes: Option<NamespaceList>,
}

#[derive(Clone, Debug)]
pub(super) struct Proxy {
    pub origin: Origin,
    author: Option<Arc<str>>,
}

pub(super) fn read_all(plan: &Plan) -> HashMap<ObjectRef, Front> {
    let gateways = plan.snapshot.gateways.values().map(|gateway| (Kind::Gateway, &gateway.meta, Some(&**gateway)));
    let classes = plan.snapshot.ingress_classes.values().map(|class| (Kind::IngressClass, &class.meta, None));
    (gateways.chain(classes).filter(|(_, meta, _)| !meta.deleting))
        .map(|(kind, meta, gateway)| Front::read(meta, gateway, plan, None, &mut Report::new(meta.id.of_kind(kind))))
        .map(|front| (front.object.clone(), front))
        .collect()
}

impl Front {
    pub fn read(
        meta: &Meta,
        gateway: Option<&Gateway>,
        plan: &Plan,
        tunnel: Option<&TunnelPlan>,
        report: &mut Report,
    ) -> Front {
        let keys = Keys::read(meta, report);
        let hostnames = gateway.map(|gateway| listener_hostnames(gateway, &keys, report)).unwrap_or_default();
        let mut front = Front::with_keys(&keys, gateway, plan, tunnel, report);
        if let Some(finding) = report.first_invalid().filter(|_| keys.has(Key::GatewayService) || keys.auto_routes) {
            let message = format!("{} has a fault in {}: {}", report.object, finding.field, finding.message);
            front.proxy = Some(Err(Fault::new(Code::GatewayUnusable, message, finding.help.clone())));
        }
        Front { hostnames, ..front }
    }

    /// Also for an Ingress that names its proxy itself.
    pub fn with_keys(
        keys: &Keys,
        gateway: Option<&Gateway>,
        plan: &Plan,
        tunnel: Option<&TunnelPlan>,
        report: &mut Report,
    ) -> Front {
        let proxy = keys.gateway_service.as_ref().map(|named| find_proxy(named, gateway, plan, tunnel, report));
        if let Some(Err(fault)) = &proxy {
            report.add(Key::GatewayService.field(), fault.clone());
        }
        Front {
            object: report.object.clone(),
            targeting: keys.targeting.clone(),
            dns_record: keys.dns_record,
            proxy_protocol: keys.unscoped.proxy_protocol,
            proxy,
            hostnames: Vec::new(),
            auto_routes: keys.auto_routes.then(|| keys.auto_routes_namespaces.clone()),
        }
    }

    pub fn selects(&self, namespace: &Arc<str>) -> bool {
        self.auto_routes.as_ref().is_some_and(|others| match others {
            NamespaceList::All => true,
            NamespaceList::Only(listed) => *namespace == self.object.namespace || listed.contains(namespace),
        })
    }

    pub fn claim(&self, proxy: &Proxy, named: &NamedHostname) -> Claim {
        let entry =
            Entry { proxy_protocol: self.proxy_protocol, ..Entry::https(named.hostname.clone(), proxy.origin.clone()) };
        let gateway = (self.object.kind == Kind::Gateway).then(|| self.object.id());
        Claim { entry, field: named.field.clone(), origin_author: proxy.author.clone(), gateway }
    }
}

fn find_proxy(
    named: &ProxyRef,
    gateway: Option<&Gateway>,
    plan: &Plan,
    tunnel: Option<&TunnelPlan>,
    report: &mut Report,
) -> Result<Proxy, Fault> {
    let owner = report.object.clone();
    let Some(id) = named.service.clone().map_or_else(|| labelled_proxy(&owner, plan, tunnel), |id| Ok(Some(id)))?
    else {
        return Ok(Proxy { origin: Origin::proxy_of(&owner.id(), named.port), author: None });
    };
    let mut author = match &named.service {
        Some(_) => Some(&owner.namespace).filter(|ours| !ours.is_empty() && **ours != id.namespace),
        // Anyone can put labels on a Service of their own.
        None => Some(&id.namespace).filter(|theirs| **theirs != owner.namespace && &***theirs != ENVOY_NAMESPACE),
    }
    .cloned();
    let Some(service) = plan.snapshot.services.get(&id) else {
        let missing = missing(&id);
        match (plan.snapshot.offline, named.port) {
            (true, _) => {}
            // Its DNS name is known without it, so its routes need not go and come back.
            (false, Some(_)) => report.add(Key::GatewayService.field(), missing),
            (false, None) => return Err(missing),
        }
        return Ok(Proxy { origin: Origin::of_service(&id, named.port), author });
    };
    if is_local_alias(service) {
        return Err(unusable(&id, "leads to a loopback or link-local address", "name another Service"));
    }
    if service.leads_anywhere() {
        author = author.or(Some(id.namespace.clone()));
    }
    let wanted = named
        .port
        .or_else(|| gateway.filter(|_| named.service.is_none()).and_then(|gateway| tls_port(gateway, service)));
    let mut tcp_ports = service.spec.ports.iter().filter(|port| port.protocol == Transport::Tcp);
    let port = tcp_ports.find(|port| wanted.is_none_or(|wanted| port.port == wanted));
    let number = port.map_or(wanted, |port| service.dial_port(port));
    let number = number.ok_or_else(|| {
        unusable(
            &id,
            "has no TCP port that DNS can lead to",
            "give it one, with a numeric targetPort if it is headless",
        )
    })?;
    // Its controller may be about to add the port, so the routes stay.
    if let Some(fault) = lacks_port(service, number) {
        report.add(Key::GatewayService.field(), fault);
    }
    let origin = Origin::of_service(&id, Some(number));
    if let Some(fault) = plain_http(&origin, port) {
        report.add(
            Key::GatewayService.field(),
            Fault { help: "name the proxy's TLS port, as in name:443".into(), ..fault },
        );
    }
    if let Some(fault) = port_80(&origin, service) {
        report.add(Key::GatewayService.field(), fault);
    }
    Ok(Proxy { origin, author })
}

/// The routes in the table whose proxy nothing can dial.
pub(super) fn dead_ends(table: &Table, snapshot: &Snapshot) -> BTreeMap<RouteKey, Fault> {
    let proxied = table.routes.iter().filter(|(_, route)| !matches!(route.holder.kind, Kind::Service | Kind::Agent));
    let faults = proxied.filter_map(|(key, route)| {
        let (id, port) = (route.entry.origin.service()?, route.entry.origin.port()?);
        let fault = snapshot.services.get(&id).map_or_else(|| Some(missing(&id)), |it| lacks_port(it, port))?;
        Some((key.clone(), fault))
    });
    faults.collect()
}

fn unusable(proxy: &NamespacedName, why: &str, help: &str) -> Fault {
    Fault::new(Code::ProxyNotFound, format!("the proxy Service {proxy} {why}"), help)
}

fn missing(proxy: &NamespacedName) -> Fault {
    unusable(proxy, "does not exist", "check the name, or wait for its controller to create it")
}

fn lacks_port(Service { meta, spec, .. }: &Service, number: u16) -> Option<Fault> {
    let is_listed = spec.ports.iter().any(|port| port.protocol == Transport::Tcp && port.port == number);
    (!is_listed && !spec.headless && spec.external_name.is_none()).then(|| {
        let help = format!("its ports are {}", list(spec.ports.iter().map(|port| port.port)));
        unusable(&meta.id, &format!("has no TCP port {number}"), &help)
    })
}

/// The port for `auto`: 443, or else that of the first listener which speaks TLS.
fn tls_port(gateway: &Gateway, service: &Service) -> Option<u16> {
    let listeners =
        gateway.spec.listeners.iter().filter(|listener| listener.speaks_tls()).map(|listener| listener.port);
    std::iter::once(443).chain(listeners).find(|number| service.spec.ports.iter().any(|port| port.port == *number))
}

/// The Service that the Gateway's controller made. Files do not hold it, which gives `None`.
fn labelled_proxy(
    gateway: &ObjectRef,
    plan: &Plan,
    tunnel: Option<&TunnelPlan>,
) -> Result<Option<NamespacedName>, Fault> {
    // The nearest namespace wins, so that a stranger's labels cannot make it ambiguous.
    let distance = |found: &NamespacedName| {
        [&*gateway.namespace, ENVOY_NAMESPACE].iter().position(|near| **near == *found.namespace).unwrap_or(2)
    };
    let mut found: Vec<&NamespacedName> = plan.proxies.labelled_for(&gateway.id()).iter().collect();
    let nearest = found.iter().map(|id| distance(id)).min();
    found.retain(|id| Some(distance(id)) == nearest);
    if let Some((id, policy)) = tunnel.and_then(|tunnel| Some((tunnel.id(), tunnel.policy.as_ref()?)))
        && found.iter().any(|service| policy.allows_origin(id, &service.namespace))
    {
        found.retain(|service| policy.allows_origin(id, &service.namespace));
    }
    let by_name = format!("name the Service in {}{} instead", names::PREFIX, Key::GatewayService.as_str());
    match found[..] {
        [only] => Ok(Some(only.clone())),
        [] if plan.snapshot.offline => Ok(None),
        [] => Err(Fault::new(
            Code::ProxyNotFound,
            format!("no Service is labelled as the proxy of {gateway}"),
            format!("wait for its controller to create one, or {by_name}"),
        )),
        _ => Err(Fault::new(
            Code::AmbiguousProxy,
            format!("{} are all labelled as the proxy of {gateway}", list(&found)),
            by_name,
        )),
    }
}
