//! `doctor`: does the installation work, or one site, and if not, what is the fix?

use std::io::Write;
use std::net::SocketAddr;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use crate::api::TunnelKind;
use crate::cluster;
use crate::doctor::{self, Check, Grade, site};
use crate::operator::duration;
use crate::plan::Settings;

const PAUSE: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Args {
    /// A hostname, or a source as NAME, KIND/NAME or KIND/NAMESPACE/NAME. Without it the installation is checked
    #[arg(value_name = "SITE")]
    site: Option<String>,

    /// Visit the site at this address, in place of what DNS says
    #[arg(long, value_name = "ADDRESS[:PORT]", requires = "site", value_parser = address)]
    resolve: Option<SocketAddr>,

    /// Check again until nothing fails, for at most this long
    #[arg(long, value_name = "DURATION", num_args = 0..=1, require_equals = true, default_missing_value = "5m", value_parser = duration)]
    wait: Option<Duration>,

    /// The operator's --default-tunnel-kind, for a user who may not read the site's tunnel
    #[arg(long, value_name = "KIND", requires = "site", value_parser = super::rule_flags::kind)]
    default_tunnel_kind: Option<TunnelKind>,

    #[command(flatten)]
    cluster: cluster::Flags,

    /// The site's namespace, or where to try the dry runs; nothing is stored [default: the kubeconfig's namespace]
    #[arg(short, long)]
    namespace: Option<String>,

    /// How to print the checks
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let deadline = Instant::now().checked_add(args.wait.unwrap_or_default());
    let checks = super::runtime::block_on(async {
        loop {
            let examined = examine(&args).await;
            let is_over = deadline.is_some_and(|deadline| Instant::now() >= deadline);
            if is_over || examined.as_deref().is_ok_and(|checks| !has_failed(checks)) {
                return examined;
            }
            tokio::time::sleep(PAUSE).await;
        }
    })?;
    let mut out = std::io::stdout().lock();
    match args.format {
        Format::Text => checks.iter().try_for_each(|check| writeln!(out, "{check}"))?,
        Format::Json => writeln!(out, "{:#}", serde_json::json!({"checks": checks}))?,
    }
    Ok(ExitCode::from(u8::from(has_failed(&checks))))
}

async fn examine(args: &Args) -> anyhow::Result<Vec<Check>> {
    let ((client, user), backends) = (args.cluster.greet().await?, crate::backend::rules());
    let namespace = args.namespace.as_deref().unwrap_or(client.default_namespace());
    let Some(site) = &args.site else { return doctor::examine(&client, &user, namespace, backends).await };
    let settings = Settings { default_kind: args.default_tunnel_kind, ..Settings::default() };
    site::examine(&client, backends, &settings, site::Question { site, namespace, resolve: args.resolve }).await
}

fn has_failed(checks: &[Check]) -> bool {
    checks.iter().any(|check| check.outcome == Grade::Failed)
}

/// Port 0 stands for the site's own.
fn address(text: &str) -> Result<SocketAddr, String> {
    let bare = || text.parse().map(|address| SocketAddr::new(address, 0));
    text.parse().or_else(|_| bare()).map_err(|_| "write an IP address, with or without a port".into())
}
