//! Only the Lease's holder writes.

use anyhow::{Result, ensure};
use serde_json::json;
use towonel_sandbox::{Cluster, Crds, Operator, Sandbox, eventually};

use crate::BINARY;

const LEASE: &str = "Lease/towonel-system/towonel-operator.towonel.io";
const TUNNEL: &str =
    "{apiVersion: towonel.io/v1alpha1, kind: TowonelTunnel, metadata: {name: edge, namespace: net}, spec: {}}";

async fn until_leading(operator: &Operator, leading: bool) -> Result<()> {
    eventually(&format!("leading to be {leading}"), async || {
        let gauge = operator.metric("leader", &[]).await?;
        ensure!(gauge == f64::from(u8::from(leading)), "{}", operator.log_tail());
        Ok(())
    })
    .await
}

#[tokio::test]
async fn a_follower_answers_reviews_but_writes_only_once_the_holder_has_gone() -> Result<()> {
    let mut sandbox = Sandbox::prepare(BINARY).await?;
    // The renewal time is from another clock, so its age means nothing.
    let held = "{apiVersion: coordination.k8s.io/v1, kind: Lease,
        metadata: {name: towonel-operator.towonel.io, namespace: towonel-system},
        spec: {holderIdentity: other, leaseDurationSeconds: 3600, renewTime: '2020-01-01T00:00:00.000000Z'}}";
    sandbox.apply(held).await?;
    sandbox.apply(TUNNEL).await?;
    sandbox.operator.flag("leader-elect", true);
    sandbox.start_operator().await?;
    assert_eq!(sandbox.operator.metric("leader", &[]).await?, 0.0);
    assert_eq!(sandbox.hub.requests("*").len(), 0);
    assert_eq!(sandbox.get("TowonelTunnel/net/edge").await?["status"], json!({"observedGeneration": -1}));

    sandbox.patch(LEASE, json!({"spec": {"leaseDurationSeconds": 1}})).await?;
    sandbox.until_condition("TowonelTunnel/net/edge", "InviteIssued=True").await?;

    // Someone else has it again: the term ends, and the process lives on as a follower.
    sandbox.patch(LEASE, json!({"spec": {"holderIdentity": "other", "leaseDurationSeconds": 3600}})).await?;
    until_leading(&sandbox.operator, false).await?;
    sandbox.operator.admitting(&sandbox).await?;
    assert!(sandbox.operator.stop().await?.success());
    assert_eq!(sandbox.get(LEASE).await?["spec"]["holderIdentity"], "other");
    Ok(())
}

#[tokio::test]
async fn a_leader_that_cannot_renew_stands_down_and_one_that_stops_releases_the_lease() -> Result<()> {
    let mut sandbox = Sandbox::around(Cluster::private(BINARY, &[Crds::Operator]).await?).await?;
    sandbox.operator.flag("leader-elect", true);
    sandbox.start_operator().await?;
    until_leading(&sandbox.operator, true).await?;

    sandbox.stop_api_server().await?;
    until_leading(&sandbox.operator, false).await?;
    assert_eq!(sandbox.operator.probe("/readyz").await?, 200);
    sandbox.start_api_server().await?;
    until_leading(&sandbox.operator, true).await?;
    sandbox.apply(TUNNEL).await?;
    sandbox.until_condition("TowonelTunnel/net/edge", "InviteIssued=True").await?;

    assert!(sandbox.operator.stop().await?.success());
    assert!(sandbox.get(LEASE).await?["spec"]["holderIdentity"].is_null());
    Ok(())
}
