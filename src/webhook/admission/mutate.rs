//! The patch that puts our annotations on an object. It touches nothing else.

use json_patch::{AddOperation, Patch, PatchOperation, RemoveOperation, jsonptr::PointerBuf};
use serde_json::Value;

use crate::{
    api::{Kind, Stamps},
    model::Object,
    plan::Plan,
    render::{is_stamped, stamps, verdict_at_admission},
};

pub(super) fn patch(plan: &Plan, object: &Object, old: Option<&Object>) -> Patch {
    if !is_stamped(object) && !matches!(object.kind(), Kind::Gateway | Kind::Tunnel(_)) {
        return Patch::default();
    }
    let wanted = match old {
        // Copied verbatim, absence included, so that a write which changes nothing shows no difference.
        Some(old) if object.same_inputs(old) && !lets_go_of_tunnel(object, old) => old.meta().stamps().clone(),
        _ => {
            let outcome = plan.review(object);
            let mut wanted = stamps(plan, object, &outcome, &verdict_at_admission(plan, &outcome));
            wanted.address = old.and_then(|old| old.meta().stamps().address.clone());
            if !plan.is_complete {
                wanted.last_tunnel = old.and_then(|old| old.meta().stamps().last_tunnel.clone());
            }
            wanted
        }
    };
    difference(object, &wanted)
}

fn lets_go_of_tunnel(object: &Object, old: &Object) -> bool {
    let (new, old) = (object.meta(), old.meta());
    new.has_stamps() && new.stamps().last_tunnel.is_none() && old.stamps().last_tunnel.is_some()
}

fn difference(object: &Object, wanted: &Stamps) -> Patch {
    let meta = object.meta();
    let path = |key: Option<&str>| PointerBuf::from_tokens(["metadata", "annotations"].into_iter().chain(key));
    let add = |key, value| PatchOperation::Add(AddOperation { path: path(key), value });
    let mut operations: Vec<PatchOperation> = (wanted.by_key().into_iter().zip(meta.stamps().by_key()))
        .filter(|(wanted, present)| wanted != present)
        .map(|((key, value), _)| match value {
            Some(value) => add(Some(key), value.into()),
            None => PatchOperation::Remove(RemoveOperation { path: path(Some(key)) }),
        })
        .collect();
    if !operations.is_empty() && !meta.has_annotations {
        operations.insert(0, add(None, Value::Object(Default::default())));
    }
    Patch(operations)
}
