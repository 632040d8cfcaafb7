//! What was private becomes public only when the source itself names a public kind.

use super::{Outcome, context::PlanContext, fallback::last_stamp, outcome::Request};
use crate::{
    api::{TunnelKind, names::TUNNEL_KIND},
    finding::{Code, Fault},
    model::{Claim, Object},
    source::{Carries, Key},
};

/// A route's record keeps the mark, so that it reads as private for as long as it may be served.
pub(super) fn mark(claims: &mut [Claim], is_private: bool) {
    for Claim { entry, .. } in claims.iter_mut().filter(|_| is_private) {
        entry.options = entry.options.with(|options| options.private_network = true);
    }
}

/// Whether the source may go on to a tunnel of the kind that it has now.
pub(super) fn admit(context: &PlanContext, object: &Object, carries: &Carries, request: &mut Request) -> bool {
    let has_class = matches!(object, Object::Service(it) if context.backends.carriers.balancing(it).is_some());
    let names_its_kind = has_class || object.kind().is_ours() || Key::TunnelKind.value_on(object.meta()).is_some();
    if carries.is_private() {
        // A route has the default kind only for as long as its Gateway is missing, and that may be a public one.
        let is_by_default = !names_its_kind && context.settings.default_kind == Some(carries.kind);
        let is_guess = is_by_default && object.kind().is_route() && request.claims.is_empty();
        request.stays_private = !is_guess || earlier_kind(context, object).is_some();
        return true;
    }
    if names_its_kind && !request.report.is_invalid() {
        return true;
    }
    let Some(earlier) = earlier_kind(context, object) else { return true };
    // One at fault has said nothing yet: its key may be a misspelt private one.
    request.stays_private = true;
    if !request.report.is_invalid() && !request.claims.is_empty() {
        let kind = carries.kind;
        let message = format!("it was private, and now gets the public kind {kind} without asking for that");
        let help = format!("set {TUNNEL_KIND} to {earlier} to keep it private, or to {kind} to make it public");
        request.report.add(Key::TunnelKind.field(), Fault::new(Code::WasPrivate, message, help));
    }
    request.claims.clear();
    request.refused.clear();
    false
}

/// The private kind that its stamp or a tunnel's record tells of. Files have neither.
pub(super) fn earlier_kind(context: &PlanContext, object: &Object) -> Option<TunnelKind> {
    let (lookup, source) = (Some(&context.lookup).filter(|it| !it.is_offline())?, object.reference());
    let (stamp, seats) = (last_stamp(lookup, &source, object.meta()), lookup.seats_of(&source));
    let mut private =
        context.backends.all().map(|rules| rules.carries()).filter(|it| it.is_private()).map(|it| it.kind);
    private.find(|kind| {
        stamp.is_some_and(|it| it.starts_with(kind.0.prefix)) || seats.iter().any(|seat| seat.tunnel.kind == *kind)
    })
}

/// The value of `status.towonel.io/tunnel` on a private source that is on no tunnel: its last one, or only the kind.
pub(super) fn stamp(context: &PlanContext, object: &Object, outcome: &Outcome) -> Option<Box<str>> {
    let request = Some(&outcome.request).filter(|request| request.stays_private)?;
    let own = request.kind.filter(|kind| context.backends.of(*kind).carries().is_private());
    let prefix = own.or_else(|| earlier_kind(context, object))?.0.prefix;
    let last = last_stamp(&context.lookup, outcome.object(), object.meta());
    Some(last.filter(|text| text.starts_with(prefix)).unwrap_or(prefix).into())
}
