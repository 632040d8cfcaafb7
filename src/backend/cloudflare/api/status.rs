//! A CloudflareTunnel's status. Doc comments become the text of `kubectl explain`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    api::{StoredRoute, is_default},
    model::{Hostname, Path, RouteKey, Status},
};

/// What the operator last saw and did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CloudflareTunnelStatus {
    #[serde(flatten)]
    shared: Status<StoredRoute>,
    #[serde(flatten)]
    own: RemoteStatus,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RemoteStatus {
    /// Cloudflare's id of the tunnel, once the operator runs it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tunnel_id: String,
    /// What a proxied CNAME must point at.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cname_target: String,
    /// How many pods are connected to Cloudflare.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ready_connectors: i32,
    /// Digests of the last lists of rules that the operator wrote, by which it knows its own from anyone else's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub written_rules: Vec<String>,
    /// The ids of the zones that may hold its DNS records.
    #[serde(default, skip_serializing_if = "is_default")]
    pub zones: Vec<String>,
    /// Whether it may have Access applications.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_applications: bool,
    /// Guarded routes whose source has a fault. They answer 403, so that no wildcard serves them unguarded.
    #[serde(default, skip_serializing_if = "is_default")]
    pub closed: Vec<ClosedRoute>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct ClosedRoute {
    /// Its hostname.
    pub hostname: String,
    /// Its path.
    #[serde(default, skip_serializing_if = "is_default")]
    pub path: String,
    /// The object that claimed it, as Kind/namespace/name.
    pub source: String,
}

impl ClosedRoute {
    pub fn key(&self) -> RouteKey {
        RouteKey::Http(Hostname::recorded(&self.hostname), Path::recorded(&self.path))
    }
}
