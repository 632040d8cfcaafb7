//! The Deployment of a tunnel's cloudflared pods. Nothing in it depends on the routes.

use k8s_openapi::{
    api::{
        apps::v1::Deployment,
        core::v1::{Container, ContainerPort, EnvVar, HTTPGetAction, PodSpec, Probe},
    },
    apimachinery::pkg::util::intstr::IntOrString,
};
use kube::api::ObjectMeta;

use crate::{
    api::{LogLevel, TunnelId, names},
    backend::cloudflare::api::{CA, CloudflareTunnelSpec, TOKEN},
    model::naming::short_hash,
    render::{Files, Owner, Program, pods_of},
};

pub static CLOUDFLARED: Program =
    Program { name: "cloudflared", image: "docker.io/cloudflare/cloudflared:2026.8.2", folder: "/cloudflared" };
pub const METRICS_PORT: u16 = 2000;
pub(super) const CA_FILE: &str = "/cloudflared/secret/ca.crt";
const TOKEN_FILE: &str = "/cloudflared/secret/token";

/// On SIGTERM cloudflared takes no new request, and waits so long for those that are under way.
const DRAIN_SECONDS: i64 = 30;
const EXIT_SECONDS: i64 = 10;

/// `files` are the entries of its Secret.
pub fn connector_deployment(
    owner: &Owner,
    tunnel: &TunnelId,
    spec: &CloudflareTunnelSpec,
    files: &Files,
) -> Deployment {
    let log_level = match spec.connector.log_level {
        LogLevel::Warn => "warn",
        LogLevel::Error => "error",
        LogLevel::Info => "info",
        LogLevel::Debug => "debug",
    };
    let variables = [
        ("TUNNEL_TOKEN_FILE", TOKEN_FILE.into()),
        ("TUNNEL_TRANSPORT_PROTOCOL", spec.protocol.as_str().into()),
        ("TUNNEL_LOGLEVEL", log_level.into()),
        ("TUNNEL_GRACE_PERIOD", format!("{DRAIN_SECONDS}s")),
    ];
    let ready = HTTPGetAction {
        path: Some("/ready".into()),
        port: IntOrString::Int(METRICS_PORT.into()),
        ..HTTPGetAction::default()
    };
    // It has no liveness probe: it reconnects by itself, and a restart would not bring Cloudflare back.
    let container = Container {
        args: Some(
            ["tunnel", "--no-autoupdate", "--metrics", &format!(":{METRICS_PORT}"), "run"].map(String::from).into(),
        ),
        env: Some(
            variables.map(|(name, value)| EnvVar { name: name.into(), value: Some(value), value_from: None }).into(),
        ),
        ports: Some(vec![ContainerPort {
            name: Some("metrics".into()),
            container_port: METRICS_PORT.into(),
            ..ContainerPort::default()
        }]),
        readiness_probe: Some(Probe { http_get: Some(ready), period_seconds: Some(3), ..Probe::default() }),
        ..Container::default()
    };
    let pod = PodSpec { termination_grace_period_seconds: Some(DRAIN_SECONDS + EXIT_SECONDS), ..PodSpec::default() };
    // cloudflared watches neither file.
    let hash = short_hash(&[files.get(TOKEN), files.get(CA)].join(" "), 16);
    let marks = ObjectMeta {
        labels: Some(pods_of(tunnel)),
        annotations: Some([(names::CONFIG_HASH.into(), hash)].into()),
        ..ObjectMeta::default()
    };
    owner.deployment(&spec.connector, container, pod, marks)
}
