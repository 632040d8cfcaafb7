//! The CloudflareTunnel that a source becomes.

use std::fmt::Display;

use super::order::Settled;
use crate::backend::{
    cloudflare::api::{CLOUDFLARE, CloudflareTunnelSpec, RecordMode, is_lower_hex},
    foreign::manifest,
    registration::{Imported, ToImport},
};

pub struct Draft<'a> {
    pub source: &'a dyn Display,
    pub namespace: Option<&'a str>,
    pub name: &'a str,
    pub spec: CloudflareTunnelSpec,
}

/// Anything else might be a token, and is not printed.
pub fn is_account_id(text: &str) -> bool {
    text.len() == 32 && is_lower_hex(text) || text.starts_with("${")
}

impl Draft<'_> {
    /// It names no tunnel at Cloudflare, so it gets a new one, and the old one serves until DNS is changed.
    pub fn print(self, settled: Settled, input: &ToImport, imported: &mut Imported) {
        let Draft { source, namespace, name, mut spec } = self;
        let kind = CLOUDFLARE.0.resource;
        spec.routes = settled.forwards.into_iter().map(|forward| forward.route).collect();
        spec.fallback_status = settled.fallback_status;
        spec.policy = Some(Vec::new());
        let mut notes = vec![if spec.dns.mode == RecordMode::Disabled {
            "it becomes a new tunnel that writes no DNS; to cut over, point each record at its status.cnameTarget"
        } else {
            "it becomes a new tunnel; to cut over, delete each hostname's DNS record, and ours takes its place"
        }];
        if spec.account_id.is_empty() {
            spec.account_id = input.account_id.clone().filter(|it| is_account_id(it)).unwrap_or_default();
            notes.extend(
                spec.account_id.is_empty().then_some("the account's id is not known; give it with --account-id"),
            );
        }
        if spec.api_token_secret_ref.name.is_empty() {
            spec.api_token_secret_ref = input.api_token.clone().unwrap_or_default();
            let advice = "put an API token in a Secret beside the tunnel, and name that with --api-token-secret";
            notes.extend(input.api_token.is_none().then_some(advice));
        }
        let manifest = manifest(kind, namespace, name, &spec);
        if imported.manifests.iter().any(|other| other["kind"] == kind && other["metadata"] == manifest["metadata"]) {
            let reason = format!("another tunnel of the input is named {name} too; import one at a time");
            return imported.refusals.push(format!("{source} is not converted: {reason}"));
        }
        let has_variables = manifest.to_string().contains("${");
        notes.extend(has_variables.then_some("its variables are kept, so apply it where they are filled in"));
        imported.notes.extend(notes.iter().map(|note| format!("{source}: {note}")));
        imported.manifests.push(manifest);
    }
}
