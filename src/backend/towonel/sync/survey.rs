//! A survey is what the Deployments of a tunnel's agents run. It needs no hub, so it stays true while the hub is down.

use std::collections::BTreeMap;

use k8s_openapi::{api::apps::v1::Deployment, jiff::Timestamp};
use kube::api::ObjectMeta;

use super::context::Pass;
use crate::{
    api::{AgentRecord, NamespacedName, TunnelId, names},
    backend::towonel::{
        api::{AGENT, HubStatus, TowonelAgent},
        render::{is_labelled_for, listed_routes, wildcard_over},
    },
    model::{Record, RouteKey},
    plan::{Table, TunnelPlan},
    reconcile::{
        ChildKind, POLL, Place, Stop,
        metadata::{annotation, controller, has_no_owner},
        rollout::{self, Rollout},
    },
};

/// The invite, and the count of restarts, with which a Deployment's pods start.
pub const STARTED_FOR: &str = "towonel.io/started-for";

/// By agent. One with no Deployment is absent.
#[derive(Default)]
pub struct Survey(pub BTreeMap<NamespacedName, Pods>);

pub struct Pods {
    pub rollout: Rollout,
    pub has_old_pods: bool,
    /// Whether one is ready, of any template.
    pub is_up: bool,
    /// False for an agent that has moved to another tunnel, or is yet to come from one.
    pub is_for_tunnel: bool,
    pub started_for: Option<String>,
    /// The routes of the newest template.
    pub listed: BTreeMap<RouteKey, Record>,
}

impl Pods {
    fn of(deployment: &Deployment, tunnel: &TunnelId, now: Timestamp) -> Pods {
        let meta = &deployment.metadata;
        // The Go operator's name no tunnel.
        let is_for_tunnel = annotation(meta, names::OWNER_TUNNEL_REF).is_none_or(|it| it == tunnel.to_string());
        Pods {
            rollout: Rollout::of(deployment, now),
            has_old_pods: rollout::has_old_pods(deployment),
            is_up: is_for_tunnel && deployment.status.as_ref().is_some_and(|status| status.ready_replicas > Some(0)),
            is_for_tunnel,
            started_for: annotation(meta, STARTED_FOR).map(String::from),
            listed: if is_for_tunnel { listed_routes(deployment) } else { BTreeMap::new() },
        }
    }

    /// Whether the newest template has the route with the port, origin and settings that the table gives it.
    fn lists_as_planned(&self, agent: &NamespacedName, key: &RouteKey, table: &Table) -> bool {
        let listed = self.listed.get(key).or_else(|| self.listed.get(&wildcard_over(key)?));
        listed.zip(table.routes.get(key)).is_some_and(|(listed, route)| {
            let (entry, origin) = route.for_agent(agent);
            (listed.ports, listed.proxy_protocol, listed.idle_timeout)
                == (route.ports, entry.proxy_protocol, entry.idle_timeout)
                && listed.origin == origin.to_string()
        })
    }

    /// The routes that it serves as planned, but only by a wildcard's entry.
    pub fn covered(&self, agent: &NamespacedName, table: &Table) -> Vec<RouteKey> {
        let unlisted = table.routes.keys().filter(|key| !self.listed.contains_key(key));
        unlisted.filter(|key| self.lists_as_planned(agent, key, table)).cloned().collect()
    }

    /// Whether it serves a withdrawn form of the route, by its own entry or by a wildcard's that is not meant to.
    pub fn serves_outdated(&self, agent: &NamespacedName, key: &RouteKey, table: &Table) -> bool {
        match wildcard_over(key).filter(|wildcard| self.listed.contains_key(wildcard) && !self.listed.contains_key(key))
        {
            None => self.lists_outdated(agent, key, table),
            Some(_) if table.routes.contains_key(key) => !self.lists_as_planned(agent, key, table),
            Some(wildcard) => self.lists_outdated(agent, &wildcard, table),
        }
    }

    pub fn lists_outdated(&self, agent: &NamespacedName, key: &RouteKey, table: &Table) -> bool {
        self.listed.contains_key(key) && !self.lists_as_planned(agent, key, table)
    }
}

impl Survey {
    pub fn is_up(&self) -> bool {
        self.0.values().any(|pods| pods.is_up)
    }

    /// Whether every pod has the route.
    pub fn is_rolled_out(&self, key: &RouteKey, table: &Table, started_for: &str) -> bool {
        let mut running = self.0.iter().filter(|(_, pods)| pods.rollout != Rollout::ScaledToZero).peekable();
        running.peek().is_some()
            && running.all(|(agent, pods)| {
                pods.rollout == Rollout::Finished
                    && pods.started_for.as_deref() == Some(started_for)
                    && pods.lists_as_planned(agent, key, table)
            })
    }

    /// Whether pods of this invite, since the last restart, were given the route.
    pub fn has_told_hub(&self, route: &Record, started_for: &str) -> bool {
        let current = self.0.values().filter(|pods| pods.started_for.as_deref() == Some(started_for));
        current.filter_map(|pods| pods.listed.get(&route.key)).any(|listed| listed.port() == route.port())
    }

    pub fn observe(&mut self, pass: &mut Pass, agent: &NamespacedName, deployment: &Deployment) {
        if let Some(end) = rollout::grace_ends(deployment).filter(|end| *end > pass.now) {
            pass.again_at(end);
        }
        // First, or a large table would be there twice.
        self.0.remove(agent);
        self.0.insert(agent.clone(), Pods::of(deployment, pass.id, pass.now));
    }

    #[cfg(test)]
    pub fn of(all: impl IntoIterator<Item = Pods>) -> Survey {
        Survey(
            all.into_iter()
                .zip(0..)
                .map(|(pods, number)| (NamespacedName::new("web", format!("a{number}")), pods))
                .collect(),
        )
    }
}

/// What [`STARTED_FOR`] should be now.
pub fn started_for(status: &HubStatus) -> String {
    format!("{}/{}", status.invite_id, status.agent_restarts)
}

/// Also one that was restored without its owner, since its pods serve all the same.
pub fn agent_of_deployment(meta: &ObjectMeta) -> Option<&str> {
    controller(meta, AGENT).or(meta.name.as_deref().filter(|name| has_no_owner(meta) && is_labelled_for(meta, name)))
}

/// Also keeps `status.agents`: an agent is on it before it gets a Deployment, and until that has gone.
pub async fn take_survey(pass: &mut Pass<'_>, planned: Option<&TunnelPlan>) -> Result<Survey, Stop> {
    let wanted = planned.map_or_else(BTreeMap::new, |planned| wanted_agents(pass, planned));
    let (mut survey, mut records) = (Survey::default(), Vec::new());
    for (id, generated) in agents_to_look_at(pass, planned, &wanted) {
        match pass.leader.store.get::<Deployment>(&Place::of::<Deployment>(&id)).await? {
            // The record also says which Deployments to delete in an emergency.
            Some(foreign) if agent_of_deployment(&foreign.metadata) != Some(&id.name) => continue,
            Some(deployment) => survey.observe(pass, &id, &deployment),
            None => {}
        }
        if !wanted.contains_key(&id) {
            if !survey.0.get(&id).is_some_and(|pods| pods.is_for_tunnel || pods.has_old_pods) {
                survey.0.remove(&id);
                continue;
            }
            // No watch tells us of an agent that has left for another tunnel.
            pass.again_in(POLL);
        }
        records.push(AgentRecord::new(&id, generated));
    }
    pass.status.agents = records;
    pass.memory.deployments.retain(|id, _| survey.0.contains_key(id));
    Ok(survey)
}

/// Each with whether we generate it now.
fn wanted_agents(pass: &Pass, planned: &TunnelPlan) -> BTreeMap<NamespacedName, bool> {
    let (agents, id) = (&pass.inputs.agents, &pass.inputs.generated_agent);
    let generated = (agents.generated.is_some() || planned.needs_generated_agent).then(|| (id.clone(), true));
    let others = agents.hand_written.iter().chain(&agents.former).map(|it| (it.meta.id.clone(), false));
    generated.into_iter().chain(others).collect()
}

/// Each with whether we generate it, or once did.
fn agents_to_look_at(
    pass: &Pass,
    planned: Option<&TunnelPlan>,
    wanted: &BTreeMap<NamespacedName, bool>,
) -> BTreeMap<NamespacedName, bool> {
    let mut agents: BTreeMap<_, _> = pass.status.agents.iter().map(|it| (it.id(), it.generated)).collect();
    // A restore loses the record, and earlier releases kept none. Marks can be copied, so they need a right as well.
    let has_no_record = agents.is_empty();
    let may_be_ours = |namespace: &str| planned.map_or(has_no_record, |it| it.profile.check_agent(namespace).is_ok());
    let marked =
        pass.leader.children.select(|it| it.kind == ChildKind::Deployment && it.tunnel.as_ref() == Some(pass.id));
    for deployment in marked.into_iter().filter(|it| may_be_ours(&it.id.namespace)) {
        agents.entry(deployment.id).or_default();
    }
    wanted.iter().for_each(|(id, generated)| *agents.entry(id.clone()).or_default() |= generated);
    agents
}

/// Nothing keeps the routes of a Deployment whose agent is gone, as after a restore or `--cascade=orphan`.
pub async fn stop_abandoned(pass: &Pass<'_>, planned: &TunnelPlan, survey: &Survey) -> Result<(), Stop> {
    let (leader, generated) = (pass.leader, &pass.inputs.generated_agent);
    let has_agent = |id: &NamespacedName| {
        planned.needs_generated_agent && id == generated || leader.mirror.plan().snapshot().has(&id.of_kind(AGENT))
    };
    for (agent, _) in survey.0.iter().filter(|(id, pods)| pods.is_for_tunnel && !has_agent(id)) {
        // The watch on agents may be behind the one on Deployments.
        if leader.store.metadata(&Place::of::<TowonelAgent>(agent)).await?.is_none() {
            leader.children.delete_of(&leader.store, &agent.of_kind(AGENT), &[ChildKind::Deployment]).await?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core_tests::{record, table_of};

    impl Pods {
        pub fn listing(rollout: Rollout, routes: &[&str]) -> Pods {
            let listed = routes.iter().map(|text| record(text)).map(|it| (it.key.clone(), it)).collect();
            let has_old_pods = rollout == Rollout::Progressing || rollout.serves_old_table();
            let is_up = has_old_pods || rollout == Rollout::Finished;
            Pods { rollout, has_old_pods, is_up, is_for_tunnel: true, started_for: Some("now".into()), listed }
        }
    }

    #[test]
    fn a_route_is_rolled_out_when_every_running_agent_has_it_as_planned() {
        const SSH: &str = "ssh tcp 2222 git:22";
        let (table, pods) = (table_of(&[SSH]), Pods::listing);
        let cases = [
            (vec![], "now", false),
            (vec![pods(Rollout::Finished, &[SSH])], "now", true),
            (vec![pods(Rollout::Finished, &[SSH])], "after a restart", false),
            (vec![pods(Rollout::Finished, &["ssh tcp 2222 other:22"])], "now", false),
            (vec![pods(Rollout::Finished, &[SSH]), pods(Rollout::Progressing, &[SSH])], "now", false),
            (vec![pods(Rollout::Finished, &[SSH]), pods(Rollout::ScaledToZero, &[])], "now", true),
            (vec![pods(Rollout::ScaledToZero, &[SSH])], "now", false),
        ];
        for (row, (all, started_for, expected)) in cases.into_iter().enumerate() {
            assert_eq!(Survey::of(all).is_rolled_out(&record(SSH).key, &table, started_for), expected, "row {row}");
        }
    }
}
