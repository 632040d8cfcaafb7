//! A tunnel's configuration, as Cloudflare's API has it. What we do not know of someone else's is kept as it is.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{api::is_default, model::naming::short_hash};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TunnelConfig {
    /// The first that matches a request takes it.
    pub ingress: Vec<IngressRule>,
    /// For every rule. We set each rule's own instead.
    #[serde(skip_serializing_if = "is_default")]
    pub origin_request: OriginRequest,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IngressRule {
    #[serde(skip_serializing_if = "is_default")]
    pub hostname: String,
    /// A regular expression.
    #[serde(skip_serializing_if = "is_default")]
    pub path: String,
    pub service: String,
    #[serde(skip_serializing_if = "is_default")]
    pub origin_request: OriginRequest,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OriginRequest {
    #[serde(skip_serializing_if = "is_default")]
    pub access: Option<AccessCheck>,
    #[serde(flatten)]
    pub settings: Map<String, Value>,
}

/// Makes cloudflared refuse a request that did not pass one of these Access applications.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AccessCheck {
    pub required: bool,
    pub team_name: String,
    pub aud_tag: Vec<String>,
}

impl TunnelConfig {
    /// Of what leads where, which stays the same whatever Cloudflare fills in.
    pub fn digest(&self) -> String {
        let rules = Vec::from_iter(self.ingress.iter().map(|it| (it.place(), &it.service, it.guard().is_some())));
        short_hash(&serde_json::to_string(&rules).unwrap_or_default(), 16)
    }

    /// What is no matter of the rules, such as private networks, stays.
    pub fn with_rules(&self, ingress: Vec<IngressRule>) -> TunnelConfig {
        TunnelConfig { ingress, origin_request: OriginRequest::default(), rest: self.rest.clone() }
    }
}

impl IngressRule {
    /// Its hostname and its path.
    pub fn place(&self) -> (String, String) {
        (if self.hostname.is_empty() { "*".into() } else { self.hostname.clone() }, self.path.clone())
    }

    pub fn guard(&self) -> Option<&AccessCheck> {
        self.origin_request.access.as_ref().filter(|check| check.required)
    }

    /// Whether it sends requests on, and does not just answer them with a status.
    pub fn has_origin(&self) -> bool {
        !self.service.starts_with("http_status:")
    }
}
