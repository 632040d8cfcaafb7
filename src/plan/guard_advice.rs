//! What to say when a guard covers more, or less, than its author may think.

use super::{PlannedRoute, Table};
use crate::{
    api::ObjectRef,
    finding::{Code, Fault},
    model::Entry,
};

/// For a claim that stands.
pub(super) fn of_claim(table: &Table, source: &ObjectRef, entry: &Entry) -> Option<Fault> {
    if !entry.options.is_guarded() {
        let guardian = table.routes.get(&entry.key)?.guardian.as_deref().filter(|it| *it != source)?;
        let message = format!("{guardian} shares {} and guards it, so visitors of both must log in", entry.key);
        return Some(Fault::new(Code::IgnoredSetting, message, "make the two agree").about(guardian).about(&entry.key));
    }
    let other = open_way(table, entry.key.path().map(|_| entry)?)?;
    let message = format!(
        "{} leads to the same origin with no guard, and a path with .. in it can reach {}",
        other.entry.key, entry.key
    );
    let help = "guard the whole hostname, or make sure that the origin refuses such paths";
    Some(Fault::new(Code::GuardBypass, message, help).about_all([&entry.key, &other.entry.key]))
}

/// Another route that takes requests for the entry's hostname, and sends them to its origin with no guard.
pub(super) fn open_way<'a>(table: &'a Table, entry: &Entry) -> Option<&'a PlannedRoute> {
    for name in entry.key.hostname()?.and_wider() {
        let others = || table.routes_at(&name).filter(|route| route.entry.key != entry.key);
        let is_open =
            |route: &&PlannedRoute| !route.entry.options.is_guarded() && route.origin().same_as(&entry.origin);
        if let Some(open) = others().find(is_open) {
            return table.routes.get(&open.entry.key);
        }
        // It leaves nothing for a wider name.
        if others().any(|route| route.entry.key.path().is_none()) {
            break;
        }
    }
    None
}
