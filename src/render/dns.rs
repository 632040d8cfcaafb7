//! The DNSEndpoint by which a tunnel hands its hostnames to external-dns.

use kube::{CustomResource, api::ObjectMeta};
use serde::{Deserialize, Serialize};

use crate::{
    api::{ProviderSetting, TunnelId, names},
    plan::naming::short_hash,
};

#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[kube(group = "externaldns.k8s.io", version = "v1alpha1", kind = "DNSEndpoint", root = "DnsEndpoint")]
#[kube(namespaced, schema = "disabled", derive = "PartialEq")]
#[serde(default)]
pub struct DnsEndpointSpec {
    pub endpoints: Vec<Endpoint>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Endpoint {
    pub dns_name: String,
    pub record_type: String,
    pub targets: Vec<String>,
    #[serde(rename = "recordTTL")]
    pub record_ttl: i64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub provider_specific: Vec<ProviderSetting>,
}

/// The value of `towonel.io/owner-tunnel`.
pub fn owner_label(tunnel: &TunnelId) -> String {
    short_hash(&tunnel.to_string(), 16)
}

pub fn is_endpoint_of(endpoint: &ObjectMeta, tunnel: &TunnelId) -> bool {
    let label = |key| endpoint.labels.as_ref()?.get(key).map(String::as_str);
    label(names::MANAGED_BY) == Some(names::OPERATOR) && label(names::OWNER_TUNNEL) == Some(&owner_label(tunnel))
}
