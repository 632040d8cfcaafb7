//! Pages, batches and the rate limit.

use super::site::*;

fn routes(prefix: &str, count: usize, more: &str) -> String {
    let route = |number| format!("{{hostname: {prefix}-{number}.example.com, origin: 'app.web.svc:80', {more}}}");
    Vec::from_iter((0..count).map(route)).join(", ")
}

#[tokio::test]
async fn long_lists_are_read_to_their_end_and_records_go_in_batches() -> Result<()> {
    let sandbox = with_account().await?;
    let cloudflare = &sandbox.cloudflare;
    cloudflare.configure(|it| it.page_size = Some(20));
    for number in 0..21 {
        cloudflare.add_zone(&format!("zone-{number}.example"));
        cloudflare.add_policy(&format!("policy-{number}"), Decision::Allow);
    }
    let last_zone = "{hostname: zone-20.example, origin: 'app.web.svc:80'}";
    let all = [&routes("open", 230, ""), &routes("guarded", 21, "access: policy-20"), last_zone].join(", ");
    sandbox.put_tunnel(EDGE, &format!("routes: [{all}]")).await?;
    sandbox.until_summary(EDGE, "252 ready").await?;
    let mut sizes =
        Vec::from_iter(cloudflare.requests(BATCH).iter().flat_map(|it| it.body["posts"].as_array().map(Vec::len)));
    sizes.sort();
    assert_eq!((sizes, cloudflare.requests(PUT_CONFIG).len()), (vec![1, 51, 200], 1));

    let writes = cloudflare.writes();
    sandbox.look_again(EDGE).await?;
    assert_eq!(cloudflare.writes(), writes);
    sandbox.delete(EDGE).await?;
    sandbox.until_gone(EDGE).await?;
    assert_eq!((sandbox.record_names(), sandbox.application_domains()), (vec![], vec![]));
    sandbox.check_conduct().await
}

#[tokio::test]
async fn tunnels_together_stay_within_the_rate_limit_and_a_429_is_honoured() -> Result<()> {
    let sandbox = with_account().await?;
    let cloudflare = &sandbox.cloudflare;
    cloudflare.configure(|it| (it.quota, it.window) = (230, 4 * SECOND));
    let ids = ["a", "b", "c"].map(|name| (name, format!("CloudflareTunnel/net/{name}")));
    for (name, id) in &ids {
        sandbox.put_tunnel(id, &format!("routes: [{}]", routes(name, 12, "access: staff"))).await?;
    }
    for (_, id) in &ids {
        sandbox.until_summary(id, "12 ready").await?;
    }
    // Each tunnel may have one call under way when the reserve is reached.
    let (calls, most) = (cloudflare.requests("*"), 30 + ids.len());
    assert!(calls.len() > 2 * most && calls.iter().all(|it| it.status != Some(429)), "{calls:#?}");
    let took = calls[calls.len() - 1].at - calls[0].at;
    assert!(took >= 7 * SECOND, "{} calls in {took:?}", calls.len());
    assert_ne!(sandbox.operator.metric("passes_total", &[r#"outcome="rate_limited""#]).await?, 0.0);

    cloudflare.configure(|it| it.quota = 1200);
    cloudflare.fail_times(PUT_CONFIG, Fault::RateLimited(3), 1);
    sandbox.edit(&ids[0].1, &format!("routes: [{}]", routes("a", 13, "access: staff"))).await?;
    let waiting = sandbox.until_condition(&ids[0].1, "Ready=False/RateLimited").await?;
    assert_mentions(&waiting, &["Cloudflare's rate limit"]);
    sandbox.look_again(&ids[1].1).await?;
    sandbox.until_summary(&ids[0].1, "13 ready").await?;
    let calls = cloudflare.requests("*");
    let refused = calls.iter().position(|it| it.status == Some(429)).context("no call was refused")?;
    let pause = calls[refused + 1].at - calls[refused].at;
    assert!(pause >= 3 * SECOND, "{pause:?}");
    sandbox.check_conduct().await
}
