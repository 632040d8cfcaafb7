//! How tunnels and routes stand, as metrics. All of it follows from the plan.

use std::{collections::HashMap, time::Duration};

use crate::{
    api::{Kind, Protocol, RouteState, conditions},
    cluster::Mirror,
    finding::Code,
    plan::{Plan, holds, lacks_proxy},
};

const PAUSE: Duration = Duration::from_millis(200);

/// Runs on every replica, so that the gauges never go stale when the Lease moves. Never returns.
pub async fn keep_gauges(mirror: &Mirror) {
    let mut plans = mirror.subscribe();
    while plans.changed().await.is_ok() {
        set_gauges(&mirror.plan());
        tokio::time::sleep(PAUSE).await;
    }
}

fn set_gauges(plan: &Plan) {
    let statuses = || plan.snapshot.tunnels.values().map(|tunnel| &tunnel.status);
    let routes = || statuses().flat_map(|status| status.routes());
    let withdrawing = || plan.withdrawing.values().flatten();
    let after_planning =
        routes().filter_map(|route| route.reason.parse().ok()).filter(|code: &Code| code.is_after_planning());
    let after_planning = after_planning.chain(withdrawing().map(|_| Code::StillPublic));
    let mut counts: HashMap<Code, u32> = Code::ALL.iter().map(|code| (*code, 0)).collect();
    for code in plan.findings().map(|finding| finding.code).chain(after_planning) {
        *counts.entry(code).or_default() += 1;
    }
    for (code, count) in counts {
        metrics::gauge!("towonel_operator_findings", "code" => code.as_str()).set(count);
    }
    for protocol in Protocol::ALL {
        for state in RouteState::ALL {
            let count = routes().filter(|route| route.protocol == protocol && route.state == state).count();
            metrics::gauge!("towonel_operator_routes", "protocol" => protocol.as_str(), "state" => state.as_str())
                .set(count as f64);
        }
        let count = withdrawing().filter(|route| route.protocol == protocol).count();
        metrics::gauge!("towonel_operator_routes", "protocol" => protocol.as_str(), "state" => "withdrawing")
            .set(count as f64);
    }
    let deadline = withdrawing().filter_map(|route| Some(route.until.as_ref()?.0.as_second())).min();
    metrics::gauge!("towonel_operator_withdrawal_deadline_timestamp_seconds").set(deadline.unwrap_or_default() as f64);
    let stuck = routes().filter(|route| holds(route) && !route.reason.is_empty() || lacks_proxy(route)).count();
    metrics::gauge!("towonel_operator_stuck_routes").set(stuck as f64);

    let unreadable = plan.snapshot.unreadable.iter().filter(|object| object.kind == Kind::Tunnel).count();
    let ready = statuses().filter(|status| conditions::is_true(&status.conditions, conditions::READY)).count();
    metrics::gauge!("towonel_operator_tunnels", "ready" => "true").set(ready as f64);
    metrics::gauge!("towonel_operator_tunnels", "ready" => "false").set((statuses().len() - ready + unreadable) as f64);
    let down = statuses().filter(|status| conditions::is_out_of_service(&status.conditions)).count();
    metrics::gauge!("towonel_operator_tunnels_not_serving").set(down as f64);
    let soonest = statuses().filter_map(|status| status.expires_at).min().unwrap_or_default();
    metrics::gauge!("towonel_operator_token_expiry_timestamp_seconds").set((soonest / 1000) as f64);
}
