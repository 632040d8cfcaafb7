//! Who writes a CloudflareTunnel's DNS records. Doc comments become the text of `kubectl explain`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::{Dns, DnsMode, ProviderSetting, is_default};

/// A record that is not proxied cannot lead to a tunnel.
const PROXIED: &str = "external-dns.alpha.kubernetes.io/cloudflare-proxied";
/// What Cloudflare takes for "automatic", which is all that a proxied record can have.
const AUTOMATIC_TTL: i32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RecordSettings {
    /// API (the default) writes records through Cloudflare's API, DNSEndpoint hands them to external-dns, and Disabled leaves them to you.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mode: RecordMode,
    /// The namespace of the DNSEndpoint; the tunnel's by default.
    #[serde(default, skip_serializing_if = "is_default")]
    pub namespace: String,
    /// Labels for the DNSEndpoint.
    #[serde(default, skip_serializing_if = "is_default")]
    pub labels: BTreeMap<String, String>,
    /// Annotations for the DNSEndpoint.
    #[serde(default, skip_serializing_if = "is_default")]
    pub annotations: BTreeMap<String, String>,
    /// Provider settings for every record of the DNSEndpoint; by default the one that makes it proxied.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 100))]
    pub provider_specific: Vec<ProviderSetting>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum RecordMode {
    #[default]
    #[serde(rename = "API")]
    Api,
    #[serde(rename = "DNSEndpoint")]
    DnsEndpoint,
    Disabled,
}

impl RecordSettings {
    /// As the kinds that have only a DNSEndpoint say it.
    pub fn for_endpoint(&self) -> Dns {
        let RecordSettings { mode, namespace, labels, annotations, mut provider_specific } = self.clone();
        if mode != RecordMode::DnsEndpoint {
            return Dns::default();
        }
        if provider_specific.is_empty() {
            provider_specific.push(ProviderSetting { name: PROXIED.into(), value: "true".into() });
        }
        let (mode, default_ttl) = (DnsMode::DnsEndpoint, AUTOMATIC_TTL);
        Dns { mode, default_ttl, namespace, labels, annotations, provider_specific, ..Dns::default() }
    }
}
