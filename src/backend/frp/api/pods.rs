//! What all three resources share. Doc comments become the text of `kubectl explain`.

use std::collections::BTreeMap;

use k8s_openapi::{
    api::core::v1::{
        Affinity, LocalObjectReference, PodSecurityContext, ResourceRequirements, SecurityContext, Toleration,
    },
    apimachinery::pkg::apis::meta::v1::Condition,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::is_default;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct PodSettings {
    /// The number of pods; by default one.
    #[serde(skip_serializing_if = "is_default")]
    pub replicas: Option<i32>,
    /// The image, with a shell and with frpc or frps on its path; by default the version that this operator pins.
    #[serde(skip_serializing_if = "is_default")]
    pub image: String,
    /// The pod's image pull secrets.
    #[serde(skip_serializing_if = "is_default")]
    pub image_pull_secrets: Vec<LocalObjectReference>,
    /// How much frp logs. At info, frpc logs every probe.
    #[serde(skip_serializing_if = "is_default")]
    pub log_level: LogLevel,
    /// The container's resources. Memory defaults to a request of 128Mi and a limit of 512Mi.
    #[serde(skip_serializing_if = "is_default")]
    pub resources: ResourceRequirements,
    /// More labels for the pods.
    #[serde(skip_serializing_if = "is_default")]
    pub pod_labels: BTreeMap<String, String>,
    /// Annotations for the pods.
    #[serde(skip_serializing_if = "is_default")]
    pub pod_annotations: BTreeMap<String, String>,
    /// The pod's node selector.
    #[serde(skip_serializing_if = "is_default")]
    pub node_selector: BTreeMap<String, String>,
    /// The pod's tolerations.
    #[serde(skip_serializing_if = "is_default")]
    pub tolerations: Vec<Toleration>,
    /// The pod's affinity.
    #[serde(skip_serializing_if = "is_default")]
    pub affinity: Option<Affinity>,
    /// The pod's priority class.
    #[serde(skip_serializing_if = "is_default")]
    pub priority_class_name: String,
    /// Replaces the pod's default security context, which meets the restricted Pod Security level.
    #[serde(skip_serializing_if = "is_default")]
    pub pod_security_context: Option<PodSecurityContext>,
    /// Replaces the container's default security context.
    #[serde(skip_serializing_if = "is_default")]
    pub security_context: Option<SecurityContext>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LogLevel {
    #[default]
    Warn,
    Error,
    Info,
    Debug,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LocalRef {
    /// Its name, in this namespace.
    pub name: String,
}

/// What the operator last saw and did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct WorkloadStatus {
    /// Where clients connect.
    #[serde(skip_serializing_if = "is_default")]
    pub address: String,
    /// What works and what does not, with the fix.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Vec<Condition>,
    /// The generation of the spec that this status describes.
    #[serde(skip_serializing_if = "is_default")]
    pub observed_generation: i64,
}
