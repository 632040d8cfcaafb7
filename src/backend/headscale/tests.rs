//! What holds for any cluster with a HeadscaleTunnel.

use proptest::{collection::vec, prelude::*, sample::select};
use serde_json::{Value, json};

use super::{
    api::{HEADSCALE, TUNNEL, TunnelBody, node_id},
    render::{self, NodeState, ServeConfig, TAILSCALE},
};
use crate::{
    api::names::LAST_TUNNEL,
    backend,
    core_tests::{
        arbitrary::{record, seeded, tunnel},
        decode, documents, plan_of,
    },
    finding::Code,
    model::Object,
    plan::{Outcome, Plan, Settings, Snapshot, impact, plan},
    render::{Files, Owner, Verdict, stamps},
};

const KIND: &str = "towonel.io/tunnel-kind";
/// Each source asks for a private tunnel in another way. The public tunnels have the private one's name, and admit all.
const CLUSTER: &str = "
{kind: HeadscaleTunnel, metadata: {namespace: net, name: edge}, spec: {url: 'https://hs.example.com', apiKeySecretRef: {name: a}, user: me}}
---
{kind: Gateway, spec: {listeners: [{name: db, protocol: TCP, port: 7003}]},
 metadata: {namespace: net, name: gw, annotations: {towonel.io/gateway-service: 'proxy:7003', towonel.io/tunnel-kind: headscale}}}
---
{kind: Service, spec: {selector: {a: b}, ports: [{name: a, port: 7000}]},
 metadata: {namespace: web, name: by-key, annotations: {towonel.io/tunnel: 'true', towonel.io/a.tcp: 'true', towonel.io/tunnel-kind: headscale}}}
---
{kind: Service, spec: {type: LoadBalancer, loadBalancerClass: towonel.io/headscale, selector: {a: b}, ports: [{name: b, port: 7001}]},
 metadata: {namespace: web, name: by-class, annotations: {towonel.io/tunnel: 'true', towonel.io/b.tcp: 'true'}}}
---
{kind: Service, spec: {selector: {a: b}, ports: [{name: c, port: 7002}]},
 metadata: {namespace: web, name: by-default, annotations: {towonel.io/tunnel: 'true', towonel.io/c.tcp: 'true'}}}
---
{kind: TCPRoute, spec: {parentRefs: [{name: gw}]}, metadata: {namespace: net, name: by-gateway, annotations: {towonel.io/tunnel: 'true'}}}
---
{kind: TowonelTunnel, metadata: {namespace: net, name: edge}, spec: {default: true}}
---
{kind: FrpTunnel, metadata: {namespace: net, name: edge}, spec: {default: true, servers: [{name: a, host: a.example.com, tokenSecretRef: {name: a}}]}}
";
const PRIVATE_TUNNEL: usize = 0;
const GATEWAY: usize = 1;
const SOURCES: std::ops::Range<usize> = 2..6;

/// None of these has a source name a public kind.
#[derive(Clone, Debug)]
enum Mishap {
    Delete(usize),
    /// As it was at first. A tunnel has lost its status.
    Restore(usize),
    Patch(usize, Value),
    /// `kubectl replace` with a file that lacks the kind, and all that we wrote.
    Replace(usize),
    Unreadable(usize),
    DefaultKind(&'static str),
}

struct World {
    objects: Vec<Option<Value>>,
    unreadable: Option<usize>,
    settings: Settings,
}

fn mishap() -> impl Strategy<Value = Mishap> {
    let annotated = |pairs: Value| json!({"metadata": {"annotations": pairs}});
    let on_source = vec![
        annotated(json!({KIND: null})),
        annotated(json!({KIND: ""})),
        annotated(json!({KIND: "headscal"})),
        annotated(json!({KIND: "headscale"})),
        annotated(json!({KIND: null, "towonel.io/tunel-kind": "headscale"})),
        annotated(json!({"towonel.io/tunel-kind": null})),
        annotated(json!({"towonel.io/tunnel-ref": "net/edge"})),
        annotated(json!({"towonel.io/tunnel-ref": "net/other"})),
        annotated(json!({"towonel.io/tunnel-ref": null})),
        json!({"metadata": {"annotations": {KIND: null}, "labels": {KIND: "headscale"}}}),
        annotated(json!({"towonel.io/tunnel": "false"})),
        annotated(json!({"towonel.io/tunnel": "true"})),
        json!({"spec": {"loadBalancerClass": "towonel.io/headscal"}}),
        json!({"spec": {"type": null, "loadBalancerClass": null}}),
    ];
    let on_gateway = [Value::Null, json!("frp"), json!("headscal")].map(|kind| annotated(json!({KIND: kind})));
    let on_tunnel = vec![
        json!({"spec": {"policy": []}}),
        json!({"spec": {"url": "nowhere"}}),
        json!({"metadata": {"deletionTimestamp": "2020-01-01T00:00:00Z"}}),
    ];
    prop_oneof![
        2 => (0..=GATEWAY).prop_map(Mishap::Delete),
        1 => (0..=GATEWAY).prop_map(Mishap::Restore),
        6 => (SOURCES, select(on_source)).prop_map(|(index, patch)| Mishap::Patch(index, patch)),
        2 => select(on_gateway.to_vec()).prop_map(|patch| Mishap::Patch(GATEWAY, patch)),
        1 => select(on_tunnel).prop_map(|patch| Mishap::Patch(PRIVATE_TUNNEL, patch)),
        2 => SOURCES.prop_map(Mishap::Replace),
        1 => (0..SOURCES.end).prop_map(Mishap::Unreadable),
        2 => select(&["towonel", "frp", "headscale"][..]).prop_map(Mishap::DefaultKind),
    ]
}

impl World {
    fn new(has_tunnel: bool) -> World {
        let settings = Settings { default_kind: Some(HEADSCALE), ..Settings::default() };
        let mut world =
            World { objects: documents(CLUSTER).into_iter().map(Some).collect(), unreadable: None, settings };
        world.objects[PRIVATE_TUNNEL].take_if(|_| !has_tunnel);
        world.reconcile();
        world
    }

    fn plan(&self) -> Plan {
        let mut snapshot = Snapshot::default();
        for (index, object) in
            self.objects.iter().enumerate().filter_map(|(index, it)| Some((index, decode(it.as_ref()?))))
        {
            match self.unreadable == Some(index) {
                true => snapshot.insert_unreadable(object.reference()),
                false => drop(snapshot.insert(object)),
            }
        }
        plan(&snapshot, &self.settings, backend::rules())
    }

    /// The webhook goes by a review, and the reconciler by the plan's own outcome.
    fn stamp(plan: &Plan, source: &mut Value, is_stored: bool) {
        let object = decode(source);
        let planned = || plan.outcomes.get(&object.reference()).cloned().unwrap_or(Outcome::new(object.reference()));
        let outcome = if is_stored { planned() } else { plan.review(&object) };
        let last = stamps(plan, &object, &outcome, &Verdict::Pending).last_tunnel;
        let annotations = json!({"towonel.io/status": "Pending", LAST_TUNNEL: last});
        json_patch::merge(source, &json!({"metadata": {"annotations": annotations}}));
    }

    fn reconcile(&mut self) {
        let (plan, unreadable) = (self.plan(), self.unreadable);
        for index in SOURCES.filter(|index| unreadable != Some(*index)) {
            self.objects[index].iter_mut().for_each(|source| World::stamp(&plan, source, true));
        }
        let planned = plan.tunnels.values().find(|it| it.id().kind == HEADSCALE);
        if let Some((planned, stored)) = planned.zip(self.objects[PRIVATE_TUNNEL].as_mut()) {
            stored["status"] = json!({"routes": record(planned)});
        }
    }

    fn suffer(&mut self, mishap: &Mishap, has_webhook: bool) {
        let first = documents(CLUSTER);
        self.unreadable = None;
        let before = self.plan();
        match mishap {
            Mishap::Delete(index) => self.objects[*index] = None,
            Mishap::Restore(index) => self.objects[*index] = Some(first[*index].clone()),
            Mishap::Patch(index, patch) => self.objects[*index].iter_mut().for_each(|it| json_patch::merge(it, patch)),
            Mishap::Replace(index) => {
                let mut file = first[*index].clone();
                json_patch::merge(&mut file, &json!({"metadata": {"annotations": {KIND: null}}}));
                let source = decode(&file).reference();
                let mut records = before.snapshot().tunnels().flat_map(|it| it.status.routes());
                if has_webhook {
                    World::stamp(&before, &mut file, false);
                } else if !records.any(|record| record.sources.contains(&source)) {
                    // Nothing at all would tell it from a new Service.
                    return;
                }
                self.objects[*index] = Some(file);
            }
            Mishap::Unreadable(index) => self.unreadable = Some(*index),
            Mishap::DefaultKind(word) => {
                self.settings.default_kind = backend::rules().carriers.named(word).ok().map(|it| it.carries().kind)
            }
        }
    }
}

fn public_sources(plan: &Plan) -> Vec<String> {
    let public = plan.tunnels.values().filter(|it| it.id().kind != HEADSCALE);
    public.flat_map(|it| it.table.routes.values()).map(|route| route.holder.to_string()).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_deletion_default_or_fault_puts_a_private_source_on_a_public_tunnel(
        has_tunnel in prop::bool::weighted(0.8),
        mishaps in vec((mishap(), any::<bool>()), 1..8),
        chosen in SOURCES,
    ) {
        let mut world = World::new(has_tunnel);
        for (mishap, has_webhook) in &mishaps {
            world.suffer(mishap, *has_webhook);
            prop_assert_eq!(public_sources(&world.plan()), [] as [&str; 0], "after {:?}", mishap);
            world.reconcile();
        }
        prop_assert_eq!(public_sources(&world.plan()), [] as [&str; 0]);

        // Only its own word does, and that write is told so.
        world.suffer(&Mishap::Restore(GATEWAY), true);
        let mut source = documents(CLUSTER).swap_remove(chosen);
        json_patch::merge(&mut source, &json!({"metadata": {"annotations": {KIND: "frp"}}, "spec": {"loadBalancerClass": null}}));
        let (before, object) = (world.plan(), decode(&source));
        let warning = impact::made_public(&before, &before.review(&object));
        prop_assert_eq!(warning.map(|it| it.code), Some(Code::MadePublic));
        world.objects[chosen] = Some(source);
        prop_assert_eq!(public_sources(&world.plan()), [object.reference().to_string()]);
    }
}

#[test]
fn a_write_is_told_that_it_makes_something_public_only_when_it_does() {
    let service = |keys: &str| {
        format!(
            "{{kind: Service, spec: {{selector: {{a: b}}, ports: [{{port: 22}}]}}, metadata: {{namespace: net, name: a,
              annotations: {{towonel.io/tunnel: 'true', towonel.io/protocol: tcp, towonel.io/tunnel-kind: {keys}}}}}}}"
        )
    };
    let frp = |routes: &str| {
        format!(
            "{{kind: FrpTunnel, metadata: {{namespace: net, name: edge}},
              spec: {{servers: [{{name: a, host: a.example.com, tokenSecretRef: {{name: a}}}}], routes: [{routes}]}}}}"
        )
    };
    let visitors = "{protocol: tcp, name: ssh, visitorSecret: a, origin: 'nas.lan:22'}";
    let cases = [
        (service("headscale"), service("frp"), Some("now anyone on the internet can reach tcp entry \"a\"")),
        (service("headscale"), service("towonel"), Some("will be public as soon as it can be published")),
        (service("frp, towonel.io/visitor-secret: a"), service("frp"), Some("now anyone")),
        (service("headscale"), service("frp, towonel.io/visitor-secret: a"), None),
        (service("frp"), service("headscale"), None),
        (frp(visitors), frp("{protocol: tcp, port: 22, origin: 'nas.lan:22'}"), Some("now anyone")),
        (frp(visitors), frp(&format!("{visitors}, {{protocol: tcp, port: 80, origin: 'nas.lan:80'}}")), None),
    ];
    for (before, after, expected) in cases {
        let plan = plan_of(&[vec![tunnel_with("[]")], documents(&frp("")), documents(&before)].concat());
        let told = impact::made_public(&plan, &plan.review(&decode(&documents(&after)[0]))).map(|it| it.message);
        assert_eq!(told.is_some(), expected.is_some(), "{after}");
        assert!(told.clone().unwrap_or_default().contains(expected.unwrap_or_default()), "{told:?}");
    }
}

#[test]
fn a_route_that_waits_for_its_gateway_is_not_taken_for_private() {
    let route = "{kind: HTTPRoute, spec: {parentRefs: [{name: absent}], hostnames: [a.example.com]},
        metadata: {namespace: net, name: a, annotations: {towonel.io/tunnel: 'true'}}}";
    let (plan, route) = (World::new(true).plan(), decode(&documents(route)[0]));
    let outcome = plan.review(&route);
    assert_eq!(Vec::from_iter(outcome.findings().map(|it| it.code)), [Code::GatewayNotFound]);
    assert_eq!(stamps(&plan, &route, &outcome, &Verdict::Pending).last_tunnel, None);
}

fn tunnel_with(routes: &str) -> Value {
    let mut tunnel = documents(CLUSTER).swap_remove(PRIVATE_TUNNEL);
    tunnel["spec"]["routes"] = documents(routes).remove(0);
    tunnel
}

#[test]
fn only_the_latest_configuration_counts_as_applied() {
    let after =
        |routes: &str, stored: &str| ServeConfig::of(&tunnel(&plan_of(&[tunnel_with(routes)])).table, stored).text();
    let one = after("[{origin: 'db:5432'}, {port: 22, origin: '[fd00::1]:2222', proxyProtocol: v2}]", "");
    let ports = r#""22":{"TCPForward":"[fd00::1]:2222","ProxyProtocol":2},"5432":{"TCPForward":"db.net.svc:5432"}"#;
    assert_eq!(one, format!(r#"{{"TCP":{{{ports}}},"Web":{{"1.invalid:1":{{}}}}}}"#));
    let none = after("[]", &one);
    assert_eq!(after("[]", &none), none);
    assert_ne!(after("[]", &after("[{origin: 'db:1'}]", &none)), none);

    // The key pair is from RFC 7748, section 6.1.
    let private = "privkey:77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a";
    let entries =
        [("_current-profile", "profile-b"), ("_serve_a", &none), ("_serve_b", "{}"), ("_machinekey", private)];
    let state = NodeState::of(&Files(entries.map(|(name, text)| (name.into(), text.into())).into()));
    assert_eq!(state.machine_key.unwrap(), "mkey:8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a");
    assert_ne!(state.applied, ServeConfig::parse(&none));
}

/// A change here restarts every node.
#[test]
fn a_tunnel_holds_about_two_thousand_ports() {
    let service = |port: u16| {
        let keys = json!({"towonel.io/tunnel": "true", KIND: "headscale", "towonel.io/protocol": "tcp"});
        let metadata = json!({"namespace": "web", "name": format!("s{port}"), "annotations": keys});
        json!({"kind": "Service", "metadata": metadata, "spec": {"ports": [{"port": port}]}})
    };
    let plan = plan_of(&Vec::from_iter((10_000..13_000).map(service).chain([tunnel_with("[]")])));
    let held = tunnel(&plan).table.routes.len();
    assert!((1_800..2_500).contains(&held), "{held}");
    assert_eq!(Vec::from_iter(plan.findings().map(|it| it.code)), vec![Code::TableFull; 3_000 - held]);
}

#[test]
fn golden_rendered_node() {
    let Object::Tunnel(tunnel) = decode(&tunnel_with("[]")) else { unreachable!() };
    let workload = node_id(&tunnel.id()).name.to_string();
    let (owner, spec) =
        (Owner { kind: TUNNEL, meta: &tunnel.meta, program: &TAILSCALE, workload }, &tunnel.body::<TunnelBody>().spec);
    let (deployment, _) = render::deployment(&owner, spec, &spec.url.parse().unwrap(), &Files::default());
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/golden/rendered");
    insta::with_settings!({snapshot_path => folder, prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!("headscale", serde_saphyr::to_string(&(deployment, render::account(&owner))).unwrap());
    });
}
