//! What Flux's kustomize-controller and helm-controller do around kustomize and Helm.

use std::path::Path;

use super::checkout::{Checkout, Origin};
use super::delivery::{Applier, Content, Followed, PostBuild};
use super::kustomization::Kustomization;
use super::release::{Chart, Release};
use super::store::{Store, Stored};
use crate::lint::read::{Manifest, Node, Role, yaml};
use crate::lint::unchecked::{Reason, Unchecked};
use crate::lint::variables::Leftovers;

/// The fields of a Flux Kustomization that go into the folder's own, and their names there.
const OVERLAY: [(&str, &str); 5] = [
    ("targetNamespace", "namespace"),
    ("namePrefix", "namePrefix"),
    ("nameSuffix", "nameSuffix"),
    ("patches", "patches"),
    ("components", "components"),
];

/// The path in a repository that a Kustomization, a HelmRelease or the Flux Operator's settings name.
pub fn declared(checkout: &Checkout, manifest: &Manifest) -> Option<(Origin, Node)> {
    let root = &manifest.root;
    if let Some(path) = synced_path(manifest) {
        return Some((Origin::Bootstrap, path.clone()));
    }
    match manifest.role() {
        Role::FluxKustomization => {
            let path = root.given("spec.path").cloned().unwrap_or_else(|| Node::string("./", &manifest.place()));
            Some((checkout.origin(root.get("spec.sourceRef")), path))
        }
        Role::HelmRelease => {
            let source =
                root.get("spec.chart.spec.sourceRef").filter(|it| it.text_at("kind") != Some("HelmRepository"));
            Some((checkout.origin(Some(source?)), root.given("spec.chart.spec.chart")?.clone()))
        }
        _ => None,
    }
}

/// What the Flux Operator starts from, in its resource or in the values of its chart.
pub fn sync_settings(manifest: &Manifest) -> Option<&Node> {
    match manifest.written_kind() {
        "FluxInstance" => manifest.root.given("spec.sync"),
        "HelmRelease" => manifest.root.given("spec.values.instance.sync"),
        _ => None,
    }
}

pub fn synced_path(manifest: &Manifest) -> Option<&Node> {
    sync_settings(manifest)?.given("path")
}

pub fn follow_kustomization(checkout: &Checkout, manifest: &Manifest, leftovers: &Leftovers) -> Followed {
    let (mut followed, root) = (Followed::default(), &manifest.root);
    let Some((origin, path)) = declared(checkout, manifest) else { return followed };
    let Some(folder) = checkout.follow(&origin, &path, manifest, &mut followed) else { return followed };
    followed.is_open |= origin == Origin::Undefined;

    let mut overlay = Node::empty(&root.span);
    for (field, key) in OVERLAY {
        overlay = overlay.with_given(key, root.given(&format!("spec.{field}")).filter(|it| it.text() != Some("")));
    }
    if root.is_true_at("spec.ignoreMissingComponents") {
        let exists = |component: &&Node| component.text().is_some_and(|path| folder.join(path).exists());
        let components = Node::list(overlay.items_at("components").iter().filter(exists).cloned(), &root.span);
        overlay = overlay.with("components", components);
    }
    let namespace = manifest.namespace().map(str::to_owned);
    let applier = Applier {
        folder: Some(folder.clone()),
        destination: destination(root),
        common_metadata: root.given("spec.commonMetadata").cloned(),
        post_build: root.given("spec.postBuild").map(|settings| PostBuild { settings: settings.clone(), namespace }),
        ..Applier::of(manifest, leftovers)
    };
    followed.deliver(
        Content::Kustomization(
            Kustomization::as_flux_reads(&folder, &path.span, checkout.library).with_overlay(&overlay),
        ),
        applier,
    );
    followed
}

fn destination(root: &Node) -> Option<String> {
    let references = ["spec.kubeConfig.secretRef.name", "spec.kubeConfig.configMapRef.name"];
    references.iter().find_map(|field| root.word_at(field)).map(str::to_owned)
}

/// `written` is the HelmRelease before substitution, and `filled` after it.
pub fn follow_release(
    checkout: &Checkout,
    store: &Store,
    written: &Manifest,
    filled: &Manifest,
    leftovers: &Leftovers,
) -> Followed {
    let (mut followed, root) = (Followed::default(), &filled.root);
    let target = root.word_at("spec.targetNamespace");
    let name = match (root.word_at("spec.releaseName"), target) {
        (Some(name), _) => name.to_owned(),
        (None, Some(namespace)) => format!("{namespace}-{}", filled.name()),
        (None, None) => filled.name().to_owned(),
    };
    let namespace = root.given(if target.is_some() { "spec.targetNamespace" } else { "metadata.namespace" });
    let mut applier = Applier {
        destination: destination(root),
        default_namespace: namespace.cloned(),
        common_metadata: root.given("spec.commonMetadata").cloned(),
        ..Applier::of(filled, leftovers)
    };
    let mut release = Release::new(written, &applier.label, &name, namespace, chart(checkout, store, filled));
    for file in root.items_at("spec.chart.spec.valuesFiles").iter().filter_map(|path| checkout.find(path)) {
        release.add_values_file(&file, checkout.library);
    }
    let mut at_paths = Vec::new();
    for reference in root.items_at("spec.valuesFrom") {
        let key = reference.word_at("valuesKey").unwrap_or("values.yaml");
        let stored = store.get(reference, filled.namespace()).filter(|it| it.manifest.written_kind() == "ConfigMap");
        let value = stored.and_then(|Stored { manifest, leftovers, .. }| {
            applier.leftovers.extend(leftovers.iter().cloned());
            manifest.root.get("data")?.entry(key)
        });
        match (value, reference.word_at("targetPath")) {
            (Some(value), Some(path)) => at_paths.push((path, value.node.clone())),
            (Some(value), None) => yaml::embedded(&value.node).iter().for_each(|values| release.add_values(values)),
            (None, _) => {
                let word = |field| reference.word_at(field).unwrap_or_default();
                let subject = format!("{} {} of {}", word("kind"), word("name"), applier.label);
                let help = "a Secret's values are never read, and a ConfigMap must be in the repository";
                release.gaps.push(Unchecked::new(Reason::NotInInput, subject).at(&reference.span).helped_by(help));
            }
        }
    }
    release.add_own_values(written.root.given("spec.values"), root.given("spec.values"));
    for (path, value) in at_paths {
        release.set(path, value, false);
    }
    let patches = root.items_at("spec.postRenderers").iter().flat_map(|it| it.items_at("kustomize.patches"));
    release.patches = patches.cloned().collect();
    applier.folder = release.chart.folder().map(Path::to_owned);
    followed.deliver(Content::Release(release.into()), applier);
    followed
}

fn chart(checkout: &Checkout, store: &Store, release: &Manifest) -> Chart {
    if let Some((origin, path)) = declared(checkout, release).filter(|_| synced_path(release).is_none()) {
        let folder = checkout.find(&path).filter(|_| checkout.is_own(&origin, &path));
        return folder.map_or(Chart::Unknown, Chart::Local);
    }
    let source = |reference: Option<&Node>| Some(&store.get(reference?, release.namespace())?.manifest.root);
    if let Some(source) = source(release.root.given("spec.chartRef")) {
        let version = ["spec.ref.tag", "spec.ref.semver"].iter().find_map(|field| source.word_at(field));
        let url = source.word_at("spec.url").and_then(|url| url.trim_end_matches('/').rsplit_once('/'));
        return url.map_or(Chart::Unknown, |(repository, name)| Chart::remote(Some(repository), Some(name), version));
    }
    let word = |field: &str| release.root.word_at(&format!("spec.chart.spec.{field}"));
    let repository = source(release.root.given("spec.chart.spec.sourceRef")).and_then(|it| it.word_at("spec.url"));
    Chart::remote(repository, word("chart"), word("version"))
}
