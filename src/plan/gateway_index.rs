//! Which Gateway or IngressClass a Service is the proxy of, by `gateway-service` and by the names that controllers give.
//!
//! An IngressClass stands among the Gateways by its name, which has no namespace.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use rpds::RedBlackTreeMapSync;

use super::{Snapshot, front::Front, postings::Postings};
use crate::{
    api::{Gateway, Kind, NamespacedName, ObjectRef},
    model::{Object, Origin},
};

/// Where Envoy Gateway puts its proxies unless it is told otherwise.
pub(super) const ENVOY_NAMESPACE: &str = "envoy-gateway-system";
/// Envoy Gateway ends a Service's name with a hyphen and eight digits of a hash.
const ENVOY_HASH_BYTES: usize = 9;

type ByName<T = NamespacedName> = HashMap<NamespacedName, T>;

#[derive(Debug, Default, PartialEq)]
pub(super) struct GatewayIndex {
    /// By the Service that its `gateway-service` leads to.
    pub named: ByName,
    /// By each name that a controller would give its Service. Envoy Gateway's have no namespace and no hash here.
    pub usual: ByName,
    /// Gateways that share a proxy port serve each other's routes, so each counts as the first of them.
    pub merged: ByName,
    /// For each Gateway that Envoy is known to merge with the rest of its class: all of them.
    pub fleets: ByName<Arc<[NamespacedName]>>,
}

/// What the index is made from.
#[derive(Clone, Copy)]
pub(super) struct Material<'a> {
    pub snapshot: &'a Snapshot,
    pub fronts: &'a RedBlackTreeMapSync<ObjectRef, Front>,
    pub labelled: &'a Postings<NamespacedName, NamespacedName>,
}

impl GatewayIndex {
    pub fn of(material: Material) -> GatewayIndex {
        let (mut index, mut first_at) = (GatewayIndex::default(), HashMap::new());
        let mut by_class = BTreeMap::<&str, Vec<_>>::new();
        let fronts = [Kind::Gateway, Kind::IngressClass].into_iter().flat_map(|kind| material.snapshot.of_kind(kind));
        for front in fronts {
            let (id, origin) = (&front.meta().id, material.fronts.get(&front.reference()).and_then(|it| it.origin()));
            if let Object::Gateway(gateway) = front {
                index.add_usual_names(gateway);
                by_class.entry(&gateway.spec.gateway_class_name).or_default().push((id, origin));
            }
            let Some(origin) = origin else { continue };
            let is_free =
                |service: &NamespacedName| front.kind() == Kind::Gateway || !index.named.contains_key(service);
            let service = origin.service().filter(is_free);
            index.named.extend(service.map(|service| (service, id.clone())));
            index.merged.insert(id.clone(), (*first_at.entry(origin).or_insert(id)).clone());
        }
        for (class, members) in by_class {
            let is_certain = is_merged(material, class);
            if is_certain || may_be_merged(material, class, members.iter().filter_map(|(_, origin)| *origin)) {
                let members: Arc<[_]> = members.into_iter().map(|(id, _)| id.clone()).collect();
                index.merge(class, &members);
                index.fleets.extend(members.iter().filter(|_| is_certain).map(|id| (id.clone(), members.clone())));
            }
        }
        index
    }

    fn add_usual_names(&mut self, gateway: &Gateway) {
        let id = &gateway.meta.id;
        let (namespace, name, class) = (&id.namespace, &id.name, &gateway.spec.gateway_class_name);
        let beside = [name.to_string(), format!("cilium-gateway-{name}"), format!("{name}-{class}")]
            .map(|service| NamespacedName::new(namespace.clone(), service));
        for service in beside.into_iter().chain([GatewayIndex::envoy_key(&format!("{namespace}-{name}"))]) {
            self.usual.entry(service).or_insert_with(|| id.clone());
        }
    }

    fn merge(&mut self, class: &str, members: &[NamespacedName]) {
        let stands_for = |id: &NamespacedName| self.merged.get(id).unwrap_or(id).clone();
        let leaders: Vec<_> = members.iter().map(stands_for).collect();
        let Some(first) = leaders.first() else { return };
        self.merged.values_mut().filter(|leader| leaders.contains(leader)).for_each(|leader| *leader = first.clone());
        self.usual.entry(GatewayIndex::envoy_key(class)).or_insert_with(|| first.clone());
        self.merged.extend(members.iter().map(|id| (id.clone(), first.clone())));
    }

    /// The name under which `usual` lists Envoy's Service for a Gateway or a class.
    pub fn envoy_key(owner: &str) -> NamespacedName {
        NamespacedName::new("", format!("envoy-{owner}"))
    }

    /// The name under which `usual` lists the Service, if Envoy Gateway made it.
    pub fn envoy_name(service: &NamespacedName) -> Option<NamespacedName> {
        let unhashed = service.name.get(..service.name.len().checked_sub(ENVOY_HASH_BYTES)?)?;
        unhashed.starts_with("envoy-").then(|| NamespacedName::new("", unhashed))
    }

    pub fn has_gateways(&self) -> bool {
        !self.usual.is_empty() || !self.named.is_empty()
    }

    /// The names under which the two differ.
    pub fn differences<'a>(&'a self, other: &'a GatewayIndex) -> impl Iterator<Item = &'a NamespacedName> {
        let pairs = [(&self.named, &other.named), (&self.usual, &other.usual), (&self.merged, &other.merged)];
        pairs.into_iter().flat_map(|(a, b)| differing(a, b)).chain(differing(&self.fleets, &other.fleets))
    }
}

fn differing<'a, T: PartialEq>(a: &'a ByName<T>, b: &'a ByName<T>) -> impl Iterator<Item = &'a NamespacedName> {
    a.keys().chain(b.keys()).filter(|key| a.get(key) != b.get(key))
}

/// Files say so in an EnvoyProxy. A cluster has one Service for the whole class.
fn is_merged(material: Material, class: &str) -> bool {
    material.snapshot.merged_classes.contains(class)
        || material.labelled.get(&NamespacedName::new("", class)).iter().any(|it| &*it.namespace == ENVOY_NAMESPACE)
}

/// Anyone can copy a label or a name, so this is enough to list more routes as reachable, and never to refuse one.
fn may_be_merged<'a>(material: Material, class: &str, origins: impl Iterator<Item = &'a Origin>) -> bool {
    let labelled = material.labelled.get(&NamespacedName::new("", class));
    origins.filter_map(Origin::service).any(|service| {
        let is_named_so = GatewayIndex::envoy_name(&service) == Some(GatewayIndex::envoy_key(class));
        labelled.contains(&service) || material.snapshot.offline && is_named_so
    })
}
