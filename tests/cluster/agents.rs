//! Hand-written agents.

use crate::support::*;

const OWN: &str = "TowonelAgent/net/own";
const ON_EDGE: &str = "tunnelRef: {name: edge, namespace: net}";

fn serving(hostname: &str, origin: &str) -> String {
    format!("{ON_EDGE}, services: [{{hostname: {hostname}, origin: '{origin}'}}]")
}

#[tokio::test]
async fn agent_ref_routes_through_an_agent_that_is_never_edited_or_deleted() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.offer("shop", "agent-ref=own").await?;
    sandbox.until_status(SHOP, "agent-not-found").await?;
    sandbox.put(OWN, "", ON_EDGE).await?;
    sandbox.until_ready(SHOP).await?;
    sandbox.until_served("shop.example.com", "shop.web.svc:443").await?;
    assert_eq!(sandbox.find(AGENT).await?, None);

    sandbox.put("TowonelAgent/net/watcher", "", &format!("{ON_EDGE}, mode: ObserveOnly")).await?;
    sandbox.annotate(SHOP, "agent-ref=watcher").await?;
    sandbox.until_invite_holds(&[]).await?;

    sandbox.annotate(SHOP, "agent-ref-").await?;
    sandbox.until_exists(AGENT).await?;
    sandbox.until_served("shop.example.com", "shop.web.svc:443").await?;
    assert_eq!(sandbox.get(OWN).await?["metadata"]["generation"], 1);
    Ok(())
}

#[tokio::test]
async fn every_agent_runs_the_whole_table_from_any_namespace() -> Result<()> {
    const AWAY: &str = "TowonelAgent/lab/away";
    let sandbox = Sandbox::start(BINARY).await?;
    sandbox.origins.add("wiki.lab.svc:443").await?;
    sandbox.put(AWAY, "", &serving("wiki.example.com", "wiki:443")).await?;
    sandbox.until_field(AWAY, "/status/phase", json!("WaitingForTunnel")).await?;
    sandbox.until_condition(AWAY, "TunnelReady=False/TunnelNotFound").await?;

    // An agent named like its tunnel wants a Secret of the same name.
    sandbox.put(TUNNEL, "", "").await?;
    sandbox.put("TowonelAgent/net/edge", "", ON_EDGE).await?;
    sandbox.publish("shop", "").await?;
    for agent in [AWAY, AGENT, "TowonelAgent/net/edge"] {
        sandbox.until_field(agent, "/status/phase", json!("Ready")).await?;
    }
    assert_eq!(sandbox.token("Secret/lab/away-token").await?, sandbox.token(TOKEN).await?);

    // The edge picks one of three agents at random and does not try another.
    sandbox.until_true("the old pods to stop", || sandbox.kubelet.pods().len() == 3).await?;
    for _ in 0..20 {
        assert_mentions(&sandbox.https("wiki.example.com").await?, &["wiki.lab.svc:443"]);
        assert_mentions(&sandbox.https("shop.example.com").await?, &["shop.web.svc:443"]);
    }

    sandbox.delete("TowonelAgent/net/edge").await?;
    sandbox.until_gone("Deployment/net/edge").await?;
    assert_eq!(sandbox.token(TOKEN).await?, sandbox.hub.invite()?.token);
    Ok(())
}

#[tokio::test]
async fn hostnames_and_token_follow_an_agent_to_another_tunnel() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.origins.add("wiki.net.svc:443").await?;
    sandbox.put(OWN, "", &serving("wiki.example.com", "wiki:443")).await?;
    sandbox.until_served("wiki.example.com", "wiki.net.svc:443").await?;

    sandbox.put("TowonelTunnel/net/next", "", "").await?;
    sandbox.edit(OWN, "tunnelRef: {name: next}").await?;
    sandbox.until_field("TowonelTunnel/net/next", "/status/authorizedHostnames", json!(["wiki.example.com"])).await?;
    sandbox.until_field(TUNNEL, "/status/authorizedHostnames", Value::Null).await?;
    sandbox.until_served("wiki.example.com", "wiki.net.svc:443").await?;
    assert_eq!(sandbox.token("Secret/net/own-token").await?, sandbox.token("Secret/net/next-token").await?);
    Ok(())
}

#[tokio::test]
async fn objects_that_are_not_ours_are_never_overwritten_or_run_under() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.put("Secret/net/own-token", "", "token: somebody's").await?;
    sandbox.put(OWN, "", ON_EDGE).await?;
    let clash = sandbox.until_condition(OWN, "ConfigRendered=False/SecretClash").await?;
    assert_mentions(&clash, &["own-token"]);
    assert_eq!(sandbox.token("Secret/net/own-token").await?, "somebody's");

    sandbox.apply("{apiVersion: v1, kind: ServiceAccount, metadata: {name: backup, namespace: net}}").await?;
    sandbox.put("TowonelAgent/net/backup", "", ON_EDGE).await?;
    let clash = sandbox.until_condition("TowonelAgent/net/backup", "ConfigRendered=False/ForeignObject").await?;
    assert_mentions(&clash, &["ServiceAccount"]);
    assert_eq!(sandbox.list("Deployment").await?, [Value::Null; 0]);

    // Neither holds up the tunnel's other routes.
    sandbox.offer("shop", "").await?;
    sandbox.until_served("shop.example.com", "shop.web.svc:443").await?;
    sandbox.delete("Secret/net/own-token").await?;
    sandbox.until_field(OWN, "/status/phase", json!("Ready")).await?;
    Ok(())
}

#[tokio::test]
async fn a_policy_withdraws_only_what_it_forbids() -> Result<()> {
    let sandbox = with_tunnel("policy: [{namespaces: [web], hostnames: [shop.example.com]}]").await?;
    sandbox.publish("shop", "").await?;
    sandbox.until_status(&sandbox.offer("blog", "").await?, "policy-denied").await?;
    sandbox.put("TowonelAgent/web/own", "", ON_EDGE).await?;
    assert_mentions(
        &sandbox.until_condition("TowonelAgent/web/own", "TunnelReady=False/PolicyDenied").await?,
        &["allowAgents"],
    );
    assert_eq!(sandbox.find("Secret/web/own-token").await?, None);
    sandbox.until_invite_holds(&["shop.example.com"]).await?;

    sandbox.edit(TUNNEL, "policy: [{namespaces: ['*'], hostnames: ['*.example.com'], allowAgents: true}]").await?;
    sandbox.until_ready("Service/web/blog").await?;
    sandbox.until_exists("Secret/web/own-token").await?;

    // Taking the right away takes the token and the pods away.
    sandbox.edit(TUNNEL, "policy: []").await?;
    sandbox.until_gone("Secret/web/own-token").await?;
    sandbox.until_gone("Deployment/web/own").await?;
    sandbox.until_invite_holds(&[]).await
}
