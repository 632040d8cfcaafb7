//! On each port a name belongs to the listener that matches it best, and only that listener's routes get its requests.

use std::collections::BTreeSet;

use super::{
    Lookup,
    attach::{self, Declared},
    front::{Front, ProxySetting},
};
use crate::{
    api::{Kind, Listener, Route, Scheme, Transport},
    finding::{Code, Fault},
    model::{Depth, Hostname},
};

/// The listeners of one proxy that route by name, in their order of precedence.
pub(super) struct ProxyListeners<'a> {
    all: Vec<Declared<'a>>,
    /// The listeners' port that the tunnel dials. A Service may hide it behind a named targetPort.
    public_port: Option<u16>,
    dials_tls: bool,
}

/// A route's wish for one name, through the listeners that it is attached to and that match the name.
pub(super) struct Wish<'a> {
    pub route: &'a Route,
    pub hostname: &'a Hostname,
    pub through: &'a [Declared<'a>],
    /// How far a wildcard reaches on its tunnel.
    pub depth: Depth,
}

impl<'a> ProxyListeners<'a> {
    pub fn of(front: &Front, lookup: &Lookup<'a>) -> ProxyListeners<'a> {
        let mut all = attach::all_listeners(&front.object.id(), lookup);
        all.retain(|it| it.listener.routes_by_name());
        let ProxySetting::Found(proxy) = &front.proxy else {
            return ProxyListeners { all, public_port: None, dials_tls: false };
        };
        let public_port = attach::port_behind(&proxy.origin, Transport::Tcp, &all, lookup);
        ProxyListeners { all, public_port, dials_tls: front.scheme.unwrap_or(proxy.usual_scheme) == Scheme::Https }
    }

    /// An error when publishing the name would open another listener's routes. Else perhaps a warning.
    pub fn judge(&self, wish: &Wish, lookup: &Lookup) -> Result<Option<Fault>, Fault> {
        let Wish { route, hostname, through, .. } = *wish;
        let rival = |own: &Declared| self.owner(own.listener.port, hostname).filter(|it| outranks(it, own));
        let is_public = |it: &&Declared| self.may_be_dialled(it.listener);
        let public: Vec<_> = through.iter().filter(is_public).collect();
        let counted = if public.is_empty() { through.iter().collect() } else { public };
        let Some(own) = counted.iter().find(|it| rival(it).is_none()) else {
            return counted.iter().find_map(|it| rival(it)).map_or(Ok(None), |it| Err(taken(hostname, it)));
        };
        let is_closed = |it: &&Declared| !it.admits_namespace_of(route, lookup);
        let dialled = self.all.iter().filter(|it| self.may_be_dialled(it.listener)).map(|it| it.listener.port);
        let ports =
            if self.may_be_dialled(own.listener) { [own.listener.port].into() } else { BTreeSet::from_iter(dialled) };
        for &port in &ports {
            self.covered(port, wish).find(is_closed).map_or(Ok(()), |it| Err(opens(hostname, it)))?;
            let owner = self.owner(port, hostname).filter(|_| port != own.listener.port);
            owner.filter(is_closed).map_or(Ok(()), |it| Err(taken(hostname, it)))?;
        }
        let Some(port) = ports.into_iter().find(|port| *port != own.listener.port) else { return Ok(None) };
        let message = format!(
            "the tunnel sends {hostname} to port {port}, but the route is attached to {own} on port {}",
            own.listener.port
        );
        let help = format!("attach it to a listener on port {port}, or set towonel.io/tunnel to \"false\"");
        Ok(Some(
            Fault::new(Code::OtherListenerPort, message, help).about(hostname).about(port).about(&own.listener.name),
        ))
    }

    fn may_be_dialled(&self, listener: &Listener) -> bool {
        self.public_port.map_or(listener.speaks_tls() || !self.dials_tls, |port| port == listener.port)
    }

    fn owner(&self, port: u16, hostname: &Hostname) -> Option<&Declared<'a>> {
        let matches = |pattern: &str| Hostname::is_within(hostname.as_str(), pattern);
        let on_port = self.all.iter().filter(|it| it.listener.port == port);
        // Of equals the last is taken, so the first must come last.
        on_port.filter(|it| it.listener.hostname.as_deref().is_none_or(matches)).rev().max_by_key(|it| precision(it))
    }

    /// The listeners whose names a guest's wildcard would open. Only a Gateway's own count, or any guest could end it.
    fn covered(&self, port: u16, wish: &Wish) -> impl Iterator<Item = &Declared<'a>> {
        let Wish { route, hostname, through, depth } = *wish;
        let is_under = move |name: &str| name != hostname.as_str() && hostname.covers(&Hostname::recorded(name), depth);
        let home = through.iter().find(|it| it.kind == Kind::Gateway).map(|it| &it.by.id);
        self.all.iter().filter(move |it| {
            hostname.is_wildcard()
                && it.kind == Kind::Gateway
                && home.is_none_or(|home| *home == it.by.id)
                && it.by.id.namespace != route.meta.id.namespace
                && it.listener.port == port
                && it.listener.hostname.as_deref().is_some_and(is_under)
        })
    }
}

/// An exact name comes before a wildcard, and a longer wildcard before a shorter.
fn precision(declared: &Declared) -> Option<(bool, usize)> {
    declared.listener.hostname.as_deref().map(|name| (!name.starts_with('*'), name.len()))
}

fn outranks(owner: &Declared, own: &Declared) -> bool {
    precision(owner) > precision(own) || !std::ptr::eq(owner.by, own.by)
}

fn taken(hostname: &Hostname, owner: &Declared) -> Fault {
    let message = format!("{owner} takes every request for {hostname}, and the route is not attached to it");
    let help = "attach the route to that listener, or pick another hostname";
    Fault::new(Code::RouteNotAttached, message, help).about(hostname).about(&owner.by.id).about(&owner.listener.name)
}

fn opens(wildcard: &Hostname, other: &Declared) -> Fault {
    let name = other.listener.hostname.as_deref().unwrap_or_default();
    let message = format!("{wildcard} would also open {name}, whose {other} does not admit this route");
    Fault::new(Code::RouteNotAttached, message, "list the route's names one by one")
        .about(wildcard)
        .about(name)
        .about(&other.listener.name)
}
