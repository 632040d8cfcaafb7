//! What the Deployments of a tunnel's agents run. It needs no hub, so it stays true while the hub is down.

use std::collections::BTreeMap;

use k8s_openapi::{api::apps::v1::Deployment, jiff::Timestamp};

use super::{
    children::{ChildKind, agent_of_deployment},
    idle,
    pass::{POLL, Pass, Stop},
    rollout::{self, Rollout},
    store::{Place, annotation},
};
use crate::{
    api::{AgentRecord, Kind, NamespacedName, RouteStatus, TowonelAgent, names},
    plan::{Table, TunnelPlan},
    render::listed_routes,
    source::{Ports, RouteKey},
};

/// The invite, and the count of restarts, with which a Deployment's pods start.
pub const STARTED_FOR: &str = "towonel.io/started-for";

/// By agent. One with no Deployment is absent.
pub type Survey = BTreeMap<NamespacedName, Pods>;

pub struct Pods {
    pub rollout: Rollout,
    pub has_old_pods: bool,
    /// Whether one is ready, of any template.
    pub is_up: bool,
    /// False for an agent that has moved to another tunnel, or is yet to come from one.
    pub is_for_tunnel: bool,
    pub started_for: Option<String>,
    /// The routes of the newest template.
    pub listed: BTreeMap<RouteKey, RouteStatus>,
}

impl Pods {
    fn of(deployment: &Deployment, tunnel: &NamespacedName, now: Timestamp) -> Pods {
        let meta = &deployment.metadata;
        // The Go operator's name no tunnel.
        let is_for_tunnel = annotation(meta, names::OWNER_TUNNEL_REF).is_none_or(|it| it == tunnel.to_string());
        Pods {
            rollout: Rollout::of(deployment, now),
            has_old_pods: rollout::has_old_pods(deployment),
            is_up: is_for_tunnel && deployment.status.as_ref().is_some_and(|status| status.ready_replicas > Some(0)),
            is_for_tunnel,
            started_for: annotation(meta, STARTED_FOR).map(String::from),
            listed: if is_for_tunnel { listed_routes(deployment) } else { BTreeMap::new() },
        }
    }

    /// Whether the newest template has the route with the port, origin and settings that the table gives it.
    pub fn lists_as_planned(&self, agent: &NamespacedName, key: &RouteKey, table: &Table) -> bool {
        self.listed.get(key).zip(table.routes.get(key)).is_some_and(|(listed, route)| {
            let (entry, origin) = route.for_agent(agent);
            (Ports::of(listed), listed.proxy_protocol, listed.idle_timeout_seconds)
                == (route.ports, entry.proxy_protocol, entry.idle_timeout)
                && listed.origin == origin.to_string()
        })
    }

    pub fn lists_outdated(&self, agent: &NamespacedName, key: &RouteKey, table: &Table) -> bool {
        self.listed.contains_key(key) && !self.lists_as_planned(agent, key, table)
    }
}

impl Pass<'_> {
    /// Also keeps `status.agents`: an agent is on it before it gets a Deployment, and until that has gone.
    pub async fn take_survey(&mut self, work: Option<&TunnelPlan>) -> Result<(), Stop> {
        let planned = work.map_or_else(BTreeMap::new, |work| self.planned_agents(work));
        let mut agents: BTreeMap<_, _> = self.status.agents.iter().map(|it| (it.id(), it.generated)).collect();
        // A restore loses the record, and earlier releases kept none. Marks can be copied, so they need a right as well.
        let has_no_record = agents.is_empty();
        let may_be_ours = |namespace: &str| work.map_or(has_no_record, |work| work.check_agent(namespace).is_ok());
        let marked =
            self.shared.children.select(|it| it.kind == ChildKind::Deployment && it.tunnel.as_ref() == Some(self.id()));
        for deployment in marked.into_iter().filter(|it| may_be_ours(&it.id.namespace)) {
            agents.entry(deployment.id).or_default();
        }
        planned.iter().for_each(|(id, generated)| *agents.entry(id.clone()).or_default() |= generated);

        let mut records = Vec::new();
        for (id, generated) in agents {
            let deployment: Option<Deployment> = self.shared.store.get(&Place::of::<Deployment>(&id)).await?;
            match deployment {
                // The record also says which Deployments to delete in an emergency.
                Some(foreign) if agent_of_deployment(&foreign.metadata) != Some(&id.name) => continue,
                Some(deployment) => self.observe(&id, &deployment),
                None => {}
            }
            let may_serve = self.survey.get(&id).is_some_and(|pods| pods.is_for_tunnel || pods.has_old_pods);
            match (planned.contains_key(&id), may_serve) {
                (true, _) => {}
                // No watch tells us of an agent that has left for another tunnel.
                (false, true) => self.again_in(POLL),
                (false, false) => {
                    self.survey.remove(&id);
                    continue;
                }
            }
            records.push(AgentRecord::new(&id, generated));
        }
        self.status.agents = records;
        self.memory.workloads.retain(|id, _| self.survey.contains_key(id));
        Ok(())
    }

    /// Each with whether we generate it now.
    fn planned_agents(&self, work: &TunnelPlan) -> BTreeMap<NamespacedName, bool> {
        let id = &work.generated_agent;
        let generated = work.agents.generated.is_some() || work.needs_generated_agent;
        let others = work.agents.hand_written.iter().chain(&work.agents.former).map(|it| (it.meta.id.clone(), false));
        generated.then(|| (id.clone(), true)).into_iter().chain(others).collect()
    }

    /// Nothing keeps the routes of a Deployment whose agent is gone, as after a restore or `--cascade=orphan`.
    pub async fn stop_abandoned(&self, work: &TunnelPlan) -> Result<(), Stop> {
        let snapshot = &self.plan.snapshot;
        let has_agent = |id: &NamespacedName| {
            snapshot.agents.contains_key(id)
                || snapshot.unreadable.contains(&id.of_kind(Kind::Agent))
                || work.needs_generated_agent && *id == work.generated_agent
        };
        for (agent, _) in self.survey.iter().filter(|(id, pods)| pods.is_for_tunnel && !has_agent(id)) {
            // The watch on agents may be behind the one on Deployments.
            if self.shared.store.metadata(&Place::of::<TowonelAgent>(agent)).await?.is_none() {
                idle::stop(self.shared, agent, &[ChildKind::Deployment]).await?;
            }
        }
        Ok(())
    }

    pub fn observe(&mut self, agent: &NamespacedName, deployment: &Deployment) {
        if let Some(end) = rollout::grace_ends(deployment).filter(|end| *end > self.now) {
            self.again_at(end);
        }
        self.survey.insert(agent.clone(), Pods::of(deployment, self.id(), self.now));
    }

    /// What [`STARTED_FOR`] should be now.
    pub fn started_for(&self) -> String {
        format!("{}/{}", self.status.invite_id, self.status.agent_restarts)
    }
}
