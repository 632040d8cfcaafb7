//! One object to its request, by its kind.

use super::{
    Profile, Rules,
    context::PlanContext,
    fallback::choose_tunnel,
    front::ProxySetting,
    headless_twin, origins,
    outcome::Request,
    privacy,
    proxy::{Search, read_front},
    route_claims::request_route,
    table::cut_refusals,
    target::target,
};
use crate::{
    api::{Gateway, Service, TunnelId},
    finding::{Code, Fault},
    model::{Claim, Object, Path, Policy, Tunnel},
    source::{Key, Targeting, is_gateway_copy, is_local_alias, opts_out, service_claims},
};

pub(super) fn request(context: &PlanContext, object: &Object) -> Request {
    let (request, targeting) = request_on(context, object, None);
    let Some(kind) = request.kind.filter(|_| request.report.findings.iter().any(|it| it.code == Code::AmbiguousProxy))
    else {
        return request;
    };
    // Anyone can copy a proxy's labels, and only a tunnel can say whose Services count.
    if !request.is_source {
        let named = targeting.tunnel.map(|id| TunnelId::new(kind, &id));
        let tunnel = named.or_else(|| choose_tunnel(context, kind, &object.meta().id.namespace, &[]).ok());
        let profile = tunnel.and_then(|id| context.lookup.profile(&id));
        return profile.map_or(request, |profile| request_on(context, object, Some(profile)).0);
    }
    // The origin may in turn decide which tunnel the source falls to, so each is tried.
    let tried = context.lookup.profiles(kind).map(|it| (&it.id, request_on(context, object, Some(it)).0));
    let mut granted = tried.filter(|(id, it)| it.tunnel.as_ref() == Some(id) && !it.claims.is_empty());
    match (granted.next(), granted.next()) {
        (Some((_, only)), None) => only,
        _ => request,
    }
}

/// What it asks for, whichever tunnel that goes to.
pub(super) fn wishes(context: &PlanContext, object: &Object) -> Vec<Claim> {
    let mut request = Request::new(object.reference());
    read(context, object, None, &mut request);
    request.claims
}

/// With a tunnel, a proxy is sought only in the namespaces that may choose an origin on it.
fn request_on(context: &PlanContext, object: &Object, tunnel: Option<&Profile>) -> (Request, Targeting) {
    let mut request = Request::new(object.reference());
    let Some((rules, targeting)) = read(context, object, tunnel, &mut request) else {
        return (request, Targeting::default());
    };
    request.kind = Some(rules.carries().kind);
    privacy::mark(&mut request.claims, rules.carries().is_private());
    request.is_source = (request.is_source || request.report.is_invalid())
        && (object.kind().is_companion() || !opts_out(object.meta()));
    if request.is_source {
        request.created = object.meta().created.clone();
        if privacy::admit(context, object, rules.carries(), &mut request) {
            target(context, object.meta(), rules, &targeting, &mut request);
        }
    } else if request.waits_for_unreadable || !object.meta().annotations.is_empty() {
        // It may be switched on again, under another default.
        request.stays_private = privacy::earlier_kind(context, object).is_some();
    }
    if matches!(object, Object::Service(_) | Object::Companion(_)) {
        advise_on_origins(context, object, rules, &mut request);
    }
    cut_refusals(&mut request.refused);
    // Most sources make one claim, and a plan keeps them all.
    request.claims.shrink_to_fit();
    (request, targeting)
}

/// Gives its kind of tunnel and the one that it names. Nothing for an object that cannot be a source.
fn read(
    context: &PlanContext,
    object: &Object,
    tunnel: Option<&Profile>,
    request: &mut Request,
) -> Option<(&'static dyn Rules, Targeting)> {
    match object {
        Object::Service(service) if service.addresses_us() && !is_gateway_copy(service) => {
            Some(request_service(context, service, request))
        }
        Object::Service(service) => {
            if context.backends.carriers.balancing(service).is_some_and(|it| it.carries().has_balancers()) {
                let message =
                    "it gets no load balancer, because it has copies of its Gateway's towonel.io/ annotations";
                let help = "keep the controller from copying them, or remove them from the Gateway";
                request.report.add("spec.loadBalancerClass", Fault::new(Code::IgnoredSetting, message, help));
            }
            None
        }
        Object::Namespace(_) => None,
        Object::Gateway(gateway) => Some(request_gateway(context, gateway, tunnel, request)),
        Object::ListenerSet(set) => {
            context.keys(&set.meta, context.rules_for(&set.meta, None), &mut request.report);
            None
        }
        Object::Route(route) => Some(request_route(context, route, tunnel, request)),
        Object::IngressClass(class) => {
            read_front(context, &class.meta, Search { gateway: None, tunnel: None }, &mut request.report);
            None
        }
        Object::Tunnel(tunnel) => {
            request_tunnel(context, tunnel, request);
            None
        }
        Object::Companion(companion) => {
            let rules = context.backends.of(companion.kind.backend());
            context.keys(&companion.meta, rules, &mut request.report);
            let profile = companion.tunnel.as_ref().and_then(|tunnel| context.lookup.profile(tunnel));
            request.claims = rules.read_companion(companion, profile, &context.lookup, &mut request.report)?;
            request.is_source = true;
            Some((rules, Targeting { tunnel: companion.tunnel.as_ref().map(TunnelId::id), agent: None }))
        }
    }
}

fn request_service(context: &PlanContext, service: &Service, request: &mut Request) -> (&'static dyn Rules, Targeting) {
    let carriers = &context.backends.carriers;
    let class = carriers.balancing(service).map(|carrier| carrier.carries().kind);
    let rules = context.rules_for(&service.meta, class);
    let (claims, targeting) = service_claims(service, carriers, rules, &mut request.report);
    let is_published = !claims.is_empty() || request.report.is_invalid();
    if let Some(fault) = is_published.then(|| headless_twin::check(&context.lookup, service, &request.report)).flatten()
    {
        request.report.findings = vec![fault.at(&request.report.object, Key::Tunnel.field().spelt())];
        return (rules, targeting);
    }
    request.is_source = class.is_some() || !claims.is_empty();
    request.claims = claims;
    if let Some(claim) = request.claims.iter().find(|claim| claim.entry.options.termination.is_some())
        && let Some(fault) = origins::terminator_is_taken(&context.lookup, &service.meta.id)
    {
        request.report.add(&claim.field, fault.clone());
        request.refuse_all(&fault);
    }

    // An origin that names an ExternalName Service is one more spelling of that Service's target.
    let chosen = request.claims.iter().filter(|claim| claim.origin_author.is_some());
    let mut named = chosen.filter_map(|claim| context.lookup.service(&claim.entry.final_origin().service()?));
    if let Some(alias) = named.find(|service| is_local_alias(service)).filter(|_| !request.report.is_invalid()) {
        let message = format!("Service {} leads to a loopback or link-local address", alias.meta.id);
        let fault = Fault::new(Code::PolicyDenied, message, "name another origin").about(&alias.meta.id);
        request.refuse_all(&fault);
        request.report.add(Key::Origin.field(), fault);
    }
    (rules, targeting)
}

fn request_gateway(
    context: &PlanContext,
    gateway: &Gateway,
    tunnel: Option<&Profile>,
    request: &mut Request,
) -> (&'static dyn Rules, Targeting) {
    let rules = context.rules_for(&gateway.meta, None);
    let front = read_front(context, &gateway.meta, Search { gateway: Some(gateway), tunnel }, &mut request.report);
    request.is_source = !front.hostnames.is_empty();
    let keys = front
        .hostnames
        .iter()
        .map(|it| rules.carries().hostname_key(it.hostname.clone(), Path::default(), front.scheme));
    if let Some(key) = keys.clone().next() {
        request.report.check(Key::Tunnel.field(), context.backends.carriers.check_route(rules.carries(), &key));
    }
    match (&front.proxy, request.report.first_invalid().map(|finding| finding.fault())) {
        (_, Some(fault)) => request.refuse_keys(keys, &fault),
        (ProxySetting::Unusable(fault), None) => request.refuse_keys(keys, fault),
        (ProxySetting::Found(proxy), None) => {
            request.claims.extend(front.hostnames.iter().map(|named| front.claim(proxy, named, rules.carries())))
        }
        (ProxySetting::Absent, None) => {}
    }
    for claim in &mut request.claims {
        claim.entry.dns_record = front.dns_record.unwrap_or(true);
        rules.check_claim(claim, &mut request.report);
    }
    (rules, front.targeting)
}

/// A fault in one field leaves the others working.
fn request_tunnel(context: &PlanContext, tunnel: &Tunnel, request: &mut Request) {
    let report = &mut request.report;
    if let Some(error) = &tunnel.spec_error {
        return report.add(&error.field, error.into());
    }
    let rules = context.backends.of(tunnel.kind);
    context.keys(&tunnel.meta, rules, report);
    rules.read_tunnel(tunnel, context.settings, report);
    Policy::read(tunnel.policy.as_deref().unwrap_or_default(), report);
    rules.read_pool(tunnel, &context.lookup, context.settings, report);
    request.claims = rules.own_routes(tunnel, report);
    privacy::mark(&mut request.claims, rules.carries().is_private());
    if !request.claims.is_empty() {
        (request.is_source, request.kind, request.tunnel) = (true, Some(tunnel.kind), Some(tunnel.id()));
        request.created = tunnel.meta.created.clone();
    }
}

fn advise_on_origins(context: &PlanContext, object: &Object, rules: &dyn Rules, request: &mut Request) {
    let meta = object.meta();
    let advice = |claim: &Claim| {
        let origin = &claim.entry.origin;
        let named = || origin.qualified(&meta.id.namespace).service();
        let service = match object {
            Object::Service(service) if claim.origin_author.is_none() || named()? == meta.id => service,
            _ => context.lookup.service(&named()?)?,
        };
        rules.advise_on_origin(origin, service)
    };
    let mut by_name =
        request.claims.iter().filter(|claim| !claim.entry.key.is_port() && claim.entry.options.termination.is_none());
    if let Some((field, fault)) = by_name.find_map(|claim| Some((&claim.field, advice(claim)?))) {
        request.report.add(field, fault);
    }
}
