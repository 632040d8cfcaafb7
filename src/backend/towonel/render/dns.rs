//! The records that a tunnel's hostnames need, and the DNSEndpoint that hands them to external-dns.

use std::{collections::BTreeSet, str::FromStr};

use kube::api::ObjectMeta;

use crate::{
    api::{NamespacedName, TunnelId, names},
    backend::towonel::api::{Dns, DnsRecord, DnsRecordType},
    model::{Hostname, RouteKey},
    plan::TunnelPlan,
    render::{DnsEndpoint, DnsEndpointSpec, Endpoint, owner_label},
};

/// One `--dns-edge-target`.
#[derive(Clone, Debug, PartialEq)]
pub struct EdgeTarget {
    pub region: String,
    pub hostname: Hostname,
}

impl FromStr for EdgeTarget {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (region, hostname) =
            text.split_once('=').filter(|(region, _)| !region.trim().is_empty()).ok_or("write REGION=FQDN")?;
        let hostname = Hostname::parse_target(hostname).map_err(|fault| fault.to_string())?;
        Ok(EdgeTarget { region: region.trim().to_uppercase(), hostname })
    }
}

/// A CNAME for each hostname that the hub has confirmed and nobody keeps out of DNS.
pub fn dns_records(plan: &TunnelPlan, dns: &Dns, confirmed: &BTreeSet<String>, target: &Hostname) -> Vec<DnsRecord> {
    let opted_out = |name: &str| {
        plan.table.routes.get(&RouteKey::Tls(Hostname::recorded(name))).is_some_and(|route| !route.entry.dns_record)
    };
    (plan.hostnames().into_iter())
        .filter(|name| confirmed.contains(*name) && !opted_out(name) && *name != target.as_str())
        .filter(|name| dns.include_wildcards || !name.starts_with('*'))
        .map(|name| DnsRecord {
            hostname: name.into(),
            kind: DnsRecordType::Cname,
            target: target.to_string(),
            port: None,
            protocol: None,
        })
        .collect()
}

pub fn dns_endpoint_id(id: &TunnelId, dns: &Dns) -> NamespacedName {
    let name = Some(format!("towonel.{}.{}", id.namespace, id.name)).filter(|name| name.len() <= 253);
    let namespace = Some(dns.namespace.as_str()).filter(|namespace| !namespace.is_empty());
    NamespacedName::new(
        namespace.unwrap_or(&id.namespace),
        name.unwrap_or_else(|| format!("towonel.{}", owner_label(id))),
    )
}

pub fn dns_endpoint(tunnel: &TunnelId, dns: &Dns, records: &[DnsRecord]) -> DnsEndpoint {
    let id = dns_endpoint_id(tunnel, dns);
    let (mut labels, mut annotations) = (dns.labels.clone(), dns.annotations.clone());
    labels.insert(names::MANAGED_BY.into(), names::OPERATOR.into());
    labels.insert(names::OWNER_TUNNEL.into(), owner_label(tunnel));
    annotations.insert(names::OWNER_TUNNEL_REF.into(), tunnel.to_string());
    let endpoints = records.iter().map(|record| Endpoint {
        dns_name: record.hostname.clone(),
        record_type: "CNAME".into(),
        targets: vec![record.target.clone()],
        record_ttl: dns.default_ttl.into(),
        provider_specific: dns.provider_specific.clone(),
    });
    let metadata = ObjectMeta {
        name: Some(id.name.to_string()),
        namespace: Some(id.namespace.to_string()),
        labels: Some(labels),
        annotations: Some(annotations),
        ..ObjectMeta::default()
    };
    DnsEndpoint { metadata, spec: DnsEndpointSpec { endpoints: endpoints.collect() } }
}
