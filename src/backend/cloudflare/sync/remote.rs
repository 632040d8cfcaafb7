//! The order of the calls to Cloudflare: a guard comes before its rule and its record, and goes after them.

use std::{collections::BTreeSet, time::Instant};

use secrecy::{ExposeSecret, SecretString};

use super::{
    access::{delete_spare, guard},
    connector::Connector,
    context::{Achieved, Known, Pass},
    publish::{Seen, note_as_ours, read_config, ruled, write_config},
    takeover::{losses, without},
    tunnel::{find_or_create, take},
    zones::sync_dns,
};
use crate::{
    api::{conditions::INVALID_CONFIG, names::TAKEOVER},
    backend::cloudflare::{
        api::{ClosedRoute, TOKEN},
        client::{Account, ApiError, RemoteTunnel},
        render::{RuleSettings, TunnelConfig, render_rules},
    },
    finding::list_up_to,
    model::{RouteKey, fingerprint},
    plan::Table,
    reconcile::{Stop, secrets},
    render::Need,
};

/// A condition's message may have 32 KiB.
const MAX_LISTED: usize = 40;

pub async fn agree(
    pass: &mut Pass<'_>,
    table: &Table,
    connector: &mut Connector,
    achieved: &mut Achieved,
) -> Result<(), Stop> {
    let (token, read) = api_token(pass).await?;
    let settings = fingerprint((token.expose_secret(), pass.tunnel.meta.generation, pass.inputs.accepts_takeover));
    if pass.memory.looks.begin(settings, Instant::now()) {
        pass.memory.known = Known::default();
    }
    let account = account(pass, token);
    let agreed = calls(pass, &account, table, connector, achieved).await;
    if matches!(agreed, Err(Stop::Stale | Stop::RateLimited(_))) {
        pass.memory.looks.interrupt(account.session.fruitless_calls());
        return agreed;
    }

    let faults =
        BTreeSet::from_iter(achieved.records.iter().filter(|(_, fault)| fault.is_some()).map(|(name, _)| name));
    let is_troubled = !faults.is_empty() || !achieved.guards.faults.is_empty() || achieved.takeover_pending.is_some();
    let trouble = (is_troubled || agreed.is_err())
        .then(|| fingerprint((faults, &achieved.guards.faults, &achieved.takeover_pending)));
    let wait = pass.memory.looks.end(account.session.fruitless_calls(), trouble, Instant::now());
    pass.again_in(wait);
    agreed.and(read)
}

/// The frame says nothing of a wait, but this one can last five minutes.
pub fn tell_of_rate_limit(pass: &mut Pass) {
    pass.pending("RateLimited", format!("{}; the operator waits until it may call again", ApiError::RateLimited(None)));
}

/// If its Secret cannot be read, the token that was read last serves, and comes with the reason.
pub async fn api_token(pass: &mut Pass<'_>) -> Result<(SecretString, Result<(), Stop>), Stop> {
    pass.check_readable()?;
    let fault = |field| pass.fault_in(field).map(|finding| Stop::Blocked(INVALID_CONFIG, finding.to_string()));
    if let Some(stop) = fault("spec.accountId").or(fault("spec.tunnel")) {
        return Err(stop);
    }
    let need = Need::of(TOKEN, &pass.inputs.body.spec.api_token_secret_ref, TOKEN);
    let read = match fault("spec.apiTokenSecretRef") {
        Some(stop) => Err(stop),
        None => secrets::read(&pass.leader.store, &pass.id.namespace, &[need]).await,
    };
    match (read, &mut pass.memory.api_token) {
        (Ok(files), last) => Ok((last.insert(files.get(TOKEN).into()).clone(), Ok(()))),
        (Err(stop), Some(last)) => Ok((last.clone(), Err(stop))),
        (Err(stop), None) => Err(stop),
    }
}

pub fn account<'a>(pass: &Pass<'a>, token: SecretString) -> Account<'a> {
    Account { id: &pass.inputs.body.spec.account_id, session: pass.driver.api.session(token) }
}

async fn calls(
    pass: &mut Pass<'_>,
    account: &Account<'_>,
    table: &Table,
    connector: &mut Connector,
    achieved: &mut Achieved,
) -> Result<(), Stop> {
    let (tunnel, token) = find_or_create(pass, account, connector).await?;
    let closed: BTreeSet<RouteKey> = pass.inputs.closed.iter().map(ClosedRoute::key).collect();
    let is_joined = !pass.own_status.tunnel_id.is_empty() || connector.has_token(&token);
    let mut seen = read_config(pass, account, &tunnel.id, Seen::Earlier).await?;
    // What is remembered may be old, so a change is worked out a second time on what Cloudflare has now.
    loop {
        let live = &seen.config.config;
        achieved.takeover_pending = obstacle(pass, &tunnel, is_joined, live, table, &closed).await;
        if achieved.takeover_pending.is_none() {
            take(pass, &tunnel, live).await?;
        }
        // Pods that run already need a rotated token, whoever wrote the rules.
        if pass.own_status.tunnel_id == tunnel.id {
            connector.store_secret(pass, &token, live).await?;
        }
        let wanted = if achieved.takeover_pending.is_none() {
            achieved.guards = guard(pass, account, table, &closed, live).await?;
            let settings = RuleSettings {
                gates: &achieved.guards.gates,
                closed: &closed,
                fallback_status: pass.inputs.body.spec.fallback_status,
                has_private_ca: connector.has_private_ca(pass),
            };
            live.with_rules(render_rules(table, &settings))
        } else if pass.own_status.written_rules.is_empty() {
            return Ok(());
        } else {
            // Someone else's edit must not keep our own withdrawn routes public.
            without(live, pass.unwanted(), |key| {
                closed.contains(key) || table.routes.get(key).is_some_and(|it| it.entry.options.is_guarded())
            })
        };
        if wanted == *live {
            // As in a rebuilt cluster, which finds the rules that it would have written.
            if achieved.takeover_pending.is_none() {
                note_as_ours(&mut pass.own_status.written_rules, live.digest());
                pass.save().await?;
            }
            break;
        }
        if seen.when == Seen::Now {
            seen.config =
                write_config(pass, account, &tunnel.id, live, wanted, achieved.takeover_pending.is_none()).await?;
            connector.store_secret(pass, &token, &seen.config.config).await?;
            break;
        }
        seen = read_config(pass, account, &tunnel.id, Seen::Now).await?;
    }
    (achieved.version, achieved.ruled) = (Some(seen.config.version), ruled(&seen.config.config, table));
    if achieved.takeover_pending.is_some() {
        return Ok(());
    }
    let swept = sync_dns(pass, account, table, achieved).await;
    if swept == Err(Stop::Stale) {
        return Err(Stop::Stale);
    }
    let deleted = delete_spare(pass, account, table, &achieved.guards, swept == Ok(true)).await;
    swept.and(deleted)
}

/// Why the tunnel's rules must be left as they are. Once that is accepted, an Event says what went.
async fn obstacle(
    pass: &Pass<'_>,
    tunnel: &RemoteTunnel,
    is_joined: bool,
    live: &TunnelConfig,
    table: &Table,
    closed: &BTreeSet<RouteKey>,
) -> Option<String> {
    // A guard for all rules at once is in no digest, and never ours.
    let is_ours = pass.own_status.written_rules.contains(&live.digest()) && live.origin_request.access.is_none();
    let mut changes = if is_ours { Vec::new() } else { losses(live, table, pass.unwanted(), closed) };
    if tunnel.has_connectors() && !is_joined {
        changes.insert(0, "share its traffic with the connectors that run it now".into());
    }
    let what = format!("taking over Cloudflare's tunnel {} would {}", tunnel.id, list_up_to(MAX_LISTED, &changes));
    match (changes.is_empty(), pass.inputs.accepts_takeover) {
        (true, _) => None,
        (false, false) => Some(format!("{what}; see to that first, or annotate the tunnel {TAKEOVER}: accept")),
        (false, true) => {
            pass.warn("TakenOver", &format!("as accepted: {what}")).await;
            None
        }
    }
}
