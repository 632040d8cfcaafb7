//! What must hold for any input.

use k8s_openapi::jiff::Timestamp;

use super::{
    api::HEADSCALE,
    client::{Key, Node, Refusal, release},
    render::{NodeState, ServeConfig},
};
use crate::{
    backend::invariants::{Invariants, SECRET, assert_fit_for_a_status},
    plan::{Plan, Table},
    remote::Answer,
    render::Files,
};

pub const INVARIANTS: Invariants = Invariants { rendered, answer, secret };

fn rendered(plan: &Plan) {
    for table in plan.tunnels.iter().filter(|(id, _)| id.kind == HEADSCALE).map(|(_, it)| &it.table) {
        let config = settled(table, "");
        assert!(table.routes.iter().all(|(key, route)| route.ports.is_none() || config.forwards(table, key)));
    }
}

fn answer(Answer { status, body, .. }: &Answer) {
    assert_fit_for_a_status(Refusal::read(*status, body).why());
    assert_fit_for_a_status(format!("{:?}", release(*status, body)));
    let Ok(node) = serde_json::from_slice::<Node>(body) else { return };
    assert!(!node.has_expired(Timestamp::UNIX_EPOCH));
    if let Some(key) = node.pre_auth_key {
        assert!(!key.is_shown_for(""));
        assert!(!format!("{:?}", Key { key: key.key, ..Key::default() }).contains(SECRET));
    }
}

fn secret(text: &str) {
    let mut files = Files(["_machinekey", "device_fqdn", "_serve_1"].map(|name| (name.into(), text.into())).into());
    files.set("_current-profile", "profile-1");
    let state = NodeState::of(&files);
    assert!(state.machine_key.is_none_or(|public| public.len() == 69 && !text.contains(&public["mkey:".len()..])));
    assert!(state.applied.is_none_or(|applied| ServeConfig::parse(&applied.text()) == Some(applied)));
    settled(&Table::default(), text);
}

/// A second pass must find nothing to write.
fn settled(table: &Table, stored: &str) -> ServeConfig {
    let config = ServeConfig::of(table, stored);
    assert_eq!(ServeConfig::of(table, &config.text()), config);
    config
}
