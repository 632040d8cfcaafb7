//! Deleting a tunnel: frees its invite, or keeps it, and then lets the object go.

use std::time::{Duration, Instant};

use super::{
    calls::api_key,
    context::Pass,
    invite::{delete_orphans, recorded_invite, refuse_borrowed},
    secret::TokenSecret,
    serving::describe_serving,
    survey::{Survey, take_survey},
    withdraw::{take_out_withdrawn, track_withdrawals},
};
use crate::{
    api::{DeletionPolicy, RouteState},
    backend::towonel::{api::AGENT, hub::Hub},
    plan::Table,
    reconcile::{ChildKind, Stop, dns, rollout::Rollout},
};

/// How long agents get to drop their ports. A hub keeps a deleted tenant's bindings until it restarts.
const DRAIN_DEADLINE: Duration = Duration::from_secs(20);

#[derive(PartialEq)]
enum Freeing {
    /// Agents are still dropping their ports.
    Waits,
    Done,
}

pub async fn finalize(pass: &mut Pass<'_>) -> Result<(), Stop> {
    withdraw_and_let_go(pass).await.map_err(|stop| match stop {
        Stop::Failed(problem) => Stop::Failed(way_out(&problem)),
        other => other,
    })
}

fn way_out(problem: &str) -> String {
    format!(
        "cannot free the invite: {problem}. To delete the tunnel and leave its invite on the hub, set spec.deletionPolicy to Retain"
    )
}

async fn withdraw_and_let_go(pass: &mut Pass<'_>) -> Result<(), Stop> {
    let (mut survey, nothing) = (take_survey(pass, None).await?, Table::default());
    track_withdrawals(pass, &survey, &nothing);
    // Every route is being withdrawn, and its port is the invite's until that goes.
    for routes in pass.status.routes.iter_mut() {
        routes.retain(|route| route.ports.is_some() && route.holds());
        routes.iter_mut().for_each(|route| route.advance(RouteState::Held));
    }
    pass.summarize();
    describe_serving(pass, &survey);
    match let_go(pass, &mut survey).await {
        ended @ (Ok(()) | Err(Stop::Stale)) => ended,
        failed => {
            let taken_out = take_out_withdrawn(pass, &mut survey, &nothing).await;
            pass.first_of(failed, taken_out)
        }
    }
}

async fn let_go(pass: &mut Pass<'_>, survey: &mut Survey) -> Result<(), Stop> {
    if !pass.has_finalizer() {
        return stop_agents(pass, survey).await;
    }
    pass.check_readable()?;
    let store = &pass.leader.store;
    let mut secret =
        match TokenSecret::read(store, pass.id).await.and_then(|it| refuse_borrowed(pass, &it).map(|()| it)) {
            // A Secret that is not ours proves nothing, and is not ours to delete.
            Err(Stop::Blocked(..)) => None,
            read => Some(read?),
        };
    match (pass.inputs.spec.deletion_policy, &mut secret) {
        (DeletionPolicy::Retain, Some(secret)) => secret.adopt(store).await?,
        (DeletionPolicy::Retain, None) => {}
        (DeletionPolicy::Delete, _) => {
            dns::delete_endpoints(pass, &pass.inputs.spec.dns, None).await?;
            if free_invite(pass, survey, secret.as_ref()).await? == Freeing::Waits {
                return Ok(());
            }
        }
    }
    stop_agents(pass, survey).await?;
    pass.remove_finalizer().await
}

/// While the tunnel is still there to say what they serve.
async fn stop_agents(pass: &Pass<'_>, survey: &Survey) -> Result<(), Stop> {
    for (agent, _) in survey.0.iter().filter(|(_, pods)| pods.is_for_tunnel) {
        pass.leader.children.delete_of(&pass.leader.store, &agent.of_kind(AGENT), &[ChildKind::Deployment]).await?;
    }
    Ok(())
}

async fn free_invite(pass: &mut Pass<'_>, survey: &mut Survey, secret: Option<&TokenSecret>) -> Result<Freeing, Stop> {
    let endpoint = &pass.driver.hub;
    match api_key(pass).await {
        Ok(_) if drain_ports(pass, survey).await? == Freeing::Waits => return Ok(Freeing::Waits),
        Ok(key) => delete_invites(pass, &endpoint.with_key(key), secret).await?,
        Err(Stop::Blocked(..)) if pass.namespace_is_terminating() => match pass.memory.api_key.clone() {
            Some(key) if delete_invites(pass, &endpoint.with_key(key.clone()), secret).await.is_ok() => {}
            _ => tracing::warn!(
                invite = pass.own_status.invite_id,
                "the API key went with the namespace; delete this invite on the hub yourself"
            ),
        },
        Err(Stop::Blocked(reason, message)) => return Err(Stop::Blocked(reason, way_out(&message))),
        Err(other) => return Err(other),
    }
    Ok(Freeing::Done)
}

/// Deleting an invite also frees its hostnames and reservations.
async fn delete_invites(pass: &mut Pass<'_>, hub: &Hub, secret: Option<&TokenSecret>) -> Result<(), Stop> {
    // A tenant's Secret could name any invite of the operator's account.
    let may_name_invites = pass.inputs.spec.api_key_secret().is_some() || pass.settings.trusts(pass.id);
    let proof = secret.filter(|_| may_name_invites);
    let mut invites: Vec<String> = proof.iter().flat_map(|secret| secret.invite_ids()).map(String::from).collect();
    if !invites.contains(&pass.own_status.invite_id) {
        invites.extend(recorded_invite(pass, hub).await?.map(|invite| invite.invite_id));
    }
    for invite in &invites {
        hub.delete_invite(invite).await?;
        tracing::info!(invite, "deleted the invite");
    }
    if let Some(secret) = secret {
        delete_orphans(pass, hub).await?;
        secret.delete(&pass.leader.store).await?;
    }
    Ok(())
}

async fn drain_ports(pass: &mut Pass<'_>, survey: &mut Survey) -> Result<Freeing, Stop> {
    let began = *pass.memory.deletion_drain.get_or_insert_with(Instant::now);
    let has_ports = pass.status.routes().iter().any(|route| route.ports.is_some());
    let Some(left) = DRAIN_DEADLINE.checked_sub(began.elapsed()).filter(|_| has_ports) else {
        return Ok(Freeing::Done);
    };
    take_out_withdrawn(pass, survey, &Table::default()).await?;
    pass.again_in(left);
    let is_dropping = survey.0.values().any(|pods| pods.is_up && pods.rollout == Rollout::Progressing);
    Ok(if is_dropping { Freeing::Waits } else { Freeing::Done })
}
