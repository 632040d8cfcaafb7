//! What the other tests take for granted about the sandbox.

use anyhow::Result;
use towonel_sandbox::Cluster;

use crate::BINARY;

#[tokio::test]
async fn a_pooled_cluster_comes_back_empty() -> Result<()> {
    for _ in 0..2 {
        let cluster = Cluster::pooled(BINARY).await?;
        assert_eq!(cluster.find("Namespace/left").await?, None);
        assert!(cluster.list("HTTPRoute").await?.is_empty());
        let route = "{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, spec: {},
            metadata: {name: over, namespace: left, finalizers: [example.com/stuck]}}";
        cluster.apply(route).await?;
        let listed = cluster
            .kubectl("get httproutes -n left -o name")
            .await?
            .ok()?;
        assert_eq!(listed.stdout, "httproute.gateway.networking.k8s.io/over\n");
        assert_eq!(cluster.writes()?, []);
    }
    Ok(())
}
