//! What stands in front of a route, and why nothing does.

use std::borrow::Cow;

use super::{
    Lookup, Profile,
    context::PlanContext,
    front::Front,
    not_found,
    proxy::{Search, read_front},
};
use crate::{
    api::{Kind, NamespacedName, Parent, Route, names},
    finding::{Code, Fault, Report},
    source::Key,
};

/// The Gateways that could publish a route, each with the parentRef that names it.
pub(super) type Parents<'a> = [(&'a Parent, &'a Front)];

pub(super) fn front_of<'a>(
    context: &PlanContext<'a>,
    parent: &Parent,
    tunnel: Option<&Profile>,
) -> Option<Cow<'a, Front>> {
    let id = context.lookup.gateway_for(parent)?;
    let front = context.lookup.front(&id.of_kind(Kind::Gateway))?;
    if tunnel.is_none() {
        return Some(Cow::Borrowed(front));
    }
    let gateway = context.lookup.gateway(&id)?;
    let search = Search { gateway: Some(gateway), tunnel };
    Some(Cow::Owned(read_front(context, &gateway.meta, search, &mut Report::new(front.object.clone()))))
}

pub(super) fn why_no_gateway(PlanContext { lookup, .. }: &PlanContext, route: &Route) -> (String, Fault) {
    let gateways = || route.parents.iter().map(|parent| (parent, lookup.gateway_for(parent)));
    let missing = gateways().find_map(|(parent, id)| {
        let last = id.map_or_else(|| parent.named.clone(), |id| id.of_kind(Kind::Gateway));
        lookup.front(&last).is_none().then_some((parent, last))
    });
    match (missing, gateways().find_map(|(parent, id)| Some((parent, id?)))) {
        (Some((parent, missing)), _) => {
            let fault = not_found(Code::GatewayNotFound, missing.kind.as_str(), &missing, lookup.neighbours(&missing));
            (parent.field(), fault)
        }
        (None, Some((parent, id))) => (parent.field(), no_proxy(&format!("Gateway {id}"), "on it").about(&id)),
        (None, None) => {
            let fault = Fault::new(Code::RouteNotAttached, "the route has no Gateway among its parents", "add one");
            ("spec.parentRefs".into(), fault)
        }
    }
}

/// The one that it names, or else the cluster's default. It may not exist.
pub(super) fn class_name(lookup: &Lookup, ingress: &Route) -> Option<NamespacedName> {
    let newest_default = || {
        let classes = lookup.all_of(Kind::IngressClass);
        let defaults = classes.filter(|it| it.meta().foreign_key(names::DEFAULT_INGRESS_CLASS) == Some("true"));
        defaults.max_by_key(|class| &class.meta().created).map(|class| class.meta().id.clone())
    };
    ingress.ingress_class.as_deref().map(|name| NamespacedName::new("", name)).or_else(newest_default)
}

pub(super) fn class_of<'a>(PlanContext { lookup, .. }: &PlanContext<'a>, ingress: &Route) -> Result<&'a Front, Fault> {
    let class = |name: &str| NamespacedName::new("", name).of_kind(Kind::IngressClass);
    let Some(id) = class_name(lookup, ingress).map(|id| id.of_kind(Kind::IngressClass)) else {
        let fault = no_proxy("the Ingress has no class, and", "on the Ingress, or name a class that has it");
        return Err(Fault { code: Code::GatewayNotFound, ..fault }.missing(class("<default>")));
    };
    lookup.front(&id).ok_or_else(|| not_found(Code::GatewayNotFound, "IngressClass", &id, lookup.neighbours(&id)))
}

pub(super) fn no_proxy(subject: &str, place: &str) -> Fault {
    let help = format!("set {}{} {place}", names::PREFIX, Key::GatewayService.as_str());
    Fault::new(Code::GatewayUnusable, format!("{subject} names no proxy Service"), help)
}

/// Two parents must lead to one origin and, when the route inherits from them, to one tunnel.
pub(super) fn disagreement(first: &Front, other: &Front) -> Fault {
    let message = format!("{} and {} lead to different origins or tunnels", first.object, other.object);
    Fault::new(Code::AmbiguousGateway, message, "attach the route to only one public Gateway")
        .about_all([&first.object, &other.object])
}

pub(super) fn not_attached(parent: &Parent, what: &dyn std::fmt::Display) -> Fault {
    let message = format!("no listener of {} admits {what}", parent.named);
    let further = if parent.named.kind == Kind::Gateway { "" } else { ", and its Gateway's allowedListeners" };
    let help = format!(
        "check sectionName and port in {}, and the listener's hostname and allowedRoutes{further}",
        parent.field()
    );
    Fault::new(Code::RouteNotAttached, message, help).about(&parent.named)
}
