//! ListenerSets, TCPRoutes and UDPRoutes.

use crate::support::*;

const GATEWAY: &str = "Gateway/net/public";
const OPEN: &str = "allowedRoutes: {namespaces: {from: All}}";

#[tokio::test]
async fn a_tcp_route_and_a_udp_route_get_ports_that_lead_to_their_listeners() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    let ports = "selector: {app: proxy}, ports: [{name: ssh, port: 22}, {name: dns, port: 53, protocol: UDP}]";
    sandbox.put("Service/net/proxy", "", ports).await?;
    let listeners =
        format!("[{{name: ssh, protocol: TCP, port: 22, {OPEN}}}, {{name: dns, protocol: UDP, port: 53, {OPEN}}}]");
    sandbox.put(GATEWAY, "gateway-service=proxy", &format!("gatewayClassName: any, listeners: {listeners}")).await?;
    let spec = "parentRefs: [{name: public, namespace: net}], rules: [{backendRefs: [{name: app, port: 1}]}]";
    for (id, origin, port) in
        [("TCPRoute/web/ssh", "proxy.net.svc:22", 2222), ("UDPRoute/web/dns", "proxy.net.svc:53", 5353)]
    {
        sandbox.origins.add(origin).await?;
        sandbox.put(id, &format!("tunnel=true public-port={port}"), spec).await?;
    }
    sandbox.until_ready("TCPRoute/web/ssh").await?;
    assert_eq!(sandbox.tcp(2222, "hello").await?, "proxy.net.svc:22 got hello");
    assert_eq!(sandbox.until("an answer", async || sandbox.udp(5353, "hi").await).await?, "proxy.net.svc:53 got hi");

    let faulty = manifest("TCPRoute/web/other", "tunnel=true public-port=443", spec).to_string();
    assert_mentions(
        &sandbox.kubectl_with("apply -f -", &faulty).await?.refusal()?,
        &["public port 443", "[reserved-port]"],
    );
    sandbox.annotate("TCPRoute/web/ssh", "tunnel=false").await?;
    sandbox.until_pods_serve(&["dns"]).await
}

#[tokio::test]
async fn a_listener_set_publishes_its_routes_and_is_told_when_it_takes_anothers_name() -> Result<()> {
    const SHOP: &str = "HTTPRoute/web/shop";
    let sandbox = with_tunnel("").await?;
    sandbox.origins.add("proxy.net.svc:443").await?;
    sandbox.put("Service/net/proxy", "", HTTPS).await?;
    let gateway = format!("{OPEN_GATEWAY}, allowedListeners: {{namespaces: {{from: All}}}}");
    sandbox.put(GATEWAY, "gateway-service=proxy", &gateway).await?;
    sandbox.put(SHOP, "tunnel=true", &on_public_gateway("shop.example.com")).await?;
    let own = "parentRefs: [{kind: ListenerSet, name: own}], hostnames: [own.example.org]";
    sandbox.put("HTTPRoute/team/own", "tunnel=true", own).await?;
    assert_mentions(&sandbox.until_status("HTTPRoute/team/own", "gateway-not-found").await?, &["ListenerSet team/own"]);

    let set = |name: &str, hostname: &str| {
        let listener = format!("{{name: own, protocol: HTTPS, port: 443, hostname: {hostname}}}");
        manifest(
            &format!("ListenerSet/team/{name}"),
            "",
            &format!("parentRef: {{name: public, namespace: net}}, listeners: [{listener}]"),
        )
    };
    assert_eq!(sandbox.warnings(&set("own", "own.example.org")).await?, "");
    sandbox.until_served("own.example.org", "proxy.net.svc:443").await?;
    sandbox.until_ready(SHOP).await?;

    let warnings = sandbox.warnings(&set("greedy", "shop.example.com")).await?;
    assert_mentions(&warnings, &["this withdraws 1 route: shop.example.com"]);
    assert_mentions(
        &sandbox.until_status(SHOP, "route-not-attached").await?,
        &["ListenerSet/team/greedy takes every request"],
    );
    let deletion = sandbox.kubectl("delete listenerset own -n team").await?.ok()?;
    assert_mentions(&deletion.stderr, &["this withdraws 1 route: own.example.org"]);
    Ok(())
}
