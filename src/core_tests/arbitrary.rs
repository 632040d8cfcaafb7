//! Objects for properties. They are drawn from small pools, so that they collide often.

use std::collections::BTreeMap;

use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};

use super::{decode, plan_of};
use crate::{
    model::{Ports, Record},
    plan::{Plan, TunnelPlan},
};

pub const HOSTNAMES: &[&str] = &["a.example.com", "b.example.com", "*.example.com", "A.Example.com"];
const ORIGINS: &[&str] = &["one:443", "two.net.svc:443", "two.net.svc.cluster.local:443"];
const PINS: &[u16] = &[7000, 7001, 7002];

pub fn metadata(keys: impl Strategy<Value = Vec<(&'static str, String)>>) -> impl Strategy<Value = Value> {
    (select(&["net", "web"][..]), select(&["x", "y", "z"][..]), 0..3, keys).prop_map(|(namespace, name, age, keys)| {
        let annotations: Value = keys.into_iter().map(|(key, value)| (format!("towonel.io/{key}"), json!(value))).collect();
        json!({"namespace": namespace, "name": name, "creationTimestamp": format!("202{age}-01-01T00:00:00Z"), "annotations": annotations})
    })
}

/// Each key is present with the given chance in ten, and has one of its values.
pub fn keys(
    choices: &[(&'static str, u32, &'static [&'static str])],
) -> impl Strategy<Value = Vec<(&'static str, String)>> + use<> {
    let each = |&(key, chance, values): &(_, u32, &'static [&'static str])| {
        // proptest takes no certainty.
        let chance = (f64::from(chance) / 10.0).min(0.9999);
        prop::option::weighted(chance, select(values).prop_map(move |value| (key, value.to_owned())))
    };
    choices.iter().map(each).collect::<Vec<_>>().prop_map(|keys| keys.into_iter().flatten().collect())
}

pub fn service() -> impl Strategy<Value = Value> {
    const OPT_IN: (&str, u32, &[&str]) = ("tunnel", 9, &["true", "true", " Yes ", "true", "false", "maybe"]);
    const NUMBERS: &[&str] = &["7000", "7001", "7002"];
    let plain = keys(&[
        OPT_IN,
        ("hostname", 9, HOSTNAMES),
        ("origin", 5, ORIGINS),
        ("proxy-protocol", 3, &["none"]),
        ("agent-ref", 1, &["x"]),
    ]);
    let scoped = keys(&[
        OPT_IN,
        ("game.tcp", 9, &["true", "true", "false"]),
        ("game.public-port", 5, NUMBERS),
        ("voice.udp", 5, &["true"]),
        ("voice.public-port", 3, NUMBERS),
        ("udp-range", 2, &["7000-7001", "7001-7005"]),
    ]);
    let ports = json!([{"name": "game", "port": 443}, {"name": "voice", "port": 53, "protocol": "UDP"}]);
    metadata(prop_oneof![plain, scoped])
        .prop_map(move |metadata| json!({"kind": "Service", "metadata": metadata, "spec": {"ports": ports}}))
}

pub fn agent() -> impl Strategy<Value = Value> {
    let https = (select(HOSTNAMES), select(ORIGINS))
        .prop_map(|(hostname, origin)| json!({"hostname": hostname, "origin": origin}));
    let port = || {
        (select(&["game", "voice", "a.example.com"][..]), select(ORIGINS), prop::option::of(select(PINS)))
            .prop_map(|(name, origin, pin)| json!({"name": name, "origin": origin, "preferredPort": pin}))
    };
    (metadata(keys(&[])), vec(https, 0..2), vec(port(), 0..3), vec(port(), 0..2)).prop_map(|(metadata, services, tcp, udp)| {
        let spec = json!({"tunnelRef": {"namespace": "net", "name": "edge"}, "services": services, "tcp": tcp, "udp": udp});
        json!({"kind": "TowonelAgent", "metadata": metadata, "spec": spec})
    })
}

pub fn gateway() -> impl Strategy<Value = Value> {
    let keys = keys(&[
        ("tunnel", 3, &["true", "false"]),
        ("gateway-service", 9, &["one:443", "net/two:443"]),
        ("auto-routes", 6, &["true", "false"]),
        ("auto-routes-namespaces", 5, &["all", "web"]),
    ]);
    let listener =
        json!({"protocol": "HTTPS", "hostname": "*.example.com", "allowedRoutes": {"namespaces": {"from": "All"}}});
    metadata(keys)
        .prop_map(move |metadata| json!({"kind": "Gateway", "metadata": metadata, "spec": {"listeners": [listener]}}))
}

pub fn route() -> impl Strategy<Value = Value> {
    let parent = (select(&["net", "web"][..]), select(&["x", "y", "z"][..]))
        .prop_map(|(namespace, name)| json!({"namespace": namespace, "name": name}));
    (metadata(keys(&[("tunnel", 4, &["true", "false"])])), vec(select(HOSTNAMES), 0..3), vec(parent, 1..4)).prop_map(
        |(metadata, hostnames, parents)| json!({"kind": "HTTPRoute", "metadata": metadata, "spec": {"hostnames": hostnames, "parentRefs": parents}}),
    )
}

pub fn any_source() -> impl Strategy<Value = Value> {
    prop_oneof![4 => service(), 2 => agent(), 2 => gateway(), 2 => route()]
}

/// Sources with distinct names.
pub fn sources() -> impl Strategy<Value = Vec<Value>> {
    vec(any_source(), 0..16).prop_map(|objects| {
        objects
            .into_iter()
            .map(|object| (decode(&object).reference(), object))
            .collect::<BTreeMap<_, _>>()
            .into_values()
            .collect()
    })
}

pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// On the one tunnel `net/edge`.
pub fn plan_with(sources: &[Value], record: &[Record]) -> Plan {
    plan_of(&[sources, &[edge_with(record)]].concat())
}

pub fn edge_with(record: &[Record]) -> Value {
    json!({"kind": "TowonelTunnel", "metadata": {"namespace": "net", "name": "edge"}, "status": {"routes": record}})
}

pub fn tunnel(plan: &Plan) -> &TunnelPlan {
    plan.tunnels.values().next().unwrap()
}

pub fn record(tunnel: &TunnelPlan) -> Vec<Record> {
    tunnel.table.routes.values().map(|route| route.record()).chain(tunnel.table.held.values().cloned()).collect()
}

/// The record after the remote side has picked ports, some of them numbers that a newcomer may pin.
pub fn record_with_picks(tunnel: &TunnelPlan) -> Vec<Record> {
    let mut record = record(tunnel);
    for index in 0..record.len() {
        let key = &record[index].key;
        let taken = || record.iter().filter(|it| it.key.protocol() == key.protocol()).flat_map(|it| it.ports);
        let is_free = |port: &u16| taken().flat_map(Ports::numbers).all(|number| number != *port);
        let picked = (7002..).find(is_free).filter(|_| key.is_port()).map(Ports::single);
        record[index].ports = record[index].ports.or(picked);
    }
    record
}
