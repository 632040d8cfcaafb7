//! One object as it is written in a file.

use std::path::PathBuf;
use std::rc::Rc;

use super::files::Text;
use super::node::{Entry, Node, Span};
use crate::api::Kind;
use crate::api::names::{GATEWAY_GROUP, LOAD_BALANCER_CLASS, PREFIX};
use crate::finding::{Code, Fault, quote};
use crate::lint::report::{Excerpt, Location};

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
                self.has_our_annotations() || self.root.text_at("spec.loadBalancerClass") == Some(LOAD_BALANCER_CLASS)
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
        let kind = Kind::of(api_version, self.root.text_at("kind")?)?;
        // The Gateway API is served in several versions.
        (kind.group() == GATEWAY_GROUP || api_version == usual_version(kind)).then_some(kind)
    }

    /// For a document of no known type that was meant for us: the field at fault, and the fault.
    pub(super) fn misspelt_type(&self) -> Option<(&'static str, Fault)> {
        let (api_version, kind) = (self.api_version(), self.root.text_at("kind").unwrap_or_default());
        let resembles = |a: &str, b: &str| strsim::osa_distance(&a.trim().to_lowercase(), &b.to_lowercase()) <= 1;
        let meant = Kind::ALL.into_iter().find(|known| kind.len() < 20 && resembles(kind, known.as_str()));
        // Other projects have a Service and a Gateway too, in groups of their own.
        let group = api_version.split_once('/').map(|(group, _)| if group == "core" { "" } else { group });
        let is_in_group = |known: Kind| group.is_none_or(|group| resembles(group, known.group()));
        let help = match meant {
            Some(Kind::Tunnel | Kind::Agent) if self.root.get("metadata").is_none() => return None,
            Some(known)
                if known.group() == Kind::Tunnel.group() || self.has_our_annotations() && is_in_group(known) =>
            {
                format!("write apiVersion: {} and kind: {known}", usual_version(known))
            }
            _ if api_version.starts_with(PREFIX) => format!("write kind: {} or {}", Kind::Tunnel, Kind::Agent),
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

    /// Like `HelmRelease/web/shop`, with no variable filled in.
    pub(super) fn written_name(&self) -> Option<String> {
        let [kind, namespace, name] =
            ["kind", "metadata.namespace", "metadata.name"].map(|field| self.root.text_at(field));
        let parts: Vec<_> = [Some(kind?), namespace, Some(name?)].into_iter().flatten().collect();
        Some(parts.join("/"))
    }
}

fn usual_version(kind: Kind) -> String {
    match kind {
        Kind::Namespace | Kind::Service => "v1".to_owned(),
        Kind::Tunnel | Kind::Agent => format!("{}/v1alpha1", kind.group()),
        _ => format!("{}/v1", kind.group()),
    }
}
