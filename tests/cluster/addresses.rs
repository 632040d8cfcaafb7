//! What a team is told of its own routes, and the names and holds of its ports.

use crate::support::*;

const ADDRESS: &str = "/metadata/annotations/towonel.io~1address";
const GAME: &str = "Service/web/game";
const PORTS: &str = "selector: {app: game}, ports: [{name: https, port: 443}, {name: play, port: 7777}]";

#[tokio::test]
async fn a_source_has_its_address_for_as_long_as_it_is_public() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    let keys = "tunnel=true https.hostname=a.example.com,b.example.com play.tcp=true";
    sandbox.put(GAME, keys, PORTS).await?;
    let route = sandbox.until_route("name: play, state: Ready").await?;
    let port = format!("tcp://{}:{}#play", route["address"].as_str().context("it has no address")?, route["port"]);
    let all = format!("https://a.example.com, https://b.example.com, {port}");
    sandbox.until_field(GAME, ADDRESS, json!(all)).await?;
    sandbox.until_event(GAME, &format!("Published: clients reach it at {all}")).await?;

    // A manifest that was copied from the cluster is no fault, and does not bring its address along.
    let copy = manifest("Service/web/copy", "tunnel=true hostname=c.example.com address=https://a.example.com", HTTPS);
    assert_eq!(sandbox.apply_object(&copy).await?.pointer(ADDRESS), None);

    sandbox.until_ready("Service/web/copy").await?;
    sandbox.kubelet.hold(true);
    sandbox.annotate(GAME, "play.tcp=false").await?;
    sandbox.until_object(TUNNEL, "to withdraw the port", |it| it["status"]["withdrawing"].is_array()).await?;
    sandbox.until_status(GAME, "still-public").await?;
    assert_eq!(sandbox.get(GAME).await?.pointer(ADDRESS), Some(&json!(all)));
    sandbox.kubelet.hold(false);
    sandbox.until_field(GAME, ADDRESS, json!("https://a.example.com, https://b.example.com")).await?;
    sandbox.until_event(GAME, &format!("Withdrawn: it no longer has {port}")).await?;

    sandbox.annotate(GAME, "tunnel=false").await?;
    sandbox.until_field(GAME, ADDRESS, Value::Null).await.map(drop)
}

#[tokio::test]
async fn a_port_gets_a_dns_name_and_an_address_gets_an_a_record() -> Result<()> {
    const ENDPOINT: &str = "DNSEndpoint/net/towonel.net.edge";
    let sandbox = with_tunnel("dns: {mode: DNSEndpoint, cnameTarget: 203.0.113.7}").await?;
    sandbox
        .put(GAME, "tunnel=true https.hostname=www.example.com play.tcp=true dns-name=play.example.com", PORTS)
        .await?;
    let address = sandbox.until_route("name: play, state: Ready").await?["address"].take();
    let record = |name, kind, target: &Value| json!({"dnsName": name, "recordType": kind, "targets": [target], "recordTTL": 300});
    let of_port = record("play.example.com", "A", &address);
    let both = json!([record("www.example.com", "A", &json!("203.0.113.7")), of_port]);
    sandbox.until_field(ENDPOINT, "/spec/endpoints", both).await?;

    sandbox.edit(TUNNEL, "dns: {cnameTarget: '2001:db8::7'}").await?;
    sandbox.annotate(GAME, "dns-name-").await?;
    let one = json!([record("www.example.com", "AAAA", &json!("2001:db8::7"))]);
    sandbox.until_field(ENDPOINT, "/spec/endpoints", one).await.map(drop)
}

#[tokio::test]
async fn a_held_port_is_released_on_request_and_a_served_one_is_not() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.put(GAME, "tunnel=true protocol=tcp public-port=7777", PORTS).await?;
    sandbox.put("Service/web/git", "tunnel=true protocol=tcp public-port=2222", HTTPS).await?;
    sandbox.until_reserved(&[2222, 7777]).await?;
    sandbox.delete(GAME).await?;
    sandbox.until_route("port: 7777, state: Held").await?;

    let refusal = sandbox.kubectl("annotate twt edge -n net towonel.io/release-ports=all").await?.refusal()?;
    assert_mentions(&refusal, &["towonel.io/release-ports", "[invalid-port]"]);
    sandbox.annotate(TUNNEL, "release-ports=2222,7777").await?;
    sandbox.until_reserved(&[2222]).await?;
    sandbox.put("Service/other/game", "tunnel=true protocol=tcp public-port=7777", PORTS).await?;
    sandbox.until_ready("Service/other/game").await
}

#[tokio::test]
async fn an_origin_that_names_no_service_draws_a_warning_and_a_headless_twin_is_admitted() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.publish("vault", "").await?;
    let typo = manifest("Service/web/typo", "tunnel=true hostname=typo.example.com origin=valut:443", HTTPS);
    assert_mentions(&sandbox.warnings(&typo).await?, &["Service web/valut does not exist", "[origin-not-found]"]);

    let headless = "clusterIP: None, selector: {app: web}, ports: [{port: 443, targetPort: https}]";
    let twin = manifest("Service/web/vault-internal", "tunnel=true hostname=vault.example.com", headless);
    assert_mentions(&sandbox.warnings(&twin).await?, &["the headless twin of Service web/vault", "[headless-twin]"]);
    sandbox.until_ready("Service/web/typo").await?;
    assert_eq!(sandbox.until_route("hostname: vault.example.com").await?["sources"], json!(["Service/web/vault"]));
    Ok(())
}
