//! JSON to a typed view, or to the field that is at fault.

use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use serde_json::Value;

use super::names::PREFIX;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{field}: {message}")]
pub struct DecodeError {
    /// Like `spec.ports[0].port`.
    pub field: String,
    pub message: String,
}

/// Reads just that part of an object.
#[derive(Deserialize)]
pub struct MetadataOnly<T: Default> {
    #[serde(default)]
    pub metadata: T,
}

#[derive(Deserialize)]
pub struct StatusOnly<T: Default> {
    #[serde(default)]
    pub status: T,
}

/// The first attempt is the fast one. The second drops nulls, as the API server does, and names the field at fault.
pub fn decode<T: DeserializeOwned>(json: &str) -> Result<T, DecodeError> {
    serde_json::from_str(json).or_else(|_| {
        let mut value: Value = serde_json::from_str(json)
            .map_err(|error| DecodeError { field: String::new(), message: error.to_string() })?;
        drop_nulls(&mut value, "");
        serde_path_to_error::deserialize(value)
            .map_err(|error| DecodeError { field: error.path().to_string(), message: error.into_inner().to_string() })
    })
}

pub fn drop_nulls(value: &mut Value, parent: &str) {
    match value {
        Value::Object(map) => {
            map.retain(|key, value| !value.is_null() || key.starts_with(PREFIX) || keeps_null(parent, key));
            map.iter_mut().for_each(|(key, value)| drop_nulls(value, key));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| drop_nulls(item, parent)),
        _ => {}
    }
}

/// An empty variable leaves a null. Dropped from these fields, it would open a whole host or take its guard away.
pub fn keeps_null(parent: &str, key: &str) -> bool {
    parent == "routes" && matches!(key, "path" | "access")
}

/// For those fields. Unlike an absent one, a blank is refused.
pub fn null_as_blank<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_else(|| " ".into()))
}

/// For `skip_serializing_if`.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
