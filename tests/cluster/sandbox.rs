//! What the other tests take for granted about the sandbox.

use anyhow::Result;
use towonel_sandbox::towonel::Protocol;
use towonel_sandbox::{API_KEY, Cluster, Sandbox};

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
        let listed = cluster.kubectl("get httproutes -n left -o name").await?.ok()?;
        assert_eq!(listed.stdout, "httproute.gateway.networking.k8s.io/over\n");
        assert_eq!(cluster.writes()?, []);
    }
    Ok(())
}

fn agent_deployment(tcp_services: &str) -> String {
    format!(
        r#"
apiVersion: apps/v1
kind: Deployment
metadata: {{name: agent, namespace: default}}
spec:
  selector: {{matchLabels: {{app: agent}}}}
  template:
    metadata: {{labels: {{app: agent}}}}
    spec:
      serviceAccountName: agent
      containers:
        - name: agent
          image: agent
          readinessProbe: {{httpGet: {{path: /readyz, port: 9090}}}}
          env:
            - {{name: TOWONEL_AGENT_HEALTH_LISTEN_ADDR, value: "0.0.0.0:9090"}}
            - {{name: TOWONEL_AGENT_SERVICES, value: '[{{"hostname": "*.example.com", "origin": "shop:443"}}]'}}
            - {{name: TOWONEL_AGENT_TCP_SERVICES, value: '{tcp_services}'}}
            - {{name: TOWONEL_INVITE_TOKEN, valueFrom: {{secretKeyRef: {{name: agent, key: token}}}}}}
"#
    )
}

#[tokio::test]
async fn a_refused_binding_stalls_the_new_pod_while_the_old_one_serves() -> Result<()> {
    const AGENT: &str = "Deployment/default/agent";
    let sandbox = Sandbox::prepare(BINARY).await?;
    let invite = sandbox.hub.add_invite(API_KEY, "by hand", &["*.example.com"])?;
    sandbox.origins.add("shop.default.svc:443").await?;
    let metadata = "metadata: {name: agent, namespace: default}";
    sandbox.apply(&format!("{{apiVersion: v1, kind: ServiceAccount, {metadata}}}")).await?;
    sandbox
        .apply(&format!("{{apiVersion: v1, kind: Secret, {metadata}, stringData: {{token: {}}}}}", invite.token))
        .await?;
    sandbox.apply(&agent_deployment("[]")).await?;
    sandbox.until_condition(AGENT, "Progressing=True/NewReplicaSetAvailable").await?;
    let answer = "shop.default.svc:443 got a.example.com via PROXY v2";
    assert_eq!(sandbox.https("a.example.com").await?, answer);
    assert!(sandbox.https("a.b.example.com").await.is_err());

    sandbox.apply(&agent_deployment(r#"[{"name": "raw", "origin": "shop:443", "listen_port": 2222}]"#)).await?;
    sandbox.miss_deadline(AGENT).await?;
    assert_eq!(sandbox.https("a.example.com").await?, answer);
    assert!(format!("{:?}", sandbox.kubelet.pods()).contains("port_not_reserved"));

    sandbox.hub.add_reservation(&invite.tenant, Protocol::Tcp, 2222, "raw")?;
    sandbox.until_condition(AGENT, "Progressing=True/NewReplicaSetAvailable").await?;
    let answer = sandbox.until("the port", async || sandbox.tcp(2222, "hello").await).await?;
    assert_eq!(answer, "shop.default.svc:443 got hello");
    assert_eq!(sandbox.rollouts(AGENT).await?, 2);
    Ok(())
}
