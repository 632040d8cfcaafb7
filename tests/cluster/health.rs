//! Down is not green: in `kubectl get`, `doctor`, the metrics and a GitOps tool's health check.

use crate::support::*;

async fn failed_diagnosis(sandbox: &Sandbox) -> Result<String> {
    let diagnosis = sandbox.command(&["doctor"]).await?;
    ensure!(diagnosis.code == Some(1), "doctor finds nothing wrong:\n{diagnosis}");
    Ok(diagnosis.stdout)
}

/// Takes the operator's right to a resource away, or gives it back, by renaming it in its role.
async fn rename_in_role(sandbox: &Sandbox, from: &str, to: &str) -> Result<()> {
    let rules = sandbox.get("ClusterRole/sandbox-operator").await?["rules"].to_string();
    let rules: Value = serde_json::from_str(&rules.replace(&format!("{from:?}"), &format!("{to:?}")))?;
    sandbox.patch("ClusterRole/sandbox-operator", json!({"rules": rules})).await.map(drop)
}

#[tokio::test]
async fn with_no_agent_up_nothing_is_green_even_while_the_hub_is_down() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.publish("shop", "").await?;
    sandbox.until_condition(TUNNEL, "Serving=True").await?;
    sandbox.until_condition(AGENT, "Ready=True").await?;
    sandbox.command(&["doctor"]).await?.ok()?;

    sandbox.kubelet.hold(true);
    sandbox.kubectl("delete pods --all -n net").await?.ok()?;
    sandbox.until_condition(TUNNEL, "Serving=False/Unavailable").await?;
    sandbox.until_condition(AGENT, "Ready=False").await?;
    let table = sandbox.kubectl("get twt -n net").await?.ok()?.stdout;
    assert_mentions(&table.split_whitespace().collect::<Vec<_>>().join(" "), &["SERVING", "True Ready False"]);
    assert_mentions(&failed_diagnosis(&sandbox).await?, &["no agent has a ready pod"]);
    sandbox.until_metric("tunnels_not_serving", &[], 1.0).await?;

    sandbox.kubelet.hold(false);
    sandbox.until_condition(AGENT, "Ready=True").await?;
    sandbox.hub.fail("*", Fault::Status(503));
    sandbox.delete(DEPLOYMENT).await?;
    sandbox.until_condition(TUNNEL, "Serving=False").await?;
    sandbox.until_condition(AGENT, "Ready=False").await?;
    assert_mentions(&sandbox.until_status(SHOP, "agent-unavailable").await?, &["has no Deployment"]);
    sandbox.hub.heal();
    sandbox.until_condition(TUNNEL, "Serving=True").await?;
    sandbox.until_metric("tunnels_not_serving", &[], 0.0).await
}

#[tokio::test]
async fn a_missing_right_is_named_and_stops_only_what_needs_it() -> Result<()> {
    let mut sandbox = Sandbox::around(Cluster::private(BINARY, Crds::ALL).await?).await?;
    rename_in_role(&sandbox, "dnsendpoints", "nothing").await?;
    sandbox.start_operator().await?;
    sandbox.put(TUNNEL, "", "").await?;
    sandbox.publish("shop", "").await?;
    sandbox.command(&["doctor"]).await?.ok()?;

    sandbox.edit(TUNNEL, "dns: {mode: DNSEndpoint, cnameTarget: edge.example.net}").await?;
    assert_mentions(&sandbox.until_condition(TUNNEL, "DNSEndpointSynced=False/APIError").await?, &["forbidden"]);
    rename_in_role(&sandbox, "nothing", "dnsendpoints").await?;
    sandbox.until_condition(TUNNEL, "DNSEndpointSynced=True").await?;

    sandbox.operator.stop().await?;
    rename_in_role(&sandbox, "rolebindings", "nothing").await?;
    sandbox.start_operator().await?;
    assert_mentions(&sandbox.until_condition(TUNNEL, "Ready=False/APIError").await?, &["rolebindings", "rbac.yaml"]);
    sandbox.publish("blog", "").await
}

/// As after an upgrade by someone who keeps the CRDs and the role by hand.
#[tokio::test]
async fn a_kind_whose_crds_are_absent_or_forbidden_holds_up_no_other_and_is_found_later() -> Result<()> {
    let mut sandbox = Sandbox::around(Cluster::private(BINARY, Crds::ALL).await?).await?;
    sandbox.kubectl("delete crd frptunnels.towonel.io frpservers.towonel.io").await?.ok()?;
    rename_in_role(&sandbox, "frpvisitors", "nothing").await?;
    sandbox.start_operator().await?;
    sandbox.put(TUNNEL, "", "").await?;
    sandbox.publish("shop", "").await?;
    sandbox.command(&["doctor"]).await?.ok()?;
    let blog = sandbox.offer("blog", "tunnel-kind=frp").await?;
    assert_mentions(&sandbox.until_status(&blog, "tunnel-not-found").await?, &["FrpTunnel"]);

    sandbox.install(Crds::Operator).await?;
    sandbox
        .put("FrpTunnel/net/vps", "", "servers: [{name: main, host: 127.0.0.1, tokenSecretRef: {name: frps}}]")
        .await?;
    assert_mentions(&sandbox.until_status(&blog, "agent-unavailable").await?, &["Secret net/frps does not exist"]);
    sandbox.until_invite_holds(&["shop.example.com"]).await
}

#[tokio::test]
async fn a_tunnel_that_cannot_be_read_says_so_publishes_nothing_new_and_still_withdraws() -> Result<()> {
    let mut sandbox = Sandbox::prepare(BINARY).await?;
    sandbox.operator.flag("default-policy", "same-namespace");
    sandbox.start_operator().await?;
    let policy = |port: &str| format!("policy: [{{namespaces: [web], hostnames: ['*'], ports: [{port}]}}]");
    sandbox.put("Secret/net/hub", "", &format!("token: '{API_KEY}'")).await?;
    sandbox.put(TUNNEL, "", &format!("apiKeySecretRef: {{name: hub}}, {}", policy("30000"))).await?;
    sandbox.publish("shop", "").await?;
    sandbox.publish("blog", "").await?;

    // The webhooks fail open.
    sandbox.operator.stop().await?;
    sandbox.edit(TUNNEL, &policy("3000030100")).await?;
    sandbox.start_operator().await?;
    let field = "spec.policy[0].ports[0]";
    assert_mentions(&sandbox.until_condition(TUNNEL, "Ready=False/InvalidConfig").await?, &[field]);
    assert_mentions(&failed_diagnosis(&sandbox).await?, &[field]);
    sandbox.until_metric("tunnels", &[r#"ready="false""#], 1.0).await?;
    sandbox.put("Service/red/app", "tunnel=true hostname=app.example.com", HTTPS).await?;
    sandbox.until_status("Service/red/app", "tunnel-not-ready").await?;
    assert!(!sandbox.command(&["plan", "--cluster"]).await?.stdout.contains("app.example.com"));
    sandbox.annotate(SHOP, "tunnel=false").await?;
    sandbox.until_pods_serve(&["blog.example.com"]).await?;

    sandbox.edit(TUNNEL, &policy("'30000-30100'")).await?;
    sandbox.until_status("Service/red/app", "policy-denied").await?;
    sandbox.until_invite_holds(&["blog.example.com"]).await
}

#[tokio::test]
async fn a_route_whose_proxy_service_is_missing_is_not_ready() -> Result<()> {
    const APP: &str = "HTTPRoute/web/app";
    let sandbox = with_tunnel("policy: [{namespaces: [web], hostnames: ['*']}]").await?;
    sandbox.put("Gateway/net/public", "gateway-service=prxy", OPEN_GATEWAY).await?;
    // A stranger's route is nobody's trouble.
    sandbox.put("HTTPRoute/red/app", "tunnel=true", &on_public_gateway("red.example.com")).await?;
    sandbox.until_route("hostname: red.example.com, reason: policy-denied").await?;
    sandbox.until_condition(TUNNEL, "Serving=True").await?;

    sandbox.put(APP, "tunnel=true", &on_public_gateway("app.example.com")).await?;
    for (proxy, state) in [("prxy", "Refused"), ("prxy:443", "Pending")] {
        sandbox.annotate("Gateway/net/public", &format!("gateway-service={proxy}")).await?;
        sandbox.until_route(&format!("hostname: app.example.com, state: {state}, reason: proxy-not-found")).await?;
        assert_mentions(&sandbox.until_status(APP, "proxy-not-found").await?, &["net/prxy does not exist"]);
        sandbox.until_condition(TUNNEL, "Serving=False/ProxyNotFound").await?;
        assert_mentions(&failed_diagnosis(&sandbox).await?, &["net/prxy does not exist"]);
    }

    // Beside a route that works, it is that route's trouble alone.
    sandbox.publish("shop", "").await?;
    sandbox.until_condition(TUNNEL, "Serving=True").await?;
    assert_mentions(&failed_diagnosis(&sandbox).await?, &["app.example.com is not served (proxy-not-found)"]);
    sandbox.until_metric("stuck_routes", &[], 1.0).await?;

    let rollouts = sandbox.rollouts(DEPLOYMENT).await?;
    sandbox.put("Service/net/prxy", "", HTTPS).await?;
    sandbox.until_ready(APP).await?;
    assert_eq!(sandbox.rollouts(DEPLOYMENT).await?, rollouts);
    Ok(())
}

#[tokio::test]
async fn what_refuses_the_pods_is_named() -> Result<()> {
    let sandbox = with_tunnel("defaultAgent: {workload: {securityContext: {runAsUser: 0}}}").await?;
    sandbox.offer("shop", "").await?;
    assert_mentions(&sandbox.until_status(SHOP, "agent-unavailable").await?, &["violates PodSecurity"]);

    sandbox.edit(TUNNEL, "defaultAgent: null").await?;
    sandbox.until_ready(SHOP).await?;

    let quota = json!({"requests.cpu": "4"});
    sandbox.put("ResourceQuota/net/team", "", &format!("hard: {quota}")).await?;
    // The sandbox runs no quota controller to do this.
    sandbox.patch_status("ResourceQuota/net/team", json!({"hard": quota, "used": {"requests.cpu": "0"}})).await?;
    let blog = sandbox.offer("blog", "").await?;
    let names_quota = |it: &Value| it.to_string().contains("failed quota: team: must specify requests.cpu");
    for id in [&blog, AGENT, TUNNEL] {
        let object = sandbox.until_object(id, "to name the quota", names_quota).await?;
        assert!(!object.to_string().contains("see their log"), "{object:#}");
    }
    sandbox.edit(TUNNEL, "defaultAgent: {workload: {resources: {requests: {cpu: 50m}}}}").await?;
    sandbox.until_ready(&blog).await
}

/// kstatus waits while `observedGeneration` differs from the generation, and then goes by `Ready`.
#[tokio::test]
async fn a_new_tunnel_and_a_stuck_agent_are_not_current_for_flux() -> Result<()> {
    const HOME: &str = "TowonelAgent/net/home";
    let sandbox = Sandbox::start(BINARY).await?;
    sandbox.create_namespace("net").await?;
    for new in [manifest(HOME, "", "tunnelRef: {name: absent}"), manifest(TUNNEL, "", "")] {
        assert_eq!(sandbox.apply_object(&new).await?["status"], json!({"observedGeneration": -1}));
    }
    sandbox.until_condition(HOME, "Ready=False/TunnelNotFound").await?;
    sandbox.edit(HOME, "tunnelRef: {name: edge}").await?;
    sandbox.until_condition(HOME, "Ready=True").await?;

    // Its old pod is available, which its phase goes by.
    sandbox.kubelet.hold(true);
    sandbox.edit(HOME, "workload: {image: 'example.test/absent:1'}").await?;
    sandbox.until_condition(HOME, "Ready=False/Reconciling").await?;
    sandbox.until_field("Deployment/net/home", "/status/replicas", json!(2)).await?;
    sandbox.miss_deadline("Deployment/net/home").await?;
    let hint = ["kubectl logs deployment/home -n net", "log has grown too long", "towonel.io/reissue"];
    assert_mentions(&sandbox.until_condition(HOME, "Ready=False/AgentUnavailable").await?, &hint);
    Ok(())
}

#[tokio::test]
async fn agents_get_time_to_start_and_pass_their_probes_over_ipv6() -> Result<()> {
    let mut sandbox = Sandbox::prepare(BINARY).await?;
    sandbox.kubelet.configure(|node| node.ipv6 = true);
    sandbox.operator.env.insert("POD_IPS".into(), "fd00:10:244::5,10.244.0.5".into());
    sandbox.start_operator().await?;
    sandbox.put(TUNNEL, "", "").await?;
    sandbox.publish("shop", "").await?;

    let deployment = sandbox.get(DEPLOYMENT).await?;
    assert_eq!(deployment["spec"]["minReadySeconds"], 5);
    for probe in ["startupProbe", "livenessProbe", "readinessProbe"] {
        assert_eq!(container(&deployment)[probe]["timeoutSeconds"], 3);
    }
    let startup = &container(&deployment)["startupProbe"];
    assert_eq!((&startup["periodSeconds"], &startup["failureThreshold"]), (&json!(2), &json!(150)));
    Ok(())
}
