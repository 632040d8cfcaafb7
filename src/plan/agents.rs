//! Which agents may run, and so be given their tunnel's token. Nothing else decides this.

use std::{ops::Deref, sync::Arc};

use super::{Plan, TunnelPlan, holds, naming::default_agent_name, target::takes_nothing_new};
use crate::{
    api::{Agent, AgentRecord, Kind, NamespacedName, names},
    finding::Fault,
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
pub(super) enum Role {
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
    pub fn all(&self) -> impl Iterator<Item = &Permitted> {
        self.hand_written.iter().chain(&self.generated).chain(&self.former)
    }

    pub fn contains(&self, id: &NamespacedName) -> bool {
        self.all().any(|agent| agent.meta.id == *id)
    }
}

impl Plan {
    /// Whether the agent may serve the tunnel now, or did until lately.
    pub fn has_agent(&self, tunnel: &NamespacedName, agent: &NamespacedName) -> bool {
        let recorded = self.snapshot.tunnels.get(tunnel).map_or(&[][..], |tunnel| &tunnel.status.agents);
        self.tunnels.get(tunnel).is_some_and(|work| work.generated_agent == *agent || work.agents.contains(agent))
            || recorded.iter().any(|it| *it.name == *agent.name && *it.namespace == *agent.namespace)
    }
}

impl TunnelPlan {
    /// For the generated agent, which a pass writes after the plan was made.
    pub fn permit_generated(&self, live: Agent) -> Option<Permitted> {
        self.generates(&live).then(|| Permitted(live.into()))
    }

    pub fn generates(&self, agent: &Agent) -> bool {
        agent.tunnel() == *self.id() && !agent.meta.deleting && self.role_of(agent) == Ok(Role::Generated)
    }

    pub(super) fn enlist(&mut self, agent: &Arc<Agent>) {
        let permitted = Permitted(agent.clone());
        match self.role_of(agent) {
            Ok(Role::HandWritten) => self.agents.hand_written.push(permitted),
            Ok(Role::Generated) => self.agents.generated = Some(permitted),
            Ok(Role::Former) => self.agents.former.push(permitted),
            Err(_) => {}
        }
    }

    /// For an agent that names this tunnel. Its marks can be copied, so only its place gives it a right.
    pub(super) fn role_of(&self, agent: &Agent) -> Result<Role, Fault> {
        let id = &agent.meta.id;
        match looks_generated(agent) {
            true if *id == self.generated_agent => Ok(Role::Generated),
            true if self.tunnel.status.agents.contains(&AgentRecord::new(id, true)) => Ok(Role::Former),
            true => self.check_agent(&id.namespace).map(|()| Role::Former),
            false => self.check_agent(&id.namespace).map(|()| Role::HandWritten),
        }
    }

    pub fn check_agent(&self, namespace: &str) -> Result<(), Fault> {
        let status = &self.tunnel.status;
        let was_allowed = || {
            let mut sources = status.routes().iter().filter(|route| holds(route)).flat_map(|route| &route.sources);
            *self.id().namespace == *namespace
                || status.agents.iter().any(|agent| agent.namespace == namespace)
                || sources.any(|source| source.kind == Kind::Agent && *source.namespace == *namespace)
        };
        match &self.policy {
            _ if self.tunnel.spec_error.is_some() && !was_allowed() => Err(takes_nothing_new(self.id())),
            Some(policy) => policy.check_agent(self.id(), namespace),
            None => Ok(()),
        }
    }
}

/// Whether it has the marks of an agent that an operator made. People copy the label alone, so all three are needed.
pub fn looks_generated(agent: &Agent) -> bool {
    agent.meta.annotation(names::AUTO_CREATED) == Some("true")
        && agent.meta.hint(names::MANAGED_BY) == Some(names::OPERATOR)
        && *agent.meta.id.name == default_agent_name(&agent.tunnel())
}
