//! Spellings and limits that are too many, or too large, for a golden file.

use serde_json::{Value, json};

use super::{decode, plan_of, snapshot_of};
use crate::{
    api::{Kind, NamespacedName},
    backend,
    finding::Code,
    fuzzing::admission,
    model::Origin,
    plan::{Settings, plan},
    render::{Verdict, stamps},
    webhook::{Phase, Reviewer},
};

fn tunnel(status: Value) -> Value {
    json!({"kind": "TowonelTunnel", "metadata": {"namespace": "net", "name": "edge"}, "status": status})
}

fn service(name: &str, annotations: Value, ports: Value) -> Value {
    json!({"kind": "Service", "metadata": {"namespace": "web", "name": name, "annotations": annotations}, "spec": {"ports": ports}})
}

#[test]
fn no_spelling_of_a_local_address_is_an_origin() {
    let spellings = "localhost LOCALHOST. app.localhost ip6-loopback localhost.localdomain 127.0.0.1 127.255.0.9 127.1 \
        127.0.0.1. 2130706433 0x7f000001 0x7f.1 0177.0.0.1 017700000001 0 0.0.0.0 169.254.169.254 0xa9fea9fe 169.254.43518 \
        [::1] [0:0:0:0:0:0:0:1] [::] [::ffff:127.0.0.1] [::ffff:7f00:1] [::127.0.0.1] [::ffff:169.254.169.254] [fe80::1] \
        [FE80::1%eth0] [febf::1] [64:ff9b::7f00:1] [fd00:ec2::254] [127.0.0.1] metadata.google.internal";
    for host in spellings.split_whitespace() {
        let fault = Origin::parse(&format!("{host}:443")).and_then(Origin::not_local).expect_err(host);
        assert!(fault.message.ends_with("is a loopback or link-local address"), "{host}: {fault}");
    }
}

#[test]
fn origins_are_read_as_people_write_them() {
    let read = |text| Origin::parse(text).and_then(Origin::not_local).map(|origin| origin.qualified("web").to_string());
    let cases = [
        (" Shop:443 ", "shop.web.svc:443"),
        ("nas.:443", "nas.:443"),
        ("my_nas.lan:5001", "my_nas.lan:5001"),
        ("192.168.1.20:443", "192.168.1.20:443"),
        ("[2001:DB8:0::1]:443", "[2001:db8::1]:443"),
        ("localhost.example.com:443", "localhost.example.com:443"),
    ];
    for (text, wanted) in cases {
        assert_eq!(read(text).as_deref(), Ok(wanted));
    }
    for (text, flaw) in
        [("10.1:443", "neither a DNS name"), ("2001:db8::1:443", "no port"), ("a b:1", "neither"), ("a:+1", "its port")]
    {
        assert!(read(text).unwrap_err().message.contains(flaw), "{text}");
    }
}

#[test]
fn too_many_annotations_are_one_finding() {
    let keys: Value = (0..513).map(|number| (format!("towonel.io/key{number}"), json!("x"))).collect();
    let findings: Vec<String> =
        plan_of(&[service("shop", keys, json!([]))]).findings().map(ToString::to_string).collect();
    assert_eq!(findings.len(), 1);
    assert!(findings[0].contains("513 towonel.io/ annotations, over the limit of 512"), "{findings:?}");
}

#[test]
fn the_preview_of_a_large_source_is_cut_to_fit() {
    let ports: Value = (0..400).map(|number| json!({"name": format!("p{number}"), "port": 2_000 + number})).collect();
    let mut balancer = service("many", json!({}), ports);
    balancer["spec"]["loadBalancerClass"] = json!("towonel.io/tunnel");
    let (plan, object) = (plan_of(&[tunnel(json!({}))]), decode(&balancer));
    let preview = stamps(&plan, &object, &plan.review(&object), &Verdict::Pending).generated_agent.unwrap();
    let listed = serde_json::from_str::<Value>(&preview).unwrap()["spec"]["tcp"].as_array().unwrap().len();
    assert!(preview.len() <= 8 * 1024 && listed > 50, "{} bytes, {listed} entries", preview.len());
}

#[test]
fn a_source_that_cannot_be_read_keeps_its_routes() {
    let route = json!({"protocol": "tcp", "name": "ssh", "port": 10_004, "origin": "git.web.svc:22", "sources": ["Service/web/git"], "state": "Ready"});
    let mut snapshot = snapshot_of(&[tunnel(json!({"routes": [route]}))]);
    snapshot.insert_unreadable(NamespacedName::new("web", "git").of_kind(Kind::Service));
    let plan = plan(&snapshot, &Settings::default(), backend::rules());
    let routes: Vec<_> =
        plan.tunnels.values().flat_map(|tunnel| tunnel.table.routes.values()).map(|route| route.record()).collect();
    assert_eq!(routes.len(), 1);
    assert!(routes[0].same_route(&snapshot.tunnels().next().unwrap().status.routes()[0]));
}

#[test]
fn an_inherited_tunnel_whose_spec_cannot_be_read_is_not_taken_over() {
    let mut stored = tunnel(json!({"inviteId": "from-go", "authorizedHostnames": ["shop.example.com"]}));
    stored["metadata"]["annotations"] = json!({"towonel.io/takeover": "accept"});
    let kind = decode(&stored).kind();
    for (expiry, expected) in [(json!(60), None), (json!("soon"), Some(Code::TakeoverPending))] {
        stored["spec"] = json!({"tokenExpiry": expiry});
        let (json, mut snapshot) = (stored.to_string(), snapshot_of(&[]));
        let decoded = backend::rules().decode(kind, &json);
        snapshot.insert(decoded.unwrap_or_else(|error| backend::rules().salvage(kind, &json, error).unwrap()));
        let plan = plan(&snapshot, &Settings::default(), backend::rules());
        assert_eq!(plan.tunnels.values().next().unwrap().takeover_pending.as_ref().map(|it| it.code), expected);
    }
}

#[test]
fn a_stored_fault_stays_the_same_fault_when_only_its_surroundings_change() {
    let with = |key: &str, ports: &[&str]| {
        let ports: Value = ports.iter().zip(22..).map(|(name, port)| json!({"name": name, "port": port})).collect();
        service("git", json!({"towonel.io/tunnel": "true", key: "true"}), ports)
    };
    let (reviewer, old) = (admission(plan_of(&[tunnel(json!({}))])), with("towonel.io/shh.tcp", &["ssh"]));
    let cases = [("towonel.io/shh.tcp", None), ("towonel.io/sssh.tcp", Some("no port named \"sssh\""))];
    for (key, denial) in cases {
        let request = json!({"uid": "1", "kind": {"group": "", "kind": "Service"}, "operation": "UPDATE",
            "object": with(key, &["metrics", "ssh"]), "oldObject": old});
        let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request});
        let answer = reviewer.review(Phase::Validate, review.to_string().as_bytes()).unwrap();
        let response = &serde_json::from_slice::<Value>(&answer).unwrap()["response"];
        assert_eq!(response["allowed"], denial.is_none(), "{response}");
        assert!(denial.is_none_or(|text| response["status"]["message"].as_str().unwrap().contains(text)), "{response}");
    }
}
