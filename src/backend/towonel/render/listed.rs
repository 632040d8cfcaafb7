//! The routes that a Deployment gives its pods, read back from their environment. The Go operator's read the same.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::{apps::v1::Deployment, core::v1::EnvVar};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{
    api::{Protocol, ProxyProtocol, RouteState},
    backend::towonel::{api::PROTOCOLS, rules::variable_name},
    model::{Ports, Record, RouteKey},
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

pub fn listed_routes(deployment: &Deployment) -> BTreeMap<RouteKey, Record> {
    let containers = deployment.spec.iter().flat_map(|spec| &spec.template.spec).flat_map(|pod| &pod.containers);
    let variables = containers.flat_map(|container| container.env.iter().flatten());
    let routes = variables.filter_map(entries).flatten().filter_map(|(route, _)| route);
    routes.map(|route| (route.key.clone(), route)).collect()
}

/// Takes entries out and leaves all else as it is, so it needs nothing from the hub, not even the token.
pub fn remove_routes(deployment: &mut Deployment, keys: &BTreeSet<RouteKey>) {
    let pods = deployment.spec.iter_mut().flat_map(|spec| &mut spec.template.spec);
    for variables in pods.flat_map(|pod| &mut pod.containers).flat_map(|container| &mut container.env) {
        variables.retain_mut(|variable| {
            let Some(mut kept) = entries(variable) else { return true };
            kept.retain(|(route, _)| route.as_ref().is_none_or(|route| !keys.contains(&route.key)));
            let texts: Vec<&str> = kept.into_iter().map(|(_, text)| text).collect();
            let is_needed = !texts.is_empty();
            variable.value = Some(format!("[{}]", texts.join(",")));
            is_needed
        });
    }
}

/// Each entry of a list of routes, with its text. Nothing for any other variable.
fn entries(variable: &EnvVar) -> Option<Vec<(Option<Record>, &str)>> {
    let protocol = PROTOCOLS.into_iter().find(|protocol| variable_name(*protocol) == variable.name)?;
    let texts: Vec<&RawValue> = serde_json::from_str(variable.value.as_deref()?).ok()?;
    Some(texts.into_iter().map(|text| (route(protocol, text.get()), text.get())).collect())
}

fn route(protocol: Protocol, text: &str) -> Option<Record> {
    let listed: Listed = serde_json::from_str(text).ok()?;
    let name = if protocol == Protocol::Https { &listed.hostname } else { &listed.name };
    let range = listed.listen_port_range.map(|[first, last]| Ports { first, last: Some(last) });
    Some(Record {
        ports: listed.listen_port.map(Ports::single).or(range),
        proxy_protocol: listed.proxy_protocol,
        idle_timeout: listed.idle_timeout_secs,
        state: RouteState::Ready,
        origin: listed.origin,
        ..Record::new(RouteKey::recorded(protocol, name))
    })
}
