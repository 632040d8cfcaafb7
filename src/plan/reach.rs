//! What becomes reachable without having asked: a tunnel routes by hostname, and a Gateway then serves all it has.

use std::collections::BTreeSet;

use super::{
    Lookup, Outcome, PlannedRoute, Table, TunnelPlan,
    attach::{self, Declared},
    bystanders::{Bystander, Opening, Reached, Served, Way, front_name},
    context::PlanContext,
    guard_bypass, origins, port_reach,
    route_fronts::class_name,
};
use crate::{
    api::{Kind, NamespacedName, ObjectRef, Route},
    finding::{Code, Fault, Finding, Report, list},
    model::{Claim, Depth, Hostname, Object},
    source::{HostnameRoutes, asks_for_guard, opts_out},
};

/// Of the routes that one name also publishes.
const MAX_SUBJECTS: usize = 10;

/// A hostname that a Gateway serves for a route.
struct Attachment {
    gateway: NamespacedName,
    served: Served,
    bystander: Bystander,
    /// How it said no, if it did.
    wish: &'static str,
    field: String,
}

/// The Gateway that a route's origin leads to, where that is known.
pub(super) fn gateway_of(lookup: &Lookup, route: &PlannedRoute) -> Option<NamespacedName> {
    route.entry.key.hostname().filter(|_| route.through.is_some() || lookup.has_gateways())?;
    Some(
        lookup.standing_for(
            route
                .through
                .as_ref()
                .or_else(|| lookup.gateway_behind(&route.entry.final_origin().qualified(&route.holder.namespace)))?,
        ),
    )
}

pub(super) fn openings(lookup: &Lookup, tunnel: &TunnelPlan) -> Vec<((NamespacedName, Hostname), Opening)> {
    let openings = tunnel.table.routes.values().filter_map(|route| {
        if let Some((gateway, opening)) = port_reach::opening(lookup, tunnel.id(), route) {
            return Some(((gateway, Hostname::any()), opening));
        }
        let carried = tunnel.profile.carries.reach_of(&route.entry)?;
        let only_source = route.sharers.is_empty().then(|| route.holder.clone());
        let opening = Opening { tunnel: tunnel.id().clone(), carried, only_source, way: Way::of(&route.entry) };
        Some(((gateway_of(lookup, route)?, route.entry.hostname_at_origin()?.into_owned()), opening))
    });
    openings.collect()
}

/// For a route that claims nothing.
pub(super) fn as_bystander(lookup: &Lookup, route: &Route) -> Vec<((NamespacedName, Served), Bystander)> {
    attachments(lookup, route).into_iter().map(|it| ((it.gateway, it.served), it.bystander)).collect()
}

/// What a route of the table also makes reachable, sorted.
pub(super) fn reached_by(lookup: &Lookup, tunnel: &TunnelPlan, route: &PlannedRoute) -> Vec<Reached> {
    if route.entry.key.is_port() {
        return port_reach::reached_by(lookup, route);
    }
    let (Some(gateway), Some(name), Some(carried)) =
        (gateway_of(lookup, route), route.entry.hostname_at_origin(), tunnel.profile.carries.reach_of(&route.entry))
    else {
        return Vec::new();
    };
    // An exact route that leads somewhere else or has a guard wins, unless it takes only some paths.
    let leads_away = |table: &Table, hostname: &Hostname| {
        let mut whole = table.routes_at(hostname).filter(|exact| {
            exact.entry.key.path().is_none() && exact.entry.key.protocol() == route.entry.key.protocol()
        });
        let has_own_guard =
            |exact: &PlannedRoute| exact.entry.options.is_guarded() && exact.entry.key != route.entry.key;
        whole.any(|exact| has_own_guard(exact) || gateway_of(lookup, exact).as_ref() != Some(&gateway))
    };
    let mut reached: Vec<Reached> = (bystanders_of(lookup, &gateway, &name, carried).into_iter())
        .filter(|(hostname, _)| !route.entry.options.host_header.is_empty() || !leads_away(&tunnel.table, hostname))
        .map(|(hostname, bystander)| Reached { hostname: hostname.clone(), source: bystander.route.clone() })
        .collect();
    reached.sort();
    reached.dedup();
    reached
}

pub(super) fn advice(context: &PlanContext, object: &Object, outcome: &Outcome) -> Vec<Finding> {
    let lookup = &context.lookup;
    let may_get_advice = !outcome.claims().is_empty() || matches!(object, Object::Route(_));
    if !may_get_advice {
        return Vec::new();
    }
    let mut report = Report::new(object.reference());
    guard_bypass::check(lookup, object, outcome, &mut report);
    let mut told = BTreeSet::new();
    for claim in outcome.claims() {
        let fault = origins::not_found(lookup, claim, outcome.object());
        fault.filter(|it| told.insert(it.message.clone())).into_iter().for_each(|it| report.add(&claim.field, it));
    }
    if object.kind() != Kind::Ingress && !lookup.has_gateways() {
        return report.findings;
    }
    let carries = context.backends.of(outcome.request.kind).carries();
    for claim in outcome.claims() {
        let fault = if claim.entry.key.is_port() {
            also_published_by_port(lookup, claim, &report.object)
        } else {
            carries.reach_of(&claim.entry).and_then(|it| also_published(lookup, claim, &report.object, it))
        };
        if let Some(fault) = fault {
            report.add(&claim.field, fault);
        }
    }
    if let (Object::Route(route), []) = (object, outcome.claims()) {
        for attachment in attachments(lookup, route) {
            if let Some(fault) = under_any_name(lookup, &attachment).or_else(|| advise_bystander(lookup, &attachment)) {
                report.add(attachment.field, fault);
            }
        }
    }
    report.findings
}

fn also_published(lookup: &Lookup, claim: &Claim, source: &ObjectRef, carried: HostnameRoutes) -> Option<Fault> {
    let (public, name) = (claim.entry.key.hostname()?, &*claim.entry.hostname_at_origin()?);
    let behind = || lookup.gateway_behind(&claim.entry.final_origin().qualified(&source.namespace));
    let gateway = lookup.standing_for(claim.gateway.as_ref().or_else(behind)?);
    let mut others = bystanders_of(lookup, &gateway, name, carried);
    // Covering routes is what a wildcard is for, unless they said no.
    others.retain(|(_, it)| it.route != *source && (it.opts_out || !name.is_wildcard()));
    others.sort_by_key(|(hostname, _)| (*hostname != name).then_some(*hostname));
    let routes = || others.iter().map(|(_, bystander)| &bystander.route);
    // Who sends a name to a Gateway means the one route that has it.
    let is_meant = |(_, it): &(&Hostname, &Bystander)| !it.opts_out && Some(&it.route) == routes().next();
    let is_news = if source.kind.is_route() { !others.is_empty() } else { !others.iter().all(is_meant) };
    is_news.then(|| {
        let message = format!("publishing {public} also makes {} reachable", list(routes()));
        let help = format!("give private routes a hostname or {} of their own", another(&gateway));
        Fault::new(Code::AlsoPublished, message, help).about(public).about_all(routes().take(MAX_SUBJECTS))
    })
}

fn also_published_by_port(lookup: &Lookup, claim: &Claim, source: &ObjectRef) -> Option<Fault> {
    let routes = port_reach::unmeant(lookup, &claim.entry, source);
    (!routes.is_empty()).then(|| {
        let message = format!("publishing {} also makes {} reachable", claim.entry.key, list(&routes));
        let help = match source.kind.is_route() {
            true => "give each route a listener of its own",
            false => "publish hostnames in place of the port, or give private routes a Gateway of their own",
        };
        Fault::new(Code::AlsoPublished, message, help)
            .about(claim.entry.key.name())
            .about_all(routes.iter().copied().take(MAX_SUBJECTS))
    })
}

fn under_any_name(lookup: &Lookup, Attachment { gateway, bystander, wish, .. }: &Attachment) -> Option<Fault> {
    let openings = bystander.opts_out.then(|| lookup.openings(gateway, &Hostname::any()))?;
    let Opening { tunnel, way, .. } = openings.iter().find(|it| bystander.is_reached_by(it.carried))?;
    let port = if bystander.route.kind == Kind::UdpRoute { "a UDP port" } else { "a TCP port" };
    let (way, it) = if *way == Way::Port { (port, "that port") } else { ("the fallback", "that fallback") };
    let message = format!(
        "the route {wish}, but is still reachable, because {way} of tunnel {tunnel} is sent to {}",
        front_name(gateway)
    );
    let help = format!("attach it to {} that is not public, or stop publishing {it}", another(gateway));
    Some(Fault::new(Code::StillReachable, message, help).about(gateway))
}

fn advise_bystander(
    lookup: &Lookup,
    Attachment { gateway, served, bystander, wish, .. }: &Attachment,
) -> Option<Fault> {
    let hostname = served.0.as_ref()?;
    let wildcards = [hostname.as_str()].into_iter().chain(hostname.zones()).map(Hostname::wildcard_over);
    let public = [hostname.clone()].into_iter().chain(wildcards).flat_map(|name| {
        let others =
            lookup.openings(gateway, &name).iter().filter(|it| it.only_source.as_ref() != Some(&bystander.route));
        others.filter(|it| bystander.is_reached_by(it.carried)).map(move |it| (name.clone(), it.carried.wildcard))
    });
    let (covering, near): (Vec<_>, Vec<_>) = public.partition(|(name, depth)| name.covers(hostname, *depth));
    match (covering.first(), near.first()) {
        (Some((through, _)), _) if bystander.opts_out => {
            let message = format!(
                "the route {wish}, but {hostname} is still reachable, because {through} is sent to {}",
                front_name(gateway)
            );
            let help = format!("attach it to {} that is not public, or stop publishing that name", another(gateway));
            Some(Fault::new(Code::StillReachable, message, help).about_all([hostname, through]).about(gateway))
        }
        (None, Some((wildcard, depth))) if !bystander.opts_out => {
            let reach = if *depth == Depth::OneLabel { "exactly one label" } else { "only the names under it" };
            let message = format!("{hostname} is not public: at the edge, {wildcard} covers {reach}");
            let help = "set towonel.io/tunnel to \"true\" to publish it, or \"false\" if that is meant";
            Some(Fault::new(Code::HostnameNotCovered, message, help).about_all([hostname, wildcard]))
        }
        _ => None,
    }
}

/// The routes that a public name leads to, each with the hostname under which it does.
fn bystanders_of<'a>(
    lookup: &Lookup<'a>,
    gateway: &NamespacedName,
    name: &'a Hostname,
    carried: HostnameRoutes,
) -> Vec<(&'a Hostname, &'a Bystander)> {
    let at = |hostname: Option<Hostname>| lookup.bystanders_at(gateway, Served(hostname)).iter().map(|it| (name, it));
    let mut found: Vec<_> = match name.as_str().strip_prefix("*.") {
        None if name.is_any() => lookup
            .bystanders_at_all_names(gateway)
            .map(|(served, it)| (served.0.as_ref().unwrap_or(name), it))
            .collect(),
        Some(zone) => {
            let under = lookup.bystanders_under(gateway, zone).filter(|(it, _)| name.covers(it, carried.wildcard));
            at(None).chain(under.flat_map(|(hostname, all)| all.iter().map(move |it| (hostname, it)))).collect()
        }
        None => {
            // A catch-all serves the paths that the name's own routes leave. That is what it is for, unless it said no.
            let catch_alls = name.zones().map(|zone| Some(Hostname::wildcard_over(zone))).chain([None]).flat_map(at);
            at(Some(name.clone())).chain(catch_alls.filter(|(_, it)| it.opts_out)).collect()
        }
    };
    found.retain(|(_, bystander)| bystander.is_reached_by(carried));
    found
}

fn attachments(lookup: &Lookup, route: &Route) -> Vec<Attachment> {
    let wish = if opts_out(&route.meta) {
        Some("opts out")
    } else {
        asks_for_guard(&route.meta).then_some("asks for a guard")
    };
    let (reference, opts_out, wish) = (route.meta.id.of_kind(route.kind), wish.is_some(), wish.unwrap_or_default());
    let mut found: Vec<Attachment> = Vec::new();
    let mut add = |gateway: &NamespacedName, hostname, field, has_tls| {
        let bystander = Bystander { route: reference.clone(), opts_out, has_tls };
        let new =
            Attachment { gateway: lookup.standing_for(gateway), served: Served(hostname), bystander, wish, field };
        match found.iter_mut().find(|other| other.gateway == new.gateway && other.served == new.served) {
            Some(other) if !other.bystander.has_tls && new.bystander.has_tls => *other = new,
            Some(_) => {}
            None => found.push(new),
        }
    };
    if let Some(class) = (route.kind == Kind::Ingress).then(|| class_name(lookup, route)).flatten() {
        // A controller answers TLS for any host, if only with its default certificate.
        for (index, text) in route.hostnames.iter().enumerate() {
            if let Ok(hostname) = (!text.is_empty()).then(|| Hostname::parse(text)).transpose() {
                add(&class, hostname, route.hostname_field(index), true);
            }
        }
    }
    // Not every controller isolates its listeners, so a route counts on each one that admits it.
    for parent in &route.parents {
        let Some(gateway) = lookup.gateway_for(parent) else { continue };
        for Declared { listener, .. } in attach::listeners(route, parent, lookup) {
            let named = route.hostnames.iter().enumerate().filter_map(|(index, text)| {
                Some((Some(attach::served(&Hostname::parse(text).ok()?, listener)?), route.hostname_field(index)))
            });
            let inherited = || (listener.hostname.as_deref().and_then(|it| Hostname::parse(it).ok()), parent.field());
            for (hostname, field) in named.chain(route.hostnames.is_empty().then(inherited)) {
                add(&port_reach::front_of(lookup, &gateway, listener), hostname, field, listener.speaks_tls());
            }
        }
    }
    found
}

fn another(front: &NamespacedName) -> &'static str {
    if front.namespace.is_empty() { "an ingress controller" } else { "a Gateway" }
}
