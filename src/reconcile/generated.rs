//! The generated TowonelAgent.

use super::{
    pass::{Pass, Stop},
    store::{Place, StoreError, decode},
};
use crate::{
    api::{Agent, TowonelAgent, names},
    plan::{Permitted, TunnelPlan},
    render::{default_agent_settings, generated_agent},
};

impl Pass<'_> {
    /// Creates the agent when it is needed, and keeps one that exists current.
    pub async fn sync_generated_agent(&mut self, work: &TunnelPlan) -> Result<Option<Permitted>, Stop> {
        match self.write_generated_agent(work).await {
            Ok(agent) => Ok(agent.and_then(|agent| work.permit_generated(agent))),
            Err(StoreError::Conflict) => Err(Stop::Stale),
            Err(error) => {
                self.note(Stop::Failed(format!("cannot write agent {}: {error}", work.generated_agent)))?;
                Ok(work.agents.generated.clone())
            }
        }
    }

    async fn write_generated_agent(&self, work: &TunnelPlan) -> Result<Option<Agent>, StoreError> {
        let (store, id) = (&self.shared.store, &work.generated_agent);
        let place = Place::of::<TowonelAgent>(id);
        let text = store.get_text(&place).await?;
        let existing: Option<Agent> = text.as_deref().map(decode).transpose()?;
        if existing.as_ref().map_or(!work.needs_generated_agent, |agent| !work.generates(agent)) {
            return Ok(None);
        }
        let settings = default_agent_settings(Some(self.tunnel), existing.as_ref(), &self.shared.config.defaults);
        let entries = work.table.routes.values().map(|route| route.for_agent(id));
        let desired = generated_agent(id, self.id(), settings, entries);
        let mut metadata = text
            .as_deref()
            .map(decode::<super::store::Stored>)
            .transpose()?
            .map_or(desired.metadata, |live| live.metadata);
        let (notes, from_tunnel) =
            (metadata.annotations.get_or_insert_default(), self.tunnel.spec.default_agent.is_some());
        let was_from_tunnel = notes.remove(names::FROM_DEFAULT_AGENT).is_some();
        notes.extend(from_tunnel.then(|| (names::FROM_DEFAULT_AGENT.into(), "true".into())));
        let desired = TowonelAgent { metadata, spec: desired.spec, status: None };
        match existing {
            Some(agent) if agent.spec == desired.spec && was_from_tunnel == from_tunnel => Ok(Some(agent)),
            Some(_) => store.replace(&place, &desired).await.map(Some),
            None => store.create(&place, &desired).await.map(Some),
        }
    }

    pub async fn delete_generated_agent(&self, agent: &Agent) -> Result<(), StoreError> {
        tracing::info!(agent = %agent.meta.id, "deleting a generated agent that is no longer needed");
        self.shared.store.delete(&Place::of::<TowonelAgent>(&agent.meta.id), &agent.meta.uid).await
    }
}
