//! What holds among several tunnels with policies, whatever a namespace with no rule writes.

use std::collections::BTreeSet;

use proptest::{
    collection::vec,
    prelude::*,
    sample::{select, subsequence},
};
use serde_json::{Value, json};

use super::{
    arbitrary::{any_source, seeded},
    decode, snapshot_of,
};
use crate::{
    api::NamespacedName,
    backend::{
        self,
        towonel::tests::{agents_with_token, default_agent_name},
    },
    plan::{DefaultPolicy, Plan, Settings, plan},
};

const HOSTILE: &str = "red";
const TUNNELS: [(&str, &str); 3] = [("net", "edge"), ("net", "spare"), ("web", "own")];

/// A policy never names the hostile namespace, but may be absent under `same-namespace`.
fn tunnels() -> impl Strategy<Value = Vec<Value>> {
    let rule = (subsequence(&["net", "web", "proxies"], 1..=3), select(&["*", "a.example.com"][..]), any::<[bool; 2]>())
        .prop_map(|(namespaces, hostname, [origin, agents])| {
            json!({"namespaces": namespaces, "hostnames": [hostname], "ports": ["*"], "allowOrigin": origin, "allowAgents": agents})
        });
    let each = TUNNELS.map(|(namespace, name)| {
        (prop::option::weighted(0.9, vec(rule.clone(), 0..3)), any::<[bool; 2]>()).prop_map(
            move |(policy, [default, is_inherited])| {
                let status = if is_inherited { json!({"inviteId": "from-go"}) } else { json!({}) };
                json!({"kind": "TowonelTunnel", "metadata": {"namespace": namespace, "name": name},
                "spec": {"policy": policy, "default": default}, "status": status})
            },
        )
    });
    each.prop_flat_map(|tunnels| subsequence(tunnels.to_vec(), 1..=3))
}

/// An agent with every mark of the one that we generate.
fn marked_agent(namespace: impl Strategy<Value = &'static str>) -> impl Strategy<Value = Value> {
    (namespace, select(&TUNNELS[..])).prop_map(|(namespace, (home, tunnel))| {
        json!({"kind": "TowonelAgent",
            "metadata": {"namespace": namespace, "name": default_agent_name(&NamespacedName::new(home, tunnel)),
                "labels": {"app.kubernetes.io/managed-by": "towonel-operator"},
                "annotations": {"towonel.io/auto-created": "true"}},
            "spec": {"tunnelRef": {"namespace": home, "name": tunnel}, "tcp": [{"name": "game", "origin": "one:443"}]}})
    })
}

/// A Service with the labels of the proxy of Gateway `net/auto`.
fn labelled_proxy(namespace: &str) -> Value {
    let labels = json!({"gateway.envoyproxy.io/owning-gateway-namespace": "net", "gateway.envoyproxy.io/owning-gateway-name": "auto"});
    json!({"kind": "Service", "metadata": {"namespace": namespace, "name": "envoy", "labels": labels},
        "spec": {"selector": {"app": "envoy"}, "ports": [{"port": 443}]}})
}

pub(super) fn honest_objects() -> impl Strategy<Value = Vec<Value>> {
    let listener = json!({"protocol": "HTTPS", "port": 443, "allowedRoutes": {"namespaces": {"from": "All"}}});
    let fixed = [
        labelled_proxy("proxies"),
        json!({"kind": "Gateway", "spec": {"listeners": [listener]},
            "metadata": {"namespace": "net", "name": "auto", "annotations": {"towonel.io/gateway-service": "auto"}}}),
        json!({"kind": "HTTPRoute", "spec": {"hostnames": ["c.example.com"], "parentRefs": [{"name": "auto"}]},
            "metadata": {"namespace": "net", "name": "proxied", "annotations": {"towonel.io/tunnel": "true"}}}),
    ];
    let other = prop_oneof![6 => any_source(), 1 => marked_agent(select(&["net", "web"][..]))];
    (tunnels(), vec(other, 0..10)).prop_map(move |(tunnels, others)| [&tunnels[..], &others, &fixed].concat())
}

pub(super) fn hostile_objects() -> impl Strategy<Value = Vec<Value>> {
    let source = (any_source(), prop::option::of(select(&TUNNELS[..]))).prop_map(|(mut source, tunnel)| {
        source["metadata"]["namespace"] = json!(HOSTILE);
        source["metadata"]["creationTimestamp"] = json!("2000-01-01T00:00:00Z");
        if let Some((namespace, name)) = tunnel.filter(|_| source["kind"] != "TowonelAgent") {
            source["metadata"]["annotations"]["towonel.io/tunnel-ref"] = json!(format!("{namespace}/{name}"));
        }
        source
    });
    let own_tunnel = any::<[bool; 2]>().prop_map(|[default, invites_all]| {
        let all = json!({"namespaces": ["*"], "hostnames": ["*"], "ports": ["*"], "allowOrigin": true});
        json!({"kind": "TowonelTunnel", "spec": {"policy": Vec::from_iter(invites_all.then_some(all)), "default": default},
            "metadata": {"namespace": HOSTILE, "name": "theirs", "creationTimestamp": "2000-01-01T00:00:00Z"}})
    });
    vec(
        prop_oneof![3 => source, 2 => marked_agent(Just(HOSTILE)), 1 => Just(labelled_proxy(HOSTILE)), 1 => own_tunnel],
        1..8,
    )
}

fn plan_beside(operator: &str, objects: &[Value]) -> Plan {
    let settings = Settings {
        default_policy: DefaultPolicy::SameNamespace,
        operator_namespace: Some(operator.into()),
        ..Settings::default()
    };
    plan(&snapshot_of(objects), &settings, backend::rules())
}

/// Read from the manifest, not from our own parser.
fn allows_agents(tunnel: &Value, namespace: &str) -> bool {
    let grants = |rule: &Value| {
        rule["allowAgents"] == true && rule["namespaces"].as_array().unwrap().contains(&json!(namespace))
    };
    tunnel["metadata"]["namespace"] == namespace
        || tunnel["spec"]["policy"].as_array().is_some_and(|it| it.iter().any(grants))
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_token_goes_only_where_the_policy_allows(honest in honest_objects(), hostile in hostile_objects()) {
        let objects = [honest, hostile].concat();
        let plan = plan_beside("net", &objects);
        for id in plan.tunnels.keys() {
            let tunnel = objects.iter().rfind(|it| it["kind"] == "TowonelTunnel" && decode(it).meta().id == id.id()).unwrap();
            let naming_it = plan.snapshot().companions().filter(|agent| agent.tunnel.as_ref() == Some(id));
            let allowed: BTreeSet<_> = naming_it.map(|it| it.meta.id.clone()).filter(|it| allows_agents(tunnel, &it.namespace)).collect();
            prop_assert_eq!(agents_with_token(&plan, id), allowed);
        }
    }

    #[test]
    fn a_refused_namespace_changes_nobody_elses_routes(honest in honest_objects(), mut hostile in hostile_objects(), operator in select(&["net", "system"][..])) {
        // Only a tunnel beside the operator can be told from a stranger's that invites everyone.
        if !honest.iter().any(|it| it["kind"] == "TowonelTunnel" && it["metadata"]["namespace"] == operator) {
            hostile.retain(|it| it["spec"]["policy"].as_array().is_none_or(Vec::is_empty));
        }
        let (calm, attacked) = (plan_beside(operator, &honest), plan_beside(operator, &[honest, hostile].concat()));
        let theirs = attacked.tunnels.iter().filter(|(id, _)| *id.namespace == *HOSTILE).flat_map(|(_, it)| it.table.routes.values());
        prop_assert_eq!(theirs.flat_map(|route| route.sources()).find(|source| *source.namespace != *HOSTILE), None);
        for (id, before) in &calm.tunnels {
            let after = &attacked.tunnels[id];
            let routes = |work: &crate::plan::TunnelPlan| work.table.routes.values().map(|it| it.record()).collect::<Vec<_>>();
            prop_assert_eq!(routes(before), routes(after));
            // Nor when they get them: this is what makes a pass wait.
            prop_assert_eq!(before.fingerprint, after.fingerprint);
            prop_assert_eq!(calm.withdrawing.get(id), attacked.withdrawing.get(id));
        }
    }
}
