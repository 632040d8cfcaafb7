//! Keeps each HeadscaleUser's user and key on the server, and takes them away again.

use k8s_openapi::{apimachinery::pkg::apis::meta::v1::Time, jiff::Timestamp};

use super::{
    accounts::{Account, expire_keys, issue_key},
    context::Pass,
    keys::{Keyring, Standing, Wish},
    look::Look,
    members::{Duty, Member},
    user_writer::UserWriter,
};
use crate::{
    api::{
        DeletionPolicy,
        conditions::{INVALID_CONFIG, READY},
    },
    backend::headscale::{
        api::{AUTH_KEY, JoinKey, UserBody},
        client::Id,
        rules::{Grant, grant, lifetime},
    },
    reconcile::Stop,
};

const WAY_OUT: &str = "to delete it and leave the server as it is, set spec.deletionPolicy to Retain";

#[derive(Default)]
pub struct Tended {
    /// The first that could not be done. Each has the reason in its own status.
    pub setback: Option<Stop>,
    pub next_renewal: Option<Timestamp>,
}

/// One user's trouble holds up no other. Keys are taken away first.
pub async fn tend_all(pass: &Pass<'_>, look: &mut Look) -> Tended {
    let (mut tended, mut members) = (Tended::default(), Vec::from_iter(&pass.inputs.members));
    members.sort_by_key(|member| member.duty != Duty::Release);
    for Member { object, duty } in members {
        let mut writer = UserWriter::new(pass.leader, object);
        let done = match duty {
            Duty::Keep(grant) => keep(&mut writer, look, *grant).await,
            Duty::Release => release(pass, &mut writer, look).await.map(|()| None),
        };
        match done {
            Ok(renewal) => tended.next_renewal = tended.next_renewal.into_iter().chain(renewal).min(),
            Err(stop) => {
                if let Some((reason, why)) = stop.not_ready() {
                    report(&mut writer, *duty, reason, why).await;
                }
                tended.setback.get_or_insert(stop);
            }
        }
    }
    tended
}

/// Whether a key of one of the tunnel's users could still be joined with.
pub fn has_live_keys(pass: &Pass, look: &Look) -> bool {
    pass.inputs.members.iter().any(|Member { object, .. }| {
        let (meta, body) = (&object.meta, object.body::<UserBody>());
        let user = Account { name: body.spec.user(&meta.id.name), namespace: &meta.id.namespace }.id(&look.has);
        look.has.keys.iter().any(|key| key.is_live(look.now) && Keyring { uid: &meta.uid, user, stored: "" }.owns(key))
    })
}

/// For when the server cannot be asked. Why not is for the tunnel's owner to read.
pub async fn tell_of_outage(pass: &Pass<'_>, stop: &Stop) {
    let Some((reason, _)) = stop.not_ready() else { return };
    let describe = format!("kubectl describe headscaletunnel {} -n {}", pass.id.name, pass.id.namespace);
    let why = format!("tunnel {} cannot use its server ({reason}); see `{describe}`", pass.id);
    for Member { object, duty } in &pass.inputs.members {
        report(&mut UserWriter::new(pass.leader, object), *duty, "TunnelNotReady", &why).await;
    }
}

async fn report(writer: &mut UserWriter<'_>, duty: Duty, reason: &str, why: &str) {
    let is_beside_tunnel = writer.user.tunnel.as_ref().is_some_and(|it| it.namespace == writer.user.meta.id.namespace);
    let message = match duty {
        Duty::Keep(_) => why.into(),
        Duty::Release if writer.user.meta.deleting && is_beside_tunnel => {
            format!("its key may still be valid: {why}; {WAY_OUT}")
        }
        Duty::Release if writer.user.meta.deleting => format!("its key may still be valid: {why}"),
        Duty::Release => format!("it has lost its right to a key, but that may still be valid: {why}"),
    };
    if let Err(Stop::Failed(error)) = writer.tell(reason, message).await {
        tracing::warn!(object = %writer.reference(), error, "cannot write the status");
    }
}

/// Gives the time at which its key is due for renewal.
async fn keep(writer: &mut UserWriter<'_>, look: &mut Look, grant: Grant) -> Result<Option<Timestamp>, Stop> {
    let (body, id) = (writer.body.clone(), &writer.user.meta.id);
    let account = Account { name: body.spec.user(&id.name), namespace: &id.namespace };
    if let Err(taken) = account.claim(&look.has, grant) {
        revoke(writer, look, account.id(&look.has)).await?;
        writer.status.user.clear();
        return Err(taken);
    }
    writer.set_finalizer(true).await?;
    // It fixes the name, so that what is made next can be found again.
    writer.status.user = account.name.into();
    writer.save().await?;
    let user = account.ensure(look, grant).await?;
    let (message, renewal) = match &body.spec.key {
        Some(key) => keep_key(writer, look, user, key).await?,
        None => revoke(writer, look, Some(user)).await.map(|()| ("it has no key".into(), None))?,
    };
    writer.tell(READY, format!("the server has user {}; {message}", account.name)).await?;
    Ok(renewal)
}

async fn keep_key(
    writer: &mut UserWriter<'_>,
    look: &mut Look,
    user: Id,
    key: &JoinKey,
) -> Result<(String, Option<Timestamp>), Stop> {
    let (meta, name) = (&writer.user.meta, key.secret_name(&writer.user.meta.id.name));
    let lifetime = lifetime(&key.lifetime).map_err(|fault| Stop::Blocked(INVALID_CONFIG, fault.to_string()))?;
    let wish = Wish { reusable: key.reusable, ephemeral: key.ephemeral, tags: &key.tags, lifetime };
    let mut secret = match writer.secret(&name).await {
        Err(foreign @ Stop::Blocked(..)) => return revoke(writer, look, Some(user)).await.and(Err(foreign)),
        other => other?,
    };
    let stored = secret.files.get(AUTH_KEY).to_owned();
    let ring = Keyring { uid: &meta.uid, user: Some(user), stored: &stored };
    // A key that has lost its Secret ends whether or not another can be stored, and none is made until it can.
    expire_keys(look, ring, true).await?;
    secret.set(&[]).await?;
    let standing = ring.standing(&look.has.keys, &wish, look.now);
    let expires = match standing {
        Standing::Fresh { expires } => Ok(Some(expires)),
        Standing::Spent => Ok(None),
        Standing::Due | Standing::Unfit => {
            let issued = issue_key(look, (ring, user), &wish, async |key| secret.set(&[(AUTH_KEY, key)]).await).await;
            issued.map(|key| key.expiration.map(|end| end.0))
        }
    };
    if standing == Standing::Unfit || standing == Standing::Due && expires.is_ok() {
        expire_keys(look, ring, false).await?;
    }
    let expires = expires?;
    for other in writer.secret_names().iter().filter(|other| **other != name) {
        writer.secret(other).await?.delete().await?;
    }
    writer.status.key_expires = expires.and_then(|end| Timestamp::from_second(end.as_second()).ok()).map(Time);
    let message = match expires {
        Some(_) => format!("its key is in Secret {name}"),
        None => format!("a node has used its key, which was for one; delete Secret {name} to get another"),
    };
    Ok((message, expires.map(|end| wish.renewal(end))))
}

/// Its keys expire before its Secrets go, since a Secret may be all that tells a key as ours.
async fn revoke(writer: &mut UserWriter<'_>, look: &mut Look, user: Option<Id>) -> Result<(), Stop> {
    let uid = &*writer.user.meta.uid;
    expire_keys(look, Keyring { uid, user, stored: "" }, false).await?;
    for name in writer.secret_names() {
        let secret = match writer.secret(&name).await {
            // Another's.
            Err(Stop::Blocked(..)) => continue,
            other => other?,
        };
        expire_keys(look, Keyring { uid, user, stored: secret.files.get(AUTH_KEY) }, false).await?;
        secret.delete().await?;
    }
    writer.status.key_expires = None;
    Ok(())
}

async fn release(pass: &Pass<'_>, writer: &mut UserWriter<'_>, look: &mut Look) -> Result<(), Stop> {
    let (body, meta) = (writer.body.clone(), &writer.user.meta);
    let account = Account { name: body.spec.user(&meta.id.name), namespace: &meta.id.namespace };
    revoke(writer, look, account.id(&look.has)).await?;
    let names_it = |Member { object, duty }: &Member| {
        *duty != Duty::Release && object.body::<UserBody>().spec.user(&object.meta.id.name) == account.name
    };
    let is_wanted = pass.inputs.members.iter().any(names_it) || pass.inputs.body.spec.user == account.name;
    let is_retained = body.spec.deletion_policy == DeletionPolicy::Retain;
    let why_kept = if is_retained { None } else { account.remove(look, is_wanted).await? };
    // A namespace with no right to the name does not learn whether the server has it.
    if let Some(why) = why_kept.filter(|_| grant(pass.id, &pass.inputs.body.spec, writer.user).is_ok()) {
        writer.warn("UserKept", &why).await;
    }
    if !meta.deleting {
        writer.status.user.clear();
        writer.tell("KeyRevoked", "it has lost its right to the server, and its key is expired").await?;
    }
    writer.set_finalizer(false).await
}
