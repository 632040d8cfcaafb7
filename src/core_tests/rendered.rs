//! What a cluster stores, byte for byte. A change here rolls every user's agents, or rewrites every status.

use serde_json::{Value, json};

use super::{deployment_for, documents, golden, plan_of};
use crate::{
    api::Agent,
    plan::TunnelPlan,
    render::{self, CONFIG_HASH, Defaults, Progress},
    source::Hostname,
};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/golden/rendered");

fn pin(name: &str, text: String) {
    insta::with_settings!({snapshot_path => FOLDER, prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, text);
    });
}

fn pin_json(name: &str, value: Value) {
    pin(name, format!("{value:#}"));
}

fn generated_agent(work: &TunnelPlan) -> (Value, Agent) {
    let settings = render::default_agent_settings(Some(&work.tunnel), None, &Defaults::default());
    let entries = work.table.routes.values().map(|route| route.for_agent(&work.generated_agent));
    let written = json!(render::generated_agent(&work.generated_agent, work.id(), settings, entries));
    (written.clone(), serde_json::from_value(written).unwrap())
}

#[test]
fn golden_objects() {
    let plan = plan_of(&documents(include_str!("../../tests/golden/rendered/site.yaml")));
    let work = plan.tunnels.values().next().unwrap();
    let ((written, generated), own) = (generated_agent(work), &work.agents.hand_written[0]);
    pin_json("agent", written);
    pin_json("deployments", json!([deployment_for(&generated, work), deployment_for(own, work)]));
    let support = json!([
        render::token_copy(own, "token", "invite"),
        render::service_account(own),
        render::node_port_service(own),
        render::role(own),
        render::role_binding(own),
    ]);
    pin_json("support", support);

    let confirmed = work.hostnames().into_iter().map(String::from).collect();
    let records = render::dns_records(work, &confirmed, &Hostname::parse("edge.example.net").unwrap());
    pin_json("dns-endpoint", json!(render::dns_endpoint(&work.tunnel, &records)));

    let table = &work.table;
    let routes = table.routes.values().map(|route| route.status());
    let routes: Vec<_> = routes.chain(table.held.values().chain(&table.refused).cloned()).collect();
    pin_json("status", json!({"routes": routes, "withdrawing": plan.withdrawing[work.id()]}));

    let (progress, mut lines) = (Progress::of(&plan), String::new());
    for object in plan.snapshot.objects() {
        let outcome = plan.review(&object);
        let stamps = render::stamps(&plan, &object, &outcome, &progress.verdict(&outcome), &Defaults::default());
        for (key, value) in stamps.by_key() {
            lines.extend(value.map(|value| format!("{} {key}: {value}\n", object.reference())));
        }
    }
    pin("annotations", lines);
}

#[test]
fn golden_hashes() {
    let mut lines = Vec::new();
    for (name, plan) in golden::cases() {
        for work in plan.tunnels.values() {
            let (_, generated) = generated_agent(work);
            for agent in work.agents.hand_written.iter().map(|agent| &**agent).chain([&generated]) {
                let notes = deployment_for(agent, work).spec.unwrap().template.metadata.unwrap().annotations.unwrap();
                lines.push(format!("{name} {} {}\n", agent.meta.id, notes[CONFIG_HASH]));
            }
        }
    }
    lines.sort();
    pin("hashes", lines.concat());
}
