//! The HeadscaleUser resource. Doc comments become the text of `kubectl explain`.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    api::{DeletionPolicy, is_default},
    model::naming::shorten,
};

/// What the user should be.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "towonel.io",
    version = "v1alpha1",
    kind = "HeadscaleUser",
    namespaced,
    status = "UserStatus",
    doc = "A HeadscaleUser keeps a user on a Headscale server, and a key to join as that user in a Secret.",
    printcolumn = r#"{"name":"Ready","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].status"}"#,
    printcolumn = r#"{"name":"Reason","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].reason"}"#,
    printcolumn = r#"{"name":"User","type":"string","jsonPath":".status.user"}"#,
    printcolumn = r#"{"name":"Key expires","type":"string","jsonPath":".status.keyExpires"}"#,
    printcolumn = r#"{"name":"Age","type":"date","jsonPath":".metadata.creationTimestamp"}"#,
    printcolumn = r#"{"name":"Message","type":"string","priority":1,"jsonPath":".status.conditions[?(@.type==\"Ready\")].message"}"#
)]
#[serde(rename_all = "camelCase")]
pub struct HeadscaleUserSpec {
    /// The HeadscaleTunnel whose server has the user.
    pub tunnel_ref: TunnelName,
    /// The user's name on the server; by default this resource's.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 253))]
    pub name: String,
    /// Keeps a join key in a Secret. Write {} for one with the defaults.
    #[serde(default, skip_serializing_if = "is_default")]
    pub key: Option<JoinKey>,
    /// Whether deleting this resource expires its key and removes a user that it made, or leaves both as they are. Outside the tunnel's namespace the key is always expired.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deletion_policy: DeletionPolicy,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TunnelName {
    /// Its name.
    #[schemars(length(max = 253))]
    pub name: String,
    /// Its namespace; by default this one.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 63))]
    pub namespace: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct JoinKey {
    /// The Secret that gets the key, under "authkey"; by default this resource's name with "-authkey".
    #[serde(skip_serializing_if = "is_default")]
    pub secret_name: String,
    /// Any number of nodes may join with it. Otherwise one may, and a key that was used is not renewed.
    #[serde(skip_serializing_if = "is_default")]
    pub reusable: bool,
    /// The server removes its nodes a while after they go offline.
    #[serde(skip_serializing_if = "is_default")]
    pub ephemeral: bool,
    /// The tags that its nodes get, such as tag:ci. A tagged node belongs to its tags, and not to the user.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(length(max = 32))]
    pub tags: Vec<String>,
    /// How long a key is valid, from 1m to 365d; 24h by default. It is replaced after two thirds of that.
    #[serde(skip_serializing_if = "is_default")]
    pub lifetime: String,
}

/// What the operator last saw and did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct UserStatus {
    /// The user that it keeps. While there is one, tunnelRef and name cannot change.
    #[serde(skip_serializing_if = "is_default")]
    pub user: String,
    /// When the key in the Secret expires. Absent when there is none that can be used.
    #[serde(skip_serializing_if = "is_default")]
    pub key_expires: Option<Time>,
    /// What works and what does not, with the fix.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Vec<Condition>,
    /// The generation of the spec that this status describes.
    #[serde(skip_serializing_if = "is_default")]
    pub observed_generation: i64,
}

impl HeadscaleUserSpec {
    pub fn user<'a>(&'a self, resource: &'a str) -> &'a str {
        if self.name.is_empty() { resource } else { &self.name }
    }
}

impl JoinKey {
    pub fn secret_name(&self, resource: &str) -> String {
        if self.secret_name.is_empty() {
            shorten(&format!("{resource}-authkey"), 253)
        } else {
            self.secret_name.clone()
        }
    }
}
