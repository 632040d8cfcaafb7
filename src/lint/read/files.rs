//! Finds the files to read and turns their bytes into text.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ignore::WalkBuilder;

use super::limits::FILE_BYTES;

/// What reports call standard input.
pub const STDIN: &str = "<stdin>";
pub const KUSTOMIZATION_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];

/// One stream of documents.
pub struct Input {
    /// What reports call it.
    pub name: String,
    /// Canonical, or [`STDIN`].
    pub path: PathBuf,
}

/// The text of an input, with `\n` line ends and no byte-order marks.
#[derive(Default)]
pub struct FileText {
    pub content: String,
    /// Some bytes fitted no encoding and became U+FFFD.
    pub damaged: bool,
}

/// Lists each input once, in a stable order. A folder's search leaves out the canonical paths in `skip`.
pub fn find(paths: &[PathBuf], skip: &[PathBuf]) -> Result<Vec<Input>> {
    let name = |given: &Path| given.strip_prefix(".").unwrap_or(given).display().to_string();
    let mut inputs = Vec::new();
    for given in paths {
        if given == Path::new("-") {
            inputs.push(Input { name: STDIN.to_owned(), path: STDIN.into() });
            continue;
        }
        let context = || format!("cannot read {}", given.display());
        let is_folder = fs::metadata(given).with_context(context)?.is_dir();
        // A pipe from the shell's `<(...)` has no canonical path.
        let path = fs::canonicalize(given).unwrap_or_else(|_| given.clone());
        if !is_folder {
            inputs.push(Input { name: name(given), path });
            continue;
        }
        let skip = skip.to_vec();
        for file in search(&path, Ignored::LeftOut, move |entry| !skip.iter().any(|skipped| skipped == entry))
            .with_context(context)?
        {
            let name = name(&given.join(file.strip_prefix(&path).unwrap_or(&file)));
            inputs.push(Input { name, path: if file.is_symlink() { fs::canonicalize(file)? } else { file } });
        }
    }
    let mut seen = HashSet::new();
    inputs.retain(|input| seen.insert(input.path.clone()));
    Ok(inputs)
}

/// Walks a folder in a stable order, and heeds no file of exceptions.
pub fn walker(folder: &Path) -> WalkBuilder {
    let mut walker = WalkBuilder::new(folder);
    walker.standard_filters(false).sort_by_file_name(Ord::cmp);
    walker
}

/// Whether a search leaves out what Git ignores. A controller does not: it applies whatever was committed.
#[derive(Clone, Copy, PartialEq)]
pub enum Ignored {
    LeftOut,
    Included,
}

/// The files under a folder that may hold manifests.
pub fn search(
    folder: &Path,
    ignored: Ignored,
    enters: impl Fn(&Path) -> bool + Send + Sync + 'static,
) -> Result<Vec<PathBuf>> {
    let heeds_git = ignored == Ignored::LeftOut;
    let entries = (walker(folder).parents(heeds_git).git_ignore(heeds_git).git_exclude(heeds_git).require_git(false))
        .filter_entry(move |entry| entry.file_name() != ".git" && enters(entry.path()))
        .build();
    let mut files = Vec::new();
    for entry in entries {
        match entry {
            Ok(entry) if is_manifest(entry.path()) => files.push(entry.into_path()),
            Err(error) if error.is_io() => return Err(error.into()),
            // Git, too, passes over a line of `.gitignore` that it cannot parse.
            Ok(_) | Err(_) => {}
        }
    }
    Ok(files)
}

fn is_manifest(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    (EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) || is_kustomization(path)) && path.is_file()
}

pub fn is_kustomization(path: &Path) -> bool {
    KUSTOMIZATION_NAMES.iter().any(|name| path.ends_with(name))
}

pub fn git_root(path: impl AsRef<Path>) -> Option<PathBuf> {
    path.as_ref().ancestors().find(|folder| folder.is_absolute() && folder.join(".git").exists()).map(Path::to_owned)
}

/// `None` if the file is over the size limit.
pub fn read(path: &Path) -> io::Result<Option<FileText>> {
    if path == Path::new(STDIN) { read_limited(io::stdin().lock()) } else { read_limited(File::open(path)?) }
}

fn read_limited(reader: impl Read) -> io::Result<Option<FileText>> {
    let mut bytes = Vec::new();
    reader.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > FILE_BYTES {
        return Ok(None);
    }
    let (content, _, damaged) = encoding_rs::UTF_8.decode(&bytes);
    // Files joined with `cat` keep their byte-order marks.
    let content = content.replace('\u{FEFF}', "").replace("\r\n", "\n").replace('\r', "\n");
    Ok(Some(FileText { content, damaged }))
}
