//! Finds or creates the tunnel at Cloudflare, and records it as this resource's.

use std::collections::BTreeSet;

use secrecy::SecretString;

use super::{
    claims::TunnelClaim,
    connector::Connector,
    context::{Known, Pass},
};
use crate::{
    api::TunnelId,
    backend::cloudflare::{
        api::cname_target,
        client::{Account, ApiError, RemoteTunnel},
        render::TunnelConfig,
    },
    reconcile::Stop,
};

/// With the token for its connectors.
pub async fn find_or_create(
    pass: &mut Pass<'_>,
    account: &Account<'_>,
    connector: &mut Connector,
) -> Result<(RemoteTunnel, SecretString), Stop> {
    let known = pass.memory.known.tunnel.clone();
    let tunnel = match &known {
        Some((tunnel, _)) => tunnel.clone(),
        None => locate(pass, account).await?,
    };
    if let Some((_, other)) = pass.inputs.taken.iter().find(|(id, _)| *id == tunnel.id) {
        connector.stop(pass).await?;
        forget(pass);
        return Err(in_use(&tunnel, other));
    }
    if tunnel.is_configured_locally() {
        let message = format!(
            "Cloudflare's tunnel {} takes its rules from a local file, which the operator can neither read nor change; \
             migrate it in Cloudflare's dashboard, or give a new spec.tunnelName to have another made",
            tunnel.id
        );
        return Err(Stop::Blocked("ConfiguredLocally", message));
    }
    let token = match known {
        Some((_, token)) => token,
        None => account.tunnel_token(&tunnel.id).await?,
    };
    Ok(pass.memory.known.tunnel.insert((tunnel, token)).clone())
}

fn in_use(tunnel: &RemoteTunnel, other: &TunnelId) -> Stop {
    let message =
        format!("tunnel {other} runs Cloudflare's tunnel {} already; give this one another spec.tunnelName", tunnel.id);
    Stop::Blocked("TunnelInUse", message)
}

async fn locate(pass: &mut Pass<'_>, account: &Account<'_>) -> Result<RemoteTunnel, Stop> {
    let (spec, recorded) = (&pass.inputs.body.spec, pass.own_status.tunnel_id.clone());
    if !spec.tunnel_id.is_empty() {
        let message = format!(
            "account {} has no tunnel {}; correct spec.tunnelId, or use spec.tunnelName",
            account.id, spec.tunnel_id
        );
        let found = account.tunnel(&spec.tunnel_id).await?;
        // Only then does the API server let the id be corrected.
        return found.ok_or_else(|| {
            forget(pass);
            Stop::Blocked("TunnelGone", message)
        });
    }
    if !recorded.is_empty() {
        if let Some(tunnel) = account.tunnel(&recorded).await? {
            return Ok(tunnel);
        }
        pass.warn("TunnelGone", &format!("Cloudflare's tunnel {recorded} was deleted, so another takes its place"))
            .await;
        forget(pass);
    }
    let name = spec.remote_name(pass.id);
    // Names are unique, so one whose creation was never answered is found here.
    match account.tunnel_named(&name).await? {
        Some(tunnel) => Ok(tunnel),
        None => {
            Ok(account.create_tunnel(&name).await.inspect(|it| tracing::info!(id = it.id, "created the tunnel"))?)
        }
    }
}

/// The zones and applications stay noted: the next tunnel takes over what is there.
fn forget(pass: &mut Pass) {
    let status = &mut pass.own_status;
    (status.tunnel_id, status.cname_target, status.written_rules) = Default::default();
    (pass.memory.claim, pass.memory.known) = (None, Known::default());
    pass.memory.pod_versions.clear();
}

/// From now on its rules are ours to write, and it is ours to clean up.
pub async fn take(pass: &mut Pass<'_>, tunnel: &RemoteTunnel, live: &TunnelConfig) -> Result<(), Stop> {
    let status = &mut pass.own_status;
    if status.tunnel_id != tunnel.id {
        pass.memory.claim = Some(TunnelClaim::new(&tunnel.id, pass.id).map_err(|other| in_use(tunnel, &other))?);
        (status.tunnel_id, status.cname_target) = (tunnel.id.clone(), cname_target(&tunnel.id));
        // A cluster that ran it before may have left some.
        status.has_applications |= live.ingress.iter().any(|rule| rule.guard().is_some());
    }
    pass.save().await
}

/// Those of these tunnels that have been deleted. What we made for them is an orphan.
pub async fn deleted_among<'a>(
    account: &Account<'_>,
    tunnels: impl Iterator<Item = &'a str>,
) -> Result<BTreeSet<String>, ApiError> {
    let mut deleted = BTreeSet::new();
    for id in BTreeSet::from_iter(tunnels) {
        deleted.extend(account.tunnel(id).await?.is_none().then(|| id.to_owned()));
    }
    Ok(deleted)
}
