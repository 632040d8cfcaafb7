//! The names under which a port can stand in a table. Statuses hold them, so they never change.

use crate::{
    api::ObjectRef,
    model::{RouteKey, naming::shorten},
    source::Carries,
};

/// The key that a source asks for, and for a port the one that it gets when that name is taken.
pub(super) fn keys_of(source: &ObjectRef, key: &RouteKey, carries: &Carries) -> impl Iterator<Item = RouteKey> + use<> {
    let qualified = if let RouteKey::Port(transport, name) = key {
        let name = shorten(&format!("{}/{}/{name}", source.namespace, source.name), carries.longest_name_bytes);
        Some(RouteKey::Port(*transport, name.into()))
    } else {
        None
    };
    std::iter::once(key.clone()).chain(qualified)
}
