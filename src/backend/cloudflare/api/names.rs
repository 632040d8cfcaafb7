//! Cloudflare's kind, and the names of what is made for it. Clusters and accounts hold these, so they never change.

use crate::{
    api::{Kind, KindNames, NamespacedName, TunnelId, TunnelKind, names::OPERATOR},
    model::naming::{short_hash, shorten},
};

pub const CLOUDFLARE: TunnelKind = TunnelKind(&KindNames {
    word: "cloudflare",
    resource: "CloudflareTunnel",
    short: "cloudflaretunnel",
    prefix: "cloudflare:",
    load_balancer_class: None,
    remote: "Cloudflare API",
});
pub const TUNNEL: Kind = Kind::Tunnel(CLOUDFLARE);
pub const KINDS: &[Kind] = &[TUNNEL];

/// The entries of the connector's Secret.
pub const TOKEN: &str = "token";
pub const CA: &str = "ca.crt";

/// Of the Deployment and its Secret. The hash keeps it apart from a hand-written `cloudflared-<name>`.
pub fn connector_id(tunnel: &TunnelId) -> NamespacedName {
    let stem = shorten(&format!("cloudflared-{}", tunnel.name).replace('.', "-"), 46);
    NamespacedName::new(tunnel.namespace.clone(), format!("{stem}-{}", short_hash(&tunnel.name, 5)))
}

pub fn cname_target(remote_id: &str) -> String {
    format!("{remote_id}.cfargotunnel.com")
}

/// The comment of a DNS record that we made for this tunnel.
pub fn record_mark(remote_id: &str) -> String {
    format!("{OPERATOR}:{remote_id}")
}

/// The tunnel that a comment marks.
pub fn marked_tunnel(comment: &str) -> Option<&str> {
    comment.strip_prefix(OPERATOR)?.strip_prefix(':').filter(|id| is_uuid(id))
}

pub fn application_name(domain: &str, remote_id: &str) -> String {
    format!("{domain} ({})", record_mark(remote_id))
}

/// The tunnel that an application was made for.
pub fn tunnel_of_application(name: &str) -> Option<&str> {
    marked_tunnel(name.strip_suffix(')')?.rsplit_once(" (")?.1)
}

pub fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && text.split('-').all(is_lower_hex)
}

pub fn is_lower_hex(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}
