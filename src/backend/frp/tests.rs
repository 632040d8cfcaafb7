//! What holds for any cluster with an FrpTunnel.

use std::collections::{BTreeMap, HashSet};

use proptest::{collection::vec, prelude::*, sample::select};
use serde_json::{Value, json};

use super::{
    api::ServerEntry,
    render::{ClientConfig, Login, proxies_of},
    rules::{FrpRules, LONGEST_KEY_BYTES},
};
use crate::{
    backend,
    core_tests::{
        arbitrary::{HOSTNAMES, keys, metadata, record, seeded, tunnel},
        decode, plan_of,
    },
    model::{Ports, Record},
    plan::{Outcome, Plan, Planner, Settings, Snapshot},
    render::Files,
    source::Carrier,
};

const PORTS: &[&str] = &["7001", "7002", "7003"];
const SERVERS: &[&str] = &["a", "b", "a,b", "c"];

fn service() -> impl Strategy<Value = Value> {
    let shared =
        [("tunnel", 10, &["true", "true", "true", "false"][..]), ("tunnel-kind", 10, &["frp"]), ("server", 3, SERVERS)];
    let with = |more: &[(&'static str, u32, &'static [&'static str])]| keys(&[&shared[..], more].concat());
    let tuning =
        [("health-check", 3, &["tcp"][..]), ("bandwidth-limit", 3, &["65535MB"]), ("proxy-protocol", 3, &["v2"])];
    let by_name = with(
        &[
            &tuning[..],
            &[
                ("hostname", 10, HOSTNAMES),
                ("origin-scheme", 6, &["http"]),
                ("path", 3, &["/a", "/b"]),
                ("host-header", 3, &["inner"]),
            ],
        ]
        .concat(),
    );
    let by_port = with(&[
        ("game.tcp", 9, &["true"]),
        ("game.public-port", 9, PORTS),
        ("more.tcp", 5, &["true"]),
        ("more.public-port", 9, PORTS),
        ("udp-range", 2, &["7001-7002"]),
    ]);
    let private = with(&[&tuning[..], &[("game.tcp", 10, &["true"]), ("visitor-secret", 10, &["key"])]].concat());
    let spec = json!({"selector": {"a": "b"}, "ports": [{"name": "game", "port": 443}, {"name": "more", "port": 444}]});
    metadata(prop_oneof![2 => by_name, 4 => by_port, 1 => private])
        .prop_map(move |metadata| json!({"kind": "Service", "metadata": metadata, "spec": spec}))
}

fn services() -> impl Strategy<Value = Vec<Value>> {
    let distinct = |all: Vec<Value>| BTreeMap::from_iter(all.into_iter().map(|it| (decode(&it).reference(), it)));
    vec(service(), 0..10).prop_map(move |all| distinct(all).into_values().collect())
}

/// The tunnel, and the FrpServer of its second server.
fn pool() -> impl Strategy<Value = [Value; 2]> {
    let allowed = || select(vec![json!(["7001-7003"]), json!([7001, 7002]), json!([7003])]);
    let own = (select(PORTS), select(&["", "a", "b"][..])).prop_map(|(port, server)| {
        json!({"protocol": "tcp", "name": format!("own{server}"), "port": port.parse::<u16>().unwrap(), "origin": "x:1", "server": server})
    });
    (allowed(), allowed(), vec(own, 0..3)).prop_map(|(first, second, routes)| {
        let servers = json!([{"name": "a", "host": "a.example.net", "tokenSecretRef": {"name": "t"}, "allowedPorts": first}, {"name": "b", "serverRef": {"name": "b"}}]);
        let metadata = |name| json!({"namespace": "net", "name": name, "creationTimestamp": "2021-01-01T00:00:00Z"});
        [
            json!({"kind": "FrpTunnel", "metadata": metadata("edge"), "spec": {"servers": servers, "routes": routes}}),
            json!({"kind": "FrpServer", "metadata": metadata("b"), "spec": {"httpsPort": 443, "allowedPorts": {"tcp": second}}}),
        ]
    })
}

fn world(pool: &[Value; 2], services: &[Value], record: &[Record]) -> Vec<Value> {
    let mut objects = [pool, services].concat();
    objects[0]["status"] = json!({"routes": record});
    objects
}

fn plan_with(pool: &[Value; 2], services: &[Value], record: &[Record]) -> Plan {
    plan_of(&world(pool, services, record))
}

fn recorded(plan: &Plan) -> Vec<Record> {
    record(tunnel(plan))
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_port_is_given_twice_or_where_it_is_not_allowed(pools in [pool(), pool()], before in services(), after in services()) {
        let plan = plan_with(&pools[1], &after, &recorded(&plan_with(&pools[0], &before, &[])));
        let (pool, mut seen) = (tunnel(&plan).profile.pool.as_ref().unwrap(), HashSet::new());
        for (key, route) in &tunnel(&plan).table.routes {
            let (pinned, is_private) = (&route.entry.options.pinned_servers, route.entry.options.is_private());
            prop_assert!(if pinned.is_empty() { !route.servers.is_empty() } else { *route.servers == *pinned }, "{route:?}");
            prop_assert!(!is_private || route.ports.is_none() && key.is_port(), "{route:?}");
            for name in route.servers.iter().filter(|_| !is_private) {
                prop_assert_eq!(pool.find(name).and_then(|server| server.check(key, route.ports)), Ok(()));
                for number in route.ports.into_iter().flat_map(Ports::numbers) {
                    prop_assert!(seen.insert((name, key.protocol(), number)), "{route:?}");
                }
            }
        }
    }

    #[test]
    fn planning_on_its_own_output_changes_nothing(pools in [pool(), pool()], before in services(), after in services()) {
        let first = plan_with(&pools[1], &after, &recorded(&plan_with(&pools[0], &before, &[])));
        let second = plan_with(&pools[1], &after, &recorded(&first));
        prop_assert_eq!(recorded(&first), recorded(&second));
        prop_assert!(second.withdrawing.is_empty());
    }

    #[test]
    fn a_newcomer_takes_nothing_and_moves_nobody(pool in pool(), settled in services(), mut newcomer in service()) {
        let held = recorded(&plan_with(&pool, &settled, &[]));
        newcomer["metadata"]["name"] = json!("older");
        newcomer["metadata"]["creationTimestamp"] = json!("2000-01-01T00:00:00Z");
        let now = recorded(&plan_with(&pool, &[&settled[..], &[newcomer]].concat(), &held));
        for route in &held {
            prop_assert!(now.iter().any(|it| (&it.key, &it.sources[0]) == (&route.key, &route.sources[0]) && it.same_route(route)), "{route:?} {now:#?}");
        }
    }

    #[test]
    fn a_source_that_stays_keeps_its_server_when_others_go(pool in pool(), all in services(), kept in 0..6_usize) {
        let held = recorded(&plan_with(&pool, &all, &[]));
        let now = recorded(&plan_with(&pool, &all[..kept.min(all.len())], &held));
        for route in &now {
            let before = held.iter().find(|it| (&it.key, &it.sources[0]) == (&route.key, &route.sources[0]));
            prop_assert!(before.is_none_or(|before| before.servers == route.servers), "{route:?} was {before:?}");
        }
    }

    #[test]
    fn a_review_agrees_with_the_plan(pool in pool(), services in services()) {
        let objects = world(&pool, &services, &recorded(&plan_with(&pool, &services, &[])));
        let plan = plan_of(&objects);
        for object in objects.iter().map(decode) {
            let gist = |it: &Outcome| (Vec::from_iter(it.claims().iter().map(|it| it.entry.key.clone())), Vec::from_iter(it.findings().map(|it| it.code)));
            prop_assert_eq!(gist(&plan.review(&object)), plan.outcomes.get(&object.reference()).map(gist).unwrap_or_default(), "{}", object.reference());
        }
    }

    #[test]
    fn after_any_changes_the_kept_plan_equals_a_full_one(steps in vec((pool(), services(), any::<[bool; 3]>()), 1..6)) {
        let (mut planner, mut snapshot) = (Planner::new(&Settings::default(), backend::rules()), Snapshot::default());
        let mut record = Vec::new();
        for (pool, services, [has_tunnel, has_server, has_services]) in steps {
            let objects: Vec<_> = world(&pool, &services, &record).iter().map(decode).collect();
            let is_stored = |index| [has_tunnel, has_server].get(index).copied().unwrap_or(has_services);
            for (index, object) in objects.into_iter().enumerate() {
                let reference = object.reference();
                if is_stored(index) { _ = snapshot.insert(object) } else { snapshot.remove(&reference) }
                planner.update(snapshot.clone(), [&reference]);
                let (kept, full) = (planner.plan(), crate::plan::plan(&snapshot, &Settings::default(), backend::rules()));
                prop_assert_eq!((&kept.outcomes, &kept.tunnels, &kept.withdrawing), (&full.outcomes, &full.tunnels, &full.withdrawing));
            }
            record = if has_tunnel { recorded(planner.plan()) } else { Vec::new() };
        }
    }

    /// Unknown is not absent, and above all it is not public.
    #[test]
    fn sources_that_cannot_be_read_keep_their_routes_as_they_were(pool in pool(), services in services()) {
        let held = recorded(&plan_with(&pool, &services, &[]));
        let mut snapshot = Snapshot::default();
        world(&pool, &[], &held).iter().for_each(|object| _ = snapshot.insert(decode(object)));
        services.iter().for_each(|service| snapshot.insert_unreadable(decode(service).reference()));
        prop_assert_eq!(recorded(&crate::plan::plan(&snapshot, &Settings::default(), backend::rules())), held);
    }

    #[test]
    fn the_plan_makes_room_for_all_that_is_rendered(pool in pool(), services in services()) {
        let login = Login::new(&ServerEntry::default(), Default::default(), &Files::default(), "password");
        let (plan, key) = (plan_with(&pool, &services, &[]), "{".repeat(LONGEST_KEY_BYTES));
        let empty = ClientConfig::new(&login, []).text.len();
        for route in tunnel(&plan).table.routes.values() {
            let proxies = proxies_of(&route.entry, &route.origin(), route.ports.or(Some(Ports::single(65535))), Some(&key), &login);
            let added = ClientConfig::new(&login, &proxies).text.len() - empty;
            prop_assert!((1..=FrpRules.size(&route.entry, &route.origin())).contains(&added), "{added} bytes for {route:?}");
        }
    }
}
