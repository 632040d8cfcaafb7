//! The part of a back end's resource that only the back end reads.

use std::{any::Any, fmt::Debug, sync::Arc};

use serde::{Deserialize, de::DeserializeOwned};

use crate::api::{DecodeError, StatusOnly, decode};

pub trait Body: Any + Debug + Send + Sync {
    /// Whether `other`, a body of the same kind, asks for the same.
    fn same_inputs(&self, other: &dyn Any) -> bool;
}

/// A back end is only ever handed its own resources, so it never sees the default.
pub(super) fn typed<T: Body + Default>(body: &Arc<dyn Body>) -> Arc<T> {
    let any: Arc<dyn Any + Send + Sync> = body.clone();
    any.downcast().unwrap_or_default()
}

/// What the core does not read of a resource.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Parts<S: Default, T: Default> {
    pub spec: S,
    pub status: T,
}

impl<S: Default + DeserializeOwned, T: Default + DeserializeOwned> Parts<S, T> {
    pub fn decode(json: &str, with_spec: bool) -> Result<Self, DecodeError> {
        if with_spec {
            decode(json)
        } else {
            Ok(Parts { spec: S::default(), status: decode::<StatusOnly<T>>(json)?.status })
        }
    }
}

impl<S, T> Body for Parts<S, T>
where
    S: Default + Debug + PartialEq + Send + Sync + 'static,
    T: Default + Debug + Send + Sync + 'static,
{
    fn same_inputs(&self, other: &dyn Any) -> bool {
        other.downcast_ref::<Self>().is_some_and(|other| self.spec == other.spec)
    }
}
