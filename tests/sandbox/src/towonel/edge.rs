//! The simulated edge. It never ends TLS, and hands each visitor to a random agent of the tenant.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream, UdpSocket};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;

use super::hub::{Hub, Shared};
use super::wire::{self, Hello, Offer, Protocol, Target};
use crate::{LOOPBACK, accept_all, lock, random};

pub struct Edge {
    switch: Arc<Switch>,
    https: SocketAddr,
    ports: Mutex<HashMap<(Protocol, u16), SocketAddr>>,
    listeners: Mutex<JoinSet<()>>,
}

/// Joins visitors to agents.
struct Switch {
    hub: Shared,
    sessions: Mutex<Vec<(String, mpsc::UnboundedSender<Offer>)>>,
    offered: Mutex<HashMap<u64, oneshot::Sender<TcpStream>>>,
}

impl Edge {
    pub async fn start(hub: &Hub) -> Result<Self> {
        Self::listen(hub, LOOPBACK, LOOPBACK, None).await
    }

    /// `advertised` is the `host:port` under which agents reach the `agents` listener.
    pub async fn listen(hub: &Hub, https: SocketAddr, agents: SocketAddr, advertised: Option<String>) -> Result<Self> {
        let (https, agents) = (TcpListener::bind(https).await?, TcpListener::bind(agents).await?);
        lock(&hub.state).edge_address = advertised.unwrap_or(agents.local_addr()?.to_string());
        let switch = Arc::new(Switch { hub: hub.state.clone(), sessions: Mutex::default(), offered: Mutex::default() });
        let edge = Self { switch, https: https.local_addr()?, ports: Mutex::default(), listeners: Mutex::default() };
        let switch = edge.switch.clone();
        edge.spawn(accept_all(agents, move |stream| switch.clone().greet_agent(stream)));
        let switch = edge.switch.clone();
        edge.spawn(accept_all(https, move |stream| switch.clone().pass_tls(stream)));
        Ok(edge)
    }

    fn spawn(&self, listener: impl Future<Output = ()> + Send + 'static) {
        lock(&self.listeners).spawn(listener);
    }

    /// What stands for port 443.
    pub fn https_address(&self) -> SocketAddr {
        self.https
    }

    /// The loopback address that stands for a public port. It carries traffic only while that port is bound.
    pub async fn address(&self, protocol: Protocol, port: u16) -> Result<SocketAddr> {
        self.open(protocol, port, LOOPBACK).await
    }

    /// Serves a public port on `address`, unless it is served already.
    pub async fn open(&self, protocol: Protocol, port: u16, address: SocketAddr) -> Result<SocketAddr> {
        if let Some(open) = lock(&self.ports).get(&(protocol, port)) {
            return Ok(*open);
        }
        let switch = self.switch.clone();
        let bound;
        match protocol {
            Protocol::Tcp => {
                let listener = TcpListener::bind(address).await?;
                bound = listener.local_addr()?;
                self.spawn(accept_all(listener, move |stream| switch.clone().pass_tcp(stream, port)));
            }
            Protocol::Udp => {
                let socket = UdpSocket::bind(address).await?;
                bound = socket.local_addr()?;
                self.spawn(switch.pass_udp(socket.into(), port));
            }
        }
        lock(&self.ports).insert((protocol, port), bound);
        Ok(bound)
    }
}

impl Switch {
    async fn greet_agent(self: Arc<Self>, mut stream: TcpStream) -> Result<()> {
        match wire::receive(&mut stream).await? {
            Hello::Stream(number) => {
                let visitor = lock(&self.offered).remove(&number).context("no such offer")?;
                visitor.send(stream).ok().context("the visitor has left")
            }
            Hello::Session { tenant } => {
                let (sender, mut offers) = mpsc::unbounded_channel();
                lock(&self.sessions).push((tenant, sender));
                wire::send(&mut stream, &"welcome").await?;
                loop {
                    tokio::select! {
                        Some(offer) = offers.recv() => wire::send(&mut stream, &offer).await?,
                        _closed = stream.read_u8() => return Ok(()),
                    }
                }
            }
        }
    }

    fn random_agent(&self, tenant: &str) -> Option<mpsc::UnboundedSender<Offer>> {
        let mut sessions = lock(&self.sessions);
        sessions.retain(|(_, offers)| !offers.is_closed());
        let agents: Vec<_> = sessions.iter().filter(|(owner, _)| owner == tenant).collect();
        Some(agents[usize::from_le_bytes(random()).checked_rem(agents.len())?].1.clone())
    }

    /// There is no second try: an agent that lacks the target closes the stream.
    async fn offer(
        &self,
        agent: Option<mpsc::UnboundedSender<Offer>>,
        target: Target,
        visitor: SocketAddr,
    ) -> Result<TcpStream> {
        let agent = agent.context("no agent serves this")?;
        let (stream, (sender, dialled)) = (u64::from_le_bytes(random()), oneshot::channel());
        lock(&self.offered).insert(stream, sender);
        agent.send(Offer { stream, target, visitor }).ok().context("the agent has left")?;
        tokio::select! {
            dialled = dialled => Ok(dialled?),
            () = agent.closed() => {
                lock(&self.offered).remove(&stream);
                anyhow::bail!("the agent has left")
            }
        }
    }

    async fn offer_port(&self, protocol: Protocol, port: u16, visitor: SocketAddr) -> Result<TcpStream> {
        let binding = lock(&self.hub).binding_on(protocol, port).context("the port is not bound")?;
        let target = Target::Service { protocol, name: binding.name, port };
        self.offer(self.random_agent(&binding.tenant), target, visitor).await
    }

    async fn pass_tls(self: Arc<Self>, mut visitor: TcpStream) -> Result<()> {
        let (hostname, hello) = tokio::time::timeout(Duration::from_secs(30), read_server_name(&mut visitor)).await??;
        let agent = wire::patterns(&hostname).find_map(|pattern| {
            let tenant = lock(&self.hub).tenant_serving(&pattern)?;
            self.random_agent(&tenant)
        });
        let mut agent = self.offer(agent, Target::Hostname(hostname), visitor.peer_addr()?).await?;
        agent.write_all(&hello).await?;
        Ok(copy_bidirectional(&mut visitor, &mut agent).await.map(drop)?)
    }

    async fn pass_tcp(self: Arc<Self>, mut visitor: TcpStream, port: u16) -> Result<()> {
        let mut agent = self.offer_port(Protocol::Tcp, port, visitor.peer_addr()?).await?;
        Ok(copy_bidirectional(&mut visitor, &mut agent).await.map(drop)?)
    }

    async fn pass_udp(self: Arc<Self>, socket: Arc<UdpSocket>, port: u16) {
        let mut flows = HashMap::<SocketAddr, mpsc::UnboundedSender<Vec<u8>>>::new();
        let mut tasks = JoinSet::new();
        let mut buffer = vec![0; 65_535];
        while let Ok((length, visitor)) = socket.recv_from(&mut buffer).await {
            flows.retain(|_, flow| !flow.is_closed());
            let flow = flows.entry(visitor).or_insert_with(|| {
                let (flow, datagrams) = mpsc::unbounded_channel();
                tasks.spawn(self.clone().carry_flow(socket.clone(), port, visitor, datagrams));
                flow
            });
            let _ = flow.send(buffer[..length].to_vec());
            while tasks.try_join_next().is_some() {}
        }
    }

    async fn carry_flow(
        self: Arc<Self>,
        socket: Arc<UdpSocket>,
        port: u16,
        visitor: SocketAddr,
        mut datagrams: mpsc::UnboundedReceiver<Vec<u8>>,
    ) -> Result<()> {
        let (mut from_agent, mut to_agent) = self.offer_port(Protocol::Udp, port, visitor).await?.into_split();
        let inward = async {
            while let Some(datagram) = datagrams.recv().await {
                wire::write_frame(&mut to_agent, &datagram).await?;
            }
            Ok(())
        };
        let outward = async {
            loop {
                socket.send_to(&wire::read_frame(&mut from_agent).await?, visitor).await?;
            }
        };
        tokio::select! {
            ended = inward => ended,
            ended = outward => ended,
        }
    }
}

/// The name in a TLS ClientHello, and the bytes that were read to learn it.
pub(crate) async fn read_server_name(stream: &mut TcpStream) -> Result<(String, Vec<u8>)> {
    let mut acceptor = rustls::server::Acceptor::default();
    let mut seen = Vec::new();
    loop {
        let start = seen.len();
        ensure!(stream.read_buf(&mut seen).await? > 0, "closed before a ClientHello");
        let mut fresh = &seen[start..];
        while !fresh.is_empty() {
            acceptor.read_tls(&mut fresh)?;
        }
        if let Some(accepted) = acceptor.accept().map_err(|(error, _)| error)? {
            return Ok((accepted.client_hello().server_name().context("no server name")?.into(), seen));
        }
    }
}
