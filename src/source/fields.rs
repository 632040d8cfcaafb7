//! Checks of single fields that the resources of several back ends have.

use std::fmt::Display;

use super::OwnKey;
use super::spec::{check_metadata, check_pods};
use crate::{
    api::{Kind, PodSettings, SecretKeyRef},
    finding::{Code, Fault, Report, quote},
    model::{Origin, value},
};

pub fn invalid(message: impl Into<String>, help: &'static str) -> Fault {
    Fault::new(Code::InvalidValue, message, help)
}

/// Nothing for a field that is empty, or at fault.
pub fn optional<T>(
    report: &mut Report,
    field: impl Display,
    text: &str,
    parse: impl FnOnce(&str) -> Result<T, Fault>,
) -> Option<T> {
    if text.is_empty() { None } else { report.check(field, parse(text)) }
}

pub fn object_name(text: &str) -> Result<(), Fault> {
    value::exact(text, value::object_name).map(drop)
}

pub fn secret_ref(report: &mut Report, field: impl Display, secret: Option<&SecretKeyRef>) {
    let Some(secret) = secret else { return };
    report.check(format_args!("{field}.name"), object_name(&secret.name));
    optional(report, format_args!("{field}.key"), &secret.key, word);
}

/// A Secret's key, or the name of a route or a user.
pub fn word(text: &str) -> Result<(), Fault> {
    value::substituted(text)?;
    if (1..=253).contains(&text.len()) && text.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c)) {
        return Ok(());
    }
    Err(invalid(format!("{} is not a name", quote(text)), "use letters, digits, '-', '_' and '.'").about(text))
}

/// A DNS name or an IP address, with no port.
pub fn host(text: &str) -> Result<(), Fault> {
    let refuse = || {
        invalid(format!("{} is not a host", quote(text)), "write a DNS name or an IP address, with no scheme or port")
    };
    let parsed = Origin::parse_any(value::substituted(text)?).ok();
    parsed.filter(|it| it.port().is_none() && !text.contains('[')).map(drop).ok_or_else(|| refuse().about(text))
}

pub fn pods(report: &mut Report, at: &str, pods: &PodSettings) {
    check_pods(at, pods, report);
    check_metadata(&format!("{at}.podLabels"), &pods.pod_labels, report);
    check_metadata(&format!("{at}.podAnnotations"), &pods.pod_annotations, report);
}

pub fn accepts_takeover(text: &str) -> Result<(), Fault> {
    value::choice(text, &[("accept", ())])
}

/// A tunnel's key for the public ports that are not to be kept for a source that has gone.
pub const RELEASE_PORTS: &str = "release-ports";

pub const fn release_ports_on(tunnel: Kind) -> OwnKey {
    OwnKey { name: RELEASE_PORTS, on: tunnel, check: |text| released_ports(text).map(drop) }
}

pub fn released_ports(text: &str) -> Result<Vec<u16>, Fault> {
    value::substituted(text)?.split(',').map(value::port).collect()
}
