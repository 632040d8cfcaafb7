//! A TowonelTunnel's own spec. A fault in one field leaves the others working.

use std::collections::BTreeSet;

use super::agent_spec::check_settings;
use crate::{
    api::TunnelId,
    backend::towonel::api::{Dns, DnsMode, REISSUE, TunnelBody, TunnelSpec},
    finding::{Code, Fault, Report, quote},
    model::{Hostname, Tunnel, value},
    plan::Settings,
};

const MAX_TOKEN_EXPIRY: i64 = 30 * 24 * 3600;

/// Gives its extra hostnames.
pub fn read_spec(spec: &TunnelSpec, report: &mut Report) -> BTreeSet<Hostname> {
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
    check_dns(&spec.dns, report);
    if let Some(settings) = &spec.default_agent {
        check_settings(settings, "spec.defaultAgent", report);
    }
    (spec.extra_hostnames.iter().enumerate())
        .filter_map(|(index, text)| report.check(format_args!("spec.extraHostnames[{index}]"), Hostname::parse(text)))
        .collect()
}

/// What reaches beyond the tunnel's own namespace.
pub fn check_rights(tunnel: &TunnelId, spec: &TunnelSpec, settings: &Settings, report: &mut Report) {
    if settings.trusts(tunnel) {
        return;
    }
    let denied = |what: &str, help| {
        Fault::new(Code::PolicyDenied, format!("only a tunnel in the operator's namespace may {what}"), help)
    };
    if spec.api_key_secret().is_none() {
        let fault = denied("use the operator's API key", "name a Secret with a key of your own");
        report.add("spec.apiKeySecretRef", fault);
    }
    if !["", &tunnel.namespace].contains(&spec.dns.namespace.as_str()) {
        report.add("spec.dns.namespace", denied("write DNS records in another namespace", "remove the field"));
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

fn check_dns(dns: &Dns, report: &mut Report) {
    if dns.default_ttl < 1 {
        let fault = Fault::new(
            Code::InvalidValue,
            format!("{} is not a time to live", dns.default_ttl),
            "write 1 or more seconds",
        );
        report.add("spec.dns.defaultTTL", fault.about(dns.default_ttl));
    }
    if !dns.namespace.is_empty() {
        report.check("spec.dns.namespace", value::exact(&dns.namespace, value::namespace));
    }
    if !dns.cname_target.is_empty() {
        report.check("spec.dns.cnameTarget", Hostname::parse_target(&dns.cname_target));
    }
    for (map, pairs) in [("labels", &dns.labels), ("annotations", &dns.annotations)] {
        for (key, text) in pairs {
            let bad_value = map == "labels" && !text.is_empty() && !is_label_word(text);
            if let Some(bad) = Some(key).filter(|key| !is_metadata_key(key)).or(bad_value.then_some(text)) {
                let message = format!("Kubernetes does not take {} in {map}", quote(bad));
                let help = "use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end";
                report.add(
                    format_args!("spec.dns.{map}[{key}]"),
                    Fault::new(Code::InvalidValue, message, help).about(bad),
                );
            }
        }
    }
    // These two shape `status.dnsRecords` in either mode.
    let effective =
        Dns { cname_target: dns.cname_target.clone(), include_wildcards: dns.include_wildcards, ..Dns::default() };
    if dns.mode == DnsMode::Disabled && *dns != effective {
        let fault = Fault::new(
            Code::IgnoredSetting,
            "no DNSEndpoint is written while mode is Disabled",
            "set mode: DNSEndpoint",
        );
        report.add("spec.dns", fault);
    }
}

fn is_metadata_key(key: &str) -> bool {
    key.split_once('/')
        .map_or_else(|| is_label_word(key), |(prefix, name)| value::is_object_name(prefix) && is_label_word(name))
}

fn is_label_word(text: &str) -> bool {
    let is_alphanumeric = |c: char| c.is_ascii_alphanumeric();
    text.len() <= 63
        && text.starts_with(is_alphanumeric)
        && text.ends_with(is_alphanumeric)
        && text.chars().all(|c| is_alphanumeric(c) || matches!(c, '-' | '_' | '.'))
}
