//! An FrpServer's own spec.

use std::net::IpAddr;

use super::checks;
use crate::{
    api::{NamespacedName, ObjectRef, Transport, names::PREFIX},
    backend::frp::api::{DASHBOARD_PORT, FrpServerSpec, ServiceSettings, ServiceType, dashboard_name, server_workload},
    finding::{Code, Fault, Report, quote},
    model::{Origin, PortList, Ports},
    plan::OwnPort,
    source::check_metadata,
    source::fields::{self, invalid, optional, secret_ref},
};

/// Each is a port of the Service, with a node port, and often a listener that a cloud charges for.
const MAX_PORTS: usize = 500;

/// For TCP and for UDP, without what cannot be read.
pub fn allowed_ports(server: ObjectRef, spec: &FrpServerSpec) -> [PortList; 2] {
    read_ports(spec, &mut Report::new(server))
}

fn read_ports(spec: &FrpServerSpec, report: &mut Report) -> [PortList; 2] {
    [("tcp", &spec.allowed_ports.tcp), ("udp", &spec.allowed_ports.udp)]
        .map(|(protocol, written)| checks::ports(report, format_args!("spec.allowedPorts.{protocol}"), written))
}

pub fn check(spec: &FrpServerSpec, report: &mut Report) {
    checks::own_name(report);
    check_ports(spec, report);
    optional(report, "spec.subdomainHost", &spec.subdomain_host, checks::zone);
    optional(report, "spec.publicAddress", &spec.public_address, fields::host);
    secret_ref(report, "spec.tokenSecretRef", spec.token_secret_ref.as_ref());
    secret_ref(report, "spec.tls.clientCASecretRef", spec.tls.client_ca_secret_ref.as_ref());
    optional(report, "spec.tls.secretName", &spec.tls.secret_name, fields::object_name);
    optional(report, "spec.tls.serverName", &spec.tls.server_name, fields::host);
    if spec.tls.secret_name.is_empty() != spec.tls.server_name.is_empty() {
        report.add(
            "spec.tls",
            invalid("a certificate and the name on it go together", "give both secretName and serverName"),
        );
    }
    check_service(&spec.service, "spec.service", report);
    spec.dashboard.iter().for_each(|dashboard| check_service(dashboard, "spec.dashboard", report));
    if has_public_dashboard(spec) {
        let message = "the dashboard is open outside the cluster, and its password travels with no TLS";
        report
            .add("spec.dashboard.type", Fault::new(Code::NoTls, message, "remove this, and use kubectl port-forward"));
    }
    fields::pods(report, "spec.workload", &spec.workload);
    if let Some(replicas) = spec.workload.replicas.filter(|replicas| *replicas > 1) {
        let message = format!("{replicas} frps pods would each know only some of the routes");
        report.add("spec.workload.replicas", invalid(message, "run one, and list several FrpServers in the tunnel"));
    }
}

fn has_public_dashboard(spec: &FrpServerSpec) -> bool {
    spec.dashboard.as_ref().and_then(|it| it.service_type).is_some_and(|it| it != ServiceType::ClusterIp)
}

/// Its other ports lead only to routes, which their own tunnels list.
pub fn public_ports(id: &NamespacedName, spec: &FrpServerSpec) -> Vec<OwnPort> {
    let is_public = spec.service.service_type != Some(ServiceType::ClusterIp);
    let logins = [
        (Transport::Tcp, Some(spec.port()), "logins"),
        (Transport::Udp, spec.kcp_port, "kcp logins"),
        (Transport::Udp, spec.quic_port, "quic logins"),
    ];
    let logins = logins.into_iter().filter(|_| is_public).map(|port| (port, server_workload(&id.name)));
    let dashboard = (Transport::Tcp, has_public_dashboard(spec).then_some(DASHBOARD_PORT), "dashboard");
    let ports =
        logins.chain([(dashboard, dashboard_name(&id.name))]).filter_map(|((transport, number, purpose), service)| {
            let origin = Origin::of_service(&NamespacedName::new(id.namespace.clone(), service), number);
            Some(OwnPort { transport, number: number?, purpose, origin })
        });
    ports.collect()
}

fn check_ports(spec: &FrpServerSpec, report: &mut Report) {
    let [tcp, udp] = read_ports(spec, report);
    let count = tcp.count() + udp.count();
    if count > MAX_PORTS {
        let message = format!("it allows {count} ports, and its Service must list each");
        let fault = Fault::new(Code::InvalidPort, message, format!("allow at most {MAX_PORTS}"));
        report.add("spec.allowedPorts", fault.about(count));
    }
    let dashboard = spec.dashboard.as_ref().map(|_| (Transport::Tcp, DASHBOARD_PORT, "dashboard"));
    let own: Vec<_> = spec.own_ports().chain(dashboard).collect();
    for (index, (transport, number, field)) in own.iter().enumerate() {
        let allowed = if *transport == Transport::Tcp { &tcp } else { &udp };
        let earlier = own[..index].iter().find(|other| (other.0, other.1) == (*transport, *number)).map(|it| it.2);
        if let Some(other) = earlier.or(allowed.covers(Ports::single(*number)).then_some("allowedPorts")) {
            let (message, help) =
                (format!("port {number} is used twice"), format!("change it here or in spec.{other}"));
            report.add(format_args!("spec.{field}"), Fault::new(Code::DuplicateEntry, message, help).about(number));
        }
    }
}

fn check_service(service: &ServiceSettings, at: &str, report: &mut Report) {
    check_metadata(&format!("{at}.annotations"), &service.annotations, report);
    // The operator's own writes pass no webhook, so nothing would warn of what they publish.
    let ours = service.annotations.keys().chain([&service.load_balancer_class]).find(|it| it.starts_with(PREFIX));
    if let Some(text) = ours {
        let message = format!("{} would publish a Service that the operator makes", quote(text));
        report.add(at, invalid(message, "publish the pod through a Service of your own").about(text));
    }
    for (index, range) in service.load_balancer_source_ranges.iter().enumerate() {
        let parts = range.trim().split_once('/');
        if parts.is_none_or(|(address, bits)| address.parse::<IpAddr>().is_err() || bits.parse::<u8>().is_err()) {
            let fault =
                invalid(format!("{} is not a range of addresses", quote(range)), "write one such as 203.0.113.0/24");
            report.add(format_args!("{at}.loadBalancerSourceRanges[{index}]"), fault.about(range));
        }
    }
}
