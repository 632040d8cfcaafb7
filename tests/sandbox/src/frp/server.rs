//! An frps outside the cluster, as on a rented machine.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tokio::net::TcpStream;

use super::programs;
use crate::own_loopback;
use crate::process::{Process, Scratch, read_log};

pub const TOKEN: &str = "sandbox-frps-token-3f9c1d";

pub struct Frps {
    process: Option<Process>,
    pub address: IpAddr,
    /// Edit it between starts.
    pub config: Value,
    folder: Scratch,
}

impl Frps {
    pub const PORT: u16 = 7000;
    pub const HTTP: u16 = 8080;
    pub const HTTPS: u16 = 8443;

    /// With [`TOKEN`] and both vhost ports, but not started.
    pub fn new() -> Result<Self> {
        let address = own_loopback();
        let config = json!({"bindAddr": address, "bindPort": Self::PORT, "vhostHTTPPort": Self::HTTP,
            "vhostHTTPSPort": Self::HTTPS, "auth": {"token": TOKEN}, "log": {"disablePrintColor": true}});
        Ok(Self { process: None, address, config, folder: Scratch::new()? })
    }

    pub async fn started() -> Result<Self> {
        let mut frps = Self::new()?;
        frps.start().await?;
        Ok(frps)
    }

    pub async fn start(&mut self) -> Result<()> {
        let config = self.file("frps.json", &self.config.to_string())?;
        let mut command = Process::command(programs().await?.join("frps"));
        command.arg("-c").arg(config).env_clear().env("PATH", "/usr/bin:/bin");
        let (process, login) = (Process::spawn(&mut command, &self.folder.join("log"))?, self.at(Self::PORT));
        self.process
            .insert(process)
            .ready("frps", async || TcpStream::connect(login).await.map(drop).context("closed"))
            .await
    }

    /// Another user's frpc, once the server has granted all its proxies.
    pub async fn client(&self, proxies: Value) -> Result<Process> {
        let (count, log) = (proxies.as_array().map_or(0, Vec::len), self.folder.join("client.log"));
        let config =
            json!({"serverAddr": self.address, "serverPort": Self::PORT, "auth": {"token": TOKEN}, "proxies": proxies});
        let mut command = Process::command(programs().await?.join("frpc"));
        command.arg("-c").arg(self.file("frpc.json", &config.to_string())?).env_clear().env("PATH", "/usr/bin:/bin");
        let mut process = Process::spawn(&mut command, &log)?;
        let granted =
            async || (read_log(&log).matches("start proxy success").count() == count).then_some(()).context("not yet");
        process.ready("frpc", granted).await.map(|()| process)
    }

    pub fn stop(&mut self) {
        self.process = None;
    }

    pub fn at(&self, port: u16) -> SocketAddr {
        SocketAddr::new(self.address, port)
    }

    /// Writes a file for its configuration to name.
    pub fn file(&self, name: &str, content: &str) -> Result<PathBuf> {
        self.folder.write(name, content)
    }

    pub fn log(&self) -> String {
        read_log(&self.folder.join("log"))
    }
}
