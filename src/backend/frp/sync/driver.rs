//! frp's answers to what the reconciler's frame asks of a back end.

use std::time::Duration;

use kube::api::ObjectMeta;

use super::{
    context::{Frp, Inputs, Memory, Pass},
    steps, tend,
};
use crate::{
    api::{ObjectRef, TunnelId, TunnelKind},
    backend::frp::{
        api::{FRP, KINDS, PoolStatus, TunnelBody},
        rules::resolve,
    },
    model::{Tunnel, fingerprint},
    plan::{Plan, TunnelPlan},
    reconcile::{Child, ChildKind, Driver, Fingerprints, Leader, Stop, metadata::owner_among},
    render::dns_endpoint_id,
};

impl Driver for Frp {
    const KIND: TunnelKind = FRP;
    /// A change cuts nothing, so there is no reason to wait for the next.
    const MERGE_WINDOW: Duration = Duration::ZERO;
    type Status = PoolStatus;
    type Memory = Memory;
    type Inputs = Inputs;

    fn status(tunnel: &Tunnel) -> PoolStatus {
        tunnel.body::<TunnelBody>().status.clone()
    }

    fn inputs(plan: &Plan, tunnel: &Tunnel) -> Inputs {
        let body = tunnel.body::<TunnelBody>();
        let servers = body.spec.servers.iter().map(|entry| resolve(entry, &tunnel.meta.id.namespace, &plan.lookup()));
        Inputs { servers: servers.collect(), body }
    }

    fn fingerprints(inputs: &Inputs) -> Fingerprints {
        let servers = serde_json::to_string(&inputs.servers).unwrap_or_default();
        Fingerprints { routes: fingerprint(servers), rest: 0 }
    }

    fn owner_of(_: ChildKind, child: &ObjectMeta) -> Option<ObjectRef> {
        owner_among(KINDS, child)
    }

    fn is_child_of(plan: &Plan, tunnel: &TunnelId, child: &Child) -> bool {
        let is_its_endpoint = |it: &Tunnel| dns_endpoint_id(tunnel, &it.body::<TunnelBody>().spec.dns) == child.id;
        match child.kind {
            ChildKind::DnsEndpoint => plan.snapshot().tunnel(tunnel).is_some_and(|it| is_its_endpoint(it)),
            _ => child.owner == Some(tunnel.reference()),
        }
    }

    async fn sync(pass: &mut Pass<'_>, planned: &TunnelPlan) -> Result<(), Stop> {
        steps::sync(pass, planned).await
    }

    async fn finalize(pass: &mut Pass<'_>) -> Result<(), Stop> {
        steps::finalize(pass).await
    }

    async fn tidy(&self, leader: &Leader<'_>) {
        tend::run(leader).await;
    }
}
