//! Splits a YAML or JSON stream into documents, and parses each within the limits.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde::de::IgnoredAny;
use serde_saphyr::granit_parser::{self as granit, ErrorKind, Event, Marker, Parser, ScalarStyle, StrInput};

use super::limits::{self, Limit};
use super::node::{MapEntry, Node, Value};
use super::source::{SourceFile, Span};
use super::trace::Tracer;

/// What a value counts towards the alias limit besides its text, so that empty ones count too.
const VALUE_BYTES: usize = 8;
/// A file's first few distinct words, which are mostly keys, are stored once.
const SHARED_WORDS: usize = 4096;

/// The text between two `---` lines. Each is parsed alone, so a broken one hides no other.
#[derive(Clone, Copy)]
pub struct Chunk<'a> {
    pub text: &'a str,
    source: &'a Rc<SourceFile>,
    offset: usize,
    lines_before: usize,
}

pub struct Document {
    pub root: Node,
    pub duplicates: Vec<Duplicate>,
}

/// A key given twice in one mapping. The document holds its last value, as kubectl would.
pub struct Duplicate {
    pub key: Rc<str>,
    pub first_line: u32,
    pub span: Span,
    /// The second comes from a `<<`, which kustomize would not let win.
    pub is_merged: bool,
}

/// What the documents of one file share while they are parsed.
#[derive(Default)]
pub struct FileState {
    alias_bytes: usize,
    words: HashSet<Rc<str>>,
}

impl FileState {
    /// A file may hold many strings, so the aliases of each may repeat only a few times its own length.
    pub fn for_string(text: &str) -> Self {
        Self { alias_bytes: limits::ALIAS_BYTES.saturating_sub(limits::STRING_GROWTH * text.len()), ..Self::default() }
    }

    fn share(&mut self, text: &str) -> Rc<str> {
        if let Some(word) = self.words.get(text) {
            return word.clone();
        }
        let word = Rc::<str>::from(text);
        if self.words.len() < SHARED_WORDS {
            self.words.insert(word.clone());
        }
        word
    }
}

pub struct Error {
    pub cause: Cause,
    pub span: Span,
}

pub enum Cause {
    Syntax(String),
    Limit(Limit),
}

/// Splits at `---` as kubectl does, and between the values of a JSON stream.
pub fn chunks(source: &Rc<SourceFile>) -> impl Iterator<Item = Chunk<'_>> {
    let text = &*source.text.content;
    let mut rest = Chunk { text, source, offset: 0, lines_before: 0 };
    let is_json = json_length(text).is_some()
        && serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>().all(|value| value.is_ok());
    std::iter::from_fn(move || {
        let length = if is_json { json_length(rest.text)? } else { yaml_length(rest.text)? };
        let (text, after) = rest.text.split_at_checked(length)?;
        let chunk = Chunk { text, ..rest };
        rest = Chunk {
            text: after,
            source,
            offset: rest.offset + length,
            lines_before: rest.lines_before + text.matches('\n').count(),
        };
        Some(chunk)
    })
}

/// The documents that parse and are not empty.
pub fn documents(source: &Rc<SourceFile>) -> Vec<Node> {
    parse_all(source, FileState::default())
}

/// The same for a text that stands in no file.
pub fn documents_in(text: &str) -> Vec<Node> {
    parse_all(&Rc::new(SourceFile::unnamed(text)), FileState::for_string(text))
}

fn parse_all(source: &Rc<SourceFile>, mut state: FileState) -> Vec<Node> {
    let documents = chunks(source).flat_map(|chunk| chunk.parse(&mut state)).flatten();
    documents.map(|document| document.root).filter(|root| !root.is_null()).collect()
}

/// Whether a text holds only comments and document markers.
pub fn is_blank(text: &str) -> bool {
    text.lines().all(|line| line.trim_matches([' ', '-']).is_empty() || line.trim_start().starts_with('#'))
}

/// The documents in a string, such as an inline patch. They keep their lines if it is a block or a whole file.
pub fn embedded(string: &Node) -> Vec<Node> {
    let (text, span) = (string.text().unwrap_or_default(), &string.span);
    let parsed = documents_in(text);
    let written = span.text();
    // A block's span begins at its first word, after the indentation that its other lines have too.
    let indent = span.column.saturating_sub(1) as usize;
    let offset = (span.start as usize).saturating_sub(indent);
    let lead = span.source.text.content.get(offset..span.start as usize);
    let block = span.source.text.content.get(offset..span.start as usize + written.len());
    let block = block.filter(|_| lead.is_some_and(|lead| lead.trim().is_empty()));
    let lines_before = span.line.saturating_sub(1) as usize;
    let chunk = Chunk { text: block.unwrap_or_default(), source: &span.source, offset, lines_before };
    let twins = chunk.parse(&mut FileState::for_string(text)).unwrap_or_default();
    let mut twins = twins.iter().map(|document| &document.root).filter(|root| !root.is_null());
    parsed.iter().map(|root| Tracer::default().trace(root, twins.next(), &span.point())).collect()
}

fn json_length(text: &str) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    Some(values.byte_offset())
}

fn yaml_length(text: &str) -> Option<usize> {
    let mut length = 0;
    let mut has_begun = false;
    for line in text.split_inclusive('\n') {
        let is_marker =
            line.strip_prefix("---").is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace));
        if has_begun && is_marker {
            break;
        }
        length += line.len();
        if line.trim_end() == "..." {
            break;
        }
        // Directives and comments belong to the marker that follows them.
        has_begun |= !(line.trim().is_empty() || line.starts_with(['%', '#']));
    }
    (length > 0).then_some(length)
}

impl Chunk<'_> {
    pub fn parse(self, file: &mut FileState) -> Result<Vec<Document>, Error> {
        // The parser would take a NUL for the end of the text.
        if let Some(span) = self.find('\0') {
            return Err(syntax("it holds a NUL character", span));
        }
        let options = granit::options! { emit_comments: false };
        Builder {
            chunk: self,
            events: Parser::new_from_str_with_options(self.text, options),
            anchors: HashMap::new(),
            duplicates: Vec::new(),
            values: 0,
            file,
        }
        .documents()
    }

    pub fn find(&self, character: char) -> Option<Span> {
        let before = self.text.get(..self.text.find(character)?)?;
        let column = before.chars().rev().take_while(|&character| character != '\n').count();
        let line = before.matches('\n').count() + 1;
        let marker = Marker::new(0, line, column).with_byte_offset(Some(before.len()));
        Some(self.span(&marker, &marker))
    }

    pub fn start(&self) -> Span {
        let marker = Marker::new(0, 1, 0);
        self.span(&marker, &marker)
    }

    /// Each line as a chunk of its own.
    pub fn lines(self) -> impl Iterator<Item = Self> {
        let mut offset = self.offset;
        self.text.split_inclusive('\n').zip(self.lines_before..).map(move |(text, lines_before)| {
            offset += text.len();
            Self { text, offset: offset - text.len(), lines_before, ..self }
        })
    }

    /// A chunk of one line, without the spaces around it.
    pub fn words(&self) -> Span {
        let marker = |offset| Marker::new(0, 1, offset).with_byte_offset(Some(offset));
        self.span(&marker(self.text.len() - self.text.trim_start().len()), &marker(self.text.trim_end().len()))
    }

    /// The line of this chunk on which a span begins.
    pub fn line(&self, span: &Span) -> Option<&str> {
        self.text.lines().nth((span.line as usize).checked_sub(self.lines_before + 1)?)
    }

    fn span(&self, start: &Marker, end: &Marker) -> Span {
        let narrow = |number: usize| u32::try_from(number).unwrap_or(u32::MAX);
        let offset = |marker: &Marker| narrow(self.offset + marker.byte_offset().unwrap_or(0));
        Span {
            source: self.source.clone(),
            start: offset(start),
            end: offset(end),
            line: narrow(self.lines_before + start.line()),
            column: narrow(start.col() + 1),
        }
    }
}

/// A node, with how large it is once its aliases are expanded.
#[derive(Clone)]
struct Measured {
    node: Node,
    size: Size,
}

#[derive(Clone, Copy)]
struct Size {
    bytes: usize,
    depth: usize,
}

impl Size {
    const EMPTY: Self = Self { bytes: VALUE_BYTES, depth: 0 };

    fn include(&mut self, child: Measured) -> Node {
        self.bytes += child.size.bytes;
        self.depth = self.depth.max(child.size.depth + 1);
        child.node
    }
}

struct Builder<'a, 'b> {
    chunk: Chunk<'a>,
    events: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Measured>,
    duplicates: Vec<Duplicate>,
    values: usize,
    file: &'b mut FileState,
}

impl<'a> Builder<'a, '_> {
    fn documents(mut self) -> Result<Vec<Document>, Error> {
        let mut documents = Vec::new();
        loop {
            match self.event()?.0 {
                Event::StreamEnd => return Ok(documents),
                Event::DocumentStart(..) => {
                    if let Some(root) = self.node(0)? {
                        let duplicates = std::mem::take(&mut self.duplicates);
                        documents.push(Document { root: root.node, duplicates });
                    }
                }
                _ => {}
            }
        }
    }

    fn event(&mut self) -> Result<(Event<'a>, Span), Error> {
        match self.events.next() {
            None => Ok((Event::StreamEnd, self.chunk.start())),
            Some(Ok((event, span))) => Ok((event, self.chunk.span(&span.start, &span.end))),
            Some(Err(error)) => {
                let cause = match error.kind() {
                    ErrorKind::RecursionLimitExceeded => Cause::Limit(Limit::Depth),
                    _ => Cause::Syntax(error.info()),
                };
                Err(Error { cause, span: self.chunk.span(error.marker(), error.marker()) })
            }
        }
    }

    /// The next node, or `None` at the end of the collection that holds it.
    fn node(&mut self, depth: usize) -> Result<Option<Measured>, Error> {
        let (event, span) = self.event()?;
        let refuse = |limit| Err(Error { cause: Cause::Limit(limit), span: span.clone() });
        if !event.is_node() {
            return Ok(None);
        }
        self.values += 1;
        if self.values > limits::DOCUMENT_VALUES {
            return refuse(Limit::Values);
        }
        if depth > limits::DEPTH {
            return refuse(Limit::Depth);
        }
        let anchor = event.anchor_id();
        let (value, size) = match event {
            Event::Scalar(text, style, _, tag) => {
                let size = Size { bytes: VALUE_BYTES + text.len(), depth: 0 };
                let is_plain =
                    style == ScalarStyle::Plain && !tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
                let text = self.file.share(&text);
                (if is_plain { Value::Plain(text) } else { Value::Quoted(text) }, size)
            }
            Event::SequenceStart(..) => self.list(depth + 1)?,
            Event::MappingStart(..) => self.map(depth + 1)?,
            alias => {
                let target = alias.alias_id().and_then(|id| self.anchors.get(&id));
                let target = target.ok_or_else(|| syntax("an alias stands inside its own anchor", span.clone()))?;
                self.file.alias_bytes += target.size.bytes;
                if self.file.alias_bytes > limits::ALIAS_BYTES {
                    return refuse(Limit::Aliases);
                }
                if depth + target.size.depth > limits::DEPTH {
                    return refuse(Limit::Depth);
                }
                (target.node.value.clone(), target.size)
            }
        };
        let measured = Measured { node: Node { span, value }, size };
        if let Some(anchor) = anchor {
            self.anchors.insert(anchor, measured.clone());
        }
        Ok(Some(measured))
    }

    fn list(&mut self, depth: usize) -> Result<(Value, Size), Error> {
        let mut size = Size::EMPTY;
        let mut items = Vec::new();
        while let Some(item) = self.node(depth)? {
            items.push(size.include(item));
        }
        Ok((Value::List(items.into()), size))
    }

    fn map(&mut self, depth: usize) -> Result<(Value, Size), Error> {
        let mut size = Size::EMPTY;
        // Each entry, and the `<<` that brought it in.
        let mut entries: Vec<(MapEntry, Option<Span>)> = Vec::new();
        while let Some(key) = self.node(depth)? {
            let Node { span: key_span, value: key } = size.include(key);
            let node = self.node(depth)?.ok_or_else(|| syntax("a key has no value", key_span.clone()))?;
            let node = size.include(node);
            match key {
                Value::Plain(key) if &*key == "<<" => {
                    entries.extend(entries_to_merge(&node)?.map(|entry| (entry, Some(key_span.clone()))));
                }
                Value::Plain(key) | Value::Quoted(key) => entries.push((MapEntry { key, key_span, node }, None)),
                Value::List(_) | Value::Map(_) => return Err(syntax("a key must be text", key_span)),
            }
        }
        // Sorting is stable and `dedup_by` keeps the first of a run, so the last one written wins.
        entries.reverse();
        entries.sort_by(|(a, _), (b, _)| a.key.cmp(&b.key));
        entries.dedup_by(|(earlier, earlier_merge), (last, last_merge)| {
            if earlier.key != last.key {
                return false;
            }
            let is_in_dispute = match (&earlier_merge, &last_merge) {
                (None, None) => true,
                (Some(_), None) => false,
                (Some(first), Some(second)) if first.start == second.start => false,
                (_, Some(_)) => earlier.node.to_json() != last.node.to_json(),
            };
            if is_in_dispute {
                self.duplicates.push(Duplicate {
                    key: last.key.clone(),
                    first_line: earlier_merge.as_ref().unwrap_or(&earlier.key_span).line,
                    span: last_merge.as_ref().unwrap_or(&last.key_span).clone(),
                    is_merged: last_merge.is_some(),
                });
            }
            true
        });
        Ok((Value::Map(entries.into_iter().map(|(entry, _)| entry).collect()), size))
    }
}

/// The mappings of a list come last to first, since the first wins.
fn entries_to_merge(node: &Node) -> Result<impl Iterator<Item = MapEntry>, Error> {
    let maps = match &node.value {
        Value::List(maps) => maps,
        _ => std::slice::from_ref(node),
    };
    if !maps.iter().all(|map| matches!(map.value, Value::Map(_))) {
        return Err(syntax("`<<` merges a mapping or a list of mappings", node.span.clone()));
    }
    Ok(maps.iter().rev().flat_map(Node::entries).cloned())
}

fn syntax(message: &str, span: Span) -> Error {
    Error { cause: Cause::Syntax(message.to_owned()), span }
}
