//! The running copies of cloudflared, and the configuration that each has taken.

use std::collections::BTreeSet;

use serde_json::Value;

use super::ingress::Config;
use super::state::new_uuid;
use super::{ConfigSource, State};

#[derive(Clone, Debug, PartialEq)]
pub struct Connector {
    pub id: String,
    /// False once it has stopped.
    pub is_up: bool,
    pub applied: Applied,
    pub(super) token: String,
    /// What a pod has mounted. A stranger has every file.
    pod_files: Option<BTreeSet<String>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Applied {
    /// -1 before the first.
    pub version: i64,
    pub config: Value,
}

impl Default for Applied {
    fn default() -> Self {
        Self { version: -1, config: Value::Null }
    }
}

impl Connector {
    fn offer(&mut self, version: i64, config: &Value) {
        let has_file = |path: &str| self.pod_files.as_ref().is_none_or(|files| files.contains(path));
        if version > self.applied.version && Config::parse(config).is_ok_and(|it| it.ca_pools().all(has_file)) {
            self.applied = Applied { version, config: config.clone() };
        }
    }
}

impl State {
    /// Returns the connector's id, if a tunnel has this token.
    pub(super) fn connect(&mut self, token: &str, pod_files: Option<BTreeSet<String>>) -> Option<String> {
        let tunnel = self.tunnels.iter_mut().find(|tunnel| tunnel.token == token && !tunnel.is_deleted)?;
        let (id, applied) = (new_uuid(), Applied::default());
        let mut connector = Connector { id: id.clone(), is_up: true, applied, token: token.into(), pod_files };
        if tunnel.config_src == ConfigSource::Cloudflare {
            connector.offer(tunnel.version, &tunnel.config);
        }
        tunnel.connectors.push(connector);
        tunnel.has_run = true;
        Some(id)
    }

    pub(super) fn connector(&mut self, id: &str) -> Option<&mut Connector> {
        self.tunnels.iter_mut().flat_map(|tunnel| &mut tunnel.connectors).find(|connector| connector.id == id)
    }

    pub(super) fn disconnect(&mut self, id: &str) {
        if let Some(connector) = self.connector(id) {
            connector.is_up = false;
        }
    }

    pub(super) fn push_configs(&mut self) {
        let is_listening = |it: &&mut Connector| it.is_up && !(self.are_pods_frozen && it.pod_files.is_some());
        for tunnel in self.tunnels.iter_mut().filter(|tunnel| tunnel.config_src == ConfigSource::Cloudflare) {
            for connector in tunnel.connectors.iter_mut().filter(is_listening) {
                connector.offer(tunnel.version, &tunnel.config);
            }
        }
    }
}
