//! The objects that the node is made of.

use k8s_openapi::api::core::v1::Secret;

use super::{context::Pass, look::server_url, own_secret::OwnSecret};
use crate::{
    api::{DeletionPolicy, conditions::FOREIGN_OBJECT},
    backend::headscale::{
        api::{AUTH_KEY, TUNNEL, node_id, state_name},
        render::{self, TAILSCALE, is_stored_routes},
    },
    model::naming::short_hash,
    reconcile::{
        ChildKind, Stop,
        deployment::{Wanted, follow_up},
        rollout::Rollout,
        secrets::in_the_way,
    },
    render::{Files, Owner},
};

/// An entry of the state: a hash of the server, the user and the tags that the node joined with.
const JOINED_AS: &str = "towonel-joined-as";

fn owner<'a>(pass: &Pass<'a>) -> Owner<'a> {
    Owner { kind: TUNNEL, meta: &pass.tunnel.meta, program: &TAILSCALE, workload: node_id(pass.id).name.to_string() }
}

/// The one that the pod mounts: its routes, its key and the CA.
pub async fn node_secret<'a>(pass: &Pass<'a>) -> Result<OwnSecret<'a>, Stop> {
    let owner = owner(pass);
    OwnSecret::read(&pass.leader.store, &owner, &owner.workload, false).await
}

pub async fn state_secret<'a>(pass: &Pass<'a>) -> Result<OwnSecret<'a>, Stop> {
    let is_retained = pass.inputs.body.spec.deletion_policy == DeletionPolicy::Retain;
    OwnSecret::read(&pass.leader.store, &owner(pass), &state_name(&pass.id.name), is_retained).await
}

/// A node that is logged in stays as it joined, so with an earlier tunnel's state it would serve that one's tailnet.
pub async fn own_state<'a>(pass: &Pass<'a>) -> Result<OwnSecret<'a>, Stop> {
    let state = state_secret(pass).await?;
    if ["", &joined_as(pass)].contains(&state.files.get(JOINED_AS)) {
        return Ok(state);
    }
    let (name, help) = (state_name(&pass.id.name), "delete it and that node, or rename this tunnel");
    let message = format!("Secret {name} is of a node with another server, user or tags; {help}");
    Err(Stop::Blocked(FOREIGN_OBJECT, message))
}

fn joined_as(pass: &Pass) -> String {
    let spec = &pass.inputs.body.spec;
    short_hash(&format!("{} {} {}", spec.url.trim().trim_end_matches('/'), spec.user, spec.tags.join(" ")), 16)
}

/// For when no pod runs. The next one then forwards nothing until it has read the current routes.
pub async fn forget_routes(pass: &Pass<'_>) -> Result<(), Stop> {
    let forget =
        |secret: &mut Secret| secret.data.iter_mut().for_each(|it| it.retain(|entry, _| !is_stored_routes(entry)));
    state_secret(pass).await?.edit(forget).await
}

pub async fn deploy(pass: &mut Pass<'_>, files: &Files) -> Result<Rollout, Stop> {
    if !pass.settings.trusts(pass.id) {
        stop(pass).await?;
    }
    let url = server_url(pass)?;
    pass.check_fields(&["spec.connector", "spec.nodeName"])?;
    if files.get(AUTH_KEY).is_empty() && pass.own_status.node.is_none() {
        return Ok(if pass.inputs.body.spec.has_no_pod() { Rollout::ScaledToZero } else { Rollout::Progressing });
    }
    let (store, owner) = (&pass.leader.store, owner(pass));
    // Rights go only to an account that is ours, and only on a Secret that is ours.
    own_state(pass).await?.set(&[(JOINED_AS, &joined_as(pass))]).await?;
    let (account, role, binding) = render::account(&owner);
    store.ensure(account, |_, _| {}).await.map_err(in_the_way)?;
    store.ensure(role, |live, wanted| live.rules = wanted.rules.take()).await.map_err(in_the_way)?;
    store.ensure(binding, |live, wanted| live.subjects = wanted.subjects.take()).await.map_err(in_the_way)?;
    let (wanted, pods) = render::deployment(&owner, &pass.inputs.body.spec, &url, files);
    let written = pass.memory.writes.ensure(pass.leader, Wanted::new(wanted, &pods), pass.now).await;
    let (deployment, turn) = written.map_err(in_the_way)?;
    follow_up(pass, turn, TUNNEL, owner.meta).await;
    Ok(Rollout::of(&deployment, pass.now))
}

/// It goes by the name too, since owner references can be stripped.
pub async fn stop(pass: &Pass<'_>) -> Result<(), Stop> {
    let (id, tunnel) = (node_id(pass.id), pass.id.reference());
    for child in pass.leader.children.select(|it| it.kind == ChildKind::Deployment && it.id == id) {
        if child.owner.as_ref().is_none_or(|owner| *owner == tunnel) {
            child.delete(&pass.leader.store).await?;
        }
    }
    Ok(())
}
