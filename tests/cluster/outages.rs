//! The hub, the API server or the way to them fails, and the tunnel ends up as if they had not.

use std::time::Duration;

use crate::faults::*;
use crate::support::*;

const HUB_FAULTS: [Fault; 9] = [
    Fault::Disconnect,
    Fault::Delay(Duration::from_secs(2)),
    Fault::RateLimited(1),
    Fault::Status(500),
    Fault::Status(401),
    Fault::Html(502),
    // What a reverse proxy says while the hub behind it restarts.
    Fault::Html(404),
    // A captive portal or a login page.
    Fault::Html(200),
    Fault::CutOff,
];

fn at_every_call<'a>(calls: impl IntoIterator<Item = &'a String>) -> Vec<Disturbance> {
    calls.into_iter().flat_map(|call| HUB_FAULTS.map(|fault| Disturbance::Hub(call.clone(), fault))).collect()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn sweep_of_hub_faults_from_creation_to_deletion() -> Result<()> {
    sweep(FRESH_LIFE, |step| at_every_call(&step.hub_calls)).await
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn sweep_of_hub_faults_through_a_takeover() -> Result<()> {
    sweep(INHERITED_LIFE, |step| at_every_call(&step.hub_calls)).await
}

fn lasting(_: &Undisturbed) -> Vec<Disturbance> {
    vec![Disturbance::HubDown(Fault::Status(401)), Disturbance::HubDown(Fault::Status(503)), Disturbance::StuckRollout]
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn sweep_of_lasting_faults_from_creation_to_deletion() -> Result<()> {
    sweep(FRESH_LIFE, lasting).await
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn sweep_of_lasting_faults_through_a_takeover() -> Result<()> {
    sweep(INHERITED_LIFE, lasting).await
}

#[tokio::test]
async fn the_api_server_restarts_in_the_middle_of_a_change() -> Result<()> {
    const NEW_PORT: Route = Route::Tcp("mail", 10_000);
    let cluster = Cluster::private(BINARY, Crds::ALL).await?;
    let mut site = Site::new(&cluster, "site").await?;
    site.inherit(&INHERITED).await?;
    site.sandbox.operator.start().await?;
    site.settle(&INHERITED).await?;

    // The port is reserved while there is nowhere to record it.
    site.hub.fail_times("POST /v1/tenants/*/ports", Fault::Delay(Duration::from_secs(2)), 1);
    site.add(NEW_PORT, "").await?;
    site.until_true("the request for a port", || !site.hub.writes().is_empty()).await?;
    cluster.stop_api_server().await?;
    site.until_true("a failed pass", || site.operator.log().contains("the pass failed")).await?;
    site.visit(&INHERITED).await?;
    cluster.start_api_server().await?;

    site.settle(&[&INHERITED[..], &[NEW_PORT]].concat()).await?;
    site.kept(&INHERITED, 0)?;
    site.finish().await
}

#[tokio::test]
async fn changes_are_found_after_their_events_were_dropped_and_the_watches_expired() -> Result<()> {
    let cluster = Cluster::pooled(BINARY).await?;
    let site = Site::serving(&cluster, &[SHOP_ROUTE, BLOG, GIT, GAME]).await?;
    let written = site.proxy.writes().len();
    site.proxy.drop_events();
    site.delete(&site.source(BLOG)).await?;
    site.annotate(&site.source(GAME), "tunnel=false").await?;
    site.add(MAIL, "").await?;
    site.proxy.restore();

    site.settle(&[SHOP_ROUTE, GIT, MAIL]).await?;
    assert_mentions(&site.operator.log(), &["too old resource version"]);
    site.until_true("a new list of a quiet kind too", || site.proxy.has_listed("ingressclasses")).await?;
    site.kept(&[SHOP_ROUTE, GIT], written)?;
    site.finish().await
}

#[tokio::test]
async fn a_kind_that_cannot_be_listed_again_holds_up_no_withdrawal_for_long() -> Result<()> {
    let cluster = Cluster::pooled(BINARY).await?;
    let site = Site::serving(&cluster, &[SHOP_ROUTE, BLOG]).await?;
    site.proxy.drop_events();
    site.delete(&site.source(BLOG)).await?;
    site.proxy.delay_lists("gateways", Duration::MAX);
    site.proxy.restore();

    site.settle(&[SHOP_ROUTE]).await?;
    assert_mentions(&site.operator.log(), &["planning with what was last seen of them", r#"[\"Gateway\"]"#]);
    site.finish().await
}

#[tokio::test]
async fn what_was_deleted_while_the_operator_was_down_is_withdrawn_or_made_again() -> Result<()> {
    const KEPT: [Route; 2] = [SHOP_ROUTE, GIT];
    let cluster = Cluster::pooled(BINARY).await?;
    let mut site = Site::serving(&cluster, &KEPT).await?;
    let (undisturbed, agent) = (site.settle(&KEPT).await?, site.generated_name());
    for route in [BLOG, GAME] {
        site.add(route, "").await?;
    }
    site.settle(&[SHOP_ROUTE, GIT, BLOG, GAME]).await?;

    let sources = vec![site.source(BLOG), site.source(GAME), site.id("DNSEndpoint", "towonel.site.edge")];
    let workload = vec![site.id("Deployment", &agent), site.id("Secret", &format!("{agent}-token"))];
    for deleted in [sources, workload, vec![site.id("TowonelAgent", &agent)]] {
        site.kill().await?;
        for id in &deleted {
            site.delete(id).await?;
        }
        site.sandbox.operator.start().await?;
        site.settle_like(&KEPT, Some(&undisturbed)).await.with_context(|| format!("without {deleted:?}"))?;
    }
    assert_eq!(site.hub.requests("POST /v1/invites").len(), 1);
    site.finish().await
}

#[tokio::test]
async fn a_leader_cut_off_from_the_api_server_undoes_nothing_that_its_successor_did() -> Result<()> {
    const ALL: [Route; 4] = [SHOP_ROUTE, GIT, BLOG, MAIL];
    let cluster = Cluster::pooled(BINARY).await?;
    let mut site = Site::new(&cluster, "site").await?;
    site.sandbox.operator.flag("leader-elect", true);
    site.create(&ALL[..2]).await?;
    site.settle(&ALL[..2]).await?;
    let (mut first, first_link) = site.swap_replica().await?;
    site.sandbox.operator.start().await?;

    first_link.cut();
    let written = first_link.writes().len();
    site.add(BLOG, "").await?;
    site.add(MAIL, "").await?;
    let state = site.settle(&ALL).await?;
    assert_eq!(first.metric("leader", &[]).await?, 0.0);

    // It leads again, with a view that is older than its successor's work.
    first_link.drop_events();
    site.sandbox.operator.stop().await?;
    site.until_true("a second term", || first.log().matches(r#""leading""#).count() == 2).await?;
    let passes = async || first.metric("passes_total", &[]).await;
    let before = passes().await?;
    site.until("a pass on that view", async || (passes().await? > before).then_some(()).context("none")).await?;
    // It hears of the new sources before it hears that their tunnel serves them.
    first_link.delay_lists("towoneltunnels", Duration::from_secs(3));
    first_link.restore();
    site.until_true("a fresh view", || first_link.has_listed("towoneltunnels")).await?;

    site.sandbox.operator.start().await?;
    let calls: Vec<_> = first_link.writes().split_off(written).into_iter().map(|sent| sent.call).collect();
    assert_eq!(calls, [""; 0]);
    find_no_secret(&site, &[&first.log(), &first.metrics().await?])?;
    first.stop().await?;
    site.settle_like(&ALL, Some(&state)).await?;
    site.kept(&ALL[..2], 0)?;
    site.finish().await
}

#[tokio::test]
async fn a_binding_that_the_hub_refuses_takes_no_working_route_with_it() -> Result<()> {
    const KEPT: [Route; 3] = [SHOP_ROUTE, GIT, GAME];
    let cluster = Cluster::pooled(BINARY).await?;
    let mut site = Site::serving(&cluster, &KEPT).await?;
    let (undisturbed, written) = (site.settle(&KEPT).await?, site.proxy.writes().len());
    let deployment = site.id("Deployment", &site.generated_name());
    site.hub.configure(|hub| hub.refused_bindings = [10_001].into());
    site.add(MAIL, "").await?;
    site.until_object(&deployment, "to list the port", |it| it["spec"].to_string().contains("mail")).await?;
    site.kill().await?;
    site.miss_deadline(&deployment).await?;
    site.sandbox.operator.start().await?;

    site.until_status(&site.source(MAIL), "port-not-bound").await?;
    site.visit(&KEPT).await?;
    site.delete(&site.source(MAIL)).await?;
    site.settle_like(&KEPT, Some(&undisturbed)).await?;
    site.kept(&KEPT, written)?;
    site.finish().await
}

#[tokio::test]
async fn a_namespace_that_is_deleted_with_its_key_frees_its_invite_and_goes() -> Result<()> {
    let cluster = Cluster::pooled(BINARY).await?;
    let mut site = Site::new(&cluster, "site").await?;
    site.sandbox.operator.env.remove("TOWONEL_API_KEY");
    site.put(&site.id("Secret", "key"), "", &format!("token: {API_KEY}")).await?;
    site.create(&[SHOP_ROUTE, GIT]).await?;
    site.edit(&site.tunnel(), "apiKeySecretRef: {name: key, key: token}").await?;
    site.settle(&[SHOP_ROUTE, GIT]).await?;

    site.delete("Namespace/site").await?;
    site.until_gone("Namespace/site").await?;
    // The pods went with the namespace, so none was left to delete the binding.
    site.hub.reload();
    site.settle(&[]).await?;
    site.finish().await
}
