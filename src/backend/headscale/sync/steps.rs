//! The order of a pass over a HeadscaleTunnel. Routes need nothing of the server, so they never wait for it.

use std::time::Duration;

use k8s_openapi::{api::core::v1::Pod, jiff::Timestamp};

use super::{
    context::{Pass, Retry},
    join::join,
    look::Look,
    members::Member,
    own_secret::OwnSecret,
    pod::nudge,
    standing::{self, Survey},
    users::{self, Tended},
    workload,
};
use crate::{
    api::{AgentRecord, conditions::INVALID_CONFIG},
    backend::headscale::{
        api::{USER, node_id},
        render::{NodeState, ROUTES_FILE, ServeConfig},
    },
    model::fingerprint,
    plan::TunnelPlan,
    reconcile::{Ledger, POLL, STALE_RETRY, Stop, pods, rollout::Rollout},
};

/// The server tells nobody of a node that went offline, or of a key that was revoked.
const IDLE_LOOK: Duration = Duration::from_secs(30);

pub async fn sync(pass: &mut Pass<'_>, planned: &TunnelPlan) -> Result<(), Stop> {
    pass.add_finalizer().await?;
    let mut ledger = Ledger::open(&planned.table, pass.status.routes(), pass.now, pass.leader.port_hold);
    ledger.end_holds(&pass.tunnel.meta, pass.now);
    pass.still_served(pass.unwanted().to_vec());
    pass.status.agents = vec![AgentRecord::new(&node_id(pass.id), true)];
    ledger.write_to(&mut pass.status);
    pass.save().await?;

    let mut secret = workload::node_secret(pass).await?;
    let wanted = ServeConfig::of(&planned.table, secret.files.get(ROUTES_FILE));
    secret.set(&[(ROUTES_FILE, &wanted.text())]).await?;
    // After the Secret, so that a pod which this list lacks starts with the new routes.
    let (pods, state) = (pods::list(pass).await?, NodeState::of(&workload::state_secret(pass).await?.files));
    let is_current = state.applied.as_ref() == Some(&wanted);
    let lag = if is_current { None } else { nudge(pass, &pods, &wanted).await };
    standing::track_withdrawals(pass, &pods, is_current).await?;

    let looked = look_if_due(pass, &mut secret, situation(pass, &pods, &state)).await;
    if looked == Err(Stop::Stale) {
        return looked;
    }
    let deployed = workload::deploy(pass, &secret.files).await;
    let outage = standing::outage(pass, &pods, deployed.as_ref().unwrap_or(&Rollout::Progressing));
    let survey = Survey { pods, applied: state.applied, outage, lag };
    standing::judge(pass, &mut ledger, &planned.table, &survey);
    ledger.mark_dead_ends(&planned.dead_ends);
    ledger.write_to(&mut pass.status);
    let setback = pass.memory.failure.clone().or(deployed.clone().err());
    standing::describe(pass, &survey, setback.as_ref());
    pass.status.observed_generation = pass.tunnel.meta.generation;
    // No watch covers pods.
    if !pass.status.withdrawing.is_empty() || survey.pods.iter().any(|pod| !pods::is_ready(pod)) {
        pass.again_in(POLL);
    }
    looked.and(deployed.map(drop))
}

/// It changes with all that can change what the server should have, or has.
fn situation(pass: &Pass, pods: &[Pod], state: &NodeState) -> u64 {
    let users = pass.inputs.members.iter().filter_map(|member @ Member { object, .. }| {
        let secrets = pass.leader.children.of(&object.meta.id.of_kind(USER));
        Some((member.gist()?, Vec::from_iter(secrets.into_iter().map(|secret| secret.version))))
    });
    let pods = pods.iter().map(|pod| (&pod.metadata.uid, pods::is_ready(pod)));
    let node = (&state.machine_key, state.has_login, &state.dns_name, Vec::from_iter(pods));
    fingerprint((pass.tunnel.meta.generation, node, Vec::from_iter(users)))
}

async fn look_if_due(pass: &mut Pass<'_>, secret: &mut OwnSecret<'_>, situation: u64) -> Result<(), Stop> {
    let left = Retry::of(&mut pass.memory.looks, situation, IDLE_LOOK).left();
    if !left.is_zero() {
        pass.again_in(left);
        return Ok(());
    }
    let (looked, Tended { setback, next_renewal }) = look(pass, secret).await;
    let is_settled =
        pass.inputs.body.spec.has_no_pod() || pass.own_status.node.as_ref().is_some_and(|node| node.online);
    let renewal = next_renewal.map(|due| due.duration_since(Timestamp::now()).try_into().unwrap_or(POLL));
    let looks = Retry::of(&mut pass.memory.looks, situation, IDLE_LOOK);
    match looked.as_ref().err().or(setback.as_ref()) {
        Some(Stop::Stale) if looked.is_err() => looks.rest(STALE_RETRY),
        Some(Stop::RateLimited(Some(wait))) => looks.rest(*wait),
        // It waits for a Secret, and costs the server nothing.
        Some(Stop::Blocked(INVALID_CONFIG, _)) => looks.rest(POLL),
        None if is_settled => looks.rest(IDLE_LOOK),
        _ => looks.back_off(),
    }
    renewal.inspect(|wait| looks.hasten(*wait));
    let left = looks.left();
    pass.again_in(left);
    if looked != Err(Stop::Stale) {
        pass.memory.failure = looked.clone().err();
    }
    looked
}

/// A node that cannot join holds up no user.
async fn look(pass: &mut Pass<'_>, secret: &mut OwnSecret<'_>) -> (Result<(), Stop>, Tended) {
    match Look::take(pass).await {
        Ok(mut look) => {
            let (joined, tended) = (join(pass, &mut look, secret).await, users::tend_all(pass, &mut look).await);
            (joined.and(look.close(&mut pass.memory.expired_keys).await), tended)
        }
        Err(stop) => {
            users::tell_of_outage(pass, &stop).await;
            (Err(stop), Tended::default())
        }
    }
}
