//! What a tunnel's sources must know of it. It changes with the spec, and not with a pass's progress.

use std::{collections::BTreeSet, sync::Arc};

use super::{Balancers, entry_names::keys_of};
use crate::{
    api::{AgentRecord, ObjectRef, Protocol, TunnelId},
    finding::{Code, Fault},
    model::{Address, Claim, Hostname, Policy, Pool, RouteKey, Servers},
    source::Carries,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Profile {
    pub id: TunnelId,
    pub carries: &'static Carries,
    /// Held on the remote side, with no route.
    pub extra_hostnames: BTreeSet<Hostname>,
    pub pool: Option<Pool>,
    pub balancers: Option<Balancers>,
    /// Where its generated agent is or would be, if that is a resource.
    pub generated_agent: Option<ObjectRef>,
    /// `status.agents`.
    pub recorded_agents: Vec<AgentRecord>,
    pub(super) is_default: bool,
    pub(super) created: Arc<str>,
    /// Absent when every namespace may do everything.
    pub(super) policy: Option<Policy>,
    pub(super) without_agent_ref: Result<AgentChoice, Fault>,
    /// While its spec cannot be read, its record is all that says what it allows.
    pub(super) frozen: Option<BTreeSet<(ObjectRef, RouteKey)>>,
}

/// Which agent a source relies on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AgentChoice {
    Generated,
    HandWritten,
}

impl Profile {
    /// Whether the namespace may run an agent, and so be given the tunnel's token.
    pub fn check_agent(&self, namespace: &str) -> Result<(), Fault> {
        let was_allowed = |held: &BTreeSet<(ObjectRef, RouteKey)>| {
            *self.id.namespace == *namespace
                || self.recorded_agents.iter().any(|agent| agent.namespace == namespace)
                || held.iter().any(|(source, _)| source.kind.is_companion() && *source.namespace == *namespace)
        };
        match (&self.frozen, &self.policy) {
            (Some(held), _) if !was_allowed(held) => Err(self.takes_nothing_new()),
            (_, Some(policy)) => policy.check_agent(&self.id, namespace),
            (_, None) => Ok(()),
        }
    }

    pub(super) fn check_claim(&self, source: &ObjectRef, claim: &Claim) -> Result<(), Fault> {
        self.balancers.as_ref().map_or(Ok(()), |balancers| balancers.check(&self.id, &claim.entry))?;
        let keys = || keys_of(source, &claim.entry.key, self.carries);
        match (&self.frozen, &self.policy) {
            (Some(held), _) if !keys().any(|key| held.contains(&(source.clone(), key))) => {
                Err(self.takes_nothing_new())
            }
            (_, Some(policy)) => policy.check_claim(&self.id, &source.namespace, claim),
            (_, None) => Ok(()),
        }
    }

    /// Whatever else may be wrong with its claim.
    pub fn admits_hostname(&self, namespace: &str, hostname: &Hostname) -> bool {
        self.policy.as_ref().is_none_or(|policy| policy.allows_hostname(&self.id, namespace, hostname))
    }

    /// Whether the namespace may do anything at all.
    pub(super) fn check_namespace(&self, namespace: &str) -> Result<(), Fault> {
        self.policy.as_ref().map_or(Ok(()), |policy| policy.check_namespace(&self.id, namespace))
    }

    /// Whether two namespaces may each have paths of one hostname.
    pub fn lets_share(&self, hostname: &Hostname, namespaces: [&str; 2]) -> bool {
        let is_named = |policy: &Policy| namespaces.iter().all(|it| policy.names_hostname(&self.id, it, hostname));
        namespaces[0] == namespaces[1] || self.policy.as_ref().is_some_and(is_named)
    }

    /// How many of the claims its policy grants, and whether it knows the namespace at all.
    pub(super) fn welcome(&self, namespace: &str, claims: &[Claim]) -> (usize, bool) {
        let is_granted =
            |claim| self.policy.as_ref().is_none_or(|it| it.check_claim(&self.id, namespace, claim).is_ok());
        (claims.iter().filter(|claim| is_granted(claim)).count(), self.check_namespace(namespace).is_ok())
    }

    /// The machines that these servers are.
    pub fn identities<'a>(&'a self, servers: &'a Servers) -> impl Iterator<Item = &'a str> {
        self.pool.iter().flat_map(|pool| pool.among(servers)).map(|server| &*server.identity)
    }

    /// What a public port occupies beyond this tunnel.
    pub(super) fn addresses_of<'a>(
        &'a self,
        servers: &'a Servers,
        protocol: Protocol,
        number: u16,
    ) -> impl Iterator<Item = Address> + 'a {
        let pooled = self.pool.iter().flat_map(|pool| pool.among(servers));
        let pooled = pooled.map(move |server| Address::ServerPort(server.identity.clone(), protocol, number));
        let is_shared = self.pool.is_none() && !self.carries.may_be_private();
        pooled.chain(is_shared.then_some(Address::Port(self.id.kind, protocol, number)))
    }

    fn takes_nothing_new(&self) -> Fault {
        let message = format!("the spec of tunnel {} cannot be read, so it takes nothing new", self.id);
        Fault::new(Code::TunnelNotReady, message, "its Ready condition names the field to correct").about(&self.id)
    }
}
