//! What a kustomization does beyond listing files and naming a namespace. Only the real kustomize applies it.

use std::collections::HashMap;
use std::rc::Rc;

use super::kustomization::{Kustomization, Target, is_inline};
use crate::api::Kind;
use crate::lint::read::manifest::mentions_us;
use crate::lint::read::{Library, Manifest, MapEntry, Node, Span, yaml};
use crate::lint::unchecked::{Reason, Unchecked};
use crate::plan::Backends;

/// Keys that are followed, or that cannot change what is public.
const HARMLESS: [&str; 16] = [
    "apiVersion",
    "kind",
    "metadata",
    "resources",
    "bases",
    "components",
    "namespace",
    "images",
    "imageTags",
    "replicas",
    "sortOptions",
    "buildMetadata",
    "configMapGenerator",
    "secretGenerator",
    "helmCharts",
    "helmGlobals",
];
/// Besides the kinds that the rules read, those that lead to them.
const LEADING_KINDS: [&str; 7] =
    ["ClientTrafficPolicy", "HelmRelease", "HelmChart", "Kustomization", "Application", "ApplicationSet", "ConfigMap"];

pub struct Alteration {
    /// `None` for every kind.
    kinds: Option<Vec<String>>,
    /// `None` for every name.
    name: Option<String>,
    pub text: Rc<str>,
    mentions_us: bool,
    place: Span,
}

impl Alteration {
    fn of_everything(what: &Node, place: &Span) -> Self {
        let text = what.to_json().to_string().into();
        Self { kinds: None, name: None, text, mentions_us: mentions_us(what), place: place.point() }
    }

    /// Whether it may change what is public, whatever it is applied to.
    pub fn matters(&self, backends: &Backends) -> bool {
        let is_read =
            |kind: &String| Kind::named(kind, &backends.kinds).is_some() || LEADING_KINDS.contains(&kind.as_str());
        self.mentions_us
            || self.text.contains("parentRef")
            || self.kinds.as_ref().is_none_or(|it| it.iter().any(is_read))
    }

    /// Whether it may point a Flux Kustomization or an Application at another folder.
    pub fn may_move_a_path(&self) -> bool {
        let applies = |kind: &String| kind == "Kustomization" || kind.starts_with("Application");
        let names_one = ["/path\"", ".path\"", "\"path\":\".", "components\"", "/components", "\"source"];
        self.kinds.as_ref().is_none_or(|kinds| kinds.iter().any(applies))
            && (self.kinds.is_some() || !self.text.contains("\"replacements\""))
            && names_one.iter().any(|mark| self.text.contains(mark))
    }

    fn may_change(&self, kind: &str) -> bool {
        // Many repositories patch every release, and only to set how it is installed.
        let is_beside_values = || kind == "HelmRelease" && !self.text.contains("values");
        self.kinds.as_ref().is_none_or(|kinds| kinds.iter().any(|it| it == kind) && !is_beside_values())
    }

    pub fn unchecked(&self) -> Unchecked {
        let unchecked = Unchecked::new(Reason::Patch, &*self.place.source.name).at(&self.place);
        unchecked.mentioning_us(self.mentions_us).settled_by_rendering()
    }
}

/// A stack of them, from which those for one object are found without a search.
#[derive(Default)]
pub struct Alterations {
    by_name: HashMap<Option<String>, Vec<Alteration>>,
    order: Vec<Option<String>>,
}

impl Alterations {
    pub fn len(&self) -> usize {
        self.order.len()
    }

    pub fn push(&mut self, alteration: Alteration) {
        self.order.push(alteration.name.clone());
        self.by_name.entry(alteration.name.clone()).or_default().push(alteration);
    }

    pub fn truncate(&mut self, length: usize) {
        for name in self.order.drain(length..) {
            self.by_name.get_mut(&name).and_then(Vec::pop);
        }
    }

    pub fn changing(&self, manifest: &Manifest) -> Vec<&Alteration> {
        let (kind, names) = (manifest.written_kind(), [None, Some(manifest.name().to_owned())]);
        names.iter().filter_map(|name| self.by_name.get(name)).flatten().filter(|it| it.may_change(kind)).collect()
    }
}

pub fn of(kustomization: &Kustomization, library: &Library) -> Vec<Alteration> {
    let mut alterations = Vec::new();
    for MapEntry { key, key_span, node } in kustomization.root.entries() {
        let is_empty = node.is_null() || node.text().is_none() && node.items().is_empty() && node.entries().is_empty();
        let everything = || Alteration::of_everything(&kustomization.root.keeping(|it| it == &**key), key_span);
        match &**key {
            // A component's namespace also moves what its parent lists.
            "namespace" if kustomization.is_component() => alterations.push(everything()),
            key if is_empty || HARMLESS.contains(&key) => {}
            "generatorOptions" if !mentions_us(node) => {}
            "patches" | "patchesJson6902" | "patchesStrategicMerge" => {
                alterations.extend(node.items().iter().flat_map(|patch| patches(patch, kustomization, library)));
            }
            // Labels decide which routes a Gateway admits, and which policies select it.
            "labels" | "commonLabels" => {
                let kinds = [Kind::Namespace, Kind::Gateway].map(|kind| kind.to_string());
                alterations.push(Alteration { kinds: Some(kinds.into()), ..everything() });
            }
            _ => alterations.push(everything()),
        }
    }
    alterations
}

/// The documents of one item of `patches` or `replacements`, whether they are in place or in a file.
pub fn documents_of(item: &Node, kustomization: &Kustomization, library: &Library) -> Vec<Node> {
    let Some(written) = item.given("patch").or(item.given("path")).or(item.text().and(Some(item))) else {
        return vec![item.clone()];
    };
    let text = written.text().unwrap_or_default();
    if item.given("patch").is_some() || is_inline(text) {
        return yaml::embedded(written);
    }
    match kustomization.resolve(text, library) {
        Target::Local(path) => library.documents(&path),
        Target::Elsewhere | Target::Missing => Vec::new(),
    }
}

fn patches(patch: &Node, kustomization: &Kustomization, library: &Library) -> Vec<Alteration> {
    let documents = documents_of(patch, kustomization, library);
    // Kinds and names in a target are regular expressions.
    let is_literal = |text: &&str| text.chars().all(|it| it.is_ascii_alphanumeric() || it == '-');
    let aimed = |document: &Node| {
        let (kind, name) = match patch.given("target") {
            Some(target) => (target.word_at("kind"), target.word_at("name")),
            None => (document.word_at("kind"), document.word_at("metadata.name")),
        };
        let kinds = kind.map(|kinds| kinds.trim_matches(['(', ')']).split('|').collect::<Vec<_>>());
        let kinds = kinds.filter(|kinds| kinds.iter().all(is_literal) && !patch.is_true_at("options.allowKindChange"));
        Alteration {
            kinds: kinds.map(|kinds| kinds.into_iter().map(str::to_owned).collect()),
            name: name.filter(is_literal).map(str::to_owned),
            ..Alteration::of_everything(document, &document.span)
        }
    };
    if documents.is_empty() { vec![aimed(patch)] } else { documents.iter().map(aimed).collect() }
}

/// Whether it copies its Namespace's name into each Flux Kustomization. Without that, no namespace below it is known.
pub fn sets_target_namespace(kustomization: &Kustomization, library: &Library) -> bool {
    let items = kustomization.root.items_at("replacements").iter();
    let documents: Vec<_> = items.flat_map(|item| documents_of(item, kustomization, library)).collect();
    documents.iter().flat_map(|it| it.items().iter().chain([it])).any(|replacement| {
        replacement.text_at("source.kind") == Some("Namespace")
            && replacement.text_at("source.fieldPath").is_none_or(|field| field == "metadata.name")
            && replacement.items_at("targets").iter().any(|target| {
                target.text_at("select.kind") == Some("Kustomization")
                    && target.get("select.name").or(target.get("reject")).is_none()
                    && target.items_at("fieldPaths").iter().any(|field| field.text() == Some("spec.targetNamespace"))
            })
    })
}
