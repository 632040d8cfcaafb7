//! A front is what stands in front of a route and gives it an origin: a Gateway or an IngressClass.

use std::sync::Arc;

use crate::{
    api::{Kind, ObjectRef, OriginCall, ProxyProtocol, Scheme, TunnelKind},
    finding::Fault,
    model::{Claim, Entry, Extras, Origin, Path, RouteKey},
    source::{Carries, Key, NamedHostname, NamespaceList, Targeting},
};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Front {
    pub object: ObjectRef,
    /// A `tunnel-kind` that cannot be read must not count as the default, which may be a public one.
    pub kind: Result<TunnelKind, Fault>,
    pub targeting: Targeting,
    pub dns_record: Option<bool>,
    pub proxy_protocol: Option<ProxyProtocol>,
    pub scheme: Option<Scheme>,
    pub options: Extras,
    /// Why its `access` cannot be read. No route may then do without it.
    pub broken_guard: Option<Fault>,
    pub proxy: ProxySetting,
    /// The hostnames that a Gateway publishes itself.
    pub hostnames: Vec<NamedHostname>,
    pub auto_routes: Option<NamespaceList>,
}

/// What its `gateway-service` comes to.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum ProxySetting {
    Absent,
    /// Also by any fault of the front's own.
    Unusable(Fault),
    Found(Proxy),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Proxy {
    pub origin: Origin,
    /// What it most likely speaks.
    pub usual_scheme: Scheme,
    /// The namespace that chose it, if that takes a right.
    pub author: Option<Arc<str>>,
}

impl Front {
    pub fn origin(&self) -> Option<&Origin> {
        if let ProxySetting::Found(proxy) = &self.proxy { Some(&proxy.origin) } else { None }
    }

    pub fn selects(&self, namespace: &Arc<str>) -> bool {
        self.auto_routes.as_ref().is_some_and(|others| match others {
            NamespaceList::All => true,
            NamespaceList::Only(listed) => *namespace == self.object.namespace || listed.contains(namespace),
        })
    }

    pub fn claim(&self, proxy: &Proxy, named: &NamedHostname, carries: &Carries) -> Claim {
        let key = carries.hostname_key(named.hostname.clone(), Path::default(), self.scheme);
        self.claim_for(proxy, key, &named.field, carries)
    }

    pub fn claim_for(&self, proxy: &Proxy, key: RouteKey, field: &str, carries: &Carries) -> Claim {
        // A route may be on another kind of tunnel than its Gateway.
        let options = self.options.with(|options| {
            options.pinned_servers.retain(|_| carries.takes_key(Key::Server));
            options.origin_call = match carries.calls_origins() {
                true => OriginCall { scheme: self.scheme.unwrap_or(proxy.usual_scheme), ..options.origin_call.clone() },
                false => OriginCall::default(),
            };
        });
        let entry = Entry { proxy_protocol: self.proxy_protocol, options, ..Entry::new(key, proxy.origin.clone()) };
        let gateway = (self.object.kind == Kind::Gateway).then(|| self.object.id());
        Claim { entry, field: field.into(), origin_author: proxy.author.clone(), gateway }
    }
}
