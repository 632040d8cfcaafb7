//! The TowonelTunnel resource. Doc comments on fields become the text of `kubectl explain`.

use std::collections::BTreeSet;

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AgentSettings, TunnelStatus};
use crate::api::{DeletionPolicy, Dns, PolicyRule, SecretKeyRef, is_default};

pub const DEFAULT_REGION: &str = "EU";

/// What the tunnel should be.
#[derive(CustomResource, Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "towonel.io",
    version = "v1alpha1",
    kind = "TowonelTunnel",
    shortname = "twt",
    category = "tunnels",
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

/// What an invite is made with, and a hub cannot change afterwards.
#[derive(PartialEq)]
pub struct InviteTerms {
    pub region: String,
    pub failover_regions: BTreeSet<String>,
    pub expiry_seconds: i64,
}

impl InviteTerms {
    pub const FIELDS: [&str; 3] = ["spec.region", "spec.failoverRegions", "spec.tokenExpiry"];

    /// The regions as the hub stores them.
    pub fn new(region: &str, failover: &[String], expiry_seconds: i64) -> InviteTerms {
        let region = normal_region(region);
        let others = failover.iter().filter(|other| !other.trim().is_empty()).map(|other| normal_region(other));
        InviteTerms { failover_regions: others.filter(|other| *other != region).collect(), region, expiry_seconds }
    }

    pub fn differing_fields(&self, other: &InviteTerms) -> impl Iterator<Item = &'static str> + use<> {
        let differences = [
            self.region != other.region,
            self.failover_regions != other.failover_regions,
            self.expiry_seconds != other.expiry_seconds,
        ];
        InviteTerms::FIELDS.into_iter().zip(differences).filter_map(|(field, differs)| differs.then_some(field))
    }
}

impl TunnelSpec {
    pub fn invite_terms(&self) -> InviteTerms {
        InviteTerms::new(&self.region, &self.failover_regions, self.token_expiry)
    }

    /// The name and key of the API key Secret, unless the operator's key is to be used.
    pub fn api_key_secret(&self) -> Option<(&str, &str)> {
        let secret = self.api_key_secret_ref.as_ref().filter(|secret| !secret.name.is_empty())?;
        Some((&secret.name, secret.key()))
    }
}

/// A region as the hub stores it.
pub fn normal_region(region: &str) -> String {
    match region.trim() {
        "" => DEFAULT_REGION.into(),
        region => region.to_uppercase(),
    }
}
