//! Each kind of source and each setting, and the rule that it becomes.

use towonel_sandbox::Identity;

use super::site::*;

const PROXY: &str = "https://proxy.net.svc:443";

#[tokio::test]
async fn every_kind_of_source_is_served_and_a_gateways_or_classs_guard_holds_for_its_routes() -> Result<()> {
    const GATEWAY: &str = "Gateway/net/public";
    let sandbox = with_edge("").await?;
    sandbox.put("Service/net/proxy", "", HTTPS).await?;
    let listeners = "gatewayClassName: any, listeners: [
        {name: https, protocol: HTTPS, port: 443, hostname: '*.example.com', allowedRoutes: {namespaces: {from: All}}},
        {name: tls, protocol: TLS, port: 443, hostname: db.example.org, tls: {mode: Passthrough},
         allowedRoutes: {namespaces: {from: All}}}]";
    sandbox.put(GATEWAY, "tunnel-kind=cloudflare gateway-service=proxy:443", listeners).await?;
    let mut class = manifest("Ingress//public", "tunnel-kind=cloudflare gateway-service=net/proxy:443", "");
    (class["kind"], class["spec"]) = (json!("IngressClass"), yaml("controller: example.com/any"));
    class["metadata"]["namespace"].take();
    sandbox.apply_object(&class).await?;
    let on_gateway = |hostname| on_public_gateway(hostname) + ", rules: [{backendRefs: [{name: app, port: 80}]}]";
    let routes = [
        ("HTTPRoute/web/app", "app.example.com", on_gateway("app.example.com")),
        ("GRPCRoute/web/rpc", "rpc.example.com", on_gateway("rpc.example.com")),
        ("TLSRoute/web/db", "db.example.org", on_gateway("db.example.org")),
        ("Ingress/web/site", "site.example.org", "ingressClassName: public, rules: [{host: site.example.org}]".into()),
    ];
    for (id, _, spec) in &routes {
        let mut route = manifest(id, "tunnel=true", spec);
        if !id.starts_with("Ingress") {
            route["apiVersion"] = json!("gateway.networking.k8s.io/v1");
        }
        sandbox.apply_object(&route).await?;
    }
    for (id, hostname, _) in &routes {
        sandbox.until_ready(id).await?;
        assert_eq!(sandbox.visit(hostname), Visit::Origin(PROXY.into()));
        assert_eq!(sandbox.rule(hostname)?["originRequest"], json!({"originServerName": hostname}));
    }

    sandbox.annotate(GATEWAY, "tunnel=true").await?;
    sandbox.until_visit("any.example.com", Visit::Origin(PROXY.into())).await?;
    assert_eq!(sandbox.rule("*.example.com")?["originRequest"], json!({"matchSNItoHost": true}));

    sandbox.annotate(GATEWAY, "access=staff").await?;
    sandbox.annotate("IngressClass/public", "access=staff").await?;
    for hostname in routes.iter().map(|it| it.1).chain(["any.example.com"]) {
        let is_let_in = || sandbox.cloudflare.visit(hostname, "/", true) == Visit::Origin(PROXY.into());
        sandbox.until_visit(hostname, Visit::LoginPage).await?;
        sandbox.until_true("a login to be enough", is_let_in).await?;
    }
    for owner in ["gateway public -n net", "ingressclass public"] {
        let warnings = sandbox.kubectl(&format!("annotate {owner} towonel.io/access- --dry-run=server")).await?.ok()?;
        assert_mentions(&warnings.stderr, &["this lets anyone reach", "[guard-removed]"]);
    }
    sandbox.check_conduct().await
}

#[tokio::test]
async fn paths_schemes_options_and_the_fallback_become_rules_and_what_cannot_work_is_told() -> Result<()> {
    let streams = [("ssh", 22), ("rdp", 3389), ("smb", 445)];
    let routes =
        streams.map(|(name, port)| format!("{{hostname: {name}.example.com, origin: 'box:{port}', access: staff}}"));
    let routes = routes.join(", ")
        + ", {hostname: db.example.com, origin: 'db:5432', originScheme: tcp, access: staff},
           {hostname: '*.example.org', origin: 'envoy:443', originServerName: example.org}";
    let sandbox = with_edge(&format!("fallbackStatus: 418, routes: [{routes}]")).await?;
    sandbox.expose("shop", "").await?;
    let keys = "hostname=shop.example.com path=/api host-header=api.internal origin-options=connectTimeout=5";
    sandbox.expose("api", keys).await?;
    let unverified =
        manifest("Service/web/nas", &format!("{ON} hostname=nas.example.com origin-tls-verify=false"), HTTPS);
    assert_mentions(&sandbox.warnings(&unverified).await?, &["is not checked", "[unverified-origin]"]);
    let target = sandbox.until_summary(EDGE, "8 ready").await?["status"]["cnameTarget"].take();

    let visits = ["/", "/api", "/api/v1", "/apiary"].map(|path| sandbox.visit(&format!("shop.example.com{path}")));
    assert_eq!(visits, ["shop", "api", "api", "shop"].map(origin));
    let options = json!({"httpHostHeader": "api.internal", "connectTimeout": 5});
    assert_eq!(sandbox.rule("shop.example.com")?["originRequest"], options);
    assert_eq!(sandbox.rule("nas.example.com")?["originRequest"]["noTLSVerify"], true);
    for (scheme, port) in streams {
        assert_eq!(
            sandbox.rule(&format!("{scheme}.example.com"))?["service"],
            format!("{scheme}://box.net.svc:{port}")
        );
    }
    assert_eq!(sandbox.rule("db.example.com")?["service"], "tcp://db.net.svc:5432");
    assert_eq!(sandbox.visit("any.example.org"), Visit::Origin("https://envoy.net.svc:443".into()));
    assert_eq!(sandbox.rule("*.example.org")?["originRequest"], json!({"originServerName": "example.org"}));

    sandbox.cloudflare.add_record("CNAME", "stray.example.com", target.as_str().context("no target")?, None)?;
    assert_eq!(sandbox.visit("stray.example.com"), Visit::Status(418));
    sandbox.edit(EDGE, "fallbackStatus: null, routes: [{hostname: '*', origin: 'rest.web.svc:80'}]").await?;
    sandbox.until_summary(EDGE, "4 ready").await?;
    assert_eq!(sandbox.visit("stray.example.com"), origin("rest"));
    assert_eq!(sandbox.record_names(), ["nas.example.com", "shop.example.com", "stray.example.com"]);

    for protocol in ["tcp", "udp"] {
        let ports = format!("ports: [{{port: 7777, protocol: {}}}]", protocol.to_uppercase());
        let port = manifest("Service/web/game", &format!("{ON} protocol={protocol}"), &ports);
        let refusal = sandbox.kubectl_with("apply -f -", &port.to_string()).await?.refusal()?;
        assert_mentions(
            &refusal,
            &[&format!("cloudflare has no public {protocol} port"), "tunnel-kind to towonel or frp"],
        );
    }
    let deep = manifest("Service/web/deep", &format!("{ON} hostname=a.b.example.com"), HTTP);
    let told = ["free certificate for example.com does not cover a.b.example.com", "[deep-hostname]"];
    assert_mentions(&sandbox.warnings(&deep).await?, &told);
    sandbox.check_conduct().await
}

#[tokio::test]
async fn a_private_ca_is_in_the_pods_for_as_long_as_a_rule_needs_it() -> Result<()> {
    const VAULT: &str = "routes: [{hostname: vault.example.com, origin: 'vault:443'}]";
    let sandbox = with_edge(&format!("originCaSecretRef: {{name: ca}}, {VAULT}")).await?;
    let stored_ca = async || anyhow::Ok(sandbox.get(CONNECTOR_SECRET).await?["data"]["ca.crt"].take());
    let missing = sandbox.until_condition(EDGE, "Ready=False/InvalidConfig").await?;
    assert_mentions(&missing, &["Secret net/ca does not exist; create it, with the key ca.crt"]);

    let Identity { ca, key, .. } = Identity::new(&["vault.example.com"])?;
    sandbox.put("Secret/net/ca", "", &format!("ca.crt: {}", json!(ca + &key))).await?;
    sandbox.look_again(EDGE).await?;
    sandbox.until_condition(EDGE, "Ready=True").await?;
    assert_eq!(sandbox.rule("vault.example.com")?["originRequest"]["caPool"], "/cloudflared/secret/ca.crt");
    let secret: k8s_openapi::api::core::v1::Secret = serde_json::from_value(sandbox.get(CONNECTOR_SECRET).await?)?;
    let stored = String::from_utf8(secret.data.unwrap_or_default().remove("ca.crt").context("no CA")?.0)?;
    assert!(stored.contains("BEGIN CERTIFICATE") && !stored.contains("KEY-----"), "{stored}");
    let is_run = || {
        let Ok(tunnel) = sandbox.cloudflare.state().tunnel() else { return false };
        let running = Vec::from_iter(tunnel.connectors.iter().filter(|it| it.is_up).map(|it| it.applied.version));
        running == [tunnel.version]
    };
    sandbox.until_true("a new pod to run the rule", is_run).await?;

    // A pod without the file would refuse all the rules.
    sandbox.cloudflare.fail(PUT_CONFIG, Fault::Status(503));
    sandbox.edit(EDGE, "originCaSecretRef: null").await?;
    sandbox.until_condition(EDGE, "Ready=False/APIError").await?;
    assert_ne!(stored_ca().await?, Value::Null);
    sandbox.cloudflare.heal();
    sandbox.until_condition(EDGE, "Ready=True").await?;
    assert_eq!(stored_ca().await?, Value::Null);
    sandbox.until_true("a new pod to run the rule", is_run).await?;
    sandbox.check_conduct().await
}
