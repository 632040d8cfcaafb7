//! What the cloudflared pods run. Cloudflare sends them each configuration, and only they can tell that it took.

use std::{
    net::IpAddr,
    time::{Duration, Instant},
};

use futures::future::join_all;
use k8s_openapi::api::core::v1::Pod;

use super::context::Pass;
use crate::{
    backend::cloudflare::{api::connector_id, render::METRICS_PORT},
    finding::{Code, Fault},
    reconcile::{POLL, Stop, pods},
};

const BUSY_LOOK: Duration = Duration::from_millis(500);
/// A configuration usually arrives within seconds.
const LAG_GRACE: Duration = Duration::from_secs(20);

#[derive(Default)]
pub struct PodSurvey {
    /// How many are connected to Cloudflare. The others serve nothing.
    pub ready: usize,
    /// The configuration has no withdrawn route, and each of those pods runs it.
    pub are_current: bool,
    /// Why they do not, or why there is none, if waiting will not help.
    pub fault: Option<Fault>,
}

/// `version` is that of the configuration which they should run, and `rollout` what is wrong with their Deployment.
pub async fn survey(pass: &mut Pass<'_>, version: Option<i64>, rollout: Option<Fault>) -> Result<PodSurvey, Stop> {
    let pods = pods::list(pass).await?;
    let ready: Vec<_> =
        pods.iter().filter_map(|pod| Some((pod.metadata.uid.as_ref()?, pod, address_if_ready(pod)?))).collect();
    let known = &mut pass.memory.pod_versions;
    known.retain(|uid, _| ready.iter().any(|(other, ..)| *other == uid));
    let Some(version) = version else {
        return Ok(PodSurvey { ready: ready.len(), are_current: false, fault: rollout });
    };

    let behind: Vec<_> = ready.iter().filter(|(uid, ..)| known.get(*uid).is_none_or(|it| *it < version)).collect();
    let answers = join_all(behind.iter().map(|(.., address)| pass.driver.pods.config_version(*address))).await;
    let mut lagging = None;
    for ((uid, pod, _), answer) in behind.into_iter().zip(answers) {
        known.extend(answer.as_ref().ok().map(|runs| (uid.to_string(), *runs)));
        if !answer.as_ref().is_ok_and(|runs| *runs >= version) {
            lagging = Some((pod.metadata.name.as_deref().unwrap_or_default(), answer.err()));
        }
    }
    let Some((pod, silence)) = lagging else {
        pass.memory.lag = None;
        return Ok(PodSurvey { ready: ready.len(), are_current: true, fault: rollout });
    };
    let is_late = pass.memory.lag.get_or_insert_with(Instant::now).elapsed() >= LAG_GRACE;
    pass.again_in(if is_late { POLL } else { BUSY_LOOK });
    let fault = rollout.or_else(|| is_late.then(|| lag(pass, pod, silence)));
    Ok(PodSurvey { ready: ready.len(), are_current: false, fault })
}

/// One that is being deleted takes no new request.
fn address_if_ready(pod: &Pod) -> Option<IpAddr> {
    let status = pod.status.as_ref().filter(|_| pod.metadata.deletion_timestamp.is_none() && pods::is_ready(pod))?;
    status.pod_ip.as_ref()?.parse().ok()
}

fn lag(pass: &Pass, pod: &str, silence: Option<String>) -> Fault {
    let id = connector_id(pass.id);
    let (message, help) = match silence {
        Some(why) => (
            format!("the operator cannot ask pod {}/{pod} what it serves: {why}", id.namespace),
            format!("let the operator reach its port {METRICS_PORT} in any NetworkPolicy"),
        ),
        None => (
            format!("pod {}/{pod} still runs earlier rules", id.namespace),
            format!("`kubectl logs {pod} -n {}` says why it does not take the new ones", id.namespace),
        ),
    };
    Fault::new(Code::AgentUnavailable, message, help)
}
