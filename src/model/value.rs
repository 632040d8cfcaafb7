//! Small values as people type them: spaces around them and letter case do not matter.

use std::{ops::RangeInclusive, sync::Arc};

use crate::{
    api::{NamespacedName, ProxyProtocol, Transport},
    finding::{Code, Fault, list, quote},
};

pub const EMPTY_SUBSTITUTION: &str = "if a variable stood here, its substitution was empty";

/// The trimmed text, unless it still holds a placeholder.
pub fn substituted(text: &str) -> Result<&str, Fault> {
    if text.contains('$') {
        return Err(Fault::new(
            Code::NotSubstituted,
            format!("{} holds a variable that was not substituted", quote(text)),
            "give the variable a value where the manifest is rendered, or write the value itself",
        )
        .about(text));
    }
    Ok(text.trim())
}

pub fn choice<T: Copy>(text: &str, choices: &[(&str, T)]) -> Result<T, Fault> {
    let text = substituted(text)?;
    choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(text)).map(|(_, value)| *value).ok_or_else(|| {
        let words = list(choices.iter().map(|(word, _)| quote(word)));
        Fault::new(
            Code::InvalidValue,
            format!("{} is not allowed here", quote(text)),
            help(text, format!("use one of {words}")),
        )
        .about(text)
    })
}

pub(super) fn help(text: &str, fix: String) -> String {
    if text.is_empty() { format!("{fix}; {EMPTY_SUBSTITUTION}") } else { fix }
}

pub fn boolean(text: &str) -> Result<bool, Fault> {
    let text = substituted(text)?;
    let is = |words: [&str; 4]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    match (is(["true", "yes", "enable", "enabled"]), is(["false", "no", "disable", "disabled"])) {
        (false, false) => Err(Fault::new(
            Code::InvalidBoolean,
            format!("{} is not a boolean", quote(text)),
            help(text, "write \"true\" or \"false\"".into()),
        )
        .about(text)),
        (value, _) => Ok(value),
    }
}

pub fn proxy_protocol(text: &str) -> Result<ProxyProtocol, Fault> {
    choice(text, &[("none", ProxyProtocol::None), ("v2", ProxyProtocol::V2)])
}

pub fn transport(text: &str) -> Result<Transport, Fault> {
    choice(text, &[("tcp", Transport::Tcp), ("udp", Transport::Udp)])
        .map_err(|fault| Fault { help: format!("{}, or leave the key out for HTTPS", fault.help).into(), ..fault })
}

pub(super) fn number(text: &str, bounds: RangeInclusive<u16>) -> Option<u16> {
    text.parse().ok().filter(|number| bounds.contains(number) && !text.starts_with('+'))
}

pub fn port(text: &str) -> Result<u16, Fault> {
    let text = substituted(text)?;
    number(text, 1..=u16::MAX).ok_or_else(|| {
        let fix = help(text, "write a number from 1 to 65535".into());
        Fault::new(Code::InvalidPort, format!("{} is not a port", quote(text)), fix).about(text)
    })
}

pub fn idle_timeout(text: &str, longest: u16) -> Result<u16, Fault> {
    let text = substituted(text)?;
    number(text, 1..=longest).ok_or_else(|| {
        let fix = help(text, format!("write a number of seconds from 1 to {longest}"));
        Fault::new(Code::InvalidValue, format!("{} is not an idle timeout", quote(text)), fix).about(text)
    })
}

/// An amount of a resource, as Kubernetes writes it.
pub fn quantity(text: &str) -> Result<f64, Fault> {
    let unsigned = substituted(text)?.trim_start_matches('+');
    let (number, unit) =
        unsigned.split_at(unsigned.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(unsigned.len()));
    let power = |units: &[&str]| (0..).zip(units).find(|(_, it)| **it == unit).map(|(power, _)| power);
    let decimal = power(&["n", "u", "m", "", "k", "M", "G", "T", "P", "E"]).map(|power| 1000_f64.powi(power - 3));
    let binary = power(&["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]).map(|power| 1024_f64.powi(power + 1));
    let exponent = unit.strip_prefix(['e', 'E']).and_then(|power| Some(10_f64.powi(power.parse().ok()?)));
    number.parse::<f64>().ok().zip(decimal.or(binary).or(exponent)).map(|(number, unit)| number * unit).ok_or_else(
        || {
            let message = format!("{} is not a quantity", quote(text));
            Fault::new(Code::InvalidValue, message, "write one such as 512Mi or 250m").about(text)
        },
    )
}

pub fn is_dns_label(text: &str) -> bool {
    text.len() <= 63 && is_subdomain_part(text)
}

fn is_subdomain_part(text: &str) -> bool {
    !text.is_empty()
        && text.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b == b'-')
        && !text.starts_with('-')
        && !text.ends_with('-')
}

pub fn is_object_name(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(is_subdomain_part)
}

fn name_like(text: &str, what: &str, is_valid: fn(&str) -> bool) -> Result<Arc<str>, Fault> {
    let text = substituted(text)?;
    let lower = text.to_ascii_lowercase();
    if is_valid(&lower) {
        return Ok(lower.into());
    }
    let fix = help(text, "use letters, digits and hyphens, as in its metadata".into());
    Err(Fault::new(Code::InvalidReference, format!("{} cannot be {what}", quote(text)), fix).about(text))
}

pub fn object_name(text: &str) -> Result<Arc<str>, Fault> {
    name_like(text, "an object's name", is_object_name)
}

pub fn namespace(text: &str) -> Result<Arc<str>, Fault> {
    name_like(text, "a namespace", is_dns_label)
}

/// `[namespace/]name`.
pub fn reference(text: &str, default_namespace: &Arc<str>) -> Result<NamespacedName, Fault> {
    let text = substituted(text)?;
    let parsed = match text.split_once('/') {
        Some((space, name)) => namespace(space).and_then(|space| Ok(NamespacedName::new(space, object_name(name)?))),
        None => object_name(text).map(|name| NamespacedName::new(default_namespace.clone(), name)),
    };
    parsed.map_err(|_| {
        let fix = help(text, "write name or namespace/name".into());
        Fault::new(Code::InvalidReference, format!("{} is not a reference to an object", quote(text)), fix).about(text)
    })
}

/// A name in a spec, which is stored and compared as it is written.
pub fn exact(text: &str, parse: fn(&str) -> Result<Arc<str>, Fault>) -> Result<Arc<str>, Fault> {
    let name = parse(text)?;
    if *name == *text {
        return Ok(name);
    }
    Err(Fault::new(
        Code::InvalidReference,
        format!("no object can be called {}", quote(text)),
        format!("write {name:?}"),
    )
    .about(text))
}

pub fn is_service_name(text: &str) -> bool {
    is_dns_label(text) && text.starts_with(|c: char| c.is_ascii_lowercase())
}
