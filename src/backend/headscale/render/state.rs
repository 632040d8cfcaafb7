//! What the node keeps in its state Secret. It tells who the node is and what it forwards, with no call to the pod.

use aws_lc_rs::agreement::{PrivateKey, X25519};

use super::ServeConfig;
use crate::render::Files;

/// With the id of a login after it.
const ROUTES_ENTRY: &str = "_serve_";

#[derive(Debug, Default)]
pub struct NodeState {
    /// The public half, as the server lists it. tailscaled stores its key before it asks to join.
    pub machine_key: Option<String>,
    /// It is stored a moment after the server has the node.
    pub has_login: bool,
    /// With the tailnet's domain, which the server's API does not tell.
    pub dns_name: String,
    /// tailscaled stores a configuration in the same step in which it takes effect.
    pub applied: Option<ServeConfig>,
}

impl NodeState {
    pub fn of(state: &Files) -> NodeState {
        let login = state.get("_current-profile").strip_prefix("profile-");
        NodeState {
            machine_key: public_key(state.get("_machinekey")),
            has_login: login.is_some(),
            dns_name: state.get("device_fqdn").trim_end_matches('.').into(),
            applied: login.and_then(|login| ServeConfig::parse(state.get(&format!("{ROUTES_ENTRY}{login}")))),
        }
    }
}

/// A node that starts forwards these ports for a moment, until it has read its file.
pub fn is_stored_routes(entry: &str) -> bool {
    entry.starts_with(ROUTES_ENTRY)
}

fn public_key(private: &str) -> Option<String> {
    let bytes = hex::decode(private.strip_prefix("privkey:")?).ok()?;
    let public = PrivateKey::from_private_key(&X25519, &bytes).ok()?.compute_public_key().ok()?;
    Some(format!("mkey:{}", hex::encode(public)))
}
