//! Which entries of an agent's spec the Go operator wrote, read from its per-source field managers.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, de::IgnoredAny};

use super::KINDS;
use crate::api::{ObjectRef, Protocol};

const SOURCE_MANAGER: &str = "towonel-src:";

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "RawMetadata")]
pub struct Inheritance {
    /// The `towonel-src:*` managers that are still on the agent.
    pub managers: BTreeSet<String>,
    entries: BTreeMap<(Protocol, String), Owners>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Owners {
    sources: Vec<ObjectRef>,
    /// Someone else wrote the whole entry too. Patching one field of it does not count.
    anyone_else: bool,
    origin_is_patched: bool,
}

impl Inheritance {
    /// The sources for which the entry with this hostname or name was written.
    pub fn sources(&self, protocol: Protocol, key: &str) -> &[ObjectRef] {
        self.owners(protocol, key).map_or(&[], |owners| &owners.sources)
    }

    pub fn is_hand_written(&self, protocol: Protocol, key: &str) -> bool {
        self.owners(protocol, key).is_none_or(|owners| owners.anyone_else || owners.sources.is_empty())
    }

    /// Whether someone replaced the origin that its source was given.
    pub fn has_patched_origin(&self, protocol: Protocol, key: &str) -> bool {
        self.owners(protocol, key).is_some_and(|owners| owners.origin_is_patched)
    }

    fn owners(&self, protocol: Protocol, key: &str) -> Option<&Owners> {
        self.entries.get(&(protocol, key.to_owned()))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RawMetadata {
    managed_fields: Vec<Manager>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Manager {
    manager: String,
    operation: String,
    subresource: String,
    fields_v1: Fields,
}

impl Manager {
    /// The Go operator applied. A namesake that wrote in any other way could never be released.
    fn source(&self) -> Option<ObjectRef> {
        let name = self.manager.strip_prefix(SOURCE_MANAGER)?;
        ObjectRef::parse(&name.replacen(':', "/", 2), KINDS)
            .filter(|_| self.operation == "Apply" && self.subresource.is_empty())
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    #[serde(rename = "f:spec")]
    spec: SpecFields,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SpecFields {
    #[serde(rename = "f:services")]
    services: BTreeMap<String, EntryFields>,
    #[serde(rename = "f:tcp")]
    tcp: BTreeMap<String, EntryFields>,
    #[serde(rename = "f:udp")]
    udp: BTreeMap<String, EntryFields>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct EntryFields {
    #[serde(rename = ".")]
    itself: Option<IgnoredAny>,
    #[serde(rename = "f:origin")]
    origin: Option<IgnoredAny>,
}

impl From<RawMetadata> for Inheritance {
    fn from(raw: RawMetadata) -> Inheritance {
        let mut inheritance = Inheritance::default();
        if !raw.managed_fields.iter().any(|entry| entry.source().is_some()) {
            return inheritance;
        }
        for entry in raw.managed_fields {
            let (source, Manager { manager, fields_v1: Fields { spec }, .. }) = (entry.source(), entry);
            for (protocol, list) in
                [(Protocol::Https, spec.services), (Protocol::Tcp, spec.tcp), (Protocol::Udp, spec.udp)]
            {
                for (key, fields) in list.iter().filter_map(|(field, fields)| Some((list_key(field)?, fields))) {
                    let owners = inheritance.entries.entry((protocol, key)).or_default();
                    owners.sources.extend(source.clone());
                    let sets_origin = source.is_none() && fields.origin.is_some();
                    owners.anyone_else |= sets_origin && fields.itself.is_some();
                    owners.origin_is_patched |= sets_origin && fields.itself.is_none();
                }
            }
            if source.is_some() {
                inheritance.managers.insert(manager);
            }
        }
        inheritance
    }
}

/// The value in `k:{"hostname":"a.example.com"}`.
fn list_key(field: &str) -> Option<String> {
    serde_json::from_str::<BTreeMap<String, String>>(field.strip_prefix("k:")?).ok()?.into_values().next()
}
