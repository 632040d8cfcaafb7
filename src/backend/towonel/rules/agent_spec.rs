//! The claims of a hand-written TowonelAgent, and the checks on any agent's settings.

use std::net::SocketAddr;

use super::limits::{CARRIES, grantable, privileged, terminate_ignored};
use crate::{
    api::{Protocol, Transport},
    backend::towonel::api::{Agent, AgentSettings, Connectivity, HttpsEntry, PortEntry, TcpEntry, UdpEntry},
    finding::{Code, Fault, Report, quote},
    model::{Claim, Entry, Hostname, Origin, Ports, RouteKey, TlsMode, value},
    source::fields,
    source::{check_duplicates, plain_http},
};

/// Everything but its route lists.
pub fn check_agent(agent: &Agent, report: &mut Report) {
    let spec = &agent.spec;
    report.check("spec.tunnelRef.name", value::exact(&spec.tunnel_ref.name, value::object_name));
    if !spec.tunnel_ref.namespace.is_empty() {
        report.check("spec.tunnelRef.namespace", value::exact(&spec.tunnel_ref.namespace, value::namespace));
    }
    check_settings(&spec.settings, "spec", report);
}

pub fn agent_claims(agent: &Agent, report: &mut Report) -> Vec<Claim> {
    let spec = &agent.spec;
    check_agent(agent, report);
    let is_own = |protocol, key: &str| agent.inheritance.is_hand_written(protocol, key);
    let mut claims = Vec::new();
    for (index, entry) in spec.services.iter().enumerate().filter(|(_, entry)| is_own(Protocol::Https, &entry.hostname))
    {
        claims.extend(https_claim(entry, &format!("spec.services[{index}]"), report));
    }
    for (index, entry) in spec.tcp.iter().enumerate().filter(|(_, entry)| is_own(Protocol::Tcp, &entry.port.name)) {
        claims.extend(tcp_claim(entry, &format!("spec.tcp[{index}]"), report));
    }
    for (index, entry) in spec.udp.iter().enumerate().filter(|(_, entry)| is_own(Protocol::Udp, &entry.port.name)) {
        claims.extend(udp_claim(entry, &format!("spec.udp[{index}]"), report));
    }
    for claim in &mut claims {
        claim.origin_author = Some(agent.meta.id.namespace.clone());
        if let Some(fault) = claim.entry.pin.and_then(privileged) {
            report.add(&claim.field, fault);
        }
    }
    check_duplicates(&claims, &CARRIES, report);
    claims
}

/// Parses a field in which the empty string means "not set".
fn optional<T>(text: &str, field: String, parse: fn(&str) -> Result<T, Fault>, report: &mut Report) -> Option<T> {
    Some(text).filter(|text| !text.is_empty()).and_then(|text| report.check(field, parse(text)))
}

fn https_claim(written: &HttpsEntry, at: &str, report: &mut Report) -> Option<Claim> {
    let hostname = report.check(format!("{at}.hostname"), Hostname::parse(&written.hostname));
    let origin = report.check(format!("{at}.origin"), Origin::parse(&written.origin));
    let proxy_protocol =
        optional(&written.proxy_protocol, format!("{at}.proxyProtocol"), value::proxy_protocol, report);
    let tls_mode = optional(&written.edge_tls_mode, format!("{at}.edgeTLSMode"), TlsMode::parse, report);
    if let Some(fault) = tls_mode.and_then(terminate_ignored) {
        report.add(format!("{at}.edgeTLSMode"), fault);
    }
    if let Some(fault) = origin.as_ref().and_then(|origin| plain_http(origin, None)) {
        report.add(format!("{at}.origin"), fault);
    }
    let dns_record = written.dns_record.unwrap_or(true);
    let entry = Entry { proxy_protocol, tls_mode, dns_record, ..Entry::new(RouteKey::Tls(hostname?), origin?) };
    Some(Claim::new(entry, format_args!("{at}.hostname")))
}

fn tcp_claim(written: &TcpEntry, at: &str, report: &mut Report) -> Option<Claim> {
    let proxy_protocol =
        optional(&written.proxy_protocol, format!("{at}.proxyProtocol"), value::proxy_protocol, report);
    let mut claim = port_claim(&written.port, Transport::Tcp, Origin::parse(&written.port.origin), at, report)?;
    claim.entry.proxy_protocol = proxy_protocol;
    Some(claim)
}

fn udp_claim(written: &UdpEntry, at: &str, report: &mut Report) -> Option<Claim> {
    let idle_timeout = (written.idle_timeout_seconds).and_then(|seconds| {
        report.check(
            format!("{at}.idleTimeoutSeconds"),
            value::idle_timeout(&seconds.to_string(), CARRIES.longest_idle_seconds),
        )
    });
    let range_field = format!("{at}.portRange");
    let (range, origin) = match written.port_range {
        None => (None, Origin::parse(&written.port.origin)),
        Some(range) => {
            if written.port.preferred_port != 0 {
                let fault = Fault::new(
                    Code::InvalidPort,
                    "the entry has both portRange and preferredPort",
                    "remove one of them",
                );
                report.add(&range_field, fault);
            }
            let range = Ports::parse_range(&format!("{}-{}", range.start, range.end), CARRIES.widest_range);
            let range = report.check(&range_field, range.and_then(grantable));
            (range, Origin::parse_any(&written.port.origin).and_then(Origin::require_no_port))
        }
    };
    let mut claim = port_claim(&written.port, Transport::Udp, origin, at, report)?;
    claim.entry.idle_timeout = idle_timeout;
    if range.is_some() {
        (claim.entry.pin, claim.field) = (range, range_field);
    }
    Some(claim)
}

fn port_claim(
    written: &PortEntry,
    transport: Transport,
    origin: Result<Origin, Fault>,
    at: &str,
    report: &mut Report,
) -> Option<Claim> {
    let name = report.check(format!("{at}.name"), entry_name(&written.name));
    let origin = report.check(format!("{at}.origin"), origin);
    let pin = Some(written.preferred_port).filter(|port| *port != 0).and_then(|port| {
        report
            .check(format!("{at}.preferredPort"), value::port(&port.to_string()).map(Ports::single).and_then(grantable))
    });
    if !written.hostname.is_empty() {
        let help =
            "remove it, and point a DNS record at the address in status.routes, or give a Service towonel.io/dns-name";
        report.add(format!("{at}.hostname"), Fault::new(Code::IgnoredSetting, "a port's hostname has no effect", help));
    }
    let entry = Entry { pin, ..Entry::new(RouteKey::Port(transport, name?.into()), origin?) };
    Some(Claim::new(entry, format_args!("{at}.{}", if pin.is_some() { "preferredPort" } else { "name" })))
}

fn entry_name(text: &str) -> Result<&str, Fault> {
    let longest = CARRIES.longest_name_bytes;
    if value::substituted(text)?.is_empty() || text.len() > longest || text.contains(char::is_control) {
        let help = format!("use 1 to {longest} bytes with no control characters");
        return Err(Fault::new(Code::InvalidName, format!("{} cannot name an entry", quote(text)), help).about(text));
    }
    Ok(text)
}

pub(super) fn check_settings(settings: &AgentSettings, at: &str, report: &mut Report) {
    for relay in settings.relay_url.split(',').filter(|relay| !relay.trim().is_empty()) {
        let is_url = |text: &&str| url::Url::parse(text).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
        let field = format!("{at}.relayUrl");
        if report.check(&field, value::substituted(relay)).is_some_and(|text| !is_url(&text)) {
            let message = format!("{} is not a URL, so the agent skips it", quote(relay));
            report.add(
                field,
                Fault::new(Code::IgnoredSetting, message, "write it as https://relay.example.com").about(relay),
            );
        }
    }
    fields::pods(report, &format!("{at}.workload"), &settings.workload.pods());
    check_connectivity(&settings.connectivity, &format!("{at}.connectivity"), report);
}

fn check_connectivity(connectivity: &Connectivity, at: &str, report: &mut Report) {
    if connectivity.iroh_port != 0 {
        report.check(format!("{at}.irohPort"), value::port(&connectivity.iroh_port.to_string()));
    }
    for (index, address) in connectivity.extra_local_addrs.iter().enumerate() {
        let field = format!("{at}.extraLocalAddrs[{index}]");
        if report.check(&field, value::substituted(address)).is_some_and(|text| text.parse::<SocketAddr>().is_err()) {
            let message = format!("{} is not ip:port, so the agent skips it", quote(address));
            report.add(
                field,
                Fault::new(Code::IgnoredSetting, message, "write an address such as 203.0.113.7:51820").about(address),
            );
        }
    }
    let node_port = &connectivity.node_port;
    if !node_port.name.is_empty() && !value::is_service_name(&node_port.name) {
        let help = "use at most 63 lower-case letters, digits and hyphens, beginning with a letter";
        let fault =
            Fault::new(Code::InvalidReference, format!("{} cannot name a Service", quote(&node_port.name)), help);
        report.add(format!("{at}.nodePort.name"), fault.about(&node_port.name));
    }
    if connectivity.is_incomplete() || !node_port.create && (node_port.port.is_some() || !node_port.name.is_empty()) {
        let help = "set all three of autodiscover, irohPort and nodePort.create";
        report.add(at, Fault::new(Code::IgnoredSetting, "autodiscovery stays off, and no node port is opened", help));
    }
}
