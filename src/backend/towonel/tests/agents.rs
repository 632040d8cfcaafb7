//! An agent is never given a configuration that it cannot start with.

use proptest::prelude::*;
use serde_json::json;

use super::{deployment_for, edge};
use crate::{
    api::Protocol,
    backend::towonel::{
        api::Agent,
        rules::{Agents, variable_name},
    },
    core_tests::arbitrary::{plan_with, record_with_picks, seeded, sources, tunnel},
    finding::Code,
};

#[test]
fn the_newest_claims_are_refused_before_the_variable_passes_what_linux_allows() {
    let sources = (0..1_500).map(|number| {
        let keys = json!({"towonel.io/tunnel": "true", "towonel.io/hostname": format!("{number:040}.example.com")});
        let (name, created) = (format!("s{number:04}"), format!("{:04}-01-01T00:00:00Z", 9_000 - number));
        let metadata = json!({"namespace": "web", "name": name, "creationTimestamp": created, "annotations": keys});
        json!({"kind": "Service", "metadata": metadata, "spec": {"ports": [{"port": 443}]}})
    });
    let plan = plan_with(&sources.collect::<Vec<_>>(), &[]);
    let tunnel = tunnel(&plan);
    let pod = deployment_for(&Agent::default(), tunnel).spec.unwrap().template.spec.unwrap();
    let variable = &pod.containers[0].env.as_ref().unwrap()[0];
    assert_eq!(variable.name, variable_name(Protocol::Https));
    let bytes = format!("{}={}\0", variable.name, variable.value.as_ref().unwrap()).len();
    assert!((131_072 - 100..=131_072).contains(&bytes), "{bytes}");

    let refused: Vec<_> = plan.findings().collect();
    assert_eq!(refused.len(), 1_500 - tunnel.table.routes.len());
    assert_eq!((&*refused[0].object.name, refused[0].code), ("s0000", Code::TableFull));
    assert!(refused[0].advice().contains("use a second tunnel"));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_agent_gets_a_configuration_that_it_accepts(before in sources(), after in sources()) {
        let plan = plan_with(&after, &record_with_picks(tunnel(&plan_with(&before, &[]))));
        for agent in Agents::of(&plan, &edge()).all().map(|agent| &**agent).chain([&Agent::default()]) {
            let pod = deployment_for(agent, tunnel(&plan)).spec.unwrap().template.spec.unwrap();
            let variables = pod.containers[0].env.iter().flatten();
            let env = variables.map(|variable| (variable.name.clone(), variable.value.clone().unwrap_or("token".into()))).collect();
            prop_assert_eq!(towonel_sandbox::towonel::AgentConfig::from_env(&env).err().map(|error| error.to_string()), None);
        }
    }
}
