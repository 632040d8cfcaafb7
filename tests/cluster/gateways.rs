//! Gateways, their routes and auto-routes.

use crate::support::*;

const GATEWAY: &str = "Gateway/net/public";
const PROXY: &str = "proxy.net.svc:443";

fn listeners(hostname: &str) -> String {
    let shared = format!("hostname: '{hostname}', allowedRoutes: {{namespaces: {{from: All}}}}");
    format!(
        "gatewayClassName: envoy, listeners: [{{name: http, protocol: HTTP, port: 80, {shared}}},
         {{name: https, protocol: HTTPS, port: 443, {shared}}}]"
    )
}

fn route(hostname: &str) -> String {
    format!(
        "parentRefs: [{{name: public, namespace: net}}], hostnames: [{hostname}],
         rules: [{{backendRefs: [{{name: backend, port: 8080}}]}}]"
    )
}

async fn add_proxy(sandbox: &Sandbox) -> Result<()> {
    sandbox.origins.add(PROXY).await?;
    sandbox.put("Service/net/proxy", "", HTTPS).await
}

#[tokio::test]
async fn listeners_and_routes_lead_to_the_proxy_whatever_is_applied_first() -> Result<()> {
    const APP: &str = "HTTPRoute/web/app";
    let sandbox = with_tunnel("").await?;
    sandbox.put(APP, "tunnel=true", &route("app.example.com")).await?;
    sandbox.until_status(APP, "gateway-not-found").await?;
    sandbox.put(GATEWAY, "gateway-service=proxy", &listeners("*.example.com")).await?;
    sandbox.until_status(APP, "proxy-not-found").await?;
    add_proxy(&sandbox).await?;
    sandbox.until_ready(APP).await?;
    sandbox.until_served("app.example.com", PROXY).await?;

    sandbox.put("HTTPRoute/web/foreign", "tunnel=true", &route("app.example.org")).await?;
    sandbox.until_status("HTTPRoute/web/foreign", "route-not-attached").await?;

    // Two listeners with one hostname make one route.
    sandbox.annotate(GATEWAY, "tunnel=true").await?;
    let tunnel = sandbox.until_route("hostname: '*.example.com', state: Ready").await?;
    assert_eq!(tunnel["sources"], json!([GATEWAY]));
    sandbox.until_invite_holds(&["*.example.com", "app.example.com"]).await?;
    sandbox.until_served("anything.example.com", PROXY).await?;
    let annotations = &sandbox.get(GATEWAY).await?["metadata"]["annotations"];
    assert_eq!(annotations["towonel.io/status"], Value::Null);

    sandbox.delete(GATEWAY).await?;
    sandbox.until_status(APP, "gateway-not-found").await?;
    sandbox.until_invite_holds(&[]).await
}

#[tokio::test]
async fn auto_routes_follows_the_gateways_annotations() -> Result<()> {
    let sandbox = Sandbox::start(BINARY).await?;
    add_proxy(&sandbox).await?;
    let keys = "auto-routes=true gateway-service=proxy:443 tunnel-ref=edge proxy-protocol=none";
    sandbox.put(GATEWAY, keys, &listeners("*.example.com")).await?;
    sandbox.put("HTTPRoute/net/near", "", &route("near.example.com")).await?;
    sandbox.put("HTTPRoute/net/private", "tunnel=false", &route("private.example.com")).await?;
    sandbox.put("HTTPRoute/web/far", "", &route("far.example.com")).await?;
    sandbox.put(TUNNEL, "", "").await?;
    sandbox.until_ready("HTTPRoute/net/near").await?;
    sandbox.until_invite_holds(&["near.example.com"]).await?;
    assert_eq!(sandbox.https("near.example.com").await?, format!("{PROXY} got near.example.com"));

    let another = manifest("HTTPRoute/net/another", "", &route("another.example.com")).to_string();
    let dry_run = sandbox.kubectl_with("apply -f - --dry-run=server", &another).await?.ok()?;
    assert_mentions(&dry_run.stderr, &["auto-published", "another.example.com"]);

    sandbox.annotate(GATEWAY, "auto-routes-namespaces=web,shop").await?;
    sandbox.until_served("far.example.com", PROXY).await?;
    sandbox.annotate(GATEWAY, "auto-routes-namespaces=shop").await?;
    sandbox.until_invite_holds(&["near.example.com"]).await?;
    sandbox.until_field("HTTPRoute/web/far", "/metadata/annotations", Value::Null).await?;
    sandbox.annotate(GATEWAY, "auto-routes=false auto-routes-namespaces-").await?;
    sandbox.until_invite_holds(&[]).await
}

#[tokio::test]
async fn with_the_gateway_api_turned_off_only_services_are_published() -> Result<()> {
    const APP: &str = "HTTPRoute/net/app";
    let mut sandbox = Sandbox::prepare(BINARY).await?;
    add_proxy(&sandbox).await?;
    // Stored before the start, so that the first plan would hold them.
    sandbox.put(GATEWAY, "auto-routes=true gateway-service=proxy", &listeners("*.example.com")).await?;
    sandbox.put(APP, "", &route("app.example.com")).await?;
    sandbox.operator.flag("enable-gateway-api", false);
    sandbox.start_operator().await?;
    sandbox.put(TUNNEL, "", "").await?;
    sandbox.publish("shop", "").await?;
    sandbox.until_invite_holds(&["shop.example.com"]).await?;
    sandbox.until_pods_serve(&["shop.example.com"]).await?;
    assert_eq!(sandbox.get(APP).await?["metadata"]["annotations"], Value::Null);

    // The flag alone kept them private.
    sandbox.operator.flag("enable-gateway-api", true).restart().await?;
    sandbox.until_invite_holds(&["app.example.com", "shop.example.com"]).await
}

#[tokio::test]
async fn crds_that_arrive_later_need_no_restart() -> Result<()> {
    let mut sandbox = Sandbox::around(Cluster::private(BINARY, &[Crds::Operator]).await?).await?;
    sandbox.start_operator().await?;
    sandbox.put(TUNNEL, "", "dns: {mode: DNSEndpoint, cnameTarget: edge.example.net}").await?;
    sandbox.publish("shop", "").await?;
    sandbox.until_condition(TUNNEL, "DNSEndpointSynced=False/DNSEndpointCRDMissing").await?;
    sandbox.until_condition(TUNNEL, "Ready=True").await?;

    sandbox.install(Crds::GatewayApi).await?;
    sandbox.install(Crds::ExternalDns).await?;
    add_proxy(&sandbox).await?;
    sandbox.put(GATEWAY, "auto-routes=true gateway-service=proxy", &listeners("*.example.com")).await?;
    sandbox.put("HTTPRoute/net/app", "", &route("app.example.com")).await?;
    sandbox.until_served("app.example.com", PROXY).await?;
    sandbox.until_field(crate::dns::ENDPOINT, "/spec/endpoints/0/dnsName", json!("app.example.com")).await?;
    Ok(())
}
