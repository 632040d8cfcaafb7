//! Makes the invite hold the tunnel's hostnames: adds first, then removes.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    invite::Session,
    ledger::Ledger,
    pass::{Pass, Stop},
};
use crate::{
    api::{RouteState, conditions},
    finding::{Code, Fault, list},
    hub::HubError,
    plan::{TunnelPlan, naming::short_hash},
};

/// So many of the longest hostnames fit in the hub's 64 KiB body.
pub const BATCH: usize = 240;
const PLACEHOLDER_ZONE: &str = ".towonel-placeholder.invalid";

impl Pass<'_> {
    /// Gives the hostnames that the hub now holds, without the placeholder.
    pub async fn sync_hostnames(
        &mut self,
        session: &Session,
        work: &TunnelPlan,
        ledger: &mut Ledger<'_>,
    ) -> Result<BTreeSet<String>, Stop> {
        let mut held: BTreeSet<String> =
            session.invite.hostnames.iter().map(|name| name.to_ascii_lowercase()).collect();
        self.restart_agents_if_lost(ledger, |key, _| key.is_https() && !held.contains(&*key.name)).await?;
        let mut refused = BTreeMap::new();
        let synced = self.change_hostnames(session, &work.hostnames(), &mut held, &mut refused).await;
        held.retain(|name| !is_placeholder(name));
        self.status.authorized_hostnames = held.iter().cloned().collect();
        if let Err(Stop::Failed(message) | Stop::Blocked(_, message)) = &synced {
            self.conditions().set(conditions::HOSTNAMES_SYNCED, false, conditions::API_ERROR, message);
        }
        synced?;

        for route in ledger.routes.values_mut().filter(|route| !route.hostname.is_empty()) {
            match refused.get(route.hostname.as_str()) {
                Some(fault) => route.stall(RouteState::Refused, fault),
                None if route.state == RouteState::Refused => route.advance(RouteState::Pending),
                None => {}
            }
        }
        match refused.values().next() {
            None => self.conditions().set(
                conditions::HOSTNAMES_SYNCED,
                true,
                conditions::SYNCED,
                "the invite holds every hostname",
            ),
            Some(first) => {
                let message = format!("the hub refused {}: {first}", list(refused.keys()));
                self.conditions().set(conditions::HOSTNAMES_SYNCED, false, "HostnameConflict", message);
            }
        }
        Ok(held)
    }

    async fn change_hostnames<'n>(
        &mut self,
        session: &Session,
        wanted: &BTreeSet<&'n str>,
        held: &mut BTreeSet<String>,
        refused: &mut BTreeMap<&'n str, Fault>,
    ) -> Result<(), Stop> {
        let (hub, invite) = (&session.hub, session.invite.invite_id.as_str());
        let request = |name: &str| format!("add {name}");
        let missing = wanted.iter().filter(|name| !held.contains(**name));
        let (doubtful, fresh): (Vec<&str>, Vec<&str>) =
            missing.partition(|name| self.memory.refusals.contains_key(&request(name)));
        let mut batches: Vec<&[&str]> = doubtful.chunks(1).chain(fresh.chunks(BATCH)).collect();
        while let Some(batch) = batches.pop() {
            let add = hub.add_hostnames(invite, batch);
            let added = if let [name] = batch { self.ask(request(name), add).await } else { add.await };
            match (added, batch) {
                (Ok(()), _) => held.extend(batch.iter().map(ToString::to_string)),
                (Err(error), _) if !error.is_refusal() || error.has_code("not_found") => return Err(error.into()),
                (Err(error), [name]) => drop(refused.insert(*name, refusal(name, &error))),
                // An add is all or nothing, so halve it to find the names at fault.
                (Err(_), _) => batches.extend(batch.chunks(batch.len().div_ceil(2))),
            }
        }

        let is_empty = !held.iter().any(|name| wanted.contains(name.as_str()));
        if is_empty && !held.iter().any(|name| is_placeholder(name)) {
            let placeholder = self.placeholder(invite);
            self.ask(request(&placeholder), hub.add_hostnames(invite, &[&placeholder]))
                .await
                .map_err(placeholder_refused)?;
            held.insert(placeholder);
        }
        let is_needed = |name: &String| wanted.contains(name.as_str()) || is_empty && is_placeholder(name);
        for name in held.iter().filter(|name| !is_needed(name)).cloned().collect::<Vec<_>>() {
            hub.remove_hostname(invite, &name).await?;
            held.remove(&name);
        }
        Ok(())
    }

    /// A hub demands a hostname. This one can never resolve, and is unique to the tunnel and `salt`.
    pub fn placeholder(&self, salt: &str) -> String {
        format!("{}{PLACEHOLDER_ZONE}", short_hash(&format!("{} {salt}", self.tunnel.meta.uid), 20))
    }
}

pub fn placeholder_refused(error: HubError) -> Stop {
    if !error.has_code("invalid_request") {
        return error.into();
    }
    let message = format!(
        "an invite needs a hostname, and for our placeholder {error}; put a name of yours in spec.extraHostnames"
    );
    Stop::Blocked("PlaceholderRefused", message)
}

fn is_placeholder(hostname: &str) -> bool {
    hostname.ends_with(PLACEHOLDER_ZONE)
}

fn refusal(hostname: &str, error: &HubError) -> Fault {
    if !error.has_code("hostname_conflict") {
        return Fault::new(Code::HostnameRefused, format!("for {hostname} {error}"), "pick another hostname");
    }
    let help = "delete that invite on the hub, or restore the tunnel's token Secret if it was ours";
    Fault::new(Code::HostnameRefused, format!("another invite holds {hostname}"), help)
}
