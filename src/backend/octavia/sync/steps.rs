//! The order of a pass over an OctaviaTunnel. What is to close closes while either Neutron or Octavia answers.

use std::time::Duration;

use super::{
    actor::Actor,
    agenda::Agenda,
    context::Pass,
    firewall::Keeper,
    look::Look,
    session,
    standing::{self, AllTended},
    tend::{carry_out, tend_all},
    wish::{Wish, Wishes, place_of, wishes},
};
use crate::{
    api::NamespacedName,
    backend::octavia::api::{Mark, Provider},
    plan::TunnelPlan,
    reconcile::{Ledger, Stop},
};

/// The cloud tells nobody of what failed, or was changed by hand. Each look also finds the orphans.
const IDLE_LOOK: Duration = Duration::from_secs(60);

pub async fn sync(pass: &mut Pass<'_>, planned: &TunnelPlan) -> Result<(), Stop> {
    pass.add_finalizer().await?;
    let mut ledger = Ledger::open(&planned.table, pass.status.routes(), pass.now, pass.leader.port_hold);
    ledger.release_early(&pass.tunnel.meta, pass.now);
    if pass.own_status.mark.is_empty() {
        ledger.held.clear();
    } else {
        pass.still_served(pass.unwanted().to_vec());
    }
    ledger.write_to(&mut pass.status);
    pass.save().await?;

    let acted = act(pass, &mut ledger).await;
    let next_look = pass.memory.actor.as_ref().and_then(|actor| actor.next_look());
    pass.again_in(next_look.unwrap_or(IDLE_LOOK).min(IDLE_LOOK));
    ledger.write_to(&mut pass.status);
    standing::describe_serving(pass);
    pass.status.observed_generation = pass.tunnel.meta.generation;
    acted
}

async fn act(pass: &mut Pass<'_>, ledger: &mut Ledger<'_>) -> Result<(), Stop> {
    let actor = &*session::open(pass).await?;
    let site = session::site(pass, &actor.cloud).await;
    if pass.own_status.mark.is_empty() || site.as_ref().is_err_and(|stop| *stop == Stop::Stale) {
        return site.map(drop);
    }
    let (mark, spec, wishes) =
        (pass.own_status.mark.clone(), &pass.inputs.body.spec, wishes(ledger.routes.values(), pass.unwanted()));
    let mark = Mark(&mark);
    let wall = async {
        let (site, machines) = (site?, pass.driver.nodes.machines().await?);
        Ok((Keeper::begin(actor, mark).await?.keep(spec, &site, &wishes, machines).await?, site))
    };
    let (wall, mut look): (Result<_, Stop>, _) = (wall.await, Look::default());
    let (balancers, addresses) =
        (look.add_balancers(&actor.cloud, mark).await, look.add_addresses(&actor.cloud, mark).await);
    let (wall, site) = match balancers.and(addresses).and(wall) {
        Ok(ground) => ground,
        Err(stop) => return close_only(actor, &look, &wishes, spec.provider()).await.and(Err(stop)),
    };

    let mut tended = AllTended::new();
    let walked = tend_all(pass, (actor, &site, &wall), ledger, &wishes, &mut look, &mut tended).await;
    standing::judge(ledger, &tended);
    standing::track_withdrawals(pass, &look, &wall, &tended);
    standing::describe_ready(pass, &wall);
    // A hold outlasts its end until there is nothing left to hold, so that a restart does not begin it anew.
    let has_leftovers = |service: NamespacedName| look.0.contains_key(&service) && !wishes.contains_key(&service);
    ledger.held.retain(|_, route| {
        route.until.as_ref().is_some_and(|end| end.0 > pass.now)
            || place_of(route).is_some_and(|it| has_leftovers(it.0))
    });
    pass.memory.orphans.retain(|service, _| has_leftovers(service.clone()));
    pass.memory.pending_since.retain(|service, _| tended.get(service).is_some_and(|it| it.agenda.is_pending));
    pass.memory.members.forget_old();
    walked
}

async fn close_only(actor: &Actor, look: &Look, wishes: &Wishes, provider: Provider) -> Result<(), Stop> {
    for (service, found) in &look.0 {
        carry_out(actor, Agenda::closing(found, wishes.get(service).unwrap_or(&Wish::default()), provider)).await?;
    }
    Ok(())
}
