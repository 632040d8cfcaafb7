//! The agent's environment. Every error here is one that ends the real agent.

use std::collections::{BTreeMap, HashSet};
use std::net::SocketAddr;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::towonel::Protocol;

pub type Env = BTreeMap<String, String>;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Proxy {
    None,
    V2,
}

/// Both act as passthrough.
#[derive(Debug, Default, Deserialize)]
#[serde(tag = "mode", rename_all = "lowercase")]
enum TlsMode {
    #[default]
    Passthrough,
    Terminate,
}

/// Unknown fields are ignored here, and fatal in the other two lists.
#[derive(Debug, Deserialize)]
pub struct Https {
    pub hostname: String,
    pub origin: String,
    pub proxy_protocol: Option<Proxy>,
    #[serde(default, rename = "tls_mode")]
    _tls_mode: TlsMode,
    origin_server_name: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Tcp {
    name: String,
    origin: String,
    listen_port: u16,
    proxy_protocol: Option<Proxy>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Udp {
    name: String,
    origin: String,
    listen_port: Option<u16>,
    listen_port_range: Option<[u16; 2]>,
    idle_timeout_secs: Option<u64>,
}

/// A TCP or UDP service.
#[derive(Debug)]
pub struct Raw {
    pub protocol: Protocol,
    pub name: String,
    /// Only a host when `is_range`.
    pub origin: String,
    pub first: u16,
    pub last: u16,
    pub is_range: bool,
    pub proxy: Proxy,
    pub idle_timeout_secs: u64,
}

impl From<Tcp> for Raw {
    fn from(tcp: Tcp) -> Self {
        Self {
            protocol: Protocol::Tcp,
            name: tcp.name,
            origin: tcp.origin,
            first: tcp.listen_port,
            last: tcp.listen_port,
            is_range: false,
            proxy: tcp.proxy_protocol.unwrap_or(Proxy::None),
            idle_timeout_secs: 0,
        }
    }
}

impl TryFrom<Udp> for Raw {
    type Error = anyhow::Error;

    fn try_from(Udp { name, origin, listen_port, listen_port_range, idle_timeout_secs }: Udp) -> Result<Self> {
        let [first, last] = match (listen_port, listen_port_range) {
            (Some(port), None) => [port, port],
            (None, Some(range)) => range,
            _ => bail!("{name} needs exactly one of listen_port and listen_port_range"),
        };
        ensure!(first <= last && last - first < 512, "{name} has a reversed range, or one over 512 ports");
        let is_range = listen_port_range.is_some();
        let is_bare_host = !origin.contains(':') || origin.parse::<std::net::Ipv6Addr>().is_ok();
        ensure!(!is_range || is_bare_host, "{name} has a range, so its origin must be only a host");
        let idle_timeout_secs = idle_timeout_secs.unwrap_or(60);
        ensure!((1..=3600).contains(&idle_timeout_secs), "{name} has an idle timeout outside 1-3600");
        Ok(Self { protocol: Protocol::Udp, name, origin, first, last, is_range, proxy: Proxy::None, idle_timeout_secs })
    }
}

pub struct AgentConfig {
    pub health_address: SocketAddr,
    pub(super) token: String,
    pub(super) iroh_port: Option<String>,
    pub(super) https: Vec<Https>,
    pub(super) raw: Vec<Raw>,
}

impl AgentConfig {
    pub fn from_env(env: &Env) -> Result<Self> {
        let health = env.get("TOWONEL_AGENT_HEALTH_LISTEN_ADDR").map_or("127.0.0.1:9090", String::as_str);
        let tcp = list::<Tcp>(env, "TOWONEL_AGENT_TCP_SERVICES")?.into_iter().map(|tcp| Ok(tcp.into()));
        let udp = list::<Udp>(env, "TOWONEL_AGENT_UDP_SERVICES")?.into_iter().map(Raw::try_from);
        let config = Self {
            health_address: health.parse().context("TOWONEL_AGENT_HEALTH_LISTEN_ADDR")?,
            token: env.get("TOWONEL_INVITE_TOKEN").context("TOWONEL_INVITE_TOKEN is unset")?.clone(),
            iroh_port: env.get("TOWONEL_AGENT_IROH_PORT").cloned(),
            https: list(env, "TOWONEL_AGENT_SERVICES")?,
            raw: tcp.chain(udp).collect::<Result<_>>()?,
        };
        config.check().map(|()| config)
    }

    fn check(&self) -> Result<()> {
        for name in self.https.iter().filter_map(|https| https.origin_server_name.as_deref()) {
            rustls::pki_types::ServerName::try_from(name).context("origin_server_name")?;
        }
        let (mut names, mut ports) = (HashSet::new(), HashSet::new());
        for Raw { protocol, name, first, last, .. } in &self.raw {
            ensure!(!name.is_empty(), "a service has no name");
            ensure!(names.insert((protocol, name)), "the name {name} repeats");
            ensure!(self.https.iter().all(|https| https.hostname != *name), "the name {name} is also a hostname");
            ensure!(*first != 0, "{name} listens on port 0");
            ensure!((*first..=*last).all(|port| ports.insert((protocol, port))), "{name} shares a port");
        }
        Ok(())
    }
}

fn list<T: DeserializeOwned>(env: &Env, variable: &'static str) -> Result<Vec<T>> {
    serde_json::from_str(env.get(variable).map_or("[]", String::as_str)).context(variable)
}
