//! Examines a live installation from outside. It only reads, makes dry runs, and visits a site as anyone could.

mod admission;
mod check;
pub mod site;
mod tunnels;

use kube::Client;

pub use self::check::{Check, Grade};
use crate::plan::Backends;

pub async fn examine(client: &Client, user: &str, namespace: &str, backends: &Backends) -> anyhow::Result<Vec<Check>> {
    let mut checks = admission::examine(client, namespace, user).await?;
    checks.extend(tunnels::examine(client, backends).await);
    Ok(checks)
}
