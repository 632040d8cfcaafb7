//! What a report needs of a document once its object is decoded, in a third of the memory.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::rc::Rc;

use super::location::Location;
use super::manifest::{Context, Manifest, Standing};
use super::node::{Node, steps};
use super::source::{Quoting, SourceFile, Span};

const ROOT: u32 = 0;
/// The step from a field to its value, where that stands in another file. No field that we read is so named.
const VALUE: &str = "\0";

pub struct Outline {
    pub standing: Standing,
    pub context: Rc<Context>,
    /// What [`Manifest`] says of the document.
    pub matters: bool,
    pub is_ours: bool,
    quoting: Quoting,
    /// The line that stands for the whole document.
    top: Span,
    /// The other files that parts of it come from.
    sources: Box<[Rc<SourceFile>]>,
    /// Sorted by path.
    places: Box<[FieldPlace]>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Collection,
    /// A scalar that stands in its file as it is.
    Written,
    /// A scalar that a template or a generator made.
    Computed,
}

struct FieldPlace {
    /// A hash of the steps that lead to the field. Two alike in one document would cost a finding only its line.
    path: u32,
    /// 0 for the document's own file; the others count from 1. An `Option` would make every field a sixth larger.
    source: u16,
    form: Form,
    start: u32,
    end: u32,
    line: u32,
    column: u32,
}

impl Outline {
    pub fn of(manifest: &Manifest) -> Self {
        let (root, matters) = (&manifest.root, manifest.matters());
        let top = Some(root.locate("kind")).filter(|kind| kind.is_in_file_of(&root.span));
        let mut survey = Survey { own: &root.span, sources: Vec::new(), places: Vec::new() };
        // No other object can have a finding.
        if matters || manifest.kind().is_some_and(|kind| kind.is_route()) {
            survey.children(ROOT, root);
        }
        survey.places.sort_unstable_by_key(|place| place.path);
        Self {
            standing: manifest.standing,
            context: manifest.context.clone(),
            matters,
            is_ours: manifest.is_ours(),
            quoting: manifest.quoting,
            top: top.unwrap_or_else(|| root.span.point()),
            sources: survey.sources.into(),
            places: survey.places.into(),
        }
    }

    pub fn file(&self) -> Option<&Path> {
        self.top.source.path.as_deref()
    }

    pub fn file_name(&self) -> &str {
        &self.top.source.name
    }

    /// Where a field stands or, if it is absent, the nearest of its parents.
    pub fn locate(&self, field: &str) -> Span {
        let paths = steps(field).scan(ROOT, |path, step| {
            *path = step_into(*path, step);
            self.place(*path)
        });
        paths.last().map_or_else(|| self.top.clone(), |place| self.span(place))
    }

    /// The same, but a rendered field may have its key from one file and its value from another.
    pub fn locate_value(&self, field: &str) -> Span {
        let value = self.place(step_into(path_of(field), VALUE));
        value.map_or_else(|| self.locate(field), |place| self.span(place))
    }

    pub fn form(&self, field: &str) -> Option<Form> {
        Some(self.place(path_of(field))?.form)
    }

    pub fn location(&self, span: &Span) -> Location {
        self.context.location(span, &self.top, self.quoting)
    }

    fn place(&self, path: u32) -> Option<&FieldPlace> {
        self.places.get(self.places.binary_search_by_key(&path, |place| place.path).ok()?)
    }

    fn span(&self, &FieldPlace { source, start, end, line, column, .. }: &FieldPlace) -> Span {
        let source =
            usize::from(source).checked_sub(1).and_then(|index| self.sources.get(index)).unwrap_or(&self.top.source);
        Span { source: source.clone(), start, end, line, column }
    }
}

struct Survey<'a> {
    own: &'a Span,
    sources: Vec<Rc<SourceFile>>,
    places: Vec<FieldPlace>,
}

impl Survey<'_> {
    fn children(&mut self, path: u32, node: &Node) {
        for entry in node.entries() {
            self.field(step_into(path, &entry.key), &entry.span(), &entry.node);
        }
        for (index, item) in node.items().iter().enumerate() {
            self.field(step_into(path, &index.to_string()), &item.span, item);
        }
    }

    fn field(&mut self, path: u32, span: &Span, node: &Node) {
        let form = match node.text() {
            None => Form::Collection,
            Some(text) if node.span.text().contains(text) && !node.span.text().contains("{{") => Form::Written,
            Some(_) => Form::Computed,
        };
        self.add(path, span, form);
        if !node.span.is_in_file_of(span) {
            self.add(step_into(path, VALUE), &node.span, form);
        }
        self.children(path, node);
    }

    fn add(&mut self, path: u32, span: &Span, form: Form) {
        let source = (!span.is_in_file_of(self.own)).then(|| {
            self.sources.iter().position(|known| Rc::ptr_eq(known, &span.source)).unwrap_or_else(|| {
                self.sources.push(span.source.clone());
                self.sources.len() - 1
            })
        });
        if let Ok(source) = u16::try_from(source.map_or(0, |index| index + 1)) {
            let &Span { start, end, line, column, .. } = span;
            self.places.push(FieldPlace { path, source, form, start, end, line, column });
        }
    }
}

fn path_of(field: &str) -> u32 {
    steps(field).fold(ROOT, step_into)
}

fn step_into(path: u32, step: &str) -> u32 {
    let mut hasher = DefaultHasher::new();
    (path, step).hash(&mut hasher);
    hasher.finish() as u32
}
