//! How far each route has come, and with them the `Serving` condition.

use super::{context::Achieved, pods::PodSurvey};
use crate::{
    api::{
        RouteState,
        conditions::{AGENT_UNAVAILABLE, RECONCILING, UNAVAILABLE, WITHDRAWAL_LATE},
    },
    finding::Code,
    model::{Record, Status},
};

/// A route is Ready once its guard, its rule, its record and the pods are all known to be. What is unknown changes nothing.
pub fn judge<'a>(routes: impl Iterator<Item = &'a mut Record>, achieved: &Achieved, pods: &PodSurvey, target: &str) {
    for route in routes {
        let (is_ruled, record) = (achieved.ruled.contains(&route.key), achieved.records.get(route.key.name()));
        let is_served = route.state == RouteState::Ready && pods.ready > 0;
        let own_fault = achieved.guards.faults.get(&route.key).or(record.and_then(Option::as_ref));
        match own_fault.or(pods.fault.as_ref().filter(|_| !is_served && (!pods.are_current || pods.ready == 0))) {
            Some(fault) => route.stall(RouteState::Pending, fault),
            None if is_ruled && record.is_some() && pods.are_current && pods.ready > 0 => {
                route.advance(RouteState::Ready);
                route.address = target.into();
            }
            None if is_served && (is_ruled || achieved.version.is_none()) => {}
            None if record.is_none() && route.reason.is_some_and(|it| it != Code::AgentUnavailable) => {}
            None => route.advance(RouteState::Pending),
        }
    }
}

/// A route with a fault of its own is told so, and does not count against the tunnel unless all have one.
pub fn serving(status: &Status, pods: &PodSurvey) -> (bool, &'static str, String) {
    let wanted: Vec<_> = status.routes().iter().filter(|route| route.holds()).collect();
    let is_under_way =
        !status.withdrawing.is_empty() || wanted.iter().any(|it| it.state != RouteState::Ready && it.reason.is_none());
    let fault = pods.fault.as_ref().filter(|_| {
        pods.ready == 0
            || wanted.iter().any(|it| it.is_stalled_by(Code::AgentUnavailable))
            || !status.withdrawing.is_empty()
    });
    match (status.late_withdrawals(), fault, wanted.first()) {
        (Some(message), ..) => (false, WITHDRAWAL_LATE, message),
        (_, _, None) if !is_under_way => (true, "NothingToServe", "the tunnel has no route".into()),
        (_, Some(fault), _) => (false, AGENT_UNAVAILABLE, fault.to_string()),
        (_, _, Some(_)) if pods.ready == 0 => (false, UNAVAILABLE, "no pod is connected to Cloudflare".into()),
        _ if is_under_way => (false, RECONCILING, "the latest change is not in effect yet".into()),
        (_, _, Some(first)) if wanted.iter().all(|it| it.state != RouteState::Ready) => {
            (false, "NoRouteServed", format!("no route is served; {}", first.message))
        }
        _ => (true, "Serving", "the pods are connected, and run the current routes".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{core_tests::record, finding::Fault};

    #[test]
    fn a_route_is_ready_only_when_every_part_is_known_to_be() {
        let fault = |code| Fault::new(code, "", "");
        // Its state, what is known, and its state afterwards.
        let cases = [
            ("Pending", "config rule record pods current", "Ready"),
            ("Pending", "config rule record pods", "Pending"),
            ("Pending", "config rule record current", "Pending"),
            ("Pending", "config rule pods current", "Pending"),
            ("Pending", "config record pods current", "Pending"),
            ("Pending", "config rule record pods stuck", "Pending agent-unavailable"),
            ("Pending", "config rule record pods current stuck", "Ready"),
            ("Pending dns-conflict", "pods", "Pending dns-conflict"),
            ("Pending dns-conflict", "config rule record pods", "Pending"),
            ("Pending agent-unavailable", "pods", "Pending"),
            ("Ready", "pods", "Ready"),
            ("Ready", "config rule record pods stuck", "Ready"),
            ("Ready", "config pods current", "Pending"),
            ("Ready", "", "Pending"),
            ("Ready", "stuck", "Pending agent-unavailable"),
            ("Ready", "config rule conflict pods current", "Pending dns-conflict"),
        ];
        for (before, known, after) in cases {
            let [mut route, expected] =
                [before, after].map(|state| record(&format!("a.example.com http - a:80 {state}")));
            let has = |word| known.split(' ').any(|it| it == word);
            let dns = (has("record") || has("conflict")).then(|| has("conflict").then(|| fault(Code::DnsConflict)));
            let achieved = Achieved {
                version: has("config").then_some(1),
                ruled: has("rule").then(|| route.key.clone()).into_iter().collect(),
                records: dns.map(|it| ("a.example.com".into(), it)).into_iter().collect(),
                ..Achieved::default()
            };
            let pods = PodSurvey {
                ready: has("pods").into(),
                are_current: has("current"),
                fault: has("stuck").then(|| fault(Code::AgentUnavailable)),
            };
            judge([&mut route].into_iter(), &achieved, &pods, "target");
            assert_eq!((route.state, route.reason), (expected.state, expected.reason), "{before} with {known}");
        }
    }
}
