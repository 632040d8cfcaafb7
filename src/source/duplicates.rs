//! Claims of one object that could not all be granted.

use std::collections::HashMap;

use super::Carries;
use crate::{
    api::Protocol,
    finding::{Code, Fault, Report},
    model::{Claim, Entry, Hostname, RouteKey},
};

pub fn check_duplicates(claims: &[Claim], carries: &Carries, report: &mut Report) {
    if claims.len() < 2 {
        return;
    }
    let mut seen = HashMap::<&RouteKey, &Claim>::new();
    let mut pins = HashMap::<(Protocol, u16), &Claim>::new();
    for claim in claims {
        let Entry { key, pin, .. } = &claim.entry;
        let like_hostname = (key.is_port() && carries.names_clash_with_hostnames)
            .then(|| RouteKey::Tls(Hostname::recorded(key.name())));
        let same_name = seen.get(key).or(like_hostname.and_then(|hostname| seen.get(&hostname))).copied();
        let mut numbers = pin.iter().flat_map(|pin| pin.numbers());
        let same_port = numbers.find_map(|number| Some((number, pins.insert((key.protocol(), number), claim)?)));
        let (what, subject, other) = match (same_name, same_port) {
            (Some(other), _) => (format!("{:?}", key.name()), key.name().into(), other),
            (None, Some((number, other))) => {
                (format!("{} {} port {number}", carries.reach(), key.protocol()), number.to_string(), other)
            }
            (None, None) => {
                seen.insert(key, claim);
                continue;
            }
        };
        let (message, help) = (format!("{what} is used twice"), format!("change it here or in {}", other.field));
        report.add(&claim.field, Fault::new(Code::DuplicateEntry, message, help).about(subject));
    }
}
