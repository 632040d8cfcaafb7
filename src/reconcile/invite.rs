//! Finds, creates and replaces a tunnel's invite. Every step can be resumed from the token Secret.

use std::time::Duration;

use tokio::time::Instant;

use super::{
    fleet::Fleet,
    hostnames::{BATCH, placeholder_refused},
    ledger::Ledger,
    pass::{Pass, Stop},
    secret::TokenSecret,
    store::StoreError,
};
use crate::{
    api::{Kind, conditions, names, normal_region},
    hub::{Hub, Invite, InviteStatus, NewInvite, Token},
    plan::TunnelPlan,
};

const STORE_ATTEMPTS: u32 = 3;
/// No agent has a live token until the swap, so it does not wait long for a port.
const SWAP_ATTEMPTS: u32 = 3;
/// A Deployment or pod that is refused is tried again, but one agent must not keep a leaked token alive.
const DRAIN_PATIENCE: Duration = Duration::from_secs(300);

/// The invite that a pass works on.
pub struct Session {
    pub hub: Hub,
    pub invite: Invite,
    pub secret: TokenSecret,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Current,
    /// The old invite of a reissue. Its agents must drop their ports first: a hub keeps a deleted tenant's bindings.
    Draining,
    /// The new invite of a reissue, whose token is not yet the one that agents read.
    Next,
}

impl Session {
    pub fn is_being_replaced(&self) -> bool {
        self.stage != Stage::Current
    }

    pub fn is_draining(&self) -> bool {
        self.stage == Stage::Draining
    }
}

impl Pass<'_> {
    pub async fn open_invite(&mut self, hub: Hub, work: &TunnelPlan, ledger: &mut Ledger<'_>) -> Result<Session, Stop> {
        let store = &self.shared.store;
        let mut secret = TokenSecret::read(store, self.id()).await?;
        self.refuse_borrowed(&secret)?;
        secret.adopt(store).await?;
        let (invite_id, proven) = (&self.status.invite_id, &self.status.token_hash);
        secret.token.take_if(|token| token.invite_id == *invite_id && !proven.is_empty() && token.hash() != *proven);
        let asked = self.tunnel.meta.annotation(names::REISSUE).unwrap_or_default().trim();
        if self.status.invite_id.is_empty() {
            if secret.invite_ids().next().is_none() {
                if secret.is_damaged {
                    let message = format!(
                        "the token in Secret {} is damaged; restore it, or delete the Secret to get a new invite",
                        secret.id
                    );
                    return Err(Stop::Blocked(conditions::TOKEN_LOST, message));
                }
                let hostnames: Vec<&str> = work.hostnames().into_iter().take(BATCH).collect();
                secret.token = Some(self.create_invite(&hub, &hostnames, asked).await?);
                self.store_token(&mut secret).await?;
            }
            // A value that was there from the start, as in a rebuilt cluster, asks for nothing.
            self.status.observed_reissue = asked.into();
            self.status.invite_id = secret.invite_ids().next().unwrap_or_default().into();
        } else if !self.memory.strays_swept {
            self.sweep_strays(&hub).await?;
        }

        let current = self.current_invite(&hub, &mut secret).await?;
        let is_new_request =
            !["", &self.status.observed_reissue].contains(&asked) && secret.reissued_for.as_deref() != Some(asked);
        let clash = secret.foreign_owner().filter(|_| is_new_request).map(|kind| {
            format!("the reissue waits, because a {kind} owns Secret {} and would put the old token back; remove that owner", secret.id)
        });
        if is_new_request && secret.next.is_none() && clash.is_none() {
            // The old invite keeps its names for now, but a hub that refuses our placeholder needs one.
            let is_free = |name: &&str| current.iter().flat_map(|old| &old.hostnames).all(|held| held != name);
            let free: Vec<&str> =
                work.extra_hostnames.iter().map(|name| name.as_str()).filter(is_free).take(1).collect();
            (secret.next, secret.reissued_for) =
                (Some(self.create_invite(&hub, &free, asked).await?), Some(asked.into()));
            self.store_token(&mut secret).await?;
        }
        let (invite, stage) = match (secret.next.clone(), current) {
            (Some(next), current) => self.resume_reissue(&hub, &mut secret, &next, current, ledger).await?,
            (None, Some(current)) => {
                self.delete_superseded(&hub, &current).await?;
                (current, Stage::Current)
            }
            (None, None) => {
                let gone = self.invite_is_gone(ledger).await;
                return Err(clash.map_or(gone, |message| Stop::Blocked(conditions::SECRET_CLASH, message)));
            }
        };
        if stage == Stage::Current && secret.reissued_for.as_deref() == Some(asked) {
            self.status.observed_reissue = asked.into();
        }
        if invite.invite_id != self.status.invite_id {
            ledger.restart();
            self.status.token_hash.clear();
            self.memory.refusals.clear();
            self.conditions().remove(conditions::PORTS_RESERVED);
        }
        self.describe_invite(&invite, &secret, clash);
        Ok(Session { hub, invite, secret, stage })
    }

    /// The token's invite, or else the recorded one, which then counts as having lost its token.
    async fn current_invite(&self, hub: &Hub, secret: &mut TokenSecret) -> Result<Option<Invite>, Stop> {
        if let Some(token) = &secret.token {
            let invite = hub.invite(&token.invite_id).await?;
            if invite.is_some() || token.invite_id == self.status.invite_id {
                return Ok(invite);
            }
        }
        let is_next = |id: &str| secret.next.as_ref().is_some_and(|next| next.invite_id == id);
        let recorded = self.recorded_invite(hub).await?.filter(|invite| !is_next(&invite.invite_id));
        // A backup from before a reissue holds a token that is dead.
        secret.token.take_if(|_| recorded.is_some());
        Ok(recorded)
    }

    async fn resume_reissue(
        &mut self,
        hub: &Hub,
        secret: &mut TokenSecret,
        next: &Token,
        current: Option<Invite>,
        ledger: &Ledger<'_>,
    ) -> Result<(Invite, Stage), Stop> {
        let Some(new) = hub.invite(&next.invite_id).await? else {
            // Someone deleted it. Forgetting it makes the next pass start over.
            (secret.next, secret.reissued_for) = (None, None);
            secret.write(&self.shared.store).await?;
            return Err(Stop::Stale);
        };
        match current {
            // No agent can start with an expired token, so none could drop its ports.
            Some(old) if ledger.has_ports() && !self.has_expired(&old) => return Ok((old, Stage::Draining)),
            Some(old) => hub.delete_invite(&old.invite_id).await?,
            None => {}
        }
        Ok((new, Stage::Next))
    }

    /// Deletes the old invite once its agents have let go of their ports, or cannot.
    pub async fn retire_invite(&mut self, session: &Session, fleet: &Fleet) -> Result<(), Stop> {
        let since = self.memory.reissue_drain.take().unwrap_or_else(Instant::now);
        self.memory.reissue_drain = Some(since).filter(|_| session.is_draining());
        let may_yet_roll = fleet.is_outdated && since.elapsed() < DRAIN_PATIENCE;
        if session.is_draining() && !fleet.is_rolling && !may_yet_roll {
            session.hub.delete_invite(&session.invite.invite_id).await?;
            self.again_in(Duration::ZERO);
        } else if session.is_draining() && may_yet_roll {
            self.again_in(DRAIN_PATIENCE.saturating_sub(since.elapsed()));
        }
        Ok(())
    }

    /// Swaps the keys, once the new invite holds what the old one held.
    pub async fn adopt_next_token(&mut self, mut session: Session) -> Result<Session, Stop> {
        if session.stage != Stage::Next {
            return Ok(session);
        }
        if let Some(trouble) = self.trouble.take_if(|_| self.memory.failures < SWAP_ATTEMPTS) {
            return Err(Stop::Failed(trouble));
        }
        session.secret.token = session.secret.next.take();
        session.secret.write(&self.shared.store).await?;
        self.status.observed_reissue = session.secret.reissued_for.clone().unwrap_or_default();
        let message = format!("invite {} replaces the old one", session.invite.invite_id);
        self.shared.events.normal(&self.id().of_kind(Kind::Tunnel), &self.tunnel.meta.uid, "Reissued", &message).await;
        Ok(Session { stage: Stage::Current, ..session })
    }

    /// Invites are told apart by the tunnel's uid, since a hub lets names repeat.
    fn invite_name(&self) -> String {
        format!("{}@{:.8}", self.id(), self.tunnel.meta.uid)
    }

    async fn create_invite(&mut self, hub: &Hub, hostnames: &[&str], salt: &str) -> Result<Token, Stop> {
        if let Some(finding) =
            ["spec.region", "spec.failoverRegions", "spec.tokenExpiry"].iter().find_map(|field| self.fault_in(field))
        {
            return Err(Stop::Blocked(conditions::INVALID_CONFIG, finding.to_string()));
        }
        self.sweep_strays(hub).await?;
        let spec = &self.tunnel.spec;
        let (name, region, failover) =
            (self.invite_name(), normal_region(&spec.region), Vec::from_iter(spec.failover_set()));
        let placeholder = self.placeholder(&format!("{} {salt}", self.status.invite_id));
        let only_placeholder = [placeholder.as_str()];
        let request = |hostnames| NewInvite {
            name: &name,
            hostnames,
            region: &region,
            failover_regions: &failover,
            expires_in_secs: spec.token_expiry,
        };
        // Until its token is stored, an invite of ours may exist that we know nothing of.
        self.memory.strays_swept = false;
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
    async fn store_token(&self, secret: &mut TokenSecret) -> Result<(), Stop> {
        let mut attempt = 1;
        loop {
            match secret.write(&self.shared.store).await {
                Err(StoreError::Failed(_)) if attempt < STORE_ATTEMPTS => {
                    tokio::time::sleep(Duration::from_secs(1)).await
                }
                stored => {
                    stored?;
                    tracing::info!(invite = secret.invite_ids().last(), "created an invite");
                    return Ok(());
                }
            }
            attempt += 1;
        }
    }

    /// Deletes invites that we made but whose token was never stored.
    pub async fn sweep_strays(&mut self, hub: &Hub) -> Result<(), Stop> {
        let name = self.invite_name();
        let mut strays = hub.invites().await?;
        strays.retain(|invite| {
            invite.name == name && invite.status == InviteStatus::Pending && invite.invite_id != self.status.invite_id
        });
        if !strays.is_empty() {
            // Read after the list, so that a token stored meanwhile is seen.
            let secret = TokenSecret::read(&self.shared.store, self.id()).await?;
            for stray in strays.iter().filter(|stray| secret.invite_ids().all(|kept| kept != stray.invite_id)) {
                tracing::info!(invite = stray.invite_id, "deleting an invite whose token never reached us");
                hub.delete_invite(&stray.invite_id).await?;
            }
        }
        self.memory.strays_swept = true;
        Ok(())
    }

    /// The invite in the status, if its name shows that it was made for this tunnel.
    pub async fn recorded_invite(&self, hub: &Hub) -> Result<Option<Invite>, Stop> {
        if self.status.invite_id.is_empty() {
            return Ok(None);
        }
        let invite = hub.invite(&self.status.invite_id).await?;
        Ok(invite.filter(|invite| invite.name.split('@').next() == Some(&self.id().to_string())))
    }

    /// A Secret restored after we had made an invite leaves that one with no token, and holding hostnames.
    async fn delete_superseded(&self, hub: &Hub, current: &Invite) -> Result<(), Stop> {
        if self.status.invite_id != current.invite_id
            && let Some(old) = self.recorded_invite(hub).await?.filter(|old| old.name == self.invite_name())
        {
            tracing::info!(invite = old.invite_id, "deleting the invite that the Secret's token supersedes");
            hub.delete_invite(&old.invite_id).await?;
        }
        Ok(())
    }

    /// Two tunnels on one invite would remove each other's hostnames.
    pub fn refuse_borrowed(&self, secret: &TokenSecret) -> Result<(), Stop> {
        let is_borrowed = |id: &str| id != self.status.invite_id && secret.invite_ids().any(|ours| ours == id);
        match self.plan.snapshot.tunnels.values().find(|other| is_borrowed(&other.status.invite_id)) {
            None => Ok(()),
            Some(other) => {
                let message = format!(
                    "Secret {} holds the token of tunnel {}; delete it to get an invite of its own",
                    secret.id, other.meta.id
                );
                Err(Stop::Blocked(conditions::SECRET_CLASH, message))
            }
        }
    }
}
