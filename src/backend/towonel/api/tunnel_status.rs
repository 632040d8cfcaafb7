//! A TowonelTunnel's status: what every tunnel has, and what the hub holds for this one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    api::{Protocol, StoredRoute, is_default},
    model::Status,
};

pub const PRIMARY: &str = "primary";

/// What the operator last saw and did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TunnelStatus {
    #[serde(flatten)]
    shared: Status<StoredRoute>,
    #[serde(flatten)]
    own: HubStatus,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct HubStatus {
    /// How often the agents had to start again because the hub had lost what they told it.
    #[serde(skip_serializing_if = "is_default")]
    pub agent_restarts: i64,
    /// A hash of the token with which an agent last became ready, by which a damaged one is told.
    #[serde(skip_serializing_if = "is_default")]
    pub token_hash: String,
    /// The invite's id on the hub.
    #[serde(skip_serializing_if = "is_default")]
    pub invite_id: String,
    /// The tenant's id on the hub.
    #[serde(skip_serializing_if = "is_default")]
    pub tenant_id: String,
    /// The Secret that holds the token, under the key "token".
    #[serde(skip_serializing_if = "is_default")]
    pub token_secret_ref: Option<NameRef>,
    /// When the token expires, in milliseconds since 1970; absent for never.
    #[serde(skip_serializing_if = "is_default")]
    pub expires_at: Option<i64>,
    /// The value of the annotation towonel.io/reissue that was last acted on.
    #[serde(skip_serializing_if = "is_default")]
    pub observed_reissue: String,
    /// The hostnames that the hub holds on the invite.
    #[serde(skip_serializing_if = "is_default")]
    pub authorized_hostnames: Vec<String>,
    /// The public ports that the hub has reserved for routes.
    #[serde(skip_serializing_if = "is_default")]
    pub port_allocations: Vec<PortAllocation>,
    /// Where agents reach the edges of those ports. Clients connect to routes[].address instead.
    #[serde(skip_serializing_if = "is_default")]
    pub edges: Vec<String>,
    /// Never written; kept so that stored objects stay valid.
    #[serde(skip_serializing_if = "is_default")]
    pub https_edge_target: String,
    /// The DNS records that the hostnames need, whether or not spec.dns publishes them.
    #[serde(skip_serializing_if = "is_default")]
    pub dns_records: Vec<DnsRecord>,
    /// The public addresses of the edges in each of the invite's regions.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
    pub region_endpoints: Vec<RegionEndpoint>,
}

impl HubStatus {
    /// The public addresses of the edges in the invite's own region.
    pub fn primary_addresses(&self) -> impl Iterator<Item = &str> {
        let primary = self.region_endpoints.iter().filter(|region| region.role == PRIMARY);
        primary.flat_map(|region| &region.addresses).map(String::as_str)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NameRef {
    /// The object's name.
    pub name: String,
    /// Its namespace; by default that of the object which refers to it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub namespace: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PortAllocation {
    /// The entry's name.
    pub name: String,
    /// tcp or udp.
    pub protocol: Protocol,
    /// The public port, or the first of a range.
    #[schemars(with = "i32")]
    pub listen_port: u16,
    /// The edge that the hub named when it reserved the port.
    #[serde(default, skip_serializing_if = "is_default")]
    pub edge: Option<Edge>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Edge {
    /// The edge's identity.
    #[serde(skip_serializing_if = "is_default")]
    pub node_id: String,
    /// Where agents reach it.
    #[serde(skip_serializing_if = "is_default")]
    pub addresses: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DnsRecord {
    /// The record's name.
    pub hostname: String,
    /// The record's type: CNAME, unless the target is an address.
    #[serde(rename = "type")]
    pub kind: DnsRecordType,
    /// What it points at.
    pub target: String,
    /// Never written; kept so that stored objects stay valid.
    #[serde(default, skip_serializing_if = "is_default")]
    pub port: Option<i32>,
    /// Never written; kept so that stored objects stay valid.
    #[serde(default, skip_serializing_if = "is_default")]
    pub protocol: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum DnsRecordType {
    A,
    Aaaa,
    Cname,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RegionEndpoint {
    /// The region's name.
    pub region: String,
    /// primary or secondary.
    pub role: String,
    /// The public addresses of its edges.
    #[serde(default, skip_serializing_if = "is_default")]
    pub addresses: Vec<String>,
}
