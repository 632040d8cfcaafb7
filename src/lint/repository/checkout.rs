//! Where the paths in Flux's and Argo CD's resources start, and which repository URL is the one at hand.
//!
//! Files state neither, so both are told from Git's settings and from which paths exist.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use path_clean::PathClean;

use super::delivery::Followed;
use super::flux;
use crate::lint::read::files::git_root;
use crate::lint::read::{Library, Manifest, Node, Role, Span};
use crate::lint::unchecked::{Reason, Unchecked};

/// The source that `flux bootstrap` and the Flux Operator make.
const BOOTSTRAP_SOURCE: &str = "flux-system";

pub struct Checkout<'a> {
    pub library: &'a Library,
    /// For each folder, how many of the paths named under it exist if they start there.
    votes: HashMap<PathBuf, usize>,
    /// The URL of each Flux source, by kind and name.
    source_urls: HashMap<(String, String), String>,
    /// The URLs in the files that mean this repository.
    own_urls: HashSet<String>,
    /// What Git calls it, which may be a fork or a mirror.
    remotes: HashSet<String>,
    /// What the sources that are surely this repository apply.
    own_paths: HashSet<PathBuf>,
}

/// How a resource names the repository of a path.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Origin {
    Url(String),
    Bootstrap,
    /// A Flux source that the files do not define.
    Undefined,
}

impl Origin {
    /// HTTPS and SSH spell one repository differently.
    pub fn url(url: &str) -> Self {
        Self::Url(plain_url(url))
    }
}

impl<'a> Checkout<'a> {
    /// `declared` gives the paths that a resource names.
    pub fn new(
        library: &'a Library,
        manifests: &[Manifest],
        declared: impl Fn(&Self, &Manifest) -> Vec<(Origin, Node)>,
    ) -> Self {
        let (votes, source_urls, own_urls, own_paths) = Default::default();
        let given = library.folders.iter().chain(library.inputs.first());
        let remotes = given.flat_map(git_root).flat_map(|root| remotes(&root)).collect();
        let mut checkout = Self { library, votes, source_urls, own_urls, remotes, own_paths };
        manifests.iter().for_each(|manifest| checkout.learn(manifest));
        let declared: Vec<_> = manifests.iter().flat_map(|manifest| declared(&checkout, manifest)).collect();
        let declared = || declared.iter().filter(|(_, path)| relative(path) != Path::new("."));
        for (_, path) in declared() {
            for root in checkout.possible_roots(&path.span).into_iter().filter(|it| it.join(relative(path)).exists()) {
                *checkout.votes.entry(root).or_default() += 1;
            }
        }

        // With no surer sign, the repository at hand is the one whose paths are there.
        let mut found = HashMap::<&Origin, HashSet<PathBuf>>::new();
        for (origin, path) in declared() {
            found.entry(origin).or_default().extend(checkout.find(path));
        }
        let is_sure = |origin: &Origin| !matches!(origin, Origin::Url(url) if !checkout.is_own_url(url));
        let most = |sure| found.iter().filter(|(it, _)| is_sure(it) == sure).map(|(_, paths)| paths.len()).max();
        let needed = most(false).unwrap_or(0).max(most(true).unwrap_or(0) + 1);
        let own: Vec<_> = found.iter().filter(|(origin, paths)| is_sure(origin) || paths.len() >= needed).collect();
        for (origin, paths) in own {
            checkout.own_paths.extend(paths.iter().cloned());
            if let Origin::Url(url) = origin {
                checkout.own_urls.insert(url.clone());
            }
        }
        checkout
    }

    /// Takes note of a Flux source, or of the one that the Flux Operator will make.
    pub fn learn(&mut self, manifest: &Manifest) {
        self.own_urls.extend(flux::sync_settings(manifest).and_then(|sync| sync.word_at("url")).map(plain_url));
        if let Some(url) = manifest.root.word_at("spec.url").filter(|_| manifest.role() == Role::FluxSource) {
            self.own_urls.extend((manifest.name() == BOOTSTRAP_SOURCE).then(|| plain_url(url)));
            self.source_urls.insert((manifest.written_kind().to_owned(), manifest.name().to_owned()), plain_url(url));
        }
    }

    fn is_own_url(&self, url: &str) -> bool {
        self.own_urls.contains(url) || self.remotes.contains(url)
    }

    /// For a Flux `sourceRef`.
    pub fn origin(&self, reference: Option<&Node>) -> Origin {
        let word = |field| reference.and_then(|it| it.word_at(field)).unwrap_or_default().to_owned();
        match self.source_urls.get(&(word("kind"), word("name"))) {
            _ if word("name") == BOOTSTRAP_SOURCE => Origin::Bootstrap,
            Some(url) => Origin::Url(url.clone()),
            None => Origin::Undefined,
        }
    }

    pub fn is_own(&self, origin: &Origin, path: &Node) -> bool {
        // Every repository has a top folder, so that proves nothing.
        let found = || self.find(path).filter(|_| relative(path) != Path::new("."));
        match origin {
            Origin::Bootstrap => true,
            Origin::Undefined => found().is_some(),
            Origin::Url(url) if self.is_own_url(url) => true,
            Origin::Url(_) => self.own_urls.is_empty() && found().is_some_and(|path| !self.own_paths.contains(&path)),
        }
    }

    /// The folder that `applier` names, or else why it cannot be followed.
    pub fn follow(&self, origin: &Origin, path: &Node, applier: &Manifest, followed: &mut Followed) -> Option<PathBuf> {
        let written = path.text().unwrap_or_default();
        let subject = format!("{written} of {}", applier.label());
        let unchecked = if written.contains("${") || written.contains("{{") {
            followed.is_open = true;
            Unchecked::new(Reason::DependsOnUnknown, subject)
        } else if *origin != Origin::Undefined && !self.is_own(origin, path) {
            Unchecked::new(Reason::NotInInput, subject).helped_by("they are in another repository; check that one too")
        } else if let Some(folder) = self.find(path).filter(|folder| folder.is_dir() && self.is_own(origin, path)) {
            return Some(folder);
        } else {
            Unchecked::new(Reason::NotInInput, subject)
        };
        followed.unchecked.push(unchecked.at(&path.span).mentioning_us(applier.mentions_us()));
        None
    }

    /// The canonical form of a path from the top of the repository, if it exists and stays inside.
    pub fn find(&self, path: &Node) -> Option<PathBuf> {
        let root = self.root(path);
        self.library.resolve(&root.join(relative(path))).filter(|found| found.starts_with(&root))
    }

    /// The top of the repository, as seen from where a path is written.
    pub fn root(&self, path: &Node) -> PathBuf {
        let rank = |root: &PathBuf| {
            // The other side of a comparison has the same paths.
            let holds_skipped = self.library.skipped.iter().any(|skipped| skipped.starts_with(root));
            let is_top = root.join(".git").exists();
            let is_given = self.library.folders.contains(root);
            (self.votes.get(root), root.join(relative(path)).exists(), !holds_skipped, is_top, is_given)
        };
        let roots = self.possible_roots(&path.span).into_iter().rev();
        roots.max_by_key(rank).unwrap_or_else(|| self.library.working_folder().to_owned())
    }

    /// The top of the repository that holds a file or folder.
    pub fn top(&self, path: &Path) -> PathBuf {
        let voted = path.ancestors().filter_map(|folder| Some((self.votes.get(folder)?, folder)));
        // Of two with as many votes, the inner one is a checkout inside the other.
        let voted = voted.max().map(|(_, folder)| folder.to_owned());
        let given = || self.library.folders.iter().find(|folder| path.starts_with(folder)).cloned();
        voted.or_else(|| git_root(path)).or_else(given).unwrap_or_else(|| self.library.working_folder().to_owned())
    }

    /// A path from the top of its repository, which is the same on both sides of a comparison.
    pub fn name(&self, path: &Path) -> String {
        path.strip_prefix(self.top(path)).unwrap_or(path).clean().display().to_string()
    }

    /// The nearest first.
    fn possible_roots(&self, span: &Span) -> Vec<PathBuf> {
        let folder = span.source.folder().unwrap_or(self.library.working_folder());
        let top = git_root(folder);
        let is_inside = |it: &&Path| top.as_ref().map_or(it.parent().is_some(), |top| it.starts_with(top));
        folder.ancestors().take_while(is_inside).map(Path::to_owned).collect()
    }
}

fn relative(path: &Node) -> PathBuf {
    Path::new(path.text().unwrap_or_default().trim_start_matches('/')).clean()
}

fn remotes(root: &Path) -> Vec<String> {
    let settings = fs::read_to_string(root.join(".git/config")).unwrap_or_default();
    let remotes = settings.split('[').filter(|section| section.starts_with("remote "));
    remotes.flat_map(str::lines).filter_map(|line| line.trim().strip_prefix("url = ")).map(plain_url).collect()
}

/// Host and path only.
fn plain_url(url: &str) -> String {
    let url = url.split_once("://").map_or(url, |(_, rest)| rest).to_lowercase();
    let url = url.rsplit_once('@').map_or(&*url, |(_, rest)| rest).replacen(":22/", "/", 1).replacen(':', "/", 1);
    url.trim_end_matches('/').trim_end_matches(".git").to_owned()
}
