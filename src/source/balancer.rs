//! What a Service asks of a load balancer of its own.

use ipnet::{IpNet, Ipv4Net};

use super::{fields::invalid, service_checks::source_ranges};
use crate::{
    api::{Balanced, Service, ServicePort, names::INTERNAL_BALANCER},
    finding::{Code, Fault, Report, quote},
    model::{Entry, RouteKey, value},
};

/// Each is a firewall rule for each port, and is stored with each in the tunnel's status.
const MAX_RANGES: usize = 64;

pub(super) struct Balancer<'a> {
    service: &'a Service,
    ranges: Vec<Ipv4Net>,
    is_internal: bool,
}

impl<'a> Balancer<'a> {
    pub fn read(service: &'a Service, report: &mut Report) -> Balancer<'a> {
        let (field, written) = source_ranges(service);
        let ranges = report.check(field, parse_ranges(&written)).unwrap_or_default();
        let internal = service.meta.foreign_key(INTERNAL_BALANCER).map(value::boolean).transpose();
        let is_internal = report.check(format_args!("metadata.annotations[{INTERNAL_BALANCER}]"), internal).flatten();
        if service.spec.asks_for_address {
            let help = "remove it, and read the address from status.loadBalancer";
            report.add("spec.loadBalancerIP", Fault::new(Code::IgnoredSetting, "the cloud picks the address", help));
        }
        Balancer { service, ranges, is_internal: is_internal == Some(true) }
    }

    /// Makes the entry one of this balancer's ports.
    pub fn take(&self, entry: &mut Entry, port: &ServicePort) -> Result<(), Fault> {
        let Service { meta, spec, .. } = self.service;
        // Many Services have a port of one name, and none of them is the first.
        entry.key = RouteKey::Port(entry.key.transport(), format!("{}/{}", meta.id, entry.key.name()).into());
        entry.options = entry.options.with(|options| {
            options.private_network = self.is_internal;
            options.balanced = Some(Balanced {
                node_port: port.node_port,
                node_local: spec.is_node_local,
                health_check_node_port: spec.health_check_node_port,
                source_ranges: self.ranges.clone(),
            });
        });
        if port.node_port == 0 && spec.allocates_node_ports == Some(false) {
            let message = format!("port {} gets no node port, and that is all the load balancer can reach", port.port);
            let help = "remove spec.allocateLoadBalancerNodePorts, or give the port a nodePort";
            return Err(Fault::new(Code::MissingOrigin, message, help).about(port.port));
        }
        Ok(())
    }
}

/// Sorted, and empty when anyone may connect. An IPv6 range matches no client of an IPv4 address.
fn parse_ranges(written: &[&str]) -> Result<Vec<Ipv4Net>, Fault> {
    let mut ranges = Vec::new();
    for text in written {
        let help = "write an address and a prefix length, such as 203.0.113.7/32";
        let refuse = |_| invalid(format!("{} is not a range of addresses", quote(text)), help).about(text);
        if let IpNet::V4(range) = value::substituted(text)?.parse().map_err(refuse)? {
            ranges.push(range.trunc());
        }
    }
    ranges.sort();
    ranges.dedup();
    match ranges.len() {
        _ if ranges.contains(&Ipv4Net::default()) => Ok(Vec::new()),
        0 if !written.is_empty() => {
            Err(invalid("all ranges are IPv6, and the load balancer has only an IPv4 address", "add an IPv4 range"))
        }
        0..=MAX_RANGES => Ok(ranges),
        count => Err(invalid(format!("{count} ranges are over the limit of {MAX_RANGES}"), "merge some of them")),
    }
}
