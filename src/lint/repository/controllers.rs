//! Hands each resource to the code that knows its controller: Flux, Argo CD or k3s's Helm controller.

use super::checkout::{Checkout, RepositoryRef};
use super::delivery::{Applier, Content, Followed};
use super::release::Release;
use super::store::ConfigStore;
use super::{argo, flux, helm_release};
use crate::lint::read::{DocumentRole, Manifest, Node};
use crate::lint::variables::{Leftovers, Variables};

/// The paths in repositories that a resource names.
pub fn declared(checkout: &Checkout, manifest: &Manifest) -> Vec<(RepositoryRef, Node)> {
    flux::declared(checkout, manifest).into_iter().chain(argo::declared(manifest)).collect()
}

/// What a resource asks its controller to apply.
pub fn follow(checkout: &Checkout, store: &ConfigStore, written: &Manifest, variables: Option<&Variables>) -> Followed {
    let mut leftovers = Leftovers::new();
    let filled = variables.map(|variables| written.with_root(variables.fill(&written.root, &mut leftovers)));
    let filled = filled.as_ref().unwrap_or(written);
    match written.role() {
        DocumentRole::FluxKustomization => flux::follow_kustomization(checkout, filled, &leftovers),
        DocumentRole::HelmRelease => helm_release::follow(checkout, store, written, filled, &leftovers),
        DocumentRole::Application | DocumentRole::ApplicationSet => argo::follow(checkout, filled, &leftovers),
        DocumentRole::HelmChart => {
            let (release, mut followed) = (Release::of_helm_chart(filled), Followed::default());
            let applier = Applier { default_namespace: release.namespace.clone(), ..Applier::of(filled, &leftovers) };
            followed.deliver(Content::Release(release.into()), applier);
            followed
        }
        _ => Followed::default(),
    }
}
