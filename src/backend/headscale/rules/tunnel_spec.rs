//! A HeadscaleTunnel's own spec, with the claims of `spec.routes`.

use url::Url;

use super::{limits::CARRIES, values};
use crate::{
    api::{PodSettings, Transport, TunnelId},
    backend::headscale::api::{ForwardedPort, HeadscaleTunnelSpec},
    finding::{Code, Fault, Report, quote},
    model::{Entry, Origin, Ports, RouteKey, server_url, value},
    plan::Settings,
    source::fields::{self, invalid, optional},
};

pub fn check(id: &TunnelId, spec: &HeadscaleTunnelSpec, settings: &Settings, report: &mut Report) {
    if !settings.trusts(id) {
        let message = "only a tunnel in the operator's namespace may name a server";
        let help = "use that tunnel, by a rule in its spec.policy";
        report.add("spec.url", Fault::new(Code::PolicyDenied, message, help));
    }
    let url = report.check("spec.url", server_url::parse(&spec.url, settings.allows_loopback_servers));
    if url.is_some_and(|url| crosses_a_network_in_the_clear(&url)) {
        let message = "the API key and every join key would travel in the clear";
        report.add("spec.url", Fault::new(Code::NoTls, message, "use https, or the server's Service in this cluster"));
    }
    fields::secret_ref(report, "spec.apiKeySecretRef", Some(&spec.api_key_secret_ref));
    fields::secret_ref(report, "spec.caSecretRef", spec.ca_secret_ref.as_ref());
    report.check("spec.user", values::user_name(&spec.user));
    values::tags(report, "spec.tags", &spec.tags);
    optional(report, "spec.nodeName", &spec.node_name, node_name);
    check_pod(&spec.connector, report);
    for (index, rule) in spec.policy.iter().flatten().enumerate() {
        values::tags(report, &format!("spec.policy[{index}].tags"), &rule.tags);
        for (place, pattern) in rule.users.iter().enumerate() {
            report.check(format_args!("spec.policy[{index}].users[{place}]"), values::user_pattern(pattern));
        }
    }
}

fn crosses_a_network_in_the_clear(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    url.scheme() == "http" && host.split('.').nth(2) != Some("svc") && Origin::refuse_local(host).is_ok()
}

fn node_name(text: &str) -> Result<(), Fault> {
    value::substituted(text)?;
    let help = "write one label of lower-case letters, digits and hyphens; the server adds its domain";
    let refuse = || invalid(format!("{} cannot name a node", quote(text)), help).about(text);
    value::is_dns_label(text).then_some(()).ok_or_else(refuse)
}

fn check_pod(pod: &PodSettings, report: &mut Report) {
    fields::pods(report, "spec.connector", pod);
    if let Some(count) = pod.replicas.filter(|count| *count > 1) {
        let fault = invalid("two pods cannot be one node", "remove it, and make a second tunnel for a second node");
        report.add("spec.connector.replicas", fault.about(count));
    }
    if pod.host_network {
        let message = "the tailnet would reach all that listens on the host's loopback address";
        report.add("spec.connector.hostNetwork", invalid(message, "remove it"));
    }
}

pub fn read_route(route: &ForwardedPort, at: &str, report: &mut Report) -> Option<Entry> {
    let transport = optional(report, format_args!("{at}.protocol"), &route.protocol, |text| {
        // UDP is refused below, with the reason.
        value::transport(text).map_err(|fault| Fault { help: "write tcp, or leave it out".into(), ..fault })
    });
    let origin = Origin::parse_any(&route.origin).and_then(Origin::not_local).and_then(Origin::require_port);
    let origin = report.check(format_args!("{at}.origin"), origin)?.qualified(&report.object.namespace);
    let number = route.port.or(origin.port())?;
    let name = optional(report, format_args!("{at}.name"), &route.name, |it| value::exact(it, value::object_name));
    let key = RouteKey::Port(transport.unwrap_or(Transport::Tcp), name.unwrap_or(format!("tcp-{number}").into()));
    if let Some(message) = CARRIES.why_not(&key) {
        report.add(format_args!("{at}.protocol"), Fault::new(Code::WrongProtocol, message, "remove the route"));
    }
    let proxy_protocol =
        optional(report, format_args!("{at}.proxyProtocol"), &route.proxy_protocol, value::proxy_protocol);
    Some(Entry { pin: Some(Ports::single(number)), proxy_protocol, ..Entry::new(key, origin) })
}
