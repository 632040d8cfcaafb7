//! What the user may set on the pods that we run, and what they get when nothing is said.

use k8s_openapi::{
    api::{
        apps::v1::{Deployment, DeploymentSpec, DeploymentStrategy, RollingUpdateDeployment},
        core::v1::{Capabilities, PodSecurityContext, ResourceRequirements, SeccompProfile, SecurityContext},
        policy::v1::{PodDisruptionBudget, PodDisruptionBudgetSpec},
    },
    apimachinery::pkg::{api::resource::Quantity, util::intstr::IntOrString},
};
use kube::{Resource, api::ObjectMeta};

use super::noted_as_written;
use crate::{
    api::{DisruptionBudget, PodSettings, is_default},
    model::value,
};

const AGENT_USER: i64 = 10001;
const MEMORY_REQUEST_MIB: u16 = 128;
const MEMORY_LIMIT_MIB: u16 = 512;

/// Where and how the pods run. The labels and annotations that they already have win over the user's.
pub fn apply_pod_settings(pods: &PodSettings, spec: &mut DeploymentSpec) {
    spec.replicas = Some(pods.replicas.unwrap_or(1));
    let marks = spec.template.metadata.get_or_insert_default();
    for (ours, mut all) in [
        (&mut marks.labels, pods.pod_labels.clone()),
        (&mut marks.annotations, noted_as_written(&pods.pod_annotations)),
    ] {
        all.extend(ours.take().into_iter().flatten());
        *ours = Some(all);
    }
    let pod = spec.template.spec.get_or_insert_default();
    pod.image_pull_secrets = given(&pods.image_pull_secrets);
    pod.node_selector = given(&pods.node_selector);
    pod.tolerations = given(&pods.tolerations);
    pod.affinity = pods.affinity.clone();
    pod.priority_class_name = given(&pods.priority_class_name);
    pod.topology_spread_constraints = given(&pods.topology_spread_constraints);
    for constraint in pod.topology_spread_constraints.iter_mut().flatten() {
        constraint.label_selector.get_or_insert_with(|| spec.selector.clone());
    }
    if pods.host_network {
        (pod.host_network, pod.dns_policy) = (Some(true), Some("ClusterFirstWithHostNet".into()));
        // A new pod may find no node with its ports free, and then a withdrawal would never end.
        let old_pod_first = RollingUpdateDeployment {
            max_surge: Some(IntOrString::Int(0)),
            max_unavailable: Some(IntOrString::Int(1)),
        };
        spec.strategy =
            Some(DeploymentStrategy { type_: Some("RollingUpdate".into()), rolling_update: Some(old_pod_first) });
    }
}

/// It belongs to the stored Deployment, and so goes with it.
pub fn disruption_budget(deployment: &Deployment, budget: &DisruptionBudget) -> PodDisruptionBudget {
    let ObjectMeta { name, namespace, labels, .. } = deployment.metadata.clone();
    let owner_references = deployment.controller_owner_ref(&()).map(|mut owner| {
        owner.block_owner_deletion = None;
        vec![owner]
    });
    let spec = PodDisruptionBudgetSpec {
        selector: deployment.spec.as_ref().map(|spec| spec.selector.clone()),
        min_available: budget.min_available.clone(),
        max_unavailable: budget
            .max_unavailable
            .clone()
            .or(budget.min_available.is_none().then_some(IntOrString::Int(1))),
        // A pod that cannot log in must not hold up a node's drain.
        unhealthy_pod_eviction_policy: Some("AlwaysAllow".into()),
    };
    let metadata = ObjectMeta { name, namespace, labels, owner_references, ..ObjectMeta::default() };
    PodDisruptionBudget { metadata, spec: Some(spec), status: None }
}

pub fn given<T: Clone + Default + PartialEq>(value: &T) -> Option<T> {
    (!is_default(value)).then(|| value.clone())
}

pub fn restricted_pod() -> PodSecurityContext {
    PodSecurityContext {
        run_as_non_root: Some(true),
        run_as_user: Some(AGENT_USER),
        run_as_group: Some(AGENT_USER),
        fs_group: Some(AGENT_USER),
        seccomp_profile: Some(SeccompProfile { type_: "RuntimeDefault".into(), localhost_profile: None }),
        ..PodSecurityContext::default()
    }
}

pub fn restricted_container() -> SecurityContext {
    SecurityContext {
        allow_privilege_escalation: Some(false),
        read_only_root_filesystem: Some(true),
        capabilities: Some(Capabilities { drop: Some(vec!["ALL".into()]), add: None }),
        ..SecurityContext::default()
    }
}

/// Fills in what is missing, without ever putting the request above the limit.
pub fn with_default_memory(mut resources: ResourceRequirements) -> ResourceRequirements {
    let (requests, limits) = (resources.requests.get_or_insert_default(), resources.limits.get_or_insert_default());
    let default = |mib: u16| Quantity(format!("{mib}Mi"));
    let low_limit = limits.get("memory").filter(|limit| mebibytes(limit) < MEMORY_REQUEST_MIB.into()).cloned();
    let high_request = requests.get("memory").filter(|request| mebibytes(request) > MEMORY_LIMIT_MIB.into()).cloned();
    requests.entry("memory".into()).or_insert(low_limit.unwrap_or_else(|| default(MEMORY_REQUEST_MIB)));
    limits.entry("memory".into()).or_insert(high_request.unwrap_or_else(|| default(MEMORY_LIMIT_MIB)));
    resources
}

/// Not a number when the text is no quantity; the API server then refuses the Deployment and says why.
fn mebibytes(Quantity(text): &Quantity) -> f64 {
    value::quantity(text).unwrap_or(f64::NAN) / f64::from(1 << 20)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn memory(request: Option<&str>, limit: Option<&str>) -> (String, String) {
        let given = |value: Option<&str>| value.map(|value| [("memory".into(), Quantity(value.into()))].into());
        let filled =
            with_default_memory(ResourceRequirements { requests: given(request), limits: given(limit), claims: None });
        (filled.requests.unwrap()["memory"].0.clone(), filled.limits.unwrap()["memory"].0.clone())
    }

    #[test]
    fn the_default_memory_request_never_passes_the_limit() {
        assert_eq!(memory(None, None), ("128Mi".into(), "512Mi".into()));
        assert_eq!(memory(None, Some("64Mi")), ("64Mi".into(), "64Mi".into()));
        assert_eq!(memory(None, Some("130M")), ("130M".into(), "130M".into()));
        assert_eq!(memory(None, Some("1e9")), ("128Mi".into(), "1e9".into()));
        assert_eq!(memory(Some("0.75Gi"), None), ("0.75Gi".into(), "0.75Gi".into()));
        assert_eq!(memory(Some("64Mi"), None), ("64Mi".into(), "512Mi".into()));
    }
}
