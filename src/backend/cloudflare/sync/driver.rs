//! Cloudflare's answers to what the reconciler's frame asks of a back end.

use std::time::Duration;

use kube::api::ObjectMeta;

use super::{
    closed::closed,
    context::{Cloudflare, Inputs, Memory, Pass},
    finalize::finalize,
    steps,
};
use crate::{
    api::{ObjectRef, TunnelId, TunnelKind, names::TAKEOVER},
    backend::cloudflare::api::{CLOUDFLARE, KINDS, RemoteStatus, TunnelBody},
    model::{Tunnel, fingerprint},
    plan::{Plan, TunnelPlan},
    reconcile::{Child, ChildKind, Driver, Fingerprints, Stop, metadata::owner_among},
    render::dns_endpoint_id,
    source::fields::accepts_takeover,
};

impl Driver for Cloudflare {
    const KIND: TunnelKind = CLOUDFLARE;
    /// Each pass costs calls, so a burst of changes shares one.
    const MERGE_WINDOW: Duration = Duration::from_secs(1);
    type Status = RemoteStatus;
    type Memory = Memory;
    type Inputs = Inputs;

    fn inputs(plan: &Plan, tunnel: &Tunnel) -> Inputs {
        Inputs {
            body: tunnel.body(),
            accepts_takeover: tunnel.meta.annotation(TAKEOVER).is_some_and(|text| accepts_takeover(text).is_ok()),
            closed: closed(plan, tunnel),
            taken: taken(plan, tunnel),
        }
    }

    fn fingerprints(inputs: &Inputs) -> Fingerprints {
        Fingerprints { routes: fingerprint(&inputs.closed), rest: fingerprint(inputs.accepts_takeover) }
    }

    fn status(tunnel: &Tunnel) -> RemoteStatus {
        tunnel.body::<TunnelBody>().status.clone()
    }

    fn owner_of(_: ChildKind, child: &ObjectMeta) -> Option<ObjectRef> {
        owner_among(KINDS, child)
    }

    fn is_child_of(plan: &Plan, tunnel: &TunnelId, child: &Child) -> bool {
        if child.kind != ChildKind::DnsEndpoint {
            return child.owner == Some(tunnel.reference());
        }
        let dns = plan.snapshot().tunnel(tunnel).map(|it| it.body::<TunnelBody>().spec.dns.for_endpoint());
        dns.is_some_and(|dns| dns_endpoint_id(tunnel, &dns) == child.id)
    }

    async fn sync(pass: &mut Pass<'_>, planned: &TunnelPlan) -> Result<(), Stop> {
        steps::sync(pass, planned).await
    }

    async fn finalize(pass: &mut Pass<'_>) -> Result<(), Stop> {
        finalize(pass).await
    }
}

/// Whoever runs a tunnel keeps it. Of two that began at once, the older does.
fn taken(plan: &Plan, tunnel: &Tunnel) -> Vec<(String, TunnelId)> {
    let remote_id = |it: &Tunnel| it.body::<TunnelBody>().status.tunnel_id.clone();
    let (own, rank) = (remote_id(tunnel), |it: &Tunnel| (it.meta.created.clone(), it.id()));
    let others = plan.snapshot().tunnels().filter(|it| it.kind == CLOUDFLARE && it.meta.id != tunnel.meta.id);
    let others = others.map(|it| (remote_id(it), it)).filter(|(id, it)| *id != own || rank(it) < rank(tunnel));
    others.map(|(id, it)| (id, it.id())).collect()
}
