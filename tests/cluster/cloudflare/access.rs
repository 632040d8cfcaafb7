//! `towonel.io/access` fails closed.

use super::guards::*;
use super::site::*;

const CLOSED: Visit = Visit::Status(403);

fn logged_in(sandbox: &Sandbox, name: &str) -> Visit {
    sandbox.cloudflare.visit(&format!("{name}.example.com"), "/", true)
}

#[tokio::test]
async fn a_name_whose_guard_cannot_be_made_is_closed_and_no_wildcard_serves_it() -> Result<()> {
    let mut sandbox = with_account().await?;
    sandbox.cloudflare.watch(rules_have_their_applications);
    sandbox.cloudflare.watch(is_never_open("admin"));
    let foreign = sandbox.cloudflare.add_application("Wiki", "wiki.example.com", &[])?;
    let admin = sandbox.expose("admin", "access=admins").await?;
    let wiki = sandbox.expose("wiki", "access=staff").await?;
    let vault = sandbox.expose("vault", "hostname=vault.example.org access=admins").await?;
    sandbox.put_tunnel(EDGE, &format!("default: true, {WILDCARD}")).await?;
    sandbox.put_tunnel("CloudflareTunnel/net/other", &WILDCARD.replace(".com", ".org")).await?;

    let status = sandbox.until_status(&admin, "access-failed").await?;
    assert_mentions(&status, &[r#"the account has no reusable Access policy "admins""#]);
    let status = sandbox.until_status(&wiki, "access-failed").await?;
    assert_mentions(&status, &[r#"application "Wiki" has wiki.example.com, and is not this tunnel's"#]);
    sandbox.until_visit("other.example.com", origin("rest")).await?;
    assert_eq!([logged_in(&sandbox, "admin"), logged_in(&sandbox, "wiki")], [CLOSED; 2]);
    // No rule of ours stands in the way of another tunnel's wildcard, but an application that admits nobody does.
    sandbox.until_status(&vault, "access-failed").await?;
    sandbox.until_visit("other.example.org", origin("rest")).await?;
    assert_eq!(sandbox.visit("vault.example.org"), Visit::LoginPage);
    assert!(sandbox.cloudflare.state().applications.iter().all(|it| it.policies.is_empty()));
    assert_eq!(sandbox.record_names(), ["*.example.com", "*.example.org"]);
    assert_eq!(sandbox.cloudflare.remove_application(&foreign.id)?, foreign);

    let policy = sandbox.cloudflare.add_policy("admins", Decision::Allow);
    sandbox.until_summary(EDGE, "4 ready").await?;
    assert_eq!([sandbox.visit("admin.example.com"), logged_in(&sandbox, "admin")], [Visit::LoginPage, origin("admin")]);
    assert_eq!(sandbox.cloudflare.state().applications[0].policies[0].id, policy.id);

    // Only with the webhook down can a source become faulty.
    sandbox.operator.stop().await?;
    sandbox.annotate(&admin, "origin-scheme=gopher").await?;
    sandbox.start_operator().await?;
    sandbox.until_field(EDGE, "/status/closed/0/hostname", json!("admin.example.com")).await?;
    sandbox.until_true("its rule to close", || logged_in(&sandbox, "admin") == CLOSED).await?;
    sandbox.operator.stop().await?;
    sandbox.start_operator().await?;
    sandbox.look_again(EDGE).await?;
    assert_eq!([sandbox.visit("admin.example.com"), logged_in(&sandbox, "admin")], [Visit::LoginPage, CLOSED]);

    sandbox.delete(&admin).await?;
    sandbox.until_visit("admin.example.com", origin("rest")).await?;
    assert_eq!(sandbox.application_domains(), ["vault.example.org", "wiki.example.com"]);
    sandbox.check_conduct().await
}

#[tokio::test]
async fn a_route_counts_as_public_until_its_guard_is_in_place_and_is_not_ready_until_that_has_gone() -> Result<()> {
    let sandbox = with_edge("").await?;
    sandbox.cloudflare.watch(rules_have_their_applications);
    sandbox.until_ready(&sandbox.expose("shop", "").await?).await?;

    sandbox.cloudflare.fail("*", Fault::Status(503));
    sandbox.annotate(SHOP, "access=staff").await?;
    sandbox.until_condition(EDGE, "Ready=False/APIError").await?;
    sandbox.until_summary(EDGE, "1 pending, 1 withdrawing").await?;
    assert_eq!(sandbox.visit("shop.example.com"), origin("shop"));
    assert_mentions(&sandbox.command(&["plan", "--cluster"]).await?.stdout, &["shop (still public"]);
    sandbox.cloudflare.heal();
    sandbox.until_summary(EDGE, "1 ready").await?;
    assert_eq!([sandbox.visit("shop.example.com"), logged_in(&sandbox, "shop")], [Visit::LoginPage, origin("shop")]);

    // What cannot be read is not taken for absent, nor for sound.
    let (application, writes) = (sandbox.cloudflare.state().applications.remove(0), sandbox.cloudflare.writes());
    sandbox.cloudflare.add_token(API_TOKEN, &[Right::Tunnel, Right::ZoneRead, Right::Dns]);
    sandbox.look_again(EDGE).await?;
    assert_eq!((sandbox.cloudflare.writes(), logged_in(&sandbox, "shop")), (writes, origin("shop")));
    let unguarding = sandbox.kubectl("annotate service shop -n web towonel.io/access-").await?.ok()?;
    assert_mentions(&unguarding.stderr, &["this lets anyone reach shop.example.com", "[guard-removed]"]);
    sandbox
        .until_true("the rule to open", || {
            sandbox.rule("shop.example.com").is_ok_and(|it| it["originRequest"].is_null())
        })
        .await?;
    let denied = sandbox.until_condition(EDGE, "Ready=False/TokenRejected").await?;
    assert_mentions(&denied, &["Account / Access: Apps and Policies / Edit"]);
    assert_eq!(sandbox.cloudflare.state().applications, [application]);

    sandbox.cloudflare.add_token(API_TOKEN, &Right::ALL);
    sandbox.look_again(EDGE).await?;
    sandbox.until_condition(EDGE, "Ready=True").await?;
    assert_eq!(sandbox.visit("shop.example.com"), origin("shop"));
    sandbox.check_conduct().await
}

#[tokio::test]
async fn an_application_that_is_changed_or_deleted_by_hand_is_put_right() -> Result<()> {
    let sandbox = with_edge("").await?;
    let admin = sandbox.expose("admin", "path=/panel access=staff").await?;
    sandbox.until_ready(&admin).await?;
    let (cloudflare, made) = (&sandbox.cloudflare, sandbox.cloudflare.state().applications.remove(0));
    assert_eq!(made.domain, "admin.example.com/panel");

    let everyone = cloudflare.add_policy("everyone", Decision::Bypass);
    cloudflare.edit_application(&made.id, |it| it.policies[0].id = everyone.id)?;
    assert_eq!(sandbox.visit("admin.example.com/panel"), CLOSED);
    sandbox.look_again(EDGE).await?;
    assert_eq!(cloudflare.state().applications, std::slice::from_ref(&made));

    // It is known to be gone, though no other can be made.
    cloudflare.remove_application(&made.id)?;
    cloudflare.add_token(API_TOKEN, &[Right::Tunnel, Right::ZoneRead, Right::Dns, Right::AccessApps]);
    assert_eq!(sandbox.visit("admin.example.com/panel"), CLOSED);
    sandbox.look_again(EDGE).await?;
    assert_mentions(&sandbox.until_status(&admin, "access-failed").await?, &["Access: Organizations"]);
    cloudflare.add_token(API_TOKEN, &Right::ALL);
    sandbox.look_again(EDGE).await?;
    sandbox.until_ready(&admin).await?;
    assert_eq!(cloudflare.visit("admin.example.com", "/panel/users", true), origin("admin"));
    sandbox.check_conduct().await
}

#[tokio::test]
async fn a_guard_puts_no_login_in_front_of_someone_elses_site_and_is_never_a_null() -> Result<()> {
    let sandbox = with_edge("").await?;
    sandbox.cloudflare.watch(rules_have_their_applications);
    let foreign = sandbox.cloudflare.add_record("A", "www.example.com", "192.0.2.1", None)?;
    let www = sandbox.expose("www", "access=staff").await?;
    assert_mentions(&sandbox.until_status(&www, "dns-conflict").await?, &["that the operator did not make"]);
    assert_eq!((sandbox.application_domains(), sandbox.visit("www.example.com")), (vec![], Visit::NotTunnel));
    sandbox.cloudflare.remove_record(&foreign.id)?;
    sandbox.until_ready(&www).await?;
    assert_eq!(sandbox.visit("www.example.com"), Visit::LoginPage);

    // As Flux applies a variable that has no value.
    for field in ["access", "path"] {
        let route = format!("routes: [{{hostname: a.example.com, origin: 'a:80', {field}: null}}]");
        let denial = format!("{:#}", sandbox.put_tunnel(EDGE, &route).await.unwrap_err());
        assert_mentions(&denial, &[&format!("spec.routes[0].{field}"), "its substitution was empty"]);
    }
    sandbox.check_conduct().await
}
