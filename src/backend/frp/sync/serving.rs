//! The `Ready` and `Serving` conditions of an FrpTunnel.

use super::{connector::Connector, context::Pass, standing::outage};
use crate::{
    api::{
        RouteState,
        conditions::{
            AGENT_UNAVAILABLE, API_ERROR, INVALID_CONFIG, RECONCILING, SERVING, UNAVAILABLE, WITHDRAWAL_LATE,
        },
    },
    backend::frp::api::ServerStatus,
    finding::{Code, list},
    model::Status,
    reconcile::Stop,
};

/// Ready: every server has a pod that is logged in as the spec says.
pub fn describe_ready(pass: &mut Pass, connectors: &[Connector]) {
    let setback = connectors.iter().find_map(|connector| match &connector.setback {
        Some(Stop::Blocked(reason, message)) => Some((*reason, message.clone())),
        Some(Stop::Failed(message)) => Some((API_ERROR, message.clone())),
        _ => None,
    });
    let invalid = pass.fault_in("spec.servers").map(|finding| (INVALID_CONFIG, finding.to_string()));
    let trouble = connectors.iter().find_map(|it| outage(pass.id, it).or_else(|| it.rollout_problem(pass.id)));
    let starting = Vec::from_iter(connectors.iter().filter(|it| it.serving_pods().next().is_none()).map(|it| &it.name));
    match setback.or(invalid).or(trouble.map(|fault| (AGENT_UNAVAILABLE, fault.to_string()))) {
        Some((reason, message)) => pass.not_ready(reason, message),
        None if starting.is_empty() => {
            pass.ready(format!("logged in to {}", list(connectors.iter().map(|it| &it.name))))
        }
        None => pass.pending(RECONCILING, format!("waiting for a pod to log in to {}", list(starting))),
    }
    let status = |it: &Connector| ServerStatus {
        name: it.name.clone(),
        address: it.public_address.clone(),
        connectors: it.replicas,
        logged_in: it.serving_pods().count().try_into().unwrap_or(i32::MAX),
    };
    pass.own_status.servers = connectors.iter().map(status).collect();
}

pub fn describe_serving(pass: &mut Pass, connectors: &[Connector]) {
    let down: Vec<&String> =
        connectors.iter().filter(|it| it.serving_pods().next().is_none()).map(|it| &it.name).collect();
    let (holds, reason, message) = serving(&pass.status, &down);
    pass.conditions().set(SERVING, holds, reason, message);
}

/// A route with a fault of its own is told so, and does not count against the tunnel unless all have one.
fn serving(status: &Status, down: &[&String]) -> (bool, &'static str, String) {
    if let Some(message) = status.late_withdrawals() {
        return (false, WITHDRAWAL_LATE, message);
    }
    let wanted = || status.routes().iter().filter(|route| route.holds() && route.state != RouteState::Held);
    let stranded = wanted().find(|route| route.servers.iter().any(|server| down.contains(&server)));
    let is_under_way = wanted().any(|route| route.state == RouteState::Pending && route.reason.is_none());
    match (stranded, wanted().next()) {
        (Some(route), _) if route.is_stalled_by(Code::AgentUnavailable) => {
            (false, AGENT_UNAVAILABLE, route.message.clone())
        }
        (Some(_), _) => (false, UNAVAILABLE, format!("no pod is logged in to {}", list(down))),
        _ if is_under_way || !status.withdrawing.is_empty() => {
            (false, RECONCILING, "the pods do not run the latest change yet".into())
        }
        (_, None) => (true, "NothingToServe", "the tunnel has no route".into()),
        (_, Some(first)) if wanted().all(|route| route.state != RouteState::Ready) => {
            (false, "NoRouteServed", format!("no route is served; {}", first.message))
        }
        _ => (true, "Serving", "the pods are logged in, and run the current routes".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{core_tests::record, model::Record};

    #[test]
    fn serving_holds_only_when_the_pods_run_the_current_routes_and_one_works() {
        const READY: &str = "a tcp 1 a:1 Ready";
        const REFUSED: &str = "b tcp 2 a:1 Refused port-refused";
        type Texts<'a> = &'a [&'a str];
        let cases: [(Texts, Texts, Texts, &str); 9] = [
            (&[], &[], &["main"], "NothingToServe"),
            (&[READY, REFUSED], &[], &[], "Serving"),
            (&[READY], &[], &["spare"], "Serving"),
            (&[REFUSED], &[], &[], "NoRouteServed"),
            (&["a tcp 1 a:1 Pending"], &[], &[], RECONCILING),
            (&["a tcp 1 a:1 Pending"], &[], &["main"], UNAVAILABLE),
            (&["a tcp 1 a:1 Pending agent-unavailable"], &[], &["main"], AGENT_UNAVAILABLE),
            (&[], &[READY], &[], RECONCILING),
            (&[READY], &["b tcp 2 a:1 Ready still-public"], &[], WITHDRAWAL_LATE),
        ];
        for (routes, withdrawing, down, expected) in cases {
            let records = |texts: Texts| {
                texts.iter().map(|it| Record { servers: vec!["main".into()].into(), ..record(it) }).collect()
            };
            let status =
                Status { routes: Some(records(routes)), withdrawing: records(withdrawing), ..Status::default() };
            let down: Vec<String> = down.iter().map(ToString::to_string).collect();
            let (holds, reason, _) = serving(&status, &Vec::from_iter(&down));
            assert_eq!((holds, reason), (["Serving", "NothingToServe"].contains(&expected), expected), "{routes:?}");
        }
    }
}
