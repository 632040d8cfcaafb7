//! The `Serving` condition: whether agents are up, and run the routes that the status lists and no others.

use super::{rollout::Rollout, survey::Survey};
use crate::{
    api::{
        NamespacedName, RouteState, RouteStatus, TunnelStatus,
        conditions::{AGENT_UNAVAILABLE, AGENTS_AVAILABLE, INVITE_ISSUED, RECONCILING, UNAVAILABLE, WITHDRAWAL_LATE},
    },
    finding::{Code, list},
    plan::{lacks_proxy, withdrawal::way_to_stop},
};

/// Whether it holds, with its reason and message.
pub fn serving(tunnel: &NamespacedName, status: &TunnelStatus, survey: &Survey) -> (bool, &'static str, String) {
    let mut late = status.withdrawing.iter().filter(|route| route.is_stalled_by(Code::StillPublic)).peekable();
    if late.peek().is_some() {
        let names = list(late.map(RouteStatus::public_name));
        return (false, WITHDRAWAL_LATE, format!("withdrawn, but still public: {names}; {}", way_to_stop(status)));
    }
    let wanted = || status.routes().iter().filter(|it| matches!(it.state, RouteState::Ready | RouteState::Pending));
    let dead_end = status.routes().iter().find(|route| lacks_proxy(route)).filter(|_| wanted().all(lacks_proxy));
    let is_current = status.withdrawing.is_empty()
        && wanted().all(|route| route.state == RouteState::Ready || lacks_proxy(route))
        && survey.values().all(|pods| !pods.has_old_pods);
    let is_up = survey.values().any(|pods| pods.is_up);
    let is_invite_gone = status.condition(INVITE_ISSUED).is_some_and(|it| it.status == "False");

    let troubled = survey.iter().filter(|(_, pods)| !is_up || pods.rollout != Rollout::ScaledToZero);
    let of_pods = troubled.filter_map(|(agent, pods)| pods.rollout.problem(agent, tunnel)).next();
    let undeployed =
        status.condition(AGENTS_AVAILABLE).filter(|it| it.reason == AGENT_UNAVAILABLE && survey.is_empty());
    let problem = of_pods.map(|fault| fault.to_string()).or(undeployed.map(|it| it.message.clone()));
    match (wanted().next(), problem) {
        _ if let Some(route) = dead_end => (false, "ProxyNotFound", route.message.clone()),
        (None, _) if status.withdrawing.is_empty() => (true, "NothingToServe", "the tunnel has no route".into()),
        (Some(_), _) if is_invite_gone => (false, UNAVAILABLE, "the invite is gone, so no route is served".into()),
        (_, Some(problem)) if !is_up || !is_current => (false, AGENT_UNAVAILABLE, problem),
        (Some(_), _) if !is_up => (false, UNAVAILABLE, "no agent has a ready pod, so no route is served".into()),
        _ if is_current => (true, "Serving", "the agents are up, and run the current routes".into()),
        _ => (false, RECONCILING, "the agents are up, but do not run the latest change yet".into()),
    }
}
