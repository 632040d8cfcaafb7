//! An agent's node port, and its rights to read that Service and the nodes.

use k8s_openapi::api::{core::v1::Service, rbac::v1::ClusterRoleBinding};

use super::{
    children::ChildKind,
    idle::node_reader_binding,
    pass::{POLL, Pass, Stop},
    store::{Place, StoreError, id_of},
};
use crate::{
    api::{
        Agent,
        conditions::{self, Conditions, IROH_CONNECTIVITY_READY},
    },
    render,
};

impl Pass<'_> {
    pub async fn sync_connectivity(&mut self, agent: &Agent, states: &mut Conditions<'_>) -> Result<(), Stop> {
        let connectivity = &agent.spec.settings.connectivity;
        let (reason, message) = match self.write_connectivity(agent).await {
            Err(StoreError::Conflict) => return Err(Stop::Stale),
            Err(error @ StoreError::Foreign(_)) => (conditions::FOREIGN_OBJECT, error.to_string()),
            Err(error) => (conditions::API_ERROR, error.to_string()),
            Ok(false) => {
                let message = "autodiscovery cannot read nodes; install the chart with agentNodeRBAC.create";
                (
                    "NodeRBACShellMissing",
                    format!("ClusterRoleBinding {} is missing, so {message}", node_reader_binding()),
                )
            }
            Ok(true) => {
                if connectivity.is_incomplete() {
                    let message = "autodiscovery needs all three of autodiscover, irohPort and nodePort.create";
                    states.set(IROH_CONNECTIVITY_READY, false, "ConnectivitySkipped", message);
                } else if connectivity.iroh_port > 0 || !connectivity.extra_local_addrs.is_empty() {
                    states.set(
                        IROH_CONNECTIVITY_READY,
                        true,
                        "ConnectivityReady",
                        "the agent is set up for direct paths",
                    );
                } else {
                    states.remove(IROH_CONNECTIVITY_READY);
                }
                return Ok(());
            }
        };
        states.set(IROH_CONNECTIVITY_READY, false, reason, message);
        self.again_in(POLL * 3);
        Ok(())
    }

    /// False when autodiscovery is on but cannot be given access to nodes.
    async fn write_connectivity(&self, agent: &Agent) -> Result<bool, StoreError> {
        let store = &self.shared.store;
        let service = agent.spec.settings.connectivity.autodiscovers().then(|| render::node_port_service(agent));
        // First, so that a renamed Service can take over the old one's node port.
        for child in self.shared.children.of_agent(&agent.meta.id) {
            let is_spare = match child.kind {
                ChildKind::Service => service.as_ref().is_none_or(|service| id_of(&service.metadata) != child.id),
                ChildKind::Role | ChildKind::RoleBinding => service.is_none(),
                _ => false,
            };
            if is_spare {
                child.delete(store).await?;
            }
        }
        let Some(service) = service else { return Ok(true) };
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
        Ok(store.metadata(&Place::of::<ClusterRoleBinding>(&node_reader_binding())).await?.is_some())
    }
}
