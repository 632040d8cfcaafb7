//! A private source becomes public only by its own word. No Headscale is needed for that, and none runs.

use crate::support::*;

const DB: &str = "Service/web/db";
const VPN: &str = "HeadscaleTunnel/net/vpn";
const PORT: &str = "selector: {app: db}, ports: [{port: 5432}]";
const KEYS: &str = "tunnel=true protocol=tcp public-port=5432";

#[tokio::test]
async fn a_source_that_loses_its_private_kind_is_published_nowhere_until_it_names_one() -> Result<()> {
    let mut sandbox = with_tunnel("").await?;
    sandbox.put(VPN, "", "url: 'https://headscale.invalid', apiKeySecretRef: {name: absent}, user: cluster").await?;
    sandbox.put(DB, &format!("{KEYS} tunnel-kind=headscale"), PORT).await?;
    assert_mentions(
        &sandbox.until_condition(VPN, "Ready=False/InvalidConfig").await?,
        &["Secret net/absent does not exist"],
    );
    sandbox.until_status(DB, "tunnel-not-ready").await?;
    sandbox.delete(VPN).await?;
    sandbox.until_gone(VPN).await?;
    sandbox.until_status(DB, "tunnel-not-found").await?;

    // It drops the kind, and every annotation of ours.
    let replaced = sandbox.kubectl_with("replace -f -", &manifest(DB, KEYS, PORT).to_string()).await?.ok()?;
    assert_mentions(
        &replaced.stderr,
        &["it was private", "to headscale to keep it private, or to towonel to make it public"],
    );
    sandbox.until_status(DB, "was-private").await?;
    sandbox.publish("shop", "").await?;
    assert_eq!(sandbox.hub.reservations().len(), 0);

    let (make_public, words) = (
        "annotate service db -n web towonel.io/tunnel-kind=towonel",
        ["this was private, and now anyone on the internet can reach", "[made-public]"],
    );
    sandbox.operator.flag("deny", "made-public").restart().await?;
    sandbox.operator.admitting(&sandbox.cluster).await?;
    assert_mentions(&sandbox.kubectl(make_public).await?.refusal()?, &words);
    sandbox.operator.flag("deny", "tunnel-not-found").restart().await?;
    sandbox.operator.admitting(&sandbox.cluster).await?;
    assert_mentions(&sandbox.kubectl(make_public).await?.ok()?.stderr, &words);
    sandbox.until_reserved(&[5432]).await
}

#[tokio::test]
async fn udp_and_a_server_on_loopback_are_denied_with_the_reason() -> Result<()> {
    let sandbox = Sandbox::start(BINARY).await?;
    sandbox.create_namespace("web").await?;
    let udp = "type: LoadBalancer, loadBalancerClass: towonel.io/headscale, ports: [{port: 53, protocol: UDP}]";
    let local = "url: 'http://127.0.0.1:1', apiKeySecretRef: {name: absent}, user: cluster";
    for (object, words) in [
        (manifest(DB, "", udp), "since a tailscale node without privileges can forward only TCP"),
        (manifest("HeadscaleTunnel/web/vpn", "", local), "spec.url: 127.0.0.1 is a loopback or link-local address"),
    ] {
        assert_mentions(&sandbox.kubectl_with("apply -f -", &object.to_string()).await?.refusal()?, &[words]);
    }
    Ok(())
}
