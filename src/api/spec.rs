//! The parts of a spec that every kind of tunnel shares. Doc comments become the text of `kubectl explain`.

use std::collections::BTreeMap;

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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SecretKeyRef {
    /// The Secret's name.
    pub name: String,
    /// The key in the Secret; "token" when empty.
    #[serde(default, skip_serializing_if = "is_default")]
    pub key: String,
}

impl SecretKeyRef {
    pub fn key(&self) -> &str {
        self.key_or("token")
    }

    pub fn key_or<'a>(&'a self, usual: &'a str) -> &'a str {
        if self.key.is_empty() { usual } else { &self.key }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum DeletionPolicy {
    #[default]
    Delete,
    Retain,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Dns {
    /// DNSEndpoint writes one such object, with records for each hostname that the remote side has confirmed.
    pub mode: DnsMode,
    /// The records' time to live, in seconds.
    #[serde(rename = "defaultTTL")]
    pub default_ttl: i32,
    /// The namespace of the DNSEndpoint; the tunnel's by default.
    #[serde(skip_serializing_if = "is_default")]
    pub namespace: String,
    /// What records point at: a name, or an address for an A or AAAA record. By default Towonel takes the operator's --dns-edge-target for the region, and frp the server's public address.
    #[serde(skip_serializing_if = "is_default")]
    pub cname_target: String,
    /// Also publish hostnames that begin with "*.".
    #[serde(skip_serializing_if = "is_default")]
    pub include_wildcards: bool,
    /// Labels for the DNSEndpoint.
    #[serde(skip_serializing_if = "is_default")]
    pub labels: BTreeMap<String, String>,
    /// Annotations for the DNSEndpoint.
    #[serde(skip_serializing_if = "is_default")]
    pub annotations: BTreeMap<String, String>,
    /// Provider settings for every record.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(length(max = 100))]
    pub provider_specific: Vec<ProviderSetting>,
}

impl Default for Dns {
    fn default() -> Self {
        Self {
            mode: DnsMode::Disabled,
            default_ttl: 300,
            namespace: String::new(),
            cname_target: String::new(),
            include_wildcards: false,
            labels: BTreeMap::new(),
            annotations: BTreeMap::new(),
            provider_specific: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum DnsMode {
    Disabled,
    #[serde(rename = "DNSEndpoint")]
    DnsEndpoint,
}
