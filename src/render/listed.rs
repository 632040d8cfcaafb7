//! The routes that a Deployment gives its pods, read back from their environment. The Go operator's read the same.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::{apps::v1::Deployment, core::v1::EnvVar};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{
    api::{Protocol, ProxyProtocol, RouteState, RouteStatus},
    plan::variable_name,
    source::RouteKey,
};

#[derive(Deserialize)]
struct Listed {
    #[serde(default)]
    hostname: String,
    #[serde(default)]
    name: String,
    listen_port: Option<u16>,
    listen_port_range: Option<[u16; 2]>,
    origin: String,
    proxy_protocol: Option<ProxyProtocol>,
    idle_timeout_secs: Option<u16>,
}

pub fn listed_routes(deployment: &Deployment) -> BTreeMap<RouteKey, RouteStatus> {
    let containers = deployment.spec.iter().flat_map(|spec| &spec.template.spec).flat_map(|pod| &pod.containers);
    let variables = containers.flat_map(|container| container.env.iter().flatten());
    let routes = variables.filter_map(entries).flatten().filter_map(|(route, _)| route);
    routes.map(|route| (RouteKey::of(&route), route)).collect()
}

/// Takes entries out and leaves all else as it is, so it needs nothing from the hub, not even the token.
pub fn remove_routes(deployment: &mut Deployment, keys: &BTreeSet<RouteKey>) {
    let pods = deployment.spec.iter_mut().flat_map(|spec| &mut spec.template.spec);
    for variables in pods.flat_map(|pod| &mut pod.containers).flat_map(|container| &mut container.env) {
        variables.retain_mut(|variable| {
            let Some(mut kept) = entries(variable) else { return true };
            kept.retain(|(route, _)| route.as_ref().is_none_or(|route| !keys.contains(&RouteKey::of(route))));
            let texts: Vec<&str> = kept.into_iter().map(|(_, text)| text).collect();
            let is_needed = !texts.is_empty();
            variable.value = Some(format!("[{}]", texts.join(",")));
            is_needed
        });
    }
}

/// Each entry of a list of routes, with its text. Nothing for any other variable.
fn entries(variable: &EnvVar) -> Option<Vec<(Option<RouteStatus>, &str)>> {
    let protocol = Protocol::ALL.into_iter().find(|protocol| variable_name(*protocol) == variable.name)?;
    let texts: Vec<&RawValue> = serde_json::from_str(variable.value.as_deref()?).ok()?;
    Some(texts.into_iter().map(|text| (route(protocol, text.get()), text.get())).collect())
}

fn route(protocol: Protocol, text: &str) -> Option<RouteStatus> {
    let listed: Listed = serde_json::from_str(text).ok()?;
    Some(RouteStatus {
        protocol,
        hostname: listed.hostname.to_ascii_lowercase(),
        name: listed.name,
        port: listed.listen_port.or(listed.listen_port_range.map(|[first, _]| first)),
        port_end: listed.listen_port_range.map(|[_, last]| last),
        origin: listed.origin,
        proxy_protocol: listed.proxy_protocol,
        idle_timeout_seconds: listed.idle_timeout_secs,
        state: RouteState::Ready,
        ..RouteStatus::default()
    })
}
