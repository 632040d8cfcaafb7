//! What Flux or Argo CD is asked to apply, in terms that fit both.

use std::path::PathBuf;

use super::kustomization::Kustomization;
use super::release::Release;
use crate::lint::read::{Manifest, Node, Span};
use crate::lint::unchecked::{Reason, Unchecked, not_followed};
use crate::lint::variables::Leftovers;

#[derive(Clone)]
pub enum Content {
    /// Applied as they are.
    Files(Vec<PathBuf>),
    Kustomization(Kustomization),
    Release(Box<Release>),
}

#[derive(Clone)]
pub struct Delivery {
    pub content: Content,
    /// `None` for a root, which nothing in the input applies.
    pub applier: Option<Applier>,
}

/// A Flux Kustomization or HelmRelease, or one source of an Application.
#[derive(Clone)]
pub struct Applier {
    pub label: String,
    pub place: Span,
    /// The folder that it names, canonical.
    pub folder: Option<PathBuf>,
    /// Another cluster than the one that holds it.
    pub destination: Option<String>,
    /// For objects that name none.
    pub default_namespace: Option<Node>,
    /// Labels and annotations for every object.
    pub common_metadata: Option<Node>,
    pub post_build: Option<PostBuild>,
    /// Variables that are unknown in its own text, and so in its patches and values.
    pub leftovers: Leftovers,
    /// A plugin or a generator does part of the work, so what is built here is a guess.
    pub is_guess: bool,
    /// It is suspended, or told not to prune.
    pub keeps_objects: bool,
}

#[derive(Clone)]
pub struct PostBuild {
    pub settings: Node,
    /// Where the ConfigMaps and Secrets that it names are.
    pub namespace: Option<String>,
}

/// What following one resource gives.
#[derive(Default)]
pub struct Followed {
    pub deliveries: Vec<Delivery>,
    pub unchecked: Vec<Unchecked>,
    /// It applies folders of this repository that could not be told.
    pub is_open: bool,
}

impl Applier {
    pub fn of(manifest: &Manifest, leftovers: &Leftovers) -> Self {
        Self {
            label: manifest.label(),
            place: manifest.place(),
            folder: None,
            destination: None,
            default_namespace: None,
            common_metadata: None,
            post_build: None,
            leftovers: leftovers.clone(),
            is_guess: false,
            keeps_objects: manifest.root.is_true_at("spec.suspend")
                || ["spec.prune", "spec.syncPolicy.automated.prune"]
                    .iter()
                    .any(|it| manifest.root.text_at(it) == Some("false")),
        }
    }

    pub fn unpruned(&self) -> Option<Unchecked> {
        self.keeps_objects.then(|| Unchecked::new(Reason::NotPruned, &self.label).at(&self.place))
    }

    /// Does to an object what the controller does after the build.
    pub fn finish(&self, manifest: &mut Manifest) {
        if manifest.namespace().is_none() {
            manifest.root = manifest.root.with_given("metadata.namespace", self.default_namespace.as_ref());
        }
        if let Some((common, own)) = self.common_metadata.as_ref().zip(manifest.root.get("metadata")) {
            let common = common.keeping(|key| ["labels", "annotations"].contains(&key) && common.given(key).is_some());
            manifest.root = manifest.root.with("metadata", Node { span: own.span.clone(), ..own.merged(&common) });
        }
    }
}

impl Followed {
    pub fn pass_over(&mut self, what: &str, of: &Manifest, span: &Span) {
        self.unchecked.push(not_followed(what, of, span));
    }

    pub fn deliver(&mut self, content: Content, applier: Applier) {
        self.deliveries.push(Delivery { content, applier: Some(applier) });
    }
}
