//! A table as cloudflared's rules, in the order that makes the closest one win.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
};

use serde::Serialize;
use serde_json::Value;

use super::{
    config::{AccessCheck, IngressRule, OriginRequest},
    connector::CA_FILE,
};
use crate::{
    api::{OriginTuning, Scheme, is_default},
    model::{Hostname, RouteKey},
    plan::{PlannedRoute, Table},
};

const CLOSED_STATUS: u16 = 403;
const FALLBACK_STATUS: u16 = 404;

/// For each guarded route whose application is known to exist.
pub type Gates = BTreeMap<RouteKey, AccessCheck>;

/// What the rules depend on, beside the table.
pub struct RuleSettings<'a> {
    pub gates: &'a Gates,
    /// They have no route now, and no wider one may take their requests.
    pub closed: &'a BTreeSet<RouteKey>,
    pub fallback_status: Option<u16>,
    pub has_private_ca: bool,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct CallSettings<'a> {
    #[serde(skip_serializing_if = "is_default")]
    http_host_header: &'a str,
    #[serde(skip_serializing_if = "is_default")]
    origin_server_name: &'a str,
    #[serde(rename = "matchSNItoHost", skip_serializing_if = "is_default")]
    match_sni_to_host: bool,
    #[serde(rename = "noTLSVerify", skip_serializing_if = "is_default")]
    no_tls_verify: bool,
    #[serde(skip_serializing_if = "is_default")]
    ca_pool: &'a str,
    #[serde(flatten)]
    tuning: OriginTuning,
}

pub fn render_rules(table: &Table, settings: &RuleSettings) -> Vec<IngressRule> {
    let routes = table.routes.iter().map(|(key, route)| (key, rule_of(route, settings)));
    let closed =
        settings.closed.iter().filter(|key| !table.routes.contains_key(key)).map(|key| (key, closing_rule(key)));
    let mut rules: Vec<_> = routes.chain(closed).collect();
    rules.sort_by_key(|(key, _)| rank(key));
    let mut rules: Vec<_> = rules.into_iter().map(|(_, rule)| rule).collect();
    if rules.last().is_none_or(|last| !last.hostname.is_empty()) {
        rules.push(answering(settings.fallback_status.unwrap_or(FALLBACK_STATUS)));
    }
    rules
}

/// Exact names, then wildcards from the deepest to the fallback, and within each the longest path.
fn rank(key: &RouteKey) -> impl Ord + use<'_> {
    let wildcard_depth = key.hostname().filter(|it| it.is_wildcard()).map(|it| Reverse(it.zones().count()));
    (wildcard_depth, key.name(), Reverse(key.path().map(str::len)), key.path())
}

/// The [`place`](IngressRule::place) of a route's rule.
pub fn rule_place(key: &RouteKey) -> (String, String) {
    // A dot is the only character of a path that means something in a pattern.
    let pattern = key.path().map(|prefix| format!("^{}(/|$)", prefix.replace('.', r"\.")));
    (key.name().into(), pattern.unwrap_or_default())
}

pub fn service_of(scheme: Scheme, origin: impl Display) -> String {
    format!("{}://{origin}", scheme.as_str())
}

/// Leaving the rule out would hand its requests to a wildcard, which may lead to the same Gateway with no guard.
pub fn closing_rule(key: &RouteKey) -> IngressRule {
    let (hostname, path) = rule_place(key);
    IngressRule { hostname, path, ..answering(CLOSED_STATUS) }
}

pub fn nothing_served() -> Vec<IngressRule> {
    vec![answering(FALLBACK_STATUS)]
}

fn answering(status: u16) -> IngressRule {
    IngressRule { service: format!("http_status:{status}"), ..IngressRule::default() }
}

fn rule_of(route: &PlannedRoute, settings: &RuleSettings) -> IngressRule {
    let (key, options) = (&route.entry.key, &route.entry.options);
    let access = settings.gates.get(key).filter(|_| options.is_guarded()).cloned();
    if options.is_guarded() && access.is_none() {
        return closing_rule(key);
    }
    let (call, asked_for) = (&options.origin_call, route.entry.hostname_at_origin());
    let mut called =
        CallSettings { http_host_header: &options.host_header, tuning: call.tuning.clone(), ..CallSettings::default() };
    if call.scheme == Scheme::Https {
        // By itself cloudflared would ask for the Service's name, which neither a Gateway nor its certificate knows.
        let usual_name = asked_for.as_deref().filter(|it| !it.is_wildcard()).map_or("", Hostname::as_str);
        called.origin_server_name = if call.server_name.is_empty() { usual_name } else { &call.server_name };
        called.match_sni_to_host = called.origin_server_name.is_empty();
        called.no_tls_verify = call.unverified;
        called.ca_pool = if settings.has_private_ca && !call.unverified { CA_FILE } else { "" };
    }
    let settings =
        if let Ok(Value::Object(settings)) = serde_json::to_value(called) { settings } else { Default::default() };
    let (hostname, path) =
        if key.hostname().is_some_and(Hostname::is_any) { Default::default() } else { rule_place(key) };
    IngressRule {
        hostname,
        path,
        service: service_of(call.scheme, route.origin()),
        origin_request: OriginRequest { access, settings },
    }
}
