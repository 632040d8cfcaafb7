//! What a Cloudflare tunnel carries, and what to say of a route on it.

use crate::{
    api::{Scheme, names::PREFIX},
    backend::cloudflare::api::{CLOUDFLARE, TUNNEL},
    finding::{Code, Fault, Report},
    model::{Claim, Depth, Entry, Hostname, Origin},
    source::{Addressing, Carries, HostnameRoutes, Key, OwnKey, Routing, fields::accepts_takeover},
};

pub static CARRIES: Carries = Carries {
    kind: CLOUDFLARE,
    addressing: Addressing::Public,
    hostnames: Some(HostnameRoutes { routing: Routing::HostAndPath, wildcard: Depth::Any }),
    schemes: Scheme::ALL,
    transports: &[],
    lacks: &[],
    keys: &[
        Key::Path,
        Key::Access,
        Key::OriginScheme,
        Key::OriginServerName,
        Key::OriginTlsVerify,
        Key::OriginOptions,
        Key::HostHeader,
    ],
    own_keys: &[OwnKey { name: "takeover", on: TUNNEL, check: accepts_takeover }],
    proxy_header_by_default: &[],
    keeps_udp_addresses: false,
    names_clash_with_hostnames: false,
    may_open_port_80: false,
    shares_room: true,
    longest_name_bytes: 253,
    // It has no ports, and that is the fault to tell of, whatever their number.
    widest_range: u16::MAX as usize,
    longest_idle_seconds: 0,
};

pub fn check_claim(Claim { entry, field, .. }: &Claim, report: &mut Report) {
    let Some(hostname) = entry.key.hostname() else { return };
    let (origin, options, call) = (&entry.origin, &entry.options, &entry.options.origin_call);
    let (scheme, is_tls) = (call.scheme.as_str(), call.scheme == Scheme::Https);
    let mut tell = |code, message: String, help: &str| {
        report.add(field, Fault::new(code, message, help.to_owned()).about(&entry.key).about(origin));
    };
    if call.scheme.is_stream() && entry.key.path().is_some() {
        tell(
            Code::WrongProtocol,
            format!("{origin} speaks {scheme}, which has no paths"),
            "remove the path, or set the origin scheme to http or https",
        );
    }
    if call.scheme.is_stream() && !options.is_guarded() {
        let help = format!("guard it with {PREFIX}access, or set the origin scheme to http if it is a web server");
        tell(Code::UnguardedStream, format!("anyone with cloudflared can reach {hostname} over {scheme}"), &help);
    }
    if call.scheme == Scheme::Http && matches!(origin.port(), Some(443 | 8443)) {
        tell(
            Code::TlsOrigin,
            format!("{origin} looks as if it speaks TLS, but is sent plain HTTP"),
            "set the origin scheme to https",
        );
    }
    if is_tls && call.unverified {
        tell(
            Code::UnverifiedOrigin,
            format!("the certificate of {origin} is not checked"),
            "name its CA in the tunnel's spec.originCaSecretRef instead",
        );
    }
    if !is_tls && (call.unverified || !call.server_name.is_empty() || call.tuning.http2_origin) {
        tell(
            Code::IgnoredSetting,
            format!("settings for TLS and HTTP/2 have no effect, since {origin} is sent {scheme}"),
            "remove them, or set the origin scheme to https",
        );
    }
    if call.scheme.is_stream() && !options.host_header.is_empty() {
        tell(Code::IgnoredSetting, format!("{origin} speaks {scheme}, which has no Host header"), "remove it");
    }
    if let Some(fault) = too_deep(hostname) {
        report.add(field, fault);
    }
}

/// Cloudflare takes for a zone what the public suffix list takes for a domain.
fn too_deep(hostname: &Hostname) -> Option<Fault> {
    let parent = hostname.zones().next()?;
    let zone = psl::domain_str(parent).filter(|zone| *zone != parent)?;
    let message =
        format!("Cloudflare's free certificate for {zone} does not cover {hostname}, so browsers would refuse it");
    let help = "use a name with one label before the zone, or order an advanced certificate";
    Some(Fault::new(Code::DeepHostname, message, help).about(hostname))
}

/// No less than the entry's settings, address and message add to the status.
pub fn size(entry: &Entry, origin: &Origin) -> usize {
    const ADDRESS_AND_MESSAGE_BYTES: usize = 300;
    let options = serde_json::to_string(&*entry.options).map_or(0, |json| json.len());
    ADDRESS_AND_MESSAGE_BYTES + origin.host().len() + entry.key.path().map_or(0, str::len) + options
}
