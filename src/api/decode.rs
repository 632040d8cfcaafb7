//! JSON to a typed view, or to the field that is at fault.

use serde::{Deserialize, de::DeserializeOwned};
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
        drop_nulls(&mut value);
        serde_path_to_error::deserialize(value)
            .map_err(|error| DecodeError { field: error.path().to_string(), message: error.into_inner().to_string() })
    })
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(map) => {
            map.retain(|key, value| !value.is_null() || key.starts_with(PREFIX));
            map.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// For `skip_serializing_if`.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
