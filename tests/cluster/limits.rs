//! Each limit on input is passed while the operator has little memory, and ordinary reviews go on.

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::client::TlsStream;

use crate::certificates::{bundle, connect};
use crate::faults::find_no_secret;
use crate::support::*;

const MIB: usize = 1 << 20;
const MAX_REVIEW: usize = 7 * MIB;
/// With room for the rest of the object.
const MOST_VALUES: usize = 100_000 - 100;
const MEMORY_CAP_MIB: u32 = 128;

struct Capped {
    sandbox: Sandbox,
    ca: String,
}

impl Capped {
    async fn start() -> Result<Capped> {
        let mut sandbox = Sandbox::prepare(BINARY).await?;
        sandbox.operator.memory_cap = Some(MEMORY_CAP_MIB);
        sandbox.operator.flag("zap-log-level", "debug");
        sandbox.start_operator().await?;
        sandbox.put(TUNNEL, "", "").await?;
        Ok(Capped { ca: bundle(&sandbox).await?, sandbox })
    }

    async fn send(&self, path: &str, length: usize, body: &str) -> Result<TlsStream<TcpStream>> {
        let mut stream = connect(&self.sandbox.operator, &self.ca).await?;
        let head = format!("POST {path} HTTP/1.1\r\nhost: x\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n");
        // It may answer and close before it has read everything.
        let _ = stream.write_all((head + body).as_bytes()).await;
        let _ = stream.flush().await;
        Ok(stream)
    }

    /// The validating webhook's answer, after the mutating one has had the same review.
    async fn ask(&self, review: &str) -> Result<String> {
        answer(self.send("/mutate", review.len(), review).await?).await?;
        answer(self.send("/validate", review.len(), review).await?).await
    }

    async fn finish(&self) -> Result<()> {
        let Capped { sandbox, .. } = self;
        sandbox.operator.admitting(sandbox).await?;
        let stored = json!([sandbox.list("Event").await?, sandbox.list("TowonelTunnel").await?]).to_string();
        find_no_secret(sandbox, &[&stored, &sandbox.operator.log(), &sandbox.operator.metrics().await?])
    }
}

async fn answer(mut stream: TlsStream<TcpStream>) -> Result<String> {
    let mut said = Vec::new();
    let reading = tokio::time::timeout(std::time::Duration::from_secs(90), stream.read_to_end(&mut said));
    // A reset is a close too.
    let _ = reading.await.context("no answer comes")?;
    Ok(format!("{:.3000}", String::from_utf8_lossy(&said)))
}

/// A review of the object, with `filler` in place of the string `"FILL"`.
fn review(object: &Value, filler: &str) -> String {
    let group = object["apiVersion"].as_str().and_then(|text| text.split_once('/')).unwrap_or_default().0;
    let request = json!({"uid": "1", "operation": "CREATE", "object": object,
        "kind": {"group": group, "kind": object["kind"]}});
    let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request});
    review.to_string().replace(r#""FILL""#, filler)
}

fn crowd(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(",")
}

#[tokio::test]
async fn the_largest_and_deepest_reviews_are_answered() -> Result<()> {
    let capped = Capped::start().await?;
    let shop = "tunnel=true hostname=shop.example.com";
    assert_mentions(&answer(capped.send("/validate", MAX_REVIEW + 1, "").await?).await?, &["413", "7 MiB"]);

    let nested = "[".repeat(3 * MIB) + &"]".repeat(3 * MIB);
    let unread = review(&manifest(SHOP, shop, &format!("{HTTPS}, other: FILL")), &nested);
    assert_mentions(&capped.ask(&unread).await?, &[r#""allowed":true"#]);
    let read = review(&manifest(TUNNEL, "", "defaultAgent: {workload: {affinity: FILL}}"), &nested);
    assert_mentions(&capped.ask(&read).await?, &[r#""allowed":false"#, "recursion limit", "unreadable-object"]);

    let mut annotated = manifest(SHOP, "", HTTPS);
    annotated["metadata"]["annotations"] = json!("FILL");
    let keys = format!("{{{}}}", crowd(MOST_VALUES, |number| format!(r#""towonel.io/{number}":"""#)));
    assert_mentions(&capped.ask(&review(&annotated, &keys)).await?, &["too-many-annotations"]);

    let gateway = "gatewayClassName: envoy, listeners: [{name: tls, protocol: HTTPS, port: 443}]";
    capped.sandbox.put("Service/web/proxy", "", HTTPS).await?;
    capped.sandbox.put("Gateway/web/public", "gateway-service=proxy auto-routes=true", gateway).await?;
    let agent = manifest("TowonelAgent/net/own", "", "tunnelRef: {name: edge}, tcp: [FILL]");
    let route = manifest("HTTPRoute/web/wide", "", "parentRefs: [{name: public}], hostnames: [FILL]");
    let ports = manifest(SHOP, "tunnel=true absent.tcp=true", "ports: [FILL]");
    for (object, items, says) in [
        (&agent, crowd(2 * MIB, |_| "{}".into()), "more than 100000 fields"),
        (&agent, crowd(MOST_VALUES, |_| "{}".into()), "missing field `name`"),
        (&agent, crowd(MOST_VALUES / 2, |_| r#"{"name":"","origin":""}"#.into()), "invalid-name"),
        (&route, crowd(1025, |n| format!(r#""{n}.example.com""#)), "more than 1024 items"),
        (&route, crowd(1024, |n| format!(r#""{n}.example.com""#)), "auto-published"),
        (&ports, crowd(MOST_VALUES, |n| format!(r#"{{"name":"p{n}"}}"#)), "unknown-port"),
    ] {
        let said = capped.ask(&review(object, &items)).await.with_context(|| object.to_string())?;
        ensure!(said.contains(says), "{object} gets {said}\n{}", capped.sandbox.operator.log_tail());
    }
    capped.finish().await
}

#[tokio::test]
async fn more_connections_and_bodies_than_fit_are_turned_away() -> Result<()> {
    let capped = Capped::start().await?;
    let mut open = Vec::new();
    for _ in 0..560 {
        open.push(capped.send("/validate", MAX_REVIEW, &" ".repeat(30_000)).await?);
    }
    // Together these are twice the memory that there is.
    let large = " ".repeat(MAX_REVIEW - 1);
    for _ in 0..40 {
        open.push(capped.send("/validate", MAX_REVIEW, &large).await?);
    }
    let ordinary = review(&manifest(SHOP, "tunnel=maybe", HTTPS), "");
    assert_mentions(&capped.ask(&ordinary).await?, &["invalid-boolean"]);
    for stream in open {
        let said = answer(stream).await?;
        assert!(said.is_empty() || said.contains("within 5 s") || said.contains("too many large"), "{said}");
    }
    assert!(capped.sandbox.operator.metric("bad_requests_total", &["busy"]).await? > 0.0);
    capped.finish().await
}

#[tokio::test]
async fn annotations_and_routes_past_their_limits_are_refused_and_the_rest_is_served() -> Result<()> {
    let capped = Capped::start().await?;
    let sandbox = &capped.sandbox;
    sandbox.publish("shop", "").await?;
    let keys: String = (0..512).map(|number| format!("p{number}.tcp=true ")).collect();
    let denial = sandbox.put("Service/web/wide", &(keys + "tunnel=true"), HTTPS).await.err().context("admitted")?;
    assert_mentions(&format!("{denial:#}"), &["513", "limit of 512", "too-many-annotations"]);

    let entries =
        (0..2000).map(|n| json!({"hostname": format!("app-{n:04}.example.com"), "origin": "app.web.svc:443"}));
    let mut agent = manifest("TowonelAgent/net/own", "", "tunnelRef: {name: edge}");
    agent["spec"]["services"] = entries.collect();
    sandbox.origins.add("app.web.svc:443").await?;
    sandbox.apply_object(&agent).await?;
    sandbox.until_event("TowonelAgent/net/own", "table-full").await?;
    sandbox.until_served("app-0000.example.com", "app.web.svc:443").await?;
    let late = manifest("Service/web/late", "tunnel=true hostname=one-route-too-many.example.com", HTTPS).to_string();
    assert_mentions(&sandbox.kubectl_with("apply -f -", &late).await?.ok()?.stderr, &["no room", "table-full"]);
    sandbox.until_status("Service/web/late", "table-full").await?;
    sandbox.until_served("shop.example.com", "shop.web.svc:443").await?;
    assert_eq!(sandbox.kubelet.crashes(), [""; 0]);
    capped.finish().await
}
