//! What identifies a route within its tunnel, and what it occupies beyond it.

use std::{fmt, sync::Arc};

/// Even a refused path is stored in its tunnel's status.
const MAX_PATH_BYTES: usize = 256;

use super::{Hostname, value};
use crate::{
    api::{Protocol, Transport, TunnelKind},
    finding::{Code, Fault, quote},
};

/// Statuses and agents' configurations list routes in this order, so changing it would restart every agent.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RouteKey {
    /// Passed through by its server name.
    Tls(Hostname),
    Http(Hostname, Path),
    /// By its entry name, since its number may be the remote side's to pick.
    Port(Transport, Arc<str>),
}

/// A prefix of request paths, matched at `/`. Never a pattern.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path(Option<Arc<String>>);

/// What only one tunnel can have at a time.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Address {
    /// Across all kinds, since each would write its DNS record.
    Hostname(Hostname),
    Port(TunnelKind, Protocol, u16),
    /// By the server's identity.
    ServerPort(Arc<str>, Protocol, u16),
}

impl RouteKey {
    /// From text that was checked when it was stored. An HTTP route takes every path.
    pub fn recorded(protocol: Protocol, name: &str) -> RouteKey {
        match protocol {
            Protocol::Https => RouteKey::Tls(Hostname::recorded(name)),
            Protocol::Http => RouteKey::Http(Hostname::recorded(name), Path::default()),
            Protocol::Tcp => RouteKey::Port(Transport::Tcp, name.into()),
            Protocol::Udp => RouteKey::Port(Transport::Udp, name.into()),
        }
    }

    pub fn protocol(&self) -> Protocol {
        match self {
            RouteKey::Tls(_) => Protocol::Https,
            RouteKey::Http(..) => Protocol::Http,
            RouteKey::Port(transport, _) => (*transport).into(),
        }
    }

    pub fn transport(&self) -> Transport {
        if let RouteKey::Port(transport, _) = self { *transport } else { Transport::Tcp }
    }

    pub fn hostname(&self) -> Option<&Hostname> {
        match self {
            RouteKey::Tls(hostname) | RouteKey::Http(hostname, _) => Some(hostname),
            RouteKey::Port(..) => None,
        }
    }

    /// Nothing for a route that takes every path, or has none.
    pub fn path(&self) -> Option<&str> {
        if let RouteKey::Http(_, path) = self { path.prefix() } else { None }
    }

    pub fn is_port(&self) -> bool {
        matches!(self, RouteKey::Port(..))
    }

    /// Its hostname or its entry name.
    pub fn name(&self) -> &str {
        match self {
            RouteKey::Tls(hostname) | RouteKey::Http(hostname, _) => hostname.as_str(),
            RouteKey::Port(_, name) => name,
        }
    }
}

impl fmt::Display for RouteKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            RouteKey::Port(_, name) => write!(f, "{} entry {name:?}", self.protocol()),
            _ => write!(f, "{}{}", self.name(), self.path().unwrap_or_default()),
        }
    }
}

impl Path {
    pub fn parse(text: &str) -> Result<Path, Fault> {
        let text = value::substituted(text)?;
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._~".contains(c);
        let is_segment = |segment: &str| !matches!(segment, "" | "." | "..") && segment.chars().all(is_plain);
        let prefix = text.strip_suffix('/').unwrap_or(text);
        if text.starts_with('/') && text.len() <= MAX_PATH_BYTES && prefix.split('/').skip(1).all(is_segment) {
            return Ok(Path::recorded(prefix));
        }
        let help = "write a prefix such as /api, of up to 256 letters, digits, slashes and -._~";
        Err(Fault::new(Code::InvalidValue, format!("{} is not a path", quote(text)), value::help(text, help.into()))
            .about(text))
    }

    pub fn recorded(prefix: &str) -> Path {
        Path((!prefix.is_empty()).then(|| Arc::new(prefix.into())))
    }

    fn prefix(&self) -> Option<&str> {
        self.0.as_deref().map(String::as_str)
    }
}
