//! An index from a key to values that several authors contribute.

use std::{collections::HashMap, hash::Hash};

use rpds::RedBlackTreeMapSync;

/// Each key's values are sorted. A copy costs nothing.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Postings<K: Ord, V>(RedBlackTreeMapSync<K, Vec<V>>);

/// What each author has contributed, so that it can be taken back. A value names its author.
pub(super) struct Posted<A, K, V>(HashMap<A, Vec<(K, V)>>);

impl<K: Ord + Clone, V: Ord + Clone> Postings<K, V> {
    pub fn get(&self, key: &K) -> &[V] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }

    pub fn from(&self, first: K) -> impl Iterator<Item = (&K, &[V])> {
        self.0.range(first..).map(|(key, values)| (key, values.as_slice()))
    }

    fn add(&mut self, key: &K, value: &V) {
        match self.0.get_mut(key) {
            Some(values) => values.insert(values.partition_point(|other| other < value), value.clone()),
            None => self.0.insert_mut(key.clone(), vec![value.clone()]),
        }
    }

    fn remove(&mut self, key: &K, value: &V) {
        let Some(values) = self.0.get_mut(key) else { return };
        values.retain(|other| other != value);
        if values.is_empty() {
            self.0.remove_mut(key);
        }
    }
}

impl<A: Eq + Hash + Clone, K: Ord + Clone, V: Ord + Clone> Posted<A, K, V> {
    /// Makes `entries` the author's whole contribution, and gives the keys whose values changed.
    pub fn replace(&mut self, postings: &mut Postings<K, V>, author: &A, mut entries: Vec<(K, V)>) -> Vec<K> {
        entries.sort();
        entries.dedup();
        let before = self.0.remove(author).unwrap_or_default();
        let mut changed = Vec::new();
        for (key, value) in missing_from(&entries, &before) {
            postings.remove(key, value);
            changed.push(key.clone());
        }
        for (key, value) in missing_from(&before, &entries) {
            postings.add(key, value);
            changed.push(key.clone());
        }
        if !entries.is_empty() {
            entries.shrink_to_fit();
            self.0.insert(author.clone(), entries);
        }
        changed
    }
}

/// The items that the sorted `list` lacks.
pub(super) fn missing_from<'a, T: Ord>(list: &'a [T], items: &'a [T]) -> impl Iterator<Item = &'a T> {
    items.iter().filter(|item| list.binary_search(item).is_err())
}

impl<K: Ord, V> Default for Postings<K, V> {
    fn default() -> Self {
        Postings(RedBlackTreeMapSync::default())
    }
}

impl<A, K, V> Default for Posted<A, K, V> {
    fn default() -> Self {
        Posted(HashMap::new())
    }
}
