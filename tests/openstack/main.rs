//! Holds the simulated OpenStack against the real Octavia and Neutron APIs.
//!
//! The operator works on the simulator. Then every request that the simulator got is sent to the real APIs, in the same
//! order, and each answer must have all that the simulator's had. The two real APIs are not joined, so the operator
//! cannot run on them directly: a load balancer's port is made in Neutron here, as Octavia would.

#[path = "../cluster/octavia/project.rs"]
#[allow(dead_code, unused_imports, reason = "the cluster tests use the rest")]
mod project;
mod replay;
mod scenario;
#[path = "../cluster/support.rs"]
#[allow(dead_code, unused_imports, reason = "the cluster tests use the rest")]
mod support;

use anyhow::{Result, ensure};

const BINARY: &str = env!("CARGO_BIN_EXE_towonel-operator");
const JOURNAL: &str = "TOWONEL_OPENSTACK_JOURNAL";

/// It runs itself again beside the real APIs, where there is nothing but loopback.
#[tokio::test]
async fn the_real_apis_answer_the_operator_as_the_simulator_does() -> Result<()> {
    if let Some(journal) = std::env::var_os(JOURNAL) {
        return replay::run(serde_json::from_slice(&std::fs::read(journal)?)?).await;
    }
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, serde_json::to_vec(&scenario::run().await?)?)?;
    let mut again = tokio::process::Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/openstack/serve"));
    again.arg(std::env::current_exe()?).arg("--nocapture").env(JOURNAL, file.path());
    ensure!(again.kill_on_drop(true).status().await?.success(), "the real APIs answer differently");
    Ok(())
}
