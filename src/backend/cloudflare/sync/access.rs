//! One Access application for each guarded route. A route whose application is in doubt is closed.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use super::{
    applications::{decide, is_for, links},
    context::{Guards, Pass},
    tunnel::deleted_among,
    zones::led_elsewhere,
};
use crate::{
    backend::cloudflare::{
        api::tunnel_of_application,
        client::{AccessApplication, Account, ApiError},
        render::{AccessCheck, TunnelConfig, rule_place},
    },
    finding::{Code, Fault},
    model::{RouteKey, fingerprint},
    plan::Table,
    reconcile::Stop,
};

/// Each guarded route, with its policies.
type Wanted<'a> = [(&'a RouteKey, &'a [String])];

pub async fn guard(
    pass: &mut Pass<'_>,
    account: &Account<'_>,
    table: &Table,
    closed: &BTreeSet<RouteKey>,
    live: &TunnelConfig,
) -> Result<Arc<Guards>, Stop> {
    let guarded = table.routes.iter().filter(|(_, route)| route.entry.options.is_guarded());
    let wanted: Vec<_> = guarded.map(|(key, route)| (key, &route.entry.options.access[..])).collect();
    let asked = fingerprint((&wanted, closed));
    if wanted.is_empty() && !pass.own_status.has_applications {
        return Ok(Arc::default());
    }
    if let Some((_, guards)) = pass.memory.known.guards.take().filter(|(before, _)| *before == asked) {
        return Ok(pass.memory.known.guards.insert((asked, guards)).1.clone());
    }
    let listed = account.applications().await;
    let ensured = match &listed {
        Ok(existing) => {
            // Only now: with a token that has no right to Access, none can be left behind.
            pass.own_status.has_applications = true;
            pass.save().await?;
            ensure(pass, account, &wanted, existing).await
        }
        Err(error) => Err(error.clone()),
    };
    let passing = ensured.as_ref().err().filter(|error| !error.is_lasting()).cloned();
    let mut guards = ensured.unwrap_or_else(|error| as_they_were(pass, &wanted, live, listed.as_deref().ok(), error));
    let is_needed =
        |it: &AccessApplication| wanted.iter().map(|(key, _)| *key).chain(closed).any(|key| is_for(it, key));
    let is_ours = |it: &AccessApplication| tunnel_of_application(&it.name) == Some(&pass.own_status.tunnel_id);
    guards.spare = listed.into_iter().flatten().filter(|it| is_ours(it) && !is_needed(it)).collect();
    match passing {
        Some(error) => pass.note(error).map(|()| guards.into()),
        None => Ok(pass.memory.known.guards.insert((asked, guards.into())).1.clone()),
    }
}

async fn ensure(
    pass: &mut Pass<'_>,
    account: &Account<'_>,
    wanted: &Wanted<'_>,
    existing: &[AccessApplication],
) -> Result<Guards, ApiError> {
    let mut guards = Guards::default();
    if wanted.is_empty() {
        return Ok(guards);
    }
    let (policies, team_name) = (account.policies().await?, account.team_name().await?);
    let at = |key: &RouteKey| existing.iter().find(|it| is_for(it, key));
    // Access goes by the hostname alone, so a new application would put a login in front of someone else's site.
    let new = wanted.iter().filter(|(key, _)| at(key).is_none()).filter_map(|(key, _)| key.hostname());
    let (conflicts, tunnel) = (led_elsewhere(pass, account, new.collect()).await?, &*pass.own_status.tunnel_id);
    let marks = wanted.iter().filter_map(|(key, _)| tunnel_of_application(&at(key)?.name));
    let deleted = deleted_among(account, marks.filter(|other| *other != tunnel)).await?;
    for &(key, names) in wanted {
        if let Some(conflict) = conflicts.get(key.name()).filter(|_| at(key).is_none()) {
            guards.faults.insert(key.clone(), conflict.clone());
            continue;
        }
        // One with no policy admits nobody. Without it, another tunnel's wildcard could serve the name.
        let links = links(names, &policies);
        let made = match decide(key, tunnel, at(key), &deleted, links.clone().unwrap_or_default()) {
            Ok(application) if Some(&application) == at(key) => Ok(application),
            Ok(application) => match account.put_application(&application).await {
                Err(error) if !error.is_lasting() => return Err(error),
                written => written.map_err(|error| failed(key, &error)),
            },
            Err(fault) => Err(fault),
        };
        match links.and(made) {
            Ok(AccessApplication { aud, .. }) => {
                guards.gates.insert(
                    key.clone(),
                    AccessCheck { required: true, team_name: team_name.clone(), aud_tag: vec![aud] },
                );
            }
            Err(fault) => drop(guards.faults.insert(key.clone(), fault)),
        }
    }
    Ok(guards)
}

/// Unknown is not absent: a rule keeps its guard, unless its application has gone or other policies are asked for.
fn as_they_were(
    pass: &Pass,
    wanted: &Wanted,
    live: &TunnelConfig,
    existing: Option<&[AccessApplication]>,
    error: ApiError,
) -> Guards {
    let may_exist =
        |check: &AccessCheck| existing.is_none_or(|all| all.iter().any(|it| check.aud_tag.contains(&it.aud)));
    let checks: HashMap<_, _> = live.ingress.iter().filter_map(|rule| Some((rule.place(), rule.guard()?))).collect();
    let changed: HashSet<_> = pass.unwanted().iter().map(|it| &it.key).collect();
    let served: HashSet<_> =
        pass.status.routes().iter().filter(|it| !it.address.is_empty()).map(|it| &it.key).collect();
    let mut guards = Guards::default();
    for &(key, _) in wanted {
        match checks.get(&rule_place(key)).filter(|it| served.contains(key) && !changed.contains(key) && may_exist(it))
        {
            Some(&check) => drop(guards.gates.insert(key.clone(), check.clone())),
            None => drop(guards.faults.insert(key.clone(), failed(key, &error))),
        }
    }
    let is_unchecked = !guards.gates.is_empty() || existing.is_none() && pass.own_status.has_applications;
    Guards { doubt: is_unchecked.then_some(error), ..guards }
}

fn failed(key: &RouteKey, error: &ApiError) -> Fault {
    Fault::new(Code::AccessFailed, format!("{key} has no Access application: {error}"), "it stays closed until then")
}

/// After the rules that no longer need them. One whose record may be left stays too, unless its route is meant to be open.
pub async fn delete_spare(
    pass: &mut Pass<'_>,
    account: &Account<'_>,
    table: &Table,
    guards: &Guards,
    records_are_swept: bool,
) -> Result<(), Stop> {
    for application in &guards.spare {
        let may_go = records_are_swept || table.routes.keys().any(|key| is_for(application, key));
        if may_go && !pass.memory.known.deleted.contains(&application.id) {
            account.delete_application(&application.id).await?;
            pass.memory.known.deleted.insert(application.id.clone());
        }
    }
    if let Some(error) = &guards.doubt {
        return Err(error.clone().into());
    }
    let is_needed = !guards.gates.is_empty() || !guards.faults.is_empty() || !pass.inputs.closed.is_empty();
    pass.own_status.has_applications &=
        is_needed || guards.spare.iter().any(|it| !pass.memory.known.deleted.contains(&it.id));
    Ok(())
}
