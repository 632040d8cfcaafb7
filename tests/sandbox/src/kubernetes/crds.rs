//! The CRDs that a cluster starts with.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::documents;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Crds {
    /// Ours, as the operator prints them.
    Operator,
    GatewayApi,
    ExternalDns,
}

impl Crds {
    pub const ALL: &[Self] = &[Self::Operator, Self::GatewayApi, Self::ExternalDns];

    pub(super) async fn load(self, operator: &Path) -> Result<Vec<Value>> {
        let stand_ins = documents(match self {
            Self::Operator => return printed_by(operator).await,
            Self::GatewayApi => include_str!("../../crds/gateway-api.yaml"),
            Self::ExternalDns => include_str!("../../crds/external-dns.yaml"),
        })?;
        let Some(folder) = std::env::var_os("TOWONEL_SANDBOX_CRDS").map(PathBuf::from) else {
            return Ok(stand_ins);
        };
        let mut files = Vec::new();
        read_yaml_files(&folder, &mut files)
            .with_context(|| format!("cannot read TOWONEL_SANDBOX_CRDS, {}", folder.display()))?;
        stand_ins.iter().map(|stand_in| real(stand_in, &files)).collect()
    }
}

async fn printed_by(operator: &Path) -> Result<Vec<Value>> {
    let output = tokio::process::Command::new(operator).arg("crds").output().await;
    let output = output.with_context(|| format!("cannot run {}", operator.display()))?;
    ensure!(output.status.success(), "`crds` failed: {}", String::from_utf8_lossy(&output.stderr));
    documents(&String::from_utf8(output.stdout)?)
}

fn real(stand_in: &Value, files: &[String]) -> Result<Value> {
    let name = stand_in["metadata"]["name"].as_str().unwrap_or_default();
    for file in files.iter().filter(|file| file.contains(name)) {
        if let Some(crd) = documents(file)?.into_iter().find(|crd| crd["metadata"]["name"] == name) {
            return Ok(crd);
        }
    }
    anyhow::bail!("no file in TOWONEL_SANDBOX_CRDS defines {name}")
}

fn read_yaml_files(folder: &Path, files: &mut Vec<String>) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            read_yaml_files(&path, files)?;
        } else if path.extension().is_some_and(|extension| extension == "yaml") {
            files.push(fs::read_to_string(path)?);
        }
    }
    Ok(())
}
