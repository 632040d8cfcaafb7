//! Gives each part of a rendered document the place where the user wrote it.

use std::collections::HashMap;
use std::rc::Rc;

use super::node::{MapEntry, Node, Value};
use super::source::Span;
use crate::api::names::PREFIX;

/// The places where something was written, by key and by value.
#[derive(Default)]
pub struct Tracer {
    pairs: HashMap<(Rc<str>, Rc<str>), MapEntry>,
    our_keys: HashMap<Rc<str>, MapEntry>,
    texts: HashMap<Rc<str>, Span>,
}

impl Tracer {
    /// Of two places that say the same, the first one noted stands.
    pub fn note_value(&mut self, node: &Node) {
        if let Value::Plain(text) | Value::Quoted(text) = &node.value {
            self.texts.entry(text.clone()).or_insert_with(|| node.span.clone());
        }
    }

    pub fn note_entry(&mut self, entry: &MapEntry) {
        if let Value::Plain(text) | Value::Quoted(text) = &entry.node.value {
            self.pairs.entry((entry.key.clone(), text.clone())).or_insert_with(|| entry.clone());
        }
        if entry.key.starts_with(PREFIX) {
            self.our_keys.entry(entry.key.clone()).or_insert_with(|| entry.clone());
        }
    }

    /// `twin` is what stands at the same field in the file that the document came from.
    pub fn trace(&self, rendered: &Node, twin: Option<&Node>, parent: &Span) -> Node {
        let span = match rendered.text() {
            Some(text) if twin.and_then(Node::text) != Some(text) => self.texts.get(text),
            _ => None,
        };
        let span = span.or(twin.map(|twin| &twin.span)).cloned().unwrap_or_else(|| parent.point());
        let value = match &rendered.value {
            Value::List(items) => {
                let twins = twin.map_or(&[][..], Node::items);
                let trace = |(index, item)| self.trace(item, twins.get(index), &span);
                Value::List(items.iter().enumerate().map(trace).collect())
            }
            Value::Map(entries) => {
                let trace = |entry: &MapEntry| self.trace_entry(entry, twin.and_then(|it| it.entry(&entry.key)), &span);
                Value::Map(entries.iter().map(trace).collect())
            }
            scalar => scalar.clone(),
        };
        Node { span, value }
    }

    fn trace_entry(&self, rendered: &MapEntry, twin: Option<&MapEntry>, parent: &Span) -> MapEntry {
        let key = rendered.key.clone();
        let changed_by = match &rendered.node.value {
            Value::Plain(text) | Value::Quoted(text) if twin.and_then(|twin| twin.node.text()) != Some(text) => {
                self.pairs.get(&(key.clone(), text.clone())).or_else(|| self.our_keys.get(&key))
            }
            _ => None,
        };
        if let Some(MapEntry { key_span, node, .. }) = changed_by {
            // A chart's template gives the key, and its values the value.
            let text = rendered.node.text().filter(|text| node.text() != Some(text));
            let span = text.and_then(|text| self.texts.get(text)).unwrap_or(&node.span);
            let node = Node { span: span.clone(), value: rendered.node.value.clone() };
            return MapEntry { key, key_span: key_span.clone(), node };
        }
        let parent = twin.map_or(parent, |twin| &twin.key_span);
        let node = self.trace(&rendered.node, twin.map(|twin| &twin.node), parent);
        MapEntry { key, key_span: twin.map_or_else(|| node.span.point(), |twin| twin.key_span.clone()), node }
    }
}

/// An operation of a JSON patch, as the key and value that it writes.
pub fn json_patch_entry(operation: &Node) -> Option<MapEntry> {
    operation.word_at("op").filter(|op| ["add", "replace"].contains(op))?;
    let (path, value) = (operation.entry("path")?, operation.entry("value")?);
    let key = path.node.text()?.rsplit('/').next()?.replace("~1", "/").replace("~0", "~");
    Some(MapEntry { key: key.into(), key_span: path.span(), node: value.node.clone() })
}
