//! The parts of a status that every kind of tunnel stores alike. Doc comments become the text of `kubectl explain`.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{NamespacedName, Protocol, ProxyProtocol, RouteOptions, is_default};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StoredRoute {
    /// How clients reach it.
    pub protocol: Protocol,
    /// The public hostname of an https route.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hostname: String,
    /// The prefix of the paths that an http route takes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub path: String,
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
    /// Its other settings.
    #[serde(default, skip_serializing_if = "is_default")]
    pub options: RouteOptions,
    /// The servers of the pool that it is on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub servers: Vec<String>,
    /// The objects that claim it, as Kind/namespace/name.
    pub sources: Vec<String>,
    /// Ready: it is being served. Held: its source is gone, and its port is kept for a while.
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
