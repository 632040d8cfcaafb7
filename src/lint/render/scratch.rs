//! Temporary folders to build in, which all go when the check ends.

use std::cell::Cell;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use tempfile::TempDir;

pub struct Scratch {
    top: TempDir,
    folders_made: Cell<usize>,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        // The copies may hold secrets.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let top = builder.prefix("towonel-").tempdir().context("cannot create a temporary folder")?;
        Ok(Self { top, folders_made: Cell::new(0) })
    }

    pub fn new_folder(&self) -> Result<PathBuf> {
        let folder = self.top.path().join(self.folders_made.replace(self.folders_made.get() + 1).to_string());
        fs::create_dir(&folder)?;
        Ok(folder.canonicalize()?)
    }
}
