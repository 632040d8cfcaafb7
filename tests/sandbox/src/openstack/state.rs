//! The cloud's objects, as JSON by collection, and how they are listed.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::PROJECT;
use crate::{hex, random};

/// A status and a body.
pub(super) type Reply = Result<(u16, Value), (u16, Value)>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Exchange {
    pub method: String,
    pub path: String,
    pub query: String,
    pub if_match: Option<String>,
    pub body: Value,
    pub status: u16,
    pub answer: Value,
}

#[derive(Clone, Debug)]
pub struct Settings {
    /// The most that one page of a list has.
    pub page_size: usize,
    pub token_lifetime: Duration,
    /// The project that a new token is for.
    pub project: String,
    /// Every deletion ends in `ERROR`.
    pub keeps_deleted: bool,
    /// The collection in which all that is created ends in `ERROR`.
    pub failing: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub struct State {
    pub settings: Settings,
    /// By the path of their collection, oldest first. A field that begins with `_` is never sent.
    objects: BTreeMap<String, Vec<Value>>,
    pub(super) quotas: BTreeMap<String, usize>,
    created: u32,
    pub(super) addresses_given: usize,
}

impl Exchange {
    /// From `METHOD /path?query`.
    pub fn of(line: &str, body: Value) -> Exchange {
        let (method, target) = line.split_once(' ').expect(line);
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        Exchange { method: method.into(), path: path.into(), query: query.into(), body, ..Exchange::default() }
    }

    pub(super) fn parameter(&self, name: &str) -> Option<&str> {
        self.query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
    }
}

impl Default for State {
    fn default() -> State {
        let (token_lifetime, project) = (Duration::from_secs(3600), PROJECT.into());
        let settings = Settings { page_size: 1000, token_lifetime, project, keeps_deleted: false, failing: None };
        State { settings, objects: BTreeMap::new(), quotas: BTreeMap::new(), created: 0, addresses_given: 0 }
    }
}

impl State {
    pub fn all(&self, collection: &str) -> &[Value] {
        self.objects.get(collection).map_or(&[], Vec::as_slice)
    }

    /// Those with this value in this field.
    pub fn with(&self, collection: &str, field: &str, value: &Value) -> Vec<Value> {
        self.all(collection).iter().filter(|object| object[field] == *value).cloned().collect()
    }

    pub fn find(&self, collection: &str, id: &Value) -> Option<&Value> {
        self.all(collection).iter().find(|object| object["id"] == *id)
    }

    pub(super) fn all_mut(&mut self, collection: &str) -> &mut Vec<Value> {
        self.objects.entry(collection.into()).or_default()
    }

    pub(super) fn set(&mut self, collection: &str, id: &Value, field: &str, value: Value) {
        if let Some(object) = self.all_mut(collection).iter_mut().find(|object| object["id"] == *id) {
            object[field] = value;
        }
    }

    pub(super) fn remove(&mut self, collection: &str, field: &str, value: &Value) {
        self.all_mut(collection).retain(|object| object[field] != *value);
    }

    /// `given` goes over `defaults`. Gives the new ID.
    pub(super) fn add(&mut self, collection: &str, mut defaults: Value, given: &Value) -> Value {
        let parts = [4, 2, 2, 2, 6].map(|length| hex(&random::<6>()[..length]));
        self.created += 1;
        let created = k8s_openapi::jiff::Timestamp::from_second(1_800_000_000 + i64::from(self.created));
        (defaults["id"], defaults["project_id"]) = (parts.join("-").into(), PROJECT.into());
        defaults["created_at"] = created.map(|time| time.to_string()).unwrap_or_default().into();
        for (field, value) in given.as_object().into_iter().flatten() {
            defaults[field] = value.clone();
        }
        let id = defaults["id"].clone();
        self.all_mut(collection).push(defaults);
        id
    }

    pub(super) fn is_over_quota(&self, collection: &str) -> bool {
        self.quotas.get(&singular(collection)).is_some_and(|quota| self.all(collection).len() >= *quota)
    }

    /// A negative number lifts a quota.
    pub(super) fn set_quotas(&mut self, body: &Value) {
        for (name, number) in body["quota"].as_object().into_iter().flatten() {
            self.quotas.insert(name.clone(), number.as_u64().map_or(usize::MAX, |number| number as usize));
        }
    }

    /// One page, and whether it is full. Nothing when the marker is unknown.
    pub(super) fn page(&self, mut all: Vec<Value>, request: &Exchange) -> Option<(Vec<Value>, bool)> {
        for filter in ["project_id", "network_id", "security_groups"] {
            if let Some(wanted) = request.parameter(filter).map(Value::from) {
                all.retain(|it| it[filter] == wanted || items(&it[filter]).contains(&wanted));
            }
        }
        if let Some(marker) = request.parameter("marker") {
            all.drain(..=all.iter().position(|object| object["id"] == marker)?);
        }
        let limit = request.parameter("limit").and_then(|text| text.parse().ok()).unwrap_or(usize::MAX);
        let limit = limit.min(self.settings.page_size);
        all.truncate(limit);
        let is_full = all.len() == limit;
        Some((all, is_full))
    }
}

/// What wraps one object of the collection in a body.
pub(super) fn singular(collection: &str) -> String {
    collection.trim_end_matches('s').replace('-', "_")
}

pub(super) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn without_secrets(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|name, _| !name.starts_with('_')));
    object
}

/// As behind a proxy, they lead nowhere.
pub(super) fn links(relations: impl IntoIterator<Item = (&'static str, bool)>) -> Value {
    let present = relations.into_iter().filter(|(_, is_present)| *is_present);
    present.map(|(rel, _)| json!({"rel": rel, "href": "http://api.invalid/"})).collect()
}
