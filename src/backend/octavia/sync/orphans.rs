//! When a Service that wants nothing any more loses its load balancer and its address.

use std::time::Instant;

use k8s_openapi::api::core::v1::Service as ServiceResource;

use super::{context::Pass, wish::place_of};
use crate::{
    api::{Kind, NamespacedName, Service},
    backend::octavia::api::OCTAVIA,
    reconcile::{Ledger, POLL, Place},
};

/// One that the status knows nothing of gets a hold too, since its Service may be on its way back from a backup.
pub async fn is_due(pass: &mut Pass<'_>, ledger: &Ledger<'_>, service: &NamespacedName) -> bool {
    let holds = ledger.held.values().filter(|route| place_of(route).is_some_and(|(own, _)| own == *service));
    let left = match holds.filter_map(|route| route.until.as_ref()).max() {
        Some(end) => end.0.duration_since(pass.now).try_into().unwrap_or_default(),
        None => {
            let found = pass.memory.orphans.entry(service.clone()).or_insert_with(Instant::now);
            pass.leader.port_hold.saturating_sub(found.elapsed())
        }
    };
    let is_due = left.is_zero() && is_beyond_doubt(pass, service).await;
    if !is_due {
        pass.again_in(if left.is_zero() { POLL } else { left });
    }
    is_due
}

/// An address cannot be had back, so the API server is asked, and not only our copy of what it has.
async fn is_beyond_doubt(pass: &Pass<'_>, service: &NamespacedName) -> bool {
    let is_sure = match pass.leader.store.get::<Service>(&Place::of::<ServiceResource>(service)).await {
        Ok(Some(live)) if live.spec.load_balancer_class.as_deref() == OCTAVIA.0.load_balancer_class => {
            let plan = pass.leader.mirror.plan();
            let known = plan.snapshot().get(&service.of_kind(Kind::Service));
            known.is_some_and(|known| known.meta().resource_version == live.meta.resource_version)
        }
        Ok(_) => true,
        Err(error) => {
            tracing::warn!(%service, %error, "cannot tell whether the Service exists, so its load balancer stays");
            false
        }
    };
    is_sure && !pass.is_superseded()
}
