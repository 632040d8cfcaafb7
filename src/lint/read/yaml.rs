//! Splits a YAML or JSON stream into documents, and parses each within the limits.

use std::collections::HashMap;
use std::rc::Rc;

use serde::de::IgnoredAny;
use serde_saphyr::granit_parser::{self as granit, ErrorKind, Event, Marker, Parser, ScalarStyle, StrInput};

use super::limits::{self, Limit};
use super::node::{Entry, Node, Span, Value};

/// What a value counts towards the alias limit besides its text, so that empty ones count too.
const VALUE_BYTES: usize = 8;

/// The text between two `---` lines. Each is parsed alone, so a broken one hides no other.
#[derive(Clone, Copy)]
pub struct Chunk<'a> {
    pub text: &'a str,
    offset: usize,
    lines_before: usize,
}

pub struct Document {
    pub root: Node,
    pub duplicates: Vec<Duplicate>,
}

/// A key given twice in one mapping. The document holds its last value.
pub struct Duplicate {
    pub key: Rc<str>,
    pub first_line: u32,
    pub span: Span,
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
pub fn chunks(text: &str) -> impl Iterator<Item = Chunk<'_>> {
    let mut rest = Chunk { text, offset: 0, lines_before: 0 };
    let is_json = json_length(text).is_some()
        && serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>().all(|value| value.is_ok());
    std::iter::from_fn(move || {
        let length = if is_json { json_length(rest.text)? } else { yaml_length(rest.text)? };
        let (text, after) = rest.text.split_at_checked(length)?;
        let chunk = Chunk { text, ..rest };
        rest = Chunk {
            text: after,
            offset: rest.offset + length,
            lines_before: rest.lines_before + text.matches('\n').count(),
        };
        Some(chunk)
    })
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
    /// `alias_bytes` is what the file's aliases have repeated so far.
    pub fn parse(self, alias_bytes: &mut usize) -> Result<Vec<Document>, Error> {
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
            alias_bytes,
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

    /// The line of this chunk on which a span begins.
    pub fn line(&self, span: Span) -> Option<&str> {
        self.text.lines().nth((span.line as usize).checked_sub(self.lines_before + 1)?)
    }

    fn span(&self, start: &Marker, end: &Marker) -> Span {
        let narrow = |number: usize| u32::try_from(number).unwrap_or(u32::MAX);
        let offset = |marker: &Marker| narrow(self.offset + marker.byte_offset().unwrap_or(0));
        Span {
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
    alias_bytes: &'b mut usize,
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
        let refuse = |limit| Err(Error { cause: Cause::Limit(limit), span });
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
                let text = Rc::from(text);
                (if is_plain { Value::Plain(text) } else { Value::Quoted(text) }, size)
            }
            Event::SequenceStart(..) => self.list(depth + 1)?,
            Event::MappingStart(..) => self.map(depth + 1)?,
            alias => {
                let target = alias.alias_id().and_then(|id| self.anchors.get(&id));
                let target = target.ok_or_else(|| syntax("an alias stands inside its own anchor", span))?;
                *self.alias_bytes += target.size.bytes;
                if *self.alias_bytes > limits::ALIAS_BYTES {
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
        let mut entries = Vec::new();
        let mut merged = Vec::new();
        while let Some(key) = self.node(depth)? {
            let Node { span: key_span, value: key } = size.include(key);
            let node = self.node(depth)?.ok_or_else(|| syntax("a key has no value", key_span))?;
            let node = size.include(node);
            match key {
                Value::Plain(key) if &*key == "<<" => merged.extend(entries_to_merge(&node)?),
                Value::Plain(key) | Value::Quoted(key) => entries.push(Entry { key, key_span, node }),
                Value::List(_) | Value::Map(_) => return Err(syntax("a key must be text", key_span)),
            }
        }
        // Sorting is stable and `dedup_by` keeps the first of a run, so the last one written wins.
        entries.reverse();
        entries.sort_by(|a, b| a.key.cmp(&b.key));
        entries.dedup_by(|earlier, last| {
            let is_repeated = earlier.key == last.key;
            if is_repeated {
                let first_line = earlier.key_span.line;
                self.duplicates.push(Duplicate { key: last.key.clone(), first_line, span: last.key_span });
            }
            is_repeated
        });
        if !merged.is_empty() {
            entries.append(&mut merged);
            entries.sort_by(|a, b| a.key.cmp(&b.key));
            entries.dedup_by(|a, b| a.key == b.key);
        }
        Ok((Value::Map(entries.into()), size))
    }
}

fn entries_to_merge(node: &Node) -> Result<impl Iterator<Item = Entry>, Error> {
    let maps = match &node.value {
        Value::List(maps) => maps,
        _ => std::slice::from_ref(node),
    };
    if !maps.iter().all(|map| matches!(map.value, Value::Map(_))) {
        return Err(syntax("`<<` merges a mapping or a list of mappings", node.span));
    }
    Ok(maps.iter().flat_map(Node::entries).cloned())
}

fn syntax(message: &str, span: Span) -> Error {
    Error { cause: Cause::Syntax(message.to_owned()), span }
}
