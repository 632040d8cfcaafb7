//! The `Serving` condition of a tunnel whose pods or load balancers take route changes while they run.

use crate::{
    api::{
        RouteState,
        conditions::{AGENT_UNAVAILABLE, RECONCILING, UNAVAILABLE, WITHDRAWAL_LATE},
    },
    finding::Code,
    model::{Record, Status},
};

/// What to say of whatever serves the routes.
pub struct Wording {
    pub behind: &'static str,
    pub current: &'static str,
}

pub const OF_PODS: Wording = Wording {
    behind: "the pods do not run the latest change yet",
    current: "the pods are logged in, and run the current routes",
};

/// A route with a fault of its own is told so, and does not count against the tunnel unless all have one.
///
/// `is_stranded` tells the routes that have no working pod, and `outage` is what to say of that.
pub fn serving(
    status: &Status,
    is_stranded: impl Fn(&Record) -> bool,
    outage: String,
    wording: &Wording,
) -> (bool, &'static str, String) {
    if let Some(message) = status.late_withdrawals() {
        return (false, WITHDRAWAL_LATE, message);
    }
    let wanted = || status.routes().iter().filter(|route| route.holds() && route.state != RouteState::Held);
    let stranded = wanted().find(|route| is_stranded(route));
    let is_under_way = wanted().any(|route| route.state == RouteState::Pending && route.reason.is_none());
    match (stranded, wanted().next()) {
        (Some(route), _) if route.is_stalled_by(Code::AgentUnavailable) => {
            (false, AGENT_UNAVAILABLE, route.message.clone())
        }
        (Some(_), _) => (false, UNAVAILABLE, outage),
        _ if is_under_way || !status.withdrawing.is_empty() => (false, RECONCILING, wording.behind.into()),
        (_, None) => (true, "NothingToServe", "the tunnel has no route".into()),
        (_, Some(first)) if wanted().all(|route| route.state != RouteState::Ready) => {
            (false, "NoRouteServed", format!("no route is served; {}", first.message))
        }
        _ => (true, "Serving", wording.current.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core_tests::record;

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
            let records = |texts: Texts| texts.iter().copied().map(record).collect();
            let status =
                Status { routes: Some(records(routes)), withdrawing: records(withdrawing), ..Status::default() };
            let (holds, reason, _) = serving(&status, |_| down.contains(&"main"), String::new(), &OF_PODS);
            assert_eq!((holds, reason), (["Serving", "NothingToServe"].contains(&expected), expected), "{routes:?}");
        }
    }
}
