//! One Access application for each guarded route. A route whose application is in doubt is closed.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use super::{
    context::{Guards, Pass, hash_of},
    tunnel::deleted_among,
};
use crate::{
    backend::cloudflare::{
        api::{application_name, tunnel_of_application},
        client::{AccessApplication, AccessPolicy, Account, ApiError, PolicyLink},
        render::{AccessCheck, TunnelConfig, rule_place},
    },
    finding::{Code, Fault, nearest, quote},
    model::RouteKey,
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
    let asked = hash_of((&wanted, closed));
    if wanted.is_empty() && !pass.own_status.has_applications {
        return Ok(Arc::default());
    }
    if let Some((_, guards)) = pass.memory.known.guards.take().filter(|(before, _)| *before == asked) {
        return Ok(pass.memory.known.guards.insert((asked, guards)).1.clone());
    }
    pass.own_status.has_applications = true;
    pass.save().await?;
    let guards = match ensure(account, &pass.own_status.tunnel_id, &wanted, closed).await {
        Ok(guards) => guards,
        Err(error) if error.is_lasting() => as_they_were(pass, &wanted, live, &error),
        Err(error) => {
            let guards = as_they_were(pass, &wanted, live, &error);
            return pass.note(error).map(|()| guards.into());
        }
    };
    Ok(pass.memory.known.guards.insert((asked, guards.into())).1.clone())
}

async fn ensure(
    account: &Account<'_>,
    tunnel: &str,
    wanted: &Wanted<'_>,
    closed: &BTreeSet<RouteKey>,
) -> Result<Guards, ApiError> {
    let mut existing = account.applications().await?;
    let mut guards = Guards::default();
    if !wanted.is_empty() {
        let (policies, team_name) = (account.policies().await?, account.team_name().await?);
        let at = |key: &RouteKey| existing.iter().find(|it| is_for(it, key));
        let marks = wanted.iter().filter_map(|(key, _)| tunnel_of_application(&at(key)?.name));
        let deleted = deleted_among(account, marks.filter(|other| *other != tunnel)).await?;
        for &(key, names) in wanted {
            let made = match decide(key, tunnel, at(key), &deleted, links(names, &policies)) {
                Ok(application) if Some(&application) == at(key) => Ok(application),
                Ok(application) => match account.put_application(&application).await {
                    Err(error) if !error.is_lasting() => return Err(error),
                    written => written.map_err(|error| failed(key, &error)),
                },
                Err(fault) => Err(fault),
            };
            match made {
                Ok(AccessApplication { aud, .. }) => {
                    guards.gates.insert(
                        key.clone(),
                        AccessCheck { required: true, team_name: team_name.clone(), aud_tag: vec![aud] },
                    );
                }
                Err(fault) => drop(guards.faults.insert(key.clone(), fault)),
            }
        }
    }
    let is_needed =
        |it: &AccessApplication| wanted.iter().map(|(key, _)| *key).chain(closed).any(|key| is_for(it, key));
    existing.retain(|it| tunnel_of_application(&it.name) == Some(tunnel) && !is_needed(it));
    Ok(Guards { spare: Some(existing), ..guards })
}

fn is_for(application: &AccessApplication, key: &RouteKey) -> bool {
    application.domain == key.to_string()
}

/// The application as it should be. `deleted` are tunnels whose applications we may take over.
fn decide(
    key: &RouteKey,
    tunnel: &str,
    existing: Option<&AccessApplication>,
    deleted: &BTreeSet<String>,
    policies: Result<Vec<PolicyLink>, Fault>,
) -> Result<AccessApplication, Fault> {
    let (domain, policies) = (key.to_string(), policies?);
    let wanted = AccessApplication {
        name: application_name(&domain, tunnel),
        domain,
        policies,
        ..existing.cloned().unwrap_or_default()
    };
    let Some(existing) = existing else { return Ok(wanted) };
    if !tunnel_of_application(&existing.name).is_some_and(|owner| owner == tunnel || deleted.contains(owner)) {
        let message = format!("the Access application {} has {key}, and is not this tunnel's", quote(&existing.name));
        return Err(Fault::new(
            Code::AccessFailed,
            message,
            "delete it in Cloudflare's dashboard, and the operator makes its own",
        ));
    }
    let mut linked = existing.policies.clone();
    linked.sort_by_key(|link| link.precedence);
    let is_current =
        existing.name == wanted.name && linked.iter().map(|it| &it.id).eq(wanted.policies.iter().map(|it| &it.id));
    Ok(if is_current { existing.clone() } else { wanted })
}

fn links(names: &[String], policies: &[AccessPolicy]) -> Result<Vec<PolicyLink>, Fault> {
    let link = |(precedence, name): (usize, &String)| {
        let refuse =
            |flaw: &str, help: String| Err(Fault::new(Code::AccessFailed, format!("{flaw} {}", quote(name)), help));
        match Vec::from_iter(policies.iter().filter(|it| it.name == *name || it.id == *name))[..] {
            [policy] if policy.decision == "bypass" => refuse(
                "cloudflared would refuse all who get in by the bypass policy",
                "use a policy that allows them, or Service Auth".into(),
            ),
            [policy] => Ok(PolicyLink { id: policy.id.clone(), precedence }),
            [] => refuse(
                "the account has no reusable Access policy",
                nearest(name, policies.iter().map(|it| &it.name))
                    .map_or("create it in Cloudflare's dashboard, or correct the name".into(), |near| {
                        format!("did you mean {}?", quote(near))
                    }),
            ),
            _ => refuse("the account has several Access policies named", "write the id of one instead".into()),
        }
    };
    (1..).zip(names).map(link).collect()
}

/// Unknown is not absent: a rule keeps its guard, unless other policies have been asked for since.
fn as_they_were(pass: &Pass, wanted: &Wanted, live: &TunnelConfig, error: &ApiError) -> Guards {
    let checks: HashMap<_, _> = live.ingress.iter().filter_map(|rule| Some((rule.place(), rule.guard()?))).collect();
    let changed: HashSet<_> = pass.unwanted().iter().map(|it| &it.key).collect();
    let served: HashSet<_> =
        pass.status.routes().iter().filter(|it| !it.address.is_empty()).map(|it| &it.key).collect();
    let mut guards = Guards::default();
    for &(key, _) in wanted {
        match checks.get(&rule_place(key)).filter(|_| served.contains(key) && !changed.contains(key)) {
            Some(&check) => drop(guards.gates.insert(key.clone(), check.clone())),
            None => drop(guards.faults.insert(key.clone(), failed(key, error))),
        }
    }
    guards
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
    let Some(spare) = &guards.spare else { return Ok(()) };
    for application in spare {
        let may_go = records_are_swept || table.routes.keys().any(|key| is_for(application, key));
        if may_go && !pass.memory.known.deleted.contains(&application.id) {
            account.delete_application(&application.id).await?;
            pass.memory.known.deleted.insert(application.id.clone());
        }
    }
    let is_needed = !guards.gates.is_empty() || !guards.faults.is_empty() || !pass.inputs.closed.is_empty();
    pass.own_status.has_applications = is_needed || spare.iter().any(|it| !pass.memory.known.deleted.contains(&it.id));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::Protocol;

    const OURS: &str = "00000000-0000-0000-0000-000000000001";
    const DELETED: &str = "00000000-0000-0000-0000-000000000002";
    const OTHER: &str = "00000000-0000-0000-0000-000000000003";

    fn linked(ids: &[(&str, usize)]) -> Vec<PolicyLink> {
        ids.iter().map(|&(id, precedence)| PolicyLink { id: id.into(), precedence }).collect()
    }

    #[test]
    fn a_policy_is_found_by_its_name_or_id_and_any_doubt_closes_the_route() {
        let policies =
            [("1", "staff", "allow"), ("2", "twin", "allow"), ("3", "twin", "deny"), ("4", "office", "bypass")].map(
                |(id, name, decision)| AccessPolicy { id: id.into(), name: name.into(), decision: decision.into() },
            );
        let of = |names: &[&str]| {
            links(&Vec::from_iter(names.iter().map(ToString::to_string)), &policies).map_err(|it| it.to_string())
        };
        assert_eq!(of(&["3", "staff"]), Ok(linked(&[("3", 1), ("1", 2)])));
        for (name, words) in [
            ("Staff", r#"did you mean "staff"?"#),
            ("nobody", "create it"),
            ("twin", "write the id"),
            ("office", "bypass"),
        ] {
            assert!(of(&["staff", name]).unwrap_err().contains(words), "{name}");
        }
    }

    #[test]
    fn only_our_own_application_or_an_orphan_is_changed() {
        let key = RouteKey::recorded(Protocol::Http, "a.example.com");
        let existing = |name: String, policies| AccessApplication {
            id: "id".into(),
            aud: "aud".into(),
            name,
            domain: key.to_string(),
            policies,
        };
        let of = |tunnel, policies| existing(application_name("a.example.com", tunnel), policies);
        let wanted = || linked(&[("a", 1), ("b", 2)]);
        let decided = |it: &AccessApplication| decide(&key, OURS, Some(it), &[DELETED.into()].into(), Ok(wanted()));
        let renumbered = of(OURS, linked(&[("b", 20), ("a", 10)]));
        assert_eq!(decided(&renumbered), Ok(renumbered));
        assert_eq!(decided(&of(OURS, linked(&[("b", 1), ("a", 2)]))), Ok(of(OURS, wanted())));
        assert_eq!(decided(&of(DELETED, wanted())), Ok(of(OURS, wanted())));
        for foreign in [of(OTHER, wanted()), existing("Admin".into(), wanted())] {
            assert!(decided(&foreign).unwrap_err().message.ends_with("has a.example.com, and is not this tunnel's"));
        }
    }
}
