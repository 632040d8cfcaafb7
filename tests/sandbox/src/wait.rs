//! Waiting for a condition instead of for time.

use std::time::Duration;

use anyhow::Result;
use tokio::time::{Instant, sleep};

/// Long enough for a heavily loaded machine. Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

/// Retries `check` until it succeeds. On a timeout, the error holds what it last saw.
pub async fn eventually<T>(what: &str, check: impl AsyncFnMut() -> Result<T>) -> Result<T> {
    let patience = std::env::var("TOWONEL_SANDBOX_PATIENCE")
        .ok()
        .and_then(|seconds| seconds.parse().ok())
        .map_or(PATIENCE, Duration::from_secs);
    within(patience, what, check).await
}

pub(crate) async fn within<T>(patience: Duration, what: &str, mut check: impl AsyncFnMut() -> Result<T>) -> Result<T> {
    let deadline = Instant::now() + patience;
    let mut pause = Duration::from_millis(20);
    loop {
        match check().await {
            Ok(value) => return Ok(value),
            Err(last) if Instant::now() >= deadline => {
                return Err(last.context(format!("timed out waiting for {what}")));
            }
            Err(_) => sleep(pause).await,
        }
        pause = (pause * 3 / 2).min(Duration::from_millis(250));
    }
}
