//! `tls-secret` and `cert-issuer`: a hostname leads to a proxy of ours beside the Service, which ends TLS for it.

use super::{Key, Keys};
use crate::{
    api::{NamespacedName, ProxyProtocol, ServicePort, Termination},
    model::{Entry, Hostname, Origin, RouteKey, naming::shorten},
};

pub const TERMINATOR_HTTPS_PORT: u16 = 443;
pub const TERMINATOR_HTTP_PORT: u16 = 80;

const MAX_NAME_BYTES: usize = 63;

/// The terminator's Service, Deployment and configuration.
pub fn terminator_id(source: &NamespacedName) -> NamespacedName {
    NamespacedName::new(source.namespace.clone(), shorten(&format!("towonel-tls-{}", source.name), MAX_NAME_BYTES))
}

/// Even with a value that is at fault, so that no advice is given that would not hold.
pub(super) fn is_asked_for(keys: &Keys) -> bool {
    keys.has(Key::TlsSecret) || keys.has(Key::CertIssuer)
}

/// `port` is the Service's own that `upstream` names, if it names one.
pub(super) fn entry(
    source: &NamespacedName,
    keys: &Keys,
    hostname: &Hostname,
    upstream: &Origin,
    port: Option<&ServicePort>,
) -> Entry {
    let id = terminator_id(source);
    let protocol = port.and_then(|port| port.app_protocol.as_deref());
    let termination = Termination {
        secret: keys.tls_secret.as_deref().map_or_else(|| format!("{}-certificate", id.name), Into::into),
        issuer: keys.cert_issuer.clone().unwrap_or_default(),
        upstream: upstream.to_string(),
        h2c: matches!(protocol, Some("kubernetes.io/h2c" | "h2c" | "grpc")),
    };
    let entry = Entry::new(RouteKey::Tls(hostname.clone()), Origin::of_service(&id, Some(TERMINATOR_HTTPS_PORT)));
    let options = entry.options.with(|options| options.termination = Some(termination));
    // The header is how the terminator learns the client's address.
    Entry { options, proxy_protocol: Some(ProxyProtocol::V2), ..entry }
}
