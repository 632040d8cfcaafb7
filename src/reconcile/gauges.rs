//! How tunnels and routes stand, as metrics. All of it follows from the plan.

use std::{collections::HashMap, hash::Hash, time::Duration};

use crate::{
    api::{Protocol, RouteState, conditions},
    cluster::Mirror,
    finding::Code,
    model::Companion,
    plan::{Gauge, Plan},
};

const PAUSE: Duration = Duration::from_millis(200);
const WITHDRAWING: &str = "withdrawing";

/// Runs on every replica, so that the gauges never go stale when the Lease moves. Never returns.
pub async fn keep_gauges(mirror: &Mirror) {
    let mut plans = mirror.subscribe();
    while plans.changed().await.is_ok() {
        set_gauges(&mirror.plan());
        tokio::time::sleep(PAUSE).await;
    }
}

fn set_gauges(plan: &Plan) {
    let tunnels: Vec<_> = plan.snapshot().tunnels().collect();
    let statuses = || tunnels.iter().map(|tunnel| &tunnel.status);
    let routes = || statuses().flat_map(|status| status.routes());
    let withdrawing = || plan.withdrawing.values().flatten();

    let after_planning = routes().filter_map(|route| route.reason).filter(|code| code.is_after_planning());
    let codes = plan.findings().map(|it| it.code).chain(after_planning).chain(withdrawing().map(|_| Code::StillPublic));
    for (code, count) in count(Code::ALL.iter().copied(), codes) {
        metrics::gauge!("towonel_operator_findings", "code" => code.as_str()).set(count);
    }
    let states = || RouteState::ALL.map(RouteState::as_str).into_iter().chain([WITHDRAWING]);
    let protocols = plan.backends.all().flat_map(|rules| rules.carries().protocols());
    let every = protocols.flat_map(|protocol: Protocol| states().map(move |state| (protocol, state)));
    let present = (routes().map(|route| (route.key.protocol(), route.state.as_str())))
        .chain(withdrawing().map(|route| (route.key.protocol(), WITHDRAWING)));
    for ((protocol, state), count) in count(every, present) {
        metrics::gauge!("towonel_operator_routes", "protocol" => protocol.as_str(), "state" => state).set(count);
    }
    let deadline = withdrawing().filter_map(|route| Some(route.until.as_ref()?.0.as_second())).min();
    metrics::gauge!("towonel_operator_withdrawal_deadline_timestamp_seconds").set(deadline.unwrap_or_default() as f64);
    let stuck = routes().filter(|route| route.holds() && route.reason.is_some() || route.lacks_proxy()).count();
    metrics::gauge!("towonel_operator_stuck_routes").set(stuck as f64);

    let unreadable = plan.snapshot().unreadable().filter(|object| object.kind.is_tunnel()).count();
    let ready = statuses().filter(|status| conditions::is_true(&status.conditions, conditions::READY)).count();
    metrics::gauge!("towonel_operator_tunnels", "ready" => "true").set(ready as f64);
    metrics::gauge!("towonel_operator_tunnels", "ready" => "false").set((statuses().len() - ready + unreadable) as f64);
    let down = statuses().filter(|status| conditions::is_out_of_service(&status.conditions)).count();
    metrics::gauge!("towonel_operator_tunnels_not_serving").set(down as f64);
    let is_down = |it: &&Companion| !it.kind.is_agent() && !conditions::is_true(&it.conditions, conditions::READY);
    let others = plan.backends.kinds.iter().copied().filter(|kind| kind.is_companion() && !kind.is_agent());
    for (kind, count) in count(others, plan.snapshot().companions().filter(is_down).map(|it| it.kind)) {
        metrics::gauge!("towonel_operator_resources_not_ready", "kind" => kind.as_str()).set(count);
    }
    for rules in plan.backends.all() {
        let own = plan.tunnels.values().filter(|tunnel| tunnel.id().kind == rules.carries().kind);
        let own: Vec<_> = own.map(|tunnel| (&*tunnel.profile, &tunnel.table)).collect();
        for Gauge { name, state, value } in rules.gauges(&own, plan.snapshot()) {
            metrics::gauge!(name, "state" => state).set(value as f64);
        }
    }
    let soonest = tunnels.iter().filter_map(|tunnel| tunnel.token_expiry_millis).min().unwrap_or_default();
    metrics::gauge!("towonel_operator_token_expiry_timestamp_seconds").set((soonest / 1000) as f64);
}

/// Each of `every` is counted even when it is absent, so that its gauge goes back to zero.
fn count<T: Eq + Hash>(every: impl Iterator<Item = T>, present: impl Iterator<Item = T>) -> HashMap<T, u32> {
    let mut counts: HashMap<T, u32> = every.map(|it| (it, 0)).collect();
    present.for_each(|it| *counts.entry(it).or_default() += 1);
    counts
}
