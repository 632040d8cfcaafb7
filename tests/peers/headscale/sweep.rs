//! The operator is killed at each of its writes, to the cluster or to the server, through the life of both kinds.

use futures::{StreamExt, TryStreamExt, stream};
use towonel_sandbox::{Proxy, Trap};

use super::tailnet::*;

const SIDE_BY_SIDE: usize = 4;
const TRAPS: [Trap; 3] = [Trap::StopBeforeAnswer, Trap::StopAfterAnswer, Trap::LoseAnswer];

struct Life {
    tailnet: Tailnet,
    proxy: Proxy,
    namespace: String,
}

/// The Nth write whose call begins so.
type Point = (String, usize, Trap);

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn sweep_of_crashes_leaves_no_second_user_no_stray_key_and_no_node() -> Result<()> {
    in_own_network(async {
        let cluster = Cluster::pooled(BINARY).await?;
        let calls = live(&cluster, "calm", None).await?.0;
        let is_for_server = |call: &&String| !call.contains("/namespaces/");
        let points: Vec<Point> = if std::env::var("TOWONEL_SWEEP").is_ok_and(|it| it == "all") {
            (1..=calls.len()).flat_map(|nth| TRAPS.map(|trap| (String::new(), nth, trap))).collect()
        } else {
            // Where something is made and its maker never hears of it.
            let made = [("POST /api/v1/user", 2), ("POST /api/v1/preauthkey", 1), ("POST /api/v1/preauthkey", 3)];
            let all = made.into_iter().chain([("DELETE /api/v1/node", 1)]);
            all.map(|(call, nth)| (call.into(), nth, Trap::StopBeforeAnswer)).collect()
        };
        let lives = stream::iter(points.iter().enumerate()).map(async |(index, point)| {
            let lived = live(&cluster, &format!("life-{index}"), Some(point)).await;
            lived.map(|(_, has_struck)| usize::from(has_struck)).with_context(|| format!("with {point:?}"))
        });
        let struck: usize = lives.buffer_unordered(SIDE_BY_SIDE).try_collect::<Vec<_>>().await?.into_iter().sum();
        let at_server = calls.iter().filter(is_for_server).count();
        println!(
            "{struck} of {} faults struck, at {} writes, {at_server} of them to the server",
            points.len(),
            calls.len()
        );
        // A life may need a few writes fewer than the calm one.
        assert!(at_server >= 10 && struck * 5 >= points.len() * 4, "{calls:#?}");
        Ok(())
    })
    .await
}

/// Gives the operator's writes, and whether the trap sprang.
async fn live(cluster: &Cluster, namespace: &str, point: Option<&Point>) -> Result<(Vec<String>, bool)> {
    let ((mut sandbox, mut proxy), server) =
        (Sandbox::within(cluster, namespace).await?, Headscale::started(false).await?);
    proxy.also_before(&mut sandbox, &server.url).await?;
    sandbox.operator.arguments.push("--allow-loopback-servers".into());
    sandbox.operator.start().await?;
    let node = TailscaleNode::start(kube::Api::namespaced(cluster.client(), namespace), &sandbox, &server).await?;
    point.inspect(|(call, nth, trap)| proxy.set_trap_among(call, *nth, *trap));
    let mut life = Life { tailnet: Tailnet { node, server, sandbox }, proxy, namespace: namespace.into() };

    let id = |kind: &str, name: &str| format!("{kind}/{namespace}/{name}");
    let (tunnel, service, tailnet) = (id("HeadscaleTunnel", "vpn"), id("Service", "db"), &life.tailnet);
    let (users, keys) = (
        ["ci", "kept"].map(|it| id("HeadscaleUser", it)),
        ["ci", "kept"].map(|it| id("Secret", &format!("{it}-authkey"))),
    );
    tailnet.put(&id("Secret", "headscale"), "", &format!("token: {}", tailnet.server.api_key)).await?;
    tailnet.put(&service, &format!("{PRIVATE} protocol=tcp public-port=5432"), APP).await?;
    for user in &users {
        tailnet.put(user, "", "tunnelRef: {name: vpn}, key: {}").await?;
    }
    tailnet.put(&tunnel, "", &tailnet.spec("")).await?;
    let mut has_struck = life.settle(&["ci", "cluster", "kept"], &keys, "1 ready").await?;
    let pods = life.tailnet.node.pods();

    life.tailnet.edit(&users[0], "key: {reusable: true}").await?;
    life.tailnet.annotate(&service, "tunnel=false").await?;
    has_struck |= life.settle(&["ci", "cluster", "kept"], &keys, "1 held").await?;
    life.tailnet.delete(&users[0]).await?;
    has_struck |= life.settle(&["cluster", "kept"], &keys[1..], "1 held").await?;
    assert_eq!(life.tailnet.node.pods(), pods);

    life.tailnet.delete(&tunnel).await?;
    let is_gone = async |Life { tailnet, .. }: &Life| {
        ensure!(tailnet.find(&tunnel).await?.is_none(), "the tunnel is there");
        let made =
            tailnet.kubectl(&format!("get deployments,pods,roles,rolebindings,secrets -n {namespace} -o name")).await?;
        ensure!(made.stdout.trim() == "secret/headscale", "left: {made}");
        Ok(())
    };
    has_struck |= life.despite_crashes(is_gone).await?;
    let server = &life.tailnet.server;
    let left = [server.users().await?, server.nodes().await?, server.keys().await?].concat();
    ensure!(left.is_empty(), "the server still has {left:#?}");
    life.tailnet.assert_log_has_no_key();
    Ok((life.proxy.writes().into_iter().map(|it| it.call).collect(), has_struck || life.proxy.remove_trap()))
}

impl Life {
    async fn settle(&mut self, users: &[&str], keys: &[String], summary: &str) -> Result<bool> {
        self.despite_crashes(async |Life { tailnet, namespace, .. }: &Life| {
            let status = tailnet.get(&format!("HeadscaleTunnel/{namespace}/vpn")).await?["status"].take();
            ensure!(status["phase"] == "Ready" && status["summary"] == summary, "{status:#}");
            let resources = tailnet.list("HeadscaleUser").await?;
            let own = || resources.iter().filter(|it| it["metadata"]["namespace"] == **namespace);
            let is_done = |it: &Value| {
                it["status"]["observedGeneration"] == it["metadata"]["generation"]
                    && it["status"]["keyExpires"].is_string()
            };
            ensure!(own().count() == keys.len() && own().all(is_done), "{:#?}", Vec::from_iter(own()));
            let (on_server, nodes) = (tailnet.server.users().await?, tailnet.server.nodes().await?);
            ensure!(
                each(&on_server, "name") == users && each(&nodes, "givenName") == ["vpn"],
                "{on_server:#?} {nodes:#?}"
            );
            tailnet.has_only_keys_of(&Vec::from_iter(keys.iter().map(String::as_str))).await
        })
        .await
    }

    /// Waits for `check`. When a trap stops the operator, it is killed and started again, and this gives true.
    async fn despite_crashes(&mut self, check: impl AsyncFn(&Life) -> Result<()>) -> Result<bool> {
        let settled = async |life: &Life| {
            life.tailnet
                .until("all to settle", async || check(life).await)
                .await
                .with_context(|| life.tailnet.node.logs())
        };
        tokio::select! {
            done = settled(self) => return done.map(|()| false),
            () = self.proxy.until_stopped() => {}
        }
        self.tailnet.sandbox.operator.kill();
        self.proxy.remove_trap();
        self.tailnet.sandbox.operator.start().await?;
        settled(self).await.map(|()| true)
    }
}
