//! `cargo demo`: the operator on a real API server, with a simulated Towonel. It fails if a step does not happen.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use serde_json::Value;
use tokio::process::Command;
use tokio::signal::unix::{SignalKind, signal};
use towonel_sandbox::{Cluster, Crds, Output, Sandbox, Tool};

/// The manifests lie beside this file.
const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/demo");
const TUNNEL: &str = "TowonelTunnel/demo/edge";

/// Shows the operator on a real API server, with a simulated Towonel.
#[derive(Parser)]
#[command(bin_name = "cargo demo")]
struct Options {
    /// Stay up afterwards, until Ctrl-C, and say how to point kubectl at the cluster.
    #[arg(long)]
    keep: bool,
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

async fn run(options: &Options) -> Result<Sandbox> {
    let binary = operator_binary().await?;
    std::env::set_current_dir(FOLDER)?;
    println!("Starting a real etcd and Kubernetes control plane, a simulated Towonel, and the operator...");
    let mut sandbox = Sandbox::around(Cluster::private(binary, Crds::ALL).await?).await?;
    sandbox.start_operator().await?;
    sandbox.create_namespace("demo").await?;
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
    Ok(sandbox)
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

fn heading(text: &str) {
    println!("\n== {text}");
}

fn show(command: &str, output: impl ToString) {
    println!("\n{command}");
    output.to_string().lines().for_each(|line| println!("  {line}"));
}

fn expect(text: &str, parts: &[&str]) -> Result<()> {
    match parts.iter().find(|part| !text.contains(**part)) {
        Some(part) => bail!("expected {part:?} in:\n{text}"),
        None => Ok(()),
    }
}

struct Demo<'a>(&'a Sandbox);

impl Demo<'_> {
    async fn kubectl(&self, arguments: &str) -> Result<Output> {
        let output = self.0.kubectl(arguments).await?;
        show(&format!("$ kubectl {arguments}"), &output);
        Ok(output)
    }

    async fn refuse(&self) -> Result<()> {
        let fixes = ["\"shop.example.com\"", "forbidden-origin", "towonel.io/proxy-protocol"];
        heading("A Service with three faults is refused, with all three fixes");
        self.kubectl("apply -f tunnel.yaml").await?.ok()?;
        show("$ cat faulty-shop.yaml", std::fs::read_to_string("faulty-shop.yaml")?);
        expect(&self.kubectl("apply -f faulty-shop.yaml").await?.refusal()?, &fixes)?;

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

    async fn until_ready(&self, object: &str) -> Result<()> {
        let ready = r"jsonpath={.metadata.annotations.towonel\.io/status}=Ready";
        let waited = self.0.kubectl(&format!("wait -n demo {object} --timeout=90s --for={ready}")).await?;
        show(&format!("$ kubectl wait -n demo {object} --for='{ready}'"), &waited);
        waited.ok().map(drop).with_context(|| self.0.operator.log_tail())
    }

    async fn visit(&self, hostname: &str, origin: &str) -> Result<()> {
        let answer = self.0.until(hostname, async || self.0.https(hostname).await).await?;
        show(&format!("GET https://{hostname}/, through the simulated edge and agent:"), &answer);
        expect(&answer, &[origin, hostname])
    }

    async fn publish(&self) -> Result<()> {
        heading("Applied, it becomes Ready and a local origin answers");
        self.kubectl("apply -f shop.yaml").await?.ok()?;
        self.until_ready("service/shop").await?;
        self.visit("shop.example.com", "shop.demo.svc:443").await?;

        heading("A Gateway with auto-routes makes an HTTPRoute public, and kubectl says so");
        self.kubectl("apply -f gateway.yaml").await?.ok()?;
        let warns = async || {
            let dry_run = self.0.kubectl("apply -f route.yaml --dry-run=server").await?.ok()?;
            expect(&dry_run.stderr, &["auto-published"])
        };
        self.0.until("the webhook to know the Gateway", warns).await?;
        self.kubectl("apply -f route.yaml").await?.ok()?;
        self.until_ready("httproute/blog").await?;
        self.visit("blog.example.com", "proxy.demo.svc:443").await?;

        heading("A TCP port takes one annotation, and another to pin its number");
        self.kubectl("apply -f git.yaml").await?.ok()?;
        self.until_ready("service/git").await?;
        let answer = self.0.until("port 2222", async || self.0.tcp(2222, "hello").await).await?;
        show("Sending \"hello\" to public port 2222:", &answer);
        expect(&answer, &["git.demo.svc:22 got hello"])?;
        expect(&self.kubectl("get twt,twa -n demo").await?.ok()?.stdout, &["3 ready"])
    }

    async fn delete(&self) -> Result<()> {
        heading("Deleting the tunnel frees its invite");
        let hub = &self.0.hub;
        let holdings = || format!("invites: {}, reserved ports: {}", hub.invites().len(), hub.reservations().len());
        show("The hub holds:", holdings());
        hub.invite()?;
        self.kubectl("delete -f tunnel.yaml --timeout=90s").await?.ok()?;
        show("The hub holds:", holdings());
        expect(&holdings(), &["invites: 0, reserved ports: 0"])?;
        ensure!(self.0.https("shop.example.com").await.is_err(), "shop.example.com is still served");
        Ok(())
    }

    async fn hand_over(&self) -> Result<()> {
        heading("The tunnel comes back, and the cluster is yours");
        self.0.hub.reload();
        self.kubectl("apply -f tunnel.yaml").await?.ok()?;
        self.visit("shop.example.com", "shop.demo.svc:443").await?;
        let (kubeconfig, kubectl) = (self.0.kubeconfig(), Tool::Kubectl.path().await?);
        let ca = kubeconfig.with_file_name("origins.crt");
        std::fs::write(&ca, self.0.origins.ca())?;
        let commands = [
            format!("export KUBECONFIG='{}'", kubeconfig.display()),
            format!("alias kubectl=\"'{}'\"", kubectl.display()),
            "kubectl describe twt edge -n demo".into(),
            format!(
                "curl --noproxy '*' --cacert '{}' --connect-to ::{} https://shop.example.com/",
                ca.display(),
                self.0.edge.https_address()
            ),
        ];
        show("In another terminal:", commands.join("\n"));
        println!("\nThe manifests are in {FOLDER}. Ctrl-C stops everything.");
        Ok(())
    }
}
