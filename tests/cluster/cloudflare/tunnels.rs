//! The tunnel at Cloudflare, and the pods that run it.

use std::time::SystemTime;

use super::site::*;

#[tokio::test]
async fn a_tunnel_is_made_and_a_route_change_is_one_write_with_no_rollout() -> Result<()> {
    let mut sandbox = with_account().await?;
    let shop = sandbox.expose("shop", "").await?;
    sandbox.put_tunnel(EDGE, "connector: {replicas: 2}").await?;
    sandbox.until_ready(&shop).await?;
    assert_eq!(sandbox.visit("shop.example.com"), origin("shop"));

    let tunnel = sandbox.cloudflare.state().tunnel()?;
    assert_eq!((&*tunnel.name, tunnel.config_src), ("net.edge", ConfigSource::Cloudflare));
    assert_eq!(sandbox.token(CONNECTOR_SECRET).await?, tunnel.token);
    let status = sandbox.until_field(EDGE, "/status/readyConnectors", json!(2)).await?["status"].take();
    assert_eq!((&status["tunnelId"], &status["cnameTarget"]), (&json!(tunnel.id), &json!(tunnel.target())));
    assert_mentions(&sandbox.until_condition(EDGE, "Ready=True").await?, &[&tunnel.id]);
    sandbox.until_condition(EDGE, "Serving=True/Serving").await?;
    let deployment = sandbox.get(CONNECTOR).await?;
    assert_eq!(container(&deployment)["readinessProbe"]["httpGet"]["path"], "/ready");
    assert_eq!(variable(&deployment, "TUNNEL_GRACE_PERIOD"), "30s");
    assert_eq!(deployment["spec"]["template"]["spec"]["terminationGracePeriodSeconds"], 40);

    let (pods, written) = (sandbox.cloudflared.pods(), sandbox.cloudflare.writes().len());
    sandbox.annotate(&shop, "origin=till:80").await?;
    sandbox.until_visit("shop.example.com", origin("till")).await?;
    sandbox.until_ready(&sandbox.expose("admin", "access=staff").await?).await?;
    sandbox.until_summary(EDGE, "2 ready").await?;
    sandbox.until_ready(&shop).await?;
    let writes = sandbox.cloudflare.writes().split_off(written);
    let last_words: Vec<_> = writes.iter().filter_map(|it| it.rsplit('/').next()).collect();
    assert_eq!(last_words, ["configurations", "apps", "configurations", "batch"]);
    assert_eq!((sandbox.rollouts(CONNECTOR).await?, sandbox.cloudflared.pods()), (1, pods));

    // A restart looks at everything afresh. The pass after it remembers.
    sandbox.operator.stop().await?;
    let (restart, to_cloudflare) = (SystemTime::now(), sandbox.cloudflare.writes());
    // The log at its fullest must show no token either.
    sandbox.operator.flag("zap-log-level", "debug");
    sandbox.start_operator().await?;
    let passes = async || sandbox.operator.metric("passes_total", &[r#"outcome="ok""#]).await;
    let pass_after = async |seen: f64| {
        sandbox.until("a pass", async || Some(passes().await?).filter(|now| *now > seen).context("none yet")).await
    };
    let seen = pass_after(0.0).await?;
    let calls = sandbox.cloudflare.requests("*").len();
    sandbox.patch(EDGE, json!({"metadata": {"labels": {"team": "network"}}})).await?;
    pass_after(seen).await?;
    assert_eq!((sandbox.cloudflare.writes(), sandbox.cloudflare.requests("*").len()), (to_cloudflare, calls));
    assert_eq!(sandbox.changes_since(restart)?, []);
    assert_mentions(&sandbox.operator.log(), &["get_token"]);

    for (field, value) in
        [("accountId", "0".repeat(32)), ("tunnelName", "other".into()), ("tunnelId", tunnel.id.clone())]
    {
        let refusal = sandbox.patch(EDGE, json!({"spec": {field: value}})).await.expect_err(field);
        assert_mentions(&format!("{refusal:#}"), &[&format!("spec.{field}"), "cannot change once the tunnel runs"]);
    }
    sandbox.check_conduct().await
}

#[tokio::test]
async fn the_pods_follow_a_rotated_token_and_a_deleted_tunnel_is_made_again() -> Result<()> {
    let sandbox = with_edge("").await?;
    sandbox.expose("shop", "").await?;
    sandbox.expose("admin", "access=staff").await?;
    sandbox.until_summary(EDGE, "2 ready").await?;
    let (first, old_pods) = (sandbox.cloudflare.state().tunnel()?, sandbox.cloudflared.pods());

    sandbox.cloudflare.rotate_token(&first.id)?;
    sandbox.look_again(EDGE).await?;
    assert_eq!(sandbox.token(CONNECTOR_SECRET).await?, sandbox.cloudflare.state().tunnel()?.token);
    sandbox
        .until_true("the pods to roll", || sandbox.cloudflared.pods().iter().all(|it| !old_pods.contains(it)))
        .await?;
    assert_eq!((sandbox.rollouts(CONNECTOR).await?, sandbox.visit("shop.example.com")), (2, origin("shop")));

    // Only its pods, which lose their connections, show that something has happened.
    sandbox.cloudflare.delete_tunnel(&first.id)?;
    assert_mentions(&sandbox.until_event(EDGE, "TunnelGone").await?, &[&first.id, "another takes its place"]);
    sandbox.until_visit("shop.example.com", origin("shop")).await?;
    let state = sandbox.cloudflare.state();
    let second = state.tunnel()?;
    sandbox.until_field(EDGE, "/status/routes/0/address", json!(second.target())).await?;
    sandbox.until_summary(EDGE, "2 ready").await?;
    assert_eq!(state.visit("admin.example.com", "/", true), origin("admin"));
    assert_eq!(state.record("shop.example.com")?.comment, Some(format!("towonel-operator:{}", second.id)));
    let names = Vec::from_iter(state.applications.iter().map(|it| it.name.clone()));
    assert_eq!(names, [format!("admin.example.com (towonel-operator:{})", second.id)]);
    sandbox.check_conduct().await
}

#[tokio::test]
async fn a_tunnel_that_is_local_missing_or_run_by_another_resource_is_refused() -> Result<()> {
    const NO_SUCH_ID: &str = "00000000-0000-4000-a000-000000000000";
    let sandbox = with_account().await?;
    let local = sandbox.cloudflare.add_tunnel("on-a-laptop", ConfigSource::Local, Value::Null)?;
    let shared = sandbox.cloudflare.add_tunnel("shared", ConfigSource::Cloudflare, Value::Null)?;
    let route = |name: &str| format!("routes: [{{hostname: {name}.example.com, origin: '{name}.web.svc:80'}}]");
    let id = |name: &str| format!("CloudflareTunnel/net/{name}");
    sandbox.put_tunnel(&id("local"), "tunnelName: on-a-laptop").await?;
    sandbox.put_tunnel(&id("lost"), &format!("tunnelId: {NO_SUCH_ID}")).await?;
    // Both rivals are under way before either has taken the tunnel.
    sandbox.cloudflare.fail_times("GET /accounts/*/cfd_tunnel/*/token", Fault::Delay(SECOND), 2);
    sandbox.put_tunnel(&id("one"), &format!("tunnelName: shared, {}", route("one"))).await?;
    sandbox.put_tunnel(&id("two"), &format!("tunnelId: {}, {}", shared.id, route("two"))).await?;

    let refusal = sandbox.until_condition(&id("local"), "Ready=False/ConfiguredLocally").await?;
    assert_mentions(&refusal, &[&local.id, "takes its rules from a local file", "give a new spec.tunnelName"]);
    let refusal = sandbox.until_condition(&id("lost"), "Ready=False/TunnelGone").await?;
    assert_mentions(&refusal, &[NO_SUCH_ID, "correct spec.tunnelId"]);
    sandbox.until_true("a rival to win", || !sandbox.record_names().is_empty()).await?;
    let (winner, loser) = if sandbox.record_names() == ["one.example.com"] { ("one", "two") } else { ("two", "one") };
    let refusal = sandbox.until_condition(&id(loser), "Ready=False/TunnelInUse").await?;
    assert_mentions(&refusal, &[&format!("net/{winner} runs Cloudflare's tunnel {} already", shared.id)]);
    sandbox.until_summary(&id(winner), "1 ready").await?;
    assert_eq!((sandbox.cloudflare.requests(PUT_CONFIG).len(), sandbox.list("Deployment").await?.len()), (1, 1));

    let writes = sandbox.cloudflare.writes();
    for name in ["local", "lost", loser] {
        sandbox.delete(&id(name)).await?;
        sandbox.until_gone(&id(name)).await?;
    }
    assert_eq!(sandbox.cloudflare.writes(), writes);
    assert_eq!(sandbox.visit(&format!("{winner}.example.com")), origin(winner));
    sandbox.check_conduct().await
}
