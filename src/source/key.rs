//! The `towonel.io/` annotations: which exist, and which kinds of object take them.

use std::fmt;

use crate::{
    api::{Kind, Meta, names::PREFIX},
    finding::Fault,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Key {
    Tunnel,
    TunnelKind,
    TunnelRef,
    AgentRef,
    DnsRecord,
    ProxyProtocol,
    Hostname,
    Path,
    Origin,
    EdgeTlsMode,
    Protocol,
    PublicPort,
    IdleTimeout,
    UdpRange,
    Tcp,
    Udp,
    GatewayService,
    AutoRoutes,
    AutoRoutesNamespaces,
    OriginScheme,
    HostHeader,
    Server,
    VisitorSecret,
    PeerToPeer,
    HealthCheck,
    BandwidthLimit,
    Access,
    OriginServerName,
    OriginTlsVerify,
    OriginOptions,
    TlsSecret,
    CertIssuer,
    DnsName,
    Own(&'static OwnKey),
}

/// An annotation that a back end reads on one of its own resources.
#[derive(Debug)]
pub struct OwnKey {
    pub name: &'static str,
    pub on: Kind,
    pub check: fn(&str) -> Result<(), Fault>,
}

/// What becomes of a key on a kind of tunnel that does not list it among its [`keys`](super::Carries::keys).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unlisted {
    /// Every kind takes it.
    Taken,
    /// It only tunes a route, and draws a warning.
    Ignored,
    /// Without it something else would be published than was asked for.
    Denied,
}

const SOURCES_AND_CLASSES: &[Kind] = &[
    Kind::Service,
    Kind::Gateway,
    Kind::HttpRoute,
    Kind::GrpcRoute,
    Kind::TlsRoute,
    Kind::TcpRoute,
    Kind::UdpRoute,
    Kind::Ingress,
    Kind::IngressClass,
];
const SOURCES: &[Kind] = SOURCES_AND_CLASSES.split_at(SOURCES_AND_CLASSES.len() - 1).0;
const WITH_PORT: &[Kind] = &[Kind::Service, Kind::TcpRoute, Kind::UdpRoute];
const WITH_ORIGIN: &[Kind] = &[Kind::Service, Kind::Gateway, Kind::Ingress, Kind::IngressClass];
const SERVICE: &[Kind] = &[Kind::Service];

/// Each key, its spelling, and the kinds that take it without a port in front.
const KEYS: [(Key, &str, &[Kind], Unlisted); 33] = [
    (Key::Tunnel, "tunnel", SOURCES, Unlisted::Taken),
    (Key::TunnelKind, "tunnel-kind", SOURCES_AND_CLASSES, Unlisted::Taken),
    (Key::TunnelRef, "tunnel-ref", SOURCES, Unlisted::Taken),
    (Key::AgentRef, "agent-ref", SOURCES, Unlisted::Ignored),
    (Key::DnsRecord, "dns-record", SOURCES, Unlisted::Taken),
    (Key::ProxyProtocol, "proxy-protocol", SOURCES_AND_CLASSES, Unlisted::Ignored),
    (Key::Hostname, "hostname", SERVICE, Unlisted::Taken),
    (Key::Path, "path", SERVICE, Unlisted::Denied),
    (Key::Origin, "origin", SERVICE, Unlisted::Taken),
    (Key::EdgeTlsMode, "edge-tls-mode", SERVICE, Unlisted::Ignored),
    (Key::Protocol, "protocol", SERVICE, Unlisted::Taken),
    (Key::PublicPort, "public-port", WITH_PORT, Unlisted::Taken),
    (Key::IdleTimeout, "idle-timeout", &[Kind::Service, Kind::UdpRoute], Unlisted::Ignored),
    (Key::UdpRange, "udp-range", SERVICE, Unlisted::Denied),
    (Key::Tcp, "tcp", &[], Unlisted::Taken),
    (Key::Udp, "udp", &[], Unlisted::Taken),
    (Key::GatewayService, "gateway-service", &[Kind::Gateway, Kind::Ingress, Kind::IngressClass], Unlisted::Taken),
    (Key::AutoRoutes, "auto-routes", &[Kind::Gateway], Unlisted::Taken),
    (Key::AutoRoutesNamespaces, "auto-routes-namespaces", &[Kind::Gateway], Unlisted::Taken),
    (Key::OriginScheme, "origin-scheme", WITH_ORIGIN, Unlisted::Denied),
    (Key::HostHeader, "host-header", SERVICE, Unlisted::Ignored),
    (Key::Server, "server", SOURCES_AND_CLASSES, Unlisted::Denied),
    (Key::VisitorSecret, "visitor-secret", SERVICE, Unlisted::Denied),
    (Key::PeerToPeer, "peer-to-peer", SERVICE, Unlisted::Ignored),
    (Key::HealthCheck, "health-check", SERVICE, Unlisted::Ignored),
    (Key::BandwidthLimit, "bandwidth-limit", SERVICE, Unlisted::Ignored),
    (Key::Access, "access", SOURCES_AND_CLASSES, Unlisted::Denied),
    (Key::OriginServerName, "origin-server-name", WITH_ORIGIN, Unlisted::Ignored),
    (Key::OriginTlsVerify, "origin-tls-verify", WITH_ORIGIN, Unlisted::Ignored),
    (Key::OriginOptions, "origin-options", WITH_ORIGIN, Unlisted::Ignored),
    (Key::TlsSecret, "tls-secret", SERVICE, Unlisted::Ignored),
    (Key::CertIssuer, "cert-issuer", SERVICE, Unlisted::Ignored),
    (Key::DnsName, "dns-name", WITH_PORT, Unlisted::Ignored),
];

/// The keys that may follow a Service port's name and a dot.
pub const SCOPED: [Key; 6] = [Key::Hostname, Key::Tcp, Key::Udp, Key::PublicPort, Key::ProxyProtocol, Key::IdleTimeout];

impl Key {
    pub(super) fn shared() -> impl Iterator<Item = Key> {
        KEYS.into_iter().map(|(key, ..)| key)
    }

    fn row(self) -> (&'static str, &'static [Kind], Unlisted) {
        match self {
            Key::Own(own) => (own.name, std::slice::from_ref(&own.on), Unlisted::Taken),
            _ => {
                let row = KEYS.iter().find(|(key, ..)| *key == self);
                row.map_or(("", &[], Unlisted::Denied), |&(_, name, kinds, unlisted)| (name, kinds, unlisted))
            }
        }
    }

    pub fn as_str(self) -> &'static str {
        self.row().0
    }

    pub fn kinds(self) -> &'static [Kind] {
        self.row().1
    }

    pub fn unlisted(self) -> Unlisted {
        self.row().2
    }

    pub fn field(self) -> Field<'static> {
        Field { port: None, key: self }
    }

    pub fn value_on(self, meta: &Meta) -> Option<&str> {
        let name = Some(self.as_str());
        meta.annotations.iter().find(|(key, _)| key.strip_prefix(PREFIX) == name).map(|(_, value)| &**value)
    }
}

impl PartialEq for OwnKey {
    fn eq(&self, other: &OwnKey) -> bool {
        (self.name, self.on) == (other.name, other.on)
    }
}

/// The path of one of our annotations, which is only spelt out when it is reported.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field<'a> {
    pub port: Option<&'a str>,
    pub key: Key,
}

impl Field<'_> {
    /// The kinds that read it.
    pub(super) fn kinds(self) -> &'static [Kind] {
        if self.port.is_some() { SERVICE } else { self.key.kinds() }
    }

    pub fn spelt(self) -> String {
        let (port, dot) = self.port.map_or(("", ""), |port| (port, "."));
        ["metadata.annotations[", PREFIX, port, dot, self.key.as_str(), "]"].concat()
    }
}

impl fmt::Display for Field<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelt())
    }
}
