//! Taking a tunnel over from the Go operator.

use towonel_sandbox::documents;

use crate::faults::*;
use crate::support::*;

const WITH_OWN: [Route; 5] = [SHOP_ROUTE, WIKI, INHERITED_GIT, GAME, OWN];

pub async fn inherited(cluster: &Cluster, routes: &[Route]) -> Result<Site> {
    let site = Site::new(cluster, "site").await?;
    site.inherit(routes).await?;
    Ok(site)
}

async fn plan_of_cluster(site: &Site) -> Result<Output> {
    site.command(&["plan", "--cluster"]).await
}

fn source_managers(agent: &Value) -> usize {
    agent["metadata"]["managedFields"].to_string().matches("towonel-src:").count()
}

/// What a takeover may not change: each object's identity, and the token.
async fn identities(site: &Site, agent: &str) -> Result<Vec<Value>> {
    let mut found = Vec::new();
    for id in [
        site.id("TowonelAgent", agent),
        site.id("Deployment", agent),
        site.id("ServiceAccount", agent),
        site.id("Secret", &format!("{agent}-token")),
        site.id("Secret", "edge-token"),
        site.id("DNSEndpoint", "towonel.site.edge"),
    ] {
        let it = site.get(&id).await?;
        let spec = &it["spec"];
        found.push(json!([it["metadata"]["uid"], it["data"], spec["replicas"], spec["selector"], spec["endpoints"]]));
    }
    Ok(found)
}

/// Takes over, and checks that nothing but one rollout came of it.
pub async fn take_over(site: &mut Site, agent: &str, routes: &[Route]) -> Result<()> {
    let before = (identities(site, agent).await?, site.hub.invites(), site.hub.reservations());
    site.sandbox.operator.start().await?;
    site.settle(routes).await?;
    assert_eq!(site.hub.writes(), [""; 0]);
    assert!(before == (identities(site, agent).await?, site.hub.invites(), site.hub.reservations()));
    assert_eq!(site.rollouts(&site.id("Deployment", agent)).await?, 2);
    assert_eq!(source_managers(&site.get(&site.id("TowonelAgent", agent)).await?), 0);
    assert!(site.get(&site.id("Secret", "edge-token")).await?["metadata"]["ownerReferences"].is_null());
    site.kept(routes, 0)
}

#[tokio::test]
async fn the_default_agent_is_taken_over_with_one_rollout_and_no_write_to_the_hub() -> Result<()> {
    let cluster = Cluster::pooled(BINARY).await?;
    let mut site = inherited(&cluster, &INHERITED).await?;
    let agent = site.generated_name();
    assert_eq!(source_managers(&site.get(&site.id("TowonelAgent", &agent)).await?), 4);
    let preview = plan_of_cluster(&site).await?.ok()?;
    assert_mentions(&preview.stdout, &["shop.example.com", "wiki.example.com", "10007", "27015"]);
    assert!(!preview.to_string().contains("takeover-pending"), "{preview}");

    take_over(&mut site, &agent, &INHERITED).await?;
    site.delete(&site.source(WIKI)).await?;
    site.annotate(&site.source(INHERITED_GIT), "tunnel=false").await?;
    site.settle(&[SHOP_ROUTE, GAME]).await?;
    site.finish().await
}

#[tokio::test]
async fn a_hand_written_agent_gives_up_only_the_entries_that_sources_put_there() -> Result<()> {
    let cluster = Cluster::pooled(BINARY).await?;
    let mut site = inherited(&cluster, &WITH_OWN).await?;
    take_over(&mut site, "own", &WITH_OWN).await?;
    let spec = site.get(&site.source(OWN)).await?["spec"].take();
    assert_eq!(
        spec["services"].as_array().map(|entries| (entries.len(), &entries[0]["hostname"])),
        Some((1, &json!("own.example.com")))
    );
    assert!(spec["tcp"].is_null() && spec["udp"].is_null(), "{spec}");
    assert_eq!(site.list("TowonelAgent").await?.len(), 1);

    site.delete(&site.source(SHOP_ROUTE)).await?;
    site.delete(&site.source(GAME)).await?;
    site.settle(&[WIKI, INHERITED_GIT, OWN]).await?;
    site.finish().await
}

#[tokio::test]
async fn a_takeover_that_would_change_what_is_public_waits_and_lists_the_difference() -> Result<()> {
    let cluster = Cluster::pooled(BINARY).await?;
    let mut site = inherited(&cluster, &INHERITED).await?;
    // The Go operator misses a deletion while it is down, reads only this key's presence, and ignores a new pin.
    site.delete(&site.source(SHOP_ROUTE)).await?;
    site.annotate(&site.source(INHERITED_GIT), "git.tcp=false").await?;
    site.annotate(&site.source(GAME), "game.public-port=27016").await?;
    site.add(BLOG, "").await?;
    let difference = ["add blog.example.com, udp/27016", "withdraw shop.example.com, tcp/10007, udp/27015"];
    assert_mentions(&plan_of_cluster(&site).await?.to_string(), &difference);

    site.sandbox.operator.start().await?;
    assert_mentions(&site.until_condition(&site.tunnel(), "Ready=False/TakeoverPending").await?, &difference);
    site.until_status(&site.source(WIKI), "takeover-pending").await?;
    site.annotate(&site.source(GAME), "game.public-port=27015").await?;
    let is_shorter = |it: &Value| it["status"].to_string().contains("add blog.example.com, and");
    site.until_object(&site.tunnel(), "to list less", is_shorter).await?;
    for sent in site.proxy.writes() {
        let only_tells = ["/edge/status", "/events", "/services/", "/httproutes/"].map(|it| sent.call.contains(it));
        assert!(only_tells.contains(&true), "it wrote {}", sent.call);
    }
    site.visit(&INHERITED).await?;

    site.annotate(&site.tunnel(), "takeover=accept").await?;
    site.settle(&[WIKI, GAME, BLOG]).await?;
    site.kept(&[WIKI, GAME], 0)?;
    site.finish().await
}

#[tokio::test]
async fn a_first_rollout_that_stalls_leaves_the_inherited_ports_in_place() -> Result<()> {
    let cluster = Cluster::pooled(BINARY).await?;
    let mut site = inherited(&cluster, &INHERITED).await?;
    let deployment = site.id("Deployment", &site.generated_name());
    site.kubelet.hold(true);
    site.sandbox.operator.start().await?;
    site.until_field(&deployment, "/status/replicas", json!(3)).await?;
    site.miss_deadline(&deployment).await?;
    site.until_condition(&site.tunnel(), "AgentsAvailable=False/AgentUnavailable").await?;
    site.visit(&INHERITED).await?;

    site.kubelet.hold(false);
    site.settle(&INHERITED).await?;
    site.kept(&INHERITED, 0)?;
    site.finish().await
}

#[tokio::test]
async fn under_the_go_operators_crds_nothing_is_touched_until_they_are_upgraded() -> Result<()> {
    let cluster = Cluster::private(BINARY, &[Crds::GatewayApi, Crds::ExternalDns, Crds::Operator]).await?;
    let printed = Output::from(tokio::process::Command::new(BINARY).arg("crds").output().await?).ok()?;
    let mut crd = documents(&printed.stdout)?;
    crd.retain(|crd| crd["spec"]["names"]["kind"] == "TowonelTunnel");
    let schema = &mut crd[0]["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"];
    for (part, ours) in [
        ("spec", &["policy", "defaultAgent"][..]),
        ("status", &["routes", "summary", "observedReissue", "agents", "withdrawing"]),
    ] {
        let fields = schema[part]["properties"].as_object_mut().context("no properties")?;
        fields.retain(|field, _| !ours.contains(&field.as_str()));
    }
    cluster.apply_object(&crd[0]).await?;
    let mut site = inherited(&cluster, &INHERITED).await?;
    let agent = site.generated_name();

    site.sandbox.operator.start().await?;
    assert_mentions(&site.until_condition(&site.tunnel(), "Ready=False/OutdatedCRD").await?, &["crds"]);
    assert_eq!(source_managers(&site.get(&site.id("TowonelAgent", &agent)).await?), 4);
    assert_eq!(site.rollouts(&site.id("Deployment", &agent)).await?, 1);

    site.kill().await?;
    cluster.install(Crds::Operator).await?;
    take_over(&mut site, &agent, &INHERITED).await?;
    site.finish().await
}

#[tokio::test]
async fn a_setting_that_was_patched_onto_a_sources_entry_makes_the_takeover_wait() -> Result<()> {
    for routes in [&INHERITED[..], &WITH_OWN] {
        let cluster = Cluster::pooled(BINARY).await?;
        let mut site = inherited(&cluster, routes).await?;
        let agent =
            if routes.contains(&OWN) { site.source(OWN) } else { site.id("TowonelAgent", &site.generated_name()) };
        let mut entries = site.get(&agent).await?["spec"]["services"].take();
        let shop = entries.as_array_mut().into_iter().flatten().find(|entry| entry["hostname"] == "shop.example.com");
        shop.context("the agent has no shop")?["proxyProtocol"] = json!("none");
        site.patch(&agent, json!({"spec": {"services": entries}})).await?;

        let told = ["drop proxyProtocol none of shop.example.com", "proxy-protocol: none on Service/site/shop"];
        assert_mentions(&plan_of_cluster(&site).await?.to_string(), &told);
        site.sandbox.operator.start().await?;
        assert_mentions(&site.until_condition(&site.tunnel(), "Ready=False/TakeoverPending").await?, &told);

        site.annotate(&site.source(SHOP_ROUTE), "proxy-protocol=none").await?;
        site.settle(routes).await?;
        assert_eq!(site.https("shop.example.com").await?, "shop.site.svc:443 got shop.example.com");
        site.finish().await?;
    }
    Ok(())
}

#[tokio::test]
async fn all_the_managers_of_an_agent_are_released_in_one_write() -> Result<()> {
    let cluster = Cluster::pooled(BINARY).await?;
    let mut site = inherited(&cluster, &WITH_OWN).await?;
    take_over(&mut site, "own", &WITH_OWN).await?;
    assert_eq!(site.proxy.writes().iter().filter(|sent| sent.call.ends_with("/towonelagents/own")).count(), 1);
    site.finish().await
}

#[tokio::test]
async fn doctor_takes_neither_the_go_operators_lease_nor_its_status_for_ours() -> Result<()> {
    let cluster = Cluster::pooled(BINARY).await?;
    let site = inherited(&cluster, &[SHOP_ROUTE]).await?;
    for object in crate::chart::render(json!({})).await? {
        if object["kind"] == "ValidatingWebhookConfiguration" {
            site.apply_object(&object).await?;
        }
    }
    let now = k8s_openapi::jiff::Timestamp::now();
    let just_upgraded = format!(
        "{{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {{namespace: towonel-system, name: towonel-operator.towonel.io}},
          spec: {{holderIdentity: stopped-pod_7c9e6679-7425-40de-944b-e07fc1f90ae7, renewTime: '{now:.6}'}}}}
---
{{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4,
  metadata: {{namespace: towonel-system, name: ours, labels: {{kubernetes.io/service-name: towonel-operator}}}},
  endpoints: [{{addresses: [192.0.2.1], targetRef: {{kind: Pod, name: new-pod}}}}]}}"
    );
    site.apply(&just_upgraded).await?;
    let diagnosis = site.command(&["doctor"]).await?.stdout;
    let lease = "FAIL  leader: stopped-pod_7c9e6679-7425-40de-944b-e07fc1f90ae7 holds the Lease";
    assert_mentions(&diagnosis, &[lease, "FAIL  TowonelTunnel/site/edge: its status is an earlier operator's"]);
    Ok(())
}
