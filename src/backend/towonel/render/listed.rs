//! The routes that a Deployment gives its pods, read back from their environment. The Go operator's read the same.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::{apps::v1::Deployment, core::v1::EnvVar};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{
    api::{Protocol, ProxyProtocol, RouteState},
    backend::towonel::{api::PROTOCOLS, rules::variable_name},
    finding::list,
    model::{Hostname, Ports, Record, RouteKey},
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
    routes(all_entries(deployment))
}

/// Why the second has other routes than the first, if it has.
pub fn route_changes(before: &Deployment, after: &Deployment) -> Option<String> {
    // Most entries are the same text in both, and need not be read.
    let (old, new) = (BTreeSet::from_iter(all_entries(before)), BTreeSet::from_iter(all_entries(after)));
    let (before, after) = (routes(old.difference(&new).copied()), routes(new.difference(&old).copied()));
    let names = |of: &BTreeMap<RouteKey, Record>, test: &dyn Fn(&RouteKey) -> bool| {
        Vec::from_iter(of.values().filter(|it| test(&it.key)).map(Record::public_name))
    };
    let changes = [
        ("adds", names(&after, &|key| !before.contains_key(key))),
        ("changes", names(&after, &|key| before.get(key).is_some_and(|old| Some(old) != after.get(key)))),
        ("withdraws", names(&before, &|key| !after.contains_key(key))),
    ];
    let told =
        changes.iter().filter(|(_, names)| !names.is_empty()).map(|(verb, names)| format!("it {verb} {}", list(names)));
    told.reduce(|all, next| format!("{all}; {next}"))
}

/// The entry by which an edge and an agent route a hostname that has none of its own.
pub fn wildcard_over(key: &RouteKey) -> Option<RouteKey> {
    let zone = key.hostname().filter(|name| !name.is_wildcard())?.zones().next()?;
    Some(RouteKey::Tls(Hostname::wildcard_over(zone)))
}

/// Takes entries out and leaves all else as it is, so it needs nothing from the hub, not even the token.
/// Each of `heirs` was served by a wildcard, and gets a copy of that entry if it goes.
pub fn remove_routes(deployment: &mut Deployment, keys: &BTreeSet<RouteKey>, heirs: &[RouteKey]) {
    let pods = deployment.spec.iter_mut().flat_map(|spec| &mut spec.template.spec);
    for variables in pods.flat_map(|pod| &mut pod.containers).flat_map(|container| &mut container.env) {
        variables.retain_mut(|variable| {
            let Some(listed) = entries(variable) else { return true };
            let mut texts = Vec::new();
            for (protocol, text) in listed {
                let Some(gone) = route(protocol, text).map(|it| it.key).filter(|key| keys.contains(key)) else {
                    texts.push(text.to_owned());
                    continue;
                };
                let under_it = heirs.iter().filter(|heir| wildcard_over(heir).as_ref() == Some(&gone));
                texts.extend(under_it.map(|heir| text.replacen(gone.name(), heir.name(), 1)));
            }
            let is_needed = !texts.is_empty();
            variable.value = Some(format!("[{}]", texts.join(",")));
            is_needed
        });
    }
}

fn all_entries(deployment: &Deployment) -> impl Iterator<Item = (Protocol, &str)> {
    let containers = deployment.spec.iter().flat_map(|spec| &spec.template.spec).flat_map(|pod| &pod.containers);
    containers.flat_map(|container| container.env.iter().flatten()).filter_map(entries).flatten()
}

/// The text of each entry in a list of routes. Nothing for any other variable.
fn entries(variable: &EnvVar) -> Option<Vec<(Protocol, &str)>> {
    let protocol = PROTOCOLS.into_iter().find(|protocol| variable_name(*protocol) == variable.name)?;
    let texts: Vec<&RawValue> = serde_json::from_str(variable.value.as_deref()?).ok()?;
    Some(texts.into_iter().map(|text| (protocol, text.get())).collect())
}

fn routes<'a>(entries: impl Iterator<Item = (Protocol, &'a str)>) -> BTreeMap<RouteKey, Record> {
    entries.filter_map(|(protocol, text)| route(protocol, text)).map(|route| (route.key.clone(), route)).collect()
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
