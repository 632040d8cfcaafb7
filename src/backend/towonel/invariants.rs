//! What must hold for any input.

use super::hub::{HubError, Token};
use crate::{
    backend::invariants::{Invariants, SECRET, assert_fit_for_a_status},
    plan::Plan,
    remote::Answer,
};

pub const INVARIANTS: Invariants = Invariants { rendered, answer, secret };

fn rendered(plan: &Plan) {
    for (id, tunnel) in &plan.tunnels {
        let Some((agent, on)) = tunnel.profile.generated_agent.as_ref().zip(plan.snapshot().get(&id.reference()))
        else {
            continue;
        };
        let (rules, entries) =
            (plan.backends.of(id.kind), Vec::from_iter(tunnel.table.routes.values().map(|it| &it.entry)));
        let sources = tunnel.table.routes.values().filter_map(|route| plan.snapshot().get(&route.holder));
        for preview in
            sources.take(1).chain([on]).filter_map(|on| rules.preview(on, id, agent, &entries, &plan.settings))
        {
            rules.decode_companion(agent.kind, &preview).expect("a generated agent can be read back");
        }
    }
}

fn answer(answer: &Answer) {
    assert_fit_for_a_status(HubError::of("call", "the hub", HubError::in_answer("call", answer)));
}

fn secret(text: &str) {
    let Some(token) = Token::parse(text.as_bytes(), Some("noted")) else { return };
    assert_eq!(token.expose(), text.trim());
    assert!(token.invite_id.contains(SECRET) || !format!("{token:?}").contains(SECRET));
}
