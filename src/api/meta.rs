//! The part of an object's metadata that we use. The rest is skipped while parsing, never stored.

use std::{borrow::Cow, fmt, sync::Arc};

use serde::{
    Deserialize, Deserializer,
    de::{IgnoredAny, MapAccess, Visitor},
};

use super::{NamespacedName, names};

type Pairs = Vec<(Box<str>, Box<str>)>;

/// Labels and annotations of other projects that a rule reads.
const FOREIGN_KEYS: [&str; 11] = [
    names::TERMINATOR_STATE,
    names::LAST_TUNNEL,
    names::MANAGED_BY,
    names::GATEWAY_NAME,
    names::ENVOY_GATEWAY_NAME,
    names::ENVOY_GATEWAY_NAMESPACE,
    names::ENVOY_GATEWAY_CLASS,
    names::INGRESS_CLASS,
    names::DEFAULT_INGRESS_CLASS,
    names::SOURCE_RANGES,
    names::INTERNAL_BALANCER,
];

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "RawMeta")]
pub struct Meta {
    pub id: NamespacedName,
    pub uid: Box<str>,
    pub resource_version: Box<str>,
    pub generation: i64,
    /// RFC 3339 in UTC, which sorts as text. Empty until the object is stored.
    pub created: Arc<str>,
    pub deleting: bool,
    /// The `towonel.io/` annotations that are input, sorted by key.
    pub annotations: Pairs,
    /// Boxed, since most objects have none.
    stamps: Option<Box<Stamps>>,
    /// Whether the map exists at all, which a JSON patch must know.
    pub has_annotations: bool,
    /// The [`FOREIGN_KEYS`] that it has.
    foreign: Pairs,
    /// The Gateway whose controller made this object, or with no namespace the class of Envoy's merged Gateways.
    /// Boxed, since most objects have none.
    pub made_for_gateway: Option<Box<NamespacedName>>,
}

/// The annotations that we write.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stamps {
    pub status: Option<Box<str>>,
    pub generated_agent: Option<Box<str>>,
    pub address: Option<Box<str>>,
    /// The tunnel that a source fell to, or the private one that it is on. It outlives the tunnel, so that the source stays put.
    pub last_tunnel: Option<Box<str>>,
}

impl Stamps {
    pub fn by_key(&self) -> [(&'static str, Option<&str>); 4] {
        [
            (names::STATUS, self.status.as_deref()),
            (names::GENERATED_AGENT, self.generated_agent.as_deref()),
            (names::ADDRESS, self.address.as_deref()),
            (names::LAST_TUNNEL, self.last_tunnel.as_deref()),
        ]
    }
}

impl Meta {
    pub fn stamps(&self) -> &Stamps {
        static NONE: Stamps = Stamps { status: None, generated_agent: None, address: None, last_tunnel: None };
        self.stamps.as_deref().unwrap_or(&NONE)
    }

    pub fn has_stamps(&self) -> bool {
        self.stamps.is_some()
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        lookup(&self.annotations, key)
    }

    pub fn foreign_key(&self, key: &str) -> Option<&str> {
        lookup(&self.foreign, key)
    }

    /// The value of one of our keys where nothing reads it: as a label, or with capitals.
    pub fn misplaced(&self, ours: &str) -> Option<&str> {
        self.foreign.iter().find(|(key, _)| key.eq_ignore_ascii_case(ours)).map(|(_, value)| &**value)
    }

    fn find_gateway(&self, owners: &[Owner]) -> Option<NamespacedName> {
        if let (Some(namespace), Some(name)) =
            (self.foreign_key(names::ENVOY_GATEWAY_NAMESPACE), self.foreign_key(names::ENVOY_GATEWAY_NAME))
        {
            return Some(NamespacedName::new(namespace, name));
        }
        if let Some(class) = self.foreign_key(names::ENVOY_GATEWAY_CLASS) {
            return Some(NamespacedName::new("", class));
        }
        let owner = owners.iter().find(|owner| owner.kind == "Gateway").map(|owner| &*owner.name);
        Some(NamespacedName::new(self.id.namespace.clone(), self.foreign_key(names::GATEWAY_NAME).or(owner)?))
    }

    /// Whether its author wrote the same in both.
    pub fn same_inputs(&self, other: &Meta) -> bool {
        (&self.annotations, &self.foreign, &self.made_for_gateway)
            == (&other.annotations, &other.foreign, &other.made_for_gateway)
    }

    /// Drops what only a write or a claim needs, so that an unrelated object is small and its edits go unnoticed.
    pub fn forget_history(&mut self) {
        (self.uid, self.resource_version, self.created) = Default::default();
    }
}

fn lookup<'a>(pairs: &'a Pairs, key: &str) -> Option<&'a str> {
    pairs.iter().find(|(name, _)| &**name == key).map(|(_, value)| &**value)
}

/// A string that is borrowed from the input where it can be. A bare `Cow` is not, as a key or inside an `Option`.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RawMeta {
    #[serde(deserialize_with = "shared")]
    namespace: Option<Arc<str>>,
    #[serde(deserialize_with = "shared")]
    name: Option<Arc<str>>,
    generate_name: String,
    uid: Box<str>,
    resource_version: Box<str>,
    generation: i64,
    #[serde(deserialize_with = "shared")]
    creation_timestamp: Option<Arc<str>>,
    deletion_timestamp: Option<IgnoredAny>,
    #[serde(deserialize_with = "kept_pairs")]
    annotations: Option<Pairs>,
    #[serde(deserialize_with = "kept_pairs")]
    labels: Option<Pairs>,
    owner_references: Vec<Owner>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Owner {
    kind: String,
    name: Box<str>,
}

impl From<RawMeta> for Meta {
    fn from(raw: RawMeta) -> Meta {
        let name = raw.name.unwrap_or_else(|| format!("{}xxxxx", raw.generate_name).into());
        let mut meta = Meta {
            id: NamespacedName::new(raw.namespace.unwrap_or_default(), name),
            uid: raw.uid,
            resource_version: raw.resource_version,
            generation: raw.generation,
            created: raw.creation_timestamp.unwrap_or_default(),
            deleting: raw.deletion_timestamp.is_some(),
            has_annotations: raw.annotations.is_some(),
            annotations: raw.annotations.unwrap_or_default(),
            foreign: raw.labels.unwrap_or_default(),
            ..Meta::default()
        };
        let is_input = |key: &str| key.starts_with(names::PREFIX) && !names::WRITTEN.contains(&key);
        for (key, value) in meta.annotations.extract_if(.., |(key, _)| !is_input(key)) {
            match &*key {
                names::STATUS => meta.stamps.get_or_insert_default().status = Some(value),
                names::GENERATED_AGENT => meta.stamps.get_or_insert_default().generated_agent = Some(value),
                names::ADDRESS => meta.stamps.get_or_insert_default().address = Some(value),
                names::LAST_TUNNEL => meta.stamps.get_or_insert_default().last_tunnel = Some(value),
                _ => meta.foreign.push((key, value)),
            }
        }
        meta.made_for_gateway = meta.find_gateway(&raw.owner_references).map(Box::new);
        meta.foreign.shrink_to_fit();
        meta.annotations.shrink_to_fit();
        meta.annotations.sort();
        meta
    }
}

fn shared<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Arc<str>>, D::Error> {
    let Text(text) = Option::deserialize(deserializer)?.unwrap_or_default();
    Ok((!text.is_empty()).then(|| Arc::from(&*text)))
}

fn kept_pairs<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Pairs>, D::Error> {
    struct Filter;

    impl<'de> Visitor<'de> for Filter {
        type Value = Pairs;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a map of strings")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Pairs, A::Error> {
            let mut pairs = Pairs::new();
            while let Some(Text(key)) = map.next_key()? {
                if key.starts_with(names::PREFIX)
                    || FOREIGN_KEYS.contains(&&*key)
                    || [names::SWITCH, names::ACCESS, names::TUNNEL_KIND]
                        .iter()
                        .any(|ours| key.eq_ignore_ascii_case(ours))
                {
                    // The API server stores a null as the empty string.
                    let Text(value) = map.next_value::<Option<Text>>()?.unwrap_or_default();
                    // Nearly every object has this label, and only our own value means anything to us.
                    if key != names::MANAGED_BY || value == names::OPERATOR {
                        pairs.push((key.into(), value.into()));
                    }
                } else {
                    map.next_value::<IgnoredAny>()?;
                }
            }
            Ok(pairs)
        }
    }

    deserializer.deserialize_map(Filter).map(Some)
}
