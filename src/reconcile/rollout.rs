//! How far an agent's Deployment has come, by its status.

use k8s_openapi::{
    api::apps::v1::{Deployment, DeploymentCondition},
    jiff::{SignedDuration, Timestamp},
};

/// A pod that is only being moved to another node should not mark every source.
const OUTAGE_GRACE: SignedDuration = SignedDuration::from_mins(1);

#[derive(Debug, PartialEq)]
pub enum Rollout {
    Finished,
    Progressing,
    /// It missed its deadline.
    Stalled {
        old_pods_serve: bool,
    },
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
        match () {
            () if wanted == 0 && all == 0 => Rollout::Absent("has 0 replicas"),
            () if status.observed_generation < deployment.metadata.generation => Rollout::Progressing,
            () if all == updated && available >= wanted && wanted > 0 => Rollout::Finished,
            // Its pods all have the current table and one is ready, so the rest lack only a node or the like.
            () if (is_late || had_finished) && all == updated && available > 0 => Rollout::Finished,
            () if had_finished && grace_ends(deployment).is_some_and(|end| end <= now) => {
                Rollout::Absent("has no ready pod")
            }
            () if is_late => Rollout::Stalled { old_pods_serve: available > 0 },
            () => Rollout::Progressing,
        }
    }

    pub fn serves_old_table(&self) -> bool {
        matches!(self, Rollout::Stalled { old_pods_serve: true } | Rollout::Outdated)
    }

    pub fn problem(&self) -> Option<&'static str> {
        match self {
            Rollout::Finished | Rollout::Progressing => None,
            Rollout::Stalled { .. } => Some("missed the deadline of its rollout"),
            Rollout::Outdated => Some("cannot be updated"),
            Rollout::Absent(why) => Some(why),
        }
    }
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
