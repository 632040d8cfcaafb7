//! The objects that end TLS for a plain-HTTP Service. The real Caddy runs them in tests/e2e.

use towonel_sandbox::Identity;

use crate::support::*;

const PLAIN: &str = "selector: {app: web}, ports: [{name: http, port: 80}]";
const PROXY: &str = "Deployment/web/towonel-tls-shop";
const HASH: &str = "/spec/template/metadata/annotations/towonel.io~1config-hash";

async fn store_certificate(sandbox: &Sandbox, secret: &str, names: &[&str]) -> Result<Identity> {
    let identity = Identity::new(names)?;
    sandbox
        .put(secret, "", &format!("tls.crt: {}, tls.key: {}", json!(identity.certificate), json!(identity.key)))
        .await?;
    Ok(identity)
}

/// No kubelet here runs Caddy, so this says what one would.
async fn until_ready_with_pods(sandbox: &Sandbox) -> Result<()> {
    let ready = json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]});
    let is_ready = async || {
        for pod in sandbox.list("Pod").await?.iter().filter(|pod| pod["metadata"]["namespace"] == "web") {
            let name = pod["metadata"]["name"].as_str().unwrap_or_default();
            sandbox.patch_status(&format!("Pod/web/{name}"), ready.clone()).await?;
        }
        let status = sandbox.get(SHOP).await?["metadata"]["annotations"]["towonel.io/status"].take();
        ensure!(status == "Ready", "it is {status}");
        Ok(())
    };
    sandbox.until("the Service to be ready", is_ready).await
}

#[tokio::test]
async fn the_route_waits_for_its_secret_and_the_proxy_goes_with_the_annotation() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.create_namespace("web").await?;
    let keys = "tunnel=true hostname=shop.example.com";
    assert_mentions(
        &sandbox.warnings(&manifest(SHOP, keys, PLAIN)).await?,
        &["set towonel.io/tls-secret", "[plain-http-origin]"],
    );
    assert_eq!(sandbox.warnings(&manifest(SHOP, &format!("{keys} tls-secret=shop-tls"), PLAIN)).await?, "");
    sandbox.until_status(SHOP, "tls-not-ready: the route waits for Secret web/shop-tls").await?;
    assert_eq!(sandbox.until_route("hostname: shop.example.com").await?["origin"], "towonel-tls-shop.web.svc:443");
    assert_eq!(sandbox.find(PROXY).await?, None);

    store_certificate(&sandbox, "Secret/web/shop-tls", &["other.example.com"]).await?;
    sandbox
        .until_status(SHOP, "tls-not-ready: Secret web/shop-tls has a certificate that does not cover shop.example.com")
        .await?;
    let first = sandbox.get(PROXY).await?.pointer(HASH).cloned();
    let identity = store_certificate(&sandbox, "Secret/web/shop-tls", &["*.example.com"]).await?;
    until_ready_with_pods(&sandbox).await?;
    assert_ne!(sandbox.get(PROXY).await?.pointer(HASH).cloned(), first);
    sandbox.until_event(SHOP, "PodsRolled").await?;
    let key = identity.key.lines().nth(1).context("the key is empty")?;
    let written = json!([sandbox.list("Event").await?, sandbox.list("Service").await?, sandbox.get(PROXY).await?]);
    assert!(!written.to_string().contains(key) && !sandbox.operator.log().contains(key));

    sandbox.annotate(SHOP, "tls-secret-").await?;
    for kind in ["Deployment", "Service", "Secret"] {
        sandbox.until_gone(&format!("{kind}/web/towonel-tls-shop")).await?;
    }
    sandbox.get("Secret/web/shop-tls").await.map(drop)
}

#[tokio::test]
async fn a_refused_source_gets_no_pods_and_a_strangers_object_stays() -> Result<()> {
    let sandbox = with_tunnel("policy: [{namespaces: [web], hostnames: ['*']}]").await?;
    for namespace in ["guest", "web"] {
        store_certificate(&sandbox, &format!("Secret/{namespace}/tls"), &["*.example.com"]).await?;
    }
    sandbox.put("Secret/web/towonel-tls-shop", "", "theirs: kept").await?;
    sandbox.put("Service/guest/shop", "tunnel=true hostname=guest.example.com tls-secret=tls", PLAIN).await?;
    sandbox.put(SHOP, "tunnel=true hostname=shop.example.com tls-secret=tls", PLAIN).await?;
    sandbox.until_status(SHOP, "tls-not-ready: Secret web/towonel-tls-shop exists and is not ours").await?;
    assert_eq!(sandbox.get("Secret/web/towonel-tls-shop").await?["data"], json!({"theirs": "a2VwdA=="}));
    sandbox.until_status("Service/guest/shop", "policy-denied").await?;
    assert_eq!(sandbox.find("Service/guest/towonel-tls-shop").await?, None);
    Ok(())
}

#[tokio::test]
async fn an_issuer_gets_a_certificate_for_the_granted_names() -> Result<()> {
    const CERTIFICATE: &str = "get certificate towonel-tls-shop -n web -o jsonpath={.spec}";
    let mut sandbox = Sandbox::around(Cluster::private(BINARY, &[Crds::Operator]).await?).await?;
    sandbox.start_operator().await?;
    sandbox.put(TUNNEL, "", "policy: [{namespaces: [web], hostnames: ['*.example.com']}]").await?;
    sandbox.put(SHOP, "tunnel=true hostname=shop.example.com,shop.example.org cert-issuer=acme", PLAIN).await?;
    sandbox.until_event(SHOP, "cert-manager is not installed").await?;

    sandbox.apply_object(&stand_in_crd("cert-manager.io/v1", "Certificate")).await?;
    let spec = sandbox.until("a Certificate", async || sandbox.kubectl(CERTIFICATE).await?.ok()).await?.stdout;
    let wanted = "secretName: towonel-tls-shop-certificate, dnsNames: [shop.example.com],
        issuerRef: {group: cert-manager.io, kind: ClusterIssuer, name: acme}";
    assert_eq!(serde_json::from_str::<Value>(&spec)?, yaml(wanted));
    sandbox.until_event(SHOP, "kubectl describe certificate towonel-tls-shop -n web").await?;

    sandbox.annotate(SHOP, "cert-issuer- tls-secret=own").await?;
    let gone = sandbox.until("the Certificate to go", async || sandbox.kubectl(CERTIFICATE).await?.refusal()).await?;
    assert_mentions(&gone, &["NotFound"]);
    Ok(())
}
