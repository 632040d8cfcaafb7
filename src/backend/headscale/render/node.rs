//! The node's pod. tailscale passes any port that it does not forward to 127.0.0.1, so nothing in the pod may listen.

use k8s_openapi::api::{
    apps::v1::{Deployment, DeploymentStrategy},
    core::v1::{
        Container, EmptyDirVolumeSource, EnvVar, ExecAction, Pod, PodSpec, Probe, ServiceAccount, Volume, VolumeMount,
    },
    rbac::v1::{PolicyRule, Role, RoleBinding, RoleRef, Subject},
};
use kube::api::ObjectMeta;
use url::Url;

use crate::{
    api::{LogLevel, PodSettings, TunnelId, names},
    backend::headscale::api::{AUTH_KEY, CA, HEADSCALE, HeadscaleTunnelSpec, state_name},
    model::naming::sha256_hex,
    render::{Files, Owner, Program, pods_of},
};

pub static TAILSCALE: Program =
    Program { name: "tailscale", image: "ghcr.io/tailscale/tailscale:v1.102.3", folder: "/run/tailnet" };
pub const ROUTES_FILE: &str = "serve.json";
const SCRATCH: &str = "/tmp";
const SOCKET: &str = "/tmp/tailscaled.sock";

/// A new pod starts when the key or the CA in `files` changes. Nothing in it depends on the routes.
pub fn deployment(owner: &Owner, spec: &HeadscaleTunnelSpec, url: &Url, files: &Files) -> (Deployment, PodSettings) {
    // With a count of our own, no autoscaler adds a second pod.
    let pods = PodSettings { replicas: spec.connector.replicas.or(Some(1)), ..spec.connector.clone() };
    let status = ["tailscale", &format!("--socket={SOCKET}"), "status", "--peers=false"].map(String::from);
    let probe = Probe {
        exec: Some(ExecAction { command: Some(status.into()) }),
        period_seconds: Some(5),
        timeout_seconds: Some(5),
        ..Probe::default()
    };
    let container = Container {
        command: Some(vec!["containerboot".into()]),
        env: Some(environment(&owner.meta.id.name, spec, url)),
        readiness_probe: Some(probe),
        volume_mounts: Some(vec![VolumeMount { name: "tmp".into(), mount_path: SCRATCH.into(), ..Default::default() }]),
        ..Container::default()
    };
    let scratch = Volume { name: "tmp".into(), empty_dir: Some(EmptyDirVolumeSource::default()), ..Volume::default() };
    let pod = PodSpec {
        service_account_name: Some(owner.workload.clone()),
        volumes: Some(vec![scratch]),
        ..PodSpec::default()
    };
    // A mesh's proxy has an admin port on 127.0.0.1.
    let mut labels = pods_of(&TunnelId::new(HEADSCALE, &owner.meta.id));
    labels.insert("sidecar.istio.io/inject".into(), "false".into());
    let annotations = [
        ("linkerd.io/inject".into(), "disabled".into()),
        (names::CONFIG_HASH.into(), sha256_hex(&[files.get(AUTH_KEY), files.get(CA)].join("\n"))),
    ];
    let marks = ObjectMeta { labels: Some(labels), annotations: Some(annotations.into()), ..ObjectMeta::default() };
    let mut deployment = owner.deployment(&pods, container, pod, marks);
    let spec = deployment.spec.get_or_insert_default();
    spec.strategy = Some(DeploymentStrategy { type_: Some("Recreate".into()), rolling_update: None });
    spec.template.spec.get_or_insert_default().automount_service_account_token = Some(true);
    (deployment, pods)
}

fn environment(tunnel: &str, spec: &HeadscaleTunnelSpec, url: &Url) -> Vec<EnvVar> {
    let file = |name: &str| format!("{}/secret/{name}", TAILSCALE.folder);
    let always = [
        ("TS_USERSPACE", "true".into()),
        ("TS_NO_LOGS_NO_SUPPORT", "true".into()),
        ("TS_DISABLE_TAILDROP", "true".into()),
        ("TS_KUBE_SECRET", state_name(tunnel)),
        ("TS_SOCKET", SOCKET.into()),
        ("TS_LOGS_DIR", SCRATCH.into()),
        ("TS_AUTH_ONCE", "true".into()),
        ("TS_AUTHKEY", format!("file:{}", file(AUTH_KEY))),
        ("TS_EXTRA_ARGS", format!("--login-server={} --reset", url.as_str().trim_end_matches('/'))),
        ("TS_HOSTNAME", spec.node_name(tunnel)),
        ("TS_SERVE_CONFIG", file(ROUTES_FILE)),
    ];
    let ca = spec.ca_secret_ref.as_ref().map(|_| ("SSL_CERT_FILE", file(CA)));
    let debug =
        (spec.connector.log_level == LogLevel::Debug).then(|| ("TS_TAILSCALED_EXTRA_ARGS", "--verbose=1".into()));
    let all = always.into_iter().chain(ca).chain(debug);
    all.map(|(name, value)| EnvVar { name: name.into(), value: Some(value), value_from: None }).collect()
}

/// It may read and write its own state, and nothing else.
pub fn account(owner: &Owner) -> (ServiceAccount, Role, RoleBinding) {
    let (name, metadata) = (&owner.workload, || owner.metadata(&owner.workload));
    let rule = PolicyRule {
        api_groups: Some(vec![String::new()]),
        resources: Some(vec!["secrets".into()]),
        resource_names: Some(vec![state_name(&owner.meta.id.name)]),
        verbs: ["get", "update", "patch"].map(String::from).into(),
        non_resource_urls: None,
    };
    let namespace = Some(owner.meta.id.namespace.to_string());
    let subject = Subject { kind: "ServiceAccount".into(), name: name.clone(), namespace, api_group: None };
    let role_ref = RoleRef { api_group: "rbac.authorization.k8s.io".into(), kind: "Role".into(), name: name.clone() };
    (
        ServiceAccount { metadata: metadata(), ..ServiceAccount::default() },
        Role { metadata: metadata(), rules: Some(vec![rule]) },
        RoleBinding { metadata: metadata(), role_ref, subjects: Some(vec![subject]) },
    )
}

/// The containers that something has put beside the node, and that run for as long as it does.
pub fn foreign_containers(pod: &Pod) -> impl Iterator<Item = &str> {
    let sidecars = pod.spec.iter().flat_map(|spec| spec.init_containers.iter().flatten());
    let sidecars = sidecars.filter(|it| it.restart_policy.as_deref() == Some("Always"));
    let all = pod.spec.iter().flat_map(|spec| &spec.containers).chain(sidecars);
    all.map(|it| it.name.as_str()).filter(|name| *name != TAILSCALE.name)
}
