//! Only a starting agent tells the hub its hostnames and bindings, so a hub that has lost them needs new pods.

use super::{
    ledger::Ledger,
    pass::{Pass, Stop},
};
use crate::{
    api::{Kind, RouteState, RouteStatus},
    finding::list,
    source::RouteKey,
};

impl Pass<'_> {
    /// Call it before the hub is repaired: afterwards nothing would show that it had lost anything.
    pub async fn restart_agents_if_lost(
        &mut self,
        ledger: &mut Ledger<'_>,
        is_missing: impl Fn(&RouteKey, &RouteStatus) -> bool,
    ) -> Result<(), Stop> {
        let started_for = Some(self.started_for());
        let was_told = |key: &RouteKey, route: &RouteStatus| {
            let current = self.survey.values().filter(|pods| pods.started_for == started_for);
            current.filter_map(|pods| pods.listed.get(key)).any(|listed| listed.port == route.port)
        };
        let mut lost = Vec::new();
        for (_, route) in ledger.routes.iter_mut().filter(|(key, it)| is_missing(key, it) && was_told(key, it)) {
            route.advance(RouteState::Pending);
            lost.push(route.public_name());
        }
        if lost.is_empty() {
            return Ok(());
        }
        self.status.agent_restarts += 1;
        ledger.write_to(&mut self.status);
        self.save().await?;
        let message = format!("the hub has lost {}; it is asked again, and the agents start anew", list(lost));
        self.shared
            .events
            .warn(&self.id().of_kind(Kind::Tunnel), &self.tunnel.meta.uid, "HubStateLost", &message)
            .await;
        Ok(())
    }
}
