//! Who goes first: the recorded holder of a route, then its other sources, then newcomers by age and name.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use super::{Table, elsewhere::Rivals, table::names_of};
use crate::{
    api::{Object, ObjectRef, RouteState, RouteStatus},
    finding::{Code, Fault},
    source::{Claim, Entry, Origin, Ports, RouteKey},
};

pub(super) struct Candidate {
    pub source: ObjectRef,
    pub claim: Claim,
    created: Arc<str>,
}

impl Candidate {
    pub fn new(object: &Object, claim: Claim) -> Candidate {
        Candidate { source: object.reference(), claim, created: object.meta().created.clone() }
    }
}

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

/// Whether the record gives its sources a right to the route. A refusal by the plan gives none.
pub fn holds(record: &RouteStatus) -> bool {
    record.state != RouteState::Refused || record.reason.parse().is_ok_and(Code::is_after_planning)
}

/// Whether the route is allowed, but has no proxy Service to lead to. With no port known for it, it is even refused.
pub fn lacks_proxy(record: &RouteStatus) -> bool {
    [Code::ProxyNotFound, Code::AmbiguousProxy].iter().any(|code| record.reason == code.as_str())
}

/// Fills the table, and says what became of each candidate.
pub(super) fn contest(
    table: &mut Table,
    records: &[RouteStatus],
    mut candidates: Vec<Candidate>,
    rivals: Rivals,
) -> impl Iterator<Item = (Candidate, Result<RouteKey, Fault>)> + use<> {
    let mut on_record = HashMap::with_capacity(records.len());
    for record in records.iter().filter(|record| holds(record)) {
        let key = RouteKey::of(record);
        on_record.extend(record.sources.iter().map(|source| ((source, key.clone()), record)));
        if !key.is_https() {
            table.held.insert(key, record.clone());
        }
    }
    candidates.sort_by_cached_key(|candidate| {
        let Candidate { source, claim, created } = candidate;
        let under = |key| on_record.get(&(source, key));
        let record = match &claim.entry.key {
            key if key.is_https() => under(key.clone()),
            key => names_of(source, key).into_iter().find_map(under),
        };
        let standing = record.map_or(Standing::Newcomer, |record| standing(record, source, &claim.entry));
        // What is not stored yet is the newest of all.
        (standing, created.is_empty(), created.clone(), source.id(), source.kind, claim.entry.key.clone())
    });

    let mut verdicts = Vec::with_capacity(candidates.len());
    let mut waiting: Vec<usize> = (0..candidates.len()).collect();
    // A later claim can end a hold that stood in an earlier one's way, so the refused go again until none gets in.
    loop {
        let (granted_before, mut refused) = (verdicts.len(), Vec::new());
        for index in waiting {
            let Candidate { source, claim, .. } = &candidates[index];
            match table.judge(source, &claim.entry, rivals) {
                Ok(key) => {
                    table.place(source, claim, key.clone());
                    verdicts.push((index, Ok(key)));
                }
                Err(fault) => refused.push((index, Err(fault))),
            }
        }
        if verdicts.len() == granted_before {
            verdicts.append(&mut refused);
            break;
        }
        waiting = refused.into_iter().map(|(index, _)| index).collect();
    }
    let mut candidates: Vec<_> = candidates.into_iter().map(Some).collect();
    verdicts.into_iter().filter_map(move |(index, verdict)| Some((candidates[index].take()?, verdict)))
}

fn standing(record: &RouteStatus, source: &ObjectRef, entry: &Entry) -> Standing {
    let unchanged = if entry.key.is_https() {
        record.origin == entry.origin.to_string()
    } else {
        entry.pin.is_none_or(|pin| Some(pin) == Ports::of(record))
    };
    let is_sharer = record.sources.first() != Some(source);
    match record.state {
        RouteState::Held => Standing::Returning,
        _ if unchanged => Standing::Unchanged { is_sharer },
        _ => Standing::Changed { is_sharer },
    }
}

/// The recorded routes of sources that cannot be read. Unknown is not absent.
pub(super) fn kept<'a>(
    records: &'a [RouteStatus],
    unreadable: &'a BTreeSet<ObjectRef>,
) -> impl Iterator<Item = Candidate> + 'a {
    records.iter().filter(|record| holds(record) && record.state != RouteState::Held).flat_map(move |record| {
        record.sources.iter().filter(|source| unreadable.contains(source)).filter_map(|source| {
            let entry = Entry {
                pin: Ports::of(record),
                proxy_protocol: record.proxy_protocol,
                idle_timeout: record.idle_timeout_seconds,
                ..Entry::new(RouteKey::of(record), Origin::parse_any(&record.origin).ok()?)
            };
            Some(Candidate { source: source.clone(), claim: Claim::new(entry, "spec"), created: Arc::default() })
        })
    })
}
