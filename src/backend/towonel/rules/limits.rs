//! What a Towonel tunnel carries, and where its hub and edges draw the line.

use crate::{
    api::{Protocol, Service, ServicePort, Transport},
    backend::towonel::api::{AGENT, TOWONEL, TUNNEL},
    finding::{Code, Fault},
    model::{Depth, Origin, Ports, TlsMode, value},
    source::{
        Addressing, Carries, HostnameRoutes, Key, OwnKey, Routing,
        fields::{accepts_takeover, release_ports_on},
    },
};

/// An edge listens on these itself.
const RESERVED: [u16; 5] = [80, 443, 4443, 8443, 51820];
const FIRST_UNPRIVILEGED: u16 = 1024;

pub static CARRIES: Carries = Carries {
    kind: TOWONEL,
    addressing: Addressing::Public,
    hostnames: Some(HostnameRoutes { routing: Routing::ServerName, wildcard: Depth::OneLabel }),
    schemes: &[],
    transports: &[Transport::Tcp, Transport::Udp],
    lacks: &[],
    keys: &[
        Key::AgentRef,
        Key::ProxyProtocol,
        Key::EdgeTlsMode,
        Key::IdleTimeout,
        Key::UdpRange,
        Key::TlsSecret,
        Key::CertIssuer,
        Key::DnsName,
    ],
    own_keys: &[
        OwnKey { name: "reissue", on: TUNNEL, check: |text| value::substituted(text).map(drop) },
        OwnKey { name: "takeover", on: TUNNEL, check: accepts_takeover },
        release_ports_on(TUNNEL),
        OwnKey { name: "auto-created", on: AGENT, check: |_| Ok(()) },
        OwnKey { name: "from-default-agent", on: AGENT, check: |_| Ok(()) },
    ],
    proxy_header_by_default: &[Protocol::Https],
    keeps_udp_addresses: false,
    // The agent would exit.
    names_clash_with_hostnames: true,
    may_open_port_80: true,
    shares_room: false,
    longest_name_bytes: 64,
    widest_range: 512,
    longest_idle_seconds: 3600,
};

pub fn grantable(ports: Ports) -> Result<Ports, Fault> {
    let Some(port) = RESERVED.into_iter().find(|port| ports.numbers().contains(port)) else { return Ok(ports) };
    let help = "pick a port other than 80, 443, 4443, 8443 and 51820; for HTTPS, publish a hostname instead";
    Err(Fault::new(Code::ReservedPort, format!("no hub grants public port {port}"), help).about(port))
}

pub fn privileged(ports: Ports) -> Option<Fault> {
    (ports.first < FIRST_UNPRIVILEGED).then(|| {
        let message = format!("public port {ports} is below {FIRST_UNPRIVILEGED}, which most hubs refuse");
        Fault::new(Code::PrivilegedPort, message, "pick a higher one, unless your hub allows it").about(ports)
    })
}

pub fn terminate_ignored(mode: TlsMode) -> Option<Fault> {
    (mode == TlsMode::Terminate).then(|| {
        let message = "\"terminate\" acts as passthrough, because Towonel no longer terminates TLS";
        Fault::new(Code::TerminateIgnored, message, "remove it, and let the origin serve TLS").about(mode.as_str())
    })
}

/// Warns of the Service behind an HTTPS origin if it also answers on port 80.
pub fn port_80(origin: &Origin, service: &Service) -> Option<Fault> {
    let is_80 = |port: &ServicePort| port.is(Transport::Tcp) && service.dial_port(port) == Some(80);
    (origin.port() != Some(80) && service.spec.ports.iter().any(is_80)).then(|| {
        let message = format!("an edge may also send plain HTTP to port 80 of Service {}", service.meta.id);
        let help = "if that port is private, publish a Service that has only the TLS port";
        Fault::new(Code::Port80Reachable, message, help).about(&service.meta.id)
    })
}
