//! Decides what one Service's load balancer and address need next. What closes comes before what opens.

use super::{
    actor::Haste,
    agenda::{Agenda, Task, close},
    hosts::Host,
    look::{Built, Found},
    port_builder::PortBuilder,
    site::Site,
    wish::Wish,
};
use crate::backend::octavia::{
    api::Provider,
    client::{Change, Door, FloatingIp, Id, Provisioning},
};

pub struct Builder<'a> {
    pub site: &'a Site,
    /// Of all that the Service has.
    pub name: String,
    pub wish: &'a Wish,
    pub members: &'a [&'a Host],
}

impl Builder<'_> {
    pub fn agenda(&self, found: &Found) -> Agenda {
        let (mut agenda, floating) =
            (Agenda::default(), self.site.floating_network.as_ref().filter(|_| !self.wish.is_private));
        let is_in_use = |address: &FloatingIp| found.balancers.iter().any(|built| built.has(address));
        let addresses = found.addresses.iter().filter(|_| floating.is_some());
        let address = addresses.min_by_key(|it| (!is_in_use(it), &it.created_at, &it.id));
        let staying =
            found.balancers.iter().filter(|it| it.balancer.provisioning_status != Provisioning::PendingDelete);
        let built = staying.min_by_key(|it| {
            (address.is_none_or(|address| !it.has(address)), &it.balancer.created_at, &it.balancer.id)
        });
        agenda.remove(
            found.addresses.iter().filter(|it| address.is_none_or(|kept| kept.id != it.id)),
            found.balancers.iter().filter(|it| built.is_none_or(|kept| kept.balancer.id != it.balancer.id)),
        );
        agenda.address = address.map(|it| it.floating_ip_address);
        let Some(built) = built else {
            let is_due = !self.wish.ports.is_empty() && !agenda.is_pending;
            agenda.tasks.extend(is_due.then(|| Task::patient(self.create_balancer(), None)));
            return agenda;
        };
        match built.balancer.provisioning_status {
            Provisioning::Active => self.build(built, &mut agenda),
            Provisioning::Error => self.recover(built, &mut agenda),
            Provisioning::Pending | Provisioning::PendingDelete => agenda.is_pending = true,
        }
        // Until its floating IP has gone, whatever opens would open to the world.
        if self.wish.is_private && !found.addresses.is_empty() {
            agenda.tasks.retain(|task| task.haste == Haste::Urgent && task.change.is_deletion());
        }
        let has_pool = |door: &Door| built.listener(*door).is_some_and(|listener| built.pool_of(listener).is_some());
        agenda.standing = self.wish.ports.keys().copied().filter(has_pool).collect();
        match floating {
            None => agenda.address = built.balancer.vip_address.filter(|_| !agenda.standing.is_empty()),
            Some(network) if address.is_none_or(|address| !built.has(address)) => {
                self.attach(built, network, address, &mut agenda)
            }
            Some(_) => {}
        }
        agenda
    }

    /// Last of all, so that the address never leads to a port which lacks its ranges.
    fn attach(&self, built: &Built, network: &Id, address: Option<&FloatingIp>, agenda: &mut Agenda) {
        let is_due = built.balancer.provisioning_status == Provisioning::Active
            && self.wish.ports.keys().any(|door| agenda.is_done(*door));
        agenda.standing.clear();
        let Some(port) = built.balancer.vip_port_id.clone().filter(|_| is_due) else { return };
        let change = match address {
            Some(address) => Change::MoveAddress { address: address.id.clone(), port },
            None => Change::CreateAddress { name: self.name.clone(), network: network.clone(), port },
        };
        agenda.tasks.push(Task::patient(change, None));
    }

    /// One in `ERROR` takes no change, but may still pass traffic. So it goes only if it has none to pass, or too much.
    fn recover(&self, built: &Built, agenda: &mut Agenda) {
        let (id, provider) = (&built.balancer.id, self.site.provider);
        let is_in_doubt = provider != Provider::Ovn && !self.wish.narrowed.is_empty();
        if built.listeners.is_empty() || is_in_doubt || !close(built, self.wish, provider).is_empty() {
            let task = Task::replacing(Change::DeleteBalancer(id.clone()), None, self.create_balancer());
            agenda.tasks.push(Task { haste: Haste::Urgent, ..task });
        } else {
            let help = format!(
                "have the cloud's owner fail it over, or run `openstack loadbalancer delete --cascade {id}` to get a new one"
            );
            agenda.fail(None, format!("load balancer {id} is in ERROR, and takes no change"), help);
        }
    }

    fn build(&self, built: &Built, agenda: &mut Agenda) {
        let Builder { site, wish, members, .. } = *self;
        agenda.tasks.extend(close(built, wish, site.provider));
        agenda.check_enabled(built.balancer.admin_state_up, None, ("load balancer", "set"), &built.balancer.id);
        for (&door, port) in &wish.ports {
            let (name, is_narrowed) =
                (format!("{}:{}-{}", self.name, door.0.as_str(), door.1), wish.narrowed.contains(&door));
            let task = PortBuilder { site, members, name, door, port, is_narrowed }.next(built, agenda);
            agenda.tasks.extend(task);
        }
        agenda.tasks.sort_by_key(|task| task.haste != Haste::Urgent);
        let is_used = |pool: &Id| built.listeners.iter().any(|it| it.default_pool_id.as_ref() == Some(pool));
        let unused = built.pools.iter().map(|it| &it.pool.id).filter(|pool| !is_used(pool));
        agenda.tasks.extend(unused.map(|pool| Task::patient(Change::DeletePool(pool.clone()), None)));
    }

    fn create_balancer(&self) -> Change {
        let Site { vip_subnet, provider_name, .. } = self.site;
        Change::CreateBalancer { name: self.name.clone(), subnet: vip_subnet.clone(), provider: provider_name.clone() }
    }
}
