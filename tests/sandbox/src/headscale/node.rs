//! Stands in for a kubelet: runs each tailscale pod's own command and probe, with its account's token.
//!
//! All pods share the test's network. A mounted Secret is refreshed only when the container starts and when the pod's
//! annotations change, where a kubelet would also do it every minute or so.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};
use k8s_openapi::api::authentication::v1::TokenRequest;
use k8s_openapi::api::core::v1::{Container as ContainerSpec, Pod, ServiceAccount};
use kube::config::Kubeconfig;
use kube::{Api, Client, ResourceExt};
use serde_json::json;
use tokio::net::UdpSocket;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::Headscale;
use super::container::Container;
use crate::kubelet::{dns, env, follow_pods, mounted_secret, ready_condition, report};
use crate::{Sandbox, lock, own_loopback};

const PERIOD: Duration = Duration::from_millis(300);
const PROBE_PATIENCE: Duration = Duration::from_secs(5);
/// A ready pod is probed in every so many periods.
const PROBE_STEP: usize = 10;
const ACCOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

pub struct TailscaleNode {
    host: Arc<Host>,
    _tasks: JoinSet<()>,
}

struct Host {
    client: Client,
    api_server: reqwest::Url,
    api_server_ca: Vec<u8>,
    name_server: IpAddr,
    server_has_tls: bool,
    frozen: watch::Sender<bool>,
    /// By uid: the pod's name, how often it has started, and its container.
    pods: Mutex<BTreeMap<String, (String, usize, Container)>>,
}

impl TailscaleNode {
    /// Runs the tailscale pods that this API lists.
    pub async fn start(pods: Api<Pod>, sandbox: &Sandbox, server: &Headscale) -> Result<Self> {
        let cluster = Kubeconfig::read_from(sandbox.kubeconfig())?.clusters.remove(0).cluster.context("no cluster")?;
        let host = Arc::new(Host {
            client: sandbox.client(),
            api_server: cluster.server.context("no API server")?.parse()?,
            api_server_ca: std::fs::read(cluster.certificate_authority.context("no CA")?)?,
            name_server: own_loopback(),
            server_has_tls: !server.ca.is_empty(),
            frozen: watch::Sender::new(false),
            pods: Mutex::default(),
        });
        let (mut tasks, origins, follower) = (JoinSet::new(), sandbox.origins.clone(), host.clone());
        let socket = UdpSocket::bind((host.name_server, 53)).await?;
        tasks.spawn(dns::serve(socket, move |name: String| std::future::ready(origins.address_of(&name))));
        tasks.spawn(async move {
            let forget = |uid: &str| drop(lock(&follower.pods).remove(uid));
            follow_pods(pods, |pod| follower.clone().keep_running(pod), forget).await;
        });
        Ok(Self { host, _tasks: tasks })
    }

    /// The name of each pod, with how often its container has started.
    pub fn pods(&self) -> Vec<(String, usize)> {
        lock(&self.host.pods).values().map(|(name, starts, _)| (name.clone(), *starts)).collect()
    }

    /// They are started again.
    pub fn kill_containers(&self) {
        lock(&self.host.pods).values_mut().for_each(|(.., container)| container.kill());
    }

    /// While frozen, no container starts and no mounted file changes. Running ones go on.
    pub fn freeze(&self, is_frozen: bool) {
        self.host.frozen.send_replace(is_frozen);
    }

    pub fn logs(&self) -> String {
        lock(&self.host.pods)
            .values()
            .map(|(name, _, container)| format!("pod {name}:\n{}\n", container.log()))
            .collect()
    }
}

impl Host {
    async fn keep_running(self: Arc<Self>, pod: Arc<Pod>) {
        let spec = pod.spec.iter().flat_map(|spec| &spec.containers).find(|it| it.name == "tailscale");
        while let Some(spec) = spec
            && self.run(&pod, spec).await.is_err()
        {
            sleep(PERIOD).await;
        }
    }

    async fn run(&self, pod: &Pod, spec: &ContainerSpec) -> Result<()> {
        let (uid, pods) = (pod.uid().unwrap_or_default(), Api::<Pod>::namespaced(self.client.clone(), &namespace(pod)));
        let container = self.create(pod, spec).await?;
        lock(&self.pods).insert(uid.clone(), (pod.name_any(), 0, container));
        report(&self.client, pod, json!({"phase": "Running"})).await?;
        let probe =
            spec.readiness_probe.as_ref().and_then(|it| it.exec.as_ref()?.command.as_ref()).context("no probe")?;
        let (mut mounted_for, mut was_ready) = (None, None);
        for period in 0.. {
            self.frozen.subscribe().wait_for(|is_frozen| !is_frozen).await?;
            let annotations = Some(pods.get_metadata(&pod.name_any()).await?.metadata.annotations);
            let is_running = self.with(&uid, |_, container| Ok(container.is_running()))?;
            if !is_running || annotations != mounted_for {
                let files = mounted_secret(&self.client, pod, spec).await?;
                self.with(&uid, |_, container| {
                    files.iter().try_for_each(|(path, bytes)| container.write(path, bytes))
                })?;
                mounted_for = annotations;
            }
            if !is_running {
                self.with(&uid, |starts, container| {
                    *starts += 1;
                    container.start(spec.command.as_deref().context("no command")?)
                })?;
            }
            if was_ready != Some(true) || !is_running || period % PROBE_STEP == 0 {
                let mut probing = self.with(&uid, |_, container| container.exec(probe).context("it was killed"));
                let probed = async { probing.as_mut().ok()?.output().await.ok() };
                let is_ready = is_running
                    && timeout(PROBE_PATIENCE, probed).await.is_ok_and(|it| it.is_some_and(|it| it.status.success()));
                if was_ready != Some(is_ready) && report(&self.client, pod, ready_condition(is_ready)).await.is_ok() {
                    was_ready = Some(is_ready);
                }
            }
            sleep(PERIOD).await;
        }
        Ok(())
    }

    async fn create(&self, pod: &Pod, spec: &ContainerSpec) -> Result<Container> {
        let mut container = Container::new(self.name_server, self.server_has_tls)?;
        container.variables.extend(env::resolve(&self.client, pod, spec).await?);
        let api_server = [
            ("KUBERNETES_SERVICE_HOST", self.api_server.host_str().unwrap_or_default().to_owned()),
            ("KUBERNETES_SERVICE_PORT_HTTPS", self.api_server.port().unwrap_or_default().to_string()),
            ("TS_KUBERNETES_READ_API_SERVER_ADDRESS_FROM_ENV", "true".into()),
        ];
        container.variables.extend(api_server.map(|(name, value)| (name.into(), value)));
        let with_token = pod.spec.as_ref().filter(|spec| spec.automount_service_account_token != Some(false));
        let account = with_token.and_then(|spec| spec.service_account_name.as_ref()).context("no account")?;
        let accounts = Api::<ServiceAccount>::namespaced(self.client.clone(), &namespace(pod));
        let granted = accounts.create_token_request(account, &Default::default(), &TokenRequest::default()).await?;
        container.write(&format!("{ACCOUNT}/token"), granted.status.context("no token")?.token.as_bytes())?;
        container.write(&format!("{ACCOUNT}/namespace"), namespace(pod).as_bytes())?;
        container.write(&format!("{ACCOUNT}/ca.crt"), &self.api_server_ca)?;
        Ok(container)
    }

    fn with<T>(&self, uid: &str, act: impl FnOnce(&mut usize, &mut Container) -> Result<T>) -> Result<T> {
        let mut pods = lock(&self.pods);
        let (_, starts, container) = pods.get_mut(uid).context("the pod has gone")?;
        act(starts, container)
    }
}

fn namespace(pod: &Pod) -> String {
    pod.namespace().unwrap_or_default()
}
