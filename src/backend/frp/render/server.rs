//! frps's configuration, and the objects of an FrpServer.

use k8s_openapi::{
    api::{
        apps::v1::DeploymentStrategy,
        core::v1::{Container, PodSecurityContext, PodSpec, Probe, Sysctl, TCPSocketAction},
    },
    apimachinery::pkg::util::intstr::IntOrString,
};
use kube::api::ObjectMeta;
use serde::Serialize;

use super::{
    login::{Auth, Log, TlsFiles},
    service::{port, service},
    text::to_text,
    workload::{Objects, mounted},
};
use crate::{
    api::{Transport, names::CONFIG_HASH},
    backend::frp::{
        api::{
            CA, CERTIFICATE, DASHBOARD_PORT, FrpServerSpec, PRIVATE_KEY, ServiceType, TOKEN, connection_secret,
            dashboard_name, plain_name,
        },
        rules::allowed_ports,
    },
    model::PortList,
    model::naming::sha256_hex,
    render::restricted_pod,
    render::{Files, Owner},
};

pub const CLIENT_CA: &str = "client-ca.crt";
pub const DASHBOARD_PASSWORD: &str = "password";
const DASHBOARD_USER: &str = "admin";
/// Go listens on IPv6 too with this.
pub(super) const EVERY_ADDRESS: &str = "0.0.0.0";

/// A port of 0 is off.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Config<'a> {
    bind_addr: &'a str,
    bind_port: u16,
    kcp_bind_port: u16,
    quic_bind_port: u16,
    #[serde(rename = "vhostHTTPPort")]
    http_port: u16,
    #[serde(rename = "vhostHTTPSPort")]
    https_port: u16,
    sub_domain_host: String,
    max_ports_per_client: u16,
    allow_ports: Vec<Range>,
    auth: Auth,
    transport: Listening,
    web_server: Dashboard<'a>,
    enable_prometheus: bool,
    log: Log,
}

#[derive(Serialize)]
struct Range {
    start: u16,
    end: u16,
}

#[derive(Serialize)]
struct Listening {
    tls: Tls,
}

#[derive(Serialize)]
struct Tls {
    force: bool,
    #[serde(flatten)]
    files: TlsFiles,
}

#[derive(Serialize)]
struct Dashboard<'a> {
    addr: &'a str,
    port: u16,
    user: &'a str,
    password: &'a str,
}

/// `values` has the token, the certificate with its key and CA, the dashboard's password, and perhaps the clients' CA.
pub fn server_objects(owner: &Owner, spec: &FrpServerSpec, values: &Files) -> Objects {
    let name = &owner.meta.id.name;
    let [tcp, udp] = allowed_ports(owner.meta.id.of_kind(owner.kind), spec);
    let mut files = values.clone();
    files.set("frps.json", to_text(&config(spec, [&tcp, &udp], values)));
    files.set("username", DASHBOARD_USER);
    let mut connection = values.only(&[TOKEN, CA]);
    connection.set("serverName", spec.server_name());

    let allowed = tcp.numbers().map(|it| (Transport::Tcp, it)).chain(udp.numbers().map(|it| (Transport::Udp, it)));
    let ports = spec.own_ports().map(|(transport, number, _)| (transport, number)).chain(allowed);
    let ports = ports.map(|(transport, number)| port(transport, number, number)).collect();
    let public = service(owner, &owner.workload, &spec.service, ServiceType::LoadBalancer, ports);
    let dashboard = spec.dashboard.as_ref().map(|settings| {
        let ports = vec![port(Transport::Tcp, DASHBOARD_PORT, DASHBOARD_PORT)];
        service(owner, &dashboard_name(name), settings, ServiceType::ClusterIp, ports)
    });

    let listening = TCPSocketAction { port: IntOrString::Int(spec.port().into()), host: None };
    let container = Container {
        command: Some(vec!["frps".into(), "-c".into(), mounted("frps.json")]),
        readiness_probe: Some(Probe { tcp_socket: Some(listening), period_seconds: Some(3), ..Probe::default() }),
        ..Container::default()
    };
    // It lets a user other than root listen on 80 and 443, and the restricted Pod Security level allows it.
    let low_ports = Sysctl { name: "net.ipv4.ip_unprivileged_port_start".into(), value: "0".into() };
    let security_context = Some(PodSecurityContext { sysctls: Some(vec![low_ports]), ..restricted_pod() });
    let annotations = Some([(CONFIG_HASH.into(), sha256_hex(&to_text(&files.0)))].into());
    let (pod, marks) =
        (PodSpec { security_context, ..PodSpec::default() }, ObjectMeta { annotations, ..ObjectMeta::default() });
    let mut deployment = owner.deployment(&spec.workload, container, pod, marks);
    // Two pods behind one Service would each know only some of the routes.
    deployment.spec.get_or_insert_default().strategy =
        Some(DeploymentStrategy { type_: Some("Recreate".into()), rolling_update: None });
    Objects {
        secrets: vec![owner.secret(&owner.workload, files), owner.secret(&connection_secret(name), connection)],
        services: std::iter::once(public).chain(dashboard).collect(),
        deployment,
    }
}

fn config<'a>(spec: &FrpServerSpec, allowed: [&PortList; 2], values: &'a Files) -> Config<'a> {
    // frps has one list for both protocols, and takes an empty one for every port. Its own is one that no route can get.
    let mut allowed: PortList = allowed.into_iter().flat_map(PortList::ranges).cloned().collect();
    if allowed.count() == 0 {
        allowed = PortList::from_iter([spec.port()..=spec.port()]);
    }
    let files = TlsFiles {
        cert_file: mounted(CERTIFICATE),
        key_file: mounted(PRIVATE_KEY),
        trusted_ca_file: spec.tls.client_ca_secret_ref.as_ref().map(|_| mounted(CLIENT_CA)).unwrap_or_default(),
        server_name: String::new(),
    };
    let port = spec.dashboard.as_ref().map_or(0, |_| DASHBOARD_PORT);
    Config {
        bind_addr: EVERY_ADDRESS,
        bind_port: spec.port(),
        kcp_bind_port: spec.kcp_port.unwrap_or_default(),
        quic_bind_port: spec.quic_port.unwrap_or_default(),
        http_port: spec.http_port.unwrap_or_default(),
        https_port: spec.https_port.unwrap_or_default(),
        sub_domain_host: plain_name(&spec.subdomain_host),
        max_ports_per_client: spec.max_ports_per_client.unwrap_or_default(),
        allow_ports: allowed.ranges().iter().map(|range| Range { start: *range.start(), end: *range.end() }).collect(),
        auth: Auth::token(),
        transport: Listening { tls: Tls { force: true, files } },
        web_server: Dashboard {
            addr: EVERY_ADDRESS,
            port,
            user: DASHBOARD_USER,
            password: values.get(DASHBOARD_PASSWORD),
        },
        enable_prometheus: spec.dashboard.is_some(),
        log: Log::at(spec.workload.log_level),
    }
}
