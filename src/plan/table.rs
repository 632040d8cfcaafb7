//! One tunnel's route table, and the rules by which a claim enters it.

use std::collections::{BTreeMap, BTreeSet};

use super::{AgentEntry, Covered, agent_entry, elsewhere::Rivals, naming::shorten};
use crate::{
    api::{Kind, NamespacedName, ObjectRef, Protocol, RouteState, RouteStatus},
    finding::{Code, Fault},
    source::{Claim, Entry, MAX_NAME_BYTES, Origin, Ports, RouteKey},
};

/// The API server cannot store an object of much over 1.5 MiB. The rest is for messages.
const MAX_STATUS_BYTES: usize = 1 << 20;
/// Each refusal also shows on its source, so the status needs only so many.
const MAX_REFUSALS: usize = 100;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub routes: BTreeMap<RouteKey, Route>,
    /// Ports whose source is gone, kept for its namespace. The reconciler ends the hold.
    pub held: BTreeMap<RouteKey, RouteStatus>,
    pub refused: Vec<RouteStatus>,
    /// Every number that a route has or had, so that a free one needs no search.
    used_ports: BTreeSet<(Protocol, u16)>,
    variable_bytes: [usize; 3],
    status_bytes: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    /// The holder's.
    pub entry: Entry,
    /// The pin, or else the port that the hub picked earlier.
    pub ports: Option<Ports>,
    pub holder: ObjectRef,
    pub sharers: BTreeSet<ObjectRef>,
    /// The entries of other hand-written agents that list this route, each for itself.
    pub own: BTreeMap<NamespacedName, Entry>,
    /// The Gateway that its origin leads to, where that is known.
    pub gateway: Option<NamespacedName>,
    /// What it also makes reachable.
    pub covers: Vec<Covered>,
}

impl Route {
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

    /// Its record, before the hub has been asked.
    pub fn status(&self) -> RouteStatus {
        RouteStatus {
            port: self.ports.map(|ports| ports.first),
            port_end: self.ports.and_then(|ports| ports.last),
            sources: self.sources().cloned().collect(),
            ..describe(&self.entry.key, Some(&self.entry))
        }
    }

    pub(super) fn belongs_only_to(&self, source: &ObjectRef) -> bool {
        self.holder == *source && self.sharers.is_empty()
    }

    fn is_between_agents(&self, source: &ObjectRef) -> bool {
        self.holder.kind == Kind::Agent && source.kind == Kind::Agent
    }
}

impl Table {
    /// The key under which the entry would stand. A source never conflicts with its own earlier claims.
    pub(super) fn judge(&self, source: &ObjectRef, entry: &Entry, rivals: Rivals) -> Result<RouteKey, Fault> {
        let key = if entry.key.is_https() {
            self.judge_hostname(source, entry, rivals)?;
            entry.key.clone()
        } else {
            let key = self.name_for(source, entry)?;
            self.judge_pin(source, entry, &key, rivals)?;
            key
        };
        if self.routes.get(&key).is_some_and(|route| route.holder == *source || route.sharers.contains(source)) {
            return Ok(key);
        }
        let (variable, status) = self.cost(source, &Entry { key: key.clone(), ..entry.clone() });
        if self.variable_bytes[key.protocol as usize] + variable > agent_entry::room(key.protocol)
            || self.status_bytes + status > MAX_STATUS_BYTES
        {
            let message = format!("there is no room for {key}: the tunnel already has {} routes", self.routes.len());
            return Err(Fault::new(Code::TableFull, message, "publish a wildcard instead, or use a second tunnel"));
        }
        Ok(key)
    }

    /// Enters a claim under the key that [`judge`](Self::judge) gave.
    pub(super) fn place(&mut self, source: &ObjectRef, claim: &Claim, key: RouteKey) {
        let entry = Entry { key: key.clone(), ..claim.entry.clone() };
        let (variable, status) = self.cost(source, &entry);
        self.variable_bytes[key.protocol as usize] += variable;
        self.status_bytes += status;
        let earlier = self.held.remove(&key).as_ref().and_then(Ports::of).filter(|ports| ports.last.is_none());
        let numbers = entry.pin.or(earlier).into_iter().flat_map(Ports::numbers);
        self.used_ports.extend(numbers.map(|number| (key.protocol, number)));
        for (held_key, record) in &mut self.held {
            if held_key.protocol == key.protocol && overlap(Ports::of(record), entry.pin) {
                (record.port, record.port_end) = (None, None);
            }
        }
        // A source may pin the number that the hub once picked for another of its entries. That one gets a new pick.
        if entry.pin.is_some() {
            let picked = self.routes.values_mut().filter(|route| route.entry.pin.is_none() && route.entry.key != key);
            for route in picked.filter(|route| route.entry.key.protocol == key.protocol) {
                route.ports.take_if(|ports| overlap(Some(*ports), entry.pin));
            }
        }
        let Some(route) = self.routes.get_mut(&key) else {
            let route = Route {
                ports: entry.pin.or(earlier),
                entry,
                holder: source.clone(),
                sharers: BTreeSet::new(),
                own: BTreeMap::new(),
                gateway: claim.gateway.clone(),
                covers: Vec::new(),
            };
            return drop(self.routes.insert(key, route));
        };
        route.entry.dns_record &= entry.dns_record;
        route.entry.pin = route.entry.pin.or(entry.pin);
        route.ports = route.entry.pin.or(route.ports);
        if route.is_between_agents(source) {
            route.own.insert(source.id(), entry);
        }
        route.sharers.insert(source.clone());
    }

    /// After the last claim.
    pub(super) fn close(&mut self) {
        self.held.retain(|_, record| record.port.is_some() && record.state != RouteState::Refused);
        for record in self.held.values_mut().filter(|record| record.state != RouteState::Held) {
            *record = RouteStatus {
                state: RouteState::Held,
                reason: String::new(),
                message: String::new(),
                until: None,
                ..record.clone()
            };
        }
        self.cut_refusals();
    }

    pub(super) fn refuse(&mut self, record: RouteStatus) {
        self.refused.push(record);
        if self.refused.len() > 8 * MAX_REFUSALS {
            self.cut_refusals();
        }
    }

    fn cut_refusals(&mut self) {
        // A Gateway has no status annotation, so its refusals are the last to be cut.
        let is_gateway = |record: &RouteStatus| record.sources.iter().any(|source| source.kind == Kind::Gateway);
        self.refused.sort_by_cached_key(|record| (!is_gateway(record), RouteKey::of(record), record.sources.clone()));
        self.refused.truncate(MAX_REFUSALS);
    }

    fn judge_hostname(&self, source: &ObjectRef, entry: &Entry, rivals: Rivals) -> Result<(), Fault> {
        let hostname = &entry.key.name;
        rivals.check_hostname(hostname)?;
        let namesakes =
            [Protocol::Tcp, Protocol::Udp].into_iter().filter(|protocol| self.variable_bytes[*protocol as usize] > 0);
        let mut namesakes =
            namesakes.filter_map(|protocol| self.routes.get(&RouteKey::new(protocol, hostname.clone())));
        if let Some(route) = namesakes.find(|route| !route.belongs_only_to(source)) {
            let message = format!("{} of {} is named like this hostname", route.entry.key, route.holder);
            return Err(Fault::new(Code::NameConflict, message, "rename that entry"));
        }
        match self.routes.get(&entry.key) {
            Some(route)
                if !route.belongs_only_to(source)
                    && !route.is_between_agents(source)
                    && !route.origin().same_as(&entry.origin.qualified(&source.namespace)) =>
            {
                let holder = route.sources().find(|other| *other != source).unwrap_or(&route.holder);
                let message = format!("{hostname} is held by {holder}, which sends it to {}", route.origin());
                Err(Fault::new(Code::HostnameConflict, message, "pick another hostname, or remove it there first"))
            }
            _ => Ok(()),
        }
    }

    fn name_for(&self, source: &ObjectRef, entry: &Entry) -> Result<RouteKey, Fault> {
        let keys = names_of(source, &entry.key);
        let is_ours = |key: &&RouteKey| {
            self.routes.get(key).is_some_and(|route| route.sources().any(|other| other == source))
                || self.held.get(key).is_some_and(|record| record.sources.contains(source))
        };
        let is_open = |key: &&RouteKey| match self.routes.get(key) {
            Some(route) => route.is_between_agents(source),
            None => {
                !self.routes.contains_key(&RouteKey::new(Protocol::Https, key.name.to_lowercase()))
                    && self.held.get(key).is_none_or(|record| is_kept_for(record, source))
            }
        };
        keys.iter().find(is_ours).or_else(|| keys.iter().find(is_open)).cloned().ok_or_else(|| {
            let message = format!("the names {:?} and {:?} are both taken", keys[0].name, keys[1].name);
            Fault::new(Code::NameConflict, message, "rename the port")
        })
    }

    fn judge_pin(&self, source: &ObjectRef, entry: &Entry, key: &RouteKey, rivals: Rivals) -> Result<(), Fault> {
        let conflict = |message: String, help: &str| Err(Fault::new(Code::PortConflict, message, help));
        if let Some(route) = self.routes.get(key).filter(|route| route.holder != *source)
            && (entry.is_range() != route.entry.is_range() || entry.pin.zip(route.ports).is_some_and(|(a, b)| a != b))
        {
            let ports = route.ports.map_or("a single port".into(), |ports| format!("public port {ports}"));
            return conflict(format!("{} lists {key} with {ports}", route.holder), "make the two agree");
        }
        let Some(pin) = entry.pin else { return Ok(()) };
        let protocol = key.protocol;
        rivals.check_port(protocol, pin)?;
        let mut others =
            self.routes.range(RouteKey::new(protocol, "")..).take_while(|(other, _)| other.protocol == protocol);
        if pin.numbers().any(|number| self.used_ports.contains(&(protocol, number)))
            && let Some((_, route)) = others.find(|(other, route)| {
                overlap(route.ports, Some(pin)) && *other != key && !route.belongs_only_to(source)
            })
        {
            return conflict(
                format!("public {protocol} port {pin} is held by {}", route.holder),
                "pick another port, or free it there first",
            );
        }
        let mut held = self.held.values().filter(|record| record.protocol == protocol && !is_kept_for(record, source));
        match held.find(|record| overlap(Ports::of(record), Some(pin))).and_then(|record| record.sources.first()) {
            Some(former) => conflict(
                format!("public {protocol} port {pin} is still kept for {former}"),
                "pick another port, or wait for the hold to end (see the tunnel's status.routes)",
            ),
            None => Ok(()),
        }
    }

    /// What the entry adds to the agent's variable, and roughly what it adds to the status.
    fn cost(&self, source: &ObjectRef, entry: &Entry) -> (usize, usize) {
        let size = || AgentEntry::size(entry, &entry.origin.qualified(&source.namespace));
        let listing = source.namespace.len() + source.name.len() + 20;
        match self.routes.get(&entry.key) {
            Some(route) if route.is_between_agents(source) => {
                (size().saturating_sub(AgentEntry::size(&route.entry, &route.entry.origin)), listing)
            }
            Some(_) => (0, listing),
            None => {
                let (size, allocation) = (size(), if entry.key.is_https() { 0 } else { 200 });
                (size, listing + size + 2 * entry.key.name.len() + 130 + allocation)
            }
        }
    }
}

/// The entry's own name, and the one it gets when that is taken.
pub(super) fn names_of(source: &ObjectRef, key: &RouteKey) -> [RouteKey; 2] {
    let qualified = shorten(&format!("{}/{}/{}", source.namespace, source.name, key.name), MAX_NAME_BYTES);
    [key.clone(), RouteKey::new(key.protocol, qualified)]
}

fn is_kept_for(record: &RouteStatus, source: &ObjectRef) -> bool {
    record.state == RouteState::Refused
        || record.port.is_none()
        || record.sources.first().is_none_or(|former| former.namespace == source.namespace)
}

fn overlap(a: Option<Ports>, b: Option<Ports>) -> bool {
    a.zip(b).is_some_and(|(a, b)| a.overlaps(b))
}

pub(super) fn describe(key: &RouteKey, entry: Option<&Entry>) -> RouteStatus {
    let (hostname, name) = if key.is_https() { (&*key.name, "") } else { ("", &*key.name) };
    RouteStatus {
        protocol: key.protocol,
        hostname: hostname.into(),
        name: name.into(),
        port: entry.and_then(|entry| entry.pin).map(|pin| pin.first),
        port_end: entry.and_then(|entry| entry.pin?.last),
        origin: entry.map(|entry| entry.origin.to_string()).unwrap_or_default(),
        proxy_protocol: entry.and_then(|entry| entry.proxy_protocol),
        idle_timeout_seconds: entry.and_then(|entry| entry.idle_timeout),
        ..RouteStatus::default()
    }
}

pub(super) fn refusal(key: &RouteKey, entry: Option<&Entry>, source: &ObjectRef, fault: &Fault) -> RouteStatus {
    RouteStatus {
        sources: vec![source.clone()],
        state: RouteState::Refused,
        reason: fault.code.to_string(),
        message: fault.to_string(),
        ..describe(key, entry)
    }
}
