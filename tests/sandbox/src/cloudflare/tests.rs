use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::*;

fn config(mut rules: Vec<Value>) -> Value {
    rules.push(json!({"service": "http_status:404"}));
    json!({"ingress": rules})
}

fn origin(service: &str) -> Visit {
    Visit::Origin(service.into())
}

/// A connected tunnel that `*.example.com` leads to.
async fn with_tunnel(rules: Vec<Value>) -> Result<(Cloudflare, Tunnel)> {
    let cloudflare = Cloudflare::start().await?;
    let tunnel = cloudflare.add_tunnel("edge", ConfigSource::Cloudflare, config(rules))?;
    cloudflare.add_record("CNAME", "*.example.com", &tunnel.target(), None)?;
    cloudflare.connect_stranger(&tunnel.id)?;
    Ok((cloudflare, tunnel))
}

async fn create_tunnel(cloudflare: &Cloudflare, name: &str) -> Result<u16> {
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    let client = reqwest::Client::builder().no_proxy().build()?;
    let request = client.post(format!("{}/accounts/{ACCOUNT}/cfd_tunnel", cloudflare.url()));
    Ok(request.bearer_auth(API_TOKEN).json(&json!({"name": name})).send().await?.status().as_u16())
}

#[tokio::test]
async fn a_visit_follows_the_closest_record_and_the_first_rule() -> Result<()> {
    let (cloudflare, _) = with_tunnel(vec![
        json!({"hostname": "shop.example.com", "path": r"^/v1\.0(/|$)", "service": "http://api"}),
        json!({"hostname": "*.a.example.com", "service": "http://deep"}),
    ])
    .await?;
    let idle = cloudflare.add_tunnel("idle", ConfigSource::Cloudflare, Value::Null)?;
    cloudflare.add_record("CNAME", "*.idle.example.com", &idle.target(), None)?;
    cloudflare.add_record("A", "www.example.com", "203.0.113.1", None)?;
    cloudflare.add_record("TXT", "text.example.com", "words", None)?;
    for (hostname, path, expected) in [
        ("shop.example.com", "/v1.0/cart", origin("http://api")),
        ("shop.example.com", "/v1x0", Visit::Status(404)),
        ("c.b.a.example.com", "/", origin("http://deep")),
        ("a.example.com", "/", Visit::Status(404)),
        ("a.idle.example.com", "/", Visit::NoConnector),
        ("www.example.com", "/", Visit::NotTunnel),
        ("text.example.com", "/", Visit::NoRecord),
        ("example.com", "/", Visit::NoRecord),
    ] {
        assert_eq!(cloudflare.visit(hostname, path, false), expected, "{hostname}{path}");
    }
    cloudflare.connect_stranger(&idle.id)?;
    assert_eq!(cloudflare.visit("a.idle.example.com", "/", false), Visit::Status(503));
    Ok(())
}

#[tokio::test]
async fn a_guarded_rule_takes_only_the_token_of_its_own_application() -> Result<()> {
    let (cloudflare, tunnel) = with_tunnel(Vec::new()).await?;
    let (staff, open) =
        (cloudflare.add_policy("staff", Decision::Allow), cloudflare.add_policy("open", Decision::Bypass));
    let all = cloudflare.add_application("all", "*.example.com", &[&staff])?;
    cloudflare.add_application("admin", "shop.example.com/admin", &[&staff])?;
    cloudflare.add_application("hooks", "shop.example.com/hooks", &[&open])?;
    let access = json!({"access": {"required": true, "teamName": TEAM, "audTag": [all.aud]}});
    let rule = json!({"hostname": "*.example.com", "service": "http://shop", "originRequest": access});
    cloudflare.set_config(&tunnel.id, config(vec![rule]))?;
    for (hostname, path, anonymous, logged_in) in [
        ("shop.example.com", "/", Visit::LoginPage, origin("http://shop")),
        ("shop.example.com", "/administer", Visit::LoginPage, origin("http://shop")),
        ("shop.example.com", "/admin/users", Visit::LoginPage, Visit::Status(403)),
        ("shop.example.com", "/hooks", Visit::Status(403), Visit::Status(403)),
        ("a.shop.example.com", "/", Visit::Status(403), Visit::Status(403)),
    ] {
        let visits = [false, true].map(|logged_in| cloudflare.visit(hostname, path, logged_in));
        assert_eq!(visits, [anonymous, logged_in], "{hostname}{path}");
    }
    Ok(())
}

#[tokio::test]
async fn the_nth_call_is_spoiled_and_no_other() -> Result<()> {
    let cloudflare = Cloudflare::start().await?;
    create_tunnel(&cloudflare, "before").await?;
    cloudflare.fail_nth("POST /accounts/*/cfd_tunnel", Fault::Status(503), 2);
    for (name, status) in [("first", 200), ("second", 503), ("third", 200)] {
        assert_eq!(create_tunnel(&cloudflare, name).await?, status);
    }
    assert_eq!(cloudflare.state().tunnels.iter().map(|it| &it.name).collect::<Vec<_>>(), ["before", "first", "third"]);
    Ok(())
}

#[tokio::test]
async fn a_write_whose_answer_is_lost_still_meets_the_invariants() -> Result<()> {
    let cloudflare = Cloudflare::start().await?;
    cloudflare.watch(|state| {
        ensure!(state.tunnels.len() < 2, "too many");
        Ok(())
    });
    create_tunnel(&cloudflare, "first").await?;
    cloudflare.fail("*", Fault::LoseAnswer);
    assert!(create_tunnel(&cloudflare, "second").await.is_err());
    assert_eq!(cloudflare.violations(), [format!("after POST /accounts/{ACCOUNT}/cfd_tunnel: too many")]);
    Ok(())
}
