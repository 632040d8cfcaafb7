//! A sandbox whose sources are all published, and what it took to get there.

use std::fmt;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use base64::Engine;
use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::api::core::v1::Service;
use kube::{Api, ResourceExt};
use serde_json::Value;
use towonel_sandbox::{Cluster, Crds, Sandbox};

use crate::load::{Target, Webhook};
use crate::{fixtures, machine};

pub const VALIDATING: &str = "ValidatingWebhookConfiguration/towonel-operator";
pub const MUTATING: &str = "MutatingWebhookConfiguration/towonel-operator";

const CONCURRENT_WRITES: usize = 16;
/// Longer than the operator's merge window.
const QUIET: Duration = Duration::from_millis(1500);

pub struct World {
    pub sandbox: Sandbox,
    pub sources: usize,
    pub tunnels: usize,
    pub burst: Burst,
}

/// From the first apply until every source is Ready.
#[derive(Default)]
pub struct Burst {
    pub applying: Duration,
    pub until_ready: Duration,
    pub hub_calls: usize,
    pub api_writes: usize,
    pub rollouts: u32,
    /// In MiB, from the operator's start until it is idle.
    pub peak_memory: f64,
    pub mapped_memory: f64,
}

impl fmt::Display for Burst {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Burst { applying, until_ready, hub_calls, api_writes, rollouts, .. } = self;
        write!(f, "applied in {applying:.1?}, all Ready in {until_ready:.1?}; ")?;
        write!(f, "hub calls {hub_calls}, API writes {api_writes}, rollouts {rollouts}")
    }
}

/// The plans that the operator has made since its start.
#[derive(Clone, Copy)]
pub struct Plans {
    pub count: f64,
    pub seconds: f64,
}

fn namespaces(sources: usize) -> impl Iterator<Item = String> {
    (0..sources).step_by(fixtures::PER_NAMESPACE).map(fixtures::namespace_of)
}

impl World {
    /// With its tunnels and the namespaces for its sources, but no source yet.
    pub async fn unpublished(binary: &Path, sources: usize, tunnels: usize) -> Result<World> {
        let mut sandbox = Sandbox::around(Cluster::private(binary, Crds::ALL).await?).await?;
        sandbox.start_operator().await?;
        for namespace in namespaces(sources).chain([fixtures::TUNNEL_NAMESPACE.into()]) {
            sandbox.create_namespace(&namespace).await?;
        }
        let world = World { sandbox, sources, tunnels, burst: Burst::default() };
        world.apply_all((0..tunnels).map(fixtures::tunnel)).await?;
        world.until_idle().await?;
        Ok(world)
    }

    pub async fn build(binary: &Path, sources: usize, tunnels: usize) -> Result<World> {
        eprintln!("Publishing {sources} Services on a new cluster...");
        let mut world = World::unpublished(binary, sources, tunnels).await?;
        let (hub_calls, api_writes) = (world.sandbox.hub.requests("*").len(), world.sandbox.writes()?.len());
        let began = Instant::now();
        world.apply_all((0..sources).map(|index| fixtures::source(index, tunnels))).await?;
        let applying = began.elapsed();
        for namespace in namespaces(sources) {
            world.until_ready(&namespace).await?;
        }
        let until_ready = began.elapsed();
        world.until_idle().await?;
        world.burst = Burst {
            applying,
            until_ready,
            hub_calls: world.sandbox.hub.requests("*").len() - hub_calls,
            api_writes: world.sandbox.writes()?.len() - api_writes,
            rollouts: world.rollouts().await?,
            peak_memory: world.peak_memory()?,
            mapped_memory: machine::mapped_memory(world.operator_id()?)?,
        };
        Ok(world)
    }

    pub async fn apply_all(&self, objects: impl Iterator<Item = Value>) -> Result<()> {
        let apply = async |object| self.sandbox.apply_object(&object).await.map(drop);
        stream::iter(objects).map(apply).buffer_unordered(CONCURRENT_WRITES).try_collect().await
    }

    pub async fn until_ready(&self, namespace: &str) -> Result<()> {
        let services = Api::<Service>::namespaced(self.sandbox.client(), namespace);
        let ready = async || {
            for service in services.list_metadata(&Default::default()).await? {
                let status = service.annotations().get("towonel.io/status");
                ensure!(status.is_some_and(|status| status == "Ready"), "{} is {status:?}", service.name_any());
            }
            Ok(())
        };
        self.sandbox.until(&format!("the Services in {namespace} to be Ready"), ready).await
    }

    /// From one scrape, so that both figures cover the same plans.
    pub async fn plans(&self) -> Result<Plans> {
        let metrics = self.sandbox.operator.metrics().await?;
        let read = |part: &str| {
            let name = format!("towonel_operator_plan_duration_seconds_{part} ");
            let value = metrics.lines().find_map(|line| line.strip_prefix(&name));
            anyhow::Ok(value.with_context(|| format!("there is no metric {name}"))?.parse()?)
        };
        Ok(Plans { count: read("count")?, seconds: read("sum")? })
    }

    /// Until the operator has made neither a plan nor a pass for a while.
    pub async fn until_idle(&self) -> Result<()> {
        let operator = &self.sandbox.operator;
        let activity = async || {
            anyhow::Ok([
                operator.metric("plan_duration_seconds_count", &[]).await?,
                operator.metric("passes_total", &[]).await?,
            ])
        };
        let idle = async || {
            let before = activity().await?;
            tokio::time::sleep(QUIET).await;
            ensure!(activity().await? == before, "it is still at work");
            Ok(())
        };
        self.sandbox.until("the operator to be idle", idle).await
    }

    pub async fn restart(&mut self) -> Result<()> {
        self.sandbox.operator.restart().await?;
        self.until_idle().await
    }

    /// The names of the agents' Deployments.
    pub async fn agents(&self) -> Result<Vec<String>> {
        let deployments = self.sandbox.list("Deployment").await?;
        Ok(deployments.iter().filter_map(|it| it["metadata"]["name"].as_str().map(String::from)).collect())
    }

    /// Of all agents together.
    pub async fn rollouts(&self) -> Result<u32> {
        let mut rollouts = 0;
        for agent in self.agents().await? {
            rollouts += self.sandbox.rollouts(&format!("Deployment/{}/{agent}", fixtures::TUNNEL_NAMESPACE)).await?;
        }
        Ok(rollouts)
    }

    pub fn operator_id(&mut self) -> Result<u32> {
        Ok(self.sandbox.operator.process()?.id())
    }

    pub fn peak_memory(&mut self) -> Result<f64> {
        machine::peak_memory(self.operator_id()?)
    }

    pub async fn target(&self, webhook: Webhook) -> Result<Target> {
        let configuration = self.sandbox.get(VALIDATING).await?;
        let bundle = configuration["webhooks"][0]["clientConfig"]["caBundle"].as_str().context("no caBundle")?;
        let ca = base64::engine::general_purpose::STANDARD.decode(bundle)?;
        let reviews = fixtures::reviews(self.sources, self.tunnels);
        Target::new(webhook, self.sandbox.operator.webhook_address(), &ca, reviews)
    }
}
