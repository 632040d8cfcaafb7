//! What the remote side has refused lately, so that it is not asked the same in every pass.

use std::{
    collections::HashMap,
    hash::Hash,
    time::{Duration, Instant},
};

use super::POLL;
use crate::backoff::Backoff;

const LONGEST_WAIT: Duration = Duration::from_secs(300);

/// By a key `K` that says what was asked.
pub struct Refusals<K, E>(HashMap<K, Refused<E>>);

struct Refused<E> {
    error: E,
    backoff: Backoff,
    retry_at: Instant,
}

impl<K: Eq + Hash, E: Clone> Refusals<K, E> {
    pub fn has(&self, call: &K) -> bool {
        self.0.contains_key(call)
    }

    /// The answer that still stands, and for how long.
    pub fn standing(&self, call: &K, now: Instant) -> Option<(E, Duration)> {
        let refused = self.0.get(call).filter(|refused| refused.retry_at > now)?;
        Some((refused.error.clone(), refused.retry_at - now))
    }

    /// Gives the wait before the call is made again.
    pub fn note(&mut self, call: K, error: E, now: Instant) -> Duration {
        let mut backoff = self.0.remove(&call).map_or_else(|| Backoff::new(POLL, LONGEST_WAIT), |it| it.backoff);
        let wait = backoff.next_wait();
        self.0.insert(call, Refused { error, backoff, retry_at: now + wait });
        wait
    }

    pub fn forget(&mut self, call: &K) {
        self.0.remove(call);
    }

    /// Drops those that nobody has asked about since they were due.
    pub fn forget_old(&mut self, now: Instant) {
        self.0.retain(|_, refused| now < refused.retry_at + LONGEST_WAIT);
    }
}

impl<K, E> Default for Refusals<K, E> {
    fn default() -> Self {
        Refusals(HashMap::new())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_stands_ever_longer_and_is_forgotten_when_nobody_asks() {
        let (mut refusals, now) = (Refusals::default(), Instant::now());
        let first = refusals.note("add", "taken", now);
        assert_eq!(refusals.standing(&"add", now), Some(("taken", first)));
        assert_eq!((refusals.standing(&"add", now + first), refusals.standing(&"other", now)), (None, None));
        let later = (0..10).map(|_| refusals.note("add", "taken", now)).last().unwrap();
        assert!((LONGEST_WAIT / 2..=LONGEST_WAIT).contains(&later), "{later:?}");
        refusals.forget_old(now + later);
        assert!(refusals.has(&"add"));
        refusals.forget_old(now + later + LONGEST_WAIT);
        assert!(!refusals.has(&"add"));
    }
}
