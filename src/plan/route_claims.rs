//! The claims of a route of any kind: its hostnames, with the origin of what stands in front of it.

use super::{
    Profile, Rules, attach,
    context::PlanContext,
    front::{Front, ProxySetting},
    isolation::{ProxyListeners, Wish},
    outcome::Request,
    port_route,
    proxy::{Search, front_with},
    route_fronts::{Parents, class_name, class_of, disagreement, front_of, no_proxy, not_attached, why_no_gateway},
};
use crate::{
    api::{Kind, Parent, Route, TunnelKind, names},
    finding::{Code, Fault},
    model::{Claim, Depth, Hostname, Path},
    source::{Key, Keys, NamedHostname, Targeting, misplaced_switch, route_hostnames},
};

const CLASS_FIELD: &str = "spec.ingressClassName";

/// Hostnames, each with what there is to say of it.
type Remarked = Vec<(NamedHostname, Option<Fault>)>;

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
        .filter(|(parent, front)| {
            // A ListenerSet may be another team's, whose routes the Gateway's owner has not looked at.
            has_switch
                || may_be_selected && parent.named.kind == Kind::Gateway && front.selects(&route.meta.id.namespace)
        })
        .collect();
    let class = (route.kind == Kind::Ingress && !route.meta.annotations.is_empty()).then(|| class_of(context, route));
    let first = parents.first().map(|(_, front)| *front).or(class.as_ref().and_then(|it| it.as_ref().ok().copied()));
    let inherited = first.map_or_else(|| kind_by_keys(context, route), |front| front.kind.as_ref().ok().copied());
    let rules = context.rules_for(&route.meta, inherited);
    let keys = context.keys(&route.meta, rules, &mut request.report);

    let is_unreadable =
        |parent: &Parent| context.lookup.missing_for(parent).is_some_and(|it| context.lookup.is_unreadable(&it));
    if keys.tunnel != Some(false) && route.parents.iter().any(is_unreadable) {
        request.waits_for_unreadable = true;
    } else if keys.opts_in() || may_be_selected && !parents.is_empty() {
        let mut reader = Reader { context, route, rules, keys: &keys, hostnames: Vec::new(), request };
        return (rules, reader.read(&parents, class));
    } else if !may_be_selected || route.parents.iter().all(|parent| context.lookup.missing_for(parent).is_none()) {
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
        if let Some(transport) = route.kind.transport() {
            let checked = self.check_kind(parents, None).and_then(|()| self.check_guards(parents, None));
            let asker = port_route::Asker { context: self.context, route, transport, keys, rules: self.rules };
            asker.request(parents, checked, self.request);
            return keys.targeting.clone();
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
        // With nothing in front of it, its kind is not known yet, and it is told what is missing.
        let is_known =
            !is_inherited || !parents.is_empty() || matches!(class, Some(Ok(_))) || self.keys.has(Key::GatewayService);
        let Some(named) = self.hostnames.first().filter(|_| is_known) else { return Ok(()) };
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
        let Some((first_parent, _)) = parents.first() else {
            let (field, fault) = why_no_gateway(self.context, self.route);
            self.refuse(field, fault);
            return None;
        };
        let mut chosen = None::<&Front>;
        let mut unattached: Vec<_> = self.hostnames.iter().map(|named| (named.clone(), None)).collect();
        let mut advice = Vec::new();
        for (parent, front) in parents {
            let served = self.served_by(parent, front, &mut unattached);
            if served.is_empty() {
                continue;
            }
            let chosen = *chosen.get_or_insert(front);
            let agrees = (chosen.origin(), chosen.scheme) == (front.origin(), front.scheme)
                && chosen.options.access == front.options.access
                && (self.keys.opts_in() || chosen.targeting == front.targeting);
            let fault = match &front.proxy {
                ProxySetting::Found(proxy) if agrees => {
                    for (named, warning) in served {
                        advice.push((named.clone(), warning));
                        let claims = &mut self.request.claims;
                        if claims.iter().all(|claim| claim.entry.key.hostname() != Some(&named.hostname)) {
                            claims.push(front.claim(proxy, &named, self.rules.carries()));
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
        // One parent that serves the name is enough.
        let is_served =
            |hostname: &Hostname| advice.iter().any(|(it, warning)| it.hostname == *hostname && warning.is_none());
        if let Some((named, Some(warning))) = advice.iter().find(|(named, _)| !is_served(&named.hostname)) {
            self.request.report.add(&named.field, warning.clone());
        }
        // Under auto-routes, names that are meant for another parent, such as a LAN Gateway, are normal.
        if self.keys.opts_in() || chosen.is_none() || parents.len() == self.route.parents.len() {
            for (NamedHostname { hostname, field }, refusal) in unattached {
                let unadmitted =
                    || not_attached(first_parent, &format_args!("{hostname} from this route")).about(&hostname);
                let fault = refusal.unwrap_or_else(unadmitted);
                let key = self.rules.carries().hostname_key(hostname, Path::default(), None);
                self.request.refuse_keys([key].into_iter(), &fault);
                self.request.report.add(field, fault);
            }
        }
        chosen
    }

    /// What the parent's listeners serve of the route's hostnames, each perhaps with a warning. Those that they take
    /// leave `unattached`, and those that belong to another listener are given the reason there.
    fn served_by(&self, parent: &Parent, front: &Front, unattached: &mut Remarked) -> Remarked {
        let (lookup, route) = (&self.context.lookup, self.route);
        let attached = attach::listeners(route, parent, lookup);
        let all = ProxyListeners::of(front, lookup);
        let depth = self.rules.carries().hostnames.map_or(Depth::Any, |it| it.wildcard);
        let mut served = Vec::new();
        for named in &self.hostnames {
            for hostname in attached.iter().filter_map(|it| attach::served(&named.hostname, it.listener)) {
                let mut through = attached.clone();
                through.retain(|it| attach::served(&hostname, it.listener).as_ref() == Some(&hostname));
                match all.judge(&Wish { route, hostname: &hostname, through: &through, depth }, lookup) {
                    Ok(warning) => {
                        unattached.retain(|(other, _)| other.hostname != named.hostname);
                        served.push((NamedHostname { hostname, field: named.field.clone() }, warning));
                    }
                    Err(fault) => {
                        let entry = unattached.iter_mut().find(|(other, _)| other.hostname == named.hostname);
                        entry.into_iter().for_each(|(_, refusal)| *refusal = Some(fault.clone()));
                    }
                }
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
                let gateway = class_name(&self.context.lookup, self.route);
                self.request.claims.extend(claims.map(|claim| Claim { gateway: gateway.clone(), ..claim }));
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
