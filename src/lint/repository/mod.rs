//! A repository to the objects that reach each cluster, by the ways that Flux, Argo CD and kustomize take.

pub mod alteration;
mod application_set;
mod argo;
pub mod built;
mod checkout;
mod cluster;
pub mod collect;
mod controllers;
pub mod delivery;
mod enclosing;
mod flux;
mod gather;
mod git;
mod grouping;
mod helm_release;
pub mod kustomization;
pub mod release;
mod roots;
mod sources;
mod store;
mod unapplied;
mod walk;

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;

use self::built::Usage;
use self::checkout::Checkout;
pub use self::cluster::Cluster;
use self::collect::collect;
use self::delivery::Content;
use self::walk::Walk;
use super::Options;
use super::read::{DocumentRole, Library, Manifest};
use super::report::CheckReport;

/// The clusters, and what became of each file that leads to one.
pub fn clusters(
    library: &Library,
    options: &Options,
    report: &mut CheckReport,
) -> Result<(Vec<Cluster>, HashMap<PathBuf, Usage>)> {
    let files: Vec<_> = library.inputs.iter().map(|path| library.file(path)).collect();
    let leads_on =
        |it: &&Manifest| !matches!(it.role(), DocumentRole::Object(_) | DocumentRole::Settings | DocumentRole::Values);
    let manifests: Vec<_> = files.iter().flat_map(|file| &file.manifests).filter(leads_on).cloned().collect();
    let checkout = Checkout::new(library, &manifests, controllers::declared);
    let roots = roots::find(&checkout, &manifests);
    let (mut groups, mut orphans) = grouping::managed(&checkout, &roots);
    let named_outside = unapplied::named_outside(&checkout);
    // A component that was asked for by name is read, but one that is only found is not.
    orphans.retain(|root| !root.is_component() || library.folders.contains(&root.path));
    if groups.is_empty() {
        groups = grouping::unmanaged(&checkout, std::mem::take(&mut orphans));
    }

    let mut walk = Walk::new(checkout, options, report);
    let mut started = Vec::new();
    for group in groups {
        let cluster = walk.cluster(&group.name, group.is_guess);
        for root in group.roots {
            let parent = named_outside.iter().filter(|folder| root.path.starts_with(folder)).max();
            parent.into_iter().for_each(|folder| walk.note_unseen_parent(cluster, folder));
            walk.start(cluster, root);
        }
        started.push(cluster);
    }
    walk.run()?;

    // Whatever the controllers have not reached is not applied, unless something unseen may lead there.
    let files_of = |content: &Content| collect(content, library).files.into_iter().map(|(path, _)| path);
    let is_managed = walk.progress.folders_applied > 0;
    orphans.retain(|root| files_of(&root.content).next().is_none_or(|first| !walk.progress.usage.contains_key(&first)));
    let mut counted = Vec::new();
    if walk.progress.is_open || !is_managed || !named_outside.is_empty() {
        for root in orphans {
            let files = files_of(&root.content).filter(|_| is_managed);
            counted.extend(files.filter_map(|path| unapplied::counted(&path, library)));
            started.iter().for_each(|&cluster| walk.start(cluster, root.clone()));
        }
        walk.run()?;
    }
    let (mut clusters, usage) = walk.finish();
    if let ([only], false) = (&mut clusters[..], is_managed) {
        // No folder is its start more than any other.
        only.name = ".".to_owned();
    }
    report.unchecked.append(&mut counted);
    unapplied::note(library, &roots, &usage, report);
    Ok((clusters, usage))
}
