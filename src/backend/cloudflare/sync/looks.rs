//! When to look at Cloudflare afresh. It tells nobody of a change, and every call counts against the rate limit.

use std::time::{Duration, Instant};

const FIRST_RETRY: Duration = Duration::from_secs(5);
const IDLE: Duration = Duration::from_secs(300);
/// One in a hundred of the calls that Cloudflare allows in that time. A look that costs more comes more rarely.
const CALLS_IN_IDLE: u32 = 12;

#[derive(Default)]
pub struct Looks {
    /// How many there have been.
    pub count: usize,
    /// A hash of the spec and the token.
    settings: u64,
    due: Option<Instant>,
    cost: u32,
    /// One has begun, and no pass has come to its end yet.
    is_under_way: bool,
    /// A hash of what waits for a person, and how often it has been looked at.
    trouble: Option<(u64, u32)>,
}

impl Looks {
    /// Whether what is known must be forgotten.
    pub fn begin(&mut self, settings: u64, now: Instant) -> bool {
        let is_new = self.settings != settings || !self.is_under_way && self.due.is_none_or(|due| due <= now);
        if is_new {
            (self.count, self.settings, self.cost, self.is_under_way) = (self.count + 1, settings, 0, true);
        }
        is_new
    }

    /// In place of [`Looks::end`], for a pass that was cut short. The next goes on with what this one learnt.
    pub fn interrupt(&mut self, calls: u32) {
        self.cost += if self.is_under_way { calls } else { 0 };
    }

    /// For a sign that something has changed there. Gives the wait for the next look.
    pub fn hurry(&mut self, now: Instant) -> Duration {
        self.due = self.due.map(|due| due.min(now + FIRST_RETRY));
        FIRST_RETRY
    }

    /// Gives the wait for the next look.
    pub fn end(&mut self, calls: u32, trouble: Option<u64>, now: Instant) -> Duration {
        let tries = self.trouble.filter(|(before, _)| Some(*before) == trouble).map(|(_, tries)| tries);
        self.interrupt(calls);
        if std::mem::take(&mut self.is_under_way) || trouble.is_some() && tries.is_none() {
            let tries = tries.map_or(0, |tries| tries + 1);
            let wait = if trouble.is_some() { IDLE.min(FIRST_RETRY * (1 << tries.min(8))) } else { IDLE };
            self.due = Some(now + wait * self.cost.max(CALLS_IN_IDLE) / CALLS_IN_IDLE);
            self.trouble = trouble.map(|trouble| (trouble, tries));
        }
        self.due.map_or(IDLE, |due| due.saturating_duration_since(now))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds between looks of this cost, with a pass every second.
    fn waits(cost: u32, trouble: Option<u64>) -> Vec<u64> {
        let (mut looks, start) = (Looks::default(), Instant::now());
        let began = (0..4000).filter(|second| {
            let now = start + Duration::from_secs(*second);
            let is_fresh = looks.begin(1, now);
            looks.end(if is_fresh { cost } else { 0 }, trouble, now);
            is_fresh
        });
        Vec::from_iter(began).windows(2).map(|pair| pair[1] - pair[0]).take(8).collect()
    }

    #[test]
    fn looks_take_one_call_in_a_hundred_whatever_they_cost_and_whatever_is_stuck() {
        assert_eq!(waits(5, None), [300; 8]);
        assert_eq!(waits(48, None), [1200; 3]);
        assert_eq!(waits(5, Some(7)), [5, 10, 20, 40, 80, 160, 300, 300]);
        assert_eq!(waits(24, Some(7)), [10, 20, 40, 80, 160, 320, 600, 600]);
    }

    #[test]
    fn new_settings_or_new_trouble_bring_the_next_look_forward() {
        let (mut looks, now) = (Looks::default(), Instant::now());
        assert_eq!((looks.begin(1, now), looks.end(5, None, now)), (true, IDLE));
        assert_eq!((looks.begin(1, now), looks.end(2, Some(7), now)), (false, FIRST_RETRY));
        assert!(looks.begin(2, now));
    }

    #[test]
    fn a_look_that_the_rate_limit_cuts_short_goes_on_where_it_was() {
        let (mut looks, now) = (Looks::default(), Instant::now());
        assert!(looks.begin(1, now));
        looks.interrupt(12);
        assert_eq!((looks.begin(1, now + IDLE), looks.end(12, None, now + IDLE)), (false, 2 * IDLE));
    }
}
