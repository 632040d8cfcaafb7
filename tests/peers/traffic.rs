//! Each kind of source and of route carries traffic, and no more than was asked for.

use crate::site::*;

#[tokio::test]
async fn services_carry_https_http_tcp_and_udp_from_annotations_alone() -> Result<()> {
    let site = Site::with_tunnel("").await?;
    let pods = site.until_pods(1).await?;
    site.serve("shop", "hostname=shop.example.com").await?;
    site.serve("blog", "hostname=blog.example.com origin-scheme=http host-header=blog.internal").await?;
    site.serve("git", "protocol=tcp public-port=2222 proxy-protocol=v2 bandwidth-limit=10mb").await?;
    site.serve("dns", "protocol=udp public-port=5353").await?;
    site.serve("any", "protocol=tcp").await?;

    // Ready means that it works now, so nothing here waits.
    assert_eq!(site.get_https("shop.example.com").await?, "shop.web.svc:5000 got shop.example.com");
    assert_eq!(site.get_http("blog.example.com", "/a").await?, "blog.web.svc:5000 got blog.internal/a");
    assert_eq!(visit::tcp(site.frps.at(2222), "hi").await?, "git.web.svc:5000 got hi via PROXY v2");
    site.until_udp(site.frps.at(5353), "dns").await?;
    let picked: u16 = serde_json::from_value(site.route("any").await?["port"].take())?;
    assert!((20_000..30_000).contains(&picked), "{picked}");
    assert_eq!(visit::tcp(site.frps.at(picked), "hi").await?, "any.web.svc:5000 got hi");
    assert_refused(site.get_http("shop.example.com", "/").await, "404");
    assert_refused(site.get_https("blog.example.com").await, "is not served");

    assert_eq!(site.route("git").await?["address"], json!(site.frps.address));
    assert_eq!(site.node.pods("frpc-"), pods);
    site.until_condition(FRP, "Serving=True").await?;
    site.until_metric("frp_connectors", &["logged_in"], 1.0).await?;
    site.until_metric("routes", &[r#"protocol="http""#, "ready"], 1.0).await?;
    assert_mentions(&site.command(&["doctor"]).await?.stdout, &["FrpTunnel/net/edge", "ready; 5 ready"]);
    let listed = site.command(&["plan", "--cluster"]).await?.ok()?.stdout;
    assert_mentions(&listed, &["http  blog.example.com  frp:net/edge@main", &format!("tcp  {picked} (any)")]);
    Ok(())
}

#[tokio::test]
async fn gateways_routes_ingresses_and_the_tunnels_own_routes_carry_traffic() -> Result<()> {
    let own = "routes: [{protocol: tcp, port: 6000, portEnd: 6001, origin: range.web.svc},
        {hostname: '*.apps.example.com', origin: 'proxy.net.svc:5443'}]";
    let site = Site::with_tunnel(own).await?;
    for origin in
        ["proxy.net.svc:5443", "proxy.net.svc:5080", "range.web.svc:6000", "range.web.svc:6001", "voice.web.svc:6101"]
    {
        site.origins.add_at_its_port(origin).await?;
    }
    site.put(
        "Service/net/proxy",
        "",
        "selector: {app: proxy}, ports: [{name: tls, port: 5443}, {name: web, port: 5080}]",
    )
    .await?;
    site.put(
        "Gateway/net/public",
        "tunnel-kind=frp gateway-service=proxy:5443 auto-routes=true auto-routes-namespaces=all",
        OPEN_GATEWAY,
    )
    .await?;
    site.put("HTTPRoute/web/wiki", "", &on_public_gateway("wiki.example.com")).await?;
    let keys = format!("{ON} gateway-service=net/proxy:5080 origin-scheme=http");
    site.put("Ingress/web/old", &keys, "rules: [{host: a.example.com}, {host: b.example.com}]").await?;
    site.put("Service/web/voice", &format!("{ON} udp-range=6100-6102"), "clusterIP: None, selector: {app: voice}")
        .await?;
    for source in ["HTTPRoute/web/wiki", "Ingress/web/old", "Service/web/voice"] {
        site.until_ready(source).await?;
    }

    assert_eq!(site.get_https("wiki.example.com").await?, "proxy.net.svc:5443 got wiki.example.com");
    // As one grouped proxy with two domains, frps would refuse these.
    for host in ["a.example.com", "b.example.com"] {
        assert_eq!(site.get_http(host, "/").await?, format!("proxy.net.svc:5080 got {host}/"));
    }
    assert_eq!(visit::tcp(site.frps.at(6001), "hi").await?, "range.web.svc:6001 got hi");
    site.until_answer("voice.web.svc:6101 got hi", async || visit::udp(site.frps.at(6101), "hi").await).await?;
    // A wildcard covers any depth, but not its apex.
    assert_eq!(site.get_https("a.b.apps.example.com").await?, "proxy.net.svc:5443 got a.b.apps.example.com");
    assert_refused(site.get_https("apps.example.com").await, "is not served");
    Ok(())
}

#[tokio::test]
async fn a_path_opens_only_what_is_under_it_and_hides_nothing() -> Result<()> {
    let site = Site::with_tunnel("").await?;
    let keys = "hostname=shop.example.com origin-scheme=http path=/api";
    let warnings =
        site.warnings(&manifest("Service/net/try", &format!("{ON} {keys}").replace("shop.", "try."), APP)).await?;
    assert_mentions(&warnings, &["[no-tls]", "but not /api itself", "[path-prefix]"]);
    site.serve("api", keys).await?;

    assert_eq!(site.get_http("shop.example.com", "/api/x").await?, "api.web.svc:5000 got shop.example.com/api/x");
    for path in ["/apiary", "/api", "/"] {
        assert_refused(site.get_http("shop.example.com", path).await, "404");
    }
    let escaped = site.get_http("shop.example.com", "/api/../admin").await?;
    assert_eq!(escaped, "api.web.svc:5000 got shop.example.com/api/../admin");

    site.serve("front", "hostname=shop.example.com origin-scheme=http").await?;
    assert_eq!(site.get_http("shop.example.com", "/apiary").await?, "front.web.svc:5000 got shop.example.com/apiary");
    assert_eq!(site.get_http("shop.example.com", "/api/").await?, "api.web.svc:5000 got shop.example.com/api/");
    Ok(())
}

#[tokio::test]
async fn a_refusal_shows_on_its_source_and_holds_up_nothing_else() -> Result<()> {
    let mut site = Site::new().await?;
    site.frps.stop();
    site.frps.config["allowPorts"] = json!([{"start": 2000, "end": 8999}]);
    site.frps.start().await?;
    let port = json!({"name": "port", "type": "tcp", "localPort": 1, "remotePort": 2222});
    let name = json!({"name": "name", "type": "https", "localPort": 1, "customDomains": ["shop.example.com"]});
    let stranger = site.frps.client(json!([port, name])).await?;
    site.put(FRP, "", &format!("servers: [{}]", server("main", &site.frps, ""))).await?;

    let cases = [
        (
            "taken",
            "protocol=tcp public-port=2222",
            "port-refused: server main refuses tcp port 2222 (port already used)",
        ),
        ("low", "protocol=tcp public-port=1999", "port-refused: server main refuses tcp port 1999 (port not allowed)"),
        (
            "vhost",
            "protocol=tcp public-port=8080",
            "port-refused: server main refuses tcp port 8080 (port unavailable)",
        ),
        (
            "shop",
            "hostname=shop.example.com",
            "hostname-refused: server main refuses shop.example.com (router config conflict)",
        ),
    ];
    for (name, keys, status) in cases {
        site.until_status(&site.app(name, keys).await?, status).await?;
    }
    site.serve("git", "protocol=tcp public-port=2223").await?;
    site.until_condition(FRP, "Serving=True").await?;

    drop(stranger);
    // Any change makes frpc ask again at once. Without one it takes 30 s.
    site.serve("mail", "protocol=tcp public-port=2224").await?;
    site.until_ready("Service/web/taken").await?;
    site.until_tcp(site.frps.at(2222), "taken").await
}

#[tokio::test]
async fn a_route_with_a_health_check_is_served_only_while_its_origin_answers() -> Result<()> {
    let site = Site::with_tunnel("").await?;
    let id = "Service/web/shop";
    site.put(id, &format!("{ON} hostname=shop.example.com origin-scheme=http health-check=/healthz"), APP).await?;
    site.until_status(id, "origin-unhealthy: shop.web.svc:5000 fails its health check").await?;
    assert_refused(site.get_http("shop.example.com", "/").await, "404");

    site.origins.add_at_its_port("shop.web.svc:5000").await?;
    site.until_ready(id).await?;
    assert_eq!(site.get_http("shop.example.com", "/").await?, "shop.web.svc:5000 got shop.example.com/");
    Ok(())
}

#[tokio::test]
async fn a_udp_origin_that_does_not_resolve_is_not_blamed_on_the_server() -> Result<()> {
    let (site, id) = (Site::with_tunnel("").await?, "Service/web/voice");
    site.put(id, &format!("{ON} protocol=udp public-port=5353"), UDP_APP).await?;
    site.until_status(id, "origin-unhealthy: voice.web.svc:5000 does not resolve, so udp port 5353 is not").await?;

    site.origins.add_at_its_port("voice.web.svc:5000").await?;
    // Any change makes frpc ask again at once.
    site.serve("git", "protocol=tcp public-port=2222").await?;
    site.until_ready(id).await?;
    site.until_udp(site.frps.at(5353), "voice").await?;

    let keys = format!("{ON} protocol=udp public-port=5354");
    let headless = manifest("Service/web/pod", &keys, &format!("clusterIP: None, {UDP_APP}"));
    site.until_warned(&headless, &["UDP keeps going to its first pod's address", "[origin-address-kept]"]).await
}
