//! A parsed document in which every key and value remembers where it stands.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::Value as Json;

use super::source::Span;

/// Cheap to clone, so that an alias shares the memory of its anchor.
#[derive(Clone)]
pub struct Node {
    pub span: Span,
    pub value: Value,
}

#[derive(Clone)]
pub enum Value {
    /// An unquoted scalar, whose spelling decides its type.
    Plain(Rc<str>),
    Quoted(Rc<str>),
    List(Rc<[Node]>),
    /// Sorted by key, each key once.
    Map(Rc<[MapEntry]>),
}

#[derive(Clone)]
pub struct MapEntry {
    pub key: Rc<str>,
    pub key_span: Span,
    pub node: Node,
}

impl MapEntry {
    pub fn new(key: &str, node: Node) -> Self {
        Self { key: shared(key), key_span: node.span.clone(), node }
    }

    pub fn holding(&self, node: Node) -> Self {
        Self { node, ..self.clone() }
    }

    /// `key: value` if the value is a scalar on the key's line, else the key.
    pub fn span(&self) -> Span {
        let (key, value) = (&self.key_span, &self.node.span);
        let is_beside = self.node.text().is_some() && value.line == key.line && value.is_in_file_of(key);
        Span { end: if is_beside { value.end.max(key.end) } else { key.end }, ..key.clone() }
    }
}

impl Node {
    /// A scalar as it is spelt, whatever its type.
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Plain(text) | Value::Quoted(text) => Some(text),
            Value::List(_) | Value::Map(_) => None,
        }
    }

    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ => &[],
        }
    }

    pub fn entries(&self) -> &[MapEntry] {
        match &self.value {
            Value::Map(entries) => entries,
            _ => &[],
        }
    }

    pub fn entry(&self, key: &str) -> Option<&MapEntry> {
        let entries = self.entries();
        let index = entries.binary_search_by(|entry| (*entry.key).cmp(key)).ok()?;
        entries.get(index)
    }

    /// The node at a field such as `spec.tcp[0].origin` or `metadata.annotations[towonel.io/tunnel]`.
    pub fn get(&self, field: &str) -> Option<&Node> {
        steps(field).try_fold(self, |node, step| Some(node.child(step)?.0))
    }

    pub fn text_at(&self, field: &str) -> Option<&str> {
        self.get(field)?.text()
    }

    /// The text of a field that is neither null nor empty.
    pub fn word_at(&self, field: &str) -> Option<&str> {
        self.given(field)?.text().filter(|text| !text.is_empty())
    }

    /// The node at a field, unless it is null.
    pub fn given(&self, field: &str) -> Option<&Node> {
        self.get(field).filter(|node| !node.is_null())
    }

    pub fn items_at(&self, field: &str) -> &[Node] {
        self.get(field).map_or(&[], Node::items)
    }

    pub fn entries_at(&self, field: &str) -> &[MapEntry] {
        self.get(field).map_or(&[], Node::entries)
    }

    pub fn is_true_at(&self, field: &str) -> bool {
        self.text_at(field).is_some_and(|text| typed(text) == true)
    }

    pub fn is_null(&self) -> bool {
        matches!(&self.value, Value::Plain(text) if matches!(&**text, "" | "~" | "null" | "Null" | "NULL"))
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    pub fn to_json(&self) -> Json {
        match &self.value {
            Value::Plain(text) => typed(text),
            Value::Quoted(text) => Json::from(&**text),
            Value::List(items) => items.iter().map(Node::to_json).collect(),
            Value::Map(entries) => entries.iter().map(|entry| (&*entry.key, entry.node.to_json())).collect(),
        }
    }

    /// Every scalar value, in the order of the keys.
    pub fn visit_texts(&self, visit: &mut impl FnMut(&str)) {
        self.text().into_iter().for_each(&mut *visit);
        let children = self.items().iter().chain(self.entries().iter().map(|entry| &entry.node));
        children.for_each(|child| child.visit_texts(visit));
    }

    /// Where a field stands or, if it is absent, the nearest of its parents.
    pub fn locate(&self, field: &str) -> Span {
        let mut span = self.entry("kind").map_or_else(|| self.span.clone(), MapEntry::span);
        let mut node = self;
        for step in steps(field) {
            let Some(child) = node.child(step) else { break };
            (node, span) = child;
        }
        span
    }

    fn child(&self, step: &str) -> Option<(&Node, Span)> {
        if let Some(entry) = self.entry(step) {
            return Some((&entry.node, entry.span()));
        }
        let item = self.items().get(step.parse::<usize>().ok()?)?;
        Some((item, item.span.clone()))
    }

    /// Whether any key or value holds this text.
    pub fn mentions(&self, text: &str) -> bool {
        self.text().is_some_and(|scalar| scalar.contains(text))
            || self.items().iter().any(|item| item.mentions(text))
            || self.entries().iter().any(|entry| entry.key.contains(text) || entry.node.mentions(text))
    }
}

/// New documents from parts of others. Each part keeps its place in its own file.
impl Node {
    pub fn string(text: &str, span: &Span) -> Self {
        Self { span: span.clone(), value: Value::Quoted(shared(text)) }
    }

    pub fn list(items: impl IntoIterator<Item = Node>, span: &Span) -> Self {
        Self { span: span.clone(), value: Value::List(items.into_iter().collect()) }
    }

    /// Of two entries with one key, the later wins.
    pub fn map(entries: impl IntoIterator<Item = MapEntry>, span: &Span) -> Self {
        let by_key: BTreeMap<Rc<str>, MapEntry> = entries.into_iter().map(|entry| (entry.key.clone(), entry)).collect();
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
            None => MapEntry::new(key, Self::empty(&node.span).with_steps(rest, node)),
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
                    MapEntry { key, ..entry.holding(entry.node.map_scalars(change)) }
                });
                Self::map(entries, &self.span)
            }
        }
    }
}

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

/// The keys and indexes of a field's path.
pub fn steps(field: &str) -> impl Iterator<Item = &str> {
    let mut rest = field;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches('.');
        let step;
        (step, rest) = match rest.strip_prefix('[') {
            Some(inside) => inside.split_once(']')?,
            None if rest.is_empty() => return None,
            None => rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len())),
        };
        Some(step)
    })
}

/// Types an unquoted scalar as kubectl does. It follows YAML 1.1, where `yes` and `off` are booleans.
pub fn typed(text: &str) -> Json {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Json::Null,
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "y" | "Y" | "on" | "On" | "ON" => true.into(),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "n" | "N" | "off" | "Off" | "OFF" => false.into(),
        _ => number(text).unwrap_or_else(|| text.into()),
    }
}

fn number(text: &str) -> Option<Json> {
    if !text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) {
        return None;
    }
    let text = text.replace('_', "");
    let (sign, digits) = text.split_at(usize::from(text.starts_with(['+', '-'])));
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0o" | "0O", digits)) => (8, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ if digits.starts_with('0') => (8, digits),
        _ => (10, digits),
    };
    if let Ok(integer) = i64::from_str_radix(&format!("{sign}{digits}"), radix) {
        return Some(integer.into());
    }
    let float = text.parse::<f64>().ok().filter(|float| float.is_finite())?;
    // kubectl sends 80.0 as 80.
    let whole = float as i64;
    Some(if whole as f64 == float { whole.into() } else { float.into() })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn unquoted_scalars_get_the_types_that_kubectl_gives_them() {
        for (text, expected) in [
            ("yes", json!(true)),
            ("Off", json!(false)),
            ("enable", json!("enable")),
            ("8080", json!(8080)),
            ("0", json!(0)),
            ("017", json!(15)),
            ("0x1F", json!(31)),
            ("25_565", json!(25565)),
            ("1.5", json!(1.5)),
            ("80.0", json!(80)),
            ("-inf", json!("-inf")),
            ("10.0.0.1", json!("10.0.0.1")),
            ("7000-7010", json!("7000-7010")),
            ("~", json!(null)),
        ] {
            assert_eq!(typed(text), expected, "{text}");
        }
    }

    #[test]
    fn a_bracketed_key_may_hold_dots() {
        let path: Vec<_> = steps("spec.tcp[0].labels[towonel.io/a.b]").collect();
        assert_eq!(path, ["spec", "tcp", "0", "labels", "towonel.io/a.b"]);
    }
}
