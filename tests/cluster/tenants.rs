//! What one namespace writes changes nothing for another.

use std::time::Duration;

use crate::support::*;

const ONLY_WEB: &str = "policy: [{namespaces: [web], hostnames: ['*'], ports: ['*']}]";
const SSH: &str = "selector: {app: git}, ports: [{name: ssh, port: 22}]";

#[tokio::test]
async fn a_copy_of_the_generated_agent_gets_no_token_during_a_rollout() -> Result<()> {
    let copy = AGENT.replace("/net/", "/red/");
    let sandbox = with_tunnel(ONLY_WEB).await?;
    sandbox.publish("shop", "").await?;
    sandbox.kubelet.hold(true);
    let blog = sandbox.offer("blog", "").await?;
    sandbox.until_field(DEPLOYMENT, "/status/replicas", json!(2)).await?;

    sandbox.create_namespace("red").await?;
    let mut forged = manifest(&copy, "auto-created=true", "tunnelRef: {namespace: net, name: edge}");
    forged["metadata"]["labels"] = sandbox.get(AGENT).await?["metadata"]["labels"].take();
    assert_mentions(&sandbox.warnings(&forged).await?, &["policy-denied", "allowAgents: true"]);
    sandbox.until_condition(&copy, "Ready=False/PolicyDenied").await?;
    sandbox.kubelet.hold(false);
    sandbox.until_ready(&blog).await?;

    let in_red = sandbox.writes()?.into_iter().filter(|write| write.namespace == "red");
    let made: Vec<_> = in_red.filter(|it| !["events", "towonelagents/status"].contains(&&*it.resource)).collect();
    assert_eq!(made, []);
    Ok(())
}

#[tokio::test]
async fn a_generated_agent_that_moves_out_of_a_namespace_with_no_rule_serves_until_its_successor_does() -> Result<()> {
    let former = DEPLOYMENT.replace("/net/", "/agents/");
    let mut sandbox = Sandbox::prepare(BINARY).await?;
    sandbox.create_namespace("agents").await?;
    sandbox.operator.flag("agent-namespace", "agents");
    sandbox.start_operator().await?;
    sandbox.put(TUNNEL, "", ONLY_WEB).await?;
    sandbox.publish("shop", "").await?;

    sandbox.kubelet.hold(true);
    sandbox.operator.flags.remove("agent-namespace");
    sandbox.operator.restart().await?;
    sandbox.until_field(DEPLOYMENT, "/status/replicas", json!(1)).await?;
    assert_mentions(&sandbox.https("shop.example.com").await?, &["shop.web.svc:443"]);
    sandbox.kubelet.hold(false);
    sandbox.until_gone(&former).await
}

#[tokio::test]
async fn copied_proxy_labels_take_no_route_from_a_gateway() -> Result<()> {
    let policy = "policy: [{namespaces: [web], hostnames: ['*']}, {namespaces: [proxies], allowOrigin: true}]";
    let sandbox = with_tunnel(policy).await?;
    let labelled = async |id: &str| {
        let mut service = manifest(id, "", HTTPS);
        service["metadata"]["labels"] = json!({"gateway.envoyproxy.io/owning-gateway-name": "public",
            "gateway.envoyproxy.io/owning-gateway-namespace": "net"});
        sandbox.apply(&service.to_string()).await
    };
    sandbox.origins.add("envoy.proxies.svc:443").await?;
    labelled("Service/proxies/envoy").await?;
    sandbox.put("Gateway/net/public", "gateway-service=auto", OPEN_GATEWAY).await?;
    sandbox.put("HTTPRoute/web/app", "tunnel=true", &on_public_gateway("app.example.com")).await?;
    sandbox.until_ready("HTTPRoute/web/app").await?;

    labelled("Service/red/envoy").await?;
    // Services share a watch, so this one is planned after the copy.
    sandbox.publish("shop", "").await?;
    sandbox.until_route("hostname: app.example.com, origin: 'envoy.proxies.svc:443', state: Ready").await?;
    assert_eq!(sandbox.hub.requests("DELETE /v1/invites/*/hostnames/app.example.com").len(), 0);
    Ok(())
}

#[tokio::test]
async fn a_refused_service_that_is_edited_without_end_holds_up_no_withdrawal() -> Result<()> {
    let sandbox = with_tunnel(ONLY_WEB).await?;
    sandbox.publish("shop", "").await?;
    sandbox.publish("blog", "").await?;
    sandbox.put("Service/red/noise", "tunnel=true hostname=noise.example.com", HTTPS).await?;
    // A hub across the internet, so that an edit falls into every pass.
    sandbox.hub.fail("GET /v1/invites/*", Fault::Delay(Duration::from_millis(600)));
    let noise = async {
        for edit in 0..60 {
            sandbox.annotate("Service/red/noise", &format!("hostname=noise-{edit}.example.com")).await?;
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
        anyhow::bail!("the withdrawal has waited for 60 of a stranger's edits")
    };
    let withdrawal = async {
        sandbox.annotate(SHOP, "tunnel=false").await?;
        sandbox.until_pods_serve(&["blog.example.com"]).await
    };
    tokio::select! {
        ended = noise => ended,
        ended = withdrawal => ended,
    }
}

#[tokio::test]
async fn a_refused_object_gets_one_event_for_all_its_hostnames() -> Result<()> {
    let sandbox = with_tunnel(ONLY_WEB).await?;
    let rules: Vec<_> = (0..1000).map(|number| format!("{{host: h{number}.example.com}}")).collect();
    let spec = format!("rules: [{}]", rules.join(","));
    sandbox.put("Service/red/proxy", "", HTTPS).await?;
    sandbox.put("Ingress/red/many", "tunnel=true gateway-service=proxy:443", &spec).await?;
    let first = sandbox.until_event("Ingress/red/many", "PolicyDenied").await?;
    assert_mentions(&first, &["h0.example.com", "and 999 more"]);
    // Objects are told in turn, and this one comes after it.
    sandbox.publish("shop", "").await?;
    let mut events = sandbox.events("Ingress/red/many").await?;
    events.retain(|event| event.starts_with("PolicyDenied"));
    assert_eq!(events, [first]);
    Ok(())
}

#[tokio::test]
async fn a_new_source_falls_to_the_tunnel_that_admits_it_or_else_to_the_default() -> Result<()> {
    const APP: &str = "Service/red/app";
    let sandbox = Sandbox::start(BINARY).await?;
    sandbox.put("TowonelTunnel/red/own", "", "policy: []").await?;
    // Having been refused by a tunnel does not tie a source to it.
    sandbox.offer("shop", "").await?;
    sandbox.until_status(SHOP, "policy-denied").await?;
    sandbox.put(TUNNEL, "", "").await?;
    sandbox.until_route("hostname: shop.example.com, state: Ready").await?;

    sandbox.put(APP, "tunnel=true hostname=app.example.com", HTTPS).await?;
    assert_mentions(&sandbox.until_status(APP, "ambiguous-tunnel").await?, &["net/edge, red/own", "spec.default"]);
    sandbox.edit(TUNNEL, "default: true").await?;
    sandbox.until_route("hostname: app.example.com, state: Ready").await?;

    // A later default does not take over.
    sandbox.put("TowonelTunnel/red/greedy", "", "default: true, extraHostnames: [greedy.example.com]").await?;
    sandbox.until_condition("TowonelTunnel/red/greedy", "Ready=True").await?;
    sandbox.offer("blog", "").await?;
    sandbox.until_route("hostname: blog.example.com, state: Ready").await.map(drop)
}

#[tokio::test]
async fn the_sources_of_a_deleted_tunnel_wait_until_they_are_told_to_move() -> Result<()> {
    const GIT: &str = "Service/web/git";
    const FIRST: &str = "TowonelTunnel/net/first";
    const GATEWAY: &str = "Gateway/net/public";
    let mut sandbox = Sandbox::start(BINARY).await?;
    let listener =
        "gatewayClassName: any, listeners: [{name: tls, protocol: HTTPS, port: 443, hostname: g.example.com}]";
    sandbox.put(GATEWAY, "tunnel=true gateway-service=proxy:443", listener).await?;
    sandbox.put(FIRST, "", "").await?;
    sandbox.put(GIT, "tunnel=true ssh.tcp=true", SSH).await?;
    sandbox.until_ready(GIT).await?;
    sandbox.put(TUNNEL, "", "").await?;
    sandbox.until_condition(TUNNEL, "Ready=True").await?;

    sandbox.delete(FIRST).await?;
    sandbox.until_gone(FIRST).await?;
    sandbox.operator.restart().await?;
    let waits = ["net/first does not exist", "does not move", "remove the annotation status.towonel.io/tunnel"];
    assert_mentions(&sandbox.until_event(GIT, "does not exist").await?, &waits);
    // Neither an edit that drops our annotations, nor a later pass, moves it.
    let edited = manifest(GIT, "tunnel=true ssh.tcp=true ssh.proxy-protocol=v2", SSH).to_string();
    sandbox.kubectl_with("replace -f -", &edited).await?.ok()?;
    sandbox.publish("shop", "").await?;
    assert_mentions(&sandbox.until_status(GIT, "tunnel-not-found").await?, &waits);
    assert_mentions(&sandbox.until_event(GATEWAY, "net/first does not exist").await?, &waits);
    assert_eq!(
        (sandbox.hub.reservations(), sandbox.hub.invite()?.hostnames),
        (vec![], vec!["shop.example.com".into()])
    );

    sandbox
        .kubectl("annotate service,ingress,gateway,httproute --all --all-namespaces status.towonel.io/tunnel-")
        .await?
        .ok()?;
    sandbox.until_route("hostname: g.example.com").await?;
    sandbox.until_route("name: ssh, state: Ready").await.map(drop)
}
