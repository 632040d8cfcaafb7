//! The TowonelTunnel resource. Doc comments on fields become the text of `kubectl explain`.

use std::collections::{BTreeMap, BTreeSet};

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AgentSettings, DecodeError, Meta, TunnelStatus, is_default};

pub const DEFAULT_REGION: &str = "EU";

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Tunnel {
    #[serde(rename = "metadata")]
    pub meta: Meta,
    pub spec: TunnelSpec,
    pub status: TunnelStatus,
    /// Why the stored spec cannot be read. `spec` then holds only defaults, and nothing may act on it.
    #[serde(skip)]
    pub spec_error: Option<DecodeError>,
}

/// What the tunnel should be.
#[derive(CustomResource, Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "towonel.io",
    version = "v1alpha1",
    kind = "TowonelTunnel",
    shortname = "twt",
    namespaced,
    status = "TunnelStatus",
    doc = "A TowonelTunnel is one invite on a Towonel hub: the hostnames and public ports that its agents may serve.",
    printcolumn = r#"{"name":"Region","type":"string","jsonPath":".spec.region"}"#,
    printcolumn = r#"{"name":"InviteID","type":"string","jsonPath":".status.inviteId"}"#,
    printcolumn = r#"{"name":"Ready","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].status"}"#,
    printcolumn = r#"{"name":"Reason","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].reason"}"#,
    printcolumn = r#"{"name":"Serving","type":"string","jsonPath":".status.conditions[?(@.type==\"Serving\")].status"}"#,
    printcolumn = r#"{"name":"Routes","type":"string","jsonPath":".status.summary"}"#,
    printcolumn = r#"{"name":"Age","type":"date","jsonPath":".metadata.creationTimestamp"}"#,
    printcolumn = r#"{"name":"Message","type":"string","priority":1,"jsonPath":".status.conditions[?(@.type==\"Ready\")].message"}"#
)]
#[serde(default, rename_all = "camelCase")]
pub struct TunnelSpec {
    /// The region whose edges serve the tunnel: any name that the hub knows. Changing it needs a new invite (annotation towonel.io/reissue).
    pub region: String,
    /// More regions whose edges the agents connect to. Changing them needs a new invite.
    #[serde(skip_serializing_if = "is_default")]
    pub failover_regions: Vec<String>,
    /// The Secret, in this namespace, that holds the hub's API key. Without it the operator's own key is used.
    #[serde(skip_serializing_if = "is_default")]
    pub api_key_secret_ref: Option<SecretKeyRef>,
    /// Seconds until the token can start no more agents: 0 for never, at most 2592000. Changing it needs a new invite.
    pub token_expiry: i64,
    /// Whether deleting the tunnel deletes its invite, ports, token Secret and DNS records, or keeps them.
    pub deletion_policy: DeletionPolicy,
    /// Hostnames to hold on the invite although no route here serves them.
    #[serde(skip_serializing_if = "is_default")]
    pub extra_hostnames: Vec<String>,
    /// Hands the tunnel's hostnames to external-dns.
    #[serde(skip_serializing_if = "is_default")]
    pub dns: Dns,
    /// Settings for the agent that the operator generates.
    #[serde(skip_serializing_if = "is_default")]
    pub default_agent: Option<AgentSettings>,
    /// What other namespaces may do with this tunnel; its own namespace may do everything. When absent, the operator's --default-policy decides. An empty list allows no other namespace.
    #[serde(skip_serializing_if = "is_default")]
    pub policy: Option<Vec<PolicyRule>>,
    /// Takes the new sources that name no tunnel, when several tunnels would admit them.
    #[serde(skip_serializing_if = "is_default")]
    pub default: bool,
}

impl Default for TunnelSpec {
    fn default() -> Self {
        Self {
            region: DEFAULT_REGION.into(),
            failover_regions: Vec::new(),
            api_key_secret_ref: None,
            token_expiry: 0,
            deletion_policy: DeletionPolicy::Delete,
            extra_hostnames: Vec::new(),
            dns: Dns::default(),
            default_agent: None,
            policy: None,
            default: false,
        }
    }
}

impl TunnelSpec {
    pub fn failover_set(&self) -> BTreeSet<String> {
        failover_set(&self.region, &self.failover_regions)
    }

    /// The name and key of the API key Secret, unless the operator's key is to be used.
    pub fn api_key_secret(&self) -> Option<(&str, &str)> {
        let secret = self.api_key_secret_ref.as_ref().filter(|secret| !secret.name.is_empty())?;
        Some((&secret.name, if secret.key.is_empty() { "token" } else { &secret.key }))
    }
}

/// The regions beside the primary one, as the hub stores them.
pub fn failover_set(primary: &str, others: &[String]) -> BTreeSet<String> {
    let others = others.iter().filter(|region| !region.trim().is_empty()).map(|region| normal_region(region));
    others.filter(|region| *region != normal_region(primary)).collect()
}

/// A region as the hub stores it.
pub fn normal_region(region: &str) -> String {
    match region.trim() {
        "" => DEFAULT_REGION.into(),
        region => region.to_uppercase(),
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SecretKeyRef {
    /// The Secret's name.
    pub name: String,
    /// The key in the Secret; "token" when empty.
    #[serde(default, skip_serializing_if = "is_default")]
    pub key: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum DeletionPolicy {
    Delete,
    Retain,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Dns {
    /// DNSEndpoint writes one such object, with a CNAME for each hostname that the hub has confirmed.
    pub mode: DnsMode,
    /// The records' time to live, in seconds.
    #[serde(rename = "defaultTTL")]
    pub default_ttl: i32,
    /// The namespace of the DNSEndpoint; the tunnel's by default.
    #[serde(skip_serializing_if = "is_default")]
    pub namespace: String,
    /// What the CNAMEs point at; by default the operator's --dns-edge-target for the invite's region.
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
#[serde(rename_all = "camelCase")]
pub struct PolicyRule {
    /// The namespaces that the rule is for, or "*" for all.
    pub namespaces: Vec<String>,
    /// Hostnames they may claim: an exact name, "*.zone" for every name under a zone, or "*".
    #[serde(default, skip_serializing_if = "is_default")]
    pub hostnames: Vec<String>,
    /// Public ports they may claim: a number, a range such as "30000-30100", "auto" for one that the hub picks, or "*".
    #[serde(default, skip_serializing_if = "is_default")]
    pub ports: Vec<k8s_openapi::apimachinery::pkg::util::intstr::IntOrString>,
    /// Whether they may send traffic to any address, not only to their own pods.
    #[serde(default, skip_serializing_if = "is_default")]
    pub allow_origin: bool,
    /// Whether they may run agents. An agent is given the token, and so controls the whole tunnel.
    #[serde(default, skip_serializing_if = "is_default")]
    pub allow_agents: bool,
}
