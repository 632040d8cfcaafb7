//! Which Gateway a Service is the proxy of, by `gateway-service` and by the names that Gateway controllers give.

use std::collections::HashMap;

use crate::{
    api::{Gateway, NamespacedName},
    model::Origin,
};

/// Envoy Gateway ends a Service's name with a hyphen and eight digits of a hash.
const ENVOY_HASH_BYTES: usize = 9;

type ByName = HashMap<NamespacedName, NamespacedName>;

#[derive(Debug, Default, PartialEq)]
pub(super) struct GatewayIndex {
    /// By the Service that its `gateway-service` leads to.
    pub named: ByName,
    /// By each name that a controller would give its Service. Envoy Gateway's have no namespace and no hash here.
    pub usual: ByName,
    /// Gateways that share a proxy port serve each other's routes, so each counts as the first of them.
    pub merged: ByName,
}

impl GatewayIndex {
    /// From every Gateway in order, each with the origin of its proxy if it has one.
    pub fn of<'a>(gateways: impl Iterator<Item = (&'a Gateway, Option<&'a Origin>)>) -> GatewayIndex {
        let (mut index, mut first_at) = (GatewayIndex::default(), HashMap::new());
        for (gateway, origin) in gateways {
            let id = &gateway.meta.id;
            let (namespace, name, class) = (&id.namespace, &id.name, &gateway.spec.gateway_class_name);
            let beside = [name.to_string(), format!("cilium-gateway-{name}"), format!("{name}-{class}")]
                .map(|service| NamespacedName::new(namespace.clone(), service));
            for service in beside.into_iter().chain([NamespacedName::new("", format!("envoy-{namespace}-{name}"))]) {
                index.usual.entry(service).or_insert_with(|| id.clone());
            }
            if let Some(origin) = origin {
                index.named.extend(origin.service().map(|service| (service, id.clone())));
                index.merged.insert(id.clone(), (*first_at.entry(origin).or_insert(id)).clone());
            }
        }
        index
    }

    /// The name under which `usual` lists the Service, if Envoy Gateway made it.
    pub fn envoy_name(service: &NamespacedName) -> Option<NamespacedName> {
        let unhashed = service.name.get(..service.name.len().checked_sub(ENVOY_HASH_BYTES)?)?;
        unhashed.starts_with("envoy-").then(|| NamespacedName::new("", unhashed))
    }

    pub fn has_gateways(&self) -> bool {
        !self.usual.is_empty()
    }

    /// The names under which the two differ.
    pub fn differences<'a>(&'a self, other: &'a GatewayIndex) -> impl Iterator<Item = &'a NamespacedName> {
        let pairs = [(&self.named, &other.named), (&self.usual, &other.usual), (&self.merged, &other.merged)];
        pairs.into_iter().flat_map(|(a, b)| a.keys().chain(b.keys()).filter(|key| a.get(key) != b.get(key)))
    }
}
