//! Zones and their records.

use serde::Deserialize;
use serde_json::{Value, json};

use super::envelope::{Answer, Listing, Refusal, success};
use super::routes::Call;
use super::state::{SOME_TIME, new_id};
use super::{ACCOUNT, Settings, State};

const ZONES: Listing = Listing { filters: &["account.id", "name", "status"], sizes: 5..=50, default_size: 20 };
const RECORDS: Listing =
    Listing { filters: &["comment.startswith", "name.exact", "type"], sizes: 1..=5_000_000, default_size: 100 };
// Both as on the free plan.
const LARGEST_BATCH: usize = 200;
const LONGEST_COMMENT: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub struct Zone {
    pub id: String,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub id: String,
    pub zone_id: String,
    /// Its type, such as `CNAME`.
    pub kind: String,
    pub name: String,
    pub content: String,
    pub proxied: bool,
    pub ttl: u32,
    pub comment: Option<String>,
}

impl Zone {
    fn contains(&self, name: &str) -> bool {
        name.strip_suffix(&self.name).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    }

    /// Cloudflare takes a name outside the zone as relative to it.
    fn qualify(&self, name: &str) -> String {
        match name.trim_end_matches('.').to_lowercase() {
            name if name == "@" => self.name.clone(),
            name if self.contains(&name) => name,
            name => format!("{name}.{}", self.name),
        }
    }

    fn describe(&self) -> Value {
        json!({
            "id": self.id, "name": self.name, "status": "active", "type": "full", "paused": false,
            "account": {"id": ACCOUNT, "name": "Sandbox"}, "owner": {}, "plan": {"legacy_id": "free"}, "meta": {},
            "name_servers": ["ns1.example.net", "ns2.example.net"], "development_mode": 0,
            "created_on": SOME_TIME, "modified_on": SOME_TIME, "activated_on": SOME_TIME,
        })
    }
}

impl Record {
    pub(super) fn blank(zone: &Zone) -> Self {
        let [kind, name, content] = Default::default();
        Self { id: new_id(), zone_id: zone.id.clone(), kind, name, content, proxied: false, ttl: 1, comment: None }
    }

    pub(super) fn is_address(&self) -> bool {
        ["A", "AAAA", "CNAME"].contains(&self.kind.as_str())
    }

    pub(super) fn check_among(&self, all: &[Self]) -> Answer<()> {
        for other in all.iter().filter(|it| it.id != self.id && it.zone_id == self.zone_id && it.name == self.name) {
            let clashes = self.is_address() && other.is_address() && (self.kind == "CNAME" || other.kind == "CNAME");
            Refusal::new(400, 81053, "an A, AAAA or CNAME record with that host already exists").unless(!clashes)?;
            let differs = self.kind != other.kind || self.content != other.content;
            Refusal::new(400, 81058, "an identical record already exists").unless(differs)?;
        }
        Ok(())
    }

    fn check(&self, settings: &Settings) -> Answer<()> {
        let invalid = |message| Refusal::new(400, 1004, format!("DNS validation error: {message}"));
        let is_complete = [&self.kind, &self.name, &self.content].iter().all(|field| !field.is_empty());
        invalid("a record needs a type, a name and content").unless(is_complete)?;
        invalid("the name is not allowed").unless(!settings.refused_names.contains(&self.name))?;
        invalid("this type cannot be proxied").unless(self.is_address() || !self.proxied)?;
        invalid("ttl must be 1, or from 60 to 86400").unless(matches!(self.ttl, 1 | 60..=86_400))?;
        let comment = self.comment.as_deref().unwrap_or_default();
        invalid("the comment has a line break").unless(!comment.contains(['\n', '\r']))?;
        Refusal::new(400, 9313, "the comment is too long").unless(comment.chars().count() <= LONGEST_COMMENT)
    }

    fn describe(&self) -> Value {
        let mut record = json!({
            "id": self.id, "type": self.kind, "name": self.name, "content": self.content, "ttl": self.ttl,
            "proxied": self.proxied, "proxiable": self.is_address(), "comment": self.comment,
            "tags": [], "settings": {}, "meta": {}, "created_on": SOME_TIME, "modified_on": SOME_TIME,
        });
        if self.kind == "MX" {
            record["priority"] = 10.into();
        }
        record
    }
}

impl State {
    /// The most specific one.
    pub(super) fn zone_of(&self, name: &str) -> Option<&Zone> {
        self.zones.iter().filter(|zone| zone.contains(name)).max_by_key(|zone| zone.name.len())
    }
}

pub fn list_zones(state: &mut State, call: &Call) -> Answer {
    let is_wanted = |zone: &&Zone| {
        call.selects("account.id", ACCOUNT) && call.selects("name", &zone.name) && call.selects("status", "active")
    };
    ZONES.page(call, state.zones.iter().filter(is_wanted).map(Zone::describe))
}

pub fn list_records(state: &mut State, call: &Call) -> Answer {
    let prefix = call.parameter("comment.startswith").map(str::to_lowercase);
    let is_wanted = |record: &&Record| {
        let comment = record.comment.as_deref().unwrap_or_default().to_lowercase();
        record.zone_id == call.id
            && call.selects("type", &record.kind)
            && call.parameter("name.exact").is_none_or(|name| name.eq_ignore_ascii_case(&record.name))
            && prefix.as_ref().is_none_or(|prefix| comment.starts_with(prefix))
    };
    RECORDS.page(call, state.records.iter().filter(is_wanted).map(Record::describe))
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Batch {
    deletes: Vec<Change>,
    patches: Vec<Change>,
    posts: Vec<Change>,
}

#[derive(Deserialize)]
struct Change {
    id: Option<String>,
    #[serde(rename = "type")]
    kind: Option<String>,
    name: Option<String>,
    content: Option<String>,
    proxied: Option<bool>,
    ttl: Option<u32>,
    /// A null clears it, unlike its absence.
    #[serde(default, deserialize_with = "present")]
    comment: Option<Option<String>>,
}

fn present<'de, D: serde::Deserializer<'de>>(value: D) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(value).map(Some)
}

impl Change {
    fn position(&self, zone: &Zone, records: &[Record]) -> Answer<usize> {
        let position = records.iter().position(|it| it.zone_id == zone.id && Some(&it.id) == self.id.as_ref());
        position.ok_or_else(|| Refusal::new(404, 81044, "the record does not exist"))
    }

    fn applied_to(self, old: Record, zone: &Zone) -> Record {
        Record {
            kind: self.kind.unwrap_or(old.kind),
            name: self.name.map_or(old.name, |name| zone.qualify(&name)),
            content: self.content.unwrap_or(old.content),
            proxied: self.proxied.unwrap_or(old.proxied),
            ttl: self.ttl.unwrap_or(old.ttl),
            comment: self.comment.unwrap_or(old.comment).filter(|comment| !comment.is_empty()),
            ..old
        }
    }
}

pub fn batch(state: &mut State, call: &Call) -> Answer {
    let Batch { deletes, patches, posts } = call.body()?;
    let fits = deletes.len() + patches.len() + posts.len() <= LARGEST_BATCH;
    Refusal::invalid(format!("a batch holds at most {LARGEST_BATCH} changes")).unless(fits)?;
    let zone = state.zones.iter().find(|zone| zone.id == call.id).ok_or_else(|| Refusal::invalid("no such zone"))?;
    let checked = |record: Record, all: &[Record]| {
        record.check(&state.settings).and_then(|()| record.check_among(all)).map(|()| record)
    };

    let mut records = state.records.clone();
    let [mut deleted, mut patched, mut posted] = [const { Vec::new() }; 3];
    for change in deletes {
        deleted.push(records.remove(change.position(zone, &records)?).describe());
    }
    for change in patches {
        let position = change.position(zone, &records)?;
        records[position] = checked(change.applied_to(records[position].clone(), zone), &records)?;
        patched.push(records[position].describe());
    }
    for change in posts {
        let record = checked(change.applied_to(Record::blank(zone), zone), &records)?;
        let held = records.iter().filter(|record| record.zone_id == zone.id).count();
        let has_room = state.settings.record_quota.is_none_or(|quota| held < quota);
        Refusal::new(400, 81045, "the record quota is used up").unless(has_room)?;
        posted.push(record.describe());
        records.push(record);
    }
    state.records = records;
    success(json!({"deletes": deleted, "patches": patched, "puts": [], "posts": posted}))
}
