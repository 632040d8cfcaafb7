//! The real cloudflared accepts whatever is rendered, and sends each URL where `plan` says.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use towonel_sandbox::cloudflare::{ACCOUNT, API_TOKEN, Decision};

use crate::support::*;

const CASES: usize = 24;
const URLS_IN_A_CASE: usize = 16;
const HOSTNAMES: [&str; 8] = [
    "a.example.com",
    "A.Example.com",
    "example.com",
    "x.a.example.com",
    "*.example.com",
    "*.a.example.com",
    "*.com",
    "*",
];
const PATHS: [&str; 8] = ["/", "/a", "/a/", "/a/b", "/ab", "/a.b", "/A", "/~-_"];
const HOSTILE: [&str; 7] = ["/a|", "/.*", "/a$", "a b", "a\nb", "\"}", "é"];

fn route() -> impl Strategy<Value = Value> {
    let field = |name: &'static str, tenths: u32, sound: &[&'static str]| {
        let text = prop_oneof![12 => select(sound.to_vec()), 1 => select(HOSTILE.to_vec())];
        prop::option::weighted(f64::from(tenths) / 10.01, text)
            .prop_map(move |text| text.map(|text| (name, json!(text))))
    };
    let fields = vec![
        field("path", 5, &PATHS),
        field("access", 2, &["staff", "staff, nobody"]),
        field("originScheme", 4, &["http", "https", "https", "tcp", "ssh", "rdp", "smb"]),
        field("originServerName", 2, &["inner.example.com", "192.0.2.1"]),
        field("hostHeader", 2, &["inner.lan:8080"]),
    ];
    let hosts = select(vec!["app", "my_app.lan.", "192.0.2.1", "[2001:db8::1]"]);
    (select(HOSTNAMES.to_vec()), hosts, fields, any::<[bool; 2]>()).prop_map(|(hostname, host, fields, [verifies, is_tuned])| {
        let mut route: Value = fields.into_iter().flatten().collect();
        (route["hostname"], route["origin"], route["originTlsVerify"]) = (json!(hostname), json!(host), json!(verifies));
        if is_tuned {
            route["originOptions"] = yaml(
                "http2Origin: true, disableChunkedEncoding: true, noHappyEyeballs: true, connectTimeout: 1, tlsTimeout: 2,
                tcpKeepAlive: 3, keepAliveTimeout: 4, keepAliveConnections: 65535",
            );
        }
        route
    })
}

/// Each has a port of its own, so that an origin tells its route.
fn routes() -> impl Strategy<Value = Vec<Value>> {
    prop::collection::vec(route(), 1..16).prop_map(|mut routes| {
        for (port, route) in (1000..).zip(&mut routes) {
            route["origin"] = json!(format!("{}:{port}", route["origin"].as_str().unwrap_or_default()));
        }
        routes
    })
}

fn urls() -> impl Strategy<Value = Vec<(&'static str, &'static str)>> {
    let hostnames = vec![
        "a.example.com",
        "example.com",
        "b.example.com",
        "x.a.example.com",
        "y.x.a.example.com",
        "xa.example.com",
        "example.org",
    ];
    let paths =
        vec!["/", "/a", "/a/", "/a/b", "/a/b/c", "/a/bc", "/ab", "/abc", "/a.b", "/axb", "/A", "/x/a", "/~-_/x"];
    prop::collection::vec((select(hostnames), select(paths)), URLS_IN_A_CASE)
}

/// As the manual says: the closest name that has a route for the path, and there the longest path.
fn closest<'a>(routes: &[&'a Value], hostname: &str, path: &str) -> Option<&'a Value> {
    let closeness = |route: &Value| {
        let (name, prefix) = (route["hostname"].as_str()?, route["path"].as_str().unwrap_or_default());
        let by_name = match name.strip_prefix('*') {
            Some(ending) => hostname.ends_with(ending).then_some(ending.len()),
            None => (name == hostname).then_some(usize::MAX),
        };
        format!("{path}/").starts_with(&format!("{prefix}/")).then_some((by_name?, prefix.len()))
    };
    routes.iter().filter_map(|route| Some((closeness(route)?, *route))).max_by_key(|(rank, _)| *rank).map(|it| it.1)
}

async fn cloudflared(arguments: &[&str]) -> Result<String> {
    let mut command = tokio::process::Command::new("cloudflared");
    let output = command.arg("tunnel").args(arguments).output().await.context("run this with `just peers`")?;
    Ok(Output::from(output).ok()?.stdout)
}

/// A file has durations with a unit, where the API has seconds.
fn as_file(config: &Value) -> String {
    let mut config = config.clone();
    let requests = config["ingress"]
        .as_array_mut()
        .into_iter()
        .flatten()
        .filter_map(|rule| rule.get_mut("originRequest")?.as_object_mut());
    for (_, seconds) in requests.flatten().filter(|(name, _)| name.ends_with("Timeout") || *name == "tcpKeepAlive") {
        *seconds = json!(format!("{seconds}s"));
    }
    config.to_string()
}

/// With no webhook, so that what admission would deny reaches the reconciler too.
#[tokio::test]
async fn cloudflared_accepts_whatever_is_rendered_and_picks_the_route_that_plan_names() -> Result<()> {
    let mut sandbox = Sandbox::prepare(BINARY).await?;
    sandbox.operator.flag("webhook-bind-address", 0).flags.remove("webhook-url");
    sandbox.operator.start().await?;
    sandbox.cloudflare.add_policy("staff", Decision::Allow);
    sandbox.put("Secret/net/cloudflare", "", &format!("token: {API_TOKEN}")).await?;
    let (mut runner, file) = (TestRunner::deterministic(), tempfile::NamedTempFile::new()?);
    let (id, file_name, mut kinds) = ("CloudflareTunnel/net/edge", file.path().to_string_lossy(), Vec::new());
    for _ in 0..CASES {
        let (routes, urls) =
            (routes(), urls()).new_tree(&mut runner).map_err(|reason| anyhow::anyhow!("{reason}"))?.current();
        let mut tunnel = manifest(
            id,
            "",
            &format!("accountId: {ACCOUNT}, apiTokenSecretRef: {{name: cloudflare}}, connector: {{replicas: 0}}"),
        );
        tunnel["spec"]["routes"] = json!(routes);
        let generation = sandbox.apply_object(&tunnel).await?["metadata"]["generation"].take();
        let is_written =
            |it: &Value| it["status"]["observedGeneration"] == generation && it["status"]["phase"] == "Ready";
        let stored = sandbox.until_object(id, "to be written", is_written).await?;

        let config = sandbox.cloudflare.state().tunnel()?.config;
        assert_mentions(&cloudflared(&["ingress", "validate", "--json", &config.to_string()]).await?, &["OK"]);
        std::fs::write(&file, as_file(&config))?;
        // Only for a file does it tell of keys that it does not know.
        let verdict = cloudflared(&["--config", &file_name, "ingress", "validate"]).await?;
        assert!(verdict.ends_with("OK\n") && !verdict.contains("unused"), "{verdict}");

        let plan: Value = sandbox.command(&["plan", "--cluster", "--format", "json"]).await?.stdout.parse()?;
        // A guarded route of the case before stays closed while this one has a fault.
        let planned: Vec<_> =
            [&plan["routes"], &stored["status"]["closed"]].into_iter().filter_map(Value::as_array).flatten().collect();
        for (hostname, path) in urls {
            let said =
                cloudflared(&["--config", &file_name, "ingress", "rule", &format!("https://{hostname}{path}")]).await?;
            let service = said.split_once("service: ").with_context(|| said.clone())?.1.trim();
            let (kind, expected) = match closest(&planned, hostname, path) {
                None => ("none", "http_status:404".into()),
                Some(route) if is_closed(&stored, route) => ("closed", "http_status:403".into()),
                Some(route) => {
                    let [scheme, origin] =
                        ["originScheme", "origin"].map(|field| route[field].as_str().unwrap_or("http"));
                    (if route["access"].is_null() { "open" } else { "guarded" }, format!("{scheme}://{origin}"))
                }
            };
            assert_eq!(service, expected, "for {hostname}{path} in {config:#}");
            kinds.push(kind);
        }
    }
    for kind in ["none", "closed", "guarded", "open"] {
        assert!(kinds.iter().filter(|it| **it == kind).count() >= 3, "too few URLs are {kind}");
    }
    Ok(())
}

fn is_closed(tunnel: &Value, route: &Value) -> bool {
    let mut recorded = tunnel["status"]["routes"].as_array().into_iter().flatten();
    route["origin"].is_null() || recorded.any(|it| it["origin"] == route["origin"] && it["reason"] == "access-failed")
}
