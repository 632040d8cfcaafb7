//! Gives each hostname that is served its DNS record, in whichever way the tunnel asks for.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{
    batches,
    context::{Achieved, Pass, RecordFaults, hash_of},
    records::{changes, tunnel_of},
    tunnel::deleted_among,
};
use crate::{
    backend::cloudflare::{
        api::RecordMode,
        client::{Account, ApiError, Zone},
    },
    finding::{Code, Fault},
    model::Hostname,
    plan::Table,
    reconcile::{Stop, dns},
    render::Endpoint,
};

/// Each look searches so many other zones for records that we made and lost track of, as in a cluster before this one.
const OTHER_ZONES_IN_A_LOOK: usize = 3;

/// Says whether every record that should go is known to have gone.
pub async fn sync_dns(
    pass: &mut Pass<'_>,
    account: &Account<'_>,
    table: &Table,
    achieved: &mut Achieved,
) -> Result<bool, Stop> {
    let settings = &pass.inputs.body.spec.dns;
    let served = achieved.ruled.iter().filter_map(|key| key.hostname());
    let named: BTreeSet<&Hostname> =
        served.filter(|name| table.routes_at(name).all(|it| it.entry.dns_record)).collect();
    let by_api = if settings.mode == RecordMode::Api { named.clone() } else { BTreeSet::new() };
    let left_to_others = table.routes.keys().filter_map(|key| key.hostname()).filter(|name| !by_api.contains(name));
    achieved.records.extend(left_to_others.map(|name| (name.to_string(), None)));

    let for_endpoint = settings.for_endpoint();
    let endpoint = |name: &&Hostname| {
        Endpoint::new(&for_endpoint, name.as_str(), "CNAME", vec![pass.own_status.cname_target.clone()])
    };
    let endpoints = named.iter().map(endpoint).collect();
    let published = dns::publish_unless_faulty(pass, &for_endpoint, endpoints).await;
    let is_published = published.is_ok();
    dns::report(pass, published)?;
    if settings.mode != RecordMode::Api && pass.own_status.zones.is_empty() {
        return Ok(is_published);
    }
    let mut outcomes = BTreeMap::new();
    let is_swept = through_api(pass, account, &by_api, &mut outcomes).await;
    achieved.records.extend(outcomes);
    Ok(is_swept? && is_published)
}

async fn through_api(
    pass: &mut Pass<'_>,
    account: &Account<'_>,
    hostnames: &BTreeSet<&Hostname>,
    outcomes: &mut BTreeMap<String, Option<Fault>>,
) -> Result<bool, Stop> {
    let zones = match pass.memory.known.zones.clone() {
        Some(zones) => zones,
        None => pass.memory.known.zones.insert(Arc::from(account.zones().await?)).clone(),
    };
    let mut wanted = BTreeMap::<&str, BTreeSet<&str>>::new();
    for hostname in hostnames {
        match zone_of(hostname, &zones) {
            Some(zone) => drop(wanted.entry(&zone.id).or_default().insert(hostname.as_str())),
            None => drop(outcomes.insert(hostname.to_string(), Some(no_zone(hostname)))),
        }
    }
    // Noted before a record is made, so that it is found again after a crash.
    let noted = &mut pass.own_status.zones;
    let (used, others): (Vec<&Zone>, Vec<_>) =
        zones.iter().partition(|it| wanted.contains_key(&*it.id) || noted.contains(&it.id));
    *noted = BTreeSet::from_iter(used.iter().map(|zone| zone.id.clone())).into_iter().collect();
    pass.save().await?;

    let mut is_swept = true;
    for zone in used {
        let names = wanted.remove(&*zone.id).unwrap_or_default();
        match settle(pass, account, zone, &names).await {
            Ok(mut faults) => {
                outcomes.extend(names.iter().map(|name| (name.to_string(), faults.remove(*name))));
                // What is left are records that should have gone.
                is_swept &= faults.is_empty();
                if let Some((name, fault)) = faults.first_key_value() {
                    pass.memory.known.records.remove(&zone.id);
                    pass.note(batches::not_deleted(name, fault))?;
                } else if names.is_empty() {
                    pass.own_status.zones.retain(|id| *id != zone.id);
                }
            }
            Err(error) => {
                is_swept = false;
                pass.note(error)?;
            }
        }
    }
    let first = pass.memory.looks.count * OTHER_ZONES_IN_A_LOOK % others.len().max(1);
    for zone in others.iter().cycle().skip(first).take(OTHER_ZONES_IN_A_LOOK.min(others.len())) {
        if let Err(error) = settle(pass, account, zone, &BTreeSet::new()).await {
            pass.note(error)?;
        }
    }
    Ok(is_swept)
}

/// Leaves just these names with our records in the zone, and gives those for which that failed.
async fn settle(
    pass: &mut Pass<'_>,
    account: &Account<'_>,
    zone: &Zone,
    names: &BTreeSet<&str>,
) -> Result<RecordFaults, ApiError> {
    let (asked, tunnel, memory) = (hash_of(names), &pass.own_status.tunnel_id, &mut *pass.memory);
    if let Some((_, faults)) = memory.known.records.remove(&zone.id).filter(|(before, _)| *before == asked) {
        return Ok(memory.known.records.entry(zone.id.clone()).or_insert((asked, faults)).1.clone());
    }
    let written = async {
        let existing = account.records(zone, names.is_empty()).await?;
        let marks = existing.iter().filter(|it| names.contains(&*it.name)).filter_map(tunnel_of);
        let deleted = deleted_among(account, marks.filter(|other| other != tunnel)).await?;
        let (changes, conflicts) = changes(tunnel, names, &existing, &deleted);
        let changed: Vec<String> = changes.iter().map(|it| it.name().into()).collect();
        let refused = match batches::send(account, zone, changes, &mut memory.refused_records).await {
            Err(error @ ApiError::Denied(_)) => {
                changed.into_iter().map(|name| (name, batches::refusal(zone, &error))).collect()
            }
            other => other?,
        };
        Ok(conflicts.into_iter().chain(refused).collect())
    };
    let faults: RecordFaults = match written.await {
        // A token may have the right for only some zones, and then only the names in the others are told.
        Err(error @ ApiError::Denied(_)) => {
            names.iter().map(|name| (name.to_string(), batches::refusal(zone, &error))).collect()
        }
        other => other?,
    };
    memory.known.records.insert(zone.id.clone(), (asked, faults.clone()));
    Ok(faults)
}

/// The closest one. Until a zone is active, nobody asks Cloudflare about it.
fn zone_of<'a>(hostname: &Hostname, zones: &'a [Zone]) -> Option<&'a Zone> {
    let mut names = std::iter::once(hostname.as_str()).chain(hostname.zones());
    names.find_map(|name| zones.iter().find(|zone| zone.name == name && zone.status == "active"))
}

fn no_zone(hostname: &Hostname) -> Fault {
    let help = "add its zone to the account, give the API token the right Zone / Zone / Read for it, or set dns-record to \"false\"";
    Fault::new(Code::ZoneNotFound, format!("{hostname} is in no active zone that the tunnel can see"), help)
}
