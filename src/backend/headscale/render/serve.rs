//! The ports that the node forwards, as tailscale's serve configuration.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    api::{ProxyProtocol, is_default},
    model::RouteKey,
    plan::{PlannedRoute, Table},
};

const REVISION_ENDING: &str = ".invalid:1";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ServeConfig {
    #[serde(rename = "TCP")]
    ports: BTreeMap<u16, Forward>,
    /// One site that no port leads to, named by a count of changes. It tells our configuration with no ports from the
    /// empty one that a node has while it starts, and a later one from an earlier one with the same ports.
    #[serde(rename = "Web")]
    revision: BTreeMap<String, NoHandlers>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Forward {
    #[serde(rename = "TCPForward")]
    origin: String,
    #[serde(rename = "ProxyProtocol", skip_serializing_if = "is_default")]
    proxy_version: u8,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct NoHandlers {}

impl ServeConfig {
    /// It equals `stored` unless the ports differ.
    pub fn of(table: &Table, stored: &str) -> ServeConfig {
        let ports = table.routes.values().filter_map(forward).collect();
        let stored = ServeConfig::parse(stored).unwrap_or_default();
        let count = stored.revision.keys().find_map(|name| name.strip_suffix(REVISION_ENDING)?.parse::<u64>().ok());
        let next = count.map_or(1, |count| count.wrapping_add(u64::from(stored.ports != ports)));
        ServeConfig { ports, revision: [(format!("{next}{REVISION_ENDING}"), NoHandlers {})].into() }
    }

    pub fn parse(text: &str) -> Option<ServeConfig> {
        serde_json::from_str(text).ok()
    }

    pub fn text(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    pub fn forwards(&self, table: &Table, key: &RouteKey) -> bool {
        table.routes.get(key).and_then(forward).is_some_and(|(port, wanted)| self.ports.get(&port) == Some(&wanted))
    }
}

fn forward(route: &PlannedRoute) -> Option<(u16, Forward)> {
    let proxy_version = if route.entry.proxy_protocol == Some(ProxyProtocol::V2) { 2 } else { 0 };
    Some((route.ports?.first, Forward { origin: route.origin().to_string(), proxy_version }))
}
