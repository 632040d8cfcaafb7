//! What Flux's helm-controller does around Helm.

use std::path::Path;

use sha2::{Digest, Sha256};

use super::checkout::Checkout;
use super::delivery::{Applier, Content, Followed};
use super::flux::{declared, destination, synced_path};
use super::release::{Chart, Release};
use super::store::{ConfigStore, StoredConfig};
use crate::lint::read::{Manifest, Node};
use crate::lint::unchecked::{Reason, Unchecked, not_followed};
use crate::lint::variables::Leftovers;

/// Helm's limit. Flux cuts a longer name, and ends it with a hash.
const RELEASE_NAME_BYTES: usize = 53;

/// `written` is the HelmRelease before substitution, and `filled` after it.
pub fn follow(
    checkout: &Checkout,
    store: &ConfigStore,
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
    let mut release =
        Release::new(written, &applier.label, &shortened(name), namespace, chart(checkout, store, filled));
    for file in root.items_at("spec.chart.spec.valuesFiles") {
        // For a chart from a Helm repository these are inside its archive.
        match checkout.find(file).filter(|_| release.chart.folder().is_some()) {
            Some(path) => release.add_values_file(&path, checkout.library),
            None if file.text() == Some("values.yaml") => {}
            None => release.lack_values_file(file),
        }
    }
    let mut at_paths = Vec::new();
    for reference in root.items_at("spec.valuesFrom") {
        let key = reference.word_at("valuesKey").unwrap_or("values.yaml");
        let stored = store.get(reference, filled.namespace()).filter(|it| it.manifest.written_kind() == "ConfigMap");
        let value = stored.and_then(|StoredConfig { manifest, leftovers, .. }| {
            applier.leftovers.extend(leftovers.iter().cloned());
            manifest.root.get("data")?.entry(key)
        });
        match (value, reference.word_at("targetPath")) {
            (Some(value), Some(path)) => at_paths.push((path, value.node.clone())),
            (Some(value), None) => release.add_values_text(&value.node),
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
    let settings = root.items_at("spec.postRenderers").iter().flat_map(|it| it.entries_at("kustomize"));
    let others = settings.filter(|entry| !["patches", "images"].contains(&&*entry.key));
    release.gaps.extend(others.map(|entry| not_followed(&entry.key, filled, &entry.key_span)));
    applier.folder = release.chart.folder().map(Path::to_owned);
    followed.deliver(Content::Release(release.into()), applier);
    followed
}

fn chart(checkout: &Checkout, store: &ConfigStore, release: &Manifest) -> Chart {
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

fn shortened(name: String) -> String {
    match name.get(..RELEASE_NAME_BYTES - 13).filter(|_| name.len() > RELEASE_NAME_BYTES && !name.contains('$')) {
        Some(start) => format!("{start}-{:.12x}", Sha256::digest(&name)),
        None => name,
    }
}
