//! Octavia's answers to what the reconciler's frame asks of a back end.

use std::time::Duration;

use kube::api::ObjectMeta;

use super::{
    context::{Inputs, Memory, Octavia, Pass},
    finalize, steps,
};
use crate::{
    api::{ObjectRef, TunnelId, TunnelKind},
    backend::octavia::api::{OCTAVIA, ProjectStatus, TUNNEL, TunnelBody},
    model::{Object, Tunnel},
    plan::{Plan, TunnelPlan},
    reconcile::{Child, ChildKind, Driver, Fingerprints, Leader, Stop},
};

impl Driver for Octavia {
    const KIND: TunnelKind = OCTAVIA;
    /// A change cuts nothing, but each pass lists the project.
    const MERGE_WINDOW: Duration = Duration::from_millis(200);
    type Status = ProjectStatus;
    type Memory = Memory;
    type Inputs = Inputs;

    fn status(tunnel: &Tunnel) -> ProjectStatus {
        tunnel.body::<TunnelBody>().status.clone()
    }

    fn inputs(plan: &Plan, tunnel: &Tunnel) -> Inputs {
        let others = plan.snapshot().of_kind(TUNNEL).filter_map(|object| match object {
            Object::Tunnel(other) if other.meta.id != tunnel.meta.id => Some(other.clone()),
            _ => None,
        });
        Inputs { body: tunnel.body(), others: others.collect() }
    }

    fn fingerprints(_: &Inputs) -> Fingerprints {
        Fingerprints { routes: 0, rest: 0 }
    }

    /// It makes nothing in the cluster.
    fn owner_of(_: ChildKind, _: &ObjectMeta) -> Option<ObjectRef> {
        None
    }

    fn is_child_of(_: &Plan, _: &TunnelId, _: &Child) -> bool {
        false
    }

    async fn sync(pass: &mut Pass<'_>, planned: &TunnelPlan) -> Result<(), Stop> {
        steps::sync(pass, planned).await
    }

    async fn finalize(pass: &mut Pass<'_>) -> Result<(), Stop> {
        finalize::finalize(pass).await
    }

    async fn tidy(&self, leader: &Leader<'_>) {
        self.nodes.follow(leader).await;
    }
}
