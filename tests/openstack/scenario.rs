//! Has the operator make every kind of call that it has, and meet each refusal that it can tell apart.

use towonel_sandbox::openstack::Exchange;

use crate::project::*;

const PROXY: &str = "OctaviaTunnel/net/proxy";

pub async fn run() -> Result<Vec<Exchange>> {
    let project = Project::start("0s").await?;
    let cloud = &project.cloud;
    // Neutron sorts by ID, so its pages hold other objects than the simulator's.
    cloud.configure(|it| it.page_size = 1000);
    let set_quota = |api: &str, name: &str, number: i32| {
        cloud.call(&format!("PUT /{api}/quotas/{PROJECT}"), json!({"quota": {name: number}}))
    };
    project
        .put(CLOUD, "", "cloudsSecretRef: {name: openstack}, vipSubnetId: 00000000-0000-0000-0000-000000000000")
        .await?;
    project.until_condition(CLOUD, "Ready=False/InvalidConfig").await?;
    project.put(CLOUD, "", &project.public_spec("")).await?;
    project.until_condition(CLOUD, "Ready=True").await?;

    set_quota("v2/lbaas", "loadbalancer", 0)?;
    set_quota("v2.0", "floatingip", 0)?;
    let ports = [port("https", "TCP", 443, 30443), port("dns", "UDP", 443, 30053)];
    project
        .put(SHOP, "", &format!("{CLASS}, ports: [{}], loadBalancerSourceRanges: [192.0.2.0/24]", ports.join(", ")))
        .await?;
    for (api, name, words) in
        [("v2/lbaas", "loadbalancer", "create load balancer"), ("v2.0", "floatingip", "create floating ip")]
    {
        project.until_object(SHOP, words, |it| it["metadata"].to_string().contains(words)).await?;
        set_quota(api, name, 10)?;
    }
    let address = project.until_balanced(SHOP).await?;
    put_node(&project, 3, true).await?;
    put_node(&project, 1, false).await?;
    project.edit(SHOP, &format!("ports: [{}], externalTrafficPolicy: Local", ports[0])).await?;
    project.until_counts(&[("pools", 1), ("healthmonitors", 1)]).await?;
    project.until_condition(CLOUD, "Serving=True").await?;
    refusals(&project)?;

    // It is replaced, and its floating IP moves.
    cloud.call(&format!("POST /provider/error/{}", text(&project.balancer("shop")?["id"])), Value::Null)?;
    project.edit(SHOP, &format!("ports: [{}], externalTrafficPolicy: Cluster", port("ssh", "TCP", 22, 30022))).await?;
    project.until_visit(OFFICE, &address, "TCP/22", &["10.0.0.12:30022", "10.0.0.13:30022"]).await?;
    project.delete(CLOUD).await?;
    project.until_gone(CLOUD).await?;

    let (subnet, member) = (cloud.add_network("10.1.0.0/24", false)?.1, &cloud.subnet);
    let spec = project.public_spec(&format!("provider: amphora, memberSubnetId: '{member}'"));
    project.put(PROXY, "", &spec.replacen(member, &subnet, 1)).await?;
    let local = "externalTrafficPolicy: Local, loadBalancerSourceRanges: [192.0.2.0/24, 10.9.0.0/16]";
    let blog = "Service/web/blog";
    project.put(blog, "", &format!("{CLASS}, ports: [{}], {local}", port("dns", "UDP", 53, 31053))).await?;
    assert_mentions(&project.until_status(blog, "balancer-failed").await?, &["no router leads"]);
    project.edit(blog, "externalTrafficPolicy: Cluster, loadBalancerSourceRanges: null").await?;
    project.edit(PROXY, "algorithm: SOURCE_IP").await?;
    project.until_counts(&[("healthmonitors", 0)]).await?;
    project.until_true("the algorithm", || cloud.state().all("pools")[0]["lb_algorithm"] == "SOURCE_IP").await?;
    project.delete(PROXY).await?;
    project.until_gone(PROXY).await?;
    Ok(cloud.journal())
}

/// What the operator meets only in a race, or in a long list.
fn refusals(project: &Project) -> Result<()> {
    let (cloud, state) = (&project.cloud, project.cloud.state());
    let send = |line: &str, body: Value| cloud.exchange(Exchange::of(line, body));
    let (balancer, absent) = (project.balancer("shop")?, "00000000-0000-0000-0000-000000000000");
    let listener =
        |port: u16| json!({"listener": {"loadbalancer_id": balancer["id"], "protocol": "TCP", "protocol_port": port}});
    for port in [443, 1, 2] {
        send("POST /v2/lbaas/listeners", listener(port));
    }
    send(&format!("DELETE /v2/lbaas/loadbalancers/{}?cascade=true", text(&balancer["id"])), Value::Null);
    send("POST /provider/settle", Value::Null);
    let mut marker = String::new();
    for _ in 0..3 {
        let page = send(&format!("GET /v2/lbaas/listeners?limit=1{marker}"), Value::Null).answer;
        marker = format!("&marker={}", text(&page["listeners"][0]["id"]));
    }
    let group = &state.all(GROUPS)[1]["id"];
    for line in [
        "GET /v2.0/ports?limit=2".into(),
        format!("GET /v2.0/ports?limit=2&marker={absent}"),
        format!("GET /v2/lbaas/pools/{absent}/members"),
        format!("DELETE /v2.0/{GROUPS}/{}", text(group)),
    ] {
        send(&line, Value::Null);
    }
    for collection in ["loadbalancers", "listeners", "pools", "healthmonitors"] {
        send(&format!("DELETE /v2/lbaas/{collection}/{absent}"), Value::Null);
    }
    for collection in ["floatingips", GROUPS, RULES] {
        send(&format!("DELETE /v2.0/{collection}/{absent}"), Value::Null);
    }
    let second = json!({"floating_network_id": cloud.external_network, "port_id": balancer["vip_port_id"]});
    send("POST /v2.0/floatingips", json!({"floatingip": second}));
    let twice = cloud
        .requests(&format!("POST /v2.0/{RULES}"))
        .into_iter()
        .find(|it| it.body["security_group_rule"]["protocol"] == "tcp");
    send(&format!("POST /v2.0/{RULES}"), twice.context("no rule was made")?.body);
    let stale = Exchange::of(
        &format!("PUT /v2.0/ports/{}", text(&project.ports[0])),
        json!({"port": {"security_groups": [group]}}),
    );
    cloud.exchange(Exchange { if_match: Some("revision_number=1".into()), ..stale });
    Ok(())
}
