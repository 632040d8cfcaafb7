//! The records that a tunnel's hostnames need.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    api::Dns,
    model::{Hostname, Record},
    plan::Table,
    render::{Endpoint, port_endpoints},
};

/// For each hostname that has been served, and that none of its routes keeps out of DNS, and for each port that has a name.
pub fn endpoints<'a>(dns: &Dns, table: &Table, routes: impl Iterator<Item = &'a Record> + Clone) -> Vec<Endpoint> {
    let mut targets = BTreeMap::<&Hostname, BTreeSet<&str>>::new();
    for (hostname, route) in routes.clone().filter_map(|route| Some((route.key.hostname()?, route))) {
        if table.routes_at(hostname).all(|it| it.entry.dns_record) && (dns.include_wildcards || !hostname.is_wildcard())
        {
            targets.entry(hostname).or_default().extend(route.addresses());
        }
    }
    let chosen = Hostname::parse_target(&dns.cname_target).ok();
    let served = targets.into_iter().filter(|(_, addresses)| !addresses.is_empty());
    let records = |(hostname, addresses): (&Hostname, BTreeSet<&str>)| match &chosen {
        Some(target) => Endpoint::pointing(dns, hostname.as_str(), &[target.as_str()].into()),
        None => Endpoint::pointing(dns, hostname.as_str(), &addresses),
    };
    let hostnames = table.routes.keys().filter_map(|key| Some(key.hostname()?.as_str())).collect();
    served.flat_map(records).chain(port_endpoints(dns, routes, &hostnames, None)).collect()
}
