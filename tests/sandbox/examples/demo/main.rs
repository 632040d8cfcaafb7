//! `cargo demo`: the operator on a real API server, with the real frp or a simulated Towonel or Cloudflare. It fails if a step does not happen.

mod cloudflare;
mod frp;
mod narration;

use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, bail, ensure};
use clap::{Parser, ValueEnum};
use serde_json::Value;
use tokio::process::Command;
use tokio::signal::unix::{SignalKind, signal};
use towonel_sandbox::frp::FrpNode;
use towonel_sandbox::{Cluster, Crds, Output, Sandbox, Tool};

use crate::narration::{expect, heading, kubectl, show, until_ready};

/// The manifests lie beside this file.
const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/demo");
const TUNNEL: &str = "TowonelTunnel/demo/edge";

/// Shows the operator on a real API server.
#[derive(Parser)]
#[command(bin_name = "cargo demo")]
struct Options {
    /// Stay up afterwards, until Ctrl-C, and say how to point kubectl at the cluster.
    #[arg(long)]
    keep: bool,

    /// The kind of tunnel.
    #[arg(long, default_value = "towonel")]
    via: Via,
}

#[derive(Clone, Copy, ValueEnum)]
enum Via {
    /// A simulated hub, edge and agent
    Towonel,
    /// The real frps and frpc, which are built with Go on the first run (Linux)
    Frp,
    /// A simulated API, edge and cloudflared
    Cloudflare,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let options = Options::parse();
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let mut stopped = async || {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    };
    let sandbox = tokio::select! {
        biased;
        () = stopped() => bail!("interrupted"),
        sandbox = run(&options) => sandbox?,
    };
    if options.keep {
        stopped().await;
    }
    drop(sandbox);
    println!("\nEverything is stopped.");
    Ok(())
}

async fn run(options: &Options) -> Result<(Option<FrpNode>, Sandbox)> {
    let binary = operator_binary().await?;
    std::env::set_current_dir(FOLDER)?;
    let tunnel = match options.via {
        Via::Towonel => "a simulated Towonel",
        Via::Frp => "the real frp",
        Via::Cloudflare => "a simulated Cloudflare",
    };
    println!("Starting a real etcd and Kubernetes control plane, {tunnel}, and the operator...");
    let mut sandbox = Sandbox::around(Cluster::private(binary, Crds::ALL).await?).await?;
    sandbox.start_operator().await?;
    sandbox.create_namespace("demo").await?;
    if let Via::Frp = options.via {
        let node = frp::tour(&sandbox).await?;
        if options.keep {
            hand_over(&sandbox, ["kubectl describe frptunnel edge -n demo".into()]).await?;
        }
        return Ok((Some(node), sandbox));
    }
    if let Via::Cloudflare = options.via {
        cloudflare::tour(&sandbox).await?;
        if options.keep {
            hand_over(&sandbox, ["kubectl describe cloudflaretunnel edge -n demo".into()]).await?;
        }
        return Ok((None, sandbox));
    }
    for origin in ["shop.demo.svc:443", "proxy.demo.svc:443", "git.demo.svc:22"] {
        sandbox.origins.add(origin).await?;
    }
    let demo = Demo(&sandbox);
    demo.refuse().await?;
    demo.preview().await?;
    demo.publish().await?;
    demo.delete().await?;
    if options.keep {
        demo.hand_over().await?;
    }
    Ok((None, sandbox))
}

async fn hand_over(sandbox: &Sandbox, examples: impl IntoIterator<Item = String>) -> Result<()> {
    let kubeconfig = format!("export KUBECONFIG='{}'", sandbox.kubeconfig().display());
    let alias = format!("alias kubectl=\"'{}'\"", Tool::Kubectl.path().await?.display());
    show("In another terminal:", Vec::from_iter([kubeconfig, alias].into_iter().chain(examples)).join("\n"));
    println!("\nThe manifests are in {FOLDER}. Ctrl-C stops everything.");
    Ok(())
}

/// `cargo run --example` does not build the workspace's binary.
async fn operator_binary() -> Result<PathBuf> {
    if let Some(binary) = std::env::var_os("TOWONEL_OPERATOR_BIN") {
        return Ok(std::path::absolute(binary)?);
    }
    let mut cargo = Command::new(env!("CARGO"));
    // Build scripts that watch these would run again, as would any crate built with other features than this example.
    for (name, _) in std::env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    cargo.args(["build", "--bin=towonel-operator", "--example=demo", "--message-format=json-render-diagnostics"]);
    cargo.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."));
    let built = cargo.stdout(Stdio::piped()).kill_on_drop(true).spawn()?.wait_with_output().await?;
    let messages = Output::from(built).ok().context("cannot build the operator")?.stdout;
    let mut messages = messages.lines().filter_map(|line| line.parse::<Value>().ok());
    let artifact =
        messages.find(|message| message["target"]["name"] == "towonel-operator" && message["executable"].is_string());
    Ok(serde_json::from_value(artifact.context("cargo built no operator")?["executable"].take())?)
}

struct Demo<'a>(&'a Sandbox);

impl Demo<'_> {
    async fn refuse(&self) -> Result<()> {
        let fixes = ["\"shop.example.com\"", "forbidden-origin", "towonel.io/proxy-protocol"];
        heading("A Service with three faults is refused, with all three fixes");
        kubectl(self.0, "apply -f tunnel.yaml").await?.ok()?;
        show("$ cat faulty-shop.yaml", std::fs::read_to_string("faulty-shop.yaml")?);
        expect(&kubectl(self.0, "apply -f faulty-shop.yaml").await?.refusal()?, &fixes)?;

        heading("The same rules run in a pipeline, without a cluster");
        let lint = Output::from(Command::new(self.0.binary()).args(["lint", "faulty-shop.yaml"]).output().await?);
        show("$ towonel-operator lint faulty-shop.yaml", &lint);
        ensure!(lint.code == Some(1), "lint ended with {:?}", lint.code);
        expect(&lint.to_string(), &fixes)
    }

    async fn preview(&self) -> Result<()> {
        heading("A dry run of the corrected Service previews the agent that it generates");
        self.0.until_condition(TUNNEL, "Ready=True").await?;
        let path = r"jsonpath={.metadata.annotations.towonel\.io/generated-agent}";
        let preview = self.0.kubectl(&format!("apply -f shop.yaml --dry-run=server -o {path}")).await?.ok()?;
        let agent: Value = preview.stdout.parse().context("the dry run previews no agent")?;
        show(&format!("$ kubectl apply -f shop.yaml --dry-run=server -o '{path}' | jq"), format!("{agent:#}"));
        expect(&preview.stdout, &["TowonelAgent", "shop.example.com", "shop.demo.svc:443"])
    }

    async fn visit(&self, hostname: &str, origin: &str) -> Result<()> {
        let answer = self.0.until(hostname, async || self.0.https(hostname).await).await?;
        show(&format!("GET https://{hostname}/, through the simulated edge and agent:"), &answer);
        expect(&answer, &[origin, hostname])
    }

    async fn publish(&self) -> Result<()> {
        heading("Applied, it becomes Ready and a local origin answers");
        kubectl(self.0, "apply -f shop.yaml").await?.ok()?;
        until_ready(self.0, "service/shop").await?;
        self.visit("shop.example.com", "shop.demo.svc:443").await?;

        heading("A Gateway with auto-routes makes an HTTPRoute public, and kubectl says so");
        kubectl(self.0, "apply -f gateway.yaml").await?.ok()?;
        let warns = async || {
            let dry_run = self.0.kubectl("apply -f route.yaml --dry-run=server").await?.ok()?;
            expect(&dry_run.stderr, &["auto-published"])
        };
        self.0.until("the webhook to know the Gateway", warns).await?;
        kubectl(self.0, "apply -f route.yaml").await?.ok()?;
        until_ready(self.0, "httproute/blog").await?;
        self.visit("blog.example.com", "proxy.demo.svc:443").await?;

        heading("A TCP port takes one annotation, and another to pin its number");
        kubectl(self.0, "apply -f git.yaml").await?.ok()?;
        until_ready(self.0, "service/git").await?;
        let answer = self.0.until("port 2222", async || self.0.tcp(2222, "hello").await).await?;
        show("Sending \"hello\" to public port 2222:", &answer);
        expect(&answer, &["git.demo.svc:22 got hello"])?;
        expect(&kubectl(self.0, "get twt,twa -n demo").await?.ok()?.stdout, &["3 ready"])
    }

    async fn delete(&self) -> Result<()> {
        heading("Deleting the tunnel frees its invite");
        let hub = &self.0.hub;
        let holdings = || format!("invites: {}, reserved ports: {}", hub.invites().len(), hub.reservations().len());
        show("The hub holds:", holdings());
        hub.invite()?;
        kubectl(self.0, "delete -f tunnel.yaml --timeout=90s").await?.ok()?;
        show("The hub holds:", holdings());
        expect(&holdings(), &["invites: 0, reserved ports: 0"])?;
        ensure!(self.0.https("shop.example.com").await.is_err(), "shop.example.com is still served");
        Ok(())
    }

    async fn hand_over(&self) -> Result<()> {
        heading("The tunnel comes back, and the cluster is yours");
        self.0.hub.reload();
        kubectl(self.0, "apply -f tunnel.yaml").await?.ok()?;
        self.visit("shop.example.com", "shop.demo.svc:443").await?;
        let ca = self.0.kubeconfig().with_file_name("origins.crt");
        std::fs::write(&ca, self.0.origins.ca())?;
        let commands = [
            "kubectl describe twt edge -n demo".into(),
            format!(
                "curl --noproxy '*' --cacert '{}' --connect-to ::{} https://shop.example.com/",
                ca.display(),
                self.0.edge.https_address()
            ),
        ];
        hand_over(self.0, commands).await
    }
}
