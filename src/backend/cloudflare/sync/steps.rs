//! The order of a pass over a CloudflareTunnel.

use std::time::{Duration, Instant};

use super::{
    connector::Connector,
    context::{Achieved, Pass},
    pods::survey,
    remote::{agree, tell_of_rate_limit},
    standing::{judge, serving},
};
use crate::{
    api::{AgentRecord, conditions::SERVING},
    backend::cloudflare::api::connector_id,
    plan::TunnelPlan,
    reconcile::{Ledger, Stop},
};

/// No watch covers the user's Secrets. Such a pass does not call Cloudflare.
const IDLE_PASS: Duration = Duration::from_secs(30);

pub async fn sync(pass: &mut Pass<'_>, planned: &TunnelPlan) -> Result<(), Stop> {
    pass.add_finalizer().await?;
    // Stored before any rule is written, so that after a crash the status lists all that may be served.
    let mut ledger = Ledger::open(&planned.table, pass.status.routes(), pass.now, Duration::ZERO);
    pass.own_status.closed.clone_from(&pass.inputs.closed);
    pass.status.agents = vec![AgentRecord::new(&connector_id(pass.id), true)];
    pass.still_served(pass.unwanted().to_vec());
    ledger.write_to(&mut pass.status);
    pass.save().await?;

    let (mut connector, mut achieved) = (Connector::read(pass).await?, Achieved::default());
    let agreed = agree(pass, &planned.table, &mut connector, &mut achieved).await;
    if agreed == Err(Stop::Stale) {
        return agreed;
    }
    let deployed = connector.deploy(pass, achieved.version.is_some()).await;
    let pods = survey(pass, achieved.version, connector.problem(pass)).await?;

    judge(ledger.routes.values_mut(), &achieved, &pods, &pass.own_status.cname_target);
    ledger.mark_dead_ends(&planned.dead_ends);
    if pods.are_current || pass.own_status.written_rules.is_empty() {
        pass.still_served(Vec::new());
    }
    ledger.write_to(&mut pass.status);
    let (holds, reason, message) = serving(&pass.status, &pods);
    pass.conditions().set(SERVING, holds, reason, message);
    if matches!(agreed, Err(Stop::RateLimited(_))) && (!holds || pass.own_status.tunnel_id.is_empty()) {
        tell_of_rate_limit(pass);
    }
    // Cloudflare may have cut them off, for a tunnel that was deleted or a token that was rotated.
    if pods.ready == 0 && pass.own_status.ready_connectors > 0 {
        let wait = pass.memory.looks.hurry(Instant::now());
        pass.again_in(wait);
    }
    pass.own_status.ready_connectors = pods.ready.try_into().unwrap_or(i32::MAX);
    pass.status.observed_generation = pass.tunnel.meta.generation;
    pass.again_in(IDLE_PASS);

    pass.first_of(agreed, deployed)?;
    match achieved.takeover_pending {
        Some(message) => pass.pending("TakeoverPending", message),
        // The frame reports it.
        None if pass.setback.is_some() => {}
        None => pass.ready(format!("Cloudflare has the routes of tunnel {}", pass.own_status.tunnel_id)),
    }
    Ok(())
}
