//! The peer: OPA serving `peer.rego` over TLS.

use std::net::SocketAddr;

use anyhow::{Context, Result};
use towonel_sandbox::{Identity, Port, Process, eventually};

pub struct Opa {
    pub process: Process,
    pub ca: String,
    port: Port,
    _folder: tempfile::TempDir,
}

impl Opa {
    pub async fn start() -> Result<Opa> {
        let version = std::process::Command::new("opa").arg("version").output();
        version.context("opa is not on PATH; `just bench` installs it")?;
        let (folder, port, identity) = (tempfile::tempdir()?, Port::reserve()?, Identity::new(&["127.0.0.1"])?);
        let files =
            [("peer.rego", include_str!("peer.rego")), ("tls.crt", &identity.certificate), ("tls.key", &identity.key)];
        files.iter().try_for_each(|(name, content)| std::fs::write(folder.path().join(name), content))?;
        let mut command = Process::command("opa");
        // At its default level it would spend time on logging every request, which the operator does not.
        command.current_dir(&folder).args(["run", "--server", "--log-level=error", "--skip-version-check"]);
        command.args(["--tls-cert-file=tls.crt", "--tls-private-key-file=tls.key", "peer.rego"]);
        command.arg(format!("--addr={}", port.address()));
        let process = Process::spawn(&mut command, &folder.path().join("log"))?;
        let listening = eventually("OPA", async || Ok(tokio::net::TcpStream::connect(port.address()).await?));
        listening.await.with_context(|| process.log())?;
        Ok(Opa { process, ca: identity.ca, port, _folder: folder })
    }

    pub fn address(&self) -> SocketAddr {
        self.port.address()
    }
}
