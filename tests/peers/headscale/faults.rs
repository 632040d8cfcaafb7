//! A server that refuses us, or is gone.

use super::tailnet::*;

#[tokio::test]
async fn routes_change_without_the_server_and_nothing_claims_a_clean_up_that_did_not_happen() -> Result<()> {
    in_own_network(async {
        let mut tailnet = Tailnet::new(false).await?;
        tailnet.put("Secret/net/wrong", "", "token: hskey-api-wrong").await?;
        tailnet.put(VPN, "", &tailnet.spec("").replace("name: headscale", "name: wrong")).await?;
        assert_mentions(
            &tailnet.until_condition(VPN, "Ready=False/Unauthorized").await?,
            &["headscale apikeys create"],
        );
        tailnet.put(VPN, "", &tailnet.spec("").replace(":8080", ":9090")).await?;
        assert_mentions(
            &tailnet.until_condition(VPN, "Ready=False/OutdatedServer").await?,
            &["tells no version", "spec.url"],
        );
        tailnet.put(VPN, "", &tailnet.spec("")).await?;
        tailnet.until_joined().await?;
        assert_eq!(tailnet.get(VPN).await?["status"]["serverVersion"], "0.29.2");
        let db = tailnet.serve("db", "protocol=tcp public-port=5432").await?;
        let user = "HeadscaleUser/net/ci";
        tailnet.put(user, "", "tunnelRef: {name: vpn}, key: {}").await?;
        tailnet.until_condition(user, "Ready=True").await?;

        tailnet.server.stop();
        tailnet.delete(user).await?;
        let waiting = tailnet.until_condition(user, "Ready=False/TunnelNotReady").await?;
        assert_mentions(&waiting, &["its key may still be valid", "spec.deletionPolicy to Retain"]);
        assert_mentions(
            &tailnet.until_condition(VPN, "Ready=False/APIError").await?,
            &["cannot reach the Headscale server"],
        );
        tailnet.delete(&db).await?;
        tailnet.until_field(VPN, "/status/summary", json!("1 held")).await?;

        tailnet.delete(VPN).await?;
        let says_how = |it: &Value| it["status"]["conditions"].to_string().contains("leave the server as it is");
        tailnet.until_object(VPN, "to wait for its server", says_how).await?;
        assert_eq!(tailnet.node.pods(), []);
        tailnet.server.start().await?;
        tailnet.until_gone(VPN).await?;
        tailnet.until_gone(user).await?;
        let server = &tailnet.server;
        assert_eq!([server.users().await?, server.nodes().await?, server.keys().await?].concat(), Vec::<Value>::new());
        tailnet.assert_log_has_no_key();
        Ok(())
    })
    .await
}
