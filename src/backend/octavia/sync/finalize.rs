//! Deleting a tunnel. The finalizer goes only once a look has found nothing with its mark.

use super::{
    agenda::Agenda,
    context::Pass,
    firewall::Keeper,
    look::Look,
    session,
    standing::{AllTended, track_withdrawals},
    tend::carry_out,
};
use crate::{
    api::{
        DeletionPolicy,
        conditions::{RECONCILING, SERVING},
    },
    backend::octavia::api::Mark,
    reconcile::{POLL, Stop},
};

const WAY_OUT: &str = "to delete the resource and leave its load balancers open, set spec.deletionPolicy to Retain";

pub async fn finalize(pass: &mut Pass<'_>) -> Result<(), Stop> {
    if !pass.has_finalizer() {
        return Ok(());
    }
    if pass.own_status.mark.is_empty() || pass.inputs.body.spec.deletion_policy == DeletionPolicy::Retain {
        return pass.remove_finalizer().await;
    }
    pass.still_served(pass.unwanted().to_vec());
    pass.status.routes = Some(Vec::new());
    pass.conditions().set(SERVING, false, RECONCILING, "it is being deleted");
    let cleaned = clean_up(pass).await;
    pass.summarize();
    match cleaned {
        Ok(true) => pass.remove_finalizer().await,
        Ok(false) => {
            let next_look = pass.memory.actor.as_ref().and_then(|actor| actor.next_look());
            pass.again_in(next_look.unwrap_or(POLL));
            pass.pending(RECONCILING, "waiting for the cloud to delete what the tunnel has made");
            Ok(())
        }
        Err(stop) => Err(stop.with_help(WAY_OUT)),
    }
}

/// Whether nothing is left. Each API does its part whatever becomes of the other's.
async fn clean_up(pass: &mut Pass<'_>) -> Result<bool, Stop> {
    let (actor, mark) = (&*session::open(pass).await?, pass.own_status.mark.clone());
    let mark = Mark(&mark);
    let wall = async { Keeper::begin(actor, mark).await?.remove().await }.await;
    let mut look = Look::default();
    let balancers = look.add_balancers(&actor.cloud, mark).await;
    let (addresses, mut refusal) = (look.add_addresses(&actor.cloud, mark).await, None);
    for found in look.0.values() {
        actor.look_again();
        refusal = refusal.or(carry_out(actor, Agenda::releasing(found)).await?.agenda.faults.pop().map(|it| it.1));
    }
    let (wall, is_gone) = balancers.and(addresses).and(wall)?;
    track_withdrawals(pass, &look, &wall, &AllTended::new());
    refusal.or(wall.trouble).map_or(Ok(is_gone && look.0.is_empty()), |fault| Err(Stop::Failed(fault.to_string())))
}
