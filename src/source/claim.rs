//! What an object asks a tunnel to publish.

use std::{fmt, sync::Arc};

use super::{Hostname, Origin, Ports};
use crate::{
    api::{NamespacedName, Protocol, ProxyProtocol, RouteStatus},
    finding::{Code, Fault, Report},
};

/// What identifies a route within its tunnel.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RouteKey {
    pub protocol: Protocol,
    /// The hostname of an HTTPS route, or the name of a TCP or UDP entry.
    pub name: Arc<str>,
}

impl RouteKey {
    pub fn new(protocol: Protocol, name: impl Into<Arc<str>>) -> RouteKey {
        RouteKey { protocol, name: name.into() }
    }

    pub fn of(route: &RouteStatus) -> RouteKey {
        RouteKey::new(route.protocol, route.key())
    }

    pub fn is_https(&self) -> bool {
        self.protocol == Protocol::Https
    }
}

impl fmt::Display for RouteKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_https() { f.write_str(&self.name) } else { write!(f, "{} entry {:?}", self.protocol, self.name) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TlsMode {
    Passthrough,
    Terminate,
}

impl TlsMode {
    pub fn as_str(self) -> &'static str {
        match self {
            TlsMode::Passthrough => "passthrough",
            TlsMode::Terminate => "terminate",
        }
    }

    pub(super) fn advice(self) -> Option<Fault> {
        (self == TlsMode::Terminate).then(|| {
            Fault::new(
                Code::TerminateIgnored,
                "\"terminate\" acts as passthrough, because Towonel no longer terminates TLS",
                "remove it, and let the origin serve TLS",
            )
        })
    }
}

/// One line of an agent's configuration.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub key: RouteKey,
    pub origin: Origin,
    /// The public port that was asked for. Without it the hub picks one.
    pub pin: Option<Ports>,
    pub proxy_protocol: Option<ProxyProtocol>,
    pub tls_mode: Option<TlsMode>,
    pub idle_timeout: Option<u16>,
    pub dns_record: bool,
}

impl Entry {
    pub fn https(hostname: Hostname, origin: Origin) -> Entry {
        Entry::new(RouteKey::new(Protocol::Https, hostname.into_text()), origin)
    }

    pub fn new(key: RouteKey, origin: Origin) -> Entry {
        Entry { key, origin, pin: None, proxy_protocol: None, tls_mode: None, idle_timeout: None, dns_record: true }
    }

    pub fn effective_proxy_protocol(&self) -> ProxyProtocol {
        self.proxy_protocol.unwrap_or(self.key.protocol.default_proxy_protocol())
    }

    pub fn is_range(&self) -> bool {
        self.pin.is_some_and(|pin| pin.last.is_some())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    pub entry: Entry,
    /// The field that findings about this claim point at.
    pub field: String,
    /// The namespace that chose an origin other than its own pods, which a policy may forbid.
    pub origin_author: Option<Arc<str>>,
    /// The Gateway whose proxy the origin is.
    pub gateway: Option<NamespacedName>,
}

impl Claim {
    pub fn new(entry: Entry, field: impl fmt::Display) -> Claim {
        Claim { entry, field: field.to_string(), origin_author: None, gateway: None }
    }
}

/// Reports what would make an agent exit if one object's claims were all granted.
pub(super) fn check_duplicates(claims: &[Claim], report: &mut Report) {
    if claims.len() < 2 {
        return;
    }
    let mut seen = std::collections::HashMap::<&RouteKey, &Claim>::new();
    let mut pins = std::collections::HashMap::<(Protocol, u16), &Claim>::new();
    for claim in claims {
        let Entry { key, pin, .. } = &claim.entry;
        let like_hostname = (!key.is_https()).then(|| RouteKey::new(Protocol::Https, key.name.to_lowercase()));
        let same_name = seen.get(key).or(like_hostname.and_then(|hostname| seen.get(&hostname))).copied();
        let mut numbers = pin.iter().flat_map(|pin| pin.numbers());
        let same_port = numbers.find_map(|number| Some((number, pins.insert((key.protocol, number), claim)?)));
        let (what, other) = match (same_name, same_port) {
            (Some(other), _) => (format!("{:?}", key.name), other),
            (None, Some((number, other))) => (format!("public {} port {number}", key.protocol), other),
            (None, None) => {
                seen.insert(key, claim);
                continue;
            }
        };
        let message = format!("{what} is used twice");
        report.add(
            &claim.field,
            Fault::new(Code::DuplicateEntry, message, format!("change it here or in {}", other.field)),
        );
    }
}
