//! The parsed values of an object's `towonel.io/` annotations.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{Carrier, Carriers, Carries, Field, Key};
use crate::{
    api::{
        Kind, Meta, NamespacedName, ProxyProtocol, RouteOptions, Scheme, Transport, Visitors,
        names::{ACCESS, PREFIX},
    },
    finding::{Code, Fault, Report, quote},
    model::{Extras, Hostname, Origin, Path, Ports, TlsMode, value},
};

const MAX_ANNOTATIONS: usize = 512;
/// In one annotation.
const MAX_HOSTNAMES: usize = 32;

/// An object's annotations. A value that could not be parsed is `None`, and is in the report.
#[derive(Clone, Debug, Default)]
pub struct Keys<'a> {
    /// Every key on the object that its kind of tunnel takes, valid or not.
    pub given: Vec<Field<'a>>,
    pub tunnel: Option<bool>,
    pub targeting: Targeting,
    pub dns_record: Option<bool>,
    pub origin: Option<Origin>,
    pub tls_mode: Option<TlsMode>,
    pub path: Path,
    pub scheme: Option<Scheme>,
    pub options: RouteOptions,
    pub peer_to_peer: bool,
    pub tls_secret: Option<Arc<str>>,
    /// As `Kind/name`.
    pub cert_issuer: Option<String>,
    pub transport: Option<Transport>,
    pub udp_range: Option<Ports>,
    pub gateway_service: Option<ProxyRef>,
    pub auto_routes: bool,
    pub auto_routes_namespaces: NamespaceList,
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
    pub hostnames: Vec<Hostname>,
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
    /// `carrier` is the object's kind of tunnel.
    pub fn read(meta: &'a Meta, carriers: &Carriers, carrier: &dyn Carrier, report: &mut Report) -> Keys<'a> {
        let mut keys = Keys::default();
        if meta.annotations.len() > MAX_ANNOTATIONS {
            let message =
                format!("it has {} {PREFIX} annotations, over the limit of {MAX_ANNOTATIONS}", meta.annotations.len());
            report.add(
                "metadata.annotations",
                Fault::new(Code::TooManyAnnotations, message, "split the object, or use udp-range")
                    .about(meta.annotations.len()),
            );
            return keys;
        }
        for (full_key, text) in &meta.annotations {
            let field = match carriers.identify(full_key.strip_prefix(PREFIX).unwrap_or(full_key), report.object.kind) {
                Ok(field) => field,
                Err(fault) => {
                    report.add(format_args!("metadata.annotations[{full_key}]"), fault);
                    continue;
                }
            };
            let read = carriers.check_key(carrier.carries(), field.key).and_then(|()| {
                keys.given.push(field);
                keys.set(field, text, carriers, carrier, report)
            });
            report.check(field, read);
        }
        // A Gateway that opts out still gives its kind to its routes.
        if !opts_out(meta) || keys.has(Key::GatewayService) {
            report.check("metadata", carriers.check_misplaced_kind(meta, carrier.carries()));
        }
        if meta.misplaced(ACCESS).is_some() && carrier.carries().takes_key(Key::Access) && !keys.has(Key::Access) {
            let message = format!("nothing would be guarded, because {ACCESS} is a label or has capitals");
            report.add(
                "metadata",
                Fault::new(Code::MisplacedAnnotation, message, "write it as an annotation, in lower case"),
            );
        }
        keys
    }

    /// Replaces the options of a hostname's route by those that the object sets, and leaves the rest.
    pub fn lay_over(&self, options: &mut RouteOptions, carries: &Carries) {
        let (given, call) = (&self.options, &mut options.origin_call);
        for field in &self.given {
            match field.key {
                Key::Server => options.pinned_servers.clone_from(&given.pinned_servers),
                Key::Access => options.access.clone_from(&given.access),
                Key::OriginScheme if carries.calls_origins() => call.scheme = self.scheme.unwrap_or_default(),
                Key::OriginServerName => call.server_name.clone_from(&given.origin_call.server_name),
                Key::OriginTlsVerify => call.unverified = given.origin_call.unverified,
                Key::OriginOptions => call.tuning.clone_from(&given.origin_call.tuning),
                _ => {}
            }
        }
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
            // A wildcard may reach it all the same, and its author would take it for guarded.
            let (field, code, message) = match self.has(Key::Access) {
                true => (
                    Key::Access.field(),
                    Code::NothingToExpose,
                    "nothing is guarded, because the object does not opt in",
                ),
                false => (*field, Code::NotOptedIn, "nothing is published, because the object does not opt in"),
            };
            report.add(field, Fault::new(code, message, help));
        }
    }

    fn set(
        &mut self,
        field: Field<'a>,
        text: &str,
        carriers: &Carriers,
        carrier: &dyn Carrier,
        report: &Report,
    ) -> Result<(), Fault> {
        let port = match field.port {
            Some(name) => self.scoped.entry(name).or_default(),
            None => &mut self.unscoped,
        };
        let (namespace, carries) = (&report.object.namespace, carrier.carries());
        let grantable = |ports| carrier.check_ports(ports).map(|()| ports);
        match field.key {
            Key::TunnelRef | Key::AgentRef if text.trim().is_empty() => {
                let help = format!("give it a value or remove it; {}", value::EMPTY_SUBSTITUTION);
                return Err(Fault::new(Code::IgnoredSetting, "a blank reference counts as none", help));
            }
            Key::Tunnel => self.tunnel = Some(value::boolean(text)?),
            // A Service's class is checked with its spec.
            Key::TunnelKind if report.object.kind == Kind::Service => carriers.named(text).map(drop)?,
            Key::TunnelKind => carriers.named(text)?.carries().check_takes_any_source()?,
            Key::TunnelRef => self.targeting.tunnel = Some(value::reference(text, namespace)?),
            Key::AgentRef => self.targeting.agent = Some(agent_name(text)?),
            Key::DnsRecord => self.dns_record = Some(value::boolean(text)?),
            Key::ProxyProtocol => port.proxy_protocol = Some(value::proxy_protocol(text)?),
            Key::Hostname => port.hostnames = hostname_list(text)?,
            Key::Path => self.path = Path::parse(text)?,
            Key::Origin => self.origin = Some(Origin::parse_any(text)?.not_local()?.qualified(namespace)),
            Key::EdgeTlsMode => self.tls_mode = Some(TlsMode::parse(text)?),
            Key::Protocol => self.transport = Some(value::transport(text)?),
            Key::PublicPort => port.public_port = Some(grantable(Ports::single(value::port(text)?))?),
            Key::IdleTimeout => port.idle_timeout = Some(value::idle_timeout(text, carries.longest_idle_seconds)?),
            Key::UdpRange => self.udp_range = Some(grantable(Ports::parse_range(text, carries.widest_range)?)?),
            Key::Tcp => port.tcp = Some(value::boolean(text)?),
            Key::Udp => port.udp = Some(value::boolean(text)?),
            Key::GatewayService => self.gateway_service = Some(proxy_ref(text, report.object.kind, namespace)?),
            Key::AutoRoutes => self.auto_routes = value::boolean(text)?,
            Key::AutoRoutesNamespaces => self.auto_routes_namespaces = namespace_list(text)?,
            Key::OriginScheme => self.scheme = Some(Extras::parse_scheme(text, carries.schemes)?),
            Key::HostHeader => self.options.host_header = Extras::parse_host_header(text)?,
            Key::Server => self.options.pinned_servers = Extras::parse_servers(text)?,
            Key::VisitorSecret => {
                let (secret, key) = (value::object_name(text)?.to_string(), Visitors::KEY.into());
                self.options.visitors = Some(Visitors { secret, key, ..Visitors::default() });
            }
            Key::PeerToPeer => self.peer_to_peer = value::boolean(text)?,
            Key::HealthCheck => self.options.health_check = Some(Extras::parse_health_check(text)?),
            Key::BandwidthLimit => self.options.bandwidth_limit = Extras::parse_bandwidth(text)?,
            Key::Access => self.options.access = Extras::parse_access(text)?,
            Key::OriginServerName => self.options.origin_call.server_name = Extras::parse_server_name(text)?,
            Key::OriginTlsVerify => self.options.origin_call.unverified = !value::boolean(text)?,
            Key::OriginOptions => self.options.origin_call.tuning = Extras::parse_tuning(text)?,
            Key::TlsSecret => self.tls_secret = Some(value::object_name(text)?),
            Key::CertIssuer => self.cert_issuer = Some(issuer(text)?),
            Key::DnsName => self.options.dns_name = dns_name(text)?,
            Key::Own(own) => (own.check)(text)?,
        }
        Ok(())
    }
}

pub fn opts_out(meta: &Meta) -> bool {
    Key::Tunnel.value_on(meta).is_some_and(|text| value::boolean(text) == Ok(false))
}

/// Even in a way that has no effect.
pub fn asks_for_guard(meta: &Meta) -> bool {
    Key::Access.value_on(meta).or(meta.misplaced(ACCESS)).is_some()
}

pub fn misplaced_switch(effect: &str) -> Fault {
    let message = format!("{effect}, because {PREFIX}tunnel is a label or has capitals");
    Fault::new(Code::NotOptedIn, message, "write it as an annotation, in lower case")
}

fn hostname_list(text: &str) -> Result<Vec<Hostname>, Fault> {
    let names = value::substituted(text)?.split(',');
    if names.clone().count() > MAX_HOSTNAMES {
        let message = format!("it lists more than {MAX_HOSTNAMES} hostnames");
        return Err(Fault::new(Code::InvalidHostname, message, "use a wildcard, or a second Service"));
    }
    names.map(Hostname::parse).collect::<Result<BTreeSet<_>, _>>().map(Vec::from_iter)
}

fn dns_name(text: &str) -> Result<String, Fault> {
    let name = Hostname::parse(text)?;
    if name.is_wildcard() {
        let message = format!("a port cannot have the wildcard {name} as its name");
        return Err(Fault::new(Code::InvalidHostname, message, "write one name").about(name));
    }
    Ok(name.to_string())
}

/// Gives `Kind/name`. A bare name is a ClusterIssuer's.
fn issuer(text: &str) -> Result<String, Fault> {
    const KINDS: [&str; 2] = ["ClusterIssuer", "Issuer"];
    let text = value::substituted(text)?;
    let (kind, name) = text.split_once('/').unwrap_or((KINDS[0], text));
    let kind = KINDS.iter().find(|known| known.eq_ignore_ascii_case(kind.trim())).ok_or_else(|| {
        let help = "write a ClusterIssuer's name, or Issuer/NAME for one in this namespace";
        Fault::new(Code::InvalidReference, format!("{} does not identify an issuer", quote(text)), help).about(text)
    })?;
    Ok(format!("{kind}/{}", value::object_name(name)?))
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
    let refuse = |message: String| {
        Fault::new(Code::InvalidReference, message, "name the proxy Service as namespace/name:port").about(text)
    };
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
