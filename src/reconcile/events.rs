//! Events, each sent once an hour at most for as long as it is true, and only a few for one object and reason.

use std::{cell::RefCell, collections::BTreeSet};

use k8s_openapi::{
    api::core::v1::{Event, EventSource, ObjectReference},
    apimachinery::pkg::apis::meta::v1::Time,
    jiff::Timestamp,
};
use kube::api::ObjectMeta;

use super::store::{Place, Store, StoreError, Stored};
use crate::{
    api::{NamespacedName, ObjectRef, names},
    finding::{Class, Code},
    model::{fingerprint, naming::short_hash},
};

/// The API server's limit.
const MAX_MESSAGE_BYTES: usize = 1024;

/// An object whose fault changes with every edit must not fill etcd.
const MAX_PER_HOUR: usize = 10;

pub struct Events {
    store: Store,
    sent: RefCell<Sent>,
}

#[derive(Default)]
struct Sent {
    hour: i64,
    /// For each Event of that hour, fingerprints of its object and reason, and of its name.
    events: BTreeSet<(u64, u64)>,
}

impl Events {
    pub fn new(store: Store) -> Events {
        Events { store, sent: RefCell::default() }
    }

    pub async fn warn(&self, object: &ObjectRef, uid: &str, reason: &str, message: &str) {
        self.send(object, uid, "Warning", reason, message).await;
    }

    pub async fn normal(&self, object: &ObjectRef, uid: &str, reason: &str, message: &str) {
        self.send(object, uid, "Normal", reason, message).await;
    }

    /// An Event is a courtesy, so a failure is only logged.
    async fn send(&self, object: &ObjectRef, uid: &str, severity: &str, reason: &str, message: &str) {
        let now = Timestamp::now();
        let hour = now.as_second() / 3600;
        // Named by its content, so that a restart finds it there and adds no second one.
        let suffix = short_hash(&format!("{object} {uid} {reason} {message} {hour}"), 16);
        if !self.is_due(hour, fingerprint((object, uid, reason)), fingerprint(&suffix)) {
            return;
        }
        let namespace = if object.kind.is_namespaced() { &object.namespace } else { "default" };
        let stem = format!("{:.200}", object.name);
        let id = NamespacedName::new(namespace, format!("{}.{suffix}", stem.trim_end_matches(['-', '.'])));
        let event = Event {
            metadata: ObjectMeta { name: Some(id.name.to_string()), ..ObjectMeta::default() },
            involved_object: ObjectReference {
                api_version: object.kind.versions().first().map(|version| object.kind.api_version(version)),
                kind: Some(object.kind.to_string()),
                namespace: Some(object.namespace.to_string()),
                name: Some(object.name.to_string()),
                uid: Some(uid.into()),
                ..ObjectReference::default()
            },
            type_: Some(severity.into()),
            reason: Some(reason.into()),
            message: Some(message[..message.floor_char_boundary(MAX_MESSAGE_BYTES)].into()),
            source: Some(EventSource { component: Some(names::OPERATOR.into()), host: None }),
            first_timestamp: Some(Time(now)),
            last_timestamp: Some(Time(now)),
            count: Some(1),
            ..Event::default()
        };
        match self.store.create::<Stored>(&Place::of::<Event>(&id), &event).await {
            Ok(_) | Err(StoreError::Conflict) => {}
            Err(error) => tracing::warn!(%object, reason, %error, "cannot record an Event"),
        }
    }

    fn is_due(&self, hour: i64, subject: u64, name: u64) -> bool {
        let mut sent = self.sent.borrow_mut();
        if sent.hour != hour {
            *sent = Sent { hour, ..Sent::default() };
        }
        sent.events.range((subject, 0)..=(subject, u64::MAX)).count() < MAX_PER_HOUR
            && sent.events.insert((subject, name))
    }
}

/// The Go operator's reason where it had one, since alerts may match on it. Otherwise the code in CamelCase.
pub fn reason(code: Code, field: &str) -> String {
    let inherited = match code {
        Code::AgentNotFound => "AgentRefNotFound",
        Code::AgentMismatch => "AgentRefConflict",
        Code::AmbiguousTunnel => "TunnelRefMissing",
        Code::ObserveOnly => "ObserveOnlyAgent",
        _ if code.class() == Class::Invalid && field.starts_with("metadata.annotations") => "InvalidAnnotationValue",
        _ => {
            return code
                .as_str()
                .split('-')
                .flat_map(|word| [word[..1].to_ascii_uppercase(), word[1..].into()])
                .collect();
        }
    };
    inherited.into()
}
