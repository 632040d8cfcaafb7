//! A load balancer follows its Service and the nodes.

use super::project::*;

#[tokio::test]
async fn a_balancer_follows_ports_and_nodes_and_keeps_its_address() -> Result<()> {
    let project = Project::public("10m", "").await?;
    let (https, dns) = (port("https", "TCP", 443, 30443), port("dns", "UDP", 443, 30053));
    project.put(SHOP, "", &format!("{CLASS}, ports: [{https}, {dns}]")).await?;
    let blog = project.ask("blog", 31443, "").await?;
    let (address, other) = (project.until_balanced(SHOP).await?, project.until_balanced(&blog).await?);
    assert_eq!(project.visit(STRANGER, &address, "TCP/443"), ["10.0.0.11:30443", "10.0.0.12:30443"]);
    assert_eq!(project.visit(STRANGER, &address, "UDP/443"), ["10.0.0.11:30053", "10.0.0.12:30053"]);
    assert_eq!(project.visit(STRANGER, &other, "TCP/443"), ["10.0.0.11:31443", "10.0.0.12:31443"]);
    let (shop, state) = (project.get(SHOP).await?, project.cloud.state());
    assert_eq!(shop["status"]["loadBalancer"]["ingress"], json!([{"ip": address, "ipMode": "Proxy"}]));
    assert_eq!(
        shop["metadata"]["annotations"]["towonel.io/address"],
        format!("tcp://{address}:443#https, udp://{address}:443#dns")
    );
    assert_eq!(shop["metadata"]["finalizers"], Value::Null);
    assert_eq!(
        (&project.balancer("shop")?["provider"], &state.all("pools")[0]["lb_algorithm"]),
        (&json!("ovn"), &json!("SOURCE_IP_PORT"))
    );
    assert_eq!(state.all("healthmonitors").len(), 0);
    let doctor = project.command(&["doctor"]).await?.stdout;
    assert_mentions(&doctor, &["OctaviaTunnel/net/cloud", "ready; 3 ready"]);
    project.delete(&blog).await?;

    let reaches = async |port, nodes| project.until_visit(STRANGER, &address, port, nodes).await;
    put_node(&project, 3, true).await?;
    put_node(&project, 1, false).await?;
    reaches("TCP/443", &["10.0.0.12:30443", "10.0.0.13:30443"]).await?;
    project.kubectl("label node node-3 node.kubernetes.io/exclude-from-external-load-balancers=").await?.ok()?;
    project.until_counts(&[("members", 2)]).await?;
    assert_eq!([1, 2, 3].map(|server| project.groups_of(server).len()), [2, 2, 1]);
    project.until_ready(SHOP).await?;

    // All nodes look down when only the control plane has lost them.
    put_node(&project, 2, false).await?;
    assert_mentions(&project.until_status(SHOP, "balancer-failed").await?, &["no ready node"]);
    project.until_condition(CLOUD, "Ready=False/NoNodes").await?;
    assert_eq!(
        (project.visit(STRANGER, &address, "TCP/443"), project.address_of(SHOP).await?),
        (vec!["10.0.0.12:30443".into()], address.clone())
    );
    put_node(&project, 2, true).await?;

    let (moved, added) = (port("https", "TCP", 443, 30444), port("ssh", "TCP", 22, 30022));
    project.edit(SHOP, &format!("ports: [{moved}, {added}], externalTrafficPolicy: Local")).await?;
    reaches("TCP/443", &["10.0.0.12:30444"]).await?;
    reaches("TCP/22", &["10.0.0.12:30022"]).await?;
    project.until_counts(&[("listeners", 2), ("pools", 2), ("healthmonitors", 2)]).await?;
    assert_eq!(project.until_balanced(SHOP).await?, address);
    assert_eq!(project.rules(), ["tcp/30022 from 0.0.0.0/0", "tcp/30444 from 0.0.0.0/0"]);
    assert_eq!(project.cloud.state().all("healthmonitors")[0]["type"], "TCP");

    project.cloud.tamper("pools", &project.cloud.state().all("pools")[0]["id"], "operating_status", "ERROR".into());
    project.look_now(CLOUD).await?;
    assert_mentions(&project.until_status(SHOP, "origin-unhealthy").await?, &["no node passes the health monitor"]);
    project.edit(SHOP, "externalTrafficPolicy: Cluster").await?;
    project.until_counts(&[("healthmonitors", 0)]).await?;
    project.until_condition(CLOUD, "Serving=True").await?;
    project.until_ready(SHOP).await?;

    // It made one change at a time, and makes none when all is right.
    let writes = project.cloud.writes().len();
    project.look_now(CLOUD).await?;
    assert_eq!(project.cloud.writes().len(), writes);
    assert!(project.cloud.requests("*").iter().all(|call| call.status < Some(300)), "{}", project.last_calls());
    Ok(())
}

#[tokio::test]
async fn amphora_filters_at_its_listeners_and_asks_each_node_whether_it_has_a_pod() -> Result<()> {
    let project = Project::public("10m", "provider: amphora").await?;
    project.cloud.watch(keeps_strangers_from(30443));
    let more = "loadBalancerSourceRanges: [' 192.0.2.9/24', '2001:db8::/32'], externalTrafficPolicy: Local, healthCheckNodePort: 32000";
    let address = project.until_balanced(&project.ask("shop", 30443, more).await?).await?;
    assert_eq!(project.visit(OFFICE, &address, "TCP/443").len(), 2);
    assert_eq!(project.rules(), ["tcp/30443 from 10.0.0.0/24", "tcp/32000 from 10.0.0.0/24"]);
    let state = project.cloud.state();
    assert_eq!(
        (&state.all("healthmonitors")[0]["url_path"], &state.all("members")[0]["monitor_port"]),
        (&json!("/healthz"), &json!(32000))
    );
    assert_eq!(state.all("pools")[0]["lb_algorithm"], "ROUND_ROBIN");

    let walk = project.command(&["doctor", "service/shop", "-n", "web", "--resolve=127.0.0.1:1"]).await?.stdout;
    assert_mentions(&walk, &["but only 192.0.2.0/24 may connect", "the load balancer has the port"]);

    project.edit(CLOUD, "algorithm: LEAST_CONNECTIONS").await?;
    project
        .until_true("the algorithm", || project.cloud.state().all("pools")[0]["lb_algorithm"] == "LEAST_CONNECTIONS")
        .await?;

    // Ranges that cannot be narrowed close the listener.
    project.cloud.fail("PUT /v2/lbaas/listeners/*", Fault::Status(403), 0, usize::MAX);
    project.edit(SHOP, "loadBalancerSourceRanges: [192.0.2.128/25]").await?;
    project.until_visit(OFFICE, &address, "TCP/443", &[]).await?;
    project.until_visit("192.0.2.200", &address, "TCP/443", &["10.0.0.11:30443", "10.0.0.12:30443"]).await?;
    assert_eq!(project.until_balanced(SHOP).await?, address);
    project.cloud.heal();
    project.cloud.check_invariants()?;

    let open = r#"patch service shop -n web --type merge -p {"spec":{"loadBalancerSourceRanges":null}}"#;
    assert_mentions(&project.kubectl(open).await?.ok()?.stderr, &["this lets anyone reach", "[guard-removed]"]);
    project.until_visit(STRANGER, &address, "TCP/443", &["10.0.0.11:30443", "10.0.0.12:30443"]).await
}

#[tokio::test]
async fn a_service_is_private_with_no_floating_network_or_by_its_own_word() -> Result<()> {
    const INSIDE: &str = "OctaviaTunnel/net/inside";
    const INTERNAL: &str = "annotate service shop -n web service.beta.kubernetes.io/openstack-internal-load-balancer";
    let project = Project::start("10m").await?;
    project.cloud.watch(keeps_strangers_from(31443));
    project.put(INSIDE, "", &project.private_spec("")).await?;
    let db = project.ask("db", 31443, "").await?;
    let vip = project.until_balanced(&db).await?;
    assert_eq!(
        (json!(vip), project.visit(NEIGHBOUR, &vip, "TCP/443").len()),
        (project.balancer("db")?["vip_address"].clone(), 2)
    );
    assert!(project.rules().iter().all(|rule| !rule.ends_with("/0")), "{:?}", project.rules());
    let plan = project.command(&["plan", "--cluster"]).await?.ok()?.stdout;
    assert_mentions(&plan, &["Nothing is public.", "Private routes:", "443 (web/db/https)"]);

    // It does not fall to a public tunnel, even when that is the first after its own.
    project.delete(INSIDE).await?;
    project.until_gone(INSIDE).await?;
    project.until_status(&db, "tunnel-not-found").await?;
    project.put(CLOUD, "", &project.public_spec("")).await?;
    let address = project.until_balanced(&project.ask("shop", 30443, "").await?).await?;
    assert_mentions(&project.until_status(&db, "tunnel-not-found").await?, &["does not move to another by itself"]);

    project.cloud.fail("DELETE /v2.0/floatingips/*", Fault::Status(500), 0, usize::MAX);
    project.kubectl(&format!("{INTERNAL}=true")).await?.ok()?;
    assert_mentions(&project.until_status(SHOP, "balancer-failed").await?, &["delete floating ip", "still public"]);
    project.cloud.heal();
    assert_eq!(project.until_balanced(SHOP).await?, project.balancer("shop")?["vip_address"]);
    assert_eq!(
        (project.cloud.state().all("floatingips").len(), project.visit(STRANGER, &address, "TCP/443").len()),
        (0, 0)
    );

    let by_hand = json!({"floating_network_id": project.cloud.external_network, "port_id": project.balancer("shop")?["vip_port_id"]});
    let foreign = project.cloud.create("floatingips", by_hand)?;
    project.look_now(CLOUD).await?;
    assert_mentions(
        &project.until_status(SHOP, "ranges-not-enforced").await?,
        &["it would not be private: floating IP"],
    );
    project.until_counts(&[("listeners", 0), ("floatingips", 1)]).await?;
    project.cloud.call(&format!("DELETE /v2.0/floatingips/{foreign}"), Value::Null)?;

    assert_mentions(&project.kubectl(&format!("{INTERNAL}-")).await?.ok()?.stderr, &["[made-public]"]);
    project.until_counts(&[("loadbalancers", 1), ("floatingips", 1)]).await?;
    project.cloud.check_invariants()
}
