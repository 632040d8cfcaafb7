//! Stands in for a kubelet: runs each frp pod's own command and probe, with the real programs.
//!
//! A pod gets a folder for its volumes and a loopback address. In place of a network of its own, its mounted files
//! are given that address for `0.0.0.0`, and frpc's are given a DNS server. A mounted Secret is never refreshed.

use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use k8s_openapi::api::core::v1::{Container, Pod, Service};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::{Api, Client, ResourceExt};
use serde_json::json;
use tokio::net::{TcpStream, UdpSocket};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::programs;
use crate::kubelet::{dns, env, follow_pods, mounted_secret, ready_condition, report};
use crate::process::{Process, Scratch, read_log, tail};
use crate::{LOOPBACK, Network, lock, own_loopback};

const RETRY: Duration = Duration::from_millis(300);
const PROBE_PERIOD: Duration = Duration::from_secs(1);

pub struct FrpNode {
    node: Arc<Node>,
    _tasks: JoinSet<()>,
}

struct Node {
    client: Client,
    dns: SocketAddr,
    held: watch::Sender<bool>,
    /// By uid.
    pods: Mutex<BTreeMap<String, Running>>,
}

struct Running {
    pod: Pod,
    address: IpAddr,
    log: PathBuf,
    process: Option<Process>,
    starts: usize,
}

impl FrpNode {
    /// Runs the frp pods that this API lists.
    pub async fn start(pods: Api<Pod>, origins: Network) -> Result<Self> {
        programs().await?;
        let (socket, client) = (UdpSocket::bind(LOOPBACK).await?, pods.clone().into_client());
        let node = Arc::new(Node {
            client,
            dns: socket.local_addr()?,
            held: watch::Sender::new(false),
            pods: Mutex::default(),
        });
        let (mut tasks, resolver) = (JoinSet::new(), node.clone());
        tasks.spawn(node.clone().follow_pods(pods));
        tasks.spawn(dns::serve(socket, move |name: String| {
            let (node, origin) = (resolver.clone(), origins.address_of(&name));
            async move {
                let [service, namespace, "svc"] = name.split('.').collect::<Vec<_>>()[..] else { return origin };
                origin.or(node.behind(namespace, service).await.ok().map(|(address, _)| address))
            }
        }));
        Ok(Self { node, _tasks: tasks })
    }

    /// Where a port of a Service leads.
    pub async fn service(&self, namespace: &str, name: &str, port: u16) -> Result<SocketAddr> {
        let (address, service) = self.node.behind(namespace, name).await?;
        let mut ports = service.spec.into_iter().flat_map(|spec| spec.ports).flatten();
        match ports.find(|it| it.port == i32::from(port)).and_then(|it| it.target_port) {
            Some(IntOrString::Int(target)) => Ok(SocketAddr::new(address, target.try_into()?)),
            _ => bail!("Service {name} has no port {port}"),
        }
    }

    /// The name of each pod that begins so, with how often its container has started.
    pub fn pods(&self, prefix: &str) -> Vec<(String, usize)> {
        let pods = lock(&self.node.pods);
        pods.values().map(|it| (it.pod.name_any(), it.starts)).filter(|(name, _)| name.starts_with(prefix)).collect()
    }

    /// Sends a signal to a pod's container. One that ends is started again.
    pub fn signal(&self, pod: &str, signal: &str) -> Result<()> {
        let mut pods = lock(&self.node.pods);
        let running = pods.values_mut().find(|it| it.pod.name_any() == pod).context("no such pod")?;
        running.process.as_mut().context("it has not started")?.signal(signal)
    }

    /// While held, no container starts. Running ones go on.
    pub fn hold(&self, held: bool) {
        self.node.held.send_replace(held);
    }

    pub fn logs(&self) -> String {
        let pods = lock(&self.node.pods);
        pods.values().map(|it| format!("pod {}:\n{}\n", it.pod.name_any(), tail(&read_log(&it.log)))).collect()
    }
}

fn frp_container(pod: &Pod) -> Option<&Container> {
    pod.spec.as_ref()?.containers.iter().find(|container| ["frpc", "frps"].contains(&container.name.as_str()))
}

impl Node {
    async fn behind(&self, namespace: &str, name: &str) -> Result<(IpAddr, Service)> {
        let service = Api::<Service>::namespaced(self.client.clone(), namespace).get(name).await?;
        let selector = service.spec.as_ref().and_then(|spec| spec.selector.clone()).context("it has no selector")?;
        let is_selected = |pod: &Pod| {
            pod.namespace().as_deref() == Some(namespace)
                && selector.iter().all(|(key, value)| pod.labels().get(key) == Some(value))
        };
        let address = lock(&self.pods).values().find(|it| is_selected(&it.pod)).map(|it| it.address);
        Ok((address.with_context(|| format!("Service {name} has no pod"))?, service))
    }

    async fn follow_pods(self: Arc<Self>, pods: Api<Pod>) {
        follow_pods(pods, |pod| self.clone().keep_running(pod), |uid| drop(lock(&self.pods).remove(uid))).await;
    }

    async fn keep_running(self: Arc<Self>, pod: Arc<Pod>) {
        let _ = self.held.subscribe().wait_for(|held| !held).await;
        while frp_container(&pod).is_some() && self.run(&pod).await.is_err() {
            sleep(RETRY).await;
        }
    }

    async fn run(&self, pod: &Pod) -> Result<()> {
        let (container, root, address) = (frp_container(pod).context("no container")?, Scratch::new()?, own_loopback());
        self.mount(pod, container, &root, address).await?;
        let pod = report(&self.client, pod, json!({"phase": "Running", "podIP": address, "podIPs": [{"ip": address}]}))
            .await?;
        let mut variables = env::resolve(&self.client, &pod, container).await?;
        variables.insert("PATH".into(), format!("{}:/usr/bin:/bin", programs().await?.display()));
        let folder = root.join(container.working_dir.as_deref().unwrap_or_default().trim_start_matches('/'));
        let command = |words: &[String]| {
            let mut command = Process::command(&words[0]);
            command.args(&words[1..]).current_dir(&folder).env_clear().envs(&variables);
            command
        };
        let (uid, log) = (pod.uid().unwrap_or_default(), root.join("log"));
        let running = Running { pod: pod.clone(), address, log: log.clone(), process: None, starts: 0 };
        lock(&self.pods).insert(uid.clone(), running);
        let mut reported = None;
        loop {
            if let Some(running) = lock(&self.pods).get_mut(&uid).filter(|_| !*self.held.borrow())
                && running.process.as_mut().is_none_or(|process| process.outcome().is_some())
            {
                let words = container.command.as_deref().context("no command")?;
                for file in ["secret/frpc.json", "run/frpc.json"] {
                    self.give_dns_server(&folder.join(file))?;
                }
                (running.process, running.starts) =
                    (Some(Process::spawn(&mut command(words), &log)?), running.starts + 1);
            }
            let probe = container.readiness_probe.as_ref().context("no probe")?;
            let script = probe.exec.as_ref().and_then(|it| it.command.as_ref());
            let is_ready = match (script, probe.tcp_socket.as_ref().map(|it| &it.port)) {
                (Some(words), _) => {
                    let mut probing = Process::spawn(&mut command(words), &root.join("probe.log"))?;
                    let deadline = Instant::now() + PROBE_PERIOD * 5;
                    while probing.outcome().is_none() && Instant::now() < deadline {
                        sleep(RETRY / 10).await;
                    }
                    probing.outcome() == Some(true)
                }
                (_, Some(IntOrString::Int(port))) => TcpStream::connect((address, u16::try_from(*port)?)).await.is_ok(),
                _ => bail!("the stand-in kubelet cannot run this probe"),
            };
            if reported != Some(is_ready) && report(&self.client, &pod, ready_condition(is_ready)).await.is_ok() {
                reported = Some(is_ready);
            }
            sleep(if is_ready { PROBE_PERIOD } else { RETRY }).await;
        }
    }

    async fn mount(&self, pod: &Pod, container: &Container, root: &Scratch, address: IpAddr) -> Result<()> {
        for mount in container.volume_mounts.iter().flatten() {
            std::fs::create_dir_all(root.join(mount.mount_path.trim_start_matches('/')))?;
        }
        for (path, bytes) in mounted_secret(&self.client, pod, container).await? {
            let text = String::from_utf8(bytes)?.replace("\"0.0.0.0\"", &format!("\"{address}\""));
            root.write(path.trim_start_matches('/'), text)?;
        }
        Ok(())
    }

    /// Before every start, since the operator's pushes replace the file and frpc would then ask the machine's resolver.
    fn give_dns_server(&self, config: &Path) -> Result<()> {
        let Ok(text) = std::fs::read_to_string(config) else { return Ok(()) };
        let opening = format!("{{\"dnsServer\":\"{}\",", self.dns);
        if !text.starts_with(&opening) {
            std::fs::write(config, text.replacen('{', &opening, 1))?;
        }
        Ok(())
    }
}
