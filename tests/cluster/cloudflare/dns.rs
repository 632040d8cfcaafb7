//! The hostnames' DNS records.

use super::site::*;

const BUT_EXAMPLE_ORG: [Right; 4] = [Right::Tunnel, Right::ZoneRead, Right::DnsIn("example.com"), Right::AccessApps];

#[tokio::test]
async fn a_name_that_can_have_no_record_is_told_alone_and_heals_by_itself() -> Result<()> {
    let sandbox = with_account().await?;
    let cloudflare = &sandbox.cloudflare;
    cloudflare.add_token(API_TOKEN, &BUT_EXAMPLE_ORG);
    cloudflare.configure(|it| it.refused_names = vec!["refused.example.com".into()]);
    let foreign = cloudflare.add_record("A", "taken.example.com", "192.0.2.1", Some("the old server"))?;
    let mail = cloudflare.add_record("MX", "shop.example.com", "mail.example.net", None)?;
    let faults = [
        ("taken.example.com", "dns-conflict", "has a DNS record of type A that the operator did not make"),
        ("lost.example.net", "zone-not-found", "is in no active zone that the tunnel can see"),
        ("refused.example.com", "hostname-refused", "the name is not allowed (code 1004)"),
        ("denied.example.org", "hostname-refused", "give it the right Zone / DNS / Edit"),
    ];
    let mut sources = Vec::new();
    for (index, (hostname, ..)) in faults.iter().enumerate() {
        sources.push(sandbox.expose(&format!("app-{index}"), &format!("hostname={hostname}")).await?);
    }
    let shop = sandbox.expose("shop", "").await?;
    sandbox.put_tunnel(EDGE, "").await?;

    sandbox.until_ready(&shop).await?;
    for (source, (_, code, words)) in sources.iter().zip(faults) {
        let status = sandbox.until_status(source, code).await?;
        assert_mentions(&status, &[words]);
        assert!(!status.contains(&foreign.content), "{status}");
    }
    sandbox.until_condition(EDGE, "Ready=True").await?;
    sandbox.until_condition(EDGE, "Serving=True").await?;
    assert_eq!(cloudflare.state().record("taken.example.com")?, foreign);

    cloudflare.remove_record(&foreign.id)?;
    cloudflare.add_zone("example.net");
    cloudflare.configure(|it| it.refused_names.clear());
    cloudflare.add_token(API_TOKEN, &Right::ALL);
    sandbox.until_summary(EDGE, "5 ready").await?;
    let state = cloudflare.state();
    let (tunnel, (theirs, ours)) = (state.tunnel()?, state.records.split_at(1));
    assert_eq!((theirs, ours.len()), (&[mail][..], 5));
    for record in ours {
        let mark = Some(format!("towonel-operator:{}", tunnel.id));
        assert_eq!((&record.content, record.proxied, &record.comment), (&tunnel.target(), true, &mark));
    }
    for (index, (hostname, ..)) in faults.iter().enumerate() {
        assert_eq!(sandbox.visit(hostname), origin(&format!("app-{index}")));
    }
    sandbox.check_conduct().await
}

#[tokio::test]
async fn a_record_is_repaired_and_one_that_cannot_be_deleted_is_not_forgotten() -> Result<()> {
    let sandbox = with_edge("").await?;
    let admin = sandbox.expose("admin", "hostname=admin.example.org access=staff").await?;
    sandbox.expose("shop", "").await?;
    sandbox.until_summary(EDGE, "2 ready").await?;
    let record = sandbox.cloudflare.state().record("shop.example.com")?;
    sandbox.cloudflare.edit_record(&record.id, |it| it.proxied = false)?;
    sandbox.look_again(EDGE).await?;
    assert_eq!(sandbox.cloudflare.state().record("shop.example.com")?, record);

    sandbox.cloudflare.add_token(API_TOKEN, &BUT_EXAMPLE_ORG);
    sandbox.delete(&admin).await?;
    let left = sandbox.until_condition(EDGE, "Ready=False/TokenRejected").await?;
    assert_mentions(&left, &["zone example.org", "Zone / DNS / Edit"]);
    assert_eq!(sandbox.application_domains(), ["admin.example.org"]);
    sandbox.cloudflare.add_token(API_TOKEN, &Right::ALL);
    sandbox.look_again(EDGE).await?;
    sandbox.until_condition(EDGE, "Ready=True").await?;
    assert_eq!((sandbox.record_names(), sandbox.application_domains()), (vec![record.name], vec![]));

    let zone = sandbox.cloudflare.remove_zone("example.com")?;
    sandbox.look_again(EDGE).await?;
    assert_mentions(&sandbox.until_event(EDGE, "ZoneGone").await?, &[&zone.id, "delete the tunnel's records there"]);
    sandbox.check_conduct().await
}

#[tokio::test]
async fn records_can_be_left_to_external_dns_or_to_the_user() -> Result<()> {
    let sandbox = with_edge("").await?;
    let shop = sandbox.expose("shop", "").await?;
    sandbox.expose("hidden", "dns-record=false").await?;
    let target = sandbox.until_summary(EDGE, "2 ready").await?["status"]["cnameTarget"].take();
    assert_eq!(sandbox.record_names(), ["shop.example.com"]);

    let change = r#"patch cloudflaretunnel edge -n net --type merge -p {"spec":{"dns":{"mode":"DNSEndpoint"}}}"#;
    assert_mentions(&sandbox.kubectl(change).await?.ok()?.stderr, &["this deletes the DNS records"]);
    sandbox.until_condition(EDGE, "DNSEndpointSynced=True").await?;
    sandbox.until_true("the records to go", || sandbox.record_names().is_empty()).await?;
    let proxied = json!([{"name": "external-dns.alpha.kubernetes.io/cloudflare-proxied", "value": "true"}]);
    let endpoint = json!({"dnsName": "shop.example.com", "recordType": "CNAME", "recordTTL": 1,
        "targets": [target], "providerSpecific": proxied});
    assert_eq!(sandbox.list("DNSEndpoint").await?[0]["spec"]["endpoints"], json!([endpoint]));

    // From here on it needs no right for any zone.
    sandbox.until_field(EDGE, "/status/zones", Value::Null).await?;
    sandbox.cloudflare.add_token(API_TOKEN, &[Right::Tunnel]);
    sandbox.edit(EDGE, "dns: {mode: Disabled}").await?;
    sandbox.look_again(EDGE).await?;
    assert_eq!(sandbox.list("DNSEndpoint").await?.len(), 0);
    sandbox.until_condition(EDGE, "Ready=True").await?;
    sandbox.until_ready(&shop).await?;
    let own =
        sandbox.cloudflare.add_record("CNAME", "shop.example.com", target.as_str().context("no target")?, None)?;
    assert_eq!(sandbox.visit("shop.example.com"), origin("shop"));
    sandbox.delete(EDGE).await?;
    sandbox.until_gone(EDGE).await?;
    assert_eq!(sandbox.cloudflare.state().records, [own]);
    sandbox.check_conduct().await
}

#[tokio::test]
async fn a_tenants_tunnel_holds_no_name_outside_its_own_zones() -> Result<()> {
    let mut sandbox = Sandbox::prepare(BINARY).await?;
    sandbox.operator.flag("default-policy", "same-namespace");
    sandbox.start_operator().await?;
    sandbox.put(API_SECRET, "", &format!("token: {API_TOKEN}")).await?;
    let routes = "{hostname: a.example.com, origin: 'a:80'}, {hostname: shop.example.net, origin: 'a:80'}";
    sandbox.put_tunnel(EDGE, &format!("dns: {{mode: Disabled}}, routes: [{routes}]")).await?;
    let tunnel = sandbox.until_summary(EDGE, "1 ready, 1 pending").await?;
    assert_eq!(tunnel["status"]["routes"][1]["reason"], "zone-not-found");

    sandbox.put("TowonelTunnel/towonel-system/common", "", "policy: [{namespaces: [web], hostnames: ['*']}]").await?;
    sandbox.put(SHOP, "tunnel=true hostname=shop.example.net", HTTPS).await?;
    sandbox.until_ready(SHOP).await
}
