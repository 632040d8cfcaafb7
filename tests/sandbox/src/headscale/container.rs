//! containerboot with mounts and processes of its own, as in a container. tailscaled ends with it.

use std::collections::BTreeMap;
use std::fs;
use std::net::IpAddr;
use std::path::PathBuf;

use anyhow::Result;

use super::network::require_only_loopback;
use crate::process::{Process, Scratch, read_log, tail};

/// /tmp comes last, since the other mounts are taken from there. So may the programs be, which move to /run/bin.
const MOUNT: &str = r#"set -e; root=$1; shift
resolver=$(readlink -m /etc/resolv.conf)
programs=$(command -v containerboot)
mount --bind "${programs%/*}" "$root/run/bin"
mount --rbind "$root/run" /run
case $resolver in /run/*) mkdir -p "${resolver%/*}"; touch "$resolver" ;; esac
mount --bind "$root/resolv.conf" "$resolver"
mount --bind "$root/tmp" /tmp
exec "$@""#;

pub(super) struct Container {
    process: Option<Process>,
    pub variables: BTreeMap<String, String>,
    root: Scratch,
}

impl Container {
    /// Its `/run` and `/tmp` are its own.
    pub fn new(name_server: IpAddr, server_has_tls: bool) -> Result<Self> {
        require_only_loopback()?;
        let root = Scratch::new()?;
        for folder in ["run", "run/bin", "tmp"] {
            fs::create_dir(root.join(folder))?;
        }
        root.write("resolv.conf", format!("nameserver {name_server}\n"))?;
        let variables = [
            ("PATH", format!("/run/bin:{}", std::env::var("PATH")?)),
            ("TS_ASSUME_NETWORK_UP_FOR_TEST", "1".into()),
            ("TS_DEBUG_USE_DERP_HTTP", (!server_has_tls).to_string()),
        ];
        Ok(Self { process: None, variables: variables.map(|(name, value)| (name.into(), value)).into(), root })
    }

    /// All at once, as a kubelet replaces a mounted file.
    pub fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let file: PathBuf = self.root.join(path.trim_start_matches("/var").trim_start_matches('/'));
        file.parent().map(fs::create_dir_all).transpose()?;
        Ok(fs::rename(self.root.write("next", bytes)?, file)?)
    }

    pub fn start(&mut self, words: &[String]) -> Result<()> {
        let mut command = Process::command("unshare");
        command.args(["--mount", "--pid", "--kill-child", "sh", "-c", MOUNT, "sh"]).arg(self.root.join("")).args(words);
        command.env_clear().envs(&self.variables).current_dir("/");
        self.process = Some(Process::spawn(&mut command, &self.root.join("log"))?);
        Ok(())
    }

    pub fn kill(&mut self) {
        self.process = None;
    }

    pub fn is_running(&mut self) -> bool {
        self.process.as_mut().is_some_and(|process| process.outcome().is_none())
    }

    /// A command that runs among its mounts.
    pub fn exec(&self, words: &[String]) -> Option<tokio::process::Command> {
        let mut command = tokio::process::Command::new("nsenter");
        command.arg(format!("--mount=/proc/{}/ns/mnt", self.process.as_ref()?.id())).args(words);
        command.env_clear().envs(&self.variables).kill_on_drop(true);
        Some(command)
    }

    pub fn log(&self) -> String {
        read_log(&self.root.join("log"))
    }

    pub fn log_tail(&self) -> String {
        tail(&self.log())
    }
}
