//! Finds the files to read and turns their bytes into text.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::limits::FILE_BYTES;

/// What reports call standard input.
pub const STDIN: &str = "<stdin>";
const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];

/// One stream of documents.
pub enum Input {
    Stdin,
    File { given: PathBuf, canonical: PathBuf },
}

/// The text of an input, with `\n` line ends and no byte-order marks.
#[derive(Default)]
pub struct Text {
    pub content: String,
    /// Some bytes fitted no encoding and became U+FFFD.
    pub damaged: bool,
}

/// Lists each input once, in a stable order. A folder's walk leaves out `skip`.
pub fn find(paths: &[PathBuf], skip: &[PathBuf]) -> Result<Vec<Input>> {
    let skip: Vec<_> = skip.iter().flat_map(fs::canonicalize).collect();
    let mut seen = HashSet::new();
    let mut inputs = Vec::new();
    for path in paths {
        if path == Path::new("-") {
            if seen.insert(path.clone()) {
                inputs.push(Input::Stdin);
            }
            continue;
        }
        let files = if path.is_dir() { walk(path, skip.clone())? } else { vec![path.clone()] };
        for given in files {
            fs::metadata(&given).with_context(|| format!("cannot read {}", given.display()))?;
            // A pipe from the shell's `<(...)` has no canonical path.
            let canonical = fs::canonicalize(&given).unwrap_or_else(|_| given.clone());
            if seen.insert(canonical.clone()) {
                inputs.push(Input::File { given, canonical });
            }
        }
    }
    Ok(inputs)
}

fn walk(folder: &Path, skip: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
    let is_skipped =
        move |path: &Path| !skip.is_empty() && fs::canonicalize(path).is_ok_and(|path| skip.contains(&path));
    let entries = ignore::WalkBuilder::new(folder)
        .hidden(false)
        .require_git(false)
        // These two differ between a laptop and CI, or belong to search tools.
        .git_global(false)
        .ignore(false)
        .filter_entry(move |entry| entry.file_name() != ".git" && !is_skipped(entry.path()))
        .sort_by_file_name(Ord::cmp)
        .build();
    let mut files = Vec::new();
    for entry in entries {
        match entry {
            Ok(entry) if is_manifest(entry.path()) => files.push(entry.into_path()),
            Err(error) if error.is_io() => {
                return Err(error).with_context(|| format!("cannot read {}", folder.display()));
            }
            // Git, too, passes over a line of `.gitignore` that it cannot parse.
            Ok(_) | Err(_) => {}
        }
    }
    Ok(files)
}

fn is_manifest(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) && path.is_file()
}

impl Input {
    /// The name that reports give this input.
    pub fn name(&self) -> String {
        match self {
            Self::Stdin => STDIN.to_owned(),
            Self::File { given, .. } => given.strip_prefix(".").unwrap_or(given).display().to_string(),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Stdin => None,
            Self::File { canonical, .. } => Some(canonical),
        }
    }

    /// `None` if the input is over the size limit.
    pub fn read(&self) -> Result<Option<Text>> {
        match self {
            Self::Stdin => read_limited(io::stdin().lock()).context("cannot read standard input"),
            Self::File { given, .. } => read(given),
        }
    }
}

/// `None` if the file is over the size limit.
pub fn read(path: &Path) -> Result<Option<Text>> {
    File::open(path).and_then(read_limited).with_context(|| format!("cannot read {}", path.display()))
}

fn read_limited(reader: impl Read) -> io::Result<Option<Text>> {
    let mut bytes = Vec::new();
    reader.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= FILE_BYTES).then(|| decode(bytes)))
}

/// Tells the encoding by its first bytes, as section 5.2 of the YAML specification does.
fn decode(bytes: Vec<u8>) -> Text {
    let mut text = match bytes[..] {
        [0xFF, 0xFE, 0, 0, ..] | [_, 0, 0, 0, ..] => utf32(&bytes, u32::from_le_bytes),
        [0, 0, 0xFE, 0xFF, ..] | [0, 0, 0, _, ..] => utf32(&bytes, u32::from_be_bytes),
        [0xFF, 0xFE, ..] | [_, 0, ..] => utf16(&bytes, u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, _, ..] => utf16(&bytes, u16::from_be_bytes),
        _ => match String::from_utf8(bytes) {
            Ok(content) => Text { content, damaged: false },
            Err(error) => Text { content: String::from_utf8_lossy(error.as_bytes()).into_owned(), damaged: true },
        },
    };
    // Files joined with `cat` keep their byte-order marks.
    for (from, to) in [("\u{FEFF}", ""), ("\r\n", "\n"), ("\r", "\n")] {
        if text.content.contains(from) {
            text.content = text.content.replace(from, to);
        }
    }
    text
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Text {
    let (units, rest) = bytes.as_chunks();
    collect(char::decode_utf16(units.iter().copied().map(unit)).map(Result::ok), rest)
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Text {
    let (units, rest) = bytes.as_chunks();
    collect(units.iter().copied().map(unit).map(char::from_u32), rest)
}

fn collect(characters: impl Iterator<Item = Option<char>>, rest: &[u8]) -> Text {
    let mut damaged = false;
    let content = characters
        .chain((!rest.is_empty()).then_some(None))
        .inspect(|character| damaged |= character.is_none())
        .map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER))
        .collect();
    Text { content, damaged }
}
