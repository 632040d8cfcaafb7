//! A TowonelTunnel's own spec. A fault in one field leaves the others working.

use std::collections::BTreeSet;

use super::{Hostname, Keys, Policy, agent::check_settings, value};
use crate::{
    api::{DecodeError, Dns, DnsMode, Tunnel},
    finding::{Code, Fault, Report, quote},
};

const MAX_TOKEN_EXPIRY: i64 = 30 * 24 * 3600;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TunnelReading {
    pub extra_hostnames: BTreeSet<Hostname>,
    pub policy: Option<Policy>,
    pub takeover_accepted: bool,
}

pub fn read_tunnel(tunnel: &Tunnel, report: &mut Report) -> TunnelReading {
    if let Some(error) = &tunnel.spec_error {
        report.add(&error.field, unreadable(error));
        return TunnelReading::default();
    }
    let spec = &tunnel.spec;
    let takeover_accepted = Keys::read(&tunnel.meta, report).takeover_accepted;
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
        report.add("spec.tokenExpiry", Fault::new(Code::InvalidValue, message, help));
    }
    check_dns(&spec.dns, report);
    if let Some(settings) = &spec.default_agent {
        check_settings(settings, "spec.defaultAgent", report);
    }
    let extra_hostnames = (spec.extra_hostnames.iter().enumerate())
        .filter_map(|(index, text)| report.check(format_args!("spec.extraHostnames[{index}]"), Hostname::parse(text)))
        .collect();
    let policy = spec.policy.as_deref().map(|rules| Policy::read(rules, report));
    TunnelReading { extra_hostnames, policy, takeover_accepted }
}

pub fn unreadable(error: &DecodeError) -> Fault {
    let message = format!("the operator cannot read this: {:.200}", error.message);
    Fault::new(Code::UnreadableObject, message, "correct the field")
}

fn check_dns(dns: &Dns, report: &mut Report) {
    if dns.default_ttl < 1 {
        let fault = Fault::new(
            Code::InvalidValue,
            format!("{} is not a time to live", dns.default_ttl),
            "write 1 or more seconds",
        );
        report.add("spec.dns.defaultTTL", fault);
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
                report.add(format_args!("spec.dns.{map}[{key}]"), Fault::new(Code::InvalidValue, message, help));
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
