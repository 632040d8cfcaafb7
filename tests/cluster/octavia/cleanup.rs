//! Nothing of ours is left, and nothing of others' is touched.

use towonel_sandbox::Proxy;

use super::project::*;

const NOTHING: [(&str, usize); 4] = [("loadbalancers", 0), ("listeners", 0), ("pools", 0), ("floatingips", 0)];

#[tokio::test]
async fn a_service_that_goes_closes_at_once_and_keeps_its_address_for_the_hold() -> Result<()> {
    let project = Project::public("10m", "").await?;
    let [deleted, retyped, opted_out] = [
        project.ask("shop", 30443, "").await?,
        project.ask("blog", 31443, "").await?,
        project.ask("wiki", 32443, "").await?,
    ];
    let address = project.until_balanced(&deleted).await?;
    project.until_balanced(&retyped).await?;
    project.until_balanced(&opted_out).await?;

    project.delete(&deleted).await?;
    project.edit(&retyped, "type: NodePort, loadBalancerClass: null").await?;
    project.annotate(&opted_out, "tunnel=false").await?;
    project.until_counts(&[("loadbalancers", 3), ("listeners", 0), ("pools", 0), ("floatingips", 3)]).await?;
    project.until_field(CLOUD, "/status/summary", json!("3 held")).await?;
    project.until_field(&opted_out, "/status/loadBalancer", json!({})).await?;
    assert_eq!(project.rules(), [""; 0]);

    project.put(&deleted, "", &format!("{CLASS}, ports: [{}]", port("ssh", "TCP", 22, 30022))).await?;
    assert_eq!(project.until_balanced(&deleted).await?, address);
    // An orphan that the status knows nothing of begins a hold of its own.
    let lost = text(&project.balancer("shop")?["name"]).replace("shop", "lost");
    let external = &project.cloud.external_network;
    project.cloud.create("floatingips", json!({"description": lost, "floating_network_id": external}))?;
    project.backdate(CLOUD, "routes").await?;
    project.until_field(CLOUD, "/status/summary", json!("1 ready")).await?;
    project.until_counts(&[("loadbalancers", 1), ("floatingips", 2)]).await?;

    // The Secret goes with the tunnel, in no order.
    project.delete("Secret/net/openstack").await?;
    assert_mentions(
        &project.kubectl("delete octaviatunnel cloud -n net").await?.ok()?.stderr,
        &["withdraws 1 route: tcp port 22"],
    );
    let state = project.cloud.state();
    assert!(NOTHING.iter().all(|(collection, _)| state.all(collection).is_empty()), "{state:#?}");
    assert_eq!((state.all(GROUPS).len(), project.groups_of(1)), (1, vec!["default".into()]));
    Ok(())
}

#[tokio::test]
async fn only_an_orphan_with_our_own_mark_is_swept_and_none_in_doubt() -> Result<()> {
    let mut project = Project::around(Sandbox::prepare(BINARY).await?, "net").await?;
    let proxy = Proxy::before(&mut project.sandbox, None).await?;
    project.sandbox.operator.flag("port-hold", "0s");
    project.sandbox.start_operator().await?;
    put_node(&project, 1, true).await?;
    let cloud = &project.cloud;
    let leave = |name: &str| {
        let balancer = json!({"loadbalancer": {"name": name, "provider": "ovn", "vip_subnet_id": cloud.subnet}});
        cloud.call("POST /v2/lbaas/loadbalancers", balancer)?;
        cloud.create("floatingips", json!({"description": name, "floating_network_id": cloud.external_network}))
    };
    for name in ["towonel:prod:web/gone", "towonel:prod2:web/gone", "towonel:prod:web/gone (copy)", "mine"] {
        leave(name)?;
    }
    let other_cluster = cloud.create(GROUPS, json!({"name": "towonel:prod2"}))?;

    assert!(proxy.has_listed("services") && !proxy.has_listed("nodes"));
    cloud.fail("GET /v2.0/floatingips", Fault::Status(500), 0, usize::MAX);
    project.put(CLOUD, "", &project.public_spec("mark: prod")).await?;
    project.until_condition(CLOUD, "Ready=False/APIError").await?;
    assert_eq!(cloud.requests("DELETE /v2/lbaas/loadbalancers/*").len(), 0);
    cloud.heal();
    project.until_counts(&[("loadbalancers", 3), ("floatingips", 3)]).await?;
    assert!(cloud.state().with("loadbalancers", "name", &json!("towonel:prod:web/gone")).is_empty());

    project.put("OctaviaTunnel/net/twin", "", &project.public_spec("mark: prod")).await?;
    let refusal = project.until_condition("OctaviaTunnel/net/twin", "Ready=False/InvalidConfig").await?;
    assert_mentions(&refusal, &["tunnel octavia:net/cloud has the same mark"]);
    project.kubectl("delete octaviatunnel twin -n net").await?.ok()?;

    // The watches fall silent, so a Service that exists looks like an orphan. A refused call keeps the passes coming.
    let stubborn = leave("towonel:prod:web/stubborn")?;
    let stubborn = format!("DELETE /v2.0/floatingips/{stubborn}");
    cloud.fail(&stubborn, Fault::Status(500), 0, usize::MAX);
    project.look_now(CLOUD).await?;
    project.until_counts(&[("loadbalancers", 3), ("floatingips", 4)]).await?;
    proxy.drop_events();
    project.ask("shop", 30443, "").await?;
    let kept = json!(leave("towonel:prod:web/shop")?);
    let passes = cloud.requests(&stubborn).len();
    project.until_true("three more passes", || cloud.requests(&stubborn).len() >= passes + 3).await?;
    cloud.heal();
    proxy.restore();
    let address = project.until_balanced(SHOP).await?;
    assert_eq!(cloud.state().find("floatingips", &kept).map(|it| &it["floating_ip_address"]), Some(&json!(address)));

    project.delete(CLOUD).await?;
    project.until_gone(CLOUD).await?;
    project.until_counts(&[("loadbalancers", 3), ("floatingips", 3), (GROUPS, 2)]).await?;
    assert_eq!(cloud.state().with(RULES, "security_group_id", &json!(other_cluster)).len(), 2);
    Ok(())
}

#[tokio::test]
async fn a_retained_tunnel_says_that_it_stays_open_and_its_successor_takes_over() -> Result<()> {
    let project = Project::public("10m", "deletionPolicy: Retain").await?;
    let address = project.until_balanced(&project.ask("shop", 30443, "").await?).await?;
    let warning = project.kubectl("delete octaviatunnel cloud -n net").await?.ok()?.stderr;
    assert_mentions(&warning, &["the load balancers of Service/web/shop stay open"]);
    assert!(!warning.contains("withdraws"), "{warning}");
    project.until_status(SHOP, "tunnel-not-found").await?;

    // What a call that was answered too late leaves.
    let (cloud, name) = (&project.cloud, project.balancer("shop")?["name"].clone());
    cloud.call(
        "POST /v2/lbaas/loadbalancers",
        json!({"loadbalancer": {"name": name, "provider": "ovn", "vip_subnet_id": cloud.subnet}}),
    )?;
    cloud.create("floatingips", json!({"description": name, "floating_network_id": cloud.external_network}))?;
    cloud.create(GROUPS, json!({"name": cloud.state().all(GROUPS)[1]["name"]}))?;
    let kept = address.clone();
    cloud.watch(move |state| (state.visit(STRANGER, &kept, "TCP/443").len() == 2).then_some(()).context("it is cut"));
    project.put(CLOUD, "", &project.public_spec("")).await?;
    assert_eq!(project.until_balanced(SHOP).await?, address);
    project.until_counts(&[("loadbalancers", 1), ("floatingips", 1), (GROUPS, 2)]).await?;
    cloud.check_invariants()
}
