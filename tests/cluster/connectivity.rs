//! Direct paths from the edge to an agent.

use crate::support::*;

const DIRECT: &str = "TowonelAgent/net/direct";
const ROLE: &str = "Role/net/direct-iroh-svc-reader";
const NODE_READERS: &str = "ClusterRoleBinding/towonel-operator-agent-node-reader";
const AUTODISCOVER: &str = "tunnelRef: {name: edge},
    connectivity: {autodiscover: true, irohPort: 4242, extraLocalAddrs: ['192.0.2.1:4242'], nodePort: {create: true}}";

/// The chart's binding, which the operator fills but never creates.
const BINDING: &str = "
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: towonel-operator-agent-node-reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: towonel-operator-agent-node-reader}
";

#[tokio::test]
async fn autodiscovery_is_set_up_and_pruned_when_renamed_broken_or_deleted() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.apply(BINDING).await?;
    sandbox.put(DIRECT, "", AUTODISCOVER).await?;
    sandbox.until_condition(DIRECT, "IrohConnectivityReady=True").await?;
    sandbox.until_field(DIRECT, "/status/phase", json!("Ready")).await?;

    let service = &sandbox.get("Service/net/direct-iroh").await?["spec"];
    assert_eq!(
        [&service["type"], &service["externalTrafficPolicy"], &service["ports"][0]["protocol"]],
        ["NodePort", "Local", "UDP"]
    );
    assert_eq!(service["ports"][0]["targetPort"], 4242);
    let env = &sandbox.kubelet.pods()[0].env;
    for (name, value) in [
        ("TOWONEL_AGENT_IROH_PORT", "4242"),
        ("TOWONEL_AGENT_EXTRA_LOCAL_ADDRS", "192.0.2.1:4242"),
        ("TOWONEL_AGENT_K8S_AUTODISCOVER", "true"),
        ("TOWONEL_AGENT_K8S_SERVICE", "direct-iroh"),
        ("TOWONEL_AGENT_K8S_NAMESPACE", "net"),
        ("NODE_NAME", "sandbox"),
    ] {
        assert_eq!(env[name], value);
    }
    let subjects = json!([yaml("kind: ServiceAccount, name: direct, namespace: net")]);
    sandbox.until_field(NODE_READERS, "/subjects", subjects.clone()).await?;
    sandbox.kubectl("get service direct-iroh -n net --as system:serviceaccount:net:direct").await?.ok()?;

    // The node port can move to the new Service only once the old one has gone.
    let port = &service["ports"][0]["nodePort"];
    sandbox.edit(DIRECT, &format!("connectivity: {{nodePort: {{name: renamed, port: {port}}}}}")).await?;
    sandbox.until_field("Service/net/renamed", "/spec/ports/0/nodePort", port.clone()).await?;
    sandbox.until_gone("Service/net/direct-iroh").await?;

    sandbox.edit(DIRECT, "connectivity: {irohPort: 0}").await?;
    assert_mentions(
        &sandbox.until_condition(DIRECT, "IrohConnectivityReady=False/ConnectivitySkipped").await?,
        &["irohPort"],
    );
    for pruned in ["Service/net/renamed", ROLE, "RoleBinding/net/direct-iroh-svc-reader"] {
        sandbox.until_gone(pruned).await?;
    }
    sandbox.until_field(NODE_READERS, "/subjects", Value::Null).await?;
    sandbox.until_field(DIRECT, "/status/phase", json!("Ready")).await?;

    sandbox.edit(DIRECT, "connectivity: {irohPort: 4242}").await?;
    sandbox.until_field(NODE_READERS, "/subjects", subjects).await?;
    sandbox.delete(DIRECT).await?;
    sandbox.until_field(NODE_READERS, "/subjects", Value::Null).await?;
    sandbox.until_gone("Service/net/renamed").await?;
    sandbox.until_gone(ROLE).await
}

#[tokio::test]
async fn a_missing_node_reader_binding_troubles_only_agents_that_need_it() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.put(DIRECT, "", AUTODISCOVER).await?;
    sandbox.put("TowonelAgent/net/plain", "", "tunnelRef: {name: edge}").await?;
    let message = sandbox.until_condition(DIRECT, "IrohConnectivityReady=False/NodeRBACShellMissing").await?;
    assert_mentions(&message, &["towonel-operator-agent-node-reader"]);
    let plain = sandbox.until_field("TowonelAgent/net/plain", "/status/phase", json!("Ready")).await?;
    assert!(!plain["status"].to_string().contains("IrohConnectivityReady"), "{plain:#}");
    assert_eq!(sandbox.find(NODE_READERS).await?, None);

    sandbox.edit(DIRECT, "connectivity: null").await?;
    sandbox.until_gone("Service/net/direct-iroh").await?;
    sandbox
        .until_object(DIRECT, "to drop the condition", |it| !it["status"].to_string().contains("Iroh"))
        .await
        .map(drop)
}

#[tokio::test]
async fn a_service_role_or_deployment_that_is_not_ours_is_left_as_it_is() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    let foreign = ["Service/net/direct-iroh", ROLE, "Deployment/net/direct"];
    for create in [
        "service clusterip direct-iroh --tcp=80",
        "role direct-iroh-svc-reader --verb=get --resource=secrets",
        "deployment direct --image=example.test/theirs:1 --replicas=0",
    ] {
        sandbox.kubectl(&format!("-n net create {create}")).await?.ok()?;
    }
    sandbox.put(DIRECT, "", AUTODISCOVER).await?;
    for (id, condition) in foreign.into_iter().zip(["IrohConnectivityReady", "IrohConnectivityReady", "ConfigRendered"])
    {
        let names_it = async || {
            let message = sandbox.until_condition(DIRECT, &format!("{condition}=False/ForeignObject")).await?;
            ensure!(message.contains(&id.replacen('/', " ", 1)), "it says {message}");
            Ok(())
        };
        sandbox.until(&format!("{id} to be reported"), names_it).await?;
        assert!(!sandbox.get(id).await?["metadata"].to_string().contains("towonel"), "{id} was written to");
        sandbox.delete(id).await?;
    }
    sandbox.until_field(DIRECT, "/status/phase", json!("Ready")).await.map(drop)
}
