//! Nothing is lost to a damaged token, a restore, a hub's way of numbering ports, or another controller.

use crate::support::*;

const COPY: &str = "Secret/net/net-edge-649f3160-token";

/// Publishes a TCP port whose number the hub picks, and gives that number.
async fn publish_port(sandbox: &Sandbox, name: &str) -> Result<u16> {
    sandbox.origins.add(&format!("{name}.web.svc:22")).await?;
    sandbox.put(&format!("Service/web/{name}"), "tunnel=true protocol=tcp", "ports: [{port: 22}]").await?;
    Ok(serde_json::from_value(sandbox.until_route(&format!("name: {name}, state: Ready")).await?["port"].take())?)
}

async fn until_port_leads_to(sandbox: &Sandbox, port: u16, name: &str) -> Result<()> {
    let answer = sandbox.until(&format!("an answer on port {port}"), async || sandbox.tcp(port, "hello").await).await?;
    assert_eq!(answer, format!("{name}.web.svc:22 got hello"));
    Ok(())
}

#[tokio::test]
async fn a_damaged_token_never_replaces_an_agents_good_copy() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.publish("shop", "").await?;
    let token = sandbox.token(TOKEN).await?;
    let (stem, end) = token.split_at(token.len() - 9);
    let mistyped = format!("{stem}{}{}", if end.starts_with('A') { 'B' } else { 'A' }, &end[1..]);
    for (number, damaged) in [stem, "changeme", &mistyped].into_iter().enumerate() {
        sandbox.patch(TOKEN, json!({"stringData": {"token": damaged}})).await?;
        assert_mentions(&sandbox.until_condition(TUNNEL, "Ready=False/TokenLost").await?, &["damaged", "agent's copy"]);
        sandbox.publish(&format!("new-{number}"), "").await?;
        assert!(sandbox.token(COPY).await? == token && sandbox.token(TOKEN).await? == damaged);
        sandbox.patch(TOKEN, json!({"stringData": {"token": token}})).await?;
        sandbox.until_condition(TUNNEL, "Ready=True").await?;
    }
    Ok(())
}

#[tokio::test]
async fn a_restore_without_uids_status_or_owners_is_taken_up() -> Result<()> {
    let account = DEPLOYMENT.replace("Deployment", "ServiceAccount");
    let mut sandbox = with_tunnel("").await?;
    let port = publish_port(&sandbox, "git").await?;
    sandbox.publish("shop", "").await?;
    sandbox.operator.stop().await?;

    let ids = [TOKEN, COPY, &account, DEPLOYMENT, AGENT, TUNNEL];
    let mut backup = Vec::new();
    for id in ids {
        let mut object = sandbox.get(id).await?;
        let kept = ["namespace", "name", "labels", "annotations", "finalizers"];
        object["metadata"].as_object_mut().context("no metadata")?.retain(|key, _| kept.contains(&key.as_str()));
        object["status"].take();
        backup.push(object);
    }
    sandbox.patch(TUNNEL, json!({"metadata": {"finalizers": null}})).await?;
    for id in ids.into_iter().chain([SHOP]) {
        sandbox.delete(id).await?;
        sandbox.until_gone(id).await?;
    }
    sandbox.until_pods_serve(&[]).await?;
    for object in backup {
        sandbox.create_as("velero", object).await?;
    }
    sandbox.until_pods_serve(&["git", "shop.example.com"]).await?;

    // No record has the shop, and yet the restored pods serve it.
    sandbox.kubelet.hold(true);
    sandbox.start_operator().await?;
    sandbox.until_field(TUNNEL, "/status/withdrawing/0/hostname", json!("shop.example.com")).await?;
    sandbox.kubelet.hold(false);
    sandbox.until_condition(TUNNEL, "Serving=True").await?;
    sandbox.until_pods_serve(&["git"]).await?;
    until_port_leads_to(&sandbox, port, "git").await?;
    let uid = sandbox.get(AGENT).await?["metadata"]["uid"].take();
    for id in [COPY, &account, DEPLOYMENT] {
        sandbox.until_field(id, "/metadata/ownerReferences/0/uid", uid.clone()).await?;
    }
    Ok(())
}

#[tokio::test]
async fn a_deployment_that_outlives_its_agent_is_stopped() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    let home = "tunnelRef: {name: edge}, services: [{hostname: nas.example.com, origin: 'nas:443'}]";
    sandbox.put("TowonelAgent/net/home", "", home).await?;
    sandbox.until_condition("TowonelAgent/net/home", "Ready=True").await?;
    sandbox.kubectl("delete twa home -n net --cascade=orphan").await?.ok()?;
    sandbox.until_gone("Deployment/net/home").await?;
    sandbox.until_field(TUNNEL, "/status/summary", json!("none")).await.map(drop)
}

#[tokio::test]
async fn after_the_hub_is_restored_from_a_backup_the_agents_start_again() -> Result<()> {
    let mut sandbox = Sandbox::prepare(BINARY).await?;
    sandbox.operator.flag("port-hold", "1s");
    sandbox.start_operator().await?;
    sandbox.put(TUNNEL, "", "").await?;
    sandbox.publish("shop", "").await?;
    let nudge = async |round: &str| sandbox.patch(TUNNEL, json!({"metadata": {"labels": {"nudged": round}}})).await;

    let backup = sandbox.hub.back_up();
    sandbox.publish("blog", "").await?;
    sandbox.hub.restore(backup);
    nudge("hostname").await?;
    sandbox.until_served("blog.example.com", "blog.web.svc:443").await?;
    sandbox.until_event(TUNNEL, "HubStateLost: the hub has lost blog.example.com").await?;

    let backup = sandbox.hub.back_up();
    let port = publish_port(&sandbox, "git").await?;
    sandbox.hub.restore(backup);
    nudge("port").await?;
    until_port_leads_to(&sandbox, port, "git").await?;

    let backup = sandbox.hub.back_up();
    sandbox.delete("Service/web/git").await?;
    sandbox.until_reserved(&[]).await?;
    // The second edit lands while the pass waits for its refusal, so that pass cannot store its status.
    let release = "DELETE /v1/tenants/*/ports/*/*";
    let releases = sandbox.hub.requests(release).len();
    sandbox.hub.fail_times(release, Fault::Delay(std::time::Duration::from_secs(1)), 1);
    sandbox.hub.restore(backup);
    nudge("withdrawn-port").await?;
    sandbox.until_true("another release", || sandbox.hub.requests(release).len() > releases).await?;
    nudge("conflict").await?;
    sandbox.until_reserved(&[]).await
}

#[tokio::test]
async fn on_a_hub_without_public_ips_a_reissue_keeps_each_number_and_gives_nobody_a_held_one() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.hub.configure(|hub| hub.edges.values_mut().for_each(|address| *address = None));
    // Their numbers run against the order of their names.
    let mut ports = Vec::new();
    for name in ["web", "ssh", "db"] {
        ports.push(publish_port(&sandbox, name).await?);
    }
    sandbox.delete("Service/web/web").await?;
    sandbox.until_pods_serve(&["db", "ssh"]).await?;

    sandbox.annotate(TUNNEL, "reissue=1").await?;
    sandbox.until_field(TUNNEL, "/status/observedReissue", json!("1")).await?;
    until_port_leads_to(&sandbox, ports[1], "ssh").await?;
    until_port_leads_to(&sandbox, ports[2], "db").await?;
    let new = publish_port(&sandbox, "new").await?;
    assert!(!ports.contains(&new), "{new} was another's");
    sandbox.until_reserved(&[ports[1], ports[2], new]).await
}

#[tokio::test]
async fn a_reissue_keeps_the_old_invite_while_new_pods_are_refused() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    let port = publish_port(&sandbox, "git").await?;
    sandbox.edit(TUNNEL, "defaultAgent: {workload: {securityContext: {runAsUser: 0}}}").await?;
    sandbox.annotate(TUNNEL, "reissue=1").await?;
    sandbox.until_condition(TUNNEL, "Ready=False/Reconciling").await?;
    // This takes a whole pass that has seen the refusal.
    sandbox.until_status(&sandbox.offer("shop", "").await?, "agent-unavailable").await?;
    assert_eq!(sandbox.hub.invites().len(), 2);
    until_port_leads_to(&sandbox, port, "git").await?;

    sandbox.edit(TUNNEL, "defaultAgent: null").await?;
    sandbox.until_field(TUNNEL, "/status/observedReissue", json!("1")).await?;
    until_port_leads_to(&sandbox, port, "git").await
}

#[tokio::test]
async fn a_second_region_gets_no_number_that_the_first_has_bound() -> Result<()> {
    const FAR: &str = "Service/web/far";
    let sandbox = with_tunnel("").await?;
    let near = publish_port(&sandbox, "near").await?;
    sandbox.put("TowonelTunnel/net/canada", "", "region: CA").await?;
    sandbox.put(FAR, "tunnel=true tunnel-ref=net/canada protocol=tcp", "ports: [{port: 22}]").await?;
    sandbox.until_ready(FAR).await?;
    sandbox.until_reserved(&[near, near + 1]).await
}

#[tokio::test]
async fn a_picked_port_that_never_binds_is_given_up_for_another() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.publish("shop", "").await?;
    sandbox.hub.configure(|hub| hub.refused_bindings = [10_000].into());
    let stalls = async {
        for is_last in [false, true] {
            let is_stalled = |pod: &towonel_sandbox::AgentPod| pod.state.as_ref().is_err_and(|it| it.contains("bound"));
            sandbox.until_true("a pod to stall", || sandbox.kubelet.pods().iter().any(is_stalled)).await?;
            sandbox.miss_deadline(DEPLOYMENT).await?;
            if !is_last {
                sandbox.until_route("port: 10000, reason: port-not-bound").await?;
                sandbox.until_condition(TUNNEL, "AgentsAvailable=True").await?;
                sandbox.backdate(TUNNEL, "routes").await?;
            }
        }
        Ok(())
    };
    let (port, ()) = tokio::try_join!(publish_port(&sandbox, "git"), stalls)?;
    until_port_leads_to(&sandbox, port, "git").await?;
    sandbox.until_event(TUNNEL, "lost public port 10000").await?;
    sandbox.until_reserved(&[10_001]).await?;
    assert_eq!(publish_port(&sandbox, "next").await?, 10_002);
    Ok(())
}

/// Undoes our write whenever it is there, until the operator says so. Gives how often it was.
async fn undo_until_told(sandbox: &Sandbox, told: &str, undo: impl AsyncFn() -> Result<bool>) -> Result<usize> {
    let mut undone = 0;
    let fight = async || {
        undone += usize::from(undo().await?);
        let events = sandbox.events(told).await?;
        let count = events.iter().filter(|event| event.starts_with("WriteUndone: something keeps undoing")).count();
        ensure!(count == 1, "there are {count} such Events after {undone} writes");
        Ok(())
    };
    sandbox.until("an Event about the fight", fight).await?;
    Ok(undone)
}

#[tokio::test]
async fn a_controller_that_keeps_undoing_our_writes_gets_a_back_off_and_one_event() -> Result<()> {
    const OWNED: &str = "HTTPRoute/net/owned";
    let sandbox = with_tunnel("").await?;
    sandbox.put("Service/net/proxy", "", HTTPS).await?;
    sandbox.put("Gateway/net/public", "gateway-service=proxy:443 auto-routes=true", OPEN_GATEWAY).await?;
    sandbox.put(OWNED, "", &on_public_gateway("owned.example.com")).await?;
    sandbox.until_ready(OWNED).await?;

    let strip = async || {
        let is_there = !sandbox.get(OWNED).await?["metadata"]["annotations"].is_null();
        if is_there {
            sandbox.patch(OWNED, json!({"metadata": {"annotations": null}})).await?;
        }
        Ok(is_there)
    };
    assert!(undo_until_told(&sandbox, OWNED, strip).await? <= 4);
    let inject = async || {
        let is_missing = variable(&sandbox.get(DEPLOYMENT).await?, "INJECTED").is_null();
        if is_missing {
            sandbox.kubectl("set env deployment/net-edge-649f3160 -n net INJECTED=1").await?.ok()?;
        }
        Ok(is_missing)
    };
    assert!(undo_until_told(&sandbox, AGENT, inject).await? <= 4);
    // A change of routes is another write, and does not wait.
    sandbox.publish("shop", "").await
}

#[tokio::test]
async fn one_retry_after_holds_for_every_tunnel_with_that_key_and_for_no_other() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.publish("shop", "").await?;
    sandbox.hub.fail_times("POST /v1/invites/*/hostnames", Fault::RateLimited(3600), 1);
    sandbox.offer("blog", "").await?;
    sandbox.until_metric("hub_requests_total", &[r#"outcome="rate_limited""#], 1.0).await?;

    sandbox.put("TowonelTunnel/other/same-key", "", "").await?;
    sandbox.until_field("TowonelTunnel/other/same-key", "/status/observedGeneration", json!(1)).await?;
    sandbox.put("Secret/other/hub", "", &format!("token: {STRANGER_KEY}")).await?;
    sandbox.put("TowonelTunnel/other/own-key", "", "apiKeySecretRef: {name: hub}").await?;
    sandbox.until_condition("TowonelTunnel/other/own-key", "Ready=True").await?;
    let invites = sandbox.hub.invites();
    assert!(invites.iter().all(|invite| !invite.name.contains("same-key")), "{invites:#?}");
    Ok(())
}
