//! One of an FrpTunnel's own routes. Doc comments become the text of `kubectl explain`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::{Transport, is_default, null_as_blank};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RouteEntry {
    /// A public hostname. "*.example.com" covers any depth. Give this or protocol.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hostname: String,
    /// With originScheme http: only requests under this prefix.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "null_as_blank")]
    #[schemars(length(min = 1), extend("nullable" = true))]
    pub path: String,
    /// A public port, or with visitorSecret a private one. Give this or hostname.
    #[serde(default, skip_serializing_if = "is_default")]
    pub protocol: Option<PortProtocol>,
    /// The public port. With a protocol, give this or visitorSecret.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i32>", range(min = 1, max = 65535))]
    pub port: Option<u16>,
    /// The last of up to 512 public ports, each sent to the same number on the origin.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i32>", range(min = 1, max = 65535))]
    pub port_end: Option<u16>,
    /// Names a port, for its status and for visitors; by default its protocol and number.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// host:port to send the traffic to; only a host for a range.
    pub origin: String,
    /// https (the default) passes a hostname's TLS through; http serves it with no TLS.
    #[serde(default, skip_serializing_if = "is_default")]
    pub origin_scheme: String,
    /// With originScheme http: the Host header that the origin is sent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub host_header: String,
    /// v2 sends the origin a PROXY header; none (the default) does not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub proxy_protocol: String,
    /// tcp, or a path to ask for over plain HTTP. The route is served only while that succeeds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub health_check: String,
    /// The most that one pod carries in a second, such as 10MB or 512KB.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bandwidth_limit: String,
    /// Names from spec.servers, with commas between them; by default the first with room.
    #[serde(default, skip_serializing_if = "is_default")]
    pub server: String,
    /// A Secret in this namespace with a key. The route then has no public port, and only visitors reach it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub visitor_secret: String,
    /// The entry of that Secret; by default secretKey.
    #[serde(default, skip_serializing_if = "is_default")]
    pub visitor_secret_key: String,
    /// The frp users that may visit, or "*"; by default only the server entry's own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub visitor_users: Vec<String>,
    /// Visitors of a TCP route connect directly (xtcp), where the NATs allow it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub peer_to_peer: bool,
    /// false keeps the hostname out of DNS.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dns_record: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PortProtocol {
    #[default]
    Tcp,
    Udp,
}

impl From<PortProtocol> for Transport {
    fn from(protocol: PortProtocol) -> Transport {
        if protocol == PortProtocol::Tcp { Transport::Tcp } else { Transport::Udp }
    }
}
