//! What the kustomizations around a file say about it: its namespace, and whether it is a patch.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::read::node::Node;
use super::read::{files, yaml};

pub const INCLUDING: [&str; 3] = ["resources", "bases", "components"];
const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// Looks on disk rather than in the input, so that a file checked alone reads as it does in its folder.
#[derive(Default)]
pub struct Layout {
    folders: HashMap<PathBuf, Option<Kustomization>>,
    /// The `targetNamespace` for each `path` of a Flux Kustomization, or `None` where two disagree.
    flux_targets: HashMap<PathBuf, Option<String>>,
}

struct Kustomization {
    namespace: Option<String>,
    resources: HashSet<PathBuf>,
    patches: HashSet<PathBuf>,
}

#[derive(Default)]
pub struct Placement {
    /// Replaces the namespace of the file's objects, as kustomize does.
    pub namespace: Option<String>,
    pub is_patch: bool,
}

pub fn is_kustomization(path: &Path) -> bool {
    FILE_NAMES.iter().any(|name| path.ends_with(name))
}

impl Layout {
    pub fn add_flux_kustomization(&mut self, root: &Node) {
        let Some(path) = root.text_at("spec.path") else { return };
        let path = PathBuf::from(path.trim_start_matches("./").trim_start_matches('/'));
        let namespace = root.text_at("spec.targetNamespace").map(str::to_owned);
        let known = self.flux_targets.entry(path).or_insert_with(|| namespace.clone());
        if *known != namespace {
            *known = None;
        }
    }

    pub fn place(&mut self, file: &Path) -> Placement {
        let mut placement = Placement::default();
        // The file, then each folder whose kustomization takes it in. The outermost namespace wins.
        let mut included = file;
        for folder in file.ancestors().skip(1) {
            let kustomization = self.folders.entry(folder.to_owned()).or_insert_with(|| Kustomization::read(folder));
            if let Some(kustomization) = kustomization {
                placement.is_patch |= kustomization.patches.contains(file);
                if kustomization.resources.contains(included) {
                    included = folder;
                    placement.namespace = kustomization.namespace.clone().or(placement.namespace);
                }
            }
            if folder.join(".git").exists() {
                break;
            }
        }
        placement.namespace = self.flux_target(included).or(placement.namespace);
        placement
    }

    /// Flux's paths start at the root of a repository, so they are matched against the end of a folder's.
    fn flux_target(&self, included: &Path) -> Option<String> {
        let target = included.ancestors().find_map(|folder| {
            let mut tails = folder.ancestors().skip(1).flat_map(|root| folder.strip_prefix(root));
            tails.find_map(|tail| self.flux_targets.get(tail))
        });
        target?.clone()
    }
}

impl Kustomization {
    fn read(folder: &Path) -> Option<Self> {
        let path = FILE_NAMES.iter().map(|name| folder.join(name)).find(|path| path.is_file())?;
        let text = files::read(&path).ok()??;
        let mut documents = yaml::chunks(&text.content).flat_map(|chunk| chunk.parse(&mut 0)).flatten();
        let root = documents.find(|document| !document.root.entries().is_empty())?.root;
        let paths = |keys: &[&str]| {
            keys.iter()
                .filter_map(|key| root.get(key))
                .flat_map(Node::items)
                .filter_map(|item| item.text().or_else(|| item.text_at("path")))
                .flat_map(|path| folder.join(path).canonicalize())
                .collect()
        };
        Some(Self {
            namespace: root.text_at("namespace").filter(|name| !name.is_empty()).map(str::to_owned),
            resources: paths(&INCLUDING),
            patches: paths(&["patches", "patchesStrategicMerge", "patchesJson6902"]),
        })
    }
}
