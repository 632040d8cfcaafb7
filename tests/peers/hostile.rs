//! frp's own `verify` accepts whatever is rendered, a user's text stays text, and the token is only where it belongs.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::site::*;

const CASES: usize = 24;
const TOKEN: &str = "hostile-token-{{ .Envs.T }}-8d1e";
const PLACEHOLDERS: [&str; 2] = ["{{ .Envs.POD_NAME }}", "{{ .Envs.POD_IP }}"];

fn hostile() -> impl Strategy<Value = String> + Clone {
    let pieces = [
        "{{ .Envs.T }}",
        "{{",
        "}}",
        "{",
        "{{/*",
        "\"",
        "\\",
        "\\u007B",
        "\n[common]\n",
        "$(T)",
        "%",
        "é😀",
        "\u{2028}",
        "\u{1}",
        "x",
    ];
    prop::collection::vec(select(pieces.to_vec()), 1..5).prop_map(|pieces| format!("a{}z", pieces.concat()))
}

/// Mostly sound, so that there is something to render.
fn mostly(sound: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop_oneof![9 => select(sound).prop_map(String::from), 1 => hostile()]
}

fn route() -> impl Strategy<Value = Value> {
    let shapes = vec![
        json!({"hostname": "a.example.com", "proxyProtocol": "v2"}),
        json!({"hostname": "*.example.com"}),
        json!({"hostname": "b.apps.example.com", "originScheme": "http"}),
        json!({"protocol": "tcp", "port": 443}),
        json!({"protocol": "udp", "name": "named", "port": 53}),
        json!({"protocol": "udp", "port": 3000, "portEnd": 3003, "origin": "2001:db8::1"}),
        json!({"protocol": "tcp", "name": "p2p", "visitorSecret": "text", "peerToPeer": true, "visitorUsers": ["*"]}),
        json!({"protocol": "udp", "name": "private", "visitorSecret": "text"}),
    ];
    let settings = (
        mostly(&["db:5432", "[2001:db8::1]:1"]),
        mostly(&["", "/api"]),
        mostly(&["", "x.internal:80"]),
        mostly(&["", "tcp"]),
        mostly(&["", "1MB"]),
    );
    (select(shapes), settings).prop_map(|(mut route, (origin, path, header, check, limit))| {
        let fields = [
            ("origin", route["origin"].is_null(), origin),
            ("path", route["originScheme"] == "http" && !path.is_empty(), path),
            ("hostHeader", route["originScheme"] == "http", header),
            ("healthCheck", route["protocol"] != "udp", check),
            ("bandwidthLimit", true, limit),
        ];
        fields.into_iter().filter(|(_, fits, _)| *fits).for_each(|(field, _, text)| route[field] = json!(text));
        route
    })
}

/// With the text that its Secret holds.
fn tunnel() -> impl Strategy<Value = (Value, String)> {
    let wires = select(vec!["tcp", "websocket", "wss"]);
    (prop::collection::vec(route(), 1..8), hostile(), wires, any::<[bool; 3]>()).prop_map(|(routes, text, wire, [oidc, proxy, verified])| {
        let secret = json!({"name": "text", "key": "secretKey"});
        let mut entry = json!({"name": "main", "host": "127.0.0.1", "protocol": wire, "subdomainHost": "apps.example.com", "tls": {"systemCA": verified}});
        match oidc {
            true => entry["oidc"] = json!({"tokenUrl": "http://127.0.0.1:9/{{.Envs.T}}", "audience": text, "scope": text, "clientIdSecretRef": secret, "clientSecretRef": secret}),
            false => entry["tokenSecretRef"] = json!({"name": "frps"}),
        }
        if proxy {
            entry["proxy"] = json!({"url": "socks5://127.0.0.1:9", "usernameSecretRef": secret, "passwordSecretRef": secret});
        }
        (json!({"servers": [entry], "routes": routes, "connector": {"replicas": 0}}), text)
    })
}

async fn verify(site: &Site, secret: &str, program: &str) -> Result<Value> {
    let (files, folder) = (site.secret(secret).await?, tempfile::tempdir()?);
    std::fs::create_dir(folder.path().join("secret"))?;
    for (name, text) in &files {
        std::fs::write(folder.path().join("secret").join(name), text)?;
        assert!(name == "token" || !text.contains("hostile-token"), "the token is in {name} of {secret}");
    }
    let mut command = tokio::process::Command::new(towonel_sandbox::frp::programs().await?.join(program));
    command.args(["verify", "-c", &format!("secret/{program}.json")]).current_dir(folder.path()).env_clear();
    let verdict = Output::from(command.envs([("T", TOKEN), ("POD_NAME", "pod"), ("POD_IP", "::1")]).output().await?);
    assert_mentions(&verdict.ok()?.stdout, &["syntax is ok"]);

    let config =
        PLACEHOLDERS.iter().fold(files[&format!("{program}.json")].clone(), |text, it| text.replace(it, "pod"));
    assert!(!config.contains("{{") && !config.contains('\n'), "{config}");
    Ok(config.parse()?)
}

/// With no webhook, so that what admission would deny reaches the reconciler too.
#[tokio::test]
async fn frp_accepts_whatever_is_rendered_and_expands_none_of_it() -> Result<()> {
    let mut sandbox = Sandbox::prepare(BINARY).await?;
    sandbox.operator.flag("webhook-bind-address", 0).flags.remove("webhook-url");
    sandbox.operator.start().await?;
    let node = FrpNode::start(kube::Api::all(sandbox.client()), sandbox.origins.clone()).await?;
    let (site, mut runner) = (Site { node, frps: Frps::new()?, sandbox }, TestRunner::deterministic());
    let mut texts = Vec::new();
    for case in 0..CASES {
        let (spec, text) = tunnel().new_tree(&mut runner).map_err(|reason| anyhow::anyhow!("{reason}"))?.current();
        site.put_secret(&format!("Secret/n{case}/frps"), &[("token", TOKEN)]).await?;
        site.put_secret(&format!("Secret/n{case}/text"), &[("secretKey", &text)]).await?;
        let mut object = manifest(&format!("FrpTunnel/n{case}/edge"), "", "");
        object["spec"] = spec;
        site.apply_object(&object).await?;
        let direct = if case % 2 == 0 { "peerToPeer: true, fallbackRoute: other" } else { "protocol: udp" };
        let visitor = format!(
            "tunnelRef: {{name: edge}}, route: r, port: 1, keySecretRef: {{name: text}}, connector: {{replicas: 0}}, {direct}"
        );
        site.put(&format!("FrpVisitor/n{case}/v"), "", &visitor).await?;
        let more = [
            "",
            "dashboard: {}, kcpPort: 7000",
            "httpPort: 80, subdomainHost: example.com, allowedPorts: {udp: ['1-9']}, maxPortsPerClient: 3",
        ];
        let server = format!(
            "tokenSecretRef: {{name: frps}}, workload: {{replicas: 0}}, service: {{type: ClusterIP}}, {}",
            more[case % more.len()]
        );
        site.put(&format!("FrpServer/n{case}/s"), "", &server).await?;
        texts.push(text);
    }

    let (mut proxies, mut keys) = (0, 0);
    for (case, text) in texts.iter().enumerate() {
        let tunnel = site
            .until_object(&format!("FrpTunnel/n{case}/edge"), "to be deployed", |it| it["status"]["agents"].is_array())
            .await?;
        let connector = tunnel["status"]["agents"][0]["name"].as_str().unwrap_or_default();
        let config = verify(&site, &format!("Secret/n{case}/{connector}"), "frpc").await?;
        if config["auth"]["method"] == "oidc" {
            assert_eq!([&config["auth"]["oidc"]["audience"], &config["auth"]["oidc"]["clientSecret"]], [text, text]);
        }
        for proxy in config["proxies"].as_array().into_iter().flatten() {
            proxies += 1;
            if !proxy["name"].as_str().unwrap_or_default().starts_with("pod_") {
                assert_eq!(proxy["secretKey"], *text);
                keys += 1;
            }
        }
        for secret in ["frpv-v", "frps-s"] {
            site.until_exists(&format!("Secret/n{case}/{secret}")).await?;
        }
        assert_eq!(verify(&site, &format!("Secret/n{case}/frpv-v"), "frpc").await?["visitors"][0]["secretKey"], *text);
        assert_ne!(verify(&site, &format!("Secret/n{case}/frps-s"), "frps").await?["allowPorts"], json!([]));
    }
    assert!(proxies > 3 * CASES && keys > 3, "{proxies} proxies, {keys} keys");

    let mut public = site.operator.log() + &site.operator.metrics().await?;
    for kind in ["FrpTunnel", "FrpServer", "FrpVisitor", "Deployment", "Service", "Event"] {
        public += &json!(site.list(kind).await?).to_string();
    }
    assert!(!public.contains("hostile-token"));
    Ok(())
}
