//! The keys of a Service that only some kinds of tunnel have, as they apply to each of its claims.

use super::{Carries, Field, Key, Keys};
use crate::{
    api::{
        Meta, NamespacedName, Protocol, RouteOptions, Visitors,
        names::{PREFIX, VISITOR_SECRET},
    },
    finding::{Code, Fault, Report},
    model::{Claim, Entry, RouteKey},
};

/// Gives the entry the options that can apply to it, and adds their keys to `used`.
pub(super) fn apply_options(entry: &mut Entry, keys: &Keys, carries: &Carries, used: &mut Vec<Field>) {
    let (given, protocol) = (&keys.options, entry.key.protocol());
    let mut takes = |key: Key, applies: bool| {
        let is_used = applies && keys.has(key);
        used.extend(is_used.then(|| key.field()));
        is_used
    };
    let mut options = RouteOptions::clone(&entry.options);
    let shared = [Key::Server, Key::Access, Key::OriginServerName, Key::OriginTlsVerify, Key::OriginOptions];
    shared.into_iter().for_each(|key| _ = takes(key, true));
    keys.lay_over(&mut options, carries);
    if takes(Key::VisitorSecret, true) {
        let peer_to_peer = takes(Key::PeerToPeer, protocol == Protocol::Tcp) && keys.peer_to_peer;
        options.visitors = given.visitors.clone().map(|visitors| Visitors { peer_to_peer, ..visitors });
    }
    if takes(Key::HostHeader, protocol == Protocol::Http) {
        options.host_header.clone_from(&given.host_header);
    }
    if takes(Key::HealthCheck, protocol != Protocol::Udp) {
        options.health_check.clone_from(&given.health_check);
    }
    if takes(Key::DnsName, entry.key.is_port() && !keys.has(Key::VisitorSecret)) {
        options.dns_name.clone_from(&given.dns_name);
    }
    if takes(Key::BandwidthLimit, true) {
        options.bandwidth_limit.clone_from(&given.bandwidth_limit);
    }
    entry.options = options.into();
}

/// Visitors ask for a private route by name, so the name must not depend on what else the tunnel has.
pub(super) fn name_for_visitors(entry: &mut Entry, service: &NamespacedName, port: Option<&str>) {
    if let (RouteKey::Port(_, name), true) = (&mut entry.key, entry.options.is_for_visitors()) {
        *name = Vec::from_iter([&*service.namespace, &service.name].into_iter().chain(port)).join(".").into();
    }
}

/// A key that restricts must hold for all that it seems to cover, or the Service publishes nothing.
pub(super) fn check_restrictions(meta: &Meta, claims: &[Claim], keys: &Keys, report: &mut Report) {
    if !keys.has(Key::VisitorSecret) && (keys.peer_to_peer || meta.foreign_key(VISITOR_SECRET).is_some()) {
        let (field, sign) = match keys.peer_to_peer {
            true => (Key::PeerToPeer.field().spelt(), "peer-to-peer is for private routes"),
            false => (format!("metadata.labels[{VISITOR_SECRET}]"), "a label has no effect"),
        };
        let (message, help) =
            (format!("{sign}, so the Service would be public"), format!("annotate it with {VISITOR_SECRET}"));
        report.add(field, Fault::new(Code::MisplacedAnnotation, message, help));
    }
    let opens_all = |claim: &&Claim| {
        let is_limited = |other: &Claim| other.entry.key.path().is_some() && other.entry.origin == claim.entry.origin;
        claim.entry.key.protocol() == Protocol::Tcp && claims.iter().any(is_limited)
    };
    if let Some(claim) = claims.iter().filter(|_| keys.has(Key::Path)).find(opens_all) {
        let message = format!("it limits the hostname, but {} opens the same port whole", claim.field);
        report.add(Key::Path.field(), Fault::new(Code::WrongProtocol, message, "remove one of the two"));
    }
    if keys.has(Key::Path) && claims.iter().all(|claim| claim.entry.key.protocol() != Protocol::Http) {
        let message = "a path can only be told in plain HTTP, and the Service publishes no such hostname";
        let help = format!("give it a hostname and {PREFIX}origin-scheme: http, or remove the path");
        report.add(Key::Path.field(), Fault::new(Code::WrongProtocol, message, help));
    }
    let is_public = |entry: &Entry| !entry.key.is_port() || entry.pin.is_some();
    if let Some(claim) = claims.iter().find(|claim| claim.entry.options.is_for_visitors() && is_public(&claim.entry)) {
        let message = format!("it makes the Service private, but {} asks for a public name or port", claim.field);
        let help = "remove one of the two, or publish through a second Service";
        report.add(Key::VisitorSecret.field(), Fault::new(Code::WrongProtocol, message, help));
    }
}
