//! Towonel's answers to what the reconciler's frame asks of a back end.

use std::time::Duration;

use kube::api::ObjectMeta;

use super::{
    context::{Inputs, Memory, Pass, Towonel},
    finalize, idle,
    secret::token_secret_id,
    steps,
    survey::agent_of_deployment,
};
use crate::{
    api::{NamespacedName, ObjectRef, TunnelId, TunnelKind},
    backend::towonel::{
        api::{AGENT, Agent, HubStatus, TOWONEL, TunnelBody},
        render::ignored_variables,
        rules::{Agents, Permitted, generated_agent_id, has_agent},
    },
    model::{Object, Tunnel, fingerprint},
    plan::{Plan, TunnelPlan},
    reconcile::{Child, ChildKind, Driver, Fingerprints, Leader, Stop, metadata::controller},
    render::dns_endpoint_id,
};

impl Driver for Towonel {
    const KIND: TunnelKind = TOWONEL;
    /// Each change restarts the agents.
    const MERGE_WINDOW: Duration = Duration::from_secs(1);
    type Status = HubStatus;
    type Memory = Memory;
    type Inputs = Inputs;

    fn status(tunnel: &Tunnel) -> HubStatus {
        tunnel.body::<TunnelBody>().status.clone()
    }

    fn inputs(plan: &Plan, tunnel: &Tunnel) -> Inputs {
        Inputs {
            spec: tunnel.body::<TunnelBody>().spec.clone(),
            agents: Agents::of(plan, &tunnel.id()),
            generated_agent: generated_agent_id(&tunnel.id(), &plan.settings),
        }
    }

    /// A pass writes the generated agent itself, and that must not count as a change of routes.
    fn fingerprints(Inputs { agents, .. }: &Inputs) -> Fingerprints {
        let hash = |agents: &mut dyn Iterator<Item = &Permitted>| {
            let versions: Vec<_> = agents.map(|agent| (agent.meta.uid.clone(), agent.meta.generation)).collect();
            fingerprint(versions)
        };
        Fingerprints { routes: hash(&mut agents.hand_written.iter()), rest: hash(&mut agents.all()) }
    }

    fn owner_of(kind: ChildKind, child: &ObjectMeta) -> Option<ObjectRef> {
        let name = if kind == ChildKind::Deployment { agent_of_deployment(child) } else { controller(child, AGENT) };
        Some(NamespacedName::new(child.namespace.as_deref()?, name?).of_kind(AGENT))
    }

    fn is_child_of(plan: &Plan, tunnel: &TunnelId, child: &Child) -> bool {
        let is_its_endpoint = |it: &Tunnel| dns_endpoint_id(tunnel, &it.body::<TunnelBody>().spec.dns) == child.id;
        match child.kind {
            ChildKind::Secret if child.id.namespace == tunnel.namespace && child.id == token_secret_id(tunnel) => true,
            ChildKind::DnsEndpoint => plan.snapshot().tunnel(tunnel).is_some_and(|it| is_its_endpoint(it)),
            _ => child.owner.as_ref().is_some_and(|owner| owner.kind == AGENT && has_agent(plan, tunnel, owner)),
        }
    }

    fn warnings(&self, object: &Object) -> Vec<(String, String)> {
        let Object::Companion(agent) = object else { return Vec::new() };
        let warning =
            |name| ("EnvIgnored".into(), format!("--agent-env {name} is dropped, because the operator sets it"));
        ignored_variables(&agent.body::<Agent>(), &self.environment).into_iter().map(warning).collect()
    }

    async fn sync(pass: &mut Pass<'_>, planned: &TunnelPlan) -> Result<(), Stop> {
        steps::sync(pass, planned).await
    }

    async fn finalize(pass: &mut Pass<'_>) -> Result<(), Stop> {
        finalize::finalize(pass).await
    }

    async fn tidy(&self, leader: &Leader<'_>) {
        idle::run(leader).await;
    }
}
