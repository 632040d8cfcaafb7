//! A Secret of ours in which others keep entries too.

use k8s_openapi::{ByteString, api::core::v1::Secret};

use crate::{
    reconcile::{Place, Stop, Store, metadata::id_of, secrets},
    render::{Files, Owner},
};

/// As it was last read or written.
pub struct OwnSecret<'a> {
    store: &'a Store,
    blank: Secret,
    live: Option<Secret>,
    pub files: Files,
}

impl<'a> OwnSecret<'a> {
    /// One that is retained has no owner, since a foreground deletion takes an owned one before we hear of it.
    pub async fn read(
        store: &'a Store,
        owner: &Owner<'_>,
        name: &str,
        is_retained: bool,
    ) -> Result<OwnSecret<'a>, Stop> {
        let (live, mut metadata) = (secrets::own(store, owner, name).await?, owner.metadata(name));
        metadata.owner_references.take_if(|_| is_retained);
        let files = live.as_ref().map(Files::of).unwrap_or_default();
        Ok(OwnSecret { store, blank: Secret { metadata, ..Secret::default() }, live, files })
    }

    /// Makes it exist with these entries, and leaves the others alone.
    pub async fn set(&mut self, entries: &[(&str, &str)]) -> Result<(), Stop> {
        let mut wanted = self.live.clone().unwrap_or_else(|| self.blank.clone());
        for (name, text) in entries {
            wanted.data.get_or_insert_default().insert((*name).into(), ByteString((*text).into()));
        }
        wanted.metadata.owner_references.clone_from(&self.blank.metadata.owner_references);
        wanted.metadata.labels.get_or_insert_default().extend(self.blank.metadata.labels.clone().unwrap_or_default());
        let written = match &self.live {
            Some(live) if *live == wanted => return Ok(()),
            Some(_) => self.store.replace(&self.place(), &wanted).await?,
            None => self.store.create(&self.place(), &wanted).await?,
        };
        (self.files, self.live) = (Files::of(&written), Some(written));
        Ok(())
    }

    /// Writes only if it exists, and changes.
    pub async fn edit(self, change: impl FnOnce(&mut Secret)) -> Result<(), Stop> {
        let Some(mut changed) = self.live.clone() else { return Ok(()) };
        change(&mut changed);
        if self.live.as_ref() != Some(&changed) {
            self.store.replace::<Secret>(&self.place(), &changed).await?;
        }
        Ok(())
    }

    /// It outlives its owner, and a new one of that name takes it over by its labels.
    pub async fn disown(self) -> Result<(), Stop> {
        self.edit(|secret| secret.metadata.owner_references = None).await
    }

    pub async fn delete(self) -> Result<(), Stop> {
        let Some(uid) = self.live.as_ref().and_then(|live| live.metadata.uid.as_deref()) else { return Ok(()) };
        Ok(self.store.delete(&self.place(), uid).await?)
    }

    fn place(&self) -> Place {
        Place::of::<Secret>(&id_of(&self.blank.metadata))
    }
}
