//! Tests of `source`, `plan` and `render` together: objects in, and what would be published out.

pub mod arbitrary;
pub mod golden;
mod incremental;
mod kinds;
mod properties;
mod second_kind;
mod tenants;
mod values;
mod wording;

use serde_json::{Value, json};

use crate::{
    api::{Kind, NamespacedName},
    backend,
    finding::Code,
    model::{Object, Ports, Record, RouteKey},
    plan::{Plan, Settings, Snapshot, Table, plan},
};

/// Test objects leave out `apiVersion`.
fn kind_of(object: &Value) -> Kind {
    let kind = object["kind"]
        .as_str()
        .and_then(|name| [second_kind::both(), backend::rules()].iter().find_map(|it| Kind::named(name, &it.kinds)));
    kind.unwrap_or_else(|| panic!("no such kind in {object}"))
}

pub fn decode(object: &Value) -> Object {
    let kind = kind_of(object);
    let backends = if backend::rules().kinds.contains(&kind) { backend::rules() } else { second_kind::both() };
    let decoded = backends.decode(kind, &object.to_string());
    decoded.unwrap_or_else(|error| panic!("{error} in {object}"))
}

fn snapshot_of(objects: &[Value]) -> Snapshot {
    let mut snapshot = Snapshot::default();
    for object in objects {
        snapshot.insert(decode(object));
    }
    snapshot
}

pub fn plan_of(objects: &[Value]) -> Plan {
    plan(&snapshot_of(objects), &Settings::default(), backend::rules())
}

pub fn documents(yaml: &str) -> Vec<Value> {
    towonel_sandbox::documents(yaml).unwrap()
}

/// From `NAME PROTOCOL PORT ORIGIN [STATE [REASON]]`, with `-` for no port. Its source is agent `web/own`.
pub fn record(text: &str) -> Record {
    let words: Vec<_> = text.split(' ').collect();
    let source = Kind::named("TowonelAgent", &backend::rules().kinds).unwrap();
    Record {
        ports: words[2].parse().ok().map(Ports::single),
        origin: words[3].into(),
        sources: vec![NamespacedName::new("web", "own").of_kind(source)],
        state: serde_json::from_value(json!(words.get(4).unwrap_or(&"Pending"))).unwrap(),
        reason: words.get(5).map(|code| code.parse::<Code>().unwrap()),
        ..Record::new(RouteKey::recorded(serde_json::from_value(json!(words[1])).unwrap(), words[0]))
    }
}

/// The table of a tunnel whose one source asks for these [records](record).
pub fn table_of(records: &[&str]) -> Table {
    let mut spec = json!({"tunnelRef": {"name": "edge"}, "services": [], "tcp": [], "udp": []});
    for it in records.iter().copied().map(record) {
        let (list, entry) = match it.key.is_port() {
            true => (
                it.key.protocol().as_str(),
                json!({"name": it.key.name(), "origin": it.origin, "preferredPort": it.port()}),
            ),
            false => ("services", json!({"hostname": it.key.name(), "origin": it.origin})),
        };
        spec[list].as_array_mut().unwrap().push(entry);
    }
    let plan = plan_of(&[
        json!({"kind": "TowonelTunnel", "metadata": {"namespace": "web", "name": "edge"}}),
        json!({"kind": "TowonelAgent", "metadata": {"namespace": "web", "name": "own"}, "spec": spec}),
    ]);
    let table = plan.tunnels.values().next().unwrap().table.clone();
    assert_eq!(table.routes.len(), records.len(), "{:?}", plan.findings().collect::<Vec<_>>());
    table
}
