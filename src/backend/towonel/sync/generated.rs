//! The generated TowonelAgent.

use super::context::Pass;
use crate::{
    backend::towonel::{
        api::{Agent, AgentSpec, FROM_DEFAULT_AGENT, TowonelAgent},
        render::{default_agent_settings, generated_agent},
        rules::{Permitted, generates, permit_generated},
    },
    plan::TunnelPlan,
    reconcile::{Place, STALE_RETRY, Stop, StoreError, Stored, decode},
};

/// Whether the agent's lists have every route.
#[derive(Clone, Copy, PartialEq)]
pub enum Lists {
    Whole,
    LackNewRoutes,
}

/// Creates the agent when it is needed, and keeps one that exists current, but for routes that its lists lack.
///
/// Those lists only inform, and the API server takes longer over them than over all that publishes a route.
pub async fn sync_generated_agent(
    pass: &mut Pass<'_>,
    planned: &TunnelPlan,
) -> Result<(Option<Permitted>, Lists), Stop> {
    match write_generated_agent(pass, planned, Lists::LackNewRoutes).await {
        Ok((agent, lists)) => Ok((agent.and_then(|agent| permit_generated(&planned.profile, agent)), lists)),
        Err(StoreError::Conflict) => Err(Stop::Stale),
        Err(error) => note_failure(pass, error).map(|()| (pass.inputs.agents.generated.clone(), Lists::Whole)),
    }
}

/// Adds the routes that [`sync_generated_agent`] left for later.
pub async fn list_new_routes(pass: &mut Pass<'_>, planned: &TunnelPlan) -> Result<(), Stop> {
    match write_generated_agent(pass, planned, Lists::Whole).await {
        Ok(_) => {}
        Err(StoreError::Conflict) => pass.again_in(STALE_RETRY),
        Err(error) => note_failure(pass, error)?,
    }
    Ok(())
}

fn note_failure(pass: &mut Pass, error: StoreError) -> Result<(), Stop> {
    pass.note(Stop::Failed(format!("cannot write agent {}: {error}", pass.inputs.generated_agent)))
}

/// `enough` is the least that the lists must be afterwards.
async fn write_generated_agent(
    pass: &Pass<'_>,
    planned: &TunnelPlan,
    enough: Lists,
) -> Result<(Option<Agent>, Lists), StoreError> {
    let (store, id, given) =
        (&pass.leader.store, &pass.inputs.generated_agent, pass.inputs.spec.default_agent.as_ref());
    let place = Place::of::<TowonelAgent>(id);
    let text = store.get_text(&place).await?;
    let existing: Option<Agent> = text.as_deref().map(decode).transpose()?;
    if existing.as_ref().map_or(!planned.needs_generated_agent, |agent| !generates(&planned.profile, agent)) {
        return Ok((None, Lists::Whole));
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
    let may_lack = has_its_note && enough == Lists::LackNewRoutes;
    let agent = match existing {
        Some(agent) if has_its_note && agent.spec == desired.spec => agent,
        Some(agent) if may_lack && only_lacks_routes(&agent.spec, &desired.spec) => return Ok((Some(agent), enough)),
        Some(_) => store.replace(&place, &desired).await?,
        None => store.create(&place, &desired).await?,
    };
    Ok((Some(agent), Lists::Whole))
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
