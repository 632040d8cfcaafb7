//! What the API server checks against our CRDs before it calls any webhook.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    JSONSchemaProps as Schema, JSONSchemaPropsOrArray, JSONSchemaPropsOrBool,
};
use serde_json::{Map, Value};

use super::unknown::Unknowns;
use crate::api::{Kind, TunnelKind};
use crate::finding::{Code, Fault, list, nearest, quote};
use crate::plan::{Backends, Rules};

/// Those of our kinds. A back end's are derived when one of them is first needed.
pub struct Schemas {
    backends: &'static Backends,
    derived: BTreeMap<TunnelKind, OnceCell<BTreeMap<String, Schema>>>,
}

impl Schemas {
    pub fn new(backends: &'static Backends) -> Self {
        Self { backends, derived: backends.all().map(|rules| (rules.carries().kind, OnceCell::new())).collect() }
    }

    /// The faults by field. Removes each optional value that is at fault or unknown, so that the rest can be judged.
    pub fn check(&self, kind: Kind, object: &mut Value, unknowns: &Unknowns) -> Vec<(String, Fault)> {
        let mut checker = Checker { unknowns, faults: Vec::new() };
        if let Some(derived) = kind.backend().and_then(|backend| self.derived.get(&backend))
            && let Some(schema) = derived.get_or_init(|| derive(self.backends.of(kind.backend()))).get(kind.as_str())
        {
            checker.keeps(object, schema, "");
        }
        checker.faults
    }
}

/// By the kind's name.
fn derive(rules: &dyn Rules) -> BTreeMap<String, Schema> {
    let schemas = rules.crds().into_iter().filter_map(|crd| {
        let mut root = crd.spec.versions.into_iter().next()?.schema?.open_api_v3_schema?;
        for unchecked in ["apiVersion", "kind", "metadata", "status"] {
            root.properties.get_or_insert_default().insert(unchecked.to_owned(), Schema::default());
        }
        Some((crd.spec.names.kind, root))
    });
    schemas.collect()
}

struct Checker<'a> {
    unknowns: &'a Unknowns,
    faults: Vec<(String, Fault)>,
}

impl Checker<'_> {
    fn keeps(&mut self, value: &mut Value, schema: &Schema, field: &str) -> bool {
        if let Some(fault) = fault(value, schema) {
            if !self.unknowns.holds_variable(&value.to_string()) || value.is_array() || value.is_object() {
                self.faults.push((field.to_owned(), fault));
            }
            return false;
        }
        match (value, &schema.items) {
            (Value::Object(fields), _) => self.fields(fields, schema, field),
            (Value::Array(items), Some(JSONSchemaPropsOrArray::Schema(schema))) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.keeps(item, schema, &format!("{field}[{index}]"));
                }
            }
            _ => {}
        }
        true
    }

    fn fields(&mut self, fields: &mut Map<String, Value>, schema: &Schema, parent: &str) {
        let is_required = |key: &String| schema.required.as_ref().is_some_and(|required| required.contains(key));
        fields.retain(|key, value| {
            let field = if parent.is_empty() { key.clone() } else { format!("{parent}.{key}") };
            match (&schema.properties, &schema.additional_properties) {
                (_, Some(JSONSchemaPropsOrBool::Schema(values))) => {
                    self.keeps(value, values, &format!("{parent}[{key}]"))
                }
                (None, _) => true,
                (Some(known), _) => match known.get(key) {
                    Some(schema) => self.keeps(value, schema, &field) || is_required(key),
                    None => {
                        let help = match nearest(key, known.keys()) {
                            Some(near) => format!("did you mean {near}?"),
                            None => format!("remove it, or use one of {}", list(known.keys())),
                        };
                        let message = format!("there is no field {} here", quote(key));
                        self.faults.push((field, Fault::new(Code::UnknownField, message, help)));
                        false
                    }
                },
            }
        });
    }
}

fn fault(value: &Value, schema: &Schema) -> Option<Fault> {
    let either = schema.x_kubernetes_int_or_string.filter(|either| *either).map(|_| "either");
    let expected = match (schema.type_.as_deref().or(either)?, value) {
        (_, Value::Null) => return None,
        ("either", _) if !value.is_string() && !value.is_i64() => Some("a whole number, or text in quotes"),
        ("string", _) if !value.is_string() => Some("text, in quotes"),
        ("integer", _) if !value.is_i64() => Some("a whole number, without quotes"),
        ("boolean", _) if !value.is_boolean() => Some("true or false, without quotes"),
        ("array", _) if !value.is_array() => Some("a list"),
        ("object", _) if !value.is_object() => Some("a mapping"),
        _ => None,
    };
    if let Some(expected) = expected {
        return Some(Fault::new(Code::UnreadableObject, "the value has the wrong type", format!("write {expected}")));
    }
    let (number, length) = (value.as_f64(), value.as_str().map(|text| text.chars().count() as i64));
    let help = if let Some(choices) = schema.enum_.as_ref().filter(|all| all.iter().all(|choice| choice.0 != *value)) {
        format!("use one of {}", list(choices.iter().map(|choice| &choice.0)))
    } else if let Some((_, least)) = number.zip(schema.minimum).filter(|(number, least)| number < least) {
        format!("write {least} or more")
    } else if let Some((_, most)) = number.zip(schema.maximum).filter(|(number, most)| number > most) {
        format!("write {most} or less")
    } else if let Some((_, least)) = length.zip(schema.min_length).filter(|(length, least)| length < least) {
        format!("give it a length of {least} or more")
    } else {
        let (_, most) = length.zip(schema.max_length).filter(|(length, most)| length > most)?;
        format!("give it a length of {most} or less")
    };
    let shown = value.as_str().map_or_else(|| value.to_string(), quote);
    Some(Fault::new(Code::InvalidValue, format!("{shown} is not allowed here"), help))
}
