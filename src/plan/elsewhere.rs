//! Hostnames and ports that other tunnels hold.

use std::{collections::HashMap, sync::Arc};

use super::{Snapshot, Table};
use crate::{
    api::{NamespacedName, Protocol},
    finding::{Code, Fault},
    source::Ports,
};

/// What each tunnel holds on the hub, where hostnames and bound ports are unique.
///
/// Only what the hub has confirmed counts, so a tunnel with no working key cannot squat on a name.
#[derive(Clone, Debug, Default)]
pub(super) struct Elsewhere {
    hostnames: HashMap<Arc<str>, Vec<NamespacedName>>,
    ports: HashMap<(Protocol, u16), Vec<NamespacedName>>,
}

/// [`Elsewhere`], as one tunnel sees it.
#[derive(Clone, Copy)]
pub(super) struct Rivals<'a> {
    all: &'a Elsewhere,
    of: &'a NamespacedName,
}

impl Elsewhere {
    pub fn confirmed(snapshot: &Snapshot) -> Elsewhere {
        let mut elsewhere = Elsewhere::default();
        elsewhere.hostnames.reserve(snapshot.tunnels.values().map(|it| it.status.authorized_hostnames.len()).sum());
        for (id, tunnel) in &snapshot.tunnels {
            for hostname in &tunnel.status.authorized_hostnames {
                let holders = elsewhere.hostnames.entry(hostname.to_ascii_lowercase().into());
                holders.or_insert_with(|| Vec::with_capacity(1)).push(id.clone());
            }
            for allocation in &tunnel.status.port_allocations {
                elsewhere.ports.entry((allocation.protocol, allocation.listen_port)).or_default().push(id.clone());
            }
        }
        elsewhere
    }

    pub fn add_table(&mut self, id: &NamespacedName, table: &Table) {
        for (key, route) in &table.routes {
            if key.is_https() {
                self.hostnames.entry(key.name.clone()).or_default().push(id.clone());
            }
            for number in route.ports.into_iter().flat_map(Ports::numbers) {
                self.ports.entry((key.protocol, number)).or_default().push(id.clone());
            }
        }
    }

    pub fn rivals_of<'a>(&'a self, tunnel: &'a NamespacedName) -> Rivals<'a> {
        Rivals { all: self, of: tunnel }
    }
}

impl Rivals<'_> {
    pub fn check_hostname(self, hostname: &str) -> Result<(), Fault> {
        self.check(self.all.hostnames.get(hostname), Code::HostnameConflict, &hostname)
    }

    pub fn check_port(self, protocol: Protocol, pin: Ports) -> Result<(), Fault> {
        pin.numbers().try_for_each(|number| {
            self.check(
                self.all.ports.get(&(protocol, number)),
                Code::PortConflict,
                &format_args!("public {protocol} port {number}"),
            )
        })
    }

    fn check(
        self,
        holders: Option<&Vec<NamespacedName>>,
        code: Code,
        what: &dyn std::fmt::Display,
    ) -> Result<(), Fault> {
        match holders.filter(|holders| !holders.contains(self.of)).and_then(|holders| holders.first()) {
            Some(tunnel) => Err(Fault::new(
                code,
                format!("{what} is held by tunnel {tunnel}"),
                "pick another, or free it there first",
            )),
            None => Ok(()),
        }
    }
}
