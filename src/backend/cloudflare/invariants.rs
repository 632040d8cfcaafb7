//! What must hold for any input.

use std::collections::BTreeSet;

use serde::de::DeserializeOwned;
use serde_json::json;

use super::{
    api::CLOUDFLARE,
    client::{
        AccessApplication, AccessPolicy, ApiError, Operation, RemoteTunnel, VersionedConfig, Zone, ZoneRecord,
        read_reply, wait_for_limit,
    },
    render::{Gates, RuleSettings, TunnelConfig, render_rules, rule_place},
};
use crate::{
    api::decode,
    backend::invariants::{Invariants, assert_fit_for_a_status},
    plan::Plan,
    remote::{Answer, Failure},
};

pub const INVARIANTS: Invariants = Invariants { rendered, answer, secret: |_| {} };

fn rendered(plan: &Plan) {
    let settings =
        RuleSettings { gates: &Gates::new(), closed: &BTreeSet::new(), fallback_status: None, has_private_ca: true };
    for table in plan.tunnels.iter().filter(|(id, _)| id.kind == CLOUDFLARE).map(|(_, it)| &it.table) {
        let rules = render_rules(table, &settings);
        assert!(rules.last().is_some_and(|last| last.place() == ("*".into(), String::new())), "{rules:?}");
        // With no application, a guarded route leads nowhere.
        for (key, _) in table.routes.iter().filter(|(_, route)| route.entry.options.is_guarded()) {
            assert!(rules.iter().find(|rule| rule.place() == rule_place(key)).is_some_and(|rule| !rule.has_origin()));
        }
        assert_same_when_read_back(&TunnelConfig::default().with_rules(rules));
    }
}

fn answer(answer: &Answer) {
    wait_for_limit(&String::from_utf8_lossy(&answer.body));
    result::<RemoteTunnel>(answer);
    result::<Vec<Zone>>(answer);
    result::<Vec<ZoneRecord>>(answer);
    result::<Vec<AccessApplication>>(answer);
    result::<Vec<AccessPolicy>>(answer);
    result::<VersionedConfig>(answer).inspect(|it| assert_same_when_read_back(&it.config));
}

fn result<T: DeserializeOwned>(answer: &Answer) -> Option<T> {
    match read_reply(Operation { name: "call", right: "Read" }, answer) {
        Ok(reply) => {
            assert!(answer.status.is_success());
            return reply.result;
        }
        Err(Failure::Refused(error)) => {
            assert!(answer.status == 404 || !matches!(error, ApiError::Refused { is_missing: true, .. }));
            assert_fit_for_a_status(error);
        }
        Err(Failure::Failed(why)) => assert_fit_for_a_status(why),
        Err(Failure::Unauthorized | Failure::RateLimited(_)) => {}
    }
    None
}

/// Or a pass would not know the rules that the last one wrote.
fn assert_same_when_read_back(config: &TunnelConfig) {
    let again: TunnelConfig = decode(&json!(config).to_string()).expect("a configuration can be read back");
    assert_eq!(again.digest(), config.digest());
}
