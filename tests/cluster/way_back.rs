//! Handing a tunnel back to the Go operator, by the steps of docs/migrating.md.

use towonel_sandbox::Tool;

use crate::faults::*;
use crate::support::*;
use crate::takeover::{inherited, take_over};

/// Runs the `kubectl delete` of the manual's way back that is about this kind.
async fn delete_as_the_manual_says(sandbox: &Sandbox, kind: &str) -> Result<()> {
    let steps = include_str!("../../docs/migrating.md").split("## The way back").last().unwrap_or_default();
    let mut commands = steps.lines().filter_map(|line| line.trim().strip_prefix("kubectl "));
    let command =
        commands.find(|it| it.starts_with(&format!("delete {kind} "))).context("the manual has no such step")?;
    sandbox.kubectl(command).await?.ok().map(drop)
}

/// It ends with the applies with which the Go operator would go on.
#[tokio::test]
async fn the_way_back_gives_each_source_its_entry_again() -> Result<()> {
    let cluster = Cluster::pooled(BINARY).await?;
    let mut site = inherited(&cluster, &INHERITED).await?;
    let name = site.generated_name();
    let agent = site.id("TowonelAgent", &name);
    let (before, status) = (site.get(&agent).await?, site.get(&site.tunnel()).await?["status"].take());
    let saved = site.kubectl("get twa -A -o yaml --show-managed-fields").await?.ok()?.stdout;
    take_over(&mut site, &name, &INHERITED).await?;

    site.kill().await?;
    let saved: Vec<_> = saved.lines().filter(|line| !line.starts_with("    resourceVersion:")).collect();
    for _ in 0..2 {
        site.kubectl_with("replace -f -", &saved.join("\n")).await?.ok()?;
    }
    assert_eq!(site.get(&agent).await?["spec"], before["spec"]);
    site.contribute(&agent, SHOP_ROUTE, Some("192.0.2.1:443")).await?;
    site.contribute(&agent, WIKI, None).await?;
    let entries = json!([{"hostname": "shop.example.com", "origin": "192.0.2.1:443", "edgeTLSMode": "passthrough"}]);
    assert_eq!(site.get(&agent).await?["spec"]["services"], entries);
    let now = site.get(&site.tunnel()).await?["status"].take();
    for field in ["inviteId", "tenantId", "tokenSecretRef", "authorizedHostnames", "portAllocations"] {
        assert_eq!(now[field], status[field]);
    }
    let secret = site.get(&site.id("Secret", "edge-token")).await?;
    assert_eq!(secret["metadata"]["annotations"]["towonel.io/invite-id"], status["inviteId"]);

    site.sandbox.operator.start().await?;
    site.finish().await
}

#[tokio::test]
async fn the_way_back_leaves_none_of_our_variables_and_no_gap() -> Result<()> {
    let cluster = Cluster::pooled(BINARY).await?;
    let mut site = inherited(&cluster, &[SHOP_ROUTE]).await?;
    let name = site.generated_name();
    let (agent, deployment) = (site.get(&site.id("TowonelAgent", &name)).await?, site.id("Deployment", &name));
    take_over(&mut site, &name, &[SHOP_ROUTE]).await?;
    site.add(GIT, "").await?;
    site.settle(&[SHOP_ROUTE, GIT]).await?;

    site.kill().await?;
    site.kubelet.hold(true);
    delete_as_the_manual_says(&site, "deployment").await?;
    site.inherit_workload(&agent, &site.invite()?, &[SHOP_ROUTE]).await?;
    let applied = site.until_field(&deployment, "/status/replicas", json!(3)).await?;
    assert_eq!(variable(&applied, "TOWONEL_AGENT_TCP_SERVICES"), &Value::Null);
    site.visit(&[SHOP_ROUTE]).await?;
    site.kubelet.hold(false);
    site.until_pods_serve(&["shop.example.com"]).await
}

#[tokio::test]
async fn helm_rolls_back_to_a_chart_that_lists_no_node_readers() -> Result<()> {
    const READERS: &str = "ClusterRoleBinding/towonel-operator-agent-node-reader";
    let (sandbox, chart) = (with_tunnel("").await?, tempfile::tempdir()?);
    let helm = async |arguments: &str| {
        let mut helm = tokio::process::Command::new(Tool::Helm.path().await?);
        helm.args(arguments.split(' ')).args(["--namespace=net", "--kubeconfig"]).arg(sandbox.kubeconfig());
        anyhow::Ok(Output::from(helm.current_dir(&chart).env("HOME", chart.path()).output().await?))
    };
    let ours = crate::chart::render(json!({})).await?;
    let is_binding = |it: &&Value| it["roleRef"]["name"] == "towonel-operator-agent-node-reader";
    let ours = ours.iter().find(is_binding).context("the chart has no such binding")?;
    let mut theirs = ours.clone();
    theirs["subjects"] = json!([]);
    std::fs::create_dir(chart.path().join("templates"))?;
    std::fs::write(chart.path().join("Chart.yaml"), "{apiVersion: v2, name: binding, version: 1.0.0}")?;
    for binding in [&theirs, ours] {
        std::fs::write(chart.path().join("templates/binding.yaml"), binding.to_string())?;
        helm("upgrade --install binding .").await?.ok()?;
    }
    let direct =
        "tunnelRef: {name: edge}, connectivity: {autodiscover: true, irohPort: 4242, nodePort: {create: true}}";
    sandbox.put("TowonelAgent/net/direct", "", direct).await?;
    sandbox.until_field(READERS, "/subjects/0/name", json!("direct")).await?;

    assert_mentions(&helm("rollback binding 1").await?.refusal()?, &[".subjects"]);
    delete_as_the_manual_says(&sandbox, "clusterrolebinding").await?;
    helm("rollback binding 1").await?.ok()?;
    sandbox.get(READERS).await.map(drop)
}
