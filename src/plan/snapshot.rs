//! Every object that a plan depends on, from watches or from files.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use crate::api::{
    Agent, Gateway, IngressClass, Kind, Namespace, NamespacedName, Object, ObjectRef, Route, Service, Tunnel,
};

type ByName<T> = BTreeMap<NamespacedName, Arc<T>>;

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    pub tunnels: ByName<Tunnel>,
    pub agents: ByName<Agent>,
    pub services: ByName<Service>,
    pub gateways: ByName<Gateway>,
    pub routes: BTreeMap<ObjectRef, Arc<Route>>,
    pub ingress_classes: ByName<IngressClass>,
    pub namespaces: ByName<Namespace>,
    /// Objects that exist but could never be decoded. They keep the routes that they have.
    pub unreadable: BTreeSet<ObjectRef>,
    /// Read from files, which do not hold proxy Services or the labels of every namespace.
    pub offline: bool,
}

impl Snapshot {
    /// Whether anything that we read has changed.
    pub fn insert(&mut self, object: Object) -> bool {
        let reference = object.reference();
        let changed = self.get(&reference).as_ref() != Some(&object);
        self.unreadable.remove(&reference);
        let id = reference.id();
        match object {
            Object::Tunnel(it) => drop(self.tunnels.insert(id, it)),
            Object::Agent(it) => drop(self.agents.insert(id, it)),
            Object::Service(it) => drop(self.services.insert(id, it)),
            Object::Gateway(it) => drop(self.gateways.insert(id, it)),
            Object::Route(it) => drop(self.routes.insert(reference, it)),
            Object::IngressClass(it) => drop(self.ingress_classes.insert(id, it)),
            Object::Namespace(it) => drop(self.namespaces.insert(id, it)),
        }
        changed
    }

    /// An earlier version that could be read stays in force, but for a tunnel's: its record would be out of date.
    pub fn insert_unreadable(&mut self, object: ObjectRef) -> bool {
        if object.kind == Kind::Tunnel {
            self.tunnels.remove(&object.id());
        }
        self.get(&object).is_none() && self.unreadable.insert(object)
    }

    pub fn remove(&mut self, object: &ObjectRef) {
        self.unreadable.remove(object);
        let id = object.id();
        match object.kind {
            Kind::Tunnel => drop(self.tunnels.remove(&id)),
            Kind::Agent => drop(self.agents.remove(&id)),
            Kind::Service => drop(self.services.remove(&id)),
            Kind::Gateway => drop(self.gateways.remove(&id)),
            Kind::IngressClass => drop(self.ingress_classes.remove(&id)),
            Kind::Namespace => drop(self.namespaces.remove(&id)),
            Kind::HttpRoute | Kind::GrpcRoute | Kind::TlsRoute | Kind::Ingress => drop(self.routes.remove(object)),
        }
    }

    pub fn get(&self, object: &ObjectRef) -> Option<Object> {
        let id = object.id();
        match object.kind {
            Kind::Tunnel => self.tunnels.get(&id).cloned().map(Object::Tunnel),
            Kind::Agent => self.agents.get(&id).cloned().map(Object::Agent),
            Kind::Service => self.services.get(&id).cloned().map(Object::Service),
            Kind::Gateway => self.gateways.get(&id).cloned().map(Object::Gateway),
            Kind::IngressClass => self.ingress_classes.get(&id).cloned().map(Object::IngressClass),
            Kind::Namespace => self.namespaces.get(&id).cloned().map(Object::Namespace),
            Kind::HttpRoute | Kind::GrpcRoute | Kind::TlsRoute | Kind::Ingress => {
                self.routes.get(object).cloned().map(Object::Route)
            }
        }
    }

    pub fn objects(&self) -> impl Iterator<Item = Object> {
        (self.tunnels.values().cloned().map(Object::Tunnel))
            .chain(self.agents.values().cloned().map(Object::Agent))
            .chain(self.services.values().cloned().map(Object::Service))
            .chain(self.gateways.values().cloned().map(Object::Gateway))
            .chain(self.routes.values().cloned().map(Object::Route))
            .chain(self.ingress_classes.values().cloned().map(Object::IngressClass))
            .chain(self.namespaces.values().cloned().map(Object::Namespace))
    }

    /// Every object of a kind, readable or not.
    pub fn references(&self, kind: Kind) -> BTreeSet<ObjectRef> {
        let known = self.objects().filter(|object| object.kind() == kind).map(|object| object.reference());
        known.chain(self.unreadable.iter().filter(|object| object.kind == kind).cloned()).collect()
    }
}
