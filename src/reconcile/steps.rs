//! The order of a pass's steps, and those that are taken even when the hub fails.

use kube::api::ObjectMeta;

use super::{
    children::ChildKind,
    invite::Session,
    ledger::Ledger,
    pass::{POLL, Pass, STALE_RETRY, Stop},
    serving::serving,
};
use crate::{
    api::{RouteState, TunnelPhase, conditions, names},
    plan::TunnelPlan,
    source::unreadable,
};

impl Pass<'_> {
    pub async fn steps(&mut self) -> Result<(), Stop> {
        let live = self.live_metadata().await?;
        let work = self.plan.tunnels.get(self.id());
        if let Some(fault) = work.and_then(|work| work.takeover_pending.as_ref()) {
            self.not_ready("TakeoverPending", fault.to_string());
            self.status.observed_generation = self.tunnel.meta.generation;
            return Ok(());
        }
        self.take_survey(work).await?;
        self.status.withdrawing = self.plan.withdrawing.get(self.id()).cloned().unwrap_or_default();
        let Some(work) = work else { return self.finalize(&live).await };
        let mut ledger = Ledger::open(work, self.now, self.shared.config.port_hold);
        self.track_withdrawals(&work.table);
        // Who holds what is on record before anything acts on it.
        ledger.write_to(&mut self.status);
        if self.status.condition(conditions::READY).is_none() {
            self.not_ready(conditions::RECONCILING, "the invite is being set up");
        }
        self.save().await?;
        let converged = self.converge(work, &live, &mut ledger).await;
        // After a stale pass another follows at once, and may need only one rollout.
        let is_last_resort = !matches!(converged, Err(Stop::Stale));
        let taken_out = if is_last_resort { self.take_out_withdrawn(&work.table).await } else { Ok(()) };
        if is_last_resort && converged.is_err() {
            self.report_agents(work, &mut ledger).await;
        }
        ledger.mark_dead_ends(&work.dead_ends);
        ledger.write_to(&mut self.status);
        self.describe_serving();
        self.status.observed_generation = self.tunnel.meta.generation;
        self.first_of(converged, taken_out)
    }

    /// The first failure is the one to report, but the second step must not wait for its back-off.
    pub fn first_of(&mut self, first: Result<(), Stop>, second: Result<(), Stop>) -> Result<(), Stop> {
        if let Err(stop) = &second {
            self.again_in(if matches!(stop, Stop::Stale) { STALE_RETRY } else { POLL });
        }
        first.and(second)
    }

    pub fn describe_serving(&mut self) {
        let (holds, reason, message) = serving(self.id(), &self.status, &self.survey);
        self.conditions().set(conditions::SERVING, holds, reason, message);
    }

    /// With a spec that cannot be read, neither the policy nor the key is known.
    pub fn check_readable(&self) -> Result<(), Stop> {
        let Some(error) = &self.tunnel.spec_error else { return Ok(()) };
        let message = format!("{}: {}; until then routes can only be withdrawn", error.field, unreadable(error));
        Err(Stop::Blocked(conditions::INVALID_CONFIG, message))
    }

    async fn converge(&mut self, work: &TunnelPlan, live: &ObjectMeta, ledger: &mut Ledger<'_>) -> Result<(), Stop> {
        self.check_readable()?;
        self.stop_abandoned(work).await.or_else(|stop| self.note(stop))?;
        self.release_source_managers(work).await?;
        let generated = self.sync_generated_agent(work).await?;
        let session = match self.connect(work, live, ledger).await {
            Ok(session) => session,
            Err(stop) if self.status.invite_id.is_empty() => {
                self.tell_agents_to_wait(work.agents.hand_written.iter().chain(&generated)).await;
                return Err(stop);
            }
            Err(stop) => return Err(stop),
        };
        let hostnames = self.sync_hostnames(&session, work, ledger).await?;
        let ports = self.reserve_ports(&session, work, ledger).await?;
        let session = self.adopt_next_token(session).await?;
        self.sync_regions(&session, ledger).await?;
        self.sync_dns(&session, work, &hostnames).await?;
        let fleet = self.sync_agents(&session, work, generated, &hostnames, &ports, ledger).await?;
        if fleet.at_rest {
            self.release_ports(&session, ports.spare, ledger).await?;
        }
        self.retire_invite(&session, &fleet).await?;
        if let Some(why) = self.shared.children.blindness(|kind| kind != ChildKind::DnsEndpoint) {
            self.note(Stop::Failed(why))?;
        }
        ledger.mark_dead_ends(&work.dead_ends);
        self.conclude(&session, ledger)
    }

    async fn connect(
        &mut self,
        work: &TunnelPlan,
        live: &ObjectMeta,
        ledger: &mut Ledger<'_>,
    ) -> Result<Session, Stop> {
        let hub = self.shared.config.hub.with_key(self.api_key().await?);
        let mut finalizers = live.finalizers.clone().unwrap_or_default();
        if !finalizers.iter().any(|finalizer| finalizer == names::FINALIZER) {
            finalizers.push(names::FINALIZER.into());
            self.set_finalizers(finalizers).await?;
        }
        self.open_invite(hub, work, ledger).await
    }

    fn conclude(&mut self, session: &Session, ledger: &Ledger) -> Result<(), Stop> {
        if self.trouble.is_some() {
            return Ok(());
        }
        self.check_token(session)?;
        let refused = ledger.routes.values().filter(|route| route.state == RouteState::Refused).count();
        if session.is_being_replaced() {
            self.not_ready(conditions::RECONCILING, "the invite is being replaced");
        } else if refused > 0 && refused == ledger.routes.len() {
            self.not_ready("RoutesRefused", "the hub refused every route; status.routes says why");
        } else {
            let message = format!("the invite is in place; routes: {}", ledger.summary());
            self.conditions().set(conditions::READY, true, conditions::READY, message);
            self.status.phase = Some(TunnelPhase::Ready);
        }
        Ok(())
    }
}
