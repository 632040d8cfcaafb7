//! Tokens for one application credential, and the catalog.

use std::collections::HashMap;
use std::time::Instant;

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use super::state::Settings;
use super::{CREDENTIAL_SECRET, REGION};
use crate::{hex, random};

pub(super) struct Keystone {
    pub url: String,
    /// With when each expires.
    pub tokens: HashMap<String, Instant>,
}

impl Keystone {
    /// The token, and the body that comes with it.
    pub fn issue(&mut self, request: &Value, settings: &Settings) -> Option<(String, Value)> {
        let identity = &request["auth"]["identity"];
        let credential = &identity["application_credential"];
        let is_right = identity["methods"] == json!(["application_credential"])
            && credential["id"] == "sandbox"
            && credential["secret"].as_str()?.starts_with(CREDENTIAL_SECRET);
        let token = is_right.then(|| format!("gAAAAA{}", hex(&random::<16>())))?;
        self.tokens.insert(token.clone(), Instant::now() + settings.token_lifetime);
        // Its clock is far from the caller's.
        let issued = Timestamp::from_second(1_500_000_000).ok()?;
        let endpoints = |path: &str| {
            let endpoint =
                |interface, region, url: &str| json!({"interface": interface, "region_id": region, "url": url});
            let nowhere = "http://127.0.0.1:1";
            let own = endpoint("public", REGION, &format!("{}{path}", self.url));
            [endpoint("public", "RegionOne", nowhere), endpoint("internal", REGION, nowhere), own]
        };
        let told = json!({
            "issued_at": format!("{issued:.6}"), "expires_at": format!("{:.6}", issued + settings.token_lifetime),
            "project": {"id": settings.project},
            "catalog": [
                {"type": "network", "endpoints": endpoints("/")},
                {"type": "load-balancer", "endpoints": endpoints("/v2")},
            ],
        });
        Some((token, json!({"token": told})))
    }

    pub fn accepts(&self, token: &str) -> bool {
        self.tokens.get(token).is_some_and(|end| *end > Instant::now())
    }
}
