//! Finds a source's tunnel and agent, and applies the tunnel's policy.

use std::fmt::Display;

use super::{
    AgentChoice, Profile, Rules, additions,
    context::PlanContext,
    fallback::{choose_tunnel, last_tunnel},
    not_found,
    outcome::Request,
    privacy,
};
use crate::{
    api::{
        Meta, RouteState, TunnelId, TunnelKind,
        names::{LAST_TUNNEL, PREFIX},
    },
    finding::{Code, Fault},
    model::Record,
    source::{Key, Targeting},
};

const COMPANION_FIELD: &str = "spec.tunnelRef";

/// Leaves in `request.claims` only what may go on to the table.
pub(super) fn target(
    context: &PlanContext,
    meta: &Meta,
    rules: &dyn Rules,
    targeting: &Targeting,
    request: &mut Request,
) {
    let (source, kind) = (request.report.object.clone(), rules.carries().kind);
    let invalid = request.report.first_invalid().map(|finding| finding.fault());
    if let Some(fault) = &invalid {
        request.refuse_all(fault);
    }
    let tunnel_ref = Key::TunnelRef.field();
    let field: &dyn Display = if source.kind.is_companion() { &COMPANION_FIELD } else { &tunnel_ref };
    let named = targeting.tunnel.as_ref().map(|id| TunnelId::new(kind, id));
    let last = named.is_none().then(|| last_tunnel(context, kind, &source, meta)).flatten();
    let chosen = || choose_tunnel(context, kind, &source.namespace, &request.claims);
    let id = match named.or(last.clone()).map_or_else(chosen, Ok) {
        Ok(id) => id,
        // Its reference may be the very thing that could not be read.
        Err(_) if invalid.is_some() => return,
        Err(fault) => {
            request.claims.clear();
            return request.report.add(field, fault);
        }
    };
    request.needs_generated_agent = !source.kind.is_companion() && targeting.agent.is_none();
    match context.lookup.profile(&id) {
        Some(tunnel) => admit(context, tunnel, rules, targeting.agent.as_deref(), request),
        // The claims stay, so that a dry run can preview them before the tunnel exists.
        None if last.is_some() => request.report.add(field, does_not_move(missing_tunnel(context, &id))),
        None => request.report.add(field, missing_tunnel(context, &id)),
    }
    request.stays_on_tunnel = (targeting.tunnel.is_none() || rules.carries().may_be_private())
        && (!request.claims.is_empty() || last.is_some() && meta.stamps().last_tunnel.is_some());
    request.tunnel = Some(id);
}

fn missing_tunnel(PlanContext { lookup, backends, .. }: &PlanContext, id: &TunnelId) -> Fault {
    let missing = id.reference();
    let fault = |why: &str, help| Fault::new(Code::TunnelNotFound, format!("tunnel {id} {why}"), help);
    if lookup.is_being_deleted(id) {
        return fault("is being deleted", "name another tunnel").missing(missing);
    }
    if lookup.is_unreadable(&missing) {
        return fault("cannot be read", "see the operator's log").missing(missing);
    }
    let fault = not_found(Code::TunnelNotFound, "tunnel", &missing, lookup.neighbours(&missing));
    let kinds = backends.all().map(|rules| rules.carries().kind);
    let is_alike = |kind: &TunnelKind| [*kind, id.kind].iter().all(|it| !backends.of(*it).carries().has_balancers());
    match kinds.filter(is_alike).find(|kind| lookup.profile(&TunnelId { kind: *kind, ..id.clone() }).is_some()) {
        Some(other) => {
            let is_private = |kind| backends.of(kind).carries().is_private();
            let aim = if is_private(id.kind) && !is_private(other) { "make this public there" } else { "use it" };
            let help = format!("a {} has that name; to {aim}, set {PREFIX}tunnel-kind: {other}", other.0.resource);
            Fault { help: help.into(), ..fault }
        }
        None => fault,
    }
}

fn does_not_move(fault: Fault) -> Fault {
    Fault {
        message: format!("{}, and what it published does not move to another by itself", fault.message),
        help: format!("create it again, set {PREFIX}tunnel-ref, or remove the annotation {LAST_TUNNEL}").into(),
        ..fault
    }
}

fn admit(context: &PlanContext, tunnel: &Profile, rules: &dyn Rules, agent_ref: Option<&str>, request: &mut Request) {
    let (source, agent_field) = (request.report.object.clone(), Key::AgentRef.field());
    let (field, permitted): (&dyn Display, _) = if source.kind.is_companion() {
        (&COMPANION_FIELD, tunnel.check_agent(&source.namespace))
    } else {
        let choice = match tunnel.generated_agent.as_ref().filter(|_| agent_ref.is_some()) {
            Some(generated) => rules.find_agent(&context.lookup, &tunnel.id, generated, agent_ref),
            None => tunnel.without_agent_ref.clone(),
        };
        request.needs_generated_agent = choice == Ok(AgentChoice::Generated);
        (&agent_field, choice.map(drop))
    };
    if let Err(fault) = permitted {
        match fault.code {
            Code::ObserveOnly => request.claims.clear(),
            _ => request.refuse_all(&fault),
        }
        return request.report.add(field, fault);
    }
    // Whatever else is wrong with a stranger's object, it is no trouble of the tunnel's.
    if let Err(fault) = tunnel.check_namespace(&source.namespace) {
        request.refused.iter_mut().for_each(|record| record.stall(RouteState::Refused, &fault));
    }
    privacy::mark(&mut request.claims, tunnel.balancers.as_ref().is_some_and(|balancers| balancers.are_private));
    request.claims.retain(|claim| {
        let Err(fault) = tunnel.check_claim(&source, claim) else { return true };
        request.refused.push(Record::of(&claim.entry).refused(&source, &fault));
        request.report.add(&claim.field, fault);
        false
    });
    additions::check_dns_names(&context.lookup, tunnel, request);
    additions::add_redirects(tunnel, request);
}
