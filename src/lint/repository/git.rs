//! What Git's own files say of a checkout.

use std::fs;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Git {
    pub remote_urls: Vec<String>,
    pub branch: Option<String>,
    /// Submodules that are not checked out, as they seldom are in CI.
    pub absent_submodules: Vec<PathBuf>,
}

impl Git {
    pub fn read(top: &Path) -> Self {
        let read = |name: &str| fs::read_to_string(top.join(name)).unwrap_or_default();
        let submodules = settings(&read(".gitmodules"), "submodule ", "path").into_iter().map(|path| top.join(path));
        let is_absent = |folder: &PathBuf| fs::read_dir(folder).map_or(true, |mut entries| entries.next().is_none());
        Self {
            remote_urls: settings(&read(".git/config"), "remote ", "url"),
            branch: read(".git/HEAD").trim().strip_prefix("ref: refs/heads/").map(str::to_owned),
            absent_submodules: submodules.filter(is_absent).collect(),
        }
    }
}

fn settings(text: &str, section: &str, key: &str) -> Vec<String> {
    let lines = text.split('[').filter(|it| it.starts_with(section)).flat_map(str::lines);
    let pairs = lines.filter_map(|line| line.split_once('=')).filter(|(name, _)| name.trim() == key);
    pairs.map(|(_, value)| value.trim().to_owned()).collect()
}
