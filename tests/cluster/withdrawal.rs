//! A route is public until no pod serves it, and whoever causes a withdrawal is told.

use std::time::Duration;

use crate::support::*;

const STATUS: &str = "/metadata/annotations/towonel.io~1status";
const BALANCER: &str = "type: LoadBalancer, loadBalancerClass: towonel.io/tunnel, selector: {app: game},
    ports: [{name: play, port: 7777, protocol: UDP}]";

async fn with_shop_and_blog() -> Result<Sandbox> {
    let sandbox = with_tunnel("").await?;
    let blog = sandbox.offer("blog", "").await?;
    sandbox.publish("shop", "").await?;
    sandbox.until_ready(&blog).await?;
    Ok(sandbox)
}

async fn plan_of_cluster(sandbox: &Sandbox) -> Result<String> {
    Ok(sandbox.command(&["plan", "--cluster"]).await?.stdout)
}

#[tokio::test]
async fn a_withdrawal_needs_no_hub() -> Result<()> {
    let sandbox = with_shop_and_blog().await?;
    sandbox.publish("wiki", "").await?;
    sandbox.put("Service/web/git", "tunnel=true ssh.tcp=true", "ports: [{name: ssh, port: 22}]").await?;
    sandbox.until_ready("Service/web/git").await?;
    for (source, fault, left) in [
        ("shop", Fault::Status(401), &["blog.example.com", "ssh", "wiki.example.com"][..]),
        ("git", Fault::Status(503), &["blog.example.com", "wiki.example.com"]),
        ("wiki", Fault::RateLimited(3600), &["blog.example.com"]),
    ] {
        let source = format!("Service/web/{source}");
        sandbox.hub.heal();
        sandbox.hub.fail("*", fault);
        sandbox.annotate(&source, "tunnel=false").await?;
        sandbox.until_pods_serve(left).await?;
        sandbox.until_field(&source, STATUS, Value::Null).await?;
    }
    assert_eq!(sandbox.hub.bindings(), []);
    sandbox.until_served("blog.example.com", "blog.web.svc:443").await?;

    // So does the deletion of the whole tunnel, which the hub holds up.
    sandbox.delete(TUNNEL).await?;
    sandbox.until_pods_serve(&[]).await?;
    sandbox.until_field(TUNNEL, "/status/withdrawing", Value::Null).await?;
    assert_eq!(plan_of_cluster(&sandbox).await?, "Nothing is public.\n");
    Ok(())
}

#[tokio::test]
async fn a_route_is_called_public_while_an_old_pod_serves_it_and_a_late_withdrawal_says_how_to_stop_it() -> Result<()> {
    let sandbox = with_shop_and_blog().await?;
    sandbox.kubelet.hold(true);
    sandbox.hub.fail("*", Fault::Status(503));
    let stored = sandbox.patch(SHOP, json!({"metadata": {"annotations": {"towonel.io/tunnel": "false"}}})).await?;
    let said = "still-public: still public until the agents have rolled: shop.example.com";
    assert_eq!(stored.pointer(STATUS), Some(&json!(said)));

    sandbox.until_field(DEPLOYMENT, "/status/replicas", json!(2)).await?;
    sandbox.until_field(TUNNEL, "/status/summary", json!("1 ready, 1 withdrawing")).await?;
    assert_mentions(&sandbox.https("shop.example.com").await?, &["shop.web.svc:443"]);
    assert_eq!(sandbox.until_status(SHOP, "still-public").await?, said);
    assert_mentions(&plan_of_cluster(&sandbox).await?, &["shop.example.com", "shop (still public, being withdrawn)"]);
    sandbox.until_metric("routes", &[r#"state="withdrawing""#], 1.0).await?;
    sandbox.hub.heal();
    sandbox.until_condition(TUNNEL, "Ready=True").await?;
    assert_mentions(&sandbox.command(&["doctor"]).await?.ok()?.stdout, &["warn", "still public until"]);

    sandbox.backdate(TUNNEL, "withdrawing").await?;
    let stop = "kubectl delete deployment net-edge-649f3160 -n net";
    assert_mentions(
        &sandbox.until_condition(TUNNEL, "Serving=False/WithdrawalLate").await?,
        &["shop.example.com", stop],
    );
    assert_mentions(&sandbox.until_event(SHOP, "StillPublic").await?, &["late", stop]);
    sandbox.until_metric("withdrawal_deadline_timestamp_seconds", &[], 1_577_836_800.0).await?;
    let diagnosis = sandbox.command(&["doctor"]).await?;
    assert_eq!(diagnosis.code, Some(1));
    assert_mentions(
        &diagnosis.stdout,
        &["FAIL  TowonelTunnel/net/edge: withdrawn, but still public: shop.example", stop],
    );

    sandbox.kubectl(stop.trim_start_matches("kubectl ")).await?.ok()?;
    sandbox.until_pods_serve(&[]).await?;
    sandbox.until_field(SHOP, STATUS, Value::Null).await?;
    assert!(!plan_of_cluster(&sandbox).await?.contains("shop.example.com"));
    sandbox.kubelet.hold(false);
    sandbox.until_served("blog.example.com", "blog.web.svc:443").await
}

#[tokio::test]
async fn the_plan_gives_no_all_clear_for_agents_that_outlive_their_tunnel_and_the_operator() -> Result<()> {
    let mut sandbox = with_shop_and_blog().await?;
    sandbox.operator.stop().await?;
    sandbox.delete(TUNNEL).await?;
    assert_mentions(&plan_of_cluster(&sandbox).await?, &["shop (still public", "blog (still public"]);
    sandbox.patch(TUNNEL, json!({"metadata": {"finalizers": null}})).await?;
    assert_mentions(&sandbox.https("shop.example.com").await?, &["shop.web.svc:443"]);
    assert_mentions(&plan_of_cluster(&sandbox).await?, &["Cannot tell what is public", "lost their tunnel", AGENT]);
    Ok(())
}

#[tokio::test]
async fn changes_that_come_faster_than_a_pod_starts_hold_up_no_withdrawal() -> Result<()> {
    let sandbox = with_shop_and_blog().await?;
    sandbox.kubelet.configure(|node| node.start_delay = Duration::from_secs(6));
    let changes = async {
        for number in 0.. {
            sandbox.offer(&format!("new-{number}"), "").await?;
            tokio::time::sleep(Duration::from_secs(2)).await;
        }
        Ok(())
    };
    let withdrawal = async {
        sandbox.annotate(SHOP, "tunnel=false").await?;
        sandbox.until_true("its last pod to go", || !sandbox.served().contains("shop.example.com")).await?;
        sandbox.until_field(SHOP, STATUS, Value::Null).await?;
        sandbox.until_ready("Service/web/new-0").await
    };
    tokio::select! {
        ended = changes => ended,
        ended = withdrawal => ended,
    }
}

#[tokio::test]
async fn a_write_that_withdraws_routes_names_them_even_in_a_dry_run() -> Result<()> {
    const CLASS: &str = "{apiVersion: networking.k8s.io/v1, kind: IngressClass, spec: {controller: example.com/any},
        metadata: {name: public, annotations: {towonel.io/gateway-service: 'net/proxy:443'}}}";
    let mut sandbox = with_shop_and_blog().await?;
    sandbox.put("Service/net/proxy", "", HTTPS).await?;
    sandbox.put("Gateway/net/public", "gateway-service=proxy:443", OPEN_GATEWAY).await?;
    sandbox.put("HTTPRoute/web/app", "tunnel=true", &on_public_gateway("app.example.com")).await?;
    sandbox.apply(CLASS).await?;
    sandbox
        .put("Ingress/net/site", "tunnel=true", "ingressClassName: public, rules: [{host: site.example.com}]")
        .await?;
    sandbox.until_field(TUNNEL, "/status/summary", json!("4 ready")).await?;

    let of_others = "3 routes: app.example.com, blog.example.com, shop.example.com;";
    for (command, withdrawn) in [
        (r#"patch twt edge -n net --type merge -p {"spec":{"policy":[{"namespaces":["other"]}]}}"#, Some(of_others)),
        (r#"patch twt edge -n net --type merge -p {"spec":{"extraHostnames":["a.example.com"]}}"#, None),
        ("delete twt edge -n net", Some("4 routes: app.example.com, blog")),
        ("annotate gateway public -n net towonel.io/gateway-service-", Some("1 route: app.example.com;")),
        ("annotate gateway public -n net towonel.io/proxy-protocol=none", None),
        ("delete gateway public -n net", Some("1 route: app.example.com;")),
        ("annotate ingressclass public towonel.io/gateway-service-", Some("1 route: site.example.com;")),
        ("delete ingressclass public", Some("1 route: site.example.com;")),
        ("annotate service shop -n web --overwrite towonel.io/tunnel=false", Some("1 route: shop.example.com;")),
    ] {
        let warnings = sandbox.kubectl(&format!("{command} --dry-run=server")).await?.ok()?.stderr;
        match withdrawn {
            Some(names) => assert_mentions(&warnings, &[&format!("this withdraws {names}"), "[withdraws-routes]"]),
            None => assert_eq!(warnings, "", "{command}"),
        }
    }

    // A write that is refused withdraws nothing, but one whose fault was there before is admitted.
    let refusal = sandbox.kubectl("annotate service shop -n web towonel.io/misspelt=true").await?.refusal()?;
    assert!(refusal.contains("[unknown-annotation]") && !refusal.contains("withdraws"), "{refusal}");
    sandbox.operator.stop().await?;
    sandbox.edit(TUNNEL, "extraHostnames: [not_a_hostname]").await?;
    sandbox.start_operator().await?;
    let closing = r#"patch twt edge -n net --type merge -p {"spec":{"policy":[]}} --dry-run=server"#;
    assert_mentions(&sandbox.kubectl(closing).await?.ok()?.stderr, &[of_others]);
    Ok(())
}

#[tokio::test]
async fn a_load_balancer_that_opts_out_loses_its_address_and_a_label_is_not_ignored() -> Result<()> {
    const GAME: &str = "Service/web/game";
    let sandbox = with_tunnel("").await?;
    sandbox.put(GAME, "", BALANCER).await?;
    sandbox.until_field(GAME, "/status/loadBalancer/ingress/0/ip", json!("203.0.113.7")).await?;
    sandbox.annotate(GAME, "tunnel=false").await?;
    sandbox.until_field(GAME, "/status/loadBalancer", json!({})).await?;
    assert_eq!(sandbox.served().len(), 0);

    let mut labelled = manifest("Service/web/db", "", BALANCER);
    labelled["metadata"]["labels"] = json!({"towonel.io/tunnel": "false"});
    assert_mentions(&sandbox.warnings(&labelled).await?, &["left out", "is a label", "[not-opted-in]"]);
    sandbox.until_event("Service/web/db", "NotOptedIn").await?;
    sandbox.until_status("Service/web/db", "not-opted-in").await.map(drop)
}

#[tokio::test]
async fn an_origin_with_a_port_80_is_told_that_an_edge_may_forward_to_it() -> Result<()> {
    let sandbox = with_shop_and_blog().await?;
    let plan = sandbox.command(&["plan", "--cluster"]).await?.ok()?;
    assert_mentions(&plan.stderr, &["an edge may also forward plain HTTP to port 80 of the origin's host"]);

    let ports = "selector: {app: web}, ports: [{name: https, port: 443}, {name: admin, port: 80}]";
    let both = manifest("Service/web/both", "tunnel=true hostname=both.example.com", ports);
    let told = ["port 80 of Service web/both", "[port-80-reachable]"];
    assert_mentions(&sandbox.warnings(&both).await?, &told);
    sandbox.until_event("Service/web/both", "Port80Reachable").await?;
    let alias = manifest("Service/web/alias", "tunnel=true hostname=alias.example.com origin=both:443", HTTPS);
    assert_mentions(&sandbox.warnings(&alias).await?, &told);
    Ok(())
}
