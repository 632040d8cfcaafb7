//! What must change in one zone. A record without our mark is never changed.

use std::collections::{BTreeSet, HashMap};

use super::context::RecordFaults;
use crate::{
    backend::cloudflare::{
        api::{cname_target, marked_tunnel, record_mark},
        client::{RecordChange, ZoneRecord},
    },
    finding::{Code, Fault, quote},
};

/// The types that cannot share a name with a CNAME at Cloudflare.
const EXCLUSIVE: [&str; 4] = ["A", "AAAA", "CNAME", "NS"];
const AUTOMATIC_TTL: u32 = 1;

pub fn tunnel_of(record: &ZoneRecord) -> Option<&str> {
    marked_tunnel(record.comment.as_deref()?)
}

/// `deleted` are other tunnels, whose records are ours to take or to sweep.
pub fn changes(
    tunnel: &str,
    wanted: &BTreeSet<&str>,
    existing: &[ZoneRecord],
    deleted: &BTreeSet<String>,
) -> (Vec<RecordChange>, RecordFaults) {
    let is_ours =
        |record: &ZoneRecord| tunnel_of(record).is_some_and(|owner| owner == tunnel || deleted.contains(owner));
    let existing = existing.iter().filter(|record| EXCLUSIVE.contains(&record.record_type.as_str()));
    let stale = existing.clone().filter(|record| is_ours(record) && !wanted.contains(&*record.name));
    let mut changes: Vec<_> = stale.cloned().map(RecordChange::Delete).collect();
    let (by_name, mut faults) = (HashMap::<_, _>::from_iter(existing.map(|it| (&*it.name, it))), RecordFaults::new());
    for &name in wanted {
        let record = ZoneRecord {
            id: by_name.get(name).map(|it| it.id.clone()).unwrap_or_default(),
            record_type: "CNAME".into(),
            name: name.into(),
            content: cname_target(tunnel),
            proxied: true,
            ttl: AUTOMATIC_TTL,
            comment: Some(record_mark(tunnel)),
        };
        match by_name.get(name) {
            Some(found) if found.proxied && found.content.eq_ignore_ascii_case(&record.content) => {}
            Some(found) if !is_ours(found) => drop(faults.insert(name.into(), conflict(found, &record.content))),
            _ => changes.push(RecordChange::Put(record)),
        }
    }
    (changes, faults)
}

/// It does not say where the record leads: Cloudflare hides that, and a tenant may read this.
fn conflict(found: &ZoneRecord, target: &str) -> Fault {
    let whose = tunnel_of(found).map_or("that the operator did not make".into(), |other| format!("of tunnel {other}"));
    let message = format!("{} has a DNS record of type {} {whose}", quote(&found.name), found.record_type);
    Fault::new(Code::DnsConflict, message, format!("delete it, or make it a proxied CNAME to {target}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TUNNELS: [(&str, &str); 3] = [
        ("ours", "00000000-0000-0000-0000-000000000001"),
        ("deleted", "00000000-0000-0000-0000-000000000002"),
        ("other", "00000000-0000-0000-0000-000000000003"),
    ];

    /// From `TYPE TARGET MARK [unproxied]`, where the two in the middle may name a tunnel.
    fn record(text: &str) -> ZoneRecord {
        let words: Vec<_> = text.split(' ').collect();
        let tunnel = |word: &str| TUNNELS.iter().find(|it| it.0 == word).map(|it| it.1);
        ZoneRecord {
            id: "id".into(),
            record_type: words[0].into(),
            name: "a.example.com".into(),
            content: tunnel(words[1]).map_or(words[1].into(), cname_target),
            proxied: words.len() == 3,
            ttl: 1,
            comment: Some(tunnel(words[2]).map_or(words[2].into(), record_mark)),
        }
    }

    #[test]
    fn only_marked_records_change() {
        // What becomes of it when its name is wanted, and when it is not.
        let cases = [
            ("CNAME ours ours", "", "delete"),
            ("CNAME ours ours unproxied", "correct", "delete"),
            ("CNAME elsewhere ours", "correct", "delete"),
            ("CNAME deleted deleted", "correct", "delete"),
            ("CNAME other other", "conflict", ""),
            ("CNAME ours mine", "", ""),
            ("CNAME ours mine unproxied", "conflict", ""),
            ("A 192.0.2.1 towonel-operator:", "conflict", ""),
            ("MX mail ours", "create", ""),
        ];
        for (existing, if_wanted, if_not) in cases {
            let outcome = |wanted: &[&str]| {
                let (changes, faults) = changes(
                    TUNNELS[0].1,
                    &wanted.iter().copied().collect(),
                    &[record(existing)],
                    &[TUNNELS[1].1.into()].into(),
                );
                let changes = changes.iter().map(|change| match change {
                    RecordChange::Delete(_) => "delete",
                    RecordChange::Put(record) if record.id.is_empty() => "create",
                    RecordChange::Put(_) => "correct",
                });
                changes.chain(faults.keys().map(|_| "conflict")).collect::<String>()
            };
            assert_eq!((&*outcome(&["a.example.com"]), &*outcome(&[])), (if_wanted, if_not), "{existing}");
        }
    }
}
