//! One route as a tunnel's status records it: who holds it, and how far it has come.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde::{Deserialize, Serialize};

use super::{Entry, Extras, Hostname, Path, Ports, RouteKey, Servers};
use crate::{
    api::{DecodeError, Kind, ObjectRef, Protocol, ProxyProtocol, RouteState, StoredRoute},
    finding::{Code, Fault},
};

/// The fields are those of [`StoredRoute`], parsed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(into = "StoredRoute")]
pub struct Record {
    pub key: RouteKey,
    pub address: String,
    pub ports: Option<Ports>,
    pub origin: String,
    pub proxy_protocol: Option<ProxyProtocol>,
    pub idle_timeout: Option<u16>,
    pub options: Extras,
    pub servers: Servers,
    /// The holder first.
    pub sources: Vec<ObjectRef>,
    pub state: RouteState,
    pub reason: Option<Code>,
    pub message: String,
    pub until: Option<Time>,
}

impl Record {
    pub fn new(key: RouteKey) -> Record {
        Record {
            key,
            address: String::new(),
            ports: None,
            origin: String::new(),
            proxy_protocol: None,
            idle_timeout: None,
            options: Extras::default(),
            servers: Servers::default(),
            sources: Vec::new(),
            state: RouteState::Pending,
            reason: None,
            message: String::new(),
            until: None,
        }
    }

    pub fn of(entry: &Entry) -> Record {
        Record {
            ports: entry.pin,
            origin: entry.origin.to_string(),
            proxy_protocol: entry.proxy_protocol,
            idle_timeout: entry.idle_timeout,
            options: entry.options.clone(),
            ..Record::new(entry.key.clone())
        }
    }

    pub fn refused(mut self, source: &ObjectRef, fault: &Fault) -> Record {
        self.sources = vec![source.clone()];
        self.stall(RouteState::Refused, fault);
        self
    }

    pub fn advance(&mut self, state: RouteState) {
        (self.state, self.reason, self.message, self.until) = (state, None, String::new(), None);
    }

    pub fn stall(&mut self, state: RouteState, fault: &Fault) {
        (self.state, self.reason, self.message, self.until) = (state, Some(fault.code), fault.to_string(), None);
    }

    pub fn is_stalled_by(&self, code: Code) -> bool {
        self.reason == Some(code)
    }

    /// Whether it gives its sources a right to the route. A refusal by the plan gives none.
    pub fn holds(&self) -> bool {
        self.state != RouteState::Refused || self.reason.is_some_and(Code::is_after_planning)
    }

    /// Whether it is allowed, but has no working proxy to lead to. With no port known for it, it is even refused.
    pub fn lacks_proxy(&self) -> bool {
        matches!(self.reason, Some(Code::ProxyNotFound | Code::AmbiguousProxy | Code::TlsNotReady))
    }

    /// Whether agents that serve one also serve the other.
    pub fn same_route(&self, other: &Record) -> bool {
        let settings = |route: &Record| (route.ports, route.proxy_protocol, route.idle_timeout);
        (&self.origin, &self.options, &self.servers) == (&other.origin, &other.options, &other.servers)
            && settings(self) == settings(other)
            && other.state != RouteState::Held
    }

    /// The public port, or the first of a range.
    pub fn port(&self) -> Option<u16> {
        self.ports.map(|ports| ports.first)
    }

    /// One for each of its servers, once it has been served.
    pub fn addresses(&self) -> impl Iterator<Item = &str> {
        self.address.split(',').filter(|address| !address.is_empty())
    }

    /// As a visitor knows it.
    pub fn public_name(&self) -> String {
        let private = if self.options.is_private() { "private " } else { "" };
        match self.ports.filter(|_| self.key.is_port()) {
            Some(ports) if ports.last.is_some() => format!("{private}{} ports {ports}", self.key.protocol()),
            Some(port) => format!("{private}{} port {port}", self.key.protocol()),
            None => format!("{private}{}", self.key),
        }
    }

    /// What its withdrawal waits for.
    pub fn withdrawal_end(&self) -> &'static str {
        if self.options.balanced.is_some() { "the load balancer has changed" } else { "the agents have rolled" }
    }

    /// What to say of routes that are withdrawn, but may be served.
    pub fn still<'a>(routes: impl IntoIterator<Item = &'a Record>) -> &'static str {
        if routes.into_iter().all(|route| route.options.is_private()) { "still reachable" } else { "still public" }
    }
}

/// A record as it is decoded, at a quarter of a [`StoredRoute`]'s size. Its sources need the back end's kinds.
#[derive(Deserialize)]
#[serde(from = "StoredRoute")]
pub(super) struct Decoded {
    record: Record,
    sources: Vec<String>,
}

impl Decoded {
    pub fn with_sources(self, own: &[Kind]) -> Result<Record, DecodeError> {
        let source = |text: &String| {
            ObjectRef::parse(text, own).ok_or_else(|| DecodeError {
                field: "status.routes".into(),
                message: format!("{text:?} is not Kind/namespace/name"),
            })
        };
        let mut sources = self.sources.iter().map(source).collect::<Result<Vec<_>, _>>()?;
        sources.shrink_to_fit();
        Ok(Record { sources, ..self.record })
    }
}

impl From<StoredRoute> for Decoded {
    fn from(stored: StoredRoute) -> Decoded {
        let record = Record {
            key: match stored.protocol {
                Protocol::Https => RouteKey::Tls(Hostname::recorded(&stored.hostname)),
                Protocol::Http => RouteKey::Http(Hostname::recorded(&stored.hostname), Path::recorded(&stored.path)),
                port => RouteKey::recorded(port, &stored.name),
            },
            address: stored.address,
            ports: stored.port.map(|first| Ports { first, last: stored.port_end }),
            origin: stored.origin,
            proxy_protocol: stored.proxy_protocol,
            idle_timeout: stored.idle_timeout_seconds,
            options: stored.options.into(),
            servers: stored.servers.into(),
            sources: Vec::new(),
            state: stored.state,
            reason: Code::named(&stored.reason),
            message: stored.message,
            until: stored.until,
        };
        Decoded { record, sources: stored.sources }
    }
}

impl From<Record> for StoredRoute {
    fn from(record: Record) -> StoredRoute {
        let key = &record.key;
        let (hostname, name) = if key.is_port() { ("", key.name()) } else { (key.name(), "") };
        StoredRoute {
            protocol: key.protocol(),
            hostname: hostname.into(),
            path: key.path().unwrap_or_default().into(),
            name: name.into(),
            port: record.port(),
            port_end: record.ports.and_then(|ports| ports.last),
            address: record.address,
            origin: record.origin,
            proxy_protocol: record.proxy_protocol,
            idle_timeout_seconds: record.idle_timeout,
            options: (*record.options).clone(),
            servers: record.servers.to_vec(),
            sources: record.sources.iter().map(ToString::to_string).collect(),
            state: record.state,
            reason: record.reason.map(|code| code.to_string()).unwrap_or_default(),
            message: record.message,
            until: record.until,
        }
    }
}
