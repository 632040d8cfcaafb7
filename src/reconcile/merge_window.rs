//! When a change of routes gets its pass: soon, but so that a burst of changes does not restart pods for each.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use crate::{
    api::{Kind, RouteState},
    model::Record,
    plan::Table,
};

pub(super) struct MergeWindow {
    length: Duration,
    /// A fingerprint of the latest routes.
    seen: Option<u64>,
    /// Absent while a change waits for its pass.
    calm_from: Option<Instant>,
}

impl MergeWindow {
    pub fn new(length: Duration) -> MergeWindow {
        MergeWindow { length, seen: None, calm_from: None }
    }

    /// When the next pass is due, if the routes have changed.
    ///
    /// The first addition after a calm does not wait, so a burst costs two passes at most. A withdrawal always
    /// waits, since the next write may bring the route back, as when it moves to another Service.
    pub fn saw(&mut self, routes: u64, only_adds: impl FnOnce() -> bool, now: Instant) -> Option<Instant> {
        (self.seen.replace(routes) != Some(routes)).then(|| {
            let is_calm = self.calm_from.take().is_some_and(|from| from <= now);
            if is_calm && only_adds() { now } else { now + self.length }
        })
    }

    /// A pass over these routes has ended.
    pub fn passed(&mut self, routes: u64, now: Instant) {
        self.saw(routes, || false, now);
        self.calm_from.get_or_insert(now + self.length);
    }
}

/// Whether the table has new routes, all of Services, and the recorded ones as they were.
///
/// A Service says all about its route. Any other source's guard or opt-out may be in the next object of the same apply.
pub(super) fn only_adds_services(table: &Table, recorded: &[Record]) -> bool {
    let served = recorded.iter().filter(|record| record.holds() && record.state != RouteState::Held);
    let served: HashMap<_, _> = served.map(|record| (&record.key, record)).collect();
    table.routes.keys().any(|key| !served.contains_key(key))
        && table.routes.iter().all(|(key, route)| match served.get(key) {
            Some(record) => route.record().same_route(record),
            None => route.holder.kind == Kind::Service,
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core_tests::table_of;

    #[test]
    fn a_lost_guard_or_another_kinds_new_route_is_no_plain_addition() {
        let mut table = table_of(&["new tcp 1000 a:1", "old tcp 2000 a:1"]);
        let mut recorded = Vec::from_iter(table.routes.values().map(|route| route.record()));
        assert!(!only_adds_services(&table, &recorded));
        let new = recorded.remove(0).key;
        assert!(!only_adds_services(&table, &recorded));
        table.routes.get_mut(&new).unwrap().holder.kind = Kind::Service;
        assert!(only_adds_services(&table, &recorded));

        let guarded = recorded[0].options.with(|options| options.access = vec!["staff".into()]);
        assert!(!only_adds_services(&table, &[Record { options: guarded, ..recorded[0].clone() }]));
    }

    /// Each change is its time in milliseconds, and whether it only adds. Gives the times of the passes.
    fn passes(changes: &[(u64, bool)]) -> Vec<u64> {
        let (start, mut window) = (Instant::now(), MergeWindow::new(Duration::from_secs(1)));
        let (mut routes, mut due, mut passes) = (0, None, Vec::new());
        window.passed(routes, start);
        for millis in 0..20_000 {
            let now = start + Duration::from_millis(millis);
            if let Some((_, only_adds)) = changes.iter().find(|(at, _)| *at == millis) {
                routes += 1;
                due = window.saw(routes, || *only_adds, now);
            }
            if due.take_if(|due| *due <= now).is_some() {
                window.passed(routes, now);
                passes.push(millis);
            }
        }
        passes
    }

    #[test]
    fn only_the_first_addition_after_a_calm_goes_at_once() {
        assert_eq!(passes(&[(2000, true), (4000, true)]), [2000, 4000]);
        assert_eq!(passes(&[(500, true)]), [1500]);
        assert_eq!(passes(&Vec::from_iter((0..50).map(|step| (2000 + step * 200, true)))), [2000, 12_800]);
    }

    #[test]
    fn a_route_that_is_withdrawn_and_comes_back_costs_one_pass() {
        assert_eq!(passes(&[(2000, false), (2300, true)]), [3300]);
    }

    #[test]
    fn a_pass_over_the_same_routes_does_not_end_the_calm() {
        let (start, second) = (Instant::now(), Duration::from_secs(1));
        let mut window = MergeWindow::new(second);
        assert_eq!(window.saw(1, || true, start), Some(start + second));
        window.passed(1, start + second);
        window.passed(1, start + second * 3);
        assert_eq!(window.saw(1, || true, start + second * 3), None);
        assert_eq!(window.saw(2, || true, start + second * 3), Some(start + second * 3));
    }
}
