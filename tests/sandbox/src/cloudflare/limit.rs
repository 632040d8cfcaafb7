//! The rate limit: a fixed window, and a whole window's ban for going over it.

use std::time::{Duration, Instant};

use axum::http::{HeaderMap, HeaderValue};

use super::Settings;

#[derive(Default)]
pub struct Limit {
    /// When the window or the ban began.
    since: Option<Instant>,
    used: u64,
    is_banned: bool,
}

impl Limit {
    /// Counts a call. The error is the seconds to wait.
    pub fn admit(&mut self, settings: &Settings, now: Instant) -> Result<(), u64> {
        if self.time_left(settings, now).is_zero() {
            *self = Self { since: Some(now), ..Self::default() };
        }
        self.used += 1;
        if self.used > settings.quota && !self.is_banned {
            (self.since, self.is_banned) = (Some(now), true);
        }
        if self.is_banned { Err(self.seconds_left(settings, now)) } else { Ok(()) }
    }

    pub fn describe(&self, settings: &Settings, now: Instant, headers: &mut HeaderMap) -> anyhow::Result<()> {
        let (quota, window) = (settings.quota, settings.window.as_secs());
        let (left, seconds) = match self.seconds_left(settings, now) {
            0 => (quota, window),
            seconds => (quota.saturating_sub(self.used), seconds),
        };
        headers.entry("ratelimit").or_insert(HeaderValue::try_from(format!("\"default\";r={left};t={seconds}"))?);
        headers.insert("ratelimit-policy", format!("\"default\";q={quota};w={window}").try_into()?);
        Ok(())
    }

    fn time_left(&self, settings: &Settings, now: Instant) -> Duration {
        self.since.map_or(Duration::ZERO, |since| (since + settings.window).saturating_duration_since(now))
    }

    fn seconds_left(&self, settings: &Settings, now: Instant) -> u64 {
        self.time_left(settings, now).as_secs_f64().ceil() as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn going_over_bans_for_a_whole_window() {
        let settings = Settings { quota: 2, window: Duration::from_secs(10), ..Settings::default() };
        let (mut limit, start) = (Limit::default(), Instant::now());
        let answers = [0, 1, 10, 11, 12, 21, 22].map(|at| limit.admit(&settings, start + Duration::from_secs(at)));
        assert_eq!(answers, [Ok(()), Ok(()), Ok(()), Ok(()), Err(10), Err(1), Ok(())]);
    }
}
