//! How far an agent's Deployment has come, by its status.

use k8s_openapi::{
    api::apps::v1::{Deployment, DeploymentCondition},
    jiff::{SignedDuration, Timestamp},
};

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

/// Where a back end sends people whose agent does not run.
pub struct AgentHelp {
    /// The command that shows the agent's conditions.
    pub describe: String,
    /// What to make of its pods' log.
    pub in_the_log: String,
    /// Where its pods' settings are.
    pub workload: &'static str,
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

    pub fn problem(&self, agent: &NamespacedName, help: AgentHelp) -> Option<Fault> {
        let (NamespacedName { namespace, name }, AgentHelp { describe, in_the_log, workload }) = (agent, help);
        let describe = format!("see `{describe}`");
        let logs = format!("see `kubectl logs deployment/{name} -n {namespace} --all-pods`. {in_the_log}");
        let (problem, help) = match self {
            Rollout::Finished | Rollout::Progressing => return None,
            Rollout::Stalled { .. } => ("missed the deadline of its rollout".into(), logs),
            Rollout::Down => ("has no ready pod".into(), logs),
            // The Deployment keeps the first refusal for as long as any follows.
            Rollout::Refused { why, .. } => (
                format!("gets no pods: {why}"),
                format!(
                    "change {workload} or the namespace's rules; `kubectl events -n {namespace}` has the latest refusal"
                ),
            ),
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_status_says_how_far_a_rollout_has_come() {
        let progress = |reason: &str| json!({"type": "Progressing", "status": "True", "reason": reason});
        let down_since = |time: &str| json!({"type": "Available", "status": "False", "lastTransitionTime": time});
        let (done, late) = (progress("NewReplicaSetAvailable"), progress("ProgressDeadlineExceeded"));
        let quota = json!({"type": "ReplicaFailure", "status": "True", "message": "over\nquota"});
        let refused = |old_pods_serve| Rollout::Refused { why: "over quota".into(), old_pods_serve };
        // The generation that was observed, of 2; the pods wanted; and all, updated and available ones.
        let cases = [
            ([2, 1, 1, 1, 1], json!([]), Rollout::Finished),
            ([1, 1, 1, 1, 1], json!([done]), Rollout::Progressing),
            ([2, 1, 2, 1, 1], json!([]), Rollout::Progressing),
            ([2, 0, 0, 0, 0], json!([]), Rollout::ScaledToZero),
            ([2, 0, 1, 1, 1], json!([]), Rollout::Progressing),
            ([2, 1, 2, 1, 1], json!([late]), Rollout::Stalled { old_pods_serve: true }),
            ([2, 1, 1, 1, 0], json!([late]), Rollout::Stalled { old_pods_serve: false }),
            ([2, 3, 3, 3, 1], json!([late]), Rollout::Finished),
            ([2, 1, 1, 0, 1], json!([quota]), refused(true)),
            ([2, 1, 0, 0, 0], json!([quota]), refused(false)),
            ([2, 2, 1, 1, 1], json!([quota]), Rollout::Finished),
            ([2, 1, 1, 1, 0], json!([done, down_since("2026-01-01T00:09:30Z")]), Rollout::Progressing),
            ([2, 1, 1, 1, 0], json!([done, down_since("2026-01-01T00:09:00Z")]), Rollout::Down),
        ];
        for ([observed, wanted, all, updated, available], conditions, expected) in cases {
            let status = json!({"observedGeneration": observed, "replicas": all, "updatedReplicas": updated,
                "availableReplicas": available, "conditions": conditions});
            let spec = json!({"replicas": wanted, "selector": {}, "template": {}});
            let deployment =
                serde_json::from_value(json!({"metadata": {"generation": 2}, "spec": spec, "status": status}));
            assert_eq!(
                Rollout::of(&deployment.unwrap(), "2026-01-01T00:10:00Z".parse().unwrap()),
                expected,
                "{status}"
            );
        }
    }
}
