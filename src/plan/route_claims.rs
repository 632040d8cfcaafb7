//! The claims of a route of any kind: its hostnames, with the origin of what stands in front of it.

use std::borrow::Cow;

use super::{
    Profile, Rules, attach,
    context::PlanContext,
    front::{Front, ProxySetting},
    not_found,
    outcome::Request,
    proxy::{Search, front_with, read_front},
};
use crate::{
    api::{Kind, NamespacedName, Parent, Route, TunnelKind, names},
    finding::{Code, Fault, Report},
    model::{Hostname, Object, Path},
    source::{Key, Keys, NamedHostname, Targeting, misplaced_switch, route_hostnames},
};

const CLASS_FIELD: &str = "spec.ingressClassName";

/// The Gateways that could publish a route, each with the parentRef that names it.
type Parents<'a> = [(&'a Parent, &'a Front)];

/// Gives the route's kind of tunnel and the one that it names.
pub(super) fn request_route(
    context: &PlanContext,
    route: &Route,
    tunnel: Option<&Profile>,
    request: &mut Request,
) -> (&'static dyn Rules, Targeting) {
    let fronts: Vec<_> = route.parents.iter().filter_map(|it| Some((it, front_of(context, it, tunnel)?))).collect();
    let has_switch = Key::Tunnel.value_on(&route.meta).is_some();
    let may_be_selected = !has_switch && route.kind == Kind::HttpRoute;
    let parents: Vec<(&Parent, &Front)> = (fronts.iter().map(|(parent, front)| (*parent, &**front)))
        .filter(|(_, front)| front.proxy != ProxySetting::Absent)
        .filter(|(_, front)| has_switch || may_be_selected && front.selects(&route.meta.id.namespace))
        .collect();
    let class = (route.kind == Kind::Ingress && !route.meta.annotations.is_empty()).then(|| class_of(context, route));
    let first = parents.first().map(|(_, front)| *front).or(class.as_ref().and_then(|it| it.as_ref().ok().copied()));
    let inherited = first.map_or_else(|| kind_by_keys(context, route), |front| front.kind.as_ref().ok().copied());
    let rules = context.rules_for(&route.meta, inherited);
    let keys = context.keys(&route.meta, rules, &mut request.report);

    let is_unreadable = |parent: &Parent| context.lookup.is_unreadable(&parent.gateway.of_kind(Kind::Gateway));
    if keys.tunnel != Some(false) && route.parents.iter().any(is_unreadable) {
        request.waits_for_unreadable = true;
    } else if keys.opts_in() || may_be_selected && !parents.is_empty() {
        let mut reader = Reader { context, route, rules, keys: &keys, hostnames: Vec::new(), request };
        return (rules, reader.read(&parents, class));
    } else if !may_be_selected || route.parents.iter().all(|parent| context.lookup.gateway(&parent.gateway).is_some()) {
        // Otherwise its Gateway may select it once that exists.
        keys.advise_opt_in(&mut request.report);
    }
    (rules, Targeting::default())
}

/// With nothing in front of it a route is not published, and its keys must not be denied for a kind that it may not get.
fn kind_by_keys(context: &PlanContext, route: &Route) -> Option<TunnelKind> {
    let has = |key: &Key| key.value_on(&route.meta).is_some();
    let key = [Key::Access, Key::Server].into_iter().find(has).filter(|_| !has(&Key::GatewayService))?;
    let all = [context.backends.of(context.settings.default_kind)].into_iter().chain(context.backends.all());
    all.map(|rules| rules.carries()).find(|carries| carries.takes_key(key)).map(|carries| carries.kind)
}

struct Reader<'a> {
    context: &'a PlanContext<'a>,
    route: &'a Route,
    rules: &'static dyn Rules,
    keys: &'a Keys<'a>,
    hostnames: Vec<NamedHostname>,
    request: &'a mut Request,
}

impl Reader<'_> {
    fn read(&mut self, parents: &Parents, class: Option<Result<&Front, Fault>>) -> Targeting {
        let (route, keys) = (self.route, self.keys);
        // It may be an opt-out, so the safe reading is to publish nothing.
        if !keys.opts_in() && route.meta.misplaced(names::SWITCH).is_some() {
            self.request.report.add("metadata", misplaced_switch("auto-routes leaves the route out"));
            return Targeting::default();
        }
        self.hostnames = route_hostnames(route, keys.opts_in(), &mut self.request.report);
        self.request.is_source = route.hostnames.iter().any(|hostname| !hostname.is_empty());
        let chosen = match (
            self.check_kind(parents, class.as_ref()).and_then(|()| self.check_guards(parents, class.as_ref())),
            class,
        ) {
            (Err((field, fault)), _) => {
                self.refuse(field, fault);
                None
            }
            (Ok(()), Some(class)) => {
                self.claim_through_class(class);
                None
            }
            (Ok(()), None) => self.claim_through_gateways(parents),
        };
        let selector = chosen.or(parents.first().map(|(_, front)| *front)).filter(|_| !keys.opts_in());
        self.apply_settings(selector);
        let mut targeting = keys.targeting.clone();
        if let Some(front) = selector.filter(|_| self.request.is_source) {
            self.request.selected_by = Some(front.object.id());
            targeting.tunnel = targeting.tunnel.or(front.targeting.tunnel.clone());
            targeting.agent = targeting.agent.or(front.targeting.agent.clone());
        }
        targeting
    }

    /// A kind that is in doubt must not fall to the default, which may be a public one.
    fn check_kind(&self, parents: &Parents, class: Option<&Result<&Front, Fault>>) -> Result<(), (String, Fault)> {
        let carries = self.rules.carries();
        let is_inherited = !self.keys.has(Key::TunnelKind);
        if let Some(Ok(Front { kind: Err(fault), .. })) = class.filter(|_| is_inherited) {
            return Err((CLASS_FIELD.into(), fault.clone()));
        }
        let differs = |(_, front): &&(&Parent, &Front)| front.kind.as_ref().is_ok_and(|kind| *kind != carries.kind);
        if let Some(((_, first), (parent, other))) = parents.first().zip(parents.iter().find(differs))
            && is_inherited
        {
            return Err((parent.field(), disagreement(first, other)));
        }
        let Some(named) = self.hostnames.first() else { return Ok(()) };
        let key = carries.hostname_key(named.hostname.clone(), Path::default(), None);
        self.context.backends.carriers.check_route(carries, &key).map_err(|fault| {
            // Only a fault in the route itself may deny it.
            (named.field.clone(), if is_inherited { Fault { code: Code::GatewayUnusable, ..fault } } else { fault })
        })
    }

    /// The guard of what stands in front of it must hold, or the route is not published.
    fn check_guards(&self, parents: &Parents, class: Option<&Result<&Front, Fault>>) -> Result<(), (String, Fault)> {
        let carries = self.rules.carries();
        let unmet = |front: &Front| {
            front.broken_guard.clone().or_else(|| {
                (front.options.is_guarded() && !carries.takes_key(Key::Access)).then(|| {
                    let message = format!(
                        "{} guards its routes, which a tunnel of kind {} cannot do",
                        front.object, carries.kind
                    );
                    let help = format!("remove {}{} from the route", names::PREFIX, Key::TunnelKind.as_str());
                    Fault::new(Code::GatewayUnusable, message, help).about(&front.object)
                })
            })
        };
        // A class that is missing may have one. Without this, an Ingress that names its own proxy would not wait for it.
        let may_inherit =
            self.route.ingress_class.is_some() && carries.takes_key(Key::Access) && !self.keys.has(Key::Access);
        let of_class = class.and_then(|class| {
            class.as_ref().map_or_else(|missing| may_inherit.then(|| missing.clone()), |it| unmet(it))
        });
        let of_class = of_class.map(|fault| (CLASS_FIELD.into(), fault));
        let of_parent = || parents.iter().find_map(|(parent, front)| unmet(front).map(|fault| (parent.field(), fault)));
        of_class.or_else(of_parent).map_or(Ok(()), Err)
    }

    /// `selector` is the Gateway whose auto-routes publishes the route.
    fn apply_settings(&mut self, selector: Option<&Front>) {
        let keys = self.keys;
        for claim in &mut self.request.claims {
            if let Some(hostname) = claim.entry.key.hostname().filter(|_| keys.scheme.is_some()) {
                claim.entry.key = self.rules.carries().hostname_key(hostname.clone(), Path::default(), keys.scheme);
            }
            claim.entry.options = claim.entry.options.with(|options| keys.lay_over(options, self.rules.carries()));
            self.rules.check_claim(claim, &mut self.request.report);
            let key = &claim.entry.key;
            if selector.is_some() && key.hostname().is_some_and(Hostname::is_wildcard) {
                let message = format!("auto-routes publishes {key}, and with it every name in that zone");
                let help =
                    format!("set {} to \"false\" to keep it private, or \"true\" if that is meant", names::SWITCH);
                self.request.report.add(&claim.field, Fault::new(Code::WildcardRoute, message, help).about(key));
            }
            claim.entry.dns_record = keys.dns_record.or(selector.and_then(|front| front.dns_record)).unwrap_or(true);
            claim.entry.proxy_protocol = keys.unscoped.proxy_protocol.or(claim.entry.proxy_protocol);
        }
    }

    /// Gives the Gateway through which the route is published.
    fn claim_through_gateways<'f>(&mut self, parents: &Parents<'f>) -> Option<&'f Front> {
        let Some((first_parent, first_front)) = parents.first() else {
            let (field, fault) = why_no_gateway(self.context, self.route);
            self.refuse(field, fault);
            return None;
        };
        let (mut chosen, mut unattached) = (None::<&Front>, self.hostnames.clone());
        for (parent, front) in parents {
            let served = self.served_by(parent, &mut unattached);
            if served.is_empty() {
                continue;
            }
            let chosen = *chosen.get_or_insert(front);
            let agrees = (chosen.origin(), chosen.scheme) == (front.origin(), front.scheme)
                && chosen.options.access == front.options.access
                && (self.keys.opts_in() || chosen.targeting == front.targeting);
            let fault = match &front.proxy {
                ProxySetting::Found(proxy) if agrees => {
                    for named in &served {
                        let claims = &mut self.request.claims;
                        if claims.iter().all(|claim| claim.entry.key.hostname() != Some(&named.hostname)) {
                            claims.push(front.claim(proxy, named, self.rules.carries()));
                        }
                    }
                    continue;
                }
                ProxySetting::Unusable(fault) => fault.clone(),
                _ => disagreement(chosen, front),
            };
            self.request.claims.clear();
            self.refuse(parent.field(), fault);
            return Some(chosen);
        }
        // Under auto-routes, names that are meant for another parent, such as a LAN Gateway, are normal.
        if self.keys.opts_in() || chosen.is_none() || parents.len() == self.route.parents.len() {
            for NamedHostname { hostname, field } in unattached {
                let message = format!("no listener of {} admits {hostname} from this route", first_front.object);
                let help = format!(
                    "check sectionName and port in {}, and the listener's hostname and allowedRoutes",
                    first_parent.field()
                );
                let fault =
                    Fault::new(Code::RouteNotAttached, message, help).about(&first_front.object).about(&hostname);
                let key = self.rules.carries().hostname_key(hostname, Path::default(), None);
                self.request.refuse_keys([key].into_iter(), &fault);
                self.request.report.add(field, fault);
            }
        }
        chosen
    }

    /// What the parent's listeners serve of the route's hostnames. Those that they take leave `unattached`.
    fn served_by(&self, parent: &Parent, unattached: &mut Vec<NamedHostname>) -> Vec<NamedHostname> {
        let lookup = &self.context.lookup;
        let listeners = lookup.gateway(&parent.gateway).map(|it| attach::listeners(self.route, parent, it, lookup));
        let mut served = Vec::new();
        for named in &self.hostnames {
            for hostname in listeners.iter().flatten().filter_map(|it| attach::served(&named.hostname, it)) {
                unattached.retain(|other| other.hostname != named.hostname);
                served.push(NamedHostname { hostname, field: named.field.clone() });
            }
        }
        served
    }

    fn claim_through_class(&mut self, class: Result<&Front, Fault>) {
        let names_own_proxy = self.keys.has(Key::GatewayService);
        let search = Search { gateway: None, tunnel: None };
        let own = names_own_proxy.then(|| {
            let own = front_with(&self.context.lookup, self.keys, self.rules, search, &mut self.request.report);
            let guard = class.iter().flat_map(|class| class.options.access.clone()).collect();
            Front { options: own.options.with(|options| options.access = guard), ..own }
        });
        let front = match own.as_ref().map_or(class, Ok) {
            Ok(front) => front,
            Err(fault) => return self.refuse(CLASS_FIELD, fault),
        };
        match &front.proxy {
            ProxySetting::Found(proxy) => {
                let claims = self.hostnames.iter().map(|named| front.claim(proxy, named, self.rules.carries()));
                self.request.claims.extend(claims);
            }
            // Its own key has the finding already.
            ProxySetting::Unusable(fault) if names_own_proxy => self.refuse_hostnames(fault),
            ProxySetting::Absent if names_own_proxy => {}
            ProxySetting::Unusable(fault) => self.refuse(CLASS_FIELD, fault.clone()),
            ProxySetting::Absent => {
                let id = front.object.id();
                self.refuse(CLASS_FIELD, no_proxy(&format!("IngressClass {id}"), "on it or on the Ingress").about(id));
            }
        }
    }

    fn refuse(&mut self, field: impl std::fmt::Display, fault: Fault) {
        self.refuse_hostnames(&fault);
        self.request.report.add(field, fault);
    }

    fn refuse_hostnames(&mut self, fault: &Fault) {
        let key =
            |named: &NamedHostname| self.rules.carries().hostname_key(named.hostname.clone(), Path::default(), None);
        self.request.refuse_keys(self.hostnames.iter().map(key), fault);
    }
}

fn front_of<'a>(context: &PlanContext<'a>, parent: &Parent, tunnel: Option<&Profile>) -> Option<Cow<'a, Front>> {
    let front = context.lookup.front(&parent.gateway.of_kind(Kind::Gateway))?;
    if tunnel.is_none() {
        return Some(Cow::Borrowed(front));
    }
    let gateway = context.lookup.gateway(&parent.gateway)?;
    let search = Search { gateway: Some(gateway), tunnel };
    Some(Cow::Owned(read_front(context, &gateway.meta, search, &mut Report::new(front.object.clone()))))
}

fn why_no_gateway(PlanContext { lookup, .. }: &PlanContext, route: &Route) -> (String, Fault) {
    let is_missing = |parent: &&Parent| lookup.front(&parent.gateway.of_kind(Kind::Gateway)).is_none();
    match (route.parents.iter().find(is_missing), route.parents.first()) {
        (Some(parent), _) => {
            let missing = parent.gateway.of_kind(Kind::Gateway);
            (parent.field(), not_found(Code::GatewayNotFound, "Gateway", &missing, lookup.neighbours(&missing)))
        }
        (None, Some(parent)) => {
            (parent.field(), no_proxy(&format!("Gateway {}", parent.gateway), "on it").about(&parent.gateway))
        }
        (None, None) => {
            let fault = Fault::new(Code::RouteNotAttached, "the route has no Gateway among its parents", "add one");
            ("spec.parentRefs".into(), fault)
        }
    }
}

fn class_of<'a>(PlanContext { lookup, .. }: &PlanContext<'a>, ingress: &Route) -> Result<&'a Front, Fault> {
    let class = |name: &str| NamespacedName::new("", name).of_kind(Kind::IngressClass);
    let newest_default = || {
        let classes = lookup.all_of(Kind::IngressClass);
        let defaults = classes.filter(|it| it.meta().foreign_key(names::DEFAULT_INGRESS_CLASS) == Some("true"));
        defaults.max_by_key(|class| &class.meta().created).map(Object::reference)
    };
    let Some(id) = ingress.ingress_class.as_deref().map(class).or_else(newest_default) else {
        let fault = no_proxy("the Ingress has no class, and", "on the Ingress, or name a class that has it");
        return Err(Fault { code: Code::GatewayNotFound, ..fault }.missing(class("<default>")));
    };
    lookup.front(&id).ok_or_else(|| not_found(Code::GatewayNotFound, "IngressClass", &id, lookup.neighbours(&id)))
}

fn no_proxy(subject: &str, place: &str) -> Fault {
    let help = format!("set {}{} {place}", names::PREFIX, Key::GatewayService.as_str());
    Fault::new(Code::GatewayUnusable, format!("{subject} names no proxy Service"), help)
}

/// Two parents must lead to one origin and, when the route inherits from them, to one tunnel.
fn disagreement(first: &Front, other: &Front) -> Fault {
    let message = format!("{} and {} lead to different origins or tunnels", first.object, other.object);
    Fault::new(Code::AmbiguousGateway, message, "attach the route to only one public Gateway")
        .about_all([&first.object, &other.object])
}
