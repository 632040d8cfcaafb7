//! The routes that are no longer wanted, but may still be served.

use std::collections::HashSet;

use k8s_openapi::{
    apimachinery::pkg::apis::meta::v1::Time,
    jiff::{SignedDuration, Timestamp},
};

use super::{PlannedRoute, Table};
use crate::{
    api::RouteState,
    finding::Code,
    model::{Origin, Record, Tunnel},
};

/// What `status.routes` leaves of the 1.5 MiB that an object may have.
const MAX_RECORDED_BYTES: usize = 400 << 10;
/// As long as a rollout may take.
const LATE_AFTER: SignedDuration = SignedDuration::from_mins(5);

/// What was withdrawn earlier and is not yet known to be gone, and what `table` takes from the record now.
pub(super) fn unwanted(tunnel: &Tunnel, record: &[Record], table: &Table) -> Vec<Record> {
    let is_wanted = |old: &Record| {
        table.routes.get(&old.key).is_some_and(|route| {
            // Another program may spell the same origins differently, as cluster IPs.
            let is_same_origin = tunnel.is_inherited || has_origin_of(route, old);
            is_same_origin
                && old.options.visitors == route.entry.options.visitors
                // Whoever the new guard keeps out gets in until it is there.
                && (!route.entry.options.is_guarded() || old.options.access == route.entry.options.access)
                && route.entry.options.keeps_open(&old.options)
                && old.servers.iter().all(|server| route.servers.contains(server))
                && old.ports.is_none_or(|ports| route.ports == Some(ports))
        })
    };
    // A port that new pods leave out may be one that the old pods have.
    let served = (record.iter()).filter(|old| {
        matches!(old.state, RouteState::Ready | RouteState::Pending) || old.is_stalled_by(Code::PortNotBound)
            // A server that refused a route is asked again, and may have granted it since.
            || old.state == RouteState::Refused && !old.servers.is_empty()
    });
    // An entry that never had a port was never given to an agent.
    let served = served.filter(|old| !old.key.is_port() || old.ports.is_some() || old.options.is_for_visitors());
    let fresh = served.filter(|old| !is_wanted(old)).cloned().map(|mut old| {
        old.advance(if old.state == RouteState::Ready { old.state } else { RouteState::Pending });
        old
    });
    let earlier = tunnel.status.withdrawing.iter().filter(|old| !is_wanted(old)).cloned();
    let mut seen = HashSet::new();
    let is_new = |old: &Record| seen.insert((old.key.clone(), old.origin.clone(), old.port(), old.servers.clone()));
    earlier.chain(fresh).filter(is_new).collect()
}

/// Gives each a deadline when it is first seen, and marks it once that has passed.
pub fn mark_late(withdrawing: &mut [Record], now: Timestamp) {
    for route in withdrawing {
        if route.until.get_or_insert(Time(now.saturating_add(LATE_AFTER).unwrap_or(now))).0 <= now {
            route.reason = Some(Code::StillPublic);
        }
    }
}

/// As many as a status has room for, those that are known to have been served first.
pub fn recordable(withdrawing: &[Record]) -> Vec<Record> {
    let mut records = withdrawing.to_vec();
    records.sort_by_key(|record| record.state != RouteState::Ready);
    let mut bytes = 0;
    records.retain(|record| {
        bytes += serde_json::to_string(record).map_or(0, |json| json.len());
        bytes <= MAX_RECORDED_BYTES
    });
    records
}

fn has_origin_of(route: &PlannedRoute, old: &Record) -> bool {
    let namespace = old.sources.first().map_or(&route.holder.namespace, |source| &source.namespace);
    let is_as_written = *namespace == route.holder.namespace && old.origin == route.entry.origin.to_string();
    is_as_written || Origin::parse_any(&old.origin).is_ok_and(|it| it.qualified(namespace).same_as(&route.origin()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core_tests::record;

    #[test]
    fn a_withdrawal_is_late_after_five_minutes() {
        let mut routes = [record("gone tcp 1000 a:1")];
        for (second, reason) in [(0, None), (299, None), (300, Some(Code::StillPublic))] {
            mark_late(&mut routes, Timestamp::from_second(second).unwrap());
            assert_eq!(routes[0].reason, reason, "after {second} s");
        }
    }
}
