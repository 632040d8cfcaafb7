//! What is to be done for one Service, and what of that closes something.

use std::{collections::BTreeSet, net::IpAddr};

use ipnet::Ipv4Net;

use super::{
    actor::Haste,
    look::{Built, Found},
    wish::Wish,
};
use crate::{
    api::Balanced,
    backend::octavia::{
        api::Provider,
        client::{Change, Door, FloatingIp, Id, PortListener, Provisioning},
    },
    finding::{Code, Fault},
    model::ranges::is_within,
};

#[derive(Debug, PartialEq)]
pub struct Task {
    pub change: Change,
    pub haste: Haste,
    /// Absent when it is for the whole Service.
    pub door: Option<Door>,
    /// For something in `ERROR`: the next attempt at it. That waits, or it would be made without pause.
    pub delays: Option<Change>,
}

#[derive(Debug, Default)]
pub struct Agenda {
    /// Of those for Octavia, only the first that is accepted is made.
    pub tasks: Vec<Task>,
    /// Each for one port, or for all.
    pub faults: Vec<(Option<Door>, Fault)>,
    /// A change is under way.
    pub is_pending: bool,
    pub address: Option<IpAddr>,
    /// The ports that lead from the address to a pool.
    pub standing: BTreeSet<Door>,
}

impl Task {
    pub fn urgent(change: Change) -> Task {
        Task { change, haste: Haste::Urgent, door: None, delays: None }
    }

    pub fn patient(change: Change, door: Option<Door>) -> Task {
        Task { change, haste: Haste::Patient, door, delays: None }
    }

    pub fn replacing(delete: Change, door: Option<Door>, create: Change) -> Task {
        Task { delays: Some(create), ..Task::patient(delete, door) }
    }
}

impl Agenda {
    /// For a Service that keeps nothing.
    pub fn releasing(found: &Found) -> Agenda {
        let mut agenda = Agenda::default();
        agenda.remove(found.addresses.iter(), found.balancers.iter());
        agenda
    }

    /// For when not all could be read. A port that waits for the firewall to narrow it closes meanwhile.
    pub fn closing(found: &Found, wish: &Wish, provider: Provider) -> Agenda {
        let (mut agenda, mut wish) = (Agenda::default(), wish.clone());
        agenda.remove(found.addresses.iter().filter(|_| wish.is_private), [].iter());
        wish.ports.retain(|door, _| provider != Provider::Ovn || !wish.narrowed.contains(door));
        let active = found.balancers.iter().filter(|it| it.balancer.provisioning_status == Provisioning::Active);
        agenda.tasks.extend(active.flat_map(|built| close(built, &wish, provider)));
        agenda
    }

    /// Whether nothing is open that should not be.
    pub fn is_tight(&self) -> bool {
        !self.is_pending && self.tasks.iter().all(|task| task.haste != Haste::Urgent)
    }

    pub fn is_done(&self, door: Door) -> bool {
        self.is_tight() && self.standing.contains(&door) && self.tasks.iter().all(|task| task.door != Some(door))
    }

    pub fn remove<'a>(
        &mut self,
        addresses: impl Iterator<Item = &'a FloatingIp>,
        balancers: impl Iterator<Item = &'a Built>,
    ) {
        self.tasks.extend(addresses.map(|address| Task::urgent(Change::DeleteAddress(address.id.clone()))));
        for Built { balancer, .. } in balancers {
            match balancer.provisioning_status {
                Provisioning::Pending | Provisioning::PendingDelete => self.is_pending = true,
                _ => self.tasks.push(Task::urgent(Change::DeleteBalancer(balancer.id.clone()))),
            }
        }
    }

    pub fn fail(&mut self, door: Option<Door>, message: String, help: String) {
        self.faults.push((door, Fault::new(Code::BalancerFailed, message, help)));
    }

    /// `command` is what follows `openstack loadbalancer` for a part of this kind.
    pub fn check_enabled(&mut self, is_enabled: bool, door: Option<Door>, (what, command): (&str, &str), id: &Id) {
        if !is_enabled {
            let help = format!("run `openstack loadbalancer {command} --enable {id}`");
            self.fail(door, format!("{what} {id} is disabled"), help);
        }
    }
}

/// For each listener that lets in more than is wished. If its ranges cannot be corrected, its deletion is next in line.
pub fn close(built: &Built, wish: &Wish, provider: Provider) -> Vec<Task> {
    let (mut unwanted, mut too_wide) = (Vec::new(), Vec::new());
    for listener in &built.listeners {
        let port = wish.ports.iter().find(|(door, _)| built.listener(**door).is_some_and(|it| it.id == listener.id));
        let delete = Change::DeleteListener(listener.id.clone());
        match port.map(|(_, port)| listener_ranges(port, provider)) {
            None => unwanted.push(delete),
            Some(ranges) if !is_within(&present_ranges(listener), ranges) => {
                too_wide.extend([Change::SetRanges { listener: listener.id.clone(), ranges: ranges.into() }, delete]);
            }
            Some(_) => {}
        }
    }
    unwanted.into_iter().chain(too_wide).map(Task::urgent).collect()
}

pub fn listener_ranges(port: &Balanced, provider: Provider) -> &[Ipv4Net] {
    if provider == Provider::Ovn { &[] } else { &port.source_ranges }
}

/// Sorted. One that cannot be read counts as everyone.
pub fn present_ranges(listener: &PortListener) -> Vec<Ipv4Net> {
    let ranges = listener.allowed_cidrs.iter().flatten().map(|range| range.parse().unwrap_or_default());
    BTreeSet::from_iter(ranges).into_iter().collect()
}
