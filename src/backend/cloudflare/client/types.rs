//! What we send to Cloudflare's API, and the parts of its answers that we read.

use serde::{Deserialize, Deserializer, Serialize};

use crate::backend::cloudflare::render::TunnelConfig;

#[derive(Clone, Debug, Deserialize)]
pub struct RemoteTunnel {
    pub id: String,
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    config_src: String,
    #[serde(default)]
    status: String,
    deleted_at: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct VersionedConfig {
    pub version: i64,
    pub config: TunnelConfig,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Zone {
    pub id: String,
    #[serde(deserialize_with = "in_ascii")]
    pub name: String,
    #[serde(default)]
    pub status: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ZoneRecord {
    /// Empty for one that is to be created.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub id: String,
    #[serde(rename = "type")]
    pub record_type: String,
    #[serde(deserialize_with = "in_ascii")]
    pub name: String,
    pub content: String,
    pub proxied: bool,
    pub ttl: u32,
    pub comment: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RecordChange {
    Delete(ZoneRecord),
    Put(ZoneRecord),
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct AccessApplication {
    pub id: String,
    /// What the tokens of those who passed it say.
    pub aud: String,
    pub name: String,
    pub domain: String,
    pub policies: Vec<PolicyLink>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PolicyLink {
    pub id: String,
    pub precedence: usize,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct AccessPolicy {
    pub id: String,
    pub name: String,
    pub decision: String,
}

impl RemoteTunnel {
    pub fn is_deleted(&self) -> bool {
        self.deleted_at.is_some()
    }

    pub fn is_configured_locally(&self) -> bool {
        self.config_src == "local"
    }

    pub fn never_ran(&self) -> bool {
        self.status == "inactive"
    }

    pub fn has_connectors(&self) -> bool {
        matches!(self.status.as_str(), "healthy" | "degraded")
    }
}

impl RecordChange {
    pub fn name(&self) -> &str {
        let (RecordChange::Delete(record) | RecordChange::Put(record)) = self;
        &record.name
    }
}

/// Cloudflare gives an internationalized name in Unicode, and our hostnames are in Punycode.
fn in_ascii<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let name = String::deserialize(deserializer)?;
    Ok(idna::domain_to_ascii(&name).unwrap_or(name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::decode;

    #[test]
    fn names_are_read_as_punycode_and_a_null_configuration_as_none() {
        let zone: Zone = decode(r#"{"id": "1", "name": "müller.de"}"#).unwrap();
        let record: ZoneRecord = decode(r#"{"name": "*.Müller.de", "comment": null}"#).unwrap();
        assert_eq!([zone.name, record.name], ["xn--mller-kva.de", "*.xn--mller-kva.de"]);
        assert_eq!(
            decode::<VersionedConfig>(r#"{"version": 0, "config": null}"#).unwrap().config,
            TunnelConfig::default()
        );
    }
}
