//! Towonel: a hub grants hostnames and ports to an invite, and agents dial out to its edges.

mod api;
mod flags;
mod hub;
#[cfg(any(test, fuzzing))]
mod invariants;
mod render;
mod rules;
mod sync;
#[cfg(test)]
pub mod tests;

use clap::{Args, FromArgMatches};

#[cfg(any(test, fuzzing))]
pub use self::invariants::INVARIANTS;
use super::registration::Backend;

pub const BACKEND: Backend = Backend {
    rules: &rules::TowonelRules,
    flags: flags::Flags::augment_args,
    driver: |matches| Ok(Box::new(flags::Flags::from_arg_matches(matches)?.driver()?)),
    import: |_, _| {},
};
