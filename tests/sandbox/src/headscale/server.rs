//! A Headscale server with its own relay, and what its administrator can do.

use std::net::SocketAddr;

use anyhow::{Context, Result};
use reqwest::Method;
use serde_json::{Value, json};

use super::network::require_only_loopback;
use crate::process::{Process, Scratch};
use crate::{Identity, Output, own_loopback, tls};

pub struct Headscale {
    process: Option<Process>,
    pub url: String,
    pub api_key: String,
    /// As PEM. Empty without TLS.
    pub ca: String,
    http: reqwest::Client,
    folder: Scratch,
}

impl Headscale {
    pub const DOMAIN: &str = "tailnet.example.com";

    pub async fn started(with_tls: bool) -> Result<Self> {
        require_only_loopback()?;
        let (folder, host) = (Scratch::new()?, own_loopback());
        let at = |port| SocketAddr::new(host, port);
        let url = format!("{}://{}", if with_tls { "https" } else { "http" }, at(8080));
        let mut config = json!({
            "server_url": url, "listen_addr": at(8080), "metrics_listen_addr": at(9090), "grpc_listen_addr": at(9443),
            "unix_socket": folder.join("socket"), "noise": {"private_key_path": folder.join("noise.key")},
            "database": {"type": "sqlite", "sqlite": {"path": folder.join("db.sqlite")}},
            "prefixes": {"v4": "100.64.0.0/10", "v6": "fd7a:115c:a1e0::/48"},
            "dns": {"magic_dns": true, "base_domain": Self::DOMAIN, "override_local_dns": false},
            "derp": {"urls": [], "auto_update_enabled": false, "server": {
                "enabled": true, "region_id": 999, "region_code": "own", "region_name": "own", "ipv4": host,
                "stun_listen_addr": at(3478), "private_key_path": folder.join("derp.key")}},
            "disable_check_updates": true, "logtail": {"enabled": false}, "log": {"level": "warn"},
        });
        let mut ca = String::new();
        if with_tls {
            let identity = Identity::new(&[&host.to_string()])?;
            config["tls_cert_path"] = json!(folder.write("tls.crt", identity.certificate)?);
            config["tls_key_path"] = json!(folder.write("tls.key", identity.key)?);
            ca = identity.ca;
        }
        folder.write("config.json", config.to_string())?;
        let mut server = Self { process: None, url, api_key: String::new(), http: tls::http_client(&ca)?, ca, folder };
        server.start().await?;
        server.api_key = server.command("apikeys create").await?;
        Ok(server)
    }

    pub async fn start(&mut self) -> Result<()> {
        let mut command = Process::command("headscale");
        command.arg("serve").arg("--config").arg(self.folder.join("config.json"));
        let (http, health) = (self.http.clone(), format!("{}/health", self.url));
        let answers = async || Ok(http.get(&health).send().await?.error_for_status().map(drop)?);
        self.process.insert(Process::spawn(&mut command, &self.folder.join("log"))?).ready("Headscale", answers).await
    }

    pub fn stop(&mut self) {
        self.process = None;
    }

    /// Runs `headscale` with these words, and gives what it prints.
    pub async fn command(&self, words: &str) -> Result<String> {
        let mut command = tokio::process::Command::new("headscale");
        command.args(words.split(' ')).arg("--force").arg("--config").arg(self.folder.join("config.json"));
        Ok(Output::from(command.output().await?).ok()?.stdout.trim().into())
    }

    pub async fn users(&self) -> Result<Vec<Value>> {
        self.list("user", "users").await
    }

    pub async fn nodes(&self) -> Result<Vec<Value>> {
        self.list("node", "nodes").await
    }

    pub async fn keys(&self) -> Result<Vec<Value>> {
        self.list("preauthkey", "preAuthKeys").await
    }

    /// Those that a node could join with.
    pub async fn live_keys(&self) -> Result<Vec<Value>> {
        let (mut keys, now) = (self.keys().await?, k8s_openapi::jiff::Timestamp::now());
        keys.retain(|key| {
            let end = key["expiration"].as_str().and_then(|text| text.parse::<k8s_openapi::jiff::Timestamp>().ok());
            (key["reusable"] == true || key["used"] == false) && end.is_none_or(|end| end > now)
        });
        Ok(keys)
    }

    async fn list(&self, path: &str, field: &str) -> Result<Vec<Value>> {
        let request = self.http.request(Method::GET, format!("{}/api/v1/{path}", self.url)).bearer_auth(&self.api_key);
        let mut answer: Value = request.send().await?.error_for_status()?.json().await?;
        serde_json::from_value(answer[field].take()).with_context(|| format!("no {field}"))
    }
}
