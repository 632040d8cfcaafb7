//! The finding for a reference to an object that does not exist.

use crate::{
    api::ObjectRef,
    finding::{Code, Fault, nearest},
    model::Object,
};

/// Suggests the same name in another namespace, or else a near spelling.
pub fn not_found<'a>(code: Code, what: &str, missing: &ObjectRef, known: impl Iterator<Item = &'a Object>) -> Fault {
    let id = missing.id();
    let others: Vec<_> = known.map(Object::meta).filter(|it| !it.deleting && it.id != id).map(|it| &it.id).collect();
    let namesake = others.iter().find(|other| other.name == id.name).map(ToString::to_string);
    let help = match namesake.or_else(|| nearest(&id.to_string(), others.iter().map(ToString::to_string))) {
        Some(near) => format!("did you mean {near}?"),
        None => "create it, or correct the name".into(),
    };
    Fault::new(code, format!("{what} {id} does not exist"), help).missing(missing.clone())
}
