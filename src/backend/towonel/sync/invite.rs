//! Finds or creates a tunnel's invite. Every step can be resumed from the token Secret.

use std::time::Duration;

use super::{
    context::Pass,
    dns::withdraw_dns,
    help::how_to_reissue,
    hostnames::BATCH,
    invite_status::describe_invite,
    placeholder::{placeholder, placeholder_refused},
    reissue::{Reissue, resume_reissue},
    secret::TokenSecret,
    session::{Session, Stage},
};
use crate::{
    backend::towonel::{
        api::{InviteTerms, REISSUE, TOWONEL, TunnelBody, conditions},
        hub::{Hub, Invite, InviteStatus, NewInvite, Token},
    },
    plan::TunnelPlan,
    reconcile::{Ledger, Stop, StoreError},
};

const STORE_ATTEMPTS: u32 = 3;

pub async fn open_invite(
    pass: &mut Pass<'_>,
    hub: Hub,
    planned: &TunnelPlan,
    ledger: &mut Ledger<'_>,
) -> Result<Session, Stop> {
    let asked = pass.tunnel.meta.annotation(REISSUE).unwrap_or_default().trim();
    let mut secret = read_own_secret(pass).await?;
    if pass.own_status.invite_id.is_empty() {
        record_first_invite(pass, &hub, &mut secret, planned, asked).await?;
    } else if !pass.memory.orphans_deleted {
        delete_orphans(pass, &hub).await?;
    }

    let current = current_invite(pass, &hub, &mut secret).await?;
    let reissue = Reissue::of(asked, &pass.own_status.observed_reissue, &secret);
    if reissue == Reissue::Begins {
        // The old invite keeps its names for now, but a hub that refuses our placeholder needs one.
        let is_free = |name: &&str| current.iter().flat_map(|old| &old.hostnames).all(|held| held != name);
        let extra = planned.profile.extra_hostnames.iter().map(|name| name.as_str());
        let free: Vec<&str> = extra.filter(is_free).take(1).collect();
        (secret.next, secret.reissued_for) = (Some(create_invite(pass, &hub, &free, asked).await?), Some(asked.into()));
        store_token(pass, &mut secret).await?;
    }
    let (invite, stage) = match (secret.next.clone(), current) {
        (Some(next), current) => resume_reissue(pass, &hub, &mut secret, &next, current, ledger).await?,
        (None, Some(current)) => {
            delete_superseded(pass, &hub, &current).await?;
            (current, Stage::Current)
        }
        (None, None) => {
            let gone = invite_is_gone(pass, ledger).await;
            return Err(reissue.obstacle().map_or(gone, |message| Stop::Blocked(conditions::SECRET_CLASH, message)));
        }
    };
    if stage == Stage::Current && secret.reissued_for.as_deref() == Some(asked) {
        pass.own_status.observed_reissue = asked.into();
    }
    if invite.invite_id != pass.own_status.invite_id {
        ledger.restart();
        pass.own_status.token_hash.clear();
        pass.memory.refusals = Default::default();
        pass.conditions().remove(conditions::PORTS_RESERVED);
    }
    describe_invite(pass, &invite, &secret, reissue.obstacle());
    Ok(Session { hub, invite, secret, stage })
}

/// Without a token that differs from the one with which an agent last became ready.
async fn read_own_secret(pass: &Pass<'_>) -> Result<TokenSecret, Stop> {
    let mut secret = TokenSecret::read(&pass.leader.store, pass.id).await?;
    refuse_borrowed(pass, &secret)?;
    secret.adopt(&pass.leader.store).await?;
    let (invite_id, proven) = (&pass.own_status.invite_id, &pass.own_status.token_hash);
    secret.token.take_if(|token| token.invite_id == *invite_id && !proven.is_empty() && token.hash() != *proven);
    Ok(secret)
}

/// The one in the Secret, as in a rebuilt cluster, or else a new one.
async fn record_first_invite(
    pass: &mut Pass<'_>,
    hub: &Hub,
    secret: &mut TokenSecret,
    planned: &TunnelPlan,
    asked: &str,
) -> Result<(), Stop> {
    if secret.invite_ids().next().is_none() {
        if secret.is_damaged {
            let fix = "restore it, or delete the Secret to get a new invite";
            return Err(Stop::Blocked(
                conditions::TOKEN_LOST,
                format!("the token in Secret {} is damaged; {fix}", secret.id),
            ));
        }
        let hostnames: Vec<&str> = planned.hostnames().into_iter().take(BATCH).collect();
        secret.token = Some(create_invite(pass, hub, &hostnames, asked).await?);
        store_token(pass, secret).await?;
    }
    // A value that was there from the start asks for nothing.
    pass.own_status.observed_reissue = asked.into();
    pass.own_status.invite_id = secret.invite_ids().next().unwrap_or_default().into();
    Ok(())
}

/// The token's invite, or else the recorded one, which then counts as having lost its token.
async fn current_invite(pass: &Pass<'_>, hub: &Hub, secret: &mut TokenSecret) -> Result<Option<Invite>, Stop> {
    if let Some(token) = &secret.token {
        let invite = hub.invite(&token.invite_id).await?;
        if invite.is_some() || token.invite_id == pass.own_status.invite_id {
            return Ok(invite);
        }
    }
    let is_next = |id: &str| secret.next.as_ref().is_some_and(|next| next.invite_id == id);
    let recorded = recorded_invite(pass, hub).await?.filter(|invite| !is_next(&invite.invite_id));
    // A backup from before a reissue holds a token that is dead.
    secret.token.take_if(|_| recorded.is_some());
    Ok(recorded)
}

async fn invite_is_gone(pass: &mut Pass<'_>, ledger: &mut Ledger<'_>) -> Stop {
    let message =
        format!("the invite was revoked or deleted, or the API key is another user's; {}", how_to_reissue(pass.id));
    ledger.restart();
    let status = &mut pass.own_status;
    (status.authorized_hostnames, status.port_allocations, status.edges) = Default::default();
    for condition in [conditions::INVITE_ISSUED, conditions::HOSTNAMES_SYNCED] {
        pass.conditions().set(condition, false, conditions::INVITE_REVOKED, &message);
    }
    let withdrawn =
        withdraw_dns(pass, conditions::INVITE_REVOKED, "the invite is gone, so its records are withdrawn").await;
    withdrawn.map_or_else(Stop::from, |()| Stop::Blocked(conditions::INVITE_REVOKED, message))
}

/// Invites are told apart by the tunnel's uid, since a hub lets names repeat.
fn invite_name(pass: &Pass) -> String {
    format!("{}@{:.8}", pass.id, pass.tunnel.meta.uid)
}

async fn create_invite(pass: &mut Pass<'_>, hub: &Hub, hostnames: &[&str], salt: &str) -> Result<Token, Stop> {
    if let Some(finding) = InviteTerms::FIELDS.iter().find_map(|field| pass.fault_in(field)) {
        return Err(Stop::Blocked(conditions::INVALID_CONFIG, finding.to_string()));
    }
    delete_orphans(pass, hub).await?;
    let (name, terms) = (invite_name(pass), pass.inputs.spec.invite_terms());
    let placeholder = placeholder(pass.tunnel, &format!("{} {salt}", pass.own_status.invite_id));
    let only_placeholder = [placeholder.as_str()];
    let request = |hostnames| NewInvite {
        name: &name,
        hostnames,
        region: &terms.region,
        failover_regions: &terms.failover_regions,
        expires_in_secs: terms.expiry_seconds,
    };
    // Until its token is stored, an invite of ours may exist that we know nothing of.
    pass.memory.orphans_deleted = false;
    if !hostnames.is_empty() {
        match hub.create_invite(&request(hostnames)).await {
            // One bad name fails them all. They are added one by one afterwards.
            Err(error) if error.is_refusal() => {}
            answer => return Ok(answer?),
        }
    }
    hub.create_invite(&request(&only_placeholder)).await.map_err(placeholder_refused)
}

/// The token exists nowhere else, so this is tried more than once.
async fn store_token(pass: &Pass<'_>, secret: &mut TokenSecret) -> Result<(), Stop> {
    let mut attempt = 1;
    loop {
        match secret.write(&pass.leader.store).await {
            Err(StoreError::Failed(_)) if attempt < STORE_ATTEMPTS => tokio::time::sleep(Duration::from_secs(1)).await,
            stored => {
                stored?;
                tracing::info!(invite = secret.invite_ids().last(), "created an invite");
                return Ok(());
            }
        }
        attempt += 1;
    }
}

/// An orphan is an invite that we made, but whose token was never stored.
pub async fn delete_orphans(pass: &mut Pass<'_>, hub: &Hub) -> Result<(), Stop> {
    let (name, mut orphans) = (invite_name(pass), hub.invites().await?);
    orphans.retain(|it| {
        it.name == name && it.status == InviteStatus::Pending && it.invite_id != pass.own_status.invite_id
    });
    if !orphans.is_empty() {
        // Read after the list, so that a token stored meanwhile is seen.
        let secret = TokenSecret::read(&pass.leader.store, pass.id).await?;
        for orphan in orphans.iter().filter(|orphan| secret.invite_ids().all(|kept| kept != orphan.invite_id)) {
            tracing::info!(invite = orphan.invite_id, "deleting an invite whose token never reached us");
            hub.delete_invite(&orphan.invite_id).await?;
        }
    }
    pass.memory.orphans_deleted = true;
    Ok(())
}

/// The invite in the status, if its name shows that it was made for this tunnel.
pub async fn recorded_invite(pass: &Pass<'_>, hub: &Hub) -> Result<Option<Invite>, Stop> {
    if pass.own_status.invite_id.is_empty() {
        return Ok(None);
    }
    let invite = hub.invite(&pass.own_status.invite_id).await?;
    Ok(invite.filter(|invite| invite.name.split('@').next() == Some(&pass.id.to_string())))
}

/// A Secret restored after we had made an invite leaves that one with no token, and holding hostnames.
async fn delete_superseded(pass: &Pass<'_>, hub: &Hub, current: &Invite) -> Result<(), Stop> {
    if pass.own_status.invite_id != current.invite_id
        && let Some(old) = recorded_invite(pass, hub).await?.filter(|old| old.name == invite_name(pass))
    {
        tracing::info!(invite = old.invite_id, "deleting the invite that the Secret's token supersedes");
        hub.delete_invite(&old.invite_id).await?;
    }
    Ok(())
}

/// Two tunnels on one invite would remove each other's hostnames.
pub fn refuse_borrowed(pass: &Pass, secret: &TokenSecret) -> Result<(), Stop> {
    let unrecorded: Vec<&str> = secret.invite_ids().filter(|id| *id != pass.own_status.invite_id).collect();
    if unrecorded.is_empty() {
        return Ok(());
    }
    let plan = pass.leader.mirror.plan();
    let mut others = plan.snapshot().tunnels().filter(|other| other.kind == TOWONEL && other.id() != *pass.id);
    match others.find(|other| unrecorded.contains(&other.body::<TunnelBody>().status.invite_id.as_str())) {
        None => Ok(()),
        Some(other) => {
            let (secret, other) = (&secret.id, &other.meta.id);
            let message =
                format!("Secret {secret} holds the token of tunnel {other}; delete it to get an invite of its own");
            Err(Stop::Blocked(conditions::SECRET_CLASH, message))
        }
    }
}
