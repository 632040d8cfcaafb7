//! The servers of a tunnel that has several, each with public ports of its own.

use std::{
    fmt,
    ops::{Deref, RangeInclusive},
    sync::Arc,
};

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::{Hostname, Ports, RouteKey, value};
use crate::{
    api::Transport,
    finding::{Code, Fault, list, nearest, quote},
};

/// In the order in which they are tried.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pool(pub Vec<Server>);

#[derive(Clone, Debug, PartialEq)]
pub struct Server {
    pub name: Arc<str>,
    /// The same in every tunnel that uses this server. For one that we run, its resource as `Kind/namespace/name`.
    pub identity: Arc<str>,
    pub tcp: PortList,
    pub udp: PortList,
    /// The ports on which it listens itself, each with what for.
    pub own_ports: Vec<(Transport, u16, &'static str)>,
    pub takes_tls: bool,
    pub takes_http: bool,
    /// Known to, where `takes_http` only says that it may.
    pub has_http_port: bool,
    /// Empty, or a zone in which it takes only names of one more label, and no wildcard.
    pub flat_zone: String,
}

/// Sorted, and no two ranges touch.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PortList(Vec<RangeInclusive<u16>>);

/// The servers that a route is on: none on a tunnel with no pool. One word in size.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Servers(Option<Arc<Vec<String>>>);

impl Pool {
    pub fn get(&self, name: &str) -> Option<&Server> {
        self.0.iter().find(|server| *server.name == *name)
    }

    pub fn find(&self, name: &str) -> Result<&Server, Fault> {
        self.get(name).ok_or_else(|| {
            let names = || self.0.iter().map(|server| &*server.name);
            let help = match nearest(name, names()) {
                Some(near) => format!("did you mean {near}?"),
                None => format!("its servers are {}", list(names())),
            };
            let fault = Fault::new(Code::ServerNotFound, format!("the tunnel has no server {}", quote(name)), help);
            fault.about(name).among(names())
        })
    }

    /// Those of these that it has.
    pub fn among<'a>(&'a self, servers: &'a Servers) -> impl Iterator<Item = &'a Server> + Clone {
        servers.iter().filter_map(|name| self.get(name))
    }
}

impl Server {
    /// One of which nothing is known but its name, so that it refuses nothing.
    pub fn open(name: &str, identity: Arc<str>) -> Server {
        let (tcp, udp) = (PortList::any(), PortList::any());
        Server {
            name: name.into(),
            identity,
            tcp,
            udp,
            own_ports: Vec::new(),
            takes_tls: true,
            takes_http: true,
            has_http_port: false,
            flat_zone: String::new(),
        }
    }

    pub fn allowed(&self, transport: Transport) -> &PortList {
        if transport == Transport::Tcp { &self.tcp } else { &self.udp }
    }

    /// Whether it could serve the route if nothing else were on it. `ports` is absent for one that is to be picked.
    pub fn check(&self, key: &RouteKey, ports: Option<Ports>) -> Result<(), Fault> {
        let name = &self.name;
        let refuse = |message, help: String| Err(Fault::new(Code::NotAllowed, message, help).about_all(ports));
        let no_port = |what: &str, field: &str| {
            refuse(format!("server {name} has no port for {what}"), format!("give it an {field}, or use another"))
        };
        let transport = match key {
            RouteKey::Tls(_) if !self.takes_tls => return no_port("hostnames over TLS", "httpsPort"),
            RouteKey::Http(..) if !self.takes_http => return no_port("hostnames over HTTP", "httpPort"),
            RouteKey::Tls(hostname) | RouteKey::Http(hostname, _) => return self.check_depth(hostname),
            RouteKey::Port(transport, _) => *transport,
        };
        let (allowed, protocol) = (self.allowed(transport), key.protocol());
        let Some(ports) = ports else {
            return if allowed.0.is_empty() { no_port(protocol.as_str(), "allowedPorts entry") } else { Ok(()) };
        };
        let mut own = self.own_ports.iter().filter(|(other, ..)| *other == transport);
        if let Some((_, port, purpose)) = own.find(|(_, port, _)| ports.numbers().contains(port)) {
            let message = format!("server {name} keeps {protocol} port {port} for {purpose}");
            return refuse(message, "pick another port, or publish a hostname".into());
        }
        if !allowed.covers(ports) {
            return refuse(
                format!("server {name} does not allow {protocol} port {ports}"),
                format!("it allows {allowed}"),
            );
        }
        Ok(())
    }

    fn check_depth(&self, hostname: &Hostname) -> Result<(), Fault> {
        let Server { name, flat_zone, .. } = self;
        match hostname.zones().position(|zone| zone == flat_zone) {
            Some(depth) if depth > 0 || hostname.is_wildcard() => {
                let message = format!("server {name} takes only one plain label under {flat_zone}");
                Err(Fault::new(Code::NotAllowed, message, "use another name, or no subdomainHost").about(hostname))
            }
            _ => Ok(()),
        }
    }
}

impl PortList {
    pub fn any() -> PortList {
        PortList(vec![1..=u16::MAX])
    }

    /// A port, or two with a hyphen between them.
    pub fn parse_item(written: &IntOrString) -> Result<RangeInclusive<u16>, Fault> {
        let text = match written {
            IntOrString::Int(number) => &number.to_string(),
            IntOrString::String(text) => text,
        };
        let range = if text.contains('-') {
            Ports::parse_range(text, u16::MAX.into())
        } else {
            value::port(text).map(Ports::single)
        };
        range.map(Ports::numbers)
    }

    pub fn ranges(&self) -> &[RangeInclusive<u16>] {
        &self.0
    }

    pub fn numbers(&self) -> impl Iterator<Item = u16> + Clone {
        self.0.iter().cloned().flatten()
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(ExactSizeIterator::len).sum()
    }

    pub fn is_any(&self) -> bool {
        self.count() == usize::from(u16::MAX)
    }

    pub fn covers(&self, ports: Ports) -> bool {
        self.0.iter().any(|range| range.contains(&ports.first) && range.contains(ports.numbers().end()))
    }
}

impl FromIterator<RangeInclusive<u16>> for PortList {
    fn from_iter<I: IntoIterator<Item = RangeInclusive<u16>>>(ranges: I) -> PortList {
        let mut ranges = Vec::from_iter(ranges);
        ranges.sort_by_key(|range| *range.start());
        ranges.dedup_by(|next, kept| {
            let touches = *next.start() <= kept.end().saturating_add(1);
            if touches {
                *kept = *kept.start()..=*kept.end().max(next.end());
            }
            touches
        });
        PortList(ranges)
    }
}

impl fmt::Display for PortList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ports = self.0.iter().map(|it| Ports { first: *it.start(), last: (it.len() > 1).then_some(*it.end()) });
        f.write_str(&if self.0.is_empty() { "none".into() } else { list(ports) })
    }
}

impl Servers {
    /// Whether a port of a route on these would be the same port as one of a route on the others.
    pub fn meet(&self, other: &Servers) -> bool {
        self.is_empty() || other.is_empty() || self.iter().any(|name| other.contains(name))
    }
}

impl From<Vec<String>> for Servers {
    fn from(names: Vec<String>) -> Servers {
        Servers((!names.is_empty()).then(|| names.into()))
    }
}

impl From<&Server> for Servers {
    fn from(server: &Server) -> Servers {
        vec![server.name.to_string()].into()
    }
}

impl Deref for Servers {
    type Target = [String];

    fn deref(&self) -> &[String] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }
}
