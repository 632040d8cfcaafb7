//! What we send to Cloudflare's API, and the parts of its answers that we read.

use serde::{Deserialize, Serialize};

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

/// A tunnel that was never configured has no `config`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct VersionedConfig {
    pub version: i64,
    pub config: TunnelConfig,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Zone {
    pub id: String,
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
