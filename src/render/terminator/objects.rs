//! The objects that run a terminator. All belong to the source, and go with it.

use k8s_openapi::{
    api::{
        apps::v1::Deployment,
        core::v1::{
            Container, ContainerPort, EnvVar, KeyToPath, Lifecycle, LifecycleHandler, PodSpec, Probe,
            ResourceRequirements, Secret, SecretVolumeSource, Service, ServicePort, ServiceSpec, SleepAction,
            TCPSocketAction, Volume, VolumeMount,
        },
    },
    apimachinery::pkg::{api::resource::Quantity, util::intstr::IntOrString},
};
use kube::api::ObjectMeta;

use super::{
    Sites,
    certificate::{Certificate, CertificateSpec, IssuerRef},
    config::{CERTIFICATE_FOLDER, HTTP_PORT, HTTPS_PORT, config},
};
use crate::{
    api::{Kind, Meta, PodSettings, names},
    model::naming::sha256_hex,
    render::{Files, Owner, Program, restricted_container},
    source::{TERMINATOR_HTTP_PORT, TERMINATOR_HTTPS_PORT, terminator_id},
};

pub static CADDY: Program =
    Program { name: "towonel-tls", image: "docker.io/library/caddy:2.11.2-alpine", folder: "/tls" };

const CONFIG_FILE: &str = "caddy.json";
/// Caddy insists on a place for its state, although it keeps none.
const STATE_FOLDER: &str = "/data";
/// Until every node has stopped sending connections to a pod that is going.
const LINGER_SECONDS: i64 = 5;
/// Each one's name, its number on the Service, and its number on the pod.
const PORTS: [(&str, u16, u16); 2] =
    [("https", TERMINATOR_HTTPS_PORT, HTTPS_PORT), ("http", TERMINATOR_HTTP_PORT, HTTP_PORT)];

pub struct Objects {
    pub config: Secret,
    pub deployment: Deployment,
}

pub fn owner(source: &Meta) -> Owner<'_> {
    Owner { kind: Kind::Service, meta: source, program: &CADDY, workload: terminator_id(&source.id).name.to_string() }
}

pub fn pod_settings(image: &str) -> PodSettings {
    let amounts = |pairs: &[(&str, &str)]| {
        Some(pairs.iter().map(|(name, it)| (name.to_string(), Quantity(it.to_string()))).collect())
    };
    let resources = ResourceRequirements {
        requests: amounts(&[("cpu", "10m"), ("memory", "32Mi")]),
        limits: amounts(&[("memory", "256Mi")]),
        claims: None,
    };
    let mut security = restricted_container();
    // The stock image's binary has this as a file capability, and cannot be started without it.
    security.capabilities.get_or_insert_default().add = Some(vec!["NET_BIND_SERVICE".into()]);
    PodSettings { image: image.into(), resources, security_context: Some(security), ..PodSettings::default() }
}

/// Caddy reads its files once, so the pods are replaced when the configuration or `chain`, the certificate, changes.
pub fn objects(owner: &Owner, sites: &Sites, pods: &PodSettings, chain: &str) -> Objects {
    let config = config(sites);
    let annotations = [(names::CONFIG_HASH.into(), sha256_hex(&[&config, chain].concat()))].into();
    let marks = ObjectMeta { annotations: Some(annotations), ..ObjectMeta::default() };
    // Nothing else of the user's Secret enters the pod.
    let items = ["tls.crt", "tls.key"].map(|key| KeyToPath { key: key.into(), path: key.into(), mode: None });
    let secret =
        SecretVolumeSource { secret_name: Some(sites.secret.clone()), items: Some(items.into()), ..Default::default() };
    let volumes = vec![
        Volume { name: "certificate".into(), secret: Some(secret), ..Volume::default() },
        Volume { name: "state".into(), empty_dir: Some(Default::default()), ..Volume::default() },
    ];
    Objects {
        deployment: owner.deployment(
            pods,
            container(),
            PodSpec { volumes: Some(volumes), ..PodSpec::default() },
            marks,
        ),
        config: owner.secret(&owner.workload, Files([(CONFIG_FILE.into(), config)].into())),
    }
}

fn container() -> Container {
    let mount = |name: &str, mount_path| VolumeMount { name: name.into(), mount_path, ..VolumeMount::default() };
    let state = |name: &str| EnvVar { name: name.into(), value: Some(STATE_FOLDER.into()), value_from: None };
    let port = |(name, _, number): (&str, u16, u16)| ContainerPort {
        name: Some(name.into()),
        container_port: number.into(),
        ..Default::default()
    };
    let listening = TCPSocketAction { port: IntOrString::Int(HTTPS_PORT.into()), host: None };
    let linger = LifecycleHandler { sleep: Some(SleepAction { seconds: LINGER_SECONDS }), ..Default::default() };
    Container {
        command: Some(vec!["caddy".into(), "run".into(), format!("--config=secret/{CONFIG_FILE}")]),
        env: Some(["XDG_DATA_HOME", "XDG_CONFIG_HOME"].map(state).into()),
        ports: Some(PORTS.map(port).into()),
        readiness_probe: Some(Probe { tcp_socket: Some(listening), period_seconds: Some(3), ..Probe::default() }),
        lifecycle: Some(Lifecycle { pre_stop: Some(linger), ..Lifecycle::default() }),
        volume_mounts: Some(vec![
            mount("certificate", format!("{}/{CERTIFICATE_FOLDER}", CADDY.folder)),
            mount("state", STATE_FOLDER.into()),
        ]),
        ..Container::default()
    }
}

/// `state` is how the terminator stands, which the plan reads back.
pub fn service(owner: &Owner, state: &str) -> Service {
    let port = |(name, port, target): (&str, u16, u16)| ServicePort {
        name: Some(name.into()),
        port: port.into(),
        protocol: Some("TCP".into()),
        target_port: Some(IntOrString::Int(target.into())),
        ..ServicePort::default()
    };
    let spec =
        ServiceSpec { selector: Some(owner.selector()), ports: Some(PORTS.map(port).into()), ..ServiceSpec::default() };
    let annotations = Some([(names::TERMINATOR_STATE.into(), state.into())].into());
    Service { metadata: ObjectMeta { annotations, ..owner.metadata(&owner.workload) }, spec: Some(spec), status: None }
}

/// Nothing when the user fills the Secret.
pub fn certificate(owner: &Owner, sites: &Sites) -> Option<Certificate> {
    let (kind, name) = sites.issuer.split_once('/')?;
    let spec = CertificateSpec {
        secret_name: sites.secret.clone(),
        dns_names: sites.by_hostname.keys().map(ToString::to_string).collect(),
        issuer_ref: IssuerRef { group: "cert-manager.io".into(), kind: kind.into(), name: name.into() },
    };
    Some(Certificate { metadata: owner.metadata(&owner.workload), spec })
}
