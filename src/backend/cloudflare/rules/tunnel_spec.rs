//! The fields of a CloudflareTunnel, beside its routes and its policy.

use crate::{
    backend::cloudflare::api::{CloudflareTunnelSpec, RecordMode, RecordSettings, is_lower_hex, is_uuid},
    finding::{Code, Fault, Report, quote},
    model::value,
    source::{
        check_dns,
        fields::{self, invalid, optional},
    },
};

const MAX_NAME_BYTES: usize = 253;

pub fn check(spec: &CloudflareTunnelSpec, is_trusted: bool, report: &mut Report) {
    report.check("spec.accountId", account_id(&spec.account_id));
    fields::secret_ref(report, "spec.apiTokenSecretRef", Some(&spec.api_token_secret_ref));
    fields::secret_ref(report, "spec.originCaSecretRef", spec.origin_ca_secret_ref.as_ref());
    optional(report, "spec.tunnelName", &spec.tunnel_name, tunnel_name);
    optional(report, "spec.tunnelId", &spec.tunnel_id, tunnel_id);
    if !spec.tunnel_name.is_empty() && !spec.tunnel_id.is_empty() {
        report.add("spec.tunnelId", invalid("a tunnel is found by its name or by its id", "give only one of the two"));
    }
    fields::pods(report, "spec.connector", &spec.connector);
    check_dns(&spec.dns.for_endpoint(), is_trusted, report);
    if spec.dns.mode != RecordMode::DnsEndpoint
        && spec.dns != (RecordSettings { mode: spec.dns.mode, ..RecordSettings::default() })
    {
        let message = "only mode has an effect, since no DNSEndpoint is written";
        report.add("spec.dns", Fault::new(Code::IgnoredSetting, message, "remove the rest, or set mode: DNSEndpoint"));
    }
    if spec.fallback_status.is_some() && spec.routes.iter().any(|route| route.hostname.trim() == "*") {
        let message = "it has no effect, since a route takes every other name";
        report.add("spec.fallbackStatus", Fault::new(Code::IgnoredSetting, message, "remove one of the two"));
    }
}

/// What only the step from one spec to the next shows.
pub fn check_change(old: &CloudflareTunnelSpec, new: &CloudflareTunnelSpec, report: &mut Report) {
    if old.dns.mode != new.dns.mode && old.dns.mode != RecordMode::Disabled {
        let message =
            "this deletes the DNS records of all the tunnel's hostnames, which are down until they have new ones";
        report.add("spec.dns.mode", Fault::new(Code::WithdrawsRoutes, message, "undo it if that is not meant"));
    }
}

/// The value is not shown, since a token pasted here by mistake has much the same look.
fn account_id(text: &str) -> Result<(), Fault> {
    let help = "copy the 32 lower-case hexadecimal digits from the account's home page in Cloudflare's dashboard";
    let is_valid = value::substituted(text)?.len() == 32 && is_lower_hex(text);
    is_valid.then_some(()).ok_or_else(|| invalid("this is not the id of an account", help).about(text))
}

fn tunnel_id(text: &str) -> Result<(), Fault> {
    value::substituted(text)?;
    let help = "write its UUID in lower case, as `cloudflared tunnel list` shows it, or use tunnelName";
    is_uuid(text).then_some(()).ok_or_else(|| invalid("this is not the id of a tunnel", help).about(text))
}

fn tunnel_name(text: &str) -> Result<(), Fault> {
    let is_valid =
        value::substituted(text)? == text && text.len() <= MAX_NAME_BYTES && !text.contains(char::is_control);
    let help = "write one line of up to 253 bytes, with no space at either end";
    is_valid.then_some(()).ok_or_else(|| invalid(format!("{} is not a tunnel's name", quote(text)), help).about(text))
}
