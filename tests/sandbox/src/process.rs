//! Child processes, ports and folders that cannot outlive this process, however it ends.
//!
//! Each is watched by a shell that blocks on a pipe from us. The kernel closes that pipe even on SIGKILL.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, UdpSocket};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

use anyhow::{Context, Result, bail, ensure};

use crate::{eventually, random};

/// Becomes the program, leaving a watcher that ends their process group.
const GUARD: &str = r#"exec 3<&0; (read -r _ <&3; kill -s KILL 0) & exec "$@" </dev/null 3<&-"#;

/// Several API servers may be starting at once on two cores.
const START_PATIENCE: std::time::Duration = std::time::Duration::from_secs(240);

/// A running program whose output goes to a file. Dropping it kills it.
pub struct Process {
    child: Child,
    log: PathBuf,
}

impl Process {
    /// A command for [`Process::spawn`]; add arguments and variables as usual.
    pub fn command(program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", GUARD, "guard"]).arg(program);
        command.stdin(Stdio::piped()).process_group(0);
        command
    }

    pub fn spawn(command: &mut Command, log: &Path) -> Result<Self> {
        let file = File::options().create(true).append(true).open(log)?;
        let child = command.stdout(file.try_clone()?).stderr(file).spawn();
        let child = child.with_context(|| format!("cannot start {command:?}"))?;
        Ok(Self { child, log: log.to_owned() })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn log(&self) -> String {
        read_log(&self.log)
    }

    /// Sends a signal by its name, such as `TERM` or `STOP`.
    pub fn signal(&mut self, name: &str) -> Result<()> {
        ensure!(self.child.try_wait()?.is_none(), "it has exited:\n{}", tail(&self.log()));
        let script = format!("kill -s {name} {}", self.id());
        ensure!(Command::new("sh").args(["-c", &script]).status()?.success(), "{script} failed");
        Ok(())
    }

    /// Whether it ended well, once it has ended.
    pub(crate) fn outcome(&mut self) -> Option<bool> {
        self.child.try_wait().map_or(Some(false), |status| status.map(|status| status.success()))
    }

    pub async fn exit(&mut self) -> Result<ExitStatus> {
        eventually("a process to exit", async || self.child.try_wait()?.context("still running")).await
    }

    /// Waits until `check` passes, and gives up at once if the process exits.
    pub(crate) async fn ready(&mut self, what: &str, check: impl AsyncFn() -> Result<()>) -> Result<()> {
        let exited = crate::wait::within(START_PATIENCE, what, async || match self.child.try_wait()? {
            None => check().await.map(|()| None),
            exited => Ok(exited),
        });
        match exited.await.with_context(|| tail(&self.log()))? {
            Some(status) => bail!("{what} ended with {status}:\n{}", tail(&self.log())),
            None => Ok(()),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub(crate) fn read_log(path: &Path) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
}

pub(crate) fn tail(log: &str) -> String {
    let lines: Vec<_> = log.lines().collect();
    lines[lines.len().saturating_sub(40)..].join("\n")
}

/// A private temporary folder that is removed even when no destructor runs.
pub(crate) struct Scratch {
    folder: tempfile::TempDir,
    sweeper: Child,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        use std::os::unix::fs::PermissionsExt;
        let folder = tempfile::Builder::new()
            .prefix("towonel-sandbox-")
            .permissions(fs::Permissions::from_mode(0o700))
            .tempdir()?;
        // The second try is for files that a dying server wrote during the first.
        let sweeper = Command::new("sh")
            .args(["-c", r#"read -r _; rm -rf "$1" || { sleep 1; rm -rf "$1"; }"#, "sweeper"])
            .arg(folder.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        Ok(Self { folder, sweeper })
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.join(name);
        fs::write(&path, content)?;
        Ok(path)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Waiting closes the pipe first.
        let _ = self.sweeper.wait();
    }
}

/// A loopback TCP port kept free for a child process, across its restarts.
///
/// It lies below the range that the kernel hands out, and the UDP port of the same number
/// is held to keep other sandboxes away.
pub struct Port {
    address: SocketAddr,
    _claim: UdpSocket,
}

impl Port {
    pub fn reserve() -> Result<Self> {
        (0..1000)
            .find_map(|_| {
                let number = 12_000 + u16::from_le_bytes(random()) % 18_000;
                let address = SocketAddr::from((Ipv4Addr::LOCALHOST, number));
                let claim = UdpSocket::bind(address).ok()?;
                TcpListener::bind(address).ok()?;
                Some(Self { address, _claim: claim })
            })
            .context("no free port on loopback")
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_child_dies_when_its_pipe_closes() -> Result<()> {
        let scratch = Scratch::new()?;
        let mut sleeper = Process::spawn(Process::command("sleep").arg("600"), &scratch.join("log"))?;
        drop(sleeper.child.stdin.take());
        assert!(!sleeper.exit().await?.success());
        Ok(())
    }
}
