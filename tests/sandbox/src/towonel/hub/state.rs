//! What the hub stores, and how it is set up.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::Serialize;

use crate::towonel::{API_KEY, HUB_OPERATOR_KEY, Protocol, STRANGER_KEY};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Invite {
    #[serde(rename = "invite_id")]
    pub id: String,
    pub name: String,
    pub hostnames: Vec<String>,
    /// `pending`, `claimed` or `revoked`.
    pub status: &'static str,
    pub expires_at_ms: Option<u64>,
    #[serde(rename = "tenant_id")]
    pub tenant: String,
    pub created_at_ms: u64,
    pub region: Option<String>,
    pub failover_regions: Vec<String>,
    #[serde(skip)]
    pub token: String,
    /// The key that made it.
    #[serde(skip)]
    pub owner: String,
    /// The hostnames that an agent found on the invite when it last started. Only these are routed.
    #[serde(skip)]
    pub published: Vec<String>,
}

impl Invite {
    pub(super) fn is_live(&self) -> bool {
        self.status != "revoked"
    }

    pub(super) fn holds(&self, hostname: &str) -> bool {
        self.is_live() && self.hostnames.iter().any(|held| held.eq_ignore_ascii_case(hostname))
    }

    pub(super) fn is_visible_to(&self, key: &str) -> bool {
        key == HUB_OPERATOR_KEY || key == self.owner
    }

    /// The primary region, then those for failover.
    pub(super) fn regions(&self) -> impl Iterator<Item = &str> {
        let primary = self.region.as_deref().unwrap_or("EU");
        std::iter::once(primary).chain(self.failover_regions.iter().map(String::as_str))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reservation {
    #[serde(skip)]
    pub tenant: String,
    pub port: u16,
    pub port_end: u16,
    pub protocol: Protocol,
    pub ip: Option<String>,
    pub label: Option<String>,
    pub claimed_at_ms: u64,
}

impl Reservation {
    pub(super) fn overlaps(&self, protocol: Protocol, first: u16, last: u16) -> bool {
        self.protocol == protocol && self.port <= last && first <= self.port_end
    }
}

/// A public port that an agent has asked for. It outlives that agent.
#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    pub tenant: String,
    pub protocol: Protocol,
    pub name: String,
    pub first: u16,
    pub last: u16,
}

impl Binding {
    pub(super) fn overlaps(&self, protocol: Protocol, first: u16, last: u16) -> bool {
        self.protocol == protocol && self.first <= last && first <= self.last
    }
}

#[derive(Clone, Debug)]
pub struct Settings {
    /// Each is an account of its own.
    pub keys: BTreeSet<String>,
    /// The regions that have an edge, with that edge's public IP if it advertises one.
    pub edges: BTreeMap<String, Option<String>>,
    /// On here, though off by default in Towonel, since it is the stricter of the two.
    pub require_reservation: bool,
    /// Reservations for each account.
    pub port_quota: Option<usize>,
    /// Ports that can be reserved but not bound, as when another tenant has bound them without a reservation.
    pub refused_bindings: BTreeSet<u16>,
    /// Hostnames with one of these endings get a 400.
    pub refused_suffixes: Vec<String>,
    /// Off for a hub from before port ranges: it ignores them in requests and sends no `port_end`.
    pub ranges: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let edges = [("EU", "203.0.113.7"), ("CA", "203.0.113.8")];
        Self {
            keys: [API_KEY, STRANGER_KEY, HUB_OPERATOR_KEY].map(String::from).into(),
            edges: edges.map(|(region, ip)| (region.into(), Some(ip.into()))).into(),
            require_reservation: true,
            port_quota: None,
            refused_bindings: BTreeSet::new(),
            refused_suffixes: Vec::new(),
            ranges: true,
        }
    }
}

#[derive(Default)]
pub struct State {
    pub settings: Settings,
    /// The address in tokens.
    pub public_url: String,
    /// Where agents dial the edge.
    pub edge_address: String,
    /// Oldest first, as are the reservations.
    pub invites: Vec<Invite>,
    pub reservations: Vec<Reservation>,
    pub bindings: Vec<Binding>,
}

impl State {
    /// Bindings stay behind, as in Towonel, and keep other tenants off their ports.
    pub fn remove_invite(&mut self, id: &str) {
        for invite in self.invites.extract_if(.., |invite| invite.id == id) {
            self.reservations.retain(|reservation| reservation.tenant != invite.tenant);
        }
    }

    pub fn tenant_serving(&self, pattern: &str) -> Option<String> {
        let publishes = |invite: &&Invite| invite.published.iter().any(|name| name.eq_ignore_ascii_case(pattern));
        let invite = self.invites.iter().filter(publishes).find(|invite| invite.holds(pattern))?;
        Some(invite.tenant.clone())
    }

    pub fn binding_on(&self, protocol: Protocol, port: u16) -> Option<Binding> {
        let binding = self.bindings.iter().find(|binding| binding.overlaps(protocol, port, port))?;
        let is_live = |invite: &Invite| invite.tenant == binding.tenant && invite.is_live();
        self.invites.iter().any(is_live).then(|| binding.clone())
    }
}

pub fn now_ms() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}
