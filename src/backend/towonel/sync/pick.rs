//! Gets a port for a route that pins none: never one that another route just had, and its own again if it can be.

use std::collections::BTreeSet;

use crate::{
    api::Protocol,
    backend::towonel::hub::{Hub, HubError, NewReservation, Reservation},
    model::Ports,
};

/// Each is free when it is listed, so only a race makes the next one needed.
const CANDIDATES: usize = 3;
const MAX_PICKS: usize = 256;

pub struct Wish<'a> {
    pub hub: &'a Hub,
    pub tenant: &'a str,
    pub protocol: Protocol,
    pub label: &'a str,
    /// The address that the route had before.
    pub ip: Option<&'a str>,
}

impl Wish<'_> {
    /// Just these ports, or for `None` whichever the hub picks.
    pub async fn reserve(&self, ports: Option<Ports>) -> Result<Reservation, HubError> {
        let on =
            async |ip| self.hub.reserve(self.tenant, &NewReservation::new(self.protocol, self.label, ports, ip)).await;
        let answer = match on(self.ip).await {
            Err(error) if error.is_refusal() && self.ip.is_some() => on(None).await?,
            answer => answer?,
        };
        // A hub from before ranges ignores the fields that it does not know, and picks one port instead.
        if ports.is_some_and(|pin| !answer.is_for(self.protocol, pin)) {
            self.hub.release(self.tenant, answer.protocol, answer.ports()).await?;
            let message = "it offers another port instead, as a hub that is too old for port ranges does".into();
            return Err(HubError::Refused { code: "unsupported".into(), message });
        }
        Ok(answer)
    }

    /// The hub's own pick is only free on one edge, while a binding must be free on all. So we name the number.
    pub async fn pick(&self, former: Option<u16>, avoided: &BTreeSet<u16>) -> Result<Reservation, HubError> {
        let free = match self.hub.available_ports(self.protocol).await {
            Err(HubError::NoRoute(_) | HubError::Refused { .. }) => Vec::new(),
            listed => listed?,
        };
        for number in
            free.iter().filter(|number| !avoided.contains(number) && Some(**number) != former).take(CANDIDATES)
        {
            match self.reserve(Some(Ports::single(*number))).await {
                Err(error) if error.has_code("port_in_use") => {}
                Err(error) if error.is_refusal() => break,
                answer => return answer,
            }
        }
        self.climb(former.filter(|former| free.contains(former)), avoided).await
    }

    /// A hub with no public IPs takes no number, and gives its lowest. Holding each one makes it give the next.
    async fn climb(&self, goal: Option<u16>, avoided: &BTreeSet<u16>) -> Result<Reservation, HubError> {
        let is_usable = |it: &Reservation| !avoided.contains(&it.ports().first);
        let mut picked: Vec<Reservation> = Vec::new();
        let message = "every port that it offers was another route's a moment ago".into();
        let mut failure = HubError::Refused { code: "port_in_use".into(), message };
        while picked.len() < MAX_PICKS
            && picked.last().is_none_or(|last| !is_usable(last) || goal.is_some_and(|goal| last.ports().first < goal))
        {
            match self.reserve(None).await {
                Ok(reservation) => picked.push(reservation),
                Err(error) => {
                    failure = error;
                    break;
                }
            }
        }
        // A call that may work later is no reason to give the route's own number up.
        let chosen = picked.iter().rposition(is_usable).filter(|_| failure.is_refusal()).map(|at| picked.remove(at));
        for spare in picked {
            // What is not released here is swept like any other spare port.
            let _ = self.hub.release(self.tenant, spare.protocol, spare.ports()).await;
        }
        chosen.ok_or(failure)
    }
}
