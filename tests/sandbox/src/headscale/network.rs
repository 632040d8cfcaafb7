//! Both programs call public services unless they are told not to. Here they cannot, whatever they are told.

use anyhow::{Context, Result, ensure};
use tokio::process::Command;

use crate::{Output, Tool};

const INSIDE: &str = "TOWONEL_SANDBOX_OWN_NETWORK";

/// Runs the calling test again in a new network namespace, with the programs on `PATH`, and there runs `test`.
pub async fn in_own_network(test: impl Future<Output = Result<()>>) -> Result<()> {
    if std::env::var_os(INSIDE).is_some() {
        return test.await;
    }
    // It cannot be installed from in there.
    Tool::Helm.path().await?;
    Tool::Etcd.path().await?;
    let name = std::thread::current().name().context("the test's thread has no name")?.to_owned();
    let mut again = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/with-tools"));
    again.args(["tailnet", "unshare", "--map-root-user", "--net", "sh", "-c"]);
    again.args([r#"PATH=$PATH:/usr/sbin:/sbin; ip link set lo up && exec "$@""#, "sh"]);
    again.arg(std::env::current_exe()?).args(["--exact", &name, "--nocapture"]).env(INSIDE, "1");
    let ran = Output::from(again.kill_on_drop(true).output().await?).ok()?;
    ensure!(ran.stdout.contains(" 1 passed"), "{name} did not run:\n{ran}");
    print!("{}", ran.stdout);
    Ok(())
}

pub(super) fn require_only_loopback() -> Result<()> {
    let routes = std::fs::read_to_string("/proc/self/net/route")?;
    let is_sealed = std::env::var_os(INSIDE).is_some() && routes.lines().count() <= 1;
    ensure!(is_sealed, "start Headscale and tailscale only inside `in_own_network`");
    Ok(())
}
