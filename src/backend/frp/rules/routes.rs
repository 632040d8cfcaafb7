//! The claim of one of `spec.routes`.

use super::limits::CARRIES;
use crate::{
    api::{RouteOptions, Scheme, Visitors},
    backend::frp::api::{PortProtocol, RouteEntry},
    finding::{Code, Fault, Report},
    model::{Entry, Extras, Hostname, Origin, Path, Ports, RouteKey, value},
    source::fields::{self, optional},
    source::plain_http,
};

pub fn read_route(route: &RouteEntry, at: &str, report: &mut Report) -> Option<Entry> {
    let scheme = optional(report, format_args!("{at}.originScheme"), &route.origin_scheme, |text| {
        Extras::parse_scheme(text, CARRIES.schemes)
    });
    check_fields_fit(route, scheme, at, report);
    let pin = route.port.and_then(|first| match route.port_end {
        None => Some(Ports::single(first)),
        Some(last) => report
            .check(format_args!("{at}.portEnd"), Ports::parse_range(&format!("{first}-{last}"), CARRIES.widest_range)),
    });
    let key = match route.protocol {
        Some(protocol) => port_key(route, protocol, pin, at, report),
        None => {
            let path = optional(report, format_args!("{at}.path"), &route.path, Path::parse).unwrap_or_default();
            let hostname = optional(report, format_args!("{at}.hostname"), &route.hostname, Hostname::parse);
            hostname.map(|hostname| CARRIES.hostname_key(hostname, path, scheme))
        }
    };
    let shaped = if route.port_end.is_some() { Origin::require_no_port } else { Origin::require_port };
    let origin = Origin::parse_any(&route.origin).and_then(Origin::not_local).and_then(shaped);
    let origin = report.check(format_args!("{at}.origin"), origin).map(|it| it.qualified(&report.object.namespace));
    let proxy_protocol =
        optional(report, format_args!("{at}.proxyProtocol"), &route.proxy_protocol, value::proxy_protocol);
    let options = read_options(route, at, report).into();
    let entry = Entry {
        pin,
        proxy_protocol,
        options,
        dns_record: route.dns_record.unwrap_or(true),
        ..Entry::new(key?, origin?)
    };
    if let Some(fault) = plain_http(&entry.origin, None).filter(|_| matches!(entry.key, RouteKey::Tls(_))) {
        report.add(
            format_args!("{at}.origin"),
            Fault { help: format!("{}, or set originScheme: http", fault.help).into(), ..fault },
        );
    }
    Some(entry)
}

fn port_key(
    route: &RouteEntry,
    protocol: PortProtocol,
    pin: Option<Ports>,
    at: &str,
    report: &mut Report,
) -> Option<RouteKey> {
    // A visitorSecret that is misspelt, or an empty variable, must not leave a public port behind.
    if route.port.is_none() && route.visitor_secret.is_empty() {
        let help = "give it a port to make it public, or a visitorSecret to make it private";
        report.add(at, Fault::new(Code::NothingToExpose, "the route has neither a port nor a visitorSecret", help));
        return None;
    }
    let name = match pin {
        // An underscore is what sets the names of a pod's own proxies apart.
        _ if !route.name.is_empty() => {
            report.check(format_args!("{at}.name"), value::exact(&route.name, value::object_name))?
        }
        Some(pin) => format!("{}-{pin}", if protocol == PortProtocol::Tcp { "tcp" } else { "udp" }).into(),
        None => {
            let message = "visitors know a private route only by its name";
            report.add(at, Fault::new(Code::InvalidName, message, "give it one"));
            return None;
        }
    };
    Some(RouteKey::Port(protocol.into(), name))
}

fn read_options(route: &RouteEntry, at: &str, report: &mut Report) -> RouteOptions {
    let field = |name: &str| format!("{at}.{name}");
    optional(report, field("visitorSecret"), &route.visitor_secret, fields::object_name);
    optional(report, field("visitorSecretKey"), &route.visitor_secret_key, fields::word);
    for (index, user) in route.visitor_users.iter().enumerate().filter(|(_, user)| *user != "*") {
        report.check(format_args!("{at}.visitorUsers[{index}]"), fields::word(user));
    }
    let visitors = (!route.visitor_secret.is_empty()).then(|| Visitors {
        secret: route.visitor_secret.clone(),
        key: Some(route.visitor_secret_key.as_str()).filter(|key| !key.is_empty()).unwrap_or(Visitors::KEY).into(),
        users: route.visitor_users.clone(),
        peer_to_peer: route.peer_to_peer,
    });
    RouteOptions {
        visitors,
        pinned_servers: optional(report, field("server"), &route.server, Extras::parse_servers).unwrap_or_default(),
        host_header: optional(report, field("hostHeader"), &route.host_header, Extras::parse_host_header)
            .unwrap_or_default(),
        health_check: optional(report, field("healthCheck"), &route.health_check, Extras::parse_health_check),
        bandwidth_limit: optional(report, field("bandwidthLimit"), &route.bandwidth_limit, Extras::parse_bandwidth)
            .unwrap_or_default(),
        ..RouteOptions::default()
    }
}

/// A field that cannot apply is refused, since its author may count on it to keep something closed.
fn check_fields_fit(route: &RouteEntry, scheme: Option<Scheme>, at: &str, report: &mut Report) {
    let (is_port, is_private) = (route.protocol.is_some(), !route.visitor_secret.is_empty());
    if is_port != route.hostname.is_empty() {
        let code = if is_port { Code::WrongProtocol } else { Code::NothingToExpose };
        return report.add(at, Fault::new(code, "a route has a hostname or a protocol", "give exactly one of the two"));
    }
    let http = ("a hostname with originScheme http", !is_port && scheme == Some(Scheme::Http));
    let (hostname, private) = (("a hostname", !is_port), ("a route with visitorSecret", is_private));
    let fields = [
        ("path", !route.path.is_empty(), http),
        ("hostHeader", !route.host_header.is_empty(), http),
        ("originScheme", !route.origin_scheme.is_empty(), hostname),
        ("dnsRecord", route.dns_record.is_some(), hostname),
        ("name", !route.name.is_empty(), ("a route with a protocol", is_port)),
        ("port", route.port.is_some(), ("a public route with a protocol", is_port && !is_private)),
        ("portEnd", route.port_end.is_some(), ("a route with a port", route.port.is_some())),
        ("healthCheck", !route.health_check.is_empty(), ("TCP", route.protocol != Some(PortProtocol::Udp))),
        ("visitorSecret", is_private, ("a route with a protocol", is_port)),
        ("visitorSecretKey", !route.visitor_secret_key.is_empty(), private),
        ("visitorUsers", !route.visitor_users.is_empty(), private),
        (
            "peerToPeer",
            route.peer_to_peer,
            ("TCP with visitorSecret", is_private && route.protocol == Some(PortProtocol::Tcp)),
        ),
    ];
    for (field, _, (needs, _)) in fields.into_iter().filter(|(_, is_given, (_, fits))| *is_given && !fits) {
        let fault = Fault::new(Code::WrongProtocol, format!("only {needs} has this"), "remove it, or change the route");
        report.add(format_args!("{at}.{field}"), fault);
    }
}
