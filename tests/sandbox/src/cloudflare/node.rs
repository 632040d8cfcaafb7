//! Stands in for a kubelet and for cloudflared, which cannot run without Cloudflare's edge. Linux only.
//!
//! A pod gets a loopback address of its own for the metrics server. A mounted Secret is never refreshed.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::http::StatusCode;
use axum::routing::get;
use axum::{Json, Router};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use k8s_openapi::api::core::v1::{Container, Pod, Secret};
use k8s_openapi::jiff::Timestamp;
use kube::api::Patch;
use kube::{Api, Client, ResourceExt};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::{Applied, Cloudflare, Shared};
use crate::kubelet::{env, follow_pods, probed_port};
use crate::{accept_all, lock, own_loopback};

const METRICS_PORT: u16 = 2000;
const RETRY: Duration = Duration::from_millis(200);

pub struct CloudflaredNode {
    node: Arc<Node>,
    _task: JoinSet<()>,
}

struct Node {
    client: Client,
    simulation: Shared,
    held: watch::Sender<bool>,
    /// By uid, each with its name.
    pods: Mutex<BTreeMap<String, (String, Run)>>,
}

/// The error is why a pod cannot start.
type Run = Result<Arc<Cloudflared>>;

struct Cloudflared {
    simulation: Shared,
    /// None if its token was refused.
    connector: Option<String>,
    /// Outlives the connection.
    applied: Mutex<Applied>,
}

impl CloudflaredNode {
    /// Runs the cloudflared pods that this API lists.
    pub fn start(pods: Api<Pod>, cloudflare: &Cloudflare) -> Self {
        let node = Arc::new(Node {
            client: pods.clone().into_client(),
            simulation: cloudflare.simulation.clone(),
            held: watch::Sender::new(false),
            pods: Mutex::default(),
        });
        Self { _task: JoinSet::from_iter([node.clone().follow_pods(pods)]), node }
    }

    /// The names of the pods that have started, sorted.
    pub fn pods(&self) -> Vec<String> {
        let pods = lock(&self.node.pods);
        let mut names: Vec<_> = pods.values().filter(|(_, run)| run.is_ok()).map(|(name, _)| name.clone()).collect();
        names.sort();
        names
    }

    /// While held, new pods do not start. Running ones go on.
    pub fn hold(&self, held: bool) {
        self.node.held.send_replace(held);
    }

    /// While frozen, a pod keeps the configuration that it has, or that it gets on starting.
    pub fn freeze(&self, frozen: bool) {
        let mut simulation = lock(&self.node.simulation);
        simulation.change(|state| state.are_pods_frozen = frozen);
        if !frozen {
            simulation.check_invariants("the pods caught up");
        }
    }

    pub(crate) fn report(&self) -> String {
        let pods = lock(&self.node.pods);
        let lines = pods.values().map(|(name, run)| match run.as_ref().map(|it| it.look()) {
            Ok((is_connected, it)) => format!("pod {name}: connected {is_connected}, version {}\n", it.version),
            Err(error) => format!("pod {name}: {error:#}\n"),
        });
        lines.collect()
    }
}

impl Node {
    async fn follow_pods(self: Arc<Self>, pods: Api<Pod>) {
        follow_pods(pods, |pod| self.clone().keep_running(pod), |uid| self.stop(uid)).await;
    }

    fn stop(&self, uid: &str) {
        let stopped = lock(&self.pods).remove(uid);
        if let Some(connector) = stopped.and_then(|(_, run)| run.ok()?.connector.clone()) {
            lock(&self.simulation).change(|state| state.disconnect(&connector));
        }
    }

    async fn keep_running(self: Arc<Self>, pod: Arc<Pod>) {
        let mut containers = pod.spec.iter().flat_map(|spec| &spec.containers);
        let Some(container) = containers.find(|container| container.name == "cloudflared") else { return };
        let _ = self.held.subscribe().wait_for(|held| !held).await;
        let record = |run| drop(lock(&self.pods).insert(pod.uid().unwrap_or_default(), (pod.name_any(), run)));
        let address = own_loopback();
        let (cloudflared, listener) = loop {
            match self.launch(&pod, container, address).await {
                Ok(launched) => break launched,
                Err(error) => record(Err(error)),
            }
            sleep(RETRY).await;
        };
        record(Ok(cloudflared.clone()));
        tokio::join!(serve_metrics(listener, cloudflared.clone()), self.report_readiness(&pod, address, &cloudflared));
    }

    async fn launch(
        &self,
        pod: &Pod,
        container: &Container,
        address: IpAddr,
    ) -> Result<(Arc<Cloudflared>, TcpListener)> {
        let variables = env::resolve(&self.client, pod, container).await?;
        check_command(container)?;
        let files = self.mount(pod, container).await?;
        let token_file = variables.get("TUNNEL_TOKEN_FILE").context("TUNNEL_TOKEN_FILE is not set")?;
        let token = std::str::from_utf8(files.get(token_file).with_context(|| format!("{token_file} is missing"))?)?;
        let listener = TcpListener::bind((address, METRICS_PORT)).await?;

        let mut simulation = lock(&self.simulation);
        let connector = simulation.change(|state| state.connect(token.trim(), Some(files.keys().cloned().collect())));
        simulation.check_invariants(&format!("pod {} started", pod.name_any()));
        let cloudflared = Cloudflared { simulation: self.simulation.clone(), connector, applied: Mutex::default() };
        Ok((Arc::new(cloudflared), listener))
    }

    /// The files of its Secret volumes, by path.
    async fn mount(&self, pod: &Pod, container: &Container) -> Result<BTreeMap<String, Vec<u8>>> {
        let secrets = Api::<Secret>::namespaced(self.client.clone(), &pod.namespace().unwrap_or_default());
        let volumes = pod.spec.as_ref().and_then(|spec| spec.volumes.as_deref()).unwrap_or_default();
        let mut files = BTreeMap::new();
        for mount in container.volume_mounts.as_deref().unwrap_or_default() {
            let volume = volumes.iter().find(|volume| volume.name == mount.name).context("no such volume")?;
            let Some(source) = &volume.secret else { continue };
            ensure!(source.items.is_none() && mount.sub_path.is_none(), "the stand-in mounts only whole Secrets");
            let data = secrets.get(source.secret_name.as_deref().unwrap_or_default()).await?.data.unwrap_or_default();
            files.extend(data.into_iter().map(|(key, bytes)| (format!("{}/{key}", mount.mount_path), bytes.0)));
        }
        Ok(files)
    }

    async fn report_readiness(&self, pod: &Pod, address: IpAddr, cloudflared: &Cloudflared) {
        let pods = Api::<Pod>::namespaced(self.client.clone(), &pod.namespace().unwrap_or_default());
        let mut changes = lock(&self.simulation).changes.subscribe();
        let mut reported = None;
        loop {
            let (is_ready, _) = cloudflared.look();
            if reported == Some(is_ready) {
                let _ = changes.changed().await;
                continue;
            }
            let patch = Patch::Merge(json!({"status": running_status(address, is_ready)}));
            match pods.patch_status(&pod.name_any(), &Default::default(), &patch).await {
                Ok(_) => reported = Some(is_ready),
                Err(_) => sleep(RETRY).await,
            }
        }
    }
}

impl Cloudflared {
    /// Whether it is connected, and what it has applied.
    fn look(&self) -> (bool, Applied) {
        let (mut simulation, mut applied) = (lock(&self.simulation), lock(&self.applied));
        let connector = self.connector.as_ref().and_then(|id| simulation.state.connector(id));
        if let Some(connector) = connector.as_ref().filter(|it| it.applied.version != applied.version) {
            *applied = connector.applied.clone();
        }
        (connector.is_some_and(|it| it.is_up), applied.clone())
    }
}

/// Fails unless the real cloudflared would run a tunnel and answer the container's probe.
fn check_command(container: &Container) -> Result<()> {
    let words = [&container.command, &container.args].into_iter().flatten().flatten();
    let words: Vec<_> = words.flat_map(|word| word.splitn(2, '=')).collect();
    let position = |wanted| words.iter().position(|word| *word == wanted);
    let order = ["tunnel", "--metrics", "run"].map(position);
    ensure!(order[0].is_some() && order.is_sorted(), "expected `tunnel --metrics ADDRESS run`, got {words:?}");
    let metrics = order[1].and_then(|at| words.get(at + 1)?.strip_suffix(&format!(":{METRICS_PORT}")));
    ensure!(matches!(metrics, Some("" | "0.0.0.0" | "[::]")), "--metrics must be port {METRICS_PORT} on every address");
    let probe = container.readiness_probe.as_ref().and_then(|it| it.http_get.as_ref()).context("no HTTP probe")?;
    let is_served =
        probe.path.as_deref() == Some("/ready") && probed_port(container, probe) == Some(METRICS_PORT.into());
    ensure!(is_served, "the probe must get /ready on port {METRICS_PORT}");
    Ok(())
}

fn running_status(address: IpAddr, is_ready: bool) -> Value {
    // Backdated, so that no test sits out `minReadySeconds`.
    let since = (Timestamp::now() - Duration::from_secs(60)).to_string();
    let ready =
        json!({"type": "Ready", "status": if is_ready { "True" } else { "False" }, "lastTransitionTime": since});
    json!({"phase": "Running", "podIP": address, "podIPs": [{"ip": address}], "conditions": [ready]})
}

async fn serve_metrics(listener: TcpListener, cloudflared: Arc<Cloudflared>) {
    type Own = axum::extract::State<Arc<Cloudflared>>;
    let ready = async |own: Own| {
        let (status, count) = if own.look().0 { (StatusCode::OK, 4) } else { (StatusCode::SERVICE_UNAVAILABLE, 0) };
        let id = own.connector.as_deref().unwrap_or("00000000-0000-0000-0000-000000000000");
        (status, json!({"status": status.as_u16(), "readyConnections": count, "connectorId": id}).to_string())
    };
    let config = async |own: Own| {
        let (_, Applied { version, config }) = own.look();
        let fallback = || json!({"ingress": [{"service": "http_status:503"}]});
        Json(json!({"version": version, "config": if config.is_null() { fallback() } else { config }}))
    };
    let router = Router::new().route("/ready", get(ready)).route("/config", get(config)).with_state(cloudflared);
    accept_all(listener, move |stream| {
        let service = TowerToHyperService::new(router.clone());
        async { Ok(hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service).await?) }
    })
    .await;
}
