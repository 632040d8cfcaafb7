//! A change counts only once the pods run it.

use super::site::*;

#[tokio::test]
async fn a_route_is_ready_and_a_withdrawal_ends_only_when_the_pods_run_them() -> Result<()> {
    let sandbox = with_edge(WILDCARD).await?;
    sandbox.expose("shop", "").await?;
    sandbox.until_summary(EDGE, "2 ready").await?;
    let plan = async || anyhow::Ok(sandbox.command(&["plan", "--cluster"]).await?.stdout);

    sandbox.cloudflared.freeze(true);
    let blog = sandbox.expose("blog", "").await?;
    sandbox.annotate(SHOP, "tunnel=false").await?;
    sandbox
        .until_true("the records to follow", || sandbox.record_names() == ["*.example.com", "blog.example.com"])
        .await?;
    sandbox.look_again(EDGE).await?;
    assert_eq!([sandbox.visit("shop.example.com"), sandbox.visit("blog.example.com")], ["shop", "rest"].map(origin));
    assert_eq!(sandbox.get(EDGE).await?["status"]["summary"], "1 ready, 1 pending, 1 withdrawing");
    sandbox.until_status(&blog, "Pending").await?;
    assert_mentions(&sandbox.until_status(SHOP, "still-public").await?, &["shop.example.com"]);
    assert_mentions(&sandbox.until_condition(EDGE, "Serving=False/Reconciling").await?, &["not in effect yet"]);
    assert_mentions(&plan().await?, &["shop (still public, being withdrawn)"]);
    assert_mentions(&sandbox.command(&["doctor"]).await?.stdout, &["still public until", "shop.example.com"]);
    let lag = sandbox.until_status(&blog, "agent-unavailable").await?;
    assert_mentions(&lag, &[&format!("pod net/{} still runs earlier rules", sandbox.cloudflared.pods()[0])]);
    sandbox.until_condition(EDGE, "Serving=False/AgentUnavailable").await?;

    sandbox.cloudflared.freeze(false);
    sandbox.until_ready(&blog).await?;
    sandbox.until_field(SHOP, STATUS, Value::Null).await?;
    assert!(!plan().await?.contains("shop.example.com"));
    sandbox.until_condition(EDGE, "Serving=True").await?;
    assert_mentions(&sandbox.command(&["doctor"]).await?.ok()?.stdout, &[&format!("ok    {EDGE}")]);

    // New pods would get the withdrawn route from Cloudflare.
    sandbox.cloudflare.fail("*", Fault::Status(503));
    sandbox.annotate(&blog, "tunnel=false").await?;
    sandbox.until_condition(EDGE, "Ready=False/APIError").await?;
    sandbox
        .until("the deadline to be moved", async || {
            sandbox.backdate(EDGE, "withdrawing").await?;
            ensure!(sandbox.get(EDGE).await?["status"]["withdrawing"][0]["until"] == "2020-01-01T00:00:00Z");
            Ok(())
        })
        .await?;
    let stop = "delete deployment cloudflared-edge-a1cb1 -n net";
    let late = sandbox.until_condition(EDGE, "Serving=False/WithdrawalLate").await?;
    assert_mentions(&late, &["still public: blog.example.com", stop]);
    let diagnosis = sandbox.command(&["doctor"]).await?;
    assert_eq!(diagnosis.code, Some(1));
    assert_mentions(&diagnosis.stdout, &["withdrawn, but still public: blog.example.com"]);
    sandbox.kubectl(stop).await?.ok()?;
    sandbox.until_visit("blog.example.com", Visit::NoConnector).await?;
    sandbox.look_again(EDGE).await?;
    assert_eq!(sandbox.find(CONNECTOR).await?, None);

    sandbox.cloudflare.watch(|state| {
        ensure!(state.visit("blog.example.com", "/", false) != origin("blog"), "it is public again");
        Ok(())
    });
    sandbox.cloudflare.heal();
    sandbox.look_again(EDGE).await?;
    sandbox.until_summary(EDGE, "1 ready").await?;
    assert_eq!(sandbox.visit("blog.example.com"), origin("rest"));
    sandbox.check_conduct().await
}
