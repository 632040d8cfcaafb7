//! What every step is given: the flags, this tunnel's inputs, and what earlier passes have learnt.

use std::{
    collections::{HashMap, HashSet},
    time::Instant,
};

use secrecy::SecretString;

use crate::{
    api::{NamespacedName, Protocol},
    backend::towonel::{
        api::{Edge, TunnelSpec},
        hub::{Endpoint, HubError},
        render::{EdgeTarget, ExtraEnvironment},
        rules::Agents,
    },
    model::{Ports, RouteKey},
    reconcile::{self, Refusals, deployment::DeploymentWrites},
};

pub type Pass<'a> = reconcile::Pass<'a, Towonel>;

pub struct Towonel {
    pub hub: Endpoint,
    /// For tunnels that name no key of their own.
    pub api_key: Option<SecretString>,
    pub environment: ExtraEnvironment,
    pub edge_targets: Vec<EdgeTarget>,
}

pub struct Inputs {
    pub spec: TunnelSpec,
    /// Those that may run.
    pub agents: Agents,
    /// Where the generated agent is, or would be.
    pub generated_agent: NamespacedName,
}

/// Nothing here is needed for a correct result: after a restart it is only learnt again.
#[derive(Default)]
pub struct Memory {
    pub refusals: Refusals<Call, HubError>,
    /// The hub names a port's edge only once.
    pub edges: HashMap<RouteKey, Edge>,
    /// False while an invite whose token never reached us may exist.
    pub orphans_deleted: bool,
    /// Lets the invite be freed when the key's Secret goes down with the namespace.
    pub api_key: Option<SecretString>,
    /// Whether the last pass found the agents running the current table.
    pub agents_settled: bool,
    /// The releases for which the agents have started anew. Once is enough for each.
    pub restarted_for: HashSet<Call>,
    /// By agent.
    pub deployments: HashMap<NamespacedName, DeploymentWrites>,
    /// How often each port was the only new one in a rollout that stalled.
    pub stalled_alone: HashMap<RouteKey, u32>,
    /// The numbers that were given up for that, which the hub goes on offering.
    pub unbindable: HashSet<(Protocol, u16)>,
    pub postponed_since: Option<Instant>,
    /// When agents began to drop their ports for a reissue, and for a deletion.
    pub reissue_drain: Option<Instant>,
    pub deletion_drain: Option<Instant>,
}

/// A call to the hub whose refusal is remembered.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Call {
    AddHostname(String),
    ListPorts,
    ListRegions,
    Reserve(RouteKey, Option<Ports>),
    Release(Protocol, Ports),
}
