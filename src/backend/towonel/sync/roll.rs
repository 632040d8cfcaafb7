//! Rolls all of a tunnel's agents to one table, and records which routes they serve.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::{Duration, Instant},
};

use super::{
    context::Pass,
    fleet::{Fleet, Need, next_retry},
    generated::delete_generated_agent,
    port_needs::Reserved,
    session::{Session, Stage},
    survey::{Survey, started_for},
    workload::sync_agent,
};
use crate::{
    api::RouteState,
    backend::towonel::{
        api::{Agent, TowonelAgent, conditions},
        render::Workload,
        rules::Permitted,
    },
    finding::Code,
    model::{Ports, RouteKey},
    plan::TunnelPlan,
    reconcile::{Ledger, Place, Stop, rollout::Rollout},
};

/// Under endless change, agents still get a table this often.
const MAX_POSTPONEMENT: Duration = Duration::from_secs(30);

/// What the hub holds for the tunnel.
#[derive(Clone, Copy)]
pub struct Granted<'a> {
    pub session: &'a Session,
    pub hostnames: &'a BTreeSet<String>,
    pub ports: &'a Reserved,
}

/// Nothing when the routes have changed since the pass began, so that its Deployments would be outdated at once.
pub async fn roll_agents(
    pass: &mut Pass<'_>,
    planned: &TunnelPlan,
    granted: Granted<'_>,
    generated: Option<Permitted>,
    survey: &mut Survey,
    ledger: &mut Ledger<'_>,
) -> Result<Option<Fleet>, Stop> {
    let hand_written = refresh(pass).await?;
    if postpones(pass) {
        pass.again_in(Duration::ZERO);
        return Ok(None);
    }
    retry_a_binding(pass, ledger);
    let started_for = started_for(&pass.own_status);
    let workload = Workload {
        table: &planned.table,
        serving: routes_to_serve(ledger, granted, |key| survey.is_rolled_out(key, &planned.table, &started_for)),
        hostnames: granted.hostnames,
        restarts: pass.own_status.agent_restarts,
    };
    let need = match ledger.held.len() + granted.ports.spare.len() {
        _ if planned.needs_generated_agent => Need::Sources,
        0 => Need::None,
        _ => Need::Ports,
    };

    let mut roll = Roll { pass, session: granted.session, workload: &workload, survey, fleet: Fleet::default() };
    for agent in &hand_written {
        roll.sync(agent).await?;
    }
    let former = roll.pass.inputs.agents.former.iter();
    match &generated {
        _ if !roll.fleet.keeps_generated(need) => roll.delete(former.chain(&generated)).await?,
        Some(successor) if roll.sync(successor).await? == Rollout::Finished => roll.delete(former).await?,
        _ => {
            for agent in former {
                roll.sync(agent).await?;
            }
        }
    }
    let fleet = roll.fleet;
    record(pass, &fleet, granted.session, &workload, ledger);
    Ok(Some(fleet))
}

struct Roll<'r, 'p> {
    pass: &'r mut Pass<'p>,
    session: &'r Session,
    workload: &'r Workload<'r>,
    survey: &'r mut Survey,
    fleet: Fleet,
}

impl Roll<'_, '_> {
    async fn sync(&mut self, agent: &Permitted) -> Result<Rollout, Stop> {
        let rollout = sync_agent(self.pass, agent, self.session, self.workload, self.survey).await?;
        self.fleet.0.push((agent.meta.id.clone(), rollout.clone()));
        Ok(rollout)
    }

    async fn delete(&self, agents: impl Iterator<Item = &Permitted>) -> Result<(), Stop> {
        for agent in agents {
            delete_generated_agent(self.pass, agent).await?;
        }
        Ok(())
    }
}

/// The hand-written agents as they are now. One that was edited since the plan may have lost its right.
async fn refresh(pass: &Pass<'_>) -> Result<Vec<Permitted>, Stop> {
    let mut agents = Vec::new();
    for planned in &pass.inputs.agents.hand_written {
        let live: Option<Agent> = pass.leader.store.get(&Place::of::<TowonelAgent>(&planned.meta.id)).await?;
        agents.push(live.and_then(|live| planned.refreshed(live)).ok_or(Stop::Stale)?);
    }
    Ok(agents)
}

fn postpones(pass: &mut Pass) -> bool {
    // A withdrawal is worth a rollout of its own.
    let may_wait = pass.status.withdrawing.is_empty() && pass.is_superseded();
    let since = pass.memory.postponed_since.take().unwrap_or_else(Instant::now);
    pass.memory.postponed_since = Some(since).filter(|since| may_wait && since.elapsed() < MAX_POSTPONEMENT);
    pass.memory.postponed_since.is_some()
}

/// One at a time, and only when the agents are known to work without it.
fn retry_a_binding(pass: &mut Pass, ledger: &mut Ledger) {
    match next_retry(ledger.routes.values_mut(), pass.now) {
        Some((due, _)) if due > pass.now => pass.again_at(due),
        Some((_, route)) if pass.memory.agents_settled => route.advance(RouteState::Pending),
        _ => {}
    }
}

/// Those that the hub holds, each with its public port.
fn routes_to_serve(
    ledger: &mut Ledger,
    granted: Granted,
    is_rolled_out: impl Fn(&RouteKey) -> bool,
) -> BTreeMap<RouteKey, Option<Ports>> {
    let mut serving = BTreeMap::new();
    for (key, route) in &mut ledger.routes {
        if key.is_port() && granted.session.stage == Stage::Draining {
            route.advance(RouteState::Pending);
        } else if route.state != RouteState::Refused && (!key.is_port() || granted.ports.by_route.contains_key(key)) {
            serving.insert(key.clone(), route.ports);
            // Under steady change the next rollout begins in this very pass, and the agents are never at rest.
            if route.reason.is_none() && is_rolled_out(key) {
                route.advance(RouteState::Ready);
            }
        }
    }
    serving
}

fn record(pass: &mut Pass, fleet: &Fleet, session: &Session, workload: &Workload, ledger: &mut Ledger) {
    if let Some(token) = session.secret.token.as_ref().filter(|_| fleet.is_up()) {
        pass.own_status.token_hash = token.hash();
    }
    let given = ledger.routes.values_mut().filter(|route| workload.serving.contains_key(&route.key)).collect();
    let left_out = fleet.judge(given, pass.id, pass.now);
    if let [alone] = &left_out[..] {
        *pass.memory.stalled_alone.entry(alone.clone()).or_default() += 1;
    }
    let has_just_settled =
        !std::mem::replace(&mut pass.memory.agents_settled, fleet.is_settled()) && fleet.is_settled();
    if !left_out.is_empty() || has_just_settled && ledger.routes.values().any(|it| it.is_stalled_by(Code::PortNotBound))
    {
        pass.again_in(Duration::ZERO);
    }
    let (holds, reason, message) = fleet.condition(pass.id);
    pass.conditions().set(conditions::AGENTS_AVAILABLE, holds, reason, message);
}
