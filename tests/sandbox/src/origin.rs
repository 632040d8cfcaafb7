//! Origins that say who they are and what reached them, and the names that agents find them by.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream, UdpSocket};
use tokio::task::JoinSet;

use crate::tls::Authority;
use crate::towonel::edge::read_server_name;
use crate::towonel::{Protocol, wire};
use crate::{LOOPBACK, accept_all, lock, own_loopback};

/// Answers an HTTP or HTTPS request, a line of text or a datagram with `<name> got <address or text>`,
/// and adds ` via PROXY v2` when that header came first.
pub struct Origin {
    tcp: SocketAddr,
    udp: SocketAddr,
    _listeners: JoinSet<()>,
}

impl Origin {
    /// Listens on TCP and UDP, with certificates that nobody trusts.
    pub async fn listen(name: &str, address: SocketAddr) -> Result<Self> {
        Self::signed_by(Authority::new()?.into(), name.into(), address).await
    }

    async fn signed_by(authority: Arc<Authority>, name: Arc<str>, address: SocketAddr) -> Result<Self> {
        let (listener, socket) = (TcpListener::bind(address).await?, UdpSocket::bind(address).await?);
        let (tcp, udp) = (listener.local_addr()?, socket.local_addr()?);
        let mut listeners = JoinSet::new();
        listeners.spawn(answer_datagrams(socket, name.clone()));
        listeners.spawn(accept_all(listener, move |stream| answer(stream, name.clone(), authority.clone())));
        Ok(Self { tcp, udp, _listeners: listeners })
    }
}

async fn answer_datagrams(socket: UdpSocket, name: Arc<str>) {
    let mut buffer = vec![0; 65_535];
    while let Ok((length, sender)) = socket.recv_from(&mut buffer).await {
        let answer = format!("{name} got {}", String::from_utf8_lossy(&buffer[..length]));
        let _ = socket.send_to(answer.as_bytes(), sender).await;
    }
}

async fn first_byte(stream: &TcpStream) -> Result<u8> {
    let mut byte = [0];
    ensure!(stream.peek(&mut byte).await? == 1, "closed");
    Ok(byte[0])
}

async fn answer(mut stream: TcpStream, name: Arc<str>, authority: Arc<Authority>) -> Result<()> {
    const TLS_HANDSHAKE: u8 = 0x16;
    let mut via = "";
    if first_byte(&stream).await? == wire::PROXY_SIGNATURE[0] {
        let mut header = [0; 14];
        stream.read_exact(&mut header).await?;
        ensure!(header.starts_with(wire::PROXY_SIGNATURE), "not a PROXY header");
        wire::read_frame(&mut stream).await?;
        via = " via PROXY v2";
    }
    if first_byte(&stream).await? != TLS_HANDSHAKE {
        let (reader, mut writer) = stream.split();
        let mut lines = BufReader::new(reader).lines();
        while let Some(line) = lines.next_line().await? {
            let Some(path) = line.strip_prefix("GET ").and_then(|rest| rest.strip_suffix(" HTTP/1.1")) else {
                writer.write_all(format!("{name} got {line}{via}\n").as_bytes()).await?;
                continue;
            };
            let mut host = String::new();
            while let Some(header) = lines.next_line().await?.filter(|header| !header.is_empty()) {
                header.to_ascii_lowercase().strip_prefix("host: ").inspect(|value| host = value.to_string());
            }
            let body = format!("{name} got {host}{path}{via}\n");
            writer
                .write_all(format!("HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{body}", body.len()).as_bytes())
                .await?;
        }
        return Ok(());
    }

    let (hostname, hello) = read_server_name(&mut stream).await?;
    let (reader, writer) = stream.split();
    let replayed = tokio::io::join(hello.as_slice().chain(reader), writer);
    let mut tls = BufReader::new(authority.issue(&[&hostname])?.acceptor()?.accept(replayed).await?);
    let mut line = String::new();
    while line != "\r\n" {
        line.clear();
        ensure!(tls.read_line(&mut line).await? > 0, "closed inside a request");
    }
    let body = format!("{name} got {hostname}{via}\n");
    let response = format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    tls.write_all(response.as_bytes()).await?;
    Ok(tls.shutdown().await?)
}

/// Stands in for cluster DNS. An agent on it can reach nothing but the origins added here.
#[derive(Clone)]
pub struct Network {
    origins: Arc<Mutex<HashMap<String, Origin>>>,
    authority: Arc<Authority>,
    /// Where short names are looked up.
    namespace: String,
}

impl Network {
    pub fn new() -> Result<Self> {
        Ok(Self { origins: Arc::default(), authority: Authority::new()?.into(), namespace: "default".into() })
    }

    /// Starts an origin for an address such as `shop.web.svc:443`.
    pub async fn add(&self, address: &str) -> Result<()> {
        let origin = Origin::signed_by(self.authority.clone(), address.into(), LOOPBACK).await?;
        lock(&self.origins).insert(address.into(), origin);
        Ok(())
    }

    /// As [`add`](Self::add), for a real program: on that very port, at a loopback address of the host's own.
    pub async fn add_at_its_port(&self, address: &str) -> Result<()> {
        let (host, port) = address.rsplit_once(':').context("an origin has a port")?;
        let listen = SocketAddr::new(self.address_of(host).unwrap_or_else(own_loopback), port.parse()?);
        let origin = Origin::signed_by(self.authority.clone(), address.into(), listen).await?;
        lock(&self.origins).insert(address.into(), origin);
        Ok(())
    }

    pub fn remove(&self, address: &str) {
        lock(&self.origins).remove(address);
    }

    pub(crate) fn address_of(&self, host: &str) -> Option<IpAddr> {
        let origins = lock(&self.origins);
        origins.iter().find(|(address, _)| address.split(':').next() == Some(host)).map(|(_, origin)| origin.tcp.ip())
    }

    /// The CA of the origins' certificates, as PEM.
    pub fn ca(&self) -> String {
        self.authority.pem()
    }

    pub(crate) fn seen_from(&self, namespace: &str) -> Self {
        Self { namespace: namespace.into(), ..self.clone() }
    }

    pub(crate) fn resolve(&self, protocol: Protocol, address: &str) -> Option<SocketAddr> {
        let (host, port) = address.rsplit_once(':')?;
        let host = host.trim_end_matches('.').trim_end_matches(".cluster.local");
        let origins = lock(&self.origins);
        let search = [format!(".{}.svc", self.namespace), ".svc".into(), String::new()];
        let origin = search.iter().find_map(|suffix| origins.get(&format!("{host}{suffix}:{port}")))?;
        Some(if protocol == Protocol::Tcp { origin.tcp } else { origin.udp })
    }

    /// Sends an HTTPS request for `hostname` to `edge`, checking the origin's certificate, and returns the body.
    pub async fn https(&self, edge: SocketAddr, hostname: &str) -> Result<String> {
        let client = tokio_rustls::TlsConnector::from(Arc::new(crate::client_config(self.ca().as_bytes())?));
        let handshake = client.connect(hostname.to_owned().try_into()?, TcpStream::connect(edge).await?);
        let mut tls = handshake.await.with_context(|| format!("{hostname} is not served"))?;
        tls.write_all(format!("GET / HTTP/1.1\r\nhost: {hostname}\r\n\r\n").as_bytes()).await?;
        let mut response = String::new();
        tls.read_to_string(&mut response).await?;
        Ok(response.split_once("\r\n\r\n").context("no HTTP response")?.1.trim_end().into())
    }
}
