//! Runs the core over files instead of a cluster, and reports what it finds and what it cannot tell.

mod assume;
pub mod changes;
mod doubt;
mod envoy;
mod exposure;
mod fill;
pub mod format;
mod inventory;
mod judge;
mod kustomize;
mod read;
mod report;
mod schema;
mod unchecked;
mod unknown;
pub mod variables;

use std::path::PathBuf;

use self::inventory::Inventory;
pub use self::report::Report;
use self::variables::Variables;
use crate::finding::Overrides;
use crate::plan::Settings;

pub struct Options {
    /// Left out when a folder is searched.
    pub exclude: Vec<PathBuf>,
    pub variables: Variables,
    /// For objects that name none.
    pub namespace: Option<String>,
    /// No tool will fill in variables later.
    pub rendered: bool,
    /// The cluster has objects that the input lacks.
    pub partial: bool,
    pub settings: Settings,
    pub overrides: Overrides,
}

/// Checks files, folders and `-`. Folders are searched without entering `skip`.
pub fn check(paths: &[PathBuf], skip: &[PathBuf], options: &Options) -> anyhow::Result<Report> {
    let mut report = Report::default();
    let reading = read::read(&read::files::find(paths, &[skip, &options.exclude].concat())?, &mut report)?;
    let inventory = Inventory::take(reading, options, &mut report);
    judge::judge(inventory, options, &mut report);
    report.sort();
    Ok(report)
}
