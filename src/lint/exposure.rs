//! The list of what is public.

use std::sync::LazyLock;

use serde::Serialize;

use super::unknown::Unknowns;
use crate::api::{ObjectRef, Protocol, ProxyProtocol, Scheme, is_default};
use crate::model::{Extras, Hostname, Object, Servers};
use crate::plan::{Plan, PlannedRoute, Profile, TunnelPlan};

/// A route, or a hostname that a tunnel holds with no route.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Exposure {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    pub tunnel: String,
    pub protocol: Protocol,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hostname: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<Box<str>>,
    /// Absent until the remote side picks one, and when it is a variable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub port: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub port_end: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub port_variable: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proxy_protocol: Option<&'static str>,
    pub tunnel_kind: &'static str,
    pub reach: Reach,
    /// Out of line, since most routes have none and a plan has very many.
    #[serde(flatten)]
    details: Option<Box<Details>>,
    #[serde(skip)]
    pub may_open_port_80: bool,
    pub sources: Vec<String>,
    /// A source is known only from a chart's values, or from another operator's resource.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub inferred: bool,
    /// It is no longer wanted, but a pod may still serve it. Only a live cluster can tell.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub withdrawing: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub covers: Vec<CoveredRoute>,
    /// The same as `covers`, for a hostname that is no wildcard.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shared_with: Vec<CoveredRoute>,
}

/// What else decides who reaches what, on some kinds of tunnel.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Details {
    #[serde(skip_serializing_if = "is_default")]
    pub servers: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub server_addresses: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub host_header: String,
    #[serde(skip_serializing_if = "is_default")]
    pub visitor_users: Vec<String>,
    /// The policies that guard it. It still counts as public, since a policy may admit anyone.
    #[serde(skip_serializing_if = "is_default")]
    pub access: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub origin_scheme: Scheme,
    /// TLS ends in the cluster with this Secret, and `origin` is what stands behind that.
    #[serde(skip_serializing_if = "is_default")]
    pub tls_secret: String,
    #[serde(skip_serializing_if = "is_default")]
    pub dns_name: String,
    /// Only these clients may connect. It still counts as public.
    #[serde(skip_serializing_if = "is_default")]
    pub source_ranges: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reach {
    #[default]
    Public,
    /// Only for those who hold its key, or are on its network.
    Private,
}

/// A route that did not ask to be public, but is reachable.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct CoveredRoute {
    pub hostname: String,
    pub source: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub inferred: bool,
}

impl Exposure {
    pub fn details(&self) -> &Details {
        static NONE: LazyLock<Details> = LazyLock::new(Details::default);
        self.details.as_deref().unwrap_or(&NONE)
    }

    /// Sorted.
    pub fn also_reaches(&self) -> &[CoveredRoute] {
        if self.covers.is_empty() { &self.shared_with } else { &self.covers }
    }

    /// What stays the same when a route is changed rather than replaced.
    pub fn identity(&self) -> (&str, Protocol, Option<&String>, Option<&str>) {
        (&self.tunnel, self.protocol, self.hostname.as_ref().or(self.name.as_ref()), self.path.as_deref())
    }

    /// Its hostname, with the path.
    pub fn address(&self) -> Option<String> {
        Some([self.hostname.as_deref()?, self.path.as_deref().unwrap_or_default()].concat())
    }
}

impl Details {
    fn of(
        options: &Extras,
        servers: &Servers,
        tunnel: Option<&Profile>,
        show: impl Fn(&str) -> String,
    ) -> Option<Box<Details>> {
        let details = Details {
            servers: servers.iter().map(|it| show(it)).collect(),
            server_addresses: tunnel.iter().flat_map(|it| it.identities(servers)).map(&show).collect(),
            host_header: show(&options.host_header),
            visitor_users: options.visitors.iter().flat_map(|it| &it.users).map(|it| show(it)).collect(),
            access: options.access.iter().map(|it| show(it)).collect(),
            origin_scheme: options.origin_call.scheme,
            tls_secret: options.termination.as_ref().map(|it| show(&it.secret)).unwrap_or_default(),
            dns_name: show(&options.dns_name),
            source_ranges: options.source_ranges().iter().map(|range| show(&range.to_string())).collect(),
        };
        (!is_default(&details)).then(|| details.into())
    }
}

impl Reach {
    fn of(options: &Extras) -> Reach {
        if options.is_private() { Reach::Private } else { Reach::Public }
    }
}

/// Sorted by tunnel, protocol, and hostname or port. `inferred_from` names what an object was inferred from.
pub fn list<'a>(
    plan: &Plan,
    unknowns: &Unknowns,
    cluster: Option<&str>,
    inferred_from: impl Fn(&ObjectRef) -> Option<&'a str>,
) -> Vec<Exposure> {
    let show = |item: &dyn ToString| unknowns.restore(&item.to_string());
    let mut exposures = Vec::new();
    for (id, tunnel) in &plan.tunnels {
        let routes = &tunnel.table.routes;
        exposures.extend(
            routes
                .values()
                .map(|route| Exposure { tunnel: show(id), ..describe(plan, tunnel, route, unknowns, &inferred_from) }),
        );
        let unrouted = tunnel.profile.extra_hostnames.iter().filter(|it| tunnel.table.routes_at(it).next().is_none());
        exposures.extend(unrouted.map(|hostname| Exposure {
            tunnel: show(id),
            tunnel_kind: id.kind.0.word,
            hostname: Some(show(hostname)),
            sources: vec![show(&id.reference())],
            ..Exposure::default()
        }));
    }
    let companions = plan.backends.kinds.iter().flat_map(|kind| plan.snapshot().of_kind(*kind));
    for object in companions {
        let (Object::Companion(companion), source) = (object, show(&object.reference())) else { continue };
        let rules = plan.backends.of(companion.kind.backend());
        exposures.extend(rules.public_ports(companion).into_iter().map(|port| Exposure {
            tunnel: source.clone(),
            tunnel_kind: rules.carries().kind.0.word,
            protocol: port.transport.into(),
            name: Some(port.purpose.into()),
            port: Some(port.number).filter(|it| !unknowns.holds_variable(&it.to_string())),
            port_variable: Some(port.number.to_string()).filter(|it| unknowns.holds_variable(it)).map(|it| show(&it)),
            origin: Some(show(&port.origin)),
            proxy_protocol: Some(ProxyProtocol::None.as_str()),
            sources: vec![source.clone()],
            ..Exposure::default()
        }));
    }
    exposures.iter_mut().for_each(|exposure| exposure.cluster = cluster.map(str::to_owned));
    exposures.sort();
    exposures
}

/// What a live cluster may serve beyond its plan.
pub fn still_public(plan: &Plan) -> impl Iterator<Item = Exposure> {
    plan.withdrawing.iter().flat_map(move |(id, routes)| {
        routes.iter().map(move |route| Exposure {
            tunnel: id.to_string(),
            protocol: route.key.protocol(),
            tunnel_kind: id.kind.0.word,
            reach: Reach::of(&route.options),
            details: Details::of(&route.options, &route.servers, None, str::to_owned),
            may_open_port_80: plan.backends.of(id.kind).carries().may_open_port_80,
            hostname: route.key.hostname().map(ToString::to_string),
            path: route.key.path().map(Into::into),
            name: route.key.is_port().then(|| route.key.name().into()),
            port: route.port(),
            port_end: route.ports.and_then(|ports| ports.last),
            origin: Some(route.origin.clone()),
            proxy_protocol: Some(
                plan.backends.of(id.kind).carries().proxy_protocol(&route.key, route.proxy_protocol).as_str(),
            ),
            sources: route.sources.iter().map(ToString::to_string).collect(),
            withdrawing: true,
            ..Exposure::default()
        })
    })
}

fn describe<'a>(
    plan: &Plan,
    tunnel: &TunnelPlan,
    route: &PlannedRoute,
    unknowns: &Unknowns,
    inferred_from: impl Fn(&ObjectRef) -> Option<&'a str>,
) -> Exposure {
    let show = |item: &dyn ToString| unknowns.restore(&item.to_string());
    let key = &route.entry.key;
    let variable = route.ports.filter(|ports| unknowns.holds_variable(&ports.to_string()));
    let ports = route.ports.filter(|_| variable.is_none());
    let name = |source: &ObjectRef| inferred_from(source).map_or_else(|| show(source), str::to_owned);
    let mut sources: Vec<_> = route.sources().map(name).collect();
    sources.sort();
    sources.dedup();
    let covers = plan.reached_by(tunnel, route).into_iter().map(|it| CoveredRoute {
        hostname: show(&it.hostname),
        source: name(&it.source),
        inferred: inferred_from(&it.source).is_some(),
    });
    let mut covers: Vec<_> = covers.collect();
    covers.sort();
    covers.dedup();
    let shared_with =
        if key.hostname().is_some_and(Hostname::is_wildcard) { Vec::new() } else { std::mem::take(&mut covers) };
    Exposure {
        cluster: None,
        tunnel: String::new(),
        protocol: key.protocol(),
        tunnel_kind: tunnel.id().kind.0.word,
        reach: Reach::of(&route.entry.options),
        details: Details::of(&route.entry.options, &route.servers, Some(&tunnel.profile), |it| unknowns.restore(it)),
        may_open_port_80: tunnel.profile.carries.may_open_port_80 && route.entry.options.termination.is_none(),
        hostname: key.hostname().map(|hostname| show(hostname)),
        path: key.path().map(|path| show(&path).into()),
        name: key.is_port().then(|| show(&key.name())),
        port: ports.map(|ports| ports.first),
        port_end: ports.and_then(|ports| ports.last),
        port_variable: variable.map(|ports| show(&ports)),
        origin: Some(show(&route.entry.final_origin())),
        proxy_protocol: Some(tunnel.profile.carries.proxy_protocol(key, route.entry.proxy_protocol).as_str()),
        sources,
        inferred: route.sources().any(|source| inferred_from(source).is_some()),
        withdrawing: false,
        covers,
        shared_with,
    }
}
