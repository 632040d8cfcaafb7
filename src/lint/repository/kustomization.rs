//! A kustomization, and the files and folders that it names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::lint::read::files::{self, KUSTOMIZATION_NAMES};
use crate::lint::read::{Library, MapEntry, Node, Span, yaml};

/// kustomize takes its keys in any letter case. These are the ones that are read or edited here.
const READ_KEYS: [&str; 8] =
    ["resources", "bases", "components", "namespace", "patches", "helmCharts", "helmGlobals", "buildMetadata"];
/// Flux's source-controller leaves these out of what it hands on.
const NEVER_PULLED: [&str; 13] = [
    ".git",
    ".github",
    ".circleci",
    ".travis.yml",
    ".gitlab-ci.yml",
    "appveyor.yml",
    ".drone.yml",
    "cloudbuild.yaml",
    "codeship-services.yml",
    "codeship-steps.yml",
    ".goreleaser.yml",
    ".sops.yaml",
    ".flux.yaml",
];

#[derive(Clone)]
pub struct Kustomization {
    /// Canonical.
    pub folder: PathBuf,
    /// `None` if it stands in for one that the folder lacks.
    pub file: Option<PathBuf>,
    pub root: Node,
}

/// What a kustomization takes a path for.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Resource,
    Patch,
    /// The settings of a generator or transformer.
    Plugin,
    Data,
}

pub enum Target {
    /// Canonical.
    Local(PathBuf),
    /// A URL, or a file outside the repository.
    Elsewhere,
    Missing,
}

impl Kustomization {
    pub fn file_in(folder: &Path) -> Option<PathBuf> {
        KUSTOMIZATION_NAMES.iter().map(|name| folder.join(name)).find(|path| path.is_file())
    }

    /// If the file does not parse, the root is its text.
    pub fn read(folder: &Path, library: &Library) -> Option<Self> {
        let file = library.resolve(&Self::file_in(folder)?)?;
        let root = library.documents(&file).into_iter().next().unwrap_or_else(|| {
            let text = library.text(&file);
            if text.text().is_some_and(yaml::is_blank) { Node::empty(&text.span) } else { text }
        });
        let respelt = |entry: &MapEntry| match READ_KEYS.iter().find(|key| key.eq_ignore_ascii_case(&entry.key)) {
            Some(key) => MapEntry { key: (*key).into(), ..entry.clone() },
            None => entry.clone(),
        };
        let root = if root.is_map() { Node::map(root.entries().iter().map(respelt), &root.span) } else { root };
        Some(Self { folder: folder.to_owned(), file: Some(file), root })
    }

    pub fn as_flux_reads(folder: &Path, named_at: &Span, library: &Library) -> Self {
        Self::read(folder, library).unwrap_or_else(|| Self::of_every_file(folder, named_at, library))
    }

    /// What Flux makes up for a folder that has none: every YAML file, down to the folders that have their own.
    pub fn of_every_file(folder: &Path, named_at: &Span, library: &Library) -> Self {
        Self::of_files(folder, &scan(folder, library, true), named_at)
    }

    /// The same for a source with a `spec.ignore`, which has the last word over `.sourceignore`.
    pub fn of_pulled_files(folder: &Path, top: &Path, patterns: &str, named_at: &Span, library: &Library) -> Self {
        let mut ignored = GitignoreBuilder::new(top);
        // Like Git, Flux passes over a pattern that it cannot parse.
        patterns.lines().for_each(|line| drop(ignored.add_line(None, line)));
        let ignored = ignored.build().unwrap_or_else(|_| Gitignore::empty());
        let usual: HashSet<_> = scan(folder, library, true).into_iter().collect();
        let mut paths = scan(folder, library, false);
        paths.retain(|path| {
            match path.strip_prefix(top).map(|it| ignored.matched_path_or_any_parents(it, path.is_dir())) {
                Ok(Match::None) => usual.contains(path),
                Ok(Match::Whitelist(_)) => true,
                Ok(Match::Ignore(_)) | Err(_) => false,
            }
        });
        Self::of_files(folder, &paths, named_at)
    }

    fn of_files(folder: &Path, paths: &[PathBuf], named_at: &Span) -> Self {
        let span = named_at.point();
        let paths = paths.iter().flat_map(|path| path.strip_prefix(folder));
        let resources = paths.map(|path| Node::string(&format!("./{}", path.display()), &span));
        let root = Node::empty(&span).with("resources", Node::list(resources, &span));
        Self { folder: folder.to_owned(), file: None, root }
    }

    /// Edits it as Flux and Argo CD do before they build: lists grow, and the rest is replaced.
    pub fn with_overlay(self, overlay: &Node, ignores_missing_components: bool) -> Self {
        if !self.root.is_map() {
            return self;
        }
        let is_wanted =
            |it: &&Node| !ignores_missing_components || it.text().is_some_and(|it| self.folder.join(it).exists());
        let components = overlay.items_at("components").iter().filter(is_wanted).cloned();
        let overlay = overlay.with("components", Node::list(components, &overlay.span));
        let grown = overlay.entries().iter().map(|entry| match self.root.items_at(&entry.key) {
            [] => entry.clone(),
            own => entry.holding(Node::list(own.iter().chain(entry.node.items()).cloned(), &entry.node.span)),
        });
        Self { root: self.root.merged(&Node::map(grown, &self.root.span)), ..self }
    }

    pub fn is_component(&self) -> bool {
        self.root.text_at("kind") == Some("Component")
    }

    pub fn namespace(&self) -> Option<&Node> {
        self.root.word_at("namespace").and(self.root.get("namespace"))
    }

    pub fn resolve(&self, written: &str, library: &Library) -> Target {
        let looks_remote = written.contains([':', '@', '?']) || written.to_lowercase().starts_with("github.com/");
        match library.resolve(&self.folder.join(written)) {
            _ if written.contains("://") || Path::new(written).has_root() => Target::Elsewhere,
            Some(path) if library.is_in_repository(&path) => Target::Local(path),
            None if !looks_remote => Target::Missing,
            _ => Target::Elsewhere,
        }
    }

    /// The local paths that it names.
    pub fn references(&self, library: &Library) -> Vec<(Use, PathBuf)> {
        let mut references = Vec::new();
        rewrite_paths(&self.root, &mut |purpose, written| {
            if let Target::Local(path) = self.resolve(generator_file(written.text()?).1, library) {
                references.push((purpose, path));
            }
            Some(written.clone())
        });
        references
    }
}

/// How a report names a path of a kustomization. A URL may hold a token, and a generator's "file" a password.
pub fn describe(written: &Node, target: &Target, purpose: Use) -> String {
    let shown = match target {
        Target::Elsewhere => "a remote resource",
        _ if purpose == Use::Data => "a file",
        _ => written.text().unwrap_or_default(),
    };
    format!("{shown} of {}", written.span.source.name)
}

fn scan(folder: &Path, library: &Library, obeys_sourceignore: bool) -> Vec<PathBuf> {
    let (mut walker, skipped) = (files::walker(folder), library.skipped.clone());
    if obeys_sourceignore {
        walker.parents(true).add_custom_ignore_filename(".sourceignore");
    }
    let has_own = |path: &Path| Kustomization::file_in(path).is_some();
    let entries = walker
        .filter_entry(move |entry| {
            // Another checkout inside this one, such as a pull request's base, is not in Git.
            !NEVER_PULLED.iter().any(|name| entry.file_name() == *name)
                && !entry.path().parent().is_some_and(has_own)
                && !entry.path().join(".git").is_dir()
                && !skipped.iter().any(|path| path == entry.path())
        })
        .build();
    let is_yaml = |path: &Path| path.extension().is_some_and(|it| it == "yaml" || it == "yml") && path.is_file();
    entries.flatten().map(ignore::DirEntry::into_path).filter(|path| is_yaml(path) || has_own(path)).collect()
}

/// A generator's file is `PATH` or `KEY=PATH`.
pub fn generator_file(written: &str) -> (&str, &str) {
    let named = written.split_once('=').filter(|(key, _)| !key.contains(['/', ':']));
    named.unwrap_or_else(|| (written.rsplit('/').next().unwrap_or(written), written))
}

/// Patches and plugins may be written in place of their paths.
pub fn is_inline(written: &str) -> bool {
    written.contains('\n') || written.starts_with(['{', '['])
}

/// Hands every path of a kustomization, or of a plugin's settings, to `rewrite`, and drops those that it drops.
pub fn rewrite_paths(settings: &Node, rewrite: &mut impl FnMut(Use, &Node) -> Option<Node>) -> Option<Node> {
    rewrite_for(Use::Data, settings, rewrite)
}

fn rewrite_for(purpose: Use, node: &Node, rewrite: &mut impl FnMut(Use, &Node) -> Option<Node>) -> Option<Node> {
    if node.word_at("").is_some() {
        return rewrite(purpose, node);
    }
    if !node.items().is_empty() {
        return Some(Node::list(
            node.items().iter().filter_map(|item| rewrite_for(purpose, item, rewrite)),
            &node.span,
        ));
    }
    if !node.is_map() {
        return Some(node.clone());
    }
    let entries = node.entries().iter().map(|entry| {
        let purpose = match entry.key.to_uppercase().to_lowercase().as_str() {
            "resources" | "bases" | "components" => Use::Resource,
            "patches" | "patchesjson6902" | "patchesstrategicmerge" | "paths" => Use::Patch,
            "generators" | "transformers" | "validators" => Use::Plugin,
            "configmapgenerator" | "secretgenerator" | "files" | "envs" | "env" | "replacements" | "openapi"
            | "crds" | "configurations" | "targetfilepath" => Use::Data,
            "path" => purpose,
            _ => return Some(entry.clone()),
        };
        let rewritten = rewrite_for(purpose, &entry.node, rewrite)?;
        // Half of a ConfigMap would pass for the whole.
        let is_partial = ["files", "envs"].contains(&&*entry.key) && rewritten.items().len() < entry.node.items().len();
        (!is_partial).then(|| entry.holding(rewritten))
    });
    Some(Node::map(entries.collect::<Option<Vec<MapEntry>>>()?, &node.span))
}
