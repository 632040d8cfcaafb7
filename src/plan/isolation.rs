//! On each port a name belongs to the listener that matches it best, and only that listener's routes get its requests.

use super::{
    Lookup,
    attach::{self, Declared},
};
use crate::{
    api::{Kind, NamespacedName, Route},
    finding::{Code, Fault},
    model::{Depth, Hostname},
};

/// The listeners of one proxy that route by name, in their order of precedence.
pub(super) struct ProxyListeners<'a> {
    all: Vec<Declared<'a>>,
    /// The port that the tunnel dials, if a listener has it. Some controllers number their Service's ports differently.
    public_port: Option<u16>,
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
    pub fn of(gateway: &NamespacedName, dialled: Option<u16>, lookup: &Lookup<'a>) -> ProxyListeners<'a> {
        let mut gateways: Vec<_> =
            lookup.sharing_listeners(gateway).iter().filter_map(|id| lookup.gateway(id)).collect();
        gateways.sort_by_key(|it| (it.meta.created.is_empty(), &it.meta.created));
        let mut all: Vec<_> = gateways.into_iter().flat_map(|it| attach::all_listeners(it, lookup)).collect();
        all.retain(|it| it.listener.routes_by_name());
        ProxyListeners { public_port: dialled.filter(|port| all.iter().any(|it| it.listener.port == *port)), all }
    }

    /// An error when publishing the name would open another listener's routes. Else perhaps a warning.
    pub fn judge(&self, wish: &Wish, lookup: &Lookup) -> Result<Option<Fault>, Fault> {
        let Wish { route, hostname, through, .. } = *wish;
        let rival = |own: &Declared| self.owner(own.listener.port, hostname).filter(|it| outranks(it, own));
        let is_public = |it: &&Declared| self.public_port.is_none_or(|port| port == it.listener.port);
        let public: Vec<_> = through.iter().filter(is_public).collect();
        let counted = if public.is_empty() { through.iter().collect() } else { public };
        let Some(own) = counted.iter().find(|it| rival(it).is_none()) else {
            return counted.iter().find_map(|it| rival(it)).map_or(Ok(None), |it| Err(taken(hostname, it)));
        };
        let port = self.public_port.unwrap_or(own.listener.port);
        let is_closed = |it: &&Declared| !it.admits_namespace_of(route, lookup);
        if let Some(covered) = self.covered(port, wish).find(is_closed) {
            return Err(opens(hostname, covered));
        }
        if port == own.listener.port {
            return Ok(None);
        }
        self.owner(port, hostname).filter(is_closed).map_or(Ok(()), |it| Err(taken(hostname, it)))?;
        let message = format!(
            "the tunnel sends {hostname} to port {port}, but the route is attached to {own} on port {}",
            own.listener.port
        );
        let help = format!("attach it to a listener on port {port}, or set towonel.io/tunnel to \"false\"");
        Ok(Some(Fault::new(Code::OtherListenerPort, message, help).about(hostname).about(port)))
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
    Fault::new(Code::RouteNotAttached, message, help).about(hostname).about(&owner.by.id)
}

fn opens(wildcard: &Hostname, other: &Declared) -> Fault {
    let name = other.listener.hostname.as_deref().unwrap_or_default();
    let message = format!("{wildcard} would also open {name}, whose {other} does not admit this route");
    Fault::new(Code::RouteNotAttached, message, "list the route's names one by one").about(wildcard).about(name)
}
