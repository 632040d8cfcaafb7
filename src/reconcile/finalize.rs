//! Deleting a tunnel: frees its invite, or keeps it, and then lets the object go.

use std::time::Duration;

use kube::api::ObjectMeta;
use tokio::time::Instant;

use super::{
    children::ChildKind,
    idle,
    ledger::summary,
    pass::{Pass, Stop},
    rollout::Rollout,
    secret::TokenSecret,
};
use crate::{
    api::{DeletionPolicy, Kind, NamespacedName, RouteState, names},
    hub::Hub,
    plan::{Table, holds},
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
        let nothing = Table::default();
        self.track_withdrawals(&nothing);
        // Every route is being withdrawn, and its port is the invite's until that goes.
        for routes in self.status.routes.iter_mut() {
            routes.retain(|route| route.port.is_some() && holds(route));
            routes.iter_mut().for_each(|route| route.advance(RouteState::Held));
        }
        self.status.summary = summary(self.status.routes().iter(), self.status.withdrawing.len());
        self.describe_serving();
        match self.let_go(live).await {
            Err(Stop::Stale) => Err(Stop::Stale),
            Err(stop) => {
                let taken_out = self.take_out_withdrawn(&nothing).await;
                self.first_of(Err(stop), taken_out)
            }
            Ok(()) => Ok(()),
        }
    }

    async fn let_go(&mut self, live: &ObjectMeta) -> Result<(), Stop> {
        let (ours, others): (Vec<String>, _) =
            live.finalizers.clone().unwrap_or_default().into_iter().partition(|it| it == names::FINALIZER);
        if ours.is_empty() {
            return self.stop_agents().await;
        }
        self.check_readable()?;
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
        self.stop_agents().await?;
        self.set_finalizers(others).await
    }

    /// While the tunnel is still there to say what they serve.
    async fn stop_agents(&self) -> Result<(), Stop> {
        for (agent, _) in self.survey.iter().filter(|(_, pods)| pods.is_for_tunnel) {
            idle::stop(self.shared, agent, &[ChildKind::Deployment]).await?;
        }
        Ok(())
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
        self.take_out_withdrawn(&Table::default()).await?;
        self.again_in(left);
        Ok(self.survey.values().all(|pods| !pods.is_up || pods.rollout != Rollout::Progressing))
    }

    fn namespace_is_terminating(&self) -> bool {
        let namespace = NamespacedName::new("", self.id().namespace.clone()).of_kind(Kind::Namespace);
        self.plan.snapshot.get(&namespace).is_some_and(|namespace| namespace.meta().deleting)
    }
}
