//! Which of a network's ports are the nodes'.

use std::net::IpAddr;

use super::nodes::Machine;
use crate::backend::octavia::client::{Id, NetworkPort};

/// How the owners of routers' and load balancers' ports begin.
const NO_SERVERS: [&str; 3] = ["network:", "Octavia", "ovn-"];

/// A node, with its port on the members' subnet.
pub struct Host {
    pub name: String,
    pub address: IpAddr,
    pub is_ready: bool,
    pub port: NetworkPort,
}

impl Host {
    /// Without port security no group applies, and everything gets in.
    pub fn is_filtered(&self) -> bool {
        self.port.port_security_enabled != Some(false)
    }
}

/// Takes the nodes' ports out of `ports`. Also gives the names of the nodes that have none.
pub fn find(mut machines: Vec<Machine>, ports: &mut Vec<NetworkPort>, subnet: &Id) -> (Vec<Host>, Vec<String>) {
    let (mut hosts, mut missing) = (Vec::new(), Vec::new());
    // A node that has gone may still be listed, with the address of its successor.
    machines.sort_by_key(|machine| !machine.is_ready);
    for Machine { name, server, addresses, is_ready } in machines {
        let on_subnet = ports.iter().enumerate().flat_map(|(index, port)| {
            let own = port.fixed_ips.iter().filter(|fixed| fixed.subnet_id == *subnet);
            own.map(move |fixed| (index, port, fixed.ip_address))
        });
        let own = on_subnet.filter(|(_, port, address)| match &server {
            Some(server) => port.device_id == *server,
            None => addresses.contains(address) && !NO_SERVERS.iter().any(|it| port.device_owner.starts_with(it)),
        });
        match own.min_by_key(|(.., address)| (!addresses.contains(address), *address)) {
            Some((index, _, address)) => hosts.push(Host { name, address, is_ready, port: ports.swap_remove(index) }),
            None => missing.push(name),
        }
    }
    hosts.sort_by_key(|host| host.address);
    (hosts, missing)
}
