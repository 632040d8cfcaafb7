//! How many calls to Cloudflare's API many hostnames take, and how many an idle tunnel does.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};
use towonel_sandbox::cloudflare::{ACCOUNT, API_TOKEN};
use towonel_sandbox::{Cluster, Crds, Sandbox};

use crate::figures::Table;

const TUNNEL: &str = "CloudflareTunnel/net/edge";
/// Cloudflare allows so many calls in each window.
const QUOTA: usize = 1200;
const WINDOW: Duration = Duration::from_secs(300);
const IDLE: Duration = Duration::from_secs(610);

fn object(kind: &str, name: &str, content: (&str, Value)) -> Value {
    let version = if kind == "CloudflareTunnel" { "towonel.io/v1alpha1" } else { "v1" };
    json!({"apiVersion": version, "kind": kind, "metadata": {"namespace": "net", "name": name}, content.0: content.1})
}

fn service(index: usize) -> Value {
    let mut service =
        object("Service", &format!("site-{index}"), ("spec", json!({"selector": {"a": "b"}, "ports": [{"port": 80}]})));
    let hostname = format!("site-{index}.example.com");
    service["metadata"]["annotations"] =
        json!({"towonel.io/tunnel": "true", "towonel.io/tunnel-kind": "cloudflare", "towonel.io/hostname": hostname});
    service
}

/// The count begins before the tunnel exists.
pub async fn calls(binary: &Path, sources: usize, table: &mut Table) -> Result<()> {
    eprintln!("Publishing {sources} Services through a simulated Cloudflare...");
    let mut sandbox = Sandbox::around(Cluster::private(binary, Crds::ALL).await?).await?;
    sandbox.start_operator().await?;
    sandbox.create_namespace("net").await?;
    sandbox.apply_object(&object("Secret", "edge", ("stringData", json!({"token": API_TOKEN})))).await?;
    let spec = json!({"accountId": ACCOUNT, "apiTokenSecretRef": {"name": "edge"}});
    sandbox.apply_object(&object("CloudflareTunnel", "edge", ("spec", spec))).await?;
    sandbox.until_condition(TUNNEL, "Ready=True").await?;

    let began = Instant::now();
    let applied = stream::iter(0..sources).map(async |index| sandbox.apply_object(&service(index)).await.map(drop));
    applied.buffer_unordered(16).try_collect::<()>().await?;
    let is_served = |it: &Value| it["status"]["summary"] == format!("{sources} ready");
    let tunnel = sandbox.until_object(TUNNEL, "to serve them all", is_served).await?;
    let (seconds, calls) = (began.elapsed().as_secs_f32(), sandbox.cloudflare.requests("*").len());
    ensure!(sandbox.cloudflare.state().records.len() == sources, "some hostnames have no record");
    let deployment = tunnel["status"]["agents"][0]["name"].as_str().context("the tunnel has no Deployment")?;
    let rollouts = sandbox.rollouts(&format!("Deployment/net/{deployment}")).await?;
    table.judge(
        format!("A new Cloudflare tunnel and {sources} Services: API calls, and rollouts"),
        format!("{calls} and {rollouts}, Ready in {seconds:.0} s"),
        "at most 30 and 1",
        calls <= 30 && rollouts == 1,
    );

    eprintln!("Leaving the tunnel idle for {} s...", IDLE.as_secs());
    tokio::time::sleep(IDLE).await;
    let idle = sandbox.cloudflare.requests("*").split_off(calls);
    ensure!(!idle.is_empty() && idle.iter().all(|call| call.method == "GET"), "an idle tunnel made {idle:?}");
    let in_window_from = |first: Instant| idle.iter().filter(|call| (first..first + WINDOW).contains(&call.at)).count();
    let most = idle.iter().map(|call| in_window_from(call.at)).max().unwrap_or_default();
    table.judge(
        "That tunnel when idle: the most calls in any five minutes",
        format!("{most}, which is {:.1}% of the rate limit", most as f32 * 100.0 / QUOTA as f32),
        "under 2%",
        most * 50 < QUOTA,
    );
    Ok(())
}
