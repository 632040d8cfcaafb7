//! Names that are derived from other names. Clusters hold objects under them, so they never change.

use sha2::{Digest, Sha256};

use crate::api::NamespacedName;

pub fn sha256_hex(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}

pub fn short_hash(text: &str, digits: usize) -> String {
    let mut hash = sha256_hex(text);
    hash.truncate(digits);
    hash
}

pub fn default_agent_name(tunnel: &NamespacedName) -> String {
    let joined = format!("{}-{}", tunnel.namespace, tunnel.name).to_ascii_lowercase();
    let words: Vec<&str> = joined.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem = format!("{:.54}", words.join("-"));
    let name = format!("{}-{}", stem.trim_end_matches('-'), short_hash(&tunnel.to_string(), 8));
    name.trim_start_matches('-').into()
}

/// `name` if it fits in `limit` bytes, or else its beginning and a hash of the whole.
pub fn shorten(name: &str, limit: usize) -> String {
    if name.len() <= limit {
        return name.into();
    }
    let stem = &name[..name.floor_char_boundary(limit - 9)];
    format!("{}-{}", stem.trim_end_matches(['-', '.']), short_hash(name, 8))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn default_agents_are_named_as_the_go_operator_names_them() {
        let name = |namespace, name| default_agent_name(&NamespacedName::new(namespace, name));
        assert_eq!(name("towonel-system", "app"), "towonel-system-app-b2abcdec");
        assert_eq!(
            name("platform-networking-production", "public-ingress.eu-west.primary-tunnel"),
            "platform-networking-production-public-ingress-eu-west-5ebe38b8"
        );
        assert_ne!(name("a-b", "c"), name("a", "b-c"));
    }

    #[test]
    fn long_names_stay_distinct_within_the_limit() {
        let (first, second) = (shorten(&"é".repeat(40), 64), shorten(&"é".repeat(41), 64));
        assert_ne!(first, second);
        assert_eq!((first.len(), second.len()), (63, 63));
        assert_eq!(shorten("short", 64), "short");
    }
}
