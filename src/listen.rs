//! Listening sockets: their addresses, written as Go programs take them, and a cap on connections.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::Context;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;

#[derive(Clone, Debug, PartialEq)]
pub enum BindAddress {
    Off,
    AllInterfaces(u16),
    Host(String, u16),
}

impl FromStr for BindAddress {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if matches!(text, "0" | "") {
            return Ok(Self::Off);
        }
        let (host, port) = text.rsplit_once(':').ok_or("write :PORT or HOST:PORT, or 0 to turn it off")?;
        let port = port.parse().map_err(|_| "the port must be a number up to 65535")?;
        Ok(match host.trim_matches(['[', ']']) {
            "" => Self::AllInterfaces(port),
            host => Self::Host(host.to_owned(), port),
        })
    }
}

impl BindAddress {
    /// Listens, unless turned off. `flag` names the setting in the log and in errors.
    pub async fn bind(&self, flag: &str) -> anyhow::Result<Option<TcpListener>> {
        let (bound, port) = match self {
            Self::Off => return Ok(None),
            Self::Host(host, port) => (TcpListener::bind((host.as_str(), *port)).await, port),
            // `::` takes both families, but not every node has IPv6.
            Self::AllInterfaces(port) => match TcpListener::bind((Ipv6Addr::UNSPECIFIED, *port)).await {
                Ok(listener) => (Ok(listener), port),
                Err(_) => (TcpListener::bind((Ipv4Addr::UNSPECIFIED, *port)).await, port),
            },
        };
        let listener = bound.with_context(|| format!("cannot listen on port {port}; change {flag}"))?;
        tracing::info!(flag, address = %listener.local_addr()?, "listening");
        Ok(Some(listener))
    }
}

/// The open connections of one listener. At the cap the one used longest ago is closed, so
/// clients that connect and stall cannot lock the others out.
pub struct Connections {
    listener: TcpListener,
    cap: usize,
    started: Instant,
    open: Vec<(JoinHandle<()>, LastUse)>,
}

/// When a connection was accepted or last carried a request.
#[derive(Clone)]
pub struct LastUse {
    since: Instant,
    micros: Arc<AtomicU64>,
}

impl LastUse {
    pub fn touch(&self) {
        self.micros.store(self.since.elapsed().as_micros() as u64, Relaxed);
    }

    pub fn elapsed(&self) -> Duration {
        self.since.elapsed().saturating_sub(Duration::from_micros(self.micros.load(Relaxed)))
    }
}

impl Connections {
    pub fn new(listener: TcpListener, cap: usize) -> Self {
        Self { listener, cap, started: Instant::now(), open: Vec::new() }
    }

    /// Waits for one connection and serves it in a task of its own.
    pub async fn accept<F>(&mut self, serve: impl FnOnce(TcpStream, LastUse) -> F)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let stream = match self.listener.accept().await {
            Ok((stream, _)) => stream,
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                // Out of descriptors, most likely; trying again at once would spin.
                return tokio::time::sleep(Duration::from_millis(100)).await;
            }
        };
        self.open.retain(|(task, _)| !task.is_finished());
        if self.open.len() >= self.cap {
            let uses = self.open.iter().map(|(_, used)| used.micros.load(Relaxed));
            if let Some((stalest, _)) = uses.enumerate().min_by_key(|&(_, micros)| micros) {
                self.open.swap_remove(stalest).0.abort();
            }
        }
        let _ = stream.set_nodelay(true);
        let last_use = LastUse { since: self.started, micros: Arc::default() };
        last_use.touch();
        self.open.push((tokio::spawn(serve(stream, last_use.clone())), last_use));
    }
}

#[cfg(test)]
mod tests {
    use super::BindAddress::{self, *};

    #[test]
    fn addresses_are_read_as_go_reads_them() {
        assert_eq!("0".parse(), Ok(Off));
        assert_eq!(":8080".parse(), Ok(AllInterfaces(8080)));
        assert_eq!("[::1]:1".parse(), Ok(Host("::1".into(), 1)));
        assert_eq!("localhost:1".parse(), Ok(Host("localhost".into(), 1)));
        assert_eq!("8080".parse::<BindAddress>(), Err("write :PORT or HOST:PORT, or 0 to turn it off"));
        assert_eq!(":http".parse::<BindAddress>(), Err("the port must be a number up to 65535"));
    }
}
