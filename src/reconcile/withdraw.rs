//! `status.withdrawing`: a route is public until no pod can serve it, and taking it out needs no hub.

use std::{collections::BTreeSet, time::Instant};

use k8s_openapi::{
    api::apps::v1::Deployment,
    apimachinery::pkg::apis::meta::v1::Time,
    jiff::{SignedDuration, Timestamp},
};

use super::{
    pass::{Pass, Stop},
    rollout::Rollout,
    store::Place,
    survey::{Pods, Survey},
};
use crate::{
    api::{NamespacedName, RouteStatus},
    finding::Code,
    plan::{Table, withdrawal::recordable},
    render::remove_routes,
    source::RouteKey,
};

/// As long as a rollout may take.
const LATE_AFTER: SignedDuration = SignedDuration::from_mins(5);

impl Pass<'_> {
    pub fn track_withdrawals(&mut self, table: &Table) {
        let routes = still_served(std::mem::take(&mut self.status.withdrawing), &self.survey, table, self.now);
        let deadlines = routes.iter().filter_map(|route| Some(route.until.as_ref()?.0));
        if let Some(next) = deadlines.filter(|deadline| *deadline > self.now).min() {
            self.again_at(next);
        }
        self.status.withdrawing = recordable(&routes);
    }

    /// For whatever Deployment the rest of the pass could not bring up to date.
    pub async fn take_out_withdrawn(&mut self, table: &Table) -> Result<(), Stop> {
        let removals =
            self.survey.iter().map(|(id, pods)| (id.clone(), removable(&self.status.withdrawing, id, pods, table)));
        let mut outcome = Ok(());
        for (agent, keys) in removals.filter(|(_, keys)| !keys.is_empty()).collect::<Vec<_>>() {
            // One Deployment that cannot be written is no reason to leave the others.
            outcome = outcome.and(self.take_out(&agent, &keys).await);
        }
        outcome
    }

    async fn take_out(&mut self, agent: &NamespacedName, keys: &BTreeSet<RouteKey>) -> Result<(), Stop> {
        let (store, place) = (&self.shared.store, Place::of::<Deployment>(agent));
        let Some(mut deployment) = store.get::<Deployment>(&place).await? else { return Ok(()) };
        let (write, now) = (format!("{keys:?}"), Instant::now());
        let is_rolling = Rollout::of(&deployment, self.now) == Rollout::Progressing && !self.tunnel.meta.deleting;
        let writes = self.memory.workloads.entry(agent.clone()).or_default();
        if let Some(wait) = writes.pace.wait(now).filter(|_| is_rolling).or(writes.removals.wait(&write, now)) {
            self.again_in(wait);
            return Ok(());
        }
        tracing::info!(%agent, routes = keys.len(), "taking withdrawn routes out of the Deployment");
        remove_routes(&mut deployment, keys);
        let deployment = store.replace(&place, &deployment).await?;
        writes.pace.begin(is_rolling, now);
        writes.removals.wrote(write, now);
        self.observe(agent, &deployment);
        Ok(())
    }
}

/// Keeps what some pod may serve, and adds what a Deployment lists although no record does, as after a restore.
fn still_served(mut routes: Vec<RouteStatus>, survey: &Survey, table: &Table, now: Timestamp) -> Vec<RouteStatus> {
    let mut known: BTreeSet<RouteKey> = routes.iter().map(RouteKey::of).collect();
    let listed = survey.values().flat_map(|pods| &pods.listed);
    let unrecorded = listed.filter(|(key, _)| !table.routes.contains_key(key) && known.insert((*key).clone()));
    routes.extend(unrecorded.map(|(_, route)| route.clone()));
    routes.retain(|route| {
        let key = RouteKey::of(route);
        survey.iter().any(|(agent, pods)| pods.has_old_pods || pods.lists_outdated(agent, &key, table))
    });
    for route in &mut routes {
        if route.until.get_or_insert(Time(now.saturating_add(LATE_AFTER).unwrap_or(now))).0 <= now {
            route.reason = Code::StillPublic.to_string();
        }
    }
    routes
}

/// A source that only moves its route keeps the old one until the hub lets it have the new.
fn removable(withdrawing: &[RouteStatus], agent: &NamespacedName, pods: &Pods, table: &Table) -> BTreeSet<RouteKey> {
    let is_moving = |old: &&RouteStatus| {
        table.routes.get(&RouteKey::of(old)).is_some_and(|new| new.sources().any(|it| old.sources.contains(it)))
    };
    let keys = withdrawing.iter().filter(|old| !is_moving(old)).map(RouteKey::of);
    keys.filter(|key| pods.lists_outdated(agent, key, table)).collect()
}
