//! Deleting a CloudflareTunnel.

use super::guards::*;
use super::site::*;

fn guarded_and_open(name: &str) -> String {
    format!(
        "routes: [{{hostname: {name}.example.com, origin: '{name}.web.svc:80', access: staff}},
                  {{hostname: {name}.example.org, origin: '{name}.web.svc:80'}}]"
    )
}

async fn delete(sandbox: &Sandbox, id: &str) -> Result<()> {
    sandbox.delete(id).await?;
    sandbox.until_gone(id).await
}

#[tokio::test]
async fn deletion_removes_all_that_is_ours_with_our_orphans_and_only_empties_a_tunnel_given_by_id() -> Result<()> {
    const LENT: &str = "CloudflareTunnel/net/lent";
    const GONE: &str = "CloudflareTunnel/net/gone";
    let sandbox = with_account().await?;
    let cloudflare = &sandbox.cloudflare;
    cloudflare.watch(rules_have_their_applications);
    ["edge", "lent"].into_iter().for_each(|name| cloudflare.watch(is_never_open(name)));
    let tunnel = |name| cloudflare.add_tunnel(name, ConfigSource::Cloudflare, Value::Null);
    let (lent, gone, dead, other) = (tunnel("lent")?, tunnel("gone")?, tunnel("dead")?, tunnel("other")?);
    let leave_traces_of = |it: &towonel_sandbox::cloudflare::Tunnel| {
        let (hostname, mark) = (format!("{}.example.org", it.name), format!("towonel-operator:{}", it.id));
        cloudflare.add_record("CNAME", &hostname, &it.target(), Some(&mark))?;
        cloudflare.add_application(&format!("{hostname} ({mark})"), &hostname, &[])
    };
    leave_traces_of(&other)?;
    cloudflare.add_record("CNAME", "by-hand.example.com", &dead.target(), None)?;
    cloudflare.add_application("By hand", "by-hand.example.com", &[])?;
    let foreign = cloudflare.state();
    leave_traces_of(&dead)?;
    cloudflare.delete_tunnel(&dead.id)?;
    sandbox.put_tunnel(EDGE, &guarded_and_open("edge")).await?;
    sandbox.put_tunnel(LENT, &format!("tunnelId: {}, {}", lent.id, guarded_and_open("lent"))).await?;
    sandbox.put_tunnel(GONE, &format!("tunnelId: {}, {}", gone.id, guarded_and_open("gone"))).await?;
    for id in [EDGE, LENT, GONE] {
        sandbox.until_summary(id, "2 ready").await?;
    }

    delete(&sandbox, EDGE).await?;
    assert_eq!(sorted(cloudflare.state().live_tunnels().map(|it| &it.name)), ["gone", "lent", "other"]);
    let left = ["by-hand.example.com", "gone.example.com", "lent.example.com", "other.example.org"];
    assert_eq!((sandbox.application_domains(), sandbox.record_names().len()), (left.map(String::from).into(), 6));
    assert_eq!(sandbox.visit("lent.example.org"), origin("lent"));

    delete(&sandbox, LENT).await?;
    let emptied = cloudflare.state().live_tunnels().find(|it| it.id == lent.id).map(|it| it.config.clone());
    assert_eq!(emptied, Some(json!({"ingress": [{"service": "http_status:404"}]})));

    cloudflare.delete_tunnel(&gone.id)?;
    sandbox.look_again(GONE).await?;
    sandbox.until_condition(GONE, "Ready=False/TunnelGone").await?;
    delete(&sandbox, GONE).await?;
    let state = cloudflare.state();
    assert_eq!((state.records, state.applications), (foreign.records, foreign.applications));
    assert_eq!((sandbox.list("Deployment").await?, sandbox.cloudflared.pods()), (vec![], vec![]));
    sandbox.check_conduct().await
}

#[tokio::test]
async fn retain_and_a_rebuilt_cluster_keep_the_tunnel_and_write_nothing() -> Result<()> {
    let spec = format!("deletionPolicy: Retain, {}", guarded_and_open("edge"));
    let sandbox = with_edge(&spec).await?;
    sandbox.expose("shop", "").await?;
    sandbox.until_summary(EDGE, "3 ready").await?;
    let writes = sandbox.cloudflare.writes();
    delete(&sandbox, EDGE).await?;
    assert_eq!(sandbox.visit("shop.example.com"), Visit::NoConnector);

    // A rebuilt cluster may get the tunnel before its sources.
    sandbox.delete(SHOP).await?;
    sandbox.put_tunnel(EDGE, &spec).await?;
    let pending = sandbox.until_condition(EDGE, "Ready=False/TakeoverPending").await?;
    assert_mentions(&pending, &[r#"would withdraw "shop.example.com";"#]);
    sandbox.expose("shop", "").await?;
    sandbox.until_summary(EDGE, "3 ready").await?;
    assert_eq!(
        [sandbox.visit("shop.example.com"), sandbox.visit("edge.example.com")],
        [origin("shop"), Visit::LoginPage]
    );
    assert_eq!(sandbox.cloudflare.writes(), writes);
    sandbox.check_conduct().await
}

#[tokio::test]
async fn a_token_that_fails_is_named_with_the_right_it_lacks_and_keeps_no_tunnel_from_being_deleted() -> Result<()> {
    use Right::*;
    let sandbox = with_account().await?;
    let id = |name: &str| format!("CloudflareTunnel/{name}/edge");
    let token = |name: &str| format!("the-token-of-{name}");
    let cases: [(_, &[Right]); 5] = [
        ("wrong", &[]),
        ("zoneless", &[Tunnel]),
        ("narrow", &[Tunnel, ZoneRead, DnsIn("example.com")]),
        ("revoked", &Right::ALL),
        ("leaving", &Right::ALL),
    ];
    for (name, rights) in cases {
        sandbox.cloudflare.add_token(&token(name), rights);
        sandbox.put(&format!("Secret/{name}/cloudflare"), "", &format!("token: {}", token(name))).await?;
        sandbox.put_tunnel(&id(name), &guarded_and_open(name)).await?;
    }
    for (name, right) in [("wrong", "Account / Cloudflare Tunnel / Edit"), ("zoneless", "Zone / Zone / Read")] {
        let refusal = sandbox.until_condition(&id(name), "Ready=False/TokenRejected").await?;
        assert_mentions(&refusal, &["Cloudflare refuses the API token", &format!("give it the right {right}")]);
    }
    let refusal = sandbox.until_condition(&id("narrow"), "Serving=False/NoRouteServed").await?;
    assert_mentions(&refusal, &["give it the right Account / Access: Apps and Policies / Edit"]);
    sandbox.until_summary(&id("revoked"), "2 ready").await?;
    sandbox.until_summary(&id("leaving"), "2 ready").await?;

    sandbox.cloudflare.remove_token(&token("revoked"));
    sandbox.delete("Secret/leaving/cloudflare").await?;
    for (name, _) in cases {
        sandbox.delete(&id(name)).await?;
    }
    let refusal = sandbox.until_condition(&id("revoked"), "Ready=False/TokenRejected").await?;
    assert_mentions(&refusal, &["set spec.deletionPolicy to Retain"]);
    assert_eq!(sandbox.visit("revoked.example.org"), Visit::NoConnector);
    sandbox.delete("Namespace/revoked").await?;
    for (name, _) in cases {
        sandbox.until_gone(&id(name)).await?;
    }
    assert_eq!(sandbox.cloudflare.state().tunnel()?.name, "revoked.edge");
    assert_eq!(sandbox.record_names(), ["revoked.example.com", "revoked.example.org"]);
    assert_mentions(&sandbox.operator.log(), &["its applications at Cloudflare yourself"]);
    assert!(!(sandbox.operator.log() + &json!(sandbox.list("Event").await?).to_string()).contains(&token("")));
    sandbox.check_conduct().await
}
