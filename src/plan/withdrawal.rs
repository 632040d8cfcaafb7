//! Routes on their way out: those that may still be served, and those that a write would take away.

use std::collections::HashSet;

use super::{Outcome, Plan, Route, Table, plan};
use crate::{
    api::{Kind, Object, ObjectRef, RouteState, RouteStatus, TunnelStatus},
    finding::{Code, Fault, list},
    source::{Origin, Ports, RouteKey},
};

/// What `status.routes` leaves of the 1.5 MiB that an object may have.
const MAX_RECORDED_BYTES: usize = 400 << 10;

/// What was withdrawn earlier and is not yet known to be gone, and what `table` takes from the record now.
pub(super) fn unwanted(status: &TunnelStatus, record: &[RouteStatus], table: &Table) -> Vec<RouteStatus> {
    let is_wanted = |old: &RouteStatus| {
        table.routes.get(&RouteKey::of(old)).is_some_and(|route| {
            // The Go operator spells the same origins as cluster IPs.
            let is_same_origin = status.is_inherited() || has_origin_of(route, old);
            is_same_origin && Ports::of(old).is_none_or(|ports| route.ports == Some(ports))
        })
    };
    // A port that new pods leave out may be one that the old pods have.
    let is_left_out = |old: &RouteStatus| old.reason == Code::PortNotBound.as_str();
    let served =
        record.iter().filter(|old| matches!(old.state, RouteState::Ready | RouteState::Pending) || is_left_out(old));
    // An entry that never had a port was never given to an agent.
    let served = served.filter(|old| RouteKey::of(old).is_https() || old.port.is_some());
    let fresh = served.filter(|old| !is_wanted(old)).map(|old| RouteStatus {
        state: if old.state == RouteState::Ready { old.state } else { RouteState::Pending },
        reason: String::new(),
        message: String::new(),
        until: None,
        ..old.clone()
    });
    let mut unwanted: Vec<_> = status.withdrawing.iter().filter(|old| !is_wanted(old)).cloned().chain(fresh).collect();
    let mut seen = HashSet::new();
    unwanted.retain(|old| seen.insert((RouteKey::of(old), old.origin.clone(), old.port)));
    unwanted
}

/// As many as a status has room for, those that are known to have been served first.
pub fn recordable(withdrawing: &[RouteStatus]) -> Vec<RouteStatus> {
    let mut records = withdrawing.to_vec();
    records.sort_by_key(|record| record.state != RouteState::Ready);
    let mut bytes = 0;
    records.retain(|record| {
        bytes += serde_json::to_string(record).map_or(0, |json| json.len());
        bytes <= MAX_RECORDED_BYTES
    });
    records
}

/// It holds whatever keeps the old pods alive, since it needs neither the hub nor a new pod.
pub fn way_to_stop(status: &TunnelStatus) -> String {
    let commands =
        status.agents.iter().map(|it| format!("`kubectl delete deployment {} -n {}`", it.name, it.namespace));
    format!("to stop it now, with all the tunnel's routes until new pods start, run {}", list(commands))
}

fn has_origin_of(route: &Route, old: &RouteStatus) -> bool {
    let namespace = old.sources.first().map_or(&route.holder.namespace, |source| &source.namespace);
    let is_as_written = *namespace == route.holder.namespace && old.origin == route.entry.origin.to_string();
    is_as_written || Origin::parse_any(&old.origin).is_ok_and(|it| it.qualified(namespace).same_as(&route.origin()))
}

impl Plan {
    /// The routes that storing `object` would take off the internet. `outcome` is its review.
    pub fn withdrawn_by(&self, object: &Object, outcome: &Outcome) -> Vec<RouteStatus> {
        match object.kind() {
            Kind::Tunnel | Kind::Gateway | Kind::IngressClass => self.withdrawn_by_replacing(object, Some(object)),
            _ => self.given_up(outcome),
        }
    }

    pub fn withdrawn_by_deleting(&self, object: &Object) -> Vec<RouteStatus> {
        self.withdrawn_by_replacing(object, None)
    }

    /// The routes that only this source has, and that its review no longer grants.
    pub fn given_up(&self, now: &Outcome) -> Vec<RouteStatus> {
        let source = &now.report.object;
        let Some(before) = self.outcomes.get(source) else { return Vec::new() };
        let is_kept = |key: &RouteKey| now.tunnel == before.tunnel && now.claims.iter().any(|it| it.entry.key == *key);
        let dropped = before.claims.iter().map(|claim| &claim.entry.key).filter(|key| !is_kept(key));
        let routes = dropped.filter_map(|key| self.tunnels.get(before.tunnel.as_ref()?)?.table.routes.get(key));
        routes.filter(|route| route.belongs_only_to(source)).map(Route::status).collect()
    }

    /// Others' routes depend on these kinds in many ways, so only a second plan can tell. Such writes are rare.
    fn withdrawn_by_replacing(&self, object: &Object, new: Option<&Object>) -> Vec<RouteStatus> {
        let reference = object.reference();
        let is_same = new.zip(self.snapshot.get(&reference)).is_some_and(|(new, stored)| new.same_inputs(&stored));
        if is_same || !self.has_routes_behind(&reference) {
            return Vec::new();
        }
        let mut snapshot = self.snapshot.clone();
        snapshot.remove(&reference);
        if let Some(new) = new {
            snapshot.insert(new.clone());
        }
        let after = plan(&snapshot, &self.settings);
        let lost = self.tunnels.iter().flat_map(|(id, before)| {
            let kept = after.tunnels.get(id).map(|tunnel| &tunnel.table.routes);
            before.table.routes.iter().filter(move |(key, _)| kept.is_none_or(|kept| !kept.contains_key(key)))
        });
        lost.map(|(_, route)| route.status()).collect()
    }

    fn has_routes_behind(&self, object: &ObjectRef) -> bool {
        let id = object.id();
        let stands_behind = |source: &ObjectRef| match object.kind {
            Kind::IngressClass => source.kind == Kind::Ingress,
            _ => {
                let parents = self.snapshot.routes.get(source).map_or(&[][..], |route| &route.parents);
                source == object || parents.iter().any(|parent| parent.gateway == id)
            }
        };
        self.tunnels.iter().any(|(tunnel, work)| match object.kind {
            Kind::Tunnel => *tunnel == id && !work.table.routes.is_empty(),
            _ => work.table.routes.values().flat_map(Route::sources).any(stands_behind),
        })
    }
}

pub fn warning(withdrawn: &[RouteStatus]) -> Option<Fault> {
    let count = match withdrawn.len() {
        0 => return None,
        1 => "1 route".into(),
        count => format!("{count} routes"),
    };
    let message = format!("this withdraws {count}: {}", list(withdrawn.iter().map(RouteStatus::public_name)));
    Some(Fault::new(Code::WithdrawsRoutes, message, "undo it if that is not meant"))
}
