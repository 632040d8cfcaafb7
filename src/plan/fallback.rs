//! The tunnel of a source that names none.

use super::{DefaultPolicy, Plan, TunnelPlan};
use crate::{
    api::{Meta, NamespacedName, ObjectRef, names::PREFIX},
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
            let stored = self.snapshot.get(source).filter(|_| !meta.has_stamps());
            let text = stored.as_ref().map_or(meta, |stored| stored.meta()).stamps().last_tunnel.as_deref()?;
            value::reference(text, &source.namespace).ok()
        };
        self.served_by.get(source).cloned().or_else(|| may_wait.then(stamped)?)
    }

    /// For a newcomer. A tunnel that would refuse it is no candidate, so that one team's tunnel is not in others' way.
    pub(super) fn choose_tunnel(&self, namespace: &str, claims: &[Claim]) -> Result<NamespacedName, Fault> {
        let mut candidates = self.tunnels_within_reach(namespace);
        let mut is_admitted = true;
        if candidates.len() > 1 {
            let best = candidates.iter().map(|tunnel| tunnel.welcome(namespace, claims)).max();
            is_admitted = best.is_some_and(|(granted, is_named)| granted > 0 || is_named && claims.is_empty());
            let (admitting, refusing): (Vec<_>, Vec<_>) =
                candidates.into_iter().partition(|tunnel| Some(tunnel.welcome(namespace, claims)) == best);
            candidates = self.defaults_among(admitting, namespace);
            // What one owner has a rule for and refuses must not go public through a stranger's tunnel by itself.
            if let [only] = candidates[..]
                && !self.is_near(only, namespace)
                && self.default_rank(only, namespace).is_none()
            {
                let objects =
                    |it: &&TunnelPlan| it.id().namespace != only.id().namespace && it.welcome(namespace, &[]).1;
                candidates.extend(refusing.into_iter().filter(objects));
            }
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

    /// Where the cluster's owner has provided a tunnel, no third party's competes with it.
    fn tunnels_within_reach(&self, namespace: &str) -> Vec<&TunnelPlan> {
        let is_shared = self.settings.default_policy == DefaultPolicy::SameNamespace;
        let is_provided = (self.tunnels.values())
            .any(|it| self.settings.is_beside_operator(it.id()) && (is_shared || it.tunnel.spec.default));
        self.tunnels.values().filter(|tunnel| !is_provided || self.is_near(tunnel, namespace)).collect()
    }

    /// The foremost defaults, or all of them when there is none.
    fn defaults_among<'a>(&self, mut tunnels: Vec<&'a TunnelPlan>, namespace: &str) -> Vec<&'a TunnelPlan> {
        if let Some(first) = tunnels.iter().filter_map(|tunnel| self.default_rank(tunnel, namespace)).min() {
            tunnels.retain(|tunnel| self.default_rank(tunnel, namespace) == Some(first));
        }
        tunnels
    }

    /// The lowest goes first: the source's own namespace, then the operator's, then the oldest.
    fn default_rank<'a>(&self, tunnel: &'a TunnelPlan, namespace: &str) -> Option<(bool, bool, &'a str)> {
        let id = tunnel.id();
        let counts = tunnel.tunnel.spec.default && (self.is_near(tunnel, namespace) || self.settings.trusts(id));
        counts
            .then(|| (*id.namespace != *namespace, !self.settings.is_beside_operator(id), &*tunnel.tunnel.meta.created))
    }

    fn is_near(&self, tunnel: &TunnelPlan, namespace: &str) -> bool {
        *tunnel.id().namespace == *namespace || self.settings.is_beside_operator(tunnel.id())
    }
}

impl TunnelPlan {
    /// How many of the claims its policy grants, and whether it knows the namespace at all.
    fn welcome(&self, namespace: &str, claims: &[Claim]) -> (usize, bool) {
        let Some(policy) = &self.policy else { return (claims.len(), true) };
        let granted = claims.iter().filter(|claim| policy.check_claim(self.id(), namespace, claim).is_ok());
        (granted.count(), policy.check_namespace(self.id(), namespace).is_ok())
    }
}
