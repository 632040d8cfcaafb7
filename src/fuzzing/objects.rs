//! Whole objects: decoded, planned and rendered.

use std::sync::{Arc, LazyLock};

use serde_json::{Value, json};

use crate::{
    api::Kind,
    backend::{self, invariants::assert_one_line},
    cluster::{GatewayApi, Mirror},
    lint,
    plan::{Plan, Settings, Snapshot, plan},
    webhook::{Admission, Phase, Reviewer},
};

/// The input is lines of `key=value`, which become annotations on one object of each kind.
///
/// A key with no slash is ours. `class` is the Service's `loadBalancerClass`.
pub fn annotations(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let (classes, pairs): (Vec<_>, Vec<_>) =
        text.lines().filter_map(|line| line.split_once('=')).partition(|(key, _)| *key == "class");
    let whole = |key: &str| if key.contains('/') { key.into() } else { format!("towonel.io/{key}") };
    let annotations: Value = pairs.into_iter().map(|(key, value)| (whole(key), json!(value))).collect();
    let mut object = json!({
        "metadata": {"namespace": "web", "name": "shop", "annotations": annotations},
        "spec": {
            "ports": [{"name": "a", "port": 443}, {"name": "b", "port": 7777, "protocol": "UDP"}],
            "listeners": [{"name": "https", "protocol": "HTTPS", "port": 443, "hostname": "*.example.com"}],
            "hostnames": ["shop.example.com"],
            "parentRefs": [{"name": "shop"}],
        },
    });
    if let Some((_, class)) = classes.first() {
        (object["spec"]["type"], object["spec"]["loadBalancerClass"]) = (json!("LoadBalancer"), json!(class));
    }
    let annotated = [Kind::Service, Kind::Gateway, Kind::HttpRoute, Kind::IngressClass, tunnel_kind()];
    // Each kind of tunnel finds its own fields here.
    let tunnel = json!({
        "metadata": {"namespace": "web", "name": "shop"},
        "spec": {
            "servers": [{"name": "main", "host": "frps.example.com", "tokenSecretRef": {"name": "token"}}],
            "accountId": "0123456789abcdef0123456789abcdef",
            "url": "https://hs.example.com",
            "user": "cluster",
            "vipSubnetId": "5f0c6a3e-8a54-4b8e-9d1c-2f6f7b1e0a11",
        },
    });
    let others = backend::rules().kinds.iter().filter(|kind| kind.is_tunnel() && **kind != tunnel_kind());
    let objects = others.map(|kind| (*kind, tunnel.clone())).chain(annotated.map(|kind| (kind, object.clone())));
    let plan = plan_of(objects);
    check_plan(&plan);
    let routes = plan.tunnels.values().flat_map(|tunnel| tunnel.table.routes.values());
    let mut sources = routes.flat_map(|route| route.sources()).filter(|source| !source.kind.is_tunnel());
    assert!(sources.all(|source| !plan.outcomes[source].request.report.is_invalid()));
}

/// The input is the YAML of a cluster's objects, which need no `apiVersion`.
pub fn resources(input: &[u8]) {
    let Ok(documents) = lint::objects_in(&String::from_utf8_lossy(input)) else { return };
    let (backends, mut snapshot) = (backend::rules(), Snapshot::default());
    for document in documents {
        let Some(kind) = document["kind"].as_str().and_then(|name| Kind::named(name, &backends.kinds)) else {
            continue;
        };
        let json = document.to_string();
        let object = backends.decode(kind, &json).map_or_else(|error| backends.salvage(kind, &json, error), Some);
        object.into_iter().for_each(|object| _ = snapshot.insert(object));
    }
    check_plan(&plan(&snapshot, &Settings::default(), backends));
}

fn check_plan(plan: &Plan) {
    plan.findings().for_each(assert_one_line);
    // A tunnel that cannot be read keeps whatever its status records.
    let is_readable = |id| plan.snapshot().tunnel(id).is_some_and(|tunnel| tunnel.spec_error.is_none());
    for (id, tunnel) in plan.tunnels.iter().filter(|(id, _)| is_readable(id)) {
        for (key, route) in &tunnel.table.routes {
            assert!(route.origin().not_local().is_ok(), "{route:?}");
            assert!(tunnel.profile.carries.takes_route(key), "{id} cannot carry {key}");
        }
    }
    backend::INVARIANTS.iter().for_each(|backend| (backend.rendered)(plan));
}

pub fn review(input: &[u8]) {
    static ADMISSION: LazyLock<Admission> = LazyLock::new(|| {
        admission(plan_of([(tunnel_kind(), json!({"metadata": {"namespace": "net", "name": "edge"}}))]))
    });
    for phase in [Phase::Validate, Phase::Mutate] {
        if let Ok(answer) = ADMISSION.review(phase, input) {
            let response = &serde_json::from_slice::<Value>(&answer).expect("an answer is JSON")["response"];
            assert!(response["uid"].is_string());
            assert!(if phase == Phase::Mutate { response["allowed"] == true } else { response["patch"].is_null() });
        }
    }
}

fn tunnel_kind() -> Kind {
    Kind::Tunnel(backend::rules().of(None).carries().kind)
}

fn plan_of(objects: impl IntoIterator<Item = (Kind, Value)>) -> Plan {
    let mut snapshot = Snapshot::default();
    for (kind, object) in objects {
        snapshot.insert(backend::rules().decode(kind, &object.to_string()).expect("the object is well formed"));
    }
    plan(&snapshot, &Settings::default(), backend::rules())
}

pub(crate) fn admission(plan: Plan) -> Admission {
    Admission { mirror: Arc::new(Mirror::holding(plan, GatewayApi::Off)), overrides: Default::default() }
}
