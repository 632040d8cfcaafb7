//! One worker for each tunnel, so that a slow one holds up no other. It decides when the next pass runs.

use std::{collections::HashMap, rc::Rc, time::Duration};

use futures::{StreamExt, stream::FuturesUnordered};
use tokio::{
    sync::Notify,
    time::{Instant, sleep, sleep_until, timeout_at},
};
use tracing::Instrument;

use super::{
    Driver, Leader,
    merge_window::MergeWindow,
    pass::{self, Assignment, Carried},
};
use crate::api::{Kind, ObjectRef, TunnelId};

const MAX_MERGE: Duration = Duration::from_secs(15);
/// For news that changes no route, such as a rollout's progress.
const SHORT_PAUSE: Duration = Duration::from_millis(100);
/// What is refused changes only the status, and whoever is refused must not set the pace of our calls.
const REFUSALS_PAUSE: Duration = Duration::from_secs(3);
/// A remote side tells nobody of what it has revoked or lost, so we look.
const RESYNC: Duration = Duration::from_secs(300);

/// Never returns.
pub(super) async fn run_all<D: Driver>(driver: &D, leader: &Leader<'_>) {
    let mut news = leader.mirror.touched();
    let mut touched = leader.mirror.plan().snapshot().references_of(Kind::Tunnel(D::KIND));
    let (mut workers, mut running) = (FuturesUnordered::new(), HashMap::<TunnelId, Rc<Notify>>::new());
    loop {
        for id in touched.iter().filter_map(ObjectRef::as_tunnel).filter(|id| id.kind == D::KIND) {
            if let Some(replanned) = running.get(&id) {
                replanned.notify_one();
            } else if leader.mirror.plan().snapshot().tunnel(&id).is_some() {
                let replanned = running.entry(id.clone()).or_default().clone();
                workers.push(Worker { driver, leader, id, replanned }.run());
            }
        }
        touched = tokio::select! {
            // It may have been made again since its worker looked.
            Some(id) = workers.next() => running.remove(&id).map(|_| id.reference()).into_iter().collect(),
            touched = news.next() => touched,
        };
    }
}

struct Worker<'a, D> {
    driver: &'a D,
    leader: &'a Leader<'a>,
    id: TunnelId,
    /// A new plan has news of this tunnel.
    replanned: Rc<Notify>,
}

impl<D: Driver> Worker<'_, D> {
    /// Ends when the tunnel is gone.
    async fn run(self) -> TunnelId {
        let child_changed = self.leader.children.watch(&self.id, D::is_child_of);
        let (mut carried, mut uid, mut window) =
            (Carried::default(), Box::default(), MergeWindow::new(D::MERGE_WINDOW));
        loop {
            self.settle(&mut window).await;
            let Some(assignment) = self.latest() else { return self.id };
            if uid != assignment.tunnel.meta.uid {
                (carried, uid) = (Carried::default(), assignment.tunnel.meta.uid.clone());
            }
            let (done, recorded_refusals) = (assignment.fingerprints, refusals(&assignment));
            let span = tracing::info_span!("pass", tunnel = %self.id);
            let again = pass::run(self.driver, self.leader, &assignment, &mut carried).instrument(span).await;
            drop(assignment);

            let is_done = |latest: &Assignment<D>| {
                latest.fingerprints == done
                    && carried.versions.iter().any(|it| *it == *latest.tunnel.meta.resource_version)
            };
            let ended = Instant::now();
            window.passed(done.routes, ended.into());
            let mut due = ended + again.unwrap_or(RESYNC).min(RESYNC);
            while let Some(latest_refusals) = self.latest().filter(is_done).map(|latest| refusals(&latest)) {
                if latest_refusals != recorded_refusals {
                    due = due.min(ended + REFUSALS_PAUSE);
                }
                tokio::select! {
                    () = sleep_until(due) => break,
                    () = child_changed.notified() => break,
                    () = self.replanned.notified() => {}
                }
            }
        }
    }

    fn latest(&self) -> Option<Assignment<D>> {
        Assignment::of(&self.leader.mirror.plan(), &self.id)
    }

    /// Waits until the routes have stopped changing.
    async fn settle(&self, window: &mut MergeWindow) {
        let (began, mut quiet_at) = (Instant::now(), Instant::now() + SHORT_PAUSE);
        loop {
            let Some(latest) = self.latest().filter(|it| it.planned.is_some()) else {
                return sleep(SHORT_PAUSE).await;
            };
            quiet_at = window
                .saw(latest.fingerprints.routes, || latest.only_adds(), Instant::now().into())
                .map_or(quiet_at, Into::into);
            drop(latest);
            let deadline = quiet_at.min(began + MAX_MERGE);
            if Instant::now() >= deadline || timeout_at(deadline, self.replanned.notified()).await.is_err() {
                return;
            }
        }
    }
}

fn refusals<D: Driver>(assignment: &Assignment<D>) -> Option<u64> {
    assignment.planned.as_ref().map(|planned| planned.refusals_fingerprint)
}
