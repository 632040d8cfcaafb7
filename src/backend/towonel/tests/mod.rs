//! Tests of Towonel's rules and rendering together.

mod agents;
mod effects;
mod rendered;

use std::{collections::BTreeSet, sync::Arc};

use k8s_openapi::api::apps::v1::Deployment;

use super::{
    api::{Agent, TOWONEL, TunnelBody},
    render::{ExtraEnvironment, Workload, deployment},
    rules::{Agents, permit_generated},
};
use crate::{
    api::{NamespacedName, TunnelId},
    model::Ports,
    plan::{Plan, TunnelPlan},
};

pub use super::rules::default_agent_name;

pub fn edge() -> TunnelId {
    TunnelId::new(TOWONEL, &NamespacedName::new("net", "edge"))
}

/// Every agent that a pass could give the tunnel's token to.
pub fn agents_with_token(plan: &Plan, tunnel: &TunnelId) -> BTreeSet<NamespacedName> {
    let bodies = plan.snapshot().companions().map(|agent| (*agent.body::<Agent>()).clone());
    let written_later = bodies.filter_map(|agent| permit_generated(plan.profile(tunnel)?, agent));
    Agents::of(plan, tunnel).all().cloned().chain(written_later).map(|agent| agent.meta.id.clone()).collect()
}

pub fn hand_written_agents(plan: &Plan, tunnel: &TunnelId) -> Vec<NamespacedName> {
    Agents::of(plan, tunnel).hand_written.iter().map(|agent| agent.meta.id.clone()).collect()
}

fn body_of(plan: &Plan, tunnel: &TunnelPlan) -> Arc<TunnelBody> {
    plan.snapshot().tunnel(tunnel.id()).unwrap().body()
}

/// The agent's Deployment once a hub has granted everything, and picked ports from 20000 up.
fn deployment_for(agent: &Agent, tunnel: &TunnelPlan) -> Deployment {
    let routes = tunnel.table.routes.iter().zip(20_000..);
    let serving =
        routes.map(|((key, route), picked)| (key.clone(), route.ports.or(Some(Ports::single(picked))))).collect();
    let hostnames: BTreeSet<String> = tunnel.hostnames().into_iter().map(String::from).collect();
    let workload = Workload { table: &tunnel.table, serving, hostnames: &hostnames, restarts: 0 };
    deployment(agent, &workload, "token", &ExtraEnvironment::default()).0
}
