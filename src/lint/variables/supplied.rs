//! Values from `--var` and `--env-file`.

use std::path::Path;

use anyhow::{Context, Result, bail};

use super::Variables;
use super::expression::split_name;
use crate::lint::read::files;
use crate::lint::read::limits::Limit;

/// Parses the value of `--var`.
pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() && split_name(name).1.is_empty() => {
            Ok((name.to_owned(), value.to_owned()))
        }
        _ => Err("expected NAME=VALUE, with a name of letters, digits and underscores"),
    }
}

/// Reads `NAME=VALUE` lines. An error never quotes one, since it may hold a secret.
pub fn load_env_file(path: &Path, variables: &mut Variables) -> Result<()> {
    let text = files::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let text = text.ok_or(Limit::FileSize).with_context(|| path.display().to_string())?;
    for (line, number) in text.content.lines().map(str::trim).zip(1..) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let (name, value) = split_name(line.strip_prefix("export ").unwrap_or(line).trim_start());
        match value.trim_start().strip_prefix('=').and_then(env_value) {
            Some(value) if !name.is_empty() => variables.set(name, value),
            _ => bail!("{}:{number}: expected NAME=VALUE, with any quote closed on the same line", path.display()),
        }
    }
    Ok(())
}

fn env_value(text: &str) -> Option<&str> {
    let trimmed = text.trim();
    match trimmed.chars().next() {
        Some(quote @ ('"' | '\'')) => Some(trimmed[1..].split_once(quote)?.0),
        _ => text.split(" #").next().map(str::trim),
    }
}
