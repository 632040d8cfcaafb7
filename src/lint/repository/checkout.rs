//! Where the paths in Flux's and Argo CD's resources start, and which repository URL is the one at hand.
//!
//! Files state neither, so both are told from Git's settings and from which paths exist.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use path_clean::PathClean;

use super::delivery::Followed;
use super::git::Git;
use super::sources::{Sources, sync_settings};
use crate::lint::read::files::git_root;
use crate::lint::read::{DocumentRole, Library, Manifest, Node, Span};
use crate::lint::unchecked::{Reason, Unchecked};

/// The source that `flux bootstrap` and the Flux Operator make.
const BOOTSTRAP_SOURCE: &str = "flux-system";

const MAIN_LINES: [&str; 4] = ["HEAD", "main", "master", "latest"];

pub struct Checkout<'a> {
    pub library: &'a Library,
    /// For each folder, how many of the paths named under it exist if they start there.
    votes: HashMap<PathBuf, usize>,
    pub sources: Sources,
    /// The URLs in the files that mean this repository.
    own_urls: HashSet<String>,
    git: Git,
    /// What the sources that are surely this repository apply.
    own_paths: HashSet<PathBuf>,
}

/// How a resource names the repository of a path.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum RepositoryRef {
    Url(String),
    Bootstrap,
    /// A Flux source that the files do not define.
    Undefined,
}

impl RepositoryRef {
    /// HTTPS and SSH spell one repository differently.
    pub fn url(url: &str) -> Self {
        Self::Url(plain_url(url))
    }

    /// For a source of an Application, or a git generator.
    pub fn of_argo(source: &Node) -> Self {
        Self::url(source.word_at("repoURL").unwrap_or_default())
    }
}

impl<'a> Checkout<'a> {
    /// `declared` gives the paths that a resource names.
    pub fn new(
        library: &'a Library,
        manifests: &[Manifest],
        declared: impl Fn(&Self, &Manifest) -> Vec<(RepositoryRef, Node)>,
    ) -> Self {
        let (votes, sources, own_urls, own_paths) = Default::default();
        let top = library.folders.iter().chain(library.inputs.first()).find_map(git_root);
        let git = top.as_deref().map(Git::read).unwrap_or_default();
        let mut checkout = Self { library, votes, sources, own_urls, git, own_paths };
        manifests.iter().for_each(|manifest| checkout.learn(manifest));
        let declared: Vec<_> = manifests.iter().flat_map(|manifest| declared(&checkout, manifest)).collect();
        let declared = || declared.iter().filter(|(_, path)| relative(path) != Path::new("."));
        for (_, path) in declared() {
            for root in checkout.possible_roots(&path.span).into_iter().filter(|it| it.join(relative(path)).exists()) {
                *checkout.votes.entry(root).or_default() += 1;
            }
        }

        // With no surer sign, the repository at hand is the one whose paths are there.
        let mut found = HashMap::<&RepositoryRef, HashSet<PathBuf>>::new();
        for (origin, path) in declared() {
            found.entry(origin).or_default().extend(checkout.find(path));
        }
        let is_sure = |origin: &RepositoryRef| !matches!(origin, RepositoryRef::Url(url) if !checkout.is_own_url(url));
        let most = |sure| found.iter().filter(|(it, _)| is_sure(it) == sure).map(|(_, paths)| paths.len()).max();
        let needed = most(false).unwrap_or(0).max(most(true).unwrap_or(0) + 1);
        let own: Vec<_> = found.iter().filter(|(origin, paths)| is_sure(origin) || paths.len() >= needed).collect();
        for (origin, paths) in own {
            checkout.own_paths.extend(paths.iter().cloned());
            if let RepositoryRef::Url(url) = origin {
                checkout.own_urls.insert(url.clone());
            }
        }
        checkout
    }

    /// Takes note of a Flux source, or of the one that the Flux Operator will make.
    pub fn learn(&mut self, manifest: &Manifest) {
        self.own_urls.extend(sync_settings(manifest).and_then(|sync| sync.word_at("url")).map(plain_url));
        let is_bootstrap = manifest.role() == DocumentRole::FluxSource && manifest.name() == BOOTSTRAP_SOURCE;
        self.own_urls.extend(manifest.root.word_at("spec.url").filter(|_| is_bootstrap).map(plain_url));
        self.sources.learn(manifest);
    }

    /// A remote may be a fork or a mirror, so that none matching proves nothing.
    fn is_own_url(&self, url: &str) -> bool {
        self.own_urls.contains(url) || self.git.remote_urls.iter().any(|remote| plain_url(remote) == url)
    }

    /// For a Flux `sourceRef`.
    pub fn origin(&self, reference: Option<&Node>) -> RepositoryRef {
        if reference.and_then(|it| it.word_at("name")) == Some(BOOTSTRAP_SOURCE) {
            return RepositoryRef::Bootstrap;
        }
        let url = reference.and_then(|it| self.sources.get(it)?.word_at("spec.url"));
        url.map_or(RepositoryRef::Undefined, RepositoryRef::url)
    }

    /// `None` for a revision that the files at hand are, or are about to be merged into.
    pub fn other_revision(&self, revision: &Node, applier: &Manifest) -> Option<Unchecked> {
        let name = revision.word_at("")?.trim_start_matches("refs/heads/");
        let is_at_hand = MAIN_LINES.contains(&name) || self.git.branch.as_deref() == Some(name);
        let subject = format!("{name} of {}", applier.label());
        (!is_at_hand).then(|| Unchecked::new(Reason::OtherRevision, subject).at(&revision.span))
    }

    pub fn is_own(&self, origin: &RepositoryRef, path: &Node) -> bool {
        // Every repository has a top folder, so that proves nothing.
        let found = || self.find(path).filter(|_| relative(path) != Path::new("."));
        match origin {
            RepositoryRef::Bootstrap => true,
            RepositoryRef::Undefined => found().is_some(),
            RepositoryRef::Url(url) if self.is_own_url(url) => true,
            RepositoryRef::Url(_) => {
                self.own_urls.is_empty() && found().is_some_and(|path| !self.own_paths.contains(&path))
            }
        }
    }

    /// The folder that `applier` names, or else why it cannot be followed.
    pub fn follow(
        &self,
        origin: &RepositoryRef,
        path: &Node,
        applier: &Manifest,
        followed: &mut Followed,
    ) -> Option<PathBuf> {
        let written = path.text().unwrap_or_default();
        let subject = format!("{written} of {}", applier.label());
        let unchecked = if written.contains("${") || written.contains("{{") {
            followed.is_open = true;
            Unchecked::new(Reason::DependsOnUnknown, subject)
        } else if *origin != RepositoryRef::Undefined && !self.is_own(origin, path) {
            Unchecked::new(Reason::NotInInput, subject).helped_by("they are in another repository; check that one too")
        } else if let Some(folder) = self.find(path).filter(|folder| folder.is_dir() && self.is_own(origin, path)) {
            for submodule in self.git.absent_submodules.iter().filter(|it| it.starts_with(&folder)) {
                let unchecked = Unchecked::new(Reason::NotInInput, format!("the submodule {}", self.name(submodule)));
                followed.unchecked.push(unchecked.at(&path.span).helped_by("run `git submodule update --init`"));
            }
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

/// Host and path only.
fn plain_url(url: &str) -> String {
    let url = url.split_once("://").map_or(url, |(_, rest)| rest).to_lowercase();
    let url = url.rsplit_once('@').map_or(&*url, |(_, rest)| rest).replacen(":22/", "/", 1).replacen(':', "/", 1);
    url.trim_end_matches('/').trim_end_matches(".git").to_owned()
}
