//! The records that a tunnel's hostnames need.

use std::{collections::BTreeSet, str::FromStr};

use crate::{
    api::Dns,
    backend::towonel::api::{DnsRecord, DnsRecordType},
    model::{Hostname, Record, RouteKey},
    plan::TunnelPlan,
    render::{Endpoint, port_endpoints},
};

const TYPES: [(DnsRecordType, &str); 2] = [(DnsRecordType::A, "A"), (DnsRecordType::Aaaa, "AAAA")];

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

/// One for each hostname that the hub has confirmed and nobody keeps out of DNS, and for each port that has a name.
pub fn dns_records<'a>(
    plan: &TunnelPlan,
    dns: &Dns,
    confirmed: &BTreeSet<String>,
    target: &'a Hostname,
    routes: impl Iterator<Item = &'a Record>,
) -> Vec<DnsRecord> {
    let opted_out = |name: &str| {
        plan.table.routes.get(&RouteKey::Tls(Hostname::recorded(name))).is_some_and(|route| !route.entry.dns_record)
    };
    let hostnames = plan.hostnames();
    let by_name = (hostnames.iter())
        .filter(|name| confirmed.contains(**name) && !opted_out(name))
        .filter(|name| dns.include_wildcards || !name.starts_with('*'))
        .flat_map(|name| Endpoint::pointing(dns, name, &[target.as_str()].into()));
    let endpoints = by_name.chain(port_endpoints(dns, routes, &hostnames, Some(target.as_str())));
    let records = endpoints.flat_map(|Endpoint { dns_name, record_type, targets, .. }| {
        let kind = TYPES.iter().find(|(_, name)| *name == record_type).map_or(DnsRecordType::Cname, |(kind, _)| *kind);
        targets.into_iter().map(move |target| DnsRecord {
            hostname: dns_name.clone(),
            kind,
            target,
            port: None,
            protocol: None,
        })
    });
    records.collect()
}

pub fn endpoints(dns: &Dns, records: &[DnsRecord]) -> Vec<Endpoint> {
    let names = records.chunk_by(|a, b| a.hostname == b.hostname).filter_map(|all| Some((&all.first()?.hostname, all)));
    names
        .flat_map(|(name, all)| Endpoint::pointing(dns, name, &all.iter().map(|it| it.target.as_str()).collect()))
        .collect()
}
