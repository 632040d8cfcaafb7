//! What a pass over a HeadscaleTunnel is given, and what it remembers.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use url::Url;

use super::members::Member;
use crate::{
    backend::headscale::{api::TunnelBody, client::Id},
    backoff::Backoff,
    reconcile::{Stop, deployment::DeploymentWrites},
    remote::Remote,
};

pub type Pass<'a> = crate::reconcile::Pass<'a, Headscale>;

pub struct Headscale;

pub struct Inputs {
    pub body: Arc<TunnelBody>,
    pub members: Vec<Member>,
}

#[derive(Default)]
pub struct Memory {
    pub writes: DeploymentWrites,
    /// With the URL and the CA that it was made for.
    pub client: Option<((Url, String), Remote)>,
    pub looks: Option<Retry<u64>>,
    /// Why the last look at the server failed.
    pub failure: Option<Stop>,
    /// Since when the node's key has been used, with no node that can log in to show for it.
    pub missed_since: Option<Instant>,
    /// The keys that we expired, until they can be deleted.
    pub expired_keys: Vec<Id>,
    /// For the routes that a pod was last told of.
    pub nudges: Option<Retry<String>>,
    pub offline_since: Option<Instant>,
}

/// Something that is done at once for a new `situation`, and then ever more rarely.
pub struct Retry<T> {
    situation: T,
    backoff: Backoff,
    pub began: Instant,
    due: Instant,
}

impl<T: PartialEq> Retry<T> {
    pub fn of(slot: &mut Option<Retry<T>>, situation: T, longest: Duration) -> &mut Retry<T> {
        slot.take_if(|earlier| earlier.situation != situation);
        let (now, backoff) = (Instant::now(), Backoff::new(Duration::from_secs(1), longest));
        slot.get_or_insert(Retry { situation, backoff, began: now, due: now })
    }

    pub fn back_off(&mut self) {
        self.due = Instant::now() + self.backoff.next_wait();
    }

    pub fn rest(&mut self, wait: Duration) {
        self.backoff.reset();
        self.due = Instant::now() + wait;
    }

    pub fn hasten(&mut self, longest: Duration) {
        self.due = self.due.min(Instant::now() + longest);
    }

    pub fn left(&self) -> Duration {
        self.due.saturating_duration_since(Instant::now())
    }
}
