//! New documents from parts of others. Each part keeps its place in its own file.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::node::{Entry, Node, Value, steps};
use super::source::Span;

thread_local! {
    /// The words that nearly every made-up object has.
    static COMMON: [Rc<str>; 13] = [
        "apiVersion", "kind", "metadata", "name", "namespace", "annotations", "spec", "ports", "port", "selector",
        "app", "v1", "Service",
    ]
    .map(Rc::from);
}

fn shared(word: &str) -> Rc<str> {
    COMMON.with(|common| common.iter().find(|known| ***known == *word).cloned()).unwrap_or_else(|| word.into())
}

impl Entry {
    pub fn new(key: &str, node: Node) -> Self {
        Self { key: shared(key), key_span: node.span.clone(), node }
    }

    pub fn holding(&self, node: Node) -> Self {
        Self { node, ..self.clone() }
    }
}

impl Node {
    pub fn string(text: &str, span: &Span) -> Self {
        Self { span: span.clone(), value: Value::Quoted(shared(text)) }
    }

    pub fn list(items: impl IntoIterator<Item = Node>, span: &Span) -> Self {
        Self { span: span.clone(), value: Value::List(items.into_iter().collect()) }
    }

    /// Of two entries with one key, the later wins.
    pub fn map(entries: impl IntoIterator<Item = Entry>, span: &Span) -> Self {
        let by_key: BTreeMap<Rc<str>, Entry> = entries.into_iter().map(|entry| (entry.key.clone(), entry)).collect();
        Self { span: span.clone(), value: Value::Map(by_key.into_values().collect()) }
    }

    pub fn empty(span: &Span) -> Self {
        Self::map([], &span.point())
    }

    /// A copy with this field set, and the mappings that lead to it.
    pub fn with(&self, field: &str, node: Node) -> Self {
        self.with_steps(&steps(field).collect::<Vec<_>>(), node)
    }

    pub fn with_steps(&self, steps: &[&str], node: Node) -> Self {
        let Some((key, rest)) = steps.split_first() else { return node };
        let entry = match self.entry(key).filter(|_| !rest.is_empty()) {
            Some(entry) => entry.holding(entry.node.with_steps(rest, node)),
            None => Entry::new(key, Self::empty(&node.span).with_steps(rest, node)),
        };
        Self::map(self.entries().iter().cloned().chain([entry]), &self.span)
    }

    pub fn with_text(&self, field: &str, text: &str) -> Self {
        self.with(field, Self::string(text, &self.span.point()))
    }

    /// Like [`Node::with`], for a value that may be absent.
    pub fn with_given(&self, field: &str, node: Option<&Node>) -> Self {
        node.map_or_else(|| self.clone(), |node| self.with(field, node.clone()))
    }

    pub fn keeping(&self, keep: impl Fn(&str) -> bool) -> Self {
        Self::map(self.entries().iter().filter(|entry| keep(&entry.key)).cloned(), &self.span)
    }

    /// Merges as Helm merges values: mappings key by key, and anything else is replaced.
    pub fn merged(&self, over: &Node) -> Self {
        if !(self.is_map() && over.is_map()) {
            return over.clone();
        }
        let merged = over.entries().iter().map(|entry| match self.entry(&entry.key) {
            Some(under) => entry.holding(under.node.merged(&entry.node)),
            None => entry.clone(),
        });
        Self::map(self.entries().iter().cloned().chain(merged), &over.span)
    }

    /// A copy in which `change` has replaced the scalars that it wants to. It is given keys too.
    pub fn map_scalars(&self, change: &mut impl FnMut(&Node) -> Option<Node>) -> Self {
        match &self.value {
            Value::Plain(_) | Value::Quoted(_) => change(self).unwrap_or_else(|| self.clone()),
            Value::List(items) => Self::list(items.iter().map(|item| item.map_scalars(change)), &self.span),
            Value::Map(entries) => {
                let entries = entries.iter().map(|entry| {
                    let key = change(&Self { span: entry.key_span.clone(), value: Value::Quoted(entry.key.clone()) });
                    let key = key.as_ref().and_then(Node::text).map_or_else(|| entry.key.clone(), Rc::from);
                    Entry { key, ..entry.holding(entry.node.map_scalars(change)) }
                });
                Self::map(entries, &self.span)
            }
        }
    }
}
