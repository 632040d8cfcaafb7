//! The parts of a spec that every kind of tunnel shares. Doc comments become the text of `kubectl explain`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PolicyRule {
    /// The namespaces that the rule is for, or "*" for all.
    pub namespaces: Vec<String>,
    /// Hostnames they may claim: an exact name, "*.zone" for every name under a zone, or "*".
    #[serde(default, skip_serializing_if = "is_default")]
    pub hostnames: Vec<String>,
    /// Public ports they may claim: a number, a range such as "30000-30100", "auto" for one that is picked for them, or "*".
    #[serde(default, skip_serializing_if = "is_default")]
    pub ports: Vec<k8s_openapi::apimachinery::pkg::util::intstr::IntOrString>,
    /// Whether they may send traffic to any address, not only to their own pods.
    #[serde(default, skip_serializing_if = "is_default")]
    pub allow_origin: bool,
    /// Whether they may run agents. An agent is given the token, and so controls the whole tunnel.
    #[serde(default, skip_serializing_if = "is_default")]
    pub allow_agents: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ProviderSetting {
    /// The setting's name, as external-dns spells it.
    #[schemars(length(min = 1, max = 253))]
    pub name: String,
    /// Its value.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 4096))]
    pub value: String,
}
