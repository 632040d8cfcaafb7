//! Logs, metrics and probes.

mod logs;
mod probes;

use std::time::Duration;

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use metrics_exporter_prometheus::{Matcher, PrometheusBuilder};
use tokio::net::TcpListener;

use crate::listen::{self, BindAddress};
pub use logs::LogFlags;
pub use probes::{Gate, Readiness, serve_probes};

const CALL_BUCKETS: &[f64] = &[0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0];
const REVIEW_BUCKETS: &[f64] = &[0.000_1, 0.000_25, 0.001, 0.005, 0.025, 0.1, 1.0];
/// Histograms keep every sample until it is sorted into a bucket.
const UPKEEP_INTERVAL: Duration = Duration::from_secs(2);
const MAX_CONNECTIONS: usize = 64;

/// Installs the recorder and serves `/metrics` in the background.
pub async fn serve_metrics(address: &BindAddress) -> anyhow::Result<()> {
    let Some(listener) = address.bind("--metrics-bind-address").await? else {
        return Ok(());
    };
    let recorder = PrometheusBuilder::new()
        .set_buckets(CALL_BUCKETS)?
        .set_buckets_for_metric(Matcher::Suffix("review_duration_seconds".into()), REVIEW_BUCKETS)?
        .install_recorder()?;
    metrics::gauge!("towonel_operator_build_info", "version" => env!("CARGO_PKG_VERSION")).set(1);

    let upkeep = recorder.clone();
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(UPKEEP_INTERVAL).await;
            upkeep.run_upkeep();
        }
    });
    let render = move || {
        record_memory();
        std::future::ready(([(CONTENT_TYPE, "text/plain; version=0.0.4")], recorder.render()))
    };
    tokio::spawn(serve_plain(listener, Router::new().route("/metrics", get(render))));
    Ok(())
}

/// Linux only; elsewhere the metric is absent.
fn record_memory() {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB"));
    if let Some(kibibytes) = resident.and_then(|text| text.trim().parse::<f64>().ok()) {
        metrics::gauge!("process_resident_memory_bytes").set(kibibytes * 1024.0);
    }
}

async fn serve_plain(listener: TcpListener, routes: Router) {
    let mut connections = listen::Connections::new(listener, MAX_CONNECTIONS);
    loop {
        connections
            .accept(|stream, _| {
                let connection = hyper::server::conn::http1::Builder::new()
                    .timer(TokioTimer::new())
                    .keep_alive(false)
                    .max_buf_size(16 * 1024)
                    .serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes.clone()));
                async move { drop(connection.await) }
            })
            .await;
    }
}
