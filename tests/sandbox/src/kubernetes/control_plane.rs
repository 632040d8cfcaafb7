//! etcd, kube-apiserver and kube-controller-manager on loopback.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;

use crate::process::{Port, Process, Scratch};
use crate::{Identity, Tool, hex, random, tls};

pub const OPERATOR_USER: &str = "towonel-operator";

const AUDIT_POLICY: &str = "
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - level: Metadata
    users: [towonel-operator]
    verbs: [create, update, patch, delete, deletecollection]
  - level: None
";

pub struct ControlPlane {
    // In the order that they must stop.
    controllers: Option<Process>,
    api_server: Option<Process>,
    _etcd: Process,
    etcd_port: Port,
    _peer_port: Port,
    api_port: Port,
    identity: Identity,
    pub folder: Scratch,
}

impl ControlPlane {
    /// Starts all but the controllers.
    pub async fn start() -> Result<Self> {
        let folder = Scratch::new()?;
        let (etcd_port, peer_port) = (Port::reserve()?, Port::reserve()?);
        let clients = format!("http://{}", etcd_port.address());
        let peers = format!("http://{}", peer_port.address());
        let mut etcd = command_in(&folder, Tool::Etcd).await?;
        etcd.env("ETCD_UNSUPPORTED_ARCH", "arm64")
            .args(["--data-dir=etcd", "--unsafe-no-fsync"])
            .args(["--listen-client-urls", &clients, "--advertise-client-urls", &clients])
            .args(["--listen-peer-urls", &peers, "--initial-advertise-peer-urls", &peers])
            .arg(format!("--initial-cluster=default={peers}"));
        let mut etcd = Process::spawn(&mut etcd, &folder.join("etcd.log"))?;
        let identity = Identity::new(&["127.0.0.1", "localhost"])?;
        // One write, so that revision 1 is too old for every watch. A quiet kind would replay earlier tests from there.
        let (http, put) = (tls::http_client(&identity.ca)?, format!("{clients}/v3/kv/put"));
        let write =
            async || Ok(http.post(&put).body(r#"{"key": "eA=="}"#).send().await?.error_for_status().map(drop)?);
        etcd.ready("etcd", write).await?;
        let mut plane = Self {
            controllers: None,
            api_server: None,
            _etcd: etcd,
            etcd_port,
            _peer_port: peer_port,
            api_port: Port::reserve()?,
            identity,
            folder,
        };
        plane.write_configuration()?;
        plane.start_api_server().await?;
        Ok(plane)
    }

    pub fn kubeconfig(&self, user: &str) -> PathBuf {
        self.folder.join(&format!("{user}.kubeconfig"))
    }

    fn url(&self) -> String {
        format!("https://{}", self.api_port.address())
    }

    fn write_configuration(&self) -> Result<()> {
        let folder = &self.folder;
        let ca = folder.write("ca.crt", &self.identity.ca)?;
        folder.write("server.crt", &self.identity.certificate)?;
        folder.write("server.key", &self.identity.key)?;
        let accounts = rcgen::KeyPair::generate()?;
        folder.write("accounts.key", accounts.serialize_pem())?;
        folder.write("accounts.pub", accounts.public_key_pem())?;
        folder.write("audit-policy.yaml", AUDIT_POLICY)?;
        let mut tokens = String::new();
        for (user, group) in [("admin", "system:masters"), (OPERATOR_USER, "operators")] {
            let token = hex(&random::<16>());
            tokens += &format!("{token},{user},{user},{group}\n");
            let kubeconfig = json!({
                "apiVersion": "v1",
                "kind": "Config",
                "clusters": [{"name": "sandbox", "cluster": {"server": self.url(), "certificate-authority": ca}}],
                "users": [{"name": user, "user": {"token": token}}],
                "contexts": [{"name": "sandbox", "context": {"cluster": "sandbox", "user": user}}],
                "current-context": "sandbox",
            });
            std::fs::write(self.kubeconfig(user), kubeconfig.to_string())?;
        }
        folder.write("tokens.csv", tokens)?;
        Ok(())
    }

    pub async fn start_api_server(&mut self) -> Result<()> {
        let mut command = command_in(&self.folder, Tool::ApiServer).await?;
        command
            .arg(format!("--etcd-servers=http://{}", self.etcd_port.address()))
            .arg(format!("--secure-port={}", self.api_port.address().port()))
            .args([
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--tls-cert-file=server.crt",
                "--tls-private-key-file=server.key",
                "--token-auth-file=tokens.csv",
                "--authorization-mode=RBAC",
                "--service-cluster-ip-range=10.96.0.0/16",
                "--service-account-issuer=https://kubernetes.default.svc",
                "--service-account-key-file=accounts.pub",
                "--service-account-signing-key-file=accounts.key",
                "--audit-policy-file=audit-policy.yaml",
                "--audit-log-path=audit.log",
                "--enable-priority-and-fairness=false",
                "--profiling=false",
            ]);
        let mut server = Process::spawn(&mut command, &self.folder.join("kube-apiserver.log"))?;
        let (http, readyz) = (tls::http_client(&self.identity.ca)?, format!("{}/readyz", self.url()));
        let ready = async || Ok(http.get(&readyz).send().await?.error_for_status().map(drop)?);
        server.ready("kube-apiserver", ready).await?;
        self.api_server = Some(server);
        Ok(())
    }

    pub fn stop_api_server(&mut self) -> Result<()> {
        self.api_server.take().map(drop).context("the API server is not running")
    }

    /// Call this once the CRDs are in: the garbage collector looks for new kinds only every 30 seconds.
    pub async fn start_controllers(&mut self) -> Result<()> {
        let mut command = command_in(&self.folder, Tool::ControllerManager).await?;
        command.arg("--kubeconfig").arg(self.kubeconfig("admin")).args([
            "--controllers=deployment,replicaset,garbagecollector,namespace,serviceaccount",
            "--leader-elect=false",
            "--secure-port=0",
            "--kube-api-qps=500",
            "--kube-api-burst=500",
        ]);
        let log = self.folder.join("kube-controller-manager.log");
        self.controllers = Some(Process::spawn(&mut command, &log)?);
        Ok(())
    }
}

async fn command_in(folder: &Scratch, tool: Tool) -> Result<std::process::Command> {
    let mut command = Process::command(tool.path().await?);
    // Memory is cheaper than the time that Go spends collecting it.
    command.current_dir(folder.join(".")).env("GOGC", "300");
    Ok(command)
}
