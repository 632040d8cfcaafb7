//! One agent's Secret, ServiceAccount, Deployment and node port, and its status.

use k8s_openapi::api::{
    apps::v1::Deployment,
    core::v1::{Secret, Service},
    rbac::v1::ClusterRoleBinding,
};
use kube::Resource;

use super::{
    children::ChildKind,
    idle::{self, node_reader_binding},
    invite::Session,
    pass::{POLL, Pass, Stop},
    rollout::{self, Rollout},
    store::{Place, StoreError, Stored, annotation, id_of, owning_agent},
};
use crate::{
    api::{
        Agent, AgentPhase, AgentStatus, Kind, NameRef, NamespacedName,
        conditions::{
            self, CONFIG_RENDERED, Conditions, IROH_CONNECTIVITY_READY, PORTS_ALLOCATED, TUNNEL_READY,
            WORKLOAD_AVAILABLE,
        },
        names,
    },
    hub::Token,
    plan::naming::short_hash,
    render::{self, CONFIG_HASH, TOKEN_KEY, Workload},
};

/// A hash of the spec that we wrote, and the generation that the write made. Any edit by hand raises the generation.
const RENDERED: &str = "towonel.io/rendered";

impl Pass<'_> {
    pub async fn sync_agent(
        &mut self,
        agent: &Agent,
        session: &Session,
        workload: &Workload<'_>,
    ) -> Result<Rollout, Stop> {
        let secret =
            NamespacedName::new(agent.meta.id.namespace.clone(), render::token_secret_name(&agent.meta.id.name));
        let Some(token) = self.token_for(agent, &secret, session).await? else {
            self.tell_agents_to_wait([agent].into_iter()).await;
            return Ok(Rollout::Absent("has no token"));
        };
        let mut status = AgentStatus { observed_generation: agent.meta.generation, ..agent.status.clone() };
        let mut states = Conditions { list: &mut status.conditions, generation: agent.meta.generation, now: self.now };
        states.set(TUNNEL_READY, true, conditions::READY, "the tunnel's token is there");
        let unallocated = workload
            .table
            .routes
            .keys()
            .filter(|key| !key.is_https())
            .map(|key| workload.serving.contains_key(key))
            .min();
        match unallocated {
            None => states.set(PORTS_ALLOCATED, true, "NoL4Services", "the tunnel has no TCP or UDP route"),
            Some(true) => {
                states.set(PORTS_ALLOCATED, true, conditions::SYNCED, "every TCP and UDP route has its public port")
            }
            Some(false) => states.set(
                PORTS_ALLOCATED,
                false,
                conditions::PENDING,
                "a route has no port; see the tunnel's status.routes",
            ),
        }
        self.sync_connectivity(agent, &mut states).await?;

        let (desired, hash) = render::deployment(agent, workload, token.expose(), &self.shared.config.defaults);
        // An agent named like its tunnel reads the tunnel's own Secret.
        let copy = (secret != session.secret.id).then(|| render::token_copy(agent, token.expose(), &token.invite_id));
        let rollout = match self.write_workload(agent, copy, desired).await {
            Ok(live) => {
                states.set(CONFIG_RENDERED, true, "Rendered", "the Deployment has the current routes");
                match rollout::is_available(&live) {
                    true => states.set(WORKLOAD_AVAILABLE, true, "Available", "the Deployment is available"),
                    false => states.set(
                        WORKLOAD_AVAILABLE,
                        false,
                        conditions::UNAVAILABLE,
                        "too few pods are ready; see their log",
                    ),
                }
                status.observed_config_hash = hash;
                status.rendered_secret_ref =
                    Some(NameRef { name: secret.name.to_string(), namespace: secret.namespace.to_string() });
                if let Some(end) = rollout::grace_ends(&live).filter(|end| *end > self.now) {
                    self.again_at(end);
                }
                Rollout::of(&live, self.now)
            }
            Err(StoreError::Conflict) => return Err(Stop::Stale),
            Err(StoreError::Foreign(what)) => {
                let reason = if what.starts_with(&*Secret::kind(&())) {
                    conditions::SECRET_CLASH
                } else {
                    conditions::FOREIGN_OBJECT
                };
                states.set(
                    CONFIG_RENDERED,
                    false,
                    reason,
                    format!("{what} exists and is not this agent's; remove it, or rename the agent"),
                );
                states.set(WORKLOAD_AVAILABLE, false, conditions::UNAVAILABLE, "there is no Deployment");
                // Pods that we cannot keep current would serve withdrawn routes, or run under a stranger's identity.
                idle::stop(self.shared, &agent.meta.id, &[ChildKind::Deployment]).await?;
                self.again_in(POLL);
                Rollout::Absent("needs a name that another object has")
            }
            Err(error) => {
                states.set(CONFIG_RENDERED, false, conditions::API_ERROR, error.to_string());
                self.again_in(POLL * 3);
                let is_deployed = self
                    .shared
                    .children
                    .of_agent(&agent.meta.id)
                    .iter()
                    .any(|child| child.kind == ChildKind::Deployment);
                if is_deployed { Rollout::Outdated } else { Rollout::Absent("cannot be deployed") }
            }
        };
        let is_ready = [CONFIG_RENDERED, PORTS_ALLOCATED, WORKLOAD_AVAILABLE]
            .iter()
            .all(|name| conditions::is_true(&status.conditions, name));
        status.phase = Some(if is_ready { AgentPhase::Ready } else { AgentPhase::Pending });
        if status != agent.status {
            let object = agent.meta.id.of_kind(Kind::Agent);
            if self.shared.store.replace_status::<Stored>(&object, &agent.meta.resource_version, &status).await.is_err()
            {
                self.again_in(POLL / 5);
            }
        }
        Ok(rollout)
    }

    /// When the tunnel's Secret is lost an agent goes on with its copy, so that routes can still be withdrawn.
    async fn token_for(
        &self,
        agent: &Agent,
        copy: &NamespacedName,
        session: &Session,
    ) -> Result<Option<Token>, StoreError> {
        if let Some(token) = &session.secret.token {
            return Ok(Some(token.clone()));
        }
        let copy: Option<Secret> = self.shared.store.get(&Place::of::<Secret>(copy)).await?;
        let copy = copy.filter(|copy| owning_agent(&copy.metadata) == Some(&agent.meta.id.name));
        let token = copy
            .and_then(|copy| Token::parse(&copy.data?.get(TOKEN_KEY)?.0, annotation(&copy.metadata, names::INVITE_ID)));
        Ok(token.filter(|token| token.invite_id == session.invite.invite_id))
    }

    async fn write_workload(
        &self,
        agent: &Agent,
        copy: Option<Secret>,
        mut desired: Deployment,
    ) -> Result<Deployment, StoreError> {
        let store = &self.shared.store;
        store.ensure(render::service_account(agent), |_, _| {}).await?;
        if let Some(copy) = copy {
            store.ensure(copy, |live, desired| live.data = desired.data.take()).await?;
        }
        let hash = short_hash(&serde_json::to_string(&desired.spec).unwrap_or_default(), 16);
        let mark = |generation: i64| (RENDERED.to_string(), format!("{hash}/{generation}"));
        desired.metadata.annotations.get_or_insert_default().extend([mark(1)]);
        // The API server fills in defaults, so comparing specs cannot show that nothing changed.
        let sync = |live: &mut Deployment, desired: &mut Deployment| {
            let generation = live.metadata.generation.unwrap_or_default();
            let is_current = annotation(&live.metadata, RENDERED) == Some(&mark(generation).1);
            desired.metadata.annotations.get_or_insert_default().extend([mark(generation + i64::from(!is_current))]);
            if !is_current {
                tracing::info!(agent = %agent.meta.id, "updating the Deployment");
                keep_restart_marks(live, desired);
                live.spec = desired.spec.take();
            }
        };
        store.ensure(desired, sync).await
    }

    async fn sync_connectivity(&mut self, agent: &Agent, states: &mut Conditions<'_>) -> Result<(), Stop> {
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

    pub async fn tell_agents_to_wait(&mut self, agents: impl Iterator<Item = &Agent>) {
        let message = format!("tunnel {} has no token; its Ready condition says why", self.id());
        for agent in agents {
            if idle::set_waiting(self.shared, agent, "TokenSecretMissing", &message).await.is_err() {
                self.again_in(POLL / 5);
            }
        }
    }
}

/// Dropping what `kubectl rollout restart` or a reloader put on the pods would roll them a second time.
fn keep_restart_marks(live: &Deployment, desired: &mut Deployment) {
    let present =
        live.spec.iter().flat_map(|spec| &spec.template.metadata).flat_map(|meta| meta.annotations.clone()).flatten();
    if let Some(wanted) = desired.spec.as_mut().and_then(|spec| spec.template.metadata.as_mut()?.annotations.as_mut()) {
        wanted.extend(present.filter(|(key, _)| key != CONFIG_HASH));
    }
}
