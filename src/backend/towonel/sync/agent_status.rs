//! What an agent's status says of its pods.

use k8s_openapi::jiff::Timestamp;

use super::{
    context::Pass,
    help::problem,
    survey::{Survey, started_for},
};
use crate::{
    api::RouteState,
    backend::towonel::{
        api::{
            AGENT, Agent, AgentPhase, AgentStatus,
            conditions::{self, CONFIG_RENDERED, Conditions, PORTS_ALLOCATED, READY, TUNNEL_READY, WORKLOAD_AVAILABLE},
        },
        render::Workload,
        rules::Permitted,
    },
    finding::Code,
    plan::Table,
    reconcile::{Ledger, POLL, Store, StoreError, Stored, rollout::Rollout},
};

/// For a pass that did not get as far as the agents. Their pods can fail, and come back, while the hub is down.
pub async fn report_agents(pass: &mut Pass<'_>, table: &Table, survey: &Survey, ledger: &mut Ledger<'_>) {
    let deployed = pass.inputs.agents.all().filter(|it| conditions::is_true(&it.status.conditions, CONFIG_RENDERED));
    let states: Vec<(&Permitted, Rollout, bool)> = deployed
        .map(|agent| match survey.0.get(&agent.meta.id) {
            Some(pods) => (agent, pods.rollout.clone(), pods.is_up),
            None => (agent, Rollout::Absent("has no Deployment"), false),
        })
        .collect();
    // Only a whole pass can speak for a spec that has changed since.
    for (agent, rollout, is_up) in
        states.iter().filter(|(it, _, is_up)| it.status.observed_generation == it.meta.generation || !is_up)
    {
        let mut status = agent.status.clone();
        let mut conditions =
            Conditions { list: &mut status.conditions, generation: status.observed_generation, now: pass.now };
        describe_workload(pass, agent, *is_up, rollout, &mut conditions);
        save_agent(pass, agent, status, rollout).await;
    }
    let outage = states.iter().find_map(|(agent, rollout, _)| problem(rollout, &agent.meta.id, pass.id));
    let (outage, started_for) = (outage.filter(|_| !survey.is_up()), started_for(&pass.own_status));
    for (key, route) in &mut ledger.routes {
        match &outage {
            Some(fault) if route.state == RouteState::Ready => route.stall(RouteState::Pending, fault),
            None if route.is_stalled_by(Code::AgentUnavailable) && survey.is_rolled_out(key, table, &started_for) => {
                route.advance(RouteState::Ready)
            }
            _ => {}
        }
    }
}

pub fn describe_ports(workload: &Workload, states: &mut Conditions) {
    let ports = || workload.table.routes.keys().filter(|key| key.is_port());
    let (holds, reason, message) = if ports().next().is_none() {
        (true, "NoL4Services", "the tunnel has no TCP or UDP route")
    } else if ports().all(|key| workload.serving.contains_key(key)) {
        (true, conditions::SYNCED, "every TCP and UDP route has its public port")
    } else {
        (false, conditions::PENDING, "a route has no port; see the tunnel's status.routes")
    };
    states.set(PORTS_ALLOCATED, holds, reason, message);
}

pub fn describe_workload(pass: &Pass, agent: &Agent, is_available: bool, rollout: &Rollout, states: &mut Conditions) {
    let (reason, message) = match problem(rollout, &agent.meta.id, pass.id) {
        _ if is_available => ("Available", "the Deployment is available".into()),
        Some(fault) => (conditions::AGENT_UNAVAILABLE, fault.to_string()),
        None => (conditions::UNAVAILABLE, "too few pods are ready; see their log".into()),
    };
    states.set(WORKLOAD_AVAILABLE, is_available, reason, message);
}

pub async fn save_agent(pass: &mut Pass<'_>, agent: &Agent, status: AgentStatus, rollout: &Rollout) {
    if write_status(&pass.leader.store, agent, summed_up(agent, status, rollout, pass.now)).await.is_err() {
        pass.again_in(POLL / 5);
    }
}

/// `Ready` leaves out the ports, which may be another team's mistake.
fn summed_up(agent: &Agent, mut status: AgentStatus, rollout: &Rollout, now: Timestamp) -> AgentStatus {
    let unrendered = status.conditions.iter().find(|it| it.type_ == CONFIG_RENDERED && it.status != "True");
    let (holds, reason, message) = match (unrendered, rollout, problem(rollout, &agent.meta.id, &agent.tunnel())) {
        (Some(it), ..) => (false, it.reason.clone(), it.message.clone()),
        (None, Rollout::Finished, _) => (true, READY.into(), "its pods run the current routes".into()),
        (None, Rollout::ScaledToZero, _) => (true, "ScaledToZero".into(), "it is meant to have no pod".into()),
        (None, _, Some(fault)) => (false, conditions::AGENT_UNAVAILABLE.into(), fault.to_string()),
        (None, _, None) => (false, conditions::RECONCILING.into(), "its pods are starting".into()),
    };
    Conditions { list: &mut status.conditions, generation: agent.meta.generation, now }
        .set(READY, holds, &reason, message);
    let parts = [CONFIG_RENDERED, PORTS_ALLOCATED, WORKLOAD_AVAILABLE];
    let is_ready = parts.iter().all(|name| conditions::is_true(&status.conditions, name));
    AgentStatus { phase: Some(if is_ready { AgentPhase::Ready } else { AgentPhase::Pending }), ..status }
}

pub async fn tell_agents_to_wait(pass: &mut Pass<'_>, agents: impl Iterator<Item = &Permitted>) {
    let message = format!("tunnel {} has no token; its Ready condition says why", pass.id);
    for agent in agents {
        if set_waiting(&pass.leader.store, agent, "TokenSecretMissing", &message).await.is_err() {
            pass.again_in(POLL / 5);
        }
    }
}

pub async fn set_waiting(store: &Store, agent: &Agent, reason: &str, message: &str) -> Result<(), StoreError> {
    let (generation, waiting, mut list) =
        (agent.meta.generation, [TUNNEL_READY, READY], agent.status.conditions.clone());
    list.retain(|condition| waiting.contains(&condition.type_.as_str()));
    let mut states = Conditions { list: &mut list, generation, now: Timestamp::now() };
    waiting.into_iter().for_each(|name| states.set(name, false, reason, message));
    let phase = Some(AgentPhase::WaitingForTunnel);
    write_status(
        store,
        agent,
        AgentStatus { phase, conditions: list, observed_generation: generation, ..AgentStatus::default() },
    )
    .await
}

async fn write_status(store: &Store, agent: &Agent, status: AgentStatus) -> Result<(), StoreError> {
    if status != agent.status {
        store.replace_status::<Stored>(&agent.meta.id.of_kind(AGENT), &agent.meta.resource_version, &status).await?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agent_is_ready_by_its_pods_and_its_phase_by_its_ports_too() {
        // Whether its configuration is rendered, its ports are allocated and its pods are available.
        let cases = [
            ([true, true, true], Rollout::Finished, ("True", "Ready"), AgentPhase::Ready),
            ([true, false, true], Rollout::Finished, ("True", "Ready"), AgentPhase::Pending),
            ([false, true, true], Rollout::Finished, ("False", "Why"), AgentPhase::Pending),
            ([true, true, true], Rollout::Progressing, ("False", "Reconciling"), AgentPhase::Ready),
            ([true, true, false], Rollout::Down, ("False", "AgentUnavailable"), AgentPhase::Pending),
            ([true, true, true], Rollout::ScaledToZero, ("True", "ScaledToZero"), AgentPhase::Ready),
        ];
        for (parts, rollout, ready, phase) in cases {
            let (mut status, now) = (AgentStatus::default(), Timestamp::UNIX_EPOCH);
            for (name, holds) in [CONFIG_RENDERED, PORTS_ALLOCATED, WORKLOAD_AVAILABLE].into_iter().zip(parts) {
                Conditions { list: &mut status.conditions, generation: 0, now }.set(name, holds, "Why", "");
            }
            let status = summed_up(&Agent::default(), status, &rollout, now);
            let found = status.conditions.last().map(|it| (it.status.as_str(), it.reason.as_str()));
            assert_eq!((found, status.phase), (Some(ready), Some(phase)), "{parts:?} {rollout:?}");
        }
    }
}
