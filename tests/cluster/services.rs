//! Annotated Services, from the first apply to the last opt-out.

use crate::support::*;

#[tokio::test]
async fn services_share_the_generated_agent_until_the_last_one_leaves() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.publish("shop", "").await?;
    // Ready is a promise, so there is no retry here.
    assert_eq!(sandbox.https("shop.example.com").await?, "shop.web.svc:443 got shop.example.com via PROXY v2");
    sandbox.publish("blog", "proxy-protocol=none edge-tls-mode=passthrough").await?;
    sandbox.until_true("the old pod to stop", || sandbox.kubelet.pods().len() == 1).await?;
    assert_eq!(sandbox.https("blog.example.com").await?, "blog.web.svc:443 got blog.example.com");

    assert_eq!(sandbox.list("TowonelAgent").await?.len(), 1);
    let deployment = sandbox.get(DEPLOYMENT).await?;
    let image = container(&deployment)["image"].as_str().context("no image")?;
    assert!(image.rsplit_once(':').is_some_and(|(_, tag)| tag.starts_with(char::is_numeric)), "{image} is not pinned");
    assert_eq!(sandbox.token(TOKEN).await?, sandbox.hub.invite()?.token);
    sandbox
        .until_route(
            "hostname: shop.example.com, origin: 'shop.web.svc:443', sources: [Service/web/shop], state: Ready",
        )
        .await?;

    sandbox.annotate(SHOP, "tunnel- hostname-").await?;
    sandbox.until_invite_holds(&["blog.example.com"]).await?;
    sandbox.until_field(SHOP, "/metadata/annotations", Value::Null).await?;
    assert!(sandbox.https("shop.example.com").await.is_err());

    // The hub never gives up an invite's last hostname, so a placeholder must take its place.
    sandbox.delete("Service/web/blog").await?;
    sandbox.until_invite_holds(&[]).await?;
    sandbox.until_gone(AGENT).await?;
    sandbox.until_gone(DEPLOYMENT).await?;
    let tunnel = sandbox.until_field(TUNNEL, "/status/authorizedHostnames", Value::Null).await?;
    assert!(!tunnel["status"].to_string().contains(".invalid"), "{tunnel:#}");
    sandbox.until_condition(TUNNEL, "Ready=True").await?;
    assert_eq!(sandbox.hub.requests("POST /v1/invites").len(), 1);
    assert_eq!(sandbox.kubelet.crashes(), [""; 0]);
    Ok(())
}

#[tokio::test]
async fn a_service_waits_for_its_tunnel_and_stays_on_it_when_another_appears() -> Result<()> {
    let sandbox = Sandbox::start(BINARY).await?;
    sandbox.offer("shop", "").await?;
    sandbox.until_status(SHOP, "tunnel-not-found").await?;
    assert_eq!(sandbox.hub.requests("*").len(), 0);
    sandbox.put(TUNNEL, "", "").await?;
    sandbox.until_ready(SHOP).await?;

    // These two names come out the same once they are made fit for an agent.
    sandbox.put("TowonelTunnel/a/b-c", "", "").await?;
    sandbox.put("TowonelTunnel/a-b/c", "", "").await?;
    sandbox.publish("one", "tunnel-ref=a/b-c").await?;
    sandbox.publish("two", "tunnel-ref=a-b/c").await?;
    let agents = sandbox.list("TowonelAgent").await?;
    let names: std::collections::HashSet<_> = agents.iter().map(|agent| &agent["metadata"]["name"]).collect();
    assert_eq!(names.len(), 3);

    sandbox.until_status(&sandbox.offer("lost", "").await?, "ambiguous-tunnel").await?;
    sandbox.until_ready(SHOP).await?;
    sandbox.until_served("shop.example.com", "shop.web.svc:443").await?;

    // A move frees the hostname on one invite before the other can take it.
    sandbox.annotate(SHOP, "tunnel-ref=a/b-c").await?;
    let both = json!(["one.example.com", "shop.example.com"]);
    sandbox.until_field("TowonelTunnel/a/b-c", "/status/authorizedHostnames", both).await?;
    sandbox.until_gone(AGENT).await?;
    sandbox.until_served("shop.example.com", "shop.web.svc:443").await
}

#[tokio::test]
async fn the_holder_keeps_a_hostname_and_the_next_in_line_gets_it_afterwards() -> Result<()> {
    let mut sandbox = with_tunnel("").await?;
    sandbox.publish("shop", "").await?;
    let rival = sandbox.offer("a-rival", "hostname=SHOP.example.com").await?;
    assert_mentions(&sandbox.until_status(&rival, "hostname-conflict").await?, &["web/shop"]);
    sandbox.until_event(&rival, "shop.example.com").await?;
    sandbox.until_served("shop.example.com", "shop.web.svc:443").await?;

    // What is deleted while the operator is down is let go all the same.
    sandbox.publish("blog", "").await?;
    sandbox.operator.kill();
    sandbox.delete(SHOP).await?;
    sandbox.delete("Service/web/blog").await?;
    sandbox.start_operator().await?;
    sandbox.until_ready(&rival).await?;
    sandbox.until_served("shop.example.com", "a-rival.web.svc:443").await?;
    sandbox.until_invite_holds(&["shop.example.com"]).await
}

#[tokio::test]
async fn the_hub_and_not_the_status_says_what_the_invite_holds() -> Result<()> {
    let mut sandbox = with_tunnel("extraHostnames: [extra.example.com]").await?;
    sandbox.publish("shop", "").await?;
    sandbox.operator.stop().await?;
    sandbox.patch_status(TUNNEL, json!({"authorizedHostnames": ["blog.example.com"]})).await?;
    let by_hand = ["SHOP.example.com", "stray.example.com"].map(String::from);
    sandbox.hub.edit_invite(&sandbox.hub.invite()?.id, |invite| invite.hostnames = by_hand.into())?;

    sandbox.start_operator().await?;
    sandbox.publish("blog", "").await?;
    sandbox.until_invite_holds(&["SHOP.example.com", "blog.example.com", "extra.example.com"]).await?;
    let all = json!(["blog.example.com", "extra.example.com", "shop.example.com"]);
    sandbox.until_field(TUNNEL, "/status/authorizedHostnames", all).await?;
    sandbox.until_served("shop.example.com", "shop.web.svc:443").await
}
