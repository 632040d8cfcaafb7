//! The HeadscaleTunnel resource. Doc comments become the text of `kubectl explain`.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::LABEL_BYTES;
use crate::{
    api::{DeletionPolicy, PodSettings, PolicyRule, SecretKeyRef, StoredRoute, is_default},
    model::{Status, naming::shorten},
};

/// What the tunnel should be.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "towonel.io",
    version = "v1alpha1",
    kind = "HeadscaleTunnel",
    category = "tunnels",
    namespaced,
    status = "HeadscaleTunnelStatus",
    doc = "A HeadscaleTunnel makes TCP ports reachable on a Headscale tailnet, and nowhere else.",
    printcolumn = r#"{"name":"Ready","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].status"}"#,
    printcolumn = r#"{"name":"Reason","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].reason"}"#,
    printcolumn = r#"{"name":"Serving","type":"string","jsonPath":".status.conditions[?(@.type==\"Serving\")].status"}"#,
    printcolumn = r#"{"name":"Node","type":"string","jsonPath":".status.node.name"}"#,
    printcolumn = r#"{"name":"Routes","type":"string","jsonPath":".status.summary"}"#,
    printcolumn = r#"{"name":"Age","type":"date","jsonPath":".metadata.creationTimestamp"}"#,
    printcolumn = r#"{"name":"Message","type":"string","priority":1,"jsonPath":".status.conditions[?(@.type==\"Ready\")].message"}"#
)]
#[serde(rename_all = "camelCase")]
pub struct HeadscaleTunnelSpec {
    /// The server, 0.28 or later. The operator calls its API there, and the node logs in there.
    #[serde(default)]
    #[schemars(!default, length(min = 1, max = 2048))]
    pub url: String,
    /// The Secret with a key from `headscale apikeys create`.
    #[serde(default)]
    #[schemars(!default)]
    pub api_key_secret_ref: SecretKeyRef,
    /// The Secret with the server's private CA. Here the key is "ca.crt" when empty.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ca_secret_ref: Option<SecretKeyRef>,
    /// The user whose key the node joins with. It is created unless it exists.
    #[serde(default)]
    #[schemars(!default, length(min = 1, max = 253))]
    pub user: String,
    /// The tags that the node joins with, such as tag:cluster.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 32), inner(length(max = 253)))]
    pub tags: Vec<String>,
    /// The node's name on the tailnet, one label; by default the tunnel's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub node_name: String,
    /// Ports that no annotated object stands behind.
    #[serde(default, skip_serializing_if = "is_default")]
    pub routes: Vec<ForwardedPort>,
    /// The node's pod. There is at most one, and it never has the host's network.
    #[serde(default, skip_serializing_if = "is_default")]
    pub connector: PodSettings,
    /// Whether deleting the tunnel removes its node and expires the keys of its HeadscaleUsers, or only stops its pod.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deletion_policy: DeletionPolicy,
    /// What other namespaces may do with this tunnel; its own namespace may do everything. When absent, the operator's --default-policy decides on ports, and no other namespace gets a user.
    #[serde(default, skip_serializing_if = "is_default")]
    pub policy: Option<Vec<TailnetRule>>,
    /// Takes the new sources of this kind that name no tunnel, when several tunnels would admit them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub default: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ForwardedPort {
    /// Only tcp, which is the default.
    #[serde(default, skip_serializing_if = "is_default")]
    pub protocol: String,
    /// The port on the tailnet; by default the origin's.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i32>", range(min = 1, max = 65535))]
    pub port: Option<u16>,
    /// Names it in the status; by default its protocol and number.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// host:port to send the traffic to.
    pub origin: String,
    /// v2 sends the origin a PROXY header; none (the default) does not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub proxy_protocol: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TailnetRule {
    /// The namespaces that the rule is for, or "*" for all.
    pub namespaces: Vec<String>,
    /// Ports of the node that they may claim: a number, a range such as "30000-30100", or "*".
    #[serde(default, skip_serializing_if = "is_default")]
    pub ports: Vec<IntOrString>,
    /// Whether they may send traffic to any address, not only to their own pods.
    #[serde(default, skip_serializing_if = "is_default")]
    pub allow_origin: bool,
    /// Users that they may have keys for. An exact name may be an existing user. One that ends in "*" covers only users that the namespace makes itself.
    #[serde(default, skip_serializing_if = "is_default")]
    pub users: Vec<String>,
    /// Tags that their keys may have, each written in full.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tags: Vec<String>,
}

/// What the operator last saw and did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HeadscaleTunnelStatus {
    #[serde(flatten)]
    shared: Status<StoredRoute>,
    #[serde(flatten)]
    own: TailnetStatus,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct TailnetStatus {
    /// The server's release, once it has taken the API key. From then on url, user and tags cannot change.
    #[serde(skip_serializing_if = "is_default")]
    pub server_version: String,
    /// The node, while the server has it.
    #[serde(skip_serializing_if = "is_default")]
    pub node: Option<NodeStatus>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeStatus {
    /// Its id, as `headscale nodes list` shows it.
    #[serde(skip_serializing_if = "is_default")]
    pub id: String,
    /// Its name on the tailnet.
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// Its addresses on the tailnet.
    #[serde(skip_serializing_if = "is_default")]
    pub addresses: Vec<String>,
    /// Whether it is connected to the server, and has not expired.
    #[serde(skip_serializing_if = "is_default")]
    pub online: bool,
    /// Its public key, by which it is told from any other node.
    #[serde(skip_serializing_if = "is_default")]
    pub machine_key: String,
}

impl HeadscaleTunnelSpec {
    /// It is then only a server for HeadscaleUsers.
    pub fn has_no_pod(&self) -> bool {
        self.connector.replicas == Some(0)
    }

    pub fn node_name(&self, tunnel: &str) -> String {
        if self.node_name.is_empty() { shorten(&tunnel.replace('.', "-"), LABEL_BYTES) } else { self.node_name.clone() }
    }
}

impl From<&TailnetRule> for PolicyRule {
    fn from(TailnetRule { namespaces, ports, allow_origin, .. }: &TailnetRule) -> PolicyRule {
        let (namespaces, ports) = (namespaces.clone(), ports.clone());
        PolicyRule { namespaces, ports, allow_origin: *allow_origin, ..PolicyRule::default() }
    }
}
