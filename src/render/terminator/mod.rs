//! A terminator is a stock Caddy that ends TLS for one plain-HTTP Service, in that Service's namespace.

mod certificate;
mod config;
mod objects;

use std::collections::BTreeMap;

pub use certificate::{Certificate, check_certificate};
pub use objects::{CADDY, Objects, certificate, objects, owner, pod_settings, service};

use crate::{
    api::{ObjectRef, Termination},
    model::Hostname,
    plan::Plan,
};

/// The hostnames that one source was granted. All have the same Secret and issuer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sites {
    pub secret: String,
    pub issuer: String,
    pub by_hostname: BTreeMap<Hostname, Termination>,
}

/// By source. One that no table has gets no pods, so a namespace that a policy refuses cannot make any.
pub fn sites(plan: &Plan) -> BTreeMap<ObjectRef, Sites> {
    let mut all = BTreeMap::<ObjectRef, Sites>::new();
    for route in plan.tunnels.values().flat_map(|tunnel| tunnel.table.routes.values()) {
        if let Some((hostname, termination)) = route.entry.key.hostname().zip(route.entry.options.termination.as_ref())
        {
            let sites = all.entry(route.holder.clone()).or_default();
            (sites.secret, sites.issuer) = (termination.secret.clone(), termination.issuer.clone());
            sites.by_hostname.insert(hostname.clone(), termination.clone());
        }
    }
    all
}
