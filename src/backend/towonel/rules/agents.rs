//! Which agents may run, and so be given their tunnel's token. Nothing else decides this.

use std::{ops::Deref, sync::Arc};

use super::naming::default_agent_name;
use crate::{
    api::{
        AgentRecord, NamespacedName, ObjectRef, TunnelId,
        names::{MANAGED_BY, OPERATOR, PREFIX},
    },
    backend::towonel::api::{AGENT, AUTO_CREATED, Agent, AgentMode},
    finding::{Code, Fault},
    model::{Companion, Object},
    plan::{AgentChoice, Lookup, Plan, Profile, not_found},
};

/// An agent that may have its tunnel's token. Only this module can make one.
#[derive(Clone, Debug)]
pub struct Permitted(Arc<Agent>);

#[derive(Clone, Debug, Default)]
pub struct Agents {
    pub hand_written: Vec<Permitted>,
    pub generated: Option<Permitted>,
    /// Generated under another `--agent-namespace`. They run until their successor does.
    pub former: Vec<Permitted>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    HandWritten,
    Generated,
    Former,
}

impl Permitted {
    /// The same agent as the API server has it now, unless it was edited or replaced since the plan.
    pub fn refreshed(&self, live: Agent) -> Option<Permitted> {
        let is_same = live.meta.id == self.meta.id && live.meta.uid == self.meta.uid && live.spec == self.spec;
        is_same.then(|| Permitted(live.into()))
    }
}

impl Deref for Permitted {
    type Target = Agent;

    fn deref(&self) -> &Agent {
        &self.0
    }
}

impl Agents {
    pub fn of(plan: &Plan, tunnel: &TunnelId) -> Agents {
        Agents::among(plan.lookup().companions(tunnel), plan.profile(tunnel))
    }

    pub(super) fn among<'a>(companions: impl Iterator<Item = &'a Companion>, tunnel: Option<&Profile>) -> Agents {
        let mut agents = Agents::default();
        for agent in companions.map(Companion::body::<Agent>) {
            match tunnel.and_then(|tunnel| role_of(&agent, tunnel)) {
                Some(Role::HandWritten) => agents.hand_written.push(Permitted(agent)),
                Some(Role::Generated) => agents.generated = Some(Permitted(agent)),
                Some(Role::Former) => agents.former.push(Permitted(agent)),
                None => {}
            }
        }
        agents
    }

    pub fn all(&self) -> impl Iterator<Item = &Permitted> {
        self.hand_written.iter().chain(&self.generated).chain(&self.former)
    }
}

/// An agent's marks can be copied, so only its place gives it a right.
fn role_of(agent: &Agent, tunnel: &Profile) -> Option<Role> {
    let id = &agent.meta.id;
    let is_allowed = || tunnel.check_agent(&id.namespace).is_ok();
    match looks_generated(agent) {
        _ if agent.tunnel() != tunnel.id || agent.meta.deleting => None,
        true if tunnel.generated_agent == Some(id.of_kind(AGENT)) => Some(Role::Generated),
        true => (tunnel.recorded_agents.contains(&AgentRecord::new(id, true)) || is_allowed()).then_some(Role::Former),
        false => is_allowed().then_some(Role::HandWritten),
    }
}

pub fn may_run(agent: &Agent, tunnel: &Profile) -> bool {
    role_of(agent, tunnel).is_some()
}

pub fn generates(tunnel: &Profile, agent: &Agent) -> bool {
    role_of(agent, tunnel) == Some(Role::Generated)
}

/// For the generated agent, which a pass writes after the plan was made.
pub fn permit_generated(tunnel: &Profile, live: Agent) -> Option<Permitted> {
    generates(tunnel, &live).then(|| Permitted(live.into()))
}

/// Whether its route lists are output. A copy in a namespace that may run no agent is judged like any other there.
pub(super) fn is_generated(agent: &Agent, tunnel: Option<&Profile>) -> bool {
    looks_generated(agent) && tunnel.is_none_or(|tunnel| may_run(agent, tunnel))
}

/// Whether the agent may serve the tunnel now, or did until lately.
pub fn has_agent(plan: &Plan, tunnel: &TunnelId, agent: &ObjectRef) -> bool {
    let recorded = plan.snapshot().tunnel(tunnel).map_or(&[][..], |tunnel| &tunnel.status.agents);
    let is_permitted = |profile: &Profile| match plan.snapshot().get(agent) {
        _ if profile.generated_agent.as_ref() == Some(agent) => true,
        Some(Object::Companion(it)) if it.tunnel.as_ref() == Some(tunnel) => may_run(&it.body::<Agent>(), profile),
        _ => false,
    };
    recorded.iter().any(|it| *it.name == *agent.name && *it.namespace == *agent.namespace)
        || plan.profile(tunnel).is_some_and(is_permitted)
}

/// Whether it has the marks of an agent that an operator made. People copy the label alone, so all three are needed.
pub fn looks_generated(agent: &Agent) -> bool {
    agent.meta.annotation(AUTO_CREATED) == Some("true")
        && agent.meta.foreign_key(MANAGED_BY) == Some(OPERATOR)
        && *agent.meta.id.name == default_agent_name(&agent.tunnel().id())
}

/// `agent-ref` is looked up beside the generated agent.
pub(super) fn find_agent(
    lookup: &Lookup,
    tunnel: &TunnelId,
    generated: &ObjectRef,
    agent_ref: Option<&str>,
) -> Result<AgentChoice, Fault> {
    let id = NamespacedName::new(generated.namespace.clone(), agent_ref.map_or(generated.name.clone(), Into::into));
    let wanted = id.of_kind(AGENT);
    let agent = match lookup.object(&wanted) {
        Some(Object::Companion(found)) if !found.meta.deleting => found.body::<Agent>(),
        _ if wanted == *generated => return Ok(AgentChoice::Generated),
        _ => {
            let serving = lookup.neighbours(&wanted).filter(|other| other.own_tunnel().as_ref() == Some(tunnel));
            let fault = not_found(Code::AgentNotFound, "agent", &wanted, serving);
            let help = format!("{} (agent-ref is looked up in namespace {})", fault.help, id.namespace).into();
            return Err(Fault { help, ..fault });
        }
    };
    if agent.tunnel() != *tunnel {
        let message = format!("agent {id} serves tunnel {}, not {tunnel}", agent.tunnel());
        let help = format!("make {PREFIX}tunnel-ref and {PREFIX}agent-ref agree");
        Err(Fault::new(Code::AgentMismatch, message, help).about(id).about_all([&agent.tunnel(), tunnel]))
    } else if looks_generated(&agent) {
        Ok(AgentChoice::Generated)
    } else if agent.spec.mode == AgentMode::ObserveOnly && agent_ref.is_some() {
        let message = format!("agent {id} is ObserveOnly, so this object claims nothing");
        let help = "list its routes in that agent's spec, or set the agent's mode to Managed";
        Err(Fault::new(Code::ObserveOnly, message, help).about(id))
    } else {
        Ok(AgentChoice::HandWritten)
    }
}
