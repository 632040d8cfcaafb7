//! Two teams with ordinary rights in their own namespaces, on one tunnel with a policy.

use crate::support::*;

const POLICY: &str = "policy: [{namespaces: [red], hostnames: ['*.red.example.com'], ports: [7000-7099, 7200]},
                               {namespaces: [blue], hostnames: ['*.blue.example.com'], ports: [7100-7200]}]";
const GAME: &str = "selector: {app: game}, ports: [{name: game, port: 7777}]";

/// What the built-in `admin` role gives in a namespace, with our two kinds and the Gateway API added.
async fn add_team(sandbox: &Sandbox, team: &str) -> Result<()> {
    sandbox.create_namespace(team).await?;
    let resources =
        "services,secrets,serviceaccounts,deployments.apps,towoneltunnels,towonelagents,gateways,httproutes";
    sandbox.kubectl(&format!("-n {team} create role team --verb=* --resource={resources}")).await?.ok()?;
    sandbox.kubectl(&format!("-n {team} create rolebinding team --role=team --user={team}")).await?.ok().map(drop)
}

/// Applies as the team that owns the namespace, and gives the warnings.
async fn as_team(sandbox: &Sandbox, id: &str, keys: &str, spec: &str) -> Result<String> {
    let team = id.split('/').nth(1).context("no namespace")?;
    let (arguments, manifest) = (format!("apply -f - --as={team}"), manifest(id, keys, spec).to_string());
    sandbox
        .until("the team's role to take effect", async || {
            Ok(sandbox.kubectl_with(&arguments, &manifest).await?.ok()?.stderr)
        })
        .await
}

async fn red_gets_nothing_of_blues(webhooks: bool) -> Result<()> {
    let mut sandbox = Sandbox::prepare(BINARY).await?;
    sandbox.operator.flag("default-policy", "same-namespace");
    sandbox.start_operator().await?;
    if !webhooks {
        sandbox
            .kubectl("delete validatingwebhookconfiguration,mutatingwebhookconfiguration towonel-operator")
            .await?
            .ok()?;
    }
    sandbox.put("Secret/net/hub", "", &format!("token: '{API_KEY}'")).await?;
    sandbox.put(TUNNEL, "", &format!("apiKeySecretRef: {{name: hub, key: token}}, {POLICY}")).await?;
    for team in ["red", "blue"] {
        add_team(&sandbox, team).await?;
    }
    let on_edge = "tunnel=true tunnel-ref=net/edge";
    // Older than blue's, which must not count.
    as_team(&sandbox, "Service/red/port", "", GAME).await?;
    sandbox.origins.add("app.blue.svc:443").await?;
    as_team(&sandbox, "Service/blue/app", &format!("{on_edge} hostname=app.blue.example.com"), HTTPS).await?;
    as_team(&sandbox, "Service/blue/game", &format!("{on_edge} game.tcp=true game.public-port=7200"), GAME).await?;
    sandbox.until_ready("Service/blue/game").await?;

    let own_name = format!("{on_edge} hostname=x.red.example.com");
    let attempts = [
        (
            "name",
            format!("{on_edge} hostname=app.blue.example.com"),
            HTTPS,
            "policy-denied",
            "hostnames: [\"app.blue.example.com\"]",
        ),
        ("range", format!("{on_edge} game.tcp=true game.public-port=7100"), GAME, "policy-denied", "ports: [\"7100\"]"),
        (
            "port",
            format!("{on_edge} game.tcp=true game.public-port=7200"),
            GAME,
            "port-conflict",
            "held by Service/blue/game",
        ),
        ("origin", format!("{own_name} origin=app.blue.svc:443"), HTTPS, "policy-denied", "allowOrigin: true"),
        (
            "alias",
            own_name.clone(),
            "type: ExternalName, externalName: app.blue.svc.cluster.local, ports: [{port: 443}]",
            "policy-denied",
            "allowOrigin: true",
        ),
        ("endpoints", own_name, "ports: [{port: 443}]", "policy-denied", "allowOrigin: true"),
    ];
    for (name, keys, spec, code, fix) in attempts {
        let id = format!("Service/red/{name}");
        let warnings = as_team(&sandbox, &id, &keys, spec).await?;
        if webhooks {
            assert_mentions(&warnings, &[code, fix]);
        }
        assert_mentions(&sandbox.until_status(&id, code).await?, &[fix]);
    }
    let listener =
        "gatewayClassName: any, listeners: [{name: https, protocol: HTTPS, port: 443, hostname: g.red.example.com}]";
    as_team(&sandbox, "Gateway/red/gateway", &format!("{on_edge} gateway-service=blue/app:443"), listener).await?;
    sandbox.until_route("hostname: g.red.example.com, state: Refused, reason: policy-denied").await?;

    as_team(&sandbox, "TowonelAgent/red/spy", "", "tunnelRef: {namespace: net, name: edge}").await?;
    assert_mentions(
        &sandbox.until_condition("TowonelAgent/red/spy", "TunnelReady=False/PolicyDenied").await?,
        &["allowAgents: true"],
    );
    as_team(&sandbox, "TowonelTunnel/red/own", "", "extraHostnames: [y.red.example.com]").await?;
    assert_mentions(
        &sandbox.until_condition("TowonelTunnel/red/own", "Ready=False/InvalidConfig").await?,
        &["operator's API key"],
    );

    assert_eq!(sandbox.kubectl("-n red get secrets,deployments -o name --as=red").await?.ok()?.stdout, "");
    assert_mentions(&sandbox.kubectl("-n net get secret edge-token --as=red").await?.refusal()?, &["forbidden"]);
    assert_eq!(sandbox.hub.invites().len(), 1);
    sandbox.until_invite_holds(&["app.blue.example.com"]).await?;
    sandbox.until_reserved(&[7200]).await?;
    sandbox.until_route("port: 7200, origin: 'game.blue.svc:7777', state: Ready").await?;
    sandbox.until_served("app.blue.example.com", "app.blue.svc:443").await
}

#[tokio::test]
async fn one_team_cannot_take_the_others_hostname_port_service_or_token() -> Result<()> {
    red_gets_nothing_of_blues(true).await
}

#[tokio::test]
async fn the_policy_holds_without_the_webhooks() -> Result<()> {
    red_gets_nothing_of_blues(false).await
}

#[tokio::test]
async fn tightening_a_policy_takes_back_the_token_and_the_routes() -> Result<()> {
    const GUEST: &str = "TowonelAgent/web/guest";
    let sandbox =
        with_tunnel("policy: [{namespaces: [web], hostnames: ['*'], allowOrigin: true, allowAgents: true}]").await?;
    sandbox.origins.add("app.web.svc:443").await?;
    sandbox.put(GUEST, "", "tunnelRef: {namespace: net, name: edge}, services: [{hostname: app.example.com, origin: 'app.web.svc:443'}]").await?;
    sandbox.until_served("app.example.com", "app.web.svc:443").await?;
    assert_eq!(sandbox.token("Secret/web/guest-token").await?, sandbox.token(TOKEN).await?);

    sandbox.edit(TUNNEL, "policy: []").await?;
    sandbox.until_condition(GUEST, "TunnelReady=False/PolicyDenied").await?;
    sandbox.until_gone("Secret/web/guest-token").await?;
    sandbox.until_gone("Deployment/web/guest").await?;
    sandbox.until_invite_holds(&[]).await
}

#[tokio::test]
async fn a_teams_own_objects_neither_stall_the_tunnel_nor_delete_anothers_invite() -> Result<()> {
    let mut sandbox = Sandbox::prepare(BINARY).await?;
    sandbox.operator.flag("default-policy", "same-namespace");
    sandbox.start_operator().await?;
    sandbox.put("Secret/net/hub", "", &format!("token: '{API_KEY}'")).await?;
    let policy = "policy: [{namespaces: [web], hostnames: ['*']}]";
    sandbox.put(TUNNEL, "", &format!("apiKeySecretRef: {{name: hub, key: token}}, {policy}")).await?;
    sandbox.create_namespace("red").await?;
    for namespace in ["red", "net"] {
        let agent = manifest(&format!("TowonelAgent/{namespace}/odd"), "", "tunnelRef: {namespace: net, name: edge}");
        sandbox.create_as("towonel-src:Service:red:app", agent).await?;
    }
    sandbox.publish("shop", "tunnel-ref=net/edge").await?;

    let retained = sandbox.hub.add_invite(API_KEY, "other/edge", &["retained.example.com"])?;
    sandbox.put("Secret/red/own-token", "", &format!("token: {}", retained.token)).await?;
    let mut tunnel = manifest("TowonelTunnel/red/own", "", "");
    tunnel["metadata"]["finalizers"] = json!(["towonel-operator.towonel.io/finalizer"]);
    sandbox.apply_object(&tunnel).await?;
    sandbox.delete("TowonelTunnel/red/own").await?;
    sandbox.until_gone("TowonelTunnel/red/own").await?;
    assert!(sandbox.hub.invites().contains(&retained));
    Ok(())
}
