//! All that the rest of the operator knows of a back end.

use clap::{ArgMatches, Command};
use serde_json::Value;

use super::foreign::Theirs;
use crate::{api::SecretKeyRef, plan::Rules, reconcile::Running};

pub struct Backend {
    pub rules: &'static dyn Rules,
    /// Adds its flags to `serve`.
    pub flags: fn(Command) -> Command,
    pub driver: fn(&ArgMatches) -> anyhow::Result<Box<dyn Running>>,
    /// Converts other operators' resources among these documents.
    pub import: fn(&ToImport, &mut Imported),
}

/// The documents, and what the user says that they lack.
pub struct ToImport {
    pub documents: Vec<Value>,
    /// Where the other program's pods run.
    pub namespace: Option<String>,
    pub account_id: Option<String>,
    pub api_token: Option<SecretKeyRef>,
}

#[derive(Default)]
pub struct Imported {
    pub manifests: Vec<Value>,
    /// Settings that were not carried over, and steps that are left to the user.
    pub notes: Vec<String>,
    /// Objects and routes that were not converted, each with the reason.
    pub refusals: Vec<String>,
}

impl Imported {
    /// What became of one object. One that is refused needs no notes.
    pub fn add(&mut self, object: &Theirs, converted: Result<Option<Value>, String>, notes: &[String]) {
        match converted {
            Ok(manifest) => {
                self.manifests.extend(manifest);
                self.notes.extend(notes.iter().map(|note| format!("{object}: {note}")));
            }
            Err(reason) => self.refusals.push(format!("{object} is not converted: {reason}")),
        }
    }
}
