//! Puts the mirror, admission and the reconciler together from the flags that `serve` was given.

use std::{sync::Arc, time::Duration};

use anyhow::bail;
use k8s_openapi::jiff::SignedDuration;
use kube::Client;

use crate::{
    backend,
    cluster::{GatewayApi, Mirror},
    finding::Overrides,
    model::value,
    plan::Settings,
    reconcile::{self, Running, Tuning},
    render::terminator::CADDY,
    telemetry::Gate,
    webhook::{Admission, Reviewer},
};

#[derive(clap::Args)]
#[group(id = "operator")]
#[command(next_help_heading = "Tunnels")]
pub struct Flags {
    /// "false" ignores Gateways and their routes; otherwise they are read whenever their CRDs are installed
    #[arg(long, value_name = "auto|true|false", default_value = "auto")]
    enable_gateway_api: String,

    /// How long a vanished source's public port is kept for its namespace
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = duration)]
    port_hold: Duration,

    /// Replicas of a newly generated agent; 0 leaves it at one, or under spec.defaultAgent to an autoscaler
    #[arg(long, value_name = "COUNT", default_value_t = 0, allow_negative_numbers = true)]
    default_agent_replicas: u16,

    /// The Caddy image that ends TLS for towonel.io/tls-secret and towonel.io/cert-issuer
    #[arg(long, value_name = "IMAGE", default_value = CADDY.image)]
    tls_image: String,
}

/// The flags, checked against each other. This needs no cluster, so a mistake shows at once.
pub struct Checked {
    drivers: Vec<Box<dyn Running>>,
    settings: Settings,
    overrides: Overrides,
    gateway_api: GatewayApi,
    tuning: Tuning,
}

pub struct Operator {
    mirror: Arc<Mirror>,
    flags: Checked,
}

impl Flags {
    pub fn check(self, settings: Settings, overrides: Overrides, backends: &backend::Flags) -> anyhow::Result<Checked> {
        let namespace = &settings.agent_namespace;
        if !namespace.is_empty() && !value::is_dns_label(namespace) {
            bail!("--agent-namespace {namespace:?} cannot be a namespace; use lower-case letters, digits and hyphens");
        }
        let is_off = value::boolean(&self.enable_gateway_api) == Ok(false);
        Ok(Checked {
            drivers: backends.drivers()?,
            settings: Settings { default_agent_replicas: self.default_agent_replicas, ..settings },
            overrides,
            gateway_api: if is_off { GatewayApi::Off } else { GatewayApi::WhenInstalled },
            tuning: Tuning { port_hold: self.port_hold, tls_image: self.tls_image },
        })
    }
}

impl Operator {
    pub fn new(mut flags: Checked, namespace: &str) -> Operator {
        flags.settings.operator_namespace = Some(namespace.into());
        Operator { mirror: Arc::new(Mirror::new(&flags.settings, backend::rules(), flags.gateway_api)), flags }
    }

    pub fn reviewer(&self) -> Arc<dyn Reviewer> {
        Arc::new(Admission { mirror: self.mirror.clone(), overrides: self.flags.overrides.clone() })
    }

    /// For every replica. It ends only when planning has failed.
    pub async fn observe(&self, client: &Client, listed: Gate) {
        let open = async {
            self.mirror.until_complete().await;
            listed.open();
        };
        tokio::select! {
            _ = async { tokio::join!(reconcile::keep_gauges(&self.mirror), open) } => {}
            () = self.mirror.run(client) => {}
        }
    }

    /// For the leader. Never returns.
    pub async fn reconcile(&self, client: &Client) {
        reconcile::run(client, &self.mirror, &self.flags.drivers, &self.flags.tuning).await;
    }
}

pub fn duration(text: &str) -> Result<Duration, String> {
    let parsed = if text == "0" { Some(SignedDuration::ZERO) } else { text.parse().ok() };
    parsed.and_then(|signed| signed.try_into().ok()).ok_or_else(|| "write a duration such as 10m, 90s or 1h30m".into())
}
