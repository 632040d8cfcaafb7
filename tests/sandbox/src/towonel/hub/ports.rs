//! Port reservations.

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use axum::response::Response;
use serde::Deserialize;
use serde_json::{Value, json};

use super::api::{Answer, Caller, NODE_ID, Page, Refusal, require};
use super::state::{Invite, Reservation, State, now_ms};
use crate::towonel::Protocol;

const POOL: std::ops::RangeInclusive<u16> = 10_000..=32_767;
const WIDEST_RANGE: u16 = 512;
/// The edge and the hub listen on these.
const FIXED: [u16; 5] = [80, 443, 4443, 8443, 51820];

#[derive(Default, Deserialize)]
pub struct NewReservation {
    pub protocol: String,
    pub preferred: Option<u16>,
    pub port_start: Option<u16>,
    pub port_end: Option<u16>,
    pub ip: Option<String>,
    pub label: Option<String>,
}

impl NewReservation {
    /// The first and last port, or none for an automatic pick.
    fn span(&self, protocol: Protocol, privileged: bool) -> Answer<Option<(u16, u16)>> {
        let (first, last) = match (self.preferred, self.port_start, self.port_end) {
            (None, None, None) => return Ok(None),
            (Some(port), None, None) => (port, port),
            (None, Some(first), Some(last)) => {
                require(protocol == Protocol::Udp, "only udp has port ranges")?;
                require(first <= last, "port_end is below port_start")?;
                require(last - first < WIDEST_RANGE, format!("a range has at most {WIDEST_RANGE} ports"))?;
                (first, last)
            }
            _ => {
                return Err(Refusal::invalid("give either preferred, or both port_start and port_end"));
            }
        };
        require(first != 0, "port 0 cannot be reserved")?;
        require(first >= 1024 || privileged, "ports below 1024 are for the hub's operator")?;
        require(!FIXED.iter().any(|port| (first..=last).contains(port)), "that port belongs to the system")?;
        Ok(Some((first, last)))
    }
}

fn parse_protocol(text: &str) -> Answer<Protocol> {
    serde_json::from_value(json!(text)).map_err(|_| Refusal::invalid("protocol must be tcp or udp"))
}

impl State {
    fn tenant(&self, key: &str, id: &str) -> Answer<&Invite> {
        require(id.len() == 64 && id.bytes().all(|byte| byte.is_ascii_hexdigit()), "malformed tenant id")?;
        let found =
            self.invites.iter().find(|invite| invite.tenant == id && invite.is_live() && invite.is_visible_to(key));
        found.ok_or_else(|| Refusal::new(403, "forbidden", "not your tenant"))
    }

    fn candidate_ips(&self, invite: &Invite, new: &NewReservation) -> Answer<Vec<Option<String>>> {
        let edges = &self.settings.edges;
        let unassignable = || Refusal::new(503, "no_assignable_ip", "no edge in the tenant's regions has a public IP");
        if edges.values().all(Option::is_none) {
            let needs_ip = new.preferred.is_some() && new.ip.is_none();
            return if needs_ip { Err(unassignable()) } else { Ok(vec![new.ip.clone()]) };
        }
        let served: Vec<_> = invite.regions().filter_map(|region| edges.get(region)?.clone()).map(Some).collect();
        if new.ip.is_some() {
            require(served.contains(&new.ip), "no edge in the tenant's regions serves that ip")?;
            return Ok(vec![new.ip.clone()]);
        }
        if served.is_empty() { Err(unassignable()) } else { Ok(served) }
    }

    fn check_quota(&self, owner: &str) -> Answer<()> {
        let owned = |tenant: &str| self.invites.iter().any(|invite| invite.tenant == tenant && invite.owner == owner);
        let held = self.reservations.iter().filter(|reservation| owned(&reservation.tenant)).count();
        if self.settings.require_reservation && self.settings.port_quota.is_some_and(|quota| held >= quota) {
            return Err(Refusal::new(403, "port_quota_exceeded", "port quota exceeded"));
        }
        Ok(())
    }

    pub(super) fn reserve(&mut self, key: &str, tenant: &str, mut new: NewReservation) -> Answer<Reservation> {
        if !self.settings.ranges {
            (new.port_start, new.port_end) = (None, None);
        }
        let privileged = key == crate::towonel::HUB_OPERATOR_KEY;
        let invite = self.tenant(key, tenant)?;
        let protocol = parse_protocol(&new.protocol)?;
        let span = new.span(protocol, privileged)?;
        if !privileged {
            self.check_quota(key)?;
        }
        let ips = self.candidate_ips(invite, &new)?;
        let place = |(first, last), ip: &Option<String>| {
            let is_taken = self.reservations.iter().any(|held| held.ip == *ip && held.overlaps(protocol, first, last));
            (!is_taken).then(|| (first, last, ip.clone()))
        };
        let (port, port_end, ip) = match span {
            Some(span) => ips
                .iter()
                .find_map(|ip| place(span, ip))
                .ok_or_else(|| Refusal::new(409, "port_in_use", "port already reserved")),
            // The lowest on one IP, although another IP's may be bound already.
            None => ips
                .iter()
                .find_map(|ip| POOL.into_iter().find_map(|port| place((port, port), ip)))
                .ok_or_else(|| Refusal::new(409, "port_pool_exhausted", "no free port")),
        }?;
        let reservation = Reservation {
            tenant: tenant.into(),
            port,
            port_end,
            protocol,
            ip,
            label: new.label,
            claimed_at_ms: now_ms(),
        };
        self.reservations.push(reservation.clone());
        Ok(reservation)
    }

    fn shown(&self, reservation: &Reservation) -> Value {
        let mut shown = json!(reservation);
        if let Some(fields) = shown.as_object_mut().filter(|_| !self.settings.ranges) {
            fields.remove("port_end");
        }
        shown
    }
}

pub async fn reserve(
    caller: Caller,
    Path(tenant): Path<String>,
    Json(new): Json<NewReservation>,
) -> Answer<(StatusCode, Json<Value>)> {
    let mut state = caller.state();
    let reservation = state.reserve(&caller.key, &tenant, new)?;
    let mut answer = state.shown(&reservation);
    answer["status"] = json!("ok");
    if let Some(ip) = reservation.ip {
        answer["edge"] = json!({"node_id": NODE_ID, "addresses": [format!("{ip}:51820")]});
    }
    Ok((StatusCode::CREATED, Json(answer)))
}

pub async fn list(caller: Caller, Path(tenant): Path<String>, Query(page): Query<Page>) -> Answer<Response> {
    let state = caller.state();
    state.tenant(&caller.key, &tenant)?;
    let held = state.reservations.iter().filter(|reservation| reservation.tenant == tenant);
    Ok(page.of("ports", held.map(|reservation| state.shown(reservation)).collect()))
}

pub async fn release(caller: Caller, Path((tenant, protocol, port)): Path<(String, String, u16)>) -> Answer {
    let mut state = caller.state();
    state.tenant(&caller.key, &tenant)?;
    let protocol = parse_protocol(&protocol)?;
    let named = |held: &Reservation| held.tenant == tenant && held.overlaps(protocol, port, port);
    let held = state.reservations.iter().find(|held| named(held)).ok_or_else(|| Refusal::not_found("reservation"))?;
    if state.bindings.iter().any(|bound| bound.tenant == tenant && bound.overlaps(protocol, held.port, held.port_end)) {
        return Err(Refusal::new(409, "port_in_use", "a service is still bound to this port"));
    }
    state.reservations.retain(|held| !named(held));
    Ok(Json(json!({"status": "released"})))
}

#[derive(Deserialize)]
pub struct Wanted {
    protocol: String,
    count: Option<usize>,
}

pub async fn available(caller: Caller, Query(wanted): Query<Wanted>) -> Answer {
    let protocol = parse_protocol(&wanted.protocol)?;
    let state = caller.state();
    let free = POOL.filter(|port| !state.reservations.iter().any(|held| held.overlaps(protocol, *port, *port)));
    let ports: Vec<_> = free.take(wanted.count.unwrap_or(20).clamp(1, 200)).collect();
    Ok(Json(json!({"protocol": protocol, "range_start": POOL.start(), "range_end": POOL.end(), "ports": ports})))
}
