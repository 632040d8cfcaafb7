//! An agent's Deployment.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::{
    api::{
        apps::v1::{Deployment, DeploymentSpec, DeploymentStrategy, RollingUpdateDeployment},
        core::v1::{
            Capabilities, Container, ContainerPort, HTTPGetAction, PodSecurityContext, PodSpec, PodTemplateSpec, Probe,
            ResourceRequirements, SeccompProfile, SecurityContext,
        },
    },
    apimachinery::pkg::{api::resource::Quantity, apis::meta::v1::LabelSelector, util::intstr::IntOrString},
};
use kube::api::ObjectMeta;

use super::{
    Defaults,
    environment::environment,
    support::{labels, owned_by, selector},
};
use crate::{
    api::{Agent, names},
    plan::{AgentEntry, Table, naming::sha256_hex},
    source::{Ports, RouteKey},
};

pub const CONFIG_HASH: &str = "towonel.io/config-hash";
pub(super) const HEALTH_PORT: i32 = 9090;

const DEFAULT_IMAGE: &str = "codeberg.org/towonel/towonel-agent:1.13.4";
const AGENT_USER: i64 = 10001;
/// How long a port that the hub will not bind can hold up a rollout.
const PROGRESS_DEADLINE_SECONDS: i32 = 300;
/// An agent is ready with its first edge, and the old pod should outlast its dialling of the others.
const MIN_READY_SECONDS: i32 = 5;
/// As in Towonel's own chart.
const PROBE_TIMEOUT_SECONDS: i32 = 3;
const STARTUP_PERIOD_SECONDS: i32 = 2;
const MEMORY_REQUEST_MIB: u16 = 128;
const MEMORY_LIMIT_MIB: u16 = 512;

/// What every agent of a tunnel runs.
pub struct Workload<'a> {
    pub table: &'a Table,
    /// The routes to serve: those that the hub holds, each with its public port.
    pub serving: BTreeMap<RouteKey, Option<Ports>>,
    /// An agent publishes the invite's hostnames only when it starts.
    pub hostnames: &'a BTreeSet<String>,
    /// Raised to start new pods although nothing else has changed.
    pub restarts: i64,
}

/// Also gives the hash of all that makes a running pod outdated.
pub fn deployment(agent: &Agent, workload: &Workload, token: &str, defaults: &Defaults) -> (Deployment, String) {
    let id = &agent.meta.id;
    let mut entries: [Vec<AgentEntry>; 3] = Default::default();
    for (key, route) in &workload.table.routes {
        if let Some(ports) = workload.serving.get(key) {
            let (entry, origin) = route.for_agent(id);
            entries[key.protocol as usize].push(AgentEntry::new(entry, &origin, *ports));
        }
    }
    let settings = &agent.spec.settings;
    let pods = &settings.workload;
    let image = Some(pods.image.trim()).filter(|image| !image.is_empty()).unwrap_or(DEFAULT_IMAGE);
    let env = environment(agent, &entries, defaults);
    let inputs = (image, token, &env, workload.hostnames, workload.restarts);
    let hash = sha256_hex(&serde_json::to_string(&inputs).unwrap_or_default());

    let iroh =
        Some(settings.connectivity.iroh_port).filter(|port| *port > 0).map(|port| container_port("iroh", port, "UDP"));
    let container = Container {
        name: "towonel-agent".into(),
        image: Some(image.into()),
        env: Some(env),
        ports: Some([container_port("metrics", HEALTH_PORT, "TCP")].into_iter().chain(iroh).collect()),
        // `/healthz` opens only once every origin has been resolved, which can take 5 s for each.
        startup_probe: Some(Probe {
            period_seconds: Some(STARTUP_PERIOD_SECONDS),
            failure_threshold: Some(PROGRESS_DEADLINE_SECONDS / STARTUP_PERIOD_SECONDS),
            ..probe("/healthz")
        }),
        liveness_probe: Some(probe("/healthz")),
        readiness_probe: Some(Probe { period_seconds: Some(3), failure_threshold: Some(10), ..probe("/readyz") }),
        resources: Some(with_default_memory(pods.resources.clone())),
        security_context: Some(pods.security_context.clone().unwrap_or_else(restricted_container)),
        ..Container::default()
    };
    let pod = PodSpec {
        containers: vec![container],
        service_account_name: Some(id.name.to_string()),
        automount_service_account_token: Some(settings.connectivity.autodiscovers()),
        // A Service called towonel-agent would otherwise add TOWONEL_AGENT_* variables.
        enable_service_links: Some(false),
        security_context: Some(pods.pod_security_context.clone().unwrap_or_else(restricted_pod)),
        node_selector: Some(pods.node_selector.clone()).filter(|selector| !selector.is_empty()),
        tolerations: Some(pods.tolerations.clone()).filter(|tolerations| !tolerations.is_empty()),
        affinity: pods.affinity.clone(),
        ..PodSpec::default()
    };
    let template_metadata = ObjectMeta {
        labels: Some(labels(agent)),
        annotations: Some([(CONFIG_HASH.into(), hash.clone())].into()),
        ..ObjectMeta::default()
    };
    let new_pod_first = RollingUpdateDeployment {
        max_surge: Some(IntOrString::String("25%".into())),
        max_unavailable: Some(IntOrString::Int(0)),
    };
    let spec = DeploymentSpec {
        replicas: Some(pods.replicas.unwrap_or(1)),
        selector: LabelSelector { match_labels: Some(selector(agent)), match_expressions: None },
        strategy: Some(DeploymentStrategy { type_: Some("RollingUpdate".into()), rolling_update: Some(new_pod_first) }),
        min_ready_seconds: Some(MIN_READY_SECONDS),
        progress_deadline_seconds: Some(PROGRESS_DEADLINE_SECONDS),
        // Each old ReplicaSet holds a copy of the whole route table.
        revision_history_limit: Some(2),
        template: PodTemplateSpec { metadata: Some(template_metadata), spec: Some(pod) },
        ..DeploymentSpec::default()
    };
    let annotations = Some([(names::OWNER_TUNNEL_REF.into(), agent.tunnel().to_string())].into());
    let metadata = ObjectMeta { annotations, ..owned_by(agent, id.name.to_string()) };
    (Deployment { metadata, spec: Some(spec), status: None }, hash)
}

fn container_port(name: &str, port: i32, protocol: &str) -> ContainerPort {
    ContainerPort {
        name: Some(name.into()),
        container_port: port,
        protocol: Some(protocol.into()),
        ..ContainerPort::default()
    }
}

fn probe(path: &str) -> Probe {
    let get =
        HTTPGetAction { path: Some(path.into()), port: IntOrString::Int(HEALTH_PORT), ..HTTPGetAction::default() };
    Probe { http_get: Some(get), timeout_seconds: Some(PROBE_TIMEOUT_SECONDS), ..Probe::default() }
}

fn restricted_pod() -> PodSecurityContext {
    PodSecurityContext {
        run_as_non_root: Some(true),
        run_as_user: Some(AGENT_USER),
        run_as_group: Some(AGENT_USER),
        fs_group: Some(AGENT_USER),
        seccomp_profile: Some(SeccompProfile { type_: "RuntimeDefault".into(), localhost_profile: None }),
        ..PodSecurityContext::default()
    }
}

fn restricted_container() -> SecurityContext {
    SecurityContext {
        allow_privilege_escalation: Some(false),
        read_only_root_filesystem: Some(true),
        capabilities: Some(Capabilities { drop: Some(vec!["ALL".into()]), add: None }),
        ..SecurityContext::default()
    }
}

/// Fills in what is missing, without ever putting the request above the limit.
fn with_default_memory(mut resources: ResourceRequirements) -> ResourceRequirements {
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
    let number = text.trim_end_matches(char::is_alphabetic);
    let (base, prefix) =
        text[number.len()..].strip_suffix('i').map_or((1000_f64, &text[number.len()..]), |prefix| (1024_f64, prefix));
    let power = match prefix {
        "m" => -1,
        "k" | "K" => 1,
        "M" => 2,
        "G" => 3,
        "T" => 4,
        "P" => 5,
        "E" => 6,
        _ => 0,
    };
    number.parse().unwrap_or(f64::NAN) * base.powi(power) / f64::from(1 << 20)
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
