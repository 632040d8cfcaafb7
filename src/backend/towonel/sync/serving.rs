//! The `Serving` condition: whether agents are up, and run the routes that the status lists and no others.

use super::{context::Pass, help::problem, survey::Survey};
use crate::{
    api::{RouteState, TunnelId},
    backend::towonel::api::conditions::{
        AGENT_UNAVAILABLE, AGENTS_AVAILABLE, INVITE_ISSUED, RECONCILING, SERVING, UNAVAILABLE, WITHDRAWAL_LATE,
    },
    finding::Code,
    model::{Record, Status},
    reconcile::rollout::Rollout,
};

pub fn describe_serving(pass: &mut Pass, survey: &Survey) {
    let (holds, reason, message) = serving(pass.id, &pass.status, survey);
    pass.conditions().set(SERVING, holds, reason, message);
}

/// Whether it holds, with its reason and message.
fn serving(tunnel: &TunnelId, status: &Status, survey: &Survey) -> (bool, &'static str, String) {
    if let Some(message) = status.late_withdrawals() {
        return (false, WITHDRAWAL_LATE, message);
    }
    let wanted = || status.routes().iter().filter(|it| matches!(it.state, RouteState::Ready | RouteState::Pending));
    let dead_end =
        status.routes().iter().find(|route| route.lacks_proxy()).filter(|_| wanted().all(Record::lacks_proxy));
    let is_current = status.withdrawing.is_empty()
        && wanted().all(|route| route.state == RouteState::Ready || route.lacks_proxy())
        && survey.0.values().all(|pods| !pods.has_old_pods);
    let is_up = survey.is_up();
    let is_invite_gone = status.condition(INVITE_ISSUED).is_some_and(|it| it.status == "False");

    let troubled = survey.0.iter().filter(|(_, pods)| !is_up || pods.rollout != Rollout::ScaledToZero);
    let of_pods = troubled.filter_map(|(agent, pods)| problem(&pods.rollout, agent, tunnel)).next();
    let undeployed =
        status.condition(AGENTS_AVAILABLE).filter(|it| it.reason == AGENT_UNAVAILABLE && survey.0.is_empty());
    let problem = of_pods.map(|fault| fault.to_string()).or(undeployed.map(|it| it.message.clone()));
    match (wanted().next(), problem) {
        _ if let Some(route) = dead_end => {
            let reason = if route.is_stalled_by(Code::TlsNotReady) { "NoRouteServed" } else { "ProxyNotFound" };
            (false, reason, route.message.clone())
        }
        (None, _) if status.withdrawing.is_empty() => (true, "NothingToServe", "the tunnel has no route".into()),
        (Some(_), _) if is_invite_gone => (false, UNAVAILABLE, "the invite is gone, so no route is served".into()),
        (_, Some(problem)) if !is_up || !is_current => (false, AGENT_UNAVAILABLE, problem),
        (Some(_), _) if !is_up => (false, UNAVAILABLE, "no agent has a ready pod, so no route is served".into()),
        _ if is_current => (true, "Serving", "the agents are up, and run the current routes".into()),
        _ => (false, RECONCILING, "the agents are up, but do not run the latest change yet".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::{super::survey::Pods, *};
    use crate::{backend::towonel::tests::edge, core_tests::record};

    #[test]
    fn serving_holds_only_when_pods_are_up_and_run_just_the_current_routes() {
        const READY: &str = "a https - a:443 Ready";
        type Routes<'a> = &'a [&'a str];
        let cases: [(Routes, Routes, &[Rollout], &str); 11] = [
            (&[], &[], &[], "NothingToServe"),
            (&[READY], &[], &[Rollout::Finished], "Serving"),
            (&[READY], &[], &[Rollout::Finished, Rollout::ScaledToZero], "Serving"),
            (&[READY], &[], &[Rollout::ScaledToZero], AGENT_UNAVAILABLE),
            (&[READY], &[], &[Rollout::Down], AGENT_UNAVAILABLE),
            (&[READY], &[], &[], UNAVAILABLE),
            (&[READY], &[], &[Rollout::Progressing], RECONCILING),
            (&["a https - a:443 Pending"], &[], &[Rollout::Finished], RECONCILING),
            (&[], &[READY], &[Rollout::Finished], RECONCILING),
            (&[READY], &["b https - b:443 Ready still-public"], &[Rollout::Finished], WITHDRAWAL_LATE),
            (&["a https - a:443 Pending proxy-not-found"], &[], &[Rollout::Finished], "ProxyNotFound"),
        ];
        for (routes, withdrawing, rollouts, expected) in cases {
            let records = |texts: &[&str]| texts.iter().copied().map(record).collect();
            let status =
                Status { routes: Some(records(routes)), withdrawing: records(withdrawing), ..Status::default() };
            let survey = Survey::of(rollouts.iter().map(|rollout| Pods::listing(rollout.clone(), &[])));
            let (holds, reason, _) = serving(&edge(), &status, &survey);
            let should_hold = ["Serving", "NothingToServe"].contains(&expected);
            assert_eq!((holds, reason), (should_hold, expected), "{routes:?} {withdrawing:?} {rollouts:?}");
        }
    }
}
