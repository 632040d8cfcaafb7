//! A CloudflareTunnel's spec. Doc comments become the text of `kubectl explain`.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{dns::RecordSettings, route::HostnameEntry, status::CloudflareTunnelStatus};
use crate::api::{DeletionPolicy, PodSettings, PolicyRule, SecretKeyRef, TunnelId, is_default};

/// What the tunnel should be.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "towonel.io",
    version = "v1alpha1",
    kind = "CloudflareTunnel",
    category = "tunnels",
    namespaced,
    status = "CloudflareTunnelStatus",
    doc = "A CloudflareTunnel publishes hostnames through Cloudflare, with their DNS records and Access applications.",
    printcolumn = r#"{"name":"Ready","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].status"}"#,
    printcolumn = r#"{"name":"Reason","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].reason"}"#,
    printcolumn = r#"{"name":"Serving","type":"string","jsonPath":".status.conditions[?(@.type==\"Serving\")].status"}"#,
    printcolumn = r#"{"name":"Routes","type":"string","jsonPath":".status.summary"}"#,
    printcolumn = r#"{"name":"Age","type":"date","jsonPath":".metadata.creationTimestamp"}"#,
    printcolumn = r#"{"name":"Target","type":"string","priority":1,"jsonPath":".status.cnameTarget"}"#,
    printcolumn = r#"{"name":"Message","type":"string","priority":1,"jsonPath":".status.conditions[?(@.type==\"Ready\")].message"}"#
)]
#[serde(rename_all = "camelCase")]
pub struct CloudflareTunnelSpec {
    /// The Cloudflare account's id: 32 hexadecimal digits.
    #[serde(default)]
    #[schemars(!default)]
    pub account_id: String,
    /// The Secret with an API token for that account.
    #[serde(default)]
    #[schemars(!default)]
    pub api_token_secret_ref: SecretKeyRef,
    /// The tunnel's name at Cloudflare; by default <namespace>.<name>. It is created unless it exists.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tunnel_name: String,
    /// The id of an existing, remotely configured tunnel, in place of a name. That tunnel is never created or deleted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tunnel_id: String,
    /// Routes that no annotated object stands behind.
    #[serde(default, skip_serializing_if = "is_default")]
    pub routes: Vec<HostnameEntry>,
    /// The HTTP status for a request that no route takes; by default 404.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i32>", range(min = 200, max = 599))]
    pub fallback_status: Option<u16>,
    /// A Secret with a CA that https origins are checked against, beside the public ones. Its key is ca.crt by default.
    #[serde(default, skip_serializing_if = "is_default")]
    pub origin_ca_secret_ref: Option<SecretKeyRef>,
    /// How cloudflared connects to Cloudflare: auto (the default), quic or http2.
    #[serde(default, skip_serializing_if = "is_default")]
    pub protocol: EdgeProtocol,
    /// The cloudflared pods.
    #[serde(default, skip_serializing_if = "is_default")]
    pub connector: PodSettings,
    /// Who writes the hostnames' DNS records.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dns: RecordSettings,
    /// Whether deleting it also deletes its DNS records, its Access applications and the tunnel at Cloudflare. Its pods always stop.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deletion_policy: DeletionPolicy,
    /// What other namespaces may do with this tunnel; its own namespace may do everything. When absent, the operator's --default-policy decides. An empty list allows no other namespace.
    #[serde(default, skip_serializing_if = "is_default")]
    pub policy: Option<Vec<PolicyRule>>,
    /// Takes the new sources of this kind that name no tunnel, when several tunnels would admit them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub default: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EdgeProtocol {
    #[default]
    Auto,
    Quic,
    Http2,
}

impl CloudflareTunnelSpec {
    pub fn remote_name(&self, id: &TunnelId) -> String {
        if self.tunnel_name.is_empty() { format!("{}.{}", id.namespace, id.name) } else { self.tunnel_name.clone() }
    }
}

impl EdgeProtocol {
    pub fn as_str(self) -> &'static str {
        match self {
            EdgeProtocol::Auto => "auto",
            EdgeProtocol::Quic => "quic",
            EdgeProtocol::Http2 => "http2",
        }
    }
}
