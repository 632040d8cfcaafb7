//! An FrpServer, and tunnels to it.

use towonel_sandbox::Identity;

use crate::site::*;

const SERVER: &str = "FrpServer/net/public";
const SERVICE: &str = "Service/net/frps-public";
const CONNECTION: &str = "Secret/net/public-connection";
const PORTS: &str = "httpsPort: 8443, allowedPorts: {tcp: ['3000-3001'], udp: [3000]}";

#[tokio::test]
async fn a_server_carries_traffic_and_keeps_its_address_and_token_through_changes() -> Result<()> {
    let site = Site::new().await?;
    site.put(SERVER, "", &format!("{PORTS}, service: {{annotations: {{a: b, c: d}}}}")).await?;
    site.until_condition(SERVER, "Ready=False/Pending").await?;
    site.patch_status(SERVICE, json!({"loadBalancer": {"ingress": [{"ip": "203.0.113.7"}]}})).await?;
    site.logged_in(SERVER).await?;
    let tunnel = manifest(FRP, "", "servers: [{name: main, serverRef: {name: public}}]");
    assert!(!site.warnings(&tunnel).await?.contains("unverified-server"));
    let git = site.serve("git", "protocol=tcp public-port=3001").await?;
    site.serve("shop", "hostname=shop.example.com").await?;

    let at = async |port| site.node.service("net", "frps-public", port).await;
    assert_eq!(visit::tcp(at(3001).await?, "hi").await?, "git.web.svc:5000 got hi");
    assert_eq!(
        site.origins.https(at(8443).await?, "shop.example.com").await?,
        "shop.web.svc:5000 got shop.example.com"
    );
    assert_eq!(site.route("git").await?["address"], "203.0.113.7");
    for (keys, spec, warning) in [
        ("protocol=udp public-port=3001", UDP_APP, "server main does not allow udp port 3001; it allows 3000"),
        ("hostname=a.example.com origin-scheme=http", APP, "server main has no port for hostnames over HTTP"),
    ] {
        site.until_warned(&manifest("Service/web/try", &format!("{ON} {keys}"), spec), &[warning]).await?;
    }
    let narrower = manifest(SERVER, "", "httpsPort: 8443, allowedPorts: {tcp: [3000]}");
    site.until_warned(&narrower, &["this withdraws 1 route: tcp port 3001"]).await?;

    let (before, connection) = (site.get(SERVICE).await?, site.secret(CONNECTION).await?);
    site.patch(SERVICE, json!({"metadata": {"annotations": {"cloud": "its own"}}})).await?;
    site.put(SERVER, "", &format!("{PORTS}, httpPort: 8080, dashboard: {{}}, service: {{annotations: {{a: b}}}}"))
        .await?;
    let after = site.until_field(SERVICE, "/spec/ports/1/port", json!(8080)).await?;
    let node_port = |service: &Value| service["spec"]["ports"].as_array().and_then(|all| all.last().cloned());
    assert_eq!(
        (&after["metadata"]["uid"], &after["status"], node_port(&after)),
        (&before["metadata"]["uid"], &before["status"], node_port(&before))
    );
    let annotations = &after["metadata"]["annotations"];
    assert_eq!(
        [&annotations["a"], &annotations["c"], &annotations["cloud"]],
        [&json!("b"), &Value::Null, &json!("its own")]
    );
    assert!(!after["spec"].to_string().contains("7500"));
    assert_eq!(site.secret(CONNECTION).await?, connection);

    let password = site.secret("Secret/net/frps-public").await?["password"].clone();
    let metrics = async |password: &str| {
        let url = format!("http://{}/metrics", site.node.service("net", "frps-public-dashboard", 7500).await?);
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?;
        Ok(client.get(url).basic_auth("admin", Some(password)).send().await?.error_for_status()?.text().await?)
    };
    site.until("a login in the metrics", async || {
        metrics(&password).await?.contains("frp_server_client_counts 1").then_some(()).context("none")
    })
    .await?;
    assert_refused(metrics("guess").await, "401");
    site.until_answer("git.web.svc:5000 got hi", async || visit::tcp(at(3001).await?, "hi").await).await?;
    site.until_ready(&git).await?;

    site.put(SERVER, "", PORTS).await?;
    site.until_gone("Service/net/frps-public-dashboard").await?;
    let warnings = site.kubectl("delete frpserver public -n net").await?.ok()?.stderr;
    assert_mentions(&warnings, &["this withdraws 2 routes: shop.example.com, tcp port 3001"]);
    Ok(())
}

#[tokio::test]
async fn with_mutual_tls_only_a_client_with_a_certificate_logs_in() -> Result<()> {
    let site = Site::new().await?;
    let (own, client) = (Identity::new(&["frps.example.com"])?, Identity::new(&["client"])?);
    for (name, identity) in [("own", &own), ("client", &client)] {
        let entries = [("tls.crt", &*identity.certificate), ("tls.key", &identity.key), ("ca.crt", &identity.ca)];
        site.put_secret(&format!("Secret/net/{name}"), &entries).await?;
    }
    let tls = "tls: {secretName: own, serverName: frps.example.com, clientCASecretRef: {name: client}}";
    site.put(SERVER, "", &format!("{PORTS}, {tls}, tokenSecretRef: {{name: frps}}, service: {{type: ClusterIP}}"))
        .await?;
    site.logged_in(SERVER).await?;
    let connection = site.secret(CONNECTION).await?;
    assert_eq!([&*connection["token"], &connection["ca.crt"]], [FRPS_TOKEN, own.ca.trim()]);

    let tunnel =
        |tls: &str| manifest(FRP, "", &format!("servers: [{{name: main, serverRef: {{name: public}}, {tls}}}]"));
    site.until_warned(&tunnel(""), &["takes no login without a client certificate"]).await?;
    site.apply(&tunnel("tls: {clientCertificateSecret: own}").to_string()).await?;
    assert_mentions(&site.until_condition(FRP, "Ready=False/AgentUnavailable").await?, &["no pod is logged in"]);
    site.edit(FRP, "servers: [{name: main, serverRef: {name: public}, tls: {clientCertificateSecret: client}}]")
        .await?;
    site.serve("git", "protocol=tcp public-port=3001").await?;
    site.until_tcp(site.node.service("net", "frps-public", 3001).await?, "git").await
}

#[tokio::test]
async fn a_strangers_object_is_neither_read_nor_overwritten_and_doctor_says_so() -> Result<()> {
    let site = Site::new().await?;
    site.put_secret(CONNECTION, &[("token", "theirs")]).await?;
    site.put(SERVER, "", PORTS).await?;
    let message = site.until_condition(SERVER, "Ready=False/ForeignObject").await?;
    assert_eq!(message, "Secret net/public-connection exists and is not ours; remove or rename one of the two");
    assert_eq!(site.secret(CONNECTION).await?, [("token".into(), "theirs".into())].into());
    site.until_metric("resources_not_ready", &["FrpServer"], 1.0).await?;
    let diagnosis = site.command(&["doctor"]).await?;
    assert_mentions(&diagnosis.stdout, &["FrpServer/net/public", "is not ours"]);
    assert_eq!(diagnosis.code, Some(1));
    Ok(())
}
