//! Tests of `source`, `plan` and `render` together: objects in, and what would be published out.

mod effects;
mod golden;
mod properties;
mod rendered;
mod tenants;
mod values;

use std::collections::BTreeSet;

use k8s_openapi::api::apps::v1::Deployment;
use serde_json::Value;

use crate::{
    api::{Agent, Kind, Object},
    plan::{Plan, Settings, Snapshot, TunnelPlan, plan},
    render::{Defaults, Workload, deployment},
    source::Ports,
};

/// Test objects leave out `apiVersion`.
fn kind_of(object: &Value) -> Kind {
    Kind::ALL
        .into_iter()
        .find(|kind| object["kind"] == kind.as_str())
        .unwrap_or_else(|| panic!("no such kind in {object}"))
}

fn decode(object: &Value) -> Object {
    Object::decode(kind_of(object), &object.to_string()).unwrap_or_else(|error| panic!("{error} in {object}"))
}

fn snapshot_of(objects: &[Value]) -> Snapshot {
    let mut snapshot = Snapshot::default();
    for object in objects {
        snapshot.insert(decode(object));
    }
    snapshot
}

fn plan_of(objects: &[Value]) -> Plan {
    plan(&snapshot_of(objects), &Settings::default())
}

fn documents(yaml: &str) -> Vec<Value> {
    towonel_sandbox::documents(yaml).unwrap()
}

/// The agent's Deployment once a hub has granted everything, and picked ports from 20000 up.
fn deployment_for(agent: &Agent, tunnel: &TunnelPlan) -> Deployment {
    let routes = tunnel.table.routes.iter().zip(20_000..);
    let serving =
        routes.map(|((key, route), picked)| (key.clone(), route.ports.or(Some(Ports::single(picked))))).collect();
    let hostnames: BTreeSet<String> = tunnel.hostnames().into_iter().map(String::from).collect();
    deployment(
        agent,
        &Workload { table: &tunnel.table, serving, hostnames: &hostnames, restarts: 0 },
        "token",
        &Defaults::default(),
    )
    .0
}
