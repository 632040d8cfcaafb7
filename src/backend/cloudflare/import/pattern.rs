//! The path of one of cloudflared's rules: a regular expression that may match anywhere.

use crate::model::Path;

const EVERYTHING: [&str; 2] = ["", "/"];
/// Each also matches no text at all. `/*` is any number of slashes.
const OPEN_ENDS: [&str; 5] = ["(.*)$", "(.*)", ".*$", ".*", "/*"];
const ENDS_AT_SLASH: [&str; 6] = ["(/|$)", "($|/)", "(?:/|$)", "(?:$|/)", "(/.*)?$", "(?:/.*)?$"];

#[derive(PartialEq)]
pub enum Pattern {
    Everything,
    Literal(Literal),
    /// It may match any path.
    Other,
}

#[derive(PartialEq)]
pub struct Literal {
    text: String,
    is_anchored: bool,
    ends_at_slash: bool,
    /// A dot is not escaped, and so matches any character.
    is_loose: bool,
}

impl Pattern {
    pub fn parse(written: &str) -> Pattern {
        let without = |text, ends: &[&str]| ends.iter().find_map(|end| str::strip_suffix(text, end));
        let body = written.strip_prefix('^').unwrap_or(written);
        let is_anchored = body != written;
        let body = without(body, &OPEN_ENDS).unwrap_or(body);
        if EVERYTHING.contains(&body) {
            return Pattern::Everything;
        }
        let bounded = without(body, &ENDS_AT_SLASH);
        let body = bounded.unwrap_or(body);
        let text = body.replace(r"\.", ".").replace(r"\/", "/").replace(r"\-", "-");
        if text.trim() != text || Path::parse(&text).is_err() {
            return Pattern::Other;
        }
        let is_loose = body.replace(r"\.", "").contains('.');
        Pattern::Literal(Literal { text, is_anchored, ends_at_slash: bounded.is_some(), is_loose })
    }

    /// Our path that matches no more than it does; empty for the whole host.
    pub fn prefix(&self) -> Result<&str, String> {
        match self {
            Pattern::Everything => Ok(""),
            Pattern::Literal(Literal { text, .. }) => match text.strip_suffix('/') {
                None => Ok(text),
                Some(bare) => Err(format!("our prefix would open {bare} itself too; if that is fine, drop the last /")),
            },
            Pattern::Other => Err("its path is no plain prefix, and a route takes no regular expression".into()),
        }
    }

    /// A path that it matches and its prefix does not.
    pub fn lost_path(&self) -> Option<String> {
        let Pattern::Literal(Literal { text, is_anchored, ends_at_slash, is_loose }) = self else { return None };
        match (ends_at_slash, is_anchored, is_loose) {
            (false, ..) => Some(format!("{text}x")),
            (_, false, _) => Some(format!("/x{text}")),
            (.., true) => Some(text.replace('.', "x")),
            _ => None,
        }
    }

    pub fn matches_all_under(&self, prefix: &str) -> bool {
        let Pattern::Literal(literal) = self else { return *self == Pattern::Everything };
        let (wanted, path) = (literal.closed(&literal.text), literal.closed(prefix));
        let starts = path.as_bytes().windows(wanted.len());
        starts.take(if literal.is_anchored { 1 } else { usize::MAX }).any(|part| literal.agrees(&wanted, part))
    }

    pub fn may_match_under(&self, prefix: &str) -> bool {
        match self {
            Pattern::Literal(it) if it.is_anchored => it.agrees(&it.closed(&it.text), format!("{prefix}/").as_bytes()),
            _ => true,
        }
    }
}

impl Literal {
    /// With a slash after both texts, the end of a path is no case of its own.
    fn closed(&self, text: &str) -> String {
        format!("{text}{}", if self.ends_at_slash { "/" } else { "" })
    }

    /// As far as the shorter one goes.
    fn agrees(&self, wanted: &str, path: &[u8]) -> bool {
        wanted.bytes().zip(path).all(|(wanted, given)| wanted == *given || self.is_loose && wanted == b'.')
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prefix_matches_no_more_than_its_pattern() {
        for (written, prefix, lost) in [
            ("", Some(""), None),
            ("^/.*", Some(""), None),
            ("/*", Some(""), None),
            ("^/api(/|$)", Some("/api"), None),
            (r"^\/a\.b(/.*)?$", Some("/a.b"), None),
            ("^/a.b(/|$)", Some("/a.b"), Some("/axb")),
            ("/api(/|$)", Some("/api"), Some("/x/api")),
            ("^/api", Some("/api"), Some("/apix")),
            ("/api/*", Some("/api"), Some("/apix")),
        ] {
            let pattern = Pattern::parse(written);
            assert_eq!((pattern.prefix().ok(), pattern.lost_path().as_deref()), (prefix, lost), "{written}");
        }
        for written in ["^/api/", "/api/.*", "^/$", "^/api$", "/a|/b", "api", r"/a\.*", r"/a\/*", "/api ", "/${PATH}"] {
            assert!(Pattern::parse(written).prefix().is_err(), "{written}");
        }
    }

    #[test]
    fn a_pattern_takes_all_some_or_none_of_a_prefix() {
        for (written, prefix, all, some) in [
            ("/", "", true, true),
            ("^/api", "/apiary", true, true),
            ("^/api", "/ap", false, false),
            ("^/api", "", false, true),
            ("^/api(/|$)", "/api", true, true),
            ("^/api(/|$)", "/apiary", false, false),
            ("^/api/", "/api", false, true),
            ("^/v1", "/api/v1", false, false),
            ("/v1", "/api/v1", true, true),
            ("/v1", "/api", false, true),
            ("^/a.b", "/axb", true, true),
            (r"^/a\.b", "/axb", false, false),
            (r"\.php$", "/api", false, true),
        ] {
            let pattern = Pattern::parse(written);
            let found = (pattern.matches_all_under(prefix), pattern.may_match_under(prefix));
            assert_eq!(found, (all, some), "{written} {prefix}");
        }
    }
}
