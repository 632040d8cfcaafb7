//! From apply to the first byte through the real frp, beside many other routes.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};
use towonel_sandbox::frp::{FrpNode, Frps, TOKEN};
use towonel_sandbox::{Cluster, Crds, Sandbox, visit};

use crate::figures::{Table, millis_until, percentile};

const SAMPLES: u16 = 100;
const TUNNEL: &str = "FrpTunnel/net/edge";

fn service(name: &str, key: &str, value: String) -> Value {
    let mut annotations = json!({"towonel.io/tunnel": "true", "towonel.io/tunnel-kind": "frp"});
    annotations[format!("towonel.io/{key}")] = json!(value);
    let spec = json!({"selector": {"app": name}, "ports": [{"name": "main", "port": 5000}]});
    json!({"apiVersion": "v1", "kind": "Service", "metadata": {"namespace": "net", "name": name, "annotations": annotations}, "spec": spec})
}

pub async fn first_byte(binary: &Path, sources: usize, table: &mut Table) -> Result<()> {
    eprintln!("Publishing {sources} Services through frp...");
    let mut sandbox = Sandbox::around(Cluster::private(binary, Crds::ALL).await?).await?;
    sandbox.start_operator().await?;
    let (_node, frps) =
        (FrpNode::start(kube::Api::all(sandbox.client()), sandbox.origins.clone()).await?, Frps::started().await?);
    let (metadata, server) = (
        json!({"namespace": "net", "name": "edge"}),
        json!({"name": "main", "host": frps.address, "tokenSecretRef": {"name": "edge"}}),
    );
    sandbox
        .apply(
            &json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"token": TOKEN}})
                .to_string(),
        )
        .await?;
    let tunnel = json!({"apiVersion": "towonel.io/v1alpha1", "kind": "FrpTunnel", "metadata": metadata, "spec": {"servers": [server]}});
    sandbox.apply_object(&tunnel).await?;
    let others =
        (0..sources).map(|index| service(&format!("site-{index}"), "hostname", format!("site-{index}.example.com")));
    stream::iter(others)
        .map(async |it| sandbox.apply_object(&it).await.map(drop))
        .buffer_unordered(16)
        .try_collect::<()>()
        .await?;
    for index in 0..sources {
        sandbox.until_status(&format!("Service/net/site-{index}"), "Ready").await?;
    }

    let mut times = Vec::new();
    for port in 3000..3000 + SAMPLES {
        let (name, address) = (format!("new-{port}"), frps.at(port));
        let mut new = service(&name, "public-port", port.to_string());
        new["metadata"]["annotations"]["towonel.io/protocol"] = json!("tcp");
        sandbox.origins.add_at_its_port(&format!("{name}.net.svc:5000")).await?;
        let began = Instant::now();
        sandbox.apply_object(&new).await?;
        times.push(millis_until(began, async || visit::tcp(address, "hi").await.map(drop)).await?);
        sandbox.until_status(&format!("Service/net/{name}"), "Ready").await?;
    }
    let summary = sandbox.get(TUNNEL).await?["status"]["summary"].take();
    ensure!(summary == format!("{} ready", sources + usize::from(SAMPLES)), "the tunnel has {summary}");
    let [p50, p99] = [50, 99].map(|percent| percentile(times.iter().copied(), percent));
    let measure = format!("One new Service beside {sources} on frp, from apply to the first byte");
    table.judge(
        measure,
        format!("p50 {p50:.0} ms, p99 {p99:.0} ms"),
        "under 500 and 1,500 ms",
        p50 < 500.0 && p99 < 1500.0,
    );
    Ok(())
}
