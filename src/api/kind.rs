//! The kinds of object that we read. Kubernetes' own are listed here, and each back end declares its own.

use std::{
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
};

use super::{
    Transport,
    names::{GATEWAY_GROUP, GROUP, VERSION},
};

/// Everything that a kind of tunnel is called. Clusters and manifests hold these names, so they never change.
#[derive(Debug)]
pub struct KindNames {
    /// The value of `towonel.io/tunnel-kind`.
    pub word: &'static str,
    pub resource: &'static str,
    /// What kubectl takes in place of the resource's name.
    pub short: &'static str,
    /// Stands before a tunnel's name wherever that could be taken for another kind's.
    pub prefix: &'static str,
    pub load_balancer_class: Option<&'static str>,
    /// What messages call the remote side.
    pub remote: &'static str,
}

/// Which back end a tunnel belongs to.
#[derive(Clone, Copy, Debug)]
pub struct TunnelKind(pub &'static KindNames);

/// A back end's resource that is no tunnel. Most belong to one, and name it in `spec.tunnelRef`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CompanionKind {
    pub resource: &'static str,
    pub of: TunnelKind,
    /// Whether it serves its tunnel's routes, with the tunnel's token. The health of any other is its own.
    pub is_agent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    GrpcRoute,
    Gateway,
    HttpRoute,
    Ingress,
    IngressClass,
    ListenerSet,
    Namespace,
    Service,
    TcpRoute,
    TlsRoute,
    UdpRoute,
    Companion(&'static CompanionKind),
    Tunnel(TunnelKind),
}

impl Kind {
    pub const STANDARD: [Kind; 11] = [
        Kind::GrpcRoute,
        Kind::Gateway,
        Kind::HttpRoute,
        Kind::Ingress,
        Kind::IngressClass,
        Kind::ListenerSet,
        Kind::Namespace,
        Kind::Service,
        Kind::TcpRoute,
        Kind::TlsRoute,
        Kind::UdpRoute,
    ];

    /// A standard kind, or one of `own`.
    pub fn named(name: &str, own: &[Kind]) -> Option<Kind> {
        Kind::STANDARD.iter().chain(own).copied().find(|kind| kind.as_str() == name)
    }

    pub fn in_group(group: &str, name: &str, own: &[Kind]) -> Option<Kind> {
        Kind::named(name, own).filter(|known| known.group() == group)
    }

    pub fn of(api_version: &str, name: &str, own: &[Kind]) -> Option<Kind> {
        Kind::in_group(api_version.split_once('/').map_or("", |(group, _)| group), name, own)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Kind::GrpcRoute => "GRPCRoute",
            Kind::Gateway => "Gateway",
            Kind::HttpRoute => "HTTPRoute",
            Kind::Ingress => "Ingress",
            Kind::IngressClass => "IngressClass",
            Kind::ListenerSet => "ListenerSet",
            Kind::Namespace => "Namespace",
            Kind::Service => "Service",
            Kind::TcpRoute => "TCPRoute",
            Kind::TlsRoute => "TLSRoute",
            Kind::UdpRoute => "UDPRoute",
            Kind::Companion(kind) => kind.resource,
            Kind::Tunnel(kind) => kind.0.resource,
        }
    }

    pub fn group(self) -> &'static str {
        match self {
            Kind::Namespace | Kind::Service => "",
            Kind::Ingress | Kind::IngressClass => "networking.k8s.io",
            Kind::Companion(_) | Kind::Tunnel(_) => GROUP,
            Kind::Gateway | Kind::ListenerSet => GATEWAY_GROUP,
            Kind::GrpcRoute | Kind::HttpRoute | Kind::TcpRoute | Kind::TlsRoute | Kind::UdpRoute => GATEWAY_GROUP,
        }
    }

    /// The versions that we read, the preferred first.
    pub fn versions(self) -> &'static [&'static str] {
        match self {
            Kind::Companion(_) | Kind::Tunnel(_) => &[VERSION],
            Kind::TcpRoute | Kind::TlsRoute | Kind::UdpRoute => &["v1", "v1alpha2"],
            _ => &["v1"],
        }
    }

    pub fn api_version(self, version: &str) -> String {
        format!("{}/{version}", self.group()).trim_start_matches('/').into()
    }

    /// The URL path of its collection, in one namespace or in all.
    pub fn path(self, version: &str, namespace: Option<&str>) -> String {
        let root = if self.group().is_empty() { "api" } else { "apis" };
        let scope = namespace.map(|namespace| format!("namespaces/{namespace}/")).unwrap_or_default();
        let singular = self.as_str().to_ascii_lowercase();
        let ending = if singular.ends_with('s') { "es" } else { "s" };
        format!("/{root}/{}/{scope}{singular}{ending}", self.api_version(version))
    }

    /// The back end whose resource it is.
    pub fn backend(self) -> Option<TunnelKind> {
        match self {
            Kind::Companion(kind) => Some(kind.of),
            Kind::Tunnel(kind) => Some(kind),
            _ => None,
        }
    }

    pub fn is_ours(self) -> bool {
        self.backend().is_some()
    }

    pub fn is_tunnel(self) -> bool {
        matches!(self, Kind::Tunnel(_))
    }

    pub fn is_companion(self) -> bool {
        matches!(self, Kind::Companion(_))
    }

    pub fn is_agent(self) -> bool {
        matches!(self, Kind::Companion(kind) if kind.is_agent)
    }

    pub fn is_namespaced(self) -> bool {
        !matches!(self, Kind::Namespace | Kind::IngressClass)
    }

    /// Whether it is read as a [`Route`](super::Route).
    pub fn is_route(self) -> bool {
        matches!(self, Kind::GrpcRoute | Kind::HttpRoute | Kind::TlsRoute | Kind::Ingress) || self.transport().is_some()
    }

    /// For a route that takes a whole port, and has no hostnames.
    pub fn transport(self) -> Option<Transport> {
        match self {
            Kind::TcpRoute => Some(Transport::Tcp),
            Kind::UdpRoute => Some(Transport::Udp),
            _ => None,
        }
    }

    /// Whether it carries `towonel.io/status`. A Gateway does not: some controllers copy its annotations into pods.
    pub fn carries_status(self) -> bool {
        self == Kind::Service || self.is_route()
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl fmt::Display for TunnelKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.word)
    }
}

impl PartialEq for TunnelKind {
    fn eq(&self, other: &TunnelKind) -> bool {
        self.0.word == other.0.word
    }
}

impl Eq for TunnelKind {}

impl Ord for TunnelKind {
    fn cmp(&self, other: &TunnelKind) -> Ordering {
        self.0.word.cmp(other.0.word)
    }
}

impl PartialOrd for TunnelKind {
    fn partial_cmp(&self, other: &TunnelKind) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for TunnelKind {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.word.hash(state);
    }
}
