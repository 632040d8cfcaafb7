//! Decides when a tunnel's next pass runs, and carries what one pass tells the next.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use secrecy::SecretString;
use tokio::{
    sync::watch,
    time::{Instant, sleep, sleep_until, timeout_at},
};
use tracing::Instrument;

use super::{
    Reconciler,
    pace::{Pace, Repeats},
    pass::Pass,
};
use crate::{
    api::{Edge, NamespacedName, Protocol},
    hub::HubError,
    plan::{Plan, TunnelPlan},
    source::RouteKey,
};

/// Changes that come closer together than this share one pass, and so one rollout.
const MERGE_WINDOW: Duration = Duration::from_secs(1);
const MAX_MERGE: Duration = Duration::from_secs(15);
/// For news that changes no route, such as a rollout's progress.
const SHORT_PAUSE: Duration = Duration::from_millis(100);
/// What is refused changes only the status, and whoever is refused must not set the pace of our calls.
const REFUSALS_PAUSE: Duration = Duration::from_secs(3);
/// A hub tells nobody of a revoked invite or a lost port, so we look.
const RESYNC: Duration = Duration::from_secs(300);

/// Nothing here is needed for a correct result: after a restart it is only learnt again.
#[derive(Default)]
pub struct Memory {
    /// The resourceVersions that the last pass read or wrote, whose echoes are no news.
    pub versions: Vec<String>,
    pub failures: u32,
    pub refusals: HashMap<String, Refusal>,
    /// The hub names a port's edge only once.
    pub edges: HashMap<RouteKey, Edge>,
    /// False while an invite whose token never reached us may exist.
    pub strays_swept: bool,
    /// Lets the invite be freed when the key's Secret goes down with the namespace.
    pub api_key: Option<SecretString>,
    /// Whether the last pass found the agents running the current table.
    pub agents_settled: bool,
    /// By agent.
    pub workloads: HashMap<NamespacedName, DeploymentWrites>,
    /// How often each port was the only new one in a rollout that stalled.
    pub stalled_alone: HashMap<RouteKey, u32>,
    /// The numbers that were given up for that, which the hub goes on offering.
    pub unbindable: HashSet<(Protocol, u16)>,
    pub postponed_since: Option<Instant>,
    /// When agents began to drop their ports for a reissue, and for a deletion.
    pub reissue_drain: Option<Instant>,
    pub deletion_drain: Option<Instant>,
}

#[derive(Default)]
pub struct DeploymentWrites {
    pub pace: Pace,
    pub specs: Repeats,
    pub removals: Repeats,
}

pub struct Refusal {
    pub error: HubError,
    pub wait: Duration,
    pub retry_at: Instant,
}

/// What a pass depends on, apart from the tunnel's own resourceVersion.
#[derive(PartialEq)]
struct Inputs {
    work: Option<u64>,
    /// The uid and generation of each agent that may run.
    agents: Vec<(Box<str>, i64)>,
}

impl Inputs {
    fn of(plan: &Plan, id: &NamespacedName) -> Inputs {
        let agents = plan.tunnels.get(id).into_iter().flat_map(|work| work.agents.all());
        Inputs {
            work: fingerprint(plan, id),
            agents: agents.map(|agent| (agent.meta.uid.clone(), agent.meta.generation)).collect(),
        }
    }
}

pub fn fingerprint(plan: &Plan, id: &NamespacedName) -> Option<u64> {
    plan.tunnels.get(id).map(TunnelPlan::fingerprint)
}

/// Ends when the tunnel is gone.
pub(super) async fn run(shared: &Reconciler<'_>, id: NamespacedName) -> NamespacedName {
    let (mut plans, bell) = (shared.mirror.subscribe(), shared.children.bell_for(&id));
    let (mut memory, mut uid, mut last_work) = (Memory::default(), Box::default(), None);
    loop {
        settle(shared, &id, last_work, &mut plans).await;
        let plan = shared.mirror.plan();
        let Some(tunnel) = plan.snapshot.tunnels.get(&id).cloned() else { return id };
        if uid != tunnel.meta.uid {
            (memory, uid) = (Memory::default(), tunnel.meta.uid.clone());
        }
        let inputs = Inputs::of(&plan, &id);
        let refusals = |plan: &Plan| plan.tunnels.get(&id).map(TunnelPlan::refusals_fingerprint);
        let recorded_refusals = refusals(&plan);
        last_work = inputs.work;
        let again = Pass::new(shared, &mut memory, &plan, &tunnel)
            .run()
            .instrument(tracing::info_span!("pass", tunnel = %id))
            .await;
        drop((plan, tunnel));

        let has_news = || {
            let plan = shared.mirror.plan();
            let is_known = |version: &str| memory.versions.iter().any(|known| known == version);
            plan.snapshot.tunnels.get(&id).is_none_or(|tunnel| !is_known(&tunnel.meta.resource_version))
                || Inputs::of(&plan, &id) != inputs
        };
        let ended = Instant::now();
        let mut due = ended + again.unwrap_or(RESYNC).min(RESYNC);
        while !has_news() {
            if refusals(&shared.mirror.plan()) != recorded_refusals {
                due = due.min(ended + REFUSALS_PAUSE);
            }
            tokio::select! {
                () = sleep_until(due) => break,
                () = bell.notified() => break,
                _ = plans.changed() => {}
            }
        }
    }
}

/// Waits until the work has stopped changing.
async fn settle(shared: &Reconciler<'_>, id: &NamespacedName, mut seen: Option<u64>, plans: &mut watch::Receiver<()>) {
    let (began, mut quiet_at) = (Instant::now(), Instant::now() + SHORT_PAUSE);
    loop {
        let work = fingerprint(&shared.mirror.plan(), id);
        if work.is_none() {
            return sleep(SHORT_PAUSE).await;
        }
        if work != seen {
            (seen, quiet_at) = (work, Instant::now() + MERGE_WINDOW);
        }
        let deadline = quiet_at.min(began + MAX_MERGE);
        if Instant::now() >= deadline || timeout_at(deadline, plans.changed()).await.is_err() {
            return;
        }
    }
}
