//! The objects that the node is made of.

use k8s_openapi::api::core::v1::Secret;

use super::{
    context::Pass,
    look::{check_fields, server_url},
};
use crate::{
    backend::headscale::{
        api::{AUTH_KEY, TUNNEL, node_id, state_name},
        render::{self, NodeState, TAILSCALE, is_stored_routes},
    },
    reconcile::{
        ChildKind, Place, Stop, Store,
        deployment::{Wanted, follow_up},
        metadata::id_of,
        rollout::Rollout,
        secrets::{self, in_the_way},
    },
    render::{Files, Owner},
};

/// One of our Secrets, as it was last read or written.
pub struct OwnSecret<'a> {
    store: &'a Store,
    blank: Secret,
    live: Option<Secret>,
    pub files: Files,
}

impl<'a> OwnSecret<'a> {
    pub async fn read(store: &'a Store, owner: &Owner<'_>, name: &str) -> Result<OwnSecret<'a>, Stop> {
        let live = secrets::own(store, owner, name).await?;
        let files = live.as_ref().map(Files::of).unwrap_or_default();
        Ok(OwnSecret { store, blank: Secret { metadata: owner.metadata(name), ..Secret::default() }, live, files })
    }

    /// Makes it exist with these entries. It leaves the others alone, since tailscale may keep its state there.
    pub async fn set(&mut self, entries: &[(&str, &str)]) -> Result<(), Stop> {
        let set = |secret: &mut Secret| {
            for (name, text) in entries {
                secret.data.get_or_insert_default().insert((*name).into(), k8s_openapi::ByteString((*text).into()));
            }
        };
        let mut wanted = self.blank.clone();
        set(&mut wanted);
        let written =
            self.store.ensure_over(self.live.clone(), wanted, |live, _| set(live)).await.map_err(in_the_way)?;
        (self.files, self.live) = (Files::of(&written), Some(written));
        Ok(())
    }

    /// Writes only if it exists, and changes.
    async fn edit(self, change: impl FnOnce(&mut Secret)) -> Result<(), Stop> {
        let Some(live) = self.live else { return Ok(()) };
        let mut changed = live.clone();
        change(&mut changed);
        if changed != live {
            self.store.replace::<Secret>(&Place::of::<Secret>(&id_of(&live.metadata)), &changed).await?;
        }
        Ok(())
    }

    /// It outlives its owner, and a new one of that name takes it over by its labels.
    pub async fn disown(self) -> Result<(), Stop> {
        self.edit(|secret| secret.metadata.owner_references = None).await
    }

    pub async fn delete(self) -> Result<(), Stop> {
        let Some(Secret { metadata, .. }) = self.live else { return Ok(()) };
        Ok(self
            .store
            .delete(&Place::of::<Secret>(&id_of(&metadata)), metadata.uid.as_deref().unwrap_or_default())
            .await?)
    }
}

fn owner<'a>(pass: &Pass<'a>) -> Owner<'a> {
    Owner { kind: TUNNEL, meta: &pass.tunnel.meta, program: &TAILSCALE, workload: node_id(pass.id).name.to_string() }
}

/// The one that the pod mounts: its routes, its key and the CA.
pub async fn node_secret<'a>(pass: &Pass<'a>) -> Result<OwnSecret<'a>, Stop> {
    let owner = owner(pass);
    OwnSecret::read(&pass.leader.store, &owner, &owner.workload).await
}

pub async fn state_secret<'a>(pass: &Pass<'a>) -> Result<OwnSecret<'a>, Stop> {
    OwnSecret::read(&pass.leader.store, &owner(pass), &state_name(&pass.id.name)).await
}

pub async fn read_state(pass: &Pass<'_>) -> Result<NodeState, Stop> {
    Ok(NodeState::of(&state_secret(pass).await?.files))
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
    check_fields(pass, &["spec.connector", "spec.nodeName"])?;
    if files.get(AUTH_KEY).is_empty() && pass.own_status.node.is_none() {
        return Ok(Rollout::Progressing);
    }
    let (store, owner) = (&pass.leader.store, owner(pass));
    // Rights go only to an account that is ours, and only on a Secret that is ours.
    state_secret(pass).await?.set(&[]).await?;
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
