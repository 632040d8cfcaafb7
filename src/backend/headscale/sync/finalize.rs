//! Deleting a tunnel. Its pod stops first, since that needs no call, and so that it cannot join again.

use std::time::Duration;

use super::{
    context::Pass,
    join::{account, delete_keys, remove_nodes},
    keys::Keyring,
    look::Look,
    standing::track_withdrawals,
    users, workload,
};
use crate::{
    api::{
        DeletionPolicy,
        conditions::{RECONCILING, SERVING},
    },
    backend::headscale::{api::AUTH_KEY, render::NodeState},
    finding::list,
    reconcile::{Stop, pods},
};

const WAY_OUT: &str = "to delete the resource and leave the server as it is, set spec.deletionPolicy to Retain";

pub async fn finalize(pass: &mut Pass<'_>) -> Result<(), Stop> {
    workload::stop(pass).await?;
    let pods = pods::list(pass).await?;
    track_withdrawals(pass, &pods, false).await?;
    pass.status.routes = Some(Vec::new());
    pass.summarize();
    pass.conditions().set(SERVING, false, RECONCILING, "it is being deleted");
    if !pods.is_empty() {
        pass.pending(RECONCILING, "waiting for its pod to stop");
        pass.again_in(Duration::from_secs(1));
        return Ok(());
    }
    if !pass.has_finalizer() {
        return Ok(());
    }
    if pass.inputs.body.spec.deletion_policy == DeletionPolicy::Retain {
        workload::state_secret(pass).await?.disown().await?;
    } else if !pass.own_status.server_version.is_empty() {
        match clean_up(pass).await {
            // The Secret with the API key has gone, and cannot come back.
            Err(Stop::Blocked(_, why)) if pass.namespace_is_terminating() => {
                let node = pass.own_status.node.as_ref().map(|node| &node.id);
                tracing::warn!(
                    node,
                    why,
                    users = list(pass.inputs.members.iter().map(|it| &it.object.meta.id)),
                    "on the Headscale server, delete this node and expire the keys of these users yourself"
                );
            }
            cleaned => cleaned.map_err(|stop| stop.with_help(WAY_OUT))?,
        }
    }
    pass.remove_finalizer().await
}

/// Its users go first. Once the tunnel has gone, nothing could expire their keys.
async fn clean_up(pass: &mut Pass<'_>) -> Result<(), Stop> {
    let mut look = Look::take(pass).await?;
    let tended = users::tend_all(pass, &mut look).await;
    let (secret, state) = match workload::own_state(pass).await {
        // An earlier tunnel's.
        Err(Stop::Blocked(..)) => (workload::node_secret(pass).await?, None),
        own => (workload::node_secret(pass).await?, Some(own?)),
    };
    let account = account(pass);
    let ring = Keyring { uid: &pass.tunnel.meta.uid, user: account.id(&look.has), stored: secret.files.get(AUTH_KEY) };
    let known = state.as_ref().map(|state| NodeState::of(&state.files)).unwrap_or_default();
    remove_nodes(pass, &mut look, ring, &known, None).await?;
    delete_keys(&look, ring, false).await?;
    look.has.keys.retain(|key| !ring.owns(key));
    if let Some(state) = state {
        state.delete().await?;
    }
    // A tenant that keeps editing its resource must not hold the tunnel.
    if let Some(stop) = tended.setback.filter(|stop| *stop != Stop::Stale || users::has_live_keys(pass, &look)) {
        return Err(stop);
    }
    if let Some(why) = account.remove(&mut look, false).await? {
        pass.warn("UserKept", &why).await;
    }
    Ok(())
}
