//! Rolls all of a tunnel's agents to one table, and learns from their rollouts which routes are served.

use std::{collections::BTreeSet, time::Duration};

use k8s_openapi::{apimachinery::pkg::apis::meta::v1::Time, jiff::SignedDuration};
use tokio::time::Instant;

use super::{
    invite::Session,
    ledger::Ledger,
    pass::{Pass, Stop},
    ports::Reserved,
    rollout::Rollout,
    store::Place,
    worker::fingerprint,
};
use crate::{
    api::{Agent, RouteState, RouteStatus, TowonelAgent, conditions},
    finding::{Code, Fault},
    plan::{Permitted, TunnelPlan},
    render::Workload,
    source::{Ports, RouteKey},
};

/// Under endless change, agents still get a table this often.
const MAX_POSTPONEMENT: Duration = Duration::from_secs(30);
const BINDING_RETRY: SignedDuration = SignedDuration::from_mins(5);

pub struct Fleet {
    /// Some agent is on its way to the current table.
    pub is_rolling: bool,
    /// Kubernetes keeps some agent from the current table.
    pub is_outdated: bool,
    /// No agent serves an older table.
    pub at_rest: bool,
}

impl Pass<'_> {
    pub async fn sync_agents(
        &mut self,
        session: &Session,
        work: &TunnelPlan,
        generated: Option<Permitted>,
        hostnames: &BTreeSet<String>,
        ports: &Reserved,
        ledger: &mut Ledger<'_>,
    ) -> Result<Fleet, Stop> {
        let mut agents = Vec::new();
        for planned in &work.agents.hand_written {
            let live: Option<Agent> = self.shared.store.get(&Place::of::<TowonelAgent>(&planned.meta.id)).await?;
            agents.push(live.and_then(|live| planned.refreshed(live)).ok_or(Stop::Stale)?);
        }
        if self.is_superseded(work) {
            self.again_in(Duration::ZERO);
            return Ok(Fleet { is_rolling: true, is_outdated: true, at_rest: false });
        }

        self.retry_a_binding(ledger);
        let restarts = self.status.agent_restarts;
        let mut workload = Workload { table: &work.table, serving: Default::default(), hostnames, restarts };
        for (key, route) in &mut ledger.routes {
            if session.is_draining() && !key.is_https() {
                route.advance(RouteState::Pending);
            } else if route.state != RouteState::Refused && (key.is_https() || ports.by_route.contains_key(key)) {
                workload.serving.insert(key.clone(), Ports::of(route));
                // Under steady change the next rollout begins in this very pass, and the agents are never at rest.
                if route.reason.is_empty() && self.is_rolled_out(key, work) {
                    route.advance(RouteState::Ready);
                }
            }
        }
        let mut rollouts = Vec::new();
        for agent in &agents {
            rollouts.push((agent.meta.id.clone(), self.sync_agent(agent, session, &workload).await?));
        }
        // Only a starting agent can delete a binding, so the generated one stays until its last port is released.
        let has_successor = rollouts.iter().any(|(_, rollout)| *rollout == Rollout::Finished);
        let owes_ports = !ledger.held.is_empty() || !ports.spare.is_empty();
        let is_wanted = work.needs_generated_agent
            || !has_successor && (owes_ports || rollouts.iter().any(|(_, it)| *it == Rollout::Progressing));
        let mut is_replaced = !is_wanted;
        let mut former: Vec<&Permitted> = work.agents.former.iter().collect();
        match &generated {
            Some(agent) if is_wanted => {
                let rollout = self.sync_agent(agent, session, &workload).await?;
                is_replaced = rollout == Rollout::Finished;
                rollouts.push((agent.meta.id.clone(), rollout));
            }
            Some(agent) => former.push(agent),
            None => {}
        }
        for former in former {
            if is_replaced {
                self.delete_generated_agent(former).await?;
            } else {
                rollouts.push((former.meta.id.clone(), self.sync_agent(former, session, &workload).await?));
            }
        }

        let is_rolling = rollouts.iter().any(|(_, rollout)| *rollout == Rollout::Progressing);
        let is_up = rollouts.iter().any(|(_, rollout)| *rollout == Rollout::Finished);
        let at_rest = !is_rolling && !rollouts.iter().any(|(_, rollout)| rollout.serves_old_table());
        if let Some(token) = session.secret.token.as_ref().filter(|_| is_up) {
            self.status.token_hash = token.hash();
        }
        let mut served: Vec<&mut RouteStatus> = ledger
            .routes
            .iter_mut()
            .filter(|(key, _)| workload.serving.contains_key(key))
            .map(|(_, route)| route)
            .collect();
        if !is_up && rollouts.iter().any(|(_, rollout)| matches!(rollout, Rollout::Stalled { .. })) {
            self.leave_out_new_ports(&mut served);
        }
        let problem = rollouts.iter().find_map(|(agent, rollout)| rollout.problem(agent, self.id()));
        for route in served.into_iter().filter(|route| route.state != RouteState::Refused) {
            match &problem {
                _ if is_up && at_rest => route.advance(RouteState::Ready),
                _ if route.state == RouteState::Ready && !at_rest => {}
                Some(fault) if !is_rolling => route.stall(RouteState::Pending, fault),
                _ => route.advance(RouteState::Pending),
            }
        }
        let was_settled = std::mem::replace(&mut self.memory.agents_settled, is_up && at_rest);
        let is_left_out = |route: &RouteStatus| route.is_stalled_by(Code::PortNotBound);
        if self.memory.agents_settled && !was_settled && ledger.routes.values().any(is_left_out) {
            self.again_in(Duration::ZERO);
        }
        let (holds, reason, message) = match problem {
            Some(fault) => (false, conditions::AGENT_UNAVAILABLE, fault.to_string()),
            None if is_rolling => (false, conditions::RECONCILING, "a rollout is under way".into()),
            None if is_up => (true, "Available", "every agent runs the current routes".into()),
            None => (true, "NoAgents", "the tunnel has no agent".into()),
        };
        self.conditions().set(conditions::AGENTS_AVAILABLE, holds, reason, message);
        let is_outdated = rollouts.iter().any(|(_, it)| matches!(it, Rollout::Outdated | Rollout::Refused { .. }));
        Ok(Fleet { is_rolling, is_outdated, at_rest })
    }

    /// Whether every pod has the route, as the survey found them.
    pub fn is_rolled_out(&self, key: &RouteKey, work: &TunnelPlan) -> bool {
        let started_for = Some(self.started_for());
        let mut running = self.survey.iter().filter(|(_, pods)| pods.rollout != Rollout::ScaledToZero).peekable();
        running.peek().is_some()
            && running.all(|(agent, pods)| {
                pods.rollout == Rollout::Finished
                    && pods.started_for == started_for
                    && pods.lists_as_planned(agent, key, &work.table)
            })
    }

    /// Whether the routes have changed since the pass began, so that its Deployments would be outdated at once.
    fn is_superseded(&mut self, work: &TunnelPlan) -> bool {
        // A withdrawal is worth a rollout of its own.
        let changed = self.status.withdrawing.is_empty()
            && fingerprint(&self.shared.mirror.plan(), self.id()) != Some(work.fingerprint());
        let since = self.memory.postponed_since.take().unwrap_or_else(Instant::now);
        self.memory.postponed_since = Some(since).filter(|since| changed && since.elapsed() < MAX_POSTPONEMENT);
        self.memory.postponed_since.is_some()
    }

    /// One refused binding stalls a whole pod, and the hub does not tell us which.
    fn leave_out_new_ports(&mut self, served: &mut [&mut RouteStatus]) {
        let mut suspects: Vec<_> =
            served.iter_mut().filter(|route| route.port.is_some() && route.state != RouteState::Ready).collect();
        // Of several, each gets a rollout of its own at once. One that stalled alone waits.
        let wait = if suspects.len() > 1 { SignedDuration::ZERO } else { BINDING_RETRY };
        if let [alone] = &suspects[..] {
            *self.memory.stalled_alone.entry(RouteKey::of(alone)).or_default() += 1;
        }
        for route in &mut suspects {
            let message = format!(
                "the agent did not become ready with public port {}, so it is left out for now",
                route.port.unwrap_or_default()
            );
            route.stall(
                RouteState::Refused,
                &Fault::new(Code::PortNotBound, message, "see the agent's log; another tenant may have bound the port"),
            );
            route.until = self.now.checked_add(wait).ok().map(Time);
            self.again_in(Duration::ZERO);
        }
    }

    /// One at a time, and only when the agents are known to work without it.
    fn retry_a_binding(&mut self, ledger: &mut Ledger) {
        let left_out = ledger.routes.values_mut().filter(|route| route.is_stalled_by(Code::PortNotBound));
        let Some((due, route)) = left_out
            .map(|route| (route.until.as_ref().map_or(self.now, |until| until.0), route))
            .min_by_key(|(due, _)| *due)
        else {
            return;
        };
        if due > self.now {
            self.again_at(due);
        } else if self.memory.agents_settled {
            route.advance(RouteState::Pending);
        }
    }
}
