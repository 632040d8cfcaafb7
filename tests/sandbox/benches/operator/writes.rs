//! The rows that write to the API server.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use k8s_openapi::api::core::v1::Service;
use kube::Api;
use kube::api::PostParams;
use serde_json::{Value, json};

use crate::figures::{Table, median, millis, percentile};
use crate::fixtures;
use crate::opa::Opa;
use crate::world::{MUTATING, VALIDATING, World};

/// The namespaces whose writes go to no webhook, to the operator's and to OPA.
const LANES: [&str; 3] = ["no-webhook", "operator", "opa"];
const DRY_RUNS: usize = 500;

pub fn burst(World { sources, burst, .. }: &World, table: &mut Table) {
    table.report(format!("{sources} Services applied at once"), burst.to_string());
    let (peak, anonymous) = (burst.peak_memory, burst.peak_memory - burst.mapped_memory);
    let figure = format!("{peak:.1} MiB, of which {anonymous:.1} MiB is anonymous");
    table.judge("Peak memory from start until idle", figure, "22 MiB at most", peak <= 22.0);
}

/// Dry runs pass through all of admission, but give the reconciler nothing to do meanwhile.
pub async fn added_time(world: &World, table: &mut Table) -> Result<()> {
    let (sandbox, opa) = (&world.sandbox, Opa::start().await?);
    let peers = [register_peer(world, VALIDATING, &opa).await?, register_peer(world, MUTATING, &opa).await?];
    let create = async |lane: &str, service: Value| {
        let (service, dry_run) = (serde_json::from_value(service)?, PostParams { dry_run: true, field_manager: None });
        let began = Instant::now();
        Api::<Service>::namespaced(sandbox.client(), lane).create(&dry_run, &service).await?;
        anyhow::Ok(millis(began.elapsed()))
    };
    for lane in LANES {
        sandbox.create_namespace(lane).await?;
        let faulty = fixtures::with_annotation(fixtures::published(lane, "faulty", 0), "towonel.io/hostname", "-");
        let in_effect = async || {
            let answer = format!("{:?}", create(lane, faulty.clone()).await);
            let by_us = answer.contains("invalid-hostname");
            let by_opa = answer.contains("opa.example.com") && answer.contains("is not a hostname");
            ensure!([answer.starts_with("Ok"), by_us, by_opa] == LANES.map(|it| it == lane), "{answer}");
            Ok(())
        };
        sandbox.until(&format!("the webhooks of namespace {lane}"), in_effect).await?;
    }
    let mut times = LANES.map(|_| Vec::new());
    for number in 0..DRY_RUNS {
        for (lane, times) in LANES.iter().zip(&mut times) {
            times.push(create(lane, fixtures::published(lane, &format!("new-{number}"), 0)).await?);
        }
    }
    for peer in peers {
        sandbox.delete(&peer).await?;
    }

    let bare = median(times[0].clone());
    for (name, times) in ["no webhook", "both of ours", "OPA as both"].into_iter().zip(times) {
        let (p50, p99) = (median(times.clone()), percentile(times, 99));
        let added = if p50 == bare { String::new() } else { format!("; adds {:.2} ms", p50 - bare) };
        table.report(
            format!("A write through the API server, {name}"),
            format!("p50 {p50:.2} ms, p99 {p99:.2} ms{added}"),
        );
    }
    Ok(())
}

/// Gives OPA's lane a copy of our entry for sources, and takes ours out of the other lanes. Returns the copy's id.
async fn register_peer(world: &World, ours: &str, opa: &Opa) -> Result<String> {
    let lanes = |operator: &str, lanes: &[&str]| json!({"matchExpressions": [{"key": "kubernetes.io/metadata.name", "operator": operator, "values": lanes}]});
    let mut entries = world.sandbox.get(ours).await?["webhooks"].take();
    let mut entry = entries[0].clone();
    entries[0]["namespaceSelector"] = lanes("NotIn", &[LANES[0], LANES[2]]);
    world.sandbox.patch(ours, json!({"webhooks": entries})).await?;

    let ca = base64::engine::general_purpose::STANDARD.encode(&opa.ca);
    entry["name"] = "sources.opa.example.com".into();
    entry["namespaceSelector"] = lanes("In", &[LANES[2]]);
    entry["failurePolicy"] = "Fail".into();
    entry["clientConfig"] = json!({"url": format!("https://{}/", opa.address()), "caBundle": ca});
    let (kind, _) = ours.split_once('/').context("not an id")?;
    let version = "admissionregistration.k8s.io/v1";
    let copy = json!({"apiVersion": version, "kind": kind, "metadata": {"name": "opa"}, "webhooks": [entry]});
    world.sandbox.apply_object(&copy).await?;
    Ok(format!("{kind}/opa"))
}

/// The operator meets them twice: one by one in its watch, and after a restart in a list.
pub async fn unrelated(world: &mut World, table: &mut Table) -> Result<()> {
    world.restart().await?;
    let (before, count) = (world.peak_memory()?, world.sources * 10);
    let pair = |index| {
        let (namespace, name) = (fixtures::namespace_of(index % world.sources), format!("unrelated-{index}"));
        [fixtures::service(&namespace, &name), fixtures::secret(&namespace, &name)]
    };
    world.apply_all((0..count).flat_map(pair)).await?;
    world.until_idle().await?;
    let watched = world.peak_memory()? - before;
    world.restart().await?;
    let listed = world.peak_memory()? - before;
    table.judge(
        format!("{count} unrelated Services and {count} Secrets more"),
        format!("{watched:+.1} MiB as they arrive, {listed:+.1} MiB after a restart, on {before:.1} MiB"),
        "10 MiB more at most",
        watched.max(listed) <= 10.0,
    );
    Ok(())
}
