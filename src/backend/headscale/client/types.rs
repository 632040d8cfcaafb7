//! What the API takes and gives, as far as we read it.

use std::{fmt, net::IpAddr};

use k8s_openapi::{apimachinery::pkg::apis::meta::v1::MicroTime, jiff::Timestamp};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Deserializer, Serialize};

/// A number, written as text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Id(u64);

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct User {
    pub id: Id,
    pub name: String,
    #[serde(default)]
    pub display_name: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Key {
    pub id: Id,
    /// Whole only in the answer that makes it, and for a key from before 0.28.
    #[serde(deserialize_with = "secret")]
    pub key: SecretString,
    pub user: Option<User>,
    pub reusable: bool,
    pub ephemeral: bool,
    pub used: bool,
    #[serde(deserialize_with = "time")]
    pub expiration: Option<MicroTime>,
    pub acl_tags: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct KeyRequest<'a> {
    pub user: Id,
    pub reusable: bool,
    pub ephemeral: bool,
    pub expiration: MicroTime,
    pub acl_tags: &'a [String],
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Node {
    pub id: Id,
    pub machine_key: String,
    /// What it asked to be called.
    pub name: String,
    pub given_name: String,
    pub ip_addresses: Vec<IpAddr>,
    pub online: bool,
    #[serde(deserialize_with = "time")]
    pub expiry: Option<MicroTime>,
    pub user: Option<User>,
    pub pre_auth_key: Option<Key>,
}

/// All that a server has.
#[derive(Default)]
pub struct Directory {
    pub users: Vec<User>,
    pub keys: Vec<Key>,
    pub nodes: Vec<Node>,
}

impl Directory {
    /// The key that a node joined with must stay for as long as the node.
    pub fn has_node_with(&self, key: &Key) -> bool {
        self.nodes.iter().flat_map(|node| &node.pre_auth_key).any(|it| it.id == key.id)
    }
}

impl Key {
    /// Whether a node could join with it.
    pub fn is_live(&self, now: Timestamp) -> bool {
        !self.is_spent() && self.expiration.as_ref().is_none_or(|end| end.0 > now)
    }

    pub fn is_spent(&self) -> bool {
        self.used && !self.reusable
    }

    pub fn is_of(&self, user: Id) -> bool {
        self.user.as_ref().is_some_and(|it| it.id == user)
    }

    /// A list shows the start of each key. Its id would not do, since a server that starts anew gives the ids out again.
    pub fn is_shown_for(&self, whole: &str) -> bool {
        let start = self.key.expose_secret().trim_end_matches('*');
        start.len() > "hskey-auth-".len() && whole.starts_with(start)
    }
}

impl Node {
    /// The zero time stands for never.
    pub fn has_expired(&self, now: Timestamp) -> bool {
        self.expiry.as_ref().is_some_and(|end| Timestamp::UNIX_EPOCH < end.0 && end.0 <= now)
    }

    /// A tagged node has no user, but its key has.
    pub fn is_of(&self, user: Id) -> bool {
        self.user.as_ref().is_some_and(|it| it.id == user)
            || self.pre_auth_key.as_ref().is_some_and(|it| it.is_of(user))
    }
}

impl TryFrom<String> for Id {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Id, Self::Error> {
        text.parse().map(Id)
    }
}

impl From<Id> for String {
    fn from(id: Id) -> String {
        id.to_string()
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

fn secret<'de, D: Deserializer<'de>>(deserializer: D) -> Result<SecretString, D::Error> {
    String::deserialize(deserializer).map(Into::into)
}

/// A client can ask for the last day of 9999, which no timestamp here holds. It must not make a whole list unreadable.
fn time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<MicroTime>, D::Error> {
    Ok(Option::<String>::deserialize(deserializer)?.map(|text| MicroTime(text.parse().unwrap_or(Timestamp::MAX))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_has_expired_only_by_a_real_time_in_the_past() {
        let now = "2026-01-01T00:00:00Z".parse().unwrap();
        for (expiry, has_expired) in [
            ("null", false),
            (r#""0001-01-01T00:00:00Z""#, false),
            (r#""9999-12-31T23:59:59Z""#, false),
            (r#""2025-01-01T00:00:00.5Z""#, true),
        ] {
            let node: Node = serde_json::from_str(&format!(r#"{{"id": "1", "expiry": {expiry}}}"#)).unwrap();
            assert_eq!(node.has_expired(now), has_expired, "{expiry}");
        }
    }
}
