//! How far each route has come, and the tunnel's `Ready` and `Serving`.

use std::collections::BTreeMap;

use super::{agenda::Agenda, context::Pass, firewall::Firewall, look::Look, wish::place_of};
use crate::{
    api::{
        NamespacedName, RouteState,
        conditions::{RECONCILING, SERVING},
    },
    backend::octavia::client::Door,
    finding::list,
    model::Record,
    reconcile::{
        Ledger,
        serving::{Wording, serving},
    },
};

/// One Service's agenda, with what became of it.
pub struct Tended {
    pub agenda: Agenda,
    /// The ports for which a change was accepted. Nothing stands for all.
    pub advanced: Vec<Option<Door>>,
}

pub type AllTended = BTreeMap<NamespacedName, Tended>;

/// A route stays Ready while its members change, and keeps its fault until something is done about that.
pub fn judge(ledger: &mut Ledger, tended: &AllTended) {
    for route in ledger.routes.values_mut() {
        let Some((service, door)) = place_of(route) else { continue };
        let Some(Tended { agenda, advanced }) = tended.get(&service) else { continue };
        let concerns_it = |about: &Option<Door>| about.is_none_or(|about| about == door);
        route.address = agenda.address.map(|address| address.to_string()).unwrap_or_default();
        match agenda.faults.iter().find(|(about, _)| concerns_it(about)) {
            Some((_, fault)) => route.stall(RouteState::Pending, fault),
            None if agenda.is_done(door) => route.advance(RouteState::Ready),
            None if route.state == RouteState::Ready && agenda.standing.contains(&door) => {}
            None if route.state == RouteState::Ready || advanced.iter().any(concerns_it) => {
                route.advance(RouteState::Pending)
            }
            None => {}
        }
    }
}

/// A route may be served for as long as its rule is there, or its listener is not known to be right.
pub fn track_withdrawals(pass: &mut Pass, look: &Look, wall: &Firewall, tended: &AllTended) {
    let is_open = |route: &&Record| {
        let Some((service, door)) = place_of(route) else { return false };
        let node_port = route.options.balanced.as_ref().map(|it| Door(door.0, it.node_port));
        let listens = look.0.get(&service).is_some_and(|found| found.listens_at(door));
        node_port.is_some_and(|it| wall.left_open.contains(&it))
            || listens && tended.get(&service).is_none_or(|it| !it.agenda.is_tight())
    };
    pass.still_served(pass.unwanted().iter().filter(is_open).cloned().collect());
}

pub fn describe_ready(pass: &mut Pass, wall: &Firewall) {
    let ready = || wall.hosts.iter().filter(|host| host.is_ready);
    let shut: Vec<_> = ready().filter(|host| !wall.lets_into(host)).map(|host| &host.name).collect();
    let missing = match &wall.missing[..] {
        [] => String::new(),
        nodes => format!("; {} has no port on the members' subnet, so check spec.memberSubnetId", list(nodes)),
    };
    match (&wall.trouble, ready().count()) {
        (Some(fault), _) => pass.not_ready("FirewallFailed", fault.to_string()),
        (None, 0) => pass.not_ready("NoNodes", format!("no node is ready to take traffic{missing}")),
        (None, count) if shut.is_empty() => pass.ready(format!("logged in; nodes that take traffic: {count}{missing}")),
        _ if pass.inputs.body.spec.security_group_id.is_empty() => {
            pass.pending(RECONCILING, "the security group is not on every node yet")
        }
        _ => pass.not_ready(
            "GroupNotAttached",
            format!("the group in spec.securityGroupId is not on the port of {}; attach it there", list(shut)),
        ),
    }
}

pub fn describe_serving(pass: &mut Pass) {
    let wording = Wording {
        behind: "the load balancers do not have the latest change yet",
        current: "the load balancers are active, and have the current routes",
    };
    let (holds, reason, message) = serving(&pass.status, |_| false, String::new(), &wording);
    pass.conditions().set(SERVING, holds, reason, message);
}
