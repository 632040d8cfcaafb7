//! A hub that says no.

use std::time::Duration;

use crate::support::*;

const ADD_HOSTNAMES: &str = "POST /v1/invites/*/hostnames";

#[tokio::test]
async fn a_refused_hostname_shows_on_its_source_and_holds_up_nothing_else() -> Result<()> {
    let mut sandbox = Sandbox::start(BINARY).await?;
    let stranger = sandbox.hub.add_invite(STRANGER_KEY, "theirs", &["taken.example.com"])?;
    sandbox.hub.configure(|hub| hub.refused_suffixes = vec!["banned.example.com".into()]);
    // All three are there when the invite is first made.
    let (taken, banned) = (sandbox.offer("taken", "").await?, sandbox.offer("banned", "").await?);
    sandbox.offer("shop", "").await?;
    sandbox.put(TUNNEL, "", "").await?;

    sandbox.until_ready(SHOP).await?;
    assert_mentions(&sandbox.until_status(&taken, "hostname-refused").await?, &["taken.example.com"]);
    assert_mentions(&sandbox.until_status(&banned, "hostname-refused").await?, &["not allowed"]);
    sandbox.until_event(&taken, "taken.example.com").await?;
    sandbox.until_route("hostname: taken.example.com, state: Refused").await?;
    sandbox.until_field(TUNNEL, "/status/authorizedHostnames", json!(["shop.example.com"])).await?;

    sandbox.publish("blog", "").await?;
    sandbox.delete(SHOP).await?;
    sandbox.until_invite_holds(&["blog.example.com"]).await?;
    let asked = sandbox.hub.requests(ADD_HOSTNAMES).len();
    assert!(asked < 20, "it asked {asked} times");

    sandbox.hub.remove_invite(&stranger.id);
    sandbox.operator.restart().await?;
    sandbox.until_served("taken.example.com", "taken.web.svc:443").await
}

#[tokio::test]
async fn a_429_is_waited_out_even_when_more_changes_arrive() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.publish("shop", "").await?;
    sandbox.hub.fail_times(ADD_HOSTNAMES, Fault::RateLimited(4), 1);
    let blog = sandbox.offer("blog", "").await?;
    let limited = async || sandbox.hub.requests("*").iter().position(|it| it.status == Some(429)).context("none yet");
    let limited = sandbox.until("the 429", limited).await?;
    sandbox.publish("wiki", "").await?;
    sandbox.until_ready(&blog).await?;

    let requests = sandbox.hub.requests("*");
    let waited = requests[limited + 1].at - requests[limited].at;
    assert!(waited >= Duration::from_secs(4), "it asked again after {waited:?}");
    Ok(())
}

#[tokio::test]
async fn a_failing_hub_is_retried_ever_more_slowly_and_routes_stay_up() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.publish("shop", "").await?;
    let template = sandbox.get(DEPLOYMENT).await?["spec"]["template"].take();
    sandbox.hub.fail("*", Fault::Status(503));
    let blog = sandbox.offer("blog", "").await?;
    assert_mentions(&sandbox.until_condition(TUNNEL, "Ready=False/APIError").await?, &["503"]);

    // Load only lengthens a pause, and without backoff none would reach two seconds.
    let paused = async || {
        let mut failed = sandbox.hub.requests("*");
        failed.retain(|request| request.status == Some(503));
        ensure!(failed.windows(2).any(|pair| pair[1].at - pair[0].at >= Duration::from_secs(2)));
        Ok(failed.len())
    };
    let attempts = sandbox.until("a longer pause", paused).await?;
    assert!(attempts < 15, "{attempts} attempts");
    assert_eq!(sandbox.get(DEPLOYMENT).await?["spec"]["template"], template);
    assert_mentions(&sandbox.https("shop.example.com").await?, &["shop.web.svc:443"]);

    sandbox.hub.heal();
    sandbox.until_ready(&blog).await
}

#[tokio::test]
async fn a_request_that_hangs_holds_up_no_other_tunnel_and_is_given_up() -> Result<()> {
    let sandbox = Sandbox::start(BINARY).await?;
    sandbox.hub.fail_times("POST /v1/invites", Fault::WithholdAnswer, 1);
    sandbox.put(TUNNEL, "", "extraHostnames: [slow.example.com]").await?;
    sandbox.until("the request", async || sandbox.hub.invite()).await?;

    sandbox.put("TowonelTunnel/net/quick", "", "").await?;
    sandbox.publish("shop", "tunnel-ref=net/quick").await?;
    sandbox.until_condition(TUNNEL, "Ready=True").await?;
    let invites = sandbox.hub.invites();
    assert_eq!(invites.len(), 2, "{invites:#?}");
    assert!(invites[0].name.starts_with("net/quick"), "it waited for the slow one: {invites:#?}");
    Ok(())
}

#[tokio::test]
async fn an_older_or_stricter_hub_gets_a_message_that_says_so() -> Result<()> {
    const TURN: &str = "Service/rtc/turn";
    let sandbox = Sandbox::start(BINARY).await?;
    sandbox.hub.configure(|hub| {
        hub.refused_suffixes = vec![".invalid".into()];
        hub.ranges = false;
    });
    sandbox.put(TURN, "tunnel=true udp-range=40000-40009", "clusterIP: None").await?;
    sandbox.put(TUNNEL, "", "").await?;
    let says = |text: &'static str| move |it: &Value| it["status"]["conditions"].to_string().contains(text);
    sandbox.until_object(TUNNEL, "to ask for a hostname", says("spec.extraHostnames")).await?;

    // This hub ignores the range and reserves some single port, which must not be kept.
    sandbox.edit(TUNNEL, "extraHostnames: [turn.example.com]").await?;
    assert_mentions(&sandbox.until_status(TURN, "port-refused").await?, &["range"]);
    sandbox.until_reserved(&[]).await?;

    sandbox.hub.fail(ADD_HOSTNAMES, Fault::NoRoute);
    sandbox.offer("shop", "").await?;
    sandbox.until_object(TUNNEL, "to blame the hub's age", says("too old")).await?;
    assert_eq!(sandbox.hub.invites().len(), 1);
    Ok(())
}

#[tokio::test]
async fn a_private_ca_is_trusted_only_when_named() -> Result<()> {
    let mut sandbox = Sandbox::prepare(BINARY).await?;
    let (url, ca) = sandbox.hub.listen_with_tls().await?;
    sandbox.operator.flag("towonel-api-url", url);
    sandbox.start_operator().await?;
    sandbox.put(TUNNEL, "", "extraHostnames: [a.example.com]").await?;
    assert_mentions(&sandbox.until_condition(TUNNEL, "Ready=False/APIError").await?, &["certificate"]);
    assert_eq!(sandbox.hub.requests("*").len(), 0);

    sandbox.operator.flag("towonel-ca-file", ca.display());
    sandbox.operator.restart().await?;
    sandbox.until_invite_holds(&["a.example.com"]).await
}
