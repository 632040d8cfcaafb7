//! Tunnels, their tokens and their configurations.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::envelope::{Answer, Listing, Refusal, success};
use super::ingress::Config;
use super::routes::Call;
use super::state::{SOME_TIME, new_uuid};
use super::{ACCOUNT, Connector, State};
use crate::random;

const LISTING: Listing = Listing { filters: &["name", "is_deleted"], sizes: 1..=1000, default_size: 20 };

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ConfigSource {
    #[default]
    Local,
    Cloudflare,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tunnel {
    pub id: String,
    pub name: String,
    pub config_src: ConfigSource,
    /// As it was sent. Null at version 0.
    pub config: Value,
    pub version: i64,
    pub token: String,
    /// Those whose connections are listed, dropped ones too.
    pub connectors: Vec<Connector>,
    pub is_deleted: bool,
    pub(super) has_run: bool,
}

impl Tunnel {
    /// The content of a CNAME that leads here.
    pub fn target(&self) -> String {
        format!("{}.cfargotunnel.com", self.id)
    }

    pub fn status(&self) -> &'static str {
        match self.connectors.iter().any(|connector| connector.is_up) {
            true => "healthy",
            false if self.has_run => "down",
            false => "inactive",
        }
    }

    pub(super) fn rotate_token(&mut self) {
        let claims = json!({"a": ACCOUNT, "t": self.id, "s": BASE64_STANDARD.encode(random::<32>())});
        self.token = BASE64_STANDARD.encode(claims.to_string());
    }

    pub(super) fn set_config(&mut self, config: Value) -> Answer<()> {
        Config::parse(&config).map_err(|error| Refusal::new(400, 1056, format!("bad configuration: {error:#}")))?;
        (self.config, self.version) = (config, self.version + 1);
        Ok(())
    }

    fn describe(&self) -> Value {
        let connections = self.connectors.iter().flat_map(|connector| {
            ["ams01", "ams02", "fra01", "fra02"].map(|place| {
                json!({
                    "id": connector.id, "uuid": connector.id, "client_id": connector.id, "client_version": "2026.8.0",
                    "colo_name": place, "is_pending_reconnect": !connector.is_up, "opened_at": SOME_TIME,
                    "origin_ip": "203.0.113.9",
                })
            })
        });
        json!({
            "id": self.id, "account_tag": ACCOUNT, "name": self.name, "tun_type": "cfd_tunnel", "metadata": {},
            "config_src": self.config_src, "remote_config": self.config_src == ConfigSource::Cloudflare,
            "status": self.status(), "connections": connections.collect::<Vec<_>>(),
            "created_at": SOME_TIME, "deleted_at": self.is_deleted.then_some(SOME_TIME),
        })
    }

    fn describe_config(&self) -> Value {
        json!({
            "account_id": ACCOUNT, "tunnel_id": self.id, "version": self.version, "config": self.config,
            "source": self.config_src, "created_at": SOME_TIME,
        })
    }
}

fn not_found() -> Refusal {
    Refusal::new(404, 1003, "tunnel not found")
}

impl State {
    pub(super) fn live_tunnel(&mut self, id: &str) -> Answer<&mut Tunnel> {
        self.tunnels.iter_mut().find(|tunnel| tunnel.id == id && !tunnel.is_deleted).ok_or_else(not_found)
    }

    pub(super) fn create_tunnel(&mut self, name: &str, config_src: ConfigSource, config: Value) -> Answer<Tunnel> {
        Refusal::invalid("a tunnel needs a name").unless(!name.is_empty())?;
        let is_free = self.live_tunnels().all(|tunnel| tunnel.name != name);
        Refusal::new(409, 1013, "a tunnel with this name exists").unless(is_free)?;
        let mut tunnel = Tunnel {
            id: new_uuid(),
            name: name.into(),
            config_src,
            config: Value::Null,
            version: 0,
            token: String::new(),
            connectors: Vec::new(),
            is_deleted: false,
            has_run: false,
        };
        tunnel.rotate_token();
        if !config.is_null() {
            tunnel.set_config(config)?;
        }
        self.tunnels.push(tunnel.clone());
        Ok(tunnel)
    }
}

#[derive(Deserialize)]
struct NewTunnel {
    name: String,
    #[serde(default)]
    config_src: ConfigSource,
}

pub fn create(state: &mut State, call: &Call) -> Answer {
    let NewTunnel { name, config_src } = call.body()?;
    let tunnel = state.create_tunnel(&name, config_src, Value::Null)?;
    let mut result = tunnel.describe();
    result["token"] = tunnel.token.into();
    success(result)
}

pub fn list(state: &mut State, call: &Call) -> Answer {
    let is_wanted =
        |it: &&Tunnel| call.selects("name", &it.name) && call.selects("is_deleted", &it.is_deleted.to_string());
    LISTING.page(call, state.tunnels.iter().filter(is_wanted).map(Tunnel::describe))
}

pub fn read(state: &mut State, call: &Call) -> Answer {
    success(state.tunnels.iter().find(|tunnel| tunnel.id == call.id).ok_or_else(not_found)?.describe())
}

pub fn delete(state: &mut State, call: &Call) -> Answer {
    let tunnel = state.live_tunnel(call.id)?;
    Refusal::new(400, 1022, "the tunnel has active connections").unless(tunnel.connectors.is_empty())?;
    tunnel.is_deleted = true;
    success(tunnel.describe())
}

pub fn token(state: &mut State, call: &Call) -> Answer {
    success(json!(state.live_tunnel(call.id)?.token))
}

/// Users report the 404. Cloudflare's own types also allow a null configuration.
pub fn read_config(state: &mut State, call: &Call) -> Answer {
    let tunnel = state.live_tunnel(call.id)?;
    Refusal::new(404, 1055, "Configuration for tunnel not found").unless(!tunnel.config.is_null())?;
    success(tunnel.describe_config())
}

/// A tunnel that had a local configuration is remotely managed from then on.
pub fn replace_config(state: &mut State, call: &Call) -> Answer {
    #[derive(Deserialize)]
    struct Body {
        config: Value,
    }
    let tunnel = state.live_tunnel(call.id)?;
    tunnel.set_config(call.body::<Body>()?.config)?;
    tunnel.config_src = ConfigSource::Cloudflare;
    success(tunnel.describe_config())
}

/// A connector that still runs, with a token that is still valid, is back at once.
pub fn delete_connections(state: &mut State, call: &Call) -> Answer {
    let Tunnel { connectors, token, .. } = state.live_tunnel(call.id)?;
    connectors.retain(|it| !call.selects("client_id", &it.id) || it.is_up && it.token == *token);
    success(Value::Null)
}
