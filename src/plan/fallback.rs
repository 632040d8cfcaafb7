//! The tunnel of a source that names none.

use super::{Plan, TunnelPlan};
use crate::{
    api::{Meta, NamespacedName, ObjectRef, Stamps, names::PREFIX},
    finding::{Code, Fault, list},
    source::{Claim, value},
};

impl Plan {
    /// The tunnel that the source is on or was last on, which may be gone.
    pub(super) fn last_tunnel(&self, source: &ObjectRef, meta: &Meta) -> Option<NamespacedName> {
        // With no tunnel left, the next one is no other tunnel but a successor.
        let may_wait = !self.snapshot.offline && !self.snapshot.tunnels.is_empty();
        let stamped = || {
            // `kubectl replace` drops all our annotations. Removing just this one is how a user lets go.
            let stored = self.snapshot.get(source).filter(|_| meta.stamps == Stamps::default());
            let text = stored.as_ref().map_or(meta, |stored| stored.meta()).stamps.last_tunnel.as_deref()?;
            value::reference(text, &source.namespace).ok()
        };
        self.served_by.get(source).cloned().or_else(|| may_wait.then(stamped)?)
    }

    /// For a newcomer. A tunnel that would refuse it is no candidate, so that one team's tunnel is not in others' way.
    pub(super) fn choose_tunnel(&self, namespace: &str, claims: &[Claim]) -> Result<NamespacedName, Fault> {
        let is_beside_operator = |tunnel: &TunnelPlan| self.settings.is_beside_operator(tunnel.id());
        let is_near = |tunnel: &TunnelPlan| is_beside_operator(tunnel) || *tunnel.id().namespace == *namespace;
        // A default beside the operator is the word of the cluster's owner, and no third party's tunnel competes with it.
        let is_decreed = self.tunnels.values().any(|tunnel| tunnel.tunnel.spec.default && is_beside_operator(tunnel));
        let mut candidates: Vec<&TunnelPlan> = self.tunnels.values().filter(|it| !is_decreed || is_near(it)).collect();
        let mut is_admitted = true;
        if candidates.len() > 1 {
            let best = candidates.iter().map(|tunnel| tunnel.welcome(namespace, claims)).max();
            candidates.retain(|tunnel| Some(tunnel.welcome(namespace, claims)) == best);
            is_admitted = best.is_some_and(|(granted, is_named)| granted > 0 || is_named && claims.is_empty());
        }
        let rank = |tunnel: &TunnelPlan| {
            let (id, meta) = (tunnel.id(), &tunnel.tunnel.meta);
            let is_default = tunnel.tunnel.spec.default && (is_near(tunnel) || self.settings.trusts(id));
            is_default.then(|| (*id.namespace != *namespace, !is_beside_operator(tunnel), meta.created.clone()))
        };
        if let Some(first) = candidates.iter().filter_map(|tunnel| rank(tunnel)).min() {
            candidates.retain(|tunnel| rank(tunnel).as_ref() == Some(&first));
        }
        let names = || list(candidates.iter().map(|tunnel| tunnel.id()));
        match candidates[..] {
            [] => Err(Fault::new(Code::TunnelNotFound, "there is no TowonelTunnel", "create one")),
            [only] => Ok(only.id().clone()),
            _ if is_admitted => Err(Fault::new(
                Code::AmbiguousTunnel,
                "there are several tunnels, and none is named",
                format!("set {PREFIX}tunnel-ref to one of {}, or give just one of them spec.default: true", names()),
            )),
            _ => Err(Fault::new(
                Code::AmbiguousTunnel,
                "there are several tunnels, and the policy of none admits this",
                format!("set {PREFIX}tunnel-ref to one of {}, to be told the rule that it needs", names()),
            )),
        }
    }
}

impl TunnelPlan {
    /// How many of the claims its policy grants, and whether it knows the namespace at all.
    fn welcome(&self, namespace: &str, claims: &[Claim]) -> (usize, bool) {
        let Some(policy) = &self.policy else { return (claims.len(), true) };
        let granted = claims.iter().filter(|claim| policy.check_claim(self.id(), namespace, claim).is_ok());
        (granted.count(), policy.names(self.id(), namespace))
    }
}
