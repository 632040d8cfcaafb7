//! Which task has read what, so that a change reruns only those that it can affect.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use super::postings::missing_from;
use crate::{
    api::{Kind, NamespacedName, ObjectRef, TunnelId, TunnelKind},
    model::{Address, fingerprint},
};

/// One piece of planning. Each reads only what earlier variants write, so this is also the order in which they run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Task {
    Front(ObjectRef),
    GatewayIndex,
    Profile(TunnelId),
    Record(TunnelId),
    Request(ObjectRef),
    Table(TunnelId),
    Openings(TunnelId),
    Bystander(ObjectRef),
    Advice(ObjectRef),
}

/// Something that a task can read.
#[derive(Hash)]
pub(super) enum Topic<'a> {
    Object(&'a ObjectRef),
    AllOf(Kind),
    Front(&'a ObjectRef),
    LabelledFor(&'a NamespacedName),
    SetsOf(&'a NamespacedName),
    /// What the index of Gateways has under the name of a Service or Gateway.
    Indexed(&'a NamespacedName),
    AnyGateway,
    Profile(&'a TunnelId),
    /// Which tunnels of the kind there are, and all their profiles.
    Tunnels(TunnelKind),
    CompanionsOf(&'a TunnelId),
    SeatsOf(&'a ObjectRef),
    HoldersOf(&'a Address),
    Kept,
    Openings(&'a NamespacedName, &'a str),
    Bystanders(&'a NamespacedName),
    BystandersAt(&'a NamespacedName, &'a str),
    BystandersUnder(&'a NamespacedName, &'a str),
}

/// Two topics with one hash cost no more than a needless rerun.
pub(super) type TopicHash = u64;

impl Topic<'_> {
    pub fn hashed(&self) -> TopicHash {
        fingerprint(self)
    }
}

#[derive(Default)]
pub(super) struct Readers {
    /// A task reads several topics, and is stored once.
    by_topic: BTreeSet<(TopicHash, Option<Arc<Task>>)>,
    by_task: HashMap<Arc<Task>, Box<[TopicHash]>>,
}

impl Readers {
    pub fn of(&self, topic: &Topic) -> impl Iterator<Item = &Task> {
        let hash = topic.hashed();
        self.by_topic
            .range((hash, None)..)
            .take_while(move |(other, _)| *other == hash)
            .flat_map(|(_, task)| task.as_deref())
    }

    /// Replaces what the task read when it last ran.
    pub fn note(&mut self, task: &Task, mut read: Vec<TopicHash>) {
        read.sort_unstable();
        read.dedup();
        let (task, before) = self.by_task.remove_entry(task).unwrap_or_else(|| (task.clone().into(), Box::default()));
        for hash in missing_from(&read, &before) {
            self.by_topic.remove(&(*hash, Some(task.clone())));
        }
        self.by_topic.extend(missing_from(&before, &read).map(|hash| (*hash, Some(task.clone()))));
        if !read.is_empty() {
            self.by_task.insert(task, read.into());
        }
    }
}
