//! What a Service may ask of the load balancers of one tunnel.

use crate::{
    api::{Transport, TunnelId, names::INTERNAL_BALANCER},
    finding::{Code, Fault, quote},
    model::Entry,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Balancers {
    pub provider: String,
    /// None of them has a public address.
    pub are_private: bool,
    /// Whether one can be private where the others are not.
    pub can_be_private: bool,
    pub enforce_ranges: bool,
    /// Whether they can tell which nodes have a pod for a UDP port.
    pub probe_udp: bool,
}

impl Balancers {
    pub(super) fn check(&self, tunnel: &TunnelId, entry: &Entry) -> Result<(), Fault> {
        let Some(balanced) = &entry.options.balanced else { return Ok(()) };
        let (what, help) = if entry.options.private_network && !self.can_be_private {
            ("be private, since its subnet is public", format!("use another tunnel, or remove {INTERNAL_BALANCER}"))
        } else if !balanced.source_ranges.is_empty() && !self.enforce_ranges {
            ("be trusted to limit who connects", "use a tunnel with another provider, or remove the ranges".into())
        } else if balanced.node_local && entry.key.transport() == Transport::Udp && !self.probe_udp {
            let help = "set externalTrafficPolicy to Cluster, or use a tunnel with another provider";
            ("tell which nodes have a pod for a UDP port", help.into())
        } else {
            return Ok(());
        };
        let message =
            format!("a load balancer of tunnel {tunnel}, with provider {}, cannot {what}", quote(&self.provider));
        Err(Fault::new(Code::NotAllowed, message, help).about(tunnel).about(&self.provider))
    }
}
