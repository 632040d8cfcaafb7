//! One agent's Secret, ServiceAccount and Deployment.

use k8s_openapi::api::{apps::v1::Deployment, core::v1::Secret};
use kube::Resource;

use super::{
    agent_status::{describe_ports, describe_workload, save_agent, tell_agents_to_wait},
    connectivity::sync_connectivity,
    context::Pass,
    session::Session,
    survey::{STARTED_FOR, Survey, started_for},
};
use crate::{
    api::NamespacedName,
    backend::towonel::{
        api::{
            AGENT, Agent, AgentStatus, INVITE_ID, NameRef,
            conditions::{self, CONFIG_RENDERED, Conditions, TUNNEL_READY, WORKLOAD_AVAILABLE},
        },
        hub::Token,
        render::{self, TOKEN_KEY, Workload, listed_routes},
        rules::Permitted,
    },
    reconcile::{
        ChildKind, POLL, Place, Stop, StoreError,
        deployment::{Turn, Wanted, follow_up},
        metadata::{annotation, controller, has_no_owner},
        rollout::{self, Rollout},
    },
};

/// Which routes a Deployment has after a pass.
#[derive(Clone, Copy, PartialEq)]
enum Routes {
    Current,
    Earlier,
}

pub async fn sync_agent(
    pass: &mut Pass<'_>,
    agent: &Permitted,
    session: &Session,
    workload: &Workload<'_>,
    survey: &mut Survey,
) -> Result<Rollout, Stop> {
    let id = &agent.meta.id;
    let secret = NamespacedName::new(id.namespace.clone(), render::token_secret_name(&id.name));
    let Some(token) = token_for(pass, agent, &secret, session).await? else {
        tell_agents_to_wait(pass, [agent].into_iter()).await;
        return Ok(Rollout::Absent("has no token"));
    };
    let mut status = AgentStatus { observed_generation: agent.meta.generation, ..agent.status.clone() };
    let mut states = Conditions { list: &mut status.conditions, generation: agent.meta.generation, now: pass.now };
    states.set(TUNNEL_READY, true, conditions::READY, "the tunnel's token is there");
    describe_ports(workload, &mut states);
    sync_connectivity(pass, agent, &mut states).await?;

    let (desired, hash) = render::deployment(agent, workload, token.expose(), &pass.driver.environment);
    // An agent named like its tunnel reads the tunnel's own Secret.
    let copy = (secret != session.secret.id).then(|| render::token_copy(agent, token.expose(), &token.invite_id));
    let rollout = match write_workload(pass, agent, copy, desired).await {
        Ok((live, routes)) => {
            survey.observe(pass, id, &live);
            status.rendered_secret_ref =
                Some(NameRef { name: secret.name.to_string(), namespace: secret.namespace.to_string() });
            if routes == Routes::Current {
                status.observed_config_hash = hash;
            }
            describe_written(pass, agent, &live, routes, &mut states)
        }
        Err(error) => describe_failure(pass, agent, error, &mut states).await?,
    };
    save_agent(pass, agent, status, &rollout).await;
    Ok(rollout)
}

fn describe_written(pass: &Pass, agent: &Agent, live: &Deployment, routes: Routes, states: &mut Conditions) -> Rollout {
    let rollout = Rollout::of(live, pass.now);
    describe_workload(pass, agent, rollout::is_available(live), &rollout, states);
    if routes == Routes::Current {
        states.set(CONFIG_RENDERED, true, "Rendered", "the Deployment has the current routes");
        return rollout;
    }
    states.set(
        CONFIG_RENDERED,
        false,
        conditions::RECONCILING,
        "the current routes are next in line for the Deployment",
    );
    if rollout == Rollout::Progressing { rollout } else { Rollout::Outdated }
}

async fn describe_failure(
    pass: &mut Pass<'_>,
    agent: &Agent,
    error: StoreError,
    states: &mut Conditions<'_>,
) -> Result<Rollout, Stop> {
    let (leader, owner) = (pass.leader, agent.meta.id.of_kind(AGENT));
    match error {
        StoreError::Conflict => Err(Stop::Stale),
        StoreError::Foreign { kind, id } => {
            let reason = if kind == Secret::kind(&()) { conditions::SECRET_CLASH } else { conditions::FOREIGN_OBJECT };
            let message = format!("{kind} {id} exists and is not this agent's; remove it, or rename the agent");
            states.set(CONFIG_RENDERED, false, reason, message);
            states.set(WORKLOAD_AVAILABLE, false, conditions::UNAVAILABLE, "there is no Deployment");
            // Pods that we cannot keep current would serve withdrawn routes, or run under a stranger's identity.
            leader.children.delete_of(&leader.store, &owner, &[ChildKind::Deployment]).await?;
            pass.again_in(POLL);
            Ok(Rollout::Absent("needs a name that another object has"))
        }
        error => {
            states.set(CONFIG_RENDERED, false, conditions::API_ERROR, error.to_string());
            pass.again_in(POLL * 3);
            let is_deployed = leader.children.of(&owner).iter().any(|child| child.kind == ChildKind::Deployment);
            Ok(if is_deployed { Rollout::Outdated } else { Rollout::Absent("cannot be deployed") })
        }
    }
}

/// When the tunnel's Secret is lost an agent goes on with its copy, so that routes can still be withdrawn.
async fn token_for(
    pass: &Pass<'_>,
    agent: &Agent,
    copy: &NamespacedName,
    session: &Session,
) -> Result<Option<Token>, StoreError> {
    if let Some(token) = &session.secret.token {
        return Ok(Some(token.clone()));
    }
    let copy: Option<Secret> = pass.leader.store.get(&Place::of::<Secret>(copy)).await?;
    let copy =
        copy.filter(|it| controller(&it.metadata, AGENT) == Some(&agent.meta.id.name) || has_no_owner(&it.metadata));
    let token = copy.and_then(|it| Token::parse(&it.data?.get(TOKEN_KEY)?.0, annotation(&it.metadata, INVITE_ID)));
    let is_proven = |token: &Token| ["", &token.hash()].contains(&pass.own_status.token_hash.as_str());
    Ok(token.filter(|token| token.invite_id == session.invite.invite_id && is_proven(token)))
}

async fn write_workload(
    pass: &mut Pass<'_>,
    agent: &Agent,
    copy: Option<Secret>,
    mut desired: Deployment,
) -> Result<(Deployment, Routes), StoreError> {
    let store = &pass.leader.store;
    store.ensure(render::service_account(agent), |_, _| {}).await?;
    if let Some(copy) = copy {
        store.ensure(copy, |live, desired| live.data = desired.data.take()).await?;
    }
    desired.metadata.annotations.get_or_insert_default().insert(STARTED_FOR.into(), started_for(&pass.own_status));
    let writes = pass.memory.deployments.entry(agent.meta.id.clone()).or_default();
    let wanted = Wanted {
        deployment: desired.clone(),
        pods: &agent.spec.settings.workload.pods(),
        explain: render::route_changes,
    };
    let (live, turn) = writes.ensure(pass.leader, wanted, pass.now).await?;
    follow_up(pass, turn, AGENT, &agent.meta).await;
    let routes = match turn {
        Turn::Current | Turn::Write { .. } => Routes::Current,
        // Whoever undoes our write may have left the routes alone.
        Turn::Undone(_) if listed_routes(&live) == listed_routes(&desired) => Routes::Current,
        Turn::Queued(_) | Turn::Undone(_) => Routes::Earlier,
    };
    Ok((live, routes))
}
