//! What a kind of tunnel can carry, and what it makes of one object with no look at any other.

use super::{Key, OwnKey, key::Unlisted};
use crate::{
    api::{Protocol, ProxyProtocol, Scheme, Service, Transport, TunnelKind, names::PREFIX},
    finding::{Code, Fault, Report},
    model::{Claim, Depth, Entry, Hostname, Origin, Path, Ports, RouteKey},
};

#[derive(Debug, PartialEq)]
pub struct Carries {
    pub kind: TunnelKind,
    pub addressing: Addressing,
    /// Nothing when it publishes no hostnames.
    pub hostnames: Option<HostnameRoutes>,
    /// The values of `origin-scheme`.
    pub schemes: &'static [Scheme],
    pub transports: &'static [Transport],
    /// For a protocol that no kind of its reach has.
    pub lacks: &'static [Lack],
    /// The keys that it takes, of those that not every kind does.
    pub keys: &'static [Key],
    pub own_keys: &'static [OwnKey],
    /// The routes that send their origin a PROXY header unless they are told not to.
    pub proxy_header_by_default: &'static [Protocol],
    /// Whether a UDP origin's name is looked up only when its route starts.
    pub keeps_udp_addresses: bool,
    /// Whether an entry may not be named like a hostname of the same tunnel.
    pub names_clash_with_hostnames: bool,
    /// Whether a hostname may also reach port 80 of its origin's host, whichever port the origin names.
    pub may_open_port_80: bool,
    /// Whether the routes of all protocols take from one [`room`](Carrier::room).
    pub shares_room: bool,
    pub longest_name_bytes: usize,
    pub widest_range: usize,
    pub longest_idle_seconds: u16,
}

/// Whose address a route's port is on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Addressing {
    /// The remote side's, which is public.
    Public,
    /// The tunnel's, as a member of a private network. All its ports are its own, so a route has its Service's number.
    Private,
    /// That of its LoadBalancer Service, which has the kind's class and can limit who connects. It takes no other source.
    Balanced,
}

#[derive(Debug, PartialEq)]
pub struct Lack {
    pub protocols: &'static [Protocol],
    pub why: &'static str,
    pub help: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct HostnameRoutes {
    pub routing: Routing,
    pub wildcard: Depth,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Routing {
    /// TLS is passed through, so the origin must speak it.
    ServerName,
    HostAndPath,
    /// By host and path when the origin speaks plain HTTP, and else by server name.
    OriginScheme,
}

pub trait Carrier: Sync {
    fn carries(&self) -> &'static Carries;

    /// Refuses public ports that the remote side never grants.
    fn check_ports(&self, _ports: Ports) -> Result<(), Fault> {
        Ok(())
    }

    /// Its own rules for a claim. They see no other object, so they may deny.
    fn check_claim(&self, _claim: &Claim, _report: &mut Report) {}

    /// A warning about the Service that a hostname's origin names.
    fn advise_on_origin(&self, _origin: &Origin, _service: &Service) -> Option<Fault> {
        None
    }

    /// What the entry takes of the [`room`](Self::room) for its protocol, when it is given this origin.
    fn size(&self, _entry: &Entry, _origin: &Origin) -> usize {
        0
    }

    fn room(&self, _protocol: Protocol) -> usize {
        usize::MAX
    }
}

impl Carries {
    pub fn is_private(&self) -> bool {
        self.addressing == Addressing::Private
    }

    pub fn has_balancers(&self) -> bool {
        self.addressing == Addressing::Balanced
    }

    /// What messages call its ports.
    pub fn reach(&self) -> &'static str {
        if self.is_private() { "private" } else { "public" }
    }

    /// Whether one of its tunnels may be, so that a source must never move to another by itself.
    pub fn may_be_private(&self) -> bool {
        self.addressing != Addressing::Public
    }

    /// For a source that does not have its class.
    pub fn check_takes_any_source(&self) -> Result<(), Fault> {
        let Some(class) = self.kind.0.load_balancer_class.filter(|_| self.has_balancers()) else { return Ok(()) };
        let message = format!("kind {} is only for LoadBalancer Services of its class", self.kind);
        let help = format!("give the Service, or a Gateway's proxy, type: LoadBalancer and loadBalancerClass: {class}");
        Err(Fault::new(Code::MisplacedAnnotation, message, help))
    }

    pub fn passes_tls(&self, scheme: Option<Scheme>) -> bool {
        match self.hostnames.map(|it| it.routing) {
            Some(Routing::ServerName) | None => true,
            Some(Routing::HostAndPath) => false,
            Some(Routing::OriginScheme) => scheme != Some(Scheme::Http),
        }
    }

    /// Whether a route must say what its origin speaks. Where TLS can pass through, its key says so.
    pub fn calls_origins(&self) -> bool {
        !self.passes_tls(None) && !self.schemes.is_empty()
    }

    /// Whether one hostname can have several routes.
    pub fn has_paths(&self) -> bool {
        self.hostnames.is_some_and(|it| it.routing != Routing::ServerName)
    }

    pub fn hostname_key(&self, hostname: Hostname, path: Path, scheme: Option<Scheme>) -> RouteKey {
        if self.passes_tls(scheme) { RouteKey::Tls(hostname) } else { RouteKey::Http(hostname, path) }
    }

    /// For a warning of a plain-HTTP Service, where this kind can have TLS end beside it.
    pub fn with_tls_fix(&self, fault: Fault) -> Fault {
        let help = || format!("set {PREFIX}tls-secret or {PREFIX}cert-issuer to end TLS in the cluster").into();
        if self.takes_key(Key::TlsSecret) { Fault { help: help(), ..fault } } else { fault }
    }

    /// For a warning of a plain-HTTP origin, where this kind has a better way out.
    pub fn with_plain_http_fix(&self, fault: Fault) -> Fault {
        if self.passes_tls(Some(Scheme::Http)) {
            return fault;
        }
        Fault { help: format!("{}, or set {PREFIX}origin-scheme: http", fault.help).into(), ..fault }
    }

    /// How this one route is reached.
    pub fn reach_of(&self, entry: &Entry) -> Option<HostnameRoutes> {
        let is_passed_through = matches!(entry.key, RouteKey::Tls(_)) && entry.options.termination.is_none();
        let routing = if is_passed_through { Routing::ServerName } else { Routing::HostAndPath };
        self.hostnames.map(|carried| HostnameRoutes { routing, ..carried })
    }

    pub fn takes_route(&self, key: &RouteKey) -> bool {
        match key {
            RouteKey::Port(transport, _) => self.transports.contains(transport),
            RouteKey::Tls(_) | RouteKey::Http(..) => self.hostnames.is_some(),
        }
    }

    pub(super) fn lack(&self, key: &RouteKey) -> Option<&'static Lack> {
        self.lacks.iter().find(|lack| lack.protocols.contains(&key.protocol()))
    }

    /// Nothing for a route that it takes.
    pub fn why_not(&self, key: &RouteKey) -> Option<String> {
        let protocol = Some(key.protocol()).filter(|_| !self.takes_route(key))?;
        let what = if key.is_port() { format!("{} {protocol} port", self.reach()) } else { "hostname".into() };
        let why = self.lack(key).map(|lack| format!(", since {}", lack.why));
        Some(format!("a tunnel of kind {} has no {what}{}", self.kind, why.unwrap_or_default()))
    }

    pub fn takes_key(&self, key: Key) -> bool {
        self.keys.contains(&key) || key.unlisted() == Unlisted::Taken
    }

    pub fn protocols(&self) -> impl Iterator<Item = Protocol> {
        let by_name = self.hostnames.map_or(&[][..], |it| it.routing.protocols());
        by_name.iter().copied().chain(self.transports.iter().copied().map(Protocol::from))
    }

    /// What a route with this setting sends its origin.
    pub fn proxy_protocol(&self, key: &RouteKey, setting: Option<ProxyProtocol>) -> ProxyProtocol {
        let by_default = self.proxy_header_by_default.contains(&key.protocol());
        setting.unwrap_or(if by_default { ProxyProtocol::V2 } else { ProxyProtocol::None })
    }
}

impl Routing {
    fn protocols(self) -> &'static [Protocol] {
        match self {
            Routing::ServerName => &[Protocol::Https],
            Routing::HostAndPath => &[Protocol::Http],
            Routing::OriginScheme => &[Protocol::Https, Protocol::Http],
        }
    }
}
