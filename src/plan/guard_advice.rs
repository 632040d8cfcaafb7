//! What to say when a guard covers more, or less, than its author may think.

use super::{PlannedRoute, Table};
use crate::{
    api::ObjectRef,
    finding::{Code, Fault},
    model::{Entry, Hostname, RouteKey},
};

/// For a claim that stands.
pub(super) fn of_claim(table: &Table, source: &ObjectRef, entry: &Entry) -> Option<Fault> {
    if !entry.options.is_guarded() {
        return guarded_by_another(table, source, entry);
    }
    let other = open_way(table, entry.key.path().map(|_| entry)?)?;
    let message = format!(
        "{} leads to the same origin with no guard, and a path with .. in it can reach {}",
        other.entry.key, entry.key
    );
    let help = "guard the whole hostname, or make sure that the origin refuses such paths";
    Some(Fault::new(Code::GuardBypass, message, help).about_all([&entry.key, &other.entry.key]))
}

/// Access asks for a login on all that lies under an application. Its wildcard covers one label.
fn guarded_by_another(table: &Table, source: &ObjectRef, entry: &Entry) -> Option<Fault> {
    let (key, hostname) = (&entry.key, entry.key.hostname()?);
    if let Some(guardian) = table.routes.get(key).and_then(|it| it.guardian.as_deref()).filter(|it| *it != source) {
        let message = format!("{guardian} shares {key} and guards it, so visitors of both must log in");
        return Some(Fault::new(Code::IgnoredSetting, message, "make the two agree").about(guardian).about(key));
    }
    let (wildcard, path) =
        (Hostname::wildcard_over(hostname.zones().next()?), [key.path().unwrap_or_default(), "/"].concat());
    let is_over =
        |other: &RouteKey| other != key && path.starts_with(&[other.path().unwrap_or_default(), "/"].concat());
    let mut near = table.routes_at(hostname).chain(table.routes_at(&wildcard));
    let over = &near.find(|it| it.entry.options.is_guarded() && is_over(&it.entry.key))?.entry.key;
    let message = format!("{key} lies under the guard of {over}, so its visitors must log in too");
    let help = "give it a hostname outside that guard, or a guard of its own";
    Some(Fault::new(Code::IgnoredSetting, message, help).about_all([key, over]))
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
