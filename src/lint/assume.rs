//! Plans files that hold no tunnel, or no agent, as if the ones that they name existed.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::unknown::Unknowns;
use crate::api::{Agent, Kind, NameRef, NamespacedName, ObjectRef, Tunnel};
use crate::finding::{Code, Report};
use crate::plan::{self, Outcome, Plan, Settings, Snapshot};
use crate::source::Keys;

/// The plan, and the objects that it assumes.
pub fn plan(mut snapshot: Snapshot, settings: &Settings, unknowns: &mut Unknowns) -> (Plan, BTreeSet<ObjectRef>) {
    let mut plan = plan::plan(&snapshot, settings);
    let mut assumed = BTreeSet::new();
    if snapshot.tunnels.is_empty() && plan.findings().any(|finding| finding.code == Code::TunnelNotFound) {
        let mut named: BTreeSet<_> = plan.outcomes.values().filter_map(|outcome| outcome.tunnel.clone()).collect();
        if named.is_empty() {
            named.insert(NamespacedName::new(unknowns.namespace("<tunnel>".as_ref()), unknowns.variable("<tunnel>")));
        }
        for id in named {
            let mut tunnel = Tunnel::default();
            tunnel.meta.id = id.clone();
            assumed.insert(id.of_kind(Kind::Tunnel));
            snapshot.tunnels.insert(id, Arc::new(tunnel));
        }
        // Two plans of a large input would not fit side by side.
        drop(plan);
        plan = plan::plan(&snapshot, settings);
    }
    if snapshot.agents.is_empty() && plan.findings().any(|finding| finding.code == Code::AgentNotFound) {
        for outcome in plan.outcomes.values() {
            let Some((id, tunnel)) = named_agent(&plan, outcome).zip(outcome.tunnel.as_ref()) else { continue };
            let mut agent = Agent::default();
            agent.meta.id = id.clone();
            agent.spec.tunnel_ref = NameRef { name: tunnel.name.to_string(), namespace: tunnel.namespace.to_string() };
            assumed.insert(id.of_kind(Kind::Agent));
            snapshot.agents.entry(id).or_insert(Arc::new(agent));
        }
        drop(plan);
        plan = plan::plan(&snapshot, settings);
    }
    (plan, assumed)
}

/// The agent in a source's `agent-ref`, or in that of the Gateway which selects it.
pub fn named_agent(plan: &Plan, outcome: &Outcome) -> Option<NamespacedName> {
    let gateway = outcome.selected_by.as_ref().map(|id| id.of_kind(Kind::Gateway));
    let name = [Some(outcome.report.object.clone()), gateway].into_iter().flatten().find_map(|reference| {
        let object = plan.snapshot.get(&reference)?;
        Keys::read(object.meta(), &mut Report::new(reference)).targeting.agent
    })?;
    Some(NamespacedName::new(plan.settings.generated_agent(outcome.tunnel.as_ref()?).namespace, name))
}
