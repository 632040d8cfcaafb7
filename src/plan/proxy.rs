//! Reads a Gateway or an IngressClass, and finds its proxy Service.

use std::sync::Arc;

use super::{
    Lookup, Profile, Rules,
    context::PlanContext,
    front::{Front, Proxy, ProxySetting},
    gateway_index::ENVOY_NAMESPACE,
    origins::{missing_proxy, proxy_lacks_port, unusable_proxy},
};
use crate::{
    api::{Gateway, Listener, Meta, NamespacedName, ObjectRef, Scheme, Service, ServicePort, Transport, names},
    finding::{Code, Fault, Finding, Report, list},
    model::{Extras, Origin},
    source::{Key, Keys, ProxyRef, is_local_alias, listener_hostnames, plain_http, usual_scheme},
};

/// What the search for a proxy goes by.
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub gateway: Option<&'a Gateway>,
    /// With a tunnel, labels count only in the namespaces that may choose an origin on it.
    pub tunnel: Option<&'a Profile>,
}

pub(super) fn read_front(context: &PlanContext, meta: &Meta, search: Search, report: &mut Report) -> Front {
    let rules = context.rules_for(meta, None);
    let keys = context.keys(meta, rules, report);
    let hostnames = search.gateway.map(|gateway| listener_hostnames(gateway, &keys, report)).unwrap_or_default();
    let mut front = front_with(&context.lookup, &keys, rules, search, report);
    if let Some(finding) = report.first_invalid() {
        if keys.has(Key::GatewayService) || keys.auto_routes {
            front.proxy = ProxySetting::Unusable(passed_on(finding));
        }
        if keys.has(Key::TunnelKind) && context.backends.carriers.named_on(meta).is_none() {
            front.kind = Err(passed_on(finding));
        }
        front.broken_guard = Key::Access.value_on(meta).map(|_| passed_on(finding));
    }
    Front { hostnames, ..front }
}

/// A front's own fault, as the routes behind it are told of it.
fn passed_on(finding: &Finding) -> Fault {
    let message = format!("{} has a fault in {}: {}", finding.object, finding.field, finding.message);
    Fault { code: Code::GatewayUnusable, message, ..finding.fault() }.about(&finding.object).about(&finding.field)
}

/// Also for an Ingress that names its proxy itself.
pub(super) fn front_with(
    lookup: &Lookup,
    keys: &Keys,
    rules: &dyn Rules,
    search: Search,
    report: &mut Report,
) -> Front {
    let proxy = match keys
        .gateway_service
        .as_ref()
        .map(|named| find_proxy(lookup, named, keys.scheme, rules, search, report))
    {
        None => ProxySetting::Absent,
        Some(Ok(proxy)) => ProxySetting::Found(proxy),
        Some(Err(fault)) => {
            report.add(Key::GatewayService.field(), fault.clone());
            ProxySetting::Unusable(fault)
        }
    };
    Front {
        object: report.object.clone(),
        kind: Ok(rules.carries().kind),
        targeting: keys.targeting.clone(),
        dns_record: keys.dns_record,
        proxy_protocol: keys.unscoped.proxy_protocol,
        scheme: keys.scheme,
        options: Extras::default().with(|options| keys.lay_over(options, rules.carries())),
        broken_guard: None,
        proxy,
        hostnames: Vec::new(),
        auto_routes: keys.auto_routes.then(|| keys.auto_routes_namespaces.clone()),
    }
}

fn find_proxy(
    lookup: &Lookup,
    named: &ProxyRef,
    scheme: Option<Scheme>,
    rules: &dyn Rules,
    Search { gateway, tunnel }: Search,
    report: &mut Report,
) -> Result<Proxy, Fault> {
    let owner = report.object.clone();
    let Some(id) = named
        .service
        .clone()
        .map_or_else(|| labelled_proxy(lookup, &owner, Search { gateway, tunnel }), |id| Ok(Some(id)))?
    else {
        return Ok(proxy_at(Origin::proxy_of(&owner.id(), named.port), None, gateway, None));
    };
    let mut author = match &named.service {
        Some(_) => Some(&owner.namespace).filter(|ours| !ours.is_empty() && **ours != id.namespace),
        // Anyone can put labels on a Service of their own.
        None => Some(&id.namespace).filter(|theirs| **theirs != owner.namespace && &***theirs != ENVOY_NAMESPACE),
    }
    .cloned();
    let Some(service) = lookup.service(&id) else {
        let missing = missing_proxy(&id);
        match (lookup.is_offline(), named.port) {
            (true, _) => {}
            // Its DNS name is known without it, so its routes need not go and come back.
            (false, Some(_)) => report.add(Key::GatewayService.field(), missing),
            (false, None) => return Err(missing),
        }
        return Ok(proxy_at(Origin::of_service(&id, named.port), None, gateway, author));
    };
    if is_local_alias(service) {
        return Err(unusable_proxy(&id, "leads to a loopback or link-local address", "name another Service"));
    }
    if service.leads_anywhere() {
        author = author.or(Some(id.namespace.clone()));
    }
    let wanted = named
        .port
        .or_else(|| gateway.filter(|_| named.service.is_none()).and_then(|gateway| web_port(gateway, service, scheme)));
    let transports = gateway.iter().flat_map(|it| &it.spec.listeners).map(Listener::transport);
    let transport = transports.min().unwrap_or(Transport::Tcp);
    let mut ports = service.spec.ports.iter().filter(|port| port.is(transport));
    let port = ports.find(|port| wanted.is_none_or(|wanted| port.port == wanted));
    let number = port.map_or(wanted, |port| service.dial_port(port));
    let number = number.ok_or_else(|| {
        unusable_proxy(
            &id,
            &format!("has no {} port that DNS can lead to", transport.as_str()),
            "give it one, with a numeric targetPort if it is headless",
        )
    })?;
    // Its controller may be about to add the port, so the routes stay.
    if let Some(fault) = proxy_lacks_port(service, transport, number) {
        report.add(Key::GatewayService.field(), fault);
    }
    let origin = Origin::of_service(&id, Some(number));
    let passes_tls = rules.carries().hostnames.is_some() && rules.carries().passes_tls(scheme);
    if let Some(fault) = plain_http(&origin, port).filter(|_| passes_tls) {
        report.add(
            Key::GatewayService.field(),
            rules
                .carries()
                .with_plain_http_fix(Fault { help: "name the proxy's TLS port, as in name:443".into(), ..fault }),
        );
    }
    if let Some(fault) = rules.advise_on_origin(&origin, service) {
        report.add(Key::GatewayService.field(), fault);
    }
    Ok(proxy_at(origin, port, gateway, author))
}

/// A listener knows what its port speaks. Files may not give the port, which is then one with TLS if there is one.
fn proxy_at(origin: Origin, port: Option<&ServicePort>, gateway: Option<&Gateway>, author: Option<Arc<str>>) -> Proxy {
    let number = port.map(|port| port.port).or(origin.port());
    let listeners = gateway.into_iter().flat_map(|gateway| &gateway.spec.listeners);
    let on_it = listeners.filter(|it| number.is_none_or(|number| it.port == number));
    let has_tls = on_it.map(Listener::speaks_tls).max().unwrap_or_else(|| usual_scheme(&origin, port) == Scheme::Https);
    Proxy { usual_scheme: if has_tls { Scheme::Https } else { Scheme::Http }, origin, author }
}

/// The port for `auto`: the scheme's usual one, or else that of the first listener which speaks it.
fn web_port(gateway: &Gateway, service: &Service, scheme: Option<Scheme>) -> Option<u16> {
    let is_plain = scheme == Some(Scheme::Http);
    let speaks = |listener: &&Listener| if is_plain { listener.protocol == "HTTP" } else { listener.speaks_tls() };
    let listeners = gateway.spec.listeners.iter().filter(speaks).map(|listener| listener.port);
    let mut numbers = std::iter::once(if is_plain { 80 } else { 443 }).chain(listeners);
    numbers.find(|number| service.spec.ports.iter().any(|port| port.port == *number))
}

/// The Service that the Gateway's controller made. Files do not hold it, which gives `None`.
fn labelled_proxy(
    lookup: &Lookup,
    gateway: &ObjectRef,
    Search { gateway: spec, tunnel }: Search,
) -> Result<Option<NamespacedName>, Fault> {
    // The nearest namespace wins, so that a stranger's labels cannot make it ambiguous.
    let distance = |found: &NamespacedName| {
        [&*gateway.namespace, ENVOY_NAMESPACE].iter().position(|near| **near == *found.namespace).unwrap_or(2)
    };
    let mut found: Vec<&NamespacedName> = lookup.labelled_for(&gateway.id()).iter().collect();
    if let Some(Gateway { spec, .. }) = spec.filter(|_| found.iter().all(|id| distance(id) > 1)) {
        found.extend(lookup.labelled_for(&NamespacedName::new("", &*spec.gateway_class_name)));
    }
    let nearest = found.iter().map(|id| distance(id)).min();
    found.retain(|id| Some(distance(id)) == nearest);
    if let Some((id, policy)) = tunnel.and_then(|tunnel| Some((&tunnel.id, tunnel.policy.as_ref()?)))
        && found.iter().any(|service| policy.allows_origin(id, &service.namespace))
    {
        found.retain(|service| policy.allows_origin(id, &service.namespace));
    }
    let by_name = format!("name the Service in {}{} instead", names::PREFIX, Key::GatewayService.as_str());
    match found[..] {
        [only] => Ok(Some(only.clone())),
        [] if lookup.is_offline() => Ok(None),
        [] => Err(Fault::new(
            Code::ProxyNotFound,
            format!("no Service is labelled as the proxy of {gateway}"),
            format!("wait for its controller to create one, or {by_name}"),
        )
        .about(gateway)),
        _ => Err(Fault::new(
            Code::AmbiguousProxy,
            format!("{} are all labelled as the proxy of {gateway}", list(&found)),
            by_name,
        )
        .about_all(&found)),
    }
}
