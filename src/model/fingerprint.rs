//! Tells whether a value has changed since this process last saw it. Releases differ in it, so it is never stored.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

pub fn fingerprint(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
