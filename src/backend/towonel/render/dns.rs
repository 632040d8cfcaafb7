//! The records that a tunnel's hostnames need.

use std::{collections::BTreeSet, str::FromStr};

use crate::{
    api::Dns,
    backend::towonel::api::{DnsRecord, DnsRecordType},
    model::{Hostname, RouteKey},
    plan::TunnelPlan,
    render::Endpoint,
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

pub fn endpoints(dns: &Dns, records: &[DnsRecord]) -> Vec<Endpoint> {
    records.iter().map(|record| Endpoint::new(dns, &record.hostname, "CNAME", vec![record.target.clone()])).collect()
}
