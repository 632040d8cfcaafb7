//! TCP and UDP ports.

use crate::support::*;

const GIT: &str = "Service/dev/git";
const SSH: &str = "ports: [{name: ssh, port: 22}]";

async fn until_answer(sandbox: &Sandbox, protocol: Protocol, port: u16, answer: &str) -> Result<()> {
    let answered = async || {
        let said = match protocol {
            Protocol::Tcp => sandbox.tcp(port, "hello").await?,
            Protocol::Udp => sandbox.udp(port, "hello").await?,
        };
        ensure!(said == answer, "it says {said}");
        Ok(())
    };
    sandbox.until(&format!("{protocol:?} port {port} to say {answer}"), answered).await
}

async fn public_port(sandbox: &Sandbox, source: &str) -> Result<u16> {
    let route = sandbox.until_route(&format!("sources: [{source}], state: Ready")).await?;
    Ok(serde_json::from_value(route["port"].clone())?)
}

#[tokio::test]
async fn bytes_pass_a_tcp_port_and_datagrams_a_udp_range_on_a_tunnel_without_hostnames() -> Result<()> {
    const TURN: &str = "Service/rtc/turn";
    let sandbox = with_tunnel("").await?;
    for origin in ["git.dev.svc:22", "turn.rtc.svc:3478", "turn.rtc.svc:40000", "turn.rtc.svc:40039"] {
        sandbox.origins.add(origin).await?;
    }
    let keys = "tunnel=true ssh.tcp=true ssh.public-port=2222 ssh.proxy-protocol=v2 admin.tcp=false";
    sandbox.put(GIT, keys, "ports: [{name: ssh, port: 22}, {name: admin, port: 9000}]").await?;
    let keys = "tunnel=true stun.udp=true stun.public-port=3478 stun.idle-timeout=300 udp-range=40000-40039";
    sandbox.put(TURN, keys, "clusterIP: None, ports: [{name: stun, port: 3478, protocol: UDP}]").await?;
    sandbox.until_ready(GIT).await?;
    sandbox.until_ready(TURN).await?;

    until_answer(&sandbox, Protocol::Tcp, 2222, "git.dev.svc:22 got hello via PROXY v2").await?;
    for port in [3478, 40000, 40039] {
        until_answer(&sandbox, Protocol::Udp, port, &format!("turn.rtc.svc:{port} got hello")).await?;
    }
    // The key set to false opened nothing.
    sandbox.until_reserved(&[2222, 3478, 40000]).await?;
    sandbox.until_route("name: ssh, port: 2222, address: 203.0.113.7, state: Ready").await?;
    sandbox.until_route("name: turn-range, port: 40000, portEnd: 40039, state: Ready").await?;
    let udp = variable(&sandbox.get(DEPLOYMENT).await?, "TOWONEL_AGENT_UDP_SERVICES").to_string();
    assert_mentions(&udp.replace('\\', ""), &[r#""idle_timeout_secs":300"#]);
    sandbox.until_condition(TUNNEL, "Ready=True").await?;
    assert_eq!(sandbox.get(TUNNEL).await?["status"]["authorizedHostnames"], Value::Null);

    // A changed pin moves the port, and the old one is let go once no pod binds it.
    sandbox.annotate(GIT, "ssh.public-port=2022").await?;
    until_answer(&sandbox, Protocol::Tcp, 2022, "git.dev.svc:22 got hello via PROXY v2").await?;
    sandbox.until_reserved(&[2022, 3478, 40000]).await
}

#[tokio::test]
async fn two_services_may_both_call_a_port_game_and_each_keeps_its_number() -> Result<()> {
    const GAME: &str = "ports: [{name: game, port: 25565}]";
    let mut sandbox = with_tunnel("").await?;
    let mut ports = Vec::new();
    for name in ["red", "blue"] {
        let id = format!("Service/play/{name}");
        sandbox.origins.add(&format!("{name}.play.svc:25565")).await?;
        sandbox.put(&id, "tunnel=true game.tcp=true", GAME).await?;
        ports.push(public_port(&sandbox, &id).await?);
    }
    until_answer(&sandbox, Protocol::Tcp, ports[0], "red.play.svc:25565 got hello").await?;
    until_answer(&sandbox, Protocol::Tcp, ports[1], "blue.play.svc:25565 got hello").await?;

    sandbox.delete("Service/play/red").await?;
    sandbox.until_route(&format!("port: {}, state: Held", ports[0])).await?;
    sandbox.until_true("its route to go", || sandbox.hub.bindings().len() == 1).await?;
    sandbox.operator.restart().await?;
    sandbox.put("Service/other/green", "tunnel=true game.tcp=true", GAME).await?;
    assert!(!ports.contains(&public_port(&sandbox, "Service/other/green").await?));

    sandbox.put("Service/play/red", "tunnel=true game.tcp=true", GAME).await?;
    assert_eq!(public_port(&sandbox, "Service/play/red").await?, ports[0]);
    until_answer(&sandbox, Protocol::Tcp, ports[0], "red.play.svc:25565 got hello").await?;
    assert_eq!(sandbox.hub.requests("POST /v1/tenants/*/ports").len(), 3);
    Ok(())
}

#[tokio::test]
async fn our_unwanted_ports_are_swept_and_a_lost_one_is_reserved_again() -> Result<()> {
    let mut sandbox = Sandbox::prepare(BINARY).await?;
    sandbox.operator.flag("port-hold", "1s");
    sandbox.start_operator().await?;
    sandbox.put(TUNNEL, "", "").await?;
    sandbox.put(GIT, "tunnel=true ssh.tcp=true", SSH).await?;
    let port = public_port(&sandbox, GIT).await?;

    sandbox.operator.stop().await?;
    let tenant = sandbox.hub.invite()?.tenant;
    sandbox.hub.add_reservation(&tenant, Protocol::Tcp, 3000, "net/edge/leaked")?;
    sandbox.hub.add_reservation(&tenant, Protocol::Tcp, 4000, "made by hand")?;
    sandbox.hub.remove_reservation(Protocol::Tcp, port);
    sandbox.start_operator().await?;
    sandbox.until_reserved(&[4000, port]).await?;

    // The hub frees a port only after an agent has started without it, so the agent must outlast it.
    sandbox.delete(GIT).await?;
    sandbox.until_reserved(&[4000]).await?;
    sandbox.until_gone(AGENT).await?;
    assert_eq!(sandbox.hub.bindings(), []);
    Ok(())
}

#[tokio::test]
async fn agents_that_list_one_entry_share_its_reservation() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.origins.add("git.net.svc:22").await?;
    let agent =
        |port| format!("tunnelRef: {{name: edge}}, tcp: [{{name: ssh, origin: 'git:22', preferredPort: {port}}}]");
    sandbox.put("TowonelAgent/net/first", "", &agent(2222)).await?;
    sandbox.put("TowonelAgent/net/second", "", &agent(2222)).await?;
    sandbox
        .until_route("name: ssh, port: 2222, state: Ready, sources: [TowonelAgent/net/first, TowonelAgent/net/second]")
        .await?;

    sandbox.put("TowonelAgent/net/second", "", &agent(2223)).await?;
    assert_mentions(&sandbox.until_event("TowonelAgent/net/second", "PortConflict").await?, &["net/first", "2222"]);
    until_answer(&sandbox, Protocol::Tcp, 2222, "git.net.svc:22 got hello").await?;
    assert_eq!(sandbox.hub.requests("POST /v1/tenants/*/ports").len(), 1);
    Ok(())
}

#[tokio::test]
async fn a_refused_pin_shows_on_its_source_and_holds_up_nothing_else() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    let stranger = sandbox.hub.add_invite(STRANGER_KEY, "theirs", &["theirs.example.org"])?;
    sandbox.hub.add_reservation(&stranger.tenant, Protocol::Tcp, 2222, "net/edge/ssh")?;
    sandbox.put(GIT, "tunnel=true ssh.tcp=true ssh.public-port=2222", SSH).await?;
    sandbox.put("Service/dev/low", "tunnel=true protocol=tcp public-port=22", SSH).await?;
    sandbox.put("Service/dev/free", "tunnel=true protocol=tcp public-port=2223", SSH).await?;
    sandbox.publish("shop", "").await?;

    assert_mentions(&sandbox.until_status(GIT, "port-refused").await?, &["2222"]);
    assert_mentions(&sandbox.until_status("Service/dev/low", "port-refused").await?, &["1024"]);
    sandbox.until_ready("Service/dev/free").await?;
    sandbox.until_route("name: ssh, state: Refused").await?;
    // No other port is taken in its place, and the stranger keeps theirs.
    sandbox.until_reserved(&[2222, 2223]).await?;

    let described = sandbox.kubectl("describe twt edge -n net").await?.ok()?.stdout;
    assert_mentions(&described, &["shop.example.com", "203.0.113.7", "2223", "Refused", "2222"]);
    assert_mentions(&sandbox.kubectl("get twt -n net").await?.ok()?.stdout, &["2 ready", "2 refused"]);
    Ok(())
}

#[tokio::test]
async fn a_port_that_cannot_be_bound_is_left_out_so_that_the_rest_can_roll() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.publish("shop", "").await?;
    sandbox.hub.configure(|hub| hub.refused_bindings = [2222].into());
    sandbox.put(GIT, "tunnel=true ssh.tcp=true ssh.public-port=2222", SSH).await?;
    let blog = sandbox.offer("blog", "").await?;
    let stalled = async || {
        let mut pods = sandbox.kubelet.pods().into_iter();
        ensure!(pods.any(|pod| pod.state.is_err_and(|why| why.contains("already bound"))));
        Ok(())
    };
    sandbox.until("a pod to stall", stalled).await?;

    // The pod without an edge is not ready, so the old one goes on serving.
    sandbox.until_served("shop.example.com", "shop.web.svc:443").await?;
    sandbox.until_status(GIT, "Pending").await?;

    sandbox.miss_deadline(DEPLOYMENT).await?;
    assert_mentions(&sandbox.until_status(GIT, "port-not-bound").await?, &["2222"]);
    sandbox.until_ready(&blog).await?;
    sandbox.until_served("blog.example.com", "blog.web.svc:443").await
}

#[tokio::test]
async fn a_rebuilt_cluster_holds_ports_for_sources_that_come_later() -> Result<()> {
    let sandbox = Sandbox::start(BINARY).await?;
    let invite = sandbox.hub.add_invite(API_KEY, "net/edge@0ld", &["old.example.com"])?;
    sandbox.hub.add_reservation(&invite.tenant, Protocol::Tcp, 12_345, "net/edge/ssh")?;
    sandbox.put(TOKEN, "", &format!("token: {}", invite.token)).await?;
    sandbox.put(TUNNEL, "", "").await?;
    sandbox.until_route("name: ssh, port: 12345, state: Held").await?;

    sandbox.put("Service/web/git", "tunnel=true ssh.tcp=true", "ports: [{name: ssh, port: 22}]").await?;
    sandbox.until_route("name: ssh, port: 12345, state: Ready").await?;
    sandbox.until_reserved(&[12_345]).await
}

#[tokio::test]
async fn a_port_that_a_stranger_took_is_the_only_one_renumbered() -> Result<()> {
    let mut sandbox = with_tunnel("").await?;
    let ports = "ports: [{name: a, port: 1}, {name: b, port: 2}, {name: c, port: 3}]";
    sandbox.put(GIT, "tunnel=true a.tcp=true b.tcp=true c.tcp=true", ports).await?;
    sandbox.until_ready(GIT).await?;

    sandbox.operator.stop().await?;
    (10_000..10_003).for_each(|port| sandbox.hub.remove_reservation(Protocol::Tcp, port));
    let stranger = sandbox.hub.add_invite(STRANGER_KEY, "theirs", &["theirs.example.org"])?;
    sandbox.hub.add_reservation(&stranger.tenant, Protocol::Tcp, 10_000, "theirs")?;
    sandbox.start_operator().await?;
    for route in ["name: a, port: 10003", "name: b, port: 10001", "name: c, port: 10002"] {
        sandbox.until_route(&format!("{route}, state: Ready")).await?;
    }
    assert_mentions(&sandbox.until_event(TUNNEL, "PortRenumbered").await?, &["lost public port 10000"]);
    Ok(())
}

#[tokio::test]
async fn a_hub_without_public_addresses_is_named_as_the_reason_for_a_refused_pin() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.hub.configure(|hub| hub.edges.values_mut().for_each(|address| *address = None));
    sandbox.put(GIT, "tunnel=true ssh.tcp=true ssh.public-port=2222", SSH).await?;
    assert_mentions(&sandbox.until_status(GIT, "port-refused").await?, &["TOWONEL_EDGE_PUBLIC_IPS"]);
    Ok(())
}
