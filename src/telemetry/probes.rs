//! `/healthz` and `/readyz`.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;
use tokio_util::sync::CancellationToken;

use crate::listen::BindAddress;

/// Ready from when every gate has opened until the process is told to stop. A gate never closes
/// again: a fault that all replicas share would otherwise take all of them out of the Service.
#[derive(Clone)]
pub struct Readiness {
    closed: Arc<Mutex<BTreeSet<&'static str>>>,
    stop: CancellationToken,
}

#[derive(Clone)]
pub struct Gate {
    readiness: Readiness,
    reason: &'static str,
}

impl Readiness {
    pub fn until(stop: CancellationToken) -> Self {
        Self { closed: Arc::default(), stop }
    }

    /// `/readyz` fails, giving `reason`, until the gate is opened.
    pub fn gate(&self, reason: &'static str) -> Gate {
        self.closed().insert(reason);
        Gate { readiness: self.clone(), reason }
    }

    fn closed(&self) -> MutexGuard<'_, BTreeSet<&'static str>> {
        self.closed.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn answer(&self) -> (StatusCode, String) {
        let stopping = self.stop.is_cancelled().then_some("stopping");
        let reasons: Vec<_> = self.closed().iter().copied().chain(stopping).collect();
        match reasons.is_empty() {
            true => (StatusCode::OK, "ok\n".into()),
            false => (StatusCode::SERVICE_UNAVAILABLE, reasons.join("\n") + "\n"),
        }
    }
}

impl Gate {
    pub fn open(&self) {
        self.readiness.closed().remove(self.reason);
    }
}

/// Serves both probes in the background.
pub async fn serve_probes(address: &BindAddress, readiness: Readiness) -> anyhow::Result<()> {
    if let Some(listener) = address.bind("--health-probe-bind-address").await? {
        let routes = Router::new()
            .route("/healthz", get(async || "ok\n"))
            .route("/readyz", get(move || std::future::ready(readiness.answer())));
        tokio::spawn(super::serve_plain(listener, routes));
    }
    Ok(())
}
