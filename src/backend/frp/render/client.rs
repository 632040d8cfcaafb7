//! frpc's whole configuration, and the pods that run it.

use std::collections::BTreeMap;

use k8s_openapi::{
    api::{
        apps::v1::{Deployment, DeploymentStrategy, RollingUpdateDeployment},
        core::v1::{
            Container, ContainerPort, EmptyDirVolumeSource, EnvVar, EnvVarSource, ExecAction, ObjectFieldSelector,
            PodSpec, Probe, Volume, VolumeMount,
        },
    },
    apimachinery::pkg::util::intstr::IntOrString,
};
use kube::api::ObjectMeta;
use serde::{Deserialize, Serialize};

use super::{
    login::{Login, Settings},
    proxies::Proxy,
    text::{FromPod, to_text},
    workload::FOLDER,
};
use crate::{
    api::{PodSettings, names},
    model::naming::{sha256_hex, short_hash},
    render::{Files, Owner},
};

pub const ADMIN_PORT: u16 = 7400;
pub const ADMIN_USER: &str = "towonel-operator";
/// The proxy that runs for as long as a pod is logged in.
pub const READY: &str = "ready";
/// The proxy by whose origin a pod tells which configuration it runs. Its file cannot: a reload may be lost.
pub const VERSION: &str = "version";
/// On a pod: the server that it was started for.
pub const SERVER_OF_POD: &str = "towonel.io/frp-server";

/// A push overwrites the file, so it is a copy. One from before a restart is newer than the mounted Secret.
const START: &str =
    "frpc verify -c run/frpc.json >/dev/null 2>&1 || cat secret/frpc.json >run/frpc.json; exec frpc -c run/frpc.json";
/// `/healthz` is 200 and `frpc status` exits with 0 whether or not it is logged in.
const PROBE: &str = r#"frpc status -c secret/admin.json | grep -q "^${POD_NAME}_ready  *running""#;

pub struct ClientConfig {
    pub text: String,
    /// What the status of a pod that runs it shows as the origin of [`VERSION`].
    pub version: String,
    admin: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Whole<'a, V> {
    #[serde(flatten)]
    login: Option<&'a Settings>,
    web_server: WebServer<'a>,
    proxies: &'a [&'a Proxy],
    visitors: &'a [V],
}

#[derive(Serialize)]
struct WebServer<'a> {
    addr: FromPod<'a>,
    port: u16,
    user: &'a str,
    password: &'a str,
}

#[derive(Default, Deserialize)]
struct Stored {
    proxies: Vec<StoredProxy>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StoredProxy {
    name: String,
    secret_key: Option<String>,
}

impl ClientConfig {
    pub fn new<'a>(login: &Login, proxies: impl IntoIterator<Item = &'a Proxy>) -> ClientConfig {
        ClientConfig::with_visitors::<()>(login, proxies, &[])
    }

    pub(super) fn with_visitors<'a, V: Serialize>(
        login: &Login,
        proxies: impl IntoIterator<Item = &'a Proxy>,
        visitors: &[V],
    ) -> ClientConfig {
        let whole = |settings, proxies: &[&Proxy], visitors: &[V]| {
            let addr = FromPod { variable: "POD_IP", then: "" };
            let web_server = WebServer { addr, port: ADMIN_PORT, user: ADMIN_USER, password: login.password() };
            to_text(&Whole { login: settings, web_server, proxies, visitors })
        };
        let mut proxies: Vec<&Proxy> = proxies.into_iter().collect();
        // With the password in it, the hash tells nothing of the keys.
        let hash = short_hash(&whole(None, &proxies, visitors), 32);
        let markers = [Proxy::marker(VERSION, &hash, login), Proxy::marker(READY, READY, login)];
        proxies.extend(&markers);
        let text = whole(Some(&login.settings), &proxies, visitors);
        ClientConfig { text, version: format!("{hash}.invalid:1"), admin: whole(None, &[], &[]) }
    }

    /// The key of each private route in the pods' Secret, by name.
    pub fn stored_keys(files: &Files) -> BTreeMap<String, String> {
        let stored: Stored = serde_json::from_str(files.get("frpc.json")).unwrap_or_default();
        stored.proxies.into_iter().filter_map(|proxy| Some((proxy.name, proxy.secret_key?))).collect()
    }

    /// The whole of the pods' Secret.
    pub fn files(&self, login: &Login) -> Files {
        let mut files = login.files();
        files.set("frpc.json", &self.text);
        // The probe's own, which stays small however many routes there are.
        files.set("admin.json", &self.admin);
        files
    }
}

/// New pods start when the login or `fixed` changes. Nothing in it depends on a tunnel's routes.
pub fn client_deployment(
    owner: &Owner,
    pods: &PodSettings,
    login: &Login,
    labels: BTreeMap<String, String>,
    fixed: &str,
) -> Deployment {
    let shell = |script: &str| Some(["sh", "-c", script].map(String::from).into());
    let from_pod = |name: &str, path: &str| {
        let field_ref = Some(ObjectFieldSelector { field_path: path.into(), api_version: None });
        EnvVar {
            name: name.into(),
            value: None,
            value_from: Some(EnvVarSource { field_ref, ..EnvVarSource::default() }),
        }
    };
    let probe = Probe {
        exec: Some(ExecAction { command: shell(PROBE) }),
        period_seconds: Some(3),
        timeout_seconds: Some(5),
        failure_threshold: Some(2),
        ..Probe::default()
    };
    let container = Container {
        command: shell(START),
        env: Some(vec![from_pod("POD_NAME", "metadata.name"), from_pod("POD_IP", "status.podIP")]),
        ports: Some(vec![ContainerPort {
            name: Some("admin".into()),
            container_port: ADMIN_PORT.into(),
            ..ContainerPort::default()
        }]),
        readiness_probe: Some(probe),
        volume_mounts: Some(vec![VolumeMount {
            name: "run".into(),
            mount_path: format!("{FOLDER}/run"),
            ..VolumeMount::default()
        }]),
        ..Container::default()
    };
    let in_memory = EmptyDirVolumeSource { medium: Some("Memory".into()), size_limit: None };
    let run = Volume { name: "run".into(), empty_dir: Some(in_memory), ..Volume::default() };
    let pod = PodSpec { volumes: Some(vec![run]), ..PodSpec::default() };
    let hash = sha256_hex(&to_text(&(login.files().0, fixed)));
    let annotations = [(names::CONFIG_HASH.into(), hash), (SERVER_OF_POD.into(), login.endpoint.clone())].into();
    let marks = ObjectMeta { labels: Some(labels), annotations: Some(annotations), ..ObjectMeta::default() };
    let mut deployment = owner.deployment(pods, container, pod, marks);
    let new_pod_first =
        RollingUpdateDeployment { max_surge: Some(IntOrString::Int(1)), max_unavailable: Some(IntOrString::Int(0)) };
    let strategy = &mut deployment.spec.get_or_insert_default().strategy;
    strategy
        .get_or_insert(DeploymentStrategy { type_: Some("RollingUpdate".into()), rolling_update: Some(new_pod_first) });
    deployment
}
