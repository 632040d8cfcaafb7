//! How far an agent's Deployment has come, by its status.

use k8s_openapi::{
    api::apps::v1::{Deployment, DeploymentCondition},
    jiff::{SignedDuration, Timestamp},
};

use super::invite_status::how_to_reissue;
use crate::{
    api::NamespacedName,
    finding::{Code, Fault, one_line},
};

/// A pod that is only being moved to another node should not mark every source.
const OUTAGE_GRACE: SignedDuration = SignedDuration::from_mins(1);

#[derive(Clone, Debug, PartialEq)]
pub enum Rollout {
    Finished,
    Progressing,
    /// It missed its deadline.
    Stalled {
        old_pods_serve: bool,
    },
    /// Kubernetes will not make its pods, as under a quota or Pod Security.
    Refused {
        why: String,
        old_pods_serve: bool,
    },
    /// Its pods ran, and have not for a while.
    Down,
    ScaledToZero,
    /// Its Deployment could not be updated.
    Outdated,
    /// It serves nothing, for this reason.
    Absent(&'static str),
}

impl Rollout {
    pub fn of(deployment: &Deployment, now: Timestamp) -> Rollout {
        let wanted = deployment.spec.as_ref().and_then(|spec| spec.replicas).unwrap_or(1);
        let status = deployment.status.clone().unwrap_or_default();
        let [all, updated, available] =
            [status.replicas, status.updated_replicas, status.available_replicas].map(Option::unwrap_or_default);
        let progress = condition(deployment, "Progressing").and_then(|it| it.reason.as_deref());
        let is_late = progress == Some("ProgressDeadlineExceeded");
        // Once a rollout has finished, Kubernetes sets no deadline for pods that fail later.
        let had_finished = progress == Some("NewReplicaSetAvailable") && all == updated;
        let refusal = condition(deployment, "ReplicaFailure").filter(|it| it.status == "True");
        match () {
            () if wanted == 0 && all == 0 => Rollout::ScaledToZero,
            () if status.observed_generation < deployment.metadata.generation => Rollout::Progressing,
            () if all == updated && available >= wanted && wanted > 0 => Rollout::Finished,
            // Its pods all have the current table and one is ready, so the rest lack only a node or the like.
            () if (is_late || had_finished || refusal.is_some()) && all == updated && available > 0 => {
                Rollout::Finished
            }
            () if let Some(refusal) = refusal => Rollout::Refused {
                why: format!("{:.600}", one_line(refusal.message.as_deref().unwrap_or_default())),
                old_pods_serve: available > 0,
            },
            () if had_finished && grace_ends(deployment).is_some_and(|end| end <= now) => Rollout::Down,
            () if is_late => Rollout::Stalled { old_pods_serve: available > 0 },
            () => Rollout::Progressing,
        }
    }

    pub fn serves_old_table(&self) -> bool {
        matches!(
            self,
            Rollout::Stalled { old_pods_serve: true }
                | Rollout::Refused { old_pods_serve: true, .. }
                | Rollout::Outdated
        )
    }

    pub fn problem(&self, agent: &NamespacedName, tunnel: &NamespacedName) -> Option<Fault> {
        let describe = format!("see `kubectl describe twa {} -n {}`", agent.name, agent.namespace);
        let logs = || {
            format!(
                "see `kubectl logs deployment/{} -n {} --all-pods`. If calls to the hub time out there, the invite's \
                 log has grown too long, as it does with every start; {}",
                agent.name,
                agent.namespace,
                how_to_reissue(tunnel)
            )
        };
        let (problem, help) = match self {
            Rollout::Finished | Rollout::Progressing => return None,
            Rollout::Stalled { .. } => ("missed the deadline of its rollout".into(), logs()),
            Rollout::Down => ("has no ready pod".into(), logs()),
            Rollout::Refused { why, .. } => {
                // The Deployment keeps the first refusal for as long as any follows.
                let help = format!(
                    "change its workload (spec.defaultAgent for a generated one) or the namespace's rules; \
                     `kubectl events -n {}` has the latest refusal",
                    agent.namespace
                );
                (format!("gets no pods: {why}"), help)
            }
            Rollout::ScaledToZero => ("has 0 replicas".into(), describe),
            Rollout::Outdated => ("cannot be updated".into(), describe),
            Rollout::Absent(why) => (why.to_string(), describe),
        };
        Some(Fault::new(Code::AgentUnavailable, format!("agent {agent} {problem}"), help))
    }
}

/// Whether a pod from an earlier template may exist. One that is not ready may be again at any time.
pub fn has_old_pods(deployment: &Deployment) -> bool {
    deployment.status.as_ref().is_none_or(|status| {
        status.observed_generation < deployment.metadata.generation
            || status.replicas.unwrap_or_default() != status.updated_replicas.unwrap_or_default()
    })
}

/// When a Deployment that is unavailable now counts as down.
pub fn grace_ends(deployment: &Deployment) -> Option<Timestamp> {
    let unavailable = condition(deployment, "Available").filter(|it| it.status == "False")?;
    unavailable.last_transition_time.as_ref()?.0.checked_add(OUTAGE_GRACE).ok()
}

pub fn is_available(deployment: &Deployment) -> bool {
    condition(deployment, "Available").is_some_and(|it| it.status == "True")
}

fn condition<'a>(deployment: &'a Deployment, name: &str) -> Option<&'a DeploymentCondition> {
    deployment.status.as_ref()?.conditions.as_ref()?.iter().find(|condition| condition.type_ == name)
}
