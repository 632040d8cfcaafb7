//! The simulated agent. It reads its environment once and never reloads.

mod config;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use tokio::io::{AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpStream, UdpSocket};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use self::config::Proxy;
pub use self::config::{AgentConfig, Env};
use super::hub::{BOOTSTRAP, ENTRIES};
use super::wire::{self, Bootstrap, Entry, Hello, Offer, Protocol, Target};
use crate::{Network, tls};

/// The real agent waits 10 to 60 seconds.
const RETRY: Duration = Duration::from_millis(500);

/// `Ok` while it has a session with the edge, else what keeps it from one.
type Readiness = Result<(), String>;

/// Dropping it cuts its connections, as SIGTERM does. Its bindings stay on the hub.
pub struct Agent {
    pub readiness: watch::Receiver<Readiness>,
    _task: JoinSet<()>,
}

impl Agent {
    /// Origins are looked up in `network`, or by the system's resolver when there is none.
    pub fn start(config: AgentConfig, network: Option<Network>) -> Self {
        let (report, readiness) = watch::channel(Err("starting".into()));
        let mut task = JoinSet::new();
        task.spawn(Arc::new(Running { config, network, report }).run());
        Self { readiness, _task: task }
    }
}

struct Running {
    config: AgentConfig,
    network: Option<Network>,
    report: watch::Sender<Readiness>,
}

impl Running {
    async fn run(self: Arc<Self>) {
        let bootstrap = loop {
            match self.start_up().await {
                Ok(bootstrap) => break bootstrap,
                Err(error) => self.back_off(error).await,
            }
        };
        loop {
            let Err(error) = self.clone().hold_session(&bootstrap).await;
            self.back_off(error).await;
        }
    }

    async fn back_off(&self, error: anyhow::Error) {
        let state = Err(format!("{error:#}"));
        if *self.report.borrow() != state {
            let _ = self.report.send_replace(state);
        }
        sleep(RETRY).await;
    }

    async fn start_up(&self) -> Result<Bootstrap> {
        let AgentConfig { token, iroh_port, raw, .. } = &self.config;
        let (hub, http) = (wire::hub_url_in(token)?, tls::http_client("")?);
        if let Some(port) = iroh_port {
            port.parse::<u16>().context("TOWONEL_AGENT_IROH_PORT")?;
        }
        let bootstrap: Bootstrap = post(&http, format!("{hub}{BOOTSTRAP}"), token).await?.json().await?;
        let mut entries = vec![Entry::Hostnames(bootstrap.hostnames.clone())];
        for protocol in [Protocol::Tcp, Protocol::Udp] {
            let own = raw.iter().filter(|raw| raw.protocol == protocol);
            entries.push(Entry::KeepOnly { protocol, names: own.clone().map(|raw| raw.name.clone()).collect() });
            entries.extend(own.map(|raw| Entry::Bind {
                protocol,
                name: raw.name.clone(),
                first: raw.first,
                last: raw.last,
            }));
        }
        for entry in entries {
            post(&http, format!("{hub}{ENTRIES}"), &(token, entry)).await?;
        }
        Ok(bootstrap)
    }

    async fn hold_session(self: Arc<Self>, bootstrap: &Bootstrap) -> Result<std::convert::Infallible> {
        let mut session = TcpStream::connect(&bootstrap.edge).await.context("cannot dial the edge")?;
        wire::send(&mut session, &Hello::Session { tenant: bootstrap.tenant.clone() }).await?;
        wire::receive::<String>(&mut session).await?;
        let _ = self.report.send_replace(Ok(()));
        let mut streams = JoinSet::new();
        loop {
            let offer = wire::receive(&mut session).await.context("the edge has gone")?;
            streams.spawn(self.clone().take(offer, session.peer_addr()?));
            while streams.try_join_next().is_some() {}
        }
    }

    async fn take(self: Arc<Self>, offer: Offer, edge: std::net::SocketAddr) -> Result<()> {
        let mut stream = TcpStream::connect(edge).await?;
        stream.set_nodelay(true)?;
        wire::send(&mut stream, &Hello::Stream(offer.stream)).await?;
        let (origin, proxy) = match offer.target {
            Target::Hostname(hostname) => {
                // Of two equal names the later wins.
                let named = |pattern: String| {
                    self.config.https.iter().rfind(|https| https.hostname.eq_ignore_ascii_case(&pattern))
                };
                let https = wire::patterns(&hostname).find_map(named).context("no such service")?;
                (&https.origin, https.proxy_protocol.unwrap_or(Proxy::V2))
            }
            Target::Service { protocol, name, port } => {
                let raw = self.config.raw.iter().find(|raw| raw.protocol == protocol && raw.name == name);
                let raw = raw.context("no such service")?;
                if protocol == Protocol::Udp {
                    let origin = if raw.is_range { format!("{}:{port}", raw.origin) } else { raw.origin.clone() };
                    return self.carry_datagrams(stream, &origin, Duration::from_secs(raw.idle_timeout_secs)).await;
                }
                (&raw.origin, raw.proxy)
            }
        };
        let mut origin = TcpStream::connect(self.resolve(Protocol::Tcp, origin).await?).await?;
        origin.set_nodelay(true)?;
        if proxy == Proxy::V2 {
            origin.write_all(&wire::proxy_header(offer.visitor, edge)).await?;
        }
        Ok(copy_bidirectional(&mut stream, &mut origin).await.map(drop)?)
    }

    async fn carry_datagrams(&self, stream: TcpStream, origin: &str, idle: Duration) -> Result<()> {
        let origin = self.resolve(Protocol::Udp, origin).await?;
        let local = match origin {
            _ if self.network.is_some() => "127.0.0.1:0",
            std::net::SocketAddr::V4(_) => "0.0.0.0:0",
            std::net::SocketAddr::V6(_) => "[::]:0",
        };
        let socket = UdpSocket::bind(local).await?;
        socket.connect(origin).await?;
        let (mut from_edge, mut to_edge) = stream.into_split();
        let inward = async {
            loop {
                socket.send(&timeout(idle, wire::read_frame(&mut from_edge)).await??).await?;
            }
        };
        let outward = async {
            let mut buffer = vec![0; 65_535];
            loop {
                let length = socket.recv(&mut buffer).await?;
                wire::write_frame(&mut to_edge, &buffer[..length]).await?;
            }
        };
        tokio::select! {
            ended = inward => ended,
            ended = outward => ended,
        }
    }

    async fn resolve(&self, protocol: Protocol, origin: &str) -> Result<std::net::SocketAddr> {
        let address = match &self.network {
            Some(network) => network.resolve(protocol, origin),
            None => tokio::net::lookup_host(origin).await?.next(),
        };
        address.with_context(|| format!("{origin} does not resolve"))
    }
}

async fn post(http: &reqwest::Client, url: String, body: &impl Serialize) -> Result<reqwest::Response> {
    let answer = http.post(url).json(body).send().await?;
    let status = answer.status();
    ensure!(status.is_success(), "the hub says {status}: {}", answer.text().await?);
    Ok(answer)
}
