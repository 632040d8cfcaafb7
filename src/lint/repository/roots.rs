//! The files, folders and charts of the input that nothing else in it applies.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::built::Built;
use super::checkout::Checkout;
use super::collect::collect;
use super::delivery::{Content, Followed};
use super::kustomization::Kustomization;
use super::release::{CHART_FILE, Release};
use super::store::Store;
use super::{declared, flux, follow};
use crate::lint::read::files::is_kustomization;
use crate::lint::read::{Library, Manifest, Node, Role};

#[derive(Clone)]
pub struct Root {
    /// Its file or folder.
    pub path: PathBuf,
    pub content: Content,
    pub kind: RootKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RootKind {
    /// A controller is bootstrapped on it, so a cluster starts here.
    Entry,
    /// It holds resources that apply other folders.
    Applying,
    Plain,
}

pub struct Roots {
    pub all: Vec<Root>,
    /// The folders that some resource of the input names, whether or not that one is applied.
    pub named_folders: HashSet<PathBuf>,
}

/// What one resource of the input applies, before any patch or variable.
struct Edge {
    /// Where the resource stands.
    file: PathBuf,
    folder: Option<PathBuf>,
    content: Content,
    reaches: Vec<PathBuf>,
}

pub fn find(checkout: &Checkout, manifests: &[Manifest]) -> Roots {
    let library = checkout.library;
    let (edges, mut applying_files) = edges(checkout, manifests);
    let named_folders: HashSet<_> = edges.iter().filter_map(|edge| edge.folder.clone()).collect();
    let synced = manifests.iter().filter_map(flux::synced_path);
    let synced: Vec<_> =
        synced.filter_map(|path| Some((checkout.find(path).filter(|it| it.is_dir())?, path))).collect();
    applying_files.extend(library.inputs.iter().filter(|path| library.file(path).may_apply_folders).cloned());

    let mut taken: HashSet<_> = edges.iter().flat_map(|edge| edge.reaches.iter().cloned()).collect();
    let mut containers = named_folders.clone();
    let mut candidates = Vec::new();
    for path in &library.inputs {
        let folder = path.parent().unwrap_or(path);
        let content = if is_kustomization(path) {
            let kustomization = Kustomization::read(folder, library).filter(|it| it.root.is_map());
            // The files beside one that does not parse are read as if there were none.
            let Some(kustomization) = kustomization.filter(|_| !is_flux_resource(path, library)) else {
                candidates.push((path.clone(), Content::Files(vec![path.clone()])));
                continue;
            };
            taken.extend(kustomization.references(library).into_iter().map(|(_, path)| path));
            Content::Kustomization(kustomization)
        } else if path.ends_with(CHART_FILE) && Kustomization::file_in(folder).is_none() {
            Content::Release(Release::of_folder(folder, library, &Rc::default()).into())
        } else {
            candidates.push((path.clone(), Content::Files(vec![path.clone()])));
            continue;
        };
        if containers.insert(folder.to_owned()) {
            candidates.push((folder.to_owned(), content));
        }
    }

    let mut all = Vec::new();
    let graph = Graph::new(&edges);
    let mut covered = HashSet::new();
    for (folder, path) in synced.into_iter().filter(|(folder, _)| library.is_in_input(folder)) {
        let content = Content::Kustomization(Kustomization::as_flux_reads(&folder, &path.span, library));
        if !all.iter().any(|root: &Root| root.path == folder) {
            covered.extend(graph.reach(collect(&content, library).files.iter().map(|(path, _)| path)));
            containers.insert(folder.clone());
            all.push(Root { path: folder, content, kind: RootKind::Entry });
        }
    }
    let uncertain = folders_with_variables(checkout, manifests);
    let mut outside = Outside { library, folders: HashMap::new() };
    let mut seen: HashSet<_> = all.iter().map(|root| root.path.clone()).collect();
    let mut is_contained = Containment { containers: &containers, known: HashMap::new() };
    for (path, content) in candidates {
        if taken.contains(&path) || is_contained.check(path.parent()) {
            continue;
        }
        let (path, content) = outside.outermost(path, content);
        if !seen.insert(path.clone()) {
            continue;
        }
        let mut kind = RootKind::Plain;
        let is_lone_file = matches!(content, Content::Files(_)) && !applying_files.contains(&path);
        if !is_lone_file && !uncertain.iter().any(|folder| path.starts_with(folder)) {
            let Built { files, manifests, .. } = collect(&content, library);
            let applies_from_outside = |it: &Manifest| it.role().applies_folders() && !library.is_in_input(it.file());
            if files.iter().any(|(file, _)| applying_files.contains(file)) || manifests.iter().any(applies_from_outside)
            {
                kind = RootKind::Applying;
                covered.extend(graph.reach(files.iter().map(|(path, _)| path)));
            }
        }
        all.push(Root { path, content, kind });
    }
    all.extend(graph.entries(covered));
    Roots { all, named_folders }
}

/// Also the files whose resources lead to a folder of the repository, known or not.
fn edges(checkout: &Checkout, manifests: &[Manifest]) -> (Vec<Edge>, HashSet<PathBuf>) {
    let (mut edges, mut applying_files) = (Vec::new(), HashSet::new());
    for manifest in manifests.iter().filter(|it| it.role().applies_folders() || it.role() == Role::HelmRelease) {
        let file = manifest.file().to_owned();
        let Followed { deliveries, is_open, .. } = follow(checkout, &Store::default(), manifest, None);
        let has_folder = deliveries.iter().flat_map(|it| &it.applier).any(|applier| applier.folder.is_some());
        if manifest.role().applies_folders() && (is_open || has_folder) {
            applying_files.insert(file.clone());
        }
        for delivery in deliveries {
            let reaches =
                collect(&delivery.content, checkout.library).files.into_iter().map(|(path, _)| path).collect();
            let folder = delivery.applier.and_then(|applier| applier.folder);
            edges.push(Edge { file: file.clone(), folder, content: delivery.content, reaches });
        }
    }
    (edges, applying_files)
}

/// Flux's Kustomization is sometimes saved under the name of kustomize's.
fn is_flux_resource(path: &Path, library: &Library) -> bool {
    library.file(path).manifests.iter().any(|manifest| manifest.role() == Role::FluxKustomization)
}

/// A path such as `apps/${CLUSTER}` may name any folder under `apps`.
fn folders_with_variables(checkout: &Checkout, manifests: &[Manifest]) -> BTreeSet<PathBuf> {
    let paths = manifests.iter().flat_map(|manifest| declared(checkout, manifest));
    let folders = paths.filter_map(|(_, path)| {
        let (fixed, _) = path.text()?.split_once("${")?.0.rsplit_once('/')?;
        let folder = checkout.find(&Node::string(fixed, &path.span))?;
        (!path.span.source.folder()?.starts_with(&folder)).then_some(folder)
    });
    folders.collect()
}

/// Whether a folder is, or is inside, one that is applied as a whole.
struct Containment<'a> {
    containers: &'a HashSet<PathBuf>,
    known: HashMap<PathBuf, bool>,
}

impl Containment<'_> {
    fn check(&mut self, folder: Option<&Path>) -> bool {
        let Some(folder) = folder else { return false };
        let answer = |it: &Path| self.known.get(it).copied().or(self.containers.contains(it).then_some(true));
        let is_contained = folder.ancestors().find_map(answer).unwrap_or(false);
        self.known.insert(folder.to_owned(), is_contained);
        is_contained
    }
}

/// The kustomizations above the input, so that a file checked alone reads as it does in its folder.
struct Outside<'a> {
    library: &'a Library,
    /// For each folder, the nearest kustomization in or above it.
    folders: HashMap<PathBuf, Option<Rc<Listing>>>,
}

struct Listing {
    kustomization: Kustomization,
    paths: HashSet<PathBuf>,
}

impl Outside<'_> {
    fn outermost(&mut self, mut path: PathBuf, mut content: Content) -> (PathBuf, Content) {
        let mut below = path.clone();
        while let Some(listing) = self.above(&below) {
            below.clone_from(&listing.kustomization.folder);
            if listing.paths.contains(&path) {
                (path, content) = (below.clone(), Content::Kustomization(listing.kustomization.clone()));
            }
        }
        (path, content)
    }

    fn above(&mut self, path: &Path) -> Option<Rc<Listing>> {
        let folder = path.parent().filter(|folder| folder.is_absolute())?;
        if let Some(known) = self.folders.get(folder) {
            return known.clone().filter(|_| !path.join(".git").exists());
        }
        if path.join(".git").exists() {
            return None;
        }
        let listing = match Kustomization::read(folder, self.library) {
            Some(kustomization) => {
                let paths = kustomization.references(self.library).into_iter().map(|(_, path)| path).collect();
                Some(Rc::new(Listing { kustomization, paths }))
            }
            None => self.above(folder),
        };
        self.folders.insert(folder.to_owned(), listing.clone());
        listing
    }
}

struct Graph<'a> {
    edges: &'a [Edge],
    by_file: HashMap<&'a PathBuf, Vec<usize>>,
}

impl<'a> Graph<'a> {
    fn new(edges: &'a [Edge]) -> Self {
        let mut by_file = HashMap::<_, Vec<_>>::new();
        for (index, edge) in edges.iter().enumerate().filter(|(_, edge)| edge.folder.is_some()) {
            by_file.entry(&edge.file).or_default().push(index);
        }
        Self { edges, by_file }
    }

    /// The edges that these files lead to, in any number of steps.
    fn reach<'p>(&self, files: impl Iterator<Item = &'p PathBuf>) -> HashSet<usize> {
        let in_file = |file: &PathBuf| self.by_file.get(file).cloned().unwrap_or_default();
        let (mut reached, mut pending) = (HashSet::new(), files.flat_map(in_file).collect::<Vec<_>>());
        while let Some(index) = pending.pop() {
            if reached.insert(index) {
                pending.extend(self.edges[index].reaches.iter().flat_map(in_file));
            }
        }
        reached
    }

    /// A bootstrapped controller applies the very resource that it started from, so no file is free of it.
    fn entries(&self, mut covered: HashSet<usize>) -> Vec<Root> {
        let open = self.edges.iter().enumerate().filter(|(index, _)| !covered.contains(index));
        let reaches = open.map(|(index, edge)| (index, edge, self.reach(edge.reaches.iter())));
        let mut circles: Vec<_> = reaches.filter(|(index, _, reach)| reach.contains(index)).collect();
        circles.sort_by_key(|(_, edge, reach)| std::cmp::Reverse((reach.len(), edge.reaches.len())));
        let mut entries = Vec::new();
        for (index, edge, reach) in circles {
            if let Some(folder) = edge.folder.clone().filter(|_| !covered.contains(&index)) {
                covered.extend(reach);
                entries.push(Root { path: folder, content: edge.content.clone(), kind: RootKind::Entry });
            }
        }
        entries
    }
}
