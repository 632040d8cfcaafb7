//! A plan that is kept current equals one that is made afresh, and costs only what a change affects.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
};
use serde_json::{Value, json};

use super::{
    arbitrary::{HOSTNAMES, any_source, keys, metadata, record_with_picks, seeded},
    decode, documents, second_kind,
    tenants::{honest_objects, hostile_objects},
};
use crate::{
    api::ObjectRef,
    plan::{DefaultPolicy, Plan, Planner, Settings, Snapshot, Update, plan},
};

#[derive(Clone, Debug)]
enum Edit {
    Store(Value),
    Delete(Index),
    StartDeleting(Index),
    MakeUnreadable(Index),
    /// A pass writes a tunnel's table into its status.
    Record(Index),
    /// A tunnel has the status of an earlier operator, so its record comes from its agents.
    Inherit(Index),
}

struct World {
    objects: BTreeMap<ObjectRef, Value>,
    snapshot: Snapshot,
    planner: Planner,
}

impl World {
    fn new(settings: &Settings) -> World {
        let planner = Planner::new(settings, second_kind::both());
        World { objects: BTreeMap::new(), snapshot: Snapshot::default(), planner }
    }

    fn apply(&mut self, edits: impl IntoIterator<Item = Edit>) -> Update {
        let changed: Vec<_> = edits.into_iter().filter_map(|edit| self.edit(edit)).collect();
        self.planner.update(self.snapshot.clone(), &changed)
    }

    fn edit(&mut self, edit: Edit) -> Option<ObjectRef> {
        let pick = |index: Index| self.objects.iter().nth(index.index(self.objects.len().max(1)));
        let object = match edit {
            Edit::Store(object) => object,
            Edit::Delete(index) => {
                let reference = pick(index)?.0.clone();
                self.objects.remove(&reference);
                self.snapshot.remove(&reference);
                return Some(reference);
            }
            Edit::MakeUnreadable(index) => {
                // As after a restart, when no earlier version is known.
                let reference = pick(index)?.0.clone();
                self.snapshot.remove(&reference);
                self.snapshot.insert_unreadable(reference.clone());
                return Some(reference);
            }
            Edit::StartDeleting(index) => {
                let mut object = pick(index)?.1.clone();
                object["metadata"]["deletionTimestamp"] = json!("2030-01-01T00:00:00Z");
                object
            }
            Edit::Inherit(index) => {
                let tunnels: Vec<_> = self.objects.values().filter(|it| it["kind"] == "TowonelTunnel").collect();
                let mut object = (*tunnels.get(index.index(tunnels.len().max(1)))?).clone();
                object["status"] = json!({"inviteId": "old"});
                object
            }
            Edit::Record(index) => {
                let tunnels = &self.planner.plan().tunnels;
                let (id, planned) = tunnels.iter().nth(index.index(tunnels.size().max(1)))?;
                let mut object = self.objects.get(&id.reference())?.clone();
                object["status"] =
                    json!({"routes": record_with_picks(planned), "authorizedHostnames": planned.hostnames()});
                object
            }
        };
        let decoded = decode(&object);
        let reference = decoded.reference();
        self.snapshot.insert(decoded);
        self.objects.insert(reference.clone(), object);
        Some(reference)
    }
}

/// What the other generators leave out: a second kind, Ingresses, Namespaces, proxies, ListenerSets and their routes.
fn surroundings() -> impl Strategy<Value = Value> {
    let namespace = || select(&["net", "web"][..]);
    let tunnel = (select(&["WebTunnel", "TowonelTunnel"][..]), namespace(), select(&["edge", "own"][..]), any::<bool>())
        .prop_map(|(kind, namespace, name, default)| {
            json!({"kind": kind, "metadata": {"namespace": namespace, "name": name}, "spec": {"default": default}})
        });
    let labelled = (namespace(), any::<bool>()).prop_map(
        |(name, is_open)| json!({"kind": "Namespace", "metadata": {"name": name, "labels": {"open": is_open.to_string()}}}),
    );
    let front = || keys(&[("gateway-service", 8, &["auto", "net/x:443", "net/y"]), ("tunnel-kind", 3, &["web"])]);
    let gateway = (metadata(front()), prop::option::of(select(HOSTNAMES))).prop_map(|(metadata, hostname)| {
        let allowed = json!({"namespaces": {"from": "Selector", "selector": {"matchLabels": {"open": "true"}}}});
        let listener = json!({"protocol": "HTTPS", "port": 443, "hostname": hostname, "allowedRoutes": allowed});
        let listeners = json!([listener, {"protocol": "TCP", "port": 22, "allowedRoutes": allowed}]);
        let spec = json!({"gatewayClassName": "x", "listeners": listeners, "allowedListeners": allowed});
        json!({"kind": "Gateway", "metadata": metadata, "spec": spec})
    });
    let proxy = (metadata(keys(&[])), select(&["x", "y", "auto"][..])).prop_map(|(mut metadata, gateway)| {
        metadata["labels"] = match gateway {
            "auto" => json!({"gateway.envoyproxy.io/owning-gatewayclass": "x"}),
            _ => json!({"gateway.networking.k8s.io/gateway-name": gateway}),
        };
        json!({"kind": "Service", "metadata": metadata, "spec": {"selector": {"app": "proxy"}, "ports": [{"port": 443}]}})
    });
    let class = metadata(front()).prop_map(|mut metadata| {
        metadata.as_object_mut().unwrap().remove("namespace");
        json!({"kind": "IngressClass", "metadata": metadata})
    });
    let ingress = (metadata(keys(&[("tunnel", 8, &["true"])])), select(&["x", "y"][..]), select(HOSTNAMES)).prop_map(
        |(metadata, class, host)| {
            json!({"kind": "Ingress", "metadata": metadata, "spec": {"ingressClassName": class, "rules": [{"host": host}]}})
        },
    );
    let parent = || {
        (namespace(), select(&["x", "y"][..]))
            .prop_map(|(namespace, name)| json!({"namespace": namespace, "name": name}))
    };
    let set = (metadata(keys(&[])), parent(), select(HOSTNAMES)).prop_map(|(metadata, parent, hostname)| {
        let listener = json!({"protocol": "HTTPS", "port": 443, "hostname": hostname, "allowedRoutes": {"namespaces": {"from": "All"}}});
        json!({"kind": "ListenerSet", "metadata": metadata, "spec": {"parentRef": parent, "listeners": [listener]}})
    });
    let attached = select(&[("HTTPRoute", "ListenerSet"), ("TCPRoute", "Gateway")][..]);
    let route = (metadata(keys(&[("tunnel", 8, &["true", "false"])])), attached, parent(), select(HOSTNAMES)).prop_map(
        |(metadata, (kind, to), mut parent, hostname)| {
            parent["kind"] = json!(to);
            json!({"kind": kind, "metadata": metadata, "spec": {"parentRefs": [parent], "hostnames": [hostname]}})
        },
    );
    let redirected = (any_source(), select(&["net/edge", "web/own", "edge"][..]), any::<bool>());
    let redirected = redirected.prop_map(|(mut source, tunnel, is_web)| {
        if source["kind"] != "TowonelAgent" {
            source["metadata"]["annotations"]["towonel.io/tunnel-ref"] = json!(tunnel);
            source["metadata"]["annotations"]["towonel.io/tunnel-kind"] = json!(if is_web { "web" } else { "towonel" });
        }
        source
    });
    prop_oneof![2 => tunnel, 1 => labelled, 2 => gateway, 2 => proxy, 1 => class, 1 => ingress, 2 => set, 2 => route, 4 => redirected]
}

fn edit() -> impl Strategy<Value = Edit> {
    prop_oneof![
        4 => any_source().prop_map(Edit::Store),
        6 => surroundings().prop_map(Edit::Store),
        1 => (hostile_objects(), any::<Index>()).prop_map(|(all, which)| Edit::Store(which.get(&all).clone())),
        1 => (honest_objects(), any::<Index>()).prop_map(|(all, which)| Edit::Store(which.get(&all).clone())),
        2 => any::<Index>().prop_map(Edit::Delete),
        1 => any::<Index>().prop_map(Edit::StartDeleting),
        1 => any::<Index>().prop_map(Edit::MakeUnreadable),
        3 => any::<Index>().prop_map(Edit::Record),
        1 => any::<Index>().prop_map(Edit::Inherit),
    ]
}

/// What each route also makes reachable.
fn reach(plan: &Plan) -> Vec<String> {
    let routes =
        plan.tunnels.values().flat_map(|tunnel| tunnel.table.routes.values().map(move |route| (tunnel, route)));
    routes.map(|(tunnel, route)| format!("{:?} {:?}", plan.gateway_of(route), plan.reached_by(tunnel, route))).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn after_any_changes_the_kept_plan_equals_a_full_one(first in honest_objects(), steps in vec(vec(edit(), 1..3), 1..25), is_closed in prop::bool::weighted(0.2)) {
        let default_policy = if is_closed { DefaultPolicy::SameNamespace } else { DefaultPolicy::Open };
        let settings = Settings { default_policy, operator_namespace: Some("net".into()), ..Settings::default() };
        let mut world = World::new(&settings);
        for step in [first.into_iter().map(Edit::Store).collect()].into_iter().chain(steps) {
            let before = world.planner.plan().clone();
            let touched = world.apply(step).touched;
            let (kept, full) = (world.planner.plan(), plan(&world.snapshot, &settings, second_kind::both()));
            for object in kept.outcomes.keys().chain(full.outcomes.keys()).chain(before.outcomes.keys()) {
                prop_assert_eq!(kept.outcomes.get(object), full.outcomes.get(object));
                // The reconciler looks only at what is touched.
                prop_assert!(kept.outcomes.get(object) == before.outcomes.get(object) || touched.contains(object), "{object}");
            }
            for id in kept.tunnels.keys().chain(full.tunnels.keys()).chain(before.tunnels.keys()) {
                prop_assert_eq!(kept.tunnels.get(id), full.tunnels.get(id));
                prop_assert!(kept.tunnels.get(id) == before.tunnels.get(id) || touched.contains(&id.reference()), "{id}");
            }
            prop_assert_eq!(&kept.withdrawing, &full.withdrawing);
            prop_assert_eq!(reach(kept), reach(&full));
        }
    }
}

fn service(tunnel: usize, number: usize, hostname: &str) -> Value {
    let keys = json!({"towonel.io/tunnel": "true", "towonel.io/tunnel-ref": format!("t{tunnel}"),
        "towonel.io/hostname": format!("{hostname}-{tunnel}-{number}.example.com")});
    json!({"kind": "Service", "spec": {"ports": [{"port": 443}]},
        "metadata": {"namespace": "net", "name": format!("s-{tunnel}-{number}"), "annotations": keys}})
}

fn world_of(tunnels: usize) -> World {
    let mut world = World::new(&Settings::default());
    for tunnel in 0..tunnels {
        let own = json!({"kind": "TowonelTunnel", "metadata": {"namespace": "net", "name": format!("t{tunnel}")}});
        world.apply((0..5).map(|number| service(tunnel, number, "old")).chain([own]).map(Edit::Store));
    }
    world
}

#[test]
fn a_change_costs_its_own_tunnel() {
    let tasks = [2, 20].map(|tunnels| {
        let mut world = world_of(tunnels);
        let before = world.planner.plan().clone();
        let update = world.apply([Edit::Store(service(0, 0, "new"))]);
        let after = &world.planner.plan().tunnels;
        let replaced = before.tunnels.iter().filter(|(id, old)| !Arc::ptr_eq(old, &after[id]));
        assert_eq!(replaced.map(|(id, _)| id.to_string()).collect::<Vec<_>>(), ["net/t0"]);
        update.tasks
    });
    assert_eq!(tasks[0], tasks[1]);
}

#[test]
fn an_edit_that_changes_no_input_costs_nothing() {
    let foreign =
        documents("{kind: Ingress, metadata: {namespace: web, name: other}, spec: {rules: [{host: a.example.org}]}}");
    let mut world = world_of(2);
    world.apply(foreign.into_iter().map(Edit::Store));
    for mut object in world.objects.values().cloned().collect::<Vec<_>>() {
        object["metadata"]["labels"] = json!({"team": "blue"});
        object["metadata"]["resourceVersion"] = json!("2");
        assert_eq!(world.apply([Edit::Store(object.clone())]).tasks, 0, "{object}");
    }
}

/// Such an agent claims nothing itself, so only its tunnel's record shows it.
#[test]
fn an_inherited_agent_that_is_seen_late_holds_up_the_takeover() {
    let mut world = World::new(&Settings::default());
    let tunnel = documents("{kind: TowonelTunnel, metadata: {namespace: net, name: edge}, status: {inviteId: old}}");
    world.apply(tunnel.into_iter().map(Edit::Store));
    let planned = |world: &World| world.planner.plan().tunnels.values().next().unwrap().clone();
    assert_eq!(planned(&world).takeover_pending, None);

    let name = planned(&world).profile.generated_agent.clone().unwrap().name;
    world.apply([Edit::Store(json!({"kind": "TowonelAgent",
        "metadata": {"namespace": "net", "name": *name, "annotations": {"towonel.io/auto-created": "true"},
            "labels": {"app.kubernetes.io/managed-by": "towonel-operator"}},
        "spec": {"tunnelRef": {"name": "edge"}, "services": [{"hostname": "a.example.com", "origin": "a.web:443"}]}}))]);
    let message = planned(&world).takeover_pending.clone().map(|finding| finding.message);
    assert_eq!(message.as_deref(), Some("taking over would withdraw a.example.com"));
}

#[test]
fn a_port_and_the_routes_behind_it_are_advised_in_any_order() {
    let objects = documents(
        r#"
{kind: TowonelTunnel, metadata: {namespace: net, name: edge}}
---
{kind: Gateway, metadata: {namespace: net, name: door}, spec: {listeners: [{protocol: HTTPS, port: 443}]}}
---
kind: Service
metadata:
  {namespace: net, name: proxy, labels: {gateway.networking.k8s.io/gateway-name: door},
   annotations: {towonel.io/tunnel: "true", towonel.io/protocol: tcp}}
spec: {selector: {a: b}, ports: [{port: 443}]}
---
kind: HTTPRoute
metadata: {namespace: net, name: admin, annotations: {towonel.io/tunnel: "false"}}
spec: {parentRefs: [{name: door}], hostnames: [admin.example.com]}
"#,
    );
    let advice = |world: &World| {
        let all = world.planner.plan().outcomes.values().flat_map(|outcome| outcome.findings());
        BTreeSet::from_iter(all.map(|finding| finding.code.as_str()).filter(|code| *code != "tunnel-not-found"))
    };
    for last in 0..objects.len() {
        let mut world = World::new(&Settings::default());
        world.apply([&objects[..last], &objects[last + 1..]].concat().into_iter().map(Edit::Store));
        assert_eq!(advice(&world), BTreeSet::new(), "without {}", objects[last]);
        world.apply([Edit::Store(objects[last].clone())]);
        assert_eq!(advice(&world), ["also-published", "still-reachable"].into(), "after {}", objects[last]);
    }
}
