//! The ways around a guard that lead through a Gateway or an ingress controller.

use std::collections::BTreeSet;

use super::{
    Lookup, Outcome,
    bystanders::{Opening, Way, front_name},
};
use crate::{
    api::{Kind, NamespacedName, ObjectRef, TunnelId},
    finding::{Code, Fault, Report},
    model::{Claim, Object},
    source::asks_for_guard,
};

pub(super) fn check(lookup: &Lookup, object: &Object, outcome: &Outcome, report: &mut Report) {
    for claim in outcome.claims().iter().filter(|claim| !claim.entry.options.is_private()) {
        let fault = match claim.entry.options.is_guarded() {
            true => open_elsewhere(lookup, object, claim, outcome.request.tunnel.as_ref()),
            false => guarded_front(lookup, claim, outcome.object()).map(|front| {
                let message =
                    format!("{} leads to the proxy of {front} without the guard that it asks for", claim.entry.key);
                let help = "guard this route too, or send it to another proxy";
                Fault::new(Code::GuardBypass, message, help).about(claim.entry.key.name()).about(front)
            }),
        };
        if let Some(fault) = fault {
            report.add(&claim.field, fault);
        }
    }
}

/// A visitor can ask any other tunnel's edge for the name, whatever DNS says. On its own tunnel the guarded rule wins.
fn open_elsewhere(lookup: &Lookup, object: &Object, claim: &Claim, own: Option<&TunnelId>) -> Option<Fault> {
    let hostname = claim.entry.hostname_at_origin().filter(|_| lookup.has_gateways())?;
    let parents = if let Object::Route(route) = object { &route.parents[..] } else { &[] };
    let behind = lookup.gateway_behind(&claim.entry.final_origin().qualified(&object.meta().id.namespace));
    let gateways =
        parents.iter().filter_map(|it| lookup.gateway_for(it)).chain(claim.gateway.clone()).chain(behind.cloned());
    let is_open = |it: &Opening| it.way == Way::HostHeader || it.way != Way::Guarded && Some(&it.tunnel) != own;
    let open_on = |gateway: NamespacedName| {
        let Opening { tunnel, .. } = hostname.and_wider().find_map(|name| {
            let covers = |it: &Opening| name.is_any() || name.covers(&hostname, it.carried.wildcard);
            lookup.openings(&gateway, &name).iter().find(|it| is_open(it) && covers(it))
        })?;
        let message = format!("tunnel {tunnel} also leads to {hostname} on {}, with no guard", front_name(&gateway));
        let help = "see `plan` for that route, and keep it away from this Gateway";
        Some(Fault::new(Code::GuardBypass, message, help).about(&hostname).about(&gateway))
    };
    BTreeSet::from_iter(gateways.map(|id| lookup.standing_for(&id))).into_iter().find_map(open_on)
}

/// Its guard holds for the routes that it gives an origin, and not for what is sent to its proxy in another way.
fn guarded_front(lookup: &Lookup, claim: &Claim, source: &ObjectRef) -> Option<ObjectRef> {
    let origin = claim.entry.final_origin().qualified(&source.namespace);
    let gateway = lookup.has_gateways().then(|| lookup.gateway_behind(&origin)).flatten();
    if let Some(gateway) = gateway.filter(|id| lookup.gateway(id).is_some_and(|it| asks_for_guard(&it.meta))) {
        return Some(gateway.of_kind(Kind::Gateway));
    }
    // One controller may have an open class beside a guarded one, and a name of the open one is no way around.
    claim.entry.key.hostname().is_none_or(|name| name.is_wildcard()).then_some(())?;
    let mut guarded =
        lookup.all_of(Kind::IngressClass).filter(|class| asks_for_guard(class.meta())).map(Object::reference);
    guarded.find(|class| {
        lookup
            .front(class)
            .and_then(|front| front.origin())
            .is_some_and(|it| it.service().is_some() && it.service() == origin.service())
    })
}
