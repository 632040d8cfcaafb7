//! Headscale's answers to what the reconciler's frame asks of a back end.

use std::time::Duration;

use kube::api::ObjectMeta;

use super::{
    context::{Headscale, Inputs, Memory, Pass},
    finalize::finalize,
    idle,
    members::{Duty, Member, duty, members},
    steps,
};
use crate::{
    api::{ObjectRef, TunnelId, TunnelKind},
    backend::headscale::api::{HEADSCALE, KINDS, TailnetStatus, TunnelBody},
    model::{Object, Tunnel, fingerprint},
    plan::{Plan, TunnelPlan},
    reconcile::{Child, ChildKind, Driver, Fingerprints, Leader, Stop, metadata::owner_among},
};

impl Driver for Headscale {
    const KIND: TunnelKind = HEADSCALE;
    /// A change cuts nothing, but each one is a write to a Secret and to a pod.
    const MERGE_WINDOW: Duration = Duration::from_millis(200);
    type Status = TailnetStatus;
    type Memory = Memory;
    type Inputs = Inputs;

    fn status(tunnel: &Tunnel) -> TailnetStatus {
        tunnel.body::<TunnelBody>().status.clone()
    }

    fn inputs(plan: &Plan, tunnel: &Tunnel) -> Inputs {
        Inputs { body: tunnel.body(), members: members(plan, tunnel) }
    }

    fn fingerprints(inputs: &Inputs) -> Fingerprints {
        let members = Vec::from_iter(inputs.members.iter().filter_map(Member::gist));
        Fingerprints { routes: 0, rest: fingerprint(members) }
    }

    fn owner_of(_: ChildKind, child: &ObjectMeta) -> Option<ObjectRef> {
        owner_among(KINDS, child)
    }

    fn is_child_of(plan: &Plan, id: &TunnelId, child: &Child) -> bool {
        match (child.owner.as_ref().and_then(|owner| plan.snapshot().get(owner)), plan.snapshot().tunnel(id)) {
            (Some(Object::Companion(user)), Some(tunnel)) if user.tunnel.as_ref() == Some(id) => {
                matches!(duty(plan, tunnel, user), Some(Duty::Keep(_)))
            }
            _ => child.owner == Some(id.reference()),
        }
    }

    async fn sync(pass: &mut Pass<'_>, planned: &TunnelPlan) -> Result<(), Stop> {
        steps::sync(pass, planned).await
    }

    async fn finalize(pass: &mut Pass<'_>) -> Result<(), Stop> {
        finalize(pass).await
    }

    async fn tidy(&self, leader: &Leader<'_>) {
        idle::run(leader).await;
    }
}
