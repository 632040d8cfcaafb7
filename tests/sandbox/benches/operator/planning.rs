//! What an edit costs the planner: how many plans, how long, and how much memory while the hub hangs.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;
use towonel_sandbox::towonel::Fault;

use crate::figures::{Table, median, millis_until};
use crate::fixtures;
use crate::world::World;

/// Even, so that the hostname ends as it began.
const HOSTNAME_EDITS: usize = 24;
const LABEL_EDITS: usize = 10;
const HOSTNAMES_ON_A_TUNNEL: usize = 100;
/// Long enough for each edit to be planned alone, and short enough for a hundred to fit in one [`CALL_DEADLINE`].
const EDIT_PAUSE: Duration = Duration::from_millis(150);
/// How long the operator waits for the hub's answer.
const CALL_DEADLINE: Duration = Duration::from_secs(20);

/// For each world, the median time of the plan that follows a change of one hostname. The worlds take turns.
pub async fn replan_millis<const N: usize>(worlds: [&World; N]) -> Result<[f64; N]> {
    let mut times = [const { Vec::new() }; N];
    for edit in 0..HOSTNAME_EDITS {
        let hostname = if edit % 2 == 0 { "renamed.example.com" } else { "app-0.example.com" };
        for (world, times) in worlds.iter().zip(&mut times) {
            times.extend(first_plan_millis(world, hostname).await?);
        }
    }
    ensure!(times.iter().all(|times| !times.is_empty()), "no plan could be timed apart from the next");
    Ok(times.map(median))
}

/// `None` if a second plan was made before the first could be read.
async fn first_plan_millis(world: &World, hostname: &str) -> Result<Option<f64>> {
    let (sandbox, source) = (&world.sandbox, first_source());
    let before = world.plans().await?;
    sandbox.patch(&source, json!({"metadata": {"annotations": {"towonel.io/hostname": hostname}}})).await?;
    let mut after = before;
    let planned = async || {
        after = world.plans().await?;
        ensure!(after.count > before.count, "there is no new plan");
        Ok(())
    };
    millis_until(Instant::now(), planned).await?;

    // What follows a change must not compete with the next one.
    let is_held = || sandbox.hub.invites().iter().flat_map(|invite| &invite.hostnames).any(|held| held == hostname);
    sandbox.until_true(&format!("the hub to hold {hostname}"), is_held).await?;
    sandbox.until_status(&source, "Ready").await?;
    world.until_idle().await?;
    Ok((after.count - before.count == 1.0).then_some((after.seconds - before.seconds) * 1000.0))
}

fn first_source() -> String {
    format!("Service/{}/app-0", fixtures::namespace_of(0))
}

pub async fn unchanged(world: &World, table: &mut Table) -> Result<()> {
    let namespace = fixtures::namespace_of(0);
    let ingress = format!("Ingress/{namespace}/unrelated");
    world.sandbox.apply_object(&fixtures::ingress(&namespace, "unrelated")).await?;
    world.until_idle().await?;
    for (what, id) in [("an unrelated Ingress", &ingress), ("a published Service", &first_source())] {
        let before = world.plans().await?.count;
        for edit in 0..LABEL_EDITS {
            world.sandbox.patch(id, json!({"metadata": {"labels": {"edit": edit.to_string()}}})).await?;
            tokio::time::sleep(EDIT_PAUSE).await;
        }
        world.until_idle().await?;
        let plans = world.plans().await?.count - before;
        table.judge(format!("Plans after {LABEL_EDITS} label edits of {what}"), plans.to_string(), "0", plans == 0.0);
    }
    world.sandbox.delete(&ingress).await?;
    world.until_idle().await
}

/// Each pass begins under another plan, so whatever a waiting pass keeps alive is kept once for each tunnel.
pub async fn hang(binary: &Path, sources: usize, table: &mut Table) -> Result<()> {
    let (tunnels, namespace) = (sources / 10, fixtures::namespace_of(0));
    eprintln!("Publishing {HOSTNAMES_ON_A_TUNNEL} hostnames on each of {tunnels} tunnels on a new cluster...");
    let mut world = World::unpublished(binary, tunnels, tunnels).await?;
    let service = |tunnel| fixtures::with_many_hostnames(&namespace, tunnel, HOSTNAMES_ON_A_TUNNEL);
    world.apply_all((0..tunnels).map(service)).await?;
    world.until_ready(&namespace).await?;
    world.until_idle().await?;
    world.restart().await?;
    let calm = world.peak_memory()?;

    world.sandbox.hub.fail("*", Fault::WithholdAnswer);
    let mut turns = tokio::time::interval(EDIT_PAUSE);
    for tunnel in 0..tunnels {
        turns.tick().await;
        let hostname = format!("renamed-{tunnel}.example.com");
        let renamed = fixtures::with_annotation(service(tunnel), "towonel.io/p0.hostname", &hostname);
        world.sandbox.apply_object(&renamed).await?;
    }
    let (edited, mut most_waiting) = (Instant::now(), 0);
    while most_waiting < tunnels && edited.elapsed() < CALL_DEADLINE {
        turns.tick().await;
        let calls = world.sandbox.hub.requests("*");
        let waiting = calls.iter().filter(|call| call.status.is_none() && call.at.elapsed() < CALL_DEADLINE);
        most_waiting = most_waiting.max(waiting.count());
    }
    ensure!(most_waiting > 0, "no pass called the hub");

    let peak = world.peak_memory()?;
    table.judge(
        format!("Peak memory while the hub hangs, {tunnels} tunnels of {HOSTNAMES_ON_A_TUNNEL} hostnames"),
        format!("{peak:.1} MiB against {calm:.1} MiB; {:.2} times, with {most_waiting} calls waiting", peak / calm),
        "1.25 times at most",
        peak / calm <= 1.25,
    );
    Ok(())
}
