//! The claims of a route of any kind: its hostnames, with the origin of what stands in front of it.

use std::borrow::Cow;

use super::{
    Plan, TunnelPlan, attach,
    front::Front,
    request::Request,
    target::{neighbours, not_found},
};
use crate::{
    api::{Kind, NamespacedName, Parent, Route, names},
    finding::{Code, Fault, Report},
    source::{Key, Keys, NamedHostname, route_hostnames, stray_switch},
};

impl Plan {
    pub(super) fn request_route(&self, route: &Route, tunnel: Option<&TunnelPlan>, request: &mut Request) {
        let keys = Keys::read(&route.meta, request.report());
        let is_unreadable = |parent: &Parent| self.snapshot.unreadable.contains(&parent.gateway.of_kind(Kind::Gateway));
        if keys.tunnel != Some(false) && route.parents.iter().any(is_unreadable) {
            request.waits_for_unreadable = true;
            return;
        }
        let may_be_selected = !keys.has(Key::Tunnel) && route.kind == Kind::HttpRoute;
        let fronts: Vec<_> = route.parents.iter().filter_map(|it| Some((it, self.front_of(it, tunnel)?))).collect();
        let parents: Vec<(&Parent, &Front)> = (fronts.iter().map(|(parent, front)| (*parent, &**front)))
            .filter(|(_, front)| front.proxy.is_some())
            .filter(|(_, front)| keys.opts_in() || may_be_selected && front.selects(&route.meta.id.namespace))
            .collect();
        if !keys.opts_in() && parents.is_empty() {
            // Its Gateway may select it once it exists.
            if route.parents.iter().all(|parent| self.snapshot.gateways.contains_key(&parent.gateway))
                || !may_be_selected
            {
                keys.advise_opt_in(request.report());
            }
            return;
        }
        // It may be an opt-out, so the safe reading is to publish nothing.
        if !keys.opts_in() && route.meta.stray_switch().is_some() {
            return request.report().add("metadata", stray_switch("auto-routes leaves the route out"));
        }
        let hostnames = route_hostnames(route, keys.opts_in(), request.report());
        request.outcome.is_source = route.hostnames.iter().any(|hostname| !hostname.is_empty());
        request.targeting = keys.targeting.clone();
        let front = if route.kind == Kind::Ingress {
            self.claim_through_class(route, &keys, &hostnames, request);
            None
        } else {
            self.claim_through_gateways(route, &parents, &hostnames, keys.opts_in(), request)
        };
        let selector = front.or(parents.first().map(|(_, front)| *front)).filter(|_| !keys.opts_in());
        if let Some(front) = selector.filter(|_| request.outcome.is_source) {
            request.outcome.selected_by = Some(front.object.id());
            request.targeting.tunnel = keys.targeting.tunnel.or(front.targeting.tunnel.clone());
            request.targeting.agent = keys.targeting.agent.or(front.targeting.agent.clone());
        }
        for claim in &mut request.claims {
            claim.entry.dns_record = keys.dns_record.or(selector.and_then(|front| front.dns_record)).unwrap_or(true);
            claim.entry.proxy_protocol = keys.unscoped.proxy_protocol.or(claim.entry.proxy_protocol);
            if selector.is_some() && claim.entry.key.name.starts_with('*') {
                let message = format!("auto-routes publishes {}, and with it every name in that zone", claim.entry.key);
                let help = format!(
                    "set {}tunnel to \"false\" to keep it private, or \"true\" if that is meant",
                    names::PREFIX
                );
                request.outcome.report.add(&claim.field, Fault::new(Code::WildcardRoute, message, help));
            }
        }
    }

    fn front_of(&self, parent: &Parent, tunnel: Option<&TunnelPlan>) -> Option<Cow<'_, Front>> {
        let front = self.fronts.get(&parent.gateway.of_kind(Kind::Gateway))?;
        if tunnel.is_none() {
            return Some(Cow::Borrowed(front));
        }
        let gateway = self.snapshot.gateways.get(&parent.gateway)?;
        Some(Cow::Owned(Front::read(
            &gateway.meta,
            Some(gateway),
            self,
            tunnel,
            &mut Report::new(front.object.clone()),
        )))
    }

    /// Gives the Gateway through which the route is published.
    fn claim_through_gateways<'a>(
        &self,
        route: &Route,
        parents: &[(&Parent, &'a Front)],
        hostnames: &[NamedHostname],
        opts_in: bool,
        request: &mut Request,
    ) -> Option<&'a Front> {
        let Some((first_parent, first_front)) = parents.first() else {
            let (field, fault) = self.why_no_gateway(route);
            request.refuse_hostnames(hostnames, &fault);
            request.report().add(field, fault);
            return None;
        };
        let (mut chosen, mut unattached) = (None::<&Front>, hostnames.iter().collect::<Vec<_>>());
        for (parent, front) in parents {
            let listeners = self
                .snapshot
                .gateways
                .get(&parent.gateway)
                .map(|gateway| attach::listeners(route, parent, gateway, &self.snapshot));
            let mut served = Vec::new();
            for named in hostnames {
                for hostname in
                    listeners.iter().flatten().filter_map(|listener| attach::served(&named.hostname, listener))
                {
                    unattached.retain(|other| other.hostname != named.hostname);
                    served.push(NamedHostname { hostname, field: named.field.clone() });
                }
            }
            let Some(proxy) = front.proxy.as_ref().filter(|_| !served.is_empty()) else { continue };
            let chosen = *chosen.get_or_insert(front);
            match proxy.clone().and_then(|proxy| agree(chosen, front, opts_in).map(|()| proxy)) {
                Ok(proxy) => {
                    for named in &served {
                        if request.claims.iter().all(|claim| *claim.entry.key.name != *named.hostname.as_str()) {
                            request.claims.push(front.claim(&proxy, named));
                        }
                    }
                }
                Err(fault) => {
                    request.claims.clear();
                    request.refuse_hostnames(hostnames, &fault);
                    request.report().add(parent.field(), fault);
                    return Some(chosen);
                }
            }
        }
        // Under auto-routes, names that are meant for another parent, such as a LAN Gateway, are normal.
        if opts_in || chosen.is_none() || parents.len() == route.parents.len() {
            for named in unattached {
                let message =
                    format!("no listener of {} admits {} from this route", first_front.object, named.hostname);
                let help = format!(
                    "check sectionName and port in {}, and the listener's hostname and allowedRoutes",
                    first_parent.field()
                );
                let fault = Fault::new(Code::RouteNotAttached, message, help);
                request.refuse_hostnames(std::slice::from_ref(named), &fault);
                request.report().add(&named.field, fault);
            }
        }
        chosen
    }

    fn why_no_gateway(&self, route: &Route) -> (String, Fault) {
        let is_missing = |parent: &&Parent| !self.fronts.contains_key(&parent.gateway.of_kind(Kind::Gateway));
        match (route.parents.iter().find(is_missing), route.parents.first()) {
            (Some(parent), _) => {
                let known = neighbours(&self.snapshot.gateways, &parent.gateway).map(|(id, _)| id);
                (parent.field(), not_found(Code::GatewayNotFound, "Gateway", &parent.gateway, known))
            }
            (None, Some(parent)) => (parent.field(), no_proxy(&format!("Gateway {}", parent.gateway), "on it")),
            (None, None) => {
                let fault = Fault::new(Code::RouteNotAttached, "the route has no Gateway among its parents", "add one");
                ("spec.parentRefs".into(), fault)
            }
        }
    }

    fn claim_through_class(&self, ingress: &Route, keys: &Keys, hostnames: &[NamedHostname], request: &mut Request) {
        let own;
        let front = if keys.has(Key::GatewayService) {
            own = Front::with_keys(keys, None, self, None, request.report());
            Ok(&own)
        } else {
            self.class_of(ingress)
        };
        match front.and_then(|front| Ok((front, front.proxy.clone().transpose()?))) {
            Ok((front, Some(proxy))) => request.claims.extend(hostnames.iter().map(|named| front.claim(&proxy, named))),
            Ok((_, None)) => {}
            Err(fault) => {
                request.refuse_hostnames(hostnames, &fault);
                if !keys.has(Key::GatewayService) {
                    request.report().add("spec.ingressClassName", fault);
                }
            }
        }
    }

    fn class_of(&self, ingress: &Route) -> Result<&Front, Fault> {
        let classes = &self.snapshot.ingress_classes;
        let defaults = classes.values().filter(|class| class.meta.hint(names::DEFAULT_INGRESS_CLASS) == Some("true"));
        let named = ingress.ingress_class.as_deref().map(|name| NamespacedName::new("", name));
        let Some(id) = named.or(defaults.max_by_key(|class| &class.meta.created).map(|class| class.meta.id.clone()))
        else {
            let fault = no_proxy("the Ingress has no class, and", "on the Ingress, or name a class that has it");
            return Err(Fault { code: Code::GatewayNotFound, ..fault });
        };
        match self.fronts.get(&id.of_kind(Kind::IngressClass)) {
            None => {
                Err(not_found(Code::GatewayNotFound, "IngressClass", &id, neighbours(classes, &id).map(|(id, _)| id)))
            }
            Some(Front { proxy: None, .. }) => Err(no_proxy(&format!("IngressClass {id}"), "on it or on the Ingress")),
            Some(front) => Ok(front),
        }
    }
}

fn no_proxy(subject: &str, place: &str) -> Fault {
    let help = format!("set {}{} {place}", names::PREFIX, Key::GatewayService.as_str());
    Fault::new(Code::GatewayUnusable, format!("{subject} names no proxy Service"), help)
}

/// Two parents must lead to one origin and, when the route inherits from them, to one tunnel.
fn agree(chosen: &Front, other: &Front, opts_in: bool) -> Result<(), Fault> {
    let origin = |front: &Front| front.proxy.as_ref().and_then(|proxy| Some(proxy.as_ref().ok()?.origin.clone()));
    if origin(chosen) == origin(other) && (opts_in || chosen.targeting == other.targeting) {
        return Ok(());
    }
    let message = format!("{} and {} lead to different origins or tunnels", chosen.object, other.object);
    Err(Fault::new(Code::AmbiguousGateway, message, "attach the route to only one public Gateway"))
}
