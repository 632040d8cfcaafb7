//! Only a starting agent tells the hub its hostnames and bindings, so a hub that has lost them needs new pods.

use super::{
    context::Pass,
    survey::{Survey, started_for},
};
use crate::{
    api::RouteState,
    finding::list,
    model::RouteKey,
    reconcile::{Ledger, Stop},
};

/// Call it before the hub is repaired: afterwards nothing would show that it had lost anything.
pub async fn restart_agents_if_lost(
    pass: &mut Pass<'_>,
    survey: &Survey,
    ledger: &mut Ledger<'_>,
    is_missing: impl Fn(&RouteKey) -> bool,
) -> Result<(), Stop> {
    let (started_for, mut lost) = (started_for(&pass.own_status), Vec::new());
    for route in ledger.routes.values_mut().filter(|it| is_missing(&it.key) && survey.has_told_hub(it, &started_for)) {
        route.advance(RouteState::Pending);
        lost.push(route.public_name());
    }
    if lost.is_empty() {
        return Ok(());
    }
    pass.own_status.agent_restarts += 1;
    ledger.write_to(&mut pass.status);
    pass.save().await?;
    let message = format!("the hub has lost {}; it is asked again, and the agents start anew", list(lost));
    pass.warn("HubStateLost", &message).await;
    Ok(())
}
