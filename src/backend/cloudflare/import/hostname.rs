//! The hostname of one of cloudflared's rules, which may hold variables.

use crate::{finding::quote, lint::variables::replaced, model::Hostname, model::naming::short_hash};

pub struct RuleHost {
    /// `*` when the rule has none.
    pub written: String,
    /// From the last to the first. A variable is `$` and its hash.
    labels: Vec<String>,
}

/// How the names of one rule lie to those of another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Overlap {
    Same,
    Wider,
    Narrower,
    Apart,
    /// It depends on what variables or templates stand for.
    Unknown,
}

impl RuleHost {
    pub fn new(text: &str) -> RuleHost {
        let written = match text {
            "" => "*".into(),
            _ if text.is_ascii() || text.contains(['$', '*']) => text.into(),
            _ => idna::domain_to_ascii(text).unwrap_or_else(|_| text.into()),
        };
        let known = replaced(&written, |variable| format!("${}", short_hash(variable, 16))).to_ascii_lowercase();
        RuleHost { labels: known.rsplit('.').map(String::from).collect(), written }
    }

    pub fn is_any(&self) -> bool {
        self.written == "*"
    }

    pub fn is_wildcard(&self) -> bool {
        self.written.starts_with('*')
    }

    pub fn check(&self) -> Result<(), String> {
        if self.is_any() {
            return Ok(());
        }
        let filled = replaced(&self.written, |_| "variable.variable".into());
        Hostname::parse(&filled).map_err(|fault| fault.to_string().replace(&quote(&filled), &quote(&self.written)))?;
        // We would trim it and lower its case.
        if filled.trim() != filled || self.is_wildcard() && filled.contains(char::is_uppercase) {
            return Err(
                "cloudflared matches no request with this spelling; write it in lower case, with no space".into()
            );
        }
        Ok(())
    }

    pub fn overlap(&self, other: &RuleHost) -> Overlap {
        let shared = self.labels.iter().zip(&other.labels).take_while(|(ours, theirs)| ours == theirs).count();
        let is_plain = |label: &String| label.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        let differ =
            |a: Option<&String>, b: Option<&String>| a != b && a.is_some_and(is_plain) && b.is_some_and(is_plain);
        match (&self.labels[shared..], &other.labels[shared..]) {
            ([], []) => Overlap::Same,
            ([], _) | (_, []) => Overlap::Apart,
            ([star], _) if star == "*" => Overlap::Wider,
            (_, [star]) if star == "*" => Overlap::Narrower,
            (a, b) if differ(a.first(), b.first()) || differ(a.last(), b.last()) => Overlap::Apart,
            _ => Overlap::Unknown,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Overlap::*, *};

    #[test]
    fn names_are_apart_only_when_no_variable_can_join_them() {
        for (one, other, overlap) in [
            ("A.example.com", "a.example.com", Same),
            ("bücher.example", "xn--bcher-kva.example", Same),
            ("", "example.com", Wider),
            ("*.example.com", "*.a.example.com", Wider),
            ("a.b.${ZONE}", "*.${ZONE}", Narrower),
            ("*.example.com", "example.com", Apart),
            ("*.example.com", "a.myexample.com", Apart),
            ("${ZONE}", "*.${ZONE}", Apart),
            ("a.${ZONE}", "b.${OTHER}", Apart),
            ("${APP}.example.com", "*.example.org", Apart),
            ("a.example.com", "*.${ZONE}", Unknown),
            ("a.${ZONE:=a.b}", "a.${zone}", Unknown),
            ("a.<zone>", "*.example.com", Unknown),
        ] {
            assert_eq!(RuleHost::new(one).overlap(&RuleHost::new(other)), overlap, "{one} {other}");
        }
    }
}
