//! The `towonel.io/` annotations: which exist, which kinds take them, and their parsed values.

use std::{collections::BTreeMap, fmt, sync::Arc};

use super::{Hostname, Origin, Ports, TlsMode, value};
use crate::{
    api::{Kind, Meta, NamespacedName, Protocol, ProxyProtocol, names::PREFIX},
    finding::{Code, Fault, Report, list, nearest, quote},
};

const MAX_ANNOTATIONS: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Tunnel,
    TunnelRef,
    AgentRef,
    DnsRecord,
    ProxyProtocol,
    Hostname,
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
    Reissue,
    Takeover,
    AutoCreated,
    FromDefaultAgent,
}

const SOURCES: &[Kind] =
    &[Kind::Service, Kind::Gateway, Kind::HttpRoute, Kind::GrpcRoute, Kind::TlsRoute, Kind::Ingress];
const SOURCES_AND_CLASSES: &[Kind] = &[
    Kind::Service,
    Kind::Gateway,
    Kind::HttpRoute,
    Kind::GrpcRoute,
    Kind::TlsRoute,
    Kind::Ingress,
    Kind::IngressClass,
];
const SERVICE: &[Kind] = &[Kind::Service];

/// Each key, its spelling, and the kinds that take it without a port in front.
const KEYS: [(Key, &str, &[Kind]); 21] = [
    (Key::Tunnel, "tunnel", SOURCES),
    (Key::TunnelRef, "tunnel-ref", SOURCES),
    (Key::AgentRef, "agent-ref", SOURCES),
    (Key::DnsRecord, "dns-record", SOURCES),
    (Key::ProxyProtocol, "proxy-protocol", SOURCES_AND_CLASSES),
    (Key::Hostname, "hostname", SERVICE),
    (Key::Origin, "origin", SERVICE),
    (Key::EdgeTlsMode, "edge-tls-mode", SERVICE),
    (Key::Protocol, "protocol", SERVICE),
    (Key::PublicPort, "public-port", SERVICE),
    (Key::IdleTimeout, "idle-timeout", SERVICE),
    (Key::UdpRange, "udp-range", SERVICE),
    (Key::Tcp, "tcp", &[]),
    (Key::Udp, "udp", &[]),
    (Key::GatewayService, "gateway-service", &[Kind::Gateway, Kind::Ingress, Kind::IngressClass]),
    (Key::AutoRoutes, "auto-routes", &[Kind::Gateway]),
    (Key::AutoRoutesNamespaces, "auto-routes-namespaces", &[Kind::Gateway]),
    (Key::Reissue, "reissue", &[Kind::Tunnel]),
    (Key::Takeover, "takeover", &[Kind::Tunnel]),
    (Key::AutoCreated, "auto-created", &[Kind::Agent]),
    (Key::FromDefaultAgent, "from-default-agent", &[Kind::Agent]),
];

/// The keys that may follow a Service port's name and a dot.
const SCOPED: [Key; 6] = [Key::Hostname, Key::Tcp, Key::Udp, Key::PublicPort, Key::ProxyProtocol, Key::IdleTimeout];

impl Key {
    #[cfg(test)]
    pub fn all() -> impl Iterator<Item = Key> {
        KEYS.into_iter().map(|(key, ..)| key)
    }

    pub fn as_str(self) -> &'static str {
        KEYS.iter().find(|(key, ..)| *key == self).map_or("", |(_, name, _)| name)
    }

    pub fn field(self) -> Field<'static> {
        Field { port: None, key: self }
    }

    pub fn value_on(self, meta: &Meta) -> Option<&str> {
        meta.annotations
            .iter()
            .find(|(key, _)| key.strip_prefix(PREFIX) == Some(self.as_str()))
            .map(|(_, value)| &**value)
    }
}

/// The path of one of our annotations, which is only spelt out when it is reported.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field<'a> {
    pub port: Option<&'a str>,
    pub key: Key,
}

impl Field<'_> {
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

/// An object's annotations. A value that could not be parsed is `None`, and is in the report.
#[derive(Clone, Debug, Default)]
pub struct Keys<'a> {
    /// Every known key that the object carries, valid or not.
    pub given: Vec<Field<'a>>,
    pub tunnel: Option<bool>,
    pub targeting: Targeting,
    pub dns_record: Option<bool>,
    pub origin: Option<Origin>,
    pub tls_mode: Option<TlsMode>,
    pub protocol: Option<Protocol>,
    pub udp_range: Option<Ports>,
    pub gateway_service: Option<ProxyRef>,
    pub auto_routes: bool,
    pub auto_routes_namespaces: NamespaceList,
    pub takeover_accepted: bool,
    pub unscoped: PortKeys,
    pub scoped: BTreeMap<&'a str, PortKeys>,
}

/// `tunnel-ref` and `agent-ref`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Targeting {
    pub tunnel: Option<NamespacedName>,
    pub agent: Option<Arc<str>>,
}

#[derive(Clone, Debug, Default)]
pub struct PortKeys {
    pub hostname: Option<Hostname>,
    pub tcp: Option<bool>,
    pub udp: Option<bool>,
    pub public_port: Option<Ports>,
    pub proxy_protocol: Option<ProxyProtocol>,
    pub idle_timeout: Option<u16>,
}

/// The value of `gateway-service`.
#[derive(Clone, Debug, PartialEq)]
pub struct ProxyRef {
    /// Absent for `auto`.
    pub service: Option<NamespacedName>,
    pub port: Option<u16>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum NamespaceList {
    All,
    Only(Vec<Arc<str>>),
}

impl Default for NamespaceList {
    fn default() -> Self {
        NamespaceList::Only(Vec::new())
    }
}

impl<'a> Keys<'a> {
    pub fn read(meta: &'a Meta, report: &mut Report) -> Keys<'a> {
        let mut keys = Keys::default();
        if meta.annotations.len() > MAX_ANNOTATIONS {
            let message =
                format!("it has {} {PREFIX} annotations, over the limit of {MAX_ANNOTATIONS}", meta.annotations.len());
            report.add(
                "metadata.annotations",
                Fault::new(Code::TooManyAnnotations, message, "split the object, or use udp-range"),
            );
            return keys;
        }
        for (full_key, text) in &meta.annotations {
            match identify(full_key.strip_prefix(PREFIX).unwrap_or(full_key), report.object.kind) {
                Ok(field) => {
                    keys.given.push(field);
                    if let Err(fault) = keys.set(field, text, report) {
                        report.add(field, fault);
                    }
                }
                Err(fault) => report.add(format_args!("metadata.annotations[{full_key}]"), fault),
            }
        }
        keys
    }

    pub fn has(&self, key: Key) -> bool {
        self.given.contains(&key.field())
    }

    /// An opt-in that cannot be read counts as one, so that the object's other faults show too.
    pub fn opts_in(&self) -> bool {
        self.tunnel.unwrap_or_else(|| self.has(Key::Tunnel))
    }

    /// Warns of keys that do nothing because the object neither opts in nor out.
    pub fn advise_opt_in(&self, report: &mut Report) {
        if let Some(field) = self.given.first().filter(|_| !self.has(Key::Tunnel) && !report.is_invalid()) {
            let help = format!("add {PREFIX}tunnel: \"true\" to publish it, or \"false\" to keep it private");
            report.add(
                field,
                Fault::new(Code::NotOptedIn, "nothing is published, because the object does not opt in", help),
            );
        }
    }

    fn set(&mut self, field: Field<'a>, text: &str, report: &mut Report) -> Result<(), Fault> {
        let port = match field.port {
            Some(name) => self.scoped.entry(name).or_default(),
            None => &mut self.unscoped,
        };
        let namespace = &report.object.namespace;
        match field.key {
            Key::TunnelRef | Key::AgentRef if text.trim().is_empty() => {
                let help = format!("give it a value or remove it; {}", value::EMPTY_SUBSTITUTION);
                return Err(Fault::new(Code::IgnoredSetting, "a blank reference counts as none", help));
            }
            Key::Tunnel => self.tunnel = Some(value::boolean(text)?),
            Key::TunnelRef => self.targeting.tunnel = Some(value::reference(text, namespace)?),
            Key::AgentRef => self.targeting.agent = Some(agent_name(text)?),
            Key::DnsRecord => self.dns_record = Some(value::boolean(text)?),
            Key::ProxyProtocol => port.proxy_protocol = Some(value::proxy_protocol(text)?),
            Key::Hostname => port.hostname = Some(Hostname::parse(text)?),
            Key::Origin => self.origin = Some(Origin::parse_any(text)?.not_local()?.qualified(namespace)),
            Key::EdgeTlsMode => self.tls_mode = Some(value::tls_mode(text)?),
            Key::Protocol => self.protocol = Some(value::raw_protocol(text)?),
            Key::PublicPort => port.public_port = Some(Ports::parse_pin(text)?),
            Key::IdleTimeout => port.idle_timeout = Some(value::idle_timeout(text)?),
            Key::UdpRange => self.udp_range = Some(Ports::parse_range(text)?),
            Key::Tcp => port.tcp = Some(value::boolean(text)?),
            Key::Udp => port.udp = Some(value::boolean(text)?),
            Key::GatewayService => self.gateway_service = Some(proxy_ref(text, report.object.kind, namespace)?),
            Key::AutoRoutes => self.auto_routes = value::boolean(text)?,
            Key::AutoRoutesNamespaces => self.auto_routes_namespaces = namespace_list(text)?,
            Key::Takeover => self.takeover_accepted = value::choice(text, &[("accept", true)])?,
            Key::Reissue => drop(value::substituted(text)?),
            Key::AutoCreated | Key::FromDefaultAgent => {}
        }
        Ok(())
    }
}

pub fn opts_out(meta: &Meta) -> bool {
    Key::Tunnel.value_on(meta).is_some_and(|text| value::boolean(text) == Ok(false))
}

pub fn stray_switch(effect: &str) -> Fault {
    let message = format!("{effect}, because {PREFIX}tunnel is a label or has capitals");
    Fault::new(Code::NotOptedIn, message, "write it as an annotation, in lower case")
}

/// The kinds that read an annotation, which are none if it is not one of ours.
pub fn kinds_taking(annotation: &str) -> &'static [Kind] {
    let known = annotation.strip_prefix(PREFIX).map(split_port).and_then(|(port, suffix)| look_up(port, suffix));
    known.map_or(&[], |(_, kinds)| kinds)
}

fn split_port(name: &str) -> (Option<&str>, &str) {
    name.rsplit_once('.').map_or((None, name), |(port, suffix)| (Some(port), suffix))
}

fn look_up(port: Option<&str>, suffix: &str) -> Option<(Key, &'static [Kind])> {
    let known = KEYS.iter().find(|(key, spelling, _)| *spelling == suffix && (port.is_none() || SCOPED.contains(key)));
    known.map(|&(key, _, unscoped_kinds)| (key, if port.is_some() { SERVICE } else { unscoped_kinds }))
}

fn identify(name: &str, kind: Kind) -> Result<Field<'_>, Fault> {
    let (port, suffix) = split_port(name);
    let Some((key, kinds)) = look_up(port, suffix) else { return Err(unknown(name, port, suffix, kind)) };
    if kinds.contains(&kind) {
        return Ok(Field { port, key });
    }
    if kinds.is_empty() {
        let help = format!("put a Service port's name in front, as in {PREFIX}ssh.{suffix}, or use {PREFIX}protocol");
        return Err(Fault::new(Code::UnknownAnnotation, format!("{} names no port", quote(name)), help));
    }
    let message = format!("kind {kind} does not take {}", quote(name));
    Err(Fault::new(Code::MisplacedAnnotation, message, format!("remove it; it belongs on {}", list(kinds))))
}

fn unknown(name: &str, port: Option<&str>, suffix: &str, kind: Kind) -> Fault {
    let for_kind = KEYS.iter().filter(|(.., kinds)| kinds.contains(&kind)).map(|(_, name, _)| *name);
    let scoped = SCOPED.iter().map(|key| key.as_str());
    let near_scoped = port.and_then(|port| Some(format!("{port}.{}", nearest(suffix, scoped.clone())?)));
    let help = match near_scoped.or_else(|| nearest(name, for_kind.clone()).map(String::from)) {
        Some(near) => format!("did you mean {PREFIX}{near}?"),
        None if port.is_some() && kind == Kind::Service => format!("after a port's name comes one of {}", list(scoped)),
        None => format!("remove it, or use one of {}", for_kind.collect::<Vec<_>>().join(", ")),
    };
    Fault::new(Code::UnknownAnnotation, format!("{} is not a Towonel annotation", quote(name)), help)
}

fn agent_name(text: &str) -> Result<Arc<str>, Fault> {
    value::object_name(text).map_err(|fault| match fault.code {
        Code::InvalidReference if text.contains('/') => Fault {
            help: "write only the name; the agent is looked up in the tunnel's agent namespace".into(),
            ..fault
        },
        _ => fault,
    })
}

fn proxy_ref(text: &str, kind: Kind, namespace: &Arc<str>) -> Result<ProxyRef, Fault> {
    let text = value::substituted(text)?;
    let (service, port) = match text.rsplit_once(':') {
        Some((service, port)) => (service, Some(value::port(port)?)),
        None => (text, None),
    };
    let refuse =
        |message: String| Fault::new(Code::InvalidReference, message, "name the proxy Service as namespace/name:port");
    if service.trim().eq_ignore_ascii_case("auto") {
        let auto = (kind == Kind::Gateway).then_some(ProxyRef { service: None, port });
        return auto.ok_or_else(|| refuse("\"auto\" works only on a Gateway".into()));
    }
    let service = value::reference(service, namespace)?;
    if !kind.is_namespaced() && !text.contains('/') || !value::is_dns_label(&service.name) {
        return Err(refuse(format!("{} does not identify a Service", quote(text))));
    }
    Ok(ProxyRef { service: Some(service), port })
}

fn namespace_list(text: &str) -> Result<NamespaceList, Fault> {
    if value::substituted(text)?.eq_ignore_ascii_case("all") {
        return Ok(NamespaceList::All);
    }
    let names = text.split(',').filter(|name| !name.trim().is_empty()).map(value::namespace);
    names
        .collect::<Result<_, _>>()
        .map(NamespaceList::Only)
        .map_err(|fault| Fault { help: "list namespaces with commas between them, or write \"all\"".into(), ..fault })
}
