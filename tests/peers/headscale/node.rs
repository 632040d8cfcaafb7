//! Who the node is, through restarts, losses and deletion.

use super::tailnet::*;

const STATE: &str = "Secret/net/headscale-state-vpn";
const DB: &str = "vpn.tailnet.example.com:5432";

async fn until_replaced(tailnet: &Tailnet, earlier: &Value) -> Result<Value> {
    let is_another = |it: &Value| it["status"]["node"]["id"].is_string() && it["status"]["node"]["id"] != earlier["id"];
    tailnet.until_object(VPN, "to have another node", is_another).await.with_context(|| tailnet.node.logs())?;
    tailnet.until_joined().await
}

#[tokio::test]
async fn the_node_keeps_its_name_and_address_and_goes_with_its_tunnel() -> Result<()> {
    in_own_network(async {
        let tailnet = Tailnet::new(true).await?;
        let spec = tailnet.spec("tags: ['tag:cluster'], caSecretRef: {name: headscale}");
        tailnet.put(VPN, "", &tailnet.spec("tags: ['tag:cluster']")).await?;
        assert_mentions(
            &tailnet.until_condition(VPN, "Ready=False/APIError").await?,
            &["unknown issuer", "spec.caSecretRef"],
        );
        tailnet.put(VPN, "", &spec).await?;
        let first = tailnet.until_joined().await?;
        assert_eq!(tailnet.server.nodes().await?[0]["tags"], json!(["tag:cluster"]));
        tailnet.serve("db", "protocol=tcp public-port=5432").await?;
        let laptop = tailnet.member("laptop").await?;

        tailnet.node.kill_containers();
        tailnet.until_reached(&laptop, DB, "db").await?;
        let before = tailnet.node.pods();
        tailnet.kubectl("rollout restart deployment headscale-node-vpn -n net").await?.ok()?;
        tailnet.until_true("a new pod", || tailnet.node.pods().iter().any(|pod| pod.0 != before[0].0)).await?;
        tailnet.until_reached(&laptop, DB, "db").await?;
        assert_eq!(tailnet.until_joined().await?, first);

        for (field, value) in [("url", "https://other.example.com"), ("user", "other")] {
            let edit = format!("patch headscaletunnel vpn -n net --type merge -p {}", json!({"spec": {field: value}}));
            let refusal = tailnet.kubectl(&edit).await?.refusal()?;
            assert_mentions(&refusal, &[&format!("spec.{field}"), "cannot change once the server has answered"]);
        }

        // A tunnel that was retained finds its node again.
        tailnet.edit(VPN, "deletionPolicy: Retain").await?;
        tailnet.until_field(STATE, "/metadata/ownerReferences", Value::Null).await?;
        tailnet.kubectl("delete headscaletunnel vpn -n net --cascade=foreground").await?.ok()?;
        assert_eq!(tailnet.node.pods(), []);
        tailnet.put(VPN, "", &spec.replace("tag:cluster", "tag:other")).await?;
        let refusal = tailnet.until_condition(VPN, "Ready=False/ForeignObject").await?;
        assert_mentions(&refusal, &["Secret headscale-state-vpn is of a node with another server, user or tags"]);
        tailnet.kubectl("delete headscaletunnel vpn -n net").await?.ok()?;
        tailnet.put(VPN, "", &tailnet.spec("tags: ['tag:cluster'], caSecretRef: {name: headscale}")).await?;
        assert_eq!(tailnet.until_joined().await?, first);
        tailnet.until_reached(&laptop, DB, "db").await?;

        let warnings = tailnet.kubectl("delete headscaletunnel vpn -n net").await?.ok()?.stderr;
        assert_mentions(
            &warnings,
            &["withdraws 1 route: private tcp port 5432", "join key of 1 HeadscaleUser: net/laptop"],
        );
        assert_eq!(each(&tailnet.server.nodes().await?, "name"), ["laptop"]);
        assert_eq!(each(&tailnet.server.users().await?, "name"), ["laptop"]);
        // The laptop's keys stay on record: the one it joined with, and the one made for the tunnel's second life.
        let keys = tailnet.server.keys().await?;
        assert_eq!(Vec::from_iter(keys.iter().map(|key| &key["user"]["name"])), ["laptop", "laptop"]);
        tailnet.has_only_keys_of(&[]).await?;
        tailnet.until_gone(STATE).await?;
        tailnet.until_condition("HeadscaleUser/net/laptop", "Ready=False/TunnelNotFound").await.map(drop)
    })
    .await
}

#[tokio::test]
async fn a_node_that_was_expired_deleted_or_forgotten_joins_again_and_leaves_no_second() -> Result<()> {
    in_own_network(async {
        let tailnet = Tailnet::with_tunnel("").await?;
        let first = tailnet.until_joined().await?;
        // Any edit brings the next look forward.
        let look = async |level: &str| tailnet.edit(VPN, &format!("connector: {{logLevel: {level}}}")).await;

        tailnet.server.command("nodes expire --identifier 1").await?;
        look("error").await?;
        let has_new_key = async || {
            ensure!(tailnet.server.nodes().await?[0]["preAuthKey"]["id"] != "1", "{}", tailnet.node.logs());
            Ok(())
        };
        tailnet.until("the node to join with a new key", has_new_key).await?;
        assert_eq!(tailnet.until_joined().await?, first);

        // As when its first pod ends between joining and storing its login.
        tailnet.patch(STATE, json!({"data": {"_current-profile": null, "_profiles": null}})).await?;
        tailnet.node.kill_containers();
        tailnet
            .until_object(STATE, "to have a login", |it| it["data"]["_profiles"].is_string())
            .await
            .with_context(|| tailnet.node.logs())?;
        assert_eq!(tailnet.until_joined().await?, first);

        tailnet.server.command("nodes delete --identifier 1").await?;
        look("info").await?;
        let second = until_replaced(&tailnet, &first).await?;
        tailnet.until_event(VPN, "joins anew, with another address, because the server no longer has it").await?;

        tailnet.delete(STATE).await?;
        let third = until_replaced(&tailnet, &second).await?;
        tailnet.until_event(VPN, "because its state Secret was lost").await?;
        assert_eq!(each(&tailnet.server.nodes().await?, "id"), [third["id"].as_str().unwrap_or_default()]);
        tailnet.until_only_keys_of(&[]).await?;

        tailnet.serve("db", "protocol=tcp public-port=5432").await?;
        tailnet.until_reached(&tailnet.member("laptop").await?, DB, "db").await?;
        tailnet.edit(VPN, "nodeName: prod").await?;
        tailnet.until_field(VPN, "/status/node/name", json!("prod.tailnet.example.com")).await?;
        assert_eq!(tailnet.get(VPN).await?["status"]["node"]["addresses"], third["addresses"]);
        Ok(())
    })
    .await
}
