//! The projects' own downloads, for a machine without conda.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use sha2::{Digest, Sha256};

use super::{ETCD, HELM, KUBERNETES, Tool, run};
use crate::process::{Process, Scratch};

struct Release {
    url: String,
    /// A file of SHA-256 sums, published beside the download.
    checksums: String,
    /// The program's path inside the download, when that is an archive.
    member: Option<String>,
}

impl Release {
    fn of(tool: Tool, arch: &str) -> Self {
        let name = tool.name();
        match tool {
            Tool::Etcd => {
                let folder = format!("https://github.com/etcd-io/etcd/releases/download/v{ETCD}");
                let stem = format!("etcd-v{ETCD}-linux-{arch}");
                Self {
                    url: format!("{folder}/{stem}.tar.gz"),
                    checksums: format!("{folder}/SHA256SUMS"),
                    member: Some(format!("{stem}/{name}")),
                }
            }
            Tool::Helm => {
                let url = format!("https://get.helm.sh/helm-v{HELM}-linux-{arch}.tar.gz");
                Self { checksums: format!("{url}.sha256sum"), url, member: Some(format!("linux-{arch}/{name}")) }
            }
            Tool::ApiServer | Tool::ControllerManager | Tool::Kubectl => {
                let url = format!("https://dl.k8s.io/release/v{KUBERNETES}/bin/linux/{arch}/{name}");
                Self { checksums: format!("{url}.sha256"), url, member: None }
            }
        }
    }

    async fn install(&self, program: &Path) -> Result<()> {
        let scratch = Scratch::new()?;
        let (download, checksums) = (scratch.join("download"), scratch.join("checksums"));
        for (url, file) in [(&self.url, &download), (&self.checksums, &checksums)] {
            run(Process::command("curl").args(["-fsSL", "--connect-timeout", "30", url, "-o"]).arg(file)).await?;
        }
        let sum = crate::hex(&Sha256::digest(fs::read(&download)?));
        let published = fs::read_to_string(checksums)?.split_whitespace().any(|word| word == sum);
        ensure!(published, "{} does not match its published checksum", self.url);

        if let Some(member) = &self.member {
            run(Process::command("tar").current_dir(scratch.join(".")).args(["-xzf", "download", member])).await?;
        }
        fs::copy(self.member.as_ref().map_or(download, |member| scratch.join(member)), program)?;
        Ok(fs::set_permissions(program, fs::Permissions::from_mode(0o755))?)
    }
}

pub async fn install(bin: &Path) -> Result<()> {
    let arch = match (std::env::consts::OS, std::env::consts::ARCH) {
        ("linux", "x86_64") => "amd64",
        ("linux", "aarch64") => "arm64",
        (os, arch) => bail!("Kubernetes publishes no server for {os} on {arch}"),
    };
    fs::create_dir_all(bin)?;
    for tool in Tool::ALL {
        Release::of(tool, arch).install(&bin.join(tool.name())).await?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_archive_is_unpacked_only_when_its_checksum_matches() -> Result<()> {
        let site = Scratch::new()?;
        site.write("tool", "the program")?;
        run(Process::command("tar").current_dir(site.join(".")).args(["-czf", "tool.tgz", "tool"])).await?;
        let url = |name| format!("file://{}", site.join(name).display());
        let release = Release { url: url("tool.tgz"), checksums: url("sums"), member: Some("tool".into()) };
        let program = site.join("installed");

        site.write("sums", format!("{}  tool.tgz\n", "0".repeat(64)))?;
        let refusal = release.install(&program).await.unwrap_err();
        assert!(refusal.to_string().contains("does not match its published checksum"));
        assert!(!program.exists());

        let sum = crate::hex(&Sha256::digest(fs::read(site.join("tool.tgz"))?));
        site.write("sums", format!("{sum}  tool.tgz\n"))?;
        release.install(&program).await?;
        assert_eq!(fs::read_to_string(program)?, "the program");
        Ok(())
    }
}
