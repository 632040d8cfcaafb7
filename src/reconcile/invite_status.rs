//! What the status says of an invite: whether it is there, current and about to expire.

use std::time::Duration;

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::{
    invite::Session,
    ledger::Ledger,
    pass::{Pass, Stop},
    secret::TokenSecret,
};
use crate::{
    api::{NameRef, NamespacedName, conditions, failover_set, names, normal_region},
    hub::Invite,
};

const EXPIRY_WARNING: SignedDuration = SignedDuration::from_hours(7 * 24);
/// The hub counts an expiry from its own clock, a moment apart from the invite's creation.
const EXPIRY_SLACK_SECONDS: u64 = 30;

impl Pass<'_> {
    pub async fn invite_is_gone(&mut self, ledger: &mut Ledger<'_>) -> Stop {
        let message = format!(
            "the invite was revoked or deleted, or the API key is another user's; {}",
            how_to_reissue(self.id())
        );
        ledger.restart();
        (self.status.authorized_hostnames, self.status.port_allocations, self.status.edges) = Default::default();
        for condition in [conditions::INVITE_ISSUED, conditions::HOSTNAMES_SYNCED] {
            self.conditions().set(condition, false, conditions::INVITE_REVOKED, &message);
        }
        let withdrawn =
            self.withdraw_dns(conditions::INVITE_REVOKED, "the invite is gone, so its records are withdrawn").await;
        withdrawn.map_or_else(Stop::from, |()| Stop::Blocked(conditions::INVITE_REVOKED, message))
    }

    pub fn describe_invite(&mut self, invite: &Invite, secret: &TokenSecret, clash: Option<String>) {
        let status = &mut self.status;
        (status.invite_id, status.tenant_id, status.expires_at) =
            (invite.invite_id.clone(), invite.tenant_id.clone(), invite.expires_at_ms);
        status.token_secret_ref =
            Some(NameRef { name: secret.id.name.to_string(), namespace: secret.id.namespace.to_string() });
        self.conditions().set(conditions::INVITE_ISSUED, true, conditions::SYNCED, "the hub holds the invite");

        let reissue = how_to_reissue(self.id());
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
        let (holds, reason, message) = match (clash, self.outdated_field(invite)) {
            (Some(message), _) => (false, conditions::SECRET_CLASH, message),
            (None, Some(field)) => {
                let why = "differs from what the invite was made with, and a hub cannot change it";
                (false, "ReissueNeeded", format!("{field} {why}; {reissue}"))
            }
            (None, None) => (true, conditions::SYNCED, "the invite has the spec's regions and expiry".into()),
        };
        self.conditions().set(conditions::INVITE_UP_TO_DATE, holds, reason, message);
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
        let (secret, reissue) = (&session.secret, how_to_reissue(self.id()));
        match secret.token {
            _ if session.is_being_replaced() => Ok(()),
            None => {
                let message = format!(
                    "the token in Secret {} is lost or damaged; restore it from a backup or an agent's copy, or {reissue}",
                    secret.id
                );
                Err(Stop::Blocked(conditions::TOKEN_LOST, message))
            }
            Some(_) if self.has_expired(&session.invite) => Err(Stop::Blocked(
                "TokenExpired",
                format!("the token has expired, so no new agent can start; {reissue}"),
            )),
            Some(_) => Ok(()),
        }
    }

    pub fn has_expired(&self, invite: &Invite) -> bool {
        expiry(invite).is_some_and(|at| at <= self.now)
    }
}

pub fn how_to_reissue(NamespacedName { namespace, name }: &NamespacedName) -> String {
    format!(
        "get a new invite with `kubectl annotate twt {name} -n {namespace} --overwrite {}=$(date +%s)`",
        names::REISSUE
    )
}

fn expiry(invite: &Invite) -> Option<Timestamp> {
    Timestamp::from_millisecond(invite.expires_at_ms?).ok()
}
