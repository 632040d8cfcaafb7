//! `lint` and `plan` against what a real API server and the webhook say.

use std::collections::BTreeSet;
use std::path::Path;

use kube::api::{Api, ApiResource, DynamicObject, PostParams};

use crate::support::*;

const ROUTE: &str = "hostnames: [app.example.com], parentRefs: [{name: door}]";
const GATEWAY: &str = "gatewayClassName: envoy, listeners: [{name: tls, protocol: HTTPS, port: 443}]";
const BALANCER: &str = "type: LoadBalancer, loadBalancerClass: towonel.io/tunnel, ports: [{port: 6697}]";

/// Faults that the API server refuses by itself, before or without any webhook.
const BEFORE_THE_WEBHOOK: [(&str, &str, &str); 5] = [
    ("annotation-not-a-string", "metadata: {name: a, annotations: {towonel.io/takeover: yes}}", "metadata.annotations"),
    ("unknown-field", "metadata: {name: a}\nspec: {regoin: EU}", "spec.regoin"),
    ("unreadable-object", "metadata: {name: a}\nspec: {tokenExpiry: never}", "spec.tokenExpiry"),
    ("invalid-value", "metadata: {name: a}\nspec: {deletionPolicy: Keep}", "spec.deletionPolicy"),
    ("unreadable-file", "metadata: {name: a", ""),
];
/// These are about a file as such. kubectl lets the last of two equal keys win, and has no limit on size.
const ONLY_IN_FILES: [&str; 2] = ["duplicate-key", "file-too-large"];

fn denial_cases() -> Vec<Value> {
    let many: String = (0..600).map(|index| format!("p{index}.tcp=true ")).collect();
    let service = |keys: &str| manifest(SHOP, &format!("tunnel=true {keys}"), HTTPS);
    let agent = |fields: &str| manifest("TowonelAgent/net/bad", "", &format!("tunnelRef: {{name: edge}}, {fields}"));
    let tunnel = |spec| manifest("TowonelTunnel/net/bad", "", spec);
    let route = |kind: &str, version: &str, spec| {
        let mut route = manifest(&format!("{kind}/web/app"), "tunnel=true dns-record=never", spec);
        route["apiVersion"] = json!(version);
        route
    };
    vec![
        service(""),
        service(&many),
        service("hostname=https://shop.example.com origin=127.0.0.1:443 proxy-protocl=none"),
        service("hostname=${HOST}"),
        service("hostname= tunnel-ref=a/b/c"),
        service("hostname=a.example.com origin=shop proxy-protocol=v1 auto-routes=true"),
        service("web.tcp=true https.udp=true"),
        service("https.tcp=true https.public-port=8443"),
        service("https.tcp=true https.public-port=70000"),
        manifest(SHOP, "tunnel=on", HTTPS),
        manifest(SHOP, "tunnel=true protocol=tcp", "clusterIP: None, ports: [{port: 22, targetPort: ssh}]"),
        manifest(SHOP, "", &format!("{BALANCER}, loadBalancerSourceRanges: [192.0.2.0/24]")),
        manifest("Gateway/net/door", "auto-routes=true auto-routes-namespaces=*", GATEWAY),
        manifest("Gateway/net/door", "tunnel=true gateway-service=proxy:443", GATEWAY),
        manifest("HTTPRoute/web/app", "hostname=app.example.com", ROUTE),
        manifest("HTTPRoute/web/app", "tunnel=true", "hostnames: [app], parentRefs: [{name: door}]"),
        route("HTTPRoute", "gateway.networking.k8s.io/v1beta1", ROUTE),
        route("GRPCRoute", "gateway.networking.k8s.io/v1", ROUTE),
        route("Ingress", "networking.k8s.io/v1", "rules: [{host: app.example.com}]"),
        tunnel("tokenExpiry: 2592001, extraHostnames: [a_b.org], dns: {labels: {'a b': c}}"),
        tunnel("policy: [{namespaces: [Web!], ports: [9-1]}], defaultAgent: {workload: {replicas: -1}}"),
        agent("services: [{hostname: a.org, origin: 'https://a', proxyProtocol: v1}]"),
        agent("tcp: [{name: ' ', origin: 'a:1'}]"),
        agent("tcp: [{name: a, origin: 'a:1', preferredPort: 2222}, {name: b, origin: 'a:1', preferredPort: 2222}]"),
        agent("udp: [{name: a, origin: a, portRange: {start: 2000, end: 2512}}]"),
    ]
}

async fn run(arguments: &[&str], path: &Path) -> Result<Value> {
    let output = tokio::process::Command::new(BINARY).args(arguments).arg(path).arg("--format=json").output().await?;
    serde_json::from_slice(&output.stdout).with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())
}

/// The code and field of each error.
async fn lint(text: &str) -> Result<BTreeSet<(String, String)>> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, text)?;
    let report = run(&["lint", "--rendered"], file.path()).await?;
    let errors = report["findings"].as_array().into_iter().flatten().filter(|finding| finding["severity"] == "error");
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    Ok(errors.map(|finding| (text(&finding["code"]), text(&finding["field"]))).collect())
}

/// The code and field of each cause of a denial.
async fn denial(sandbox: &Sandbox, object: &Value) -> Result<BTreeSet<(String, String)>> {
    let object: DynamicObject = serde_json::from_value(object.clone())?;
    let resource = ApiResource::from_gvk(&object.types.clone().context("no kind")?.try_into()?);
    let api =
        Api::namespaced_with(sandbox.client(), object.metadata.namespace.as_deref().unwrap_or_default(), &resource);
    let Err(kube::Error::Api(status)) = api.create(&PostParams::default(), &object).await else {
        anyhow::bail!("not denied: {object:?}")
    };
    ensure!(status.code == 422, "{status:?}");
    let causes = status.details.iter().flat_map(|details| &details.causes);
    causes
        .map(|cause| {
            let (_, code) = cause.message.rsplit_once('[').with_context(|| format!("no code in {cause:?}"))?;
            Ok((code.trim_end_matches(']').to_owned(), cause.field.clone()))
        })
        .collect()
}

#[tokio::test]
async fn lint_and_the_api_server_agree_on_every_denial() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.create_namespace("web").await?;
    let mut covered = BTreeSet::from(ONLY_IN_FILES.map(String::from));
    for object in denial_cases() {
        let denial = denial(&sandbox, &object).await?;
        assert!(!denial.is_empty(), "{object}");
        assert_eq!(lint(&serde_saphyr::to_string(&object)?).await?, denial, "{object}");
        covered.extend(denial.into_iter().map(|(code, _)| code));
    }
    for (code, fields, field) in BEFORE_THE_WEBHOOK {
        let text = format!("apiVersion: towonel.io/v1alpha1\nkind: TowonelTunnel\n{fields}\n");
        assert_mentions(&sandbox.kubectl_with("apply -n net -f -", &text).await?.refusal()?, &[field]);
        let errors = lint(&text).await?;
        assert!(errors.iter().any(|error| error.0 == code && error.1.starts_with(field)), "{errors:?}");
        covered.insert(code.to_owned());
    }

    // `explain` lists the codes that deny first, indented under one heading.
    let list = String::from_utf8(tokio::process::Command::new(BINARY).arg("explain").output().await?.stdout)?;
    let denying = list.lines().skip(1).map_while(|line| line.strip_prefix("  ")).map(String::from);
    assert_eq!(covered, denying.collect());
    Ok(())
}

#[tokio::test]
async fn plan_lists_the_same_routes_from_a_cluster_and_from_its_export() -> Result<()> {
    let sandbox = with_tunnel("").await?;
    sandbox.publish("shop", "").await?;
    sandbox.put("Service/web/git", "tunnel=true protocol=tcp", "ports: [{port: 22}]").await?;
    let port = sandbox.until_route("name: git, state: Ready").await?["port"].clone();

    let live = run(&["plan", "--cluster", "--kubeconfig"], &sandbox.kubeconfig()).await?;
    assert_eq!([&live["routes"][0]["hostname"], &live["routes"][1]["port"]], [&json!("shop.example.com"), &port]);
    assert_eq!([&live["findings"], &live["unchecked"]], [&json!([]); 2]);

    let export = tempfile::NamedTempFile::new()?;
    std::fs::write(&export, sandbox.kubectl("get services,twt,twa -A -o yaml").await?.ok()?.stdout)?;
    assert_eq!(run(&["plan"], export.path()).await?, live);
    Ok(())
}

#[tokio::test]
async fn plan_shows_what_a_takeover_would_change() -> Result<()> {
    let sandbox = Sandbox::prepare(BINARY).await?;
    sandbox.put(TUNNEL, "", "").await?;
    sandbox.patch_status(TUNNEL, json!({"inviteId": "earlier", "authorizedHostnames": ["old.example.com"]})).await?;
    sandbox.offer("shop", "").await?;
    let finding = &run(&["plan", "--cluster", "--kubeconfig"], &sandbox.kubeconfig()).await?["findings"][0];
    assert_eq!([&finding["code"], &finding["object"]], ["takeover-pending", TUNNEL]);
    assert_mentions(&finding["message"].to_string(), &["add shop.example.com", "withdraw old.example.com"]);
    Ok(())
}
