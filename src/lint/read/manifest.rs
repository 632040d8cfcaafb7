//! One object as it is written in a file.

use std::path::PathBuf;
use std::rc::Rc;

use super::files::Text;
use super::node::{Entry, Node, Span};
use crate::api::Kind;
use crate::api::names::{LOAD_BALANCER_CLASS, PREFIX};
use crate::finding::{Code, Fault, quote};
use crate::lint::report::{Excerpt, Location};

const API_VERSION: &str = "towonel.io/v1alpha1";
/// A longer line is minified JSON, which no one wants to read.
const QUOTED_BYTES: usize = 300;

pub struct Source {
    pub name: String,
    pub path: Option<PathBuf>,
    pub text: Text,
}

impl Source {
    pub fn position(&self, span: Span) -> Location {
        Location { file: self.name.clone(), line: span.line, column: span.column, excerpt: None }
    }

    pub fn quote(&self, span: Span) -> Location {
        Location { excerpt: self.excerpt(span), ..self.position(span) }
    }

    fn excerpt(&self, span: Span) -> Option<Excerpt> {
        let (before, rest) = self.text.content.split_at_checked(span.start as usize)?;
        let in_line = |byte: &u8| *byte != b'\n';
        let lead = before.bytes().rev().take(QUOTED_BYTES).take_while(in_line).count();
        let tail = rest.bytes().take(QUOTED_BYTES).take_while(in_line).count();
        let line = self.text.content.get(before.len() - lead..before.len() + tail)?;
        let length = (span.end.saturating_sub(span.start) as usize).min(tail);
        let is_readable = (1..QUOTED_BYTES).contains(&line.len()) && line.is_char_boundary(lead + length);
        is_readable.then(|| Excerpt { line: line.to_owned(), underline: lead..lead + length })
    }
}

pub struct Manifest {
    pub source: Rc<Source>,
    pub root: Node,
    /// Whether reports may show its lines.
    pub(super) quotable: bool,
}

impl Manifest {
    pub fn location(&self, span: Span) -> Location {
        if self.quotable { self.source.quote(span) } else { self.source.position(span) }
    }

    pub fn annotations(&self) -> &[Entry] {
        self.root.get("metadata.annotations").map_or(&[], Node::entries)
    }

    /// Whether it says anything to the operator.
    pub fn is_ours(&self) -> bool {
        match self.kind() {
            None => false,
            Some(Kind::Tunnel | Kind::Agent) => true,
            Some(Kind::Namespace) => false,
            Some(_) => {
                self.annotations().iter().any(|entry| entry.key.starts_with(PREFIX))
                    || self.root.text_at("spec.loadBalancerClass") == Some(LOAD_BALANCER_CLASS)
            }
        }
    }

    /// Whether it was read back from a cluster.
    pub fn is_stored(&self) -> bool {
        self.root.text_at("metadata.resourceVersion").is_some_and(|version| !version.is_empty())
    }

    /// Whether Flux is told to leave its variables alone.
    pub fn refuses_substitution(&self) -> bool {
        ["labels", "annotations"].iter().any(|map| {
            self.root.text_at(&format!("metadata.{map}[kustomize.toolkit.fluxcd.io/substitute]")) == Some("disabled")
        })
    }

    /// Whether it lacks what every whole object of its kind has, and so can only be a patch.
    pub fn is_fragment(&self) -> bool {
        let has = |field| self.root.get(field).is_some();
        has("$patch")
            || match self.kind() {
                Some(Kind::Service) => !["spec.ports", "spec.clusterIP", "spec.externalName"].into_iter().any(has),
                Some(kind) if kind == Kind::Gateway || kind.is_route() => !has("spec"),
                _ => false,
            }
    }

    pub(super) fn api_version(&self) -> &str {
        self.root.text_at("apiVersion").unwrap_or_default()
    }

    pub(super) fn kind(&self) -> Option<Kind> {
        let api_version = self.api_version();
        let is_served = !api_version.is_empty() && (api_version == API_VERSION || !api_version.starts_with(PREFIX));
        Kind::of(api_version, self.root.text_at("kind")?).filter(|_| is_served)
    }

    /// For a document whose type is unknown, but was meant to be one of our two.
    pub(super) fn misspelt_type(&self) -> Option<Fault> {
        let (api_version, kind) = (self.api_version(), self.root.text_at("kind").unwrap_or_default());
        let (tunnel, agent) = (Kind::Tunnel.as_str(), Kind::Agent.as_str());
        let is_meant =
            api_version.starts_with(PREFIX) || [tunnel, agent].contains(&kind) && self.root.get("metadata").is_some();
        is_meant.then(|| {
            let message = format!("no cluster serves kind {} in version {}", quote(kind), quote(api_version));
            let help = format!("write apiVersion: {API_VERSION}, and kind: {tunnel} or {agent}");
            Fault::new(Code::UnreadableObject, message, help)
        })
    }

    /// Like `HelmRelease/web/shop`, with no variable filled in.
    pub(super) fn written_name(&self) -> Option<String> {
        let [kind, namespace, name] =
            ["kind", "metadata.namespace", "metadata.name"].map(|field| self.root.text_at(field));
        let parts: Vec<_> = [Some(kind?), namespace, Some(name?)].into_iter().flatten().collect();
        Some(parts.join("/"))
    }
}
