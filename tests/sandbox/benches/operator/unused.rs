//! What the back ends cost that have no tunnel: their CRDs are there, and then they are not.

use anyhow::{Result, ensure};
use axum::http::Request;

use crate::figures::{Table, median};
use crate::world::World;

const STARTS: usize = 3;

/// It deletes their CRDs, so no row that needs them can follow.
pub async fn back_ends(world: &mut World, table: &mut Table) -> Result<()> {
    let crds = world.sandbox.list("CustomResourceDefinition").await?;
    let names = crds.iter().filter_map(|crd| crd["metadata"]["name"].as_str());
    let unused =
        Vec::from_iter(names.filter_map(|it| it.strip_suffix(".towonel.io")).filter(|it| !it.starts_with("towonel")));
    ensure!(!unused.is_empty(), "no CRD of another back end is installed");

    let events = api_server_total(world, "apiserver_watch_events_total", &unused).await?;
    let watches = api_server_total(world, "apiserver_longrunning_requests", &unused).await?;
    world.sandbox.operator.stop().await?;
    let has_let_go = async || {
        let others = api_server_total(world, "apiserver_longrunning_requests", &unused).await?;
        ensure!(others <= watches - unused.len() as f64, "{others} of {watches} watches are still open");
        Ok(watches - others)
    };
    let ours = world.sandbox.until("the operator's watches to end", has_let_go).await?;
    let figure = format!("{ours} open watches; {events} events to any client since the cluster's start");
    table.report(format!("The {} kinds of the unused back ends", unused.len()), figure);

    world.sandbox.operator.start().await?;
    let with = peak_after_start(world).await?;
    for resource in &unused {
        world.sandbox.delete(&format!("CustomResourceDefinition/{resource}.towonel.io")).await?;
    }
    let more = with - peak_after_start(world).await?;
    table.judge("Memory for all of those watches", format!("{more:+.2} MiB"), "under 1 MiB", more < 1.0);
    Ok(())
}

async fn peak_after_start(world: &mut World) -> Result<f64> {
    let mut peaks = Vec::new();
    for _ in 0..STARTS {
        world.restart().await?;
        peaks.push(world.peak_memory()?);
    }
    Ok(median(peaks))
}

/// One of the API server's own metrics, summed over these resources.
async fn api_server_total(world: &World, metric: &str, resources: &[&str]) -> Result<f64> {
    let metrics = world.sandbox.client().request_text(Request::get("/metrics").body(Vec::new())?).await?;
    let is_counted = |line: &&str| resources.iter().any(|it| line.contains(&format!("resource=\"{it}\"")));
    let samples = metrics.lines().filter(|line| line.starts_with(metric)).filter(is_counted);
    samples.map(|line| Ok(line.rsplit(' ').next().unwrap_or_default().parse::<f64>()?)).sum()
}
