//! The order of a pass's steps, and those that are taken even when the hub fails.

use std::time::Instant;

use super::{
    agent_status::{report_agents, tell_agents_to_wait},
    calls::api_key,
    context::Pass,
    dns::sync_dns,
    generated::{Lists, list_new_routes, sync_generated_agent},
    hostnames::sync_hostnames,
    inherited::release_source_managers,
    invite::open_invite,
    invite_status::check_token,
    ports::{release_ports, reserve_ports},
    regions::sync_regions,
    reissue::{adopt_next_token, retire_invite},
    roll::{Granted, roll_agents},
    serving::describe_serving,
    session::Session,
    survey::{Survey, stop_abandoned, take_survey},
    withdraw::{take_out_withdrawn, track_withdrawals},
};
use crate::{
    api::{RouteState, conditions},
    backend::towonel::{api::PortAllocation, rules::Permitted},
    model::RouteKey,
    plan::TunnelPlan,
    reconcile::{ChildKind, Ledger, Stop},
};

pub async fn sync(pass: &mut Pass<'_>, planned: &TunnelPlan) -> Result<(), Stop> {
    pass.memory.refusals.forget_old(Instant::now());
    let mut survey = take_survey(pass, Some(planned)).await?;
    let mut ledger = Ledger::open(&planned.table, pass.tunnel.status.routes(), pass.now, pass.leader.port_hold);
    ledger.release_early(&pass.tunnel.meta, pass.now);
    if pass.tunnel.is_inherited {
        mark_inherited(&mut ledger, &pass.own_status.port_allocations);
    }
    track_withdrawals(pass, &survey, &planned.table);
    // Who holds what is on record before anything acts on it.
    ledger.write_to(&mut pass.status);
    if pass.status.condition(conditions::READY).is_none() {
        pass.pending(conditions::RECONCILING, "the invite is being set up");
    }
    pass.save().await?;

    let converged = converge(pass, planned, &mut survey, &mut ledger).await;
    // Another pass follows at once, and may need only one rollout.
    if converged == Err(Stop::Stale) {
        return converged;
    }
    let taken_out = take_out_withdrawn(pass, &mut survey, &planned.table).await;
    if converged.is_err() {
        report_agents(pass, &planned.table, &survey, &mut ledger).await;
    }
    ledger.mark_dead_ends(&planned.dead_ends);
    ledger.write_to(&mut pass.status);
    describe_serving(pass, &survey);
    pass.status.observed_generation = pass.tunnel.meta.generation;
    pass.first_of(converged, taken_out)
}

/// The Go operator's pods serve these already, so a rollout that stalls is no reason to leave them out.
fn mark_inherited(ledger: &mut Ledger, allocations: &[PortAllocation]) {
    for allocation in allocations {
        let route = ledger.routes.get_mut(&RouteKey::recorded(allocation.protocol, &allocation.name));
        if let Some(route) = route.filter(|route| route.port() == Some(allocation.listen_port)) {
            route.advance(RouteState::Ready);
        }
    }
}

async fn converge(
    pass: &mut Pass<'_>,
    planned: &TunnelPlan,
    survey: &mut Survey,
    ledger: &mut Ledger<'_>,
) -> Result<(), Stop> {
    pass.check_readable()?;
    stop_abandoned(pass, planned, survey).await.or_else(|stop| pass.note(stop))?;
    release_source_managers(pass).await?;
    let (generated, lists) = sync_generated_agent(pass, planned).await?;
    let published = publish(pass, planned, generated, survey, ledger).await;
    if lists == Lists::LackNewRoutes && !matches!(published, Err(Stop::Stale)) {
        list_new_routes(pass, planned).await?;
    }
    let session = published?;
    if let Some(why) = pass.leader.children.why_unlisted(|kind| kind != ChildKind::DnsEndpoint) {
        pass.note(Stop::Failed(why))?;
    }
    ledger.mark_dead_ends(&planned.dead_ends);
    conclude(pass, &session, ledger)
}

/// The steps that need the hub.
async fn publish(
    pass: &mut Pass<'_>,
    planned: &TunnelPlan,
    generated: Option<Permitted>,
    survey: &mut Survey,
    ledger: &mut Ledger<'_>,
) -> Result<Session, Stop> {
    let session = match connect(pass, planned, ledger).await {
        Err(stop) if pass.own_status.invite_id.is_empty() => {
            tell_agents_to_wait(pass, pass.inputs.agents.hand_written.iter().chain(&generated)).await;
            return Err(stop);
        }
        connected => connected?,
    };
    let hostnames = sync_hostnames(pass, &session, planned, survey, ledger).await?;
    let ports = reserve_ports(pass, &session, &planned.table, survey, ledger).await?;
    let session = adopt_next_token(pass, session).await?;
    sync_regions(pass, &session, ledger).await?;
    sync_dns(pass, &session, planned, &hostnames, ledger).await?;
    let granted = Granted { session: &session, hostnames: &hostnames, ports: &ports };
    let fleet = roll_agents(pass, planned, granted, generated, survey, ledger).await?;
    if fleet.as_ref().is_some_and(|fleet| fleet.is_at_rest()) {
        release_ports(pass, &session, ports.spare, ledger).await?;
    }
    retire_invite(pass, &session, fleet.as_ref()).await?;
    Ok(session)
}

async fn connect(pass: &mut Pass<'_>, planned: &TunnelPlan, ledger: &mut Ledger<'_>) -> Result<Session, Stop> {
    let hub = pass.driver.hub.with_key(api_key(pass).await?);
    pass.add_finalizer().await?;
    open_invite(pass, hub, planned, ledger).await
}

fn conclude(pass: &mut Pass, session: &Session, ledger: &Ledger) -> Result<(), Stop> {
    if pass.setback.is_some() {
        return Ok(());
    }
    check_token(pass, session)?;
    let refused = ledger.routes.values().filter(|route| route.state == RouteState::Refused).count();
    if session.is_being_replaced() {
        pass.pending(conditions::RECONCILING, "the invite is being replaced");
    } else if refused > 0 && refused == ledger.routes.len() {
        pass.not_ready("RoutesRefused", "the hub refused every route; status.routes says why");
    } else {
        pass.ready(format!("the invite is in place; routes: {}", ledger.summary()));
    }
    Ok(())
}
