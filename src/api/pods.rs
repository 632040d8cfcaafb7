//! The settings of the pods that we run. Doc comments become the text of `kubectl explain`.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{
    Affinity, LocalObjectReference, PodSecurityContext, ResourceRequirements, SecurityContext, Toleration,
    TopologySpreadConstraint,
};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct PodSettings {
    /// The number of pods. Without it there is one at first, and an autoscaler may change that.
    #[serde(skip_serializing_if = "is_default")]
    pub replicas: Option<i32>,
    /// The image; by default the version that this operator pins. For frp it needs a shell, and frpc or frps on its path.
    #[serde(skip_serializing_if = "is_default")]
    pub image: String,
    /// The pod's image pull secrets.
    #[serde(skip_serializing_if = "is_default")]
    pub image_pull_secrets: Vec<LocalObjectReference>,
    /// How much it logs. At info frpc logs every probe, and at debug cloudflared logs the headers of every request.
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
    /// How the pods spread. A constraint with no labelSelector selects these pods.
    #[serde(skip_serializing_if = "is_default")]
    pub topology_spread_constraints: Vec<TopologySpreadConstraint>,
    /// Runs the pods in their node's network, one to a node. An old pod then stops before its successor starts.
    #[serde(skip_serializing_if = "is_default")]
    pub host_network: bool,
    /// Makes a PodDisruptionBudget for the pods.
    #[serde(skip_serializing_if = "is_default")]
    pub disruption_budget: Option<DisruptionBudget>,
    /// Replaces the pod's default security context, which meets the restricted Pod Security level.
    #[serde(skip_serializing_if = "is_default")]
    pub pod_security_context: Option<PodSecurityContext>,
    /// Replaces the container's default security context.
    #[serde(skip_serializing_if = "is_default")]
    pub security_context: Option<SecurityContext>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct DisruptionBudget {
    /// The pods that must stay, as a number or a percentage.
    #[serde(skip_serializing_if = "is_default")]
    pub min_available: Option<IntOrString>,
    /// The pods that may be evicted at once; one when neither field is set.
    #[serde(skip_serializing_if = "is_default")]
    pub max_unavailable: Option<IntOrString>,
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
