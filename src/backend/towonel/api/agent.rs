//! The TowonelAgent resource. Doc comments on fields become the text of `kubectl explain`.

use std::collections::BTreeMap;

use k8s_openapi::{
    api::core::v1::{
        Affinity, LocalObjectReference, PodSecurityContext, ResourceRequirements, SecurityContext, Toleration,
        TopologySpreadConstraint,
    },
    apimachinery::pkg::apis::meta::v1::Condition,
};
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Inheritance, NameRef, TOWONEL};
use crate::api::{DisruptionBudget, PodSettings};
use crate::api::{Meta, NamespacedName, TunnelId, is_default};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Agent {
    #[serde(rename = "metadata")]
    pub meta: Meta,
    pub spec: AgentSpec,
    pub status: AgentStatus,
    #[serde(skip)]
    pub inheritance: Inheritance,
}

impl Agent {
    pub fn tunnel(&self) -> TunnelId {
        let NameRef { name, namespace } = &self.spec.tunnel_ref;
        let namespace = if namespace.is_empty() { self.meta.id.namespace.clone() } else { namespace.as_str().into() };
        TunnelId::new(TOWONEL, &NamespacedName::new(namespace, name.as_str()))
    }
}

/// What the agent should be.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "towonel.io",
    version = "v1alpha1",
    kind = "TowonelAgent",
    shortname = "twa",
    namespaced,
    status = "AgentStatus",
    doc = "A TowonelAgent is a Deployment that dials out to a tunnel's edges. It serves every route of its tunnel, and may add routes of its own.",
    printcolumn = r#"{"name":"Tunnel","type":"string","jsonPath":".spec.tunnelRef.name"}"#,
    printcolumn = r#"{"name":"Phase","type":"string","jsonPath":".status.phase"}"#,
    printcolumn = r#"{"name":"Ready","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].status"}"#,
    printcolumn = r#"{"name":"Age","type":"date","jsonPath":".metadata.creationTimestamp"}"#
)]
#[serde(rename_all = "camelCase")]
pub struct AgentSpec {
    /// The TowonelTunnel that it serves.
    pub tunnel_ref: NameRef,
    /// With ObserveOnly, an object that names this agent in towonel.io/agent-ref publishes nothing.
    #[serde(default)]
    pub mode: AgentMode,
    /// Hostnames to publish. TLS is passed through to the origin.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["hostname"]))]
    pub services: Vec<HttpsEntry>,
    /// TCP ports to publish.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
    pub tcp: Vec<TcpEntry>,
    /// UDP ports to publish.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
    pub udp: Vec<UdpEntry>,
    #[serde(flatten)]
    pub settings: AgentSettings,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum AgentMode {
    #[default]
    Managed,
    ObserveOnly,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HttpsEntry {
    /// The public hostname. "*.example.com" covers one label.
    pub hostname: String,
    /// host:port of a server that speaks TLS and holds the certificate.
    pub origin: String,
    /// passthrough. Towonel no longer terminates TLS, and treats terminate as passthrough.
    #[serde(rename = "edgeTLSMode", default = "passthrough")]
    pub edge_tls_mode: String,
    /// v2 (the default) sends the origin a PROXY header; none does not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub proxy_protocol: String,
    /// false keeps the hostname out of DNS.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dns_record: Option<bool>,
}

fn passthrough() -> String {
    "passthrough".into()
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PortEntry {
    /// Names the entry on the hub; at most 64 bytes. The public port stays with the name.
    pub name: String,
    /// host:port to send the traffic to; only a host for a portRange.
    pub origin: String,
    /// The public port. The hub grants this one or none. When absent, the hub picks one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub preferred_port: i32,
    /// Has no effect.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hostname: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TcpEntry {
    #[serde(flatten)]
    pub port: PortEntry,
    /// v2 sends the origin a PROXY header; none (the default) does not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub proxy_protocol: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UdpEntry {
    #[serde(flatten)]
    pub port: PortEntry,
    /// Up to 512 public ports, each sent to the same number on the origin.
    #[serde(default, skip_serializing_if = "is_default")]
    pub port_range: Option<PortRange>,
    /// Seconds after which a silent flow is forgotten: 1 to 3600, by default 60.
    #[serde(default, skip_serializing_if = "is_default")]
    pub idle_timeout_seconds: Option<i32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PortRange {
    /// The first port.
    pub start: i32,
    /// The last port.
    pub end: i32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct AgentSettings {
    /// Relay URLs, separated by commas, to use instead of the hub's.
    #[serde(skip_serializing_if = "is_default")]
    pub relay_url: String,
    /// Lets edges reach the agent directly instead of through a relay.
    #[serde(skip_serializing_if = "is_default")]
    pub connectivity: Connectivity,
    /// The agent's pods.
    #[serde(skip_serializing_if = "is_default")]
    pub workload: WorkloadSettings,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Connectivity {
    /// Advertise the node's addresses with a node port. Needs irohPort and nodePort.create.
    #[serde(skip_serializing_if = "is_default")]
    pub autodiscover: bool,
    /// The UDP port that the agent listens on; 0 for any.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(range(max = 65535))]
    pub iroh_port: i32,
    /// More ip:port addresses to advertise.
    #[serde(skip_serializing_if = "is_default")]
    pub extra_local_addrs: Vec<String>,
    /// The NodePort Service for autodiscover.
    #[serde(skip_serializing_if = "is_default")]
    pub node_port: NodePort,
}

impl Connectivity {
    pub fn autodiscovers(&self) -> bool {
        self.autodiscover && self.node_port.create && self.iroh_port > 0
    }

    /// Whether autodiscovery is asked for, but lacks one of its three settings.
    pub fn is_incomplete(&self) -> bool {
        (self.autodiscover || self.node_port.create) && !self.autodiscovers()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct NodePort {
    /// Create the Service.
    #[serde(skip_serializing_if = "is_default")]
    pub create: bool,
    /// Its name; by default the agent's, followed by "-iroh".
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// Its node port; by default Kubernetes picks one.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(range(min = 30000, max = 32767))]
    pub port: Option<i32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct WorkloadSettings {
    /// The number of pods. Without it there is one at first, and an autoscaler may change that.
    #[serde(skip_serializing_if = "is_default")]
    pub replicas: Option<i32>,
    /// The agent's image; by default the version that this operator pins.
    #[serde(skip_serializing_if = "is_default")]
    pub image: String,
    /// The container's resources. Memory defaults to a request of 128Mi and a limit of 512Mi.
    #[serde(skip_serializing_if = "is_default")]
    pub resources: ResourceRequirements,
    /// The pod's node selector.
    #[serde(skip_serializing_if = "is_default")]
    pub node_selector: BTreeMap<String, String>,
    /// The pod's tolerations.
    #[serde(skip_serializing_if = "is_default")]
    pub tolerations: Vec<Toleration>,
    /// The pod's affinity.
    #[serde(skip_serializing_if = "is_default")]
    pub affinity: Option<Affinity>,
    /// The pod's image pull secrets.
    #[serde(skip_serializing_if = "is_default")]
    pub image_pull_secrets: Vec<LocalObjectReference>,
    /// More labels for the pods.
    #[serde(skip_serializing_if = "is_default")]
    pub pod_labels: BTreeMap<String, String>,
    /// Annotations for the pods.
    #[serde(skip_serializing_if = "is_default")]
    pub pod_annotations: BTreeMap<String, String>,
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
    /// Turns off UDP segmentation offload, which some pod networks drop.
    #[serde(rename = "disableUDPGSO", skip_serializing_if = "is_default")]
    pub disable_udp_gso: bool,
}

impl WorkloadSettings {
    /// As the other kinds have them. They are a type of their own for the Go operator's schema.
    pub fn pods(&self) -> PodSettings {
        let own = self.clone();
        PodSettings {
            replicas: own.replicas,
            image: own.image,
            image_pull_secrets: own.image_pull_secrets,
            log_level: Default::default(),
            resources: own.resources,
            pod_labels: own.pod_labels,
            pod_annotations: own.pod_annotations,
            node_selector: own.node_selector,
            tolerations: own.tolerations,
            affinity: own.affinity,
            priority_class_name: own.priority_class_name,
            topology_spread_constraints: own.topology_spread_constraints,
            host_network: own.host_network,
            disruption_budget: own.disruption_budget,
            pod_security_context: own.pod_security_context,
            security_context: own.security_context,
        }
    }
}

/// What the operator last saw and did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct AgentStatus {
    /// Ready when the token, the configuration, the ports and the pods all are.
    #[serde(skip_serializing_if = "is_default")]
    pub phase: Option<AgentPhase>,
    /// The hash of the configuration that its Deployment was last given.
    #[serde(skip_serializing_if = "is_default")]
    pub observed_config_hash: String,
    /// The Secret from which its pods read the token.
    #[serde(skip_serializing_if = "is_default")]
    pub rendered_secret_ref: Option<NameRef>,
    /// What works and what does not, with the fix.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Vec<Condition>,
    /// The generation of the spec that this status describes.
    #[serde(skip_serializing_if = "is_default")]
    pub observed_generation: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum AgentPhase {
    Pending,
    WaitingForTunnel,
    Ready,
}
