//! What holds for any cluster with a CloudflareTunnel.

use std::collections::{BTreeMap, BTreeSet};

use proptest::{collection::vec, prelude::*, sample::select};
use serde_json::{Value, json};

use super::{
    api::{TUNNEL, TunnelBody, connector_id},
    render::{
        AccessCheck, CLOUDFLARED, Gates, IngressRule, RuleSettings, connector_deployment, render_rules, rule_place,
    },
    rules::CloudflareRules,
};
use crate::{
    api::{Protocol, RouteState},
    backend,
    core_tests::{
        arbitrary::{keys, metadata, record, seeded, tunnel},
        decode, documents, golden, plan_of,
    },
    model::{Depth, Hostname, Record, RouteKey},
    plan::{Outcome, Plan, Planner, Settings, Snapshot, Table},
    render::{Files, Owner},
    source::Carrier,
};

const HOSTNAMES: &[&str] = &["a.example.com", "b.example.com", "x.a.example.com", "*.example.com", "*.a.example.com"];
const PATHS: &[&str] = &["/a", "/a/b", "/ab", "/a.b"];

fn tunnel_with(routes: &Value) -> Value {
    let spec = json!({"accountId": "0".repeat(32), "apiTokenSecretRef": {"name": "t"}, "routes": routes});
    json!({"kind": "CloudflareTunnel", "metadata": {"namespace": "net", "name": "edge", "creationTimestamp": "2021-01-01T00:00:00Z"}, "spec": spec})
}

/// Of the tunnel `net/edge` with these `spec.routes`.
pub fn table_with(routes: &str) -> Table {
    tunnel(&plan_of(&[tunnel_with(&documents(routes)[0])])).table.clone()
}

fn service() -> impl Strategy<Value = Value> {
    let annotations = keys(&[
        ("tunnel", 10, &["true", "true", "true", "false"]),
        ("tunnel-kind", 10, &["cloudflare"]),
        ("hostname", 10, HOSTNAMES),
        ("path", 4, PATHS),
        ("access", 4, &["staff", "staff", "staff, guests"]),
        ("origin", 5, &["shared.net.svc:443"]),
        ("origin-server-name", 2, &["inner.example.com"]),
        ("origin-options", 2, &["connectTimeout=5, noHappyEyeballs=true"]),
    ]);
    let spec = json!({"selector": {"a": "b"}, "ports": [{"port": 80}]});
    metadata(annotations).prop_map(move |metadata| json!({"kind": "Service", "metadata": metadata, "spec": spec}))
}

fn services() -> impl Strategy<Value = Vec<Value>> {
    vec(service(), 0..10).prop_map(|all| {
        BTreeMap::from_iter(all.into_iter().map(|it| (decode(&it).reference(), it))).into_values().collect()
    })
}

fn world(services: &[Value], record: &[Record]) -> Vec<Value> {
    let mut tunnel = tunnel_with(&json!([{"hostname": "*", "origin": "rest:80"}]));
    tunnel["status"] = json!({"routes": record});
    [&[tunnel], services].concat()
}

/// The second, planned on the record that the first left.
fn plan_after(before: &[Value], after: &[Value]) -> Plan {
    plan_of(&world(after, &record(tunnel(&plan_of(&world(before, &[]))))))
}

fn rules_of(table: &Table, gates: &Gates) -> Vec<IngressRule> {
    render_rules(table, &RuleSettings { gates, closed: &BTreeSet::new(), fallback_status: None, has_private_ca: false })
}

fn takes(key: &RouteKey, hostname: &Hostname, path: &str) -> bool {
    let is_under =
        |prefix| path.strip_prefix(prefix).is_some_and(|rest: &str| rest.is_empty() || rest.starts_with('/'));
    key.hostname().is_some_and(|it| it.is_any() || it.covers(hostname, Depth::Any)) && key.path().is_none_or(is_under)
}

/// A change to the Deployment restarts every pod, and a change to the rules is one write for every tunnel.
#[test]
fn golden_rules_and_deployment() {
    let (_, plan) = golden::cases().into_iter().find(|(name, _)| name == "cloudflare-sources").unwrap();
    let (planned, check) =
        (tunnel(&plan), AccessCheck { required: true, team_name: "team".into(), aud_tag: vec!["aud".into()] });
    let gates = planned
        .table
        .routes
        .keys()
        .filter(|key| key.name() != "db.example.com")
        .map(|key| (key.clone(), check.clone()));
    let closed = [RouteKey::recorded(Protocol::Http, "closed.example.org")].into();
    let settings =
        RuleSettings { gates: &gates.collect(), closed: &closed, fallback_status: None, has_private_ca: true };
    let rules = render_rules(&planned.table, &settings).into_iter().map(|rule| format!("{}\n", json!(rule)));

    let stored = plan.snapshot().tunnel(planned.id()).unwrap();
    let owner = Owner {
        kind: TUNNEL,
        meta: &stored.meta,
        program: &CLOUDFLARED,
        workload: connector_id(planned.id()).name.to_string(),
    };
    let deployment = connector_deployment(&owner, planned.id(), &stored.body::<TunnelBody>().spec, &Files::default());
    let rendered = rules.collect::<String>() + &serde_saphyr::to_string(&deployment).unwrap();
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/golden/rendered");
    insta::with_settings!({snapshot_path => folder, prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!("cloudflare", rendered);
    });
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_first_rule_that_matches_is_the_closest_route(
        services in services(),
        hostname in select(&["a.example.com", "x.a.example.com", "y.x.a.example.com", "c.example.com", "example.com"][..]),
        path in select(&["/", "/a", "/a/", "/a/b/c", "/abc", "/a.b"][..]),
    ) {
        let (plan, hostname) = (plan_after(&[], &services), Hostname::recorded(hostname));
        let table = &tunnel(&plan).table;
        let matching = || table.routes.keys().filter(|key| takes(key, &hostname, path));
        let closest = hostname.and_wider().find_map(|name| matching().filter(|it| it.hostname() == Some(&name)).max_by_key(|it| it.path().map(str::len)));
        let first = rules_of(table, &Gates::new()).into_iter().find_map(|rule| matching().find(|key| rule_place(key) == rule.place()));
        prop_assert!(first.is_some() && first == closest, "{first:?} {closest:?}");
    }

    #[test]
    fn a_source_that_asks_for_a_guard_is_served_only_behind_that_guard(before in services(), after in services(), made in any::<u16>()) {
        let plan = plan_after(&before, &after);
        let table = &tunnel(&plan).table;
        let check = AccessCheck { required: true, ..AccessCheck::default() };
        let gates: Gates = (0..).zip(table.routes.keys()).filter(|(bit, _)| made >> bit & 1 == 1).map(|(_, key)| (key.clone(), check.clone())).collect();
        let rules = rules_of(table, &gates);
        for claim in plan.outcomes.values().flat_map(Outcome::claims).filter(|it| it.entry.options.is_guarded()) {
            let key = &claim.entry.key;
            prop_assert_eq!(&table.routes[key].entry.options.access, &claim.entry.options.access);
            let rule = rules.iter().find(|rule| rule.place() == rule_place(key)).unwrap();
            prop_assert_eq!((rule.has_origin(), rule.guard().is_some()), (gates.contains_key(key), gates.contains_key(key)));
        }
    }

    #[test]
    fn a_route_that_gains_a_guard_counts_as_public_until_that_is_in_place(before in services(), after in services()) {
        let plan = plan_after(&before, &after);
        for old in record(tunnel(&plan_after(&[], &before))) {
            let new = tunnel(&plan).table.routes.get(&old.key).filter(|it| it.entry.options.is_guarded());
            if new.is_some_and(|new| new.entry.options.access != old.options.access) {
                prop_assert!(plan.withdrawing.values().flatten().any(|it| it.key == old.key && it.options == old.options), "{old:?}");
            }
        }
    }

    #[test]
    fn planning_on_its_own_output_changes_nothing(before in services(), after in services()) {
        let first = record(tunnel(&plan_after(&before, &after)));
        let second = plan_of(&world(&after, &first));
        prop_assert_eq!(record(tunnel(&second)), first);
        prop_assert!(second.withdrawing.is_empty());
    }

    /// All that it can do to a route that it shares is to guard it.
    #[test]
    fn a_newcomer_takes_nothing_and_removes_no_guard(settled in services(), mut newcomer in service()) {
        newcomer["metadata"]["name"] = json!("older");
        newcomer["metadata"]["creationTimestamp"] = json!("2000-01-01T00:00:00Z");
        let now = plan_after(&settled, &[&settled[..], &[newcomer]].concat());
        for old in record(tunnel(&plan_after(&[], &settled))) {
            let new = tunnel(&now).table.routes[&old.key].record();
            prop_assert_eq!((&new.sources[0], &new.origin), (&old.sources[0], &old.origin));
            prop_assert!(!old.options.is_guarded() || new.options == old.options, "{old:?} {new:?}");
        }
    }

    #[test]
    fn a_review_agrees_with_the_plan(services in services()) {
        let plan = plan_after(&services, &services);
        for object in services.iter().map(decode) {
            let gist = |it: &Outcome| (it.claims().to_vec(), Vec::from_iter(it.findings().map(|it| it.code)));
            prop_assert_eq!(gist(&plan.review(&object)), plan.outcomes.get(&object.reference()).map(gist).unwrap_or_default());
        }
    }

    #[test]
    fn after_any_changes_the_kept_plan_equals_a_full_one(steps in vec(services(), 1..5)) {
        let (mut planner, mut snapshot, mut recorded) = (Planner::new(&Settings::default(), backend::rules()), Snapshot::default(), Vec::new());
        for services in steps {
            for object in world(&services, &recorded).iter().map(decode) {
                let reference = object.reference();
                snapshot.insert(object);
                planner.update(snapshot.clone(), [&reference]);
            }
            let (kept, full) = (planner.plan(), crate::plan::plan(&snapshot, &Settings::default(), backend::rules()));
            prop_assert_eq!((&kept.outcomes, &kept.tunnels, &kept.withdrawing), (&full.outcomes, &full.tunnels, &full.withdrawing));
            recorded = record(tunnel(kept));
        }
    }

    #[test]
    fn sources_that_cannot_be_read_keep_their_routes_and_guards(services in services()) {
        let (held, mut snapshot) = (record(tunnel(&plan_after(&[], &services))), Snapshot::default());
        snapshot.insert(decode(&world(&[], &held)[0]));
        services.iter().for_each(|service| snapshot.insert_unreadable(decode(service).reference()));
        prop_assert_eq!(record(tunnel(&crate::plan::plan(&snapshot, &Settings::default(), backend::rules()))), held);
    }

    #[test]
    fn the_plan_makes_room_for_all_that_the_status_stores(services in services()) {
        for route in tunnel(&plan_after(&[], &services)).table.routes.values() {
            let bare = Record { sources: route.sources().cloned().collect(), ..Record::new(route.entry.key.clone()) };
            let full = Record { state: RouteState::Ready, address: "x".repeat(53), ..route.record() };
            let [bare, full] = [bare, full].map(|it| json!(it).to_string().len());
            prop_assert!(full - bare <= CloudflareRules.size(&route.entry, &route.origin()), "{route:?}");
        }
    }
}
