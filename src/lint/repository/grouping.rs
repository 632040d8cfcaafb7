//! Which roots go to the same cluster. Files seldom say so, but they show which cannot.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::checkout::Checkout;
use super::collect::collect;
use super::roots::{Root, RootKind, Roots};
use crate::api::Kind;
use crate::lint::read::{DocumentRole, Manifest};

pub struct Group {
    pub name: String,
    pub roots: Vec<Root>,
    /// It was told from the others only because they define the same objects.
    pub is_guess: bool,
}

/// The clusters that Flux or Argo CD manage, and the roots that belong to none of them.
pub fn managed(checkout: &Checkout, Roots { all, named_folders }: &Roots) -> (Vec<Group>, Vec<Root>) {
    let mut homes = BTreeMap::<PathBuf, Vec<Root>>::new();
    let mut unplaced = Vec::new();
    for root in all.iter().filter(|root| root.kind != RootKind::Plain) {
        let entry = (root.kind == RootKind::Entry).then(|| root.path.clone());
        match entry.or_else(|| cluster_folder(checkout, &root.path)) {
            Some(home) => homes.entry(home).or_default().push(root.clone()),
            None => unplaced.push(root.clone()),
        }
    }
    // A cluster beside those may have been bootstrapped from elsewhere.
    let managed: HashSet<_> = homes.keys().filter_map(|home| cluster_folder(checkout, home)).collect();
    let parents: HashSet<_> = managed.iter().filter_map(|home| home.parent()).collect();
    let mut placed = HashSet::new();
    for root in all.iter().filter(|root| root.kind == RootKind::Plain && !root.is_component()) {
        let is_sibling =
            |home: &PathBuf| !managed.contains(home) && home.parent().is_some_and(|it| parents.contains(it));
        if let Some(home) = cluster_folder(checkout, &root.path).filter(is_sibling) {
            homes.entry(home).or_default().push(root.clone());
            placed.insert(&root.path);
        }
    }
    let named = homes.into_iter().map(|(home, roots)| Group { name: checkout.name(&home), roots, is_guess: false });
    let mut groups: Vec<_> = named.chain(split(checkout, unplaced)).collect();

    // A controller that is pointed at a folder applies all of it, not only the files that apply others.
    let mut neighbours = HashMap::<PathBuf, Vec<usize>>::new();
    for (index, group) in groups.iter().enumerate() {
        let files = group.roots.iter().filter(|root| root.path.is_file());
        let folders = files.filter_map(|root| root.path.parent().map(Path::to_owned));
        for folder in folders.chain(group.roots.iter().filter_map(|root| cluster_folder(checkout, &root.path))) {
            let indexes = neighbours.entry(folder).or_default();
            indexes.extend(Some(index).filter(|_| indexes.last() != Some(&index)));
        }
    }
    let is_whole = |folder: &Path| {
        cluster_folder(checkout, folder).is_some() || !named_folders.iter().any(|named| named.starts_with(folder))
    };
    let mut rest = Vec::new();
    for root in all.iter().filter(|root| root.kind == RootKind::Plain && !placed.contains(&root.path)) {
        let is_beside = |folder: &Path| root.path.is_file() && root.path.parent() == Some(folder);
        let home = root.path.ancestors().find_map(|folder| neighbours.get_key_value(folder));
        match home.filter(|(folder, _)| is_beside(folder) || is_whole(folder)) {
            Some((_, indexes)) => indexes.iter().for_each(|&index| groups[index].roots.push(root.clone())),
            None => rest.push(root.clone()),
        }
    }
    (groups, rest)
}

/// Clusters for roots that no controller in the input applies, such as a base's overlays.
pub fn unmanaged(checkout: &Checkout, roots: Vec<Root>) -> Vec<Group> {
    let mut homes = BTreeMap::<Option<PathBuf>, Vec<Root>>::new();
    roots.into_iter().for_each(|root| homes.entry(cluster_folder(checkout, &root.path)).or_default().push(root));
    let shared = homes.remove(&None).unwrap_or_default();
    if homes.is_empty() {
        return split(checkout, shared);
    }
    let named = homes.into_iter().filter_map(|(home, roots)| Some((checkout.name(&home?), roots)));
    named.map(|(name, roots)| Group { name, roots: [roots, shared.clone()].concat(), is_guess: true }).collect()
}

/// Flux's own layout, `clusters/NAME`, which most repositories with several clusters keep.
fn cluster_folder(checkout: &Checkout, path: &Path) -> Option<PathBuf> {
    let is_named = |it: &&Path| it.parent().is_some_and(|parent| parent.ends_with("clusters"));
    let folder = path.ancestors().find(is_named).filter(|folder| folder.is_dir())?;
    Path::new(&checkout.name(folder)).parent()?.ends_with("clusters").then(|| folder.to_owned())
}

/// Roots that define the same object are variants, named by where their paths part. The others join every variant.
fn split(checkout: &Checkout, roots: Vec<Root>) -> Vec<Group> {
    let mut variants = HashMap::<usize, String>::new();
    let mut first_with = HashMap::new();
    for (index, root) in roots.iter().enumerate().filter(|_| roots.len() > 1) {
        for identity in collect(&root.content, checkout.library).manifests.iter().flat_map(identities) {
            let first = *first_with.entry(identity).or_insert(index);
            if first == index {
                continue;
            }
            let mut parts = roots[first].path.iter().zip(&root.path);
            // Loose files of one folder are applied together, unless each starts a controller of its own.
            let are_neighbours = [&roots[first], root].iter().all(|it| it.kind == RootKind::Plain && it.path.is_file())
                && roots[first].path.parent() == root.path.parent();
            if let Some((theirs, ours)) = parts.find(|(theirs, ours)| theirs != ours).filter(|_| !are_neighbours) {
                variants.entry(first).or_insert_with(|| theirs.to_string_lossy().into_owned());
                variants.entry(index).or_insert_with(|| ours.to_string_lossy().into_owned());
            }
        }
    }
    let mut groups: BTreeMap<&str, Vec<&Root>> = variants.values().map(|name| (&**name, Vec::new())).collect();
    let mut shared = Vec::new();
    for (index, root) in roots.iter().enumerate() {
        let own_name = checkout.name(&root.path);
        let variant = variants.get(&index).map(String::as_str);
        let variant = variant.or_else(|| own_name.split('/').find(|part| groups.contains_key(part)));
        variant.and_then(|name| groups.get_mut(name)).unwrap_or(&mut shared).push(root);
    }
    let group = |name, own: &[&Root], is_guess| Group {
        name,
        roots: own.iter().chain(&shared).copied().cloned().collect(),
        is_guess,
    };
    if groups.is_empty() {
        return Vec::from_iter(common_folder(&shared).map(|folder| group(checkout.name(folder), &[], false)));
    }
    let name = |variant: &str, own: &[&Root]| {
        let folder = common_folder(own).filter(|folder| folder.iter().any(|part| part == variant));
        folder.map_or_else(|| variant.to_owned(), |folder| checkout.name(folder))
    };
    groups.iter().map(|(variant, own)| group(name(variant, own), own, true)).collect()
}

/// What one cluster can have only once: an object's name, and a file's tunnel or annotated object.
fn identities(manifest: &Manifest) -> Vec<String> {
    let is_named = manifest.namespace().is_some() && !manifest.label().contains('$');
    let is_ours = manifest.is_ours() || manifest.role() == DocumentRole::HelmRelease && manifest.mentions_us();
    let counts = is_ours || manifest.kind() == Some(Kind::Gateway) || manifest.role().applies_folders();
    let name = (counts && is_named).then(|| manifest.label());
    let place = is_ours.then(|| format!("{}:{}", manifest.file().display(), manifest.root.span.start));
    name.into_iter().chain(place).collect()
}

fn common_folder<'a>(roots: &[&'a Root]) -> Option<&'a Path> {
    let first = &roots.first()?.path;
    let holds_all = |folder: &&Path| roots.iter().all(|root| root.path.starts_with(folder)) && folder.is_dir();
    Some(first.ancestors().find(holds_all).unwrap_or(Path::new(".")))
}
