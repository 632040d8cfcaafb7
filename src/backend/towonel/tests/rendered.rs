//! What a cluster stores, byte for byte. A change here rolls every user's agents, or rewrites every status.

use serde_json::{Value, json};

use super::{body_of, deployment_for};
use crate::{
    api::names::CONFIG_HASH,
    backend::towonel::{api::Agent, render, rules::Agents},
    core_tests::{documents, golden, plan_of},
    model::Hostname,
    plan::{Plan, TunnelPlan},
    render::{Progress, stamps},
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

fn generated_agent(plan: &Plan, work: &TunnelPlan) -> (Value, Agent) {
    let id = work.profile.generated_agent.as_ref().unwrap().id();
    let settings =
        render::default_agent_settings(body_of(plan, work).spec.default_agent.as_ref(), None, &plan.settings);
    let entries = work.table.routes.values().map(|route| route.for_agent(&id));
    let written = json!(render::generated_agent(&id, work.id(), settings, entries));
    (written.clone(), serde_json::from_value(written).unwrap())
}

#[test]
fn golden_objects() {
    let plan = plan_of(&documents(include_str!("../../../../tests/golden/rendered/site.yaml")));
    let work = plan.tunnels.values().next().unwrap();
    let ((written, generated), own) = (generated_agent(&plan, work), &Agents::of(&plan, work.id()).hand_written[0]);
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
    let dns = &body_of(&plan, work).spec.dns;
    let records = render::dns_records(work, dns, &confirmed, &Hostname::parse("edge.example.net").unwrap(), [].iter());
    pin_json("dns-endpoint", json!(crate::render::dns_endpoint(work.id(), dns, render::endpoints(dns, &records))));

    let table = &work.table;
    let routes = table.routes.values().map(|route| route.record());
    let routes: Vec<_> = routes.chain(table.held.values().chain(&table.refused).cloned()).collect();
    pin_json("status", json!({"routes": routes, "withdrawing": plan.withdrawing[work.id()]}));

    let (progress, mut lines) = (Progress::of(&plan, [work.id()]), String::new());
    let kinds = ["TowonelTunnel", "TowonelAgent", "Service", "Gateway"];
    let mut objects: Vec<_> = plan.snapshot().references().filter_map(|it| plan.snapshot().get(it)).collect();
    objects.sort_by_key(|it| kinds.iter().position(|kind| *kind == it.kind().as_str()).unwrap_or(kinds.len()));
    for object in objects {
        let outcome = plan.review(object);
        let stamps = stamps(&plan, object, &outcome, &progress.verdict(&outcome));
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
        let is_pinned = !name.starts_with("frp-") && !name.starts_with("cloudflare-");
        for work in plan.tunnels.values().filter(|it| is_pinned && it.profile.generated_agent.is_some()) {
            let (_, generated) = generated_agent(&plan, work);
            for agent in Agents::of(&plan, work.id()).hand_written.iter().map(|agent| &**agent).chain([&generated]) {
                let notes = deployment_for(agent, work).spec.unwrap().template.metadata.unwrap().annotations.unwrap();
                lines.push(format!("{name} {} {}\n", agent.meta.id, notes[CONFIG_HASH]));
            }
        }
    }
    lines.sort();
    pin("hashes", lines.concat());
}
