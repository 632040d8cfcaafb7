//! Every object that a plan depends on, from watches or from files. A copy costs nothing, whatever its size.

use std::{collections::BTreeSet, sync::Arc};

use rpds::{RedBlackTreeMapSync, RedBlackTreeSetSync};

use crate::{
    api::{Gateway, Kind, NamespacedName, ObjectRef, Route, TunnelId},
    model::{Companion, Object, Tunnel},
};

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    objects: RedBlackTreeMapSync<ObjectRef, Object>,
    /// Objects that exist but could never be decoded. They keep the routes that they have.
    unreadable: RedBlackTreeSetSync<ObjectRef>,
    /// Read from files, which do not hold proxy Services or the labels of every namespace.
    pub offline: bool,
    /// The GatewayClasses whose Gateways Envoy merges, where files say so.
    pub merged_classes: Arc<BTreeSet<String>>,
}

impl Snapshot {
    pub fn of_files() -> Snapshot {
        Snapshot { offline: true, ..Snapshot::default() }
    }

    /// Whether anything that we read has changed.
    pub fn insert(&mut self, object: Object) -> bool {
        let reference = object.reference();
        let changed = self.get(&reference) != Some(&object);
        self.unreadable.remove_mut(&reference);
        self.objects.insert_mut(reference, object);
        changed
    }

    /// An earlier version that could be read stays in force, but for a tunnel's: its record would be out of date.
    pub fn insert_unreadable(&mut self, object: ObjectRef) {
        if object.kind.is_tunnel() || self.get(&object).is_none() {
            self.objects.remove_mut(&object);
            self.unreadable.insert_mut(object);
        }
    }

    pub fn remove(&mut self, object: &ObjectRef) {
        self.unreadable.remove_mut(object);
        self.objects.remove_mut(object);
    }

    pub fn get(&self, object: &ObjectRef) -> Option<&Object> {
        self.objects.get(object)
    }

    pub fn is_unreadable(&self, object: &ObjectRef) -> bool {
        self.unreadable.contains(object)
    }

    /// Whether it is there, readable or not.
    pub fn has(&self, object: &ObjectRef) -> bool {
        self.objects.contains_key(object) || self.is_unreadable(object)
    }

    pub fn unreadable(&self) -> impl Iterator<Item = &ObjectRef> {
        self.unreadable.iter()
    }

    /// Every object, readable or not.
    pub fn references(&self) -> impl Iterator<Item = &ObjectRef> {
        self.objects.keys().chain(&self.unreadable)
    }

    pub fn references_of(&self, kind: Kind) -> BTreeSet<ObjectRef> {
        let unreadable = self.unreadable().filter(|object| object.kind == kind).cloned();
        self.of_kind(kind).map(Object::reference).chain(unreadable).collect()
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Object> {
        self.from(NamespacedName::default().of_kind(kind))
    }

    /// Up to `count` objects of the same kind on each side of this place, in their order.
    pub fn around(&self, place: &ObjectRef, count: usize) -> impl Iterator<Item = &Object> + use<'_> {
        let before = self.objects.range(..place.clone()).rev().take_while(|(other, _)| other.kind == place.kind);
        self.from(before.take(count).last().map_or(place, |(first, _)| first).clone()).take(2 * count)
    }

    fn from(&self, first: ObjectRef) -> impl Iterator<Item = &Object> {
        let kind = first.kind;
        self.objects.range(first..).map(|(_, object)| object).take_while(move |object| object.kind() == kind)
    }

    pub fn gateway(&self, id: &NamespacedName) -> Option<&Gateway> {
        if let Object::Gateway(gateway) = self.get(&id.of_kind(Kind::Gateway))? { Some(gateway) } else { None }
    }

    pub fn route(&self, object: &ObjectRef) -> Option<&Route> {
        if let Object::Route(route) = self.get(object)? { Some(route) } else { None }
    }

    pub fn tunnel(&self, id: &TunnelId) -> Option<&Arc<Tunnel>> {
        if let Object::Tunnel(tunnel) = self.get(&id.reference())? { Some(tunnel) } else { None }
    }

    /// Of every kind.
    pub fn tunnels(&self) -> impl Iterator<Item = &Tunnel> {
        self.ours().filter_map(|object| if let Object::Tunnel(it) = object { Some(&**it) } else { None })
    }

    pub fn companions(&self) -> impl Iterator<Item = &Companion> {
        self.ours().filter_map(|object| if let Object::Companion(it) = object { Some(&**it) } else { None })
    }

    /// Our own kinds sort last.
    fn ours(&self) -> impl Iterator<Item = &Object> {
        let ours: Vec<_> = self.objects.values().rev().take_while(|object| object.kind().is_ours()).collect();
        ours.into_iter().rev()
    }
}
