//! What a mapping in a chart's values describes, as far as the keys that lead to it tell.

use std::rc::Rc;

use crate::lint::read::Node;

/// Keys further up name a component of the chart, not a kind.
const TELLING_KEYS: usize = 3;
/// The beginnings of words for kinds that never read our keys.
const UNREAD: [&str; 13] = [
    "pod",
    "defaultpod",
    "controllers",
    "deployment",
    "statefulset",
    "daemonset",
    "cronjob",
    "job",
    "persistence",
    "serviceaccount",
    "servicemonitor",
    "tcproute",
    "udproute",
];

pub struct Step {
    pub key: Rc<str>,
    pub node: Node,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ValuesSection {
    Service,
    Ingress,
    RouteOrGateway,
    Unread,
    Unknown,
}

impl ValuesSection {
    pub fn of(trail: &[Step]) -> Self {
        telling_key(trail).map_or(Self::Unknown, Self::named)
    }

    pub fn describe(trail: &[Step]) -> String {
        format!("under {}", telling_key(trail).unwrap_or_default())
    }

    fn named(key: &str) -> Self {
        let key = key.to_lowercase();
        if UNREAD.iter().any(|word| key.starts_with(word)) {
            Self::Unread
        } else if key.contains("service") || key.contains("svc") || key == "infrastructure" {
            Self::Service
        } else if key.contains("ingress") {
            Self::Ingress
        } else if key.ends_with("route") || key.ends_with("routes") || key.contains("gateway") {
            Self::RouteOrGateway
        } else {
            Self::Unknown
        }
    }
}

fn telling_key(trail: &[Step]) -> Option<&str> {
    let is_filler = |key: &&str| ["", "annotations", "metadata", "spec", "template"].contains(key);
    let keys: Vec<_> =
        trail.iter().rev().map(|step| &*step.key).filter(|key| !is_filler(key)).take(TELLING_KEYS).collect();
    match keys[..] {
        // In `service.gateway`, the second key is a name that the user chose.
        [name, group @ ("service" | "services" | "ingress" | "route" | "controllers"), ..]
            if name != "service" && !name.ends_with("Annotations") =>
        {
            Some(group)
        }
        _ => keys.into_iter().find(|key| ValuesSection::named(key) != ValuesSection::Unknown),
    }
}
