//! Keeps the tunnel's one node on the server: a key while it has to join, and no node or key beside it.

use std::time::{Duration, Instant};

use k8s_openapi::jiff::SignedDuration;

use super::{
    accounts::{Account, issue_key},
    context::Pass,
    keys::{Keyring, Standing, Wish},
    look::Look,
    own_secret::OwnSecret,
    workload::own_state,
};
use crate::{
    backend::headscale::{
        api::{AUTH_KEY, CA, NodeStatus},
        client::{Id, Node},
        render::NodeState,
        rules::Grant,
    },
    model::{Hostname, value},
    reconcile::Stop,
};

/// Long enough to pull an image. A pod that needs longer gets another.
const KEY_LIFETIME: SignedDuration = SignedDuration::from_hours(3);
/// The server marks a key as used a moment before it lists the node, and the node stores its login a moment after.
const JOIN_GRACE: Duration = Duration::from_secs(10);

pub fn account<'a>(pass: &Pass<'a>) -> Account<'a> {
    Account { name: &pass.inputs.body.spec.user, namespace: &pass.id.namespace }
}

pub async fn join(pass: &mut Pass<'_>, look: &mut Look, secret: &mut OwnSecret<'_>) -> Result<(), Stop> {
    pass.check_fields(&["spec.user", "spec.tags"])?;
    if !look.ca.is_empty() {
        secret.set(&[(CA, &look.ca)]).await?;
    }
    // Read after the list, so a listed node whose key it lacks has lost that key for good.
    let state = NodeState::of(&own_state(pass).await?.files);
    let stored = secret.files.get(AUTH_KEY).to_owned();
    let mut ring = Keyring { uid: &pass.tunnel.meta.uid, user: account(pass).id(&look.has), stored: &stored };
    let own = look.has.nodes.iter().filter(|node| Some(&node.machine_key) == state.machine_key.as_ref());
    let node = own.max_by_key(|node| node.id).cloned();
    let removed = remove_nodes(pass, look, ring, &state, node.as_ref().map(|it| it.id)).await?;
    if let Some(earlier) = pass.own_status.node.as_ref().filter(|_| node.is_none()) {
        let why = if removed { "its state Secret was lost" } else { "the server no longer has it" };
        let message = format!("node {} joins anew, with another address, because {why}", earlier.name);
        pass.warn("NodeReplaced", &message).await;
    }
    pass.own_status.node = node.as_ref().map(|node| describe(node, &state, look));

    let has_to_join =
        !pass.inputs.body.spec.has_no_pod() && node.is_none_or(|node| node.has_expired(look.now) || !state.has_login);
    let wish = Wish { reusable: false, ephemeral: false, tags: &pass.inputs.body.spec.tags, lifetime: KEY_LIFETIME };
    let standing = ring.standing(&look.has.keys, &wish, look.now);
    let is_missed = has_to_join && standing == Standing::Spent && !removed;
    let since = &mut pass.memory.missed_since;
    *since = is_missed.then(|| since.unwrap_or_else(Instant::now));
    let may_be_joining = since.is_some_and(|since| since.elapsed() < JOIN_GRACE);
    let keeps_stored = has_to_join && (may_be_joining || matches!(standing, Standing::Fresh { .. }));
    if has_to_join && !keeps_stored {
        let user = *ring.user.insert(account(pass).ensure(look, Grant::ByName).await?);
        issue_key(look, (ring, user), &wish, async |key| secret.set(&[(AUTH_KEY, key)]).await).await?;
    }
    delete_keys(look, ring, keeps_stored).await
}

/// Deletes the nodes that were ever this tunnel's, but `kept`. True if there was one.
pub async fn remove_nodes(
    pass: &Pass<'_>,
    look: &mut Look,
    ring: Keyring<'_>,
    state: &NodeState,
    kept: Option<Id>,
) -> Result<bool, Stop> {
    let known = [state.machine_key.as_ref(), pass.own_status.node.as_ref().map(|node| &node.machine_key)];
    let name = pass.inputs.body.spec.node_name(&pass.id.name);
    let is_spare = |node: &Node| {
        let has_our_key = node.name == name && node.pre_auth_key.as_ref().is_some_and(|key| ring.owns(key));
        Some(node.id) != kept && (has_our_key || known.contains(&Some(&node.machine_key)))
    };
    let spare: Vec<Node> = look.has.nodes.extract_if(.., |node| is_spare(node)).collect();
    for Node { id, .. } in &spare {
        look.server.delete_node(*id).await?;
        tracing::info!(%id, "deleted a Headscale node");
    }
    Ok(!spare.is_empty())
}

/// A key that a node joined with stays. Nothing can join with it again.
pub async fn delete_keys(look: &Look, ring: Keyring<'_>, keeps_stored: bool) -> Result<(), Stop> {
    let spare = look.has.keys.iter().filter(|key| ring.owns(key) && !look.has.has_node_with(key));
    for key in spare.filter(|key| !keeps_stored || !key.is_shown_for(ring.stored)) {
        look.server.delete_key(key.id).await?;
    }
    Ok(())
}

/// Of the server's text only what parses is kept.
fn describe(node: &Node, state: &NodeState, look: &Look) -> NodeStatus {
    let label = Some(node.given_name.to_ascii_lowercase()).filter(|it| value::is_dns_label(it)).unwrap_or_default();
    let full = Hostname::parse(&state.dns_name).ok().filter(|it| it.as_str().split('.').next() == Some(&label));
    NodeStatus {
        id: node.id.to_string(),
        name: full.map_or(label, |name| name.to_string()),
        addresses: node.ip_addresses.iter().take(2).map(ToString::to_string).collect(),
        online: node.online && !node.has_expired(look.now),
        machine_key: node.machine_key.clone(),
    }
}
