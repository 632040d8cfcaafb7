//! What a starting agent asks of the hub.

use axum::{Json, extract};

use super::Shared;
use super::api::{Answer, Refusal, require};
use super::state::{Binding, Invite, State, now_ms};
use crate::lock;
use crate::towonel::wire::{Bootstrap, Entry};

pub const BOOTSTRAP: &str = "/v1/bootstrap";
pub const ENTRIES: &str = "/v1/entries";

impl State {
    fn invite_with(&mut self, token: &str) -> Answer<&mut Invite> {
        let found = self.invites.iter_mut().find(|invite| invite.token == token && invite.is_live());
        found.ok_or_else(Refusal::unauthorized)
    }

    fn bind(&mut self, new: Binding) -> Answer<()> {
        if self.bindings.contains(&new) {
            return Ok(());
        }
        let Binding { protocol, first, last, .. } = new;
        require(new.name.len() <= 64 && !new.name.contains(char::is_control), "invalid service name")?;
        let reserved = self.reservations.iter().any(|held| {
            held.tenant == new.tenant && held.protocol == protocol && held.port <= first && last <= held.port_end
        });
        require(first >= 1024 || reserved, format!("port {first} is privileged"))?;
        if self.settings.require_reservation && !reserved {
            return Err(Refusal::new(403, "port_not_reserved", format!("port {first} is not reserved")));
        }
        let is_replaced = |old: &Binding| old.tenant == new.tenant && old.protocol == protocol && old.name == new.name;
        let taken = self.bindings.iter().any(|old| !is_replaced(old) && old.overlaps(protocol, first, last))
            || self.settings.refused_bindings.range(first..=last).next().is_some();
        require(!taken, format!("port {first} is already bound"))?;
        self.bindings.retain(|old| !is_replaced(old));
        self.bindings.push(new);
        Ok(())
    }
}

pub async fn bootstrap(
    extract::State(hub): extract::State<Shared>,
    Json(token): Json<String>,
) -> Answer<Json<Bootstrap>> {
    let mut state = lock(&hub);
    let edge = state.edge_address.clone();
    let invite = state.invite_with(&token)?;
    if invite.expires_at_ms.is_some_and(|expiry| expiry <= now_ms()) {
        return Err(Refusal::new(410, "invite_expired", "the invite has expired"));
    }
    invite.status = "claimed";
    Ok(Json(Bootstrap { tenant: invite.tenant.clone(), hostnames: invite.hostnames.clone(), edge }))
}

pub async fn append(
    extract::State(hub): extract::State<Shared>,
    Json((token, entry)): Json<(String, Entry)>,
) -> Answer<()> {
    let mut state = lock(&hub);
    let invite = state.invite_with(&token)?;
    let tenant = invite.tenant.clone();
    match entry {
        Entry::Hostnames(hostnames) => invite.published = hostnames,
        Entry::KeepOnly { protocol, names } => {
            state
                .bindings
                .retain(|bound| bound.tenant != tenant || bound.protocol != protocol || names.contains(&bound.name));
        }
        Entry::Bind { protocol, name, first, last } => {
            require(first <= last, "the range is reversed")?;
            state.bind(Binding { tenant, protocol, name, first, last })?;
        }
    }
    Ok(())
}
