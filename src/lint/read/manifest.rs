//! One document, and what is known of its way to a cluster.

use std::path::Path;
use std::rc::Rc;

use super::files::STDIN;
use super::location::Location;
use super::node::{MapEntry, Node};
use super::source::{Quoting, Span};
use crate::api::Kind;
use crate::api::names::{GATEWAY_GROUP, PREFIX};
use crate::finding::{Code, Fault, quote};
use crate::lint::variables::Variables;
use crate::plan::Backends;

pub const FLUX_KUSTOMIZE_GROUP: &str = "kustomize.toolkit.fluxcd.io";
pub const ARGO_GROUP: &str = "argoproj.io";

#[derive(Clone)]
pub struct Manifest {
    pub root: Node,
    pub quoting: Quoting,
    pub standing: Standing,
    pub context: Rc<Context>,
}

/// How far a document can be judged.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Whole,
    /// Only part of an object, so only each value by itself.
    Patch,
    /// It reaches no cluster, so only the faults in the object itself.
    Unapplied,
}

/// What the documents of one build share.
#[derive(Clone)]
pub struct Context {
    /// They say which kinds and keys are ours.
    pub backends: &'static Backends,
    /// `None` if nothing will fill in variables.
    pub variables: Option<Rc<Variables>>,
    /// Objects from one folder go to one namespace, even if it is unknown.
    pub folder: Option<Rc<Path>>,
    /// The release or resource from whose values the object was inferred.
    pub inferred_from: Option<Rc<str>>,
    /// The text of each patch or transformer that may change it, but was not applied.
    pub altered_by: Vec<Rc<str>>,
    /// Values that are out of reach may add to it.
    pub is_incomplete: bool,
    /// Its chart was rendered without some of its values.
    pub lacks_values: bool,
    /// A chart or kustomize may put quotes around its annotations.
    pub may_be_quoted: bool,
    /// A chart or an operator will fill in its `{{ ... }}`.
    pub is_template: bool,
    /// It comes from a kustomization or a chart that `--render` would build.
    pub is_unrendered: bool,
}

impl Context {
    pub fn new(backends: &'static Backends) -> Self {
        Self {
            backends,
            variables: None,
            folder: None,
            inferred_from: None,
            altered_by: Vec::new(),
            is_incomplete: false,
            lacks_values: false,
            may_be_quoted: false,
            is_template: false,
            is_unrendered: false,
        }
    }

    /// What is known of one document, joined with what holds for its whole build.
    pub fn within(&self, build: &Rc<Self>) -> Rc<Self> {
        let Self { is_template, lacks_values, .. } = *self;
        if self.altered_by.is_empty() && !is_template && !lacks_values {
            return build.clone();
        }
        Rc::new(Self { altered_by: self.altered_by.clone(), is_template, lacks_values, ..(**build).clone() })
    }

    /// `document` is anywhere in the document's own file.
    pub(super) fn location(&self, span: &Span, document: &Span, quoting: Quoting) -> Location {
        let is_own_line = span.is_in_file_of(document) && self.inferred_from.is_none();
        span.location(if quoting == Quoting::Line && !is_own_line { Quoting::SpanAlone } else { quoting })
    }
}

/// What a document is to us.
#[derive(Clone, Copy, PartialEq)]
pub enum DocumentRole {
    Object(Kind),
    TrafficPolicy,
    /// A GatewayClass or an EnvoyProxy.
    ProxySettings,
    FluxKustomization,
    HelmRelease,
    /// k3s's.
    HelmChart,
    Application,
    ApplicationSet,
    /// A repository that Flux pulls from.
    FluxSource,
    /// A ConfigMap or a Secret, which may hold variables or values.
    Settings,
    Kustomization,
    /// Not a Kubernetes object. A chart's values, most likely.
    Values,
    Foreign,
}

impl DocumentRole {
    /// Whether it makes a controller apply a folder of the repository.
    pub fn applies_folders(self) -> bool {
        matches!(self, Self::FluxKustomization | Self::Application | Self::ApplicationSet)
    }
}

impl Manifest {
    pub fn new(root: Node, quoting: Quoting, context: &Rc<Context>) -> Self {
        Self { root, quoting, standing: Standing::Whole, context: context.clone() }
    }

    pub fn with_root(&self, root: Node) -> Self {
        Self { root, ..self.clone() }
    }

    pub fn location(&self, span: &Span) -> Location {
        self.context.location(span, &self.root.span, self.quoting)
    }

    pub fn file(&self) -> &Path {
        self.root.span.source.path.as_deref().unwrap_or(Path::new(STDIN))
    }

    /// The line that stands for the whole document.
    pub fn place(&self) -> Span {
        self.root.locate("kind").point()
    }

    pub fn annotations(&self) -> &[MapEntry] {
        self.root.entries_at("metadata.annotations")
    }

    pub fn written_kind(&self) -> &str {
        self.root.text_at("kind").unwrap_or_default()
    }

    pub fn group(&self) -> &str {
        self.api_version().split_once('/').map_or("", |(group, _)| group)
    }

    pub fn name(&self) -> &str {
        self.root.word_at("metadata.name").unwrap_or_default()
    }

    pub fn namespace(&self) -> Option<&str> {
        self.root.word_at("metadata.namespace")
    }

    pub fn role(&self) -> DocumentRole {
        if let Some(kind) = self.kind() {
            return DocumentRole::Object(kind);
        }
        match (self.group(), self.written_kind()) {
            ("gateway.envoyproxy.io", "ClientTrafficPolicy") => DocumentRole::TrafficPolicy,
            (GATEWAY_GROUP, "GatewayClass") | ("gateway.envoyproxy.io", "EnvoyProxy") if !self.mentions_us() => {
                DocumentRole::ProxySettings
            }
            (FLUX_KUSTOMIZE_GROUP, "Kustomization") => DocumentRole::FluxKustomization,
            ("helm.toolkit.fluxcd.io", "HelmRelease") => DocumentRole::HelmRelease,
            ("helm.cattle.io", "HelmChart") => DocumentRole::HelmChart,
            (ARGO_GROUP, "Application") => DocumentRole::Application,
            (ARGO_GROUP, "ApplicationSet") => DocumentRole::ApplicationSet,
            ("source.toolkit.fluxcd.io" | "source.extensions.fluxcd.io", _) => DocumentRole::FluxSource,
            ("", "ConfigMap" | "Secret") => DocumentRole::Settings,
            ("kustomize.config.k8s.io", _) => DocumentRole::Kustomization,
            ("", "") => DocumentRole::Values,
            _ => DocumentRole::Foreign,
        }
    }

    /// Whether it may bear on what is public. Most documents of a repository do not, and are not kept.
    pub fn is_of_interest(&self) -> bool {
        match self.role() {
            DocumentRole::Foreign if self.written_kind() == "CustomResourceDefinition" => false,
            DocumentRole::Values | DocumentRole::Foreign => {
                let is_helmfile = self.root.items_at("releases").iter().any(|it| it.get("chart").is_some());
                self.may_publish() || is_helmfile || self.group() == "fluxcd.controlplane.io"
            }
            _ => true,
        }
    }

    /// Whether it is, or holds, something that a tunnel could make public.
    pub fn may_publish(&self) -> bool {
        match self.kind() {
            Some(_) => self.matters(),
            None => self.mentions_us() || self.root.mentions("parentRef"),
        }
    }

    pub fn mentions_us(&self) -> bool {
        mentions_us(&self.root)
    }

    /// Whether it says anything to the operator.
    pub fn is_ours(&self) -> bool {
        match self.kind() {
            None => false,
            Some(kind) if kind.is_ours() => true,
            Some(Kind::Namespace) => false,
            Some(_) => {
                self.has_our_annotations()
                    || self.context.backends.carriers.has_class(self.root.text_at("spec.loadBalancerClass"))
            }
        }
    }

    /// Whether it is an object that can change what is public.
    pub fn matters(&self) -> bool {
        self.kind().is_some_and(|kind| {
            let may_be_our_class = self.root.text_at("spec.loadBalancerClass").is_some_and(|class| class.contains('$'));
            kind.group() == GATEWAY_GROUP || self.is_ours() || may_be_our_class
        })
    }

    /// Whether it was read back from a cluster.
    pub fn is_stored(&self) -> bool {
        self.root.word_at("metadata.resourceVersion").is_some()
    }

    /// `None` if nothing fills in its variables, as when Flux is told to leave them alone.
    pub fn variables(&self) -> Option<&Rc<Variables>> {
        let refuses = ["labels", "annotations"].iter().any(|map| {
            self.root.text_at(&format!("metadata.{map}[{FLUX_KUSTOMIZE_GROUP}/substitute]")) == Some("disabled")
        });
        self.context.variables.as_ref().filter(|_| !refuses && !self.is_stored())
    }

    /// Whether it lacks what every whole object of its kind has, and so may only be a patch.
    pub fn is_fragment(&self) -> bool {
        let has = |field| self.root.get(field).is_some();
        has("$patch")
            || match self.kind() {
                Some(Kind::Service) => !["spec.ports", "spec.clusterIP", "spec.externalName"].into_iter().any(has),
                Some(kind) if kind.group() == GATEWAY_GROUP || kind.is_route() => !has("spec"),
                _ => false,
            }
    }

    pub fn api_version(&self) -> &str {
        self.root.text_at("apiVersion").unwrap_or_default()
    }

    pub fn kind(&self) -> Option<Kind> {
        let api_version = self.api_version();
        let kind = Kind::of(api_version, self.written_kind(), &self.context.backends.kinds)?;
        // The Gateway API is served in several versions.
        (kind.group() == GATEWAY_GROUP || api_version == usual_version(kind)).then_some(kind)
    }

    /// For a document of no known type that was meant for us: the field at fault, and the fault.
    pub(super) fn misspelt_type(&self) -> Option<(&'static str, Fault)> {
        let (api_version, kind) = (self.api_version(), self.written_kind());
        let resembles = |a: &str, b: &str| strsim::osa_distance(&a.trim().to_lowercase(), &b.to_lowercase()) <= 1;
        let backends = self.context.backends;
        let meant = backends.every_kind().find(|known| kind.len() < 20 && resembles(kind, known.as_str()));
        // Other projects have a Service and a Gateway too, in groups of their own.
        let group = api_version.split_once('/').map(|(group, _)| if group == "core" { "" } else { group });
        let is_in_group = |known: Kind| group.is_none_or(|group| resembles(group, known.group()));
        let help = match meant {
            Some(known) if known.is_ours() && self.root.get("metadata").is_none() => return None,
            Some(known) if known.is_ours() || self.has_our_annotations() && is_in_group(known) => {
                format!("write apiVersion: {} and kind: {known}", usual_version(known))
            }
            _ if api_version.starts_with(PREFIX) => {
                let ours: Vec<_> = backends.kinds.iter().map(|kind| kind.as_str()).collect();
                format!("write kind: {}", ours.join(" or "))
            }
            _ if self.has_our_annotations() && !kind.is_ascii() => "write the kind in ASCII letters".to_owned(),
            _ => return None,
        };
        let field = if meant.is_some_and(|known| known.as_str() == kind) { "apiVersion" } else { "kind" };
        let message = format!("no cluster serves kind {} in version {}", quote(kind), quote(api_version));
        Some((field, Fault::new(Code::UnreadableObject, message, help)))
    }

    fn has_our_annotations(&self) -> bool {
        self.annotations().iter().any(|entry| entry.key.starts_with(PREFIX))
    }

    /// Like `HelmRelease/web/shop`, or the file's name for a document that has none.
    pub fn label(&self) -> String {
        if self.written_kind().is_empty() || self.name().is_empty() {
            return self.root.span.source.name.to_string();
        }
        let parts = [Some(self.written_kind()), self.namespace(), Some(self.name())];
        parts.into_iter().flatten().collect::<Vec<_>>().join("/")
    }
}

/// A JSON patch spells the slash `~1`.
pub fn mentions_us(node: &Node) -> bool {
    node.mentions(PREFIX) || node.mentions("towonel.io~1")
}

pub fn usual_version(kind: Kind) -> String {
    kind.api_version(kind.versions()[0])
}
