//! What holds for any cluster.

use std::collections::BTreeSet;

use base64::Engine;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::{
    arbitrary::{self, agent, edge_with, plan_with, seeded, service, sources, tunnel},
    decode, kind_of,
};
use crate::{
    backend,
    finding::Class,
    fuzzing::admission,
    model::{Record, value},
    plan::{Outcome, Plan, Planner, Settings, Snapshot},
    webhook::{Phase, Reviewer},
};

fn record(plan: &Plan) -> Vec<Record> {
    arbitrary::record(tunnel(plan))
}

fn record_with_picks(plan: &Plan) -> Vec<Record> {
    arbitrary::record_with_picks(tunnel(plan))
}

/// As a watch delivers them.
fn plan_one_by_one(objects: &[Value]) -> Plan {
    let (mut planner, mut snapshot) = (Planner::new(&Settings::default(), backend::rules()), Snapshot::default());
    for object in objects.iter().map(decode) {
        snapshot.insert(object.clone());
        planner.update(snapshot.clone(), [&object.reference()]);
    }
    planner.plan().clone()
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
    #![proptest_config(seeded())]

    #[test]
    fn the_order_in_which_objects_arrive_does_not_matter(
        (listed, shuffled) in sources().prop_map(|it| [it, vec![edge_with(&[])]].concat()).prop_flat_map(|it| (Just(it.clone()), Just(it).prop_shuffle()))
    ) {
        let (first, second) = (plan_one_by_one(&listed), plan_one_by_one(&shuffled));
        prop_assert_eq!(&tunnel(&first).table, &tunnel(&second).table);
        prop_assert_eq!(first.outcomes, second.outcomes);
    }

    #[test]
    fn planning_on_its_own_output_changes_nothing(before in sources(), after in sources()) {
        let first = plan_with(&after, &record_with_picks(&plan_with(&before, &[])));
        let second = plan_with(&after, &record(&first));
        prop_assert_eq!(record(&first), record(&second));
        prop_assert_eq!(tunnel(&first).fingerprint, tunnel(&second).fingerprint);
    }

    #[test]
    fn a_newcomer_takes_nothing_from_a_holder(settled in sources(), mut newcomer in prop_oneof![service(), agent()]) {
        let held = record_with_picks(&plan_with(&settled, &[]));
        newcomer["metadata"]["name"] = json!("older");
        newcomer["metadata"]["creationTimestamp"] = json!("2000-01-01T00:00:00Z");
        let now = record(&plan_with(&[&settled[..], &[newcomer]].concat(), &held));
        for route in &held {
            let is_kept = |it: &Record| (&it.key, it.sources.first()) == (&route.key, route.sources.first()) && it.same_route(route);
            prop_assert!(now.iter().any(is_kept), "{route:?} is not in {now:#?}");
        }
    }

    #[test]
    fn a_review_agrees_with_the_plan(sources in sources()) {
        let plan = plan_with(&sources, &record(&plan_with(&sources, &[])));
        for object in sources.iter().map(decode) {
            let gist = |outcome: &Outcome| {
                let keys: BTreeSet<_> = outcome.claims().iter().map(|claim| claim.entry.key.clone()).collect();
                (keys, outcome.findings().map(|it| (it.code, it.field.clone())).collect::<BTreeSet<_>>())
            };
            let planned = plan.outcomes.get(&object.reference()).map(gist).unwrap_or_default();
            prop_assert_eq!(gist(&plan.review(&object)), planned, "{}", object.reference());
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

    /// It may have held or shared routes, and others may have lost theirs to it.
    #[test]
    fn a_faulty_source_changes_no_others_routes(mut sources in sources(), which in any::<prop::sample::Index>()) {
        // Routes attach to Gateways, and `agent-ref` names the agent x.
        let is_attached_to = |it: &Value| it["kind"] == "Gateway" || it["kind"] == "TowonelAgent" && it["metadata"]["name"] == "x";
        let candidates: Vec<_> = (0..sources.len()).filter(|index| !is_attached_to(&sources[*index])).collect();
        prop_assume!(!candidates.is_empty());
        let (held, index) = (record_with_picks(&plan_with(&sources, &[])), *which.get(&candidates));
        sources[index]["metadata"]["annotations"]["towonel.io/misspelt"] = json!("true");
        let (plan, faulty) = (plan_with(&sources, &held), decode(&sources[index]).reference());
        prop_assert!(plan.findings_of(&faulty).any(|finding| finding.code.class() == Class::Invalid));
        for route in held.iter().filter(|route| route.sources[0] != faulty) {
            let is_kept = |it: &Record| it.key == route.key && it.sources[0] == route.sources[0] && it.same_route(route);
            prop_assert!(record(&plan).iter().any(is_kept), "{route:?}");
        }
        sources.remove(index);
        prop_assert_eq!(record(&plan), record(&plan_with(&sources, &held)));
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
            prop_assert!(source.kind.is_companion() || switch(object, "tunnel").unwrap_or_else(|| sources.iter().any(selects)), "{source}");
        }
    }
}
