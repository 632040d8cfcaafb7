//! The generated TowonelAgent.

use super::context::Pass;
use crate::{
    backend::towonel::{
        api::{Agent, FROM_DEFAULT_AGENT, TowonelAgent},
        render::{default_agent_settings, generated_agent},
        rules::{Permitted, generates, permit_generated},
    },
    plan::TunnelPlan,
    reconcile::{Place, Stop, StoreError, Stored, decode},
};

/// Creates the agent when it is needed, and keeps one that exists current.
pub async fn sync_generated_agent(pass: &mut Pass<'_>, planned: &TunnelPlan) -> Result<Option<Permitted>, Stop> {
    match write_generated_agent(pass, planned).await {
        Ok(agent) => Ok(agent.and_then(|agent| permit_generated(&planned.profile, agent))),
        Err(StoreError::Conflict) => Err(Stop::Stale),
        Err(error) => {
            pass.note(Stop::Failed(format!("cannot write agent {}: {error}", pass.inputs.generated_agent)))?;
            Ok(pass.inputs.agents.generated.clone())
        }
    }
}

async fn write_generated_agent(pass: &Pass<'_>, planned: &TunnelPlan) -> Result<Option<Agent>, StoreError> {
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
    match existing {
        Some(agent) if agent.spec == desired.spec && was_given == given.is_some() => Ok(Some(agent)),
        Some(_) => store.replace(&place, &desired).await.map(Some),
        None => store.create(&place, &desired).await.map(Some),
    }
}

pub async fn delete_generated_agent(pass: &Pass<'_>, agent: &Agent) -> Result<(), StoreError> {
    tracing::info!(agent = %agent.meta.id, "deleting a generated agent that is no longer needed");
    pass.leader.store.delete(&Place::of::<TowonelAgent>(&agent.meta.id), &agent.meta.uid).await
}
