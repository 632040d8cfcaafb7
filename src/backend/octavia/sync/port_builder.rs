//! Decides the next step for one port: its listener, then its pool, members and monitor.

use serde_json::json;

use super::{
    actor::Haste,
    agenda::{Agenda, Task, listener_ranges, present_ranges},
    hosts::Host,
    look::{Built, FilledPool},
    openings::monitor_port,
    site::Site,
};
use crate::{
    api::Balanced,
    backend::octavia::{
        api::Provider,
        client::{Change, Door, Id, Member, PoolMember, Probe, Provisioning},
    },
    finding::{Code, Fault},
};

pub struct PortBuilder<'a> {
    pub site: &'a Site,
    pub members: &'a [&'a Host],
    pub name: String,
    pub door: Door,
    pub port: &'a Balanced,
    /// Whether it may still let in more, or lead elsewhere, than is wished.
    pub is_narrowed: bool,
}

impl PortBuilder<'_> {
    pub fn next(&self, built: &Built, agenda: &mut Agenda) -> Option<Task> {
        let (door, at, ranges) = (self.door, Some(self.door), listener_ranges(self.port, self.site.provider).to_vec());
        let balancer = built.balancer.id.clone();
        let create = Change::CreateListener { balancer, name: self.name.clone(), door, ranges: ranges.clone() };
        let Some(listener) = built.listener(door) else { return Some(Task::patient(create, at)) };
        let (id, pool) = (&listener.id, built.pool_of(listener));
        agenda.check_enabled(listener.admin_state_up, at, ("listener", "listener set"), id);
        let (differs, replace) =
            (present_ranges(listener) != ranges, Task::replacing(Change::DeleteListener(id.clone()), at, create));
        let set_ranges = Change::SetRanges { listener: id.clone(), ranges };
        let create_pool = Change::CreatePool {
            listener: id.clone(),
            name: self.name.clone(),
            transport: door.0,
            algorithm: self.site.algorithm,
        };
        match (listener.provisioning_status, pool) {
            // Which ranges it holds is unknown.
            (Provisioning::Error, _) if self.is_narrowed => Some(Task { haste: Haste::Urgent, ..replace }),
            (Provisioning::Error, None) => Some(replace),
            // Amphora marks all listeners when one change fails. They still work, and any update clears the mark.
            (Provisioning::Error, Some(_)) => Some(Task::replacing(set_ranges.clone(), at, set_ranges)),
            _ if differs => Some(Task::patient(set_ranges, at)),
            (_, None) => Some(Task::patient(create_pool, at)),
            (_, Some(FilledPool { pool, .. })) if pool.provisioning_status == Provisioning::Error => {
                Some(Task::replacing(Change::DeletePool(pool.id.clone()), at, create_pool))
            }
            (_, Some(filled)) => self.in_pool(filled, agenda),
        }
    }

    fn in_pool(&self, FilledPool { pool, monitor, members }: &FilledPool, agenda: &mut Agenda) -> Option<Task> {
        let (at, algorithm) = (Some(self.door), self.site.algorithm);
        agenda.check_enabled(pool.admin_state_up, at, ("pool", "pool set"), &pool.id);
        let Some(members) = members else {
            agenda.is_pending = true;
            return None;
        };
        let probe = if monitor_port(self.site, self.port).is_some() { Probe::Http } else { Probe::Connect };
        let create_monitor = Change::CreateMonitor { pool: pool.id.clone(), name: self.name.clone(), probe };
        match (self.fill(&pool.id, members, agenda), monitor) {
            (Some(task), _) if task.haste == Haste::Urgent => Some(task),
            (_, Some(monitor)) if !self.port.node_local => {
                Some(Task::patient(Change::DeleteMonitor(monitor.id.clone()), at))
            }
            (Some(task), _) => Some(task),
            // OVN takes a new algorithm for a pool, and goes on with the old one.
            _ if json!(algorithm) != pool.lb_algorithm && self.site.provider != Provider::Ovn => {
                Some(Task::patient(Change::SetAlgorithm { pool: pool.id.clone(), algorithm }, at))
            }
            (_, Some(monitor)) if monitor.provisioning_status == Provisioning::Error => {
                Some(Task::replacing(Change::DeleteMonitor(monitor.id.clone()), at, create_monitor))
            }
            (_, Some(_)) if pool.operating_status == "ERROR" => {
                let message = format!("no node passes the health monitor of {}", self.door);
                let fault = Fault::new(Code::OriginUnhealthy, message, "check that the Service has a ready pod");
                agenda.faults.push((at, fault));
                None
            }
            (_, Some(_)) => None,
            (_, None) => self.port.node_local.then(|| Task::patient(create_monitor, at)),
        }
    }

    /// With no node left, the members stay: all nodes look down when the control plane is cut off from them.
    fn fill(&self, pool: &Id, present: &[PoolMember], agenda: &mut Agenda) -> Option<Task> {
        let (at, port, monitor_port) = (Some(self.door), self.port.node_port, monitor_port(self.site, self.port));
        // The old node port may soon be another Service's.
        let leads_elsewhere = present.iter().any(|member| member.protocol_port != port);
        if self.members.is_empty() {
            agenda.fail(
                at,
                "no ready node can take its traffic".into(),
                "the tunnel's Ready condition says why".into(),
            );
            return leads_elsewhere.then(|| Task::urgent(Change::DeletePool(pool.clone())));
        }
        let is_wanted = |member: &PoolMember| {
            (monitor_port.is_none() || member.monitor_port == monitor_port)
                && self.members.iter().any(|host| host.address == member.address)
        };
        let members = self.members.iter().map(|host| Member {
            name: host.name.clone(),
            address: host.address,
            port,
            monitor_port,
        });
        let change = Change::SetMembers {
            pool: pool.clone(),
            subnet: self.site.member_subnet.clone(),
            members: members.collect(),
        };
        if present.iter().any(|member| member.provisioning_status == Provisioning::Error) {
            let haste = if leads_elsewhere { Haste::Urgent } else { Haste::Patient };
            Some(Task { haste, ..Task::replacing(change.clone(), at, change) })
        } else if leads_elsewhere {
            Some(Task { door: at, ..Task::urgent(change) })
        } else {
            (present.len() != self.members.len() || !present.iter().all(is_wanted)).then(|| Task::patient(change, at))
        }
    }
}
