//! Keeps a snapshot of the cluster and the plan made from it. Every replica has one.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use arc_swap::ArcSwap;
use kube::Client;
use tokio::{
    sync::{Notify, mpsc, watch},
    time::timeout,
};

use super::follow::{Change, Collection, refusal};
use crate::{
    api::{Kind, ObjectRef, names::GATEWAY_GROUP},
    plan::{Backends, Plan, Planner, Settings, Snapshot},
};

/// The least time between two plans. A long plan waits longer, so that planning never takes over a core.
const REPLAN_PAUSE: Duration = Duration::from_millis(20);
/// How long news waits for kinds that are being listed again. It covers their longest back-off.
const RELIST_GRACE: Duration = Duration::from_secs(15);

/// `--enable-gateway-api`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GatewayApi {
    /// Used whenever its CRDs are installed.
    WhenInstalled,
    Off,
}

pub struct Mirror {
    gateway_api: GatewayApi,
    state: Mutex<State>,
    changed: Notify,
    kind_installed: Notify,
    relisting: watch::Sender<BTreeSet<Kind>>,
    latest: ArcSwap<Plan>,
    published: watch::Sender<()>,
}

#[derive(Default)]
struct State {
    snapshot: Snapshot,
    /// Since the planner last looked.
    changed: BTreeSet<ObjectRef>,
    listed: BTreeSet<Kind>,
    listeners: Vec<mpsc::UnboundedSender<Arc<BTreeSet<ObjectRef>>>>,
}

/// The objects that each new plan has news of.
pub struct Touched(mpsc::UnboundedReceiver<Arc<BTreeSet<ObjectRef>>>);

impl Touched {
    /// Waits for a plan, and takes all that have come.
    pub async fn next(&mut self) -> BTreeSet<ObjectRef> {
        let mut sets = Vec::new();
        self.0.recv_many(&mut sets, usize::MAX).await;
        sets.iter().flat_map(|set| set.iter().cloned()).collect()
    }
}

impl Mirror {
    pub fn new(settings: &Settings, backends: &'static Backends, gateway_api: GatewayApi) -> Mirror {
        Mirror::holding(Plan::incomplete(settings, backends), gateway_api)
    }

    pub fn holding(plan: Plan, gateway_api: GatewayApi) -> Mirror {
        Mirror {
            latest: ArcSwap::from_pointee(plan),
            gateway_api,
            state: Mutex::default(),
            changed: Notify::new(),
            kind_installed: Notify::new(),
            relisting: watch::Sender::default(),
            published: watch::Sender::new(()),
        }
    }

    /// It keeps every tunnel's table alive, so it must not be held while waiting for a remote side.
    pub fn plan(&self) -> Arc<Plan> {
        self.latest.load_full()
    }

    /// Marked as changed with each new plan.
    pub fn subscribe(&self) -> watch::Receiver<()> {
        self.published.subscribe()
    }

    pub fn touched(&self) -> Touched {
        let (sender, receiver) = mpsc::unbounded_channel();
        self.state().listeners.push(sender);
        Touched(receiver)
    }

    pub async fn until_complete(&self) {
        let mut plans = self.subscribe();
        while !self.plan().is_complete && plans.changed().await.is_ok() {}
    }

    /// A review of a Gateway API kind shows that its CRDs are there, sooner than the next look would.
    pub fn saw(&self, kind: Kind) {
        if kind.group() == GATEWAY_GROUP && self.latest.load().snapshot().of_kind(Kind::Gateway).next().is_none() {
            self.kind_installed.notify_waiters();
        }
    }

    /// Ends only when the planner has failed.
    pub async fn run(&self, client: &Client) {
        let backends = self.plan().backends;
        let kinds: Vec<Kind> = watched(backends, self.gateway_api).collect();
        let watches = kinds.iter().map(|&kind| async move {
            let known = || self.state().snapshot.references_of(kind).iter().map(ObjectRef::id).collect();
            collection(backends, kind, None)
                .follow(client, &self.kind_installed, known, |it| self.apply(backends, kind, it))
                .await
        });
        tokio::select! {
            _ = futures::future::join_all(watches) => {}
            () = self.replan(kinds.len()) => {}
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn apply(&self, backends: &Backends, kind: Kind, change: Change) {
        let State { snapshot, changed, listed, .. } = &mut *self.state();
        let is_news = match change {
            Change::Present(id, json) => {
                let is_changed = store(snapshot, backends, id.of_kind(kind), json);
                changed.extend(is_changed.then(|| id.of_kind(kind)));
                is_changed
            }
            Change::Gone(id) => {
                snapshot.remove(&id.of_kind(kind));
                changed.insert(id.of_kind(kind));
                true
            }
            Change::Listed => {
                self.relisting.send_if_modified(|kinds| kinds.remove(&kind));
                listed.insert(kind)
            }
            Change::Interrupted => {
                self.relisting.send_if_modified(|kinds| kinds.insert(kind));
                false
            }
            Change::Forbidden(_) => backends.is_optional(kind) && listed.insert(kind),
        };
        if is_news {
            self.changed.notify_one();
        }
    }

    /// After an outage the kinds come back one by one. A fresh source beside a stale tunnel or Gateway is a state
    /// that never was. A kind that stays away holds the plan up only once, since withdrawals must go on.
    async fn until_relisted(&self) {
        if timeout(RELIST_GRACE, self.relisting.subscribe().wait_for(BTreeSet::is_empty)).await.is_err() {
            let kinds = self.relisting.send_replace(BTreeSet::new());
            let kinds: Vec<&str> = kinds.iter().map(|kind| kind.as_str()).collect();
            tracing::warn!(?kinds, "cannot list these kinds; planning with what was last seen of them");
        }
    }

    async fn replan(&self, kinds: usize) {
        let mut planner = Planner::new(&self.plan().settings, self.plan().backends);
        loop {
            self.changed.notified().await;
            self.until_relisted().await;
            let (snapshot, changed) = {
                let mut state = self.state();
                // Unknown is not absent: a plan without every kind would withdraw routes.
                if state.listed.len() < kinds {
                    continue;
                }
                (state.snapshot.clone(), std::mem::take(&mut state.changed))
            };
            // Away from this task, which also renews the Lease.
            let planning = tokio::task::spawn_blocking(move || {
                let started = Instant::now();
                (planner.update(snapshot, &changed), planner, started.elapsed())
            });
            let Ok((update, returned, took)) = planning.await else { return };
            planner = returned;
            self.latest.store(Arc::new(planner.plan().clone()));
            let touched = Arc::new(update.touched);
            self.state().listeners.retain(|listener| listener.send(touched.clone()).is_ok());
            self.published.send_replace(());
            if update.tasks > 0 {
                metrics::histogram!("towonel_operator_plan_duration_seconds").record(took);
            }
            tokio::time::sleep(REPLAN_PAUSE.max(took * 4)).await;
        }
    }
}

/// The cluster as it is now, and the optional kinds that we may not list.
pub async fn read_once(client: &Client, backends: &Backends) -> anyhow::Result<(Snapshot, Vec<Kind>)> {
    let (mut snapshot, mut forbidden) = (Snapshot::default(), Vec::new());
    for kind in watched(backends, GatewayApi::WhenInstalled) {
        let keep = |change: Change| {
            if let Change::Present(id, json) = change {
                store(&mut snapshot, backends, id.of_kind(kind), json);
            }
        };
        match collection(backends, kind, None).read_once(client, keep).await {
            Err(error) if backends.is_optional(kind) && refusal(&error).is_some() => forbidden.push(kind),
            listed => listed?,
        }
    }
    Ok((snapshot, forbidden))
}

/// Whether anything may have changed.
pub(super) fn store(snapshot: &mut Snapshot, backends: &Backends, reference: ObjectRef, json: &str) -> bool {
    let error = match backends.decode(reference.kind, json) {
        Ok(object) => return snapshot.insert(object),
        Err(error) => error,
    };
    tracing::warn!(object = %reference, field = error.field, "cannot read this object; it keeps the routes that it has");
    match backends.salvage(reference.kind, json, error) {
        Some(object) => drop(snapshot.insert(object)),
        None => snapshot.insert_unreadable(reference),
    }
    true
}

fn watched(backends: &Backends, gateway_api: GatewayApi) -> impl Iterator<Item = Kind> {
    backends.every_kind().filter(move |kind| gateway_api != GatewayApi::Off || kind.group() != GATEWAY_GROUP)
}

pub(super) fn collection(backends: &Backends, kind: Kind, namespace: Option<&str>) -> Collection {
    let paths = kind.versions().iter().map(|version| kind.path(version, namespace)).collect();
    Collection { paths, selector: None, optional: kind.group() == GATEWAY_GROUP || backends.is_optional(kind) }
}
