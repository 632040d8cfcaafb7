//! Walks the way that a visitor takes to one site, and stops at the first step that is broken.

mod find;
mod handshake;
#[cfg(any(test, fuzzing))]
pub mod invariants;
mod origin;
mod outside;
mod standing;
mod walk;

use std::net::SocketAddr;

use kube::Client;

use self::{
    find::Site,
    standing::Hop,
    walk::{Broken, Trail},
};
use super::Check;
use crate::{
    cluster::read_visible,
    plan::{Backends, Settings, plan},
};

/// Of one source, or of one hostname's paths.
const MAX_ROUTES: usize = 8;

#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub site: &'a str,
    pub namespace: &'a str,
    /// Port 0 stands for the site's own.
    pub resolve: Option<SocketAddr>,
}

pub async fn examine(
    client: &Client,
    backends: &'static Backends,
    settings: &Settings,
    question: Question<'_>,
) -> anyhow::Result<Vec<Check>> {
    let asked = find::Sought::parse(question.site, question.namespace, backends)?;
    let view = read_visible(client, backends, &asked.namespace).await?;
    let plan = plan(&view.snapshot, settings, backends);
    let (sites, mut checks) = (find::sites(&plan, &view, &asked), Vec::new());
    if sites.is_empty() {
        checks.push(find::nothing(&view, &asked));
    }
    for site in sites.iter().take(MAX_ROUTES) {
        let _ = walk(client, site, question.resolve, &mut Trail(&mut checks)).await;
    }
    if sites.len() > MAX_ROUTES {
        checks
            .push(Check::skipped("source", format_args!("{} more routes; ask by hostname", sites.len() - MAX_ROUTES)));
    }
    Ok(checks)
}

async fn walk(
    client: &Client,
    site: &Site<'_>,
    resolve: Option<SocketAddr>,
    walk: &mut Trail<'_>,
) -> Result<(), Broken> {
    walk.heed(site, Hop::Source)?;
    standing::source(site).into_iter().try_for_each(|check| walk.pass(check))?;
    walk.heed(site, Hop::Policy)?;
    walk.pass(standing::policy(site))?;
    walk.pass(standing::tunnel(site))?;
    walk.heed(site, Hop::Tunnel)?;

    walk.heed(site, Hop::Dns)?;
    // The remote side's refusal is also why there is no record.
    walk.heed(site, Hop::Edge)?;
    let (check, addresses) = outside::dns(site, resolve).await;
    walk.pass(check)?;
    let (check, edge) = outside::edge(site, &addresses, resolve.is_some()).await;
    walk.pass(check)?;
    walk.heed(site, Hop::Connector)?;
    walk.pass(standing::connector(site))?;

    walk.heed(site, Hop::Service)?;
    let pod = origin::follow(client, site, walk).await?;
    walk.heed(site, Hop::Endpoints)?;
    walk.heed(site, Hop::Tls)?;
    let Some(visit) = outside::visit(site, edge, resolve.is_some()).await else { return Ok(()) };
    walk.pass(handshake::judge(client, site, visit, pod).await)
}
