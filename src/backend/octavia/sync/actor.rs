//! Makes changes in a cloud, and decides how soon it is looked at again.

use std::{
    cell::{Cell, RefCell},
    time::{Duration, Instant},
};

use crate::{
    backend::octavia::client::{Api, Change, Cloud, Refusal, Setback},
    backoff::Backoff,
    finding::{Code, Fault},
    reconcile::{POLL, Refusals, Stop},
};

const FIRST_LOOK: Duration = Duration::from_millis(250);

pub struct Actor {
    pub cloud: Cloud,
    refusals: RefCell<Refusals<Change, Refusal>>,
    /// Between looks at a change that is under way.
    pace: RefCell<Backoff>,
    is_waiting: Cell<bool>,
    next_retry: Cell<Option<Duration>>,
}

/// Whether a change waits out an earlier refusal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Haste {
    /// It closes something, and is tried again in every pass.
    Urgent,
    Patient,
}

pub enum Tried<T> {
    Done(T),
    /// Another change is under way, or came first.
    Busy,
    Refused(Fault),
}

impl Actor {
    pub fn new(cloud: Cloud) -> Actor {
        let (refusals, is_waiting, next_retry) = Default::default();
        Actor { cloud, refusals, pace: Backoff::new(FIRST_LOOK, POLL).into(), is_waiting, next_retry }
    }

    pub async fn apply(&self, change: &Change, haste: Haste) -> Result<Tried<()>, Stop> {
        self.attempt(change, haste, self.cloud.apply(change)).await
    }

    /// `call` makes the change, and is not begun while a refusal stands.
    pub async fn attempt<T>(
        &self,
        change: &Change,
        haste: Haste,
        call: impl Future<Output = Result<T, Setback>>,
    ) -> Result<Tried<T>, Stop> {
        let standing = self.refusals.borrow().standing(change, Instant::now());
        // A refusal is quick, and costs the cloud nothing. These two are neither.
        let is_costly = |refusal| matches!(refusal, Refusal::Failed | Refusal::NoAnswer);
        if let Some((refusal, left)) = standing.filter(|(refusal, _)| haste == Haste::Patient || is_costly(*refusal)) {
            self.retry_in(left);
            return Ok(Tried::Refused(fault(change, refusal)));
        }
        match call.await {
            Ok(made) => {
                tracing::info!(operation = change.operation(), ?change, "changed the cloud");
                // If it comes up again, it has ended in `ERROR`.
                if change.is_deletion() && change.api() == Api::Octavia {
                    self.put_off(change, Refusal::Failed);
                }
                self.pace.borrow_mut().reset();
                self.look_again();
                Ok(Tried::Done(made))
            }
            Err(Setback::Refused(Refusal::Busy)) => {
                self.look_again();
                Ok(Tried::Busy)
            }
            Err(Setback::Refused(refusal)) => {
                let wait = self.put_off(change, refusal);
                self.retry_in(if haste == Haste::Urgent { POLL } else { wait });
                Ok(Tried::Refused(fault(change, refusal)))
            }
            Err(Setback::Stopped(stop)) => {
                // It may still be carried out. And if it alone hangs, the next pass gets past it.
                if matches!(stop, Stop::Failed(_)) {
                    self.put_off(change, Refusal::NoAnswer);
                }
                Err(stop)
            }
        }
    }

    pub fn put_off(&self, change: &Change, why: Refusal) -> Duration {
        self.refusals.borrow_mut().note(change.clone(), why, Instant::now())
    }

    /// For when the cloud is at work.
    pub fn look_again(&self) {
        self.is_waiting.set(true);
    }

    /// Ends a pass. Nothing when all is settled.
    pub fn next_look(&self) -> Option<Duration> {
        self.refusals.borrow_mut().forget_old(Instant::now());
        let paced = self.is_waiting.take().then(|| self.pace.borrow_mut().next_wait());
        paced.into_iter().chain(self.next_retry.take()).min()
    }

    fn retry_in(&self, wait: Duration) {
        self.next_retry.set(self.next_retry.get().into_iter().chain([wait]).min());
    }
}

fn fault(change: &Change, refusal: Refusal) -> Fault {
    let (message, help) = refusal.explain(change.operation());
    match change {
        Change::CreateListener { door, .. } => Fault::new(Code::PortRefused, format!("{door}: {message}"), help),
        _ => Fault::new(Code::BalancerFailed, message, help),
    }
}
