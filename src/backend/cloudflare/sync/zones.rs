//! Gives each hostname that is served its DNS record, in whichever way the tunnel asks for.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{
    batches,
    context::{Achieved, Pass, RecordFaults},
    records::{changes, tunnel_of},
    tunnel::deleted_among,
};
use crate::{
    backend::cloudflare::{
        api::RecordMode,
        client::{Account, ApiError, TOKEN_REJECTED, Zone, ZoneRecord},
    },
    finding::{Code, Fault},
    model::{Hostname, fingerprint},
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
    // A name that is Ready is held against all other tunnels, so a tenant must show that its zone is the tenant's.
    let owned = if pass.settings.trusts(pass.id) { None } else { Some(zones(pass, account).await?) };
    for name in table.routes.keys().filter_map(|key| key.hostname()).filter(|name| !by_api.contains(name)) {
        let is_anothers = !name.is_any() && owned.as_ref().is_some_and(|zones| zone_of(name, zones).is_none());
        achieved.records.insert(name.to_string(), is_anothers.then(|| no_zone(name, "")));
    }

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

/// Those of these names whose records lead somewhere else, as far as the token can tell.
pub async fn led_elsewhere(
    pass: &mut Pass<'_>,
    account: &Account<'_>,
    hostnames: BTreeSet<&Hostname>,
) -> Result<RecordFaults, ApiError> {
    let mut conflicts = RecordFaults::new();
    if hostnames.is_empty() || pass.inputs.body.spec.dns.mode != RecordMode::Api {
        return Ok(conflicts);
    }
    let zones = unless_denied(zones(pass, account).await)?;
    let tunnel = &pass.own_status.tunnel_id;
    for zone in zones.iter() {
        let in_it = hostnames.iter().filter(|name| zone_of(name, &zones).is_some_and(|it| it.id == zone.id));
        let names: BTreeSet<&str> = in_it.map(|name| name.as_str()).collect();
        if !names.is_empty() {
            let (existing, deleted) = unless_denied(read(account, zone, tunnel, &names).await)?;
            conflicts.append(&mut changes(tunnel, &names, &existing, &deleted).1);
        }
    }
    Ok(conflicts)
}

fn unless_denied<T: Default>(answer: Result<T, ApiError>) -> Result<T, ApiError> {
    if let Err(ApiError::Denied(_)) = answer { Ok(T::default()) } else { answer }
}

async fn zones(pass: &mut Pass<'_>, account: &Account<'_>) -> Result<Arc<[Zone]>, ApiError> {
    match pass.memory.known.zones.clone() {
        Some(zones) => Ok(zones),
        None => Ok(pass.memory.known.zones.insert(account.zones().await?.into()).clone()),
    }
}

async fn through_api(
    pass: &mut Pass<'_>,
    account: &Account<'_>,
    hostnames: &BTreeSet<&Hostname>,
    outcomes: &mut BTreeMap<String, Option<Fault>>,
) -> Result<bool, Stop> {
    let zones = zones(pass, account).await?;
    let mut wanted = BTreeMap::<&str, BTreeSet<&str>>::new();
    for hostname in hostnames {
        match zone_of(hostname, &zones) {
            Some(zone) => drop(wanted.entry(&zone.id).or_default().insert(hostname.as_str())),
            None => {
                drop(outcomes.insert(hostname.to_string(), Some(no_zone(hostname, ", or set dns-record to \"false\""))))
            }
        }
    }
    for id in Vec::from_iter(pass.own_status.zones.extract_if(.., |id| zones.iter().all(|it| it.id != *id))) {
        let message =
            format!("the API token no longer sees zone {id}; if it exists, delete the tunnel's records there yourself");
        pass.warn("ZoneGone", &message).await;
    }
    let (used, others): (Vec<&Zone>, Vec<_>) =
        zones.iter().partition(|it| wanted.contains_key(&*it.id) || pass.own_status.zones.contains(&it.id));
    let first = pass.memory.looks.count * OTHER_ZONES_IN_A_LOOK % others.len().max(1);
    let searched = others.iter().cycle().skip(first).take(OTHER_ZONES_IN_A_LOOK.min(others.len()));

    let (mut is_swept, mut out_of_reach) = (true, None);
    for zone in used.iter().chain(searched) {
        let names = wanted.remove(&*zone.id).unwrap_or_default();
        let settled = settle(pass, account, zone, &names).await?;
        let is_noted = pass.own_status.zones.contains(&zone.id);
        match settled {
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
            // A token may have the right for only some zones, and then only the names in the others are told.
            Err(error @ ApiError::Denied(_)) => {
                outcomes.extend(names.iter().map(|name| (name.to_string(), Some(batches::refusal(zone, &error)))));
                is_swept &= !is_noted;
                if is_noted && names.is_empty() {
                    out_of_reach =
                        Some(format!("zone {} may still have records of withdrawn routes: {error}", zone.name));
                }
            }
            Err(error) => {
                is_swept &= !is_noted;
                pass.note(error)?;
            }
        }
    }
    out_of_reach.map_or(Ok(is_swept), |message| Err(Stop::Blocked(TOKEN_REJECTED, message)))
}

/// Leaves just these names with our records in the zone, and gives those for which that failed.
async fn settle(
    pass: &mut Pass<'_>,
    account: &Account<'_>,
    zone: &Zone,
    names: &BTreeSet<&str>,
) -> Result<Result<RecordFaults, ApiError>, Stop> {
    let (asked, known) = (fingerprint(names), &mut pass.memory.known.records);
    if let Some(earlier) = known.remove(&zone.id).filter(|(before, _)| *before == asked) {
        return Ok(known.entry(zone.id.clone()).or_insert(earlier).1.clone());
    }
    let tunnel = pass.own_status.tunnel_id.clone();
    let settled = match read(account, zone, &tunnel, names).await {
        Ok((existing, deleted)) => {
            let (changes, conflicts) = changes(&tunnel, names, &existing, &deleted);
            // Noted before a record is made, so that it is found again after a crash.
            let may_have_ours = !changes.is_empty() || existing.iter().any(|it| tunnel_of(it) == Some(&tunnel));
            if may_have_ours && !pass.own_status.zones.contains(&zone.id) {
                pass.own_status.zones.push(zone.id.clone());
                pass.save().await?;
            }
            let changed: Vec<String> = changes.iter().map(|it| it.name().into()).collect();
            let refused = match batches::send(account, zone, changes, &mut pass.memory.refused_records).await {
                Err(error @ ApiError::Denied(_)) => {
                    Ok(changed.into_iter().map(|name| (name, batches::refusal(zone, &error))).collect())
                }
                other => other,
            };
            refused.map(|refused| conflicts.into_iter().chain(refused).collect())
        }
        Err(error) => Err(error),
    };
    if matches!(settled, Ok(_) | Err(ApiError::Denied(_))) {
        pass.memory.known.records.insert(zone.id.clone(), (asked, settled.clone()));
    }
    Ok(settled)
}

/// The zone's records, and the deleted tunnels whose marks stand on these names.
async fn read(
    account: &Account<'_>,
    zone: &Zone,
    tunnel: &str,
    names: &BTreeSet<&str>,
) -> Result<(Vec<ZoneRecord>, BTreeSet<String>), ApiError> {
    let existing = account.records(zone, names.is_empty()).await?;
    let marks = existing.iter().filter(|it| names.contains(&*it.name)).filter_map(tunnel_of);
    let deleted = deleted_among(account, marks.filter(|other| *other != tunnel)).await?;
    Ok((existing, deleted))
}

/// The closest one. Until a zone is active, nobody asks Cloudflare about it.
fn zone_of<'a>(hostname: &Hostname, zones: &'a [Zone]) -> Option<&'a Zone> {
    let mut names = std::iter::once(hostname.as_str()).chain(hostname.zones());
    names.find_map(|name| zones.iter().find(|zone| zone.name == name && zone.status == "active"))
}

fn no_zone(hostname: &Hostname, way_out: &str) -> Fault {
    let help =
        format!("add its zone to the account, and give the API token the right Zone / Zone / Read for it{way_out}");
    Fault::new(Code::ZoneNotFound, format!("{hostname} is in no active zone that the tunnel can see"), help)
}
