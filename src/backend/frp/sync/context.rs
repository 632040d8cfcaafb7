//! What a pass over an FrpTunnel is given, and what it remembers.

use std::{collections::HashMap, sync::Arc, time::Instant};

use crate::{
    backend::frp::{
        admin::Admin,
        api::{ServerEntry, TunnelBody},
    },
    model::RouteKey,
    reconcile::deployment::DeploymentWrites,
};

pub type Pass<'a> = crate::reconcile::Pass<'a, Frp>;

pub struct Frp {
    pub admin: Admin,
}

pub struct Inputs {
    pub body: Arc<TunnelBody>,
    /// `spec.servers`, each with what its FrpServer settles.
    pub servers: Vec<ServerEntry>,
}

#[derive(Default)]
pub struct Memory {
    pub servers: HashMap<String, ServerMemory>,
    pub keys: HashMap<KeyPlace, (Instant, Key)>,
    /// How many picked ports a server has refused for each route.
    pub refused_picks: HashMap<RouteKey, u8>,
}

/// A private route's key, or why there is none.
#[derive(Clone)]
pub enum Key {
    Known(String),
    Absent(String),
    /// Its Secret could not be read, so the pods keep the key that they have.
    Unknown(String),
}

/// A namespace, a Secret and an entry of it.
pub type KeyPlace = (Arc<str>, String, String);

#[derive(Default)]
pub struct ServerMemory {
    pub writes: DeploymentWrites,
    /// A hash of the configuration and of who is logged in, and when that last changed.
    pub situation: Option<(u64, Instant)>,
    /// A hash of the situation and the refusals for which frpc was last made to ask again.
    pub retried: u64,
}
