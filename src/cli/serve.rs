//! `serve`: starts the parts of the operator and stops them in order.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, bail};
use clap::builder::BoolishValueParser;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use super::rule_flags::RuleFlags;
use super::runtime::block_on;
use crate::backend;
use crate::cluster::{self, lease::Election};
use crate::listen::BindAddress;
use crate::operator::{self, Operator};
use crate::telemetry::{self, Readiness};
use crate::webhook::{self, Webhook};

#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Args {
    #[command(flatten)]
    cluster: cluster::Flags,

    /// Namespace of the Lease and of the CA's Secret [default: the pod's, or the kubeconfig's]
    #[arg(long, env = "POD_NAMESPACE")]
    namespace: Option<String>,

    /// Write only while holding the Lease. Turn it off only when there is one replica
    #[arg(long, value_name = "BOOL", default_value = "true", default_missing_value = "true",
          num_args = 0..=1, action = clap::ArgAction::Set, value_parser = BoolishValueParser::new(),
          hide_possible_values = true)]
    leader_elect: bool,

    /// Where to serve /metrics; 0 turns it off
    #[arg(long, value_name = "[HOST]:PORT", default_value = ":8080")]
    metrics_bind_address: BindAddress,

    /// Where to serve /healthz and /readyz; 0 turns them off
    #[arg(long, value_name = "[HOST]:PORT", default_value = ":8081")]
    health_probe_bind_address: BindAddress,

    /// How long to go on answering reviews after SIGTERM, while the Service stops sending them here
    #[arg(long, value_name = "SECONDS", default_value_t = 0)]
    shutdown_delay: u16,

    #[command(flatten)]
    operator: operator::Flags,

    #[command(flatten)]
    rules: RuleFlags,

    #[command(flatten)]
    backends: backend::Flags,

    #[command(flatten)]
    webhook: webhook::Flags,

    #[command(flatten)]
    logs: telemetry::LogFlags,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    args.logs.install();
    block_on(async {
        let stop = stop_on_signal()?;
        serve(args, &stop).await?;
        tracing::info!("stopped");
        Ok(ExitCode::SUCCESS)
    })
}

async fn serve(args: Args, stop: &CancellationToken) -> anyhow::Result<()> {
    let (settings, overrides) = args.rules.split();
    let flags = args.operator.check(settings, overrides, &args.backends)?;
    let readiness = Readiness::until(stop.clone());
    let listed = readiness.gate("the watches have not listed");
    let trusted = readiness.gate("the webhook configurations do not trust the serving certificate");
    telemetry::serve_metrics(&args.metrics_bind_address).await?;
    telemetry::serve_probes(&args.health_probe_bind_address, readiness).await?;

    let client = args.cluster.connect().await?;
    let namespace = args.namespace.filter(|name| !name.is_empty());
    let namespace = namespace.unwrap_or_else(|| client.default_namespace().to_owned());
    let Some(user) = stop.run_until_cancelled(cluster::await_user_name(&client)).await else {
        return Ok(());
    };
    let user = user?;
    tracing::info!(version = env!("CARGO_PKG_VERSION"), user, namespace, "starting");

    let operator = Operator::new(flags, &namespace);
    let on_every_replica = operator.observe(&client, listed);
    let while_leader = || operator.reconcile(&client);

    let webhook = Webhook::bind(args.webhook, &client, &namespace, &user).await?;
    let shutdown_delay = Duration::from_secs(args.shutdown_delay.into());
    let answering = webhook.run(operator.reviewer(), trusted, stop, shutdown_delay);
    let election = Election::new(&client, &namespace, args.leader_elect);
    let writing = election.run(while_leader, stop);

    tokio::select! {
        () = on_every_replica => bail!("the watches ended"),
        ended = async { tokio::try_join!(answering, writing) } => ended.map(drop),
    }
}

fn stop_on_signal() -> anyhow::Result<CancellationToken> {
    let mut terminate = signal(SignalKind::terminate()).context("cannot handle SIGTERM")?;
    let mut interrupt = signal(SignalKind::interrupt()).context("cannot handle SIGINT")?;
    let stop = CancellationToken::new();
    let trigger = stop.clone();
    tokio::spawn(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        tracing::info!("stopping");
        trigger.cancel();
    });
    Ok(stop)
}
