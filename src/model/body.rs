//! The part of a back end's resource that only the back end reads.

use std::{any::Any, fmt::Debug, sync::Arc};

pub trait Body: Any + Debug + Send + Sync {
    /// Whether `other`, a body of the same kind, asks for the same.
    fn same_inputs(&self, other: &dyn Any) -> bool;
}

/// A back end is only ever handed its own resources, so it never sees the default.
pub(super) fn typed<T: Body + Default>(body: &Arc<dyn Body>) -> Arc<T> {
    let any: Arc<dyn Any + Send + Sync> = body.clone();
    any.downcast().unwrap_or_default()
}
