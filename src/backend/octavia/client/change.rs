//! Each write that we make, and its request.

use std::{fmt, net::IpAddr};

use ipnet::Ipv4Net;
use reqwest::Method;
use serde_json::{Value, json};

use super::{
    Api, Collection, FloatingIp, Group, GroupRule, Id, LoadBalancer, Monitor, NetworkPort, NodePool, PortListener,
    Resource,
};
use crate::{
    api::{Protocol, Transport},
    backend::octavia::api::Algorithm,
};

/// A protocol and a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Door(pub Transport, pub u16);

/// One firewall rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Opening {
    pub door: Door,
    pub from: Ipv4Net,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub name: String,
    pub address: IpAddr,
    pub port: u16,
    pub monitor_port: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Probe {
    /// Of the node port itself.
    Connect,
    /// Of the port on which a node tells whether it has a pod.
    Http,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    CreateBalancer {
        name: String,
        subnet: Id,
        provider: String,
    },
    /// With all that is in it.
    DeleteBalancer(Id),
    CreateListener {
        balancer: Id,
        name: String,
        door: Door,
        ranges: Vec<Ipv4Net>,
    },
    SetRanges {
        listener: Id,
        ranges: Vec<Ipv4Net>,
    },
    DeleteListener(Id),
    CreatePool {
        listener: Id,
        name: String,
        transport: Transport,
        algorithm: Algorithm,
    },
    SetAlgorithm {
        pool: Id,
        algorithm: Algorithm,
    },
    SetMembers {
        pool: Id,
        subnet: Id,
        members: Vec<Member>,
    },
    DeletePool(Id),
    CreateMonitor {
        pool: Id,
        name: String,
        probe: Probe,
    },
    DeleteMonitor(Id),
    CreateAddress {
        name: String,
        network: Id,
        port: Id,
    },
    MoveAddress {
        address: Id,
        port: Id,
    },
    DeleteAddress(Id),
    CreateGroup {
        name: String,
    },
    DeleteGroup(Id),
    CreateRule {
        group: Id,
        name: String,
        opening: Opening,
    },
    DeleteRule(Id),
    /// Only over this revision of the port, since it replaces the whole list.
    SetGroups {
        port: Id,
        revision: u64,
        groups: Vec<Id>,
    },
}

pub(super) struct Call {
    pub api: Api,
    pub method: Method,
    pub path: String,
    pub query: Vec<(&'static str, String)>,
    pub body: Option<Value>,
    pub revision: Option<u64>,
}

impl Call {
    pub fn get(api: Api, path: String) -> Call {
        Call { api, method: Method::GET, path, query: Vec::new(), body: None, revision: None }
    }

    fn create(Collection { api, path, singular, .. }: Collection, fields: Value) -> Call {
        Call { method: Method::POST, body: Some(json!({singular: fields})), ..Call::get(api, path.into()) }
    }

    fn update(collection: Collection, id: &Id, fields: Value) -> Call {
        Call { method: Method::PUT, path: format!("{}/{id}", collection.path), ..Call::create(collection, fields) }
    }

    fn delete(Collection { api, path, .. }: Collection, id: &Id) -> Call {
        Call { method: Method::DELETE, ..Call::get(api, format!("{path}/{id}")) }
    }
}

impl Change {
    /// For the metrics and for messages.
    pub fn operation(&self) -> &'static str {
        match self {
            Change::CreateBalancer { .. } => "create_load_balancer",
            Change::DeleteBalancer(_) => "delete_load_balancer",
            Change::CreateListener { .. } => "create_listener",
            Change::SetRanges { .. } => "set_source_ranges",
            Change::DeleteListener(_) => "delete_listener",
            Change::CreatePool { .. } => "create_pool",
            Change::SetAlgorithm { .. } => "set_algorithm",
            Change::SetMembers { .. } => "set_members",
            Change::DeletePool(_) => "delete_pool",
            Change::CreateMonitor { .. } => "create_health_monitor",
            Change::DeleteMonitor(_) => "delete_health_monitor",
            Change::CreateAddress { .. } => "create_floating_ip",
            Change::MoveAddress { .. } => "move_floating_ip",
            Change::DeleteAddress(_) => "delete_floating_ip",
            Change::CreateGroup { .. } => "create_security_group",
            Change::DeleteGroup(_) => "delete_security_group",
            Change::CreateRule { .. } => "create_security_group_rule",
            Change::DeleteRule(_) => "delete_security_group_rule",
            Change::SetGroups { .. } => "set_security_groups",
        }
    }

    pub fn api(&self) -> Api {
        use Change::*;
        match self {
            CreateBalancer { .. } | DeleteBalancer(_) => Api::Octavia,
            CreateListener { .. } | SetRanges { .. } | DeleteListener(_) => Api::Octavia,
            CreatePool { .. } | SetAlgorithm { .. } | SetMembers { .. } | DeletePool(_) => Api::Octavia,
            CreateMonitor { .. } | DeleteMonitor(_) => Api::Octavia,
            CreateAddress { .. } | MoveAddress { .. } | DeleteAddress(_) => Api::Neutron,
            CreateGroup { .. } | DeleteGroup(_) | CreateRule { .. } | DeleteRule(_) | SetGroups { .. } => Api::Neutron,
        }
    }

    pub fn is_deletion(&self) -> bool {
        self.operation().starts_with("delete_")
    }

    pub(super) fn call(&self) -> Call {
        match self {
            Change::CreateBalancer { name, subnet, provider } => {
                Call::create(LoadBalancer::IN, json!({"name": name, "vip_subnet_id": subnet, "provider": provider}))
            }
            Change::DeleteBalancer(id) => {
                Call { query: vec![("cascade", "true".into())], ..Call::delete(LoadBalancer::IN, id) }
            }
            Change::CreateListener { balancer, name, door: Door(transport, port), ranges } => {
                let mut fields = json!({"name": name, "loadbalancer_id": balancer, "protocol": transport.as_str(), "protocol_port": port});
                // Older releases of Octavia do not know the field.
                if !ranges.is_empty() {
                    fields["allowed_cidrs"] = json!(ranges);
                }
                Call::create(PortListener::IN, fields)
            }
            Change::SetRanges { listener, ranges } => {
                Call::update(PortListener::IN, listener, json!({"allowed_cidrs": ranges}))
            }
            Change::DeleteListener(id) => Call::delete(PortListener::IN, id),
            Change::CreatePool { listener, name, transport, algorithm } => Call::create(
                NodePool::IN,
                json!({"name": name, "listener_id": listener, "protocol": transport.as_str(), "lb_algorithm": algorithm}),
            ),
            Change::SetAlgorithm { pool, algorithm } => {
                Call::update(NodePool::IN, pool, json!({"lb_algorithm": algorithm}))
            }
            Change::SetMembers { pool, subnet, members } => {
                let members = members.iter().map(|Member { name, address, port, monitor_port }| {
                    let mut fields =
                        json!({"name": name, "address": address, "protocol_port": port, "subnet_id": subnet});
                    monitor_port.inspect(|port| fields["monitor_port"] = json!(port));
                    fields
                });
                let (path, body) = (format!("pools/{pool}/members"), json!({"members": Vec::from_iter(members)}));
                Call { method: Method::PUT, body: Some(body), ..Call::get(Api::Octavia, path) }
            }
            Change::DeletePool(id) => Call::delete(NodePool::IN, id),
            Change::CreateMonitor { pool, name, probe } => {
                let mut fields = json!({"name": name, "pool_id": pool, "type": "TCP", "delay": 5, "timeout": 3, "max_retries": 1, "max_retries_down": 2});
                if *probe == Probe::Http {
                    (fields["type"], fields["url_path"]) = ("HTTP".into(), "/healthz".into());
                }
                Call::create(Monitor::IN, fields)
            }
            Change::DeleteMonitor(id) => Call::delete(Monitor::IN, id),
            Change::CreateAddress { name, network, port } => Call::create(
                FloatingIp::IN,
                json!({"description": name, "floating_network_id": network, "port_id": port}),
            ),
            Change::MoveAddress { address, port } => Call::update(FloatingIp::IN, address, json!({"port_id": port})),
            Change::DeleteAddress(id) => Call::delete(FloatingIp::IN, id),
            Change::CreateGroup { name } => Call::create(
                Group::IN,
                json!({"name": name, "description": "Kept by towonel-operator, which deletes any other rule in it"}),
            ),
            Change::DeleteGroup(id) => Call::delete(Group::IN, id),
            Change::CreateRule { group, name, opening: Opening { door: Door(transport, port), from } } => Call::create(
                GroupRule::IN,
                json!({
                    "description": name, "security_group_id": group, "direction": "ingress", "ethertype": "IPv4",
                    "protocol": Protocol::from(*transport).as_str(), "port_range_min": port, "port_range_max": port,
                    "remote_ip_prefix": from,
                }),
            ),
            Change::DeleteRule(id) => Call::delete(GroupRule::IN, id),
            Change::SetGroups { port, revision, groups } => {
                let call = Call::update(NetworkPort::IN, port, json!({"security_groups": groups}));
                Call { revision: Some(*revision), ..call }
            }
        }
    }
}

impl fmt::Display for Door {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} port {}", Protocol::from(self.0), self.1)
    }
}
