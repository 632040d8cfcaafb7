//! The routes that a write would take off the internet, put on it, or leave without their guard.

use super::{Outcome, Plan, PlannedRoute, TunnelPlan, guard_advice::open_way, plan};
use crate::{
    api::{Kind, NamespacedName, ObjectRef},
    finding::{Code, Fault, list},
    model::{Claim, Entry, Object, Record, RouteKey},
    source::Key,
};

/// `outcome` is the object's review.
pub fn of_storing(plan: &Plan, object: &Object, outcome: &Outcome) -> Vec<Record> {
    match object.kind() {
        Kind::Tunnel(_) | Kind::Gateway | Kind::ListenerSet | Kind::IngressClass => {
            of_replacing(plan, &object.reference(), Some(object))
        }
        Kind::Companion(_) if object.own_tunnel().is_none() => of_replacing(plan, &object.reference(), Some(object)),
        _ => given_up(plan, outcome),
    }
}

pub fn of_deleting(plan: &Plan, object: &Object) -> Vec<Record> {
    let reference = object.reference();
    if !reference.kind.is_companion() {
        return of_replacing(plan, &reference, None);
    }
    // A server that is missing keeps its routes in the plan, but serves none.
    let identity = reference.to_string();
    let on_it = plan.tunnels.values().flat_map(|tunnel| {
        tunnel.table.routes.values().filter(|route| tunnel.profile.identities(&route.servers).any(|it| it == identity))
    });
    on_it.map(PlannedRoute::record).collect()
}

/// The routes that only this source has, and that its review no longer grants.
pub fn given_up(plan: &Plan, now: &Outcome) -> Vec<Record> {
    let Some(before) = plan.outcomes.get(now.object()) else { return Vec::new() };
    let tunnel = before.request.tunnel.as_ref();
    let is_kept =
        |key: &RouteKey| now.request.tunnel.as_ref() == tunnel && now.claims().iter().any(|it| it.entry.key == *key);
    let dropped = before.claims().iter().map(|claim| &claim.entry.key).filter(|key| !is_kept(key));
    let routes = dropped.filter_map(|key| plan.tunnels.get(tunnel?)?.table.routes.get(key));
    routes.filter(|route| route.belongs_only_to(now.object())).map(PlannedRoute::record).collect()
}

pub fn warning(withdrawn: &[Record]) -> Option<Fault> {
    let count = match withdrawn.len() {
        0 => return None,
        1 => "1 route".into(),
        count => format!("{count} routes"),
    };
    let message = format!("this withdraws {count}: {}", list(withdrawn.iter().map(Record::public_name)));
    Some(Fault::new(Code::WithdrawsRoutes, message, "undo it if that is not meant"))
}

/// Tells of what anyone could reach after this write, and only those who log in or are in its ranges could before.
pub fn guards_removed(plan: &Plan, object: &Object, now: &Outcome) -> Option<Fault> {
    let fault = |what: String| {
        Fault::new(Code::GuardRemoved, format!("this lets anyone reach {what}"), "undo it if that is not meant")
    };
    if matches!(object.kind(), Kind::Gateway | Kind::IngressClass) {
        let has_guard = |it: &Object| Key::Access.value_on(it.meta()).is_some();
        let is_lost = plan.snapshot().get(now.object()).is_some_and(has_guard) && !has_guard(object);
        return is_lost
            .then(|| fault("what it publishes, and the routes behind it that have no guard of their own".into()));
    }
    let before = plan.outcomes.get(now.object())?;
    let is_limited = |Entry { options, .. }: &Entry| options.is_guarded() || !options.source_ranges().is_empty();
    let is_opened = |old: &&Entry| {
        let is_open = |it: &Claim| it.entry.origin == old.origin && !is_limited(&it.entry);
        match now.claims().iter().find(|it| it.entry.key == old.key) {
            Some(claim) => !is_limited(&claim.entry),
            None => {
                let table = before.request.tunnel.as_ref().and_then(|id| plan.tunnels.get(id)).map(|it| &it.table);
                !object.kind().is_tunnel() && now.claims().iter().any(is_open)
                    || table.is_some_and(|it| open_way(it, old).is_some())
            }
        }
    };
    let guarded = before.claims().iter().map(|claim| &claim.entry).filter(|entry| is_limited(entry));
    let opened: Vec<_> = guarded.filter(is_opened).map(|entry| &entry.key).collect();
    (!opened.is_empty()).then(|| fault(list(&opened)).about_all(&opened))
}

/// Tells of what anyone could reach after this write, and was private before.
pub fn made_public(plan: &Plan, now: &Outcome) -> Option<Fault> {
    let before = plan.outcomes.get(now.object())?;
    let earlier = || before.claims().iter().map(|claim| &claim.entry);
    let was_private = |entry: &&Entry| {
        // A Service is private as a whole. A tunnel's own routes are each for itself.
        let is_alike = |old: &&Entry| old.origin == entry.origin || !now.object().kind.is_tunnel();
        earlier().filter(is_alike).map(|old| old.options.is_private()).min() == Some(true)
    };
    // It is told also when nothing is published yet, since no later write would be.
    let leaves_private_kind = before.request.stays_private && now.request.is_source && !now.request.stays_private;
    let public = now.claims().iter().map(|claim| &claim.entry).filter(|entry| !entry.options.is_private());
    let opened: Vec<_> = public.filter(|it| leaves_private_kind || was_private(it)).map(|entry| &entry.key).collect();
    let message = match opened[..] {
        [_, ..] => format!("this was private, and now anyone on the internet can reach {}", list(&opened)),
        [] if leaves_private_kind && now.claims().is_empty() => {
            "this was private, and will be public as soon as it can be published".into()
        }
        [] => return None,
    };
    Some(Fault::new(Code::MadePublic, message, "undo it if that is not meant").about_all(&opened))
}

/// Others' routes depend on these kinds in many ways, so only a second plan can tell. Such writes are rare.
fn of_replacing(before: &Plan, object: &ObjectRef, new: Option<&Object>) -> Vec<Record> {
    let is_same = new.zip(before.snapshot().get(object)).is_some_and(|(new, stored)| new.same_inputs(stored));
    if is_same || !has_routes_behind(before, object) {
        return Vec::new();
    }
    let mut snapshot = before.snapshot().clone();
    snapshot.remove(object);
    if let Some(new) = new {
        snapshot.insert(new.clone());
    }
    let after = plan(&snapshot, &before.settings, before.backends);
    let lost = before.tunnels.iter().flat_map(|(id, before)| {
        let after = after.tunnels.get(id);
        before.table.routes.values().filter(move |route| after.is_none_or(|after| !stays(route, before, after)))
    });
    lost.map(PlannedRoute::record).collect()
}

/// A route that moves to another server or port is gone from where its clients look for it.
fn stays(route: &PlannedRoute, before: &TunnelPlan, after: &TunnelPlan) -> bool {
    after.table.routes.get(&route.entry.key).is_some_and(|next| {
        let is_kept = |server: &str| after.profile.identities(&next.servers).any(|it| it == server);
        before.profile.identities(&route.servers).all(is_kept) && route.ports.is_none_or(|it| next.ports == Some(it))
    })
}

fn has_routes_behind(plan: &Plan, object: &ObjectRef) -> bool {
    if let Some(tunnel) = object.as_tunnel() {
        return plan.tunnels.get(&tunnel).is_some_and(|it| !it.table.routes.is_empty());
    }
    if let Some(kind) = object.kind.backend() {
        return plan.tunnels.iter().any(|(id, it)| id.kind == kind && !it.table.routes.is_empty());
    }
    let (id, lookup) = (object.id(), plan.lookup());
    let stands_behind = |source: &ObjectRef| {
        let parents = plan.snapshot().route(source).map_or(&[][..], |route| &route.parents);
        let is_behind = |gateway: NamespacedName| lookup.sharing_listeners(&gateway).contains(&id);
        match object.kind {
            Kind::IngressClass => source.kind == Kind::Ingress,
            // Its listeners can take a name from any route of its Gateway.
            Kind::ListenerSet => !parents.is_empty(),
            _ => source == object || parents.iter().filter_map(|parent| lookup.gateway_for(parent)).any(is_behind),
        }
    };
    plan.tunnels.values().flat_map(|it| it.table.routes.values()).flat_map(PlannedRoute::sources).any(stands_behind)
}
