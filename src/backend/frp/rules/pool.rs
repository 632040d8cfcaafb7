//! A tunnel's servers as the plan sees them, and as frpc dials them.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::{checks, server_entry, server_spec::allowed_ports};
use crate::{
    api::{NamespacedName, ObjectRef, SecretKeyRef, Transport},
    backend::frp::api::{
        CA, ClientTls, FrpServerSpec, SERVER, ServerBody, ServerEntry, TOKEN, TunnelBody, Wire, connection_secret,
        plain_name, server_workload,
    },
    finding::{Code, Fault, Report},
    model::{Object, Pool, PortList, Server, Tunnel},
    plan::{Lookup, Settings, not_found},
    source::fields,
};

/// A server that is at fault or missing keeps its place, so that its routes do not move to another meanwhile.
pub fn read_pool(tunnel: &Tunnel, lookup: &Lookup, settings: &Settings, report: &mut Report) -> Pool {
    let body = tunnel.body::<TunnelBody>();
    if !settings.trusts(&tunnel.id()) {
        let message = "only a tunnel in the operator's namespace may name a server";
        report.add(
            "spec.servers",
            Fault::new(Code::PolicyDenied, message, "use that tunnel, by a rule in its spec.policy"),
        );
        return Pool::default();
    }
    if tunnel.spec_error.is_some() {
        let known = body.status.servers.iter();
        return Pool(known.map(|it| Server::open(&it.name, format!("{}/{}", tunnel.id(), it.name).into())).collect());
    }
    if body.spec.servers.is_empty() {
        report.add("spec.servers", fields::invalid("the tunnel has no server", "list one"));
    }
    let mut pool = Pool::default();
    for (index, entry) in body.spec.servers.iter().enumerate() {
        let at = format!("spec.servers[{index}]");
        server_entry::check(entry, &at, report);
        let server = read_server(entry, &at, lookup, report);
        match pool.0.iter().find(|other| other.name == server.name || other.identity == server.identity) {
            Some(other) => {
                let message = format!("it repeats the name or the address of server {}", other.name);
                report.add(at, Fault::new(Code::DuplicateEntry, message, "remove one").about(&other.name));
            }
            None => pool.0.push(server),
        }
    }
    pool
}

fn read_server(entry: &ServerEntry, at: &str, lookup: &Lookup, report: &mut Report) -> Server {
    let open = Server::open(&entry.name, entry.identity(&report.object.namespace).into());
    let Some(reference) = reference(entry, &report.object.namespace) else {
        return external(entry, listed(&entry.allowed_ports, at, report), open);
    };
    let Some(Object::Companion(server)) = lookup.object(&reference) else {
        let fault = not_found(Code::ServerNotFound, "FrpServer", &reference, lookup.neighbours(&reference));
        report.add(format_args!("{at}.serverRef"), fault);
        return open;
    };
    let spec = &server.body::<ServerBody>().spec;
    if login_port(spec, entry.protocol).is_none() {
        let message = format!("FrpServer {} takes no login over this protocol", server.meta.id);
        let fault = Fault::new(Code::NotAllowed, message, "give it a kcpPort or a quicPort, or use tcp or websocket");
        report.add(format_args!("{at}.protocol"), fault.about(&server.meta.id));
    }
    if spec.tls.client_ca_secret_ref.is_some() && entry.tls.client_certificate_secret.is_empty() {
        let message = format!("FrpServer {} takes no login without a client certificate", server.meta.id);
        let fault = Fault::new(Code::NotAllowed, message, "set tls.clientCertificateSecret");
        report.add(format_args!("{at}.tls"), fault.about(&server.meta.id));
    }
    let [tcp, udp] = allowed_ports(reference, spec);
    let flat_zone = plain_name(&spec.subdomain_host);
    Server {
        tcp,
        udp,
        takes_tls: spec.https_port.is_some(),
        takes_http: spec.http_port.is_some(),
        has_http_port: spec.http_port.is_some(),
        flat_zone,
        ..open
    }
}

fn listed(written: &[IntOrString], at: &str, report: &mut Report) -> PortList {
    if written.is_empty() { PortList::any() } else { checks::ports(report, format_args!("{at}.allowedPorts"), written) }
}

fn external(entry: &ServerEntry, allowed: PortList, open: Server) -> Server {
    let is_udp = matches!(entry.protocol, Wire::Kcp | Wire::Quic);
    let login = (if is_udp { Transport::Udp } else { Transport::Tcp }, Some(entry.port()), "logins");
    let own = [login, (Transport::Tcp, entry.http_port, "hostnames"), (Transport::Tcp, entry.https_port, "hostnames")];
    Server {
        tcp: allowed.clone(),
        udp: allowed,
        own_ports: own.into_iter().filter_map(|(transport, port, purpose)| Some((transport, port?, purpose))).collect(),
        takes_tls: entry.https_port != Some(0),
        takes_http: entry.http_port != Some(0),
        has_http_port: entry.http_port.is_some_and(|port| port != 0),
        flat_zone: plain_name(&entry.subdomain_host),
        ..open
    }
}

fn reference(entry: &ServerEntry, namespace: &str) -> Option<ObjectRef> {
    Some(NamespacedName::new(namespace, entry.server_ref.as_ref()?.name.as_str()).of_kind(SERVER))
}

fn login_port(server: &FrpServerSpec, wire: Wire) -> Option<u16> {
    match wire {
        Wire::Tcp | Wire::Websocket => Some(server.port()),
        Wire::Kcp => server.kcp_port,
        Wire::Quic => server.quic_port,
        Wire::Wss => None,
    }
}

/// The entry with all that its FrpServer settles, and with its public address if that is known.
pub fn resolve(entry: &ServerEntry, namespace: &str, lookup: &Lookup) -> ServerEntry {
    let public = |fallback: &str| {
        let given = Some(entry.public_address.as_str()).filter(|given| !given.is_empty());
        plain_name(given.unwrap_or(fallback))
    };
    let Some(Object::Companion(server)) = reference(entry, namespace).and_then(|it| lookup.object(&it)) else {
        return ServerEntry { public_address: public(&entry.host), ..entry.clone() };
    };
    let (body, name) = (server.body::<ServerBody>(), &server.meta.id.name);
    let secret = |key: &str| Some(SecretKeyRef { name: connection_secret(name), key: key.into() });
    ServerEntry {
        host: format!("{}.{namespace}.svc", server_workload(name)),
        port: login_port(&body.spec, entry.protocol),
        public_address: public(&body.status.address),
        subdomain_host: body.spec.subdomain_host.clone(),
        token_secret_ref: secret(TOKEN),
        tls: ClientTls { ca_secret_ref: secret(CA), server_name: body.spec.server_name().into(), ..entry.tls.clone() },
        ..entry.clone()
    }
}
