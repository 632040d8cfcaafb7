//! `status.withdrawing`: a route is public until no pod can serve it, and taking it out needs no hub.

use std::collections::BTreeSet;

use super::{
    context::Pass,
    survey::{Pods, Survey},
};
use crate::{
    api::NamespacedName,
    backend::towonel::render::remove_routes,
    model::{Record, RouteKey},
    plan::Table,
    reconcile::{
        Stop,
        deployment::{Edit, Edited},
    },
};

pub fn track_withdrawals(pass: &mut Pass, survey: &Survey, table: &Table) {
    pass.still_served(still_served(pass.unwanted().to_vec(), survey, table));
}

/// For whatever Deployment the rest of the pass could not bring up to date.
pub async fn take_out_withdrawn(pass: &mut Pass<'_>, survey: &mut Survey, table: &Table) -> Result<(), Stop> {
    let removals = survey.0.iter().map(|(id, pods)| (id.clone(), removable(&pass.status.withdrawing, id, pods, table)));
    let mut outcome = Ok(());
    for (agent, keys) in removals.filter(|(_, keys)| !keys.is_empty()).collect::<Vec<_>>() {
        // One Deployment that cannot be written is no reason to leave the others.
        outcome = outcome.and(take_out(pass, survey, &agent, &keys, table).await);
    }
    outcome
}

async fn take_out(
    pass: &mut Pass<'_>,
    survey: &mut Survey,
    agent: &NamespacedName,
    keys: &BTreeSet<RouteKey>,
    table: &Table,
) -> Result<(), Stop> {
    let heirs = survey.0.get(agent).map(|pods| pods.covered(agent, table)).unwrap_or_default();
    let edit = Edit {
        name: format!("{keys:?}"),
        is_urgent: pass.tunnel.meta.deleting,
        change: &|it| remove_routes(it, keys, &heirs),
    };
    let writes = pass.memory.deployments.entry(agent.clone()).or_default();
    match writes.edit(&pass.leader.store, agent, edit, pass.now).await? {
        Edited::Absent => {}
        Edited::Waits(wait) => pass.again_in(wait),
        Edited::Written(deployment) => {
            tracing::info!(%agent, routes = keys.len(), "took withdrawn routes out of the Deployment");
            survey.observe(pass, agent, &deployment);
        }
    }
    Ok(())
}

/// Keeps what some pod may serve, and adds what a Deployment lists although no record does, as after a restore.
fn still_served(mut routes: Vec<Record>, survey: &Survey, table: &Table) -> Vec<Record> {
    let mut known: BTreeSet<RouteKey> = routes.iter().map(|route| route.key.clone()).collect();
    let listed = survey.0.values().flat_map(|pods| pods.listed.values());
    routes.extend(listed.filter(|it| !table.routes.contains_key(&it.key) && known.insert(it.key.clone())).cloned());
    routes.retain(|it| {
        survey.0.iter().any(|(agent, pods)| pods.has_old_pods || pods.serves_outdated(agent, &it.key, table))
    });
    routes
}

/// A source that only moves its route keeps the old one until the hub lets it have the new.
fn removable(withdrawing: &[Record], agent: &NamespacedName, pods: &Pods, table: &Table) -> BTreeSet<RouteKey> {
    let is_moving =
        |old: &Record| table.routes.get(&old.key).is_some_and(|new| new.sources().any(|it| old.sources.contains(it)));
    let keys = withdrawing.iter().filter(|old| !is_moving(old)).map(|old| old.key.clone());
    keys.filter(|key| pods.lists_outdated(agent, key, table)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        core_tests::{record, table_of},
        reconcile::rollout::Rollout,
    };

    const GONE: &str = "gone tcp 1000 a:1";
    const KEPT: &str = "kept tcp 2000 a:1";

    #[test]
    fn a_route_is_public_while_a_template_lists_it_or_old_pods_are_left() {
        let cases = [
            (vec![GONE], Pods::listing(Rollout::Finished, &[GONE, KEPT]), vec!["gone"]),
            (vec![GONE], Pods::listing(Rollout::Progressing, &[KEPT]), vec!["gone"]),
            (vec![GONE], Pods::listing(Rollout::Finished, &[KEPT]), vec![]),
            (vec![], Pods::listing(Rollout::Down, &[GONE, KEPT]), vec!["gone"]),
            (vec!["kept tcp 2001 a:1"], Pods::listing(Rollout::Finished, &["kept tcp 2001 a:1"]), vec!["kept"]),
        ];
        for (row, (recorded, pods, expected)) in cases.into_iter().enumerate() {
            let recorded = recorded.into_iter().map(record).collect();
            let routes = still_served(recorded, &Survey::of([pods]), &table_of(&[KEPT]));
            assert_eq!(routes.iter().map(|route| route.key.name()).collect::<Vec<_>>(), expected, "row {row}");
        }
    }

    #[test]
    fn a_name_that_a_wildcard_serves_is_withdrawn_at_once_only_if_that_wildcard_stays() {
        const WILDCARD: &str = "*.example.com https - a:443";
        let survey = Survey::of([Pods::listing(Rollout::Finished, &[WILDCARD])]);
        let cases: [(&[&str], &[&str]); 3] = [
            (&[WILDCARD], &[]),
            (&[], &["a.example.com", "*.example.com"]),
            (&[WILDCARD, "a.example.com https - other:443"], &["a.example.com"]),
        ];
        for (planned, expected) in cases {
            let routes = still_served(vec![record("a.example.com https - a:443")], &survey, &table_of(planned));
            assert_eq!(routes.iter().map(|route| route.key.name()).collect::<Vec<_>>(), expected, "{planned:?}");
        }
    }

    #[test]
    fn a_route_that_only_moves_is_not_taken_out() {
        let old = ["kept tcp 2001 a:1", GONE];
        let (pods, agent) = (Pods::listing(Rollout::Finished, &old), NamespacedName::new("web", "agent"));
        assert_eq!(removable(&old.map(record), &agent, &pods, &table_of(&[KEPT])), [record(GONE).key].into());
    }
}
