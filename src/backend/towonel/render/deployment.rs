//! An agent's Deployment.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::{
    api::{
        apps::v1::{Deployment, DeploymentSpec, DeploymentStrategy, RollingUpdateDeployment},
        core::v1::{Container, ContainerPort, HTTPGetAction, PodSpec, PodTemplateSpec, Probe},
    },
    apimachinery::pkg::{apis::meta::v1::LabelSelector, util::intstr::IntOrString},
};
use kube::api::ObjectMeta;

use super::{
    environment::{ExtraEnvironment, HEALTH_PORT, environment},
    listed::wildcard_over,
    support::{labels, owned_by, selector},
};
use crate::{
    api::{
        NamespacedName, Protocol,
        names::{CONFIG_HASH, OWNER_TUNNEL_REF},
    },
    backend::towonel::{api::Agent, rules::AgentEntry},
    model::naming::sha256_hex,
    model::{Ports, RouteKey},
    plan::{PlannedRoute, Table},
    render::{apply_pod_settings, restricted_container, restricted_pod, with_default_memory},
};

const DEFAULT_IMAGE: &str = "codeberg.org/towonel/towonel-agent:1.13.4";
/// How long a port that the hub will not bind can hold up a rollout.
const PROGRESS_DEADLINE_SECONDS: i32 = 300;
/// An agent is ready with its first edge, and the old pod should outlast its dialling of the others.
const MIN_READY_SECONDS: i32 = 5;
/// As in Towonel's own chart.
const PROBE_TIMEOUT_SECONDS: i32 = 3;
const STARTUP_PERIOD_SECONDS: i32 = 2;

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

impl Workload<'_> {
    /// Whether a wildcard already takes the name where it should go, so that no pod needs to hear of it.
    fn is_covered(&self, route: &PlannedRoute, agent: &NamespacedName) -> bool {
        let served = wildcard_over(&route.entry.key).filter(|key| self.serving.contains_key(key));
        served.and_then(|key| self.table.routes.get(&key)).is_some_and(|wildcard| {
            let [own, wider] = [route, wildcard].map(|it| it.for_agent(agent));
            (own.0.proxy_protocol, own.1) == (wider.0.proxy_protocol, wider.1)
        })
    }
}

/// Also gives the hash of all that makes a running pod outdated.
pub fn deployment(agent: &Agent, workload: &Workload, token: &str, extra: &ExtraEnvironment) -> (Deployment, String) {
    let id = &agent.meta.id;
    let mut entries = BTreeMap::<Protocol, Vec<AgentEntry>>::new();
    let mut hostnames: BTreeSet<&str> = workload.hostnames.iter().map(String::as_str).collect();
    for (key, route) in &workload.table.routes {
        if workload.is_covered(route, id) {
            hostnames.remove(key.name());
        } else if let Some(ports) = workload.serving.get(key) {
            let (entry, origin) = route.for_agent(id);
            entries.entry(key.protocol()).or_default().push(AgentEntry::new(entry, &origin, *ports));
        }
    }
    let settings = &agent.spec.settings;
    let pods = &settings.workload;
    let image = Some(pods.image.trim()).filter(|image| !image.is_empty()).unwrap_or(DEFAULT_IMAGE);
    let env = environment(agent, &entries, extra);
    let inputs = (image, token, &env, hostnames, workload.restarts);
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
    let mut spec = DeploymentSpec {
        selector: LabelSelector { match_labels: Some(selector(agent)), match_expressions: None },
        strategy: Some(DeploymentStrategy { type_: Some("RollingUpdate".into()), rolling_update: Some(new_pod_first) }),
        min_ready_seconds: Some(MIN_READY_SECONDS),
        progress_deadline_seconds: Some(PROGRESS_DEADLINE_SECONDS),
        // Each old ReplicaSet holds a copy of the whole route table.
        revision_history_limit: Some(2),
        template: PodTemplateSpec { metadata: Some(template_metadata), spec: Some(pod) },
        ..DeploymentSpec::default()
    };
    apply_pod_settings(&pods.pods(), &mut spec);
    let annotations = Some([(OWNER_TUNNEL_REF.into(), agent.tunnel().to_string())].into());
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
