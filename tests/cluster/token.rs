//! The invite and its token, from creation to deletion.

use crate::support::*;

const GIT: &str = "Service/dev/git";
const DNS_ON: &str = "dns: {mode: DNSEndpoint, cnameTarget: edge.example.net}";

/// Publishes a hostname and a port that the hub picks, and returns that port.
async fn publish_both(sandbox: &Sandbox) -> Result<u16> {
    sandbox.origins.add("git.dev.svc:22").await?;
    sandbox.put(GIT, "tunnel=true ssh.tcp=true", "ports: [{name: ssh, port: 22}]").await?;
    sandbox.publish("shop", "").await?;
    Ok(serde_json::from_value(sandbox.until_route("name: ssh, state: Ready").await?["port"].take())?)
}

async fn until_both_are_served(sandbox: &Sandbox, port: u16) -> Result<()> {
    sandbox.until_served("shop.example.com", "shop.web.svc:443").await?;
    let answer = sandbox.until("the port", async || sandbox.tcp(port, "hello").await).await?;
    assert_eq!(answer, "git.dev.svc:22 got hello");
    Ok(())
}

async fn until_new_invite(sandbox: &Sandbox, old: &str) -> Result<()> {
    let replaced = async || {
        let invite = sandbox.hub.invite()?;
        ensure!(invite.id != old && sandbox.token(TOKEN).await? == invite.token, "the hub has {invite:?}");
        ensure!(
            sandbox.kubelet.pods().iter().all(|pod| pod.env.get("TOWONEL_INVITE_TOKEN") == Some(&invite.token)),
            "old pods run"
        );
        Ok(())
    };
    sandbox.until("a new invite", replaced).await?;
    sandbox.until_condition(TUNNEL, "Ready=True").await.map(drop)
}

#[tokio::test]
async fn a_lost_create_ends_with_one_invite_and_leaves_namesakes_alone() -> Result<()> {
    let sandbox = Sandbox::start(BINARY).await?;
    let namesakes = [
        sandbox.hub.add_invite(API_KEY, "net/edge", &["other-cluster.example.com"])?,
        sandbox.hub.add_invite(STRANGER_KEY, "net/edge", &["stranger.example.com"])?,
    ];
    sandbox.hub.fail_times("POST /v1/invites", Fault::LoseAnswer, 1);
    sandbox.hub.fail_times("POST /v1/invites", Fault::CutOff, 1);
    sandbox.hub.fail_times("POST /v1/tenants/*/ports", Fault::LoseAnswer, 1);
    sandbox.put(TUNNEL, "", "").await?;
    let port = publish_both(&sandbox).await?;

    let invites = sandbox.hub.invites();
    assert_eq!(invites.len(), 3, "{invites:#?}");
    assert_eq!(invites[..2], namesakes);
    assert_eq!(sandbox.token(TOKEN).await?, invites[2].token);
    sandbox.until_reserved(&[port]).await?;
    until_both_are_served(&sandbox, port).await
}

#[tokio::test]
async fn a_token_that_cannot_be_stored_yet_is_not_lost_and_no_other_secret_is_overwritten() -> Result<()> {
    let sandbox = Sandbox::start(BINARY).await?;
    sandbox.put(TOKEN, "", "token: something else").await?;
    sandbox.put(TUNNEL, "", "").await?;
    sandbox.offer("shop", "").await?;
    assert_mentions(&sandbox.until_condition(TUNNEL, "Ready=False/SecretClash").await?, &["edge-token"]);
    assert_eq!(sandbox.token(TOKEN).await?, "something else");
    assert_eq!(sandbox.hub.invites(), []);

    // A quota whose usage nobody has counted makes the API server refuse new Secrets.
    sandbox.put("ResourceQuota/net/full", "", "hard: {secrets: '0'}").await?;
    sandbox.patch_status("ResourceQuota/net/full", yaml("hard: {secrets: '0'}, used: {secrets: '0'}")).await?;
    sandbox.delete(TOKEN).await?;
    let refused = || sandbox.writes().iter().flatten().any(|it| it.resource == "secrets" && it.code == 403);
    sandbox.until_true("a refused write", refused).await?;
    sandbox.delete("ResourceQuota/net/full").await?;
    sandbox.until_ready(SHOP).await?;
    assert_eq!(sandbox.token(TOKEN).await?, sandbox.hub.invite()?.token);
    Ok(())
}

#[tokio::test]
async fn deleting_a_tunnel_frees_its_invite_ports_and_records() -> Result<()> {
    let sandbox = with_tunnel(DNS_ON).await?;
    publish_both(&sandbox).await?;
    sandbox.until_exists(crate::dns::ENDPOINT).await?;

    sandbox.hub.fail("DELETE /v1/invites/*", Fault::Status(500));
    // A foreground deletion would collect an owned Secret, and with it the proof that the invite is ours.
    sandbox.kubectl("delete twt edge -n net --cascade=foreground --wait=false").await?.ok()?;
    assert_mentions(&sandbox.until_condition(TUNNEL, "Ready=False/APIError").await?, &["Retain"]);
    sandbox.hub.heal();
    for gone in [TUNNEL, TOKEN, AGENT, DEPLOYMENT, crate::dns::ENDPOINT] {
        sandbox.until_gone(gone).await?;
    }
    assert_eq!(sandbox.hub.invites(), []);
    assert_eq!(sandbox.hub.reservations(), []);
    sandbox.until_status(SHOP, "tunnel-not-found").await.map(drop)
}

#[tokio::test]
async fn retain_keeps_the_invite_and_a_rebuilt_cluster_picks_it_up() -> Result<()> {
    let spec = format!("deletionPolicy: Retain, {DNS_ON}");
    let mut sandbox = with_tunnel(&spec).await?;
    let port = publish_both(&sandbox).await?;
    sandbox.until_exists(crate::dns::ENDPOINT).await?;
    let (invite, written) = (sandbox.hub.invite()?, sandbox.hub.writes());
    sandbox.delete(TUNNEL).await?;
    sandbox.until_gone(TUNNEL).await?;
    sandbox.until_gone(DEPLOYMENT).await?;
    assert_eq!(sandbox.token(TOKEN).await?, invite.token);
    sandbox.get(crate::dns::ENDPOINT).await?;

    // All that a rebuilt cluster has is its manifests, and the token from a secret store.
    sandbox.operator.stop().await?;
    sandbox.delete(TOKEN).await?;
    sandbox.put(TOKEN, "", &format!("token: {}", invite.token)).await?;
    sandbox.put(TUNNEL, "", &spec).await?;
    sandbox.start_operator().await?;
    sandbox.until_field(TUNNEL, "/status/inviteId", json!(invite.id)).await?;
    until_both_are_served(&sandbox, port).await?;
    assert_eq!(sandbox.hub.writes(), written);
    Ok(())
}

#[tokio::test]
async fn reissue_replaces_the_invite_and_keeps_hostnames_and_ports() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    // With the lowest port taken for now, a fresh pick would give another number.
    let stranger = sandbox.hub.add_invite(STRANGER_KEY, "theirs", &["theirs.example.org"])?;
    sandbox.hub.add_reservation(&stranger.tenant, Protocol::Tcp, 10_000, "theirs")?;
    let port = publish_both(&sandbox).await?;
    sandbox.hub.remove_invite(&stranger.id);
    let old = sandbox.hub.invite()?;

    sandbox.edit(TUNNEL, "region: CA, failoverRegions: [EU], tokenExpiry: 3600").await?;
    let says_so = |it: &Value| it["status"]["conditions"].to_string().contains("towonel.io/reissue");
    sandbox.until_object(TUNNEL, "to ask for a new invite", says_so).await?;
    assert_eq!(sandbox.hub.invite()?, old);

    sandbox.annotate(TUNNEL, "reissue=1").await?;
    until_new_invite(&sandbox, &old.id).await?;
    until_both_are_served(&sandbox, port).await?;
    sandbox.until_reserved(&[port]).await?;
    sandbox.until_invite_holds(&["shop.example.com"]).await?;
    let new = sandbox.hub.invite()?;
    assert_eq!((new.region.as_deref(), &new.failover_regions[..]), (Some("CA"), &["EU".to_owned()][..]));
    sandbox.until_field(TUNNEL, "/status/expiresAt", json!(new.expires_at_ms.context("it never expires")?)).await?;
    sandbox.until_condition(TUNNEL, "TokenExpiringSoon=True").await?;

    let shown = json!([
        sandbox.list("Event").await?,
        sandbox.list("TowonelTunnel").await?,
        sandbox.list("TowonelAgent").await?
    ]);
    let shown = format!("{shown} {} {}", sandbox.operator.log(), sandbox.operator.metrics().await?);
    for secret in [&old.token, &new.token, API_KEY] {
        assert!(!shown.contains(&secret[secret.len() - 30..]));
    }
    Ok(())
}

#[tokio::test]
async fn an_expired_revoked_vanished_or_lost_token_shows_in_ready_until_it_is_reissued() -> Result<()> {
    let mut sandbox = with_tunnel("").await?;
    sandbox.publish("shop", "").await?;
    for (fate, says) in [("expired", "expired"), ("revoked", "revoked"), ("vanished", "invite"), ("lost", "edge-token")]
    {
        let old = sandbox.hub.invite()?.id;
        sandbox.operator.stop().await?;
        match fate {
            "expired" => sandbox.hub.edit_invite(&old, |invite| invite.expires_at_ms = Some(1))?,
            "revoked" => sandbox.hub.edit_invite(&old, |invite| invite.status = "revoked")?,
            "vanished" => sandbox.hub.remove_invite(&old),
            _ => sandbox.delete(TOKEN).await?,
        }
        let created = sandbox.hub.requests("POST /v1/invites").len();
        sandbox.start_operator().await?;
        assert_mentions(&sandbox.until_condition(TUNNEL, "Ready=False").await?, &[says, "towonel.io/reissue"]);
        assert_eq!(sandbox.hub.requests("POST /v1/invites").len(), created, "{fate}");

        if fate == "revoked" {
            sandbox.hub.remove_invite(&old);
        }
        sandbox.annotate(TUNNEL, &format!("reissue={fate}")).await?;
        until_new_invite(&sandbox, &old).await?;
        sandbox.until_served("shop.example.com", "shop.web.svc:443").await?;
    }
    Ok(())
}

#[tokio::test]
async fn a_missing_api_key_is_waited_for_but_never_holds_a_namespace() -> Result<()> {
    const KEY: &str = "Secret/net/hub";
    let sandbox = with_tunnel("apiKeySecretRef: {name: hub, key: api-key}").await?;
    sandbox.offer("shop", "").await?;
    assert_mentions(&sandbox.until_condition(TUNNEL, "Ready=False/InvalidConfig").await?, &["hub"]);
    // It does not fall back to the operator's own key.
    assert_eq!(sandbox.hub.requests("*").len(), 0);

    sandbox.put(KEY, "", &format!("api-key: \"{STRANGER_KEY}\\n\"")).await?;
    sandbox.until_ready(SHOP).await?;
    assert_eq!(sandbox.hub.invites()[0].owner, STRANGER_KEY);

    sandbox.delete(KEY).await?;
    sandbox.delete("Namespace/net").await?;
    sandbox.until_gone(TUNNEL).await
}

#[tokio::test]
async fn a_backup_from_before_a_reissue_counts_as_a_lost_token() -> Result<()> {
    let sandbox = with_tunnel(DNS_ON).await?;
    sandbox.publish("shop", "").await?;
    let first = sandbox.hub.invite()?;
    sandbox.annotate(TUNNEL, "reissue=1").await?;
    until_new_invite(&sandbox, &first.id).await?;
    let second = sandbox.hub.invite()?;

    let notes = json!({"annotations": {"towonel.io/invite-id": first.id}});
    sandbox.patch(TOKEN, json!({"metadata": notes, "stringData": {"token": first.token}})).await?;
    sandbox.until_condition(TUNNEL, "Ready=False/TokenLost").await?;
    sandbox.get(crate::dns::ENDPOINT).await?;
    sandbox.annotate(TUNNEL, "reissue=2").await?;
    until_new_invite(&sandbox, &second.id).await?;
    sandbox.until_served("shop.example.com", "shop.web.svc:443").await
}

#[tokio::test]
async fn a_secret_that_another_controller_owns_is_only_read() -> Result<()> {
    let sandbox = Sandbox::start(BINARY).await?;
    let invite = sandbox.hub.add_invite(API_KEY, "net/edge@0ld", &["shop.example.com"])?;
    sandbox.create_namespace("net").await?;
    let owner = sandbox.apply_object(&manifest("Service/net/vault", "", HTTPS)).await?;
    let mut secret = manifest(TOKEN, "", &format!("token: {}", invite.token));
    secret["metadata"]["ownerReferences"] =
        json!([{"apiVersion": "v1", "kind": "Service", "name": "vault", "uid": owner["metadata"]["uid"]}]);
    let stored = sandbox.apply_object(&secret).await?;
    sandbox.put(TUNNEL, "", "").await?;
    sandbox.publish("shop", "").await?;

    sandbox.annotate(TUNNEL, "reissue=1").await?;
    assert_mentions(&sandbox.until_condition(TUNNEL, "InviteUpToDate=False/SecretClash").await?, &["a Service owns"]);
    sandbox.publish("blog", "").await?;
    assert_eq!(sandbox.hub.invite()?.id, invite.id);
    sandbox.delete(TUNNEL).await?;
    sandbox.until_gone(TUNNEL).await?;
    assert_eq!(sandbox.get(TOKEN).await?, stored);
    Ok(())
}

#[tokio::test]
async fn a_reissue_ends_despite_a_refused_placeholder_and_a_port_that_keeps_failing() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    let port = publish_both(&sandbox).await?;
    let old = sandbox.hub.invite()?.id;
    sandbox.hub.configure(|hub| hub.refused_suffixes = vec![".invalid".into()]);
    sandbox.hub.fail("POST /v1/tenants/*/ports", Fault::Status(500));
    sandbox.annotate(TUNNEL, "reissue=1").await?;
    assert_mentions(&sandbox.until_condition(TUNNEL, "Ready=False/PlaceholderRefused").await?, &["extraHostnames"]);

    sandbox.edit(TUNNEL, "extraHostnames: [spare.example.com]").await?;
    let runs_new_token = || {
        let token = sandbox.hub.invite().ok().filter(|invite| invite.id != old).map(|invite| invite.token);
        sandbox
            .kubelet
            .pods()
            .iter()
            .any(|pod| token.is_some() && pod.env.get("TOWONEL_INVITE_TOKEN") == token.as_ref())
    };
    sandbox.until_true("a pod with the new token", runs_new_token).await?;
    sandbox.until_served("shop.example.com", "shop.web.svc:443").await?;
    sandbox.hub.heal();
    until_both_are_served(&sandbox, port).await
}

#[tokio::test]
async fn a_reissue_keeps_the_old_invite_while_an_agent_cannot_be_updated() -> Result<()> {
    const FREEZE: &str = "
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: freeze}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [UPDATE], resources: [deployments]}]}
  validations: [{expression: 'false', message: frozen}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: freeze}
spec: {policyName: freeze, validationActions: [Deny]}
";
    let mut sandbox = Sandbox::around(Cluster::private(BINARY, &[Crds::Operator]).await?).await?;
    sandbox.start_operator().await?;
    sandbox.put(TUNNEL, "", "").await?;
    let port = publish_both(&sandbox).await?;
    let old = sandbox.hub.invite()?.id;
    sandbox.kubectl_with("apply -f -", FREEZE).await?.ok()?;
    let edit = "label deployments --all -n net --dry-run=server a=b";
    sandbox.until("the freeze", async || sandbox.kubectl(edit).await?.refusal()).await?;

    sandbox.annotate(TUNNEL, "reissue=1").await?;
    sandbox.until_condition(TUNNEL, "AgentsAvailable=False/AgentUnavailable").await?;
    assert_eq!(sandbox.hub.invites()[0].id, old);
    sandbox.kubectl_with("delete -f -", FREEZE).await?.ok()?;
    until_new_invite(&sandbox, &old).await?;
    until_both_are_served(&sandbox, port).await
}
