//! What an object asks a tunnel to publish.

use std::{borrow::Cow, fmt, sync::Arc};

use super::{Extras, Hostname, Origin, Ports, RouteKey, value};
use crate::{
    api::{NamespacedName, ProxyProtocol},
    finding::Fault,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TlsMode {
    Passthrough,
    Terminate,
}

impl TlsMode {
    pub fn parse(text: &str) -> Result<TlsMode, Fault> {
        value::choice(text, &[TlsMode::Passthrough, TlsMode::Terminate].map(|mode| (mode.as_str(), mode)))
    }

    pub fn as_str(self) -> &'static str {
        match self {
            TlsMode::Passthrough => "passthrough",
            TlsMode::Terminate => "terminate",
        }
    }
}

/// A route with its settings. One that is absent is left to the kind of tunnel.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub key: RouteKey,
    pub origin: Origin,
    /// The public port that was asked for. Without it the remote side picks one.
    pub pin: Option<Ports>,
    pub proxy_protocol: Option<ProxyProtocol>,
    pub tls_mode: Option<TlsMode>,
    pub idle_timeout: Option<u16>,
    pub dns_record: bool,
    pub options: Extras,
}

impl Entry {
    pub fn new(key: RouteKey, origin: Origin) -> Entry {
        Entry {
            key,
            origin,
            pin: None,
            proxy_protocol: None,
            tls_mode: None,
            idle_timeout: None,
            dns_record: true,
            options: Extras::default(),
        }
    }

    /// The name that its origin is asked for.
    pub fn hostname_at_origin(&self) -> Option<Cow<'_, Hostname>> {
        let public = self.key.hostname()?;
        Some(match self.options.host_header.split(':').next() {
            None | Some("") => Cow::Borrowed(public),
            Some(host) => Cow::Owned(Hostname::recorded(&host.trim_end_matches('.').to_ascii_lowercase())),
        })
    }

    /// Where the traffic ends up: behind the terminator, if there is one.
    pub fn final_origin(&self) -> Origin {
        let upstream = self.options.termination.as_ref().and_then(|it| Origin::parse(&it.upstream).ok());
        upstream.unwrap_or_else(|| self.origin.clone())
    }

    /// The pin, if it is on an address that other sources have too.
    pub fn shared_pin(&self) -> Option<Ports> {
        self.pin.filter(|_| self.options.balanced.is_none())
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
    /// The Gateway whose proxy the origin is, or with no namespace the IngressClass.
    pub gateway: Option<NamespacedName>,
}

impl Claim {
    pub fn new(entry: Entry, field: impl fmt::Display) -> Claim {
        Claim { entry, field: field.to_string(), origin_author: None, gateway: None }
    }
}
