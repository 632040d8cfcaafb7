//! An agent's node port, and its rights to read that Service and the nodes.

use k8s_openapi::api::{core::v1::Service, rbac::v1::ClusterRoleBinding};

use super::{context::Pass, node_access::node_reader_binding};
use crate::{
    backend::towonel::{
        api::{
            AGENT, Agent,
            conditions::{self, Conditions, IROH_CONNECTIVITY_READY},
        },
        render,
    },
    reconcile::{ChildKind, Leader, POLL, Place, Stop, StoreError, metadata::id_of},
};

enum NodeAccess {
    /// It has what it needs, or needs none.
    Fine,
    BindingMissing,
}

pub async fn sync_connectivity(pass: &mut Pass<'_>, agent: &Agent, states: &mut Conditions<'_>) -> Result<(), Stop> {
    let (reason, message) = match write_connectivity(pass.leader, agent).await {
        Ok(NodeAccess::Fine) => {
            describe_settings(agent, states);
            return Ok(());
        }
        Ok(NodeAccess::BindingMissing) => {
            let effect = "autodiscovery cannot read nodes; install the chart with agentNodeRBAC.create";
            ("NodeRBACShellMissing", format!("ClusterRoleBinding {} is missing, so {effect}", node_reader_binding()))
        }
        Err(StoreError::Conflict) => return Err(Stop::Stale),
        Err(error @ StoreError::Foreign { .. }) => (conditions::FOREIGN_OBJECT, error.to_string()),
        Err(error) => (conditions::API_ERROR, error.to_string()),
    };
    states.set(IROH_CONNECTIVITY_READY, false, reason, message);
    pass.again_in(POLL * 3);
    Ok(())
}

fn describe_settings(agent: &Agent, states: &mut Conditions) {
    let connectivity = &agent.spec.settings.connectivity;
    if connectivity.is_incomplete() {
        let message = "autodiscovery needs all three of autodiscover, irohPort and nodePort.create";
        states.set(IROH_CONNECTIVITY_READY, false, "ConnectivitySkipped", message);
    } else if connectivity.iroh_port > 0 || !connectivity.extra_local_addrs.is_empty() {
        states.set(IROH_CONNECTIVITY_READY, true, "ConnectivityReady", "the agent is set up for direct paths");
    } else {
        states.remove(IROH_CONNECTIVITY_READY);
    }
}

async fn write_connectivity(leader: &Leader<'_>, agent: &Agent) -> Result<NodeAccess, StoreError> {
    let store = &leader.store;
    let service = agent.spec.settings.connectivity.autodiscovers().then(|| render::node_port_service(agent));
    // First, so that a renamed Service can take over the old one's node port.
    for child in leader.children.of(&agent.meta.id.of_kind(AGENT)) {
        let is_spare = match child.kind {
            ChildKind::Service => service.as_ref().is_none_or(|service| id_of(&service.metadata) != child.id),
            ChildKind::Role | ChildKind::RoleBinding => service.is_none(),
            _ => false,
        };
        if is_spare {
            child.delete(store).await?;
        }
    }
    let Some(service) = service else { return Ok(NodeAccess::Fine) };
    let sync_service = |live: &mut Service, desired: &mut Service| {
        let (live, mut desired) = (live.spec.get_or_insert_default(), desired.spec.take().unwrap_or_default());
        let assigned = live.ports.iter().flatten().find_map(|port| port.node_port);
        desired.ports.iter_mut().flatten().for_each(|port| port.node_port = port.node_port.or(assigned));
        (live.type_, live.external_traffic_policy) = (desired.type_, desired.external_traffic_policy);
        (live.selector, live.ports) = (desired.selector, desired.ports);
    };
    store.ensure(service, sync_service).await?;
    // Rights go only to an account that is ours.
    store.ensure(render::service_account(agent), |_, _| {}).await?;
    store.ensure(render::role(agent), |live, desired| live.rules = desired.rules.take()).await?;
    store.ensure(render::role_binding(agent), |live, desired| live.subjects = desired.subjects.take()).await?;
    let binding = store.metadata(&Place::of::<ClusterRoleBinding>(&node_reader_binding())).await?;
    Ok(binding.map_or(NodeAccess::BindingMissing, |_| NodeAccess::Fine))
}
