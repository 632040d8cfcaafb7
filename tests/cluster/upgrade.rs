//! Starting from what an earlier release left in the cluster and on the hub.

use crate::support::*;

/// Gives the ids of the objects.
async fn leave_format_1(sandbox: &Sandbox) -> Result<Vec<String>> {
    let invite = sandbox.hub.add_invite(API_KEY, "net/edge@da2c6de2", &["shop.example.com"])?;
    for (protocol, port, name) in
        [(Protocol::Tcp, 10_000, "old"), (Protocol::Udp, 7777, "play"), (Protocol::Tcp, 10_001, "git")]
    {
        sandbox.hub.add_reservation(&invite.tenant, protocol, port, &format!("net/edge/{name}"))?;
    }
    let mut assigned = vec![("INVITE_ID", invite.id), ("TENANT_ID", invite.tenant), ("THE_TOKEN", invite.token)];
    let mut ids = Vec::new();
    for object in towonel_sandbox::documents(include_str!("format-1.yaml"))? {
        let text = assigned.iter().fold(object.to_string(), |text, (word, value)| text.replace(word, value));
        let mut object: Value = serde_json::from_str(&text)?;
        let (meta, status) = (object["metadata"].clone(), object["status"].take());
        let [kind, namespace, name] =
            [&object["kind"], &meta["namespace"], &meta["name"]].map(|it| it.as_str().unwrap_or_default());
        let id = format!("{kind}/{namespace}/{name}");
        sandbox.create_namespace(namespace).await?;
        let stored = sandbox.create_as("towonel-operator", object).await?;
        if !status.is_null() {
            sandbox.patch_status(&id, status).await?;
        }
        if id == AGENT {
            assigned.push(("AGENT_UID", serde_json::from_value(stored["metadata"]["uid"].clone())?));
        }
        ids.push(id);
    }
    Ok(ids)
}

#[tokio::test]
async fn what_format_1_stored_keeps_its_token_ports_and_names_with_one_rollout() -> Result<()> {
    let mut sandbox = Sandbox::prepare(BINARY).await?;
    for origin in ["shop.web.svc:443", "git.web.svc:22"] {
        sandbox.origins.add(origin).await?;
    }
    let ids = leave_format_1(&sandbox).await?;
    sandbox.until_field(DEPLOYMENT, "/status/availableReplicas", json!(1)).await?;
    let lasting = async |sandbox: &Sandbox| {
        let mut parts = Vec::new();
        for id in &ids {
            let it = sandbox.get(id).await?;
            let status = ["routes", "portAllocations", "inviteId", "loadBalancer"].map(|field| &it["status"][field]);
            parts.push(json!([it["metadata"]["uid"], it["data"], it["spec"]["endpoints"], status]));
        }
        anyhow::Ok((parts, sandbox.hub.invites(), sandbox.hub.reservations(), sandbox.hub.bindings()))
    };
    let before = lasting(&sandbox).await?;

    sandbox.start_operator().await?;
    sandbox.until_condition(TUNNEL, "Serving=True").await?;
    sandbox.until_condition(AGENT, "Ready=True").await?;
    assert!(lasting(&sandbox).await? == before);
    assert_eq!(sandbox.hub.writes(), [""; 0]);
    assert_eq!(sandbox.list("ReplicaSet").await?.len(), 2);
    sandbox.until_served("shop.example.com", "shop.web.svc:443").await?;
    assert_eq!(sandbox.tcp(10_001, "hello").await?, "git.web.svc:22 got hello");
    Ok(())
}
