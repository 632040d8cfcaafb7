//! The DNSEndpoint by which a tunnel hands its hostnames to external-dns.

use kube::{CustomResource, api::ObjectMeta};
use serde::{Deserialize, Serialize};

use crate::{
    api::{Dns, NamespacedName, ProviderSetting, TunnelId, names},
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

impl Endpoint {
    pub fn new(dns: &Dns, name: &str, record_type: &str, targets: Vec<String>) -> Endpoint {
        Endpoint {
            dns_name: name.into(),
            record_type: record_type.into(),
            targets,
            record_ttl: dns.default_ttl.into(),
            provider_specific: dns.provider_specific.clone(),
        }
    }
}

pub fn dns_endpoint_id(id: &TunnelId, dns: &Dns) -> NamespacedName {
    let name = Some(format!("{}.{}.{}", id.kind, id.namespace, id.name)).filter(|name| name.len() <= 253);
    let namespace = Some(dns.namespace.as_str()).filter(|namespace| !namespace.is_empty());
    NamespacedName::new(
        namespace.unwrap_or(&id.namespace),
        name.unwrap_or_else(|| format!("{}.{}", id.kind, owner_label(id))),
    )
}

pub fn dns_endpoint(tunnel: &TunnelId, dns: &Dns, endpoints: Vec<Endpoint>) -> DnsEndpoint {
    let id = dns_endpoint_id(tunnel, dns);
    let (mut labels, mut annotations) = (dns.labels.clone(), dns.annotations.clone());
    labels.insert(names::MANAGED_BY.into(), names::OPERATOR.into());
    labels.insert(names::OWNER_TUNNEL.into(), owner_label(tunnel));
    annotations.insert(names::OWNER_TUNNEL_REF.into(), tunnel.to_string());
    let metadata = ObjectMeta {
        name: Some(id.name.to_string()),
        namespace: Some(id.namespace.to_string()),
        labels: Some(labels),
        annotations: Some(annotations),
        ..ObjectMeta::default()
    };
    DnsEndpoint { metadata, spec: DnsEndpointSpec { endpoints } }
}
