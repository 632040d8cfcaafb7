//! The load generator: prepared HTTP/1.1 requests over TLS, with every answer checked.
//!
//! A general HTTP client would cost about as much for each review as the server does.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures::future::try_join_all;
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use crate::figures::{millis, percentile};
use crate::fixtures::{Case, Review};
use crate::machine::cpu_seconds;

const CONNECTIONS: usize = 16;
/// How long past the end of a round a server may take to answer.
const GRACE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Webhook {
    Validate,
    Mutate,
    Opa,
}

pub struct Target {
    webhook: Webhook,
    address: SocketAddr,
    tls: TlsConnector,
    requests: Vec<Review>,
}

pub struct Round {
    pub rate: f64,
    pub p99_millis: f64,
    pub server_micros: f64,
    /// The share of its core that the generator used.
    pub generator_load: f64,
}

#[derive(Deserialize)]
struct Answer<'a> {
    #[serde(borrow)]
    response: Verdict<'a>,
}

#[derive(Deserialize)]
struct Verdict<'a> {
    uid: &'a str,
    allowed: bool,
    warnings: Option<IgnoredAny>,
    patch: Option<IgnoredAny>,
}

impl Target {
    pub fn new(webhook: Webhook, address: SocketAddr, ca: &[u8], mut requests: Vec<Review>) -> Result<Target> {
        let path = match webhook {
            Webhook::Validate => "/validate",
            Webhook::Mutate => "/mutate",
            Webhook::Opa => "/",
        };
        for Review { body, .. } in &mut requests {
            let headers =
                format!("Host: {address}\r\nContent-Type: application/json\r\nContent-Length: {}", body.len());
            *body = format!("POST {path} HTTP/1.1\r\n{headers}\r\n\r\n{body}");
        }
        Ok(Target { webhook, address, tls: Arc::new(towonel_sandbox::client_config(ca)?).into(), requests })
    }

    /// Each connection sends its next review as soon as it has the last answer.
    pub async fn round(&self, server: u32, length: Duration) -> Result<Round> {
        let streams = try_join_all((0..CONNECTIONS).map(|_| self.connect())).await?;
        let (server_before, own_before) = (cpu_seconds(server)?, cpu_seconds(std::process::id())?);
        let began = Instant::now();
        let drive = async |(number, mut stream)| {
            let (mut times, mut buffer) = (Vec::new(), Vec::with_capacity(4096));
            for request in self.requests.iter().cycle().skip(number * self.requests.len() / CONNECTIONS) {
                let sent = Instant::now();
                if sent - began >= length {
                    break;
                }
                self.ask(&mut stream, request, &mut buffer).await?;
                times.push(millis(sent.elapsed()));
            }
            anyhow::Ok(times)
        };
        let driven = futures::stream::FuturesUnordered::from_iter(streams.into_iter().enumerate().map(drive));
        let times: Vec<f64> = tokio::time::timeout(length + GRACE, futures::TryStreamExt::try_concat(driven)).await??;
        let (seconds, count) = (began.elapsed().as_secs_f64(), times.len() as f64);
        Ok(Round {
            rate: count / seconds,
            server_micros: (cpu_seconds(server)? - server_before) * 1e6 / count,
            generator_load: (cpu_seconds(std::process::id())? - own_before) / seconds,
            p99_millis: percentile(times, 99),
        })
    }

    /// Sends a faulty Service on a new connection.
    pub async fn expect_denial(&self) -> Result<()> {
        let faulty = self.requests.iter().find(|request| request.case == Case::Faulty).context("none is faulty")?;
        self.ask(&mut self.connect().await?, faulty, &mut Vec::new()).await
    }

    async fn connect(&self) -> Result<TlsStream<TcpStream>> {
        let tcp = TcpStream::connect(self.address).await?;
        tcp.set_nodelay(true)?;
        Ok(self.tls.connect(self.address.ip().into(), tcp).await?)
    }

    async fn ask(&self, stream: &mut TlsStream<TcpStream>, request: &Review, buffer: &mut Vec<u8>) -> Result<()> {
        stream.write_all(request.body.as_bytes()).await?;
        stream.flush().await?;
        buffer.clear();
        loop {
            ensure!(stream.read_buf(buffer).await? > 0, "{:?} closed the connection", self.webhook);
            if let Some(body) = whole_body(buffer)? {
                return self.check(request, body);
            }
        }
    }

    fn check(&self, Review { case, uid, .. }: &Review, body: &[u8]) -> Result<()> {
        let verdict = serde_json::from_slice::<Answer>(body)?.response;
        // An update changes the hostname, and so withdraws the old one.
        let draws_warning = self.webhook == Webhook::Validate && matches!(case, Case::Conflict | Case::Update);
        let is_right = verdict.uid == uid
            && verdict.allowed == (self.webhook == Webhook::Mutate || *case != Case::Faulty)
            && verdict.warnings.is_some() == draws_warning
            && verdict.patch.is_some() == (self.webhook == Webhook::Mutate);
        ensure!(is_right, "a wrong verdict from {:?} on {case:?}: {}", self.webhook, String::from_utf8_lossy(body));
        Ok(())
    }
}

/// Nothing until all of the answer has arrived.
fn whole_body(answer: &[u8]) -> Result<Option<&[u8]>> {
    let Some(end) = answer.windows(4).position(|bytes| bytes == b"\r\n\r\n") else { return Ok(None) };
    let (head, body) = (str::from_utf8(&answer[..end])?, &answer[end + 4..]);
    ensure!(head.starts_with("HTTP/1.1 200"), "{}", String::from_utf8_lossy(answer));
    let mut headers = head.lines().filter_map(|line| line.split_once(':'));
    let length = headers.find(|(name, _)| name.eq_ignore_ascii_case("content-length"));
    Ok(body.get(..length.context("an answer has no Content-Length")?.1.trim().parse()?))
}
