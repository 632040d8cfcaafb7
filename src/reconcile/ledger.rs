//! `status.routes` while a pass works on it: the planned table, with how far each route has come.

use std::{collections::BTreeMap, time::Duration};

use k8s_openapi::{apimachinery::pkg::apis::meta::v1::Time, jiff::Timestamp};

use crate::{
    api::{RouteState, RouteStatus, TunnelStatus},
    finding::{Code, Fault},
    plan::{TunnelPlan, holds},
    source::{Ports, RouteKey},
};

pub struct Ledger<'a> {
    pub routes: BTreeMap<RouteKey, RouteStatus>,
    pub held: BTreeMap<RouteKey, RouteStatus>,
    refused: &'a [RouteStatus],
    /// When a hold that begins in this pass ends.
    hold_ends: Time,
}

impl<'a> Ledger<'a> {
    pub fn open(work: &'a TunnelPlan, now: Timestamp, hold: Duration) -> Ledger<'a> {
        let mut routes: BTreeMap<_, _> =
            work.table.routes.iter().map(|(key, route)| (key.clone(), route.status())).collect();
        for before in work.tunnel.status.routes().iter().filter(|record| holds(record)) {
            match routes.get_mut(&RouteKey::of(before)) {
                // A route stays Ready while agents roll for the sake of others.
                Some(route) if route.same_route(before) => {
                    *route = RouteStatus { sources: std::mem::take(&mut route.sources), ..before.clone() }
                }
                Some(route) if route.port == before.port => route.address.clone_from(&before.address),
                _ => {}
            }
        }
        // The Go operator's pods serve these already, so a rollout that stalls is no reason to leave them out.
        let status = &work.tunnel.status;
        for allocation in status.port_allocations.iter().filter(|_| status.is_inherited()) {
            let route = routes.get_mut(&RouteKey::new(allocation.protocol, allocation.name.as_str()));
            if let Some(route) = route.filter(|route| route.port == Some(allocation.listen_port)) {
                route.advance(RouteState::Ready);
            }
        }
        let hold_ends = Time(now.saturating_add(hold).unwrap_or(now));
        let mut held = work.table.held.clone();
        for record in held.values_mut() {
            record.until.get_or_insert_with(|| hold_ends.clone());
        }
        Ledger { routes, held, refused: &work.table.refused, hold_ends }
    }

    /// Keeps a port for whichever source comes with this entry name. False when the name is in use.
    pub fn hold_unclaimed(&mut self, key: RouteKey, ports: Ports) -> bool {
        let is_free = !self.routes.contains_key(&key) && !self.held.contains_key(&key);
        if is_free {
            let record = RouteStatus {
                protocol: key.protocol,
                name: key.name.to_string(),
                port: Some(ports.first),
                port_end: ports.last,
                state: RouteState::Held,
                until: Some(self.hold_ends.clone()),
                ..RouteStatus::default()
            };
            self.held.insert(key, record);
        }
        is_free
    }

    pub fn write_to(&self, status: &mut TunnelStatus) {
        status.routes = Some(self.all().cloned().collect());
        status.summary = summary(self.all(), status.withdrawing.len());
    }

    pub fn summary(&self) -> String {
        summary(self.all(), 0)
    }

    /// The agents run these routes, but no visitor gets an answer.
    pub fn mark_dead_ends(&mut self, dead_ends: &BTreeMap<RouteKey, Fault>) {
        for (key, fault) in dead_ends {
            if let Some(route) = self.routes.get_mut(key).filter(|route| route.state == RouteState::Ready) {
                route.stall(RouteState::Pending, fault);
            }
        }
    }

    /// For when the invite is gone or new, and nothing is known to be served.
    pub fn restart(&mut self) {
        self.routes.values_mut().for_each(|route| route.advance(RouteState::Pending));
    }

    pub fn has_ports(&self) -> bool {
        self.routes.values().chain(self.held.values()).any(|route| route.port.is_some())
    }

    fn all(&self) -> impl Iterator<Item = &RouteStatus> + Clone {
        self.routes.values().chain(self.held.values()).chain(self.refused)
    }
}

pub fn summary<'a>(routes: impl Iterator<Item = &'a RouteStatus> + Clone, withdrawing: usize) -> String {
    let counts = RouteState::ALL.map(|state| (routes.clone().filter(|it| it.state == state).count(), state.as_str()));
    let counts = counts.into_iter().chain([(withdrawing, "withdrawing")]).filter(|(count, _)| *count > 0);
    let parts: Vec<String> = counts.map(|(count, word)| format!("{count} {word}")).collect();
    if parts.is_empty() { "none".into() } else { parts.join(", ") }
}

/// The steps that a route's record goes through.
impl RouteStatus {
    pub(super) fn advance(&mut self, state: RouteState) {
        (self.state, self.reason, self.message, self.until) = (state, String::new(), String::new(), None);
    }

    pub(super) fn stall(&mut self, state: RouteState, fault: &Fault) {
        (self.state, self.reason, self.message, self.until) = (state, fault.code.to_string(), fault.to_string(), None);
    }

    pub(super) fn is_stalled_by(&self, code: Code) -> bool {
        self.reason == code.as_str()
    }

    pub(super) fn set_ports(&mut self, ports: Ports) {
        if Ports::of(self).is_none_or(|before| before.numbers() != ports.numbers()) {
            (self.port, self.port_end) = (Some(ports.first), ports.last);
            self.advance(RouteState::Pending);
        }
    }
}
