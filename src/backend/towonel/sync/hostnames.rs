//! Makes the invite hold the tunnel's hostnames: adds first, then removes.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    calls::ask,
    context::{Call, Pass},
    placeholder::{is_placeholder, placeholder, placeholder_refused},
    repair::restart_agents_if_lost,
    session::Session,
    survey::Survey,
};
use crate::{
    api::RouteState,
    backend::towonel::{api::conditions, hub::HubError},
    finding::{Code, Fault, list},
    plan::TunnelPlan,
    reconcile::{Ledger, Stop},
};

/// So many of the longest hostnames fit in the hub's 64 KiB body.
pub const BATCH: usize = 240;

/// Gives the hostnames that the hub now holds, without the placeholder.
pub async fn sync_hostnames(
    pass: &mut Pass<'_>,
    session: &Session,
    planned: &TunnelPlan,
    survey: &Survey,
    ledger: &mut Ledger<'_>,
) -> Result<BTreeSet<String>, Stop> {
    let mut held: BTreeSet<String> = session.invite.hostnames.iter().map(|name| name.to_ascii_lowercase()).collect();
    restart_agents_if_lost(pass, survey, ledger, |key| !key.is_port() && !held.contains(key.name())).await?;
    let changed = change_hostnames(pass, session, &planned.hostnames(), &mut held).await;
    held.retain(|name| !is_placeholder(name));
    pass.own_status.authorized_hostnames = held.iter().cloned().collect();
    if let Err(Stop::Failed(message) | Stop::Blocked(_, message)) = &changed {
        pass.conditions().set(conditions::HOSTNAMES_SYNCED, false, conditions::API_ERROR, message);
    }
    let refused = changed?;

    for route in ledger.routes.values_mut().filter(|route| !route.key.is_port()) {
        match refused.get(route.key.name()) {
            Some(fault) => route.stall(RouteState::Refused, fault),
            None if route.state == RouteState::Refused => route.advance(RouteState::Pending),
            None => {}
        }
    }
    let (holds, reason, message) = match refused.values().next() {
        None => (true, conditions::SYNCED, "the invite holds every hostname".into()),
        Some(first) => (false, "HostnameConflict", format!("the hub refused {}: {first}", list(refused.keys()))),
    };
    pass.conditions().set(conditions::HOSTNAMES_SYNCED, holds, reason, message);
    Ok(held)
}

/// Keeps `held` true whatever fails, and gives the names that the hub refused.
async fn change_hostnames<'n>(
    pass: &mut Pass<'_>,
    session: &Session,
    wanted: &BTreeSet<&'n str>,
    held: &mut BTreeSet<String>,
) -> Result<BTreeMap<&'n str, Fault>, Stop> {
    let (hub, invite) = (&session.hub, session.invite.invite_id.as_str());
    let call = |name: &str| Call::AddHostname(name.into());
    let (mut batches, mut refused) =
        (batches(wanted, held, |name| pass.memory.refusals.has(&call(name))), BTreeMap::new());
    while let Some(batch) = batches.pop() {
        let add = hub.add_hostnames(invite, &batch);
        let added = if let [name] = batch[..] { ask(pass, call(name), add).await } else { add.await };
        match (added, &batch[..]) {
            (Ok(()), _) => held.extend(batch.iter().map(ToString::to_string)),
            (Err(error), _) if !error.is_refusal() || error.has_code("not_found") => return Err(error.into()),
            (Err(error), [name]) => drop(refused.insert(*name, refusal(name, &error))),
            // An add is all or nothing, so halve it to find the names at fault.
            (Err(_), _) => batches.extend(batch.chunks(batch.len().div_ceil(2)).map(Vec::from)),
        }
    }
    let Surplus { needs_placeholder, names } = Surplus::of(wanted, held);
    if needs_placeholder {
        let name = placeholder(pass.tunnel, invite);
        ask(pass, call(&name), hub.add_hostnames(invite, &[&name])).await.map_err(placeholder_refused)?;
        held.insert(name);
    }
    for name in names {
        hub.remove_hostname(invite, &name).await?;
        held.remove(&name);
    }
    Ok(refused)
}

/// The missing names, to be taken from the end. One that was refused goes alone and last, so that it holds up no other.
fn batches<'n>(
    wanted: &BTreeSet<&'n str>,
    held: &BTreeSet<String>,
    was_refused: impl Fn(&str) -> bool,
) -> Vec<Vec<&'n str>> {
    let missing = wanted.iter().filter(|name| !held.contains(**name));
    let (refused, fresh): (Vec<&str>, Vec<&str>) = missing.partition(|name| was_refused(name));
    refused.chunks(1).chain(fresh.chunks(BATCH)).map(Vec::from).collect()
}

/// What the invite holds and should not.
struct Surplus {
    names: Vec<String>,
    /// Without them it would hold nothing, which a hub does not allow.
    needs_placeholder: bool,
}

impl Surplus {
    fn of(wanted: &BTreeSet<&str>, held: &BTreeSet<String>) -> Surplus {
        let would_be_empty = !held.iter().any(|name| wanted.contains(name.as_str()));
        let is_needed = |name: &String| wanted.contains(name.as_str()) || would_be_empty && is_placeholder(name);
        Surplus {
            names: held.iter().filter(|name| !is_needed(name)).cloned().collect(),
            needs_placeholder: would_be_empty && !held.iter().any(|name| is_placeholder(name)),
        }
    }
}

fn refusal(hostname: &str, error: &HubError) -> Fault {
    if !error.has_code("hostname_conflict") {
        return Fault::new(Code::HostnameRefused, format!("for {hostname} {error}"), "pick another hostname");
    }
    let help = "delete that invite on the hub, or restore the tunnel's token Secret if it was ours";
    Fault::new(Code::HostnameRefused, format!("another invite holds {hostname}"), help)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_invite_is_never_left_empty_nor_with_a_needless_placeholder() {
        const PLACEHOLDER: &str = "x.towonel-placeholder.invalid";
        type Names<'a> = &'a [&'a str];
        let cases: [(Names, Names, Names, bool); 5] = [
            (&["a"], &["a", "b"], &["b"], false),
            (&["a"], &["a", PLACEHOLDER], &[PLACEHOLDER], false),
            (&[], &["b"], &["b"], true),
            (&["refused"], &["b"], &["b"], true),
            (&["refused"], &["b", PLACEHOLDER], &["b"], false),
        ];
        for (wanted, held, removed, needs_placeholder) in cases {
            let surplus =
                Surplus::of(&wanted.iter().copied().collect(), &held.iter().map(|it| it.to_string()).collect());
            assert_eq!(
                (surplus.names, surplus.needs_placeholder),
                (removed.iter().map(|it| it.to_string()).collect(), needs_placeholder)
            );
        }
    }

    #[test]
    fn a_refused_name_is_sent_alone_after_the_others() {
        let names: Vec<String> = (0..BATCH + 3).map(|number| format!("{number:03}")).collect();
        let sent = batches(&names.iter().map(String::as_str).collect(), &["000".into()].into(), |name| name == "001");
        assert_eq!(
            sent.iter().map(|batch| (batch[0], batch.len())).collect::<Vec<_>>(),
            [("001", 1), ("002", BATCH), ("242", 1)]
        );
    }
}
