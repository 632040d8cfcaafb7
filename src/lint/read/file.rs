//! One file's documents, with the faults that only a file can have.

use std::rc::Rc;

use super::limits::Limit;
use super::location::Location;
use super::manifest::{ARGO_GROUP, Context, DocumentRole, FLUX_KUSTOMIZE_GROUP, Manifest};
use super::node::{MapEntry, Node};
use super::source::{Quoting, SourceFile, Span};
use super::yaml::{self, Cause, Chunk, Document, Duplicate, FileState};
use crate::api::Kind;
use crate::api::names::PREFIX;
use crate::finding::{Code, Fault, quote};
use crate::lint::unchecked::{Reason, Unchecked};

/// Kinds that can make something public with no word of us.
const PUBLISHING_KINDS: [&str; 5] = ["Gateway", "HelmRelease", "Kustomization", "Application", "ApplicationSet"];

#[derive(Default)]
pub struct File {
    /// Only those that may bear on what is public.
    pub manifests: Vec<Manifest>,
    /// Our annotations in templates, which do not parse, as one mapping for each document.
    pub template_keys: Vec<Node>,
    pub faults: Vec<(Fault, Location)>,
    /// What is left open if the file is applied.
    pub unchecked: Vec<Unchecked>,
    pub holds_objects: bool,
    /// A part that could not be read may make Flux or Argo CD apply a folder.
    pub may_apply_folders: bool,
}

impl File {
    pub fn parse(source: &Rc<SourceFile>, context: &Rc<Context>) -> Self {
        let mut file = Self::default();
        let mut state = FileState::default();
        for chunk in yaml::chunks(source) {
            let damage = source.text.damaged.then(|| chunk.find(char::REPLACEMENT_CHARACTER)).flatten();
            if let Some(span) = damage.filter(|_| chunk.text.contains(PREFIX)) {
                let fault = Fault::new(Code::UnreadableFile, "the text is not UTF-8 or UTF-16", "save it as UTF-8");
                file.add_broken(chunk, fault, &span, context);
                continue;
            }
            match chunk.parse(&mut state) {
                Ok(documents) => documents.into_iter().for_each(|document| file.add(chunk, document, context)),
                Err(yaml::Error { cause: Cause::Syntax(flaw), span }) => {
                    file.add_unparsed(chunk, &flaw, &span, context)
                }
                Err(yaml::Error { cause: Cause::Limit(limit), span }) => {
                    file.refuse(limit, &span);
                    break;
                }
            }
        }
        file.manifests.shrink_to_fit();
        file
    }

    pub fn refuse(&mut self, limit: Limit, span: &Span) {
        let help = "split it up or, if it holds no manifests, leave it out with --exclude";
        self.faults.push((Fault::new(Code::FileTooLarge, limit.to_string(), help), span.position()));
        self.leave_open(Reason::Unreadable, span, false);
    }

    pub fn leave_open(&mut self, reason: Reason, span: &Span, mentions_us: bool) {
        self.unchecked.push(Unchecked::new(reason, &*span.source.name).at(span).mentioning_us(mentions_us));
    }

    fn add_unparsed(&mut self, chunk: Chunk, flaw: &str, span: &Span, context: &Context) {
        // NULs stand between the letters of a text in an encoding that kubectl refuses.
        let text = chunk.text.replace('\0', "");
        let names_us = text.contains(PREFIX);
        let may_publish = text.contains("parentRef")
            || kinds(&text).any(|kind| PUBLISHING_KINDS.contains(&kind) || kind.ends_with("Route"));
        self.may_apply_folders |= [FLUX_KUSTOMIZE_GROUP, ARGO_GROUP].iter().any(|group| text.contains(group));
        if is_template(chunk, span) {
            if names_us || may_publish {
                self.leave_open(Reason::Template, &chunk.start(), names_us);
            }
            self.template_keys.extend(names_us.then(|| template_keys(chunk)));
        } else if names_us {
            let message = format!("the document is not valid YAML or JSON: {flaw}");
            self.add_broken(chunk, Fault::new(Code::UnreadableFile, message, repair(chunk, flaw)), span, context);
        } else if may_publish {
            self.leave_open(Reason::Unreadable, span, false);
        }
    }

    /// Quotes the line only from a document that is plainly one of our kinds: any other may hold a secret.
    fn add_broken(&mut self, chunk: Chunk, fault: Fault, span: &Span, context: &Context) {
        let mut kinds = kinds(chunk.text).peekable();
        let is_ours = kinds.peek().is_some() && kinds.all(|name| Kind::named(name, &context.backends.kinds).is_some());
        self.faults.push((fault, span.location(if is_ours { Quoting::Line } else { Quoting::Never })));
        self.leave_open(Reason::Unreadable, span, true);
    }

    fn add(&mut self, chunk: Chunk, Document { root, duplicates }: Document, context: &Rc<Context>) {
        let items = match root.get("items").unwrap_or(&root) {
            list if !list.items().is_empty() => list.items(),
            single => std::slice::from_ref(single),
        };
        // A Secret can share a line with its neighbours in flow style, and a mapping when `---` is missing.
        let has_secret =
            items.iter().filter_map(|item| item.text_at("kind")).chain(kinds(chunk.text)).any(|it| it == "Secret");
        let manifest = |item: &Node| {
            let manifest = Manifest::new(item.clone(), Quoting::Never, context);
            let quoting = if manifest.kind().is_some() { Quoting::Line } else { Quoting::SpanAlone };
            if has_secret { manifest } else { Manifest { quoting, ..manifest } }
        };
        let manifests: Vec<_> = items.iter().map(manifest).collect();
        let names_us = !duplicates.is_empty() && chunk.text.contains(PREFIX);
        for duplicate in duplicates {
            let owner = manifests.partition_point(|manifest| manifest.root.span.start <= duplicate.span.start);
            let Some(owner) = manifests.get(owner.saturating_sub(1)) else { continue };
            // A repeated `metadata` or `annotations` can hide the very keys that make an object ours.
            let hides_ours = ["metadata", "annotations", "kind"].contains(&&*duplicate.key) && items.len() == 1;
            let is_about_us = duplicate.key.starts_with(PREFIX) || hides_ours && names_us;
            if owner.is_ours() {
                self.faults.push((given_twice(&duplicate), owner.location(&duplicate.span)));
            } else if is_about_us && !is_template(chunk, &duplicate.span) {
                self.faults.push((given_twice(&duplicate), duplicate.span.position()));
            }
            if duplicate.is_merged && (owner.matters() || is_about_us) {
                self.leave_open(Reason::Unreadable, &duplicate.span, names_us);
            }
        }
        manifests.into_iter().for_each(|manifest| self.keep(manifest));
    }

    fn keep(&mut self, manifest: Manifest) {
        let kind = manifest.written_kind();
        self.holds_objects |= !manifest.api_version().is_empty() && !kind.is_empty();
        let is_encrypted = manifest.root.get("sops.mac").is_some();
        if is_encrypted && (manifest.is_ours() || kind.starts_with("ENC[")) {
            if manifest.mentions_us() {
                self.leave_open(Reason::Encrypted, &manifest.place(), true);
            }
        } else if let DocumentRole::Foreign | DocumentRole::Values = manifest.role()
            && let Some((field, fault)) = manifest.misspelt_type()
        {
            self.faults.push((fault, manifest.location(&manifest.root.locate(field))));
            self.leave_open(Reason::Unreadable, &manifest.place(), true);
        } else if manifest.is_of_interest() {
            self.manifests.push(manifest);
        }
    }
}

fn given_twice(duplicate: &Duplicate) -> Fault {
    let message = format!("{} is given twice, first on line {}", quote(&duplicate.key), duplicate.first_line);
    let help = match &*duplicate.key {
        _ if duplicate.is_merged => {
            "put `<<` first: kubectl lets it override the keys above it, and kustomize does not"
        }
        "apiVersion" | "kind" | "metadata" | "spec" => "keep one, or put `---` between the two objects",
        _ => "keep one of them",
    };
    Fault::new(Code::DuplicateKey, message, help)
}

/// Each line that begins with one of our keys, read by itself. A value that holds a template stays as it is.
fn template_keys(chunk: Chunk) -> Node {
    let lines = chunk.lines().filter(|line| line.text.trim_start_matches([' ', '"', '\'']).starts_with(PREFIX));
    let entries = lines.filter_map(|line| {
        let (key, value) = line.text.split_once(':').filter(|(key, _)| !key.contains("{{"))?;
        if value.contains("{{") || value.trim().is_empty() {
            let node = Node::string("{{ template }}", &line.words());
            return Some(MapEntry::new(key.trim_matches([' ', '"', '\'']), node));
        }
        line.parse(&mut FileState::default()).ok()?.first()?.root.entries().first().cloned()
    });
    Node::map(entries, &chunk.start())
}

/// A parser notices these slips lines later, and names only the symptom.
fn repair(chunk: Chunk, flaw: &str) -> &'static str {
    let has_line = |start| chunk.text.lines().any(|line| line.trim_start_matches(' ').starts_with(start));
    if flaw.contains("anchor") {
        "define the anchor first, or put quotes around a value that begins with `*`"
    } else if chunk.text.contains('\0') {
        "save it as UTF-8"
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
fn kinds(text: &str) -> impl Iterator<Item = &str> {
    let values = text.lines().filter_map(|line| line.strip_prefix("kind:")?.split_whitespace().next());
    values.map(|kind| kind.trim_matches(['"', '\'']))
}

/// Whether a Go template explains the fault at `span`. One in a comment or in quotes elsewhere does not.
fn is_template(chunk: Chunk, span: &Span) -> bool {
    let acts = |line: &str| line.split_once("{{").is_some_and(|(before, _)| !before.contains(['#', '"', '\'']));
    chunk.text.lines().any(acts) || chunk.line(span).is_some_and(|line| line.contains("{{"))
}
