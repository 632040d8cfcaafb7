//! Reads and writes the tunnel's configuration.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use super::context::Pass;
use crate::{
    backend::cloudflare::{
        client::{Account, VersionedConfig},
        render::{TunnelConfig, rule_place, service_of},
    },
    model::RouteKey,
    plan::Table,
    reconcile::Stop,
};

/// A write whose answer was lost may still take effect, so the last few count as ours.
const DIGESTS_KEPT: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Seen {
    Earlier,
    Now,
}

pub struct SeenConfig {
    pub config: Arc<VersionedConfig>,
    pub when: Seen,
}

/// It is no older than `at_least`.
pub async fn read_config(
    pass: &mut Pass<'_>,
    account: &Account<'_>,
    tunnel: &str,
    at_least: Seen,
) -> Result<SeenConfig, Stop> {
    if let Some(config) = pass.memory.known.config.take().filter(|_| at_least == Seen::Earlier) {
        return Ok(SeenConfig { config: pass.memory.known.config.insert(config).clone(), when: Seen::Earlier });
    }
    let config = Arc::new(account.config(tunnel).await?);
    Ok(SeenConfig { config: pass.memory.known.config.insert(config).clone(), when: Seen::Now })
}

/// `is_all_ours` is false for someone else's rules, from which we only take our own.
pub async fn write_config(
    pass: &mut Pass<'_>,
    account: &Account<'_>,
    tunnel: &str,
    live: &TunnelConfig,
    wanted: TunnelConfig,
    is_all_ours: bool,
) -> Result<Arc<VersionedConfig>, Stop> {
    if is_all_ours {
        let digests = &mut pass.own_status.written_rules;
        // The live one is noted again, so that failed writes cannot push it out.
        let is_live_ours = digests.contains(&live.digest());
        is_live_ours.then(|| note_as_ours(digests, live.digest()));
        note_as_ours(digests, wanted.digest());
        pass.save().await?;
    }
    pass.memory.known.config = None;
    let written = account.put_config(tunnel, wanted).await?;
    tracing::info!(version = written.version, rules = written.config.ingress.len(), "wrote the tunnel's configuration");
    Ok(pass.memory.known.config.insert(written.into()).clone())
}

pub fn note_as_ours(digests: &mut Vec<String>, digest: String) {
    digests.retain(|other| *other != digest);
    digests.push(digest);
    digests.drain(..digests.len().saturating_sub(DIGESTS_KEPT));
}

/// The routes that the configuration sends to their origin, with a guard just where they ask for one.
pub fn ruled(config: &TunnelConfig, table: &Table) -> BTreeSet<RouteKey> {
    let rules: HashMap<_, _> = config.ingress.iter().rev().map(|rule| (rule.place(), rule)).collect();
    let routes = table.routes.iter().filter(|(key, route)| {
        let options = &route.entry.options;
        rules.get(&rule_place(key)).is_some_and(|rule| {
            rule.service == service_of(options.origin_call.scheme, route.origin())
                && rule.guard().is_some() == options.is_guarded()
        })
    });
    routes.map(|(key, _)| key.clone()).collect()
}
