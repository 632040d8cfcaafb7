//! Several servers, load balancers and DNS.

use crate::site::*;

fn balancer(ports: &[u16]) -> String {
    let ports: Vec<_> = ports.iter().map(|port| format!("{{name: p{port}, port: {port}}}")).collect();
    format!(
        "type: LoadBalancer, loadBalancerClass: towonel.io/frp, selector: {{app: web}}, ports: [{}]",
        ports.join(", ")
    )
}

fn addresses(hosts: &[&Frps]) -> Value {
    let mut hosts: Vec<_> = hosts.iter().map(|frps| frps.address.to_string()).collect();
    hosts.sort();
    hosts.iter().map(|ip| json!({"ip": ip, "ipMode": "Proxy"})).collect()
}

const INGRESS: &str = "/status/loadBalancer/ingress";

#[tokio::test]
async fn a_source_gets_the_first_server_with_room_and_keeps_it() -> Result<()> {
    let (site, second) = (Site::new().await?, Frps::started().await?);
    let (first, both) = (&site.frps, "allowedPorts: ['3000-3002']");
    site.put(FRP, "", &format!("servers: [{}, {}]", server("a", first, both), server("b", &second, both))).await?;
    for (name, ports, frps) in [("one", &[3000][..], first), ("two", &[3000, 3001], &second), ("three", &[3001], first)]
    {
        let (id, origin) = (format!("Service/web/{name}"), format!("{name}.web.svc:{}", ports[0]));
        site.origins.add_at_its_port(&origin).await?;
        site.put(&id, "", &balancer(ports)).await?;
        site.until_field(&id, INGRESS, addresses(&[frps])).await?;
        assert_eq!(visit::tcp(frps.at(ports[0]), "hi").await?, format!("{origin} got hi"));
    }
    site.until_metric("frp_pool_ports", &["used"], 4.0).await?;

    let late = |keys: &str, port| manifest("Service/web/late", keys, &balancer(&[port]));
    site.until_warned(
        &late("", 3000),
        &["no server has room: public tcp port 3000 is held by Service/web/one", "[port-conflict]"],
    )
    .await?;
    site.until_warned(&late("", 4000), &["server a does not allow tcp port 4000; it allows 3000-3002 [not-allowed]"])
        .await?;
    site.until_warned(&late("server=c", 3002), &["the tunnel has no server \"c\"", "[server-not-found]"]).await?;

    // Both of its ports are free on the first server now, and it stays on the second.
    for name in ["one", "three"] {
        site.delete(&format!("Service/web/{name}")).await?;
    }
    site.until_field(FRP, "/status/summary", json!("2 ready, 2 held")).await?;
    site.until_field("Service/web/two", INGRESS, addresses(&[&second])).await?;

    // Pinned to both, it gets neither while one has no room.
    site.origins.add_at_its_port("late.web.svc:3000").await?;
    site.apply(&late("server=a,b", 3000).to_string()).await?;
    site.until_status("Service/web/late", "port-conflict: public tcp port 3000 is held by Service/web/two").await?;
    assert_refused(visit::tcp(first.at(3000), "hi").await, "is closed");
    site.delete("Service/web/two").await?;
    site.until_field("Service/web/late", INGRESS, addresses(&[first, &second])).await?;
    for frps in [first, &second] {
        assert_eq!(visit::tcp(frps.at(3000), "hi").await?, "late.web.svc:3000 got hi");
    }

    site.annotate("Service/web/late", "server-").await?;
    site.edit(FRP, &format!("servers: [{}]", server("b", &second, both))).await?;
    site.until_field("Service/web/late", INGRESS, addresses(&[&second])).await?;
    site.until_true("the first server's pod to go", || site.node.pods("frpc-edge-a-").is_empty()).await
}

#[tokio::test]
async fn dns_records_follow_the_kind_of_each_address() -> Result<()> {
    let (site, second, third) = (Site::new().await?, Frps::started().await?, Frps::started().await?);
    let servers = [
        server("four", &site.frps, "publicAddress: 203.0.113.7"),
        server("six", &second, "publicAddress: '2001:db8::7'"),
        server("named", &third, "publicAddress: Edge.example.net."),
    ];
    site.put(FRP, "", &format!("servers: [{}], dns: {{mode: DNSEndpoint}}", servers.join(", "))).await?;
    site.serve("both", "hostname=both.example.com server=four,six").await?;
    site.serve("named", "hostname=named.example.com server=named").await?;
    site.serve("hidden", "hostname=hidden.example.com dns-record=false").await?;

    let record =
        |name, kind, target| json!({"dnsName": name, "recordType": kind, "targets": [target], "recordTTL": 300});
    let records = json!([
        record("both.example.com", "A", "203.0.113.7"),
        record("both.example.com", "AAAA", "2001:db8::7"),
        record("named.example.com", "CNAME", "edge.example.net"),
    ]);
    site.until_field("DNSEndpoint/net/frp.net.edge", "/spec/endpoints", records).await?;
    assert_eq!(
        site.origins.https(second.at(Frps::HTTPS), "both.example.com").await?,
        "both.web.svc:5000 got both.example.com"
    );
    assert_refused(site.origins.https(third.at(Frps::HTTPS), "both.example.com").await, "is not served");
    Ok(())
}

#[tokio::test]
async fn a_picked_port_that_a_stranger_has_is_given_up_for_another() -> Result<()> {
    let site = Site::new().await?;
    let taken = |port: u16| json!({"name": format!("p{port}"), "type": "tcp", "localPort": 1, "remotePort": port});
    let _stranger = site.frps.client(json!([taken(3000)])).await?;
    site.put(FRP, "", &format!("servers: [{}]", server("main", &site.frps, "allowedPorts: [3000]"))).await?;
    let id = site.app("any", "protocol=tcp").await?;
    site.until_status(&id, "port-refused: server main refuses tcp port 3000").await?;
    site.until_status(&site.app("more", "protocol=tcp").await?, "port-refused: server main has no free tcp port")
        .await?;
    site.delete("Service/web/more").await?;

    site.edit(FRP, &format!("servers: [{}]", server("main", &site.frps, "allowedPorts: [3000, 3001]"))).await?;
    site.until_ready(&id).await?;
    site.until_tcp(site.frps.at(3001), "any").await
}

#[tokio::test]
async fn a_server_that_the_spec_has_left_serves_nothing_even_while_the_new_one_is_down() -> Result<()> {
    let (site, mut next) = (Site::with_tunnel("").await?, Frps::new()?);
    let git = site.serve("git", "protocol=tcp public-port=2222").await?;
    let moved = manifest(FRP, "", &format!("servers: [{}]", server("main", &next, "")));
    site.until_warned(&moved, &["this withdraws 1 route: tcp port 2222"]).await?;

    site.apply(&moved.to_string()).await?;
    site.until_status(&site.app("new", "protocol=tcp public-port=2223").await?, "agent-unavailable").await?;
    for port in [2222, 2223] {
        assert_refused(visit::tcp(site.frps.at(port), "hi").await, "is closed");
    }
    next.start().await?;
    site.until_ready(&git).await?;
    site.until_tcp(next.at(2222), "git").await
}
