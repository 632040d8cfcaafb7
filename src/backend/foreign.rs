//! Another operator's object, as every importer reads it.

use std::fmt;

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::api::{drop_nulls, names};

#[derive(Clone, Copy)]
pub struct Theirs<'a> {
    pub kind: &'a str,
    pub namespace: Option<&'a str>,
    pub name: &'a str,
    pub whole: &'a Value,
}

impl<'a> Theirs<'a> {
    pub fn of(whole: &'a Value) -> Theirs<'a> {
        Theirs {
            kind: whole["kind"].as_str().unwrap_or_default(),
            namespace: whole["metadata"]["namespace"].as_str(),
            name: whole["metadata"]["name"].as_str().unwrap_or_default(),
            whole,
        }
    }

    /// With the fields that `T` does not have.
    pub fn spec<T: DeserializeOwned>(&self) -> Result<(T, Vec<String>), String> {
        let spec = &self.whole["spec"];
        if spec.is_null() { Err("it has no spec".into()) } else { read_part(spec, "spec.") }
    }

    /// [`spec`](Self::spec), with a note for each field that is left behind.
    pub fn read<T: DeserializeOwned>(&self, notes: &mut Vec<String>) -> Result<T, String> {
        let (spec, unread) = self.spec()?;
        notes.extend(unread.iter().map(|field| left_behind(field)));
        Ok(spec)
    }

    /// One with no namespace goes where kubectl puts it, which is `default` unless it is told otherwise.
    pub fn is_beside(&self, other: &Theirs) -> bool {
        self.namespace.unwrap_or("default") == other.namespace.unwrap_or("default")
    }

    pub fn manifest(&self, kind: &str, spec: &impl Serialize) -> Value {
        manifest(kind, self.namespace, self.name, spec)
    }
}

impl fmt::Display for Theirs<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter([Some(self.kind), self.namespace, Some(self.name)].into_iter().flatten()).join("/"))
    }
}

/// With the fields that `T` does not have. `lead` goes before the name of each field, also in an error.
pub fn read_part<T: DeserializeOwned>(part: &Value, lead: &str) -> Result<(T, Vec<String>), String> {
    let (mut part, mut unread) = (part.clone(), Vec::new());
    drop_nulls(&mut part, "");
    let mut skip = |path: serde_ignored::Path| unread.push(format!("{lead}{path}").replace(".?", ""));
    let read = serde_path_to_error::deserialize(serde_ignored::Deserializer::new(part, &mut skip));
    let read = read.map_err(|error| match error.path().iter().next() {
        None if !lead.is_empty() => format!("{}: {error}", lead.trim_end_matches('.')),
        _ => format!("{lead}{error}"),
    })?;
    Ok((read, unread))
}

pub fn manifest(kind: &str, namespace: Option<&str>, name: &str, spec: &impl Serialize) -> Value {
    let mut metadata = json!({"name": name});
    namespace.inspect(|namespace| metadata["namespace"] = json!(namespace));
    json!({"apiVersion": format!("{}/{}", names::GROUP, names::VERSION), "kind": kind, "metadata": metadata, "spec": spec})
}

pub fn left_behind(field: &str) -> String {
    format!("{field} is not carried over")
}
