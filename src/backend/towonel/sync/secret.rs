//! The Secret `<tunnel>-token`, which is the proof that an invite is ours.

use k8s_openapi::{ByteString, api::core::v1::Secret};

use crate::{
    api::{NamespacedName, TunnelId, conditions, names},
    backend::towonel::{
        api::{AGENT, INVITE_ID, TUNNEL},
        hub::Token,
        render::{TOKEN_KEY, token_secret_name},
    },
    reconcile::{
        Place, Stop, Store, StoreError,
        metadata::{annotation, controller, label},
    },
};

/// The new invite's token, while the old one is being replaced.
const NEXT_KEY: &str = "next-token";
const NEXT_INVITE_ID: &str = "towonel.io/next-invite-id";
/// The value of `towonel.io/reissue` for which the newest invite was made.
const REISSUED_FOR: &str = "towonel.io/reissued-for";

pub struct TokenSecret {
    pub id: NamespacedName,
    pub token: Option<Token>,
    pub next: Option<Token>,
    pub reissued_for: Option<String>,
    /// It holds something under the token's key that is no token.
    pub is_damaged: bool,
    live: Option<Secret>,
}

pub fn token_secret_id(tunnel: &TunnelId) -> NamespacedName {
    NamespacedName::new(tunnel.namespace.clone(), token_secret_name(&tunnel.name))
}

impl TokenSecret {
    /// Always from the API server: a stale read could cost an invite.
    pub async fn read(store: &Store, tunnel: &TunnelId) -> Result<TokenSecret, Stop> {
        let id = token_secret_id(tunnel);
        let live = store.get::<Secret>(&Place::of::<Secret>(&id)).await?;
        let secret = TokenSecret::holding(id, live);
        let Some(Secret { metadata: meta, .. }) = &secret.live else { return Ok(secret) };
        let was_ours = label(meta, names::PART_OF) == Some(names::OPERATOR) && annotation(meta, INVITE_ID).is_some();
        // An agent's copy holds a token too, but another tunnel's.
        if controller(meta, AGENT).is_some() || secret.invite_ids().next().is_none() && !was_ours {
            let message =
                format!("Secret {} exists and is not this tunnel's token; rename that Secret or the tunnel", secret.id);
            return Err(Stop::Blocked(conditions::SECRET_CLASH, message));
        }
        Ok(secret)
    }

    pub fn holding(id: NamespacedName, live: Option<Secret>) -> TokenSecret {
        let (value, note) =
            (|key| live.as_ref()?.data.as_ref()?.get(key), |key| annotation(&live.as_ref()?.metadata, key));
        let under = |key, noted_under| Token::parse(&value(key)?.0, note(noted_under));
        let (token, next) = (under(TOKEN_KEY, INVITE_ID), under(NEXT_KEY, NEXT_INVITE_ID));
        let (is_damaged, reissued_for) =
            (token.is_none() && value(TOKEN_KEY).is_some(), note(REISSUED_FOR).map(String::from));
        TokenSecret { id, token, next, reissued_for, is_damaged, live }
    }

    pub fn invite_ids(&self) -> impl Iterator<Item = &str> {
        self.token.iter().chain(&self.next).map(|token| token.invite_id.as_str())
    }

    /// Stores the fields as they are now, if the Secret differs and has not changed since it was read.
    pub async fn write(&mut self, store: &Store) -> Result<(), StoreError> {
        let mut secret = self.live.clone().unwrap_or_default();
        let (meta, data) = (&mut secret.metadata, secret.data.get_or_insert_default());
        (meta.namespace, meta.name) = (Some(self.id.namespace.to_string()), Some(self.id.name.to_string()));
        meta.labels.get_or_insert_default().insert(names::PART_OF.into(), names::OPERATOR.into());
        // The Go operator made the tunnel its owner, so Kubernetes would delete it even under Retain.
        meta.owner_references.iter_mut().for_each(|owners| owners.retain(|owner| owner.kind != TUNNEL.as_str()));
        meta.owner_references.take_if(|owners| owners.is_empty());
        let notes = meta.annotations.get_or_insert_default();
        data.remove(NEXT_KEY);
        notes.retain(|key, _| key != NEXT_INVITE_ID && key != REISSUED_FOR);
        notes.extend(self.reissued_for.clone().map(|value| (REISSUED_FOR.into(), value)));
        for (key, note, token) in [(TOKEN_KEY, INVITE_ID, &self.token), (NEXT_KEY, NEXT_INVITE_ID, &self.next)] {
            if let Some(token) = token {
                data.insert(key.into(), ByteString(token.expose().into()));
                notes.insert(note.into(), token.invite_id.clone());
            }
        }
        let place = Place::of::<Secret>(&self.id);
        self.live = Some(match &self.live {
            Some(live) if *live == secret => secret,
            Some(_) => store.replace(&place, &secret).await?,
            None => store.create(&place, &secret).await?,
        });
        Ok(())
    }

    /// The kind of another controller's object that owns it, such as ExternalSecret. Such a Secret is only read.
    pub fn foreign_owner(&self) -> Option<&str> {
        let owners = self.live.as_ref()?.metadata.owner_references.as_ref()?;
        owners.iter().map(|owner| owner.kind.as_str()).find(|kind| *kind != TUNNEL.as_str())
    }

    /// Labels a Secret that was restored or inherited.
    pub async fn adopt(&mut self, store: &Store) -> Result<(), StoreError> {
        if self.token.is_none() || self.foreign_owner().is_some() {
            return Ok(());
        }
        self.write(store).await
    }

    pub async fn delete(&self, store: &Store) -> Result<(), StoreError> {
        match self.live.as_ref().and_then(|live| live.metadata.uid.as_ref()).filter(|_| self.foreign_owner().is_none())
        {
            Some(uid) => store.delete(&Place::of::<Secret>(&self.id), uid).await,
            None => Ok(()),
        }
    }
}
