//! What a change makes public, alters or withdraws.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::exposure::Exposure;

#[derive(Debug, Serialize)]
#[serde(tag = "change", rename_all = "kebab-case")]
pub enum Change<'a> {
    Added { after: &'a Exposure },
    Changed { before: &'a Exposure, after: &'a Exposure },
    Withdrawn { before: &'a Exposure },
}

/// Sorted by tunnel, protocol and address.
pub fn between<'a>(before: &'a [Exposure], after: &'a [Exposure]) -> Vec<Change<'a>> {
    // Two tunnels of one name, each in an unknown namespace, give one identity twice.
    let mut namesakes = BTreeMap::<_, [BTreeSet<&Exposure>; 2]>::new();
    for (side, exposures) in [before, after].into_iter().enumerate() {
        for exposure in exposures {
            namesakes.entry(exposure.identity()).or_default()[side].insert(exposure);
        }
    }
    let mut changes = Vec::new();
    for [before, after] in namesakes.values() {
        let (mut gone, mut new) = (before.difference(after), after.difference(before));
        changes.extend(std::iter::from_fn(|| match (gone.next(), new.next()) {
            (Some(before), Some(after)) => Some(Change::Changed { before, after }),
            (None, Some(after)) => Some(Change::Added { after }),
            (Some(before), None) => Some(Change::Withdrawn { before }),
            (None, None) => None,
        }));
    }
    changes
}
