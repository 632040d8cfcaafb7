//! A TowonelTunnel's own spec. A fault in one field leaves the others working.

use std::collections::BTreeSet;

use super::agent_spec::check_settings;
use crate::{
    backend::towonel::api::{REISSUE, TunnelBody, TunnelSpec},
    finding::{Code, Fault, Report},
    model::{Hostname, Tunnel, value},
    source::check_dns,
};

const MAX_TOKEN_EXPIRY: i64 = 30 * 24 * 3600;

/// Gives its extra hostnames.
pub fn read_spec(spec: &TunnelSpec, is_trusted: bool, report: &mut Report) -> BTreeSet<Hostname> {
    report.check("spec.region", value::substituted(&spec.region));
    for (index, region) in spec.failover_regions.iter().enumerate() {
        report.check(format_args!("spec.failoverRegions[{index}]"), value::substituted(region));
    }
    if let Some((name, _)) = spec.api_key_secret() {
        report.check("spec.apiKeySecretRef.name", value::exact(name, value::object_name));
    }
    if !(0..=MAX_TOKEN_EXPIRY).contains(&spec.token_expiry) {
        let message = format!("no hub takes an expiry of {} seconds", spec.token_expiry);
        let help = format!("write 0 for never, or at most {MAX_TOKEN_EXPIRY} (30 days)");
        report.add("spec.tokenExpiry", Fault::new(Code::InvalidValue, message, help).about(spec.token_expiry));
    }
    check_dns(&spec.dns, is_trusted, report);
    if let Some(settings) = &spec.default_agent {
        check_settings(settings, "spec.defaultAgent", report);
    }
    (spec.extra_hostnames.iter().enumerate())
        .filter_map(|(index, text)| report.check(format_args!("spec.extraHostnames[{index}]"), Hostname::parse(text)))
        .collect()
}

pub fn check_api_key(spec: &TunnelSpec, is_trusted: bool, report: &mut Report) {
    if !is_trusted && spec.api_key_secret().is_none() {
        let message = "only a tunnel in the operator's namespace may use the operator's API key";
        let fault = Fault::new(Code::PolicyDenied, message, "name a Secret with a key of your own");
        report.add("spec.apiKeySecretRef", fault);
    }
}

pub fn advise_reissue(old: &Tunnel, new: &Tunnel, report: &mut Report) {
    let (before, after) = (old.body::<TunnelBody>(), new.body::<TunnelBody>());
    if before.status.invite_id.is_empty() || new.meta.annotation(REISSUE) != old.meta.annotation(REISSUE) {
        return;
    }
    for field in after.spec.invite_terms().differing_fields(&before.spec.invite_terms()) {
        let help = format!("give the annotation {REISSUE} a new value to replace it");
        report.add(field, Fault::new(Code::ReissueNeeded, "the existing invite keeps what it was made with", help));
    }
}
