//! Which entries of an agent's spec the Go operator wrote, read from its per-source field managers.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, de::IgnoredAny};

use super::{ObjectRef, Protocol};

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
    anyone_else: bool,
}

impl Inheritance {
    /// The sources for which the entry with this hostname or name was written.
    pub fn sources(&self, protocol: Protocol, key: &str) -> &[ObjectRef] {
        self.owners(protocol, key).map_or(&[], |owners| &owners.sources)
    }

    pub fn is_hand_written(&self, protocol: Protocol, key: &str) -> bool {
        self.owners(protocol, key).is_none_or(|owners| owners.anyone_else)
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
        name.replacen(':', "/", 2).parse().ok().filter(|_| self.operation == "Apply" && self.subresource.is_empty())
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
    services: BTreeMap<String, IgnoredAny>,
    #[serde(rename = "f:tcp")]
    tcp: BTreeMap<String, IgnoredAny>,
    #[serde(rename = "f:udp")]
    udp: BTreeMap<String, IgnoredAny>,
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
                for key in list.keys().filter_map(|field| list_key(field)) {
                    let owners = inheritance.entries.entry((protocol, key)).or_default();
                    owners.sources.extend(source.clone());
                    owners.anyone_else |= source.is_none();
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
