//! Everything together: a cluster, the simulated Towonel and Cloudflare, the stand-in kubelets and the operator.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use k8s_openapi::api::core::v1::Pod;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::cloudflare::{Cloudflare, CloudflaredNode};
use crate::faults::Request;
use crate::towonel::{Edge, Hub, Protocol};
use crate::{Cluster, Kubelet, Network, Operator, Proxy, eventually, visit};

/// How long a visitor waits for an answer.
const VISIT: Duration = Duration::from_secs(20);

/// It derefs to its [`Cluster`].
pub struct Sandbox {
    // In the order that they must stop.
    pub operator: Operator,
    pub kubelet: Kubelet,
    pub cloudflared: CloudflaredNode,
    pub cloudflare: Cloudflare,
    pub edge: Edge,
    pub hub: Hub,
    pub origins: Network,
    pub cluster: Cluster,
}

impl std::ops::Deref for Sandbox {
    type Target = Cluster;

    fn deref(&self) -> &Cluster {
        &self.cluster
    }
}

impl Sandbox {
    /// A pooled cluster with the operator running.
    pub async fn start(binary: impl AsRef<Path>) -> Result<Self> {
        let mut sandbox = Self::prepare(binary).await?;
        sandbox.start_operator().await?;
        Ok(sandbox)
    }

    /// A pooled cluster with all but the operator running, so that flags and objects can be set up first.
    pub async fn prepare(binary: impl AsRef<Path>) -> Result<Self> {
        Self::around(Cluster::pooled(binary).await?).await
    }

    /// All but the operator, around any cluster.
    pub async fn around(cluster: Cluster) -> Result<Self> {
        Self::with_pods(kube::Api::all(cluster.client()), cluster).await
    }

    /// One of many on a cluster: it has its own hub and Cloudflare and no webhooks, and sees only this namespace.
    pub async fn within(cluster: &Cluster, namespace: &str) -> Result<(Self, Proxy)> {
        cluster.create_namespace(namespace).await?;
        let mut sandbox = Self::with_pods(kube::Api::namespaced(cluster.client(), namespace), cluster.share()).await?;
        sandbox.operator.flag("webhook-bind-address", 0).flags.remove("webhook-url");
        let proxy = Proxy::before(&mut sandbox, Some(namespace)).await?;
        Ok((sandbox, proxy))
    }

    async fn with_pods(pods: kube::Api<Pod>, cluster: Cluster) -> Result<Self> {
        let (hub, cloudflare, origins) = (Hub::start().await?, Cloudflare::start().await?, Network::new()?);
        let mut operator = Operator::new(&cluster, hub.url()).await?;
        operator.flag("cloudflare-api-url", cloudflare.url());
        Ok(Self {
            operator,
            kubelet: Kubelet::start(pods.clone(), origins.clone()),
            cloudflared: CloudflaredNode::start(pods, &cloudflare),
            cloudflare,
            edge: Edge::start(&hub).await?,
            hub,
            origins,
            cluster,
        })
    }

    /// Starts the operator and waits until its webhooks are in effect.
    pub async fn start_operator(&mut self) -> Result<()> {
        self.operator.start().await?;
        self.operator.admitting(&self.cluster).await
    }

    /// [`eventually`], with the pods, the last API requests and the operator's log in the error.
    pub async fn until<T>(&self, what: &str, check: impl AsyncFnMut() -> Result<T>) -> Result<T> {
        let waited = eventually(what, check).await;
        waited.map_err(|error| anyhow::anyhow!("{error:#}\n\n{}", self.report()))
    }

    pub async fn until_true(&self, what: &str, check: impl Fn() -> bool) -> Result<()> {
        self.until(what, async || check().then_some(()).context("it is not so")).await
    }

    fn report(&self) -> String {
        let pods =
            self.kubelet.pods().into_iter().map(|pod| format!("pod {}/{}: {:?}\n", pod.namespace, pod.name, pod.state));
        let (hub, cloudflare) = (self.hub.requests("*"), self.cloudflare.requests("*"));
        let requests = last_requests("hub", &hub).chain(last_requests("cloudflare", &cloudflare));
        pods.chain([self.cloudflared.report()]).chain(requests).chain([self.operator.log_tail()]).collect()
    }

    /// Waits until an object passes `check`, and returns it.
    pub async fn until_object(&self, id: &str, what: &str, check: impl Fn(&Value) -> bool) -> Result<Value> {
        self.until(&format!("{id} {what}"), async || {
            let mut object = self.get(id).await?;
            object["metadata"]["managedFields"].take();
            ensure!(check(&object), "{object:#}");
            Ok(object)
        })
        .await
    }

    pub async fn until_exists(&self, id: &str) -> Result<Value> {
        self.until_object(id, "to exist", |_| true).await
    }

    pub async fn until_gone(&self, id: &str) -> Result<()> {
        self.until(&format!("{id} to go"), async || match self.find(id).await? {
            Some(object) => {
                anyhow::bail!("finalizers {}, status {:#}", object["metadata"]["finalizers"], object["status"])
            }
            None => Ok(()),
        })
        .await
    }

    /// Waits until a source's `towonel.io/status` starts with `prefix`, and returns all of it.
    pub async fn until_status(&self, id: &str, prefix: &str) -> Result<String> {
        self.until(&format!("{id} to be {prefix}"), async || {
            let source = self.get(id).await?;
            let status = source["metadata"]["annotations"]["towonel.io/status"].as_str().context("it has no status")?;
            ensure!(status.starts_with(prefix), "its status is {status}");
            Ok(status.to_owned())
        })
        .await
    }

    /// Waits for a condition written as `Type=Status` or `Type=Status/Reason`, and returns its message.
    pub async fn until_condition(&self, id: &str, wanted: &str) -> Result<String> {
        self.until(&format!("{id} to have {wanted}"), async || {
            let status = self.get(id).await?["status"].take();
            let found = status["conditions"].as_array().into_iter().flatten().find(|condition| {
                let fields = ["type", "status", "reason"].into_iter().zip(wanted.split(['=', '/']));
                fields.into_iter().all(|(field, value)| condition[field] == value)
            });
            let found = found.with_context(|| format!("its status is {status:#}"))?;
            Ok(found["message"].as_str().unwrap_or_default().to_owned())
        })
        .await
    }

    /// Waits for an Event whose `Reason: message` contains `text`, and returns that.
    pub async fn until_event(&self, id: &str, text: &str) -> Result<String> {
        self.until(&format!("an Event on {id} with {text}"), async || {
            let events = self.events(id).await?;
            events.iter().find(|event| event.contains(text)).cloned().with_context(|| format!("it has {events:#?}"))
        })
        .await
    }

    /// How many pod templates a Deployment has had, as the Deployment controller counts them.
    pub async fn rollouts(&self, id: &str) -> Result<u32> {
        let observed = |it: &Value| it["status"]["observedGeneration"] == it["metadata"]["generation"];
        let deployment = self.until_object(id, "to be observed", observed).await?;
        let revision = &deployment["metadata"]["annotations"]["deployment.kubernetes.io/revision"];
        Ok(revision.as_str().context("it has no revision")?.parse()?)
    }

    /// Backdates a stalled rollout's last progress, so that the Deployment controller finds its deadline missed.
    pub async fn miss_deadline(&self, id: &str) -> Result<()> {
        self.until(&format!("{id} to miss its deadline"), async || {
            let mut deployment = self.get(id).await?;
            // Counting a new pod is progress, and would start the deadline anew.
            let is_observed = deployment["status"]["observedGeneration"] == deployment["metadata"]["generation"];
            let is_counted = deployment["status"]["updatedReplicas"].as_u64().is_some_and(|count| count > 0);
            ensure!(is_observed && is_counted, "its new pod is not counted yet");
            let conditions = &mut deployment["status"]["conditions"];
            let mut all = conditions.as_array_mut().into_iter().flatten();
            let progressing = all.find(|it| it["type"] == "Progressing").context("no rollout has begun")?;
            if progressing["reason"] == "ProgressDeadlineExceeded" {
                return Ok(());
            }
            ensure!(progressing["reason"] != "NewReplicaSetAvailable", "its rollout has finished");
            progressing["lastUpdateTime"] = json!("2020-01-01T00:00:00Z");
            self.patch_status(id, json!({"conditions": conditions})).await?;
            // The operator may start another rollout before the next look.
            let missed = "ProgressDeadlineExceeded";
            for _ in 0..100 {
                let now = self.get(id).await?;
                if now["spec"] != deployment["spec"] || now["status"].to_string().contains(missed) {
                    return Ok(());
                }
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
            anyhow::bail!("the controller has not noticed")
        })
        .await
    }

    /// One HTTPS request through the edge. Returns what the [`crate::Origin`] says.
    pub async fn https(&self, hostname: &str) -> Result<String> {
        timeout(VISIT, self.origins.https(self.edge.https_address(), hostname)).await?
    }

    /// One line through a public TCP port.
    pub async fn tcp(&self, port: u16, line: &str) -> Result<String> {
        visit::tcp(self.edge.address(Protocol::Tcp, port).await?, line).await
    }

    /// One datagram through a public UDP port. Silence is the only refusal, so it gives up soon: retry it.
    pub async fn udp(&self, port: u16, text: &str) -> Result<String> {
        visit::udp(self.edge.address(Protocol::Udp, port).await?, text).await
    }
}

fn last_requests(api: &str, all: &[Request]) -> impl Iterator<Item = String> {
    let last = all[all.len().saturating_sub(12)..].iter();
    last.map(move |it| format!("{api}: {} {} {} -> {:?}\n", it.method, it.path, it.body, it.status))
}
