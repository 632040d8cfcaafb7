//! The claim of one of `spec.routes`.

use super::limits::CARRIES;
use crate::{
    api::{OriginCall, RouteOptions},
    backend::cloudflare::api::HostnameEntry,
    finding::{Code, Fault, Report},
    model::{Entry, Extras, Hostname, Origin, Path, RouteKey},
    source::{fields::optional, usual_scheme},
};

pub fn read_route(route: &HostnameEntry, at: &str, report: &mut Report) -> Option<Entry> {
    let field = |name: &str| format!("{at}.{name}");
    let is_fallback = route.hostname.trim() == "*";
    let hostname = if is_fallback {
        Some(Hostname::any())
    } else {
        report.check(field("hostname"), Hostname::parse(&route.hostname))
    };
    for (name, _) in
        [("path", &route.path), ("access", &route.access)].iter().filter(|(_, it)| is_fallback && !it.is_empty())
    {
        let help = "give the route a hostname or a wildcard such as *.example.com";
        report.add(field(name), Fault::new(Code::WrongProtocol, format!("the fallback can have no {name}"), help));
    }
    let path = optional(report, field("path"), &route.path, Path::parse).unwrap_or_default();
    let origin = report.check(field("origin"), Origin::parse(&route.origin).and_then(Origin::not_local));
    let scheme =
        optional(report, field("originScheme"), &route.origin_scheme, |it| Extras::parse_scheme(it, CARRIES.schemes));
    let server_name = optional(report, field("originServerName"), &route.origin_server_name, Extras::parse_server_name);
    let host_header = optional(report, field("hostHeader"), &route.host_header, Extras::parse_host_header);
    let access = optional(report, field("access"), &route.access, Extras::parse_access);

    let origin = origin?.qualified(&report.object.namespace);
    let options = RouteOptions {
        access: access.unwrap_or_default(),
        host_header: host_header.unwrap_or_default(),
        origin_call: OriginCall {
            scheme: scheme.unwrap_or_else(|| usual_scheme(&origin, None)),
            server_name: server_name.unwrap_or_default(),
            unverified: route.origin_tls_verify == Some(false),
            tuning: route.origin_options.clone(),
        },
        ..RouteOptions::default()
    };
    let (options, dns_record) = (options.into(), route.dns_record.unwrap_or(true) && !is_fallback);
    Some(Entry { options, dns_record, ..Entry::new(RouteKey::Http(hostname?, path), origin) })
}
