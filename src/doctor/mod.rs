//! Examines a live installation from outside. It only reads and makes dry runs.

mod admission;
mod check;
mod tunnels;

use anyhow::Context;
use kube::Client;

pub use self::check::{Check, Grade};
use crate::plan::Backends;

pub async fn examine(client: &Client, namespace: &str, backends: &Backends) -> anyhow::Result<Vec<Check>> {
    let user = crate::cluster::user_name(client).await.context("cannot talk to the API server")?;
    let mut checks = admission::examine(client, namespace, &user).await?;
    checks.extend(tunnels::examine(client, backends).await);
    Ok(checks)
}
