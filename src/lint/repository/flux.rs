//! What Flux's kustomize-controller does around kustomize.

use super::checkout::{Checkout, RepositoryRef};
use super::delivery::{Applier, Content, Followed, PostBuild};
use super::kustomization::Kustomization;
use super::sources::sync_settings;
use crate::lint::read::{DocumentRole, Manifest, Node};
use crate::lint::variables::Leftovers;

/// The fields of a Flux Kustomization that go into the folder's own, and their names there.
const OVERLAY: [(&str, &str); 5] = [
    ("targetNamespace", "namespace"),
    ("namePrefix", "namePrefix"),
    ("nameSuffix", "nameSuffix"),
    ("patches", "patches"),
    ("components", "components"),
];

/// The other fields that are followed, or that cannot change what is public.
const OTHER_FIELDS: [&str; 22] = [
    "path",
    "sourceRef",
    "postBuild",
    "commonMetadata",
    "kubeConfig",
    "ignoreMissingComponents",
    "prune",
    "suspend",
    "buildMetadata",
    "decryption",
    "deletionPolicy",
    "dependsOn",
    "force",
    "healthCheckExprs",
    "healthChecks",
    "images",
    "interval",
    "retryInterval",
    "serviceAccountName",
    "timeout",
    "validation",
    "wait",
];

/// The path in a repository that a Kustomization, a HelmRelease or the Flux Operator's settings name.
pub fn declared(checkout: &Checkout, manifest: &Manifest) -> Option<(RepositoryRef, Node)> {
    let root = &manifest.root;
    if let Some(path) = synced_path(manifest) {
        return Some((RepositoryRef::Bootstrap, path.clone()));
    }
    match manifest.role() {
        DocumentRole::FluxKustomization => {
            let path = root.given("spec.path").cloned().unwrap_or_else(|| Node::string("./", &manifest.place()));
            let (reference, path) = in_source(checkout, root.get("spec.sourceRef"), path);
            Some((checkout.origin(reference.as_ref()), path))
        }
        DocumentRole::HelmRelease => {
            let source =
                root.get("spec.chart.spec.sourceRef").filter(|it| it.text_at("kind") != Some("HelmRepository"));
            Some((checkout.origin(Some(source?)), root.given("spec.chart.spec.chart")?.clone()))
        }
        _ => None,
    }
}

/// Looks through an artifact that is only a part of another source.
fn in_source(checkout: &Checkout, reference: Option<&Node>, path: Node) -> (Option<Node>, Node) {
    let behind = reference.and_then(|reference| checkout.sources.behind_artifact(reference, &path));
    behind.map_or_else(|| (reference.cloned(), path), |(source, path)| (Some(source), path))
}

pub fn synced_path(manifest: &Manifest) -> Option<&Node> {
    sync_settings(manifest)?.given("path")
}

pub fn follow_kustomization(checkout: &Checkout, manifest: &Manifest, leftovers: &Leftovers) -> Followed {
    let (mut followed, root) = (Followed::default(), &manifest.root);
    let Some((origin, path)) = declared(checkout, manifest) else { return followed };
    let Some(folder) = checkout.follow(&origin, &path, manifest, &mut followed) else { return followed };
    followed.is_open |= origin == RepositoryRef::Undefined;

    let is_followed = |key: &str| OVERLAY.iter().any(|(field, _)| *field == key) || OTHER_FIELDS.contains(&key);
    for entry in root.entries_at("spec").iter().filter(|entry| !is_followed(&entry.key)) {
        followed.pass_over(&entry.key, manifest, &entry.key_span);
    }
    let (reference, _) = in_source(checkout, root.get("spec.sourceRef"), path.clone());
    let source = reference.and_then(|reference| checkout.sources.get(&reference));
    if let Some(source) = source {
        // Whichever branch a cluster was bootstrapped from is the one that the repository is about.
        let branch = source.given("spec.ref.branch").filter(|_| origin != RepositoryRef::Bootstrap);
        let pinned = ["commit", "name", "semver", "tag"].iter().find_map(|key| source.get("spec.ref")?.given(key));
        followed.unchecked.extend(pinned.or(branch).and_then(|revision| checkout.other_revision(revision, manifest)));
        source
            .items_at("spec.include")
            .iter()
            .for_each(|it| followed.pass_over("an included repository", manifest, &it.span));
    }
    let library = checkout.library;
    let kustomization = match source.and_then(|source| source.word_at("spec.ignore")) {
        Some(patterns) => Kustomization::read(&folder, library).unwrap_or_else(|| {
            Kustomization::of_pulled_files(&folder, &checkout.root(&path), patterns, &path.span, library)
        }),
        None => Kustomization::as_flux_reads(&folder, &path.span, library),
    };
    let mut overlay = Node::empty(&root.span);
    for (field, key) in OVERLAY {
        overlay = overlay.with_given(key, root.given(&format!("spec.{field}")).filter(|it| it.text() != Some("")));
    }
    let kustomization = kustomization.with_overlay(&overlay, root.is_true_at("spec.ignoreMissingComponents"));
    let namespace = manifest.namespace().map(str::to_owned);
    let applier = Applier {
        folder: Some(folder.clone()),
        destination: destination(root),
        common_metadata: root.given("spec.commonMetadata").cloned(),
        post_build: root.given("spec.postBuild").map(|settings| PostBuild { settings: settings.clone(), namespace }),
        ..Applier::of(manifest, leftovers)
    };
    followed.deliver(Content::Kustomization(kustomization), applier);
    followed
}

pub fn destination(root: &Node) -> Option<String> {
    let references = ["spec.kubeConfig.secretRef.name", "spec.kubeConfig.configMapRef.name"];
    references.iter().find_map(|field| root.word_at(field)).map(str::to_owned)
}
