//! Rules and connectors that are someone else's.

use super::site::*;

fn rules(hostnames: &[&str]) -> Value {
    let rule =
        |name| json!({"hostname": format!("{name}.example.com"), "service": format!("http://{name}.web.svc:80")});
    hostnames.iter().map(rule).chain([json!({"service": "http_status:404"})]).collect()
}

#[tokio::test]
async fn a_strangers_tunnel_is_taken_only_once_its_losses_are_accepted() -> Result<()> {
    let sandbox = with_account().await?;
    let login = json!({"access": {"required": true, "teamName": "sandbox", "audTag": ["theirs"]}});
    let config = json!({"ingress": rules(&["shop", "old"]), "originRequest": login, "warp-routing": {"enabled": true}});
    let theirs = sandbox.cloudflare.add_tunnel("home", ConfigSource::Cloudflare, config)?;
    let stranger = sandbox.cloudflare.connect_stranger(&theirs.id)?;
    let shop = sandbox.expose("shop", "").await?;
    sandbox.put_tunnel(EDGE, "tunnelName: home").await?;

    let losses = [
        "share its traffic with the connectors",
        r#"withdraw "old.example.com""#,
        r#"stop guarding "shop.example.com""#,
    ];
    let pending = sandbox.until_condition(EDGE, "Ready=False/TakeoverPending").await?;
    assert_mentions(&pending, &losses);
    assert_mentions(&pending, &[&theirs.id, "towonel.io/takeover: accept"]);
    assert_mentions(&sandbox.until_status(&shop, "tunnel-not-ready").await?, &["TakeoverPending"]);
    assert_eq!(sandbox.list("Deployment").await?.len(), 0);
    sandbox.delete(EDGE).await?;
    sandbox.until_gone(EDGE).await?;
    assert_eq!(sandbox.cloudflare.writes(), [""; 0]);

    sandbox.put(EDGE, "takeover=accept", &tunnel_spec("tunnelName: home")).await?;
    sandbox.until_ready(&shop).await?;
    assert_mentions(&sandbox.until_event(EDGE, "TakenOver").await?, &losses);
    let config = sandbox.cloudflare.state().tunnel()?.config;
    assert_eq!(config, json!({"ingress": rules(&["shop"]), "warp-routing": {"enabled": true}}));
    assert_eq!(sandbox.visit("shop.example.com"), origin("shop"));

    sandbox.delete(EDGE).await?;
    let refusal = sandbox.until_condition(EDGE, "Ready=False/APIError").await?;
    assert_mentions(&refusal, &["the tunnel has active connections", "set spec.deletionPolicy to Retain"]);
    sandbox.until_summary(EDGE, "1 withdrawing").await?;
    sandbox.cloudflare.disconnect(&stranger);
    sandbox.until_gone(EDGE).await?;
    sandbox.check_conduct().await
}

#[tokio::test]
async fn an_edit_in_the_dashboard_is_kept_while_our_own_withdrawals_and_pods_go_on() -> Result<()> {
    let sandbox = with_edge(WILDCARD).await?;
    let (shop, blog) = (sandbox.expose("shop", "").await?, sandbox.expose("blog", "").await?);
    sandbox.until_summary(EDGE, "3 ready").await?;
    let ours = sandbox.cloudflare.state().tunnel()?;

    // A guard for all rules leaves the rules themselves as they were written.
    let mut edited = ours.config.clone();
    edited["originRequest"] = json!({"access": {"required": true, "teamName": "sandbox", "audTag": ["theirs"]}});
    sandbox.cloudflare.set_config(&ours.id, edited.clone())?;
    sandbox.look_again(EDGE).await?;
    assert_eq!(sandbox.cloudflare.state().tunnel()?.config, edited);
    assert_mentions(&sandbox.until_condition(EDGE, "Ready=False/TakeoverPending").await?, &["stop guarding"]);

    let mut edited = ours.config.clone();
    edited["ingress"].as_array_mut().context("no rules")?.insert(0, rules(&["nas"])[0].take());
    sandbox.cloudflare.set_config(&ours.id, edited)?;
    sandbox.cloudflare.rotate_token(&ours.id)?;
    sandbox.annotate(&shop, "tunnel=false").await?;
    sandbox.annotate(&blog, "access=staff").await?;
    sandbox.expose("new", "").await?;
    sandbox.look_again(EDGE).await?;
    sandbox.until_field(&shop, STATUS, Value::Null).await?;
    let pending = sandbox.until_condition(EDGE, "Ready=False/TakeoverPending").await?;
    assert_mentions(&pending, &[r#"would withdraw "nas.example.com"; see to that first"#]);
    let visits = ["nas", "shop", "blog", "new"].map(|name| sandbox.visit(&format!("{name}.example.com")));
    assert_eq!(visits, [origin("nas"), origin("rest"), Visit::Status(403), origin("rest")]);
    assert_eq!(sandbox.token(CONNECTOR_SECRET).await?, sandbox.cloudflare.state().tunnel()?.token);

    // With a route of its own the rule is no loss, so nothing needs accepting.
    sandbox.expose("nas", "").await?;
    sandbox.until_summary(EDGE, "4 ready").await?;
    sandbox.until_condition(EDGE, "Ready=True").await?;
    assert_eq!(sandbox.visit("blog.example.com"), Visit::LoginPage);
    sandbox.check_conduct().await
}
