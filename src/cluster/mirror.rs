//! Keeps a snapshot of the cluster and the plan made from it. Every replica has one.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use arc_swap::ArcSwap;
use kube::Client;
use tokio::sync::{Notify, watch};

use super::follow::{Change, Collection};
use crate::{
    api::{Kind, Object, ObjectRef, names::GATEWAY_GROUP},
    plan::{Plan, Settings, Snapshot, plan},
};

/// The least time between two plans. A long plan waits longer, so that planning never takes over a core.
const REPLAN_PAUSE: Duration = Duration::from_millis(20);

/// `--enable-gateway-api`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GatewayApi {
    /// Used whenever its CRDs are installed.
    WhenInstalled,
    Off,
}

pub struct Mirror {
    settings: Settings,
    gateway_api: GatewayApi,
    state: Mutex<State>,
    changed: Notify,
    kind_installed: Notify,
    latest: ArcSwap<Plan>,
    published: watch::Sender<()>,
}

#[derive(Default)]
struct State {
    snapshot: Snapshot,
    listed: BTreeSet<Kind>,
}

impl Mirror {
    pub fn new(settings: Settings, gateway_api: GatewayApi) -> Mirror {
        Mirror {
            latest: ArcSwap::from_pointee(Plan::incomplete(&settings)),
            settings,
            gateway_api,
            state: Mutex::default(),
            changed: Notify::new(),
            kind_installed: Notify::new(),
            published: watch::Sender::new(()),
        }
    }

    #[cfg(any(test, fuzzing))]
    pub fn holding(plan: Plan) -> Mirror {
        Mirror { latest: ArcSwap::from_pointee(plan), ..Mirror::new(Settings::default(), GatewayApi::Off) }
    }

    pub fn plan(&self) -> Arc<Plan> {
        self.latest.load_full()
    }

    /// Marked as changed with each new plan.
    pub fn subscribe(&self) -> watch::Receiver<()> {
        self.published.subscribe()
    }

    pub async fn until_complete(&self) {
        let mut plans = self.subscribe();
        while !self.plan().is_complete && plans.changed().await.is_ok() {}
    }

    /// A review of a Gateway API kind shows that its CRDs are there, sooner than the next look would.
    pub fn saw(&self, kind: Kind) {
        if kind.group() == GATEWAY_GROUP && self.latest.load().snapshot.gateways.is_empty() {
            self.kind_installed.notify_waiters();
        }
    }

    /// Never returns.
    pub async fn run(&self, client: &Client) {
        let kinds: Vec<Kind> = watched(self.gateway_api).collect();
        let watches = kinds.iter().map(|&kind| async move {
            let mut stale = BTreeSet::new();
            collection(kind).follow(client, &self.kind_installed, |change| self.apply(kind, change, &mut stale)).await
        });
        tokio::join!(futures::future::join_all(watches), self.replan(kinds.len()));
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn apply(&self, kind: Kind, change: Change, stale: &mut BTreeSet<ObjectRef>) {
        let State { snapshot, listed } = &mut *self.state();
        let changed = match change {
            Change::ListBegins => {
                *stale = snapshot.references(kind);
                false
            }
            Change::Present(id, json) => {
                stale.remove(&id.of_kind(kind));
                store(snapshot, id.of_kind(kind), json)
            }
            Change::Gone(id) => {
                snapshot.remove(&id.of_kind(kind));
                true
            }
            Change::Forbidden(_) => false,
            Change::ListEnds => {
                stale.iter().for_each(|object| snapshot.remove(object));
                listed.insert(kind) | !std::mem::take(stale).is_empty()
            }
        };
        if changed {
            self.changed.notify_one();
        }
    }

    async fn replan(&self, kinds: usize) {
        loop {
            self.changed.notified().await;
            let started = Instant::now();
            let planned = {
                let state = self.state();
                // Unknown is not absent: a plan without every kind would withdraw routes.
                (state.listed.len() == kinds).then(|| plan(&state.snapshot, &self.settings))
            };
            let Some(planned) = planned else { continue };
            self.latest.store(Arc::new(planned));
            self.published.send_replace(());
            metrics::histogram!("towonel_operator_plan_duration_seconds").record(started.elapsed());
            tokio::time::sleep(REPLAN_PAUSE.max(started.elapsed() * 4)).await;
        }
    }
}

/// The cluster as it is now.
pub async fn read_once(client: &Client) -> anyhow::Result<Snapshot> {
    let mut snapshot = Snapshot::default();
    for kind in watched(GatewayApi::WhenInstalled) {
        let keep = |change: Change| {
            if let Change::Present(id, json) = change {
                store(&mut snapshot, id.of_kind(kind), json);
            }
        };
        collection(kind).read_once(client, keep).await?;
    }
    Ok(snapshot)
}

fn store(snapshot: &mut Snapshot, reference: ObjectRef, json: &str) -> bool {
    match Object::decode(reference.kind, json) {
        Ok(object) => snapshot.insert(object),
        Err(error) => {
            tracing::warn!(object = %reference, field = error.field, "cannot read this object; it keeps the routes that it has");
            match Object::salvage(reference.kind, json, error) {
                Some(object) => snapshot.insert(object),
                None => snapshot.insert_unreadable(reference),
            }
        }
    }
}

fn watched(gateway_api: GatewayApi) -> impl Iterator<Item = Kind> {
    Kind::ALL.into_iter().filter(move |kind| gateway_api != GatewayApi::Off || kind.group() != GATEWAY_GROUP)
}

fn collection(kind: Kind) -> Collection {
    let paths = kind.versions().iter().map(|version| kind.path(version, None)).collect();
    Collection { paths, selector: None, optional: kind.group() == GATEWAY_GROUP }
}
