//! A bystander is a route that claims nothing. An opening is a public hostname or port that leads to a Gateway.

use std::cmp::Ordering;

use crate::{
    api::{NamespacedName, ObjectRef, TunnelId},
    model::{Entry, Hostname},
    source::{HostnameRoutes, Routing},
};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Bystander {
    pub route: ObjectRef,
    /// Or asks for a guard, which it does not get.
    pub opts_out: bool,
    /// Whether a listener that speaks TLS serves it.
    pub has_tls: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Opening {
    pub tunnel: TunnelId,
    pub carried: HostnameRoutes,
    /// Its source, if it has only one.
    pub only_source: Option<ObjectRef>,
    pub way: Way,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Way {
    Port,
    Hostname,
    /// Visitors use another name than the Gateway is asked for.
    HostHeader,
    Guarded,
}

/// A route that claims nothing, but that a public hostname, wildcard or port makes reachable.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reached {
    pub hostname: Hostname,
    pub source: ObjectRef,
}

/// A bystander's hostname, or nothing when it takes every name. It sorts from the end, so a zone is one stretch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Served(pub Option<Hostname>);

/// An IngressClass stands among the Gateways by its name, which has no namespace.
pub(super) fn front_name(front: &NamespacedName) -> String {
    format!("{} {front}", if front.namespace.is_empty() { "IngressClass" } else { "Gateway" })
}

impl Way {
    /// For a route by name.
    pub fn of(entry: &Entry) -> Way {
        match () {
            () if entry.options.is_guarded() => Way::Guarded,
            () if entry.options.host_header.is_empty() => Way::Hostname,
            () => Way::HostHeader,
        }
    }
}

impl Bystander {
    pub fn is_reached_by(&self, carried: HostnameRoutes) -> bool {
        self.has_tls || carried.routing != Routing::ServerName
    }
}

impl Served {
    pub fn as_str(&self) -> &str {
        self.0.as_ref().map_or("", Hostname::as_str)
    }
}

impl Ord for Served {
    fn cmp(&self, other: &Served) -> Ordering {
        self.as_str().bytes().rev().cmp(other.as_str().bytes().rev())
    }
}

impl PartialOrd for Served {
    fn partial_cmp(&self, other: &Served) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
