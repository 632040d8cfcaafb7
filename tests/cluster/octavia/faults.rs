//! What goes wrong for one Service shows on that Service, and holds up no other.

use super::project::*;

#[tokio::test]
async fn a_spent_quota_and_a_refused_port_show_on_the_service_and_pass() -> Result<()> {
    let project = Project::public("0s", "").await?;
    let (cloud, blog) = (&project.cloud, "Service/web/blog");
    let set_quota = |api: &str, name: &str, number: i32| {
        cloud.call(&format!("PUT /{api}/quotas/{PROJECT}"), json!({"quota": {name: number}}))
    };
    set_quota("v2/lbaas", "loadbalancer", 1)?;
    set_quota("v2.0", "floatingip", 0)?;
    project.ask("shop", 30443, "").await?;
    assert_mentions(
        &project.until_status(SHOP, "balancer-failed").await?,
        &["create floating ip: the project's quota is spent"],
    );
    set_quota("v2.0", "floatingip", -1)?;
    project.ask("blog", 31443, "").await?;
    assert_mentions(
        &project.until_status(blog, "balancer-failed").await?,
        &["create load balancer: the project's quota"],
    );
    let address = project.until_balanced(SHOP).await?;
    project.until_condition(CLOUD, "Ready=True").await?;

    // The first of two new ports is refused.
    cloud.fail("POST /v2/lbaas/listeners", Fault::Status(400), 0, 1);
    let ports =
        [("https", 443, 30443), ("ssh", 22, 30022), ("smtp", 25, 30025)].map(|it| port(it.0, "TCP", it.1, it.2));
    project.edit(SHOP, &format!("ports: [{}]", ports.join(", "))).await?;
    assert_mentions(
        &project.until_status(SHOP, "port-refused").await?,
        &["tcp port 22: the cloud does not create listener"],
    );
    assert_eq!(cloud.requests("POST /v2/lbaas/listeners")[2].body["listener"]["protocol_port"], 25);
    assert_eq!(project.until_balanced(SHOP).await?, address);

    project.delete(SHOP).await?;
    project.until_balanced(blog).await.map(drop)
}

#[tokio::test]
async fn a_balancer_in_error_is_replaced_only_when_it_serves_nothing_or_too_much() -> Result<()> {
    let project = Project::public("10m", "").await?;
    let cloud = &project.cloud;
    for (failing, what) in [("loadbalancers", "load balancer"), ("listeners", "listener")] {
        cloud.configure(|it| it.failing = Some(failing));
        project
            .put(
                SHOP,
                "",
                &format!("{CLASS}, ports: [{}, {}]", port("a", "TCP", 443, 30443), port("b", "TCP", 22, 30022)),
            )
            .await?;
        let words = format!("create {what}: the last attempt ended in ERROR");
        project.until_object(SHOP, &words, |it| it["metadata"].to_string().contains(&words)).await?;
    }
    cloud.configure(|it| it.failing = None);
    let (address, broken) = (project.until_balanced(SHOP).await?, project.balancer("shop")?["id"].clone());

    cloud.call(&format!("POST /provider/error/{}", text(&broken)), Value::Null)?;
    project.until_balanced(&project.ask("blog", 31443, "").await?).await?;
    let told = project.until_status(SHOP, "balancer-failed").await?;
    assert_mentions(&told, &["is in ERROR", &format!("openstack loadbalancer delete --cascade {}", text(&broken))]);
    assert_eq!(
        (project.balancer("shop")?["id"].clone(), project.address_of(SHOP).await?),
        (broken.clone(), address.clone())
    );

    project.edit(SHOP, &format!("ports: [{}]", port("a", "TCP", 443, 30443))).await?;
    assert_eq!(project.until_balanced(SHOP).await?, address);
    assert_ne!(project.balancer("shop")?["id"], broken);
    project.until_counts(&[("loadbalancers", 2), ("listeners", 2), ("floatingips", 2)]).await?;

    cloud.tamper("loadbalancers", &project.balancer("shop")?["id"], "admin_state_up", false.into());
    project.look_now(CLOUD).await?;
    assert_mentions(&project.until_status(SHOP, "balancer-failed").await?, &["is disabled"]);
    Ok(())
}

#[tokio::test]
async fn a_change_that_fails_cuts_nothing_that_is_still_wanted_and_opens_nothing() -> Result<()> {
    let project = Project::public("10m", "provider: amphora").await?;
    let cloud = &project.cloud;
    cloud.watch(keeps_strangers_from(30443));
    let address =
        project.until_balanced(&project.ask("shop", 30443, "loadBalancerSourceRanges: [192.0.2.0/24]").await?).await?;
    let listener = cloud.state().all("listeners")[0]["id"].clone();

    // As amphora leaves it after any failed change.
    cloud.tamper("listeners", &listener, "provisioning_status", "ERROR".into());
    project.look_now(CLOUD).await?;
    project
        .until_true("the mark to clear", || cloud.state().all("listeners")[0]["provisioning_status"] == "ACTIVE")
        .await?;
    cloud.fail("PUT /v2/lbaas/listeners/*", Fault::Status(500), 0, 1);
    project.edit(SHOP, "loadBalancerSourceRanges: [192.0.2.0/24, 10.9.0.0/16]").await?;
    assert_mentions(&project.until_status(SHOP, "balancer-failed").await?, &["does not set source ranges"]);
    assert_eq!(project.until_balanced(SHOP).await?, address);
    assert_eq!(cloud.state().all("listeners")[0]["id"], listener);

    // One edit makes it private and drops its ranges, and its floating IP will not go.
    cloud.fail("DELETE /v2.0/floatingips/*", Fault::Status(500), 0, 2);
    let internal = json!({"service.beta.kubernetes.io/openstack-internal-load-balancer": "true"});
    project
        .patch(SHOP, json!({"metadata": {"annotations": internal}, "spec": {"loadBalancerSourceRanges": null}}))
        .await?;
    project.until_true("the ranges to go", || cloud.state().all("listeners")[0]["allowed_cidrs"].is_null()).await?;
    cloud.check_invariants()?;

    // A deletion that is accepted, and then fails.
    project.until_ready(SHOP).await?;
    cloud.configure(|it| it.keeps_deleted = true);
    project.delete(CLOUD).await?;
    let told = project.until_condition(CLOUD, "Ready=False/APIError").await?;
    assert_mentions(&told, &["delete load balancer: the last attempt ended in ERROR"]);
    assert_eq!(cloud.requests("DELETE /v2/lbaas/loadbalancers/*").len(), 1);
    cloud.configure(|it| it.keeps_deleted = false);
    project.until_gone(CLOUD).await
}

#[tokio::test]
async fn a_port_closes_while_either_api_answers_and_counts_as_public_until_both_have() -> Result<()> {
    let project = Project::public("10m", "").await?;
    let services = [project.ask("shop", 30443, "").await?, project.ask("blog", 31443, "").await?];
    for (service, down) in services.iter().zip(["GET /v2/lbaas/*", "GET /v2.0/*"]) {
        let address = project.until_balanced(service).await?;
        project.cloud.fail(down, Fault::Html(503), 0, usize::MAX);
        project.annotate(service, "tunnel=false").await?;
        project.until_visit(STRANGER, &address, "TCP/443", &[]).await?;
        assert_mentions(
            &project.until_condition(CLOUD, "Ready=False/APIError").await?,
            &["status 503 and is not OpenStack's"],
        );
        let told = project.until_status(service, "still-public").await?;
        assert_mentions(&told, &["still public until the load balancer has changed: tcp port 443"]);
        project.cloud.heal();
        project.until_field(CLOUD, "/status/withdrawing", Value::Null).await?;
    }
    project.until_counts(&[("listeners", 0), ("pools", 0)]).await?;

    // With OVN only Neutron can narrow a port.
    project.annotate(SHOP, "tunnel-").await?;
    let address = project.until_balanced(SHOP).await?;
    project.cloud.fail("GET /v2.0/*", Fault::Html(503), 0, usize::MAX);
    project.edit(SHOP, "loadBalancerSourceRanges: [192.0.2.0/24]").await?;
    project.until_visit(STRANGER, &address, "TCP/443", &[]).await?;
    assert_eq!(project.address_of(SHOP).await?, address);
    Ok(())
}
