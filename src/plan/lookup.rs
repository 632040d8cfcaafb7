//! The only way in which a rule sees another object. It notes what was read, so that nobody has to keep a list.

use std::cell::RefCell;

use super::{
    Profile,
    bystanders::{Bystander, Opening, Served},
    facts::{Facts, Seat},
    front::Front,
    gateway_index::GatewayIndex,
    readers::{Topic, TopicHash},
};
use crate::{
    api::{Gateway, Kind, ListenerSet, Namespace, NamespacedName, ObjectRef, Parent, Service, TunnelId, TunnelKind},
    model::{Address, Companion, Hostname, Object, Origin},
};

/// A suggestion is sought among this many names on each side, so that many misses among many objects stay cheap.
const NEIGHBOURS: usize = 24;

pub struct Lookup<'a> {
    facts: &'a Facts,
    /// Absent when the answer is needed only once.
    read: Option<RefCell<Vec<TopicHash>>>,
}

impl<'a> Lookup<'a> {
    pub(super) fn once(facts: &'a Facts) -> Lookup<'a> {
        Lookup { facts, read: None }
    }

    pub(super) fn noting(facts: &'a Facts) -> Lookup<'a> {
        Lookup { facts, read: Some(RefCell::default()) }
    }

    pub(super) fn into_read(self) -> Vec<TopicHash> {
        self.read.unwrap_or_default().into_inner()
    }

    fn read(&self, topic: Topic) -> &'a Facts {
        if let Some(read) = &self.read {
            read.borrow_mut().push(topic.hashed());
        }
        self.facts
    }

    pub fn is_offline(&self) -> bool {
        self.facts.snapshot.offline
    }

    pub fn object(&self, object: &ObjectRef) -> Option<&'a Object> {
        self.read(Topic::Object(object)).snapshot.get(object)
    }

    pub(super) fn is_unreadable(&self, object: &ObjectRef) -> bool {
        self.read(Topic::Object(object)).snapshot.is_unreadable(object)
    }

    pub(super) fn service(&self, id: &NamespacedName) -> Option<&'a Service> {
        if let Object::Service(it) = self.object(&id.of_kind(Kind::Service))? { Some(it) } else { None }
    }

    pub(super) fn gateway(&self, id: &NamespacedName) -> Option<&'a Gateway> {
        if let Object::Gateway(it) = self.object(&id.of_kind(Kind::Gateway))? { Some(it) } else { None }
    }

    pub fn listener_set(&self, object: &ObjectRef) -> Option<&'a ListenerSet> {
        if let Object::ListenerSet(it) = self.object(object)? { Some(it) } else { None }
    }

    /// The Gateway that a parent is, or asks to join. It may not exist.
    pub fn gateway_for(&self, Parent { named, .. }: &Parent) -> Option<NamespacedName> {
        if named.kind == Kind::Gateway { Some(named.id()) } else { self.listener_set(named)?.gateway() }
    }

    /// The parent or its Gateway, whichever does not exist.
    pub fn missing_for(&self, parent: &Parent) -> Option<ObjectRef> {
        let last = self.gateway_for(parent).map_or_else(|| parent.named.clone(), |id| id.of_kind(Kind::Gateway));
        self.object(&last).is_none().then_some(last)
    }

    /// Those that ask to join it, whether or not it takes them.
    pub(super) fn sets_of(&self, gateway: &Gateway) -> impl Iterator<Item = &'a ListenerSet> {
        let sets = self.read(Topic::SetsOf(&gateway.meta.id)).listener_sets.get(&gateway.meta.id);
        sets.iter().filter_map(|set| self.listener_set(set))
    }

    /// The Gateway, and those whose listeners Envoy merges with its own.
    pub(super) fn sharing_listeners<'g>(&self, gateway: &'g NamespacedName) -> &'g [NamespacedName]
    where
        'a: 'g,
    {
        let fleet = self.read(Topic::Indexed(gateway)).gateways.fleets.get(gateway);
        fleet.map_or(std::slice::from_ref(gateway), |members| members)
    }

    pub fn namespace(&self, name: &str) -> Option<&'a Namespace> {
        let object = self.object(&NamespacedName::new("", name).of_kind(Kind::Namespace))?;
        if let Object::Namespace(it) = object { Some(it) } else { None }
    }

    pub(super) fn all_of(&self, kind: Kind) -> impl Iterator<Item = &'a Object> + use<'a> {
        self.read(Topic::AllOf(kind)).snapshot.of_kind(kind)
    }

    /// The objects of its kind whose names sort next to a missing one's.
    pub fn neighbours(&self, missing: &ObjectRef) -> impl Iterator<Item = &'a Object> + use<'a> {
        let topic =
            if let Kind::Tunnel(kind) = missing.kind { Topic::Tunnels(kind) } else { Topic::AllOf(missing.kind) };
        self.read(topic).snapshot.around(missing, NEIGHBOURS)
    }

    pub(super) fn front(&self, object: &ObjectRef) -> Option<&'a Front> {
        self.read(Topic::Front(object)).fronts.get(object)
    }

    pub(super) fn labelled_for(&self, gateway: &NamespacedName) -> &'a [NamespacedName] {
        self.read(Topic::LabelledFor(gateway)).labelled.get(gateway)
    }

    pub(super) fn profile(&self, tunnel: &TunnelId) -> Option<&'a Profile> {
        self.read(Topic::Profile(tunnel)).profiles.get(tunnel).map(|profile| &**profile)
    }

    pub(super) fn profiles(&self, kind: TunnelKind) -> impl Iterator<Item = &'a Profile> + use<'a> {
        let profiles = self.read(Topic::Tunnels(kind)).profiles.values();
        profiles.filter(move |profile| profile.id.kind == kind).map(|profile| &**profile)
    }

    /// Those that are being deleted count.
    pub(super) fn has_tunnels(&self, kind: TunnelKind) -> bool {
        self.read(Topic::Tunnels(kind)).snapshot.of_kind(Kind::Tunnel(kind)).next().is_some()
    }

    pub(super) fn is_being_deleted(&self, tunnel: &TunnelId) -> bool {
        self.read(Topic::Tunnels(tunnel.kind)).snapshot.tunnel(tunnel).is_some_and(|tunnel| tunnel.meta.deleting)
    }

    /// Those that name the tunnel, whether or not its policy admits them, but none that is being deleted.
    pub fn companions(&self, tunnel: &TunnelId) -> impl Iterator<Item = &'a Companion> {
        let objects = self.read(Topic::CompanionsOf(tunnel)).companions.get(tunnel).iter();
        objects.filter_map(|it| if let Object::Companion(it) = self.object(it)? { Some(&**it) } else { None })
    }

    pub(super) fn seats_of(&self, source: &ObjectRef) -> &'a [Seat] {
        self.read(Topic::SeatsOf(source)).seats.get(source)
    }

    pub(super) fn holders_of(&self, address: &Address) -> &'a [TunnelId] {
        self.read(Topic::HoldersOf(address)).holders.get(address)
    }

    /// The test for a source whose wishes are unknown, and which therefore keeps what it has.
    pub(super) fn kept(&self) -> impl Fn(&ObjectRef) -> bool + use<'a> {
        let facts = self.read(Topic::Kept);
        |source| facts.snapshot.is_unreadable(source) || facts.waiting.contains(source)
    }

    pub(super) fn has_gateways(&self) -> bool {
        self.read(Topic::AnyGateway).gateways.has_gateways()
    }

    /// By `gateway-service`, by a controller's labels, or by how controllers name a Gateway's Service.
    pub(super) fn gateway_behind(&self, origin: &Origin) -> Option<&'a NamespacedName> {
        let service = origin.service()?;
        let usual = |name: &NamespacedName| self.read(Topic::Indexed(name)).gateways.usual.get(name);
        (self.read(Topic::Indexed(&service)).gateways.named.get(&service))
            .or_else(|| match self.service(&service)?.meta.made_for_gateway.as_deref()? {
                class if class.namespace.is_empty() => usual(&GatewayIndex::envoy_key(&class.name)),
                gateway => Some(gateway),
            })
            .or_else(|| {
                let by_envoy = GatewayIndex::envoy_name(&service).and_then(|name| usual(&name));
                usual(&service).into_iter().chain(by_envoy).min()
            })
    }

    /// The first of the Gateways that share this one's proxy port.
    pub(super) fn standing_for(&self, gateway: &NamespacedName) -> NamespacedName {
        self.read(Topic::Indexed(gateway)).gateways.merged.get(gateway).unwrap_or(gateway).clone()
    }

    pub(super) fn openings(&self, gateway: &NamespacedName, hostname: &Hostname) -> &'a [Opening] {
        self.read(Topic::Openings(gateway, hostname.as_str())).openings.get(&(gateway.clone(), hostname.clone()))
    }

    pub(super) fn bystanders_at(&self, gateway: &NamespacedName, served: Served) -> &'a [Bystander] {
        self.read(Topic::BystandersAt(gateway, served.as_str())).bystanders.get(&(gateway.clone(), served))
    }

    pub(super) fn bystanders_at_all_names(
        &self,
        gateway: &NamespacedName,
    ) -> impl Iterator<Item = (&'a Served, &'a Bystander)> + use<'a> {
        let gateway = gateway.clone();
        (self.read(Topic::Bystanders(&gateway)).bystanders.from((gateway.clone(), Served(None))))
            .take_while(move |((other, _), _)| *other == gateway)
            .flat_map(|((_, served), bystanders)| bystanders.iter().map(move |it| (served, it)))
    }

    /// Those at any depth under the zone, by hostname.
    pub(super) fn bystanders_under(
        &self,
        gateway: &NamespacedName,
        zone: &str,
    ) -> impl Iterator<Item = (&'a Hostname, &'a [Bystander])> + use<'a> {
        let (gateway, ending) = (gateway.clone(), Hostname::recorded(&format!(".{zone}")));
        let first = (gateway.clone(), Served(Some(ending.clone())));
        (self.read(Topic::BystandersUnder(&gateway, zone)).bystanders.from(first))
            .take_while(move |((other, served), _)| *other == gateway && served.as_str().ends_with(ending.as_str()))
            .filter_map(|((_, served), bystanders)| Some((served.0.as_ref()?, bystanders)))
    }
}
