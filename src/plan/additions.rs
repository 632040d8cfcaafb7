//! What comes with a claim only where its tunnel allows. Without it the route itself still stands.

use super::{Lookup, Profile, outcome::Request};
use crate::{
    finding::{Code, Fault},
    model::{Address, Claim, Entry, Hostname, Path, RouteKey},
    source::{Key, TERMINATOR_HTTP_PORT},
};

/// A port's DNS name is as much a claim on that name as a hostname is.
pub(super) fn check_dns_names(lookup: &Lookup, tunnel: &Profile, request: &mut Request) {
    let Some(named) = request.claims.iter().find(|claim| !claim.entry.options.dns_name.is_empty()) else { return };
    let (name, namespace) = (Hostname::recorded(&named.entry.options.dns_name), &request.report.object.namespace);
    let fault = match lookup.holders_of(&Address::Hostname(name.clone())).iter().find(|it| **it != tunnel.id) {
        _ if !tunnel.admits_hostname(namespace, &name) => {
            let message = format!("tunnel {} does not let namespace {namespace} have the name {name}", tunnel.id);
            Fault::new(Code::PolicyDenied, message, "pick another, or ask for it in the tunnel's spec.policy")
        }
        Some(other) => {
            Fault::new(Code::HostnameConflict, format!("{name} is held by tunnel {other}"), "pick another name")
        }
        None => return,
    };
    request.report.add(Key::DnsName.field(), fault.about(name));
    for Claim { entry, .. } in &mut request.claims {
        entry.options = entry.options.with(|options| options.dns_name.clear());
    }
}

/// Where plain HTTP is a route of its own, a terminator gets that too, and answers it with a redirect.
pub(super) fn add_redirects(tunnel: &Profile, request: &mut Request) {
    let Some(pool) = &tunnel.pool else { return };
    let redirect = |claim: &Claim| {
        let Entry { key, origin, options, .. } = &claim.entry;
        options.termination.as_ref()?;
        let may_be_on =
            |name: &str| options.pinned_servers.is_empty() || options.pinned_servers.iter().any(|it| it == name);
        pool.0.iter().filter(|server| may_be_on(&server.name)).all(|server| server.has_http_port).then_some(())?;
        let (key, origin) =
            (RouteKey::Http(key.hostname()?.clone(), Path::default()), origin.at_port(TERMINATOR_HTTP_PORT));
        Some(Claim { entry: Entry { key, origin, proxy_protocol: None, ..claim.entry.clone() }, ..claim.clone() })
    };
    let redirects: Vec<_> = request.claims.iter().filter_map(redirect).collect();
    request.claims.extend(redirects);
}
