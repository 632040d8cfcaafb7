//! Checks the parts of a spec that several back ends have.

use std::collections::BTreeMap;

use crate::{
    api::{Dns, DnsMode, PodSettings},
    finding::{Code, Fault, Report, quote},
    model::{Hostname, value},
};

pub(super) fn check_pods(at: &str, pods: &PodSettings, report: &mut Report) {
    let PodSettings { image, replicas, resources, disruption_budget, .. } = pods;
    if disruption_budget.as_ref().is_some_and(|it| it.min_available.is_some() && it.max_unavailable.is_some()) {
        let fault = Fault::new(Code::InvalidValue, "it has both minAvailable and maxUnavailable", "remove one of them");
        report.add(format!("{at}.disruptionBudget"), fault);
    }
    report.check(format!("{at}.image"), value::substituted(image));
    if let Some(replicas) = replicas.filter(|replicas| *replicas < 0) {
        let fault = Fault::new(Code::InvalidValue, format!("{replicas} is not a number of pods"), "write 0 or more")
            .about(replicas);
        report.add(format!("{at}.replicas"), fault);
    }
    for (bound, amounts) in [("requests", &resources.requests), ("limits", &resources.limits)] {
        for (resource, amount) in amounts.iter().flatten() {
            report.check(format_args!("{at}.resources.{bound}[{resource}]"), value::quantity(&amount.0));
        }
    }
}

/// For a field whose name ends in `labels` or `annotations`.
pub fn check_metadata(field: &str, pairs: &BTreeMap<String, String>, report: &mut Report) {
    let map = if field.to_ascii_lowercase().ends_with("labels") { "labels" } else { "annotations" };
    for (key, text) in pairs {
        let bad_value = map == "labels" && !text.is_empty() && !is_label_word(text);
        if let Some(bad) = Some(key).filter(|key| !is_metadata_key(key)).or(bad_value.then_some(text)) {
            let message = format!("Kubernetes does not take {} in {map}", quote(bad));
            let help = "use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end";
            report.add(format_args!("{field}[{key}]"), Fault::new(Code::InvalidValue, message, help).about(bad));
        }
    }
}

pub fn check_dns(dns: &Dns, may_leave_namespace: bool, report: &mut Report) {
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
    check_metadata("spec.dns.labels", &dns.labels, report);
    check_metadata("spec.dns.annotations", &dns.annotations, report);
    if !may_leave_namespace && !["", &report.object.namespace].contains(&dns.namespace.as_str()) {
        let message = "only a tunnel in the operator's namespace may write DNS records in another namespace";
        report.add("spec.dns.namespace", Fault::new(Code::PolicyDenied, message, "remove the field"));
    }
    // These two may shape the records in a tunnel's status in either mode.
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
