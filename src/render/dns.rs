//! The DNSEndpoint by which a tunnel hands its hostnames to external-dns.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::IpAddr,
};

use kube::{CustomResource, api::ObjectMeta};
use serde::{Deserialize, Serialize};

use crate::{
    api::{Dns, NamespacedName, ProviderSetting, RouteState, TunnelId, names},
    model::Record,
    model::naming::short_hash,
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

    /// A CNAME stands alone and has one target, so addresses win over names, and the first name over the others.
    pub fn pointing(dns: &Dns, name: &str, targets: &BTreeSet<&str>) -> Vec<Endpoint> {
        let of_family = |(record_type, is_v6): (&str, bool)| {
            let addresses = targets.iter().filter(|it| it.parse::<IpAddr>().is_ok_and(|it| it.is_ipv6() == is_v6));
            Some(Endpoint::new(dns, name, record_type, addresses.map(|it| it.to_string()).collect()))
                .filter(|it| !it.targets.is_empty())
        };
        let by_address: Vec<_> = [("A", false), ("AAAA", true)].into_iter().filter_map(of_family).collect();
        match targets.first().filter(|first| by_address.is_empty() && **first != name) {
            Some(target) => vec![Endpoint::new(dns, name, "CNAME", vec![target.to_string()])],
            None => by_address,
        }
    }
}

/// For each `dns-name`: the addresses of its ports, or else `usual`. A name that the tunnel has as a hostname is left alone.
pub fn port_endpoints<'a>(
    dns: &Dns,
    routes: impl Iterator<Item = &'a Record>,
    hostnames: &BTreeSet<&str>,
    usual: Option<&'a str>,
) -> Vec<Endpoint> {
    let mut targets = BTreeMap::<&str, BTreeSet<&str>>::new();
    for route in routes.filter(|it| it.ports.is_some() && it.state != RouteState::Refused) {
        let name = route.options.dns_name.as_str();
        if !name.is_empty() && !hostnames.contains(name) {
            targets
                .entry(name)
                .or_default()
                .extend(route.addresses().chain(usual.filter(|_| route.address.is_empty())));
        }
    }
    targets.iter().flat_map(|(name, addresses)| Endpoint::pointing(dns, name, addresses)).collect()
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
