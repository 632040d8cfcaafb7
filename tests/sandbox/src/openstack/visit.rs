//! Where a client's traffic would go. What is pending or in `ERROR` counts as working, which is the worse case.

use std::collections::BTreeSet;
use std::net::Ipv4Addr;

use ipnet::Ipv4Net;
use serde_json::Value;

use super::neutron::range_of;
use super::state::{State, items, text};

impl State {
    /// Each `node:port` that a client can reach at `address`, on a port written as `TCP/443`.
    pub fn visit(&self, client: &str, address: &str, port: &str) -> BTreeSet<String> {
        let client: Ipv4Addr = client.parse().expect(client);
        let floating = self.with("floatingips", "floating_ip_address", &address.into());
        let is_reached = |balancer: &&Value| {
            floating.iter().any(|it| !it["port_id"].is_null() && it["port_id"] == balancer["vip_port_id"])
                || balancer["vip_address"] == address && client.is_private()
        };
        let mut reached = BTreeSet::new();
        for balancer in self.all("loadbalancers").iter().filter(is_reached) {
            for listener in self.with("listeners", "_balancer", &balancer["id"]) {
                let (protocol, ranges) = (text(&listener["protocol"]), items(&listener["allowed_cidrs"]));
                let is_allowed = ranges.is_empty() || ranges.iter().any(|range| holds(range, client));
                if is_allowed && format!("{protocol}/{}", listener["protocol_port"]) == port {
                    let members = self.with("members", "_pool", &listener["default_pool_id"]);
                    let open = members.iter().filter(|member| self.lets_in(balancer, member, protocol, client));
                    reached.extend(open.map(|it| format!("{}:{}", text(&it["address"]), it["protocol_port"])));
                }
            }
        }
        reached
    }

    /// Only OVN keeps the client's address.
    fn lets_in(&self, balancer: &Value, member: &Value, protocol: &str, client: Ipv4Addr) -> bool {
        let neighbour = self.find("subnets", &member["subnet_id"]).and_then(|subnet| range_of(subnet).hosts().last());
        let (source, number) =
            (neighbour.filter(|_| balancer["provider"] != "ovn").unwrap_or(client), member["protocol_port"].as_u64());
        let admits = |rule: &Value| {
            (rule["direction"] == "ingress" && rule["ethertype"] == "IPv4" && rule["remote_group_id"].is_null())
                && (rule["protocol"].is_null() || text(&rule["protocol"]).eq_ignore_ascii_case(protocol))
                && (rule["port_range_min"].is_null()
                    || (rule["port_range_min"].as_u64()..=rule["port_range_max"].as_u64()).contains(&number))
                && (rule["remote_ip_prefix"].is_null() || holds(&rule["remote_ip_prefix"], source))
        };
        let mut ports = self.all("ports").iter().filter(|port| port["fixed_ips"][0]["ip_address"] == member["address"]);
        ports.any(|port| {
            let rules = |group| self.with("security-group-rules", "security_group_id", group);
            port["port_security_enabled"] == false
                || items(&port["security_groups"]).iter().flat_map(rules).any(|it| admits(&it))
        })
    }
}

fn holds(range: &Value, address: Ipv4Addr) -> bool {
    text(range).parse::<Ipv4Net>().is_ok_and(|range| range.contains(&address))
}
