//! `--deny` and `--allow`. They change the report, never what is published.

use super::{Class, Code};

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Overrides {
    /// Treat findings with this code as errors
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    pub deny: Vec<Code>,
    /// Do not report findings with this code
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = allowable)]
    pub allow: Vec<Code>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Override {
    Deny,
    Allow,
}

impl Overrides {
    /// A code given to both flags is denied.
    pub fn of(&self, code: Code) -> Option<Override> {
        if self.deny.contains(&code) {
            Some(Override::Deny)
        } else {
            self.allow.contains(&code).then_some(Override::Allow)
        }
    }
}

fn allowable(text: &str) -> Result<Code, String> {
    let code: Code = text.parse()?;
    if code.class() == Class::Invalid {
        return Err(format!("{code} is a fault in the object itself and cannot be allowed; fix the object"));
    }
    Ok(code)
}
