//! The handoff to external-dns, and where the edges are.

use crate::support::*;

pub const ENDPOINT: &str = "DNSEndpoint/net/towonel.net.edge";
const DNS_ON: &str = "dns: {mode: DNSEndpoint, cnameTarget: edge.example.net}";

async fn until_records(sandbox: &Sandbox, id: &str, names: &[&str]) -> Result<Value> {
    let holds = |object: &Value| {
        let records = object["spec"]["endpoints"].as_array().into_iter().flatten();
        records.map(|record| record["dnsName"].as_str()).eq(names.iter().copied().map(Some))
    };
    sandbox.until_object(id, &format!("to hold {names:?}"), holds).await
}

#[tokio::test]
async fn only_names_that_the_hub_confirmed_are_published() -> Result<()> {
    let mut sandbox = Sandbox::prepare(BINARY).await?;
    sandbox.operator.flag("dns-edge-target", "ca=edge-ca.example.net.");
    sandbox.start_operator().await?;
    sandbox.hub.add_invite(STRANGER_KEY, "theirs", &["taken.example.com"])?;
    let dns = "defaultTTL: 60, labels: {dns: public}, annotations: {note: mine}, providerSpecific: [{name: proxied, value: 'false'}]";
    sandbox.put(TUNNEL, "", &format!("region: ca, dns: {{{dns}}}")).await?;
    for (name, keys) in
        [("shop", ""), ("taken", ""), ("hidden", "dns-record=false"), ("wild", "hostname=*.example.org")]
    {
        sandbox.offer(name, keys).await?;
    }
    sandbox.until_invite_holds(&["*.example.org", "hidden.example.com", "shop.example.com"]).await?;

    // With the handoff off, status still says which records to make by hand.
    let record = yaml("hostname: shop.example.com, type: CNAME, target: edge-ca.example.net");
    sandbox.until_field(TUNNEL, "/status/dnsRecords", json!([record])).await?;
    assert_eq!(sandbox.find(ENDPOINT).await?, None);

    sandbox.edit(TUNNEL, "dns: {mode: DNSEndpoint}").await?;
    let endpoint = until_records(&sandbox, ENDPOINT, &["shop.example.com"]).await?;
    let record = "dnsName: shop.example.com, recordType: CNAME, recordTTL: 60, targets: [edge-ca.example.net],
        providerSpecific: [{name: proxied, value: 'false'}]";
    assert_eq!(endpoint["spec"]["endpoints"][0], yaml(record));
    assert_eq!(endpoint["metadata"]["labels"]["dns"], "public");
    assert_eq!(endpoint["metadata"]["annotations"]["note"], "mine");

    sandbox.edit(TUNNEL, "dns: {includeWildcards: true, cnameTarget: own.example.net.}").await?;
    let endpoint = until_records(&sandbox, ENDPOINT, &["*.example.org", "shop.example.com"]).await?;
    assert_eq!(endpoint["spec"]["endpoints"][0]["targets"], json!(["own.example.net"]));

    sandbox.delete("Service/web/wild").await?;
    sandbox.annotate(SHOP, "dns-record=false").await?;
    sandbox.until_gone(ENDPOINT).await?;
    sandbox.until_condition(TUNNEL, "DNSEndpointSynced=True").await.map(drop)
}

#[tokio::test]
async fn records_outlast_a_hub_error_but_not_the_invite() -> Result<()> {
    let mut sandbox = with_tunnel(DNS_ON).await?;
    sandbox.publish("shop", "").await?;
    sandbox.publish("blog", "").await?;
    until_records(&sandbox, ENDPOINT, &["blog.example.com", "shop.example.com"]).await?;

    // This 404 is about the hostname, not about the invite.
    sandbox.hub.fail_times("DELETE /v1/invites/*/hostnames/*", Fault::Status(404), 1);
    sandbox.delete("Service/web/blog").await?;
    let made = until_records(&sandbox, ENDPOINT, &["shop.example.com"]).await?;

    sandbox.hub.fail("*", Fault::Status(500));
    sandbox.operator.restart().await?;
    sandbox.until_condition(TUNNEL, "Ready=False/APIError").await?;
    let kept = until_records(&sandbox, ENDPOINT, &["shop.example.com"]).await?;
    assert_eq!(kept["metadata"]["uid"], made["metadata"]["uid"]);

    sandbox.hub.edit_invite(&sandbox.hub.invite()?.id, |invite| invite.status = "revoked")?;
    sandbox.hub.heal();
    sandbox.until_gone(ENDPOINT).await?;
    sandbox.until_condition(TUNNEL, "DNSEndpointSynced=False/InviteRevoked").await.map(drop)
}

#[tokio::test]
async fn tunnels_that_share_a_dns_namespace_keep_to_their_own_objects() -> Result<()> {
    const OURS: &str = "DNSEndpoint/dns/towonel.net.edge";
    const NEIGHBOURS: &str = "DNSEndpoint/dns/towonel.net.other";
    let spec = |name| {
        format!(
            "extraHostnames: [{name}.example.com], dns: {{mode: DNSEndpoint, namespace: dns, cnameTarget: edge.example.net}}"
        )
    };
    let sandbox = with_tunnel(&spec("edge")).await?;
    assert_mentions(&sandbox.until_condition(TUNNEL, "DNSEndpointSynced=False/APIError").await?, &["dns", "not found"]);
    sandbox.until_condition(TUNNEL, "Ready=True").await?;

    sandbox.create_namespace("dns").await?;
    sandbox.put("TowonelTunnel/net/other", "", &spec("other")).await?;
    until_records(&sandbox, OURS, &["edge.example.com"]).await?;
    let neighbours = until_records(&sandbox, NEIGHBOURS, &["other.example.com"]).await?;

    sandbox.edit(TUNNEL, "dns: {namespace: null}").await?;
    sandbox.until_exists(ENDPOINT).await?;
    sandbox.until_gone(OURS).await?;
    sandbox.edit(TUNNEL, "dns: {cnameTarget: null}").await?;
    assert_mentions(&sandbox.until_condition(TUNNEL, "DNSEndpointSynced=False/NoEdgeTarget").await?, &["cnameTarget"]);
    sandbox.until_gone(ENDPOINT).await?;

    let record = "{dnsName: mine.example.com, recordType: A, targets: [192.0.2.1]}";
    let metadata = "{name: towonel.net.edge, namespace: net}";
    let kind = "apiVersion: externaldns.k8s.io/v1alpha1, kind: DNSEndpoint";
    sandbox.apply(&format!("{{{kind}, metadata: {metadata}, spec: {{endpoints: [{record}]}}}}")).await?;
    sandbox.edit(TUNNEL, DNS_ON).await?;
    sandbox.until_condition(TUNNEL, "DNSEndpointSynced=False/ForeignObject").await?;

    sandbox.edit(TUNNEL, "dns: {mode: Disabled, namespace: dns}").await?;
    sandbox
        .until_object(TUNNEL, "to drop its DNS condition", |it| !it["status"].to_string().contains("DNSEndpointSynced"))
        .await?;
    until_records(&sandbox, ENDPOINT, &["mine.example.com"]).await?;
    assert_eq!(sandbox.get(NEIGHBOURS).await?["metadata"]["uid"], neighbours["metadata"]["uid"]);
    Ok(())
}

#[tokio::test]
async fn status_lists_each_regions_edges_and_names_a_region_without_one() -> Result<()> {
    let sandbox = with_tunnel("failoverRegions: [CA], extraHostnames: [a.example.com]").await?;
    let regions = [
        yaml("region: EU, role: primary, addresses: [203.0.113.7]"),
        yaml("region: CA, role: secondary, addresses: [203.0.113.8]"),
    ];
    sandbox.until_field(TUNNEL, "/status/regionEndpoints", json!(regions)).await?;
    sandbox.until_condition(TUNNEL, "RegionEndpointsAvailable=True").await?;

    sandbox.put("TowonelTunnel/net/moon", "", "region: moon, extraHostnames: [b.example.com]").await?;
    let message = sandbox.until_condition("TowonelTunnel/net/moon", "RegionEndpointsAvailable=False").await?;
    assert_mentions(&message.to_lowercase(), &["no edge", "moon"]);

    sandbox.hub.fail("GET /v1/invites/*/status", Fault::NoRoute);
    sandbox.put("TowonelTunnel/net/old", "", "extraHostnames: [c.example.com]").await?;
    sandbox.until_condition("TowonelTunnel/net/old", "RegionEndpointsAvailable=False/Unavailable").await?;
    sandbox.until_condition("TowonelTunnel/net/old", "Ready=True").await.map(drop)
}

#[tokio::test]
async fn a_bad_label_that_got_past_admission_stops_only_the_handoff() -> Result<()> {
    let mut sandbox = Sandbox::prepare(BINARY).await?;
    sandbox.put(TUNNEL, "", "dns: {mode: DNSEndpoint, cnameTarget: edge.example.net, labels: {'bad key': a}}").await?;
    sandbox.start_operator().await?;
    sandbox.publish("shop", "").await?;
    assert_mentions(&sandbox.until_condition(TUNNEL, "DNSEndpointSynced=False/InvalidConfig").await?, &["bad key"]);
    assert_eq!(sandbox.find(ENDPOINT).await?, None);
    Ok(())
}
