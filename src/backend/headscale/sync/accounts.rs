//! Makes and removes users and keys, for a tunnel's node and for HeadscaleUsers alike.

use secrecy::ExposeSecret;

use super::{
    keys::{Keyring, Wish},
    look::Look,
};
use crate::{
    backend::headscale::{
        api::display_name,
        client::{Directory, Id, Key, User},
        rules::Grant,
    },
    reconcile::Stop,
};

const USER_TAKEN: &str = "UserTaken";

/// A user as a namespace asks for it.
#[derive(Clone, Copy)]
pub struct Account<'a> {
    pub name: &'a str,
    pub namespace: &'a str,
}

impl Account<'_> {
    fn is_maker_of(self, user: &User) -> bool {
        user.display_name == display_name(self.name, self.namespace)
    }

    /// Users who log in with OIDC can share a name. Then only one of our own making is told from the rest.
    fn find(self, has: &Directory) -> Result<Option<&User>, Stop> {
        let named: Vec<&User> = has.users.iter().filter(|user| user.name == self.name).collect();
        match (named.iter().find(|user| self.is_maker_of(user)), &named[..]) {
            (Some(&user), _) | (None, &[user]) => Ok(Some(user)),
            (None, []) => Ok(None),
            (None, _) => {
                Err(Stop::Blocked(USER_TAKEN, format!("the server has several users named {}; rename one", self.name)))
            }
        }
    }

    pub fn id(self, has: &Directory) -> Option<Id> {
        self.find(has).ok()?.map(|user| user.id)
    }

    /// Nothing for one that is yet to be made.
    pub fn claim(self, has: &Directory, grant: Grant) -> Result<Option<Id>, Stop> {
        match self.find(has)? {
            None => Ok(None),
            Some(user) if grant == Grant::ByName || self.is_maker_of(user) => Ok(Some(user.id)),
            Some(_) => {
                let help = "pick another name, or have the tunnel's spec.policy list this one in full";
                let Account { name, namespace } = self;
                Err(Stop::Blocked(
                    USER_TAKEN,
                    format!("user {name} exists, and namespace {namespace} did not make it; {help}"),
                ))
            }
        }
    }

    pub async fn ensure(self, look: &mut Look, grant: Grant) -> Result<Id, Stop> {
        if let Some(id) = self.claim(&look.has, grant)? {
            return Ok(id);
        }
        let user = look.server.create_user(self.name, &display_name(self.name, self.namespace)).await?;
        tracing::info!(user = self.name, "created a Headscale user");
        look.has.users.push(user.clone());
        Ok(user.id)
    }

    /// Gives the reason if the user stays. `is_wanted` says that another resource names it.
    pub async fn remove(self, look: &mut Look, is_wanted: bool) -> Result<Option<String>, Stop> {
        let Some(user) = self.find(&look.has).ok().flatten() else { return Ok(None) };
        let (id, has) = (user.id, &look.has);
        let why = match has.nodes.iter().filter(|node| node.is_of(id)).count() {
            _ if !self.is_maker_of(user) => "it was not made from this namespace".into(),
            _ if is_wanted => "another resource names it".into(),
            1 => "it has a node".into(),
            count @ 2.. => format!("it has {count} nodes"),
            // They would go with it.
            0 if has.keys.iter().any(|key| key.is_of(id) && key.is_live(look.now)) => "it has other keys".into(),
            0 => {
                look.server.delete_user(id).await?;
                tracing::info!(user = self.name, "deleted a Headscale user");
                look.has.users.retain(|user| user.id != id);
                return Ok(None);
            }
        };
        tracing::info!(user = self.name, why, "a Headscale user stays");
        Ok(Some(format!("user {} stays on the server, because {why}", self.name)))
    }
}

/// The server shows a key only once, so one that `store` does not take is deleted at once.
pub async fn issue_key(
    look: &Look,
    (ring, user): (Keyring<'_>, Id),
    wish: &Wish<'_>,
    store: impl AsyncFnOnce(&str) -> Result<(), Stop>,
) -> Result<Key, Stop> {
    let key = look.server.create_key(&ring.request(user, wish, look.now)).await?;
    if let Err(stop) = store(key.key.expose_secret()).await {
        // The next look finds it by its mark, if this fails too.
        let _ = look.server.delete_key(key.id).await;
        return Err(stop);
    }
    Ok(key)
}

/// All that are ours and live, but the stored one if it is to be kept.
pub async fn expire_keys(look: &mut Look, ring: Keyring<'_>, keeps_stored: bool) -> Result<(), Stop> {
    let is_spare =
        |key: &Key| ring.owns(key) && key.is_live(look.now) && !(keeps_stored && key.is_shown_for(ring.stored));
    for key in look.has.keys.iter().filter(|key| is_spare(key)) {
        look.server.expire_key(key.id).await?;
        look.expired.push(key.id);
    }
    look.has.keys.retain(|key| !is_spare(key));
    Ok(())
}
