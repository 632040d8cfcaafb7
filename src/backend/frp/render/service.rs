//! The Services of servers and visitors, and how one is changed without losing its addresses.

use k8s_openapi::{
    api::core::v1::{Service, ServicePort, ServiceSpec},
    apimachinery::pkg::util::intstr::IntOrString,
};

use crate::{
    api::{Protocol, Transport},
    backend::frp::api::{ServiceSettings, ServiceType, TrafficPolicy},
    render::{Owner, given},
    render::{noted_as_written, remove_written},
};

pub(super) fn port(transport: Transport, number: u16, target: u16) -> ServicePort {
    ServicePort {
        name: Some(format!("{}-{number}", Protocol::from(transport))),
        port: number.into(),
        protocol: Some(transport.as_str().into()),
        target_port: Some(IntOrString::Int(target.into())),
        ..ServicePort::default()
    }
}

pub(super) fn service(
    owner: &Owner,
    name: &str,
    settings: &ServiceSettings,
    usual: ServiceType,
    ports: Vec<ServicePort>,
) -> Service {
    let (mut metadata, kind) = (owner.metadata(name), settings.service_type.unwrap_or(usual));
    metadata.annotations = given(&noted_as_written(&settings.annotations));
    let policy = if settings.external_traffic_policy == TrafficPolicy::Local { "Local" } else { "Cluster" };
    let (word, is_balanced) = match kind {
        ServiceType::LoadBalancer => ("LoadBalancer", true),
        ServiceType::NodePort => ("NodePort", false),
        ServiceType::ClusterIp => ("ClusterIP", false),
    };
    let spec = ServiceSpec {
        type_: Some(word.into()),
        selector: Some(owner.selector()),
        ports: Some(ports),
        external_traffic_policy: (kind != ServiceType::ClusterIp).then(|| policy.into()),
        load_balancer_class: given(&settings.load_balancer_class).filter(|_| is_balanced),
        load_balancer_source_ranges: given(&settings.load_balancer_source_ranges).filter(|_| is_balanced),
        ..ServiceSpec::default()
    };
    Service { metadata, spec: Some(spec), status: None }
}

/// Keeps the cluster IP and the node ports, and a class that the cluster gave it.
pub fn update_service(live: &mut Service, desired: &mut Service) {
    live.metadata.annotations.iter_mut().for_each(remove_written);
    let (live, mut desired) = (live.spec.get_or_insert_default(), desired.spec.take().unwrap_or_default());
    let has_node_ports = desired.external_traffic_policy.is_some();
    for port in desired.ports.iter_mut().flatten().filter(|_| has_node_ports) {
        port.node_port = live.ports.iter().flatten().find(|old| old.name == port.name).and_then(|old| old.node_port);
    }
    if desired.load_balancer_class.is_some() || live.type_ != desired.type_ {
        live.load_balancer_class = desired.load_balancer_class;
    }
    (live.type_, live.selector, live.ports) = (desired.type_, desired.selector, desired.ports);
    live.external_traffic_policy = desired.external_traffic_policy;
    live.load_balancer_source_ranges = desired.load_balancer_source_ranges;
}
