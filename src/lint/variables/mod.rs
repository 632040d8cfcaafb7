//! Flux's `${VAR}` substitution, in which a variable may also be unknown.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::read::files;
use super::read::limits::Limit;

/// Deeper defaults than `${A:=${B:=${C}}}` are never written, and each level is a stack frame.
const MAX_NESTING: usize = 8;

#[derive(Default)]
pub struct Variables(HashMap<String, String>);

/// Part of a text after substitution.
#[derive(Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    Known(String),
    /// A `${...}` or `{{ ... }}` as it was written, and the variable that it needs.
    Unknown {
        expression: &'a str,
        variable: &'a str,
    },
    /// Marks that the pieces after it are this unsupplied variable's default.
    Defaulted(&'a str),
}

/// Parses the value of `--var`.
pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() && split_name(name).1.is_empty() => {
            Ok((name.to_owned(), value.to_owned()))
        }
        _ => Err("expected NAME=VALUE, with a name of letters, digits and underscores"),
    }
}

impl Variables {
    pub fn set(&mut self, name: &str, value: &str) {
        // Flux drops the line breaks of a value too.
        self.0.insert(name.to_owned(), value.replace('\n', ""));
    }

    /// Reads `NAME=VALUE` lines. An error never quotes one, since it may hold a secret.
    pub fn load(&mut self, path: &Path) -> Result<()> {
        let text = files::read(path)?.ok_or(Limit::FileSize).with_context(|| path.display().to_string())?;
        for (line, number) in text.content.lines().map(str::trim).zip(1..) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let (name, value) = split_name(line.strip_prefix("export ").unwrap_or(line).trim_start());
            match value.trim_start().strip_prefix('=').and_then(env_value) {
                Some(value) if !name.is_empty() => self.set(name, value),
                _ => bail!("{}:{number}: expected NAME=VALUE, with any quote closed on the same line", path.display()),
            }
        }
        Ok(())
    }

    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.0.values().map(String::as_str)
    }

    pub fn expand<'a>(&self, text: &'a str) -> Vec<Piece<'a>> {
        let mut pieces = Vec::new();
        self.expand_into(text, 0, &mut pieces);
        pieces
    }

    fn expand_into<'a>(&self, mut rest: &'a str, nesting: usize, pieces: &mut Vec<Piece<'a>>) {
        while let Some(start) = rest.find(['$', '{']) {
            pieces.push(Piece::Known(rest[..start].to_owned()));
            rest = &rest[start..];
            let length = if rest.starts_with("${") {
                let Some(length) = expression_length(rest) else { break };
                self.evaluate(&rest[..length], nesting, pieces);
                length
            } else if rest.starts_with("{{") {
                let Some(end) = rest.find("}}") else { break };
                let expression = &rest[..end + 2];
                pieces.push(Piece::Unknown { expression, variable: expression });
                expression.len()
            } else {
                pieces.push(Piece::Known(rest[..1].to_owned()));
                if rest.starts_with("$$") { 2 } else { 1 }
            };
            rest = &rest[length..];
        }
        pieces.push(Piece::Known(rest.to_owned()));
    }

    fn evaluate<'a>(&self, expression: &'a str, nesting: usize, pieces: &mut Vec<Piece<'a>>) {
        let body = &expression[2..expression.len() - 1];
        let (variable, operation) = split_name(body.strip_prefix('#').unwrap_or(body));
        if variable.is_empty() {
            return pieces.push(Piece::Known(expression.to_owned()));
        }
        let value = self.0.get(variable);
        let default = [":=", ":-", "=", "-"].iter().find_map(|sign| operation.strip_prefix(sign));
        let known = match (value, default) {
            (Some(value), _) if body.starts_with('#') => Some(value.len().to_string()),
            (Some(value), Some(_)) if !value.is_empty() => Some(value.clone()),
            (_, Some(default)) if nesting < MAX_NESTING => {
                pieces.extend(value.is_none().then_some(Piece::Defaulted(variable)));
                return self.expand_into(default, nesting + 1, pieces);
            }
            (Some(value), None) if !operation.contains("${") => transform(value, operation),
            _ => None,
        };
        pieces.push(known.map_or(Piece::Unknown { expression, variable }, Piece::Known));
    }
}

fn env_value(text: &str) -> Option<&str> {
    let trimmed = text.trim();
    match trimmed.chars().next() {
        Some(quote @ ('"' | '\'')) => Some(trimmed[1..].split_once(quote)?.0),
        _ => text.split(" #").next().map(str::trim),
    }
}

fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len()))
}

fn expression_length(text: &str) -> Option<usize> {
    let mut open = 0_usize;
    for (index, character) in text.char_indices() {
        match character {
            '{' => open += 1,
            '}' if open <= 1 => return Some(index + 1),
            '}' => open -= 1,
            _ => {}
        }
    }
    None
}

/// Applies what follows the name in `${NAME...}`. `None` for a form that Flux lacks.
fn transform(value: &str, operation: &str) -> Option<String> {
    let (first, rest) = value.split_at(value.chars().next().map_or(0, char::len_utf8));
    match operation {
        "" => return Some(value.to_owned()),
        "^^" => return Some(value.to_uppercase()),
        ",," => return Some(value.to_lowercase()),
        "^" => return Some(first.to_uppercase() + rest),
        "," => return Some(first.to_lowercase() + rest),
        _ => {}
    }
    match operation.split_at_checked(1)? {
        (":", range) => substring(value, range).map(str::to_owned),
        ("/", arguments) => Some(replace(value, arguments)),
        (sign @ ("#" | "%"), pattern) => strip(value, sign, pattern).map(str::to_owned),
        _ => None,
    }
}

fn substring<'a>(value: &'a str, range: &str) -> Option<&'a str> {
    // A negative number counts from the end.
    let position = |text: &str, from: usize| {
        let number: isize = text.trim().parse().ok()?;
        let from = if number < 0 { value.len() } else { from };
        Some(from.saturating_add_signed(number).min(value.len()))
    };
    let (start, length) = range.split_once(':').map_or((range, None), |(start, length)| (start, Some(length)));
    let start = position(start, 0)?;
    let end = length.map_or(Some(value.len()), |length| position(length, start))?;
    value.get(start..end.max(start))
}

fn replace(value: &str, arguments: &str) -> String {
    let (mode, arguments) = arguments.split_at(usize::from(arguments.starts_with(['/', '#', '%'])));
    let (from, to) = arguments.split_once('/').unwrap_or((arguments, ""));
    match mode {
        "/" => value.replace(from, to),
        "#" => value.strip_prefix(from).map_or_else(|| value.to_owned(), |rest| format!("{to}{rest}")),
        "%" => value.strip_suffix(from).map_or_else(|| value.to_owned(), |rest| format!("{rest}{to}")),
        _ => value.replacen(from, to, 1),
    }
}

/// `#` strips the shortest match at the start and `%` at the end; doubled, they strip the longest.
fn strip<'a>(value: &'a str, sign: &str, pattern: &str) -> Option<&'a str> {
    let longest = pattern.strip_prefix(sign);
    let glob = globset::Glob::new(longest.unwrap_or(pattern)).ok()?.compile_matcher();
    let remainders = (0..=value.len())
        .filter_map(|cut| value.split_at_checked(cut))
        .map(|(start, end)| if sign == "#" { (start, end) } else { (end, start) })
        .filter(|(stripped, _)| !stripped.is_empty() && glob.is_match(stripped))
        .map(|(_, remainder)| remainder);
    let remainder = match longest {
        Some(_) => remainders.min_by_key(|remainder| remainder.len()),
        None => remainders.max_by_key(|remainder| remainder.len()),
    };
    Some(remainder.unwrap_or(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expand(text: &str) -> String {
        let mut variables = Variables::default();
        variables.set("ZONE", "lab.example.org");
        variables.set("EMPTY", "");
        let show = |piece| match piece {
            Piece::Known(text) => text,
            Piece::Unknown { variable, .. } => format!("<{variable}>"),
            Piece::Defaulted(_) => String::new(),
        };
        variables.expand(text).into_iter().map(show).collect()
    }

    #[test]
    fn every_form_of_flux_is_filled_in() {
        for (text, expected) in [
            ("a.${ZONE}", "a.lab.example.org"),
            ("${ZONE:=x}", "lab.example.org"),
            ("${EMPTY:-x}${UNSET=y}${UNSET:=}", "xy"),
            ("${UNSET:=${ZONE%%.*}}", "lab"),
            ("${ZONE/./-}", "lab-example.org"),
            ("${ZONE//./-}", "lab-example-org"),
            ("${ZONE/#lab/dev}", "dev.example.org"),
            ("${ZONE/%org/net}", "lab.example.net"),
            ("${ZONE#*.} ${ZONE##*.} ${ZONE%.*}", "example.org org lab.example"),
            ("${ZONE:4} ${ZONE:0:3} ${ZONE:4:-4} ${ZONE:99}", "example.org lab example "),
            ("${ZONE^} ${ZONE^^} ${#ZONE}", "Lab.example.org LAB.EXAMPLE.ORG 15"),
        ] {
            assert_eq!(expand(text), expected, "{text}");
        }
    }

    #[test]
    fn an_unsupplied_variable_is_unknown() {
        assert_eq!(expand("${APP}.${UNSET:=${SITE/./-}}"), "<APP>.<SITE>");
    }

    #[test]
    fn what_flux_leaves_alone_stays() {
        assert_eq!(expand("$ZONE $${ZONE} ${} {é} ${ZONE"), "$ZONE ${ZONE} ${} {é} ${ZONE");
    }
}
