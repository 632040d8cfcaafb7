//! A change reaches running pods by reload, and touches only its own route.

use std::cell::Cell;
use std::time::SystemTime;

use crate::site::*;

#[tokio::test]
async fn a_held_connection_and_a_stream_of_requests_see_no_error_through_fifty_changes() -> Result<()> {
    let site = Site::with_tunnel("connector: {replicas: 2}").await?;
    site.serve("git", "protocol=tcp public-port=2222").await?;
    site.serve("blog", "hostname=blog.example.com origin-scheme=http").await?;
    site.serve("shop", "hostname=shop.example.com").await?;
    let (pods, is_done) = (site.until_pods(2).await?, Cell::new(false));

    let mut held = Connection::open(site.frps.at(2222)).await?;
    let traffic = async {
        let mut rounds = 0;
        while !is_done.get() {
            assert_eq!(held.say("hi").await?, "git.web.svc:5000 got hi");
            assert_eq!(visit::tcp(site.frps.at(2222), "hi").await?, "git.web.svc:5000 got hi");
            assert_eq!(site.get_http("blog.example.com", "/").await?, "blog.web.svc:5000 got blog.example.com/");
            assert_eq!(site.get_https("shop.example.com").await?, "shop.web.svc:5000 got shop.example.com");
            rounds += 1;
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        }
        anyhow::Ok(rounds)
    };
    let changes = async {
        for number in 3000..3025 {
            let keys = match number % 3 {
                0 => format!("protocol=tcp public-port={number}"),
                1 => format!("hostname=blog.example.com origin-scheme=http path=/{number}"),
                _ => format!("hostname=n{number}.example.com"),
            };
            site.delete(&site.serve(&format!("app{number}"), &keys).await?).await?;
            let is_gone = |it: &Value| {
                it["status"]["withdrawing"].is_null()
                    && it["status"]["summary"].as_str().is_some_and(|it| it.starts_with("3 ready"))
            };
            site.until_object(FRP, "to have withdrawn it", is_gone).await?;
        }
        is_done.set(true);
        Ok(())
    };
    let (rounds, ()) = tokio::try_join!(traffic, changes)?;
    assert!(rounds > 0);
    assert_eq!(site.node.pods("frpc-"), pods);
    Ok(())
}

#[tokio::test]
async fn an_open_connection_outlives_its_route_and_the_event_says_how_to_cut_it() -> Result<()> {
    let site = Site::with_tunnel("").await?;
    let id = site.serve("git", "protocol=tcp public-port=2222").await?;
    let mut held = Connection::open(site.frps.at(2222)).await?;
    held.say("hi").await?;

    site.annotate(&id, "tunnel=false").await?;
    let event = site.until_event(&id, "Withdrawn: connections that were already open").await?;
    assert_mentions(&event, &["tcp port 2222"]);
    assert_eq!(site.until_event(FRP, "Withdrawn").await?, event);
    assert_refused(visit::tcp(site.frps.at(2222), "hi").await, "is closed");
    assert_eq!(held.say("still").await?, "git.web.svc:5000 got still");

    let command = event.split('`').nth(1).and_then(|it| it.strip_prefix("kubectl ")).context("no command")?;
    site.kubectl(command).await?.ok()?;
    site.until("the connection to be cut", async || held.say("hi").await.err().context("it is open").map(drop)).await
}

#[tokio::test]
async fn with_replicas_a_new_origin_or_host_header_reaches_every_request() -> Result<()> {
    let route = |app: &str, header: &str| {
        format!(
            "routes: [{{hostname: shop.example.com, originScheme: http, origin: '{app}.web.svc:5000', hostHeader: {header}}}]"
        )
    };
    let site = Site::with_tunnel(&format!("connector: {{replicas: 2}}, {}", route("old", "one"))).await?;
    for origin in ["old.web.svc:5000", "new.web.svc:5000"] {
        site.origins.add_at_its_port(origin).await?;
    }
    site.until_pods(2).await?;
    for (app, header) in [("old", "one"), ("new", "one"), ("new", "two")] {
        site.edit(FRP, &route(app, header)).await?;
        let generation = site.get(FRP).await?["metadata"]["generation"].take();
        site.until_field(FRP, "/status/observedGeneration", generation).await?;
        site.until_field(FRP, "/status/summary", json!("1 ready")).await?;
        // frps keeps idle connections to an origin, and gives each replica its turn.
        for _ in 0..6 {
            assert_eq!(site.get_http("shop.example.com", "/").await?, format!("{app}.web.svc:5000 got {header}/"));
        }
    }
    Ok(())
}

#[tokio::test]
async fn replicas_share_tcp_and_hostnames_while_one_has_udp_and_hands_it_over() -> Result<()> {
    let site = Site::with_tunnel("connector: {replicas: 2}").await?;
    site.serve("git", "protocol=tcp public-port=2222").await?;
    site.serve("shop", "hostname=shop.example.com").await?;
    site.serve("dns", "protocol=udp public-port=5353").await?;
    let pods = site.until_pods(2).await?;

    // No successor starts, so whichever goes, the other must serve it all.
    for (pod, _) in &pods {
        site.node.hold(true);
        site.node.signal(pod, "KILL")?;
        site.until_field(FRP, "/status/servers/0/loggedIn", json!(1)).await?;
        assert_eq!(visit::tcp(site.frps.at(2222), "hi").await?, "git.web.svc:5000 got hi");
        assert_eq!(site.get_https("shop.example.com").await?, "shop.web.svc:5000 got shop.example.com");
        site.until_udp(site.frps.at(5353), "dns").await?;
        site.node.hold(false);
        site.until_pods(2).await?;
    }
    site.until_field(FRP, "/status/summary", json!("3 ready")).await.map(drop)
}

#[tokio::test]
async fn a_restart_and_an_idle_pass_write_nothing_and_reload_nothing() -> Result<()> {
    let mut site = Site::with_tunnel("dns: {mode: DNSEndpoint}").await?;
    site.serve("shop", "hostname=shop.example.com").await?;
    site.serve("any", "protocol=tcp").await?;
    site.until_exists("DNSEndpoint/net/frp.net.edge").await?;
    site.until_condition(FRP, "Serving=True").await?;
    site.sandbox.operator.stop().await?;
    let restart = SystemTime::now();

    site.sandbox.operator.start().await?;
    site.until("two passes", async || {
        (site.operator.metric("passes_total", &["ok"]).await? >= 2.0).then_some(()).context("not yet")
    })
    .await?;
    assert_eq!(site.changes_since(restart)?, []);
    assert_eq!(site.operator.metric("frpc_requests_total", &["reload"]).await?, 0.0);
    Ok(())
}

#[tokio::test]
async fn pod_annotations_follow_the_spec_and_those_of_others_stay() -> Result<()> {
    let site = Site::with_tunnel("connector: {podAnnotations: {changed: a, removed: a}}").await?;
    let name = site.get(FRP).await?["status"]["agents"][0]["name"].take();
    let deployment = format!("Deployment/net/{}", name.as_str().context("no connector")?);
    site.edit(&deployment, "template: {metadata: {annotations: {reloader: a}}}").await?;

    site.edit(FRP, "connector: {podAnnotations: {changed: b, removed: null}}").await?;
    let changed = site.until_field(&deployment, "/spec/template/metadata/annotations/changed", json!("b")).await?;
    let annotations = &changed["spec"]["template"]["metadata"]["annotations"];
    assert_eq!([&annotations["removed"], &annotations["reloader"]], [&Value::Null, &json!("a")]);
    Ok(())
}
