//! Cloudflare Tunnel: cloudflared pods dial out to Cloudflare, which ends TLS and sends them each route change.

mod api;
mod client;
mod flags;
mod import;
#[cfg(any(test, fuzzing))]
mod invariants;
mod render;
mod rules;
mod sync;
#[cfg(test)]
mod tests;

use clap::{Args, FromArgMatches};

#[cfg(any(test, fuzzing))]
pub use self::invariants::INVARIANTS;
use super::registration::Backend;

pub const BACKEND: Backend = Backend {
    rules: &rules::CloudflareRules,
    flags: flags::Flags::augment_args,
    driver: |matches| Ok(Box::new(flags::Flags::from_arg_matches(matches)?.driver()?)),
    import: import::import,
};
