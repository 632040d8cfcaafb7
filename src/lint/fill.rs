//! A manifest as the API server would receive it: JSON, with each variable filled in or stood in for.

use serde_json::Value as Json;

use super::read::node::{Entry, Node, Span, Value, typed};
use super::unchecked::Reason;
use super::unknown::Unknowns;
use super::variables::{Piece, Variables};
use crate::api::names::{GENERATED_AGENT, PREFIX, STATUS};
use crate::finding::{Code, Fault, quote};

/// No rule reads the values under these keys, so a variable there leaves nothing unchecked.
const UNREAD: [&str; 9] =
    ["backendRefs", "filters", "http", "infrastructure", "labels", "matches", "selector", "status", "tls"];

pub struct Filler<'a> {
    /// `None` when the input is final.
    variables: Option<&'a Variables>,
    unknowns: &'a mut Unknowns,
    /// The variables without a value, in fields that matter.
    pub unsupplied: Vec<(Reason, String, Span)>,
    /// The annotations that are not strings, by key.
    pub faults: Vec<(String, Fault)>,
}

#[derive(Clone, Copy)]
struct Place<'a> {
    key: &'a str,
    matters: bool,
    /// The origin of a UDP range is only a host.
    in_port_range: bool,
}

impl<'a> Filler<'a> {
    pub fn new(variables: Option<&'a Variables>, unknowns: &'a mut Unknowns) -> Self {
        Self { variables, unknowns, unsupplied: Vec::new(), faults: Vec::new() }
    }

    pub fn object(&mut self, root: &Node) -> Json {
        let place = Place { key: "", matters: true, in_port_range: false };
        let mut json = self.value(root, place, &["metadata"]);
        if let (Some(object), Some(metadata)) = (json.as_object_mut(), root.get("metadata")) {
            let mut filled = self.value(metadata, place, &["annotations", "labels"]);
            for map in ["annotations", "labels"] {
                let strings = metadata.get(map).map(|node| self.strings(node, Place { key: map, ..place }));
                if let (Some(filled), Some(strings)) = (filled.as_object_mut(), strings.filter(|it| !it.is_null())) {
                    filled.insert(map.to_owned(), strings);
                }
            }
            object.insert("metadata".to_owned(), filled);
        }
        json
    }

    /// Fills in text from outside the manifest, such as a kustomization's namespace.
    pub fn text(&mut self, text: &str, span: Span) -> String {
        self.substitute(text, span, true).unwrap_or_else(|| text.to_owned())
    }

    fn value(&mut self, node: &Node, place: Place, except: &[&str]) -> Json {
        match &node.value {
            Value::Plain(text) | Value::Quoted(text) => match self.substitute(text, node.span, place.matters) {
                Some(filled) => self.shape(filled, place),
                None if matches!(node.value, Value::Plain(_)) => typed(text),
                None => Json::from(&**text),
            },
            Value::List(items) => items.iter().map(|item| self.value(item, place, &[])).collect(),
            Value::Map(entries) => {
                let in_port_range = node.entry("portRange").is_some();
                (entries.iter().filter(|entry| !except.contains(&&*entry.key)))
                    .map(|Entry { key, node, .. }| {
                        let matters = place.matters && !UNREAD.contains(&&**key);
                        (&**key, self.value(node, Place { key, matters, in_port_range }, &[]))
                    })
                    // The API server takes a null field for an absent one.
                    .filter(|(_, value)| !value.is_null())
                    .collect()
            }
        }
    }

    /// Annotations or labels. Any scalar becomes its spelling, so that the other rules still run.
    fn strings(&mut self, node: &Node, place: Place) -> Json {
        if node.entries().is_empty() {
            return self.value(node, place, &[]);
        }
        let is_annotations = place.key == "annotations";
        let pairs = node.entries().iter().map(|Entry { key, key_span, node }| {
            let matters = is_annotations && key.starts_with(PREFIX) && ![STATUS, GENERATED_AGENT].contains(&&**key);
            let value = self.value(node, Place { key, matters, ..place }, &[]);
            let key = self.substitute(key, *key_span, matters).unwrap_or_else(|| key.to_string());
            let is_stand_in = value.is_number() && self.unknowns.holds_variable(&value.to_string());
            if is_annotations && !(value.is_string() || value.is_null() || is_stand_in) {
                self.faults.push((key.clone(), not_a_string(node, &value)));
            }
            let value = match value {
                Json::Bool(_) | Json::Number(_) => value.to_string().into(),
                Json::Array(_) | Json::Object(_) => Json::Null,
                Json::Null | Json::String(_) => value,
            };
            (key, value)
        });
        pairs.collect()
    }

    /// `None` if there is nothing to fill in.
    fn substitute(&mut self, text: &str, span: Span, matters: bool) -> Option<String> {
        let variables = self.variables.filter(|_| text.contains('$') || text.contains("{{"))?;
        let mut filled = String::new();
        for piece in variables.expand(text) {
            let (reason, subject) = match piece {
                Piece::Known(known) => {
                    filled.push_str(&known);
                    continue;
                }
                Piece::Defaulted(variable) => (Reason::DefaultedVariable, variable),
                Piece::Unknown { expression, variable } => {
                    filled.push_str(&self.unknowns.variable(expression));
                    (if expression.starts_with('$') { Reason::UnknownVariable } else { Reason::Template }, variable)
                }
            };
            if matters {
                self.unsupplied.push((reason, subject.to_owned(), span));
            }
        }
        Some(filled)
    }

    fn shape(&mut self, filled: String, place: Place) -> Json {
        if !self.unknowns.holds_variable(&filled) {
            // kustomize drops the quotes before Flux fills a value in, so only quotes in the value itself count.
            let unquoted = ['"', '\''].iter().find_map(|&mark| filled.strip_prefix(mark)?.strip_suffix(mark));
            return unquoted.map_or_else(|| typed(&filled), Json::from);
        }
        let unknowns = &mut *self.unknowns;
        match (place.key.rsplit(['/', '.']).next().unwrap_or_default(), filled.rsplit_once(':')) {
            ("port" | "targetPort" | "preferredPort" | "public-port", _) => {
                unknowns.port(&filled).map_or_else(|| filled.into(), Json::from)
            }
            ("host" | "hostname" | "hostnames" | "extraHostnames" | "cnameTarget", _) => {
                unknowns.hostname(&filled).into()
            }
            ("origin", _) => unknowns.origin(&filled, !place.in_port_range).into(),
            ("gateway-service", Some((service, port))) => unknowns.with_port(service, port).into(),
            _ => filled.into(),
        }
    }
}

fn not_a_string(node: &Node, value: &Json) -> Fault {
    let what = match value {
        Json::Bool(_) => "a boolean",
        Json::Number(_) => "a number",
        Json::Array(_) => "a list",
        _ => "a mapping",
    };
    let (subject, help) = match node.text() {
        Some(text) if text.contains("${") => (
            format!("{text}, once it is filled in,"),
            "kustomize drops the quotes around a variable before Flux fills it in; put quotes in its value".to_owned(),
        ),
        Some(text) => (format!("an unquoted {text}"), format!("write {}", quote(text))),
        None => ("the value".to_owned(), "write it as one string, in quotes".to_owned()),
    };
    Fault::new(
        Code::AnnotationNotAString,
        format!("{subject} is {what}, but an annotation's value must be a string"),
        help,
    )
}
