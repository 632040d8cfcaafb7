//! Users and their join keys. No pod runs here, since they need only the server.

use super::tailnet::*;

const NO_POD: &str = "connector: {replicas: 0}";

#[tokio::test]
async fn a_key_is_stored_renewed_and_expired_and_only_our_own_user_is_removed() -> Result<()> {
    in_own_network(async {
        let tailnet = Tailnet::new(false).await?;
        let (brief, ci, ci_key) = ("HeadscaleUser/net/brief", "HeadscaleUser/net/ci", "Secret/net/join");
        tailnet.put(brief, "", "tunnelRef: {name: vpn}, key: {lifetime: 1m}").await?;
        tailnet.until_condition(brief, "Ready=False/TunnelNotFound").await?;
        tailnet.put(VPN, "", &tailnet.spec(NO_POD)).await?;
        tailnet.until_condition(brief, "Ready=True").await?;
        let brief_key = "Secret/net/brief-authkey";
        let (first, first_end) =
            (tailnet.key(brief_key).await?, tailnet.get(brief).await?["status"]["keyExpires"].take());

        let key = "key: {secretName: join, reusable: true, ephemeral: true, tags: ['tag:ci'], lifetime: 30d}";
        tailnet.put(ci, "", &format!("tunnelRef: {{name: vpn}}, name: ci@example.com, {key}")).await?;
        assert_mentions(&tailnet.until_condition(ci, "Ready=True").await?, &["user ci@example.com", "Secret join"]);
        let made = tailnet.server.live_keys().await?.into_iter().find(|it| it["user"]["name"] == "ci@example.com");
        let made = made.context("no key")?;
        assert_eq!(
            [&made["reusable"], &made["ephemeral"], &made["aclTags"]],
            [&json!(true), &json!(true), &json!(["tag:ci"])]
        );
        let rename = r#"patch headscaleuser ci -n net --type merge -p {"spec":{"name":"other"}}"#;
        assert_mentions(
            &tailnet.kubectl(rename).await?.refusal()?,
            &["spec.name", "cannot change once the server has"],
        );

        // Each of these ends the key that was there.
        let earlier = tailnet.key(ci_key).await?;
        tailnet.edit(ci, "key: {ephemeral: false}").await?;
        tailnet.until_field(ci, "/status/observedGeneration", json!(2)).await?;
        tailnet.until_only_keys_of(&[brief_key, ci_key]).await?;
        assert_refused(Member::join(&tailnet.server, "late", &earlier).await.map(|_| "joined".into()), "cannot join");
        tailnet.delete(ci_key).await?;
        tailnet.until_only_keys_of(&[brief_key, ci_key]).await?;
        let _runner = Member::join(&tailnet.server, "runner", &tailnet.key(ci_key).await?).await?;
        tailnet.put("Secret/net/theirs", "", "authkey: mine").await?;
        tailnet.edit(ci, "key: {secretName: theirs}").await?;
        assert_mentions(
            &tailnet.until_condition(ci, "Ready=False/ForeignObject").await?,
            &["net/theirs exists and is not ours"],
        );
        assert_eq!(tailnet.key("Secret/net/theirs").await?, "mine");
        tailnet.until_only_keys_of(&[brief_key]).await?;
        tailnet.delete(ci).await?;
        tailnet.until_event(ci, "user ci@example.com stays on the server, because it has a node").await?;

        // A key for one node is not made again once it is used.
        let (once, once_key) = ("HeadscaleUser/net/once", "Secret/net/once-authkey");
        let _laptop = tailnet.member("once").await?;
        let used = tailnet.key(once_key).await?;
        tailnet.edit(once, "deletionPolicy: Retain").await?;
        tailnet.until_field(once, "/status/keyExpires", Value::Null).await?;
        assert_mentions(
            &tailnet.until_condition(once, "Ready=True").await?,
            &["delete Secret once-authkey to get another"],
        );
        tailnet.delete(once).await?;
        tailnet.until_gone(once).await?;

        tailnet.until_object(brief, "to be renewed", |it| it["status"]["keyExpires"] != first_end).await?;
        assert_ne!(tailnet.key(brief_key).await?, first);
        let renewed = tailnet.server.keys().await?.into_iter().rfind(|it| it["user"]["name"] == "brief");
        assert!(renewed.context("no key")?["createdAt"].as_str() < first_end.as_str());
        tailnet.until_only_keys_of(&[brief_key]).await?;
        let is_tidy = async || {
            let keys = tailnet.server.keys().await?;
            ensure!(keys.iter().filter(|it| it["user"]["name"] == "brief").count() == 1, "{keys:#?}");
            Ok(())
        };
        tailnet.until("the earlier key to be deleted", is_tidy).await?;
        tailnet.until_condition(VPN, "Ready=True").await?;
        tailnet.delete(brief).await?;
        tailnet.until_gone(brief).await?;
        assert_eq!(tailnet.key(once_key).await?, used);

        // A person's user and key stay as they are.
        tailnet.server.command("users create alice").await?;
        let alice = tailnet.server.users().await?.into_iter().find(|it| it["name"] == "alice").context("no user")?;
        let theirs = tailnet
            .server
            .command(&format!("preauthkeys create --user {}", alice["id"].as_str().unwrap_or("?")))
            .await?;
        tailnet.put("Secret/net/by-hand", "", &format!("authkey: {theirs}")).await?;
        tailnet.put("HeadscaleUser/net/alice", "", "tunnelRef: {name: vpn}, key: {}").await?;
        tailnet.until_only_keys_of(&["Secret/net/by-hand", "Secret/net/alice-authkey"]).await?;
        tailnet.delete("HeadscaleUser/net/alice").await?;
        tailnet.until_event("HeadscaleUser/net/alice", "because it was not made from this namespace").await?;
        tailnet.has_only_keys_of(&["Secret/net/by-hand"]).await?;
        assert_eq!(each(&tailnet.server.users().await?, "name"), ["alice", "ci@example.com", "once"]);
        tailnet.assert_log_has_no_key();
        Ok(())
    })
    .await
}

#[tokio::test]
async fn a_tenant_needs_a_rule_and_each_user_goes_to_its_own_server() -> Result<()> {
    in_own_network(async {
        let tailnet = Tailnet::new(false).await?;
        tailnet.put(VPN, "", &tailnet.spec(NO_POD)).await?;
        let (id, key) = ("HeadscaleUser/shop/shop-ci", "Secret/shop/shop-ci-authkey");
        let ask = |name: &str, tags: &str| {
            format!("tunnelRef: {{name: vpn, namespace: net}}, name: {name}, key: {{tags: [{tags}]}}")
        };
        tailnet.put(id, "", &ask("shop-ci", "")).await?;
        let refusal = tailnet.until_condition(id, "Ready=False/PolicyDenied").await?;
        assert_mentions(&refusal, &[r#"add {namespaces: [shop], users: ["shop-ci"]} to its spec.policy"#]);
        tailnet.until_only_keys_of(&[]).await?;

        tailnet.edit(VPN, "policy: [{namespaces: [shop, games], users: ['*'], tags: ['tag:shop']}]").await?;
        tailnet.until_only_keys_of(&[key]).await?;
        tailnet.server.command("users create admin").await?;
        for (name, tags, reason, words) in [
            ("admin", "", "UserTaken", "user admin exists, and namespace games did not make it"),
            ("shop-ci", "", "UserTaken", "user shop-ci exists, and namespace games did not make it"),
            ("cluster", "", "PolicyDenied", "have the user cluster"),
            ("games", "'tag:admin'", "PolicyDenied", "have the tag tag:admin"),
        ] {
            let thief = format!("HeadscaleUser/games/{name}");
            tailnet.put(&thief, "", &ask(name, tags)).await?;
            assert_mentions(&tailnet.until_condition(&thief, &format!("Ready=False/{reason}")).await?, &[words]);
            tailnet.delete(&thief).await?;
            tailnet.until_gone(&thief).await?;
        }
        tailnet.has_only_keys_of(&[key]).await?;
        assert_eq!(each(&tailnet.server.users().await?, "name"), ["admin", "shop-ci"]);

        // Neither a Secret that takes no new key nor Retain lets a tenant keep a key.
        let (sly, sly_key) = ("HeadscaleUser/games/sly", "Secret/games/sly-authkey");
        tailnet.put(sly, "", &format!("{}, deletionPolicy: Retain", ask("sly", "'tag:shop'"))).await?;
        tailnet.until_only_keys_of(&[key, sly_key]).await?;
        tailnet.patch(sly_key, json!({"immutable": true})).await?;
        tailnet.edit(sly, "key: {tags: null}").await?;
        assert_mentions(&tailnet.until_condition(sly, "Ready=False/APIError").await?, &["immutable"]);
        tailnet.until_only_keys_of(&[key]).await?;
        tailnet.delete(sly_key).await?;
        tailnet.until_only_keys_of(&[key, sly_key]).await?;
        tailnet.delete(sly).await?;
        tailnet.until_gone(sly).await?;
        tailnet.has_only_keys_of(&[key]).await?;

        let second = Headscale::started(false).await?;
        tailnet.put("Secret/shop/headscale", "", &format!("token: {}", second.api_key)).await?;
        let spec = format!("url: '{}', apiKeySecretRef: {{name: headscale}}, user: shop, {NO_POD}", second.url);
        tailnet.put("HeadscaleTunnel/shop/own", "", &spec).await?;
        tailnet.put("HeadscaleUser/shop/admin", "", "tunnelRef: {name: own}").await?;
        assert_mentions(&tailnet.until_condition("HeadscaleUser/shop/admin", "Ready=True").await?, &["it has no key"]);
        assert_eq!(each(&second.users().await?, "name"), ["admin"]);

        let warnings = tailnet.warnings(&manifest(VPN, "", &tailnet.spec(&format!("{NO_POD}, policy: []")))).await?;
        assert_mentions(&warnings, &["this expires the join key of 1 HeadscaleUser: shop/shop-ci", "[revokes-keys]"]);
        tailnet.until_condition(id, "Ready=False/PolicyDenied").await?;
        tailnet.has_only_keys_of(&[]).await?;
        assert_eq!(tailnet.find(key).await?, None);
        Ok(())
    })
    .await
}
