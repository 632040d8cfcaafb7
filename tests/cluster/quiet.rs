//! The operator causes no drift, and writes only when something has changed.

use std::time::SystemTime;

use crate::support::*;

/// One of each kind that the operator reads, as a repository would hold them.
fn repository(namespace: &str) -> String {
    let id = |kind, name| format!("{kind}/{namespace}/{name}");
    let gateway = "gatewayClassName: envoy, listeners: [{name: tls, protocol: HTTPS, port: 443}]";
    let route = |name| {
        let parent = "{group: gateway.networking.k8s.io, kind: Gateway, name: public}";
        format!("parentRefs: [{parent}], hostnames: [{name}.{namespace}.org]")
    };
    let agent = format!("tunnelRef: {{name: edge}}, services: [{{hostname: own.{namespace}.org, origin: 'own:443'}}]");
    let tunnel = "dns: {mode: DNSEndpoint, cnameTarget: edge.example.net}, defaultAgent: {workload: {replicas: 2}}";
    [
        manifest(&id("TowonelTunnel", "edge"), "", tunnel),
        manifest(&id("TowonelAgent", "own"), "", &agent),
        manifest(&id("Service", "proxy"), "", HTTPS),
        manifest(
            &id("Service", "shop"),
            &format!("tunnel=true tunnel-ref=edge https.hostname=shop.{namespace}.org https.tcp=true"),
            HTTPS,
        ),
        manifest(&id("Gateway", "public"), "auto-routes=true tunnel-ref=edge gateway-service=proxy", gateway),
        manifest(&id("HTTPRoute", "selected"), "", &route("selected")),
        manifest(&id("HTTPRoute", "asked"), "tunnel=true tunnel-ref=edge", &route("asked")),
    ]
    .map(|object| object.to_string())
    .join("\n---\n")
}

async fn until_settled(sandbox: &Sandbox, namespace: &str) -> Result<()> {
    for source in ["Service/{}/shop", "HTTPRoute/{}/selected", "HTTPRoute/{}/asked"] {
        sandbox.until_ready(&source.replace("{}", namespace)).await?;
    }
    sandbox.until_condition(&format!("TowonelTunnel/{namespace}/edge"), "Ready=True").await?;
    sandbox
        .until("every agent", async || {
            let agents = sandbox.list("TowonelAgent").await?;
            ensure!(agents.iter().all(|agent| agent["status"]["phase"] == "Ready"), "{agents:#?}");
            Ok(())
        })
        .await
}

#[tokio::test]
async fn kubectl_diff_shows_nothing_after_an_apply() -> Result<()> {
    let sandbox = Sandbox::start(BINARY).await?;
    for (namespace, side) in [("client", ""), ("server", "--server-side")] {
        let files = format!("# {namespace}\n{}", repository(namespace));
        sandbox.create_namespace(namespace).await?;
        sandbox.kubectl_with(&format!("apply -f - {side}"), &files).await?.ok()?;
        until_settled(&sandbox, namespace).await?;
        let diff = sandbox.kubectl_with(&format!("diff -f - {side}"), &files).await?.ok()?;
        assert_eq!(diff.stdout, "");
    }
    Ok(())
}

#[tokio::test]
async fn a_restart_and_an_idle_pass_write_nothing() -> Result<()> {
    let mut sandbox = Sandbox::start(BINARY).await?;
    sandbox.apply(&repository("net")).await?;
    until_settled(&sandbox, "net").await?;
    assert!(sandbox.operator.stop().await?.success());
    let (restart, to_hub) = (SystemTime::now(), sandbox.hub.writes());

    sandbox.start_operator().await?;
    let passes = async || sandbox.operator.metric("passes_total", &[]).await;
    let pass_after = async |seen: f64| {
        sandbox.until("a pass", async || Some(passes().await?).filter(|now| *now > seen).context("none yet")).await
    };
    let seen = pass_after(0.0).await?;
    sandbox.patch(DEPLOYMENT, json!({"metadata": {"labels": {"team": "network"}}})).await?;
    sandbox.patch(TUNNEL, json!({"metadata": {"labels": {"team": "network"}}})).await?;
    // A Gateway's controller reports on it, which is no change of routing.
    let status = json!({"addresses": [{"type": "IPAddress", "value": "192.0.2.1"}]});
    sandbox.patch_status("Gateway/net/public", status).await?;
    pass_after(seen).await?;
    sandbox.operator.stop().await?;

    assert_eq!(sandbox.changes_since(restart)?, []);
    assert_eq!(sandbox.hub.writes(), to_hub);
    Ok(())
}

#[tokio::test]
async fn an_edit_that_changes_no_input_causes_no_plan() -> Result<()> {
    const INGRESS: &str = "rules: [{host: app.example.com}]";
    let sandbox = Sandbox::start(BINARY).await?;
    sandbox.put("Ingress/web/foreign", "", INGRESS).await?;
    sandbox.apply(&repository("net")).await?;
    until_settled(&sandbox, "net").await?;

    // A source with no tunnel costs one plan. Its Event shows that the watch of its kind has passed all earlier edits.
    let plans_after_marker = async |id: &str, keys: &str, spec: &str| {
        sandbox.put(id, &format!("tunnel=true tunnel-ref=missing {keys}"), spec).await?;
        sandbox.until_event(id, "missing").await?;
        sandbox.operator.metric("plan_duration_seconds_count", &[]).await
    };
    let mut before = plans_after_marker("Service/web/first", "hostname=first.example.com", HTTPS).await?;
    let mut needless = Vec::new();
    for (edited, marker, keys, spec) in [
        ("Ingress/web/foreign", "Ingress/web/marker", "", INGRESS),
        ("Service/net/shop", "Service/web/marker", "hostname=marker.example.com", HTTPS),
    ] {
        // So many that their plans could not all merge with the marker's.
        for edit in 0..20 {
            sandbox.patch(edited, json!({"metadata": {"labels": {"edit": edit.to_string()}}})).await?;
        }
        let after = plans_after_marker(marker, keys, spec).await?;
        needless.push(after - before - 1.0);
        before = after;
    }
    assert_eq!(needless, [0.0, 0.0], "plans for the labels of the Ingress, and of the Service");
    Ok(())
}

#[tokio::test]
async fn fifty_services_at_once_roll_the_agent_once_or_twice() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.publish("shop", "").await?;
    let before = sandbox.rollouts(DEPLOYMENT).await?;

    let ids: Vec<_> = (0..50).map(|n| format!("Service/web/app-{n}")).collect();
    let apply = async |(n, id): (usize, &String)| {
        sandbox.apply_object(&manifest(id, &format!("tunnel=true hostname=app-{n}.example.com"), HTTPS)).await
    };
    futures::future::try_join_all(ids.iter().enumerate().map(apply)).await?;
    for id in &ids {
        sandbox.until_ready(id).await?;
    }

    let rollouts = sandbox.rollouts(DEPLOYMENT).await? - before;
    assert!((1..=2).contains(&rollouts), "{rollouts} rollouts");
    sandbox.origins.add("app-49.web.svc:443").await?;
    sandbox.until_served("app-49.example.com", "app-49.web.svc:443").await
}
