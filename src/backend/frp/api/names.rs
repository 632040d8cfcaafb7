//! frp's kinds, and the names of what is made for them. Clusters hold objects under these, so they never change.

use crate::{
    api::{CompanionKind, Kind, KindNames, NamespacedName, TunnelId, TunnelKind},
    model::naming::{short_hash, shorten},
};

pub const FRP: TunnelKind = TunnelKind(&KindNames {
    word: "frp",
    resource: "FrpTunnel",
    short: "frptunnel",
    prefix: "frp:",
    load_balancer_class: Some("towonel.io/frp"),
    remote: "operator",
});
pub const TUNNEL: Kind = Kind::Tunnel(FRP);
pub const SERVER: Kind = Kind::Companion(&CompanionKind { resource: "FrpServer", of: FRP, is_agent: false });
pub const VISITOR: Kind = Kind::Companion(&CompanionKind { resource: "FrpVisitor", of: FRP, is_agent: false });
pub const KINDS: &[Kind] = &[TUNNEL, SERVER, VISITOR];

/// The entries of an FrpServer's connection Secret, and of a TLS Secret.
pub const TOKEN: &str = "token";
pub const CA: &str = "ca.crt";
pub const CERTIFICATE: &str = "tls.crt";
pub const PRIVATE_KEY: &str = "tls.key";

/// What leaves room in a Service's name for `frps-` and `-dashboard`.
pub const LONGEST_NAME_BYTES: usize = 48;

/// Of the Deployment and the Secret for one of a tunnel's servers. The hash tells `a-b` on `c` from `a` on `b-c`.
pub fn connector_id(tunnel: &TunnelId, server: &str) -> NamespacedName {
    let stem = shorten(&format!("frpc-{}-{server}", tunnel.name).replace('.', "-"), 46);
    NamespacedName::new(
        tunnel.namespace.clone(),
        format!("{stem}-{}", short_hash(&format!("{}/{server}", tunnel.name), 5)),
    )
}

/// Of an FrpServer's Deployment, Service and Secret.
pub fn server_workload(server: &str) -> String {
    format!("frps-{server}")
}

pub fn dashboard_name(server: &str) -> String {
    format!("frps-{server}-dashboard")
}

pub fn connection_secret(server: &str) -> String {
    format!("{server}-connection")
}

/// Of an FrpVisitor's Deployment and Secret. Its Service has its own name.
pub fn visitor_workload(visitor: &str) -> String {
    format!("frpv-{visitor}")
}

/// A DNS name as it is compared.
pub fn plain_name(written: &str) -> String {
    written.trim().trim_end_matches('.').to_ascii_lowercase()
}
