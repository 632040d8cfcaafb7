//! Reserves public ports before agents bind them, and releases them afterwards. The hub says what the hub holds.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    net::IpAddr,
    time::Duration,
};

use super::{
    invite::Session,
    ledger::Ledger,
    pass::{Pass, Stop},
    pick::Wish,
};
use crate::{
    api::{Edge, Kind, PortAllocation, RouteState, RouteStatus, conditions},
    finding::{Code, Fault, list},
    hub::{HubError, Reservation},
    plan::{TunnelPlan, holds},
    source::{Ports, RouteKey},
};

/// After so many failed calls in one pass the hub counts as down.
const MAX_FAILURES: usize = 3;

/// One stalled rollout may have had another cause.
const STALLS_BEFORE_RENUMBERING: u32 = 2;

pub struct Reserved {
    pub by_route: BTreeMap<RouteKey, Reservation>,
    /// Ours, but wanted by no route and under no hold.
    pub spare: Vec<Reservation>,
}

impl Pass<'_> {
    pub async fn reserve_ports(
        &mut self,
        session: &Session,
        work: &TunnelPlan,
        ledger: &mut Ledger<'_>,
    ) -> Result<Reserved, Stop> {
        let had_ports = !self.status.port_allocations.is_empty() || !ledger.held.is_empty();
        let listed = self.ask("list ports".into(), session.hub.ports(&session.invite.tenant_id)).await;
        let (mut spare, unsupported) = match listed {
            Ok(all) => (all, None),
            // A hub that once reserved a port is not too old for it: that 404 is from a proxy in front of it.
            Err(error @ HubError::NoRoute(_)) if !had_ports => (Vec::new(), Some(error)),
            Err(error) => return Err(error.into()),
        };
        // Another program may use the same token, and its ports are not ours to touch.
        let prefix = self.label("");
        spare.retain(|reservation| reservation.label.as_ref().is_some_and(|label| label.starts_with(&prefix)));
        let mut by_route = self.match_reservations(work, ledger, &mut spare);
        // The first look at an invite, as in a rebuilt cluster, whose sources may still be on their way.
        if self.status.condition(conditions::PORTS_RESERVED).is_none() {
            spare.retain(|reservation| {
                let name = reservation.label.as_deref().and_then(|label| label.strip_prefix(&prefix));
                let key = RouteKey::new(reservation.protocol, name.unwrap_or_default());
                !ledger.hold_unclaimed(key, reservation.ports())
            });
            self.again_in(self.shared.config.port_hold);
        }

        self.restart_agents_if_lost(ledger, |key, _| !key.is_https() && !by_route.contains_key(key)).await?;
        let unbindable = self.unbindable_ports(work, ledger);
        for reservation in unbindable.iter().filter_map(|key| by_route.remove(key)) {
            self.memory.unbindable.insert((reservation.protocol, reservation.ports().first));
            spare.push(reservation);
        }

        let mut missing: Vec<_> =
            ledger.routes.iter_mut().filter(|(key, _)| !key.is_https() && !by_route.contains_key(key)).collect();
        // Known numbers go first, or the hub might pick one of them for a route that has none.
        missing.sort_by_key(|(_, route)| (route.port.is_none(), route.port));
        let wish_of = |key, route: &RouteStatus| Ports::of(route).filter(|_| !unbindable.contains(key));
        let mut wishes: VecDeque<_> =
            missing.into_iter().map(|(key, route)| (key, wish_of(key, route), route)).collect();
        let (mut failures, mut may_pick) = (Vec::new(), true);
        while let Some((key, wish, route)) = wishes.pop_front() {
            route.advance(RouteState::Pending);
            // A range that grows or moves must wait until its old self has been released.
            let waits = wish.map_or(!may_pick, |ports| {
                spare.iter().any(|old| old.protocol == key.protocol && old.ports().overlaps(ports))
            });
            if waits || failures.len() >= MAX_FAILURES {
                continue;
            }
            let answer = match &unsupported {
                Some(error) => Err(error.clone()),
                None => self.reserve(session, key, route, wish).await,
            };
            match answer {
                Ok(reservation) => drop(by_route.insert(key.clone(), reservation)),
                // A number that the hub once picked may be given up. A pin never is.
                Err(HubError::Refused { .. }) if wish.is_some() && !is_pinned(work, key) => {
                    wishes.push_back((key, None, route))
                }
                Err(error @ (HubError::Refused { .. } | HubError::NoRoute(_))) => {
                    route.stall(RouteState::Refused, &refusal(key, route, &error))
                }
                Err(error) => {
                    may_pick &= wish.is_none();
                    failures.push(error.to_string());
                    self.note(error)?;
                }
            }
        }
        self.record_allocations(&by_route, ledger);
        self.describe_ports(work, ledger, failures.first());
        Ok(Reserved { by_route, spare })
    }

    /// The hub's picks with which no agent becomes ready, although agents work without them.
    fn unbindable_ports(&mut self, work: &TunnelPlan, ledger: &Ledger) -> BTreeSet<RouteKey> {
        let stalls = &mut self.memory.stalled_alone;
        stalls.retain(|key, _| ledger.routes.get(key).is_some_and(|route| route.state != RouteState::Ready));
        let is_left_out =
            |key: &RouteKey| ledger.routes.get(key).is_some_and(|it| it.is_stalled_by(Code::PortNotBound));
        let is_hopeless = |key: &RouteKey, count: &mut u32| {
            self.memory.agents_settled
                && *count >= STALLS_BEFORE_RENUMBERING
                && is_left_out(key)
                && !is_pinned(work, key)
        };
        stalls.extract_if(is_hopeless).map(|(key, _)| key).collect()
    }

    /// The numbers that clients may still take for another route's, and those that no agent could bind.
    fn numbers_to_avoid(&self, key: &RouteKey) -> BTreeSet<u16> {
        let records = self.tunnel.status.routes().iter().chain(self.status.routes()).chain(&self.status.withdrawing);
        let others = records.filter(|it| it.protocol == key.protocol && *it.name != *key.name && holds(it));
        let unbindable = self.memory.unbindable.iter().filter(|(protocol, _)| *protocol == key.protocol);
        others.filter_map(Ports::of).flat_map(Ports::numbers).chain(unbindable.map(|(_, number)| *number)).collect()
    }

    /// By number where the status has one, then by label, which covers a reservation whose answer was lost.
    fn match_reservations(
        &mut self,
        work: &TunnelPlan,
        ledger: &mut Ledger,
        spare: &mut Vec<Reservation>,
    ) -> BTreeMap<RouteKey, Reservation> {
        let mut by_route = BTreeMap::new();
        for (key, route) in &ledger.routes {
            let reservation =
                Ports::of(route).and_then(|ports| take(spare, |reservation| reservation.is_for(key.protocol, ports)));
            by_route.extend(reservation.map(|reservation| (key.clone(), reservation)));
        }
        let mut expired = Vec::new();
        ledger.held.retain(|key, record| {
            let reservation = Ports::of(record).and_then(|ports| take(spare, |it| it.is_for(key.protocol, ports)));
            // A hold outlives its reservation, as in a reissue, so that nobody else is given the number.
            let Some(until) = record.until.as_ref().filter(|until| until.0 > self.now) else {
                return reservation.map(|reservation| expired.push(reservation)).is_some();
            };
            self.again_at(until.0);
            true
        });
        for key in ledger.routes.keys().filter(|key| !key.is_https() && !is_pinned(work, key)) {
            if by_route.contains_key(key) {
                continue;
            }
            let (label, avoided) = (Some(self.label(&key.name)), self.numbers_to_avoid(key));
            let is_its = |it: &Reservation| {
                let Ports { first, last } = it.ports();
                it.protocol == key.protocol && it.label == label && last.is_none() && !avoided.contains(&first)
            };
            by_route.extend(take(spare, is_its).map(|reservation| (key.clone(), reservation)));
        }
        spare.append(&mut expired);
        by_route
    }

    /// Asks for `ports`, or else for any, on the address that the route had before if the hub allows.
    async fn reserve(
        &mut self,
        session: &Session,
        key: &RouteKey,
        route: &RouteStatus,
        ports: Option<Ports>,
    ) -> Result<Reservation, HubError> {
        let label = self.label(&key.name);
        let ip = Some(route.address.as_str()).filter(|address| address.parse::<IpAddr>().is_ok());
        let wish =
            Wish { hub: &session.hub, tenant: &session.invite.tenant_id, protocol: key.protocol, label: &label, ip };
        let avoided = if ports.is_none() { self.numbers_to_avoid(key) } else { BTreeSet::new() };
        let attempts =
            async { if ports.is_some() { wish.reserve(ports).await } else { wish.pick(route.port, &avoided).await } };
        let request = format!("reserve {} for {key}", ports.map_or("any port".into(), |ports| ports.to_string()));
        let reservation = self.ask(request, attempts).await?;
        tracing::info!(route = %key, ports = %reservation.ports(), "reserved");
        if let Some(lost) = Ports::of(route).filter(|ports| !reservation.is_for(key.protocol, *ports)) {
            let message = format!("{key} lost public port {lost}, and now has {}", reservation.ports());
            self.shared
                .events
                .warn(&self.id().of_kind(Kind::Tunnel), &self.tunnel.meta.uid, "PortRenumbered", &message)
                .await;
        }
        if let Some(edge) = reservation.edge.clone() {
            self.memory.edges.insert(key.clone(), Edge { node_id: edge.node_id, addresses: edge.addresses });
        }
        Ok(reservation)
    }

    fn record_allocations(&mut self, by_route: &BTreeMap<RouteKey, Reservation>, ledger: &mut Ledger) {
        let earlier = std::mem::take(&mut self.status.port_allocations).into_iter();
        let mut edges: BTreeMap<_, _> =
            earlier.filter_map(|it| Some(((it.protocol, it.listen_port), it.edge?))).collect();
        self.memory.edges.retain(|key, _| ledger.routes.contains_key(key) || ledger.held.contains_key(key));
        for (key, route) in &mut ledger.routes {
            let Some(reservation) = by_route.get(key) else { continue };
            route.set_ports(reservation.ports());
            if route.is_stalled_by(Code::PortRefused) {
                route.advance(RouteState::Pending);
            }
            route.address = reservation.ip.clone().unwrap_or_default();
            let listen_port = reservation.ports().first;
            let edge = edges.remove(&(key.protocol, listen_port)).or_else(|| self.memory.edges.get(key).cloned());
            self.status.port_allocations.push(PortAllocation {
                name: key.name.to_string(),
                protocol: key.protocol,
                listen_port,
                edge,
            });
        }
        let addresses =
            self.status.port_allocations.iter().flat_map(|it| &it.edge).flat_map(|edge| edge.addresses.clone());
        self.status.edges = addresses.collect::<BTreeSet<_>>().into_iter().collect();
    }

    fn describe_ports(&mut self, work: &TunnelPlan, ledger: &Ledger, failure: Option<&String>) {
        let refused: Vec<_> =
            ledger.routes.iter().filter(|(_, route)| route.is_stalled_by(Code::PortRefused)).collect();
        let contested = work.table.refused.iter().find(|record| record.is_stalled_by(Code::PortConflict));
        let (holds, reason, message) = match (failure, refused.first(), contested) {
            (Some(failure), ..) => (false, conditions::API_ERROR, failure.clone()),
            (None, Some((_, first)), _) => (
                false,
                "PortRefused",
                format!("no port for {}: {}", list(refused.iter().map(|(key, _)| key)), first.message),
            ),
            (None, None, Some(record)) => (true, "PortConflict", record.message.clone()),
            (None, None, None) => (true, conditions::SYNCED, "the hub holds every port".into()),
        };
        self.conditions().set(conditions::PORTS_RESERVED, holds, reason, message);
    }

    /// Only once the rollouts have finished: the hub refuses while an agent's binding stands.
    pub async fn release_ports(
        &mut self,
        session: &Session,
        spare: Vec<Reservation>,
        ledger: &mut Ledger<'_>,
    ) -> Result<(), Stop> {
        // After a failed call a reservation may look spare only because its answer was lost.
        if self.trouble.is_some() {
            return Ok(());
        }
        for reservation in spare {
            let (protocol, ports) = (reservation.protocol, reservation.ports());
            // A release frees the number on every IP, so a duplicate would take the route's own with it.
            let is_it = |record: &RouteStatus| {
                Ports::of(record).is_some_and(|ports| reservation.is_for(record.protocol, ports))
            };
            if ledger.routes.values().any(is_it) {
                continue;
            }
            let release = session.hub.release(&session.invite.tenant_id, protocol, ports);
            let request = format!("release {protocol} {ports}");
            let is_first_try = !self.memory.refusals.contains_key(&request);
            match self.ask(request, release).await {
                Ok(()) => {
                    tracing::info!(%protocol, %ports, "released");
                    ledger.held.retain(|_, record| !is_it(record));
                    self.again_in(Duration::ZERO);
                }
                Err(error) if error.has_code("port_in_use") => {
                    // The pods started without it, so the binding has come back, as from a hub's backup.
                    if is_first_try && std::mem::take(&mut self.memory.agents_settled) {
                        self.status.agent_restarts += 1;
                        self.again_in(Duration::ZERO);
                    }
                    for record in ledger.held.values_mut().filter(|record| is_it(record)) {
                        record.message =
                            "the hub keeps its binding until an agent of this tunnel starts without it".into();
                    }
                }
                Err(error) => return self.note(error),
            }
        }
        Ok(())
    }

    /// The Go operator's form, so that its reservations are recognised.
    fn label(&self, entry: &str) -> String {
        format!("{}/{entry}", self.id())
    }
}

fn is_pinned(work: &TunnelPlan, key: &RouteKey) -> bool {
    work.table.routes.get(key).is_some_and(|route| route.entry.pin.is_some())
}

fn take(reservations: &mut Vec<Reservation>, test: impl Fn(&Reservation) -> bool) -> Option<Reservation> {
    reservations.iter().position(test).map(|index| reservations.remove(index))
}

fn refusal(key: &RouteKey, route: &RouteStatus, error: &HubError) -> Fault {
    let wanted = Ports::of(route).map_or("a port".into(), |ports| format!("port {ports}"));
    let help = match error {
        HubError::NoRoute(_) => "upgrade the hub",
        _ if error.has_code("unsupported") => "upgrade the hub",
        _ if error.has_code("port_quota_exceeded") => "release another port, or ask for a larger quota",
        _ if error.has_code("no_assignable_ip") => "an edge in the tunnel's region needs TOWONEL_EDGE_PUBLIC_IPS",
        _ if route.port.is_some() => "pick another public port, or leave the choice to the hub",
        _ => "ask the hub's administrator",
    };
    Fault::new(Code::PortRefused, format!("cannot reserve {wanted} for {key}: {error}"), help)
}
