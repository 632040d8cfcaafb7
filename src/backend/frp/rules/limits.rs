//! What an frp tunnel carries, and what to say of a route on it.

use crate::{
    api::{Scheme, Transport},
    backend::frp::api::{FRP, TUNNEL},
    finding::{Code, Fault, Report},
    model::{Claim, Depth, Entry, Origin, RouteKey},
    source::{Addressing, Carries, HostnameRoutes, Key, Routing, fields::release_ports_on},
};

/// A Secret holds 1 MiB, and the rest is for certificates.
pub const CONFIG_BYTES: usize = 850 << 10;
/// Of a private route's key, which the plan must make room for without having seen it.
pub const LONGEST_KEY_BYTES: usize = 256;

pub static CARRIES: Carries = Carries {
    kind: FRP,
    addressing: Addressing::Public,
    hostnames: Some(HostnameRoutes { routing: Routing::OriginScheme, wildcard: Depth::Any }),
    schemes: Scheme::WEB,
    transports: &[Transport::Tcp, Transport::Udp],
    lacks: &[],
    keys: &[
        Key::ProxyProtocol,
        Key::UdpRange,
        Key::Path,
        Key::OriginScheme,
        Key::HostHeader,
        Key::Server,
        Key::VisitorSecret,
        Key::PeerToPeer,
        Key::HealthCheck,
        Key::BandwidthLimit,
        Key::TlsSecret,
        Key::CertIssuer,
        Key::DnsName,
    ],
    own_keys: &[release_ports_on(TUNNEL)],
    proxy_header_by_default: &[],
    keeps_udp_addresses: true,
    names_clash_with_hostnames: false,
    may_open_port_80: false,
    shares_room: true,
    longest_name_bytes: 253,
    widest_range: 512,
    longest_idle_seconds: 0,
};

pub fn check_claim(Claim { entry, field, .. }: &Claim, report: &mut Report) {
    let key = &entry.key;
    if let RouteKey::Http(hostname, _) = key {
        let message = format!("{hostname} is served over plain HTTP, which anyone on the way can read");
        let help = "for TLS, send it to a port that speaks TLS, with the origin scheme https";
        report.add(field, Fault::new(Code::NoTls, message, help).about(hostname));
    }
    if matches!(key, RouteKey::Http(..)) && matches!(entry.origin.port(), Some(443 | 8443)) {
        let message = format!("{} looks as if it speaks TLS, but is sent plain HTTP", entry.origin);
        let help = "send it to the origin's plain port, or leave the origin scheme out to pass TLS through";
        report.add(field, Fault::new(Code::TlsOrigin, message, help).about(&entry.origin));
    }
    if let Some(path) = key.path() {
        let message = format!("frp serves what is under {path}/, but not {path} itself");
        report.add(field, Fault::new(Code::PathPrefix, message, format!("link to {path}/")).about(path));
    }
    let check = entry.options.health_check.as_ref().filter(|it| !it.path.is_empty() && matches!(key, RouteKey::Tls(_)));
    if let Some(check) = check {
        let message = format!("frp asks for {} over plain HTTP, which an origin that speaks TLS refuses", check.path);
        report.add(field, Fault::new(Code::InvalidValue, message, "make the health check tcp").about(&check.path));
    }
}

/// No less than the entry adds to frpc's configuration.
pub fn size(entry: &Entry, origin: &Origin) -> usize {
    const PLAIN_BYTES: usize = 260;
    const SETTING_BYTES: usize = 90;
    /// JSON may spell one byte with six.
    const ESCAPED: usize = 6;
    let (key, options) = (&entry.key, &entry.options);
    let settings = [
        key.hostname().map(|hostname| 2 * hostname.as_str().len()),
        key.path().map(str::len),
        entry.proxy_protocol.map(|_| 0),
        Some(options.host_header.len()).filter(|length| *length > 0),
        Some(options.bandwidth_limit.len()).filter(|length| *length > 0),
        options.health_check.as_ref().map(|check| check.path.len()),
        options.visitors.as_ref().map(|visitors| {
            let users: usize = visitors.users.iter().map(|user| user.len() + 3).sum();
            key.name().len() + users + ESCAPED * LONGEST_KEY_BYTES
        }),
    ];
    let settings: usize = settings.into_iter().flatten().map(|bytes| bytes + SETTING_BYTES).sum();
    (PLAIN_BYTES + origin.host().len() + settings) * entry.pin.map_or(1, |ports| ports.numbers().len())
}
