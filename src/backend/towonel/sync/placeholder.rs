//! A hub demands a hostname. A placeholder is one that can never resolve.

use crate::{backend::towonel::hub::HubError, model::Tunnel, model::naming::short_hash, reconcile::Stop};

const ZONE: &str = ".towonel-placeholder.invalid";

/// Unique to the tunnel and `salt`.
pub fn placeholder(tunnel: &Tunnel, salt: &str) -> String {
    format!("{}{ZONE}", short_hash(&format!("{} {salt}", tunnel.meta.uid), 20))
}

pub fn is_placeholder(hostname: &str) -> bool {
    hostname.ends_with(ZONE)
}

pub fn placeholder_refused(error: HubError) -> Stop {
    if !error.has_code("invalid_request") {
        return error.into();
    }
    let message = format!(
        "an invite needs a hostname, and for our placeholder {error}; put a name of yours in spec.extraHostnames"
    );
    Stop::Blocked("PlaceholderRefused", message)
}
