//! The value of `towonel.io/address`: where clients connect, as URLs with a comma and a space between them.

use std::collections::BTreeSet;

use crate::{
    model::{Record, RouteKey},
    source::Carries,
};

const SEPARATOR: &str = ", ";
/// All annotations of an object share 256 KiB.
const MAX_BYTES: usize = 4096;

/// One for each server of a port. A port has its entry's name as the fragment, since the number may have been picked.
pub fn urls_of(route: &Record, carries: &Carries) -> Vec<String> {
    match (&route.key, route.ports) {
        _ if route.options.is_for_visitors() => Vec::new(),
        (RouteKey::Http(..), _) if !carries.calls_origins() => vec![format!("http://{}", route.key)],
        (RouteKey::Tls(_) | RouteKey::Http(..), _) => vec![format!("https://{}", route.key)],
        (RouteKey::Port(..), None) => Vec::new(),
        (RouteKey::Port(_, name), Some(ports)) => {
            let name = name.rsplit('/').next().unwrap_or_default();
            let url = |host: &str| {
                let (open, close) = if host.contains(':') { ("[", "]") } else { ("", "") };
                format!("{}://{open}{host}{close}:{ports}#{name}", route.key.protocol())
            };
            // With no address known, the number is still worth telling.
            let hosts = route.addresses().chain(route.address.is_empty().then_some(""));
            hosts.map(url).collect()
        }
    }
}

pub fn listed_urls(stamp: Option<&str>) -> BTreeSet<&str> {
    stamp.into_iter().flat_map(|text| text.split(SEPARATOR)).collect()
}

/// As many as fit.
pub(super) fn stamp(urls: &BTreeSet<String>) -> Option<Box<str>> {
    let mut bytes = 0;
    let fitting = urls.iter().map(String::as_str).take_while(|url| {
        bytes += url.len() + SEPARATOR.len();
        bytes <= MAX_BYTES
    });
    Some(Vec::from_iter(fitting).join(SEPARATOR).into_boxed_str()).filter(|text| !text.is_empty())
}
