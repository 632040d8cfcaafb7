//! The token, and the messages between the simulated hub, edge and agent.

use std::net::SocketAddr;

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    Tcp,
    Udp,
}

const TOKEN_PREFIX: &str = "tt_inv_2_";

pub fn new_token(hub_url: &str, invite_id: &str) -> String {
    let [secret, seed] = [(); 2].map(|()| BASE64.encode(crate::random::<32>()));
    format!("{TOKEN_PREFIX}{}.{invite_id}.{secret}.{seed}", BASE64.encode(hub_url))
}

pub fn hub_url_in(token: &str) -> Result<String> {
    let parts = token.strip_prefix(TOKEN_PREFIX).context("the token has the wrong prefix")?;
    let parts = parts.split('.').map(|part| BASE64.decode(part)).collect::<Result<Vec<_>, _>>()?;
    let [url, id, secret, seed] = &parts[..] else { bail!("the token does not have four parts") };
    ensure!([id.len(), secret.len(), seed.len()] == [16, 32, 32], "a part of the token has the wrong length");
    Ok(String::from_utf8(url.clone())?)
}

/// The hub's answer to a starting agent.
#[derive(Deserialize, Serialize)]
pub struct Bootstrap {
    pub tenant: String,
    pub hostnames: Vec<String>,
    pub edge: String,
}

/// What a starting agent appends to its tenant's log.
#[derive(Deserialize, Serialize)]
pub enum Entry {
    Hostnames(Vec<String>),
    KeepOnly { protocol: Protocol, names: Vec<String> },
    Bind { protocol: Protocol, name: String, first: u16, last: u16 },
}

/// An agent's first message on a connection to the edge.
#[derive(Deserialize, Serialize)]
pub enum Hello {
    /// The edge sends its offers here.
    Session { tenant: String },
    /// This connection carries the offer with that number.
    Stream(u64),
}

/// A visitor that the edge hands to an agent.
#[derive(Deserialize, Serialize)]
pub struct Offer {
    pub stream: u64,
    pub target: Target,
    pub visitor: SocketAddr,
}

#[derive(Clone, Deserialize, Serialize)]
pub enum Target {
    Hostname(String),
    Service { protocol: Protocol, name: String, port: u16 },
}

/// The names that may serve a hostname, best first. A wildcard stands for exactly one label.
pub fn patterns(hostname: &str) -> impl Iterator<Item = String> {
    let exact = hostname.to_ascii_lowercase();
    let wildcard = exact.split_once('.').map(|(_, zone)| format!("*.{zone}"));
    std::iter::once(exact).chain(wildcard)
}

pub async fn write_frame(stream: &mut (impl AsyncWrite + Unpin), bytes: &[u8]) -> Result<()> {
    let length = u16::try_from(bytes.len())?.to_be_bytes();
    Ok(stream.write_all(&[&length, bytes].concat()).await?)
}

pub async fn read_frame(stream: &mut (impl AsyncRead + Unpin)) -> Result<Vec<u8>> {
    let mut bytes = vec![0; stream.read_u16().await?.into()];
    stream.read_exact(&mut bytes).await?;
    Ok(bytes)
}

pub async fn send(stream: &mut (impl AsyncWrite + Unpin), message: &impl Serialize) -> Result<()> {
    write_frame(stream, &serde_json::to_vec(message)?).await
}

pub async fn receive<T: DeserializeOwned>(stream: &mut (impl AsyncRead + Unpin)) -> Result<T> {
    Ok(serde_json::from_slice(&read_frame(stream).await?)?)
}

pub const PROXY_SIGNATURE: &[u8; 12] = b"\r\n\r\n\0\r\nQUIT\n";

/// A PROXY protocol v2 header for a TCP connection over IPv6, which can also spell IPv4 addresses.
pub fn proxy_header(from: SocketAddr, to: SocketAddr) -> Vec<u8> {
    let ip = |address: SocketAddr| match address.ip() {
        std::net::IpAddr::V4(ip) => ip.to_ipv6_mapped().octets(),
        std::net::IpAddr::V6(ip) => ip.octets(),
    };
    let ports = [from.port().to_be_bytes(), to.port().to_be_bytes()].concat();
    [&PROXY_SIGNATURE[..], &[0x21, 0x21, 0, 36], &ip(from), &ip(to), &ports].concat()
}
