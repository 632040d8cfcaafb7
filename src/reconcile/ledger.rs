//! The ledger is `status.routes` while a pass works on it: the planned table, with how far each route has come.

use std::{collections::BTreeMap, time::Duration};

use k8s_openapi::{apimachinery::pkg::apis::meta::v1::Time, jiff::Timestamp};

use crate::{
    api::{Meta, RouteState, names},
    finding::Fault,
    model::{Ports, Record, RouteKey, Status},
    plan::Table,
    source::fields::{RELEASE_PORTS, released_ports},
};

pub struct Ledger<'a> {
    pub routes: BTreeMap<RouteKey, Record>,
    pub held: BTreeMap<RouteKey, Record>,
    refused: &'a [Record],
    /// When a hold that begins in this pass ends.
    hold_ends: Time,
}

impl<'a> Ledger<'a> {
    pub fn open(table: &'a Table, recorded: &[Record], now: Timestamp, hold: Duration) -> Ledger<'a> {
        let mut routes: BTreeMap<_, _> =
            table.routes.iter().map(|(key, route)| (key.clone(), route.record())).collect();
        for before in recorded.iter().filter(|record| record.holds()) {
            match routes.get_mut(&before.key) {
                // A route stays Ready while agents roll for the sake of others.
                Some(route) if route.same_route(before) => {
                    *route = Record { sources: std::mem::take(&mut route.sources), ..before.clone() }
                }
                Some(route) if (route.port(), &route.servers) == (before.port(), &before.servers) => {
                    route.address.clone_from(&before.address)
                }
                _ => {}
            }
        }
        let hold_ends = Time(now.saturating_add(hold).unwrap_or(now));
        let mut held = table.held.clone();
        for record in held.values_mut() {
            record.until.get_or_insert_with(|| hold_ends.clone());
        }
        Ledger { routes, held, refused: &table.refused, hold_ends }
    }

    /// Ends the hold on each port that the tunnel's `release-ports` lists.
    pub fn release_early(&mut self, tunnel: &Meta, now: Timestamp) {
        let listed = tunnel.annotation(&[names::PREFIX, RELEASE_PORTS].concat());
        let listed = listed.and_then(|text| released_ports(text).ok()).unwrap_or_default();
        for record in self.held.values_mut().filter(|it| it.port().is_some_and(|port| listed.contains(&port))) {
            record.until = record.until.take().min(Some(Time(now)));
        }
    }

    /// For ports that no remote side keeps, so that nothing has to be released.
    pub fn end_holds(&mut self, tunnel: &Meta, now: Timestamp) {
        self.release_early(tunnel, now);
        self.held.retain(|_, record| record.until.as_ref().is_some_and(|until| until.0 > now));
    }

    /// Keeps a port for whichever source comes with this entry name. False when the name is in use.
    pub fn hold_unclaimed(&mut self, key: RouteKey, ports: Ports) -> bool {
        let is_free = !self.routes.contains_key(&key) && !self.held.contains_key(&key);
        if is_free {
            let until = Some(self.hold_ends.clone());
            self.held
                .insert(key.clone(), Record { ports: Some(ports), state: RouteState::Held, until, ..Record::new(key) });
        }
        is_free
    }

    pub fn write_to(&self, status: &mut Status) {
        // In place, or a large table would be there twice.
        let routes = status.routes.get_or_insert_default();
        routes.clear();
        routes.reserve_exact(self.all().count());
        routes.extend(self.all().cloned());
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

    /// For when the remote side starts anew, and nothing is known to be served.
    pub fn restart(&mut self) {
        self.routes.values_mut().for_each(|route| route.advance(RouteState::Pending));
    }

    pub fn has_ports(&self) -> bool {
        self.routes.values().chain(self.held.values()).any(|route| route.ports.is_some())
    }

    fn all(&self) -> impl Iterator<Item = &Record> + Clone {
        self.routes.values().chain(self.held.values()).chain(self.refused)
    }
}

pub(super) fn summary<'a>(routes: impl Iterator<Item = &'a Record> + Clone, withdrawing: usize) -> String {
    let counts = RouteState::ALL.map(|state| (routes.clone().filter(|it| it.state == state).count(), state.as_str()));
    let counts = counts.into_iter().chain([(withdrawing, "withdrawing")]).filter(|(count, _)| *count > 0);
    let parts: Vec<String> = counts.map(|(count, word)| format!("{count} {word}")).collect();
    if parts.is_empty() { "none".into() } else { parts.join(", ") }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core_tests::{record, table_of};

    #[test]
    fn a_route_keeps_its_progress_only_while_it_is_the_same() {
        let table = table_of(&["ssh tcp 2222 git:22"]);
        let cases = [
            ("ssh tcp 2222 git:22 Ready", RouteState::Ready, "edge"),
            ("ssh tcp 2222 other:22 Ready", RouteState::Pending, "edge"),
            ("ssh tcp 2223 git:22 Ready", RouteState::Pending, ""),
            ("ssh tcp 2222 git:22 Held", RouteState::Pending, "edge"),
            ("ssh tcp 2222 git:22 Refused port-refused", RouteState::Refused, "edge"),
            ("ssh tcp 2222 git:22 Refused policy-denied", RouteState::Pending, ""),
        ];
        for (before, state, address) in cases {
            let recorded = [Record { address: "edge".into(), ..record(before) }];
            let ledger = Ledger::open(&table, &recorded, Timestamp::UNIX_EPOCH, Duration::ZERO);
            let route = &ledger.routes[&recorded[0].key];
            assert_eq!((route.state, route.address.as_str()), (state, address), "{before}");
        }
    }

    #[test]
    fn a_hold_keeps_the_end_that_it_was_given() {
        let (mut table, at) = (Table::default(), |second| Some(Time(Timestamp::from_second(second).unwrap())));
        let held = [record("new tcp 1 a:1 Held"), Record { until: at(5), ..record("old tcp 2 a:1 Held") }];
        table.held = held.map(|record| (record.key.clone(), record)).into();
        let ledger = Ledger::open(&table, &[], Timestamp::UNIX_EPOCH, Duration::from_secs(600));
        assert_eq!(ledger.held.values().map(|record| record.until.clone()).collect::<Vec<_>>(), [at(600), at(5)]);
        assert_eq!(ledger.summary(), "2 held");
    }
}
