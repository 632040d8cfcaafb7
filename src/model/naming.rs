//! Names that are derived from other names. Clusters hold objects under them, so they never change.

use sha2::{Digest, Sha256};

pub fn sha256_hex(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}

pub fn short_hash(text: &str, digits: usize) -> String {
    let mut hash = sha256_hex(text);
    hash.truncate(digits);
    hash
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
    fn long_names_stay_distinct_within_the_limit() {
        let (first, second) = (shorten(&"é".repeat(40), 64), shorten(&"é".repeat(41), 64));
        assert_ne!(first, second);
        assert_eq!((first.len(), second.len()), (63, 63));
        assert_eq!(shorten("short", 64), "short");
    }
}
