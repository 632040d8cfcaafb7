//! The tour through a simulated Cloudflare.

use anyhow::{Result, ensure};
use serde_json::json;
use towonel_sandbox::Sandbox;
use towonel_sandbox::cloudflare::{API_TOKEN, Decision, Visit};

use crate::narration::{expect, heading, kubectl, show, until_ready};

pub async fn tour(sandbox: &Sandbox) -> Result<()> {
    let cloudflare = &sandbox.cloudflare;
    let visit = |hostname: &str, path: &str, logged_in: bool, expected: Visit| {
        let found = cloudflare.visit(hostname, path, logged_in);
        let after = if logged_in { ", after logging in" } else { "" };
        show(&format!("GET https://{hostname}{path}{after}:"), format!("{found:?}"));
        ensure!(found == expected, "expected {expected:?}");
        Ok(())
    };
    let origin = |service: &str| Visit::Origin(service.into());

    heading("A CloudflareTunnel makes the tunnel, its pods and its DNS. One route sends a whole zone to a Gateway");
    let metadata = json!({"namespace": "demo", "name": "cloudflare"});
    sandbox
        .apply_object(
            &json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"token": API_TOKEN}}),
        )
        .await?;
    show("$ cat cloudflare-tunnel.yaml", std::fs::read_to_string("cloudflare-tunnel.yaml")?);
    kubectl(sandbox, "apply -f cloudflare-tunnel.yaml").await?.ok()?;
    sandbox.until_condition("CloudflareTunnel/demo/edge", "Serving=True/Serving").await?;
    visit("blog.example.com", "/", false, origin("https://gateway.demo.svc:443"))?;
    let pods = sandbox.cloudflared.pods();

    heading("Cloudflare has no public ports, and says so at once");
    expect(&kubectl(sandbox, "apply -f cloudflare-port.yaml").await?.stderr, &["[wrong-protocol]"])?;

    heading("A plain-HTTP Service needs three annotations. The closest rule wins, whichever came first");
    kubectl(sandbox, "apply -f cloudflare-services.yaml").await?.ok()?;
    until_ready(sandbox, "service/shop service/api").await?;
    visit("shop.example.com", "/apiary", false, origin("http://shop.demo.svc:80"))?;
    visit("shop.example.com", "/api/cart", false, origin("http://api.demo.svc:8080"))?;

    heading("Access fails closed: while its policy does not exist, not even the wildcard serves a guarded name");
    kubectl(sandbox, "apply -f cloudflare-admin.yaml").await?.ok()?;
    show("Its towonel.io/status:", sandbox.until_status("Service/demo/admin", "access-failed").await?);
    visit("admin.example.com", "/", false, Visit::LoginPage)?;
    let is_closed = || cloudflare.visit("admin.example.com", "/", true) == Visit::Status(403);
    sandbox.until_true("the pods to run the closing rule", is_closed).await?;
    visit("admin.example.com", "/", true, Visit::Status(403))?;

    heading("Someone creates the policy in Cloudflare's dashboard");
    cloudflare.add_policy("staff", Decision::Allow);
    until_ready(sandbox, "service/admin").await?;
    visit("admin.example.com", "/", false, Visit::LoginPage)?;
    visit("admin.example.com", "/", true, origin("http://admin.demo.svc:80"))?;

    heading("No pod restarted for any of that");
    ensure!(sandbox.cloudflared.pods() == pods, "cloudflared was restarted");
    let state = cloudflare.state();
    let rules = state.tunnel()?.config["ingress"].as_array().cloned().unwrap_or_default();
    show("The tunnel's rules:", Vec::from_iter(rules.iter().map(ToString::to_string)).join("\n"));
    show(
        "The zone's records:",
        Vec::from_iter(state.records.iter().map(|it| format!("{} {}", it.name, it.content))).join("\n"),
    );
    expect(&kubectl(sandbox, "get cloudflaretunnels -n demo").await?.ok()?.stdout, &["4 ready"])
}
