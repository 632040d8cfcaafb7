//! The FrpVisitor resource. Doc comments become the text of `kubectl explain`.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{LocalRef, PortProtocol, WorkloadStatus};
use crate::api::{PodSettings, SecretKeyRef, is_default};

/// What the visitor should be.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "towonel.io",
    version = "v1alpha1",
    kind = "FrpVisitor",
    namespaced,
    status = "WorkloadStatus",
    doc = "An FrpVisitor makes a private route of another cluster a ClusterIP Service in this one.",
    printcolumn = r#"{"name":"Ready","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].status"}"#,
    printcolumn = r#"{"name":"Reason","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].reason"}"#,
    printcolumn = r#"{"name":"Route","type":"string","jsonPath":".spec.route"}"#,
    printcolumn = r#"{"name":"Address","type":"string","jsonPath":".status.address"}"#,
    printcolumn = r#"{"name":"Age","type":"date","jsonPath":".metadata.creationTimestamp"}"#,
    printcolumn = r#"{"name":"Message","type":"string","priority":1,"jsonPath":".status.conditions[?(@.type==\"Ready\")].message"}"#
)]
#[serde(rename_all = "camelCase")]
pub struct FrpVisitorSpec {
    /// The FrpTunnel whose login it uses.
    pub tunnel_ref: LocalRef,
    /// Which of that tunnel's servers; by default the first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub server: String,
    /// The private route's name, as its own tunnel's status shows it.
    pub route: String,
    /// The frp user of that route; by default this login's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub user: String,
    /// The Secret with the route's key. Here the key is "secretKey" when empty.
    pub key_secret_ref: SecretKeyRef,
    /// The route's protocol.
    #[serde(default, skip_serializing_if = "is_default")]
    pub protocol: PortProtocol,
    /// The port of the Service.
    #[schemars(with = "i32", range(min = 1, max = 65535))]
    pub port: u16,
    /// For a route that is published so.
    #[serde(default, skip_serializing_if = "is_default")]
    pub peer_to_peer: bool,
    /// With peerToPeer: a route with the same key, to use through the server while there is no direct path.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fallback_route: String,
    /// The frpc pods.
    #[serde(default, skip_serializing_if = "is_default")]
    pub connector: PodSettings,
}
