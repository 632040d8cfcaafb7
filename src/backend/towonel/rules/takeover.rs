//! Reads what the Go operator left, and what taking it over would change.

use std::collections::{BTreeMap, BTreeSet};

use super::{Agents, limits::CARRIES, looks_generated};
use crate::{
    api::{
        Protocol,
        names::{PREFIX, TAKEOVER},
    },
    backend::towonel::api::{AGENT, Agent, TunnelBody},
    finding::{Code, Fault, Finding, list_up_to},
    model::{Address, Ports, Record, RouteKey, value},
    plan::{Handover, Table},
    source::fields::accepts_takeover,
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
        .map(|(protocol, written, origin, proxy_protocol)| WrittenEntry {
            key: RouteKey::recorded(protocol, written),
            written,
            origin,
            proxy_protocol,
        })
}

fn agents(handover: &Handover) -> Agents {
    Agents::among(handover.companions.iter().copied(), handover.profile)
}

/// Who holds what, by the agents' entries and the field managers that the Go operator wrote them with.
pub(super) fn record(handover: &Handover) -> Vec<Record> {
    let mut records = BTreeMap::new();
    for agent in agents(handover).all() {
        for WrittenEntry { key, written, origin, .. } in written_entries(agent) {
            let protocol = key.protocol();
            let record =
                records.entry(key.clone()).or_insert_with(|| Record { origin: origin.into(), ..Record::new(key) });
            if !looks_generated(agent) && agent.inheritance.is_hand_written(protocol, written) {
                record.sources.push(agent.meta.id.of_kind(AGENT));
            }
            record.sources.extend_from_slice(agent.inheritance.sources(protocol, written));
        }
    }
    for allocation in &handover.tunnel.body::<TunnelBody>().status.port_allocations {
        let key = RouteKey::recorded(allocation.protocol, &allocation.name);
        let record = records.entry(key.clone()).or_insert_with(|| Record::new(key));
        record.ports = Some(Ports::single(allocation.listen_port));
    }
    records.into_values().collect()
}

/// What someone patched onto a source's entry, and the source does not ask for itself.
fn lost_patches(agents: &Agents, table: &Table) -> BTreeSet<String> {
    let mut lost = BTreeSet::new();
    for agent in agents.all() {
        for WrittenEntry { key, written, origin, proxy_protocol } in written_entries(agent) {
            let Some(route) = table.routes.get(&key) else { continue };
            let (entry, planned) = route.for_agent(&agent.meta.id);
            let patched = value::proxy_protocol(proxy_protocol).ok();
            if let Some(patched) =
                patched.filter(|patched| *patched != CARRIES.proxy_protocol(&key, entry.proxy_protocol))
            {
                let setting = patched.as_str();
                lost.insert(format!(
                    "proxyProtocol {setting} of {key} (keep it with {PREFIX}proxy-protocol: {setting} on {})",
                    route.holder
                ));
            }
            if agent.inheritance.has_patched_origin(key.protocol(), written) && planned.to_string() != origin {
                lost.insert(format!("the origin {origin} of {key}"));
            }
        }
    }
    lost
}

/// The hostnames and public ports that the first plan would add or withdraw, and the settings that it would drop.
pub(super) fn difference(handover: &Handover, record: &[Record], table: &Table) -> Option<Finding> {
    let (tunnel, profile) = (handover.tunnel, handover.profile?);
    // A spec that cannot be read takes no route, and nobody accepts losing them all.
    let is_accepted = tunnel.meta.annotation(TAKEOVER).is_some_and(|text| accepts_takeover(text).is_ok());
    if is_accepted && tunnel.spec_error.is_none() {
        return None;
    }
    let authorized =
        tunnel.confirmed.iter().filter_map(|it| if let Address::Hostname(it) = it { Some(it) } else { None });
    let mut before: BTreeSet<String> = authorized.map(ToString::to_string).collect();
    if before.is_empty() {
        let routed = record.iter().filter_map(|route| route.key.hostname());
        before.extend(routed.chain(&profile.extra_hostnames).map(ToString::to_string));
    }
    before.extend(record.iter().filter_map(|route| Some(format!("{}/{}", route.key.protocol(), route.port()?))));
    let mut after: BTreeSet<String> = (table.routes.iter().filter(|(key, _)| key.is_port()))
        .map(|(key, route)| {
            route.ports.map_or_else(|| format!("a port for {key}"), |ports| format!("{}/{ports}", key.protocol()))
        })
        .chain(table.hostnames(profile).into_iter().map(String::from))
        .collect();
    // The invite holds these either way, so only their routes can differ.
    for name in &profile.extra_hostnames {
        let route = || format!("the route of {name}");
        before.extend(record.iter().any(|record| record.key.hostname() == Some(name)).then(route));
        after.extend(table.routes_at(name).next().map(|_| route()));
    }
    let (added, withdrawn) = (&after - &before, &before - &after);
    let changes: Vec<String> =
        [("add", added), ("withdraw", withdrawn), ("drop", lost_patches(&agents(handover), table))]
            .into_iter()
            .filter(|(_, items)| !items.is_empty())
            .map(|(verb, items)| format!("{verb} {}", list_up_to(MAX_LISTED, items)))
            .collect();
    (!changes.is_empty()).then(|| {
        let message = format!("taking over would {}", changes.join(", and "));
        let help = format!("fix the sources, or annotate the tunnel {TAKEOVER}: accept");
        Fault::new(Code::TakeoverPending, message, help)
            .about_all(&changes)
            .at(&profile.id.reference(), format!("metadata.annotations[{TAKEOVER}]"))
    })
}
