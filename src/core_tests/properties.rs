//! What holds for any cluster. Objects are drawn from small pools, so that they collide often.

use std::collections::BTreeMap;

use base64::Engine;
use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};

use super::{decode, deployment_for, kind_of, plan_of};
use crate::{
    api::{Agent, Kind, Protocol, RouteStatus},
    fuzzing::admission,
    plan::{Plan, TunnelPlan},
    source::value,
    webhook::{Phase, Reviewer},
};

const HOSTNAMES: &[&str] = &["a.example.com", "b.example.com", "*.example.com", "A.Example.com"];
const ORIGINS: &[&str] = &["one:443", "two.net.svc:443", "two.net.svc.cluster.local:443"];
const PINS: &[u16] = &[7000, 7001, 7002];

fn metadata(keys: impl Strategy<Value = Vec<(&'static str, String)>>) -> impl Strategy<Value = Value> {
    (select(&["net", "web"][..]), select(&["x", "y", "z"][..]), 0..3, keys).prop_map(|(namespace, name, age, keys)| {
        let annotations: Value = keys.into_iter().map(|(key, value)| (format!("towonel.io/{key}"), json!(value))).collect();
        json!({"namespace": namespace, "name": name, "creationTimestamp": format!("202{age}-01-01T00:00:00Z"), "annotations": annotations})
    })
}

/// Each key is present with the given chance in ten, and has one of its values.
fn keys(
    choices: &[(&'static str, u32, &'static [&'static str])],
) -> impl Strategy<Value = Vec<(&'static str, String)>> + use<> {
    let each = |&(key, chance, values): &(_, u32, &'static [&'static str])| {
        prop::option::weighted(f64::from(chance) / 10.0, select(values).prop_map(move |value| (key, value.to_owned())))
    };
    choices.iter().map(each).collect::<Vec<_>>().prop_map(|keys| keys.into_iter().flatten().collect())
}

fn service() -> impl Strategy<Value = Value> {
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

fn agent() -> impl Strategy<Value = Value> {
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

fn gateway() -> impl Strategy<Value = Value> {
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

fn route() -> impl Strategy<Value = Value> {
    let parent = (select(&["net", "web"][..]), select(&["x", "y", "z"][..]))
        .prop_map(|(namespace, name)| json!({"namespace": namespace, "name": name}));
    (metadata(keys(&[("tunnel", 4, &["true", "false"])])), vec(select(HOSTNAMES), 0..3), vec(parent, 1..4)).prop_map(
        |(metadata, hostnames, parents)| json!({"kind": "HTTPRoute", "metadata": metadata, "spec": {"hostnames": hostnames, "parentRefs": parents}}),
    )
}

pub(super) fn any_source() -> impl Strategy<Value = Value> {
    prop_oneof![4 => service(), 2 => agent(), 2 => gateway(), 2 => route()]
}

/// Sources with distinct names.
fn sources() -> impl Strategy<Value = Vec<Value>> {
    vec(any_source(), 0..16).prop_map(|objects| {
        objects
            .into_iter()
            .map(|object| (decode(&object).reference(), object))
            .collect::<BTreeMap<_, _>>()
            .into_values()
            .collect()
    })
}

fn plan_with(sources: &[Value], record: &[RouteStatus]) -> Plan {
    let tunnel = json!({"kind": "TowonelTunnel", "metadata": {"namespace": "net", "name": "edge"}, "status": {"routes": record}});
    plan_of(&[sources, &[tunnel]].concat())
}

fn tunnel(plan: &Plan) -> &TunnelPlan {
    plan.tunnels.values().next().unwrap()
}

fn record(plan: &Plan) -> Vec<RouteStatus> {
    let table = &tunnel(plan).table;
    table.routes.values().map(|route| route.status()).chain(table.held.values().cloned()).collect()
}

/// The record after a hub has picked ports, some of them numbers that a newcomer may pin.
fn record_with_picks(plan: &Plan) -> Vec<RouteStatus> {
    let mut record = record(plan);
    for index in 0..record.len() {
        let protocol = record[index].protocol;
        let is_free = |port: &u16| {
            record.iter().all(|it| {
                it.protocol != protocol
                    || it.port.is_none_or(|first| !(first..=it.port_end.unwrap_or(first)).contains(port))
            })
        };
        let picked = (7002..).find(is_free).filter(|_| protocol != Protocol::Https);
        record[index].port = record[index].port.or(picked);
    }
    record
}

/// The object as the mutating webhook leaves it.
fn mutate(reviewer: &impl Reviewer, object: &Value, old: Option<&Value>) -> Value {
    let kind = json!({"group": kind_of(object).group(), "kind": object["kind"]});
    let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {"uid": "1", "kind": kind, "object": object, "oldObject": old}});
    let answer: Value =
        serde_json::from_slice(&reviewer.review(Phase::Mutate, review.to_string().as_bytes()).unwrap()).unwrap();
    let mut patched = object.clone();
    if let Some(patch) = answer["response"]["patch"].as_str() {
        let patch: json_patch::Patch =
            serde_json::from_slice(&base64::engine::general_purpose::STANDARD.decode(patch).unwrap()).unwrap();
        json_patch::patch(&mut patched, &patch).unwrap();
    }
    patched
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_order_of_objects_does_not_matter((listed, shuffled) in sources().prop_flat_map(|sources| (Just(sources.clone()), Just(sources).prop_shuffle()))) {
        let (first, second) = (plan_with(&listed, &[]), plan_with(&shuffled, &[]));
        prop_assert_eq!(&tunnel(&first).table, &tunnel(&second).table);
        prop_assert_eq!(first.outcomes, second.outcomes);
    }

    #[test]
    fn planning_on_its_own_output_changes_nothing(before in sources(), after in sources()) {
        let first = plan_with(&after, &record_with_picks(&plan_with(&before, &[])));
        let second = plan_with(&after, &record(&first));
        prop_assert_eq!(record(&first), record(&second));
        prop_assert_eq!(tunnel(&first).fingerprint(), tunnel(&second).fingerprint());
    }

    #[test]
    fn a_newcomer_takes_nothing_from_a_holder(settled in sources(), mut newcomer in prop_oneof![service(), agent()]) {
        let held = record_with_picks(&plan_with(&settled, &[]));
        newcomer["metadata"]["name"] = json!("older");
        newcomer["metadata"]["creationTimestamp"] = json!("2000-01-01T00:00:00Z");
        let now = record(&plan_with(&[&settled[..], &[newcomer]].concat(), &held));
        for route in &held {
            let is_kept = |it: &RouteStatus| (it.protocol, it.key(), it.sources.first()) == (route.protocol, route.key(), route.sources.first()) && it.same_route(route);
            prop_assert!(now.iter().any(is_kept), "{route:?} is not in {now:#?}");
        }
    }

    #[test]
    fn a_review_agrees_with_the_plan(sources in sources()) {
        let plan = plan_with(&sources, &record(&plan_with(&sources, &[])));
        for object in sources.iter().map(decode) {
            let keys = |claims: &[crate::source::Claim]| claims.iter().map(|claim| claim.entry.key.clone()).collect::<std::collections::BTreeSet<_>>();
            let planned = plan.outcomes.get(&object.reference()).map(|outcome| keys(&outcome.claims)).unwrap_or_default();
            prop_assert_eq!(keys(&plan.review(&object).claims), planned, "{}", object.reference());
        }
    }

    #[test]
    fn mutating_twice_equals_mutating_once(sources in sources()) {
        let reviewer = admission(plan_with(&sources, &[]));
        for object in &sources {
            let once = mutate(&reviewer, object, None);
            prop_assert_eq!(&mutate(&reviewer, &once, None), &once);
            // What a `kubectl replace` of the original file sends.
            prop_assert_eq!(&mutate(&reviewer, object, Some(&once)), &once);
            prop_assert!(decode(&once).same_inputs(&decode(object)));
        }
    }

    #[test]
    fn every_agent_gets_a_configuration_that_it_accepts(before in sources(), after in sources()) {
        let plan = plan_with(&after, &record_with_picks(&plan_with(&before, &[])));
        for agent in tunnel(&plan).agents.all().map(|agent| &**agent).chain([&Agent::default()]) {
            let pod = deployment_for(agent, tunnel(&plan)).spec.unwrap().template.spec.unwrap();
            let variables = pod.containers[0].env.iter().flatten();
            let env = variables.map(|variable| (variable.name.clone(), variable.value.clone().unwrap_or("token".into()))).collect();
            prop_assert_eq!(towonel_sandbox::towonel::AgentConfig::from_env(&env).err().map(|error| error.to_string()), None);
        }
    }

    #[test]
    fn a_faulty_source_changes_no_others_routes(others in sources(), mut faulty in prop_oneof![service(), agent(), gateway(), route()]) {
        faulty["metadata"]["name"] = json!("faulty");
        faulty["metadata"]["annotations"]["towonel.io/misspelt"] = json!("true");
        prop_assert_eq!(record(&plan_with(&[&others[..], &[faulty]].concat(), &[])), record(&plan_with(&others, &[])));
    }

    #[test]
    fn nothing_is_public_without_an_opt_in(sources in sources()) {
        let plan = plan_with(&sources, &[]);
        let switch = |object: &Value, key: &str| object["metadata"]["annotations"][format!("towonel.io/{key}")].as_str().map(|text| value::boolean(text) == Ok(true));
        for source in tunnel(&plan).table.routes.values().flat_map(|route| route.sources()) {
            let object = sources.iter().find(|object| decode(object).reference() == *source).unwrap();
            let selects = |gateway: &Value| {
                let (meta, others) = (&gateway["metadata"], &gateway["metadata"]["annotations"]["towonel.io/auto-routes-namespaces"]);
                let is_parent = object["spec"]["parentRefs"].as_array().into_iter().flatten().any(|it| it["name"] == meta["name"] && it["namespace"] == meta["namespace"]);
                is_parent && switch(gateway, "auto-routes") == Some(true) && (meta["namespace"] == *source.namespace || others == "all" || *others == *source.namespace)
            };
            prop_assert!(source.kind == Kind::Agent || switch(object, "tunnel").unwrap_or_else(|| sources.iter().any(selects)), "{source}");
        }
    }
}
