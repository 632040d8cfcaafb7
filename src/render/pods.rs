//! What an agent's pod gets when nothing else is said.

use k8s_openapi::{
    api::core::v1::{Capabilities, PodSecurityContext, ResourceRequirements, SeccompProfile, SecurityContext},
    apimachinery::pkg::api::resource::Quantity,
};

use crate::model::value;

const AGENT_USER: i64 = 10001;
const MEMORY_REQUEST_MIB: u16 = 128;
const MEMORY_LIMIT_MIB: u16 = 512;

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
