//! The real frpc and frps on loopback. Linux only.

mod node;
mod server;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tokio::process::Command;
use tokio::sync::OnceCell;

pub use self::node::FrpNode;
pub use self::server::{Frps, TOKEN};
use crate::Output;

/// The folder with both programs, which are built on first use.
pub async fn programs() -> Result<&'static Path> {
    static FOLDER: OnceCell<PathBuf> = OnceCell::const_new();
    let find = async || {
        let mut with_tools = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/with-tools"));
        let found = with_tools.args(["frp", "sh", "-c", "command -v frpc"]).output().await?;
        let frpc = PathBuf::from(Output::from(found).ok().context("cannot build frp")?.stdout.trim());
        anyhow::Ok(frpc.parent().context("frpc is in no folder")?.to_owned())
    };
    Ok(FOLDER.get_or_try_init(find).await?)
}
