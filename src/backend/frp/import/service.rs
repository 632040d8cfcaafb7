//! A LoadBalancer Service of frp-operator's class as one of ours.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Service;
use kube::api::ObjectMeta;
use serde_json::{Value, json};

use super::theirs::{Input, PREFIX};
use crate::{
    api::{decode, names},
    backend::{foreign::Theirs, frp::api::FRP},
    source::Key,
};

/// It would keep what kubectl last applied, with the old class in it.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

pub fn service(object: &Theirs, input: &Input, notes: &mut Vec<String>) -> Result<Value, String> {
    let Service { metadata, spec, .. } = decode(&object.whole.to_string()).map_err(|error| error.to_string())?;
    let all = metadata.annotations.unwrap_or_default().into_iter().filter(|(key, _)| key != LAST_APPLIED);
    let (theirs, mut annotations): (BTreeMap<_, _>, BTreeMap<_, _>) = all.partition(|(key, _)| key.starts_with(PREFIX));
    let given = |key: &str| theirs.get(&format!("{PREFIX}{key}")).map(String::as_str);
    // The server that it was given is pinned, so that it keeps its address.
    let allocated: Vec<_> = given("allocated-server")
        .into_iter()
        .flat_map(|it| it.split(','))
        .map(|it| it.split_once('/').unwrap_or(("", it)))
        .collect();
    let servers =
        given("server").map_or_else(|| Vec::from_iter(allocated.iter().map(|it| it.1)).join(","), String::from);
    let mut set = |key: Key, value: String| annotations.insert(format!("{}{}", names::PREFIX, key.as_str()), value);
    if let Some(name) = given("server-pool").or(allocated.first().map(|it| it.0)).filter(|name| !name.is_empty()) {
        let pool = input.of_kind("ServerPool").find(|pool| pool.name == name);
        let pool = pool.ok_or_else(|| format!("its ServerPool {name} is not in the input; add it"))?;
        set(
            Key::TunnelRef,
            format!("{}/{name}", pool.namespace.ok_or_else(|| format!("its ServerPool {name} has no namespace"))?),
        );
    }
    if !servers.is_empty() {
        set(Key::Server, servers);
    }
    notes.push("Kubernetes does not let a class change, so delete the Service before you apply this one".into());
    let mut spec = spec.unwrap_or_default();
    spec.load_balancer_class = FRP.0.load_balancer_class.map(String::from);
    let ObjectMeta { name, namespace, labels, .. } = metadata;
    let annotations = Some(annotations).filter(|annotations| !annotations.is_empty());
    Ok(json!(Service {
        metadata: ObjectMeta { name, namespace, labels, annotations, ..ObjectMeta::default() },
        spec: Some(spec),
        status: None
    }))
}
