//! One tunnel's route table, and the rules by which a claim enters it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{
    Lookup, Profile,
    entry_names::keys_of,
    placement::{Asked, Homes, choose},
};
use crate::{
    api::{Kind, NamespacedName, ObjectRef, Protocol, RouteState, Transport},
    finding::{Code, Fault},
    model::{Address, Claim, Entry, Hostname, Origin, Path, Ports, Record, RouteKey, Servers},
    source::Carrier,
};

/// The API server cannot store an object of much over 1.5 MiB. The rest is for messages.
const MAX_STATUS_BYTES: usize = 1 << 20;
/// Each refusal also shows on its source, so the status needs only so many.
const MAX_REFUSALS: usize = 100;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub routes: BTreeMap<RouteKey, PlannedRoute>,
    /// Ports whose source is gone, kept for its namespace. The reconciler ends the hold.
    pub held: BTreeMap<RouteKey, Record>,
    pub refused: Vec<Record>,
    /// Every number that a route has or had, so that a free one needs no search.
    used_ports: BTreeSet<(Protocol, u16)>,
    /// How much of the carrier's room each protocol's routes take.
    used_room: BTreeMap<Protocol, usize>,
    status_bytes: usize,
    pub(super) homes: Homes,
    /// The first source to give each DNS name to a port.
    port_names: BTreeMap<String, ObjectRef>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlannedRoute {
    /// The holder's.
    pub entry: Entry,
    /// The pin, or else the port that the remote side picked earlier.
    pub ports: Option<Ports>,
    pub servers: Servers,
    pub holder: ObjectRef,
    pub sharers: BTreeSet<ObjectRef>,
    /// The entries of other hand-written agents that list this route, each for itself.
    pub own: BTreeMap<NamespacedName, Entry>,
    /// The first of its sources that asked for a guard, which then holds for them all. Boxed, since most have none.
    pub(super) guardian: Option<Box<ObjectRef>>,
    /// The Gateway that gave the holder its origin.
    pub(super) through: Option<NamespacedName>,
}

/// Where a claim would stand.
pub(super) struct Grant {
    pub key: RouteKey,
    servers: Servers,
}

/// What a table's rules go by, beyond the table.
pub(super) struct Limits<'a> {
    pub tunnel: &'a Profile,
    pub carrier: &'a dyn Carrier,
    pub lookup: &'a Lookup<'a>,
    /// What the tunnel is known to hold, which spares a search among all tunnels' addresses.
    pub confirmed: HashSet<&'a Address>,
}

impl PlannedRoute {
    /// The holder first.
    pub fn sources(&self) -> impl Iterator<Item = &ObjectRef> {
        std::iter::once(&self.holder).chain(&self.sharers)
    }

    /// The origin as any agent can reach it.
    pub fn origin(&self) -> Origin {
        self.entry.origin.qualified(&self.holder.namespace)
    }

    /// The entry that an agent runs, and the origin as that agent should spell it.
    pub fn for_agent(&self, agent: &NamespacedName) -> (&Entry, Origin) {
        match self.own.get(agent) {
            Some(own) => (own, own.origin.clone()),
            None if agent.namespace == self.holder.namespace => (&self.entry, self.entry.origin.clone()),
            None => (&self.entry, self.origin()),
        }
    }

    /// Its record, before the remote side has been asked.
    pub fn record(&self) -> Record {
        Record {
            ports: self.ports,
            servers: self.servers.clone(),
            sources: self.sources().cloned().collect(),
            ..Record::of(&self.entry)
        }
    }

    pub(super) fn belongs_only_to(&self, source: &ObjectRef) -> bool {
        self.holder == *source && self.sharers.is_empty()
    }

    fn check_same_guard(&self, source: &ObjectRef, entry: &Entry) -> Result<(), Fault> {
        let differs = entry.options.is_guarded() && entry.options.access != self.entry.options.access;
        let Some(guardian) = self.guardian.as_deref().filter(|it| differs && *it != source) else { return Ok(()) };
        let message = format!("{guardian} guards {} with {}", entry.key, self.entry.options.access.join(", "));
        let help = "name the same policies in the same order, or pick another hostname";
        Err(Fault::new(Code::HostnameConflict, message, help).about(&entry.key).about(guardian))
    }

    fn is_between_agents(&self, source: &ObjectRef) -> bool {
        self.holder.kind.is_companion() && source.kind.is_companion()
    }

    fn other_source<'a>(&'a self, source: &ObjectRef) -> &'a ObjectRef {
        self.sources().find(|other| *other != source).unwrap_or(&self.holder)
    }
}

impl Limits<'_> {
    /// Refuses what another tunnel holds, unless this one does too.
    fn check_free(&self, address: &Address, code: Code, what: &dyn std::fmt::Display) -> Result<(), Fault> {
        if self.confirmed.contains(address) {
            return Ok(());
        }
        match self.lookup.holders_of(address) {
            holders @ [other, ..] if !holders.contains(&self.tunnel.id) => {
                let message = format!("{what} is held by tunnel {other}");
                Err(Fault::new(code, message, "pick another, or free it there first").about(what).about(other))
            }
            _ => Ok(()),
        }
    }
}

impl Table {
    /// A source never conflicts with its own earlier claims.
    pub(super) fn judge(&self, asked: Asked, limits: &Limits) -> Result<Grant, Fault> {
        let (Asked { source, entry, .. }, pool) = (asked, limits.tunnel.pool.as_ref());
        let fits =
            |entry: &Entry, servers: &Servers| self.judge_on(Asked { entry, ..asked }, servers, limits).map(drop);
        let servers = match (pool, self.servers_of_hostname(source, entry)) {
            (None, _) => Servers::default(),
            (_, Some(taken)) if entry.options.pinned_servers.is_empty() => taken.servers.clone(),
            (Some(pool), _) => choose(pool, &self.homes, asked, fits)?,
        };
        let key = self.judge_on(asked, &servers, limits)?;
        self.judge_room(source, entry, key, limits).map(|key| Grant { key, servers })
    }

    /// Another source's route with this hostname. One name has one set of DNS records, and so one set of servers.
    fn servers_of_hostname<'a>(&'a self, source: &ObjectRef, entry: &'a Entry) -> Option<&'a PlannedRoute> {
        let is_pooled = self.routes.values().next().is_some_and(|route| !route.servers.is_empty());
        let mut namesakes = self.routes_at(entry.key.hostname().filter(|_| is_pooled)?);
        namesakes.find(|it| !it.belongs_only_to(source) || source.kind.is_tunnel() && it.entry.key != entry.key)
    }

    /// The key under which the entry would stand on these servers.
    fn judge_on(&self, asked: Asked, servers: &Servers, limits: &Limits) -> Result<RouteKey, Fault> {
        let Asked { source, entry, .. } = asked;
        for server in limits.tunnel.pool.iter().flat_map(|pool| pool.among(servers)) {
            if !entry.options.is_private() {
                server.check(&entry.key, entry.pin)?;
            }
        }
        let Some(hostname) = entry.key.hostname() else {
            let key = self.name_for(source, entry, limits)?;
            return self.judge_pin(asked, &key, servers, limits).map(|()| key);
        };
        self.judge_hostname(source, entry, hostname, limits)?;
        self.routes.get(&entry.key).map_or(Ok(()), |route| route.check_same_guard(source, entry))?;
        match self.servers_of_hostname(source, entry).filter(|other| other.servers != *servers) {
            None => Ok(entry.key.clone()),
            Some(PlannedRoute { holder, servers, .. }) => {
                let message = format!("{holder} has {hostname} on server {}", servers.join(", "));
                let fault = Fault::new(Code::HostnameConflict, message, "name the same servers, or none");
                Err(fault.about(hostname).about(holder))
            }
        }
    }

    fn judge_room(&self, source: &ObjectRef, entry: &Entry, key: RouteKey, limits: &Limits) -> Result<RouteKey, Fault> {
        let has_it = |route: &PlannedRoute| route.holder == *source || route.sharers.contains(source);
        if self.routes.get(&key).is_some_and(has_it) {
            return Ok(key);
        }
        let (room, status) = self.cost(source, &Entry { key: key.clone(), ..entry.clone() }, limits.carrier);
        let counted =
            self.used_room.iter().filter(|(it, _)| limits.tunnel.carries.shares_room || **it == key.protocol());
        let used: usize = counted.map(|(_, used)| used).sum();
        if used + room > limits.carrier.room(key.protocol()) || self.status_bytes + status > MAX_STATUS_BYTES {
            let message = format!("there is no room for {key}: the tunnel already has {} routes", self.routes.len());
            let help = "publish a wildcard instead, or use a second tunnel";
            return Err(Fault::new(Code::TableFull, message, help).about(key));
        }
        Ok(key)
    }

    /// Enters a claim where [`judge`](Self::judge) said.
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
        let earlier = self.held.remove(&key).filter(|record| record.servers == servers && !entry.options.is_private());
        let is_allowed = |ports| pool.iter().flat_map(|it| it.among(&servers)).all(|it| it.check(&key, ports).is_ok());
        let earlier = earlier.and_then(|record| record.ports).filter(|it| it.last.is_none() && is_allowed(Some(*it)));
        let numbers = entry.pin.or(earlier).into_iter().flat_map(Ports::numbers);
        self.used_ports.extend(numbers.map(|number| (protocol, number)));
        if entry.pin.is_some() {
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

    fn judge_hostname(&self, source: &ObjectRef, entry: &Entry, name: &Hostname, limits: &Limits) -> Result<(), Fault> {
        limits.check_free(&Address::Hostname(name.clone()), Code::HostnameConflict, name)?;
        let transports = [Transport::Tcp, Transport::Udp].into_iter().filter(|transport| {
            limits.tunnel.carries.names_clash_with_hostnames && self.used_room.contains_key(&(*transport).into())
        });
        let mut namesakes = transports.filter_map(|it| self.routes.get(&RouteKey::Port(it, name.as_str().into())));
        if let Some(route) = namesakes.find(|route| !route.belongs_only_to(source)) {
            let message = format!("{} of {} is named like this hostname", route.entry.key, route.holder);
            return Err(Fault::new(Code::NameConflict, message, "rename that entry").about(name).about(&route.holder));
        }
        let leads_elsewhere = |route: &&PlannedRoute| {
            !route.belongs_only_to(source)
                && !route.is_between_agents(source)
                && !route.origin().same_as(&entry.origin.qualified(&source.namespace))
        };
        // Or a stranger could take `/login`.
        let guards_paths = limits.tunnel.carries.has_paths();
        let foreign_path = || {
            let mut others = self.routes_at(name).filter(|route| route.entry.key != entry.key);
            others.find(|route| !limits.tunnel.lets_share(name, [&route.holder.namespace, &source.namespace]))
        };
        let taken = self.routes.get(&entry.key).filter(leads_elsewhere).or_else(|| guards_paths.then(foreign_path)?);
        taken.map_or(Ok(()), |route| {
            let holder = route.other_source(source);
            let message = format!("{} is held by {holder}, which sends it to {}", route.entry.key, route.origin());
            let help = "pick another hostname, or remove it there first";
            Err(Fault::new(Code::HostnameConflict, message, help).about(name).about(holder))
        })
    }

    fn name_for(&self, source: &ObjectRef, entry: &Entry, limits: &Limits) -> Result<RouteKey, Fault> {
        let carries = limits.tunnel.carries;
        if entry.options.is_private() {
            return self.name_for_visitors(source, entry);
        }
        let keys: Vec<RouteKey> = keys_of(source, &entry.key, carries).collect();
        let is_ours = |key: &&RouteKey| {
            self.routes.get(key).is_some_and(|route| route.sources().any(|other| other == source))
                || self.held.get(key).is_some_and(|record| record.sources.contains(source))
        };
        let is_hostname = |key: &RouteKey| self.routes.contains_key(&RouteKey::Tls(Hostname::recorded(key.name())));
        let is_open = |key: &&RouteKey| match self.routes.get(key) {
            Some(route) => route.is_between_agents(source),
            None if carries.names_clash_with_hostnames && is_hostname(key) => false,
            None => self.held.get(key).is_none_or(|record| is_kept_for(record, source)),
        };
        keys.iter().find(is_ours).or_else(|| keys.iter().find(is_open)).cloned().ok_or_else(|| {
            let names: Vec<String> = keys.iter().map(|key| format!("{:?}", key.name())).collect();
            let message = format!("the names {} are both taken", names.join(" and "));
            Fault::new(Code::NameConflict, message, "rename the port").about_all(keys.iter().map(RouteKey::name))
        })
    }

    /// Visitors know it by its name, so it gets no other. They do not tell TCP from UDP by it either.
    fn name_for_visitors(&self, source: &ObjectRef, entry: &Entry) -> Result<RouteKey, Fault> {
        let name = entry.key.name();
        let namesakes = [Transport::Tcp, Transport::Udp].map(|it| self.routes.get(&RouteKey::Port(it, name.into())));
        let clashes = |route: &&PlannedRoute| route.entry.key == entry.key || route.entry.options.is_private();
        namesakes.into_iter().flatten().filter(clashes).find(|route| route.holder != *source).map_or(
            Ok(entry.key.clone()),
            |route| {
                let message = format!("{} has a route named {name:?}", route.holder);
                Err(Fault::new(Code::NameConflict, message, "rename one of the two").about(name).about(&route.holder))
            },
        )
    }

    fn judge_pin(
        &self,
        Asked { source, entry, siblings }: Asked,
        key: &RouteKey,
        servers: &Servers,
        limits: &Limits,
    ) -> Result<(), Fault> {
        let conflict = |message: String, other: &ObjectRef, help: &'static str| {
            Err(Fault::new(Code::PortConflict, message, help).about_all(entry.pin).about(other))
        };
        if let Some(route) = self.routes.get(key).filter(|route| route.holder != *source)
            && (entry.is_range() != route.entry.is_range() || entry.pin.zip(route.ports).is_some_and(|(a, b)| a != b))
        {
            let ports = route.ports.map_or("a single port".into(), |ports| format!("public port {ports}"));
            let message = format!("{} lists {key} with {ports}", route.holder);
            return conflict(message, &route.holder, "make the two agree").map_err(|fault| fault.about(key));
        }
        let (Some(pin), protocol) = (entry.pin, key.protocol()) else { return Ok(()) };
        for number in pin.numbers() {
            for address in limits.tunnel.addresses_of(servers, protocol, number) {
                limits.check_free(&address, Code::PortConflict, &format_args!("public {protocol} port {number}"))?;
            }
        }
        let is_listed_too = |route: &PlannedRoute| {
            source.kind.is_tunnel()
                && siblings.iter().any(|it| it.entry.key == route.entry.key && it.entry.pin == route.ports)
        };
        let others = self.routes.range(RouteKey::recorded(protocol, "")..);
        if pin.numbers().any(|number| self.used_ports.contains(&(protocol, number)))
            && let Some((_, route)) =
                others.take_while(|(other, _)| other.protocol() == protocol).find(|(other, route)| {
                    overlap(route.ports, Some(pin)) && *other != key && route.servers.meet(servers)
                    // Only a tunnel's own routes can share a number, each on another server.
                    && (!route.belongs_only_to(source) || is_listed_too(route))
                })
        {
            let message = format!("public {protocol} port {pin} is held by {}", route.holder);
            return conflict(message, &route.holder, "pick another port, or free it there first");
        }
        let mut held = self.held.values().filter(|it| it.key.protocol() == protocol && !is_kept_for(it, source));
        match held
            .find(|it| overlap(it.ports, Some(pin)) && it.servers.meet(servers))
            .and_then(|record| record.sources.first())
        {
            Some(former) => conflict(
                format!("public {protocol} port {pin} is still kept for {former}"),
                former,
                "pick another port, or wait for the hold to end (see the tunnel's status.routes)",
            ),
            None => Ok(()),
        }
    }

    /// What the entry takes of the carrier's room, and roughly what it adds to the status.
    fn cost(&self, source: &ObjectRef, entry: &Entry, carrier: &dyn Carrier) -> (usize, usize) {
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
                let options: usize =
                    terminated.map(|it| it.secret.len() + it.issuer.len() + it.upstream.len() + 80).sum();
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

fn is_kept_for(record: &Record, source: &ObjectRef) -> bool {
    record.state == RouteState::Refused
        || record.ports.is_none()
        || record.sources.first().is_none_or(|former| former.namespace == source.namespace)
}

fn overlap(a: Option<Ports>, b: Option<Ports>) -> bool {
    a.zip(b).is_some_and(|(a, b)| a.overlaps(b))
}
