//! The names, tags and lifetimes that Headscale takes.

use k8s_openapi::jiff::{SignedDuration, Span, SpanRelativeTo};

use crate::{
    finding::{Fault, Report, quote},
    model::value,
    source::fields::invalid,
};

const USUAL_LIFETIME: SignedDuration = SignedDuration::from_hours(24);
const LIFETIMES: std::ops::RangeInclusive<SignedDuration> =
    SignedDuration::from_mins(1)..=SignedDuration::from_hours(365 * 24);

/// Headscale also takes other scripts' letters, with which one name can pass for another.
pub fn user_name(text: &str) -> Result<(), Fault> {
    value::substituted(text)?;
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "-._@".contains(c));
    if is_plain && text.len() >= 2 && text.starts_with(char::is_alphabetic) && text.matches('@').count() <= 1 {
        return Ok(());
    }
    let help = "begin with a letter, and use two or more letters, digits, '-', '.' and '_', with at most one '@'";
    Err(invalid(format!("{} cannot name a Headscale user", quote(text)), help).about(text))
}

/// A name, or the start of one with `*` after it.
pub fn user_pattern(text: &str) -> Result<(), Fault> {
    value::substituted(text)?;
    let help = "write a name, the start of one with \"*\" after it, or \"*\"";
    let refuse = |_| invalid(format!("{} is not a pattern of users", quote(text)), help).about(text);
    user_name(&text.strip_suffix('*').map_or(text.into(), |start| format!("{start}aa"))).map_err(refuse)
}

pub fn tags(report: &mut Report, field: &str, tags: &[String]) {
    for (index, text) in tags.iter().enumerate() {
        report.check(format_args!("{field}[{index}]"), tag(text));
    }
}

fn tag(text: &str) -> Result<(), Fault> {
    value::substituted(text)?;
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-._".contains(c);
    if text.strip_prefix("tag:").is_some_and(|name| !name.is_empty() && name.chars().all(is_plain)) {
        return Ok(());
    }
    let help = "write tag: and then lower-case letters, digits, '-', '.' and '_'";
    Err(invalid(format!("{} is not a tag", quote(text)), help).about(text))
}

pub fn lifetime(text: &str) -> Result<SignedDuration, Fault> {
    if text.is_empty() {
        return Ok(USUAL_LIFETIME);
    }
    let span = value::substituted(text)?.parse::<Span>();
    let duration = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours())).ok();
    duration.filter(|it| LIFETIMES.contains(it)).ok_or_else(|| {
        invalid(format!("{} is not a key's lifetime", quote(text)), "write from 1m to 365d, such as 90m, 24h or 30d")
            .about(text)
    })
}
