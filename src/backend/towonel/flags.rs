//! The flags of `serve` that only Towonel has.

use std::{collections::HashSet, net::IpAddr, path::PathBuf};

use anyhow::{Context, bail};
use url::Url;

use super::{
    hub::Endpoint,
    render::{AgentVariable, EdgeTarget, ExtraEnvironment},
    sync::Towonel,
};
use crate::remote::web_url;

const PUBLIC_HUB: &str = "https://hub.towonel.dev/";
const PUBLIC_HUB_EDGES: [&str; 2] = ["EU=edge-eu.towonel.dev", "CA=edge-na.towonel.dev"];

#[derive(clap::Args)]
#[group(id = "towonel")]
#[command(next_help_heading = "Towonel")]
pub struct Flags {
    /// The hub. Tunnels with no key of their own use the one in $TOWONEL_API_KEY
    #[arg(long, value_name = "URL", default_value = PUBLIC_HUB, value_parser = |text: &str| web_url(text, "the hub's address, such as https://hub.example.com"))]
    towonel_api_url: Url,

    /// PEM file with the private CA of a self-hosted hub
    #[arg(long, value_name = "FILE")]
    towonel_ca_file: Option<PathBuf>,

    /// What a region's CNAMEs point at. May be repeated [default: the public hub's edges, with that hub]
    #[arg(long, value_name = "REGION=FQDN")]
    dns_edge_target: Vec<EdgeTarget>,

    /// A variable for every agent, unless the operator sets that name itself. May be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    agent_env: Vec<AgentVariable>,

    /// The addresses of the operator's own pod. With an IPv6 one among them, agents answer probes over IPv6 too
    #[arg(long, env = "POD_IPS", value_name = "IP", value_delimiter = ',')]
    pod_ips: Vec<IpAddr>,
}

impl Flags {
    pub fn driver(self) -> anyhow::Result<Towonel> {
        refuse_repeats("--agent-env", self.agent_env.iter().map(|variable| &variable.name))?;
        refuse_repeats("--dns-edge-target", self.dns_edge_target.iter().map(|target| &target.region))?;
        let mut edge_targets = self.dns_edge_target;
        if edge_targets.is_empty() && self.towonel_api_url.as_str() == PUBLIC_HUB {
            edge_targets.extend(PUBLIC_HUB_EDGES.iter().flat_map(|target| target.parse()));
        }
        let read = |path: &PathBuf| {
            std::fs::read(path).with_context(|| format!("cannot read --towonel-ca-file {}", path.display()))
        };
        let authorities = self.towonel_ca_file.as_ref().map(read).transpose()?;
        let api_key = std::env::var("TOWONEL_API_KEY").unwrap_or_default();
        Ok(Towonel {
            hub: Endpoint::new(self.towonel_api_url, authorities.as_deref())?,
            api_key: Some(api_key.trim()).filter(|key| !key.is_empty()).map(Into::into),
            environment: ExtraEnvironment { variables: self.agent_env, pod_ips: self.pod_ips },
            edge_targets,
        })
    }
}

fn refuse_repeats<'a>(flag: &str, mut names: impl Iterator<Item = &'a String>) -> anyhow::Result<()> {
    let mut seen = HashSet::new();
    match names.find(|name| !seen.insert(*name)) {
        Some(name) => bail!("{flag} gives {name} twice; remove one"),
        None => Ok(()),
    }
}
