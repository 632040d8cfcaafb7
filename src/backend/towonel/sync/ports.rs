//! Reserves public ports before agents bind them, and releases them afterwards. The hub says what the hub holds.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::IpAddr,
    time::{Duration, Instant},
};

use super::{
    calls::ask,
    context::{Call, Pass},
    pick::Wish,
    port_needs::{Reserved, Sequel, Wants, is_pinned, label},
    repair::restart_agents_if_lost,
    session::Session,
    survey::Survey,
};
use crate::{
    api::RouteState,
    backend::towonel::{
        api::{Edge, PortAllocation, conditions},
        hub::{HubError, Reservation},
    },
    finding::{Code, Fault, list},
    model::{Ports, Record, RouteKey},
    plan::Table,
    reconcile::{Ledger, Stop},
};

/// One stalled rollout may have had another cause.
const STALLS_BEFORE_RENUMBERING: u32 = 2;

pub async fn reserve_ports(
    pass: &mut Pass<'_>,
    session: &Session,
    table: &Table,
    survey: &Survey,
    ledger: &mut Ledger<'_>,
) -> Result<Reserved, Stop> {
    let had_ports = !pass.own_status.port_allocations.is_empty() || !ledger.held.is_empty();
    let (listed, unsupported) = match ask(pass, Call::ListPorts, session.hub.ports(&session.invite.tenant_id)).await {
        Ok(all) => (all, None),
        // A hub that once reserved a port is not too old for it: that 404 is from a proxy in front of it.
        Err(error @ HubError::NoRoute(_)) if !had_ports => (Vec::new(), Some(error)),
        Err(error) => return Err(error.into()),
    };
    let mut reserved = Reserved::matched(listed, pass.id, table, ledger, |key| numbers_to_avoid(pass, key), pass.now);
    if let Some(end) =
        ledger.held.values().filter_map(|it| Some(it.until.as_ref()?.0)).filter(|end| *end > pass.now).min()
    {
        pass.again_at(end);
    }
    if pass.status.condition(conditions::PORTS_RESERVED).is_none() {
        reserved.hold_spare(pass.id, ledger);
        pass.again_in(pass.leader.port_hold);
    }
    restart_agents_if_lost(pass, survey, ledger, |key| key.is_port() && !reserved.by_route.contains_key(key)).await?;

    let renumbered = give_up_unbindable(pass, table, ledger, &mut reserved);
    let mut wants = Wants::of(ledger, &reserved, &renumbered);
    for key in wants.keys() {
        ledger.routes.entry(key.clone()).and_modify(|route| route.advance(RouteState::Pending));
    }
    while let Some((key, ports)) = wants.next(&reserved.spare) {
        let Some(route) = ledger.routes.get_mut(&key) else { continue };
        let answer = match &unsupported {
            Some(error) => Err(error.clone()),
            None => reserve(pass, session, route, ports).await,
        };
        match answer {
            Ok(reservation) => drop(reserved.by_route.insert(key, reservation)),
            Err(error) => match wants.denied((key, ports), &error, table) {
                Sequel::AskedAgain => {}
                Sequel::Refused => route.stall(RouteState::Refused, &refusal(route, &error)),
                Sequel::Failed => pass.note(error)?,
            },
        }
    }
    record_allocations(pass, &reserved.by_route, ledger);
    let (holds, reason, message) = ports_condition(table, ledger, wants.first_failure());
    pass.conditions().set(conditions::PORTS_RESERVED, holds, reason, message);
    Ok(reserved)
}

/// The hub's picks with which no agent becomes ready, although agents work without them. They become spare.
fn give_up_unbindable(pass: &mut Pass, table: &Table, ledger: &Ledger, reserved: &mut Reserved) -> BTreeSet<RouteKey> {
    let memory = &mut *pass.memory;
    memory.stalled_alone.retain(|key, _| ledger.routes.get(key).is_some_and(|route| route.state != RouteState::Ready));
    let is_hopeless = |key: &RouteKey, stalls: &mut u32| {
        let is_left_out = ledger.routes.get(key).is_some_and(|route| route.is_stalled_by(Code::PortNotBound));
        memory.agents_settled && *stalls >= STALLS_BEFORE_RENUMBERING && is_left_out && !is_pinned(table, key)
    };
    let hopeless: BTreeSet<RouteKey> = memory.stalled_alone.extract_if(is_hopeless).map(|(key, _)| key).collect();
    for reservation in hopeless.iter().filter_map(|key| reserved.by_route.remove(key)) {
        memory.unbindable.insert((reservation.protocol, reservation.ports().first));
        reserved.spare.push(reservation);
    }
    hopeless
}

/// The numbers that clients may still take for another route's, and those that no agent could bind.
fn numbers_to_avoid(pass: &Pass, key: &RouteKey) -> BTreeSet<u16> {
    let records = pass.tunnel.status.routes().iter().chain(pass.status.routes()).chain(&pass.status.withdrawing);
    let others = records.filter(|it| it.key.protocol() == key.protocol() && it.key != *key && it.holds());
    let unbindable = pass.memory.unbindable.iter().filter(|(protocol, _)| *protocol == key.protocol());
    others.filter_map(|it| it.ports).flat_map(Ports::numbers).chain(unbindable.map(|(_, number)| *number)).collect()
}

/// Asks for `ports`, or else for any, on the address that the route had before if the hub allows.
async fn reserve(
    pass: &mut Pass<'_>,
    session: &Session,
    route: &Record,
    ports: Option<Ports>,
) -> Result<Reservation, HubError> {
    let (key, label) = (&route.key, label(pass.id, route.key.name()));
    let ip = Some(route.address.as_str()).filter(|address| address.parse::<IpAddr>().is_ok());
    let wish =
        Wish { hub: &session.hub, tenant: &session.invite.tenant_id, protocol: key.protocol(), label: &label, ip };
    let avoided = if ports.is_none() { numbers_to_avoid(pass, key) } else { BTreeSet::new() };
    let attempts =
        async { if ports.is_some() { wish.reserve(ports).await } else { wish.pick(route.port(), &avoided).await } };
    let reservation = ask(pass, Call::Reserve(key.clone(), ports), attempts).await?;
    tracing::info!(route = %key, ports = %reservation.ports(), "reserved");
    if let Some(lost) = route.ports.filter(|_| !reservation.is_for_record(route)) {
        pass.warn("PortRenumbered", &format!("{key} lost public port {lost}, and now has {}", reservation.ports()))
            .await;
    }
    if let Some(edge) = reservation.edge.clone() {
        pass.memory.edges.insert(key.clone(), Edge { node_id: edge.node_id, addresses: edge.addresses });
    }
    Ok(reservation)
}

fn record_allocations(pass: &mut Pass, by_route: &BTreeMap<RouteKey, Reservation>, ledger: &mut Ledger) {
    let status = &mut pass.own_status;
    let earlier = std::mem::take(&mut status.port_allocations).into_iter();
    let mut edges: BTreeMap<_, _> = earlier.filter_map(|it| Some(((it.protocol, it.listen_port), it.edge?))).collect();
    pass.memory.edges.retain(|key, _| ledger.routes.contains_key(key) || ledger.held.contains_key(key));
    for (key, route) in &mut ledger.routes {
        let Some(reservation) = by_route.get(key) else { continue };
        if !reservation.is_for_record(route) {
            route.ports = Some(reservation.ports());
            route.advance(RouteState::Pending);
        } else if route.is_stalled_by(Code::PortRefused) {
            route.advance(RouteState::Pending);
        }
        route.address = reservation.ip.clone().unwrap_or_default();
        let (protocol, listen_port) = (key.protocol(), reservation.ports().first);
        let edge = edges.remove(&(protocol, listen_port)).or_else(|| pass.memory.edges.get(key).cloned());
        status.port_allocations.push(PortAllocation { name: key.name().into(), protocol, listen_port, edge });
    }
    let addresses = status.port_allocations.iter().flat_map(|it| &it.edge).flat_map(|edge| edge.addresses.clone());
    status.edges = addresses.collect::<BTreeSet<_>>().into_iter().collect();
}

/// `PortsReserved`, with its reason and message.
fn ports_condition(table: &Table, ledger: &Ledger, failure: Option<&HubError>) -> (bool, &'static str, String) {
    let refused: Vec<_> = ledger.routes.values().filter(|route| route.is_stalled_by(Code::PortRefused)).collect();
    let contested = table.refused.iter().find(|record| record.is_stalled_by(Code::PortConflict));
    match (failure, refused.first(), contested) {
        (Some(failure), ..) => (false, conditions::API_ERROR, failure.to_string()),
        (None, Some(first), _) => {
            (false, "PortRefused", format!("no port for {}: {}", list(refused.iter().map(|it| &it.key)), first.message))
        }
        (None, None, Some(record)) => (true, "PortConflict", record.message.clone()),
        (None, None, None) => (true, conditions::SYNCED, "the hub holds every port".into()),
    }
}

/// Only once the rollouts have finished: the hub refuses while an agent's binding stands.
pub async fn release_ports(
    pass: &mut Pass<'_>,
    session: &Session,
    mut spare: Vec<Reservation>,
    ledger: &mut Ledger<'_>,
) -> Result<(), Stop> {
    // After a failed call a reservation may look spare only because its answer was lost.
    if pass.setback.is_some() {
        return Ok(());
    }
    // A release frees the number on every IP, so a duplicate would take the route's own with it.
    spare.retain(|reservation| !ledger.routes.values().any(|route| reservation.is_for_record(route)));
    for reservation in spare {
        let (protocol, ports) = (reservation.protocol, reservation.ports());
        let call = Call::Release(protocol, ports);
        let is_asked_anew = pass.memory.refusals.standing(&call, Instant::now()).is_none();
        let release = session.hub.release(&session.invite.tenant_id, protocol, ports);
        match ask(pass, call.clone(), release).await {
            Ok(()) => {
                tracing::info!(%protocol, %ports, "released");
                pass.memory.restarted_for.remove(&call);
                ledger.held.retain(|_, record| !reservation.is_for_record(record));
                pass.again_in(Duration::ZERO);
            }
            Err(error) if error.has_code("port_in_use") => {
                // The pods started without it, so the binding has come back, as from a hub's backup.
                if is_asked_anew && pass.memory.agents_settled && !pass.memory.restarted_for.contains(&call) {
                    // Stored first: a restart that a conflict has lost must not count as made.
                    pass.own_status.agent_restarts += 1;
                    pass.save().await?;
                    pass.memory.restarted_for.insert(call);
                    pass.memory.agents_settled = false;
                    pass.again_in(Duration::ZERO);
                }
                for record in ledger.held.values_mut().filter(|record| reservation.is_for_record(record)) {
                    record.message = "the hub keeps its binding until an agent of this tunnel starts without it".into();
                }
            }
            Err(error) => return pass.note(error),
        }
    }
    Ok(())
}

fn refusal(route: &Record, error: &HubError) -> Fault {
    let wanted = route.ports.map_or("a port".into(), |ports| format!("port {ports}"));
    let help = match error {
        HubError::NoRoute(_) => "upgrade the hub",
        _ if error.has_code("unsupported") => "upgrade the hub",
        _ if error.has_code("port_quota_exceeded") => "release another port, or ask for a larger quota",
        _ if error.has_code("no_assignable_ip") => "an edge in the tunnel's region needs TOWONEL_EDGE_PUBLIC_IPS",
        _ if route.ports.is_some() => "pick another public port, or leave the choice to the hub",
        _ => "ask the hub's administrator",
    };
    Fault::new(Code::PortRefused, format!("cannot reserve {wanted} for {}: {error}", route.key), help)
}
