//! What each Service wants of its load balancer.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    api::{Balanced, NamespacedName},
    backend::octavia::client::Door,
    model::{Record, ranges::is_narrowed},
};

pub type Wishes = BTreeMap<NamespacedName, Wish>;

/// The default is that of a Service whose address is only being kept.
#[derive(Clone, Debug, Default)]
pub struct Wish {
    pub ports: BTreeMap<Door, Balanced>,
    pub is_private: bool,
    /// The ports that are being withdrawn from some of their clients, or from their old node port.
    pub narrowed: BTreeSet<Door>,
}

pub fn wishes<'a>(routes: impl Iterator<Item = &'a Record>, withdrawing: &[Record]) -> Wishes {
    let mut wishes = Wishes::new();
    for route in routes {
        let (Some((service, door)), Some(balanced)) = (place_of(route), &route.options.balanced) else { continue };
        let wish = wishes.entry(service).or_default();
        wish.ports.insert(door, balanced.clone());
        wish.is_private |= route.options.private_network;
    }
    for route in withdrawing {
        let (Some((service, door)), Some(old)) = (place_of(route), &route.options.balanced) else { continue };
        let Some(wish) = wishes.get_mut(&service) else { continue };
        wish.narrowed.extend(wish.ports.get(&door).is_some_and(|new| is_narrowed(old, new)).then_some(door));
    }
    wishes
}

/// The Service that a route belongs to, and its port on that one's load balancer.
pub fn place_of(route: &Record) -> Option<(NamespacedName, Door)> {
    Some((route.sources.first()?.id(), Door(route.key.transport(), route.port()?)))
}
