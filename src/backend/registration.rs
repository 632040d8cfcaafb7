//! All that the rest of the operator knows of a back end.

use clap::{ArgMatches, Command};
use serde_json::Value;

use crate::{plan::Rules, reconcile::Running};

pub struct Backend {
    pub rules: &'static dyn Rules,
    /// Adds its flags to `serve`.
    pub flags: fn(Command) -> Command,
    pub driver: fn(&ArgMatches) -> anyhow::Result<Box<dyn Running>>,
    /// Converts other operators' resources among these documents.
    pub import: fn(&[Value], &mut Imported),
}

#[derive(Default)]
pub struct Imported {
    pub manifests: Vec<Value>,
    /// Settings that were not carried over, and steps that are left to the user.
    pub notes: Vec<String>,
    /// Objects and routes that were not converted, each with the reason.
    pub refusals: Vec<String>,
}
