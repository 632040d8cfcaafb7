//! The routes that a tunnel's own spec lists.

use std::collections::HashMap;

use super::Carrier;
use crate::{
    finding::{Code, Fault, Report},
    model::{Claim, Entry},
};

/// The claims of `spec.routes`. A route at fault is left out, and the others stand.
pub fn listed_claims<R>(
    routes: &[R],
    read: fn(&R, &str, &mut Report) -> Option<Entry>,
    carrier: &dyn Carrier,
    report: &mut Report,
) -> Vec<Claim> {
    let (mut claims, mut seen) = (Vec::new(), HashMap::new());
    for (index, route) in routes.iter().enumerate() {
        let (at, mut own) = (format!("spec.routes[{index}]"), Report::new(report.object.clone()));
        let claim = read(route, &at, &mut own).map(|entry| Claim::new(entry, &at));
        if let Some(claim) = &claim {
            carrier.check_claim(claim, &mut own);
            let key = &claim.entry.key;
            // Visitors tell routes apart by name alone.
            let name =
                (Some(key.protocol()).filter(|_| !key.is_port()), key.name().to_owned(), key.path().map(String::from));
            let first = seen.entry(name).or_insert(index);
            if *first != index {
                let (message, help) =
                    (format!("{key} is used twice"), format!("change it here or in spec.routes[{first}]"));
                own.add(&at, Fault::new(Code::DuplicateEntry, message, help).about(key.name()));
            }
        }
        claims.extend(claim.filter(|_| !own.is_invalid()));
        report.findings.append(&mut own.findings);
    }
    claims
}
