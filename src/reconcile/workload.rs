//! One agent's Secret, ServiceAccount and Deployment.

use std::time::{Duration, Instant};

use k8s_openapi::api::{apps::v1::Deployment, core::v1::Secret};
use kube::Resource;

use super::{
    children::ChildKind,
    idle,
    invite::Session,
    pace::{WRITE_UNDONE, undone},
    pass::{POLL, Pass, Stop},
    rollout::{self, Rollout},
    store::{Place, StoreError, annotation, has_no_owner, owning_agent},
    survey::STARTED_FOR,
    worker::DeploymentWrites,
};
use crate::{
    api::{
        Agent, AgentStatus, Kind, NameRef, NamespacedName,
        conditions::{self, CONFIG_RENDERED, Conditions, PORTS_ALLOCATED, TUNNEL_READY, WORKLOAD_AVAILABLE},
        names,
    },
    hub::Token,
    plan::{Permitted, naming::short_hash},
    render::{self, CONFIG_HASH, TOKEN_KEY, Workload, listed_routes},
};

/// A hash of the spec that we wrote, and the generation that the write made. Any edit by hand raises the generation.
const RENDERED: &str = "towonel.io/rendered";

/// What a pass does about a Deployment's spec.
#[derive(Clone, Copy, PartialEq)]
enum Turn {
    Current,
    Write {
        interrupts: bool,
    },
    /// A rollout must finish first.
    Queued(Duration),
    /// Someone keeps undoing this very spec.
    Undone(Duration),
}

impl Turn {
    fn of(live: &Deployment, hash: &str, rollout: &Rollout, writes: &DeploymentWrites, now: Instant) -> Turn {
        let interrupts = *rollout == Rollout::Progressing;
        // The API server fills in defaults, so comparing specs cannot show that nothing changed.
        if annotation(&live.metadata, RENDERED) == Some(&mark(hash, live.metadata.generation.unwrap_or_default())) {
            return Turn::Current;
        }
        match (writes.specs.wait(hash, now), writes.pace.wait(now).filter(|_| interrupts)) {
            (Some(wait), _) => Turn::Undone(wait),
            (None, Some(wait)) => Turn::Queued(wait),
            (None, None) => Turn::Write { interrupts },
        }
    }
}

fn mark(hash: &str, generation: i64) -> String {
    format!("{hash}/{generation}")
}

impl Pass<'_> {
    pub async fn sync_agent(
        &mut self,
        agent: &Permitted,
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
            Ok((live, has_routes)) => {
                let rollout = Rollout::of(&live, self.now);
                self.describe_workload(agent, rollout::is_available(&live), &rollout, &mut states);
                if has_routes {
                    states.set(CONFIG_RENDERED, true, "Rendered", "the Deployment has the current routes");
                    status.observed_config_hash = hash;
                } else {
                    let message = "the current routes are next in line for the Deployment";
                    states.set(CONFIG_RENDERED, false, conditions::RECONCILING, message);
                }
                status.rendered_secret_ref =
                    Some(NameRef { name: secret.name.to_string(), namespace: secret.namespace.to_string() });
                if has_routes || rollout == Rollout::Progressing { rollout } else { Rollout::Outdated }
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
        self.save_agent(agent, status, &rollout).await;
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
        let copy =
            copy.filter(|it| owning_agent(&it.metadata) == Some(&agent.meta.id.name) || has_no_owner(&it.metadata));
        let token = copy
            .and_then(|copy| Token::parse(&copy.data?.get(TOKEN_KEY)?.0, annotation(&copy.metadata, names::INVITE_ID)));
        let is_proven = |token: &Token| ["", &token.hash()].contains(&self.status.token_hash.as_str());
        Ok(token.filter(|token| token.invite_id == session.invite.invite_id && is_proven(token)))
    }

    /// Gives the Deployment, and whether it has the desired routes.
    async fn write_workload(
        &mut self,
        agent: &Agent,
        copy: Option<Secret>,
        mut desired: Deployment,
    ) -> Result<(Deployment, bool), StoreError> {
        let (store, id) = (&self.shared.store, &agent.meta.id);
        store.ensure(render::service_account(agent), |_, _| {}).await?;
        if let Some(copy) = copy {
            store.ensure(copy, |live, desired| live.data = desired.data.take()).await?;
        }
        let hash = short_hash(&serde_json::to_string(&desired.spec).unwrap_or_default(), 16);
        let notes = [(RENDERED.into(), mark(&hash, 1)), (STARTED_FOR.into(), self.started_for())];
        desired.metadata.annotations.get_or_insert_default().extend(notes);
        let (writes, now) = (self.memory.workloads.entry(id.clone()).or_default(), Instant::now());
        let (mut turn, mut has_routes) = (Turn::Write { interrupts: false }, true);
        let sync = |live: &mut Deployment, desired: &mut Deployment| {
            turn = Turn::of(live, &hash, &Rollout::of(live, self.now), writes, now);
            if let Turn::Write { .. } = turn {
                tracing::info!(agent = %id, "updating the Deployment");
                let next = mark(&hash, live.metadata.generation.unwrap_or_default() + 1);
                desired.metadata.annotations.get_or_insert_default().insert(RENDERED.into(), next);
                keep_restart_marks(live, desired);
                live.spec = desired.spec.take();
            } else {
                desired.metadata.annotations = None;
                has_routes = match turn {
                    Turn::Undone(_) => listed_routes(live) == listed_routes(desired),
                    turn => turn == Turn::Current,
                };
            }
        };
        let live = store.ensure(desired, sync).await?;
        match turn {
            Turn::Current if Rollout::of(&live, self.now) == Rollout::Finished => writes.pace = Default::default(),
            Turn::Current => {}
            Turn::Write { interrupts } => {
                writes.pace.begin(interrupts, now);
                writes.specs.wrote(hash, now);
            }
            Turn::Queued(wait) => self.again_in(wait),
            Turn::Undone(wait) => {
                let message = undone(&format!("Deployment {id}"));
                self.shared.events.warn(&id.of_kind(Kind::Agent), &agent.meta.uid, WRITE_UNDONE, &message).await;
                self.again_in(wait);
            }
        }
        self.observe(id, &live);
        Ok((live, has_routes))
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
