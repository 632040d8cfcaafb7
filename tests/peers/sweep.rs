//! The operator is killed at each of its writes through a tunnel's life, and the tunnel ends up as if it had not been.

use std::collections::BTreeSet;

use futures::{StreamExt, TryStreamExt, stream};
use towonel_sandbox::{Proxy, Trap};

use crate::site::*;

const SIDE_BY_SIDE: usize = 4;
/// Without `TOWONEL_SWEEP=all`, every so many crash points are tried.
const SAMPLE_STEP: usize = 9;
const TRAPS: [Trap; 2] = [Trap::StopBeforeAnswer, Trap::StopAfterAnswer];

struct Life {
    site: Site,
    proxy: Proxy,
    namespace: String,
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn sweep_of_crashes_from_creation_to_deletion() -> Result<()> {
    let cluster = Cluster::pooled(BINARY).await?;
    let writes = live(&cluster, "calm", None).await?;
    let step = if std::env::var("TOWONEL_SWEEP").is_ok_and(|it| it == "all") { 1 } else { SAMPLE_STEP };
    let crashes: Vec<_> = (1..=writes).flat_map(|nth| TRAPS.map(|trap| (nth, trap))).step_by(step).collect();
    let lives = stream::iter(crashes.iter().enumerate()).map(async |(index, crash)| {
        live(&cluster, &format!("life-{index}"), Some(*crash))
            .await
            .with_context(|| format!("with a crash at {crash:?}"))
    });
    lives.buffer_unordered(SIDE_BY_SIDE).try_collect::<Vec<_>>().await?;
    println!("{} crashes at {writes} writes", crashes.len());
    assert!(writes >= 15, "{writes}");
    Ok(())
}

/// Gives the number of the operator's writes.
async fn live(cluster: &Cluster, namespace: &str, crash: Option<(usize, Trap)>) -> Result<usize> {
    let (sandbox, proxy) = Sandbox::within(cluster, namespace).await?;
    let node = FrpNode::start(kube::Api::namespaced(cluster.client(), namespace), sandbox.origins.clone()).await?;
    let mut life =
        Life { site: Site { node, frps: Frps::started().await?, sandbox }, proxy, namespace: namespace.into() };
    life.site.sandbox.operator.start().await?;
    crash.inspect(|(nth, trap)| life.proxy.set_trap(*nth, *trap));

    let (tunnel, token) = (life.id("FrpTunnel", "edge"), format!("token: {FRPS_TOKEN}"));
    life.site.put(&life.id("Secret", "frps"), "", &token).await?;
    life.add("shop", "hostname=shop.example.com").await?;
    life.add("any", "protocol=tcp").await?;
    life.site
        .put(&tunnel, "", &format!("servers: [{}], dns: {{mode: DNSEndpoint}}", server("main", &life.site.frps, "")))
        .await?;
    let picked = life.settle(&["any", "shop.example.com"]).await?;
    let pods = life.site.node.pods("frpc-");

    life.add("git", "protocol=tcp public-port=2222").await?;
    assert_eq!(life.settle(&["any", "git", "shop.example.com"]).await?, picked);
    life.site.annotate(&life.id("Service", "git"), "tunnel=false").await?;
    assert_eq!(life.settle(&["any", "shop.example.com"]).await?, picked);
    assert_eq!(life.site.node.pods("frpc-"), pods);

    life.site.delete(&tunnel).await?;
    life.despite_crashes(async |life| {
        ensure!(life.site.find(&tunnel).await?.is_none(), "the tunnel is there");
        ensure!(life.served().await.is_empty(), "something is served");
        let made = life
            .site
            .kubectl(&format!("get deployments,dnsendpoints,pods,secrets -n {} -o name", life.namespace))
            .await?;
        ensure!(made.stdout.trim() == "secret/frps", "left: {made}");
        Ok(())
    })
    .await?;
    ensure!(!life.site.operator.log().contains(FRPS_TOKEN), "the token is in the log");
    Ok(life.proxy.writes().len())
}

impl Life {
    fn id(&self, kind: &str, name: &str) -> String {
        format!("{kind}/{}/{name}", self.namespace)
    }

    async fn add(&self, name: &str, keys: &str) -> Result<()> {
        self.site.origins.add_at_its_port(&format!("{name}.{}.svc:5000", self.namespace)).await?;
        self.site.put(&self.id("Service", name), &format!("{ON} {keys}"), APP).await
    }

    /// Of the routes whose address is known beforehand.
    async fn served(&self) -> BTreeSet<&'static str> {
        let (shop, git) =
            (self.site.get_https("shop.example.com").await, visit::tcp(self.site.frps.at(2222), "hi").await);
        [("shop.example.com", shop), ("git", git)]
            .into_iter()
            .filter_map(|(name, visit)| visit.ok().map(|_| name))
            .collect()
    }

    /// Waits until just these are Ready and served, and gives the port that was picked.
    async fn settle(&mut self, wanted: &[&str]) -> Result<u16> {
        self.despite_crashes(async |life| {
            let status = life.status().await?;
            let ready = status["routes"].as_array().into_iter().flatten().filter(|route| route["state"] == "Ready");
            ensure!(names(ready.clone()).iter().eq(wanted) && status["withdrawing"].is_null(), "{status:#}");
            ensure!(life.served().await.iter().eq(wanted.iter().filter(|name| **name != "any")), "others are served");
            life.site.get(&life.id("DNSEndpoint", &format!("frp.{}.edge", life.namespace))).await?;
            let source = life.site.get(&life.id("Service", "any")).await?;
            ensure!(source["metadata"]["annotations"]["towonel.io/status"] == "Ready", "its source is not told");
            let picked = ready.clone().find(|route| route["name"] == "any").context("no picked port")?["port"].clone();
            let picked = serde_json::from_value(picked)?;
            visit::tcp(life.site.frps.at(picked), "hi").await.map(|_| picked)
        })
        .await
    }

    async fn status(&self) -> Result<Value> {
        Ok(self.site.find(&self.id("FrpTunnel", "edge")).await?.unwrap_or_default()["status"].take())
    }

    /// Waits for `check`. When the trap springs, the operator is killed and started again.
    async fn despite_crashes<T>(&mut self, check: impl AsyncFn(&Life) -> Result<T>) -> Result<T> {
        loop {
            tokio::select! {
                done = self.site.until("the tunnel to settle", async || check(self).await) => return done,
                () = self.proxy.until_sprung() => {}
            }
            self.site.sandbox.operator.kill();
            let status = self.status().await?;
            let listed = names(["routes", "withdrawing"].iter().flat_map(|list| status[list].as_array()).flatten());
            // It waits only for deleted pods to end, whose objects no kubelet holds back here. No operator runs to repair it.
            let is_listed =
                async || self.served().await.iter().all(|it| listed.contains(it)).then_some(()).context("it is not");
            self.site.until("all that is served to be listed", is_listed).await?;
            self.proxy.set_trap(usize::MAX / 2, Trap::LoseAnswer);
            self.site.sandbox.operator.start().await?;
        }
    }
}

fn names<'a>(routes: impl Iterator<Item = &'a Value>) -> BTreeSet<&'a str> {
    routes.filter_map(|route| route["name"].as_str().or(route["hostname"].as_str())).collect()
}
