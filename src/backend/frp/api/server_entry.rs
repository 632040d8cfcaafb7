//! One server of an FrpTunnel. Doc comments become the text of `kubectl explain`.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::LocalRef;
use crate::api::{SecretKeyRef, is_default};

pub const DEFAULT_PORT: u16 = 7000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ServerEntry {
    /// What towonel.io/server calls it. Routes stay with the name.
    pub name: String,
    /// An FrpServer in this namespace, which gives the address, the token, the CA and the ports.
    #[serde(default, skip_serializing_if = "is_default")]
    pub server_ref: Option<LocalRef>,
    /// The name or address at which frps takes logins.
    #[serde(default, skip_serializing_if = "is_default")]
    pub host: String,
    /// Its port for this protocol; by default 7000.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i32>", range(min = 1, max = 65535))]
    pub port: Option<u16>,
    /// How frpc reaches it. For wss, a reverse proxy must end TLS in front of frps.
    #[serde(default, skip_serializing_if = "is_default")]
    pub protocol: Wire,
    /// The name or address that visitors use, and DNS records point at; by default the host.
    #[serde(default, skip_serializing_if = "is_default")]
    pub public_address: String,
    /// The public ports that routes may have: numbers, or ranges such as "8000-9000". By default any.
    #[serde(default, skip_serializing_if = "is_default")]
    pub allowed_ports: Vec<IntOrString>,
    /// Its vhostHTTPPort, which no TCP route can have. 0 says that it has none.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i32>", range(min = 0, max = 65535))]
    pub http_port: Option<u16>,
    /// Its vhostHTTPSPort, which no TCP route can have. 0 says that it has none.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i32>", range(min = 0, max = 65535))]
    pub https_port: Option<u16>,
    /// Its subDomainHost, under which it takes only names of one more label.
    #[serde(default, skip_serializing_if = "is_default")]
    pub subdomain_host: String,
    /// The Secret, in this namespace, with its token.
    #[serde(default, skip_serializing_if = "is_default")]
    pub token_secret_ref: Option<SecretKeyRef>,
    /// Logs in with OIDC client credentials instead of a token.
    #[serde(default, skip_serializing_if = "is_default")]
    pub oidc: Option<Oidc>,
    /// The frp user, which frps puts before each route's name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub user: String,
    /// How the server is verified. The connection always has TLS.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tls: ClientTls,
    /// A proxy on the way out, for tcp, websocket and wss.
    #[serde(default, skip_serializing_if = "is_default")]
    pub proxy: Option<EgressProxy>,
    /// host:port of the STUN server for peer-to-peer routes; by default frp's, which is a third party's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stun_server: String,
    /// How many connections are opened ahead of need.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pool_count: Option<i32>,
    /// false for a server that has tcpMux off.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tcp_mux: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Wire {
    #[default]
    Tcp,
    Kcp,
    Quic,
    Websocket,
    Wss,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Oidc {
    /// The provider's token endpoint.
    pub token_url: String,
    /// The Secret with the client's id.
    pub client_id_secret_ref: SecretKeyRef,
    /// The Secret with the client's secret.
    pub client_secret_ref: SecretKeyRef,
    /// The audience that frps expects.
    #[serde(default, skip_serializing_if = "is_default")]
    pub audience: String,
    /// Scopes, with spaces between them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scope: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ClientTls {
    /// The Secret with the CA of the server's certificate. Here the key is "ca.crt" when empty.
    #[serde(skip_serializing_if = "is_default")]
    pub ca_secret_ref: Option<SecretKeyRef>,
    /// Verifies the server by the image's public CAs instead.
    #[serde(rename = "systemCA", skip_serializing_if = "is_default")]
    pub system_ca: bool,
    /// The name on the server's certificate; by default the host.
    #[serde(skip_serializing_if = "is_default")]
    pub server_name: String,
    /// A Secret with tls.crt and tls.key, for a server that asks for a certificate.
    #[serde(skip_serializing_if = "is_default")]
    pub client_certificate_secret: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EgressProxy {
    /// Such as http://proxy.internal:3128, or socks5 or ntlm, with no user or password in it.
    pub url: String,
    /// The Secret with the user's name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub username_secret_ref: Option<SecretKeyRef>,
    /// The Secret with the password.
    #[serde(default, skip_serializing_if = "is_default")]
    pub password_secret_ref: Option<SecretKeyRef>,
}

impl ServerEntry {
    pub fn port(&self) -> u16 {
        self.port.unwrap_or(DEFAULT_PORT)
    }

    /// As messages show it.
    pub fn endpoint(&self) -> String {
        let host = self.host.trim().to_ascii_lowercase();
        if host.contains(':') { format!("[{host}]:{}", self.port()) } else { format!("{host}:{}", self.port()) }
    }

    /// The same in every tunnel that uses this server, as far as names can tell.
    pub fn identity(&self, namespace: &str) -> String {
        match &self.server_ref {
            Some(server) => format!("FrpServer/{namespace}/{}", server.name),
            None if self.host.contains(['.', ':']) => self.endpoint(),
            None => format!("{namespace}/{}", self.endpoint()),
        }
    }
}
