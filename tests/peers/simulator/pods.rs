//! The stand-in for cloudflared's pods, with no operator running.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use towonel_sandbox::Sandbox;
use towonel_sandbox::cloudflare::{ConfigSource, Visit};

use crate::BINARY;

/// Returns the pod's address, once its readiness is as expected.
async fn run_pod(sandbox: &Sandbox, name: &str, token: &str, ready: &str) -> Result<String> {
    let manifests = format!(
        "
apiVersion: v1
kind: Secret
metadata: {{name: {name}, namespace: net}}
stringData: {{token: '{token}', known.crt: a certificate}}
---
apiVersion: v1
kind: Pod
metadata: {{name: {name}, namespace: net}}
spec:
  securityContext: {{runAsNonRoot: true, seccompProfile: {{type: RuntimeDefault}}}}
  volumes: [{{name: secret, secret: {{secretName: {name}}}}}]
  containers:
    - name: cloudflared
      image: cloudflared
      securityContext: {{allowPrivilegeEscalation: false, capabilities: {{drop: [ALL]}}}}
      args: [tunnel, --no-autoupdate, --metrics, ':2000', run]
      env: [{{name: TUNNEL_TOKEN_FILE, value: /cloudflared/secret/token}}]
      volumeMounts: [{{name: secret, mountPath: /cloudflared/secret}}]
      readinessProbe: {{httpGet: {{path: /ready, port: 2000}}}}
"
    );
    // The namespace's service account comes a moment after it.
    sandbox.until("the pod to be admitted", async || sandbox.apply(&manifests).await).await?;
    let id = format!("Pod/net/{name}");
    sandbox.until_condition(&id, &format!("Ready={ready}")).await?;
    Ok(sandbox.get(&id).await?["status"]["podIP"].as_str().context("it has no address")?.into())
}

async fn ask(address: &str, path: &str) -> Result<Value> {
    let client = reqwest::Client::builder().no_proxy().build()?;
    Ok(client.get(format!("http://{address}:2000{path}")).send().await?.json().await?)
}

#[tokio::test]
async fn a_pod_connects_and_follows_the_configurations_that_it_can() -> Result<()> {
    let sandbox = Sandbox::prepare(BINARY).await?;
    let cloudflare = &sandbox.cloudflare;
    let tunnel = cloudflare.add_tunnel("edge", ConfigSource::Cloudflare, Value::Null)?;
    cloudflare.add_record("CNAME", "shop.example.com", &tunnel.target(), None)?;
    let route_to = |service: &str, ca: &str| {
        let request = json!({"caPool": format!("/cloudflared/secret/{ca}")});
        cloudflare.set_config(&tunnel.id, json!({"ingress": [{"service": service, "originRequest": request}]}))
    };
    let visit = || cloudflare.visit("shop.example.com", "/", false);

    let refused = run_pod(&sandbox, "refused", "no token", "False").await?;
    assert_eq!((&ask(&refused, "/ready").await?["status"], visit()), (&json!(503), Visit::NoConnector));
    let pod = run_pod(&sandbox, "first", &tunnel.token, "True").await?;
    assert_eq!(ask(&pod, "/ready").await?["status"], 200);
    assert_eq!(sandbox.cloudflared.pods(), ["first", "refused"]);
    let serving = async || anyhow::Ok((ask(&pod, "/config").await?["version"].take(), visit()));
    assert_eq!(serving().await?, (json!(-1), Visit::Status(503)));

    route_to("https://one", "known.crt")?;
    route_to("https://two", "missing.crt")?;
    sandbox.cloudflared.freeze(true);
    route_to("https://three", "known.crt")?;
    assert_eq!(serving().await?, (json!(1), Visit::Origin("https://one".into())));
    sandbox.cloudflared.freeze(false);
    assert_eq!(serving().await?, (json!(3), Visit::Origin("https://three".into())));

    sandbox.delete("Pod/net/first").await?;
    sandbox.until_true("the connection to drop", || visit() == Visit::NoConnector).await?;
    let tunnel = cloudflare.state().tunnel()?;
    assert_eq!((tunnel.status(), tunnel.connectors.len()), ("down", 1));

    run_pod(&sandbox, "second", &tunnel.token, "True").await?;
    cloudflare.delete_tunnel(&tunnel.id)?;
    sandbox.until_condition("Pod/net/second", "Ready=False").await.map(drop)
}
