//! What belongs to no one tunnel: agents that may not run, and the one binding that lets agents read nodes.

use k8s_openapi::{
    api::rbac::v1::{ClusterRoleBinding, Subject},
    jiff::Timestamp,
};

use super::{
    Reconciler,
    children::ChildKind,
    pass::POLL,
    store::{Place, StoreError, Stored},
};
use crate::{
    api::{
        Agent, AgentPhase, AgentStatus, Kind, NamespacedName, TowonelAgent, TowonelTunnel,
        conditions::{self, Conditions},
    },
    finding::Code,
    plan::{Plan, looks_generated},
    render,
};

const WORKLOAD: [ChildKind; 5] =
    [ChildKind::Deployment, ChildKind::Secret, ChildKind::Service, ChildKind::Role, ChildKind::RoleBinding];

/// The chart makes it; we only keep its subjects.
pub fn node_reader_binding() -> NamespacedName {
    NamespacedName::new("", "towonel-operator-agent-node-reader")
}

/// Never returns.
pub(super) async fn run(shared: &Reconciler<'_>) {
    let (mut plans, mut granted) = (shared.mirror.subscribe(), None);
    loop {
        let plan = shared.mirror.plan();
        let mut results = vec![grant_node_access(shared, &plan, &mut granted).await];
        for agent in plan.snapshot.agents.values().filter(|agent| !agent.meta.deleting) {
            results.push(stop_if_idle(shared, &plan, agent).await);
        }
        drop(plan);
        let failures = results.into_iter().filter_map(Result::err).inspect(|error| match error {
            StoreError::Conflict | StoreError::NotFound(_) => {}
            error => tracing::warn!(%error, "cannot tidy up after an agent"),
        });
        let wait = if failures.count() > 0 { POLL } else { POLL * 60 };
        tokio::select! {
            _ = plans.changed() => {}
            () = shared.children.changed.notified() => {}
            () = tokio::time::sleep(wait) => granted = None,
        }
    }
}

/// Nobody keeps such an agent's routes current, so its pods and its copy of the token must go.
async fn stop_if_idle(shared: &Reconciler<'_>, plan: &Plan, agent: &Agent) -> Result<(), StoreError> {
    let (id, tunnel) = (&agent.meta.id, agent.tunnel());
    let children = shared.children.of_agent(id);
    let Some(work) = plan.tunnels.get(&tunnel) else {
        let message = format!("tunnel {tunnel} does not exist");
        let has_work = children.iter().any(|child| WORKLOAD.contains(&child.kind)) || looks_generated(agent);
        let is_known = plan.snapshot.tunnels.contains_key(&tunnel)
            || plan.snapshot.unreadable.contains(&tunnel.of_kind(Kind::Tunnel));
        // The watch on tunnels may be behind the one on agents.
        if is_known || has_work && exists(shared, &tunnel).await? {
            return Ok(());
        }
        if looks_generated(agent) {
            return shared.store.delete(&Place::of::<TowonelAgent>(id), &agent.meta.uid).await;
        }
        stop(shared, id, &WORKLOAD).await?;
        return set_waiting(shared, agent, "TunnelNotFound", &message).await;
    };
    if work.takeover_pending.is_some() || work.tunnel.spec_error.is_some() {
        return Ok(());
    }
    if !work.agents.contains(id) {
        let denial =
            plan.findings_of(&id.of_kind(Kind::Agent)).iter().find(|finding| finding.code == Code::PolicyDenied);
        stop(shared, id, &WORKLOAD).await?;
        return set_waiting(shared, agent, "PolicyDenied", &denial.map(|finding| finding.advice()).unwrap_or_default())
            .await;
    }
    // It moved to a tunnel that cannot take it yet, and would go on serving the old one.
    let serves_another = children.iter().any(|child| child.tunnel.as_ref().is_some_and(|served| *served != tunnel));
    if serves_another && !conditions::is_true(&work.tunnel.status.conditions, conditions::READY) {
        stop(shared, id, &WORKLOAD).await?;
    }
    Ok(())
}

async fn exists(shared: &Reconciler<'_>, tunnel: &NamespacedName) -> Result<bool, StoreError> {
    let can_exist = [&tunnel.namespace, &tunnel.name].iter().all(|name| crate::source::value::is_object_name(name));
    Ok(can_exist && shared.store.metadata(&Place::of::<TowonelTunnel>(tunnel)).await?.is_some())
}

pub(super) async fn stop(
    shared: &Reconciler<'_>,
    agent: &NamespacedName,
    kinds: &[ChildKind],
) -> Result<(), StoreError> {
    for child in shared.children.of_agent(agent).iter().filter(|child| kinds.contains(&child.kind)) {
        child.delete(&shared.store).await?;
    }
    Ok(())
}

pub(super) async fn set_waiting(
    shared: &Reconciler<'_>,
    agent: &Agent,
    reason: &str,
    message: &str,
) -> Result<(), StoreError> {
    let generation = agent.meta.generation;
    let mut list = agent.status.conditions.clone();
    let waiting = [conditions::TUNNEL_READY, conditions::READY];
    list.retain(|condition| waiting.contains(&condition.type_.as_str()));
    let mut states = Conditions { list: &mut list, generation, now: Timestamp::now() };
    waiting.into_iter().for_each(|name| states.set(name, false, reason, message));
    let status = AgentStatus {
        phase: Some(AgentPhase::WaitingForTunnel),
        conditions: list,
        observed_generation: generation,
        ..AgentStatus::default()
    };
    if status != agent.status {
        shared
            .store
            .replace_status::<Stored>(&agent.meta.id.of_kind(Kind::Agent), &agent.meta.resource_version, &status)
            .await?;
    }
    Ok(())
}

/// `granted` is what the binding is known to hold.
async fn grant_node_access(
    shared: &Reconciler<'_>,
    plan: &Plan,
    granted: &mut Option<Vec<Subject>>,
) -> Result<(), StoreError> {
    // The RoleBinding is made only once the ServiceAccount is known to be ours.
    let bound = shared.children.select(|child| child.kind == ChildKind::RoleBinding);
    let is_bound = |agent: &Agent| bound.iter().any(|child| child.agent.as_ref() == Some(&agent.meta.id));
    let is_permitted = |agent: &Agent| plan.has_agent(&agent.tunnel(), &agent.meta.id);
    let agents = (plan.snapshot.agents.values())
        .filter(|agent| agent.spec.settings.connectivity.autodiscovers() && is_bound(agent) && is_permitted(agent));
    let subjects: Vec<Subject> = agents.map(|agent| render::subject(agent)).collect();
    if granted.as_ref() == Some(&subjects) {
        return Ok(());
    }
    let place = Place::of::<ClusterRoleBinding>(&node_reader_binding());
    match shared.store.get::<ClusterRoleBinding>(&place).await? {
        None if !subjects.is_empty() => return Err(StoreError::NotFound(node_reader_binding().to_string())),
        Some(live) if live.subjects.as_deref().unwrap_or_default() != subjects => {
            shared
                .store
                .replace::<Stored>(&place, &ClusterRoleBinding { subjects: Some(subjects.clone()), ..live })
                .await?;
        }
        _ => {}
    }
    *granted = Some(subjects);
    Ok(())
}
