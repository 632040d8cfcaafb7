//! All that the rest of the operator knows of a back end.

use clap::{ArgMatches, Command};

use crate::{plan::Rules, reconcile::Running};

pub struct Backend {
    pub rules: &'static dyn Rules,
    /// Adds its flags to `serve`.
    pub flags: fn(Command) -> Command,
    pub driver: fn(&ArgMatches) -> anyhow::Result<Box<dyn Running>>,
}
