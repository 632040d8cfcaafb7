//! A public hostname, in the grammar that every kind of tunnel takes.

use std::{fmt, sync::Arc};

use super::value;
use crate::finding::{Code, Fault, quote};

const MAX_BYTES: usize = 253;
const MAX_LABEL_BYTES: usize = 63;
const EXAMPLE: &str = "write a name such as shop.example.com or *.example.com";

/// How many labels a wildcard stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    OneLabel,
    Any,
}

/// Always lower case, since DNS ignores case.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Hostname(Arc<str>);

impl Hostname {
    pub fn parse(text: &str) -> Result<Hostname, Fault> {
        let text = value::substituted(text)?;
        match flaw(text) {
            None => Ok(Hostname(text.to_ascii_lowercase().into())),
            Some(flaw) => {
                Err(Fault::new(Code::InvalidHostname, format!("{} is not a hostname: {flaw}", quote(text)), fix(text))
                    .about(text))
            }
        }
    }

    /// For a name that was checked before it was stored, or that the remote side reports.
    pub fn recorded(text: &str) -> Hostname {
        Hostname(text.to_ascii_lowercase().into())
    }

    /// What a fallback or a TCP port takes.
    pub fn any() -> Hostname {
        Hostname("*".into())
    }

    pub fn is_any(&self) -> bool {
        &*self.0 == "*"
    }

    /// What a record may point at: an IP address, or a name that is no wildcard. A final dot is dropped.
    pub fn parse_target(text: &str) -> Result<Hostname, Fault> {
        if let Ok(address) = text.trim().parse::<std::net::IpAddr>() {
            return Ok(Hostname(address.to_string().into()));
        }
        let target = Hostname::parse(text.trim().strip_suffix('.').unwrap_or(text))?;
        if target.is_wildcard() {
            let message = format!("a record cannot point at the wildcard {target}");
            return Err(Fault::new(Code::InvalidHostname, message, "write the edge's own name").about(target));
        }
        Ok(target)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(super) fn into_text(self) -> Arc<str> {
        self.0
    }

    pub fn is_wildcard(&self) -> bool {
        self.0.starts_with('*')
    }

    /// The zones that it lies in, the nearest first.
    pub fn zones(&self) -> impl Iterator<Item = &str> {
        self.0.match_indices('.').map(|(dot, _)| &self.0[dot + 1..])
    }

    /// Whether a tunnel that has this name serves `other` with it.
    pub fn covers(&self, other: &Hostname, depth: Depth) -> bool {
        let levels = if depth == Depth::OneLabel { 1 } else { usize::MAX };
        self == other || self.0.strip_prefix("*.").is_some_and(|ours| other.zones().take(levels).any(|it| it == ours))
    }

    /// Itself, then each wildcard that covers it at any depth, the nearest first, and last [`any`](Self::any).
    pub fn and_wider(&self) -> impl Iterator<Item = Hostname> {
        let wider = self.zones().map(Hostname::wildcard_over).chain([Hostname::any()]);
        [self.clone()].into_iter().chain(wider.filter(move |it| it != self))
    }

    pub fn wildcard_over(zone: &str) -> Hostname {
        Hostname(["*.", zone].concat().into())
    }

    /// Whether `name` is `pattern`, or lies at any depth under its wildcard, as in a Gateway's listener.
    pub fn is_within(name: &str, pattern: &str) -> bool {
        pattern.strip_prefix('*').map_or(name == pattern, |zone| name.ends_with(zone))
    }
}

impl fmt::Display for Hostname {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

fn flaw(text: &str) -> Option<String> {
    if text.is_empty() {
        return Some("it is empty".into());
    }
    if text.len() > MAX_BYTES {
        return Some(format!("it is longer than {MAX_BYTES} bytes"));
    }
    let zone = text.strip_prefix("*.").unwrap_or(text);
    match zone.chars().find(|c| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '.')) {
        Some('*') => return Some("* may only be the whole first label".into()),
        Some(other) => return Some(format!("it holds {other:?}")),
        None => {}
    }
    let flaw = zone.split('.').find_map(|label| match label {
        "" => Some("it has an empty label, or a dot at one end"),
        _ if label.len() > MAX_LABEL_BYTES => Some("a label is longer than 63 bytes"),
        _ if label.starts_with('-') || label.ends_with('-') => Some("a label begins or ends with a hyphen"),
        _ => None,
    });
    flaw.or((!text.contains('.')).then_some("it has only one label")).map(String::from)
}

fn fix(text: &str) -> String {
    if text.is_empty() || text.starts_with('.') || text.contains("..") {
        return format!("{EXAMPLE}; {}", value::EMPTY_SUBSTITUTION);
    }
    if text.contains(',') {
        return "give one hostname here".into();
    }
    let without_scheme = text.split_once("://").map_or(text, |(_, rest)| rest);
    let host = without_scheme.split(['/', ':']).next().unwrap_or_default().trim_end_matches('.').replace('_', "-");
    match idna::domain_to_ascii(&host) {
        Ok(ascii) if flaw(&ascii).is_none() => format!("did you mean {ascii:?}?"),
        _ if flaw(text.trim_end_matches('.')).is_none() => "remove the final dot".into(),
        _ => EXAMPLE.into(),
    }
}
