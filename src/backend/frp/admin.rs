//! The admin API of one frpc pod.

use std::{
    collections::HashMap,
    convert::Infallible,
    net::{IpAddr, SocketAddr},
    time::Duration,
};

use base64::prelude::*;
use reqwest::{Method, Url};
use serde::Deserialize;

use super::render::{ADMIN_PORT, ADMIN_USER};
use crate::remote::{Answer, Failure, Peer, Remote};

/// A pod on a lost node must not hold up the routes of the others for long.
const DEADLINE: Duration = Duration::from_secs(3);

static FRPC: Peer = Peer {
    name: "frpc pod",
    ca_setting: "",
    key_header: Some(("authorization", "Basic ")),
    is_in_cluster: true,
    requests_metric: "towonel_operator_frpc_requests_total",
    duration_metric: "towonel_operator_frpc_request_duration_seconds",
    wait_in_body: |_| None,
};

pub struct Admin(Remote);

/// One pod, with its password.
#[derive(Clone, Copy)]
pub struct Frpc<'a> {
    pub admin: &'a Admin,
    pub address: IpAddr,
    pub password: &'a str,
}

/// By name.
pub type Statuses = HashMap<String, ProxyStatus>;

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct ProxyStatus {
    pub name: String,
    pub status: Phase,
    /// The server's own words, or the resolver's.
    pub err: String,
    pub local_addr: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub enum Phase {
    /// It has not asked the server yet. With a health check, it does not until that has passed once.
    #[serde(rename = "new")]
    New,
    #[serde(rename = "running")]
    Running,
    #[serde(rename = "start error")]
    Refused,
    #[serde(rename = "check failed")]
    Unhealthy,
    #[serde(other)]
    Starting,
}

impl ProxyStatus {
    /// A UDP proxy looks its origin up as it starts. frpc reports a failure like a refusal, but in Go's words.
    pub fn lacks_origin(&self) -> bool {
        self.err.starts_with("lookup ")
    }
}

impl Admin {
    pub fn new() -> anyhow::Result<Admin> {
        Ok(Admin(Remote::new(&FRPC, &"http://frpc".parse()?, None)?))
    }
}

impl Frpc<'_> {
    pub async fn statuses(self) -> Result<Statuses, String> {
        read_statuses(&self.call("status", Method::GET, "status", None).await?)
    }

    /// Proxies that stay the same are left alone, with their connections.
    pub async fn load(self, config: &str) -> Result<(), String> {
        self.call("put_config", Method::PUT, "config", Some(config)).await?;
        self.call("reload", Method::GET, "reload?strictConfig=true", None).await.map(drop)
    }

    /// An answer's body is never quoted: one about the configuration may hold a key.
    async fn call(
        self,
        operation: &'static str,
        method: Method,
        path: &str,
        body: Option<&str>,
    ) -> Result<Vec<u8>, String> {
        let url = format!("http://{}/api/{path}", SocketAddr::new(self.address, ADMIN_PORT));
        let request = self.admin.0.request(method, Url::parse(&url).map_err(|error| error.to_string())?);
        let request = request.timeout(DEADLINE).body(body.unwrap_or_default().to_owned());
        let key = BASE64_STANDARD.encode(format!("{ADMIN_USER}:{}", self.password)).into();
        let read = |Answer { status, body, .. }: Answer| match status.is_success() {
            true => Ok(body),
            false => Err(Failure::<Infallible>::Failed(format!("it answers {status} to {operation}"))),
        };
        self.admin.0.call(operation, &key, request, read).await.map_err(|failure| match failure {
            Failure::Failed(why) => why,
            _ => "it does not take the admin password".into(),
        })
    }
}

pub fn read_statuses(body: &[u8]) -> Result<Statuses, String> {
    let by_type: HashMap<String, Vec<ProxyStatus>> =
        serde_json::from_slice(body).map_err(|_| "its answer is not frpc's status")?;
    Ok(by_type.into_values().flatten().map(|proxy| (proxy.name.clone(), proxy)).collect())
}
