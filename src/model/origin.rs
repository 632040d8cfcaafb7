//! Where an agent sends traffic.

use std::{
    fmt,
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    sync::Arc,
};

use super::value;
use crate::{
    api::NamespacedName,
    finding::{Code, Fault, quote},
};

/// Names that hosts files and clouds give to loopback and link-local addresses.
const LOCAL_NAMES: [&str; 9] = [
    "localhost",
    "localhost4",
    "localhost6",
    "ip6-localhost",
    "ip6-loopback",
    "localhost.localdomain",
    "localhost4.localdomain4",
    "localhost6.localdomain6",
    "metadata.google.internal",
];
/// AWS serves instance metadata here over IPv6, outside the link-local block.
const EC2_METADATA: Ipv6Addr = Ipv6Addr::new(0xfd00, 0xec2, 0, 0, 0, 0, 0, 0x254);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    /// Lower case; an IPv6 address has no brackets.
    host: Arc<str>,
    /// Absent for a UDP range, and offline when only the cluster could tell.
    port: Option<u16>,
}

impl Origin {
    pub fn of_service(service: &NamespacedName, port: Option<u16>) -> Origin {
        Origin { host: [&service.name, ".", &service.namespace, ".svc"].concat().into(), port }
    }

    /// Stands in, offline, for a proxy Service that is found by its labels.
    pub fn proxy_of(gateway: &NamespacedName, port: Option<u16>) -> Origin {
        Origin { host: format!("<proxy of Gateway {gateway}>").into(), port }
    }

    /// `host:port`.
    pub fn parse(text: &str) -> Result<Origin, Fault> {
        Origin::parse_any(text)?.require_port()
    }

    /// `host:port`, or only a host.
    pub fn parse_any(text: &str) -> Result<Origin, Fault> {
        let text = value::substituted(text)?;
        let invalid = |flaw: &str, help: &str| {
            Fault::new(Code::InvalidOrigin, format!("{} is not an origin: {flaw}", quote(text)), help.to_owned())
                .about(text)
        };
        let example = "write host:port, such as shop.web.svc:443 or [2001:db8::1]:443";
        if text.contains('/') {
            return Err(invalid("it has a scheme or a path", example));
        }
        let (host, port) = match text.rsplit_once(':') {
            Some((host, port)) if !host.contains(':') || host.ends_with(']') => (host, Some(port)),
            _ => (text, None),
        };
        let port = port
            .map(|port| value::number(port, 1..=u16::MAX).ok_or_else(|| invalid("its port is not 1 to 65535", example)))
            .transpose()?;
        if host.is_empty() {
            return Err(invalid("it has no host", &format!("{example}; {}", value::EMPTY_SUBSTITUTION)));
        }
        let bare = host.strip_prefix('[').and_then(|host| host.strip_suffix(']')).unwrap_or(host);
        let host = match bare.parse::<IpAddr>() {
            Ok(address) => address.to_string(),
            Err(_) if is_local_host(bare) && address(bare).is_some() => return Err(forbidden(text)),
            Err(_) if is_dns_name(host) => host.to_ascii_lowercase(),
            Err(_) => return Err(invalid("its host is neither a DNS name nor an IP address", example)),
        };
        Ok(Origin { host: host.into(), port })
    }

    pub fn require_port(self) -> Result<Origin, Fault> {
        match self.port {
            Some(_) => Ok(self),
            None => Err(Fault::new(
                Code::InvalidOrigin,
                format!("{} is not an origin: it has no port", quote(&self.host)),
                format!("add one, as in \"{}\"", Origin { port: Some(443), ..self.clone() }),
            )
            .about(self)),
        }
    }

    pub fn require_no_port(self) -> Result<Origin, Fault> {
        match self.port {
            None => Ok(self),
            Some(_) => Err(Fault::new(
                Code::InvalidOrigin,
                format!("\"{self}\" has a port, but each port of a range goes to the same number on the origin"),
                format!("write only the host, \"{}\"", self.host),
            )
            .about(self)),
        }
    }

    pub fn without_port(&self) -> Origin {
        Origin { host: self.host.clone(), port: None }
    }

    pub fn at_port(&self, port: u16) -> Origin {
        Origin { host: self.host.clone(), port: Some(port) }
    }

    pub fn host(&self) -> &str {
        &self.host
    }

    pub fn port(&self) -> Option<u16> {
        self.port
    }

    /// Refuses loopback and link-local hosts, however they are spelt.
    pub fn refuse_local(host: &str) -> Result<(), Fault> {
        if is_local_host(host) { Err(forbidden(host)) } else { Ok(()) }
    }

    pub fn not_local(self) -> Result<Origin, Fault> {
        if is_local_host(&self.host) { Err(forbidden(&self.to_string())) } else { Ok(self) }
    }

    /// A short name means a Service in `namespace`, wherever the agent runs.
    pub fn qualified(&self, namespace: &str) -> Origin {
        if self.host.contains(['.', ':', '<']) || is_local_host(&self.host) {
            return self.clone();
        }
        Origin::of_service(&NamespacedName::new(namespace, self.host.clone()), self.port)
    }

    /// Whether two qualified origins are spellings of one.
    pub fn same_as(&self, other: &Origin) -> bool {
        self.port == other.port && self.short_host() == other.short_host()
    }

    /// The Service that a qualified origin names.
    pub fn service(&self) -> Option<NamespacedName> {
        let mut labels = self.host.split('.');
        let (name, namespace) = (labels.next()?, labels.next()?);
        labels.next().is_none_or(|label| label == "svc").then(|| NamespacedName::new(namespace, name))
    }

    fn short_host(&self) -> &str {
        let host = self.host.trim_end_matches('.');
        host.strip_suffix(".cluster.local").unwrap_or(host)
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.port {
            None => f.write_str(&self.host),
            Some(port) if self.host.contains(':') => write!(f, "[{}]:{port}", self.host),
            Some(port) => write!(f, "{}:{port}", self.host),
        }
    }
}

impl serde::Serialize for Origin {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

fn forbidden(text: &str) -> Fault {
    Fault::new(
        Code::ForbiddenOrigin,
        format!("{} is a loopback or link-local address", quote(text)),
        "name a Service or another host that may be public",
    )
    .about(text)
}

/// A name that a resolver would not take for a number.
fn is_dns_name(host: &str) -> bool {
    let name = host.strip_suffix('.').unwrap_or(host);
    let is_label = |label: &str| {
        (1..=63).contains(&label.len()) && label.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-' || b == b'_')
    };
    name.len() <= 253 && name.split('.').all(is_label) && matches!(url::Host::parse(name), Ok(url::Host::Domain(_)))
}

/// The address that a resolver would read, with its short, octal and hexadecimal forms, and zones.
fn address(host: &str) -> Option<IpAddr> {
    let host = host.split_once('%').map_or(host, |(address, _)| address);
    host.parse().ok().or_else(|| match url::Host::parse(host) {
        Ok(url::Host::Ipv4(address)) => Some(address.into()),
        _ => None,
    })
}

pub(super) fn is_loopback_host(host: &str) -> bool {
    address(host).map_or(host == "localhost", |address| address.is_loopback())
}

pub(super) fn is_local_host(host: &str) -> bool {
    let name = host.trim_end_matches('.').to_ascii_lowercase();
    let is_local_v4 = |ip: Ipv4Addr| ip.is_loopback() || ip.is_link_local() || ip.octets()[0] == 0;
    match address(&name) {
        Some(IpAddr::V4(ip)) => is_local_v4(ip),
        Some(IpAddr::V6(ip)) => {
            let through_nat64 = ip.segments()[..2] == [0x64, 0xff9b];
            let embedded = ip.to_ipv4().or(through_nat64.then(|| Ipv4Addr::from_bits(ip.to_bits() as u32)));
            // `::` and `::1` embed 0.0.0.0 and 0.0.0.1.
            ip.is_unicast_link_local() || ip == EC2_METADATA || embedded.is_some_and(is_local_v4)
        }
        None => LOCAL_NAMES.contains(&name.as_str()) || name.ends_with(".localhost"),
    }
}
