//! Deleting a tunnel. Its pods stop first, since that needs no call, and its guards go last.

use std::{collections::BTreeSet, time::Duration};

use super::{
    batches,
    connector::stop_pods,
    context::Pass,
    records::{changes, tunnel_of},
    remote::{account, api_token, tell_of_rate_limit},
    takeover::without,
    tunnel::deleted_among,
};
use crate::{
    api::{
        DeletionPolicy,
        conditions::{RECONCILING, SERVING},
    },
    backend::cloudflare::{
        api::{RecordMode, tunnel_of_application},
        client::{Account, ApiError},
        render::nothing_served,
    },
    reconcile::{Stop, dns, pods},
};

const WAY_OUT: &str = "to delete the resource and leave all at Cloudflare as it is, set spec.deletionPolicy to Retain";

pub async fn finalize(pass: &mut Pass<'_>) -> Result<(), Stop> {
    // They stay listed to the end: a connector elsewhere serves them for as long as Cloudflare has their rules.
    pass.still_served(pass.unwanted().to_vec());
    pass.status.routes = Some(Vec::new());
    pass.summarize();
    pass.conditions().set(SERVING, false, RECONCILING, "the tunnel is being deleted");
    stop_pods(pass).await?;
    if !pods::list(pass).await?.is_empty() {
        pass.pending(RECONCILING, "waiting for its pods to stop");
        pass.again_in(Duration::from_secs(1));
        return Ok(());
    }
    if !pass.has_finalizer() {
        return Ok(());
    }
    pass.check_readable()?;
    let spec = &pass.inputs.body.spec;
    if spec.deletion_policy == DeletionPolicy::Delete {
        dns::delete_endpoints(pass, &spec.dns.for_endpoint(), None).await?;
        match clean_up(pass).await {
            // With a token that never worked, nothing was made.
            Err(Stop::Blocked(..)) if has_made_nothing(pass) => {}
            Err(Stop::Blocked(_, why)) if pass.namespace_is_terminating() => {
                tracing::warn!(
                    id = pass.own_status.tunnel_id,
                    why,
                    "delete this tunnel, its records and its applications at Cloudflare yourself"
                );
            }
            other => other.map_err(|stop| stop.with_help(WAY_OUT)).inspect_err(|stop| {
                if matches!(stop, Stop::RateLimited(_)) {
                    tell_of_rate_limit(pass);
                }
            })?,
        }
    }
    pass.remove_finalizer().await
}

/// A tunnel that was deleted at Cloudflare leaves no id, but may leave records and applications.
fn has_made_nothing(pass: &Pass) -> bool {
    let status = &pass.own_status;
    status.tunnel_id.is_empty() && status.zones.is_empty() && !status.has_applications
}

async fn clean_up(pass: &mut Pass<'_>) -> Result<(), Stop> {
    let (token, _) = api_token(pass).await?;
    let (account, tunnel) = (account(pass, token), pass.own_status.tunnel_id.clone());
    if has_made_nothing(pass) {
        return delete_if_unused(pass, &account).await;
    }
    if !tunnel.is_empty() && pass.inputs.taken.iter().any(|(id, _)| *id == tunnel) {
        return Ok(());
    }
    delete_records(pass, &account, &tunnel).await?;
    if tunnel.is_empty() {
        delete_if_unused(pass, &account).await?;
    } else if !pass.inputs.body.spec.tunnel_id.is_empty() {
        delete_rules(pass, &account, &tunnel).await?;
    } else if account.tunnel(&tunnel).await?.is_some() {
        account.delete_tunnel(&tunnel).await?;
        tracing::info!(id = tunnel, "deleted the tunnel");
    }
    let applications = match account.applications().await {
        Err(error) if error.is_lasting() && !pass.own_status.has_applications => Vec::new(),
        other => other?,
    };
    let marked = || applications.iter().filter_map(|it| Some((tunnel_of_application(&it.name)?, it)));
    let deleted = deleted_among(&account, marked().map(|(owner, _)| owner).filter(|it| *it != tunnel)).await?;
    for (_, application) in marked().filter(|(owner, _)| *owner == tunnel || deleted.contains(*owner)) {
        account.delete_application(&application.id).await?;
    }
    Ok(())
}

/// We may have created it just before a crash. One that was ever configured or connected is someone else's.
async fn delete_if_unused(pass: &Pass<'_>, account: &Account<'_>) -> Result<(), Stop> {
    let spec = &pass.inputs.body.spec;
    let found = if spec.tunnel_id.is_empty() { account.tunnel_named(&spec.remote_name(pass.id)).await? } else { None };
    if let Some(tunnel) = found.filter(|it| it.never_ran() && !it.is_configured_locally())
        && pass.inputs.taken.iter().all(|(id, _)| *id != tunnel.id)
        && account.config(&tunnel.id).await?.config == Default::default()
    {
        account.delete_tunnel(&tunnel.id).await?;
    }
    Ok(())
}

/// In every zone, with the orphans of tunnels that have been deleted.
async fn delete_records(pass: &mut Pass<'_>, account: &Account<'_>, tunnel: &str) -> Result<(), Stop> {
    if pass.inputs.body.spec.dns.mode != RecordMode::Api && pass.own_status.zones.is_empty() {
        return Ok(());
    }
    let zones = match account.zones().await {
        Err(ApiError::Denied(_)) if pass.own_status.zones.is_empty() => Vec::new(),
        other => other?,
    };
    for zone in &zones {
        // An account can have more zones than the rate limit lets one pass list.
        if pass.memory.swept_zones.contains(&zone.id) {
            continue;
        }
        let existing = match account.records(zone, true).await {
            Err(ApiError::Denied(_)) if !pass.own_status.zones.contains(&zone.id) => continue,
            other => other?,
        };
        let deleted = deleted_among(account, existing.iter().filter_map(tunnel_of).filter(|it| *it != tunnel)).await?;
        let (changes, _) = changes(tunnel, &BTreeSet::new(), &existing, &deleted);
        if let Some((name, fault)) =
            batches::send(account, zone, changes, &mut pass.memory.refused_records).await?.pop_first()
        {
            return Err(batches::not_deleted(&name, &fault));
        }
        pass.memory.swept_zones.insert(zone.id.clone());
    }
    Ok(())
}

/// From a tunnel that stays.
async fn delete_rules(pass: &Pass<'_>, account: &Account<'_>, tunnel: &str) -> Result<(), Stop> {
    if account.tunnel(tunnel).await?.is_none() {
        return Ok(());
    }
    let live = account.config(tunnel).await?.config;
    let left = match pass.own_status.written_rules.contains(&live.digest()) {
        true => live.with_rules(nothing_served()),
        false => without(&live, pass.unwanted(), |key| {
            pass.unwanted().iter().any(|it| it.key == *key && it.options.is_guarded())
        }),
    };
    if left != live {
        account.put_config(tunnel, left).await?;
    }
    Ok(())
}
