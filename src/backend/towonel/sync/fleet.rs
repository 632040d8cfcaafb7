//! A fleet is all of a tunnel's agents. What their rollouts say of the routes is decided here, and `roll` acts on it.

use k8s_openapi::{
    apimachinery::pkg::apis::meta::v1::Time,
    jiff::{SignedDuration, Timestamp},
};

use super::help::problem;
use crate::{
    api::{NamespacedName, RouteState, TunnelId, conditions},
    finding::{Code, Fault},
    model::{Record, RouteKey},
    reconcile::rollout::Rollout,
};

const BINDING_RETRY: SignedDuration = SignedDuration::from_mins(5);

/// Each agent that this pass has brought as far as it can.
#[derive(Default)]
pub struct Fleet(pub Vec<(NamespacedName, Rollout)>);

/// Why the generated agent may still be needed.
#[derive(Clone, Copy, Debug)]
pub enum Need {
    /// A source relies on it.
    Sources,
    /// Only a starting agent can delete a binding, and ports are yet to be released.
    Ports,
    None,
}

impl Fleet {
    fn any(&self, test: impl Fn(&Rollout) -> bool) -> bool {
        self.0.iter().any(|(_, rollout)| test(rollout))
    }

    /// Some agent runs the current table.
    pub fn is_up(&self) -> bool {
        self.any(|rollout| *rollout == Rollout::Finished)
    }

    /// Some agent is on its way to the current table.
    pub fn is_rolling(&self) -> bool {
        self.any(|rollout| *rollout == Rollout::Progressing)
    }

    /// Kubernetes keeps some agent from the current table.
    pub fn is_outdated(&self) -> bool {
        self.any(|rollout| matches!(rollout, Rollout::Outdated | Rollout::Refused { .. }))
    }

    /// No agent serves an older table.
    pub fn is_at_rest(&self) -> bool {
        !self.is_rolling() && !self.any(Rollout::serves_old_table)
    }

    pub fn is_settled(&self) -> bool {
        self.is_up() && self.is_at_rest()
    }

    /// For a fleet of just the hand-written agents. The generated one stays until one of them has taken over.
    pub fn keeps_generated(&self, need: Need) -> bool {
        match need {
            Need::Sources => true,
            Need::Ports => !self.is_up(),
            Need::None => !self.is_up() && self.is_rolling(),
        }
    }

    fn problem(&self, tunnel: &TunnelId) -> Option<Fault> {
        self.0.iter().find_map(|(agent, rollout)| problem(rollout, agent, tunnel))
    }

    /// Sets the state of the routes that the agents were given, and gives the ports that must now be left out.
    pub fn judge(&self, mut given: Vec<&mut Record>, tunnel: &TunnelId, now: Timestamp) -> Vec<RouteKey> {
        // One refused binding stalls a whole pod, and the hub does not tell us which.
        let has_stalled = !self.is_up() && self.any(|rollout| matches!(rollout, Rollout::Stalled { .. }));
        let is_suspect =
            |route: &mut &mut Record| has_stalled && route.ports.is_some() && route.state != RouteState::Ready;
        let suspects: Vec<_> = given.extract_if(.., is_suspect).collect();
        let problem = self.problem(tunnel).filter(|_| !self.is_rolling());
        for route in given {
            match &problem {
                _ if self.is_settled() => route.advance(RouteState::Ready),
                _ if route.state == RouteState::Ready && !self.is_at_rest() => {}
                Some(fault) => route.stall(RouteState::Pending, fault),
                None => route.advance(RouteState::Pending),
            }
        }
        // Of several, each gets a rollout of its own at once. One that stalled alone waits.
        let wait = if suspects.len() > 1 { SignedDuration::ZERO } else { BINDING_RETRY };
        suspects.into_iter().map(|route| leave_out(route, now.checked_add(wait).ok())).collect()
    }

    /// `AgentsAvailable`, with its reason and message.
    pub fn condition(&self, tunnel: &TunnelId) -> (bool, &'static str, String) {
        match self.problem(tunnel) {
            Some(fault) => (false, conditions::AGENT_UNAVAILABLE, fault.to_string()),
            None if self.is_rolling() => (false, conditions::RECONCILING, "a rollout is under way".into()),
            None if self.is_up() => (true, "Available", "every agent runs the current routes".into()),
            None => (true, "NoAgents", "the tunnel has no agent".into()),
        }
    }
}

fn leave_out(route: &mut Record, until: Option<Timestamp>) -> RouteKey {
    let port = route.port().unwrap_or_default();
    let message = format!("the agent did not become ready with public port {port}, so it is left out for now");
    let help = "see the agent's log; another tenant may have bound the port";
    route.stall(RouteState::Refused, &Fault::new(Code::PortNotBound, message, help));
    route.until = until.map(Time);
    route.key.clone()
}

/// The port that was left out and is next to be tried again, with when.
pub fn next_retry<'a>(
    routes: impl Iterator<Item = &'a mut Record>,
    now: Timestamp,
) -> Option<(Timestamp, &'a mut Record)> {
    let left_out = routes.filter(|route| route.is_stalled_by(Code::PortNotBound));
    left_out.map(|route| (route.until.as_ref().map_or(now, |until| until.0), route)).min_by_key(|(due, _)| *due)
}

#[cfg(test)]
mod tests {
    use Rollout::*;

    use super::*;
    use crate::{backend::towonel::tests::edge, core_tests::record};

    fn fleet(rollouts: &[Rollout]) -> Fleet {
        Fleet(rollouts.iter().map(|rollout| (NamespacedName::new("web", "agent"), rollout.clone())).collect())
    }

    #[test]
    fn rollouts_decide_what_a_ready_route_a_new_hostname_and_a_new_port_become() {
        const UNAVAILABLE: &str = "pending agent-unavailable";
        let cases: [(&[Rollout], [&str; 3], &str); 10] = [
            (&[Finished], ["ready"; 3], "Available"),
            (&[Finished, ScaledToZero], ["ready"; 3], "AgentUnavailable"),
            (&[Progressing], ["ready", "pending", "pending"], "Reconciling"),
            (&[Finished, Progressing], ["ready", "pending", "pending"], "Reconciling"),
            (&[Down, Progressing], ["ready", "pending", "pending"], "AgentUnavailable"),
            (&[Finished, Outdated], ["ready", UNAVAILABLE, UNAVAILABLE], "AgentUnavailable"),
            (&[Stalled { old_pods_serve: true }], ["ready", UNAVAILABLE, "refused port-not-bound"], "AgentUnavailable"),
            (
                &[Stalled { old_pods_serve: false }],
                [UNAVAILABLE, UNAVAILABLE, "refused port-not-bound"],
                "AgentUnavailable",
            ),
            (&[Down], [UNAVAILABLE; 3], "AgentUnavailable"),
            (&[], ["pending"; 3], "NoAgents"),
        ];
        for (rollouts, expected, reason) in cases {
            let mut routes = ["old tcp 1000 a:1 Ready", "new https - a:1", "new tcp 2000 a:1"].map(record);
            fleet(rollouts).judge(routes.iter_mut().collect(), &edge(), Timestamp::UNIX_EPOCH);
            let states = routes.map(|it| format!("{} {}", it.state.as_str(), it.reason.map_or("", Code::as_str)));
            assert_eq!(states.each_ref().map(|it| it.trim()), expected, "{rollouts:?}");
            assert_eq!(fleet(rollouts).condition(&edge()).1, reason, "{rollouts:?}");
        }
    }

    #[test]
    fn several_suspects_are_tried_again_at_once_and_a_lone_one_later() {
        let now = Timestamp::UNIX_EPOCH;
        for (texts, due) in [(&["a tcp 1 a:1"][..], now + BINDING_RETRY), (&["a tcp 1 a:1", "b tcp 2 a:1"], now)] {
            let mut routes: Vec<_> = texts.iter().copied().map(record).collect();
            let left_out = fleet(&[Stalled { old_pods_serve: false }]).judge(routes.iter_mut().collect(), &edge(), now);
            assert_eq!(left_out.len(), texts.len());
            assert_eq!(
                next_retry(routes.iter_mut(), now).map(|(due, route)| (due, route.key.name())),
                Some((due, "a"))
            );
        }
    }

    #[test]
    fn the_generated_agent_stays_until_another_has_taken_over() {
        // Whether it stays when sources need it, when ports are owed, and when nothing needs it.
        let cases: [(&[Rollout], [bool; 3]); 4] = [
            (&[], [true, true, false]),
            (&[Progressing], [true, true, true]),
            (&[Down], [true, true, false]),
            (&[Finished, Progressing], [true, false, false]),
        ];
        for (others, expected) in cases {
            let stays = [Need::Sources, Need::Ports, Need::None].map(|need| fleet(others).keeps_generated(need));
            assert_eq!(stays, expected, "{others:?}");
        }
    }
}
