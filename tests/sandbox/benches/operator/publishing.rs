//! How soon a new Service reaches Towonel's hub and the agents' Deployment, and at what cost in rollouts.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use k8s_openapi::api::apps::v1::Deployment;
use kube::Api;
use serde_json::json;

use crate::figures::{Table, median, millis_until, percentile};
use crate::fixtures::{self, TUNNEL_NAMESPACE};
use crate::world::World;

const AFTER_A_CALM: usize = 20;
const BACK_TO_BACK: usize = 5;
const AT_ONCE: usize = 50;

pub async fn new_services(world: &World, table: &mut Table) -> Result<()> {
    let namespace = fixtures::namespace_of(0);
    let names = Vec::from_iter((0..AFTER_A_CALM + BACK_TO_BACK + AT_ONCE).map(|number| format!("one-{number}")));
    let (singles, together) = names.split_at(AFTER_A_CALM + BACK_TO_BACK);
    let mut times = Vec::new();
    for name in singles {
        if times.len() < AFTER_A_CALM {
            world.until_idle().await?;
        }
        times.push(seconds_to_arrive(world, &namespace, name).await?);
    }
    let back_to_back = median(times.split_off(AFTER_A_CALM));
    let (p50, longest) = (median(times.clone()), percentile(times, 100));
    let figure = format!("p50 {p50:.2} s, longest {longest:.2} s");
    table.judge("One new Service, to the hub and the Deployment", figure, "p50 0.2 s at most", p50 <= 0.2);
    table.report("The same, as soon as the one before is Ready", format!("p50 {back_to_back:.2} s"));

    world.until_idle().await?;
    let before = world.rollouts().await?;
    world.apply_all(together.iter().map(|name| fixtures::published(&namespace, name, 0))).await?;
    world.until_ready(&namespace).await?;
    let rollouts = world.rollouts().await? - before;
    table.judge(format!("Rollouts for {AT_ONCE} more at once"), rollouts.to_string(), "2 at most", rollouts <= 2);

    for name in &names {
        world.sandbox.delete(&format!("Service/{namespace}/{name}")).await?;
    }
    world.until_idle().await
}

/// Returns only once the Service is Ready.
async fn seconds_to_arrive(world: &World, namespace: &str, name: &str) -> Result<f64> {
    let (sandbox, hostname) = (&world.sandbox, format!("{name}.example.com"));
    let agent = world.agents().await?.pop().context("there is no agent")?;
    let deployments = Api::<Deployment>::namespaced(sandbox.client(), TUNNEL_NAMESPACE);
    let generation = async || anyhow::Ok(deployments.get_metadata(&agent).await?.metadata.generation);
    let (before, began) = (generation().await?, Instant::now());
    sandbox.apply_object(&fixtures::published(namespace, name, 0)).await?;
    let arrived = async || {
        ensure!(sandbox.hub.invite()?.hostnames.contains(&hostname), "the hub lacks {hostname}");
        ensure!(generation().await? != before, "the Deployment has not changed");
        ensure!(json!(deployments.get(&agent).await?.spec).to_string().contains(&hostname), "it lacks {hostname}");
        Ok(())
    };
    let millis = millis_until(began, arrived).await?;
    sandbox.until_status(&format!("Service/{namespace}/{name}"), "Ready").await?;
    Ok(millis / 1000.0)
}
