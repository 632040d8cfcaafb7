//! Annotations from a spec, among other controllers'. Their keys are noted, so that one which leaves the spec is removed.

use std::collections::BTreeMap;

const WRITTEN: &str = "status.towonel.io/annotations";

pub fn noted_as_written(annotations: &BTreeMap<String, String>) -> BTreeMap<String, String> {
    let keys = Vec::from_iter(annotations.keys().map(String::as_str)).join(",");
    annotations.clone().into_iter().chain((!keys.is_empty()).then(|| (WRITTEN.into(), keys))).collect()
}

pub fn remove_written(annotations: &mut BTreeMap<String, String>) {
    let written = annotations.remove(WRITTEN).unwrap_or_default();
    annotations.retain(|key, _| written.split(',').all(|ours| ours != key));
}
