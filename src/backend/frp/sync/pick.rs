//! Picks a public port for a route that names none. frps would pick anew at each login, and for each replica.

use std::{
    collections::{HashMap, HashSet},
    ops::RangeInclusive,
};

use crate::{
    api::{RouteState, Transport},
    finding::{Code, Fault},
    model::naming::sha256_hex,
    model::{Pool, PortList, Ports, Record, RouteKey},
    plan::Table,
    reconcile::Ledger,
};

/// On a server that allows every port: clear of common services, of node ports and of Linux's own picks.
const USUAL: RangeInclusive<u16> = 20_000..=29_999;
const FIRST_UNPRIVILEGED: u16 = 1024;
const MAX_REFUSED_PICKS: u8 = 5;

/// `leaving` are the routes that are being withdrawn. `was_never_served` says whether a refused pick may be given up.
pub fn pick_ports(
    ledger: &mut Ledger,
    (table, pool): (&Table, &Pool),
    leaving: &[Record],
    refused_picks: &mut HashMap<RouteKey, u8>,
    was_never_served: impl Fn(&Record) -> bool,
) {
    refused_picks.retain(|key, _| table.routes.contains_key(key));
    for (key, planned) in table.routes.iter().filter(|(_, it)| it.entry.pin.is_none() && !it.entry.options.is_private())
    {
        let (RouteKey::Port(transport, _), Some(route)) = (key, ledger.routes.get(key)) else { continue };
        let refusals = refused_picks.entry(key.clone()).or_default();
        if route.ports.is_some() {
            if !route.is_stalled_by(Code::PortRefused) || !was_never_served(route) || *refusals >= MAX_REFUSED_PICKS {
                continue;
            }
            *refusals += 1;
        }
        let others = ledger.routes.values().chain(ledger.held.values()).chain(leaving);
        let neighbours = others.filter(|it| it.key.protocol() == key.protocol() && it.servers.meet(&planned.servers));
        let taken = neighbours.filter_map(|it| it.ports).flat_map(Ports::numbers).collect();
        let picked = pick(pool, route, *transport, &taken, *refusals);
        let Some(route) = ledger.routes.get_mut(key) else { continue };
        match picked {
            Some(number) => {
                route.ports = Some(Ports::single(number));
                route.advance(RouteState::Pending);
            }
            None if route.ports.is_some() => {}
            None => {
                let message =
                    format!("server {} has no free {} port to pick", route.servers.join(", "), key.protocol());
                route.stall(
                    RouteState::Refused,
                    &Fault::new(Code::PortRefused, message, "allow more ports, or name one"),
                );
            }
        }
    }
}

/// The search begins at a place that follows from the name, so that a freed number is not the next one given out.
fn pick(pool: &Pool, route: &Record, transport: Transport, taken: &HashSet<u16>, attempt: u8) -> Option<u16> {
    let (servers, usual) = (pool.among(&route.servers), PortList::from_iter([USUAL]));
    let allowed = servers.clone().map(|server| server.allowed(transport)).find(|it| !it.is_any()).unwrap_or(&usual);
    let candidates: Vec<u16> = allowed.numbers().filter(|number| *number >= FIRST_UNPRIVILEGED).collect();
    let hash =
        sha256_hex(&format!("{} {attempt}", route.key)).get(..7).and_then(|it| usize::from_str_radix(it, 16).ok())?;
    let (before, after) = candidates.split_at_checked(hash.checked_rem(candidates.len())?)?;
    let is_allowed =
        |number| servers.clone().all(|server| server.check(&route.key, Some(Ports::single(number))).is_ok());
    after.iter().chain(before).copied().find(|number| !taken.contains(number) && is_allowed(*number))
}
