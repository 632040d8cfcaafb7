//! What a visitor sends to an address. Each gives what the [`crate::Origin`] says.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpStream, UdpSocket};
use tokio::time::timeout;

use crate::LOOPBACK;

const PATIENCE: Duration = Duration::from_secs(20);

/// A TCP connection that stays open.
pub struct Connection(BufReader<TcpStream>);

impl Connection {
    pub async fn open(address: SocketAddr) -> Result<Self> {
        Ok(Self(BufReader::new(TcpStream::connect(address).await.with_context(|| format!("{address} is closed"))?)))
    }

    /// Sends an HTTP request that takes the connection over. Gives the answer's head, and with a refusal its first line of text.
    pub(crate) async fn upgrade(&mut self, request: &str) -> Result<String> {
        self.0.write_all(request.as_bytes()).await?;
        let mut answer = String::new();
        while !answer.ends_with("\r\n\r\n") {
            ensure!(self.0.read_line(&mut answer).await? > 0, "the connection was closed");
        }
        if !answer.starts_with("HTTP/1.1 200") {
            self.0.read_line(&mut answer).await?;
        }
        Ok(answer)
    }

    pub async fn say(&mut self, line: &str) -> Result<String> {
        self.0.write_all(format!("{line}\n").as_bytes()).await?;
        let mut answer = String::new();
        ensure!(timeout(PATIENCE, self.0.read_line(&mut answer)).await?? > 0, "the connection was closed");
        Ok(answer.trim_end().into())
    }
}

pub async fn tcp(address: SocketAddr, line: &str) -> Result<String> {
    Connection::open(address).await?.say(line).await
}

/// The path is sent as it is, with any `..` in it.
pub async fn http(address: SocketAddr, host: &str, path: &str) -> Result<String> {
    let mut stream = TcpStream::connect(address).await?;
    stream.write_all(format!("GET {path} HTTP/1.1\r\nhost: {host}\r\nconnection: close\r\n\r\n").as_bytes()).await?;
    let mut response = String::new();
    timeout(PATIENCE, stream.read_to_string(&mut response)).await??;
    let (head, body) = response.split_once("\r\n\r\n").context("no HTTP response")?;
    ensure!(head.starts_with("HTTP/1.1 200"), "{}", head.lines().next().unwrap_or_default());
    Ok(body.trim_end().into())
}

/// Silence is the only refusal, so it gives up soon: retry it.
pub async fn udp(address: SocketAddr, text: &str) -> Result<String> {
    let socket = UdpSocket::bind(LOOPBACK).await?;
    socket.send_to(text.as_bytes(), address).await?;
    let mut buffer = vec![0; 65_535];
    let length = timeout(Duration::from_secs(2), socket.recv(&mut buffer)).await??;
    Ok(String::from_utf8_lossy(&buffer[..length]).into_owned())
}
