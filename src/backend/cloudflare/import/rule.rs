//! One of cloudflared's rules, whether or not it can be converted.

use std::fmt::Display;

use serde_json::Value;

use super::{
    hostname::RuleHost,
    pattern::Pattern,
    target::{Forward, Target},
};

pub struct Rule {
    /// Where it is written, and what it matches.
    pub label: String,
    pub host: RuleHost,
    pub pattern: Pattern,
    /// Or why it is refused.
    pub target: Result<Target, String>,
}

impl Rule {
    pub fn new(place: impl Display, hostname: &str, path: &str, target: Result<Target, String>) -> Rule {
        let (host, pattern) = (RuleHost::new(hostname), Pattern::parse(path));
        let target = target.and_then(|target| match target {
            Target::Origin(forward) => placed(forward, &host, &pattern).map(Target::Origin),
            status => Ok(status),
        });
        let matched = if pattern == Pattern::Everything { String::new() } else { format!(" {path}") };
        Rule { label: format!("{place} ({}{matched})", host.written), host, pattern, target }
    }

    /// For one that cannot be read. What is no text may stand for anything.
    pub fn unreadable(place: impl Display, hostname: &Value, path: &Value, reason: String) -> Rule {
        let (hostname, path) = (hostname.as_str().unwrap_or_default(), path.as_str().unwrap_or_default());
        // With `Everything` it would be said to shadow the later rules, and that is not known.
        let rule = Rule::new(place, hostname, path, Err(reason));
        if rule.pattern == Pattern::Everything { Rule { pattern: Pattern::Other, ..rule } } else { rule }
    }

    pub fn is_catch_all(&self) -> bool {
        self.host.is_any() && self.pattern == Pattern::Everything
    }

    pub fn forward(&self) -> Option<&Forward> {
        if let Ok(Target::Origin(forward)) = &self.target { Some(forward) } else { None }
    }
}

fn placed(mut forward: Box<Forward>, host: &RuleHost, pattern: &Pattern) -> Result<Box<Forward>, String> {
    host.check()?;
    let prefix = pattern.prefix()?;
    if !prefix.is_empty() && host.is_any() {
        return Err("a route with a path needs a hostname; give it one".into());
    }
    if !prefix.is_empty() && forward.is_stream {
        return Err("only an http or https origin has paths; remove the path".into());
    }
    (forward.route.hostname, forward.route.path) = (host.written.clone(), prefix.into());
    Ok(forward)
}
