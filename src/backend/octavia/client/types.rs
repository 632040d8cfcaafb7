//! What we read of Octavia's and Neutron's objects.

use std::{fmt, net::IpAddr};

use ipnet::IpNet;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// Checked, since it goes into paths and messages.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Id(String);

impl TryFrom<String> for Id {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Id, &'static str> {
        let is_id =
            (1..=64).contains(&text.len()) && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        is_id.then_some(Id(text)).ok_or("it is not an ID")
    }
}

impl Id {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Api {
    Octavia,
    Neutron,
}

/// Where one kind of object is, and what wraps it in a body.
#[derive(Clone, Copy)]
pub struct Collection {
    pub api: Api,
    pub path: &'static str,
    pub singular: &'static str,
    /// For the metrics.
    pub reading: &'static str,
}

pub trait Resource: DeserializeOwned {
    const IN: Collection;
}

macro_rules! resources {
    ($($name:ident $api:ident $path:literal $singular:literal)*) => {$(
        impl Resource for $name {
            const IN: Collection =
                Collection { api: Api::$api, path: $path, singular: $singular, reading: concat!("read_", $singular) };
        }
    )*};
}

resources! {
    OfferedProvider Octavia "providers" "provider"
    LoadBalancer Octavia "loadbalancers" "loadbalancer"
    PortListener Octavia "listeners" "listener"
    NodePool Octavia "pools" "pool"
    PoolMember Octavia "members" "member"
    Monitor Octavia "healthmonitors" "healthmonitor"
    Network Neutron "networks" "network"
    Subnet Neutron "subnets" "subnet"
    NetworkPort Neutron "ports" "port"
    FloatingIp Neutron "floatingips" "floatingip"
    Group Neutron "security-groups" "security_group"
    GroupRule Neutron "security-group-rules" "security_group_rule"
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Provisioning {
    Active,
    Error,
    #[serde(alias = "DELETED")]
    PendingDelete,
    #[serde(other)]
    Pending,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Link {
    pub id: Id,
}

#[derive(Deserialize)]
pub struct OfferedProvider {
    pub name: String,
}

#[derive(Debug, Deserialize)]
pub struct LoadBalancer {
    pub id: Id,
    pub name: Option<String>,
    pub provisioning_status: Provisioning,
    pub admin_state_up: bool,
    pub vip_address: Option<IpAddr>,
    pub vip_port_id: Option<Id>,
    pub created_at: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct PortListener {
    pub id: Id,
    pub loadbalancers: Vec<Link>,
    pub provisioning_status: Provisioning,
    pub admin_state_up: bool,
    pub protocol: String,
    pub protocol_port: u16,
    pub default_pool_id: Option<Id>,
    pub allowed_cidrs: Option<Vec<String>>,
}

#[derive(Debug, Deserialize)]
pub struct NodePool {
    pub id: Id,
    pub loadbalancers: Vec<Link>,
    pub provisioning_status: Provisioning,
    pub admin_state_up: bool,
    /// `ERROR` when every member fails its monitor.
    pub operating_status: String,
    pub lb_algorithm: String,
    pub members: Vec<Link>,
    pub healthmonitor_id: Option<Id>,
}

#[derive(Debug, Deserialize)]
pub struct PoolMember {
    pub provisioning_status: Provisioning,
    pub address: IpAddr,
    pub protocol_port: u16,
    pub monitor_port: Option<u16>,
}

#[derive(Debug, Deserialize)]
pub struct Monitor {
    pub id: Id,
    pub provisioning_status: Provisioning,
}

#[derive(Deserialize)]
pub struct Network {
    #[serde(default, rename = "router:external")]
    pub is_external: bool,
}

#[derive(Deserialize)]
pub struct Subnet {
    pub id: Id,
    pub network_id: Id,
    pub cidr: IpNet,
}

#[derive(Debug, Deserialize)]
pub struct NetworkPort {
    pub id: Id,
    pub device_id: String,
    pub device_owner: String,
    pub fixed_ips: Vec<FixedIp>,
    #[serde(default)]
    pub security_groups: Vec<Id>,
    /// Absent in a cloud where it cannot be turned off.
    pub port_security_enabled: Option<bool>,
    pub revision_number: u64,
}

#[derive(Debug, Deserialize)]
pub struct FixedIp {
    pub subnet_id: Id,
    pub ip_address: IpAddr,
}

#[derive(Debug, Deserialize)]
pub struct FloatingIp {
    pub id: Id,
    pub description: Option<String>,
    pub floating_ip_address: IpAddr,
    pub port_id: Option<Id>,
    pub created_at: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Group {
    pub id: Id,
    pub name: Option<String>,
    pub project_id: Option<String>,
    pub created_at: Option<String>,
    pub security_group_rules: Vec<GroupRule>,
}

#[derive(Debug, Deserialize)]
pub struct GroupRule {
    pub id: Id,
    pub description: Option<String>,
    pub direction: String,
    pub ethertype: String,
    /// A name or a number. Absent for all.
    pub protocol: Option<String>,
    pub port_range_min: Option<u16>,
    pub port_range_max: Option<u16>,
    pub remote_ip_prefix: Option<String>,
    pub remote_group_id: Option<String>,
    pub remote_address_group_id: Option<String>,
}
