//! cloudflared's `originRequest`.

use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use crate::api::OriginTuning;

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Request {
    pub http_host_header: String,
    pub origin_server_name: String,
    #[serde(rename = "matchSNItoHost")]
    pub match_sni_to_host: bool,
    pub ca_pool: String,
    #[serde(rename = "noTLSVerify")]
    pub no_tls_verify: bool,
    pub bastion_mode: bool,
    pub proxy_type: String,
    pub access: Option<Access>,
    pub http2_origin: bool,
    pub disable_chunked_encoding: bool,
    pub no_happy_eyeballs: bool,
    pub connect_timeout: Option<Value>,
    pub tls_timeout: Option<Value>,
    pub tcp_keep_alive: Option<Value>,
    pub keep_alive_timeout: Option<Value>,
    pub keep_alive_connections: Option<u64>,
}

#[derive(Clone, Deserialize)]
pub struct Access {
    required: Option<bool>,
}

impl Request {
    pub fn check(&self) -> Result<(), String> {
        if self.access.as_ref().is_some_and(|access| access.required != Some(false)) {
            return Err("its Access policies are not in the input; write the route yourself, with `access`".into());
        }
        if self.bastion_mode || !self.proxy_type.is_empty() {
            return Err("a bastion or a SOCKS proxy is not offered, since it opens the pod's whole network".into());
        }
        Ok(())
    }

    pub fn tuning(&self, notes: &mut Vec<String>) -> OriginTuning {
        let mut carried = |name: &str, number: Option<u64>, unit: &str| {
            let number = number.and_then(|it| u16::try_from(it).ok()).filter(|it| *it > 0);
            notes.extend(number.is_none().then(|| format!("{name} is not carried over; ours is 1 to 65535{unit}")));
            number
        };
        let mut time = |name, given: &Option<Value>| carried(name, seconds(given.as_ref()?), " whole seconds");
        OriginTuning {
            http2_origin: self.http2_origin,
            disable_chunked_encoding: self.disable_chunked_encoding,
            no_happy_eyeballs: self.no_happy_eyeballs,
            connect_timeout: time("connectTimeout", &self.connect_timeout),
            tls_timeout: time("tlsTimeout", &self.tls_timeout),
            tcp_keep_alive: time("tcpKeepAlive", &self.tcp_keep_alive),
            keep_alive_timeout: time("keepAliveTimeout", &self.keep_alive_timeout),
            keep_alive_connections: self
                .keep_alive_connections
                .and_then(|it| carried("keepAliveConnections", Some(it), "")),
        }
    }
}

/// A Go duration such as `1m30s`, or a number, as Cloudflare's API has it.
pub fn seconds(given: &Value) -> Option<u64> {
    let Some(text) = given.as_str() else { return given.as_u64() };
    let time = Duration::from(text.parse::<kube::core::Duration>().ok().filter(|it| !it.is_negative())?);
    (time.subsec_nanos() == 0).then_some(time.as_secs())
}
