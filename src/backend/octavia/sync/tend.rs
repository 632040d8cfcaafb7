//! Takes each Service one step further.

use std::time::{Duration, Instant};

use super::{
    actor::{Actor, Tried},
    agenda::{Agenda, Task},
    builder::Builder,
    context::Pass,
    firewall::Firewall,
    look::{Found, Look},
    openings::check_ranges,
    orphans,
    site::Site,
    standing::{AllTended, Tended},
    wish::{Wish, Wishes},
};
use crate::{
    api::Balanced,
    backend::octavia::{
        api::{Mark, Provider},
        client::{Api, Change, Door, Refusal},
    },
    finding::{Code, Fault},
    reconcile::{Ledger, Stop},
};

const PENDING_TOO_LONG: Duration = Duration::from_secs(600);

/// Those that want nothing come first, since they are to close.
pub async fn tend_all(
    pass: &mut Pass<'_>,
    (actor, site, wall): (&Actor, &Site, &Firewall),
    ledger: &Ledger<'_>,
    wishes: &Wishes,
    look: &mut Look,
    tended: &mut AllTended,
) -> Result<(), Stop> {
    let members: Vec<_> = wall.hosts.iter().filter(|host| host.is_ready && wall.lets_into(host)).collect();
    let leaving: Vec<_> = look.0.keys().filter(|service| !wishes.contains_key(service)).cloned().collect();
    for service in leaving.iter().chain(wishes.keys()) {
        let mut nothing = Found::default();
        let (found, mut wish) =
            (look.0.get_mut(service).unwrap_or(&mut nothing), wishes.get(service).cloned().unwrap_or_default());
        let mut agenda = if wish.ports.is_empty() && orphans::is_due(pass, ledger, service).await {
            Agenda::releasing(found)
        } else {
            let mut faults = close_unsafe_ports(&mut wish, site, wall, found);
            let lacking = |door: &Door| Some((Some(*door), wall.lacking.get(&(service.clone(), *door))?.clone()));
            faults.extend(wish.ports.keys().filter_map(lacking));
            if !wish.ports.is_empty() {
                pass.memory.members.fill(&actor.cloud, found).await?;
            }
            let name = Mark(&pass.own_status.mark).name_for(service);
            let agenda = Builder { site, name, wish: &wish, members: &members }.agenda(found);
            Agenda { faults: [faults, agenda.faults].concat(), ..agenda }
        };
        if agenda.is_pending {
            actor.look_again();
            let since = pass.memory.pending_since.entry(service.clone()).or_insert_with(Instant::now);
            agenda.faults.extend((since.elapsed() > PENDING_TOO_LONG).then(|| {
                let message = "its load balancer has been busy with one change for over ten minutes";
                (None, Fault::new(Code::BalancerFailed, message, "ask the cloud's owner to look at it"))
            }));
        }
        for task in &agenda.tasks {
            if let Change::SetMembers { pool, .. } = &task.change {
                pass.memory.members.forget(pool);
            }
        }
        tended.insert(service.clone(), carry_out(actor, agenda).await?);
    }
    Ok(())
}

/// Takes the ports that would be open to more than was asked out of the wish, and says why.
fn close_unsafe_ports(wish: &mut Wish, site: &Site, wall: &Firewall, found: &Found) -> Vec<(Option<Door>, Fault)> {
    let not_private = |why: String, help| {
        Err(Fault::new(Code::RangesNotEnforced, format!("it is closed, since it would not be private: {why}"), help))
    };
    let is_private = wish.is_private;
    let check = |door: Door, port: &Balanced| match &found.foreign_address {
        _ if is_private && !site.is_vip_private => {
            not_private("the tunnel's subnet has public addresses".into(), "use a tunnel with a private subnet")
        }
        Some(address) if is_private => {
            not_private(format!("floating IP {} leads to it", address.floating_ip_address), "detach that address")
        }
        _ if port.node_port == 0 => {
            Err(Fault::new(Code::BalancerFailed, format!("{door} has no node port"), "give it a nodePort"))
        }
        _ if site.provider == Provider::Ovn && !port.source_ranges.is_empty() => {
            check_ranges(site, &wall.hosts, &wall.groups, Door(door.0, port.node_port), &port.source_ranges)
        }
        _ => Ok(()),
    };
    let mut faults = Vec::new();
    wish.ports.retain(|door, port| check(*door, port).map_err(|fault| faults.push((Some(*door), fault))).is_ok());
    faults
}

/// Octavia takes one change to a load balancer at a time. One that it refuses holds up no other.
pub async fn carry_out(actor: &Actor, mut agenda: Agenda) -> Result<Tended, Stop> {
    let (mut advanced, mut is_busy) = (Vec::new(), false);
    for Task { change, haste, door, delays } in &agenda.tasks {
        let is_for_octavia = change.api() == Api::Octavia;
        if is_for_octavia && is_busy {
            continue;
        }
        match actor.apply(change, *haste).await? {
            Tried::Refused(fault) => {
                agenda.faults.push((*door, fault));
                continue;
            }
            Tried::Done(()) => {
                advanced.push(*door);
                delays.iter().for_each(|again| _ = actor.put_off(again, Refusal::Failed));
            }
            Tried::Busy => {}
        }
        is_busy |= is_for_octavia;
    }
    Ok(Tended { agenda, advanced })
}
