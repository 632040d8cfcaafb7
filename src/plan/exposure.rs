//! What becomes reachable without having asked: an edge routes by hostname, and a Gateway then serves all it has.

use std::collections::{BTreeMap, HashMap};

use super::{Plan, Table, attach};
use crate::{
    api::{Kind, NamespacedName, ObjectRef, Protocol, Route},
    finding::{Code, Fault, Report, list},
    source::{Claim, Hostname, Origin, RouteKey, opts_out},
};

/// A route that claims nothing, but that a public hostname or wildcard makes reachable.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Covered {
    pub hostname: String,
    pub source: ObjectRef,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Exposure {
    /// For each Gateway, the hostnames that lead to it, each with its source if it has only one.
    public: HashMap<NamespacedName, HashMap<String, Option<ObjectRef>>>,
    /// The routes that are attached to those Gateways but claim nothing, by Gateway and hostname.
    bystanders: BTreeMap<(NamespacedName, String), Vec<Bystander>>,
    /// Their hostnames, by Gateway and by the zone that each is one label under.
    zones: HashMap<(NamespacedName, String), Vec<String>>,
    /// The Gateway that each named proxy Service belongs to.
    proxies: HashMap<NamespacedName, NamespacedName>,
    /// Gateways that share a proxy port serve each other's routes, so each counts as the first of them.
    merged: HashMap<NamespacedName, NamespacedName>,
}

#[derive(Clone, Debug)]
struct Bystander {
    route: ObjectRef,
    opts_out: bool,
}

/// A hostname that a Gateway serves over TLS for a route.
struct Attachment {
    gateway: NamespacedName,
    /// Absent when the route takes every name.
    hostname: Option<Hostname>,
    field: String,
}

pub(super) fn assess(plan: &mut Plan) {
    let mut fronts: Vec<_> = plan.fronts.values().filter(|front| front.object.kind == Kind::Gateway).collect();
    fronts.sort_by_key(|front| &front.object);
    let mut first_at = HashMap::new();
    for (origin, id) in
        fronts.iter().filter_map(|front| Some((&front.proxy.as_ref()?.as_ref().ok()?.origin, front.object.id())))
    {
        plan.exposure.proxies.extend(origin.service().map(|service| (service, id.clone())));
        let first = first_at.entry(origin).or_insert_with(|| id.clone());
        plan.exposure.merged.insert(id, first.clone());
    }

    let mut tunnels = std::mem::take(&mut plan.tunnels);
    for route in tunnels
        .values_mut()
        .flat_map(|tunnel| tunnel.table.routes.values_mut())
        .filter(|route| route.entry.key.is_https())
    {
        let gateway = route.gateway.take().or_else(|| plan.gateway_behind(&route.origin()));
        route.gateway = gateway.map(|gateway| plan.exposure.standing_for(&gateway));
        if let Some(gateway) = route.gateway.clone() {
            let only_source = route.sharers.is_empty().then(|| route.holder.clone());
            plan.exposure.public.entry(gateway).or_default().insert(route.entry.key.name.to_string(), only_source);
        }
    }
    plan.exposure.bystanders = plan.find_bystanders();
    for (gateway, hostname) in plan.exposure.bystanders.keys() {
        if let Some((_, zone)) = hostname.split_once('.') {
            plan.exposure.zones.entry((gateway.clone(), zone.into())).or_default().push(hostname.clone());
        }
    }
    for table in tunnels.values_mut().map(|tunnel| &mut tunnel.table) {
        let reaching = table
            .routes
            .iter()
            .filter_map(|(key, route)| Some((key, plan.exposure.covered_by(key, route.gateway.as_ref()?, table))));
        let reaching: Vec<_> =
            reaching.filter(|(_, covers)| !covers.is_empty()).map(|(key, covers)| (key.clone(), covers)).collect();
        for (key, covers) in reaching {
            table.routes.entry(key).and_modify(|route| route.covers = covers);
        }
    }
    plan.tunnels = tunnels;

    let mut findings = Vec::new();
    let routes = plan.snapshot.routes.keys().filter(|route| !plan.outcomes.contains_key(route));
    let outcomes = plan.outcomes.iter().map(|(reference, outcome)| (reference, Some(outcome)));
    for (reference, outcome) in outcomes.chain(routes.map(|route| (route, None))) {
        let route = plan.snapshot.routes.get(reference).map(|route| &**route).filter(|route| !route.meta.deleting);
        let table = outcome.and_then(|outcome| plan.tunnels.get(outcome.tunnel.as_ref()?)).map(|tunnel| &tunnel.table);
        let mut report = Report::new(reference.clone());
        plan.advise(route, table, outcome.map_or(&[], |outcome| &outcome.claims), &mut report);
        findings.append(&mut report.findings);
    }
    for finding in findings {
        plan.report_on(finding.object.clone()).push(finding);
    }
}

impl Plan {
    pub(super) fn advise(&self, route: Option<&Route>, table: Option<&Table>, granted: &[Claim], report: &mut Report) {
        for claim in granted.iter().filter(|claim| claim.entry.key.is_https()) {
            let faults = [
                table.and_then(|table| differs_from_table(table, claim, &report.object)),
                self.also_published(claim, &report.object),
            ];
            faults.into_iter().flatten().for_each(|fault| report.add(&claim.field, fault));
        }
        let Some(route) = route.filter(|_| granted.is_empty()) else { return };
        for Attachment { gateway, hostname, field } in self.attachments(route) {
            let (Some(public), Some(hostname)) = (self.exposure.public.get(&gateway), hostname) else { continue };
            let is_public = |name: &String| public.get(name).is_some_and(|only| only.as_ref() != Some(&report.object));
            let through = [Some(hostname.to_string()), hostname.edge_wildcard()].into_iter().flatten().find(is_public);
            let fault = match (through, opts_out(&route.meta)) {
                (Some(through), true) => Fault::new(
                    Code::StillReachable,
                    format!(
                        "the route opts out, but {hostname} is still reachable, because {through} is sent to Gateway {gateway}"
                    ),
                    "attach it to a Gateway that is not public, or stop publishing that name",
                ),
                (None, false) => {
                    let Some(wildcard) = enclosing_wildcards(hostname.as_str()).find(is_public) else { continue };
                    let message = format!("{hostname} is not public: at the edge, {wildcard} covers exactly one label");
                    Fault::new(
                        Code::HostnameNotCovered,
                        message,
                        "set towonel.io/tunnel to \"true\" to publish it, or \"false\" if that is meant",
                    )
                }
                _ => continue,
            };
            report.add(field, fault);
        }
    }

    fn also_published(&self, claim: &Claim, source: &ObjectRef) -> Option<Fault> {
        if self.exposure.bystanders.is_empty() {
            return None;
        }
        let gateway =
            claim.gateway.clone().or_else(|| self.gateway_behind(&claim.entry.origin.qualified(&source.namespace)))?;
        let (gateway, name) = (self.exposure.standing_for(&gateway), &claim.entry.key.name);
        // Covering routes is what a wildcard is for, unless they said no.
        let reached =
            self.exposure.reached(&gateway, name).into_iter().filter(|(_, it)| it.opts_out || !name.starts_with('*'));
        let mut others = reached.map(|(_, bystander)| &bystander.route).filter(|route| *route != source).peekable();
        others.peek().is_some().then(|| {
            let message = format!("publishing {name} also makes {} reachable", list(others));
            Fault::new(Code::AlsoPublished, message, "give private routes a hostname or a Gateway of their own")
        })
    }

    /// By `gateway-service`, by a controller's labels, or by how controllers name a Gateway's Service.
    fn gateway_behind(&self, origin: &Origin) -> Option<NamespacedName> {
        let service = (!self.snapshot.gateways.is_empty()).then(|| origin.service())??;
        (self.exposure.proxies.get(&service).cloned())
            .or_else(|| self.snapshot.services.get(&service)?.meta.made_for_gateway())
            .or_else(|| self.proxies.gateway_named_like(&service).cloned())
    }

    fn find_bystanders(&self) -> BTreeMap<(NamespacedName, String), Vec<Bystander>> {
        let mut bystanders = BTreeMap::<_, Vec<_>>::new();
        let claims_nothing =
            |route: &ObjectRef| self.outcomes.get(route).is_none_or(|outcome| outcome.claims.is_empty());
        for (reference, route) in
            self.snapshot.routes.iter().filter(|(reference, route)| !route.meta.deleting && claims_nothing(reference))
        {
            for Attachment { gateway, hostname, .. } in self.attachments(route) {
                let key = (gateway, hostname.map(|hostname| hostname.to_string()).unwrap_or_default());
                bystanders
                    .entry(key)
                    .or_default()
                    .push(Bystander { route: reference.clone(), opts_out: opts_out(&route.meta) });
            }
        }
        bystanders
    }

    fn attachments(&self, route: &Route) -> Vec<Attachment> {
        let mut found: Vec<Attachment> = Vec::new();
        for parent in &route.parents {
            let Some(gateway) = self.snapshot.gateways.get(&parent.gateway) else { continue };
            let id = self.exposure.standing_for(&parent.gateway);
            for listener in attach::listeners(route, parent, gateway, &self.snapshot)
                .into_iter()
                .filter(|listener| listener.speaks_tls())
            {
                let named = route.hostnames.iter().enumerate().filter_map(|(index, text)| {
                    Some((Some(attach::served(&Hostname::parse(text).ok()?, listener)?), route.hostname_field(index)))
                });
                let inherited =
                    || (listener.hostname.as_deref().and_then(|text| Hostname::parse(text).ok()), parent.field());
                for (hostname, field) in named.chain(route.hostnames.is_empty().then(inherited)) {
                    if !found.iter().any(|other| other.gateway == id && other.hostname == hostname) {
                        found.push(Attachment { gateway: id.clone(), hostname, field });
                    }
                }
            }
        }
        found
    }
}

impl Exposure {
    fn standing_for(&self, gateway: &NamespacedName) -> NamespacedName {
        self.merged.get(gateway).unwrap_or(gateway).clone()
    }

    /// The routes that a public name leads to, each with the hostname under which it does.
    fn reached<'a>(&'a self, gateway: &'a NamespacedName, name: &'a str) -> Vec<(&'a str, &'a Bystander)> {
        if name.starts_with('*') {
            return self.under(gateway, name).collect();
        }
        let listing = |hostname: String| self.bystanders.get(&(gateway.clone(), hostname)).into_iter().flatten();
        // A catch-all serves the paths that the name's own routes leave. That is what it is for, unless it said no.
        let catch_alls = enclosing_wildcards(name).skip(1).chain([String::new()]).flat_map(listing);
        listing(name.into()).chain(catch_alls.filter(|it| it.opts_out)).map(|bystander| (name, bystander)).collect()
    }

    fn under<'a>(
        &'a self,
        gateway: &'a NamespacedName,
        wildcard: &'a str,
    ) -> impl Iterator<Item = (&'a str, &'a Bystander)> {
        let in_zone = self.zones.get(&(gateway.clone(), wildcard.trim_start_matches("*.").into()));
        // A route with no hostname takes every name.
        std::iter::once("").chain(in_zone.into_iter().flatten().map(String::as_str)).flat_map(move |hostname| {
            let bystanders = self.bystanders.get(&(gateway.clone(), hostname.into())).into_iter().flatten();
            bystanders.map(move |bystander| (if hostname.is_empty() { wildcard } else { hostname }, bystander))
        })
    }

    fn covered_by(&self, key: &RouteKey, gateway: &NamespacedName, table: &Table) -> Vec<Covered> {
        // An exact route that leads somewhere else wins at the edge.
        let leads_away = |hostname: &str| {
            table
                .routes
                .get(&RouteKey::new(Protocol::Https, hostname))
                .is_some_and(|exact| exact.gateway.as_ref() != Some(gateway))
        };
        let mut covers: Vec<Covered> =
            (self.reached(gateway, &key.name).into_iter().filter(|(hostname, _)| !leads_away(hostname)))
                .map(|(hostname, bystander)| Covered { hostname: hostname.into(), source: bystander.route.clone() })
                .collect();
        covers.sort();
        covers.dedup();
        covers
    }
}

/// Wildcards that look as if they cover the name: over its own zone, and over every zone above it.
fn enclosing_wildcards(hostname: &str) -> impl Iterator<Item = String> {
    std::iter::successors(Some(hostname), |name| Some(name.split_once('.')?.1)).map(|zone| format!("*.{zone}"))
}

/// A claim that takes traffic from another namespace's wildcard, or shares a route but not its settings.
fn differs_from_table(table: &Table, claim: &Claim, source: &ObjectRef) -> Option<Fault> {
    let entry = &claim.entry;
    if let Some(shared) =
        table.routes.get(&entry.key).filter(|route| route.holder != *source && source.kind != Kind::Agent)
        && shared.entry.effective_proxy_protocol() != entry.effective_proxy_protocol()
    {
        let message = format!(
            "{} shares {} and sets its proxy-protocol to {}",
            shared.holder,
            entry.key,
            shared.entry.effective_proxy_protocol().as_str()
        );
        return Some(Fault::new(Code::IgnoredSetting, message, "make the two agree"));
    }
    let (_, zone) = entry.key.name.split_once('.')?;
    // Wildcards sort first, and most tables have none.
    table.routes.keys().next().filter(|first| first.name.starts_with('*'))?;
    let wildcard = table
        .routes
        .get(&RouteKey::new(Protocol::Https, format!("*.{zone}")))
        .filter(|route| route.entry.key != entry.key)?;
    (wildcard.holder.namespace != source.namespace
        && !wildcard.origin().same_as(&entry.origin.qualified(&source.namespace)))
    .then(|| {
        let message = format!("{} takes that name away from {} of {}", entry.key, wildcard.entry.key, wildcard.holder);
        Fault::new(Code::ShadowsWildcard, message, "check with its owner that this is meant")
    })
}
