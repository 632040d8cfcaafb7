//! The agents' Deployments. Every namespace here admits only pods of the restricted security level.

use crate::support::*;

#[tokio::test]
async fn workload_settings_reach_the_pods() -> Result<()> {
    const OWN: &str = "TowonelAgent/net/own";
    let sandbox = with_tunnel("").await?;
    let pod = "nodeSelector: {zone: a}, tolerations: [{key: edge, operator: Exists}],
        affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}";
    let pod_security = "runAsNonRoot: true, runAsUser: 1234, seccompProfile: {type: RuntimeDefault}";
    let security = "allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}";
    let workload = format!(
        "replicas: 2, image: 'example.test/agent:1', disableUDPGSO: true, resources: {{limits: {{memory: 64Mi}}}},
         {pod}, podSecurityContext: {{{pod_security}}}, securityContext: {{{security}}}"
    );
    sandbox
        .put(
            OWN,
            "",
            &format!("tunnelRef: {{name: edge}}, relayUrl: 'https://relay.example.net', workload: {{{workload}}}"),
        )
        .await?;
    let deployment = sandbox.until_field("Deployment/net/own", "/status/readyReplicas", json!(2)).await?;

    let rendered = &deployment["spec"]["template"]["spec"];
    for (field, value) in yaml(pod).as_object().into_iter().flatten() {
        assert_eq!(rendered[field], *value);
    }
    assert_eq!(rendered["securityContext"], yaml(pod_security));
    assert_eq!(container(&deployment)["securityContext"], yaml(security));
    assert_eq!(container(&deployment)["image"], "example.test/agent:1");
    assert_eq!(variable(&deployment, "TOWONEL_DISABLE_UDP_GSO"), "true");
    assert_eq!(variable(&deployment, "TOWONEL_AGENT_RELAY_URL"), "https://relay.example.net");

    // The default for one memory figure must give way to the other.
    assert_eq!(container(&deployment)["resources"], yaml("limits: {memory: 64Mi}, requests: {memory: 64Mi}"));
    sandbox.edit(OWN, "workload: {replicas: 0, resources: {limits: null, requests: {memory: 1Gi}}}").await?;
    let deployment = sandbox.until_field("Deployment/net/own", "/spec/replicas", json!(0)).await?;
    assert_eq!(container(&deployment)["resources"], yaml("limits: {memory: 1Gi}, requests: {memory: 1Gi}"));
    Ok(())
}

#[tokio::test]
async fn flags_and_default_agent_shape_the_generated_agent() -> Result<()> {
    let (agent, deployment) = (AGENT.replace("/net/", "/agents/"), DEPLOYMENT.replace("/net/", "/agents/"));
    let mut sandbox = Sandbox::prepare(BINARY).await?;
    sandbox.create_namespace("agents").await?;
    sandbox.operator.flag("agent-namespace", "agents").flag("default-agent-replicas", 2);
    sandbox.operator.flag("agent-env", "NOTE=a=b $(TOWONEL_INVITE_TOKEN) $$");
    sandbox.start_operator().await?;
    sandbox.put(TUNNEL, "", "").await?;
    sandbox.publish("shop", "").await?;
    sandbox.until_field(&deployment, "/status/readyReplicas", json!(2)).await?;
    assert_eq!(sandbox.kubelet.pods()[0].env["NOTE"], "a=b $(TOWONEL_INVITE_TOKEN) $$");
    let rollouts = sandbox.rollouts(&deployment).await?;

    // A variable that the operator manages cannot be replaced, and trying rolls nothing.
    sandbox.operator.arguments.push("--agent-env=TOWONEL_AGENT_SERVICES=[]".into());
    sandbox.operator.restart().await?;
    assert_mentions(&sandbox.until_event(&agent, "EnvIgnored").await?, &["TOWONEL_AGENT_SERVICES"]);
    sandbox.edit(TUNNEL, "defaultAgent: {workload: {replicas: 3}}").await?;
    sandbox.until_field(&deployment, "/status/readyReplicas", json!(3)).await?;
    assert_eq!(sandbox.rollouts(&deployment).await?, rollouts);

    sandbox.edit(TUNNEL, "defaultAgent: null").await?;
    sandbox.until_field(&deployment, "/spec/replicas", json!(2)).await?;
    sandbox.until_served("shop.example.com", "shop.web.svc:443").await
}

#[tokio::test]
async fn a_hand_edit_is_put_back() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.publish("shop", "").await?;
    let name = DEPLOYMENT.trim_start_matches("Deployment/net/");
    let template = sandbox.get(DEPLOYMENT).await?["spec"]["template"].take();
    for edit in [
        "set image deployment/{} towonel-agent=example.test/other:1",
        "set env deployment/{} TOWONEL_AGENT_SERVICES=[]",
        r#"patch deployment/{} --type json -p [{"op":"remove","path":"/spec/template/spec/containers/0/readinessProbe"}]"#,
        "delete deployment/{}",
    ] {
        sandbox.kubectl(&format!("-n net {}", edit.replace("{}", name))).await?.ok()?;
        sandbox.until_field(DEPLOYMENT, "/spec/template", template.clone()).await?;
    }

    let copy = format!("Secret/net/{name}-token");
    let data = sandbox.get(&copy).await?["data"].take();
    sandbox.patch(&copy, json!({"stringData": {"token": "wrong"}})).await?;
    sandbox.until_field(&copy, "/data", data).await?;

    // The generated agent's routes are output, so an entry added there never becomes public.
    let routes = sandbox.get(AGENT).await?["spec"]["services"].take();
    sandbox.edit(AGENT, "services: [{hostname: smuggled.example.com, origin: 'a:443'}]").await?;
    sandbox.until_field(AGENT, "/spec/services", routes.clone()).await?;
    sandbox.delete(AGENT).await?;
    sandbox.until_field(AGENT, "/spec/services", routes).await?;
    sandbox.until_served("shop.example.com", "shop.web.svc:443").await?;
    assert!(!format!("{:?}", sandbox.hub.requests("*")).contains("smuggled"));
    Ok(())
}

#[tokio::test]
async fn ready_waits_for_the_rollout_and_a_slow_pass_never_applies_what_is_outdated() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.publish("shop", "").await?;
    sandbox.kubelet.hold(true);
    sandbox.hub.fail_times("POST /v1/invites/*/hostnames", Fault::Delay(std::time::Duration::from_secs(2)), 1);
    let asked = sandbox.hub.requests("POST /v1/invites/*/hostnames").len();
    let blog = sandbox.offer("blog", "origin=outdated.web.svc:443").await?;
    let in_flight = || sandbox.hub.requests("POST /v1/invites/*/hostnames").len() > asked;
    sandbox.until_true("the pass to reach the hub", in_flight).await?;
    sandbox.annotate(&blog, "origin-").await?;
    let still_in_flight = sandbox.hub.requests("POST /v1/invites/*/hostnames")[asked].status.is_none();

    let rendered = |it: &Value| variable(it, "TOWONEL_AGENT_SERVICES").to_string().contains("blog.web.svc");
    sandbox.until_object(DEPLOYMENT, "to list the new origin", rendered).await?;
    sandbox.until_route("hostname: blog.example.com, origin: 'blog.web.svc:443', state: Pending").await?;
    sandbox.until_status(&blog, "Pending").await?;
    assert_mentions(&sandbox.https("shop.example.com").await?, &["shop.web.svc:443"]);

    sandbox.kubelet.hold(false);
    sandbox.until_ready(&blog).await?;
    let ever_rendered = json!(sandbox.list("ReplicaSet").await?).to_string();
    assert!(!(still_in_flight && ever_rendered.contains("outdated")), "{ever_rendered}");
    Ok(())
}

#[tokio::test]
async fn pods_that_stay_down_after_a_finished_rollout_show_on_the_source() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.publish("shop", "").await?;
    sandbox.kubelet.hold(true);
    sandbox.kubectl("delete pods --all -n net").await?.ok()?;
    sandbox.until_condition(AGENT, "WorkloadAvailable=False").await?;
    sandbox.until_ready(SHOP).await?;

    let backdated = async || {
        let mut conditions = sandbox.get(DEPLOYMENT).await?["status"]["conditions"].take();
        let available = conditions.as_array_mut().into_iter().flatten().find(|it| it["type"] == "Available");
        available.context("it has no such condition")?["lastTransitionTime"] = json!("2020-01-01T00:00:00Z");
        sandbox.patch_status(DEPLOYMENT, json!({"conditions": conditions})).await?;
        let said = sandbox.get(SHOP).await?["metadata"]["annotations"]["towonel.io/status"].to_string();
        ensure!(said.contains("agent-unavailable") && said.contains("has no ready pod"), "it says {said}");
        Ok(())
    };
    sandbox.until("the outage to show", backdated).await?;
    sandbox.kubelet.hold(false);
    sandbox.until_ready(SHOP).await
}

#[tokio::test]
async fn a_generated_agent_that_moves_serves_until_its_successor_does() -> Result<()> {
    let mut sandbox = with_tunnel("").await?;
    sandbox.publish("shop", "").await?;
    sandbox.operator.flag("agent-namespace", "later");
    sandbox.operator.restart().await?;
    assert_mentions(&sandbox.until_condition(TUNNEL, "Ready=False/APIError").await?, &["later/net-edge"]);
    sandbox.offer("blog", "").await?;
    sandbox.until_served("blog.example.com", "blog.web.svc:443").await?;

    sandbox.create_namespace("later").await?;
    sandbox.until_gone(DEPLOYMENT).await?;
    sandbox.until_served("shop.example.com", "shop.web.svc:443").await
}
