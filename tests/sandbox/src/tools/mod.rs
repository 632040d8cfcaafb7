//! Finds the Kubernetes programs, or installs pinned versions into a cache.

mod releases;

use std::env;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::process::{Process, Scratch, tail};

const KUBERNETES: &str = "1.34.3";
const ETCD: &str = "3.4.16";
const HELM: &str = "4.2.0";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Etcd,
    ApiServer,
    ControllerManager,
    Kubectl,
    Helm,
}

impl Tool {
    const ALL: [Self; 5] = [Self::Etcd, Self::ApiServer, Self::ControllerManager, Self::Kubectl, Self::Helm];

    fn name(self) -> &'static str {
        match self {
            Self::Etcd => "etcd",
            Self::ApiServer => "kube-apiserver",
            Self::ControllerManager => "kube-controller-manager",
            Self::Kubectl => "kubectl",
            Self::Helm => "helm",
        }
    }

    /// Looks in `KUBEBUILDER_ASSETS`, then on `PATH`, then in the cache, which it fills if need be.
    pub async fn path(self) -> Result<PathBuf> {
        // A lone kubectl may be far older than the pinned server, so it counts only beside one.
        let usable = self != Self::Kubectl || find(Self::ApiServer.name()).is_some();
        match find(self.name()).filter(|_| usable) {
            Some(path) => Ok(path),
            None => Ok(installed().await?.join("bin").join(self.name())),
        }
    }
}

fn find(program: &str) -> Option<PathBuf> {
    let assets = env::var_os("KUBEBUILDER_ASSETS").map(PathBuf::from);
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = assets.into_iter().chain(env::split_paths(&path));
    folders.map(|folder| folder.join(program)).find(|file| file.is_file())
}

async fn installed() -> Result<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .context("set HOME or XDG_CACHE_HOME, so that the sandbox has a cache")?
        .join("towonel-sandbox");
    let prefix = cache.join(format!("kubernetes-{KUBERNETES}-etcd-{ETCD}-helm-{HELM}"));
    let complete = prefix.join(".complete");
    if complete.exists() {
        return Ok(prefix);
    }

    fs::create_dir_all(&cache).with_context(|| format!("cannot create {}", cache.display()))?;
    let lock = File::create(cache.join("install.lock"))?;
    let _lock = tokio::task::spawn_blocking(move || lock.lock().map(|()| lock)).await??;
    if !complete.exists() {
        // Not `eprintln!`, which the test harness would hide.
        writeln!(
            std::io::stderr(),
            "Installing Kubernetes {KUBERNETES}, etcd {ETCD} and Helm {HELM} into {} (first run only)...",
            prefix.display()
        )?;
        if prefix.exists() {
            fs::remove_dir_all(&prefix)?;
        }
        install(&prefix).await.with_context(|| {
            let names = Tool::ALL.map(Tool::name).join(", ");
            format!("cannot install the sandbox's programs; install micromamba, or put {names} on PATH")
        })?;
        File::create(complete)?;
    }
    Ok(prefix)
}

async fn install(prefix: &Path) -> Result<()> {
    let Some(conda) = ["micromamba", "mamba", "conda"].into_iter().find_map(find) else {
        return releases::install(&prefix.join("bin")).await;
    };
    run(Process::command(conda)
        .args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"])
        .arg(prefix)
        .arg(format!("etcd={ETCD}"))
        .arg(format!("kubernetes-server={KUBERNETES}"))
        .arg(format!("kubernetes-client={KUBERNETES}"))
        .arg(format!("kubernetes-helm={HELM}")))
    .await
}

/// Runs to the end, however long a download takes.
async fn run(command: &mut std::process::Command) -> Result<()> {
    let scratch = Scratch::new()?;
    let mut process = Process::spawn(command, &scratch.join("log"))?;
    let status = loop {
        if let Ok(status) = process.exit().await {
            break status;
        }
    };
    ensure!(status.success(), "{}", tail(&process.log()));
    Ok(())
}
