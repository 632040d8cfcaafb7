//! A manifest as the API server would receive it: JSON, with each variable filled in or stood in for.

use serde_json::Value as Json;

use super::read::node::{MapEntry, Node, Value, typed};
use super::read::{Manifest, Span};
use super::template::replace_expressions;
use super::unchecked::Reason;
use super::unknown::Unknowns;
use super::variables::{Piece, Unset, Variables, reread};
use crate::api::keeps_null;
use crate::api::names::{INTERNAL_BALANCER, PREFIX, SOURCE_RANGES, WRITTEN};
use crate::finding::{Code, Fault, quote};

/// No rule reads the values under these keys, so a variable there leaves nothing unchecked.
const UNREAD: [&str; 9] =
    ["backendRefs", "filters", "http", "infrastructure", "labels", "matches", "selector", "status", "tls"];

const SOPS_VALUE: &str = "ENC[AES256_GCM,";

pub struct Filler<'a> {
    /// `None` when the input is final.
    variables: Option<&'a Variables>,
    /// What fills in a `{{ ... }}` before the API server sees it, if anything does.
    release: Option<String>,
    unknowns: &'a mut Unknowns,
    /// The variables without a value, in fields that matter.
    pub unsupplied: Vec<(Reason, String, Span)>,
    /// The annotations that are not strings, by key.
    pub faults: Vec<(String, Fault)>,
    /// The values on which Flux's build would fail, in fields that matter.
    pub failures: Vec<(Fault, Span)>,
}

#[derive(Clone, Copy)]
struct FilledField<'a> {
    key: &'a str,
    matters: bool,
    /// The origin of a UDP range is only a host.
    in_port_range: bool,
    /// It is in the list under `key`.
    is_item: bool,
}

impl<'a> Filler<'a> {
    pub fn new(manifest: &'a Manifest, unknowns: &'a mut Unknowns) -> Self {
        let variables = manifest.variables().map(|variables| &**variables);
        // Where it is unknown what fills in variables, that may be a template engine too.
        let has_templates = manifest.context.is_template || variables.is_some_and(|it| it.others == Unset::Unknown);
        let owner = manifest.context.inferred_from.as_deref().unwrap_or_default();
        let release = has_templates.then(|| format!("{} {owner}", manifest.root.span.source.name));
        Self { variables, release, unknowns, unsupplied: Vec::new(), faults: Vec::new(), failures: Vec::new() }
    }

    pub fn object(&mut self, root: &Node) -> Json {
        let place = FilledField { key: "", matters: true, in_port_range: false, is_item: false };
        let mut json = self.value(root, place, &["metadata"]);
        if let (Some(object), Some(metadata)) = (json.as_object_mut(), root.get("metadata")) {
            let mut filled = self.value(metadata, place, &["annotations", "labels"]);
            for map in ["annotations", "labels"] {
                let strings = metadata.get(map).map(|node| self.strings(node, FilledField { key: map, ..place }));
                if let (Some(filled), Some(strings)) = (filled.as_object_mut(), strings.filter(|it| !it.is_null())) {
                    filled.insert(map.to_owned(), strings);
                }
            }
            object.insert("metadata".to_owned(), filled);
        }
        json
    }

    fn value(&mut self, node: &Node, place: FilledField, except: &[&str]) -> Json {
        match &node.value {
            Value::Plain(text) | Value::Quoted(text) => match self.substitute(text, &node.span, place.matters) {
                Some(filled) => self.shape(node, filled, place),
                None if matches!(node.value, Value::Plain(_)) => typed(text),
                None => Json::from(&**text),
            },
            Value::List(items) => {
                items.iter().map(|item| self.value(item, FilledField { is_item: true, ..place }, &[])).collect()
            }
            Value::Map(entries) => {
                let in_port_range = ["portRange", "portEnd"].iter().any(|key| node.entry(key).is_some());
                (entries.iter().filter(|entry| !except.contains(&&*entry.key)))
                    .map(|MapEntry { key, node, .. }| {
                        let matters = place.matters && !UNREAD.contains(&&**key);
                        (&**key, self.value(node, FilledField { key, matters, in_port_range, is_item: false }, &[]))
                    })
                    // The API server takes a null field for an absent one.
                    .filter(|(key, value)| !value.is_null() || keeps_null(place.key, key))
                    .collect()
            }
        }
    }

    /// Annotations or labels. Any scalar becomes its spelling, so that the other rules still run.
    fn strings(&mut self, node: &Node, place: FilledField) -> Json {
        if node.entries().is_empty() {
            return self.value(node, place, &[]);
        }
        let is_annotations = place.key == "annotations";
        let pairs = node.entries().iter().map(|MapEntry { key, key_span, node }| {
            let is_input = key.starts_with(PREFIX) && !WRITTEN.contains(&&**key);
            let matters = is_annotations && (is_input || [SOURCE_RANGES, INTERNAL_BALANCER].contains(&&**key));
            let value = self.value(node, FilledField { key, matters, ..place }, &[]);
            let key = self.substitute(key, key_span, matters).unwrap_or_else(|| key.to_string());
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
    fn substitute(&mut self, text: &str, span: &Span, matters: bool) -> Option<String> {
        let noted = (self.unsupplied.len(), self.failures.len());
        let mut filled = text.to_owned();
        if let Some(variables) = self.variables.filter(|_| text.contains('$')) {
            filled = variables.expand(text).into_iter().map(|piece| self.piece(piece, span)).collect();
        }
        let file = || span.source.name.to_string();
        if text.starts_with(SOPS_VALUE) {
            self.unsupplied.push((Reason::Encrypted, file(), span.clone()));
            filled = self.unknowns.expression("<encrypted>", text);
        } else if let Some(release) = &self.release {
            let stand_in = |expression: &str, _: &str| {
                self.unsupplied.push((Reason::Template, file(), span.clone()));
                Some(self.unknowns.expression(expression, release))
            };
            filled = replace_expressions(&filled, stand_in).unwrap_or(filled);
        }
        if !matters {
            self.unsupplied.truncate(noted.0);
            self.failures.truncate(noted.1);
        }
        Some(filled).filter(|filled| filled != text)
    }

    fn piece(&mut self, piece: Piece, span: &Span) -> String {
        let (expression, variable) = match piece {
            Piece::Known(known) => return known,
            Piece::Defaulted { variable, default, .. } => {
                self.unsupplied.push((Reason::DefaultedVariable, variable.to_owned(), span.clone()));
                return default.into_iter().map(|piece| self.piece(piece, span)).collect();
            }
            Piece::Unknown { expression, variable } => (expression, variable),
            Piece::Malformed { expression } => {
                let message = format!("Flux cannot parse {}, and its build fails", quote(expression));
                let help = "write ${NAME}, or ${NAME:=default} for a default";
                self.failures.push((Fault::new(Code::NotSubstituted, message, help), span.clone()));
                (expression, expression)
            }
        };
        self.unsupplied.push((Reason::UnknownVariable, variable.to_owned(), span.clone()));
        self.unknowns.variable(expression)
    }

    fn shape(&mut self, written: &Node, mut filled: String, place: FilledField) -> Json {
        if !self.unknowns.holds_variable(&filled) {
            if let Some(value) = reread(written, &filled) {
                return value.to_json();
            }
            let text = written.text().unwrap_or_default();
            if place.matters {
                let message = format!("{} is not valid YAML once it is filled in, and Flux's build fails", quote(text));
                let help =
                    "kustomize drops the quotes around a variable before Flux fills it in; put quotes in its value";
                self.failures.push((Fault::new(Code::NotSubstituted, message, help), written.span.clone()));
            }
            filled = self.unknowns.variable(text);
        }
        let unknowns = &mut *self.unknowns;
        match (place.key.rsplit(['/', '.']).next().unwrap_or_default(), filled.rsplit_once(':')) {
            ("port" | "targetPort" | "preferredPort" | "public-port" | "nodePort" | "healthCheckNodePort", _) => {
                unknowns.port(&filled).map_or_else(|| filled.into(), Json::from)
            }
            ("host" | "hostname" | "hostnames" | "extraHostnames" | "cnameTarget" | "subdomainHost", _) => {
                unknowns.hostname(&filled).into()
            }
            // No finding quotes one of these, since it may hold a password, so none could be traced to its variable.
            ("url" | "tokenUrl", _) => {
                let written = unknowns.restore(&filled);
                // Plain HTTP is warned of only outside the cluster, and only where it is written out.
                let zone = if written.starts_with("http://") && !written.contains(".svc") { "" } else { ".any.svc" };
                format!("http://{}{zone}", unknowns.variable(&written)).into()
            }
            ("loadBalancerSourceRanges", _) if !place.is_item => Json::from([unknowns.ranges(&filled)]),
            ("loadBalancerSourceRanges" | "load-balancer-source-ranges", _) => unknowns.ranges(&filled).into(),
            // Whichever is meant, the Service must not pass for private, nor drop out of the plan.
            ("allocateLoadBalancerNodePorts" | "publicVip", _) => true.into(),
            ("openstack-internal-load-balancer", _) => "false".into(),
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
