//! The plan of a whole cluster, and the review of one object against it. A copy costs nothing.

use std::sync::Arc;

use rpds::RedBlackTreeMapSync;

use super::{
    Backends, Lookup, Outcome, PlannedRoute, Profile, Settings, Snapshot, TunnelPlan,
    bystanders::Reached,
    contest::try_on,
    context::PlanContext,
    facts::Facts,
    privacy, reach,
    request::{request, wishes},
    table::Limits,
};
use crate::{
    api::{NamespacedName, ObjectRef, TunnelId},
    finding::Finding,
    model::{Claim, Object, Record},
};

#[derive(Clone)]
pub struct Plan {
    /// False until the cluster has been read, when only faults in an object itself can be told.
    pub is_complete: bool,
    pub settings: Arc<Settings>,
    pub backends: &'static Backends,
    /// Without those that are being deleted.
    pub tunnels: RedBlackTreeMapSync<TunnelId, Arc<TunnelPlan>>,
    /// Every object that claims something or has a finding.
    pub outcomes: RedBlackTreeMapSync<ObjectRef, Outcome>,
    /// The routes that are no longer wanted but may still be served, also of tunnels that are being deleted.
    pub withdrawing: RedBlackTreeMapSync<TunnelId, Vec<Record>>,
    pub(super) facts: Facts,
}

impl Plan {
    pub fn incomplete(settings: &Settings, backends: &'static Backends) -> Plan {
        Plan {
            is_complete: false,
            settings: settings.clone().into(),
            backends,
            tunnels: Default::default(),
            outcomes: Default::default(),
            withdrawing: Default::default(),
            facts: Facts::default(),
        }
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.facts.snapshot
    }

    pub fn lookup(&self) -> Lookup<'_> {
        Lookup::once(&self.facts)
    }

    pub fn profile(&self, tunnel: &TunnelId) -> Option<&Profile> {
        self.tunnels.get(tunnel).map(|it| &*it.profile)
    }

    pub(super) fn context<'a>(&'a self, lookup: Lookup<'a>) -> PlanContext<'a> {
        PlanContext { lookup, settings: &self.settings, backends: self.backends }
    }

    /// What would become of `object` if it were stored now. It looks the claims up, and never replans.
    pub fn review(&self, object: &Object) -> Outcome {
        let context = self.context(self.lookup());
        let request = request(&context, object);
        let award = request.contests().and_then(|id| self.tunnels.get(id)).map(|tunnel| {
            let carrier = self.backends.of(tunnel.id().kind);
            let limits =
                Limits { tunnel: &tunnel.profile, carrier, lookup: &context.lookup, confirmed: Default::default() };
            try_on(&tunnel.table, &request, &limits)
        });
        let mut outcome = Outcome { request: request.into(), award: award.unwrap_or_default(), advice: Vec::new() };
        outcome.advice = reach::advice(&context, object, &outcome);
        outcome
    }

    /// What the object asks for, for a user who cannot see its tunnel.
    pub fn wishes(&self, object: &Object) -> Vec<Claim> {
        wishes(&self.context(self.lookup()), object)
    }

    /// What keeps a private source so while it is on no tunnel.
    pub fn private_stamp(&self, object: &Object, outcome: &Outcome) -> Option<Box<str>> {
        privacy::stamp(&self.context(self.lookup()), object, outcome)
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.outcomes.values().flat_map(Outcome::findings)
    }

    pub fn findings_of(&self, object: &ObjectRef) -> impl Iterator<Item = &Finding> + use<'_> {
        self.outcomes.get(object).into_iter().flat_map(Outcome::findings)
    }

    /// For a finding that takes more to make than a plan has.
    pub fn add_finding(&mut self, finding: Finding) {
        self.change_outcome(&finding.object.clone(), |outcome| outcome.add([finding]));
    }

    /// Makes an outcome when there is none, and drops one that says nothing.
    pub(super) fn change_outcome(&mut self, object: &ObjectRef, change: impl FnOnce(&mut Outcome)) {
        if let Some(outcome) = self.outcomes.get_mut(object) {
            change(outcome);
            if outcome.is_empty() {
                self.outcomes.remove_mut(object);
            }
        } else {
            let mut outcome = Outcome::new(object.clone());
            change(&mut outcome);
            if !outcome.is_empty() {
                self.outcomes.insert_mut(object.clone(), outcome);
            }
        }
    }

    /// The Gateway that a route's origin leads to, where that is known.
    pub fn gateway_of(&self, route: &PlannedRoute) -> Option<NamespacedName> {
        reach::gateway_of(&self.lookup(), route)
    }

    /// What a route of the tunnel also makes reachable, sorted.
    pub fn reached_by(&self, tunnel: &TunnelPlan, route: &PlannedRoute) -> Vec<Reached> {
        reach::reached_by(&self.lookup(), tunnel, route)
    }
}
