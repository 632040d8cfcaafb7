//! Which Service is the proxy of which Gateway, by the labels and names that Gateway controllers give it.

use std::collections::HashMap;

use super::Snapshot;
use crate::api::NamespacedName;

/// Envoy Gateway ends a Service's name with a hyphen and eight digits of a hash.
const ENVOY_HASH_BYTES: usize = 9;

#[derive(Clone, Debug, Default)]
pub(super) struct Proxies {
    /// For each Gateway, the Services that are labelled as made for it.
    labelled: HashMap<NamespacedName, Vec<NamespacedName>>,
    /// The Gateway for each name that a controller gives a Service beside it.
    beside: HashMap<NamespacedName, NamespacedName>,
    /// The Gateway for each name that Envoy Gateway gives a Service in any namespace, without the hash.
    by_envoy: HashMap<String, NamespacedName>,
}

impl Proxies {
    pub fn of(snapshot: &Snapshot) -> Proxies {
        let mut proxies = Proxies::default();
        if snapshot.gateways.is_empty() {
            return proxies;
        }
        for service in snapshot.services.values().filter(|service| !service.meta.deleting) {
            if let Some(gateway) = service.meta.made_for_gateway() {
                proxies.labelled.entry(gateway).or_default().push(service.meta.id.clone());
            }
        }
        // Backwards, so that of two Gateways with a claim to one name the first stands.
        for (id, gateway) in snapshot.gateways.iter().rev() {
            let (namespace, name, class) = (&id.namespace, &id.name, &gateway.spec.gateway_class_name);
            for service in [name.to_string(), format!("cilium-gateway-{name}"), format!("{name}-{class}")] {
                proxies.beside.insert(NamespacedName::new(namespace.clone(), service), id.clone());
            }
            proxies.by_envoy.insert(format!("envoy-{namespace}-{name}"), id.clone());
        }
        proxies
    }

    pub fn labelled_for(&self, gateway: &NamespacedName) -> &[NamespacedName] {
        self.labelled.get(gateway).map_or(&[], Vec::as_slice)
    }

    pub fn gateway_named_like(&self, service: &NamespacedName) -> Option<&NamespacedName> {
        let unhashed = service.name.len().checked_sub(ENVOY_HASH_BYTES).and_then(|end| service.name.get(..end));
        self.beside.get(service).into_iter().chain(unhashed.and_then(|name| self.by_envoy.get(name))).min()
    }
}
