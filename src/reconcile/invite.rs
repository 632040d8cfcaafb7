//! Finds, creates and replaces a tunnel's invite. Every step can be resumed from the token Secret.

use std::time::Duration;

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::{
    fleet::Fleet,
    hostnames::{BATCH, placeholder_refused},
    ledger::Ledger,
    pass::{Pass, Stop},
    secret::TokenSecret,
    store::StoreError,
};
use crate::{
    api::{Kind, NameRef, conditions, failover_set, names, normal_region},
    hub::{Hub, Invite, InviteStatus, NewInvite, Token},
    plan::TunnelPlan,
};

const EXPIRY_WARNING: SignedDuration = SignedDuration::from_hours(7 * 24);
/// The hub counts an expiry from its own clock, a moment apart from the invite's creation.
const EXPIRY_SLACK_SECONDS: u64 = 30;
const STORE_ATTEMPTS: u32 = 3;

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
        let asked = self.tunnel.meta.annotation(names::REISSUE).unwrap_or_default().trim();
        if self.status.invite_id.is_empty() {
            if secret.invite_ids().next().is_none() {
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

        let current = match &secret.token {
            Some(token) => hub.invite(&token.invite_id).await?,
            None => self
                .recorded_invite(&hub)
                .await?
                .filter(|invite| secret.invite_ids().all(|next| next != invite.invite_id)),
        };
        let is_new_request =
            !["", &self.status.observed_reissue].contains(&asked) && secret.reissued_for.as_deref() != Some(asked);
        if is_new_request && secret.next.is_none() {
            (secret.next, secret.reissued_for) =
                (Some(self.create_invite(&hub, &[], asked).await?), Some(asked.into()));
            self.store_token(&mut secret).await?;
        }
        let (invite, stage) = match (secret.next.clone(), current) {
            (Some(next), current) => self.resume_reissue(&hub, &mut secret, &next, current, ledger).await?,
            (None, Some(current)) => {
                self.delete_superseded(&hub, &current).await?;
                (current, Stage::Current)
            }
            (None, None) => return Err(self.invite_is_gone(ledger).await),
        };
        if stage == Stage::Current && secret.reissued_for.as_deref() == Some(asked) {
            self.status.observed_reissue = asked.into();
        }
        if invite.invite_id != self.status.invite_id {
            ledger.restart();
            self.memory.refusals.clear();
            self.conditions().remove(conditions::PORTS_RESERVED);
        }
        self.describe_invite(&invite, &secret);
        Ok(Session { hub, invite, secret, stage })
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
        if session.is_draining() && !fleet.is_rolling {
            session.hub.delete_invite(&session.invite.invite_id).await?;
            self.again_in(Duration::ZERO);
        }
        Ok(())
    }

    /// Swaps the keys, once the new invite holds what the old one held.
    pub async fn adopt_next_token(&mut self, mut session: Session) -> Result<Session, Stop> {
        if session.stage != Stage::Next {
            return Ok(session);
        }
        if let Some(trouble) = self.trouble.take() {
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

    async fn invite_is_gone(&mut self, ledger: &mut Ledger<'_>) -> Stop {
        let message =
            format!("the invite was revoked or deleted, or the API key is another user's; {}", self.how_to_reissue());
        ledger.restart();
        (self.status.authorized_hostnames, self.status.port_allocations, self.status.edges) = Default::default();
        for condition in [conditions::INVITE_ISSUED, conditions::HOSTNAMES_SYNCED] {
            self.conditions().set(condition, false, conditions::INVITE_REVOKED, &message);
        }
        let withdrawn =
            self.withdraw_dns(conditions::INVITE_REVOKED, "the invite is gone, so its records are withdrawn").await;
        withdrawn.map_or_else(Stop::from, |()| Stop::Blocked(conditions::INVITE_REVOKED, message))
    }

    fn describe_invite(&mut self, invite: &Invite, secret: &TokenSecret) {
        let status = &mut self.status;
        (status.invite_id, status.tenant_id, status.expires_at) =
            (invite.invite_id.clone(), invite.tenant_id.clone(), invite.expires_at_ms);
        status.token_secret_ref =
            Some(NameRef { name: secret.id.name.to_string(), namespace: secret.id.namespace.to_string() });
        self.conditions().set(conditions::INVITE_ISSUED, true, conditions::SYNCED, "the hub holds the invite");

        let reissue = self.how_to_reissue();
        let (is_soon, reason, message) = match expiry(invite) {
            Some(at) if at.duration_since(self.now) <= EXPIRY_WARNING => {
                (true, "ExpiringSoon", format!("no agent can start after {at:.0}; {reissue}"))
            }
            Some(at) => (false, "NotExpiring", format!("the token expires at {at:.0}")),
            None => (false, "NotExpiring", "the token never expires".into()),
        };
        self.conditions().set(conditions::TOKEN_EXPIRING_SOON, is_soon, reason, message);
        if let Some(at) = expiry(invite).filter(|_| !self.has_expired(invite)) {
            self.again_in(Duration::try_from(at.duration_since(self.now)).unwrap_or_default() + Duration::from_secs(1));
        }
        match self.outdated_field(invite) {
            None => self.conditions().set(
                conditions::INVITE_UP_TO_DATE,
                true,
                conditions::SYNCED,
                "the invite has the spec's regions and expiry",
            ),
            Some(field) => {
                let message = format!(
                    "{field} differs from what the invite was made with, and a hub cannot change it; {reissue}"
                );
                self.conditions().set(conditions::INVITE_UP_TO_DATE, false, "ReissueNeeded", message);
            }
        }
    }

    fn outdated_field(&self, invite: &Invite) -> Option<&'static str> {
        let spec = &self.tunnel.spec;
        let region = invite.region.as_deref().unwrap_or_default();
        let same_expiry = match (invite.expires_at_ms, invite.created_at_ms) {
            (None, _) => spec.token_expiry == 0,
            (Some(_), _) if spec.token_expiry == 0 => false,
            (Some(end), start) => start.is_none_or(|start| {
                (end.saturating_sub(start) / 1000).abs_diff(spec.token_expiry) <= EXPIRY_SLACK_SECONDS
            }),
        };
        let fields = [
            ("spec.region", normal_region(region) == normal_region(&spec.region)),
            (
                "spec.failoverRegions",
                failover_set(region, invite.failover_regions.as_deref().unwrap_or_default()) == spec.failover_set(),
            ),
            ("spec.tokenExpiry", same_expiry),
        ];
        fields.into_iter().find(|(_, same)| !same).map(|(field, _)| field)
    }

    /// Running agents outlive both of these, so nothing else would show them.
    pub fn check_token(&self, session: &Session) -> Result<(), Stop> {
        let (secret, reissue) = (&session.secret, self.how_to_reissue());
        match secret.token {
            _ if session.is_being_replaced() => Ok(()),
            None => {
                let message = format!(
                    "the token in Secret {} is lost; restore it from a backup or an agent's copy, or {reissue}",
                    secret.id
                );
                Err(Stop::Blocked("TokenLost", message))
            }
            Some(_) if self.has_expired(&session.invite) => Err(Stop::Blocked(
                "TokenExpired",
                format!("the token has expired, so no new agent can start; {reissue}"),
            )),
            Some(_) => Ok(()),
        }
    }

    fn has_expired(&self, invite: &Invite) -> bool {
        expiry(invite).is_some_and(|at| at <= self.now)
    }

    fn how_to_reissue(&self) -> String {
        let id = self.id();
        format!(
            "get a new invite with `kubectl annotate twt {} -n {} --overwrite {}=$(date +%s)`",
            id.name,
            id.namespace,
            names::REISSUE
        )
    }
}

fn expiry(invite: &Invite) -> Option<Timestamp> {
    Timestamp::from_millisecond(invite.expires_at_ms?).ok()
}
