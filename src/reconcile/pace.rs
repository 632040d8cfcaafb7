//! When a write has to wait: for a rollout to finish, or because someone keeps undoing it.

use std::time::{Duration, Instant};

use crate::model::fingerprint;

const FIRST_WAIT: Duration = Duration::from_secs(10);
const LONGEST_WAIT: Duration = Duration::from_secs(300);
/// So many times a write is made again at once, since a hand edit should be put back at once.
const FREE_REPEATS: u32 = 2;

/// What is left of a wait that began at `since` and has been doubled so often.
fn left(since: Instant, doublings: u32, now: Instant) -> Option<Duration> {
    let wait = LONGEST_WAIT.min(FIRST_WAIT * (1 << doublings.min(8)));
    Some((since + wait).saturating_duration_since(now)).filter(|left| !left.is_zero())
}

/// A new template ends the pods that are still starting, so steady changes could keep the old ones for ever.
///
/// One interruption is free, as it may be the fix. After that each rollout gets twice the time of the one before.
#[derive(Default)]
pub struct Pace {
    began: Option<Instant>,
    interruptions: u32,
}

impl Pace {
    /// How long the rollout that is under way is still left alone.
    pub fn wait(&self, now: Instant) -> Option<Duration> {
        left(self.began?, self.interruptions.checked_sub(1)?, now)
    }

    pub fn begin(&mut self, interrupts: bool, now: Instant) {
        self.began = Some(now);
        self.interruptions += u32::from(interrupts);
    }
}

/// How often the same thing had to be written again, which means that someone undid it.
#[derive(Default)]
pub struct Repeats {
    /// A fingerprint of the last write, and its time.
    last: Option<(u64, Instant)>,
    count: u32,
}

impl Repeats {
    pub fn wait(&self, write: &str, now: Instant) -> Option<Duration> {
        let (_, at) = self.last.as_ref().filter(|(last, _)| *last == fingerprint(write))?;
        left(*at, self.count.checked_sub(FREE_REPEATS)?, now)
    }

    pub fn wrote(&mut self, write: &str, now: Instant) {
        let write = fingerprint(write);
        let is_repeat = !self.is_forgotten(now) && self.last.as_ref().is_some_and(|(last, _)| *last == write);
        self.count = if is_repeat { self.count + 1 } else { 0 };
        self.last = Some((write, now));
    }

    pub fn is_forgotten(&self, now: Instant) -> bool {
        self.last.as_ref().is_none_or(|(_, at)| now > *at + LONGEST_WAIT * 2)
    }
}

pub const WRITE_UNDONE: &str = "WriteUndone";

pub fn undone(what: &str) -> String {
    format!(
        "something keeps undoing the operator's write to {what}, so it is made ever more rarely; \
         find that controller in metadata.managedFields, and have it leave the write alone"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rollout_finishes_however_fast_changes_come() {
        let start = Instant::now();
        for (pod_seconds, bound) in [(8, 10), (25, 60), (250, 600)] {
            let (mut pace, mut began) = (Pace::default(), 0);
            let finished = (1..1000).find(|second| {
                let now = start + Duration::from_secs(*second);
                let is_finished = second - began >= pod_seconds;
                if !is_finished && pace.wait(now).is_none() {
                    pace.begin(true, now);
                    began = *second;
                }
                is_finished
            });
            assert!(finished.is_some_and(|second| second <= bound), "{pod_seconds} s pods: {finished:?}");
        }
    }

    #[test]
    fn only_the_same_write_again_is_held_back() {
        let (mut repeats, now) = (Repeats::default(), Instant::now());
        let mut waits = Vec::new();
        for _ in 0..9 {
            repeats.wrote("same", now);
            waits.push(repeats.wait("same", now).map_or(0, |wait| wait.as_secs()));
        }
        assert_eq!(waits, [0, 0, 10, 20, 40, 80, 160, 300, 300]);
        assert_eq!(repeats.wait("other", now), None);
        repeats.wrote("same", now + LONGEST_WAIT * 3);
        assert_eq!(repeats.wait("same", now + LONGEST_WAIT * 3), None);
    }
}
