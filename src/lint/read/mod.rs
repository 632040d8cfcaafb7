//! Paths to manifests: finds, decodes and parses files, and sorts their documents into ours and not ours.

pub mod files;
pub mod limits;
mod manifest;
pub mod node;
pub mod yaml;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;

use self::files::Input;
use self::limits::Limit;
pub use self::manifest::{Manifest, Source};
use self::node::{Node, Span};
use self::yaml::{Cause, Chunk, Document, Duplicate};
use super::kustomize::{self, Layout};
use super::report::{Location, Report};
use super::unchecked::Reason;
use crate::api::Kind;
use crate::api::names::PREFIX;
use crate::finding::{Code, Fault, quote};

/// The documents that a check needs.
#[derive(Default)]
pub struct Reading {
    pub objects: Vec<(Kind, Manifest)>,
    pub traffic_policies: Vec<Manifest>,
    pub layout: Layout,
    found_any_object: bool,
    /// What each kustomization takes in, as written and as a path, if there is one.
    included: Vec<(String, Option<PathBuf>, Location)>,
}

pub fn read(inputs: &[Input], report: &mut Report) -> Result<Reading> {
    let mut reading = Reading::default();
    for input in inputs {
        let text = input.read()?;
        let too_large = text.is_none();
        let source =
            Rc::new(Source { name: input.name(), path: input.path().map(Into::into), text: text.unwrap_or_default() });
        let mut reader = Reader { source: &source, reading: &mut reading, report };
        if too_large { reader.refuse(Limit::FileSize, Span::FILE_START) } else { reader.file() }
    }
    report.files = inputs.len();
    let read: HashSet<&Path> = inputs.iter().filter_map(Input::path).flat_map(Path::ancestors).collect();
    for (written, path, location) in std::mem::take(&mut reading.included) {
        if path.is_none_or(|path| !read.contains(&*path)) {
            report.could_not_check(Reason::NotInInput, written, Some(location));
        }
    }
    if !reading.found_any_object && report.unchecked.is_empty() {
        let subject = if let [only] = inputs { only.name() } else { "the input".to_owned() };
        report.could_not_check(Reason::NoObjects, subject, None);
    }
    Ok(reading)
}

struct Reader<'a> {
    source: &'a Rc<Source>,
    reading: &'a mut Reading,
    report: &'a mut Report,
}

impl Reader<'_> {
    fn file(&mut self) {
        let text = &self.source.text;
        let mut alias_bytes = 0;
        for chunk in yaml::chunks(&text.content) {
            let damage = text.damaged.then(|| chunk.find(char::REPLACEMENT_CHARACTER)).flatten();
            if let Some(span) = damage.filter(|_| chunk.text.contains(PREFIX)) {
                let fault = Fault::new(Code::UnreadableFile, "the text is not UTF-8 or UTF-16", "save it as UTF-8");
                self.report_broken(chunk, fault, span);
                continue;
            }
            match chunk.parse(&mut alias_bytes) {
                Ok(documents) => documents.into_iter().for_each(|document| self.document(chunk, document)),
                Err(yaml::Error { cause: Cause::Limit(limit), span }) => return self.refuse(limit, span),
                Err(yaml::Error { cause: Cause::Syntax(flaw), span }) => self.broken(chunk, &flaw, span),
            }
        }
    }

    fn refuse(&mut self, limit: Limit, span: Span) {
        let help = "split it up or, if it holds no manifests, leave it out with --exclude";
        let fault = Fault::new(Code::FileTooLarge, limit.to_string(), help);
        self.report.add_to_file(fault, self.source.position(span));
        self.could_not_read(Reason::Unreadable, span);
    }

    fn broken(&mut self, chunk: Chunk, flaw: &str, span: Span) {
        let names_us = chunk.text.contains(PREFIX);
        let may_be_routed = kinds(chunk).any(|kind| kind == "Gateway" || kind.ends_with("Route"));
        if is_template(chunk, span) {
            if names_us || may_be_routed {
                self.could_not_read(Reason::Template, chunk.start());
            }
        } else if names_us {
            let message = format!("the document is not valid YAML or JSON: {flaw}");
            self.report_broken(chunk, Fault::new(Code::UnreadableFile, message, repair(chunk, flaw)), span);
        } else if may_be_routed {
            self.could_not_read(Reason::Unreadable, span);
        }
    }

    fn report_broken(&mut self, chunk: Chunk, fault: Fault, span: Span) {
        let location = self.location(chunk, span);
        self.report.add_to_file(fault, location);
        self.could_not_read(Reason::Unreadable, span);
    }

    fn could_not_read(&mut self, reason: Reason, span: Span) {
        self.report.could_not_check(reason, &self.source.name, Some(self.source.position(span)));
    }

    /// Quotes the line only from a document that is plainly one of our kinds: any other may hold a secret.
    fn location(&self, chunk: Chunk, span: Span) -> Location {
        let mut kinds = kinds(chunk).peekable();
        let is_ours = |name| Kind::ALL.iter().any(|kind| kind.as_str() == name);
        if kinds.peek().is_some() && kinds.all(is_ours) { self.source.quote(span) } else { self.source.position(span) }
    }

    fn document(&mut self, chunk: Chunk, Document { root, duplicates }: Document) {
        let items = match root.get("items").unwrap_or(&root) {
            list if !list.items().is_empty() => list.items(),
            single => std::slice::from_ref(single),
        };
        // A Secret can share a line with its neighbours in flow style, and a mapping when `---` is missing.
        let quotable =
            !items.iter().filter_map(|item| item.text_at("kind")).chain(kinds(chunk)).any(|it| it == "Secret");
        let manifests: Vec<_> =
            items.iter().map(|item| Manifest { source: self.source.clone(), root: item.clone(), quotable }).collect();
        for duplicate in duplicates {
            let owner = manifests.partition_point(|manifest| manifest.root.span.start <= duplicate.span.start);
            // A repeated `metadata` or `annotations` can hide the very keys that make an object ours.
            let hides_ours = ["metadata", "annotations", "kind"].contains(&&*duplicate.key) && items.len() == 1;
            match manifests.get(owner.saturating_sub(1)) {
                Some(owner) if owner.is_ours() => self.duplicate(&duplicate, owner.location(duplicate.span)),
                _ if hides_ours && chunk.text.contains(PREFIX) && !is_template(chunk, duplicate.span) => {
                    self.duplicate(&duplicate, self.source.position(duplicate.span));
                }
                _ => {}
            }
        }
        manifests.into_iter().for_each(|manifest| self.object(manifest));
    }

    fn duplicate(&mut self, duplicate: &Duplicate, location: Location) {
        let message = format!("{} is given twice, first on line {}", quote(&duplicate.key), duplicate.first_line);
        let help = match &*duplicate.key {
            "apiVersion" | "kind" | "metadata" | "spec" => "keep one, or put `---` between the two objects",
            _ => "keep one of them",
        };
        self.report.add_to_file(Fault::new(Code::DuplicateKey, message, help), location);
    }

    fn note_included(&mut self, kustomization: &Node) {
        let folder = self.source.path.as_deref().and_then(Path::parent);
        for entry in kustomize::INCLUDING.iter().filter_map(|key| kustomization.get(key)).flat_map(Node::items) {
            let Some(written) = entry.text() else { continue };
            let path = folder.and_then(|folder| folder.join(written).canonicalize().ok());
            // A URL may hold a token.
            let shown = if written.contains([':', '@', '?']) { "a remote resource" } else { written };
            self.reading.included.push((
                format!("{shown} of {}", self.source.name),
                path,
                self.source.position(entry.span),
            ));
        }
    }

    fn object(&mut self, manifest: Manifest) {
        let root = &manifest.root;
        let (api_version, kind) = (manifest.api_version(), root.text_at("kind").unwrap_or_default());
        let group = api_version.split_once('/').map_or("", |(group, _)| group);
        self.reading.found_any_object |= !api_version.is_empty() && !kind.is_empty();
        let unchecked = if root.get("sops.mac").is_some() && (manifest.is_ours() || kind.starts_with("ENC[")) {
            root.mentions(PREFIX).then_some(Reason::Encrypted)
        } else if let Some(kind) = manifest.kind() {
            return self.reading.objects.push((kind, manifest));
        } else if let Some((field, fault)) = manifest.misspelt_type() {
            self.report.add_to_file(fault, manifest.location(root.locate(field)));
            Some(Reason::Unreadable)
        } else if group == "kustomize.config.k8s.io"
            || self.source.path.as_deref().is_some_and(kustomize::is_kustomization)
        {
            self.note_included(root);
            let has_charts = root.get("helmCharts").is_some_and(|charts| !charts.items().is_empty());
            let reason = has_charts.then_some(Reason::UnrenderedChart);
            reason.or_else(|| patches_us(root))
        } else {
            match (group, kind) {
                ("gateway.envoyproxy.io", "ClientTrafficPolicy") => {
                    return self.reading.traffic_policies.push(manifest);
                }
                ("kustomize.toolkit.fluxcd.io", "Kustomization") => {
                    self.reading.layout.add_flux_kustomization(root);
                    patches_us(root)
                }
                ("helm.toolkit.fluxcd.io", "HelmRelease") | ("helm.cattle.io", "HelmChart") => {
                    Some(Reason::UnrenderedChart)
                }
                ("", "") if root.entry("op").is_some() => patches_us(root),
                ("argoproj.io", "Application") => uses_chart(root).then_some(Reason::UnrenderedChart),
                ("argoproj.io", "ApplicationSet") => {
                    root.get("spec.template").is_some_and(uses_chart).then_some(Reason::UnrenderedChart)
                }
                // A chart's values, most likely.
                ("", "") => root.mentions(PREFIX).then_some(Reason::UnrenderedChart),
                _ => None,
            }
        };
        if let Some(reason) = unchecked {
            let location = self.source.position(root.locate("kind"));
            let subject = manifest.written_name().filter(|_| reason == Reason::UnrenderedChart);
            self.report.could_not_check(reason, subject.unwrap_or_else(|| self.source.name.clone()), Some(location));
        }
    }
}

/// A parser notices these slips lines later, and names only the symptom.
fn repair(chunk: Chunk, flaw: &str) -> &'static str {
    let has_line = |start| chunk.text.lines().any(|line| line.trim_start_matches(' ').starts_with(start));
    if flaw.contains("anchor") {
        "define the anchor first, or put quotes around a value that begins with `*`"
    } else if has_line("<<<<<<<") || has_line(">>>>>>>") {
        "resolve the merge conflict"
    } else if has_line("```") {
        "remove the Markdown fence"
    } else if has_line("//") {
        "remove the `//` comment"
    } else if chunk.text.contains('\u{A0}') {
        "replace the no-break spaces (U+00A0) with plain ones"
    } else if has_line("\t") && !has_line("{") {
        "indent with spaces"
    } else {
        "check the indentation, quotes and brackets here and on the lines above"
    }
}

/// The unindented `kind:` values of a document that may not parse.
fn kinds(chunk: Chunk<'_>) -> impl Iterator<Item = &str> {
    let values = chunk.text.lines().filter_map(|line| line.strip_prefix("kind:")?.split_whitespace().next());
    values.map(|kind| kind.trim_matches(['"', '\'']))
}

/// Whether a Go template explains the fault at `span`. One in a comment or in quotes elsewhere does not.
fn is_template(chunk: Chunk, span: Span) -> bool {
    let acts = |line: &str| line.split_once("{{").is_some_and(|(before, _)| !before.contains(['#', '"', '\'']));
    chunk.text.lines().any(acts) || chunk.line(span).is_some_and(|line| line.contains("{{"))
}

fn uses_chart(application: &Node) -> bool {
    let sources = application.get("spec.sources").map_or(&[][..], Node::items);
    (application.get("spec.source").into_iter().chain(sources))
        .any(|source| source.entry("chart").or(source.entry("helm")).is_some())
}

/// Whether it mentions us, without the slash that a JSON patch spells `~1`, or may change a kind that we read.
fn patches_us(root: &Node) -> Option<Reason> {
    let is_read = |name: &str| Kind::ALL.iter().any(|kind| kind.as_str() == name.trim());
    let lists = ["patches", "spec.patches", "patchesJson6902"].into_iter().filter_map(|key| root.get(key));
    let changes_ours = lists.flat_map(Node::items).any(|patch| match patch.get("target") {
        Some(target) => {
            target.text_at("kind").is_none_or(|kinds| kinds.trim_matches(['(', ')']).split('|').any(is_read))
        }
        None => patch
            .text_at("patch")
            .into_iter()
            .flat_map(str::lines)
            .flat_map(|line| line.strip_prefix("kind:"))
            .any(is_read),
    });
    (changes_ours || root.mentions(Kind::Tunnel.group())).then_some(Reason::Patch)
}
