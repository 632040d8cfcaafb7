//! Reads the marks by which we know an object as ours.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::api::ObjectMeta;

use crate::api::{Kind, NamespacedName, ObjectRef, names};

pub fn id_of(meta: &ObjectMeta) -> NamespacedName {
    NamespacedName::new(meta.namespace.as_deref().unwrap_or_default(), meta.name.as_deref().unwrap_or_default())
}

pub fn annotation<'a>(meta: &'a ObjectMeta, key: &str) -> Option<&'a str> {
    meta.annotations.as_ref()?.get(key).map(String::as_str)
}

pub fn label<'a>(meta: &'a ObjectMeta, key: &str) -> Option<&'a str> {
    meta.labels.as_ref()?.get(key).map(String::as_str)
}

/// The name of the object of this kind that controls it.
pub fn controller(meta: &ObjectMeta, kind: Kind) -> Option<&str> {
    our_controller(meta).filter(|(name, _)| *name == kind.as_str()).map(|(_, name)| name)
}

/// The object that controls it, if that is of one of these kinds.
pub fn owner_among(kinds: &[Kind], meta: &ObjectMeta) -> Option<ObjectRef> {
    let namespace = meta.namespace.as_deref()?;
    kinds.iter().find_map(|kind| Some(NamespacedName::new(namespace, controller(meta, *kind)?).of_kind(*kind)))
}

pub fn has_no_owner(meta: &ObjectMeta) -> bool {
    meta.owner_references.as_ref().is_none_or(Vec::is_empty)
}

/// Gives `live` the owner of `desired`. False, with nothing changed, when `live` is another's.
pub(super) fn adopt(live: &mut ObjectMeta, desired: &ObjectMeta) -> bool {
    if is_restored(live, desired) {
        live.owner_references.clone_from(&desired.owner_references);
    } else if our_controller(live) != our_controller(desired) {
        return false;
    }
    // An owner that was made again has a new uid.
    for owner in live.owner_references.iter_mut().flatten().filter(|owner| is_our_controller(owner)) {
        desired.owner_references.iter().flatten().for_each(|wanted| owner.uid.clone_from(&wanted.uid));
    }
    true
}

/// Whether `live` is what `desired` describes, and no stranger's object of that name.
pub fn is_ours(live: &ObjectMeta, desired: &ObjectMeta) -> bool {
    is_restored(live, desired) || our_controller(live) == our_controller(desired)
}

/// A backup tool drops owner references. Our labels remain, and where they name no owner, so do our annotations.
fn is_restored(live: &ObjectMeta, desired: &ObjectMeta) -> bool {
    let has_labels = desired.labels.iter().flatten().all(|(key, value)| label(live, key) == Some(value));
    let has_annotations = desired
        .annotations
        .as_ref()
        .is_some_and(|all| all.iter().all(|(key, value)| annotation(live, key) == Some(value)));
    has_no_owner(live) && has_labels && (label(desired, names::INSTANCE).is_some() || has_annotations)
}

/// Its kind and name.
fn our_controller(meta: &ObjectMeta) -> Option<(&str, &str)> {
    meta.owner_references.iter().flatten().find(|it| is_our_controller(it)).map(|it| (&*it.kind, &*it.name))
}

fn is_our_controller(owner: &OwnerReference) -> bool {
    // A source owns the proxy that ends TLS for it.
    let is_source = Kind::of(&owner.api_version, &owner.kind, &[]) == Some(Kind::Service);
    owner.controller == Some(true) && (owner.api_version.starts_with(names::PREFIX) || is_source)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn only_what_is_ours_or_was_restored_is_adopted() {
        let owner = |name: &str, uid: &str| json!([{"apiVersion": "towonel.io/v1alpha1", "kind": "Agent", "name": name, "uid": uid, "controller": true}]);
        let (named, unnamed) = (json!({names::INSTANCE: "a", "app": "x"}), json!({"app": "x"}));
        let marks = |labels: &Value, note: &str| json!({"labels": labels, "annotations": {"for": note}});
        let cases = [
            (json!({"ownerReferences": owner("a", "old")}), &named, true),
            (json!({"ownerReferences": owner("b", "old"), "labels": named}), &named, false),
            (json!({}), &named, false),
            (marks(&named, "other"), &named, true),
            (marks(&unnamed, "us"), &named, false),
            (marks(&unnamed, "us"), &unnamed, true),
            (marks(&unnamed, "other"), &unnamed, false),
        ];
        for (live, labels, is_ours) in cases {
            let mut desired = marks(labels, "us");
            desired["ownerReferences"] = owner("a", "new");
            let [mut meta, desired]: [ObjectMeta; 2] =
                [&live, &desired].map(|it| serde_json::from_value(it.clone()).unwrap());
            assert_eq!(adopt(&mut meta, &desired), is_ours, "{live}");
            assert_eq!(meta.owner_references == desired.owner_references, is_ours, "{live}");
        }
    }
}
