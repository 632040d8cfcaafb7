//! What an Octavia provider does in the background: `settle` finishes every change, and `error/ID` breaks a balancer.

use serde_json::{Value, json};

use super::state::{Reply, State, text};

const COLLECTIONS: [&str; 5] = ["loadbalancers", "listeners", "pools", "members", "healthmonitors"];

pub(super) fn answer(state: &mut State, path: &[&str]) -> Reply {
    match path {
        ["settle"] => COLLECTIONS.into_iter().for_each(|collection| settle(state, collection)),
        ["error", id] => state.set("loadbalancers", &json!(id), "provisioning_status", "ERROR".into()),
        _ => return Err((404, Value::Null)),
    }
    Ok((200, Value::Null))
}

fn settle(state: &mut State, collection: &str) {
    for object in state.all(collection).to_vec() {
        let id = &object["id"];
        match text(&object["provisioning_status"]) {
            "PENDING_DELETE" if state.settings.keeps_deleted => {
                state.set(collection, id, "provisioning_status", "ERROR".into());
            }
            "PENDING_DELETE" => remove(state, collection, id),
            "PENDING_CREATE" if state.settings.failing == Some(collection) => {
                state.set(collection, id, "provisioning_status", "ERROR".into());
            }
            "PENDING_CREATE" | "PENDING_UPDATE" => {
                state.set(collection, id, "provisioning_status", "ACTIVE".into());
                if collection == "pools" {
                    state.set(collection, id, "operating_status", "ONLINE".into());
                }
            }
            _ => {}
        }
    }
}

/// A listener leaves its pool behind.
fn remove(state: &mut State, collection: &str, id: &Value) {
    state.remove(collection, "id", id);
    for parts in COLLECTIONS {
        ["_balancer", "_pool"].into_iter().for_each(|owner| state.remove(parts, owner, id));
    }
    for listener in state.with("listeners", "default_pool_id", id) {
        state.set("listeners", &listener["id"], "default_pool_id", Value::Null);
    }
}
