//! What an agent's status says of its pods.

use super::{
    idle,
    ledger::Ledger,
    pass::{POLL, Pass},
    rollout::Rollout,
    store::Stored,
};
use crate::{
    api::{
        Agent, AgentPhase, AgentStatus, Kind, RouteState,
        conditions::{self, CONFIG_RENDERED, Conditions, PORTS_ALLOCATED, READY, WORKLOAD_AVAILABLE},
    },
    finding::Code,
    plan::{Permitted, TunnelPlan},
};

impl Pass<'_> {
    /// For a pass that did not get as far as the agents. Their pods can fail, and come back, while the hub is down.
    pub async fn report_agents(&mut self, work: &TunnelPlan, ledger: &mut Ledger<'_>) {
        let mut problem = None;
        for agent in work.agents.all().filter(|it| conditions::is_true(&it.status.conditions, CONFIG_RENDERED)) {
            let (rollout, is_up) = match self.survey.get(&agent.meta.id) {
                Some(pods) => (pods.rollout.clone(), pods.is_up),
                None => (Rollout::Absent("has no Deployment"), false),
            };
            problem = problem.or(rollout.problem(&agent.meta.id, self.id()));
            // Only a whole pass can speak for a spec that has changed since.
            if agent.status.observed_generation == agent.meta.generation || !is_up {
                let mut status = agent.status.clone();
                let (generation, now) = (status.observed_generation, self.now);
                self.describe_workload(
                    agent,
                    is_up,
                    &rollout,
                    &mut Conditions { list: &mut status.conditions, generation, now },
                );
                self.save_agent(agent, status, &rollout).await;
            }
        }
        let outage = problem.filter(|_| self.survey.values().all(|pods| !pods.is_up));
        for (key, route) in &mut ledger.routes {
            match &outage {
                Some(fault) if route.state == RouteState::Ready => route.stall(RouteState::Pending, fault),
                None if route.is_stalled_by(Code::AgentUnavailable) && self.is_rolled_out(key, work) => {
                    route.advance(RouteState::Ready)
                }
                _ => {}
            }
        }
    }

    pub fn describe_workload(&self, agent: &Agent, is_available: bool, rollout: &Rollout, states: &mut Conditions) {
        let (reason, message) = match rollout.problem(&agent.meta.id, self.id()) {
            _ if is_available => ("Available", "the Deployment is available".into()),
            Some(fault) => (conditions::AGENT_UNAVAILABLE, fault.to_string()),
            None => (conditions::UNAVAILABLE, "too few pods are ready; see their log".into()),
        };
        states.set(WORKLOAD_AVAILABLE, is_available, reason, message);
    }

    /// Sums the other conditions up. `Ready` leaves out the ports, which may be another team's mistake.
    pub async fn save_agent(&mut self, agent: &Agent, mut status: AgentStatus, rollout: &Rollout) {
        let unrendered = status.conditions.iter().find(|it| it.type_ == CONFIG_RENDERED && it.status != "True");
        let (holds, reason, message) = match (unrendered, rollout, rollout.problem(&agent.meta.id, self.id())) {
            (Some(it), ..) => (false, it.reason.clone(), it.message.clone()),
            (None, Rollout::Finished, _) => (true, READY.into(), "its pods run the current routes".into()),
            (None, Rollout::ScaledToZero, _) => (true, "ScaledToZero".into(), "it is meant to have no pod".into()),
            (None, _, Some(fault)) => (false, conditions::AGENT_UNAVAILABLE.into(), fault.to_string()),
            (None, _, None) => (false, conditions::RECONCILING.into(), "its pods are starting".into()),
        };
        Conditions { list: &mut status.conditions, generation: agent.meta.generation, now: self.now }
            .set(READY, holds, &reason, message);
        let is_ready = [CONFIG_RENDERED, PORTS_ALLOCATED, WORKLOAD_AVAILABLE]
            .iter()
            .all(|name| conditions::is_true(&status.conditions, name));
        status.phase = Some(if is_ready { AgentPhase::Ready } else { AgentPhase::Pending });
        let (object, version) = (agent.meta.id.of_kind(Kind::Agent), &agent.meta.resource_version);
        if status != agent.status
            && self.shared.store.replace_status::<Stored>(&object, version, &status).await.is_err()
        {
            self.again_in(POLL / 5);
        }
    }

    pub async fn tell_agents_to_wait(&mut self, agents: impl Iterator<Item = &Permitted>) {
        let message = format!("tunnel {} has no token; its Ready condition says why", self.id());
        for agent in agents {
            if idle::set_waiting(self.shared, agent, "TokenSecretMissing", &message).await.is_err() {
                self.again_in(POLL / 5);
            }
        }
    }
}
