//! Takes from agents the entries that the Go operator wrote for sources, and its field manager for each.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ManagedFieldsEntry;
use kube::api::ObjectMeta;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::context::Pass;
use crate::{
    api::Protocol,
    backend::towonel::{
        api::{Agent, TowonelAgent},
        rules::looks_generated,
    },
    reconcile::{Place, Stop},
};

/// The entries stay as they are stored, so that those which remain keep their owners.
#[derive(Deserialize)]
struct StoredAgent {
    metadata: ObjectMeta,
    spec: Map<String, Value>,
}

/// Must follow the first write of `status.routes`: until then these managers are the only record of who holds what.
pub async fn release_source_managers(pass: &Pass<'_>) -> Result<(), Stop> {
    let inherited: Vec<_> = pass.inputs.agents.all().filter(|agent| !agent.inheritance.managers.is_empty()).collect();
    for agent in &inherited {
        let (store, place) = (&pass.leader.store, Place::of::<TowonelAgent>(&agent.meta.id));
        let stored = store.get(&place).await?.ok_or(Stop::Stale)?;
        store.merge(&place, None, release(agent, stored)).await?;
    }
    if inherited.is_empty() { Ok(()) } else { Err(Stop::Stale) }
}

/// One patch for all of them, which holds only for the version that was planned.
fn release(agent: &Agent, StoredAgent { metadata, spec: stored }: StoredAgent) -> Value {
    let mut managers = metadata.managed_fields.unwrap_or_default();
    managers.retain(|entry| entry.manager.as_ref().is_none_or(|name| !agent.inheritance.managers.contains(name)));
    if managers.is_empty() {
        // An empty list would change nothing.
        managers.push(ManagedFieldsEntry::default());
    }
    let lists =
        [("services", Protocol::Https, "hostname"), ("tcp", Protocol::Tcp, "name"), ("udp", Protocol::Udp, "name")];
    let mut spec = Map::new();
    // A generated agent's lists are written anew in any case.
    for (list, protocol, key) in lists.into_iter().filter(|_| !looks_generated(agent)) {
        let entries = stored.get(list).and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
        let is_own =
            |entry: &&Value| agent.inheritance.is_hand_written(protocol, entry[key].as_str().unwrap_or_default());
        let own: Vec<&Value> = entries.iter().filter(is_own).collect();
        if own.len() < entries.len() {
            spec.insert(list.into(), if own.is_empty() { Value::Null } else { json!(own) });
        }
    }
    json!({"metadata": {"resourceVersion": agent.meta.resource_version, "managedFields": managers}, "spec": spec})
}
