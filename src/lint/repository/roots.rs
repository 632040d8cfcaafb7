//! The files, folders and charts of the input that nothing else in it applies.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::built::Built;
use super::checkout::Checkout;
use super::collect::collect;
use super::controllers::{declared, follow};
use super::delivery::{Content, Followed};
use super::enclosing::Enclosing;
use super::flux;
use super::kustomization::Kustomization;
use super::release::{CHART_FILE, Release};
use super::store::ConfigStore;
use crate::lint::read::files::is_kustomization;
use crate::lint::read::{DocumentRole, Library, Manifest, Node};

#[derive(Clone)]
pub struct Root {
    /// Its file or folder.
    pub path: PathBuf,
    pub content: Content,
    pub kind: RootKind,
}

impl Root {
    /// Nothing applies a component by itself.
    pub fn is_component(&self) -> bool {
        matches!(&self.content, Content::Kustomization(kustomization) if kustomization.is_component())
    }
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
    applying_files.extend(library.inputs.iter().filter(|path| library.file(path).may_apply_folders).cloned());
    let mut all = synced_roots(checkout, manifests);
    let named_folders: HashSet<_> = edges.iter().filter_map(|edge| edge.folder.clone()).collect();
    let graph = Graph::new(&edges);
    let reach = |built: &Built| graph.reach(built.files.iter().map(|(path, _)| path));
    let mut covered: HashSet<_> = all.iter().flat_map(|root| reach(&collect(&root.content, library))).collect();

    let uncertain = folders_with_variables(checkout, manifests);
    let mut enclosing = Enclosing::new(library);
    let mut seen: HashSet<_> = all.iter().map(|root| root.path.clone()).collect();
    let applied_whole = named_folders.iter().chain(&seen).cloned().collect();
    for (path, content) in free_parts(library, &edges, applied_whole) {
        let (path, content) = enclosing.outermost(path, content);
        if !seen.insert(path.clone()) {
            continue;
        }
        let mut kind = RootKind::Plain;
        let is_lone_file = matches!(content, Content::Files(_)) && !applying_files.contains(&path);
        if !is_lone_file && !uncertain.iter().any(|folder| path.starts_with(folder)) {
            let built = collect(&content, library);
            let is_outside = |it: &Manifest| it.role().applies_folders() && !library.is_in_input(it.file());
            if built.files.iter().any(|(file, _)| applying_files.contains(file))
                || built.manifests.iter().any(is_outside)
            {
                kind = RootKind::Applying;
                covered.extend(reach(&built));
            }
        }
        all.push(Root { path, content, kind });
    }
    all.extend(graph.entries(covered));
    Roots { all, named_folders }
}

/// The folders that the Flux Operator is told to start from.
fn synced_roots(checkout: &Checkout, manifests: &[Manifest]) -> Vec<Root> {
    let paths = manifests.iter().filter_map(flux::synced_path);
    let folders: BTreeMap<_, _> = paths.filter_map(|path| Some((checkout.find(path)?, path))).collect();
    let roots = folders.into_iter().filter(|(folder, _)| folder.is_dir() && checkout.library.is_in_input(folder));
    let root = |(path, named): (PathBuf, &Node)| {
        let content = Content::Kustomization(Kustomization::as_flux_reads(&path, &named.span, checkout.library));
        Root { path, content, kind: RootKind::Entry }
    };
    roots.map(root).collect()
}

/// The input's kustomizations, charts and loose files that nothing takes in, and that lie in no other such folder.
fn free_parts(library: &Library, edges: &[Edge], mut containers: HashSet<PathBuf>) -> Vec<(PathBuf, Content)> {
    let mut taken: HashSet<_> = edges.iter().flat_map(|edge| edge.reaches.iter().cloned()).collect();
    let (mut parts, mut built_folders) = (Vec::new(), HashSet::new());
    for path in &library.inputs {
        let Some((folder, content)) = path.parent().and_then(|folder| Some((folder, folder_content(path, library)?)))
        else {
            parts.push((path.clone(), Content::Files(vec![path.clone()])));
            continue;
        };
        if let Content::Kustomization(kustomization) = &content {
            taken.extend(kustomization.references(library).into_iter().map(|(_, path)| path));
        }
        built_folders.insert(folder);
        if containers.insert(folder.to_owned()) {
            parts.push((folder.to_owned(), content));
        }
    }
    // An Application that is applied by hand is often kept in the very folder that it names.
    let own_folders: HashSet<_> =
        edges.iter().filter_map(|edge| Some((&*edge.file, edge.folder.as_deref()?))).collect();
    let appliers: HashSet<_> = own_folders.iter().map(|(file, _)| *file).collect();
    let mut containment = Containment { containers: &containers, known: HashMap::new() };
    parts.retain(|(path, _)| {
        let is_contained = if appliers.contains(&**path) {
            path.ancestors().any(|it| built_folders.contains(it) && !own_folders.contains(&(path, it)))
        } else {
            containment.check(path.parent())
        };
        !is_contained && !taken.contains(path)
    });
    parts
}

/// What its folder is, for a file that makes it a kustomization or a chart.
fn folder_content(path: &Path, library: &Library) -> Option<Content> {
    let folder = path.parent()?;
    if path.ends_with(CHART_FILE) && Kustomization::file_in(folder).is_none() {
        return Some(Content::Release(Release::of_folder(folder, library, &library.context).into()));
    }
    // Flux's Kustomization is sometimes saved under the name of kustomize's.
    let is_flux = || library.file(path).manifests.iter().any(|it| it.role() == DocumentRole::FluxKustomization);
    let kustomization = (is_kustomization(path) && !is_flux()).then(|| Kustomization::read(folder, library))?;
    // The files beside one that does not parse are read as if there were none.
    kustomization.filter(|it| it.root.is_map()).map(Content::Kustomization)
}

/// Also the files whose resources lead to a folder of the repository, known or not.
fn edges(checkout: &Checkout, manifests: &[Manifest]) -> (Vec<Edge>, HashSet<PathBuf>) {
    let (mut edges, mut applying_files) = (Vec::new(), HashSet::new());
    let has_local_chart =
        |it: &Manifest| it.role() == DocumentRole::HelmRelease && flux::declared(checkout, it).is_some();
    for manifest in manifests.iter().filter(|it| it.role().applies_folders() || has_local_chart(it)) {
        let file = manifest.file().to_owned();
        let Followed { deliveries, is_open, .. } = follow(checkout, &ConfigStore::default(), manifest, None);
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
