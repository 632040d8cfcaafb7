//! Decides which reservation is whose, which ports to ask for, and in what order. `ports` acts on it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use k8s_openapi::jiff::Timestamp;

use crate::{
    api::TunnelId,
    backend::towonel::hub::{HubError, Reservation},
    model::{Ports, Record, RouteKey},
    plan::Table,
    reconcile::Ledger,
};

/// After so many failed calls in one pass the hub counts as down.
const MAX_FAILURES: usize = 3;

pub struct Reserved {
    pub by_route: BTreeMap<RouteKey, Reservation>,
    /// Ours, but wanted by no route and under no hold.
    pub spare: Vec<Reservation>,
}

/// The Go operator's form, so that its reservations are recognised.
pub fn label(tunnel: &TunnelId, entry: &str) -> String {
    format!("{tunnel}/{entry}")
}

pub fn is_pinned(table: &Table, key: &RouteKey) -> bool {
    table.routes.get(key).is_some_and(|route| route.entry.pin.is_some())
}

impl Reserved {
    /// By number where the status has one, then by label, which covers a reservation whose answer was lost.
    ///
    /// It also ends the holds that are over and have no reservation left to release.
    pub fn matched(
        mut spare: Vec<Reservation>,
        tunnel: &TunnelId,
        table: &Table,
        ledger: &mut Ledger,
        avoided: impl Fn(&RouteKey) -> BTreeSet<u16>,
        now: Timestamp,
    ) -> Reserved {
        // Another program may use the same token, and its ports are not ours to touch.
        let prefix = label(tunnel, "");
        spare.retain(|reservation| reservation.label.as_ref().is_some_and(|label| label.starts_with(&prefix)));
        let mut by_number = |record: &Record| take(&mut spare, |it| it.is_for_record(record));
        let mut by_route: BTreeMap<_, _> =
            ledger.routes.iter().filter_map(|(key, route)| Some((key.clone(), by_number(route)?))).collect();
        let mut expired = Vec::new();
        ledger.held.retain(|_, record| match by_number(record) {
            // A hold outlives its reservation, as in a reissue, so that nobody else is given the number.
            _ if record.until.as_ref().is_some_and(|until| until.0 > now) => true,
            reservation => reservation.map(|reservation| expired.push(reservation)).is_some(),
        });
        for key in ledger.routes.keys().filter(|key| key.is_port() && !is_pinned(table, key)) {
            if by_route.contains_key(key) {
                continue;
            }
            let (label, avoided) = (Some(label(tunnel, key.name())), avoided(key));
            let is_its = |it: &Reservation| {
                let Ports { first, last } = it.ports();
                it.protocol == key.protocol() && it.label == label && last.is_none() && !avoided.contains(&first)
            };
            by_route.extend(take(&mut spare, is_its).map(|reservation| (key.clone(), reservation)));
        }
        spare.append(&mut expired);
        Reserved { by_route, spare }
    }

    /// For the first look at an invite, as in a rebuilt cluster, whose sources may still be on their way.
    pub fn hold_spare(&mut self, tunnel: &TunnelId, ledger: &mut Ledger) {
        self.spare.retain(|reservation| {
            let name = reservation.label.as_deref().and_then(|it| it.strip_prefix(&label(tunnel, "")));
            let key = RouteKey::recorded(reservation.protocol, name.unwrap_or_default());
            !ledger.hold_unclaimed(key, reservation.ports())
        });
    }
}

fn take(reservations: &mut Vec<Reservation>, test: impl Fn(&Reservation) -> bool) -> Option<Reservation> {
    reservations.iter().position(test).map(|index| reservations.remove(index))
}

/// A route's wish for these ports, or for any.
pub type Want = (RouteKey, Option<Ports>);

/// The routes that lack a reservation, in the order in which the hub is asked.
pub struct Wants {
    queue: VecDeque<Want>,
    /// The calls that failed, each with whether it named a number.
    failures: Vec<(HubError, bool)>,
}

/// What follows from the hub's not granting a want.
#[derive(Debug, PartialEq)]
pub enum Sequel {
    AskedAgain,
    Refused,
    Failed,
}

impl Wants {
    /// The routes in `renumbered` give their number up.
    pub fn of(ledger: &Ledger, reserved: &Reserved, renumbered: &BTreeSet<RouteKey>) -> Wants {
        let mut missing: Vec<_> =
            ledger.routes.values().filter(|it| it.key.is_port() && !reserved.by_route.contains_key(&it.key)).collect();
        // Known numbers go first, or the hub might pick one of them for a route that has none.
        missing.sort_by_key(|route| (route.ports.is_none(), route.port()));
        let want = |route: &Record| (route.key.clone(), route.ports.filter(|_| !renumbered.contains(&route.key)));
        Wants { queue: missing.into_iter().map(want).collect(), failures: Vec::new() }
    }

    pub fn keys(&self) -> impl Iterator<Item = &RouteKey> {
        self.queue.iter().map(|(key, _)| key)
    }

    /// Skips those that must wait for a later pass.
    pub fn next(&mut self, spare: &[Reservation]) -> Option<Want> {
        let waits = |(key, ports): &Want| match ports {
            // A range that grows or moves must wait until its old self has been released.
            Some(ports) => spare.iter().any(|old| old.protocol == key.protocol() && old.ports().overlaps(*ports)),
            // The hub might pick the very number whose call has just failed.
            None => self.failures.iter().any(|(_, named_a_number)| *named_a_number),
        };
        std::iter::from_fn(|| self.queue.pop_front())
            .find(|want| !waits(want))
            .filter(|_| self.failures.len() < MAX_FAILURES)
    }

    pub fn denied(&mut self, (key, ports): Want, error: &HubError, table: &Table) -> Sequel {
        match error {
            // A number that the hub once picked may be given up. A pin never is.
            HubError::Refused { .. } if ports.is_some() && !is_pinned(table, &key) => {
                self.queue.push_back((key, None));
                Sequel::AskedAgain
            }
            HubError::Refused { .. } | HubError::NoRoute(_) => Sequel::Refused,
            _ => {
                self.failures.push((error.clone(), ports.is_some()));
                Sequel::Failed
            }
        }
    }

    pub fn first_failure(&self) -> Option<&HubError> {
        self.failures.first().map(|(error, _)| error)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
    use serde_json::json;

    use super::*;
    use crate::{
        backend::towonel::tests::edge,
        core_tests::{record, table_of},
    };

    const NOW: Timestamp = Timestamp::UNIX_EPOCH;

    fn reservation(label: &str, port: u16) -> Reservation {
        serde_json::from_value(json!({"protocol": "tcp", "port": port, "label": label})).unwrap()
    }

    /// One route pins its port, one was given its number earlier, and one has none yet.
    fn table() -> Table {
        let mut table = table_of(&["pinned tcp 3000 a:1", "picked tcp - a:1", "fresh tcp - a:1"]);
        table.routes.get_mut(&record("picked tcp - a:1").key).unwrap().ports = Some(Ports::single(2000));
        table
    }

    #[test]
    fn a_reservation_goes_by_its_number_then_by_its_label_and_a_strangers_is_left_alone() {
        let cases = [
            (("net/edge/renamed", 3000), Some("pinned"), false),
            (("net/edge/fresh", 2000), Some("picked"), false),
            (("net/edge/fresh", 4000), Some("fresh"), false),
            (("net/edge/fresh", 6000), None, true),
            (("net/edge/pinned", 4000), None, true),
            (("net/other/fresh", 3000), None, false),
            (("net/edge/held", 5000), None, false),
            (("net/edge/over", 5001), None, true),
        ];
        for ((label, port), owner, is_spare) in cases {
            let mut table = table();
            let holds = [("held tcp 5000 a:1 Held", 1), ("over tcp 5001 a:1 Held", 0)]
                .map(|(text, end)| Record { until: Some(Time(Timestamp::from_second(end).unwrap())), ..record(text) });
            table.held = holds.map(|record| (record.key.clone(), record)).into();
            let mut ledger = Ledger::open(&table, &[], NOW, Duration::ZERO);
            let reserved =
                Reserved::matched(vec![reservation(label, port)], &edge(), &table, &mut ledger, |_| [6000].into(), NOW);
            assert_eq!(reserved.by_route.keys().next().map(RouteKey::name), owner, "{label} {port}");
            assert_eq!(reserved.spare.len(), usize::from(is_spare), "{label} {port}");
            // A hold that is over lasts only until its reservation is released.
            assert_eq!(ledger.held.len(), if port == 5001 { 2 } else { 1 }, "{label} {port}");
        }
    }

    #[test]
    fn known_numbers_are_asked_for_first_and_only_a_pick_is_ever_given_up() {
        let refused = HubError::Refused { code: "port_in_use".into(), message: String::new() };
        let failed = HubError::Failed(String::new(), String::new());
        let cases = [
            (None, vec![], "picked 2000, pinned 3000, fresh any"),
            (Some(&refused), vec![], "picked 2000, pinned 3000, fresh any, picked any"),
            (Some(&failed), vec![], "picked 2000, pinned 3000"),
            (None, vec![reservation("net/edge/old", 3000)], "picked 2000, fresh any"),
        ];
        for (error, spare, expected) in cases {
            let (table, reserved) = (table(), Reserved { by_route: BTreeMap::new(), spare });
            let mut wants = Wants::of(&Ledger::open(&table, &[], NOW, Duration::ZERO), &reserved, &BTreeSet::new());
            let mut asked = Vec::new();
            while let Some(want) = wants.next(&reserved.spare) {
                asked.push(format!("{} {}", want.0.name(), want.1.map_or("any".into(), |ports| ports.to_string())));
                if let Some(error) = error {
                    wants.denied(want, error, &table);
                }
            }
            assert_eq!(asked.join(", "), expected);
        }
    }
}
