//! Puts the mirror, admission and the reconciler together from the flags that `serve` was given.

use std::{collections::HashSet, path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Context, bail};
use k8s_openapi::jiff::SignedDuration;
use kube::Client;
use url::Url;

use crate::{
    cluster::{GatewayApi, Mirror},
    finding::Overrides,
    hub::Endpoint,
    plan::Settings,
    reconcile,
    render::{Defaults, EdgeTarget},
    source::value,
    telemetry::Gate,
    webhook::{Admission, Reviewer},
};

const PUBLIC_HUB: &str = "https://hub.towonel.dev/";
const PUBLIC_HUB_EDGES: [&str; 2] = ["EU=edge-eu.towonel.dev", "CA=edge-na.towonel.dev"];

#[derive(clap::Args)]
#[group(id = "operator")]
#[command(next_help_heading = "Tunnels")]
pub struct Flags {
    /// The hub. Tunnels with no key of their own use the one in $TOWONEL_API_KEY
    #[arg(long, value_name = "URL", default_value = PUBLIC_HUB, value_parser = hub_url)]
    towonel_api_url: Url,

    /// PEM file with the private CA of a self-hosted hub
    #[arg(long, value_name = "FILE")]
    towonel_ca_file: Option<PathBuf>,

    /// "false" ignores Gateways and their routes; otherwise they are read whenever their CRDs are installed
    #[arg(long, value_name = "auto|true|false", default_value = "auto")]
    enable_gateway_api: String,

    /// What a region's CNAMEs point at. May be repeated [default: the public hub's edges, with that hub]
    #[arg(long, value_name = "REGION=FQDN")]
    dns_edge_target: Vec<EdgeTarget>,

    /// How long a vanished source's public port is kept for its namespace
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = duration)]
    port_hold: Duration,

    #[command(flatten)]
    settings: Settings,

    #[command(flatten)]
    defaults: Defaults,

    #[command(flatten)]
    overrides: Overrides,
}

/// The flags, checked against each other. This needs no cluster, so a mistake shows at once.
pub struct Checked {
    config: reconcile::Config,
    settings: Settings,
    gateway_api: GatewayApi,
    overrides: Overrides,
}

pub struct Operator {
    mirror: Arc<Mirror>,
    config: reconcile::Config,
    overrides: Overrides,
}

impl Flags {
    pub fn check(self) -> anyhow::Result<Checked> {
        refuse_repeats("--agent-env", self.defaults.agent_env.iter().map(|variable| &variable.name))?;
        refuse_repeats("--dns-edge-target", self.dns_edge_target.iter().map(|target| &target.region))?;
        let namespace = &self.settings.agent_namespace;
        if !namespace.is_empty() && !value::is_dns_label(namespace) {
            bail!("--agent-namespace {namespace:?} cannot be a namespace; use lower-case letters, digits and hyphens");
        }
        let mut edge_targets = self.dns_edge_target;
        if edge_targets.is_empty() && self.towonel_api_url.as_str() == PUBLIC_HUB {
            edge_targets.extend(PUBLIC_HUB_EDGES.iter().flat_map(|target| target.parse()));
        }
        let read = |path: &PathBuf| {
            std::fs::read(path).with_context(|| format!("cannot read --towonel-ca-file {}", path.display()))
        };
        let authorities = self.towonel_ca_file.as_ref().map(read).transpose()?;
        let api_key = std::env::var("TOWONEL_API_KEY").unwrap_or_default();
        let config = reconcile::Config {
            hub: Endpoint::new(self.towonel_api_url, authorities.as_deref())?,
            api_key: Some(api_key.trim()).filter(|key| !key.is_empty()).map(Into::into),
            defaults: self.defaults,
            edge_targets,
            port_hold: self.port_hold,
        };
        let gateway_api = if value::boolean(&self.enable_gateway_api) == Ok(false) {
            GatewayApi::Off
        } else {
            GatewayApi::WhenInstalled
        };
        Ok(Checked { config, settings: self.settings, gateway_api, overrides: self.overrides })
    }
}

impl Operator {
    pub fn new(Checked { config, settings, gateway_api, overrides }: Checked, namespace: &str) -> Operator {
        let settings = Settings { operator_namespace: Some(namespace.into()), ..settings };
        Operator { mirror: Arc::new(Mirror::new(settings, gateway_api)), config, overrides }
    }

    pub fn reviewer(&self) -> Arc<dyn Reviewer> {
        Arc::new(Admission {
            mirror: self.mirror.clone(),
            overrides: self.overrides.clone(),
            defaults: self.config.defaults.clone(),
        })
    }

    /// For every replica. Never returns.
    pub async fn observe(&self, client: &Client, listed: Gate) {
        let open = async {
            self.mirror.until_complete().await;
            listed.open();
        };
        tokio::join!(reconcile::keep_gauges(&self.mirror), open, self.mirror.run(client));
    }

    /// For the leader. Never returns.
    pub async fn reconcile(&self, client: &Client) {
        reconcile::run(client, &self.mirror, &self.config).await;
    }
}

fn refuse_repeats<'a>(flag: &str, mut names: impl Iterator<Item = &'a String>) -> anyhow::Result<()> {
    let mut seen = HashSet::new();
    match names.find(|name| !seen.insert(*name)) {
        Some(name) => bail!("{flag} gives {name} twice; remove one"),
        None => Ok(()),
    }
}

fn hub_url(text: &str) -> Result<Url, String> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| "write the hub's address, such as https://hub.example.com".into())
}

fn duration(text: &str) -> Result<Duration, String> {
    let parsed = if text == "0" { Some(SignedDuration::ZERO) } else { text.parse().ok() };
    parsed.and_then(|signed| signed.try_into().ok()).ok_or_else(|| "write a duration such as 10m, 90s or 1h30m".into())
}
