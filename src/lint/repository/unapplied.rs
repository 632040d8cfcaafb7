//! Files that could publish something, but that nothing takes in.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::built::Usage;
use super::checkout::Checkout;
use super::declared;
use super::grouping::Group;
use super::kustomization::Kustomization;
use super::roots::{RootKind, Roots};
use crate::lint::read::manifest::{ARGO_GROUP, FLUX_KUSTOMIZE_GROUP};
use crate::lint::read::{Library, Manifest, Quoting, Role, files};
use crate::lint::report::Report;
use crate::lint::unchecked::{Reason, Unchecked};

/// The folders that resources of Flux or Argo CD name in the part of the repository that is not in the input.
pub fn named_outside(checkout: &Checkout, groups: &[Group]) -> Vec<PathBuf> {
    let library = checkout.library;
    let firsts = groups.iter().filter_map(|group| group.roots.first());
    let tops: BTreeSet<_> = firsts.map(|root| checkout.top(&root.path)).collect();
    let mut named = Vec::new();
    for top in tops.iter().filter(|top| !library.folders.contains(top)) {
        let known = [&library.folders[..], &library.skipped].concat();
        let enters = move |path: &Path| !known.iter().any(|it| it == path) && !path.join(".git").exists();
        let paths =
            files::search(top, enters).unwrap_or_default().into_iter().filter(|path| !library.is_in_input(path));
        let may_apply = |path: &PathBuf| {
            let text = library.text(path);
            [FLUX_KUSTOMIZE_GROUP, ARGO_GROUP].iter().any(|group| text.mentions(group))
        };
        for root in paths.filter(may_apply).flat_map(|path| library.documents(&path)) {
            let declared = declared(checkout, &Manifest::new(root, Quoting::Never, &Rc::default()));
            let own = declared.iter().filter(|(origin, path)| checkout.is_own(origin, path));
            named.extend(own.filter_map(|(_, path)| checkout.find(path)));
        }
    }
    named
}

/// For a file that is taken to be applied, although nothing in the input says so.
pub fn counted(path: &Path, library: &Library) -> Option<Unchecked> {
    let help = "they are counted as if they were applied; add what applies them to the input, or pass --exclude";
    Some(unchecked(path, library)?.helped_by(help))
}

/// Lists the files that are left out. Those that may be applied in some other way are unchecked too.
pub fn note(library: &Library, roots: &Roots, usage: &HashMap<PathBuf, Usage>, report: &mut Report) {
    let is_bootstrapped = roots.all.iter().any(|root| root.kind == RootKind::Entry);
    for path in library.inputs.iter().filter(|path| !usage.contains_key(*path)) {
        let Some(unchecked) = unchecked(path, library) else { continue };
        report.unapplied.push(unchecked.subject.clone());
        let own_kustomization = || library.resolve(&path.ancestors().find_map(Kustomization::file_in)?);
        let is_meant = is_bootstrapped
            || path.ancestors().any(|folder| roots.named_folders.contains(folder))
            || own_kustomization().is_some_and(|file| usage.contains_key(&file));
        report.unchecked.extend((!is_meant).then_some(unchecked));
    }
}

fn unchecked(path: &Path, library: &Library) -> Option<Unchecked> {
    let may_publish = |manifest: &&Manifest| match manifest.role() {
        Role::Object(_) => manifest.matters(),
        _ => manifest.mentions_us() || manifest.root.mentions("parentRefs"),
    };
    let file = library.file(path);
    let first = file.manifests.iter().find(may_publish)?;
    let unchecked = Unchecked::new(Reason::NotApplied, &*library.name(path)).at(&first.place());
    Some(unchecked.mentioning_us(file.manifests.iter().any(Manifest::mentions_us)))
}
