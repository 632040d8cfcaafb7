//! Finds a source's tunnel and agent, and applies the tunnel's policy.

use std::{collections::BTreeMap, fmt::Display};

use super::{
    Plan, TunnelPlan,
    agents::looks_generated,
    holds,
    request::Request,
    table::{names_of, refusal},
};
use crate::{
    api::{
        AgentMode, Kind, Meta, NamespacedName, ObjectRef,
        names::{LAST_TUNNEL, PREFIX},
    },
    finding::{Code, Fault, nearest},
    source::{Claim, Key, RouteKey},
};

/// A suggestion is sought among this many names on each side, so that many misses among many objects stay cheap.
const NEIGHBOURS: usize = 24;

impl Plan {
    /// Leaves in `request.claims` only what may go on to the table.
    pub(super) fn target(&self, meta: &Meta, request: &mut Request) {
        let source = request.outcome.report.object.clone();
        let invalid = request.outcome.report.first_invalid().map(|finding| finding.fault());
        if let Some(fault) = &invalid {
            request.refuse_all(fault);
        }
        let tunnel_ref = Key::TunnelRef.field();
        let field: &dyn Display = if source.kind == Kind::Agent { &"spec.tunnelRef" } else { &tunnel_ref };
        let named = request.targeting.tunnel.clone();
        let last = named.is_none().then(|| self.last_tunnel(&source, meta)).flatten();
        let id = match named.or(last.clone()).map_or_else(|| self.choose_tunnel(&source.namespace, &request.claims), Ok)
        {
            Ok(id) => id,
            // Its reference may be the very thing that could not be read.
            Err(_) if invalid.is_some() => return,
            Err(fault) => {
                request.claims.clear();
                return request.report().add(field, fault);
            }
        };
        request.outcome.generates_agent = source.kind != Kind::Agent && request.targeting.agent.is_none();
        match self.tunnels.get(&id) {
            Some(tunnel) => self.admit(tunnel, &source, request),
            // The claims stay, so that a dry run can preview them before the tunnel exists.
            None => request.report().add(field, self.missing_tunnel(&id, last.is_some())),
        }
        request.outcome.stays_on_tunnel = request.targeting.tunnel.is_none()
            && (!request.claims.is_empty() || last.is_some() && meta.stamps().last_tunnel.is_some());
        request.outcome.tunnel = Some(id);
    }

    fn missing_tunnel(&self, id: &NamespacedName, was_on_it: bool) -> Fault {
        let fault = if self.snapshot.tunnels.contains_key(id) {
            Fault::new(Code::TunnelNotFound, format!("tunnel {id} is being deleted"), "name another tunnel")
        } else if self.snapshot.unreadable.contains(&id.of_kind(Kind::Tunnel)) {
            return Fault::new(Code::TunnelNotFound, format!("tunnel {id} cannot be read"), "see the operator's log");
        } else {
            not_found(Code::TunnelNotFound, "tunnel", id, neighbours(&self.tunnels, id).map(|(id, _)| id))
        };
        if !was_on_it {
            return fault;
        }
        Fault::new(
            fault.code,
            format!("{}, and what it published does not move to another by itself", fault.message),
            format!("create it again, set {PREFIX}tunnel-ref, or remove the annotation {LAST_TUNNEL}"),
        )
    }

    fn admit(&self, tunnel: &TunnelPlan, source: &ObjectRef, request: &mut Request) {
        let id = &tunnel.tunnel.meta.id;
        let agent_ref = Key::AgentRef.field();
        let (field, permitted): (&dyn Display, _) = if source.kind == Kind::Agent {
            (&"spec.tunnelRef", tunnel.check_agent(&source.namespace))
        } else {
            let generates = match &request.targeting.agent {
                None => tunnel.without_agent_ref.clone(),
                named => self.generates_agent(id, &tunnel.generated_agent, named.as_deref()),
            };
            request.outcome.generates_agent = generates == Ok(true);
            (&agent_ref, generates.map(drop))
        };
        if let Err(fault) = permitted {
            match fault.code {
                Code::ObserveOnly => request.claims.clear(),
                _ => request.refuse_all(&fault),
            }
            return request.report().add(field, fault);
        }
        // Whatever else is wrong with a stranger's object, it is no trouble of the tunnel's.
        if let Some(Err(fault)) = tunnel.policy.as_ref().map(|policy| policy.check_namespace(id, &source.namespace)) {
            for record in &mut request.refused {
                (record.reason, record.message) = (fault.code.to_string(), fault.to_string());
            }
        }
        request.claims.retain(|claim| {
            let Err(fault) = tunnel.check_claim(source, claim) else { return true };
            request.refused.push(refusal(&claim.entry.key, Some(&claim.entry), source, &fault));
            request.outcome.report.add(&claim.field, fault);
            false
        });
    }

    /// Whether a source with this `agent-ref` needs the generated agent, or why no agent can serve it.
    pub(super) fn generates_agent(
        &self,
        tunnel: &NamespacedName,
        generated: &NamespacedName,
        agent_ref: Option<&str>,
    ) -> Result<bool, Fault> {
        let id =
            agent_ref.map_or_else(|| generated.clone(), |name| NamespacedName::new(generated.namespace.clone(), name));
        match self.snapshot.agents.get(&id).filter(|agent| !agent.meta.deleting) {
            None if id == *generated => Ok(true),
            None => {
                let serving = neighbours(&self.snapshot.agents, &id)
                    .filter(|(_, agent)| agent.tunnel() == *tunnel)
                    .map(|(id, _)| id);
                let fault = not_found(Code::AgentNotFound, "agent", &id, serving);
                Err(Fault {
                    help: format!("{} (agent-ref is looked up in namespace {})", fault.help, id.namespace),
                    ..fault
                })
            }
            Some(agent) if agent.tunnel() != *tunnel => Err(Fault::new(
                Code::AgentMismatch,
                format!("agent {id} serves tunnel {}, not {tunnel}", agent.tunnel()),
                format!("make {PREFIX}tunnel-ref and {PREFIX}agent-ref agree"),
            )),
            Some(agent) if looks_generated(agent) => Ok(true),
            Some(agent) if agent.spec.mode == AgentMode::ObserveOnly && agent_ref.is_some() => Err(Fault::new(
                Code::ObserveOnly,
                format!("agent {id} is ObserveOnly, so this object claims nothing"),
                "list its routes in that agent's spec, or set the agent's mode to Managed",
            )),
            Some(_) => Ok(false),
        }
    }
}

impl TunnelPlan {
    fn check_claim(&self, source: &ObjectRef, claim: &Claim) -> Result<(), Fault> {
        let was_allowed = || {
            let keys = names_of(source, &claim.entry.key);
            let mut own = self.tunnel.status.routes().iter().filter(|it| it.sources.contains(source) && holds(it));
            own.any(|record| keys.contains(&RouteKey::of(record)))
        };
        match &self.policy {
            _ if self.tunnel.spec_error.is_some() && !was_allowed() => Err(takes_nothing_new(self.id())),
            Some(policy) => policy.check_claim(self.id(), &source.namespace, claim),
            None => Ok(()),
        }
    }
}

/// With its policy unknown, a tunnel's record is all that says what it allows.
pub(super) fn takes_nothing_new(tunnel: &NamespacedName) -> Fault {
    let message = format!("the spec of tunnel {tunnel} cannot be read, so it takes nothing new");
    Fault::new(Code::TunnelNotReady, message, "its Ready condition names the field to correct")
}

/// The entries around a missing name, in their order.
pub(super) fn neighbours<'a, T>(
    known: &'a BTreeMap<NamespacedName, T>,
    id: &NamespacedName,
) -> impl Iterator<Item = (&'a NamespacedName, &'a T)> + Clone + use<'a, T> {
    let first = known.range(..id).rev().take(NEIGHBOURS).last().map_or(id, |(first, _)| first);
    known.range(first..).take(2 * NEIGHBOURS)
}

/// Suggests the same name in another namespace, or else a near spelling.
pub(super) fn not_found<'a>(
    code: Code,
    what: &str,
    id: &NamespacedName,
    known: impl Iterator<Item = &'a NamespacedName> + Clone,
) -> Fault {
    let namesake = known.clone().find(|other| other.name == id.name && *other != id).map(ToString::to_string);
    let help = match namesake
        .or_else(|| nearest(&id.to_string(), known.filter(|other| *other != id).map(ToString::to_string)))
    {
        Some(near) => format!("did you mean {near}?"),
        None => "create it, or correct the name".into(),
    };
    Fault::new(code, format!("{what} {id} does not exist"), help)
}
