//! Who goes first: the recorded holder of a route, then its other sources, then newcomers by age and name.

use std::{
    cell::LazyCell,
    collections::{HashMap, HashSet},
};

use super::{
    Table,
    entry_names::keys_of,
    guard_advice,
    outcome::{Award, Request},
    placement::Asked,
    table::Limits,
    table_rules,
};
use crate::{
    api::{ObjectRef, RouteState},
    finding::{Code, Fault, Report},
    model::{Claim, Entry, Hostname, Origin, Pool, Record, RouteKey},
    source::{Carries, Key},
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    /// On the record, and still asking for the same origin or port.
    Unchanged {
        is_sharer: bool,
    },
    Changed {
        is_sharer: bool,
    },
    /// On the record of a port that is only being kept.
    Returning,
    Newcomer,
}

/// The key under which a claim stands, or why it does not.
pub(super) type Ruling = Result<RouteKey, Fault>;

/// Fills a table, and gives a ruling on each claim of each request.
pub(super) fn contest(records: &[Record], requests: &[&Request], limits: &Limits) -> (Table, Vec<Ruling>) {
    let (mut table, pool) = (Table::default(), limits.tunnel.pool.as_ref());
    let mut on_record = HashMap::with_capacity(records.len());
    for record in records.iter().filter(|record| record.holds()) {
        on_record.extend(record.sources.iter().map(|source| ((source, record.key.clone()), record)));
        record.sources.iter().for_each(|source| table.homes.note(pool, source, &record.key, &record.servers));
        if record.key.is_port() {
            table.held.insert(record.key.clone(), record.clone());
        }
    }
    // A hostname stays with its holder when the path or the scheme changes.
    let by_hostname = LazyCell::new(|| {
        HashSet::<_>::from_iter(on_record.keys().filter_map(|(source, key)| Some((*source, key.hostname()?))))
    });
    let has_paths = limits.tunnel.carries.has_paths();
    let candidates: Vec<(&Request, &Claim)> =
        requests.iter().flat_map(|request| request.claims.iter().map(move |claim| (*request, claim))).collect();
    let mut waiting: Vec<usize> = (0..candidates.len()).collect();
    waiting.sort_by_cached_key(|index| {
        let (Request { report: Report { object: source, .. }, created, .. }, Claim { entry, .. }) = candidates[*index];
        let record = keys_of(source, &entry.key, limits.tunnel.carries).find_map(|key| on_record.get(&(source, key)));
        let had_hostname = || entry.key.hostname().is_some_and(|name| by_hostname.contains(&(source, name)));
        let standing = match record {
            Some(record) => standing(record, source, entry, pool),
            None if has_paths && had_hostname() => Standing::Changed { is_sharer: true },
            None => Standing::Newcomer,
        };
        // What is not stored yet is the newest of all. Among equals, a port that can go to any server gives way.
        let may_move = !entry.key.is_port() || entry.options.pinned_servers.is_empty();
        (standing, created.is_empty(), created, may_move, &source.namespace, &source.name, source.kind, &entry.key)
    });

    let mut rulings: Vec<Option<Ruling>> = vec![None; candidates.len()];
    // A later claim can end a hold that stood in an earlier one's way, so the refused go again until none gets in.
    loop {
        let before = waiting.len();
        waiting.retain(|index| {
            let (request, claim) = candidates[*index];
            let ruling = table_rules::judge(&table, asked(request, claim), limits).map(|grant| {
                let key = grant.key.clone();
                table.place(&request.report.object, claim, grant, limits);
                key
            });
            rulings[*index].insert(ruling).is_err()
        });
        if waiting.len() == before {
            break;
        }
    }

    requests.iter().flat_map(|request| &request.refused).for_each(|record| table.refuse(record.clone()));
    for ((request, claim), ruling) in candidates.iter().zip(&rulings) {
        if let Some(Err(fault)) = ruling {
            table.refuse(Record::of(&claim.entry).refused(&request.report.object, fault));
        }
    }
    table.close();
    // Every claim has one. Unlike `flatten`, this reuses the allocation.
    (table, rulings.into_iter().map_while(|ruling| ruling).collect())
}

/// What would become of a request if it came now. It looks the claims up, and changes nothing.
pub(super) fn try_on(table: &Table, request: &Request, limits: &Limits) -> Award {
    let mut rulings = request
        .claims
        .iter()
        .map(|claim| table_rules::judge(table, asked(request, claim), limits).map(|grant| grant.key));
    award(table, request, &mut rulings, limits.tunnel.carries)
}

/// Takes one ruling for each of the request's claims.
pub(super) fn award(
    table: &Table,
    request: &Request,
    rulings: &mut impl Iterator<Item = Ruling>,
    carries: &Carries,
) -> Award {
    let (source, mut report) = (&request.report.object, Report::new(request.report.object.clone()));
    let mut changed: Option<Vec<Claim>> = None;
    for (index, (claim, ruling)) in request.claims.iter().zip(rulings).enumerate() {
        let key = report.check(&claim.field, ruling);
        if changed.is_some() || key.as_ref() != Some(&claim.entry.key) {
            let granted = key.map(|key| Claim { entry: Entry { key, ..claim.entry.clone() }, ..claim.clone() });
            changed.get_or_insert_with(|| request.claims[..index].to_vec()).extend(granted);
        }
    }
    if let Some(fault) = request.claims.iter().find_map(|claim| table.check_port_name(source, &claim.entry).err()) {
        report.add(Key::DnsName.field(), fault);
    }
    let guards_routes = carries.keys.contains(&Key::Access);
    for claim in changed.as_ref().unwrap_or(&request.claims).iter().filter(|claim| !claim.entry.key.is_port()) {
        let advice = differs_from_holder(table, source, &claim.entry, carries);
        let advice = advice.or_else(|| shadows_wildcard(table, source, &claim.entry, carries));
        let on_guards = guards_routes.then(|| guard_advice::of_claim(table, source, &claim.entry)).flatten();
        advice.into_iter().chain(on_guards).for_each(|fault| report.add(&claim.field, fault));
    }
    Award { claims: changed, findings: report.findings }
}

fn asked<'a>(request: &'a Request, claim: &'a Claim) -> Asked<'a> {
    Asked { source: &request.report.object, entry: &claim.entry, siblings: &request.claims }
}

fn standing(record: &Record, source: &ObjectRef, entry: &Entry, pool: Option<&Pool>) -> Standing {
    // One that has to move is a newcomer to the port on its next server.
    let stays = pool.is_none_or(|pool| {
        let pinned = &entry.options.pinned_servers;
        let may_stay = |name: &String| pool.get(name).is_some_and(|it| it.check(&entry.key, entry.pin).is_ok());
        pinned.iter().all(|name| record.servers.contains(name)) && record.servers.iter().all(may_stay)
    });
    let unchanged = if entry.key.is_port() {
        entry.pin.is_none_or(|pin| Some(pin) == record.ports)
    } else {
        record.origin == entry.origin.to_string()
    };
    let is_sharer = record.sources.first() != Some(source);
    match record.state {
        RouteState::Held => Standing::Returning,
        _ if unchanged && stays => Standing::Unchanged { is_sharer },
        _ => Standing::Changed { is_sharer },
    }
}

/// The recorded routes of sources that cannot be read, as if they asked for them. Unknown is not absent.
pub(super) fn kept_requests(records: &[Record], is_kept: impl Fn(&ObjectRef) -> bool) -> Vec<Request> {
    let served = records.iter().filter(|record| record.holds() && record.state != RouteState::Held);
    let kept = served.flat_map(|record| record.sources.iter().filter(|it| is_kept(it)).map(move |it| (record, it)));
    let requests = kept.filter_map(|(record, source)| {
        let entry = Entry {
            pin: record.ports,
            proxy_protocol: record.proxy_protocol,
            idle_timeout: record.idle_timeout,
            options: record.options.clone(),
            ..Entry::new(record.key.clone(), Origin::parse_any(&record.origin).ok()?)
        };
        Some(Request { claims: vec![Claim::new(entry, "spec")], ..Request::new(source.clone()) })
    });
    requests.collect()
}

/// A claim that shares a route, but not its settings.
fn differs_from_holder(table: &Table, source: &ObjectRef, entry: &Entry, carries: &Carries) -> Option<Fault> {
    let shared = table.routes.get(&entry.key).filter(|route| route.holder != *source && !source.kind.is_companion())?;
    let settings = |it: &Entry| it.options.with(|it| (it.pinned_servers, it.access) = Default::default());
    if settings(&shared.entry) != settings(entry) {
        let message = format!("{} shares {} with other settings, and those hold", shared.holder, entry.key);
        return Some(
            Fault::new(Code::IgnoredSetting, message, "make the two agree").about(&shared.holder).about(&entry.key),
        );
    }
    let [theirs, ours] = [&shared.entry, entry].map(|it| carries.proxy_protocol(&it.key, it.proxy_protocol));
    (theirs != ours).then(|| {
        let message =
            format!("{} shares {} and sets its proxy-protocol to {}", shared.holder, entry.key, theirs.as_str());
        Fault::new(Code::IgnoredSetting, message, "make the two agree").about(&shared.holder).about(&entry.key)
    })
}

/// A claim that takes traffic from another namespace's wildcard.
fn shadows_wildcard(table: &Table, source: &ObjectRef, entry: &Entry, carries: &Carries) -> Option<Fault> {
    // Wildcards sort first, and most tables have none.
    table.routes.keys().next()?.hostname().filter(|first| first.is_wildcard())?;
    let (hostname, depth) = (entry.key.hostname()?, carries.hostnames?.wildcard);
    let mut wildcards = hostname.zones().map(Hostname::wildcard_over).filter(|it| it != hostname);
    let name = wildcards.find(|it| it.covers(hostname, depth) && table.routes_at(it).next().is_some())?;
    let origin = entry.origin.qualified(&source.namespace);
    let wildcard =
        table.routes_at(&name).find(|it| it.holder.namespace != source.namespace && !it.origin().same_as(&origin))?;
    let message = format!("{} takes that name away from {} of {}", entry.key, wildcard.entry.key, wildcard.holder);
    let fault = Fault::new(Code::ShadowsWildcard, message, "check with its owner that this is meant");
    Some(fault.about_all([&entry.key, &wildcard.entry.key]).about(&wildcard.holder))
}
