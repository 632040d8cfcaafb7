//! A route that stands in a table, with the sources that share it.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    api::{NamespacedName, ObjectRef},
    finding::{Code, Fault},
    model::{Entry, Origin, Ports, Record, Servers},
};

#[derive(Clone, Debug, PartialEq)]
pub struct PlannedRoute {
    /// The holder's.
    pub entry: Entry,
    /// The pin, or else the port that the remote side picked earlier.
    pub ports: Option<Ports>,
    pub servers: Servers,
    pub holder: ObjectRef,
    pub sharers: BTreeSet<ObjectRef>,
    /// The entries of other hand-written agents that list this route, each for itself.
    pub own: BTreeMap<NamespacedName, Entry>,
    /// The first of its sources that asked for a guard, which then holds for them all. Boxed, since most have none.
    pub(super) guardian: Option<Box<ObjectRef>>,
    /// The Gateway that gave the holder its origin.
    pub(super) through: Option<NamespacedName>,
}

impl PlannedRoute {
    /// The holder first.
    pub fn sources(&self) -> impl Iterator<Item = &ObjectRef> {
        std::iter::once(&self.holder).chain(&self.sharers)
    }

    /// The origin as any agent can reach it.
    pub fn origin(&self) -> Origin {
        self.entry.origin.qualified(&self.holder.namespace)
    }

    /// The entry that an agent runs, and the origin as that agent should spell it.
    pub fn for_agent(&self, agent: &NamespacedName) -> (&Entry, Origin) {
        match self.own.get(agent) {
            Some(own) => (own, own.origin.clone()),
            None if agent.namespace == self.holder.namespace => (&self.entry, self.entry.origin.clone()),
            None => (&self.entry, self.origin()),
        }
    }

    /// Its record, before the remote side has been asked.
    pub fn record(&self) -> Record {
        Record {
            ports: self.ports,
            servers: self.servers.clone(),
            sources: self.sources().cloned().collect(),
            ..Record::of(&self.entry)
        }
    }

    pub(super) fn belongs_only_to(&self, source: &ObjectRef) -> bool {
        self.holder == *source && self.sharers.is_empty()
    }

    pub(super) fn check_same_guard(&self, source: &ObjectRef, entry: &Entry) -> Result<(), Fault> {
        let differs = entry.options.is_guarded() && entry.options.access != self.entry.options.access;
        let Some(guardian) = self.guardian.as_deref().filter(|it| differs && *it != source) else { return Ok(()) };
        let message = format!("{guardian} guards {} with {}", entry.key, self.entry.options.access.join(", "));
        let help = "name the same policies in the same order, or pick another hostname";
        Err(Fault::new(Code::HostnameConflict, message, help).about(&entry.key).about(guardian))
    }

    pub(super) fn is_between_agents(&self, source: &ObjectRef) -> bool {
        self.holder.kind.is_companion() && source.kind.is_companion()
    }

    pub(super) fn other_source<'a>(&'a self, source: &ObjectRef) -> &'a ObjectRef {
        self.sources().find(|other| *other != source).unwrap_or(&self.holder)
    }
}
