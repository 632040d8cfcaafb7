//! The claims of a Service: from plain keys, from port-scoped keys, or from being our LoadBalancer.

use super::{
    Carrier, Carriers, Field, Key, Keys, Targeting,
    balancer::Balancer,
    check_duplicates,
    keys::{PortKeys, misplaced_switch},
    service_checks::{check_scoped_ports, check_source_ranges, check_udp_to_pods, plain_http, usual_scheme},
    service_options::{apply_options, check_restrictions, name_for_visitors},
    termination,
};
use crate::{
    api::{
        Protocol, Scheme, Service, ServicePort, Transport,
        names::{self, PREFIX},
    },
    finding::{Code, Fault, Report},
    model::{Claim, Entry, Hostname, Origin, Ports, RouteKey, value},
};

const HTTP_PORT: u16 = 80;
const HTTPS_PORT: u16 = 443;
const RANGE_SUFFIX: &str = "-range";

/// Keys that say where and whether to publish, and so never go unused on a Service that opts in.
const TARGETING: [Key; 4] = [Key::Tunnel, Key::TunnelKind, Key::TunnelRef, Key::AgentRef];

/// `carrier` is the Service's kind of tunnel.
pub fn service_claims(
    service: &Service,
    carriers: &Carriers,
    carrier: &dyn Carrier,
    report: &mut Report,
) -> (Vec<Claim>, Targeting) {
    let keys = Keys::read(&service.meta, carriers, carrier, report);
    let is_load_balancer = carriers.balancing(service).is_some();
    check_scoped_ports(service, &keys, report);
    if keys.tunnel != Some(false) {
        report.check("spec.loadBalancerClass", carriers.check_class(service, carrier.carries()));
    }
    let opts_in = if keys.has(Key::Tunnel) { keys.opts_in() } else { is_load_balancer };
    if !opts_in {
        keys.advise_opt_in(report);
        return Default::default();
    }
    match service.meta.misplaced(names::SWITCH).filter(|_| !keys.has(Key::Tunnel)).map(value::boolean) {
        Some(Ok(false)) => {
            report.add("metadata", misplaced_switch("the load balancer is left out"));
            return Default::default();
        }
        Some(Err(_)) => {
            let fault = misplaced_switch("the load balancer stays public");
            report.add("metadata", Fault { code: Code::IgnoredSetting, ..fault });
        }
        Some(Ok(true)) | None => {}
    }
    let mut reader =
        Reader { service, is_load_balancer, carrier, keys: &keys, report, claims: Vec::new(), used: Vec::new() };
    reader.read();
    for claim in &reader.claims {
        reader.report.check(&claim.field, carriers.check_route(carrier.carries(), &claim.entry.key));
    }
    (reader.claims, keys.targeting)
}

struct Reader<'a, 'r> {
    service: &'a Service,
    is_load_balancer: bool,
    carrier: &'a dyn Carrier,
    keys: &'a Keys<'a>,
    report: &'r mut Report,
    claims: Vec<Claim>,
    /// The keys that had an effect. The rest draw a warning.
    used: Vec<Field<'a>>,
}

impl<'a> Reader<'a, '_> {
    fn read(&mut self) {
        let by_plain_keys = self.reads_plain_keys();
        if let Some(target) = &self.service.spec.external_name
            && !(by_plain_keys && self.keys.origin.is_some())
        {
            self.report.check("spec.externalName", Origin::refuse_local(target));
        }
        if self.is_load_balancer {
            self.read_load_balancer();
        } else if by_plain_keys {
            self.read_plain_keys();
        } else {
            self.service.spec.ports.iter().for_each(|port| self.read_scoped_keys(port));
        }
        self.read_range();
        self.claims.sort_by_key(|claim| claim.entry.key.protocol());
        check_duplicates(&self.claims, self.carrier.carries(), self.report);
        if !self.report.is_invalid() && !self.claims.is_empty() {
            check_restrictions(&self.service.meta, &self.claims, self.keys, self.report);
        }
        if self.report.is_invalid() {
            return;
        }
        if self.claims.is_empty() && !self.is_load_balancer {
            let help = if self.carrier.carries().hostnames.is_none() {
                format!("add {PREFIX}protocol: tcp or {PREFIX}<port>.tcp: \"true\", or set {PREFIX}tunnel to \"false\"")
            } else if !by_plain_keys && (self.keys.has(Key::Hostname) || self.keys.has(Key::Protocol)) {
                format!(
                    "once one key has a port's name in front, all need it: write {PREFIX}<port>.hostname, .tcp or .udp"
                )
            } else {
                format!(
                    "add {PREFIX}hostname, or {PREFIX}<port>.tcp or .udp: \"true\", or set {PREFIX}tunnel to \"false\""
                )
            };
            let fault =
                Fault::new(Code::NothingToExpose, "the Service opts in, but publishes no hostname or port", help);
            return self.report.add(Key::Tunnel.field(), fault);
        }
        if self.carrier.carries().keeps_udp_addresses {
            check_udp_to_pods(self.service, &self.claims, self.report);
        }
        for field in
            self.keys.given.iter().filter(|field| !TARGETING.contains(&field.key) && !self.used.contains(field))
        {
            let message = match field.port {
                None if !by_plain_keys => "it has no effect on a Service that is published port by port",
                None => "it has no effect on what this Service publishes",
                Some(_) => "it has no effect on how, or whether, this port is published",
            };
            self.report
                .add(field, Fault::new(Code::IgnoredSetting, message, "remove it, or add the key that it goes with"));
        }
    }

    fn reads_plain_keys(&self) -> bool {
        self.keys.scoped.is_empty() && !self.is_load_balancer
    }

    fn read_plain_keys(&mut self) {
        let (transport, field) = match self.keys.transport {
            Some(transport) => (transport, Key::Protocol.field()),
            None if self.keys.has(Key::Hostname) && !self.keys.has(Key::Protocol) => {
                (Transport::Tcp, Key::Hostname.field())
            }
            None => return,
        };
        let port = self.service.spec.ports.iter().find(|port| port.is(transport));
        let origin = if self.keys.has(Key::Origin) {
            self.used.push(Key::Origin.field());
            self.keys.origin.clone().and_then(|origin| self.report.check(Key::Origin.field(), origin.require_port()))
        } else {
            let origin = port.ok_or_else(|| self.no_port_for(transport)).and_then(|port| self.origin_at(port));
            self.report.check(field, origin)
        };
        let port = port.filter(|_| !self.keys.has(Key::Origin));
        match (origin, self.keys.transport) {
            (Some(origin), None) => self.claim_hostnames(&self.keys.unscoped.hostnames, &origin, port, field),
            (Some(origin), Some(transport)) => {
                self.claim(Entry::new(RouteKey::Port(transport, self.service.meta.id.name.clone()), origin), field);
            }
            _ => {}
        }
    }

    fn read_scoped_keys(&mut self, port: &'a ServicePort) {
        let Some(keys) = self.keys.scoped.get(&*port.name) else { return };
        let field = |key| Field { port: Some(&*port.name), key };
        if !keys.hostnames.is_empty()
            && let Some(origin) = self.report.check(field(Key::Hostname), self.origin_at(port))
        {
            self.claim_hostnames(&keys.hostnames, &origin, Some(port), field(Key::Hostname));
        }
        for (key, transport, open) in [(Key::Tcp, Transport::Tcp, keys.tcp), (Key::Udp, Transport::Udp, keys.udp)] {
            self.used.push(field(key));
            if open == Some(false) {
                // Closing a port for a while should not make its other keys noisy.
                self.used.extend([Key::PublicPort, Key::ProxyProtocol, Key::IdleTimeout].map(field));
            }
            if open == Some(true)
                && !self.is_load_balancer
                && let Some(origin) = self.report.check(field(key), self.origin_at(port))
            {
                self.claim(Entry::new(RouteKey::Port(transport, (*port.name).into()), origin), field(key));
            }
        }
    }

    fn read_load_balancer(&mut self) {
        let spec = &self.service.spec;
        let balancer = self.carrier.carries().has_balancers().then(|| Balancer::read(self.service, self.report));
        if balancer.is_none() {
            check_source_ranges(self.service, self.report);
        }
        let is_plain = self.keys.scheme == Some(Scheme::Http) || termination::is_asked_for(self.keys);
        let web_port = if is_plain { HTTP_PORT } else { HTTPS_PORT };
        let is_web = |port: &ServicePort| port.port == web_port && port.is(Transport::Tcp);
        if let hostnames @ [_, ..] = &self.keys.unscoped.hostnames[..] {
            let port = spec.ports.iter().find(|port| is_web(port));
            let help = format!("add that port, or name another with {PREFIX}<port>.hostname");
            let message = || format!("a LoadBalancer's hostname goes to TCP port {web_port}, which it lacks");
            let missing = || Fault::new(Code::UnknownPort, message(), help);
            let origin = port.ok_or_else(missing).and_then(|port| self.origin_at(port));
            if let Some(origin) = self.report.check(Key::Hostname.field(), origin) {
                self.claim_hostnames(hostnames, &origin, port, Key::Hostname.field());
            }
        }
        for (index, port) in spec.ports.iter().enumerate() {
            self.read_scoped_keys(port);
            let keys = self.keys.scoped.get(&*port.name);
            let by_hostname =
                keys.is_some_and(|keys| !keys.hostnames.is_empty()) || is_web(port) && self.keys.has(Key::Hostname);
            let asked = keys.and_then(|keys| match port.transport() {
                Some(Transport::Udp) => keys.udp.or(keys.tcp),
                _ => keys.tcp.or(keys.udp),
            });
            let in_range = port.is(Transport::Udp)
                && self.keys.udp_range.is_some_and(|range| range.numbers().contains(&port.port));
            if asked.unwrap_or(!by_hostname && !in_range) {
                self.claim_balanced_port(port, balancer.as_ref(), format!("spec.ports[{index}]"));
            }
        }
    }

    fn claim_balanced_port(&mut self, port: &'a ServicePort, balancer: Option<&Balancer>, field: String) {
        let scope = Some(&*port.name).filter(|name| !name.is_empty());
        let left_out = |why: String, help: &str| {
            Fault::new(Code::PortLeftOut, format!("port {} is left out: {why}", port.port), help.to_owned())
                .about(port.port)
        };
        let Some(transport) = port.transport() else {
            return self.report.add(field, left_out("it is neither TCP nor UDP".into(), "publish it another way"));
        };
        let pin = self.setting(scope, Key::PublicPort, |keys| keys.public_port).unwrap_or(Ports::single(port.port));
        let pin = self.carrier.check_ports(pin).map(|()| pin);
        let pin = pin.map_err(|fault| {
            let pin_key = scope.map_or("public-port".into(), |name| format!("{name}.public-port"));
            left_out(fault.message, &format!("set {PREFIX}{pin_key}, or send port 443 by name with {PREFIX}hostname"))
        });
        let (Some(pin), Some(origin)) =
            (self.report.check(&field, pin), self.report.check(&field, self.origin_at(port)))
        else {
            return;
        };
        let name = scope.map_or_else(|| self.service.meta.id.name.clone(), Into::into);
        let mut entry = Entry { pin: Some(pin), ..Entry::new(RouteKey::Port(transport, name), origin) };
        if let Some(balancer) = balancer {
            self.report.check(&field, balancer.take(&mut entry, port));
        }
        self.push(entry, scope, field);
    }

    fn read_range(&mut self) {
        let Some(range) = self.keys.udp_range else { return };
        let Service { meta, spec, .. } = self.service;
        let named = self.keys.origin.as_ref().filter(|_| self.reads_plain_keys());
        let is_listed = |number| spec.ports.iter().any(|port| port.port == number && port.is(Transport::Udp));
        if named.is_some() {
            self.used.push(Key::Origin.field());
        } else if !spec.headless && spec.external_name.is_none() && !range.numbers().all(is_listed) {
            let fault = Fault::new(
                Code::RangeNotForwarded,
                format!("the Service does not list every UDP port of {range}, and its cluster IP drops the rest"),
                match self.carrier.carries().keeps_udp_addresses {
                    true => "add the rest to spec.ports",
                    false => "put the annotation on a headless Service (clusterIP: None)",
                },
            );
            self.report.add(Key::UdpRange.field(), fault.about(range));
        }
        for port in spec.ports.iter().filter(|port| range.numbers().contains(&port.port)) {
            if self.keys.scoped.get(&*port.name).is_some_and(|keys| keys.udp == Some(false)) {
                let message = format!("port {} is closed, but {PREFIX}udp-range {range} opens it", port.port);
                let fault = Fault::new(Code::InvalidValue, message, "narrow the range, or remove this key");
                self.report.add(Field { port: Some(&port.name), key: Key::Udp }, fault.about(port.port).about(range));
            }
        }
        let origin = named.map_or_else(|| Origin::of_service(&meta.id, None), Origin::without_port);
        let stem = self.carrier.carries().longest_name_bytes.saturating_sub(RANGE_SUFFIX.len()).min(meta.id.name.len());
        let name = format!("{:.stem$}{RANGE_SUFFIX}", meta.id.name);
        self.claim(
            Entry { pin: Some(range), ..Entry::new(RouteKey::Port(Transport::Udp, name.into()), origin) },
            Key::UdpRange.field(),
        );
    }

    fn claim_hostnames(
        &mut self,
        hostnames: &[Hostname],
        origin: &Origin,
        port: Option<&ServicePort>,
        field: Field<'a>,
    ) {
        if !termination::is_asked_for(self.keys) {
            return hostnames.iter().for_each(|hostname| self.claim_hostname(hostname, origin.clone(), port, field));
        }
        if usual_scheme(origin, port) == Scheme::Https {
            let message = format!("{origin} looks as if it speaks TLS, but is sent plain HTTP");
            let help = "send the hostname to a plain port, or remove tls-secret and cert-issuer";
            self.report.add(field, Fault::new(Code::TlsOrigin, message, help).about(origin));
        }
        self.used.extend([Key::DnsRecord, Key::TlsSecret, Key::CertIssuer].map(Key::field));
        for hostname in hostnames {
            let entry = termination::entry(&self.service.meta.id, self.keys, hostname, origin, port);
            self.claim(Entry { dns_record: self.keys.dns_record.unwrap_or(true), ..entry }, field);
        }
    }

    fn claim_hostname(&mut self, hostname: &Hostname, origin: Origin, port: Option<&ServicePort>, field: Field<'a>) {
        let key = self.carrier.carries().hostname_key(hostname.clone(), self.keys.path.clone(), self.keys.scheme);
        let is_news = matches!(key, RouteKey::Tls(_)) && !self.used.contains(&field);
        if let Some(fault) = plain_http(&origin, port).filter(|_| is_news) {
            self.report
                .add(field, self.carrier.carries().with_plain_http_fix(self.carrier.carries().with_tls_fix(fault)));
        }
        let tls_mode = self.keys.tls_mode.filter(|_| field.port.is_none());
        self.used.extend(tls_mode.map(|_| Key::EdgeTlsMode.field()));
        self.used.extend([Key::DnsRecord, Key::Path, Key::OriginScheme].map(Key::field));
        let dns_record = self.keys.dns_record.unwrap_or(true);
        let mut entry = Entry { tls_mode, dns_record, ..Entry::new(key, origin) };
        if self.carrier.carries().calls_origins() {
            entry.options = entry.options.with(|it| it.origin_call.scheme = usual_scheme(&entry.origin, port));
        }
        self.claim(entry, field);
    }

    fn claim(&mut self, mut entry: Entry, mut field: Field<'a>) {
        self.used.push(field);
        if entry.key.is_port() && entry.pin.is_none() {
            entry.pin = self.setting(field.port, Key::PublicPort, |keys| keys.public_port);
            field.key = if entry.pin.is_some() { Key::PublicPort } else { field.key };
            let own = entry.origin.port().filter(|_| self.carrier.carries().is_private());
            entry.pin = entry.pin.or(own.map(Ports::single));
        }
        self.push(entry, field.port, field.spelt());
    }

    fn push(&mut self, mut entry: Entry, scope: Option<&'a str>, field: String) {
        let scopes = [scope, None];
        if entry.key.protocol() == Protocol::Udp {
            entry.idle_timeout =
                scopes.iter().find_map(|scope| self.setting(*scope, Key::IdleTimeout, |keys| keys.idle_timeout));
        } else if entry.options.termination.is_none() {
            entry.proxy_protocol =
                scopes.iter().find_map(|scope| self.setting(*scope, Key::ProxyProtocol, |keys| keys.proxy_protocol));
        }
        apply_options(&mut entry, self.keys, self.carrier.carries(), &mut self.used);
        name_for_visitors(&mut entry, &self.service.meta.id, scope);
        let chose_origin = self.used.contains(&Key::Origin.field()) || self.service.leads_anywhere();
        let origin_author = chose_origin.then(|| self.service.meta.id.namespace.clone());
        let claim = Claim { entry, field, origin_author, gateway: None };
        self.carrier.check_claim(&claim, self.report);
        self.claims.push(claim);
    }

    fn setting<T>(&mut self, port: Option<&'a str>, key: Key, get: fn(&PortKeys) -> Option<T>) -> Option<T> {
        let value = get(port.map_or(Some(&self.keys.unscoped), |name| self.keys.scoped.get(name))?)?;
        self.used.push(Field { port, key });
        Some(value)
    }

    fn origin_at(&self, port: &ServicePort) -> Result<Origin, Fault> {
        let number = self.service.dial_port(port).ok_or_else(|| {
            Fault::new(
                Code::MissingOrigin,
                format!(
                    "the Service is headless, and port {} has a named targetPort, which DNS cannot resolve",
                    port.port
                ),
                match self.reads_plain_keys() {
                    true => format!("make the targetPort a number, or set {PREFIX}origin"),
                    false => "make the targetPort a number".into(),
                },
            )
            .about(port.port)
        })?;
        Ok(Origin::of_service(&self.service.meta.id, Some(number)))
    }

    fn no_port_for(&self, transport: Transport) -> Fault {
        let needed = transport.as_str();
        let code = if self.service.spec.ports.is_empty() { Code::MissingOrigin } else { Code::WrongProtocol };
        Fault::new(
            code,
            format!("the Service has no {needed} port"),
            format!("add one to spec.ports, or set {PREFIX}origin"),
        )
        .about(needed)
    }
}
