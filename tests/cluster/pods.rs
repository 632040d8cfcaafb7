//! The settings of the pods that the operator runs, for each kind of tunnel.

use crate::cloudflare::site::{CONNECTOR, EDGE, with_edge};
use crate::support::*;

const SETTINGS: &str = "imagePullSecrets: [{name: registry}], podLabels: {team: net, app.kubernetes.io/name: other},
    podAnnotations: {note: kept}, priorityClassName: system-cluster-critical, disruptionBudget: {},
    topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}]";

/// `edit` changes the settings of the Deployment's pods.
async fn check_settings(sandbox: &Sandbox, id: &str, edit: impl AsyncFn(&str) -> Result<()>) -> Result<()> {
    let budget = id.replace("Deployment", "PodDisruptionBudget");
    edit(SETTINGS).await?;
    let spec = sandbox.until_field(id, "/spec/template/metadata/labels/team", json!("net")).await?["spec"].take();
    let (marks, pod) = (&spec["template"]["metadata"], &spec["template"]["spec"]);
    assert_eq!(
        (&marks["annotations"]["note"], &pod["imagePullSecrets"]),
        (&json!("kept"), &json!([{"name": "registry"}]))
    );
    assert_eq!(pod["priorityClassName"], "system-cluster-critical");
    assert_eq!(pod["topologySpreadConstraints"][0]["labelSelector"], spec["selector"]);
    let made = sandbox.until_exists(&budget).await?;
    assert_eq!((&made["spec"]["selector"], &made["spec"]["maxUnavailable"]), (&spec["selector"], &json!(1)));

    // As an autoscaler does. Its count outlasts a rollout, and draws no complaint.
    for count in [2, 3, 2, 3] {
        sandbox.patch(id, json!({"spec": {"replicas": count}})).await?;
        sandbox.rollouts(id).await?;
    }
    edit("disruptionBudget: null, podAnnotations: null").await?;
    let rolled = sandbox.until_field(id, "/spec/template/metadata/annotations/note", Value::Null).await?;
    assert_eq!(rolled["spec"]["replicas"], 3);
    sandbox.until_gone(&budget).await?;
    assert!(!json!(sandbox.list("Event").await?).to_string().contains("WriteUndone"));
    edit("replicas: 1").await?;
    sandbox.until_field(id, "/spec/replicas", json!(1)).await?;

    edit("hostNetwork: true").await?;
    let spec = sandbox.until_field(id, "/spec/template/spec/hostNetwork", json!(true)).await?["spec"].take();
    assert_eq!(spec["template"]["spec"]["dnsPolicy"], "ClusterFirstWithHostNet");
    assert_eq!(spec["strategy"]["rollingUpdate"], json!({"maxSurge": 0, "maxUnavailable": 1}));
    Ok(())
}

#[tokio::test]
async fn a_hand_written_agent_takes_every_setting() -> Result<()> {
    const RELAY: &str = "TowonelAgent/net/relay";
    let sandbox = with_tunnel("").await?;
    sandbox
        .put(
            RELAY,
            "",
            "tunnelRef: {name: edge}, services: [{hostname: nas.example.com, origin: 'nas.example.net:443'}]",
        )
        .await?;
    let edit = async |settings: &str| sandbox.edit(RELAY, &format!("workload: {{{settings}}}")).await;
    check_settings(&sandbox, "Deployment/net/relay", edit).await
}

#[tokio::test]
async fn the_generated_agent_takes_every_setting() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.offer("shop", "").await?;
    let edit =
        async |settings: &str| sandbox.edit(TUNNEL, &format!("defaultAgent: {{workload: {{{settings}}}}}")).await;
    check_settings(&sandbox, DEPLOYMENT, edit).await
}

#[tokio::test]
async fn cloudflared_takes_every_setting() -> Result<()> {
    let sandbox = with_edge("").await?;
    check_settings(&sandbox, CONNECTOR, async |settings| {
        sandbox.edit(EDGE, &format!("connector: {{{settings}}}")).await
    })
    .await?;
    sandbox.until_event(EDGE, "PodsRolled: the pods of Deployment net/cloudflared-edge").await.map(drop)
}

#[tokio::test]
async fn frpc_takes_every_setting() -> Result<()> {
    const FRP: &str = "FrpTunnel/net/edge";
    let sandbox = Sandbox::start(BINARY).await?;
    sandbox.put("Secret/net/frps", "", "token: secret").await?;
    sandbox.put(FRP, "", "servers: [{name: main, host: frps.example.net, tokenSecretRef: {name: frps}}]").await?;
    let listed = sandbox.until_object(FRP, "to list its pods", |it| it["status"]["agents"].is_array()).await?;
    let id = format!("Deployment/net/{}", listed["status"]["agents"][0]["name"].as_str().unwrap_or_default());
    check_settings(&sandbox, &id, async |settings| sandbox.edit(FRP, &format!("connector: {{{settings}}}")).await).await
}
