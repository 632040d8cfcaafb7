//! The real kubectl, as the cluster's administrator.

use std::fmt;
use std::process::Stdio;

use anyhow::{Result, ensure};
use tokio::io::AsyncWriteExt;

use super::Cluster;
use crate::Tool;

#[derive(Debug)]
pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    /// Denials and warnings.
    pub stderr: String,
}

impl Output {
    /// Fails unless the program succeeded.
    pub fn ok(self) -> Result<Self> {
        ensure!(self.code == Some(0), "expected success, got {:?}:\n{self}", self.code);
        Ok(self)
    }

    /// The error text of a program that must have failed.
    pub fn refusal(self) -> Result<String> {
        ensure!(self.code != Some(0), "expected a refusal, got:\n{self}");
        Ok(self.stderr)
    }
}

impl From<std::process::Output> for Output {
    fn from(output: std::process::Output) -> Self {
        Self {
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.stderr, self.stdout)
    }
}

impl Cluster {
    /// Runs kubectl. `arguments` are split at spaces.
    pub async fn kubectl(&self, arguments: &str) -> Result<Output> {
        self.kubectl_with(arguments, "").await
    }

    /// Runs kubectl with `input` on its standard input, for `-f -`.
    pub async fn kubectl_with(&self, arguments: &str, input: &str) -> Result<Output> {
        let mut child = tokio::process::Command::new(Tool::Kubectl.path().await?)
            .args(arguments.split_whitespace())
            .env("KUBECONFIG", self.kubeconfig())
            .env("KUBECACHEDIR", self.folder.join("kubectl-cache"))
            .env("KUBERC", "off")
            .env_remove("KUBECTL_EXTERNAL_DIFF")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()?;
        let stdin = child.stdin.take();
        let feed = async {
            if let Some(mut stdin) = stdin {
                // If kubectl stops reading, its output says why.
                let _ = stdin.write_all(input.as_bytes()).await;
            }
        };
        Ok(tokio::join!(feed, child.wait_with_output()).1?.into())
    }
}
