//! Files that could publish something, but that nothing takes in.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::built::Usage;
use super::checkout::Checkout;
use super::controllers::declared;
use super::kustomization::Kustomization;
use super::roots::{RootKind, Roots};
use crate::lint::read::files::Ignored;
use crate::lint::read::manifest::{ARGO_GROUP, FLUX_KUSTOMIZE_GROUP};
use crate::lint::read::{Library, Manifest, Quoting, files};
use crate::lint::report::CheckReport;
use crate::lint::unchecked::{Reason, Unchecked};

/// The folders that resources of Flux or Argo CD name in the part of the repository that is not in the input.
pub fn named_outside(checkout: &Checkout) -> Vec<PathBuf> {
    let library = checkout.library;
    let tops: BTreeSet<_> = library.folders.iter().map(|folder| checkout.top(folder)).collect();
    let mut named = Vec::new();
    for top in tops.iter().filter(|top| !library.folders.contains(top)) {
        let known = [&library.folders[..], &library.skipped].concat();
        let enters = move |path: &Path| !known.iter().any(|it| it == path) && !path.join(".git").exists();
        let paths = files::search(top, Ignored::LeftOut, enters)
            .unwrap_or_default()
            .into_iter()
            .filter(|path| !library.is_in_input(path));
        let may_apply = |path: &PathBuf| {
            let text = library.text(path);
            [FLUX_KUSTOMIZE_GROUP, ARGO_GROUP].iter().any(|group| text.mentions(group))
        };
        for root in paths.filter(may_apply).flat_map(|path| library.documents(&path)) {
            let declared = declared(checkout, &Manifest::new(root, Quoting::Never, &library.context));
            let own = declared.iter().filter(|(origin, path)| checkout.is_own(origin, path));
            named.extend(own.filter_map(|(_, path)| checkout.find(path)));
        }
    }
    named
}

/// For a file that is taken to be applied, although nothing in the input says so.
pub fn counted(path: &Path, library: &Library) -> Option<Unchecked> {
    let help = "they are counted as if they were applied; add what applies them to the input, or pass --exclude";
    Some(unchecked(library.file(path).manifests.iter().find(|it| it.may_publish())?).helped_by(help))
}

/// Lists the files that are left out. Those that may be applied in some other way are unchecked too.
pub fn note(library: &Library, roots: &Roots, usage: &HashMap<PathBuf, Usage>, report: &mut CheckReport) {
    let is_bootstrapped = roots.all.iter().any(|root| root.kind == RootKind::Entry);
    let mut own_kustomizations = HashMap::new();
    for path in library.inputs.iter().filter(|path| !usage.contains_key(*path)) {
        let file = library.file(path);
        let applier = file.manifests.iter().find(|manifest| manifest.role().applies_folders());
        let publishing = file.manifests.iter().find(|manifest| manifest.may_publish());
        let Some(first) = publishing.or(applier) else { continue };
        report.unapplied.extend(publishing.map(|_| library.name(path).to_string()));
        let is_left_out = *own_kustomizations.entry(path.parent()).or_insert_with(|| {
            let own = path.ancestors().skip(1).find_map(|folder| Kustomization::read(folder, library));
            own.is_some_and(|own| own.is_component() || own.file.is_some_and(|file| usage.contains_key(&file)))
        });
        let is_in_named_folder = applier.is_none() && path.ancestors().any(|it| roots.named_folders.contains(it));
        if !(is_bootstrapped || is_left_out || is_in_named_folder) {
            report.unchecked.push(unchecked(first));
        }
    }
}

fn unchecked(first: &Manifest) -> Unchecked {
    let place = first.place();
    Unchecked::new(Reason::NotApplied, &*place.source.name).at(&place).mentioning_us(first.mentions_us())
}
