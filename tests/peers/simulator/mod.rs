//! Holds the simulated Cloudflare against Cloudflare's own SDK and cloudflared.

mod pods;

use anyhow::Result;
use serde_json::{Value, json};
use tokio::process::Command;
use towonel_sandbox::Output;
use towonel_sandbox::cloudflare::{ACCOUNT, API_TOKEN, Cloudflare, ConfigSource, Decision, ROUTES, Right, TEAM};

/// Runs one function of `sdk.py`.
async fn run_sdk(cloudflare: &Cloudflare, scenario: &str) -> Result<()> {
    let mut python = Command::new("python3");
    python.args(["-I", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/peers/simulator/sdk.py")]);
    python.args([scenario, cloudflare.url(), ACCOUNT, API_TOKEN, TEAM]);
    python.env_clear().env("PATH", std::env::var("PATH")?).kill_on_drop(true);
    Output::from(python.output().await?).ok().map(drop)
}

#[tokio::test]
async fn the_sdk_works_on_every_route() -> Result<()> {
    let cloudflare = Cloudflare::start().await?;
    for number in 1..=5 {
        cloudflare.add_zone(&format!("zone{number}.example"));
    }
    cloudflare.add_record("A", "taken.example.com", "203.0.113.1", None)?;
    cloudflare.add_record("MX", "example.com", "mail.example.com", Some("someone else's"))?;
    let tunnel = |name| cloudflare.add_tunnel(name, ConfigSource::Cloudflare, Value::Null);
    cloudflare.connect_stranger(&tunnel("running")?.id)?;
    cloudflare.disconnect(&cloudflare.connect_stranger(&tunnel("stopped")?.id)?);
    cloudflare.add_policy("staff", Decision::Allow);
    cloudflare.add_policy("robots", Decision::NonIdentity);
    cloudflare.add_token("only-example-org", &[Right::DnsIn("example.org")]);
    cloudflare.configure(|settings| {
        settings.refused_names.push("refused.example.com".into());
        settings.record_quota = Some(200);
    });

    run_sdk(&cloudflare, "every_route").await?;

    let mut succeeded = cloudflare.requests("*");
    succeeded.retain(|request| request.status.is_some_and(|status| status < 300));
    let missed: Vec<_> = ROUTES.into_iter().filter(|route| !succeeded.iter().any(|it| it.matches(route))).collect();
    assert!(missed.is_empty(), "the SDK never used {missed:?}");
    Ok(())
}

#[tokio::test]
async fn the_sdk_pages_through_short_pages_and_meets_the_rate_limit() -> Result<()> {
    let cloudflare = Cloudflare::start().await?;
    cloudflare.add_token("another", &Right::ALL);
    cloudflare.configure(|settings| (settings.quota, settings.page_size) = (4, Some(1)));
    run_sdk(&cloudflare, "limits").await
}

#[tokio::test]
async fn it_refuses_the_configurations_that_cloudflared_refuses() -> Result<()> {
    let cloudflare = Cloudflare::start().await?;
    let tunnel = cloudflare.add_tunnel("edge", ConfigSource::Cloudflare, Value::Null)?;
    let with = |key: &str, value: Value| {
        let mut rule = json!({"hostname": "shop.example.com", "service": "http://shop.web.svc:80"});
        rule[key] = value;
        json!([rule, {"service": "http_status:404"}])
    };
    let access = |team| json!({"access": {"required": true, "teamName": team, "audTag": ["tag"]}});
    for (is_valid, rules) in [
        (true, json!([{"hostname": "*", "service": "hello_world"}])),
        (true, with("hostname", json!("*.example.com"))),
        (true, with("path", json!(r"^/a/b\.c(/|$)"))),
        (true, with("service", json!("tcp://[fd00::1]:22"))),
        (true, with("service", json!("unix:/run/shop"))),
        (true, with("originRequest", json!({"connectTimeout": 5, "unknown": "key"}))),
        (true, with("originRequest", access(TEAM))),
        (false, json!([])),
        (false, json!([{"hostname": "shop.example.com", "service": "http://shop"}])),
        (false, json!([{"path": "^/", "service": "http://shop"}])),
        (false, with("hostname", json!(""))),
        (false, with("hostname", json!("shop.example.com:443"))),
        (false, with("hostname", json!("a.*.example.com"))),
        (false, with("path", json!("("))),
        (false, with("service", json!("http://shop/"))),
        (false, with("service", json!("shop:80"))),
        (false, with("service", json!("http://shop:web"))),
        (false, with("service", json!("http_status:99"))),
        (false, with("originRequest", json!({"connectTimeout": "5s"}))),
        (false, with("originRequest", json!({"noTLSVerify": "true"}))),
        (false, with("originRequest", access(""))),
    ] {
        let config = json!({"ingress": rules});
        let mut validate = Command::new("cloudflared");
        validate.args(["--no-autoupdate", "tunnel", "ingress", "validate", "--json", &config.to_string()]);
        let real = Output::from(validate.output().await?);
        assert_eq!(real.code == Some(0), is_valid, "cloudflared on {config}: {real}");
        let simulated = cloudflare.set_config(&tunnel.id, config.clone());
        assert_eq!(simulated.is_ok(), is_valid, "the simulator on {config}: {simulated:?}");
    }
    Ok(())
}
