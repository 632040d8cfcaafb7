//! The firewall rules that a Service needs, and those of others that would let in more.

use ipnet::{IpNet, Ipv4Net};

use super::{
    hosts::Host,
    site::{PRIVATE_RANGES, Site},
};
use crate::{
    api::{Balanced, Transport},
    backend::octavia::{
        api::Provider,
        client::{Door, Group, GroupRule, Opening},
    },
    finding::{Code, Fault},
};

pub fn needed(site: &Site, transport: Transport, port: &Balanced, is_private: bool) -> Vec<Opening> {
    let clients = match site.provider {
        // It connects from an address of its own beside the nodes.
        Provider::Amphora => vec![site.member_range],
        _ if !port.source_ranges.is_empty() => port.source_ranges.clone(),
        // A node may have a floating IP of its own.
        _ if is_private => PRIVATE_RANGES.into(),
        _ => vec![Ipv4Net::default()],
    };
    let traffic = clients.into_iter().map(|from| Opening { door: Door(transport, port.node_port), from });
    let probe =
        monitor_port(site, port).map(|port| Opening { door: Door(Transport::Tcp, port), from: site.member_range });
    traffic.chain(probe).filter(|opening| opening.door.1 != 0).collect()
}

/// Nothing where the node port itself is probed, or none is.
pub fn monitor_port(site: &Site, port: &Balanced) -> Option<u16> {
    Some(port.health_check_node_port).filter(|number| *number != 0 && port.node_local && site.provider != Provider::Ovn)
}

/// Nothing for a rule of a shape that we never make.
pub fn opening_of(rule: &GroupRule) -> Option<Opening> {
    let port = rule.port_range_min.filter(|first| rule.port_range_max == Some(*first))?;
    let transport = [Transport::Tcp, Transport::Udp].into_iter().find(|it| names(rule, *it))?;
    let is_plain = is_inbound(rule) && rule.remote_group_id.is_none() && rule.remote_address_group_id.is_none();
    is_plain.then(|| Opening { door: Door(transport, port), from: clients_of(rule) })
}

/// Where the nodes' firewall is all that filters: why it would not hold these ranges.
pub fn check_ranges(
    site: &Site,
    hosts: &[Host],
    groups: &[Group],
    node: Door,
    ranges: &[Ipv4Net],
) -> Result<(), Fault> {
    let fault = |why: String, help: &'static str| {
        Err(Fault::new(
            Code::RangesNotEnforced,
            format!("it is closed, since its source ranges would not hold: {why}"),
            help,
        ))
    };
    // The nodes' neighbours, by subnet or by group, reach their ports without any load balancer.
    let is_allowed = |clients: Ipv4Net| ranges.iter().chain([&site.member_range]).any(|range| range.contains(&clients));
    let is_wider =
        |rule: &&GroupRule| covers(rule, node) && rule.remote_group_id.is_none() && !is_allowed(clients_of(rule));
    for host @ Host { name, port, .. } in hosts {
        if !host.is_filtered() {
            return fault(format!("port security is off on node {name}"), "turn it on, or use provider amphora");
        }
        for id in &port.security_groups {
            let Some(group) = groups.iter().find(|group| group.id == *id) else {
                let help = "share it with the tunnel's project, or use provider amphora";
                return fault(format!("the rules of security group {id} on node {name} cannot be read"), help);
            };
            if let Some(rule) = group.security_group_rules.iter().find(is_wider) {
                let why =
                    format!("rule {} of security group {id} opens the nodes' {node} to {}", rule.id, clients_of(rule));
                return fault(why, "narrow or delete that rule, or use provider amphora");
            }
        }
    }
    Ok(())
}

fn covers(rule: &GroupRule, Door(transport, port): Door) -> bool {
    let takes_all = matches!(rule.protocol.as_deref(), None | Some("0" | "ip" | "any"));
    let ports = rule.port_range_min.unwrap_or(0)..=rule.port_range_max.unwrap_or(u16::MAX);
    is_inbound(rule) && (takes_all || names(rule, transport)) && ports.contains(&port)
}

fn is_inbound(rule: &GroupRule) -> bool {
    rule.direction == "ingress" && rule.ethertype == "IPv4"
}

fn names(rule: &GroupRule, transport: Transport) -> bool {
    let number = if transport == Transport::Tcp { "6" } else { "17" };
    rule.protocol.as_deref().is_some_and(|it| it.eq_ignore_ascii_case(transport.as_str()) || it == number)
}

/// Anyone, unless the rule tells otherwise in a way that can be read.
fn clients_of(rule: &GroupRule) -> Ipv4Net {
    match rule.remote_ip_prefix.as_deref().map(str::parse) {
        Some(Ok(IpNet::V4(range))) => range.trunc(),
        _ => Ipv4Net::default(),
    }
}
