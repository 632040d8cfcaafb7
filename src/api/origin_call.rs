//! How a connector that ends TLS calls an origin. Doc comments become the text of `kubectl explain`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct OriginCall {
    /// What the origin speaks.
    #[serde(skip_serializing_if = "is_default")]
    pub scheme: Scheme,
    /// The name that its certificate must have; by default the one that it is asked for.
    #[serde(skip_serializing_if = "is_default")]
    pub server_name: String,
    /// Its certificate is not checked.
    #[serde(skip_serializing_if = "is_default")]
    pub unverified: bool,
    /// Timeouts and the like.
    #[serde(skip_serializing_if = "is_default")]
    pub tuning: OriginTuning,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scheme {
    #[default]
    Http,
    Https,
    Tcp,
    Ssh,
    Rdp,
    Smb,
}

// The names are cloudflared's own, so that its documentation and its users' files carry over.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct OriginTuning {
    /// Speak HTTP/2 to an https origin.
    #[serde(skip_serializing_if = "is_default")]
    pub http2_origin: bool,
    /// Send request bodies with their length, as some WSGI servers need.
    #[serde(skip_serializing_if = "is_default")]
    pub disable_chunked_encoding: bool,
    /// Do not try IPv4 and IPv6 side by side.
    #[serde(skip_serializing_if = "is_default")]
    pub no_happy_eyeballs: bool,
    /// Seconds to wait for a connection; by default 30.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i32>", range(min = 1, max = 65535))]
    pub connect_timeout: Option<u16>,
    /// Seconds to wait for the TLS handshake; by default 10.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i32>", range(min = 1, max = 65535))]
    pub tls_timeout: Option<u16>,
    /// Seconds between TCP keep-alives; by default 30.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i32>", range(min = 1, max = 65535))]
    pub tcp_keep_alive: Option<u16>,
    /// Seconds for which an idle connection is kept; by default 90.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i32>", range(min = 1, max = 65535))]
    pub keep_alive_timeout: Option<u16>,
    /// How many idle connections are kept; by default 100.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i32>", range(min = 1, max = 65535))]
    pub keep_alive_connections: Option<u16>,
}

impl Scheme {
    pub const WEB: &[Scheme] = &[Scheme::Http, Scheme::Https];
    pub const ALL: &[Scheme] = &[Scheme::Http, Scheme::Https, Scheme::Tcp, Scheme::Ssh, Scheme::Rdp, Scheme::Smb];

    pub fn as_str(self) -> &'static str {
        match self {
            Scheme::Http => "http",
            Scheme::Https => "https",
            Scheme::Tcp => "tcp",
            Scheme::Ssh => "ssh",
            Scheme::Rdp => "rdp",
            Scheme::Smb => "smb",
        }
    }

    /// Its bytes travel inside a WebSocket, so a client needs a program that unwraps them.
    pub fn is_stream(self) -> bool {
        !Scheme::WEB.contains(&self)
    }
}
