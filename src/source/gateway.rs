//! The hostnames of Gateways and routes. Their origin depends on other objects, so the plan finds it.

use super::{Key, Keys};
use crate::{
    api::{Gateway, Route, names::PREFIX},
    finding::{Code, Fault, Report},
    model::Hostname,
};

#[derive(Clone, Debug, PartialEq)]
pub struct NamedHostname {
    pub hostname: Hostname,
    pub field: String,
}

/// Checks a Gateway's keys against each other, and gives the hostnames that it publishes itself.
pub fn listener_hostnames(gateway: &Gateway, keys: &Keys, report: &mut Report) -> Vec<NamedHostname> {
    let needs_proxy =
        [(Key::Tunnel, keys.opts_in()), (Key::AutoRoutes, keys.auto_routes)].into_iter().find(|(_, on)| *on);
    if let Some((key, _)) = needs_proxy.filter(|_| !keys.has(Key::GatewayService)) {
        let help = format!("set {PREFIX}gateway-service to \"auto\", or to the proxy Service as name:port");
        report.add(
            key.field(),
            Fault::new(Code::MissingOrigin, "the Gateway names no proxy Service to send traffic to", help),
        );
    }
    if keys.has(Key::AutoRoutesNamespaces) && !keys.has(Key::AutoRoutes) {
        let fault = Fault::new(
            Code::IgnoredSetting,
            "it has no effect without auto-routes",
            format!("add {PREFIX}auto-routes: \"true\""),
        );
        report.add(Key::AutoRoutesNamespaces.field(), fault);
    }
    if !keys.opts_in() {
        if !keys.has(Key::GatewayService) && !keys.has(Key::AutoRoutes) && !keys.has(Key::AutoRoutesNamespaces) {
            keys.advise_opt_in(report);
        }
        return Vec::new();
    }
    let listeners = gateway.spec.listeners.iter().enumerate();
    let written = listeners.filter_map(|(index, listener)| {
        Some((listener.hostname.as_deref()?, format!("spec.listeners[{index}].hostname")))
    });
    let hostnames = distinct(written, report, |fault| fault);
    if hostnames.is_empty() && !report.is_invalid() {
        let help = format!("give a listener a hostname, or publish its routes with {PREFIX}auto-routes instead");
        report.add(
            Key::Tunnel.field(),
            Fault::new(Code::NothingToExpose, "the Gateway opts in, but no listener has a hostname", help),
        );
    }
    hostnames
}

/// A route that did not opt in itself is never at fault: its bad hostname is only left out.
pub fn route_hostnames(route: &Route, opts_in: bool, report: &mut Report) -> Vec<NamedHostname> {
    let written = route.hostnames.iter().enumerate().filter(|(_, text)| !text.is_empty());
    let written = written.map(|(index, text)| (text.as_str(), route.hostname_field(index)));
    let hostnames =
        distinct(
            written,
            report,
            |fault| if opts_in { fault } else { Fault { code: Code::UnusableHostname, ..fault } },
        );
    if opts_in && route.hostnames.iter().all(String::is_empty) {
        let message = format!("the {} opts in, but has no hostname", route.kind);
        let help = format!("add one as {}; a listener's hostname is not inherited", route.hostname_field(0));
        report.add(Key::Tunnel.field(), Fault::new(Code::NothingToExpose, message, help));
    }
    hostnames
}

fn distinct<'a>(
    written: impl Iterator<Item = (&'a str, String)>,
    report: &mut Report,
    classify: impl Fn(Fault) -> Fault,
) -> Vec<NamedHostname> {
    let mut seen = std::collections::HashSet::new();
    written
        .filter_map(|(text, field)| {
            Some(NamedHostname { hostname: report.check(&field, Hostname::parse(text).map_err(&classify))?, field })
        })
        .filter(|named| seen.insert(named.hostname.clone()))
        .collect()
}
