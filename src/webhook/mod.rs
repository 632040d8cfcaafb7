//! The admission webhooks: an HTTPS server, its certificates and its registration.

mod admission;
mod certs;
pub mod registration;
mod reviewer;
mod server;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use kube::Client;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::listen::BindAddress;
use crate::telemetry::Gate;
pub use admission::Admission;
use registration::{FailurePolicy, WebhookUrl};
pub use reviewer::{BadReview, Phase, Reviewer};

#[derive(clap::Args)]
#[group(id = "webhook")]
#[command(next_help_heading = "Webhooks")]
pub struct Flags {
    /// Where to serve /validate and /mutate; 0 turns the webhooks off
    #[arg(long, value_name = "[HOST]:PORT", default_value = ":9443")]
    webhook_bind_address: BindAddress,

    /// Register both webhooks at this address, for a run outside the cluster
    #[arg(long, value_name = "https://HOST:PORT")]
    webhook_url: Option<WebhookUrl>,

    /// With --webhook-url: what the API server does with a write when the webhook does not answer
    #[arg(long, value_name = "POLICY", default_value = "Ignore", ignore_case = true, requires = "webhook_url")]
    webhook_failure_policy: FailurePolicy,

    /// Serve tls.crt and tls.key from this folder, and put its ca.crt in caBundle [default: self-issued]
    #[arg(long, value_name = "DIR")]
    webhook_cert_dir: Option<PathBuf>,
}

pub struct Webhook(Option<(TcpListener, certs::Keeper)>);

impl Webhook {
    /// Listens and, for a run outside the cluster, registers. `user` is the name we write under.
    pub async fn bind(flags: Flags, client: &Client, namespace: &str, user: &str) -> anyhow::Result<Self> {
        let Some(listener) = flags.webhook_bind_address.bind("--webhook-bind-address").await? else {
            ensure!(flags.webhook_url.is_none(), "--webhook-url needs a --webhook-bind-address other than 0");
            return Ok(Self(None));
        };
        let keeper = certs::Keeper::new(client, namespace, flags.webhook_cert_dir)?;
        if let Some(url) = &flags.webhook_url {
            registration::register(client, url, flags.webhook_failure_policy, user)
                .await
                .context("cannot register the webhooks")?;
            tracing::info!(%url, "registered the webhooks; they skip every write by {user}, so try them as another user");
        }
        Ok(Self(Some((listener, keeper))))
    }

    /// Answers reviews until `delay` after `stop`, then finishes those under way.
    pub async fn run(
        self,
        reviewer: Arc<dyn Reviewer>,
        trusted: Gate,
        stop: &CancellationToken,
        delay: Duration,
    ) -> anyhow::Result<()> {
        let Some((listener, keeper)) = self.0 else {
            trusted.open();
            return Ok(());
        };
        let tls = server::acceptor(keeper.resolver())?;
        // In a task of its own, so that a long reconcile pass never delays a connection.
        let server = tokio::spawn(server::serve(listener, tls, reviewer, stop.clone(), delay));
        tokio::select! {
            ended = server => ended.context("the webhook server failed"),
            never = keeper.run(trusted) => match never {},
        }
    }
}
