//! From what the user typed to the routes that it means, as far as that user can see them.

use std::{collections::BTreeSet, sync::Arc};

use anyhow::Context;

use crate::{
    api::{Kind, ObjectRef, RouteState, TunnelId},
    cluster::View,
    doctor::Check,
    finding::{Fault, nearest, quote},
    model::{Hostname, Object, Ports, Record, RouteKey, Tunnel, value},
    plan::{Backends, Outcome, Plan},
    render::listed_urls,
    source::Carries,
};

pub(super) struct Sought {
    pub namespace: Arc<str>,
    what: What,
}

enum What {
    Hostname(Hostname),
    Source(Option<Kind>, Arc<str>),
}

/// One route of one source.
pub(super) struct Site<'a> {
    pub source: ObjectRef,
    pub object: Option<&'a Object>,
    pub outcome: Option<&'a Outcome>,
    /// Absent when the source asks for none that can be made out.
    pub route: Option<Record>,
    /// Whether `route` is from its tunnel's status, and so has the operator's word on it.
    pub is_recorded: bool,
    pub tunnel_id: Option<TunnelId>,
    pub tunnel: Option<&'a Tunnel>,
    pub carries: &'static Carries,
    /// What a visitor asks for: the hostname, or a name under its wildcard.
    pub name: Option<Hostname>,
}

impl Sought {
    /// A pasted URL counts as its hostname.
    pub fn parse(text: &str, namespace: &str, backends: &Backends) -> anyhow::Result<Sought> {
        let url = url::Url::parse(text.trim()).ok().and_then(|url| url.host_str().map(str::to_owned));
        let text = url.as_deref().unwrap_or(text.trim()).trim_end_matches('.');
        let kind = |word: &str| {
            let word = if word == "svc" { "service" } else { word };
            let found = backends.every_kind().find(|kind| kind.as_str().eq_ignore_ascii_case(word));
            found.with_context(|| format!("{} is not a kind of source; write one such as service/shop", quote(word)))
        };
        let fail = |fault: Fault| anyhow::anyhow!("{fault}");
        let (namespace, what) = match text.split('/').collect::<Vec<_>>()[..] {
            [name] if name.contains('.') => (namespace, What::Hostname(Hostname::parse(name).map_err(fail)?)),
            [name] => (namespace, What::Source(None, name.into())),
            [word, name] => (namespace, What::Source(Some(kind(word)?), name.into())),
            [word, namespace, name] => (namespace, What::Source(Some(kind(word)?), name.into())),
            _ => anyhow::bail!("{} is no site; write a hostname, NAME or KIND/NAME", quote(text)),
        };
        Ok(Sought { namespace: value::namespace(namespace).map_err(fail)?, what })
    }
}

pub(super) fn sites<'a>(plan: &'a Plan, view: &View, asked: &Sought) -> Vec<Site<'a>> {
    let all = known_sites(plan, view);
    let hostname = match &asked.what {
        What::Hostname(hostname) => hostname,
        What::Source(kind, name) => {
            let is_it = |it: &ObjectRef| {
                it.name == *name && it.namespace == asked.namespace && kind.is_none_or(|kind| kind == it.kind)
            };
            let mut found: Vec<_> = all.into_iter().filter(|site| is_it(&site.source)).collect();
            if found.is_empty() {
                let silent = plan.snapshot().references().find(|it| is_it(it) && !it.kind.is_ours());
                found.extend(silent.map(|source| Site::bare(plan, source)));
            }
            return found;
        }
    };
    // The exact name before a wildcard, and among equals its holder before those that it keeps out.
    let rank = |site: &Site| {
        let depth = site.carries.hostnames?.wildcard;
        let Some(own) = site.route.as_ref().and_then(|route| route.key.hostname()) else {
            return site.object.is_some_and(|it| mentions(it, hostname)).then_some((0, true));
        };
        let distance =
            hostname.and_wider().position(|it| it == *own && (own.is_any() || own.covers(hostname, depth)))?;
        Some((distance, site.route.as_ref().is_some_and(|route| !route.holds())))
    };
    let is_named_so = |site: &Site| site.route.as_ref().is_some_and(|it| it.options.dns_name == hostname.as_str());
    let best = all.iter().filter_map(rank).min();
    let mut found: Vec<_> =
        all.into_iter().filter(|site| is_named_so(site) || best.is_some() && rank(site) == best).collect();
    if found.is_empty() {
        let names_it = |it: &&ObjectRef| plan.snapshot().get(it).is_some_and(|object| mentions(object, hostname));
        found.extend(plan.snapshot().references().filter(names_it).map(|source| Site::bare(plan, source)));
    }
    found.dedup_by(|a, b| a.route.is_some() && a.route == b.route);
    found
        .iter_mut()
        .filter(|site| site.name.is_some() && !hostname.is_wildcard())
        .for_each(|site| site.name = Some(hostname.clone()));
    found
}

pub(super) fn nothing(view: &View, asked: &Sought) -> Check {
    let namespace = &asked.namespace;
    let hostname = match &asked.what {
        What::Hostname(hostname) => hostname,
        What::Source(_, name) => {
            return Check::failed(
                "source",
                format!("you can see no source {name} in {namespace}"),
                "check the name and --namespace",
            );
        }
    };
    let known = view.snapshot.tunnels().flat_map(|it| it.status.routes()).filter_map(|it| it.key.hostname());
    let help = match nearest(hostname.as_str(), known.map(Hostname::as_str)) {
        _ if !view.has_all(Kind::Service) => format!("you were shown only {namespace}; pass the site's --namespace"),
        Some(near) => format!("did you mean {near}?"),
        None => format!("annotate its Service with towonel.io/tunnel=true and towonel.io/hostname={hostname}"),
    };
    Check::failed("source", format!("nothing asks for {hostname}"), help)
}

/// What the tunnels have on record, and then what the sources that they do not list ask for.
fn known_sites<'a>(plan: &'a Plan, view: &View) -> Vec<Site<'a>> {
    let mut sites = Vec::new();
    for tunnel in plan.snapshot().tunnels() {
        for route in tunnel.status.routes().iter().filter(|route| route.state != RouteState::Held) {
            let of =
                |source| Site { is_recorded: true, ..Site::bare(plan, source).on(plan, tunnel.id(), route.clone()) };
            sites.extend(route.sources.iter().map(of));
        }
    }
    let recorded: BTreeSet<_> = sites.iter().map(|site| site.source.clone()).collect();
    for source in plan.outcomes.keys().filter(|source| !recorded.contains(source)) {
        let claims = plan.snapshot().get(source).map(|object| plan.wishes(object)).unwrap_or_default();
        let before = sites.len();
        sites.extend(claims.iter().map(|claim| Site::bare(plan, source).with(Record::of(&claim.entry))));
        sites.extend((sites.len() == before && !source.kind.is_tunnel()).then(|| Site::bare(plan, source)));
    }
    // A route that its Gateway selects says nothing itself, and a team may not see that Gateway.
    let unseen = plan.snapshot().references().filter(|it| !recorded.contains(it) && !plan.outcomes.contains_key(it));
    let stamped = unseen.filter(|it| !view.has_all(Kind::Gateway) && it.kind.is_route()).map(|it| Site::bare(plan, it));
    sites.extend(stamped.filter(|site| site.stamp().is_some()));
    sites.retain(|site| !site.route.as_ref().is_some_and(is_redirect));
    sites.into_iter().flat_map(Site::by_its_address).collect()
}

fn is_redirect(route: &Record) -> bool {
    matches!(route.key, RouteKey::Http(..)) && route.options.termination.is_some()
}

fn mentions(object: &Object, hostname: &Hostname) -> bool {
    let written =
        object.meta().annotations.iter().filter(|(key, _)| key.ends_with("hostname")).flat_map(|(_, it)| it.split(','));
    let listed = if let Object::Route(route) = object { &route.hostnames[..] } else { &[] };
    written.chain(listed.iter().map(String::as_str)).any(|name| name.trim().eq_ignore_ascii_case(hostname.as_str()))
}

impl<'a> Site<'a> {
    fn bare(plan: &'a Plan, source: &ObjectRef) -> Site<'a> {
        let outcome = plan.outcomes.get(source);
        let tunnel_id = outcome.and_then(|it| it.request.tunnel.clone());
        Site {
            source: source.clone(),
            object: plan.snapshot().get(source),
            outcome,
            route: None,
            is_recorded: false,
            tunnel: tunnel_id.as_ref().and_then(|id| plan.snapshot().tunnel(id)).map(|it| &**it),
            tunnel_id,
            carries: plan.backends.of(outcome.and_then(|it| it.request.kind)).carries(),
            name: None,
        }
    }

    fn on(self, plan: &'a Plan, id: TunnelId, route: Record) -> Site<'a> {
        let (tunnel, carries) = (plan.snapshot().tunnel(&id).map(|it| &**it), plan.backends.of(id.kind).carries());
        Site { tunnel, carries, tunnel_id: Some(id), ..self }.with(route)
    }

    fn with(self, route: Record) -> Site<'a> {
        let name = route.key.hostname().filter(|name| !name.is_any());
        let name = name.map(|name| Hostname::recorded(&name.as_str().replacen('*', "towonel-doctor", 1)));
        Site { name, route: Some(route), ..self }
    }

    /// Fills in from `towonel.io/address` what only the tunnel's status would otherwise tell.
    fn by_its_address(mut self) -> Vec<Site<'a>> {
        let stamp = self.object.filter(|_| !self.is_recorded).and_then(|it| it.meta().stamps().address.as_deref());
        let urls = listed_urls(stamp).into_iter().filter_map(|url| url::Url::parse(url).ok());
        if let Some(route) = &mut self.route {
            let is_it = |url: &url::Url| {
                url.fragment() == Some(route.key.name()) && url.scheme() == route.key.protocol().as_str()
            };
            if let Some(url) = urls.into_iter().find(is_it) {
                route.address = url.host_str().unwrap_or_default().trim_matches(['[', ']']).into();
                route.ports = url.port().map(Ports::single);
            }
            return vec![self];
        }
        let keys = urls
            .filter(|url| url.scheme() == "https")
            .filter_map(|url| Some(RouteKey::Tls(Hostname::recorded(url.host_str()?))));
        let copy = |key| {
            Site { source: self.source.clone(), tunnel_id: self.tunnel_id.clone(), name: None, route: None, ..self }
                .with(Record::new(key))
        };
        let sites: Vec<_> = keys.map(copy).collect();
        if sites.is_empty() { vec![self] } else { sites }
    }

    /// Its `towonel.io/status`.
    pub fn stamp(&self) -> Option<&'a str> {
        self.object?.meta().stamps().status.as_deref()
    }
}
