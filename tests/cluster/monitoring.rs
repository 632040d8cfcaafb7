//! The chart's monitors, alerts and dashboards.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use towonel_sandbox::{Cluster, Operator, documents, eventually};

use crate::BINARY;
use crate::chart::{ROOT, find, render};
use crate::cloudflare::site::{EDGE, with_edge};
use crate::support::{Steps, stand_in_crd};

const KINDS: [&str; 3] = ["ServiceMonitor", "PodMonitor", "PrometheusRule"];

async fn monitoring_objects() -> Result<Vec<Value>> {
    let on = json!({"enabled": true});
    let metrics = json!({"serviceMonitor": on, "agentPodMonitor": on, "prometheusRule": on});
    render(json!({"observability": {"metrics": metrics, "dashboards": on}})).await
}

fn metric_names(text: &str) -> BTreeSet<&str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter(|word| word.starts_with("towonel_") || word.starts_with("process_")).collect()
}

#[tokio::test]
async fn every_metric_of_an_alert_or_dashboard_exists_and_every_metric_is_documented() -> Result<()> {
    let sandbox = with_edge("").await?;
    sandbox.until_condition(EDGE, "Ready=True").await?;
    let busy = "
{apiVersion: towonel.io/v1alpha1, kind: TowonelTunnel, metadata: {name: edge, namespace: net}, spec: {tokenExpiry: 2000000}}
---
{apiVersion: v1, kind: Service, spec: {ports: [{name: http, port: 80}]},
  metadata: {name: shop, namespace: net, annotations: {towonel.io/tunnel: 'true', towonel.io/hostname: shop.example.com}}}";
    sandbox.apply(busy).await?;
    sandbox.until_status("Service/net/shop", "Ready").await?;

    let manual = std::fs::read_to_string(Path::new(ROOT).join("docs/monitoring.md"))?;
    let documented = metric_names(&manual);
    let rendered = json!(monitoring_objects().await?).to_string();
    let (of_agents, ours): (BTreeSet<_>, BTreeSet<_>) =
        metric_names(&rendered).into_iter().partition(|name| name.starts_with("towonel_agent_"));
    assert!(of_agents.len() > 5 && ours.len() > 10, "{of_agents:?} {ours:?}");
    assert_eq!(of_agents.difference(&documented).next(), None);

    let output = sandbox
        .until("every metric to be served", async || {
            let output = sandbox.operator.metrics().await?;
            let served = metric_names(&output);
            let wanted = ours.difference(&served);
            let missing: Vec<_> =
                wanted.filter(|name| cfg!(target_os = "linux") || !name.starts_with("process_")).collect();
            ensure!(missing.is_empty(), "missing: {missing:?}");
            Ok(output)
        })
        .await?;
    for declared in output.lines().filter(|line| line.starts_with("# TYPE ")) {
        assert_eq!(metric_names(declared).difference(&documented).next(), None);
    }
    sandbox.until_metric("tunnels", &["ready=\"true\""], 2.0).await?;
    assert_eq!(sandbox.operator.metric("webhook_trusted", &[]).await?, 1.0);
    Ok(())
}

/// The real CRD from the folder that `TOWONEL_SANDBOX_CRDS` names; without that, one with no schema.
fn crd(kind: &str) -> Result<Value> {
    let plural = format!("{}s", kind.to_lowercase());
    if let Some(folder) = std::env::var_os("TOWONEL_SANDBOX_CRDS").map(PathBuf::from) {
        let file = folder.join(format!("prometheus-operator/monitoring.coreos.com_{plural}.yaml"));
        return Ok(documents(&std::fs::read_to_string(file)?)?.remove(0));
    }
    Ok(stand_in_crd("monitoring.coreos.com/v1", kind))
}

#[tokio::test]
async fn the_monitoring_objects_are_accepted_and_select_the_metrics_port() -> Result<()> {
    let cluster = Cluster::private(BINARY, &[]).await?;
    cluster.create_namespace(Operator::NAMESPACE).await?;
    let objects = monitoring_objects().await?;
    for kind in KINDS {
        cluster.apply_object(&crd(kind)?).await?;
        let manifest = find(&objects, kind)?.to_string();
        eventually(kind, async || cluster.kubectl_with("apply --validate=strict -f -", &manifest).await?.ok()).await?;
    }

    let (monitor, service) = (&find(&objects, "ServiceMonitor")?["spec"], find(&objects, "Service")?);
    assert_eq!(monitor["endpoints"][0]["port"], service["spec"]["ports"][0]["name"]);
    for (label, value) in monitor["selector"]["matchLabels"].as_object().into_iter().flatten() {
        assert_eq!(&service["metadata"]["labels"][label], value);
    }
    Ok(())
}
