//! The ConfigMaps, Secrets and sources of one cluster, and the variables that Flux takes from them.

use std::collections::HashMap;

use super::delivery::{Applier, PostBuild};
use crate::lint::read::{Manifest, Node};
use crate::lint::unchecked::{Reason, Unchecked};
use crate::lint::variables::{Leftovers, Unset, Variables};

#[derive(Default)]
pub struct ConfigStore {
    by_kind_and_name: HashMap<(String, String), Vec<StoredConfig>>,
}

pub struct StoredConfig {
    pub manifest: Manifest,
    pub leftovers: Leftovers,
    /// Its own variables have been filled in.
    pub is_final: bool,
}

impl ConfigStore {
    pub fn insert(&mut self, stored: StoredConfig) {
        let key = (stored.manifest.written_kind().to_owned(), stored.manifest.name().to_owned());
        self.by_kind_and_name.entry(key).or_default().push(stored);
    }

    /// `reference` has a kind and a name. A namespace that is unknown may be any.
    pub fn get(&self, reference: &Node, namespace: Option<&str>) -> Option<&StoredConfig> {
        let namespace = reference.word_at("namespace").or(namespace);
        let key = (reference.word_at("kind")?.to_owned(), reference.word_at("name")?.to_owned());
        let namesakes = || self.by_kind_and_name.get(&key).into_iter().flatten().rev();
        let is_open = |stored: &&StoredConfig| namespace.is_none() || stored.manifest.namespace().is_none();
        namesakes().find(|stored| stored.manifest.namespace() == namespace).or_else(|| namesakes().find(is_open))
    }

    /// Whether nothing that is still to come could change the variables.
    pub fn settles(&self, applier: Option<&Applier>) -> bool {
        let Some(PostBuild { settings, namespace }) = applier.and_then(|it| it.post_build.as_ref()) else {
            return true;
        };
        let is_final = |reference| self.get(reference, namespace.as_deref()).is_some_and(|stored| stored.is_final);
        settings.items_at("substituteFrom").iter().all(is_final)
    }

    /// A ConfigMap that must exist in the cluster, is not in the repository, and overrides one that is.
    pub fn unseen_override(&self, applier: &Applier) -> Option<Unchecked> {
        let PostBuild { settings, namespace } = applier.post_build.as_ref()?;
        let is_absent = |reference: &&Node| self.get(reference, namespace.as_deref()).is_none();
        let mut later = settings.items_at("substituteFrom").iter().skip_while(is_absent).filter(is_absent);
        let absent = later.find(|it| it.text_at("kind") == Some("ConfigMap") && !it.is_true_at("optional"))?;
        let subject = format!("ConfigMap {} of {}", absent.text_at("name")?, applier.label);
        Some(Unchecked::new(Reason::NotInInput, subject).at(&absent.span))
    }

    /// The repository's values win over `supplied` ones, which stand for what it does not hold.
    /// Unless the build `is_exact`, a patch may have set any variable.
    pub fn variables(&self, applier: &Applier, supplied: &Variables, is_exact: bool) -> Variables {
        let mut is_open = !is_exact || applier.is_guess;
        let Some(PostBuild { settings, namespace }) = &applier.post_build else {
            return if is_open { supplied.clone() } else { Variables::leaving(&applier.leftovers) };
        };
        let sources = settings.items_at("substituteFrom").iter().map(|it| self.get(it, namespace.as_deref()));
        let sources: Vec<_> = sources.collect();
        is_open |= sources.iter().any(Option::is_none);
        let mut variables = if is_open { supplied.clone() } else { Variables::default() };
        for StoredConfig { manifest, .. } in sources.into_iter().flatten() {
            let is_hidden = manifest.written_kind() == "Secret" || manifest.root.get("sops").is_some();
            for entry in ["data", "stringData"].iter().flat_map(|field| manifest.root.entries_at(field)) {
                match entry.node.text() {
                    Some(value) if !is_hidden => variables.set_written(&entry.key, value),
                    _ => variables.set_secret(&entry.key, supplied),
                }
            }
        }
        for entry in settings.entries_at("substitute") {
            variables.set_written(&entry.key, entry.node.word_at("").unwrap_or_default());
        }
        variables.others = match settings.text_at("substituteStrategy") {
            _ if is_open => Unset::Unknown,
            Some("Always") => Unset::Empty,
            // With no variable at all, Flux does not substitute.
            _ if variables.is_empty() => Unset::Kept,
            _ => Unset::Empty,
        };
        variables.leave(&applier.leftovers);
        variables
    }
}
