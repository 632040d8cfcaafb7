//! The hub's requests and answers.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{
    api::Protocol,
    model::{Ports, Record},
};

#[derive(Serialize)]
pub struct NewInvite<'a> {
    pub name: &'a str,
    pub hostnames: &'a [&'a str],
    pub region: &'a str,
    pub failover_regions: &'a BTreeSet<String>,
    pub expires_in_secs: i64,
}

#[derive(Deserialize)]
pub(super) struct CreatedInvite {
    pub token: String,
    pub invite_id: String,
}

#[derive(Deserialize)]
pub(super) struct Invites {
    pub invites: Vec<Invite>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Invite {
    pub invite_id: String,
    pub tenant_id: String,
    pub name: String,
    pub hostnames: Vec<String>,
    pub status: InviteStatus,
    pub expires_at_ms: Option<i64>,
    pub created_at_ms: Option<i64>,
    pub region: Option<String>,
    pub failover_regions: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum InviteStatus {
    /// No agent has ever started with its token.
    Pending,
    Revoked,
    #[serde(other)]
    Claimed,
}

#[derive(Serialize)]
pub(super) struct Hostnames<'a> {
    pub hostnames: &'a [&'a str],
}

#[derive(Deserialize)]
pub(super) struct Regions {
    pub regions: Vec<Region>,
}

#[derive(Deserialize)]
pub struct Region {
    pub region: String,
    pub role: String,
    #[serde(default)]
    pub edges: Vec<RegionEdge>,
}

#[derive(Deserialize)]
pub struct RegionEdge {
    #[serde(default)]
    pub public_ips: Vec<String>,
}

#[derive(Serialize)]
pub struct NewReservation<'a> {
    protocol: Protocol,
    label: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    preferred: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    port_start: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    port_end: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ip: Option<&'a str>,
}

impl<'a> NewReservation<'a> {
    /// Without `ports` the hub picks one; without `ip` it picks the edge.
    pub fn new(protocol: Protocol, label: &'a str, ports: Option<Ports>, ip: Option<&'a str>) -> Self {
        let (first, port_end) = (ports.map(|ports| ports.first), ports.and_then(|ports| ports.last));
        let (preferred, port_start) = if port_end.is_some() { (None, first) } else { (first, None) };
        NewReservation { protocol, label, preferred, port_start, port_end, ip }
    }
}

#[derive(Deserialize)]
pub(super) struct Reservations {
    pub ports: Vec<Reservation>,
}

#[derive(Deserialize)]
pub(super) struct AvailablePorts {
    pub ports: Vec<u16>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Reservation {
    pub protocol: Protocol,
    port: u16,
    port_end: Option<u16>,
    /// Where clients connect.
    pub ip: Option<String>,
    pub label: Option<String>,
    /// Only in the answer that makes the reservation.
    pub edge: Option<ReservedEdge>,
}

impl Reservation {
    pub fn ports(&self) -> Ports {
        Ports { first: self.port, last: self.port_end.filter(|last| *last != self.port) }
    }

    pub fn is_for_record(&self, record: &Record) -> bool {
        record.ports.is_some_and(|ports| self.is_for(record.key.protocol(), ports))
    }

    pub fn is_for(&self, protocol: Protocol, ports: Ports) -> bool {
        self.protocol == protocol && self.ports().numbers() == ports.numbers()
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ReservedEdge {
    pub node_id: String,
    pub addresses: Vec<String>,
}
