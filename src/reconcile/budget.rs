//! Keeps a Deployment's PodDisruptionBudget. No watch covers these, since few tunnels have one.

use k8s_openapi::api::{apps::v1::Deployment, policy::v1::PodDisruptionBudget};
use kube::ResourceExt;

use super::{Place, Store, StoreError, Stored, metadata::id_of, store::unless_forbidden};
use crate::{api::DisruptionBudget, render::disruption_budget};

#[derive(Default)]
pub(super) struct BudgetWrites {
    is_known_absent: bool,
}

impl BudgetWrites {
    pub async fn ensure(
        &mut self,
        store: &Store,
        deployment: &Deployment,
        wanted: Option<&DisruptionBudget>,
    ) -> Result<(), StoreError> {
        if wanted.is_none() && self.is_known_absent {
            return Ok(());
        }
        self.is_known_absent = false;
        let id = id_of(&deployment.metadata);
        let place = Place::of::<PodDisruptionBudget>(&id);
        let is_ours = |live: &PodDisruptionBudget| {
            live.owner_references().iter().any(|owner| owner.kind == "Deployment" && *owner.name == *id.name)
        };
        let live = store.get::<PodDisruptionBudget>(&place).await;
        let Some(desired) = wanted.map(|budget| disruption_budget(deployment, budget)) else {
            if let Some(uid) = unless_forbidden(live)?.filter(is_ours).and_then(|live| live.uid()) {
                store.delete(&place, &uid).await?;
            }
            self.is_known_absent = true;
            return Ok(());
        };
        match live? {
            None => store.create::<Stored>(&place, &desired).await.map(drop),
            Some(live) if !is_ours(&live) => Err(StoreError::Foreign { kind: "PodDisruptionBudget".into(), id }),
            Some(live) if (&live.spec, live.owner_references()) == (&desired.spec, desired.owner_references()) => {
                Ok(())
            }
            Some(mut live) => {
                (live.spec, live.metadata.owner_references) = (desired.spec, desired.metadata.owner_references);
                store.replace::<Stored>(&place, &live).await.map(drop)
            }
        }
    }
}
