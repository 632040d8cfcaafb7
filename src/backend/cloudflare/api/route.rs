//! One of a CloudflareTunnel's own routes. Doc comments become the text of `kubectl explain`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::{OriginTuning, is_default, null_as_blank};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HostnameEntry {
    /// A public hostname. "*.example.com" covers any depth. "*" is the fallback, for every other name whose DNS leads to the tunnel.
    pub hostname: String,
    /// Only requests under this prefix.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "null_as_blank")]
    #[schemars(length(min = 1), extend("nullable" = true))]
    pub path: String,
    /// Access policies that a visitor must pass, by name or id, with commas between them.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "null_as_blank")]
    #[schemars(length(min = 1), extend("nullable" = true))]
    pub access: String,
    /// host:port to send the traffic to.
    pub origin: String,
    /// http, https, tcp, ssh, rdp or smb; by default it follows the origin's port.
    #[serde(default, skip_serializing_if = "is_default")]
    pub origin_scheme: String,
    /// The name that an https origin's certificate must have; by default the hostname that it is asked for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub origin_server_name: String,
    /// false accepts any certificate from an https origin.
    #[serde(default, skip_serializing_if = "is_default")]
    pub origin_tls_verify: Option<bool>,
    /// The Host header that the origin is sent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub host_header: String,
    /// Timeouts and the like, under cloudflared's own names.
    #[serde(default, skip_serializing_if = "is_default")]
    pub origin_options: OriginTuning,
    /// false keeps the hostname out of DNS.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dns_record: Option<bool>,
}
