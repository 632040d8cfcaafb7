//! A 429 is about the account, so one `Retry-After` holds for every tunnel that uses the key.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use secrecy::{ExposeSecret, SecretString};

use crate::model::naming::sha256_hex;

const LONGEST: Duration = Duration::from_secs(3600);
/// The header is rounded down, so 0 is possible. This is also the pause when there is no header.
const MARGIN: Duration = Duration::from_secs(1);

/// When each key may be used again, by the key's hash.
#[derive(Clone, Default)]
pub(super) struct Pauses(Arc<Mutex<HashMap<String, Instant>>>);

impl Pauses {
    pub fn left(&self, key: &SecretString) -> Option<Duration> {
        self.current().get(&sha256_hex(key.expose_secret())).map(|end| end.saturating_duration_since(Instant::now()))
    }

    /// Gives the wait that follows from what the remote side asked for.
    pub fn begin(&self, key: &SecretString, asked: Option<Duration>) -> Option<Duration> {
        let wait = asked.map(|asked| asked.min(LONGEST) + MARGIN);
        let end = Instant::now() + wait.unwrap_or(MARGIN);
        self.current().entry(sha256_hex(key.expose_secret())).and_modify(|it| *it = end.max(*it)).or_insert(end);
        wait
    }

    fn current(&self) -> MutexGuard<'_, HashMap<String, Instant>> {
        let mut ends = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        ends.retain(|_, end| *end > Instant::now());
        ends
    }
}
