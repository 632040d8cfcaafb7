//! Headscale's kinds, and the names of what is made for them. Clusters and servers hold these, so they never change.

use crate::{
    api::{CompanionKind, Kind, KindNames, NamespacedName, TunnelId, TunnelKind},
    model::naming::shorten,
};

pub const HEADSCALE: TunnelKind = TunnelKind(&KindNames {
    word: "headscale",
    resource: "HeadscaleTunnel",
    short: "headscaletunnel",
    prefix: "headscale:",
    load_balancer_class: Some("towonel.io/headscale"),
    remote: "Headscale server",
});
pub const TUNNEL: Kind = Kind::Tunnel(HEADSCALE);
pub const USER: Kind = Kind::Companion(&CompanionKind { resource: "HeadscaleUser", of: HEADSCALE, is_agent: false });
pub const KINDS: &[Kind] = &[TUNNEL, USER];

/// The entry of a Secret that holds a join key.
pub const AUTH_KEY: &str = "authkey";
pub const CA: &str = "ca.crt";

pub const LABEL_BYTES: usize = 63;

/// Of the node's Deployment, of the Secret that it mounts, and of its account and role.
pub fn node_id(tunnel: &TunnelId) -> NamespacedName {
    NamespacedName::new(tunnel.namespace.clone(), shorten(&format!("headscale-node-{}", tunnel.name), LABEL_BYTES))
}

/// Of the Secret in which the node keeps who it is.
pub fn state_name(tunnel: &str) -> String {
    shorten(&format!("headscale-state-{tunnel}"), LABEL_BYTES)
}

/// It marks a user as made by us. A status would not do, since a tenant may be able to write that.
pub fn display_name(user: &str, namespace: &str) -> String {
    format!("{user} (Kubernetes namespace {namespace})")
}
