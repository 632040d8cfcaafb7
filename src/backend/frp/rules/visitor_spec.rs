//! An FrpVisitor's own spec.

use super::checks;
use crate::{
    backend::frp::api::{FrpVisitorSpec, PortProtocol},
    finding::Report,
    plan::Profile,
    source::fields::{self, invalid, optional},
};

pub fn check(spec: &FrpVisitorSpec, tunnel: Option<&Profile>, report: &mut Report) {
    checks::own_name(report);
    report.check("spec.tunnelRef.name", fields::object_name(&spec.tunnel_ref.name));
    report.check("spec.route", fields::word(&spec.route));
    optional(report, "spec.user", &spec.user, fields::word);
    optional(report, "spec.fallbackRoute", &spec.fallback_route, fields::word);
    fields::secret_ref(report, "spec.keySecretRef", Some(&spec.key_secret_ref));
    fields::pods(report, "spec.connector", &spec.connector);
    if let Some(pool) = tunnel.and_then(|tunnel| tunnel.pool.as_ref()) {
        optional(report, "spec.server", &spec.server, |name| pool.find(name).map(drop));
    }
    if spec.peer_to_peer && spec.protocol == PortProtocol::Udp {
        report.add("spec.peerToPeer", invalid("frp connects only TCP directly", "remove it"));
    }
    if !spec.peer_to_peer && !spec.fallback_route.is_empty() {
        report.add(
            "spec.fallbackRoute",
            invalid("only a direct connection can fall back", "set peerToPeer, or remove it"),
        );
    }
}
