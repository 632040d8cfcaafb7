//! Another machine on the tailnet, from which a test connects.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::time::timeout;

use super::Headscale;
use super::container::Container;
use crate::visit::Connection;
use crate::{eventually, own_loopback};

/// Before two nodes have found each other, a connection only hangs.
const PATIENCE: Duration = Duration::from_secs(8);

pub struct Member {
    container: Container,
    proxy: SocketAddr,
}

impl Member {
    /// Fails with the server's words if it does not take the key.
    pub async fn join(server: &Headscale, name: &str, key: &str) -> Result<Self> {
        let address = own_loopback();
        let (mut container, proxy) = (Container::new(address, !server.ca.is_empty())?, SocketAddr::new(address, 1055));
        container.write("/run/ca.crt", server.ca.as_bytes())?;
        let variables = [
            ("TS_AUTHKEY", key.into()),
            ("TS_HOSTNAME", name.into()),
            ("TS_EXTRA_ARGS", format!("--login-server={}", server.url)),
            ("TS_STATE_DIR", "/tmp".into()),
            ("TS_NO_LOGS_NO_SUPPORT", "true".into()),
            ("TS_OUTBOUND_HTTP_PROXY_LISTEN", proxy.to_string()),
            ("SSL_CERT_FILE", "/run/ca.crt".into()),
        ];
        container.variables.extend(variables.map(|(name, value)| (name.into(), value)));
        container.start(&["containerboot".into()])?;
        let has_joined = eventually("a member to join", async || {
            let has_joined = container.log().contains("Startup complete");
            ensure!(has_joined || !container.is_running(), "{}", container.log_tail());
            Ok(has_joined)
        });
        ensure!(has_joined.await?, "{name} cannot join:\n{}", container.log_tail());
        Ok(Self { container, proxy })
    }

    /// `address` is a name or an address on the tailnet, with a port.
    pub async fn connect(&self, address: &str) -> Result<Connection> {
        let mut connection = Connection::open(self.proxy).await?;
        let request = format!("CONNECT {address} HTTP/1.1\r\nhost: {address}\r\n\r\n");
        let answer = timeout(PATIENCE, connection.upgrade(&request)).await.context("no answer")??;
        ensure!(answer.starts_with("HTTP/1.1 200"), "{answer}");
        Ok(connection)
    }

    pub async fn say(&self, address: &str, line: &str) -> Result<String> {
        self.connect(address).await?.say(line).await
    }

    pub fn log_tail(&self) -> String {
        self.container.log_tail()
    }
}
