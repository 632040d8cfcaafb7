//! Reads what the Go operator left, and what taking it over would change.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
};

use super::{Snapshot, TunnelPlan, naming::is_generated, table::describe};
use crate::{
    api::{Kind, Protocol, RouteStatus, Tunnel, names},
    finding::{Code, Fault},
    source::RouteKey,
};

/// A condition's message may have 32 KiB, and a hostname 253 bytes.
const MAX_LISTED: usize = 50;

/// Who holds what: `status.routes`, or what stands in for it before the first write.
pub(super) fn record<'a>(tunnel: &'a Tunnel, snapshot: &Snapshot) -> Cow<'a, [RouteStatus]> {
    if !tunnel.status.is_inherited() {
        return tunnel.status.routes().into();
    }
    let mut records = BTreeMap::new();
    for agent in snapshot.agents.values().filter(|agent| agent.tunnel() == tunnel.meta.id) {
        let spec = &agent.spec;
        let entries = (spec.services.iter().map(|entry| (Protocol::Https, &entry.hostname, &entry.origin)))
            .chain(spec.tcp.iter().map(|entry| (Protocol::Tcp, &entry.port.name, &entry.port.origin)))
            .chain(spec.udp.iter().map(|entry| (Protocol::Udp, &entry.port.name, &entry.port.origin)));
        for (protocol, written, origin) in entries {
            let key = RouteKey::new(
                protocol,
                if protocol == Protocol::Https { written.to_ascii_lowercase() } else { written.clone() },
            );
            let record = records
                .entry(key.clone())
                .or_insert_with(|| RouteStatus { origin: origin.clone(), ..describe(&key, None) });
            if !is_generated(agent) && agent.inheritance.is_hand_written(protocol, written) {
                record.sources.push(agent.meta.id.of_kind(Kind::Agent));
            }
            record.sources.extend_from_slice(agent.inheritance.sources(protocol, written));
        }
    }
    for allocation in &tunnel.status.port_allocations {
        let key = RouteKey::new(allocation.protocol, allocation.name.as_str());
        records.entry(key.clone()).or_insert_with(|| describe(&key, None)).port = Some(allocation.listen_port);
    }
    records.into_values().collect()
}

/// The hostnames and public ports that the first plan would add or withdraw.
pub(super) fn difference(plan: &TunnelPlan, record: &[RouteStatus]) -> Option<Fault> {
    let mut before: BTreeSet<String> =
        plan.tunnel.status.authorized_hostnames.iter().map(|name| name.to_ascii_lowercase()).collect();
    if before.is_empty() {
        before.extend(
            record.iter().filter(|route| route.protocol == Protocol::Https).map(|route| route.hostname.clone()),
        );
        before.extend(plan.extra_hostnames.iter().map(ToString::to_string));
    }
    before.extend(record.iter().filter_map(|route| Some(format!("{}/{}", route.protocol, route.port?))));
    let ports = plan.table.routes.iter().filter(|(key, _)| !key.is_https());
    let mut after: BTreeSet<String> = ports
        .map(|(key, route)| {
            route.ports.map_or_else(|| format!("a port for {key}"), |ports| format!("{}/{ports}", key.protocol))
        })
        .chain(plan.hostnames().into_iter().map(String::from))
        .collect();
    // The invite holds these either way, so only their routes can differ.
    for name in plan.extra_hostnames.iter().map(|name| name.as_str()) {
        let route = || format!("the route of {name}");
        before.extend(record.iter().any(|record| record.hostname == name).then(route));
        after.extend(plan.table.routes.contains_key(&RouteKey::new(Protocol::Https, name)).then(route));
    }
    let changes: Vec<String> = [("add", after.difference(&before)), ("withdraw", before.difference(&after))]
        .into_iter()
        .filter_map(|(verb, mut items)| {
            let listed: Vec<&str> = items.by_ref().take(MAX_LISTED).map(String::as_str).collect();
            let more = Some(items.count()).filter(|more| *more > 0).map(|more| format!(" and {more} more"));
            (!listed.is_empty()).then(|| format!("{verb} {}{}", listed.join(", "), more.unwrap_or_default()))
        })
        .collect();
    (!changes.is_empty()).then(|| {
        Fault::new(
            Code::TakeoverPending,
            format!("taking over would {}", changes.join(", and ")),
            format!("fix the sources, or annotate the tunnel {}: accept", names::TAKEOVER),
        )
    })
}
