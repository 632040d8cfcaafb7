//! What the status says of an invite: whether it is there, current and about to expire.

use std::time::Duration;

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::{context::Pass, help::how_to_reissue, secret::TokenSecret, session::Session};
use crate::{
    backend::towonel::{
        api::{InviteTerms, NameRef, conditions},
        hub::Invite,
    },
    reconcile::Stop,
};

const EXPIRY_WARNING: SignedDuration = SignedDuration::from_hours(7 * 24);
/// The hub counts an expiry from its own clock, a moment apart from the invite's creation.
const EXPIRY_SLACK_SECONDS: u64 = 30;

/// `obstacle` is why a reissue that was asked for cannot begin.
pub fn describe_invite(pass: &mut Pass, invite: &Invite, secret: &TokenSecret, obstacle: Option<String>) {
    let status = &mut pass.own_status;
    (status.invite_id, status.tenant_id, status.expires_at) =
        (invite.invite_id.clone(), invite.tenant_id.clone(), invite.expires_at_ms);
    status.token_secret_ref =
        Some(NameRef { name: secret.id.name.to_string(), namespace: secret.id.namespace.to_string() });
    pass.conditions().set(conditions::INVITE_ISSUED, true, conditions::SYNCED, "the hub holds the invite");

    let reissue = how_to_reissue(pass.id);
    let (is_soon, reason, message) = match expiry(invite) {
        Some(at) if at.duration_since(pass.now) <= EXPIRY_WARNING => {
            (true, "ExpiringSoon", format!("no agent can start after {at:.0}; {reissue}"))
        }
        Some(at) => (false, "NotExpiring", format!("the token expires at {at:.0}")),
        None => (false, "NotExpiring", "the token never expires".into()),
    };
    pass.conditions().set(conditions::TOKEN_EXPIRING_SOON, is_soon, reason, message);
    if let Some(at) = expiry(invite).filter(|at| *at > pass.now) {
        pass.again_in(Duration::try_from(at.duration_since(pass.now)).unwrap_or_default() + Duration::from_secs(1));
    }
    let (holds, reason, message) = match (obstacle, outdated_field(invite, &pass.inputs.spec.invite_terms())) {
        (Some(message), _) => (false, conditions::SECRET_CLASH, message),
        (None, Some(field)) => {
            let why = "differs from what the invite was made with, and a hub cannot change it";
            (false, "ReissueNeeded", format!("{field} {why}; {reissue}"))
        }
        (None, None) => (true, conditions::SYNCED, "the invite has the spec's regions and expiry".into()),
    };
    pass.conditions().set(conditions::INVITE_UP_TO_DATE, holds, reason, message);
}

fn outdated_field(invite: &Invite, wanted: &InviteTerms) -> Option<&'static str> {
    let is_as_wanted = |seconds: i64| seconds.abs_diff(wanted.expiry_seconds) <= EXPIRY_SLACK_SECONDS;
    let lifetime =
        invite.expires_at_ms.map_or(0, |end| match invite.created_at_ms.map(|it| end.saturating_sub(it) / 1000) {
            Some(seconds) if !is_as_wanted(seconds) => seconds,
            // It does expire, which 0 would deny.
            _ => wanted.expiry_seconds.max(1),
        });
    let (region, failover) = (invite.region.as_deref(), invite.failover_regions.as_deref());
    InviteTerms::new(region.unwrap_or_default(), failover.unwrap_or_default(), lifetime).differing_fields(wanted).next()
}

/// Running agents outlive both of these, so nothing else would show them.
pub fn check_token(pass: &Pass, session: &Session) -> Result<(), Stop> {
    let (secret, reissue) = (&session.secret, how_to_reissue(pass.id));
    match secret.token {
        _ if session.is_being_replaced() => Ok(()),
        None => {
            let message = format!(
                "the token in Secret {} is lost or damaged; restore it from a backup or an agent's copy, or {reissue}",
                secret.id
            );
            Err(Stop::Blocked(conditions::TOKEN_LOST, message))
        }
        Some(_) if has_expired(&session.invite, pass.now) => {
            Err(Stop::Blocked("TokenExpired", format!("the token has expired, so no new agent can start; {reissue}")))
        }
        Some(_) => Ok(()),
    }
}

pub fn has_expired(invite: &Invite, now: Timestamp) -> bool {
    expiry(invite).is_some_and(|at| at <= now)
}

fn expiry(invite: &Invite) -> Option<Timestamp> {
    Timestamp::from_millisecond(invite.expires_at_ms?).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_invite_is_outdated_only_by_what_the_hub_would_store_differently() {
        let cases = [
            (json!({"region": "EU", "failover_regions": ["CA"]}), 0, None),
            (json!({"failover_regions": ["ca", "EU"]}), 0, None),
            (json!({"region": "CA"}), 0, Some("spec.region")),
            (json!({}), 0, Some("spec.failoverRegions")),
            (json!({"failover_regions": ["CA"]}), 60, Some("spec.tokenExpiry")),
            (
                json!({"failover_regions": ["CA"], "created_at_ms": 0, "expires_at_ms": 20_000}),
                0,
                Some("spec.tokenExpiry"),
            ),
            (json!({"failover_regions": ["CA"], "created_at_ms": 0, "expires_at_ms": 80_000}), 60, None),
            (
                json!({"failover_regions": ["CA"], "created_at_ms": 0, "expires_at_ms": 99_000}),
                60,
                Some("spec.tokenExpiry"),
            ),
            (json!({"failover_regions": ["CA"], "expires_at_ms": 99_000}), 60, None),
        ];
        for (fields, expiry, expected) in cases {
            let mut invite =
                json!({"invite_id": "", "tenant_id": "", "name": "", "hostnames": [], "status": "claimed"});
            json_patch::merge(&mut invite, &fields);
            let wanted = InviteTerms::new(" eu ", &["CA".into()], expiry);
            assert_eq!(outdated_field(&serde_json::from_value(invite).unwrap(), &wanted), expected, "{fields}");
        }
    }
}
