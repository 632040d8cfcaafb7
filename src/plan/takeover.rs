//! Reads what the Go operator left, and what taking it over would change.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
};

use super::{Agents, TunnelPlan, looks_generated, table::describe};
use crate::{
    api::{Agent, Kind, Protocol, RouteStatus, Tunnel, names},
    finding::{Code, Fault},
    source::{RouteKey, value},
};

/// A condition's message may have 32 KiB, and a hostname 253 bytes.
const MAX_LISTED: usize = 50;

struct WrittenEntry<'a> {
    key: RouteKey,
    /// The hostname or name, as it is spelt.
    written: &'a str,
    origin: &'a str,
    proxy_protocol: &'a str,
}

fn written_entries(agent: &Agent) -> impl Iterator<Item = WrittenEntry<'_>> {
    let spec = &agent.spec;
    (spec.services.iter().map(|it| (Protocol::Https, &it.hostname, &it.origin, it.proxy_protocol.as_str())))
        .chain(spec.tcp.iter().map(|it| (Protocol::Tcp, &it.port.name, &it.port.origin, it.proxy_protocol.as_str())))
        .chain(spec.udp.iter().map(|it| (Protocol::Udp, &it.port.name, &it.port.origin, "")))
        .map(|(protocol, written, origin, proxy_protocol)| {
            let name = if protocol == Protocol::Https { written.to_ascii_lowercase() } else { written.clone() };
            WrittenEntry { key: RouteKey::new(protocol, name), written, origin, proxy_protocol }
        })
}

/// Who holds what: `status.routes`, or what stands in for it before the first write.
pub(super) fn record<'a>(tunnel: &'a Tunnel, agents: Option<&Agents>) -> Cow<'a, [RouteStatus]> {
    if !tunnel.status.is_inherited() {
        return tunnel.status.routes().into();
    }
    let mut records = BTreeMap::new();
    for agent in agents.into_iter().flat_map(Agents::all) {
        for WrittenEntry { key, written, origin, .. } in written_entries(agent) {
            let protocol = key.protocol;
            let record = records
                .entry(key.clone())
                .or_insert_with(|| RouteStatus { origin: origin.into(), ..describe(&key, None) });
            if !looks_generated(agent) && agent.inheritance.is_hand_written(protocol, written) {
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

/// What someone patched onto a source's entry, and the source does not ask for itself.
fn lost_patches(plan: &TunnelPlan) -> BTreeSet<String> {
    let mut lost = BTreeSet::new();
    for agent in plan.agents.all() {
        for WrittenEntry { key, written, origin, proxy_protocol } in written_entries(agent) {
            let Some(route) = plan.table.routes.get(&key) else { continue };
            let (entry, planned) = route.for_agent(&agent.meta.id);
            let patched = value::proxy_protocol(proxy_protocol).ok();
            if let Some(patched) = patched.filter(|patched| *patched != entry.effective_proxy_protocol()) {
                let setting = patched.as_str();
                lost.insert(format!(
                    "proxyProtocol {setting} of {key} (keep it with {}proxy-protocol: {setting} on {})",
                    names::PREFIX,
                    route.holder
                ));
            }
            if agent.inheritance.has_patched_origin(key.protocol, written) && planned.to_string() != origin {
                lost.insert(format!("the origin {origin} of {key}"));
            }
        }
    }
    lost
}

/// The hostnames and public ports that the first plan would add or withdraw, and the settings that it would drop.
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
    let (added, withdrawn) = (&after - &before, &before - &after);
    let changes: Vec<String> = [("add", added), ("withdraw", withdrawn), ("drop", lost_patches(plan))]
        .into_iter()
        .filter_map(|(verb, items)| {
            let mut items = items.iter();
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
