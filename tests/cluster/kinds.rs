//! LoadBalancer Services, Ingresses, GRPCRoutes and TLSRoutes, and `gateway-service: auto`.

use crate::support::*;

const ADDRESSES: &str = "/status/loadBalancer/ingress";

fn balancer(class: &str, ports: &str) -> String {
    format!(
        "type: LoadBalancer, loadBalancerClass: {class}, allocateLoadBalancerNodePorts: false, selector: {{app: x}}, ports: [{ports}]"
    )
}

async fn apply(sandbox: &Sandbox, object: &Value) -> Result<towonel_sandbox::Output> {
    sandbox.kubectl_with("apply -f - --validate=false", &object.to_string()).await
}

#[tokio::test]
async fn a_load_balancer_gets_its_address_carries_traffic_and_frees_its_ports() -> Result<()> {
    const GAME: &str = "Service/web/game";
    let mut sandbox = Sandbox::prepare(BINARY).await?;
    sandbox.operator.flag("port-hold", "1s");
    sandbox.start_operator().await?;
    sandbox.create_namespace("web").await?;
    let ports = "{name: rcon, port: 27015}, {name: play, port: 7777, protocol: UDP}, {name: web, port: 80}";
    for port in [27015, 7777] {
        sandbox.origins.add(&format!("game.web.svc:{port}")).await?;
    }
    let applied = apply(&sandbox, &manifest(GAME, "", &balancer("towonel.io/tunnel", ports))).await?.ok()?;
    assert_mentions(&applied.stderr, &["port 80 is left out", "port-left-out", "there is no TowonelTunnel"]);
    sandbox.put("Service/web/other", "", &balancer("example.com/other", "{port: 5000}")).await?;
    sandbox.until_status(GAME, "tunnel-not-found").await?;
    sandbox.until_event(GAME, "TunnelNotFound").await?;

    sandbox.kubelet.hold(true);
    sandbox.put(TUNNEL, "", "").await?;
    sandbox.until_reserved(&[7777, 27015]).await?;
    sandbox.until_status(GAME, "Pending").await?;
    assert_eq!(sandbox.get(GAME).await?.pointer(ADDRESSES), None);
    sandbox.kubelet.hold(false);
    let address = sandbox.until_route("port: 27015, state: Ready").await?["address"].take();
    let service = sandbox.until_field(GAME, ADDRESSES, json!([{"ip": address, "ipMode": "Proxy"}])).await?;
    assert_eq!(service["metadata"]["finalizers"], Value::Null);
    sandbox.until_ready(GAME).await?;
    assert_mentions(
        &sandbox.until("TCP to pass", async || sandbox.tcp(27015, "hello").await).await?,
        &["game.web.svc:27015", "hello"],
    );
    assert_mentions(
        &sandbox.until("UDP to pass", async || sandbox.udp(7777, "ping").await).await?,
        &["game.web.svc:7777", "ping"],
    );

    let other = sandbox.get("Service/web/other").await?;
    assert_eq!((&other["metadata"]["annotations"], other.pointer(ADDRESSES)), (&Value::Null, None));
    sandbox.delete(GAME).await?;
    sandbox.until_reserved(&[]).await?;
    sandbox.until_gone(AGENT).await
}

#[tokio::test]
async fn each_route_kind_is_checked_at_admission_and_published_through_its_proxy() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.create_namespace("web").await?;
    sandbox.origins.add("proxy.net.svc:443").await?;
    sandbox.put("Service/net/proxy", "", HTTPS).await?;
    let listeners = "gatewayClassName: any, listeners: [
        {name: https, protocol: HTTPS, port: 443, hostname: rpc.example.com, allowedRoutes: {namespaces: {from: All}}},
        {name: tls, protocol: TLS, port: 443, hostname: db.example.com, tls: {mode: Passthrough}, allowedRoutes: {namespaces: {from: All}}}]";
    sandbox.put("Gateway/net/public", "gateway-service=proxy:443", listeners).await?;
    let class = |proxy: &str| {
        json!({"apiVersion": "networking.k8s.io/v1", "kind": "IngressClass", "spec": {"controller": "example.com/any"},
               "metadata": {"name": "public", "annotations": {"towonel.io/gateway-service": proxy}}})
    };
    assert_mentions(&apply(&sandbox, &class("proxy")).await?.refusal()?, &["namespace/name:port", "invalid-reference"]);
    apply(&sandbox, &class("net/proxy:443")).await?.ok()?;

    let attached =
        "parentRefs: [{namespace: net, name: public}], rules: [{backendRefs: [{name: backend, port: 8080}]}]";
    let routes = [
        (
            "GRPCRoute",
            "gateway.networking.k8s.io/v1",
            "rpc.example.com",
            format!("hostnames: [rpc.example.com], {attached}"),
        ),
        (
            "TLSRoute",
            "gateway.networking.k8s.io/v1",
            "db.example.com",
            format!("hostnames: [db.example.com], {attached}"),
        ),
        (
            "Ingress",
            "networking.k8s.io/v1",
            "app.example.com",
            "ingressClassName: public, rules: [{host: app.example.com}]".into(),
        ),
    ];
    for (kind, version, _, spec) in &routes {
        let route = |keys| {
            let mut route = manifest(&format!("{kind}/web/app"), keys, spec);
            route["apiVersion"] = json!(version);
            route
        };
        let refusal = apply(&sandbox, &route("tunnel=ture")).await?.refusal()?;
        assert_mentions(&refusal, &[kind, "metadata.annotations[towonel.io/tunnel]", "\"ture\" is not a boolean"]);
        apply(&sandbox, &route("tunnel=true")).await?.ok()?;
    }
    for (kind, _, hostname, _) in &routes {
        sandbox.until_ready(&format!("{kind}/web/app")).await?;
        sandbox.until_served(hostname, "proxy.net.svc:443").await?;
    }
    sandbox.kubectl("delete ingressclass public").await?.ok()?;
    sandbox.until_invite_holds(&["db.example.com", "rpc.example.com"]).await
}

#[tokio::test]
async fn auto_follows_the_proxy_service_when_it_is_replaced() -> Result<()> {
    const GATEWAY: &str = "Gateway/net/public";
    let sandbox = with_tunnel("").await?;
    let listener =
        "gatewayClassName: any, listeners: [{name: https, protocol: HTTPS, port: 443, hostname: app.example.com}]";
    sandbox.put(GATEWAY, "tunnel=true gateway-service=auto", listener).await?;
    sandbox.until_route("hostname: app.example.com, state: Refused, reason: proxy-not-found").await?;

    // As some controllers do, these copy the Gateway's annotations.
    let add_proxy = async |name: &str| {
        sandbox.origins.add(&format!("{name}.net.svc:443")).await?;
        let mut proxy = manifest(
            &format!("Service/net/{name}"),
            "tunnel=true gateway-service=auto",
            "ports: [{name: http, port: 80}, {name: https, port: 443}]",
        );
        proxy["metadata"]["labels"] = json!({"gateway.networking.k8s.io/gateway-name": "public"});
        sandbox.apply_object(&proxy).await
    };
    let first = add_proxy("first").await?;
    assert_eq!(first["metadata"]["annotations"]["towonel.io/status"], Value::Null);
    sandbox.until_served("app.example.com", "first.net.svc:443").await?;
    add_proxy("second").await?;
    sandbox.until_event(GATEWAY, "net/first, net/second are all labelled").await?;
    sandbox.delete("Service/net/first").await?;
    sandbox.until_served("app.example.com", "second.net.svc:443").await
}
