//! The back ends. Each has a folder, and a place in [`ALL`].

pub mod cloudflare;
mod foreign;
pub mod frp;
pub mod headscale;
#[cfg(any(test, fuzzing))]
pub mod invariants;
pub mod octavia;
mod registration;
pub mod towonel;

use std::sync::LazyLock;

use clap::{ArgMatches, Command};

use self::registration::Backend;
pub use self::registration::{Imported, ToImport};
use crate::{plan::Backends, reconcile::Running};

/// The first is the default kind.
const ALL: [Backend; 5] = [towonel::BACKEND, frp::BACKEND, cloudflare::BACKEND, headscale::BACKEND, octavia::BACKEND];

#[cfg(any(test, fuzzing))]
pub const INVARIANTS: [invariants::Invariants; ALL.len()] =
    [towonel::INVARIANTS, frp::INVARIANTS, cloudflare::INVARIANTS, headscale::INVARIANTS, octavia::INVARIANTS];

pub fn rules() -> &'static Backends {
    static RULES: LazyLock<Backends> = LazyLock::new(|| Backends::new(ALL.map(|backend| backend.rules)));
    &RULES
}

pub fn import(input: &ToImport) -> Imported {
    let mut imported = Imported::default();
    ALL.iter().for_each(|backend| (backend.import)(input, &mut imported));
    imported
}

/// The flags of every back end, which each reads for itself.
pub struct Flags(ArgMatches);

impl Flags {
    /// It needs no cluster, so a mistake in a flag shows at once.
    pub fn drivers(&self) -> anyhow::Result<Vec<Box<dyn Running>>> {
        ALL.iter().map(|backend| (backend.driver)(&self.0)).collect()
    }
}

impl clap::Args for Flags {
    fn augment_args(command: Command) -> Command {
        ALL.iter().fold(command, |command, backend| (backend.flags)(command))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Flags::augment_args(command)
    }
}

impl clap::FromArgMatches for Flags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Flags, clap::Error> {
        Ok(Flags(matches.clone()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0 = matches.clone();
        Ok(())
    }
}
