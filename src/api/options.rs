//! The settings of a route that only some kinds of tunnel have. Doc comments become the text of `kubectl explain`.

use ipnet::Ipv4Net;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{OriginCall, is_default};

// A status stores them whole, so that a source which cannot be read keeps a private route private.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct RouteOptions {
    /// The servers that its source asked for.
    #[serde(skip_serializing_if = "is_default")]
    pub pinned_servers: Vec<String>,
    /// Makes the route private: it has no public port, and only holders of a key reach it.
    #[serde(skip_serializing_if = "is_default")]
    pub visitors: Option<Visitors>,
    /// Makes the route private: its port is on a private network, and only members reach it.
    #[serde(skip_serializing_if = "is_default")]
    pub private_network: bool,
    /// The Host header that the origin is sent.
    #[serde(skip_serializing_if = "is_default")]
    pub host_header: String,
    /// The route is served only while its origin passes this check.
    #[serde(skip_serializing_if = "is_default")]
    pub health_check: Option<HealthCheck>,
    /// The most that one pod carries in a second.
    #[serde(skip_serializing_if = "is_default")]
    pub bandwidth_limit: String,
    /// The Access policies that a visitor must pass, in the order in which they are tried.
    #[serde(skip_serializing_if = "is_default")]
    pub access: Vec<String>,
    /// How the origin is called, where the tunnel ends TLS.
    #[serde(skip_serializing_if = "is_default")]
    pub origin_call: OriginCall,
    /// TLS ends in a proxy that the operator runs beside the source. The route's origin is that proxy.
    #[serde(skip_serializing_if = "is_default")]
    pub termination: Option<Termination>,
    /// The name that DNS gives to a public port's address.
    #[serde(skip_serializing_if = "is_default")]
    pub dns_name: String,
    /// The port is on a load balancer of its Service's own, which sends the traffic to the nodes.
    #[serde(skip_serializing_if = "is_default")]
    pub balanced: Option<Balanced>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Balanced {
    /// Where each node takes the traffic.
    #[schemars(with = "i32")]
    pub node_port: u16,
    /// Only the nodes that have one of the Service's pods take it.
    #[serde(skip_serializing_if = "is_default")]
    pub node_local: bool,
    /// Where each node tells whether it has such a pod.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "i32")]
    pub health_check_node_port: u16,
    /// Who may connect; anyone when empty.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Vec<String>")]
    pub source_ranges: Vec<Ipv4Net>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Termination {
    /// The Secret with the certificate, in the namespace of the route's source.
    pub secret: String,
    /// The cert-manager issuer that fills that Secret, as Kind/name.
    #[serde(skip_serializing_if = "is_default")]
    pub issuer: String,
    /// Where the proxy sends plain HTTP.
    pub upstream: String,
    /// The upstream is sent HTTP/2.
    #[serde(skip_serializing_if = "is_default")]
    pub h2c: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Visitors {
    /// The Secret with the key, in the namespace of the route's source.
    pub secret: String,
    /// The entry of that Secret.
    pub key: String,
    /// The users that may visit, beside holding the key.
    #[serde(skip_serializing_if = "is_default")]
    pub users: Vec<String>,
    /// Visitors connect directly, not through the server.
    #[serde(skip_serializing_if = "is_default")]
    pub peer_to_peer: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct HealthCheck {
    /// What is asked for over plain HTTP. Without it, a TCP connection is enough.
    #[serde(skip_serializing_if = "is_default")]
    pub path: String,
}

impl Visitors {
    /// The only entry that an annotation can name, so that it cannot send just any Secret to a server.
    pub const KEY: &str = "secretKey";
}
