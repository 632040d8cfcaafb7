//! Stands in for a kubelet: runs a simulated agent for each agent pod, and reports its readiness.
//!
//! The real Deployment and ReplicaSet controllers make the pods, so rollouts and their status are real.

pub(crate) mod dns;
pub(crate) mod env;
mod pods;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Result, ensure};
use k8s_openapi::api::core::v1::{Container, HTTPGetAction, Pod};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use k8s_openapi::jiff::Timestamp;
use kube::api::Patch;
use kube::{Api, Client, ResourceExt};
use serde_json::json;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::sleep;

pub(crate) use self::pods::{follow_pods, mounted_secret, ready_condition, report};
use crate::towonel::{Agent, AgentConfig, Env};
use crate::{Network, lock};

/// What Linux allows for `NAME=value` and its closing zero.
const LONGEST_VARIABLE: usize = 131_072;
const RETRY: Duration = Duration::from_millis(200);

#[derive(Clone, Debug)]
pub struct AgentPod {
    pub namespace: String,
    pub name: String,
    /// As the agent sees it, token included.
    pub env: Env,
    /// `Ok` when the pod is ready, else why not.
    pub state: Result<(), String>,
}

pub struct Kubelet {
    node: Arc<Node>,
    _task: JoinSet<()>,
}

/// For pods that start from now on.
#[derive(Clone, Copy, Default)]
pub struct NodeSettings {
    pub start_delay: Duration,
    /// Pods have IPv6 addresses, so probes come over IPv6.
    pub ipv6: bool,
}

struct Node {
    client: Client,
    network: Network,
    held: watch::Sender<bool>,
    settings: Mutex<NodeSettings>,
    /// By uid.
    pods: Mutex<BTreeMap<String, AgentPod>>,
    crashes: Mutex<Vec<String>>,
}

impl Kubelet {
    /// Runs the pods that this API lists.
    pub fn start(pods: Api<Pod>, network: Network) -> Self {
        let node = Arc::new(Node {
            client: pods.clone().into_client(),
            network,
            held: watch::Sender::new(false),
            settings: Mutex::default(),
            pods: Mutex::default(),
            crashes: Mutex::default(),
        });
        let mut task = JoinSet::new();
        task.spawn(node.clone().follow_pods(pods));
        Self { node, _task: task }
    }

    pub fn pods(&self) -> Vec<AgentPod> {
        lock(&self.node.pods).values().cloned().collect()
    }

    /// Why agents have exited, which a sound configuration never makes them do.
    pub fn crashes(&self) -> Vec<String> {
        lock(&self.node.crashes).clone()
    }

    pub fn configure(&self, change: impl FnOnce(&mut NodeSettings)) {
        change(&mut lock(&self.node.settings));
    }

    /// While held, new pods do not start, as during a slow image pull. Running ones go on.
    pub fn hold(&self, held: bool) {
        self.node.held.send_replace(held);
    }
}

fn agent_container(pod: &Pod) -> Option<&Container> {
    let has_token = |container: &&Container| container.env.iter().flatten().any(|it| it.name == "TOWONEL_INVITE_TOKEN");
    pod.spec.as_ref()?.containers.iter().find(has_token)
}

impl Node {
    async fn follow_pods(self: Arc<Self>, pods: Api<Pod>) {
        follow_pods(pods, |pod| self.clone().run(pod), |uid| drop(lock(&self.pods).remove(uid))).await;
    }

    async fn run(self: Arc<Self>, pod: Arc<Pod>) {
        let Some(container) = agent_container(&pod) else {
            return;
        };
        self.record(&pod, &Env::new(), Err("not started".into()));
        let _ = self.held.subscribe().wait_for(|held| !held).await;
        let settings = *lock(&self.settings);
        sleep(settings.start_delay).await;
        let env = loop {
            match env::resolve(&self.client, &pod, container).await {
                Ok(env) => break env,
                Err(error) => self.record(&pod, &Env::new(), Err(format!("{error:#}"))),
            }
            sleep(RETRY).await;
        };
        let config = match launch(&env) {
            Ok(config) => config,
            Err(error) => {
                lock(&self.crashes).push(format!("{}: {error:#}", pod.name_any()));
                return self.record(&pod, &env, Err(format!("crashed: {error:#}")));
            }
        };
        let health = config.health_address;
        let mut agent = Agent::start(config, Some(self.network.seen_from(&pod.namespace().unwrap_or_default())));
        let mut reported = false;
        loop {
            let state = probe(container, health, settings.ipv6, agent.readiness.borrow_and_update().clone());
            let ready = state.is_ok();
            self.record(&pod, &env, state);
            while ready != reported && self.report(&pod, ready).await.is_err() {
                sleep(RETRY).await;
            }
            reported = ready;
            if agent.readiness.changed().await.is_err() {
                return;
            }
        }
    }

    fn record(&self, pod: &Pod, env: &Env, state: Result<(), String>) {
        let seen =
            AgentPod { namespace: pod.namespace().unwrap_or_default(), name: pod.name_any(), env: env.clone(), state };
        lock(&self.pods).insert(pod.uid().unwrap_or_default(), seen);
    }

    async fn report(&self, pod: &Pod, ready: bool) -> Result<()> {
        let status = if ready { "True" } else { "False" };
        // Backdated, so that no test sits out `minReadySeconds`.
        let since = Timestamp::now() - Duration::from_secs(60);
        let condition = json!({"type": "Ready", "status": status, "lastTransitionTime": since.to_string()});
        let patch = Patch::Merge(json!({"status": {"phase": "Running", "conditions": [condition]}}));
        let pods = Api::<Pod>::namespaced(self.client.clone(), &pod.namespace().unwrap_or_default());
        Ok(pods.patch_status(&pod.name_any(), &Default::default(), &patch).await.map(drop)?)
    }
}

fn launch(env: &Env) -> Result<AgentConfig> {
    for (name, value) in env {
        ensure!(name.len() + value.len() + 2 <= LONGEST_VARIABLE, "argument list too long: {name}");
    }
    AgentConfig::from_env(env)
}

/// What the container's readiness probe would find.
fn probe(
    container: &Container,
    health: std::net::SocketAddr,
    ipv6: bool,
    readiness: Result<(), String>,
) -> Result<(), String> {
    let Some(get) = container.readiness_probe.as_ref().and_then(|probe| probe.http_get.as_ref()) else {
        return Ok(());
    };
    let port = probed_port(container, get);
    if !health.ip().is_unspecified() || ipv6 && health.is_ipv4() || port != Some(health.port().into()) {
        return Err(format!("the probe cannot reach {health}"));
    }
    match get.path.as_deref() {
        Some("/readyz") => readiness,
        Some("/healthz") => Ok(()),
        other => Err(format!("the probe gets 404 for {other:?}")),
    }
}

pub(crate) fn probed_port(container: &Container, get: &HTTPGetAction) -> Option<i32> {
    let mut ports = container.ports.iter().flatten();
    match &get.port {
        IntOrString::Int(number) => Some(*number),
        IntOrString::String(name) => ports.find(|it| it.name.as_ref() == Some(name)).map(|it| it.container_port),
    }
}
