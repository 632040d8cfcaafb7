//! How long to wait after each failure in a row.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};

/// The waits double, with jitter, so that those who failed together do not come back together.
pub struct Backoff {
    builder: ExponentialBuilder,
    waits: ExponentialBackoff,
}

impl Backoff {
    /// The first wait is `first` on average, and none is over `longest`.
    pub fn new(first: Duration, longest: Duration) -> Backoff {
        // The jitter adds up to as much again.
        let builder = ExponentialBuilder::new().with_min_delay(first * 2 / 3).with_max_delay(longest / 2);
        let builder = builder.with_jitter().without_max_times();
        Backoff { builder, waits: builder.build() }
    }

    pub fn next_wait(&mut self) -> Duration {
        self.waits.next().unwrap_or(Duration::MAX)
    }

    pub fn reset(&mut self) {
        self.waits = self.builder.build();
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn waits_grow_to_the_limit_and_differ() {
        let mut backoff = Backoff::new(Duration::from_secs(3), Duration::from_secs(60));
        let waits: Vec<Duration> = (0..100).map(|_| backoff.next_wait()).collect();
        for (wait, least) in waits.iter().zip([2.0, 4.0, 8.0, 16.0].into_iter().chain([30.0; 96])) {
            assert!((least..=least * 2.0).contains(&wait.as_secs_f32()), "{wait:?} for {least}");
        }
        assert!(BTreeSet::from_iter(&waits[4..]).len() > 1);
        backoff.reset();
        assert!(backoff.next_wait() <= Duration::from_secs(4));
    }
}
