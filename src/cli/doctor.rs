//! `doctor`: is the installation working, and if not, what is the fix?

use std::io::Write;
use std::process::ExitCode;

use crate::cluster;
use crate::doctor::{self, Grade};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    cluster: cluster::Flags,

    /// Where to try the dry runs; nothing is stored [default: the kubeconfig's namespace]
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
    let checks = super::runtime::block_on(async {
        let client = args.cluster.connect().await?;
        let namespace = args.namespace.as_deref().unwrap_or(client.default_namespace());
        doctor::examine(&client, namespace, crate::backend::rules()).await
    })?;
    let mut out = std::io::stdout().lock();
    match args.format {
        Format::Text => checks.iter().try_for_each(|check| writeln!(out, "{check}"))?,
        Format::Json => writeln!(out, "{:#}", serde_json::json!({"checks": checks}))?,
    }
    let failed = checks.iter().any(|check| check.outcome == Grade::Failed);
    Ok(ExitCode::from(u8::from(failed)))
}
