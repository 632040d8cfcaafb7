//! The OctaviaTunnel resource. Doc comments become the text of `kubectl explain`.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    api::{DeletionPolicy, PolicyRule, SecretKeyRef, StoredRoute, is_default},
    model::Status,
};

/// What the tunnel should be.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "towonel.io",
    version = "v1alpha1",
    kind = "OctaviaTunnel",
    category = "tunnels",
    namespaced,
    status = "OctaviaTunnelStatus",
    doc = "An OctaviaTunnel gives each LoadBalancer Service of class towonel.io/octavia an OpenStack load balancer.",
    printcolumn = r#"{"name":"Ready","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].status"}"#,
    printcolumn = r#"{"name":"Reason","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].reason"}"#,
    printcolumn = r#"{"name":"Serving","type":"string","jsonPath":".status.conditions[?(@.type==\"Serving\")].status"}"#,
    printcolumn = r#"{"name":"Mark","type":"string","jsonPath":".status.mark"}"#,
    printcolumn = r#"{"name":"Routes","type":"string","jsonPath":".status.summary"}"#,
    printcolumn = r#"{"name":"Age","type":"date","jsonPath":".metadata.creationTimestamp"}"#,
    printcolumn = r#"{"name":"Message","type":"string","priority":1,"jsonPath":".status.conditions[?(@.type==\"Ready\")].message"}"#
)]
#[serde(rename_all = "camelCase")]
pub struct OctaviaTunnelSpec {
    /// The Secret with a clouds.yaml that holds an application credential. Here the key is "clouds.yaml" when empty.
    #[serde(default)]
    #[schemars(!default)]
    pub clouds_secret_ref: SecretKeyRef,
    /// The entry of that file; by default its only one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cloud: String,
    /// The region; by default the entry's region_name, or the cloud's only one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub region: String,
    /// The Secret with the cloud's private CA. Here the key is "ca.crt" when empty.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ca_secret_ref: Option<SecretKeyRef>,
    /// The IPv4 subnet from which each load balancer gets its own address.
    #[serde(default)]
    #[schemars(!default, length(min = 1, max = 253))]
    pub vip_subnet_id: String,
    /// The subnet on which the nodes are reached; by default vipSubnetId.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 253))]
    pub member_subnet_id: String,
    /// The external network from which each Service gets a floating IP. Without it, Services are private.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 253))]
    pub floating_network_id: String,
    /// Says that vipSubnetId has public addresses, so that Services are public with no floating IP.
    #[serde(default, skip_serializing_if = "is_default")]
    pub public_vip: bool,
    /// Octavia's provider; ovn by default.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 253))]
    pub provider: String,
    /// How a connection's node is picked; by default SOURCE_IP_PORT on ovn, and else ROUND_ROBIN.
    #[serde(default, skip_serializing_if = "is_default")]
    pub algorithm: Option<Algorithm>,
    /// A security group that you keep on the nodes' ports, and that gets the rules. By default the operator makes and attaches one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub security_group_id: String,
    /// Takes the project's default security group off each node's port that has another group of yours. It is not put back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub remove_default_group: bool,
    /// Marks what this tunnel makes in the project; by default a hash of the cluster and the tunnel's name. Two tunnels with one mark delete each other's load balancers.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 63))]
    pub mark: String,
    /// Whether deleting the tunnel removes all that it made, or leaves it open and serving.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deletion_policy: DeletionPolicy,
    /// What other namespaces may do with this tunnel; its own namespace may do everything. When absent, the operator's --default-policy decides.
    #[serde(default, skip_serializing_if = "is_default")]
    pub policy: Option<Vec<BalancerRule>>,
    /// Takes the new Services of this class that name no tunnel, when several tunnels would admit them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub default: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Algorithm {
    SourceIpPort,
    SourceIp,
    RoundRobin,
    LeastConnections,
}

/// The providers that differ in what we must do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Provider {
    /// It keeps the client's address, so the nodes' firewall can filter by it. Its listeners cannot.
    Ovn,
    /// A proxy, whose listeners filter.
    Amphora,
    Other,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BalancerRule {
    /// The namespaces that the rule is for, or "*" for all.
    pub namespaces: Vec<String>,
    /// Ports that their load balancers may have: a number, a range such as "8000-9000", or "*".
    #[serde(default, skip_serializing_if = "is_default")]
    pub ports: Vec<IntOrString>,
    /// Whether their Services may have no selector, and so lead to any address.
    #[serde(default, skip_serializing_if = "is_default")]
    pub allow_origin: bool,
}

/// What the operator last saw and did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OctaviaTunnelStatus {
    #[serde(flatten)]
    shared: Status<StoredRoute>,
    #[serde(flatten)]
    own: ProjectStatus,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ProjectStatus {
    /// All that the tunnel makes is named or described "towonel:" and this. Once it is set, the networks and the provider cannot change.
    #[serde(skip_serializing_if = "is_default")]
    pub mark: String,
    /// The project that has it all. A credential for another is refused.
    #[serde(skip_serializing_if = "is_default")]
    pub project_id: String,
    /// The region that has it all.
    #[serde(skip_serializing_if = "is_default")]
    pub region: String,
}

impl OctaviaTunnelSpec {
    pub fn provider_name(&self) -> &str {
        if self.provider.is_empty() { "ovn" } else { &self.provider }
    }

    pub fn provider(&self) -> Provider {
        match self.provider_name() {
            "ovn" => Provider::Ovn,
            "amphora" | "amphorav2" | "octavia" => Provider::Amphora,
            _ => Provider::Other,
        }
    }

    pub fn algorithm(&self) -> Algorithm {
        let usual = if self.provider() == Provider::Ovn { Algorithm::SourceIpPort } else { Algorithm::RoundRobin };
        self.algorithm.unwrap_or(usual)
    }
}

impl From<&BalancerRule> for PolicyRule {
    fn from(rule: &BalancerRule) -> PolicyRule {
        let BalancerRule { namespaces, ports, allow_origin } = rule.clone();
        PolicyRule { namespaces, ports, allow_origin, ..PolicyRule::default() }
    }
}
