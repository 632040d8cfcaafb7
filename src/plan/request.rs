//! What one object asks for, once the objects that it refers to have been looked up.

use super::{Outcome, Plan, TunnelPlan, agents::looks_generated, front::Front, table::refusal};
use crate::{
    api::{Agent, Gateway, Kind, Object, Protocol, RouteStatus, Tunnel},
    finding::{Code, Fault, Report},
    source::{
        Claim, Key, NamedHostname, RouteKey, Targeting, agent_claims, check_agent, is_gateway_copy, is_local_alias,
        opts_out, port_80, read_tunnel, service_claims,
    },
};

pub(super) struct Request {
    pub outcome: Outcome,
    pub targeting: Targeting,
    /// The claims that go on to the table.
    pub claims: Vec<Claim>,
    /// Those that do not, for the tunnel's status.
    pub refused: Vec<RouteStatus>,
    pub waits_for_unreadable: bool,
}

impl Request {
    pub fn report(&mut self) -> &mut Report {
        &mut self.outcome.report
    }

    pub fn refuse_all(&mut self, fault: &Fault) {
        let source = &self.outcome.report.object;
        self.refused
            .extend(self.claims.drain(..).map(|claim| refusal(&claim.entry.key, Some(&claim.entry), source, fault)));
    }

    pub fn refuse_hostnames(&mut self, hostnames: &[NamedHostname], fault: &Fault) {
        let key = |named: &NamedHostname| RouteKey::new(Protocol::Https, named.hostname.as_str());
        self.refused
            .extend(hostnames.iter().map(|named| refusal(&key(named), None, &self.outcome.report.object, fault)));
    }
}

impl Plan {
    pub(super) fn request(&self, object: &Object) -> Request {
        let request = self.request_for(object, None);
        if request.outcome.report.findings.iter().all(|finding| finding.code != Code::AmbiguousProxy) {
            return request;
        }
        // Anyone can copy a proxy's labels, and only a tunnel can say whose Services count.
        if !request.outcome.is_source {
            let tunnel = request.targeting.tunnel.clone().or(self.choose_tunnel(&object.meta().id.namespace, &[]).ok());
            return tunnel
                .and_then(|id| self.tunnels.get(&id))
                .map_or(request, |it| self.request_for(object, Some(it)));
        }
        // The origin may in turn decide which tunnel the source falls to, so each is tried.
        let tried = self.tunnels.iter().map(|(id, tunnel)| (id, self.request_for(object, Some(tunnel))));
        let mut granted = tried.filter(|(id, it)| it.outcome.tunnel.as_ref() == Some(id) && !it.claims.is_empty());
        match (granted.next(), granted.next()) {
            (Some((_, only)), None) => only,
            _ => request,
        }
    }

    /// With a tunnel, a proxy is sought only in the namespaces that may choose an origin on it.
    fn request_for(&self, object: &Object, tunnel: Option<&TunnelPlan>) -> Request {
        let mut request = Request {
            outcome: Outcome::new(object.reference()),
            targeting: Targeting::default(),
            claims: Vec::new(),
            refused: Vec::new(),
            waits_for_unreadable: false,
        };
        match object {
            Object::Service(service) if service.addresses_us() && !is_gateway_copy(service) => {
                (request.claims, request.targeting) = service_claims(service, request.report());
                request.outcome.is_source = service.is_our_load_balancer() || !request.claims.is_empty();
                self.refuse_local_alias(&mut request);
            }
            Object::Service(_) | Object::Namespace(_) => return request,
            Object::Gateway(gateway) => self.request_gateway(gateway, tunnel, &mut request),
            Object::Route(route) => self.request_route(route, tunnel, &mut request),
            Object::IngressClass(class) => {
                Front::read(&class.meta, None, self, None, request.report());
                return request;
            }
            Object::Tunnel(tunnel) => {
                self.check_tunnel(tunnel, request.report());
                return request;
            }
            Object::Agent(agent) if self.is_generated(agent) => {
                // Its lists are output; only its settings are anyone's to get wrong.
                check_agent(agent, request.report());
                return request;
            }
            Object::Agent(agent) => {
                request.claims = agent_claims(agent, request.report());
                request.targeting.tunnel = Some(agent.tunnel());
                request.outcome.is_source = true;
            }
        }
        let outcome = &mut request.outcome;
        outcome.is_source = (outcome.is_source || outcome.report.is_invalid())
            && (object.kind() == Kind::Agent || !opts_out(object.meta()));
        if outcome.is_source {
            self.target(object.meta(), &mut request);
        }
        if matches!(object, Object::Service(_) | Object::Agent(_)) {
            self.advise_port_80(object, &mut request);
        }
        request
    }

    /// A copy in a namespace that may run no agent is judged, and refused, like any other agent there.
    pub fn is_generated(&self, agent: &Agent) -> bool {
        looks_generated(agent) && self.tunnels.get(&agent.tunnel()).is_none_or(|tunnel| tunnel.role_of(agent).is_ok())
    }

    fn advise_port_80(&self, object: &Object, request: &mut Request) {
        let meta = object.meta();
        let found = request.claims.iter().filter(|claim| claim.entry.key.is_https()).find_map(|claim| {
            let origin = &claim.entry.origin;
            let service = match object {
                Object::Service(service) if claim.origin_author.is_none() => service,
                _ => match (object, origin.qualified(&meta.id.namespace).service()?) {
                    (Object::Service(service), id) if id == meta.id => service,
                    (_, id) => self.snapshot.services.get(&id)?,
                },
            };
            Some((&claim.field, port_80(origin, service)?))
        });
        if let Some((field, fault)) = found {
            request.outcome.report.add(field, fault);
        }
    }

    /// An origin that names an ExternalName Service is one more spelling of that Service's target.
    fn refuse_local_alias(&self, request: &mut Request) {
        let named = request.claims.iter().filter(|claim| claim.origin_author.is_some());
        let mut services = named.filter_map(|claim| self.snapshot.services.get(&claim.entry.origin.service()?));
        if let Some(alias) =
            services.find(|service| is_local_alias(service)).filter(|_| !request.outcome.report.is_invalid())
        {
            let message = format!("Service {} leads to a loopback or link-local address", alias.meta.id);
            let fault = Fault::new(Code::PolicyDenied, message, "name another origin");
            request.refuse_all(&fault);
            request.report().add(Key::Origin.field(), fault);
        }
    }

    fn check_tunnel(&self, tunnel: &Tunnel, report: &mut Report) {
        read_tunnel(tunnel, report);
        if self.settings.trusts(&tunnel.meta.id) || tunnel.spec_error.is_some() {
            return;
        }
        let denied = |what: &str, help| {
            Fault::new(Code::PolicyDenied, format!("only a tunnel in the operator's namespace may {what}"), help)
        };
        if tunnel.spec.api_key_secret().is_none() {
            report.add(
                "spec.apiKeySecretRef",
                denied("use the operator's API key", "name a Secret with a key of your own"),
            );
        }
        if !["", &tunnel.meta.id.namespace].contains(&tunnel.spec.dns.namespace.as_str()) {
            report.add("spec.dns.namespace", denied("write DNS records in another namespace", "remove the field"));
        }
    }

    fn request_gateway(&self, gateway: &Gateway, tunnel: Option<&TunnelPlan>, request: &mut Request) {
        let front = Front::read(&gateway.meta, Some(gateway), self, tunnel, request.report());
        request.outcome.is_source = !front.hostnames.is_empty();
        match (&front.proxy, request.outcome.report.first_invalid().map(|finding| finding.fault())) {
            (_, Some(fault)) => request.refuse_hostnames(&front.hostnames, &fault),
            (Some(Err(fault)), None) => request.refuse_hostnames(&front.hostnames, fault),
            (Some(Ok(proxy)), None) => {
                request.claims.extend(front.hostnames.iter().map(|named| front.claim(proxy, named)))
            }
            (None, None) => {}
        }
        request.claims.iter_mut().for_each(|claim| claim.entry.dns_record = front.dns_record.unwrap_or(true));
        request.targeting = front.targeting;
    }
}
