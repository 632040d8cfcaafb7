//! The generated TowonelAgent.

use super::context::Pass;
use crate::{
    backend::towonel::{
        api::{Agent, AgentSpec, FROM_DEFAULT_AGENT, TowonelAgent},
        render::{default_agent_settings, generated_agent},
        rules::{Permitted, generates, permit_generated},
    },
    plan::TunnelPlan,
    reconcile::{Place, Stop, StoreError, Stored, decode},
};

/// Creates the agent when it is needed, and keeps one that exists current, but for routes that its lists lack.
///
/// Those lists only inform, and the API server takes longer over them than over all that publishes a route.
pub async fn sync_generated_agent(pass: &mut Pass<'_>, planned: &TunnelPlan) -> Result<Option<Permitted>, Stop> {
    match write_generated_agent(pass, planned, Additions::Later).await {
        Ok(agent) => Ok(agent.and_then(|agent| permit_generated(&planned.profile, agent))),
        Err(error) => note_failure(pass, error).map(|()| pass.inputs.agents.generated.clone()),
    }
}

/// Adds the routes that [`sync_generated_agent`] left for later.
pub async fn list_added_routes(pass: &mut Pass<'_>, planned: &TunnelPlan) -> Result<(), Stop> {
    if !std::mem::take(&mut pass.memory.agent_lacks_routes) {
        return Ok(());
    }
    write_generated_agent(pass, planned, Additions::Now).await.map(drop).or_else(|error| note_failure(pass, error))
}

#[derive(PartialEq)]
enum Additions {
    Now,
    Later,
}

fn note_failure(pass: &mut Pass, error: StoreError) -> Result<(), Stop> {
    match error {
        StoreError::Conflict => Err(Stop::Stale),
        error => pass.note(Stop::Failed(format!("cannot write agent {}: {error}", pass.inputs.generated_agent))),
    }
}

async fn write_generated_agent(
    pass: &mut Pass<'_>,
    planned: &TunnelPlan,
    additions: Additions,
) -> Result<Option<Agent>, StoreError> {
    let (store, id, given) =
        (&pass.leader.store, &pass.inputs.generated_agent, pass.inputs.spec.default_agent.as_ref());
    let place = Place::of::<TowonelAgent>(id);
    let text = store.get_text(&place).await?;
    let existing: Option<Agent> = text.as_deref().map(decode).transpose()?;
    if existing.as_ref().map_or(!planned.needs_generated_agent, |agent| !generates(&planned.profile, agent)) {
        return Ok(None);
    }
    let settings = default_agent_settings(given, existing.as_ref(), pass.settings);
    let mut desired = generated_agent(id, pass.id, settings, planned.table.routes.values().map(|it| it.for_agent(id)));
    if let Some(live) = text.map(|text| decode::<Stored>(&text)).transpose()? {
        desired.metadata = live.metadata;
    }
    let notes = desired.metadata.annotations.get_or_insert_default();
    let was_given = notes.remove(FROM_DEFAULT_AGENT).is_some();
    notes.extend(given.map(|_| (FROM_DEFAULT_AGENT.into(), "true".into())));
    let has_its_note = was_given == given.is_some();
    match existing {
        Some(agent) if has_its_note && agent.spec == desired.spec => Ok(Some(agent)),
        Some(agent)
            if has_its_note && additions == Additions::Later && only_lacks_routes(&agent.spec, &desired.spec) =>
        {
            pass.memory.agent_lacks_routes = true;
            Ok(Some(agent))
        }
        Some(_) => store.replace(&place, &desired).await.map(Some),
        None => store.create(&place, &desired).await.map(Some),
    }
}

/// A route that has gone must leave the lists at once: they would publish it if a user took the agent over.
fn only_lacks_routes(live: &AgentSpec, wanted: &AgentSpec) -> bool {
    fn is_part<T: PartialEq>(part: &[T], whole: &[T]) -> bool {
        let mut rest = whole.iter();
        part.iter().all(|entry| rest.any(|other| other == entry))
    }
    let AgentSpec { tunnel_ref, mode, settings, services, tcp, udp } = live;
    (tunnel_ref, mode, settings) == (&wanted.tunnel_ref, &wanted.mode, &wanted.settings)
        && is_part(services, &wanted.services)
        && is_part(tcp, &wanted.tcp)
        && is_part(udp, &wanted.udp)
}

pub async fn delete_generated_agent(pass: &Pass<'_>, agent: &Agent) -> Result<(), StoreError> {
    tracing::info!(agent = %agent.meta.id, "deleting a generated agent that is no longer needed");
    pass.leader.store.delete(&Place::of::<TowonelAgent>(&agent.meta.id), &agent.meta.uid).await
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_routes_that_the_lists_lack_may_wait() {
        let spec = |routes: &[(&str, &str)], relay: &str| -> AgentSpec {
            let services =
                Vec::from_iter(routes.iter().map(|(name, origin)| json!({"hostname": name, "origin": origin})));
            serde_json::from_value(json!({"tunnelRef": {"name": "edge"}, "services": services, "relayUrl": relay}))
                .unwrap()
        };
        let (shop, wiki) = (("shop.example.com", "shop:443"), ("wiki.example.com", "wiki:443"));
        let live = spec(&[wiki], "");
        assert!(only_lacks_routes(&live, &spec(&[shop, wiki], "")));
        assert!(!only_lacks_routes(&live, &spec(&[shop], "")));
        assert!(!only_lacks_routes(&live, &spec(&[shop, (wiki.0, "other:443")], "")));
        assert!(!only_lacks_routes(&live, &spec(&[shop, wiki], "https://relay.example.com")));
    }
}
