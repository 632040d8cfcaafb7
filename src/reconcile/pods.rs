//! The pods that serve a tunnel's routes.

use k8s_openapi::api::core::v1::Pod;

use super::{Driver, Pass, Stop};
use crate::render::pods_of;

/// Those that may still run.
pub async fn list<D: Driver>(pass: &Pass<'_, D>) -> Result<Vec<Pod>, Stop> {
    let mut pods = pass.leader.store.list::<Pod>(&pass.id.namespace, &pods_of(pass.id)).await?;
    pods.retain(|pod| !matches!(pod.status.as_ref().and_then(|it| it.phase.as_deref()), Some("Succeeded" | "Failed")));
    Ok(pods)
}

pub fn is_ready(pod: &Pod) -> bool {
    let mut conditions = pod.status.iter().flat_map(|status| status.conditions.iter().flatten());
    conditions.any(|it| it.type_ == "Ready" && it.status == "True")
}
