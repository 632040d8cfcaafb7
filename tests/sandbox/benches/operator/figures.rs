//! Timing, percentiles, and the table that is printed at the end.

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::Result;

const POLL: Duration = Duration::from_millis(5);
const PATIENCE: Duration = Duration::from_secs(90);

/// By nearest rank, so it is always one of the samples. Zero when there are none.
pub fn percentile(samples: impl IntoIterator<Item = f64>, percent: usize) -> f64 {
    let mut samples: Vec<f64> = samples.into_iter().collect();
    samples.sort_by(f64::total_cmp);
    samples.get((samples.len() * percent).div_ceil(100).saturating_sub(1)).copied().unwrap_or_default()
}

pub fn median(samples: impl IntoIterator<Item = f64>) -> f64 {
    percentile(samples, 50)
}

pub fn millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

/// How long after `began` the check first passes. It looks far more often than the sandbox's own waits do.
pub async fn millis_until(began: Instant, mut check: impl AsyncFnMut() -> Result<()>) -> Result<f64> {
    while let Err(error) = check().await {
        if began.elapsed() > PATIENCE {
            return Err(error.context("timed out"));
        }
        tokio::time::sleep(POLL).await;
    }
    Ok(millis(began.elapsed()))
}

/// Prints as Markdown.
#[derive(Default)]
pub struct Table(Vec<[String; 3]>);

impl Table {
    pub fn report(&mut self, measure: impl Into<String>, figure: String) {
        self.0.push([measure.into(), figure, String::new()]);
    }

    pub fn judge(&mut self, measure: impl Into<String>, figure: String, target: &str, is_met: bool) {
        self.0.push([measure.into(), figure, format!("{target}: {}", if is_met { "met" } else { "MISSED" })]);
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let head = [["Measure", "Figure", "Target"], ["---"; 3]].map(|row| row.map(String::from));
        let rows = || head.iter().chain(&self.0);
        let [a, b, c] = [0, 1, 2].map(|column| rows().map(|row| row[column].chars().count()).max().unwrap_or(0));
        rows().try_for_each(|[measure, figure, target]| writeln!(f, "| {measure:a$} | {figure:b$} | {target:c$} |"))
    }
}
