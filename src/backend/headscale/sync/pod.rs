//! Gets a route change to the running pod.

use std::time::Duration;

use k8s_openapi::api::core::v1::Pod;
use serde_json::json;

use super::context::{Pass, Retry};
use crate::{
    backend::headscale::render::ServeConfig,
    finding::{Code, Fault},
    reconcile::{Place, metadata::id_of, pods::is_ready},
};

const NUDGED: &str = "towonel.io/routes-changed";
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// A kubelet refreshes a mounted Secret by itself within 90 s.
const LAG_GRACE: Duration = Duration::from_secs(120);

/// A kubelet refreshes a pod's Secrets when the pod changes. It may not have the new Secret yet, so this repeats.
///
/// Gives a fault once waiting will not help.
pub async fn nudge(pass: &mut Pass<'_>, pods: &[Pod], wanted: &ServeConfig) -> Option<Fault> {
    let pod = id_of(&pods.iter().find(|pod| is_ready(pod))?.metadata);
    let nudges = Retry::of(&mut pass.memory.nudges, format!("{pod} {}", wanted.text()), LONGEST_PAUSE);
    if nudges.left().is_zero() {
        nudges.back_off();
        let patch = json!({"metadata": {"annotations": {NUDGED: k8s_openapi::jiff::Timestamp::now().to_string()}}});
        if let Err(error) = pass.leader.store.merge(&Place::of::<Pod>(&pod), None, patch).await {
            tracing::warn!(%pod, %error, "cannot annotate the node's pod, so a change may take 90 s");
        }
    }
    let (left, is_late) = (nudges.left(), nudges.began.elapsed() > LAG_GRACE);
    pass.again_in(left);
    is_late.then(|| {
        let help = format!("see `kubectl logs {} -n {}`, and delete the pod to start it anew", pod.name, pod.namespace);
        Fault::new(Code::AgentUnavailable, format!("pod {pod} does not take the current routes"), help)
    })
}
