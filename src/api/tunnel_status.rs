//! A TowonelTunnel's status, which is also the record of who holds which route.

use std::fmt;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{NamespacedName, ObjectRef, is_default};

pub const PRIMARY: &str = "primary";

/// What the operator last saw and did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct TunnelStatus {
    /// Follows the Ready condition.
    #[serde(skip_serializing_if = "is_default")]
    pub phase: Option<TunnelPhase>,
    /// How many routes are ready, pending, refused and being withdrawn.
    #[serde(skip_serializing_if = "is_default")]
    pub summary: String,
    /// Every route, with its origin, sources and state. The first source of a route holds it against newcomers.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
    pub routes: Option<Vec<RouteStatus>>,
    /// Routes that are no longer wanted, but that a pod may still serve. They count as public until they leave this list.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
    pub withdrawing: Vec<RouteStatus>,
    /// The agents whose pods may serve this tunnel.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
    pub agents: Vec<AgentRecord>,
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
    /// What works and what does not, with the fix.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Vec<Condition>,
    /// The generation of the spec that this status describes.
    #[serde(skip_serializing_if = "is_default")]
    pub observed_generation: i64,
}

impl TunnelStatus {
    pub fn routes(&self) -> &[RouteStatus] {
        self.routes.as_deref().unwrap_or_default()
    }

    pub fn condition(&self, name: &str) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.type_ == name)
    }

    /// The public addresses of the edges in the invite's own region.
    pub fn primary_addresses(&self) -> impl Iterator<Item = &str> {
        let primary = self.region_endpoints.iter().filter(|region| region.role == PRIMARY);
        primary.flat_map(|region| &region.addresses).map(String::as_str)
    }

    /// We write `routes` no later than `inviteId`, so only the Go operator leaves a status like this.
    pub fn is_inherited(&self) -> bool {
        self.routes.is_none() && !self.invite_id.is_empty()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct AgentRecord {
    /// The namespace of the agent and its Deployment.
    pub namespace: String,
    /// Their name.
    pub name: String,
    /// Whether the operator made it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub generated: bool,
}

impl AgentRecord {
    pub fn new(id: &NamespacedName, generated: bool) -> AgentRecord {
        AgentRecord { namespace: id.namespace.to_string(), name: id.name.to_string(), generated }
    }

    pub fn id(&self) -> NamespacedName {
        NamespacedName::new(self.namespace.as_str(), self.name.as_str())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum TunnelPhase {
    Pending,
    Ready,
    Error,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    Https,
    Tcp,
    Udp,
}

impl Protocol {
    pub const ALL: [Protocol; 3] = [Protocol::Https, Protocol::Tcp, Protocol::Udp];

    pub fn as_str(self) -> &'static str {
        match self {
            Protocol::Https => "https",
            Protocol::Tcp => "tcp",
            Protocol::Udp => "udp",
        }
    }

    /// What the agent sends when nothing is set: a header for HTTPS, none for TCP, and UDP has none.
    pub fn default_proxy_protocol(self) -> ProxyProtocol {
        if self == Protocol::Https { ProxyProtocol::V2 } else { ProxyProtocol::None }
    }
}

impl fmt::Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ProxyProtocol {
    None,
    V2,
}

impl ProxyProtocol {
    pub fn as_str(self) -> &'static str {
        match self {
            ProxyProtocol::None => "none",
            ProxyProtocol::V2 => "v2",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RouteStatus {
    /// How clients reach it.
    pub protocol: Protocol,
    /// The public hostname of an https route.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hostname: String,
    /// The entry name of a tcp or udp route.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// The public address that clients connect to, with port.
    #[serde(default, skip_serializing_if = "is_default")]
    pub address: String,
    /// The public port, or the first of a range.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i32>")]
    pub port: Option<u16>,
    /// The last public port of a range.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i32>")]
    pub port_end: Option<u16>,
    /// Where agents send the traffic.
    #[serde(default, skip_serializing_if = "is_default")]
    pub origin: String,
    /// Whether a PROXY header is sent to the origin, when that was set.
    #[serde(default, skip_serializing_if = "is_default")]
    pub proxy_protocol: Option<ProxyProtocol>,
    /// Seconds after which a silent UDP flow is forgotten, when that was set.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i32>")]
    pub idle_timeout_seconds: Option<u16>,
    /// The objects that claim it, as Kind/namespace/name.
    #[schemars(with = "Vec<String>")]
    pub sources: Vec<ObjectRef>,
    /// Ready: the hub holds it and the agents serve it. Held: its source is gone, and its port is kept for a while.
    pub state: RouteState,
    /// The code of the finding that explains the state.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: String,
    /// What is wrong, and the fix.
    #[serde(default, skip_serializing_if = "is_default")]
    pub message: String,
    /// When a held port is released, a port that could not be bound is tried again, or a withdrawal counts as late.
    #[serde(default, skip_serializing_if = "is_default")]
    pub until: Option<Time>,
}

impl RouteStatus {
    /// Whether agents that serve one also serve the other.
    pub fn same_route(&self, other: &RouteStatus) -> bool {
        let settings =
            |route: &RouteStatus| (route.port, route.port_end, route.proxy_protocol, route.idle_timeout_seconds);
        self.origin == other.origin && settings(self) == settings(other) && other.state != RouteState::Held
    }

    /// As a visitor knows it.
    pub fn public_name(&self) -> String {
        match (self.protocol, self.port, self.port_end) {
            (Protocol::Https, ..) => self.hostname.clone(),
            (protocol, Some(first), Some(last)) => format!("{protocol} ports {first}-{last}"),
            (protocol, Some(port), None) => format!("{protocol} port {port}"),
            (protocol, None, _) => format!("{protocol} entry {:?}", self.name),
        }
    }

    /// Its hostname or its entry name.
    pub fn key(&self) -> &str {
        if self.protocol == Protocol::Https { &self.hostname } else { &self.name }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum RouteState {
    #[default]
    Pending,
    Ready,
    Refused,
    Held,
}

impl RouteState {
    pub const ALL: [RouteState; 4] = [RouteState::Ready, RouteState::Pending, RouteState::Refused, RouteState::Held];

    pub fn as_str(self) -> &'static str {
        match self {
            RouteState::Pending => "pending",
            RouteState::Ready => "ready",
            RouteState::Refused => "refused",
            RouteState::Held => "held",
        }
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
    /// The record's type; the operator writes only CNAME.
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
