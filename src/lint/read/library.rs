//! Every file that a check has read, each parsed once.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context as _, Result};
use path_clean::PathClean;

use super::file::File;
use super::files::{self, FileText, STDIN, git_root};
use super::limits::Limit;
use super::manifest::Context;
use super::node::Node;
use super::source::{SourceFile, Span};
use super::yaml;
use crate::lint::unchecked::Reason;
use crate::plan::Backends;

pub struct Library {
    /// That of a document of which nothing more is known.
    pub context: Rc<Context>,
    /// In the order in which they were given.
    pub inputs: Vec<PathBuf>,
    /// The folders that were searched, and what was left out of them.
    pub folders: Vec<PathBuf>,
    pub skipped: Vec<PathBuf>,
    /// The Git repository around each path that was given, or else the whole file system.
    repositories: Vec<PathBuf>,
    /// With `--render`, files of those repositories are read even if they were not given.
    reads_beyond: bool,
    /// Every folder on the way to an input.
    known_folders: HashSet<PathBuf>,
    names: HashMap<PathBuf, Rc<str>>,
    working_folder: PathBuf,
    files: RefCell<BTreeMap<PathBuf, Rc<File>>>,
}

impl Library {
    /// Reads files, folders and `-`. Folders are searched without entering `skip`.
    pub fn open(paths: &[PathBuf], skip: &[PathBuf], reads_beyond: bool, backends: &'static Backends) -> Result<Self> {
        let skipped: Vec<_> = skip.iter().flat_map(fs::canonicalize).collect();
        let inputs = files::find(paths, &skipped)?;
        let given = paths.iter().flat_map(|path| fs::canonicalize(if path == "-" { Path::new(".") } else { path }));
        let tops = given.filter_map(|path| git_root(&path).or(Some(path.ancestors().last()?.into())));
        let mut known_folders = HashSet::new();
        for input in &inputs {
            input.path.ancestors().skip(1).all(|folder| known_folders.insert(folder.to_owned()));
        }
        let library = Self {
            context: Context::new(backends).into(),
            repositories: tops.collect::<BTreeSet<_>>().into_iter().collect(),
            reads_beyond,
            known_folders,
            inputs: inputs.iter().map(|input| input.path.clone()).collect(),
            folders: paths.iter().filter(|path| path.is_dir()).flat_map(fs::canonicalize).collect(),
            skipped,
            names: inputs.into_iter().map(|input| (input.path, input.name.into())).collect(),
            working_folder: fs::canonicalize(".").unwrap_or_default(),
            files: RefCell::default(),
        };
        for path in &library.inputs {
            let text = files::read(path).with_context(|| format!("cannot read {}", library.name(path)))?;
            library.insert(path, text);
        }
        Ok(library)
    }

    /// Whether the user asked for this file or folder to be read.
    pub fn is_in_input(&self, path: &Path) -> bool {
        let is_under = |folders: &[PathBuf]| folders.iter().filter(|it| path.starts_with(it)).max().cloned();
        self.names.contains_key(path) || is_under(&self.folders).is_some_and(|it| Some(it) >= is_under(&self.skipped))
    }

    pub fn may_read(&self, path: &Path) -> bool {
        self.is_in_input(path) || self.reads_beyond && self.is_in_repository(path)
    }

    pub fn is_in_repository(&self, path: &Path) -> bool {
        self.repositories.iter().any(|top| path.starts_with(top))
    }

    /// Whether a folder holds anything that may be read.
    pub fn may_enter(&self, folder: &Path) -> bool {
        self.known_folders.contains(folder) || self.may_read(folder)
    }

    /// The canonical form of a path, if it exists.
    pub fn resolve(&self, path: &Path) -> Option<PathBuf> {
        let path = path.clean();
        let is_known = self.names.contains_key(&path) || self.known_folders.contains(&path);
        if is_known { Some(path) } else { path.canonicalize().ok() }
    }

    /// What reports call a file or folder.
    pub fn name(&self, path: &Path) -> Rc<str> {
        self.names.get(path).cloned().unwrap_or_else(|| {
            let relative = pathdiff::diff_paths(path, &self.working_folder).unwrap_or_else(|| path.to_owned());
            relative.clean().display().to_string().into()
        })
    }

    pub fn working_folder(&self) -> &Path {
        &self.working_folder
    }

    pub fn file(&self, path: &Path) -> Rc<File> {
        if let Some(file) = self.files.borrow().get(path) {
            return file.clone();
        }
        if let Some(text) = read_regular(path) {
            return self.insert(path, text);
        }
        let mut file = File::default();
        file.leave_open(Reason::Unreadable, &Span::whole(&self.source(path, FileText::default())), false);
        Rc::new(file)
    }

    pub fn into_files(self) -> BTreeMap<PathBuf, Rc<File>> {
        self.files.into_inner()
    }

    /// A whole file as one string, or an empty one.
    pub fn text(&self, path: &Path) -> Node {
        let source = self.source(path, read_regular(path).flatten().unwrap_or_default());
        Node::string(&source.text.content, &Span::whole(&source))
    }

    /// Every document that parses, of whatever kind.
    pub fn documents(&self, path: &Path) -> Vec<Node> {
        yaml::documents(&self.source(path, read_regular(path).flatten().unwrap_or_default()))
    }

    fn source(&self, path: &Path, text: FileText) -> Rc<SourceFile> {
        Rc::new(SourceFile { name: self.name(path), path: (path != Path::new(STDIN)).then(|| path.to_owned()), text })
    }

    fn insert(&self, path: &Path, text: Option<FileText>) -> Rc<File> {
        let is_too_large = text.is_none();
        let source = self.source(path, text.unwrap_or_default());
        let mut file = File::parse(&source, &self.context);
        if is_too_large {
            file.refuse(Limit::FileSize, &Span::whole(&source));
        }
        let file = Rc::new(file);
        self.files.borrow_mut().insert(path.to_owned(), file.clone());
        file
    }
}

/// A path from a file may name a pipe or a device, which would never end.
fn read_regular(path: &Path) -> Option<Option<FileText>> {
    path.is_file().then(|| files::read(path).ok()).flatten()
}
