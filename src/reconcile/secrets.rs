//! Reads the user's Secrets, and reads and writes ours.

use k8s_openapi::api::core::v1::Secret;

use super::{Place, Stop, Store, StoreError, metadata::is_ours};
use crate::{
    api::{NamespacedName, conditions},
    render::{Files, Need, Owner},
};

/// Without the spaces and line ends around each. An error never shows a value.
pub async fn read(store: &Store, namespace: &str, needs: &[Need<'_>]) -> Result<Files, Stop> {
    let mut values = Files::default();
    for Need { file, secret, key } in needs {
        let id = NamespacedName::new(namespace, *secret);
        let blocked = |message| Stop::Blocked(conditions::INVALID_CONFIG, message);
        let found = store.get::<Secret>(&Place::of::<Secret>(&id)).await?;
        let files = Files::of(
            &found.ok_or_else(|| blocked(format!("Secret {id} does not exist; create it, with the key {key}")))?,
        );
        match files.get(key).trim_start_matches('\u{FEFF}').trim() {
            "" => return Err(blocked(format!("Secret {id} has no text under the key {key}; add it"))),
            text => values.set(file, text),
        }
    }
    Ok(values)
}

/// One of ours, which may not exist yet. A stranger's of that name is neither read nor overwritten.
pub async fn own(store: &Store, owner: &Owner<'_>, name: &str) -> Result<Option<Secret>, Stop> {
    let id = NamespacedName::new(owner.meta.id.namespace.clone(), name);
    match store.get::<Secret>(&Place::of::<Secret>(&id)).await? {
        Some(live) if !is_ours(&live.metadata, &owner.metadata(name)) => {
            Err(in_the_way(StoreError::Foreign { kind: "Secret".into(), id }))
        }
        live => Ok(live),
    }
}

pub fn replace_data(live: &mut Secret, desired: &mut Secret) {
    live.data = desired.data.take();
}

pub fn in_the_way(error: StoreError) -> Stop {
    match error {
        StoreError::Foreign { .. } => {
            Stop::Blocked(conditions::FOREIGN_OBJECT, format!("{error}; remove or rename one of the two"))
        }
        other => other.into(),
    }
}
