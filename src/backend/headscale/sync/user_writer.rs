//! Writes a HeadscaleUser's finalizer and status, each only over the version that we know.

use std::{collections::BTreeSet, sync::Arc};

use k8s_openapi::jiff::Timestamp;
use serde_json::json;

use super::own_secret::OwnSecret;
use crate::{
    api::{
        ObjectRef,
        conditions::{Conditions, READY},
        names,
    },
    backend::headscale::{
        api::{LABEL_BYTES, USER, UserBody, UserStatus},
        render::TAILSCALE,
        rules::retains_key,
    },
    model::{Companion, naming::shorten},
    reconcile::{ChildKind, Leader, Place, Stop, StoreError, Stored},
    render::Owner,
};

pub struct UserWriter<'a> {
    pub leader: &'a Leader<'a>,
    pub user: &'a Companion,
    pub body: Arc<UserBody>,
    pub status: UserStatus,
    stored: UserStatus,
    version: String,
}

impl<'a> UserWriter<'a> {
    pub fn new(leader: &'a Leader<'a>, user: &'a Companion) -> UserWriter<'a> {
        let (body, version) = (user.body::<UserBody>(), user.meta.resource_version.to_string());
        UserWriter { leader, user, status: body.status.clone(), stored: body.status.clone(), body, version }
    }

    pub fn reference(&self) -> ObjectRef {
        self.user.meta.id.of_kind(USER)
    }

    /// It is ready when the reason is `Ready`.
    pub async fn tell(&mut self, reason: &str, message: impl Into<String>) -> Result<(), Stop> {
        let (generation, now) = (self.user.meta.generation, Timestamp::from_second(Timestamp::now().as_second()));
        let mut conditions = Conditions { list: &mut self.status.conditions, generation, now: now.unwrap_or_default() };
        conditions.set(READY, reason == READY, reason, message);
        self.status.observed_generation = generation;
        self.save().await
    }

    pub async fn save(&mut self) -> Result<(), Stop> {
        if self.status != self.stored {
            let written =
                self.leader.store.replace_status::<Stored>(&self.reference(), &self.version, &self.status).await;
            self.version = unless_gone(written)?;
            self.stored = self.status.clone();
        }
        Ok(())
    }

    pub async fn set_finalizer(&mut self, is_wanted: bool) -> Result<(), Stop> {
        if self.body.has_finalizer() == is_wanted {
            return Ok(());
        }
        let others = self.body.metadata.finalizers.iter().map(String::as_str).filter(|it| *it != names::FINALIZER);
        let finalizers: Vec<_> = others.chain(is_wanted.then_some(names::FINALIZER)).collect();
        let patch = json!({"metadata": {"resourceVersion": self.version, "finalizers": finalizers}});
        let place = Place::of_object(&self.reference(), names::VERSION);
        self.version = unless_gone(self.leader.store.merge(&place, None, patch).await)?;
        Ok(())
    }

    pub async fn secret(&self, name: &str) -> Result<OwnSecret<'a>, Stop> {
        let (meta, workload) = (&self.user.meta, shorten(&self.user.meta.id.name, LABEL_BYTES));
        OwnSecret::read(
            &self.leader.store,
            &Owner { kind: USER, meta, program: &TAILSCALE, workload },
            name,
            retains_key(self.user),
        )
        .await
    }

    /// Those that it owns, and the one that it names, which has no owner while it is retained.
    pub fn secret_names(&self) -> BTreeSet<String> {
        let children = self.leader.children.of(&self.reference()).into_iter();
        let owned = children.filter(|child| child.kind == ChildKind::Secret).map(|child| child.id.name.to_string());
        owned.chain(self.body.spec.key.as_ref().map(|key| key.secret_name(&self.user.meta.id.name))).collect()
    }

    pub async fn warn(&self, reason: &str, message: &str) {
        self.leader.events.warn(&self.reference(), &self.user.meta.uid, reason, message).await;
    }
}

fn unless_gone(written: Result<Stored, StoreError>) -> Result<String, Stop> {
    match written {
        Err(StoreError::NotFound { .. }) => Err(Stop::Stale),
        other => Ok(other?.version()),
    }
}
