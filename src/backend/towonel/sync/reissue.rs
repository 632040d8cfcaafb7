//! Replaces an invite: makes the next, lets agents drop the old one's ports, deletes it, and swaps the tokens.

use std::time::{Duration, Instant};

use super::{
    context::Pass,
    fleet::Fleet,
    invite_status::has_expired,
    secret::TokenSecret,
    session::{Session, Stage},
};
use crate::{
    backend::towonel::hub::{Hub, Invite, Token},
    reconcile::{Ledger, Stop},
};

/// No agent has a live token until the swap, so it does not wait long for a port.
const SWAP_ATTEMPTS: u32 = 3;
/// A Deployment or pod that is refused is tried again, but one agent must not keep a leaked token alive.
const DRAIN_PATIENCE: Duration = Duration::from_secs(300);

/// What the value of `towonel.io/reissue` calls for.
#[derive(Debug, PartialEq)]
pub enum Reissue {
    /// None is asked for, or one is under way.
    NothingNew,
    Begins,
    Waits(String),
}

/// What becomes of the old invite while its agents drop their ports.
#[derive(Debug, PartialEq)]
enum Drain {
    /// The rollout's progress brings the next pass.
    GoesOn,
    EndsIn(Duration),
    Over,
}

impl Reissue {
    /// `observed` is the value that was last acted on.
    pub fn of(asked: &str, observed: &str, secret: &TokenSecret) -> Reissue {
        match secret.foreign_owner() {
            _ if ["", observed].contains(&asked) || secret.reissued_for.as_deref() == Some(asked) => {
                Reissue::NothingNew
            }
            Some(kind) => Reissue::Waits(format!(
                "the reissue waits, because a {kind} owns Secret {} and would put the old token back; remove that owner",
                secret.id
            )),
            None if secret.next.is_some() => Reissue::NothingNew,
            None => Reissue::Begins,
        }
    }

    pub fn obstacle(&self) -> Option<String> {
        if let Reissue::Waits(message) = self { Some(message.clone()) } else { None }
    }
}

impl Drain {
    /// With no fleet, the agents were left for the next pass.
    fn of(fleet: Option<&Fleet>, elapsed: Duration) -> Drain {
        match DRAIN_PATIENCE.checked_sub(elapsed) {
            Some(left) if fleet.is_none_or(Fleet::is_outdated) => Drain::EndsIn(left),
            _ if fleet.is_none_or(Fleet::is_rolling) => Drain::GoesOn,
            _ => Drain::Over,
        }
    }
}

pub async fn resume_reissue(
    pass: &Pass<'_>,
    hub: &Hub,
    secret: &mut TokenSecret,
    next: &Token,
    current: Option<Invite>,
    ledger: &Ledger<'_>,
) -> Result<(Invite, Stage), Stop> {
    let Some(new) = hub.invite(&next.invite_id).await? else {
        // Someone deleted it. Forgetting it makes the next pass start over.
        (secret.next, secret.reissued_for) = (None, None);
        secret.write(&pass.leader.store).await?;
        return Err(Stop::Stale);
    };
    match current {
        // No agent can start with an expired token, so none could drop its ports.
        Some(old) if ledger.has_ports() && !has_expired(&old, pass.now) => return Ok((old, Stage::Draining)),
        Some(old) => hub.delete_invite(&old.invite_id).await?,
        None => {}
    }
    Ok((new, Stage::Next))
}

/// Deletes the old invite once its agents have let go of their ports, or cannot.
pub async fn retire_invite(pass: &mut Pass<'_>, session: &Session, fleet: Option<&Fleet>) -> Result<(), Stop> {
    if session.stage != Stage::Draining {
        pass.memory.reissue_drain = None;
        return Ok(());
    }
    match Drain::of(fleet, pass.memory.reissue_drain.get_or_insert_with(Instant::now).elapsed()) {
        Drain::GoesOn => {}
        Drain::EndsIn(left) => pass.again_in(left),
        Drain::Over => {
            session.hub.delete_invite(&session.invite.invite_id).await?;
            pass.again_in(Duration::ZERO);
        }
    }
    Ok(())
}

/// Swaps the keys, once the new invite holds what the old one held.
pub async fn adopt_next_token(pass: &mut Pass<'_>, mut session: Session) -> Result<Session, Stop> {
    if session.stage != Stage::Next {
        return Ok(session);
    }
    if let Some(setback) = pass.setback.take_if(|_| pass.failures < SWAP_ATTEMPTS) {
        return Err(Stop::Failed(setback));
    }
    session.secret.token = session.secret.next.take();
    session.secret.write(&pass.leader.store).await?;
    pass.own_status.observed_reissue = session.secret.reissued_for.clone().unwrap_or_default();
    let message = format!("invite {} replaces the old one", session.invite.invite_id);
    pass.leader.events.normal(&pass.id.reference(), &pass.tunnel.meta.uid, "Reissued", &message).await;
    Ok(Session { stage: Stage::Current, ..session })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{api::NamespacedName, reconcile::rollout::Rollout};

    #[test]
    fn only_a_new_value_begins_a_reissue_and_never_in_anothers_secret() {
        let waits = "the reissue waits, because a Sync owns Secret net/edge-token and would put the old token back; \
                     remove that owner";
        // Asked for, with "1" acted on; what the newest invite was made for; whether it is yet to be swapped; an owner.
        let cases = [
            ("", None, false, None, Reissue::NothingNew),
            ("1", None, false, Some("Sync"), Reissue::NothingNew),
            ("2", None, false, None, Reissue::Begins),
            ("2", Some("2"), false, None, Reissue::NothingNew),
            ("3", Some("2"), true, None, Reissue::NothingNew),
            ("3", Some("2"), false, Some("TowonelTunnel"), Reissue::Begins),
            ("2", None, false, Some("Sync"), Reissue::Waits(waits.into())),
        ];
        for (asked, made_for, has_next, owner, expected) in cases {
            let owners =
                Vec::from_iter(owner.map(|kind| json!({"apiVersion": "v1", "kind": kind, "name": "a", "uid": "1"})));
            let live = serde_json::from_value(json!({"metadata": {"ownerReferences": owners}})).unwrap();
            let mut secret = TokenSecret::holding(NamespacedName::new("net", "edge-token"), Some(live));
            secret.reissued_for = made_for.map(String::from);
            secret.next = Token::parse(b"tt_inv_9", Some("next")).filter(|_| has_next);
            assert_eq!(Reissue::of(asked, "1", &secret), expected, "{asked} after {made_for:?}");
        }
    }

    #[test]
    fn the_old_invite_waits_for_a_rollout_but_not_for_ever_for_one_that_cannot_begin() {
        let (soon, late) = (Duration::from_secs(100), DRAIN_PATIENCE * 2);
        let cases = [
            (Some(Rollout::Finished), soon, Drain::Over),
            (Some(Rollout::Stalled { old_pods_serve: true }), soon, Drain::Over),
            (Some(Rollout::Progressing), late, Drain::GoesOn),
            (Some(Rollout::Outdated), soon, Drain::EndsIn(DRAIN_PATIENCE - soon)),
            (Some(Rollout::Outdated), late, Drain::Over),
            (None, late, Drain::GoesOn),
        ];
        for (rollout, elapsed, expected) in cases {
            let fleet = rollout.clone().map(|rollout| Fleet(vec![(NamespacedName::default(), rollout)]));
            assert_eq!(Drain::of(fleet.as_ref(), elapsed), expected, "{rollout:?} after {elapsed:?}");
        }
    }
}
