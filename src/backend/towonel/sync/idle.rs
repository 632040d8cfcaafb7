//! Agents that no pass keeps current, because they have no tunnel or no right to one. Their pods and token must go.

use std::{sync::Arc, time::Duration};

use super::{
    agent_status::set_waiting,
    node_access::{grant_node_access, node_readers},
};
use crate::{
    api::{TunnelId, conditions},
    backend::towonel::{
        api::{AGENT, Agent, TowonelAgent, TowonelTunnel},
        rules::{looks_generated, may_run},
    },
    finding::Code,
    model::value::is_object_name,
    plan::Plan,
    reconcile::{Child, ChildKind, Leader, POLL, Place, StoreError},
};

const WORKLOAD: [ChildKind; 5] =
    [ChildKind::Deployment, ChildKind::Secret, ChildKind::Service, ChildKind::Role, ChildKind::RoleBinding];
/// Lets a burst of changes share one look.
const PAUSE: Duration = Duration::from_millis(100);

#[derive(Debug, PartialEq)]
enum Idleness {
    NoTunnel,
    /// With the finding's advice.
    Denied(String),
    /// It moved to a tunnel that cannot take it yet, and would go on serving the old one.
    ServesFormerTunnel,
}

/// Never returns.
pub async fn run(leader: &Leader<'_>) {
    let (mut plans, mut children, mut granted) = (leader.mirror.subscribe(), leader.children.subscribe(), None);
    loop {
        let (readers, idle) = {
            let plan = leader.mirror.plan();
            (node_readers(leader, &plan), idle_agents(leader, &plan))
        };
        let mut results = vec![grant_node_access(leader, readers, &mut granted).await];
        for (agent, idleness) in idle {
            results.push(stop(leader, &agent, idleness).await);
        }
        let failures = results.into_iter().filter_map(Result::err).inspect(|error| match error {
            StoreError::Conflict | StoreError::NotFound { .. } => {}
            error => tracing::warn!(%error, "cannot tidy up after an agent"),
        });
        let wait = if failures.count() > 0 { POLL } else { POLL * 60 };
        tokio::time::sleep(PAUSE).await;
        tokio::select! {
            _ = plans.changed() => {}
            _ = children.changed() => {}
            () = tokio::time::sleep(wait) => granted = None,
        }
    }
}

fn idle_agents(leader: &Leader, plan: &Plan) -> Vec<(Arc<Agent>, Idleness)> {
    let deployments = leader.children.select(|child| child.kind == ChildKind::Deployment);
    let agents = plan.snapshot().companions().filter(|it| it.kind == AGENT && !it.meta.deleting);
    let idle = agents.map(|it| it.body::<Agent>()).filter_map(|agent| {
        let is_its = |child: &&Child| child.owner.as_ref().is_some_and(|owner| owner.id() == agent.meta.id);
        let idleness = idleness(plan, &agent, deployments.iter().find(is_its).and_then(|it| it.tunnel.as_ref()))?;
        Some((agent, idleness))
    });
    idle.collect()
}

/// `served` is the tunnel that its Deployment was last written for.
fn idleness(plan: &Plan, agent: &Agent, served: Option<&TunnelId>) -> Option<Idleness> {
    let id = agent.tunnel();
    let Some((planned, tunnel)) = plan.tunnels.get(&id).zip(plan.snapshot().tunnel(&id)) else {
        return (!plan.snapshot().has(&id.reference())).then_some(Idleness::NoTunnel);
    };
    if planned.takeover_pending.is_some() || tunnel.spec_error.is_some() {
        return None;
    }
    if !may_run(agent, &planned.profile) {
        let denial = plan.findings_of(&agent.meta.id.of_kind(AGENT)).find(|finding| finding.code == Code::PolicyDenied);
        return Some(Idleness::Denied(denial.map(|finding| finding.advice()).unwrap_or_default()));
    }
    let is_ready = conditions::is_true(&tunnel.status.conditions, conditions::READY);
    served.filter(|served| **served != id && !is_ready).map(|_| Idleness::ServesFormerTunnel)
}

async fn stop(leader: &Leader<'_>, agent: &Agent, idleness: Idleness) -> Result<(), StoreError> {
    let (store, owner, tunnel) = (&leader.store, agent.meta.id.of_kind(AGENT), agent.tunnel());
    let has_pods_or_token = || leader.children.of(&owner).iter().any(|child| WORKLOAD.contains(&child.kind));
    let waits = match idleness {
        // The watch on tunnels may be behind the one on agents.
        Idleness::NoTunnel if (looks_generated(agent) || has_pods_or_token()) && exists(leader, &tunnel).await? => {
            return Ok(());
        }
        Idleness::NoTunnel if looks_generated(agent) => {
            return store.delete(&Place::of::<TowonelAgent>(&agent.meta.id), &agent.meta.uid).await;
        }
        Idleness::NoTunnel => Some(("TunnelNotFound", format!("tunnel {tunnel} does not exist"))),
        Idleness::Denied(advice) => Some(("PolicyDenied", advice)),
        Idleness::ServesFormerTunnel => None,
    };
    leader.children.delete_of(store, &owner, &WORKLOAD).await?;
    let Some((reason, message)) = waits else { return Ok(()) };
    set_waiting(store, agent, reason, &message).await
}

async fn exists(leader: &Leader<'_>, tunnel: &TunnelId) -> Result<bool, StoreError> {
    let can_exist = is_object_name(&tunnel.namespace) && is_object_name(&tunnel.name);
    Ok(can_exist && leader.store.metadata(&Place::of::<TowonelTunnel>(&tunnel.id())).await?.is_some())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        backend::towonel::tests::edge,
        core_tests::{documents, plan_of},
    };

    #[test]
    fn an_agent_is_stopped_only_when_it_is_known_to_have_no_place() {
        let denied = "tunnel net/edge does not let namespace web run an agent, which is given the token; \
                      its owner can add {namespaces: [web], allowAgents: true} to its spec.policy";
        let ready = "status: {conditions: [{type: Ready, status: 'True', reason: a, message: a, lastTransitionTime: '2026-01-01T00:00:00Z'}]}";
        let former = TunnelId { name: "former".into(), ..edge() };
        let cases = [
            ("name: edge}", None, None),
            ("name: other}", None, Some(Idleness::NoTunnel)),
            ("name: edge, deletionTimestamp: now}", None, None),
            ("name: edge}, spec: {policy: []}", None, Some(Idleness::Denied(denied.into()))),
            ("name: edge}", Some(&former), Some(Idleness::ServesFormerTunnel)),
            (&format!("name: edge}}, {ready}"), Some(&former), None),
        ];
        for (tunnel, served, expected) in cases {
            let plan = plan_of(&documents(&format!(
                "{{kind: TowonelTunnel, metadata: {{namespace: net, {tunnel}}}\n---\n\
                 {{kind: TowonelAgent, metadata: {{namespace: web, name: a}}, spec: {{tunnelRef: {{namespace: net, name: edge}}}}}}"
            )));
            let agent = plan.snapshot().companions().next().unwrap().body::<Agent>();
            assert_eq!(idleness(&plan, &agent, served), expected, "{tunnel}");
        }
    }
}
