//! The FrpTunnel resource. Doc comments become the text of `kubectl explain`.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{RouteEntry, ServerEntry};
use crate::{
    api::{DeletionPolicy, Dns, PodSettings, PolicyRule, StoredRoute, is_default},
    model::Status,
};

/// What the tunnel should be.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "towonel.io",
    version = "v1alpha1",
    kind = "FrpTunnel",
    category = "tunnels",
    namespaced,
    status = "FrpTunnelStatus",
    doc = "An FrpTunnel publishes hostnames and ports through one or more frps servers.",
    printcolumn = r#"{"name":"Ready","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].status"}"#,
    printcolumn = r#"{"name":"Reason","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].reason"}"#,
    printcolumn = r#"{"name":"Serving","type":"string","jsonPath":".status.conditions[?(@.type==\"Serving\")].status"}"#,
    printcolumn = r#"{"name":"Routes","type":"string","jsonPath":".status.summary"}"#,
    printcolumn = r#"{"name":"Age","type":"date","jsonPath":".metadata.creationTimestamp"}"#,
    printcolumn = r#"{"name":"Message","type":"string","priority":1,"jsonPath":".status.conditions[?(@.type==\"Ready\")].message"}"#
)]
#[serde(rename_all = "camelCase")]
pub struct FrpTunnelSpec {
    /// The frps servers. With several, a source gets the first where its ports are allowed and free.
    #[serde(default)]
    #[schemars(!default, length(min = 1, max = 16))]
    pub servers: Vec<ServerEntry>,
    /// Routes that no annotated object stands behind.
    #[serde(default, skip_serializing_if = "is_default")]
    pub routes: Vec<RouteEntry>,
    /// The frpc pods. Each server has its own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub connector: PodSettings,
    /// Hands the tunnel's hostnames to external-dns.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dns: Dns,
    /// Whether deleting the tunnel deletes its DNS records, or keeps them. Its pods always stop.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deletion_policy: DeletionPolicy,
    /// What other namespaces may do with this tunnel; its own namespace may do everything. When absent, the operator's --default-policy decides. An empty list allows no other namespace.
    #[serde(default, skip_serializing_if = "is_default")]
    pub policy: Option<Vec<PolicyRule>>,
    /// Takes the new sources of this kind that name no tunnel, when several tunnels would admit them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub default: bool,
}

/// What the operator last saw and did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FrpTunnelStatus {
    #[serde(flatten)]
    shared: Status<StoredRoute>,
    #[serde(flatten)]
    own: PoolStatus,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct PoolStatus {
    /// How each server stands.
    #[serde(skip_serializing_if = "is_default")]
    pub servers: Vec<ServerStatus>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ServerStatus {
    /// Its name in the spec.
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// Its public address.
    #[serde(skip_serializing_if = "is_default")]
    pub address: String,
    /// How many pods it should have.
    #[serde(skip_serializing_if = "is_default")]
    pub connectors: i32,
    /// How many are logged in to it.
    #[serde(skip_serializing_if = "is_default")]
    pub logged_in: i32,
}
