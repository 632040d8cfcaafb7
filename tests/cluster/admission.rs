//! What `kubectl apply` says.

use crate::support::*;

async fn apply(sandbox: &Sandbox, flags: &str, object: &Value) -> Result<towonel_sandbox::Output> {
    sandbox.create_namespace(object["metadata"]["namespace"].as_str().context("no namespace")?).await?;
    sandbox.kubectl_with(&format!("apply -f - {flags}"), &object.to_string()).await
}

#[tokio::test]
async fn a_denial_gives_every_fault_with_its_field_value_and_fix() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    let keys = "tunnel=true hostname=https://shop.example.com origin=127.0.0.1:443 proxy-protocl=none";
    let denial = apply(&sandbox, "", &manifest(SHOP, keys, HTTPS)).await?.refusal()?;
    assert_mentions(&denial, &["towonel.io/hostname", "https://shop.example.com", "invalid-hostname"]);
    assert_mentions(&denial, &["towonel.io/origin", "127.0.0.1", "forbidden-origin"]);
    assert_mentions(&denial, &["towonel.io/proxy-protocl", "towonel.io/proxy-protocol"]);
    assert_eq!(sandbox.find(SHOP).await?, None);

    let gateway = "gatewayClassName: envoy, listeners: [{name: tls, protocol: HTTPS, port: 443}]";
    let agent = |fields| format!("tunnelRef: {{name: edge}}, {fields}");
    for (id, keys, spec, says) in [
        (SHOP, "tunnel=on", HTTPS, ["towonel.io/tunnel", "invalid-boolean"]),
        (SHOP, "tunnel=true hostname=${HOST}", HTTPS, ["${HOST}", "not-substituted"]),
        (SHOP, "tunnel=true hostname=a.org tunnel-kind=towonl", HTTPS, ["towonel.io/tunnel-kind", "\"towonel\""]),
        (SHOP, "tunnel=true web.tcp=true", HTTPS, ["https", "unknown-port"]),
        (SHOP, "tunnel=true https.tcp=true https.public-port=8443", HTTPS, ["8443", "reserved-port"]),
        ("Gateway/net/lan", "auto-routes=maybe", gateway, ["maybe", "invalid-boolean"]),
        ("HTTPRoute/web/app", "hostname=app.example.com", "", ["towonel.io/hostname", "misplaced-annotation"]),
        ("TowonelTunnel/net/bad", "", "tokenExpiry: 2592001", ["spec.tokenExpiry", "2592000"]),
        ("TowonelTunnel/net/bad", "", "extraHostnames: [a_b.org]", ["spec.extraHostnames", "a_b.org"]),
        ("TowonelTunnel/net/bad", "", "dns: {labels: {'a b': c}}", ["spec.dns.labels", "a b"]),
        (
            "TowonelAgent/net/bad",
            "",
            &agent("services: [{hostname: a.org, origin: 'a:1', proxyProtocol: v1}]"),
            ["proxyProtocol", "v2"],
        ),
        (
            "TowonelAgent/net/bad",
            "",
            &agent("udp: [{name: a, origin: a, portRange: {start: 2000, end: 2512}}]"),
            ["portRange", "512"],
        ),
    ] {
        let denial = sandbox.put(id, keys, spec).await.err().with_context(|| format!("admitted: {keys} {spec}"))?;
        assert_mentions(&denial.root_cause().to_string(), &says);
    }

    let mut old_route = manifest("HTTPRoute/web/app", "tunel=true", "");
    old_route["apiVersion"] = json!("gateway.networking.k8s.io/v1beta1");
    assert_mentions(&apply(&sandbox, "", &old_route).await?.refusal()?, &["towonel.io/tunnel"]);
    Ok(())
}

#[tokio::test]
async fn what_depends_on_other_objects_only_warns() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.publish("shop", "").await?;
    for (keys, says) in [
        ("hostname=a.example.com tunnel-ref=net/egde", ["tunnel-not-found", "net/edge"]),
        ("hostname=a.example.com agent-ref=absent", ["agent-not-found", "absent"]),
        ("hostname=shop.example.com", ["hostname-conflict", "web/shop"]),
        ("hostname=a.example.com edge-tls-mode=terminate", ["terminate-ignored", "passthrough"]),
    ] {
        let service = manifest("Service/web/other", &format!("tunnel=true {keys}"), HTTPS);
        let output = apply(&sandbox, "--dry-run=server", &service).await?.ok()?;
        assert_mentions(&output.stderr, &says);
    }
    let plain = apply(&sandbox, "-o json", &manifest("Service/web/plain", "", HTTPS)).await?.ok()?;
    assert_eq!(plain.stderr, "");
    assert!(!plain.stdout.contains("towonel.io"), "{plain}");
    Ok(())
}

#[tokio::test]
async fn a_dry_run_previews_the_agent_and_reaches_no_hub() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.publish("first", "").await?;
    sandbox.until_invite_holds(&["first.example.com"]).await?;
    let written = sandbox.hub.writes();

    let mut service = manifest(SHOP, "tunnel=Yes", HTTPS);
    service["metadata"]["annotations"]["towonel.io/hostname"] = json!(" Shop.Example.com ");
    let preview: Value = apply(&sandbox, "--dry-run=server -o json", &service).await?.ok()?.stdout.parse()?;
    let annotations = &preview["metadata"]["annotations"];
    assert_eq!(annotations["towonel.io/hostname"], " Shop.Example.com ");
    assert_eq!(annotations["towonel.io/status"], "Pending");
    let agent: Value = annotations["towonel.io/generated-agent"].as_str().context("no agent")?.parse()?;
    assert!(AGENT.ends_with(agent["metadata"]["name"].as_str().context("no name")?));
    assert_eq!(agent["spec"]["services"][0]["hostname"], "shop.example.com");
    assert_eq!(agent["spec"]["services"][0]["origin"], "shop.web.svc:443");
    assert_eq!(sandbox.hub.writes(), written);

    // A later, real write is served without the dry run's hostname ever having been sent.
    sandbox.publish("last", "").await?;
    assert!(!format!("{:?}", sandbox.hub.requests("*")).contains("shop.example.com"));
    Ok(())
}

#[tokio::test]
async fn a_service_that_was_faulty_before_can_be_labelled_and_deleted() -> Result<()> {
    let mut sandbox = Sandbox::prepare(BINARY).await?;
    sandbox.put(TUNNEL, "", "").await?;
    sandbox.put(SHOP, "tunnel=true hostname=not_a_hostname", HTTPS).await?;
    sandbox.start_operator().await?;
    sandbox.until_status(SHOP, "invalid-hostname").await?;
    sandbox.until_event(SHOP, "not_a_hostname").await?;

    // Its fault holds up nobody else.
    sandbox.publish("blog", "").await?;
    sandbox.until_invite_holds(&["blog.example.com"]).await?;

    sandbox.kubectl("label service shop -n web team=sales").await?.ok()?;
    let denial = sandbox.kubectl("annotate service shop -n web towonel.io/proxy-protocol=v1").await?.refusal()?;
    assert_mentions(&denial, &["towonel.io/proxy-protocol"]);
    assert!(!denial.contains("* metadata.annotations[towonel.io/hostname]"), "{denial}");
    sandbox.kubectl("delete service shop -n web").await?.ok()?;
    assert_eq!(sandbox.find(SHOP).await?, None);
    Ok(())
}

#[tokio::test]
async fn the_examples_apply_without_a_denial() -> Result<()> {
    let sandbox = Sandbox::start(BINARY).await?;
    let own = concat!(env!("CARGO_MANIFEST_DIR"), "/deploy/examples").to_owned();
    for folder in [own].into_iter().chain(std::env::var("TOWONEL_SANDBOX_EXAMPLES")) {
        let mut files = std::fs::read_dir(&folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        files.retain(|file| file.extension().is_some_and(|extension| extension == "yaml"));
        files.sort();
        assert!(!files.is_empty(), "{folder} holds no example");
        for file in files {
            let text = std::fs::read_to_string(&file)?;
            for object in towonel_sandbox::documents(&text)? {
                sandbox.create_namespace(object["metadata"]["namespace"].as_str().unwrap_or("default")).await?;
            }
            sandbox.kubectl_with("apply -f -", &text).await?.ok().with_context(|| file.display().to_string())?;
        }
    }
    Ok(())
}
