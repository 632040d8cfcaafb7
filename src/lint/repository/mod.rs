//! A repository to the objects that reach each cluster, by the ways that Flux, Argo CD and kustomize take.

pub mod alteration;
mod application_set;
mod argo;
pub mod built;
mod checkout;
pub mod collect;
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
use self::checkout::{Checkout, Origin};
use self::collect::collect;
use self::delivery::{Applier, Content, Followed};
use self::release::Release;
use self::store::Store;
use self::walk::Walk;
use super::Options;
use super::read::{Library, Manifest, Node, Role};
use super::report::Report;
use super::variables::{Leftovers, Variables};

#[derive(Default)]
pub struct Cluster {
    /// The folder that it starts from, or the destination that names it.
    pub name: String,
    pub manifests: Vec<Manifest>,
    /// Some of its objects may belong to another cluster.
    pub is_guess: bool,
    /// Something that mentions us could not be read, so it may have objects that these lack.
    pub has_gaps: bool,
}

/// The clusters, and what became of each file that leads to one.
pub fn clusters(
    library: &Library,
    options: &Options,
    report: &mut Report,
) -> Result<(Vec<Cluster>, HashMap<PathBuf, Usage>)> {
    let files: Vec<_> = library.inputs.iter().map(|path| library.file(path)).collect();
    let leads_on = |it: &&Manifest| !matches!(it.role(), Role::Object(_) | Role::Settings | Role::Values);
    let manifests: Vec<_> = files.iter().flat_map(|file| &file.manifests).filter(leads_on).cloned().collect();
    let checkout = Checkout::new(library, &manifests, declared);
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

/// The paths in repositories that a resource names.
fn declared(checkout: &Checkout, manifest: &Manifest) -> Vec<(Origin, Node)> {
    flux::declared(checkout, manifest).into_iter().chain(argo::declared(manifest)).collect()
}

/// What a resource asks its controller to apply.
fn follow(checkout: &Checkout, store: &Store, written: &Manifest, variables: Option<&Variables>) -> Followed {
    let mut leftovers = Leftovers::new();
    let filled = variables.map(|variables| written.with_root(variables.fill(&written.root, &mut leftovers)));
    let filled = filled.as_ref().unwrap_or(written);
    match written.role() {
        Role::FluxKustomization => flux::follow_kustomization(checkout, filled, &leftovers),
        Role::HelmRelease => helm_release::follow(checkout, store, written, filled, &leftovers),
        Role::Application | Role::ApplicationSet => argo::follow(checkout, filled, &leftovers),
        Role::HelmChart => {
            let (release, mut followed) = (Release::of_helm_chart(filled), Followed::default());
            let applier = Applier { default_namespace: release.namespace.clone(), ..Applier::of(filled, &leftovers) };
            followed.deliver(Content::Release(release.into()), applier);
            followed
        }
        _ => Followed::default(),
    }
}
