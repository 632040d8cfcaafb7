//! As much of the cluster as one user may list, which for a team is its own namespace.

use std::collections::BTreeSet;

use kube::Client;

use super::{
    follow::{Change, refusal},
    mirror::{collection, store},
};
use crate::{
    api::Kind,
    plan::{Backends, Snapshot},
};

#[derive(Default)]
pub struct View {
    pub snapshot: Snapshot,
    /// The kinds that were listed in every namespace.
    whole: BTreeSet<Kind>,
}

impl View {
    pub fn has_all(&self, kind: Kind) -> bool {
        self.whole.contains(&kind)
    }
}

pub async fn read_visible(client: &Client, backends: &Backends, namespace: &str) -> anyhow::Result<View> {
    let mut view = View::default();
    for kind in backends.every_kind() {
        for scope in [None].into_iter().chain(kind.is_namespaced().then_some(Some(namespace))) {
            let keep = |change: Change| {
                if let Change::Present(id, json) = change {
                    store(&mut view.snapshot, backends, id.of_kind(kind), json);
                }
            };
            match collection(backends, kind, scope).read_once(client, keep).await {
                Err(error) if refusal(&error).is_some() => continue,
                listed => listed?,
            }
            view.whole.extend(scope.is_none().then_some(kind));
            break;
        }
    }
    Ok(view)
}
