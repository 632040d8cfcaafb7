//! One tunnel's route table, and its account of the names, ports and room that are taken.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{Lookup, PlannedRoute, Profile, placement::Homes};
use crate::{
    api::{Kind, ObjectRef, Protocol, RouteState},
    finding::{Code, Fault},
    model::{Address, Claim, Entry, Hostname, Path, Ports, Record, RouteKey, Servers},
    source::Carrier,
};

/// Each refusal also shows on its source, so the status needs only so many.
const MAX_REFUSALS: usize = 100;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub routes: BTreeMap<RouteKey, PlannedRoute>,
    /// Ports whose source is gone, kept for its namespace. The reconciler ends the hold.
    pub held: BTreeMap<RouteKey, Record>,
    pub refused: Vec<Record>,
    /// Every number that a route has or had, so that a free one needs no search.
    pub(super) used_ports: BTreeSet<(Protocol, u16)>,
    /// How much of the carrier's room each protocol's routes take.
    pub(super) used_room: BTreeMap<Protocol, usize>,
    pub(super) status_bytes: usize,
    pub(super) homes: Homes,
    /// The first source to give each DNS name to a port.
    port_names: BTreeMap<String, ObjectRef>,
}

/// Where a claim would stand.
pub(super) struct Grant {
    pub key: RouteKey,
    pub servers: Servers,
}

/// What a table's rules go by, beyond the table.
pub(super) struct Limits<'a> {
    pub tunnel: &'a Profile,
    pub carrier: &'a dyn Carrier,
    pub lookup: &'a Lookup<'a>,
    /// What the tunnel is known to hold, which spares a search among all tunnels' addresses.
    pub confirmed: HashSet<&'a Address>,
}

impl Table {
    /// Enters a claim where [`judge`](super::table_rules::judge) said.
    pub(super) fn place(&mut self, source: &ObjectRef, claim: &Claim, Grant { key, servers }: Grant, limits: &Limits) {
        let pool = limits.tunnel.pool.as_ref();
        self.homes.note(pool, source, &key, &servers);
        let (mut entry, protocol) = (Entry { key: key.clone(), ..claim.entry.clone() }, key.protocol());
        if self.check_port_name(source, &entry).is_err() {
            entry.options = entry.options.with(|options| options.dns_name.clear());
        } else if !entry.options.dns_name.is_empty() {
            self.port_names.entry(entry.options.dns_name.clone()).or_insert_with(|| source.clone());
        }
        let (room, status) = self.cost(source, &entry, limits.carrier);
        *self.used_room.entry(protocol).or_default() += room;
        self.status_bytes += status;
        let earlier =
            self.held.remove(&key).filter(|record| record.servers == servers && !entry.options.is_for_visitors());
        let is_allowed = |ports| pool.iter().flat_map(|it| it.among(&servers)).all(|it| it.check(&key, ports).is_ok());
        let earlier = earlier.and_then(|record| record.ports).filter(|it| it.last.is_none() && is_allowed(Some(*it)));
        let numbers = entry.pin.or(earlier).into_iter().flat_map(Ports::numbers);
        self.used_ports.extend(numbers.map(|number| (protocol, number)));
        if entry.shared_pin().is_some() {
            for record in self
                .held
                .values_mut()
                .filter(|record| record.key.protocol() == protocol && record.servers.meet(&servers))
            {
                record.ports.take_if(|ports| overlap(Some(*ports), entry.pin));
            }
            // A source may pin the number that was once picked for another of its entries. That one gets a new pick.
            let picked = self.routes.values_mut().filter(|route| route.entry.pin.is_none() && route.entry.key != key);
            for route in picked.filter(|route| route.entry.key.protocol() == protocol && route.servers.meet(&servers)) {
                route.ports.take_if(|ports| overlap(Some(*ports), entry.pin));
            }
        }
        let Some(route) = self.routes.get_mut(&key) else {
            let route = PlannedRoute {
                ports: entry.pin.or(earlier),
                guardian: entry.options.is_guarded().then(|| source.clone().into()),
                entry,
                servers,
                holder: source.clone(),
                sharers: BTreeSet::new(),
                own: BTreeMap::new(),
                through: claim.gateway.clone(),
            };
            return drop(self.routes.insert(key, route));
        };
        if entry.options.is_guarded() && route.guardian.is_none() {
            route.entry.options = route.entry.options.with(|options| options.access.clone_from(&entry.options.access));
            route.guardian = Some(source.clone().into());
        }
        route.entry.dns_record &= entry.dns_record;
        route.entry.pin = route.entry.pin.or(entry.pin);
        route.ports = route.entry.pin.or(route.ports);
        if route.is_between_agents(source) {
            route.own.insert(source.id(), entry);
        }
        route.sharers.insert(source.clone());
    }

    /// A second namespace must not lead the first one's clients to another server. Its port stands without the name.
    pub(super) fn check_port_name(&self, source: &ObjectRef, entry: &Entry) -> Result<(), Fault> {
        let name = &entry.options.dns_name;
        let Some(first) = self.port_names.get(name).filter(|it| it.namespace != source.namespace) else {
            return Ok(());
        };
        let message = format!("{name} is the name of a port of {first}");
        Err(Fault::new(Code::HostnameConflict, message, "pick another name").about(name).about(first))
    }

    /// After the last claim.
    pub(super) fn close(&mut self) {
        self.held.retain(|_, record| record.ports.is_some() && record.state != RouteState::Refused);
        for record in self.held.values_mut().filter(|record| record.state != RouteState::Held) {
            record.advance(RouteState::Held);
        }
        cut_refusals(&mut self.refused);
    }

    pub(super) fn refuse(&mut self, record: Record) {
        self.refused.push(record);
        if self.refused.len() > 8 * MAX_REFUSALS {
            cut_refusals(&mut self.refused);
        }
    }

    /// With those that the tunnel holds with no route.
    pub fn hostnames<'a>(&'a self, tunnel: &'a Profile) -> BTreeSet<&'a str> {
        self.routes.keys().filter_map(RouteKey::hostname).chain(&tunnel.extra_hostnames).map(Hostname::as_str).collect()
    }

    /// The routes of a hostname: one, or one for each path.
    pub fn routes_at<'a>(&'a self, hostname: &'a Hostname) -> impl Iterator<Item = &'a PlannedRoute> {
        let paths = self.routes.range(RouteKey::Http(hostname.clone(), Path::default())..).map(|(_, route)| route);
        let paths = paths.take_while(|route| route.entry.key.hostname() == Some(hostname));
        self.routes.get(&RouteKey::Tls(hostname.clone())).into_iter().chain(paths)
    }

    /// What the entry takes of the carrier's room, and roughly what it adds to the status.
    pub(super) fn cost(&self, source: &ObjectRef, entry: &Entry, carrier: &dyn Carrier) -> (usize, usize) {
        let size = || carrier.size(entry, &entry.origin.qualified(&source.namespace));
        let listing = source.namespace.len() + source.name.len() + 20;
        match self.routes.get(&entry.key) {
            Some(route) if route.is_between_agents(source) => {
                (size().saturating_sub(carrier.size(&route.entry, &route.entry.origin)), listing)
            }
            Some(_) => (0, listing),
            None => {
                let (size, allocation) = (size(), if entry.key.is_port() { 200 } else { 0 });
                let terminated = entry.options.termination.iter();
                let terminated = terminated.map(|it| it.secret.len() + it.issuer.len() + it.upstream.len() + 80);
                let balanced = entry.options.balanced.iter().map(|it| it.source_ranges.len() * 21 + 130);
                let options: usize = terminated.chain(balanced).sum();
                let names = 2 * (entry.key.name().len() + entry.options.dns_name.len());
                (size, listing + size + names + options + 130 + allocation)
            }
        }
    }
}

/// Leaves those that a status lists, in its order.
pub(super) fn cut_refusals(refused: &mut Vec<Record>) {
    // A Gateway has no status annotation, so its refusals are the last to be cut.
    let is_gateway = |record: &Record| record.sources.iter().any(|source| source.kind == Kind::Gateway);
    refused.sort_by(|a, b| (!is_gateway(a), &a.key, &a.sources).cmp(&(!is_gateway(b), &b.key, &b.sources)));
    refused.truncate(MAX_REFUSALS);
    refused.shrink_to_fit();
}

pub(super) fn overlap(a: Option<Ports>, b: Option<Ports>) -> bool {
    a.zip(b).is_some_and(|(a, b)| a.overlaps(b))
}
