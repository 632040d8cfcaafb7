//! Flux's sources, as far as the files define them.

use std::collections::HashMap;
use std::path::Path;

use path_clean::PathClean;

use crate::lint::read::{DocumentRole, Manifest, Node};

#[derive(Default)]
pub struct Sources {
    /// By kind and name. Each cluster may have its own.
    definitions: HashMap<(String, String), Vec<Node>>,
}

impl Sources {
    pub fn learn(&mut self, manifest: &Manifest) {
        let mut add = |kind: &str, name: &str| {
            self.definitions.entry((kind.to_owned(), name.to_owned())).or_default().push(manifest.root.clone());
        };
        if manifest.role() == DocumentRole::FluxSource {
            add(manifest.written_kind(), manifest.name());
            // An ArtifactGenerator defines one source for each of its artifacts.
            let artifacts = manifest.root.items_at("spec.artifacts").iter().filter_map(|it| it.word_at("name"));
            artifacts.for_each(|name| add("ExternalArtifact", name));
        }
    }

    /// Of several with that kind and name, the one that is written nearest to the reference.
    pub fn get(&self, reference: &Node) -> Option<&Node> {
        let key = (reference.word_at("kind")?.to_owned(), reference.word_at("name")?.to_owned());
        let folder = |node: &Node| node.span.source.folder().unwrap_or(Path::new("")).to_owned();
        let own = folder(reference);
        let shared = |source: &&Node| folder(source).iter().zip(&own).take_while(|(a, b)| a == b).count();
        self.definitions.get(&key)?.iter().max_by_key(shared)
    }

    /// The source and path that a path in a generated artifact was copied from.
    /// `None` unless the artifact is a part of one source, laid out as it is there.
    pub fn behind_artifact(&self, reference: &Node, path: &Node) -> Option<(Node, Node)> {
        let generator = self.get(reference)?;
        let is_named = |artifact: &&Node| artifact.text_at("name") == reference.text_at("name");
        let rules = generator.items_at("spec.artifacts").iter().find(is_named)?.items_at("copy");
        let mut tops = rules.iter().map(|rule| {
            let (alias, from) = rule.word_at("from")?.strip_prefix('@')?.split_once('/')?;
            let to = rule.word_at("to")?.strip_prefix("@artifact")?.trim_matches('/');
            let top = from.strip_suffix("**")?.trim_end_matches('/').strip_suffix(to)?;
            rule.given("exclude").is_none().then_some((alias, top.trim_end_matches('/')))
        });
        let first = tops.next()?;
        let (alias, top) = first.filter(|_| tops.all(|other| other == first))?;
        let source = generator.items_at("spec.sources").iter().find(|source| source.text_at("alias") == Some(alias))?;
        let copied_from = Path::new(top).join(path.text()?.trim_start_matches('/')).clean();
        Some((source.clone(), Node::string(copied_from.to_str()?, &path.span)))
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
