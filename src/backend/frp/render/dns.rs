//! The records that a tunnel's hostnames need.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::IpAddr,
};

use crate::{
    api::Dns,
    model::{Hostname, Record},
    plan::Table,
    render::Endpoint,
};

/// For each hostname that has been served, and that none of its routes keeps out of DNS.
pub fn endpoints<'a>(dns: &Dns, table: &Table, routes: impl Iterator<Item = &'a Record>) -> Vec<Endpoint> {
    let mut targets = BTreeMap::<&Hostname, BTreeSet<&str>>::new();
    for (hostname, route) in routes.filter_map(|route| Some((route.key.hostname()?, route))) {
        if table.routes_at(hostname).all(|it| it.entry.dns_record) && (dns.include_wildcards || !hostname.is_wildcard())
        {
            targets.entry(hostname).or_default().extend(route.addresses());
        }
    }
    let chosen = Hostname::parse_target(&dns.cname_target).ok();
    let served = targets.into_iter().filter(|(_, addresses)| !addresses.is_empty());
    let records = |(hostname, addresses): (&Hostname, BTreeSet<&str>)| match &chosen {
        Some(target) => records(dns, hostname.as_str(), &[target.as_str()].into()),
        None => records(dns, hostname.as_str(), &addresses),
    };
    served.flat_map(records).collect()
}

/// A CNAME stands alone and has one target, so addresses win over names, and the first name over the others.
fn records(dns: &Dns, hostname: &str, targets: &BTreeSet<&str>) -> Vec<Endpoint> {
    let of_family = |(record_type, is_v6): (&str, bool)| {
        let addresses = targets.iter().filter(|it| it.parse::<IpAddr>().is_ok_and(|it| it.is_ipv6() == is_v6));
        Some(Endpoint::new(dns, hostname, record_type, addresses.map(|it| it.to_string()).collect()))
            .filter(|it| !it.targets.is_empty())
    };
    let by_address: Vec<_> = [("A", false), ("AAAA", true)].into_iter().filter_map(of_family).collect();
    match targets.first().filter(|first| by_address.is_empty() && **first != hostname) {
        Some(name) => vec![Endpoint::new(dns, hostname, "CNAME", vec![name.to_string()])],
        None => by_address,
    }
}
