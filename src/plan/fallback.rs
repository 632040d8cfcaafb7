//! The tunnel of a source that names none. It is sought within the source's kind only.

use super::{DefaultPolicy, Lookup, Profile, Settings, context::PlanContext};
use crate::{
    api::{Meta, ObjectRef, TunnelId, TunnelKind, names::PREFIX},
    finding::{Code, Fault, list},
    model::{Claim, Object, value},
};

/// The tunnel that the source is on or was last on, which may be gone.
pub(super) fn last_tunnel(
    context: &PlanContext,
    kind: TunnelKind,
    source: &ObjectRef,
    meta: &Meta,
) -> Option<TunnelId> {
    let lookup = &context.lookup;
    let seats = || lookup.seats_of(source).iter().filter(|seat| seat.tunnel.kind == kind);
    if let Some(seat) = seats().rfind(|seat| !seat.is_former).or_else(|| seats().next()) {
        return Some(seat.tunnel.clone());
    }
    let text = last_stamp(lookup, source, meta)?.strip_prefix(kind.0.prefix)?;
    let id = value::reference(text, &source.namespace).ok()?;
    // With no tunnel left, the next one is no other tunnel but a successor, unless it may differ in who reaches it.
    let stays = lookup.has_tunnels(kind) || context.backends.of(kind).carries().has_balancers();
    (!lookup.is_offline() && stays).then(|| TunnelId::new(kind, &id))
}

/// `kubectl replace` drops all our annotations. Removing just this one is how a user lets go.
pub(super) fn last_stamp<'a>(lookup: &Lookup<'a>, source: &ObjectRef, meta: &'a Meta) -> Option<&'a str> {
    let stamped = if meta.has_stamps() { meta } else { lookup.object(source).map_or(meta, Object::meta) };
    stamped.stamps().last_tunnel.as_deref()
}

/// For a newcomer. A tunnel that would refuse it is no candidate, so that one team's tunnel is not in others' way.
pub(super) fn choose_tunnel(
    context: &PlanContext,
    kind: TunnelKind,
    namespace: &str,
    claims: &[Claim],
) -> Result<TunnelId, Fault> {
    let newcomer = Newcomer { settings: context.settings, namespace };
    let mut candidates = newcomer.within_reach(context.lookup.profiles(kind).collect());
    let mut is_admitted = true;
    let is_private = |tunnel: &&Profile| tunnel.balancers.as_ref().is_some_and(|it| it.are_private);
    if candidates.iter().any(is_private) && !candidates.iter().all(is_private) {
        // What a private tunnel's policy refuses must not go to a public one for that.
        candidates = newcomer.defaults_among(candidates);
    } else if candidates.len() > 1 {
        let best = candidates.iter().map(|tunnel| tunnel.welcome(namespace, claims)).max();
        is_admitted = best.is_some_and(|(granted, is_named)| granted > 0 || is_named && claims.is_empty());
        let (admitting, refusing): (Vec<_>, Vec<_>) =
            candidates.into_iter().partition(|tunnel| Some(tunnel.welcome(namespace, claims)) == best);
        candidates = newcomer.defaults_among(admitting);
        // What one owner has a rule for and refuses must not go public through a stranger's tunnel by itself.
        if let [only] = candidates[..]
            && !newcomer.is_near(only)
            && newcomer.default_rank(only).is_none()
        {
            let objects = |it: &&Profile| it.id.namespace != only.id.namespace && it.check_namespace(namespace).is_ok();
            candidates.extend(refusing.into_iter().filter(objects));
        }
    }
    let names = || list(candidates.iter().map(|tunnel| tunnel.id.id()));
    match candidates[..] {
        [] => {
            let kinds = context.backends.all().map(|rules| rules.carries()).filter(|it| !it.has_balancers());
            let other = kinds.map(|it| it.kind).find(|other| *other != kind && context.lookup.has_tunnels(*other));
            let other = other.filter(|_| !context.backends.of(kind).carries().may_be_private());
            let or = other.map(|other| format!(", or set {PREFIX}tunnel-kind: {other}")).unwrap_or_default();
            Err(Fault::new(Code::TunnelNotFound, format!("there is no {}", kind.0.resource), format!("create one{or}")))
        }
        [only] => Ok(only.id.clone()),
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

struct Newcomer<'a> {
    settings: &'a Settings,
    namespace: &'a str,
}

impl Newcomer<'_> {
    /// Where the cluster's owner has provided a tunnel, no third party's competes with it.
    fn within_reach<'t>(&self, mut tunnels: Vec<&'t Profile>) -> Vec<&'t Profile> {
        let is_shared = self.settings.default_policy == DefaultPolicy::SameNamespace;
        if tunnels.iter().any(|it| self.settings.is_beside_operator(&it.id) && (is_shared || it.is_default)) {
            tunnels.retain(|tunnel| self.is_near(tunnel));
        }
        tunnels
    }

    /// The foremost defaults, or all of them when there is none.
    fn defaults_among<'t>(&self, mut tunnels: Vec<&'t Profile>) -> Vec<&'t Profile> {
        if let Some(first) = tunnels.iter().filter_map(|tunnel| self.default_rank(tunnel)).min() {
            tunnels.retain(|tunnel| self.default_rank(tunnel) == Some(first));
        }
        tunnels
    }

    /// The lowest goes first: the source's own namespace, then the operator's, then the oldest.
    fn default_rank<'t>(&self, tunnel: &'t Profile) -> Option<(bool, bool, &'t str)> {
        let id = &tunnel.id;
        let counts = tunnel.is_default && (self.is_near(tunnel) || self.settings.trusts(id));
        counts.then(|| (*id.namespace != *self.namespace, !self.settings.is_beside_operator(id), &*tunnel.created))
    }

    fn is_near(&self, tunnel: &Profile) -> bool {
        *tunnel.id.namespace == *self.namespace || self.settings.is_beside_operator(&tunnel.id)
    }
}
