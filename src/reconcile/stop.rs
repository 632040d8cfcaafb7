//! Why a pass ends early, and when the next one is then due.

use std::time::Duration;

use super::StoreError;
use crate::{api::conditions, backoff::Backoff};

/// How often to look for something that no watch tells us of, such as a Secret that is not ours.
pub const POLL: Duration = Duration::from_secs(5);
pub const STALE_RETRY: Duration = Duration::from_millis(300);
const FIRST_RETRY: Duration = Duration::from_secs(1);
const LAST_RETRY: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, PartialEq)]
pub enum Stop {
    /// What it began with is out of date.
    Stale,
    RateLimited(Option<Duration>),
    /// A call failed, and may work later.
    Failed(String),
    /// A person has to act. The reason and message go on the Ready condition.
    Blocked(&'static str, String),
}

/// The passes that have failed in a row.
pub struct Failures {
    pub count: u32,
    backoff: Backoff,
}

impl Stop {
    /// Adds to what a person is told.
    pub fn with_help(self, help: &str) -> Stop {
        match self {
            Stop::Blocked(reason, why) => Stop::Blocked(reason, format!("{why}; {help}")),
            Stop::Failed(why) => Stop::Failed(format!("{why}; {help}")),
            other => other,
        }
    }

    /// For the metrics.
    pub(super) fn outcome(&self) -> &'static str {
        match self {
            Stop::Stale => "superseded",
            Stop::RateLimited(_) => "rate_limited",
            Stop::Failed(_) => "error",
            Stop::Blocked(..) => "blocked",
        }
    }

    /// The reason and message for the Ready condition. Nothing for what says nothing about the tunnel.
    pub fn not_ready(&self) -> Option<(&'static str, &str)> {
        match self {
            Stop::Failed(message) => Some((conditions::API_ERROR, message)),
            Stop::Blocked(reason, message) => Some((reason, message)),
            Stop::Stale | Stop::RateLimited(_) => None,
        }
    }
}

/// For the API server's refusal of a list.
pub fn ask_for_rights(refusal: &str) -> String {
    format!("{refusal:.600}; give the operator the rights in its chart's rbac.yaml")
}

impl From<StoreError> for Stop {
    fn from(error: StoreError) -> Stop {
        match error {
            StoreError::Conflict => Stop::Stale,
            other => Stop::Failed(other.to_string()),
        }
    }
}

impl Failures {
    /// Counts the failure, and gives the wait for the next pass.
    pub(super) fn wait_after(&mut self, stop: &Stop) -> Duration {
        if *stop == Stop::Stale {
            return STALE_RETRY;
        }
        self.count += 1;
        let backoff = self.backoff.next_wait();
        match stop {
            Stop::RateLimited(Some(asked)) => *asked,
            // Most such waits end with a Secret that no watch covers. The others would ask the remote side each time.
            Stop::Blocked(conditions::INVALID_CONFIG | conditions::SECRET_CLASH, _) => POLL,
            Stop::Blocked(..) => backoff.max(POLL),
            _ => backoff,
        }
    }
}

impl Default for Failures {
    fn default() -> Failures {
        Failures { count: 0, backoff: Backoff::new(FIRST_RETRY, LAST_RETRY) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_of_ending_has_its_wait() {
        let blocked = |reason| Stop::Blocked(reason, String::new());
        // The least and most seconds after the first such pass, and after the twentieth.
        let cases = [
            (Stop::Stale, [(0.3, 0.3), (0.3, 0.3)]),
            (Stop::RateLimited(Some(Duration::from_secs(90))), [(90.0, 90.0), (90.0, 90.0)]),
            (Stop::RateLimited(None), [(0.6, 1.4), (30.0, 60.0)]),
            (Stop::Failed(String::new()), [(0.6, 1.4), (30.0, 60.0)]),
            (blocked(conditions::INVALID_CONFIG), [(5.0, 5.0), (5.0, 5.0)]),
            (blocked("TokenLost"), [(5.0, 5.0), (30.0, 60.0)]),
        ];
        for (stop, bounds) in cases {
            let mut failures = Failures::default();
            let waits: Vec<f64> = (0..20).map(|_| failures.wait_after(&stop).as_secs_f64()).collect();
            for (wait, (least, most)) in [waits[0], waits[19]].into_iter().zip(bounds) {
                assert!((least..=most).contains(&wait), "{stop:?}: {wait}");
            }
            assert_eq!(failures.count, if stop == Stop::Stale { 0 } else { 20 });
        }
    }
}
