//! The claim of a TCPRoute or UDPRoute: a public port that leads to its listener on the Gateway's proxy.

use super::{
    Rules,
    attach::{self, Declared},
    context::PlanContext,
    front::{Front, Proxy, ProxySetting},
    outcome::Request,
    route_fronts::{Parents, disagreement, not_attached, why_no_gateway},
};
use crate::{
    api::{Kind, Parent, Route, Transport},
    finding::{Code, Fault},
    model::{Claim, Ports, RouteKey, naming::shorten},
    source::{Key, Keys},
};

/// A fault with its field.
type Refusal = (String, Fault);

pub(super) struct Asker<'a> {
    pub context: &'a PlanContext<'a>,
    pub route: &'a Route,
    pub transport: Transport,
    pub keys: &'a Keys<'a>,
    pub rules: &'static dyn Rules,
}

impl Asker<'_> {
    /// `checked` is what the checks that all routes share have found.
    pub fn request(&self, parents: &Parents, checked: Result<(), Refusal>, request: &mut Request) {
        let name = shorten(&self.route.meta.id.name, self.rules.carries().longest_name_bytes);
        let key = RouteKey::Port(self.transport, name.into());
        request.is_source = true;
        match checked.and_then(|()| self.claim(parents, &key)) {
            Ok(claim) => {
                self.rules.check_claim(&claim, &mut request.report);
                request.claims.push(claim);
            }
            Err((field, fault)) => {
                request.refuse_keys([key].into_iter(), &fault);
                request.report.add(field, fault);
            }
        }
    }

    fn claim(&self, parents: &Parents, key: &RouteKey) -> Result<Claim, Refusal> {
        let (carries, settings) = (self.rules.carries(), &self.keys.unscoped);
        let (parent, front, Declared { listener, .. }) = self.only_listener(parents)?;
        self.context.backends.carriers.check_route(carries, key).map_err(|fault| {
            // Only a fault in the route itself may deny it.
            let code = if self.keys.has(Key::TunnelKind) { fault.code } else { Code::GatewayUnusable };
            (parent.field(), Fault { code, ..fault })
        })?;
        let proxy = match &front.proxy {
            ProxySetting::Found(proxy) => proxy,
            ProxySetting::Unusable(fault) => return Err((parent.field(), fault.clone())),
            ProxySetting::Absent => return Err(why_no_gateway(self.context, self.route)),
        };
        let proxy = Proxy { origin: proxy.origin.at_port(self.dial_port(proxy, listener.port)), ..proxy.clone() };
        let field = settings.public_port.map_or_else(|| parent.field(), |_| Key::PublicPort.field().spelt());
        let mut claim = front.claim_for(&proxy, key.clone(), &field, carries);
        let entry = &mut claim.entry;
        entry.options = entry.options.with(|options| {
            self.keys.lay_over(options, carries);
            options.dns_name.clone_from(&self.keys.options.dns_name);
        });
        let own = carries.is_private().then_some(Ports::single(listener.port));
        (entry.pin, entry.idle_timeout) = (settings.public_port.or(own), settings.idle_timeout);
        entry.proxy_protocol =
            settings.proxy_protocol.or(entry.proxy_protocol).filter(|_| self.route.kind == Kind::TcpRoute);
        Ok(claim)
    }

    /// One route has one public port, whose name must not change when a second listener comes.
    fn only_listener<'p>(&'p self, parents: &Parents<'p>) -> Result<(&'p Parent, &'p Front, Declared<'p>), Refusal> {
        let (first, _) = parents.first().ok_or_else(|| why_no_gateway(self.context, self.route))?;
        let mut attached = parents.iter().flat_map(|&(parent, front)| {
            attach::listeners(self.route, parent, &self.context.lookup).into_iter().map(move |it| (parent, front, it))
        });
        let unattached = || not_attached(first, &format_args!("this {}", self.route.kind));
        let chosen @ (_, front, own) = attached.next().ok_or_else(|| (first.field(), unattached()))?;
        let is_own = |it: &Declared| std::ptr::eq(it.listener, own.listener);
        match attached.find(|(_, other, it)| other.object != front.object || it.listener.port != own.listener.port) {
            None if attach::all_listeners(&front.object.id(), &self.context.lookup).iter().any(is_own) => Ok(chosen),
            // The port would lead to what the earlier listener serves.
            None => {
                let message = format!("{own} is in conflict with an earlier listener on port {}", own.listener.port);
                let fault = Fault::new(Code::RouteNotAttached, message, "give it a port of its own");
                Err((first.field(), fault.about(&own.listener.name).about(own.listener.port)))
            }
            Some((parent, other, _)) if other.object != front.object => {
                Err((parent.field(), disagreement(front, other)))
            }
            Some((parent, _, second)) => {
                let message = format!("the route attaches to both {own} and {second}, and can have one public port");
                let fault = Fault::new(Code::AmbiguousGateway, message, "name one with sectionName");
                Err((parent.field(), fault.about(&front.object).about_all([&own.listener.name, &second.listener.name])))
            }
        }
    }

    /// The listener's own number, unless the proxy Service is known to offer it under another.
    fn dial_port(&self, proxy: &Proxy, listener: u16) -> u16 {
        let service = proxy.origin.service().and_then(|id| self.context.lookup.service(&id));
        let offered = service.and_then(|service| {
            let ports = || service.spec.ports.iter().filter(|port| port.is(self.transport));
            service
                .dial_port(ports().find(|it| it.port == listener).or_else(|| ports().find(|it| it.targets(listener)))?)
        });
        offered.unwrap_or(listener)
    }
}
