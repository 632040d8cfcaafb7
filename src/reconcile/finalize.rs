//! Deleting a tunnel: frees its invite, or keeps it, and then lets the object go.

use std::time::Duration;

use k8s_openapi::api::apps::v1::Deployment;
use kube::api::ObjectMeta;
use tokio::time::Instant;

use super::{
    children::ChildKind,
    pass::{Pass, Stop},
    rollout::Rollout,
    secret::TokenSecret,
};
use crate::{
    api::{DeletionPolicy, Kind, NamespacedName, names},
    hub::Hub,
    render::without_ports,
};

/// How long agents get to drop their ports. A hub keeps a deleted tenant's bindings until it restarts.
const DRAIN_DEADLINE: Duration = Duration::from_secs(20);

pub fn way_out(problem: &str) -> String {
    format!(
        "cannot free the invite: {problem}. To delete the tunnel and leave its invite on the hub, set spec.deletionPolicy to Retain"
    )
}

impl Pass<'_> {
    pub async fn finalize(&mut self, live: &ObjectMeta) -> Result<(), Stop> {
        let (ours, others): (Vec<String>, _) =
            live.finalizers.clone().unwrap_or_default().into_iter().partition(|it| it == names::FINALIZER);
        if ours.is_empty() {
            return Ok(());
        }
        let store = &self.shared.store;
        let read =
            TokenSecret::read(store, self.id()).await.and_then(|secret| self.refuse_borrowed(&secret).map(|()| secret));
        let mut secret = match read {
            // A Secret that is not ours proves nothing, and is not ours to delete.
            Err(Stop::Blocked(..)) => None,
            read => Some(read?),
        };
        if self.tunnel.spec.deletion_policy == DeletionPolicy::Retain {
            if let Some(secret) = &mut secret {
                secret.adopt(store).await?;
            }
        } else {
            self.delete_dns_endpoints(None).await?;
            if !self.free_invite(secret.as_ref()).await? {
                return Ok(());
            }
        }
        self.set_finalizers(others).await
    }

    /// False while agents are still dropping their ports.
    async fn free_invite(&mut self, secret: Option<&TokenSecret>) -> Result<bool, Stop> {
        let endpoint = &self.shared.config.hub;
        match self.api_key().await {
            Ok(key) => {
                if !self.drain_ports().await? {
                    return Ok(false);
                }
                self.delete_invites(&endpoint.with_key(key), secret).await?;
            }
            // Nothing can be created in a terminating namespace, so the key will never come back.
            Err(Stop::Blocked(..)) if self.namespace_is_terminating() => {
                let hub = self.memory.api_key.clone().map(|key| endpoint.with_key(key));
                let is_freed = match hub {
                    Some(hub) => self.delete_invites(&hub, secret).await.is_ok(),
                    None => false,
                };
                if !is_freed {
                    tracing::warn!(
                        invite = self.status.invite_id,
                        "the API key went with the namespace; delete this invite on the hub yourself"
                    );
                }
            }
            Err(Stop::Blocked(reason, message)) => return Err(Stop::Blocked(reason, way_out(&message))),
            Err(other) => return Err(other),
        }
        Ok(true)
    }

    /// Deleting an invite also frees its hostnames and reservations.
    async fn delete_invites(&mut self, hub: &Hub, secret: Option<&TokenSecret>) -> Result<(), Stop> {
        // A tenant's Secret could name any invite of the operator's account.
        let may_name_invites = self.tunnel.spec.api_key_secret().is_some() || self.plan.settings.trusts(self.id());
        let proof = secret.filter(|_| may_name_invites);
        let mut invites: Vec<String> = proof.iter().flat_map(|secret| secret.invite_ids()).map(String::from).collect();
        if !invites.contains(&self.status.invite_id) {
            invites.extend(self.recorded_invite(hub).await?.map(|invite| invite.invite_id));
        }
        for invite in &invites {
            hub.delete_invite(invite).await?;
            tracing::info!(invite, "deleted the invite");
        }
        if let Some(secret) = secret {
            self.sweep_strays(hub).await?;
            secret.delete(&self.shared.store).await?;
        }
        Ok(())
    }

    async fn drain_ports(&mut self) -> Result<bool, Stop> {
        let began = *self.memory.deletion_drain.get_or_insert_with(Instant::now);
        let has_ports = self.status.routes().iter().any(|route| route.port.is_some());
        let Some(left) = DRAIN_DEADLINE.checked_sub(began.elapsed()).filter(|_| has_ports) else { return Ok(true) };
        let (store, mut is_drained) = (&self.shared.store, true);
        for child in self.shared.children.select(|child| {
            child.kind == ChildKind::Deployment && child.agent.is_some() && child.tunnel.as_ref() == Some(self.id())
        }) {
            let deployment: Option<Deployment> = store.get(&child.place()).await?;
            let Some(mut deployment) =
                deployment.filter(|it| it.status.as_ref().is_some_and(|status| status.available_replicas > Some(0)))
            else {
                continue;
            };
            let containers =
                deployment.spec.iter_mut().flat_map(|spec| &mut spec.template.spec).flat_map(|pod| &mut pod.containers);
            if containers.flat_map(|container| &mut container.env).any(without_ports) {
                deployment = store.replace(&child.place(), &deployment).await?;
            }
            is_drained &= Rollout::of(&deployment, self.now) != Rollout::Progressing;
        }
        self.again_in(left);
        Ok(is_drained)
    }

    fn namespace_is_terminating(&self) -> bool {
        let namespace = NamespacedName::new("", self.id().namespace.clone()).of_kind(Kind::Namespace);
        self.plan.snapshot.get(&namespace).is_some_and(|namespace| namespace.meta().deleting)
    }
}
