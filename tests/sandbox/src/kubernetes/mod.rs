//! A real Kubernetes cluster without nodes.

mod audit;
mod control_plane;
mod crds;
mod kubectl;
mod objects;
mod wipe;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use kube::config::Kubeconfig;
use serde_json::json;
use tokio::sync::{Semaphore, SemaphorePermit};

pub use self::audit::Write;
use self::control_plane::{ControlPlane, OPERATOR_USER};
pub use self::crds::Crds;
pub use self::kubectl::Output;
pub use self::objects::documents;
use self::wipe::Baseline;
use crate::{eventually, lock, tls};

/// An API server takes several CPU seconds to start, so the tests in a process take turns on a few.
static IDLE: Mutex<Vec<(ControlPlane, Baseline)>> = Mutex::new(Vec::new());
static TURNS: Semaphore = Semaphore::const_new(6);

/// A control plane that nothing else uses while this value lives.
pub struct Cluster {
    plane: tokio::sync::Mutex<Option<ControlPlane>>,
    /// Set when the control plane goes back to the pool afterwards.
    turn: Option<(SemaphorePermit<'static>, Baseline)>,
    client: kube::Client,
    folder: PathBuf,
    /// Where in the audit log to begin reading.
    audit_start: u64,
    handed_out: SystemTime,
    binary: PathBuf,
}

impl Cluster {
    /// An empty cluster with every CRD, from the pool. Leave its CRDs and API server as they are.
    ///
    /// `binary` is the operator, unless `TOWONEL_OPERATOR_BIN` names another.
    pub async fn pooled(binary: impl AsRef<Path>) -> Result<Self> {
        let permit = TURNS.acquire().await?;
        let idle = lock(&IDLE).pop();
        let (mut cluster, baseline) = match idle {
            Some((plane, baseline)) => {
                let cluster = Self::connect(plane, binary.as_ref()).await?;
                cluster.wipe(&baseline).await?;
                (cluster, baseline)
            }
            None => {
                let cluster = Self::private(binary, Crds::ALL).await?;
                let baseline = cluster.baseline().await?;
                (cluster, baseline)
            }
        };
        cluster.turn = Some((permit, baseline));
        cluster.handed_out = SystemTime::now();
        Ok(cluster)
    }

    /// A cluster of its own with only these CRDs, for a test that changes CRDs or stops the API server.
    pub async fn private(binary: impl AsRef<Path>, crds: &[Crds]) -> Result<Self> {
        let cluster = Self::connect(ControlPlane::start().await?, binary.as_ref()).await?;
        for crds in crds {
            cluster.install(*crds).await?;
        }
        cluster.grant_the_charts_rights().await?;
        cluster.plane().await?.start_controllers().await?;
        Ok(cluster)
    }

    /// Every test then shows that the chart's RBAC is enough. Only `--webhook-url` needs more.
    async fn grant_the_charts_rights(&self) -> Result<()> {
        const RBAC: &str = "rbac.authorization.k8s.io";
        let mut rules = vec![json!({
            "apiGroups": ["admissionregistration.k8s.io"],
            "resources": ["validatingwebhookconfigurations", "mutatingwebhookconfigurations"],
            "verbs": ["create"],
        })];
        for object in documents(include_str!("../../../../deploy/operator.yaml"))? {
            if object["metadata"]["name"] != "towonel-operator-agent-node-reader" {
                rules.extend(object["rules"].as_array().into_iter().flatten().cloned());
            }
        }
        let (version, metadata) = (format!("{RBAC}/v1"), json!({"name": "sandbox-operator"}));
        let role = json!({"apiVersion": version, "kind": "ClusterRole", "metadata": metadata, "rules": rules});
        let binding = json!({
            "apiVersion": version,
            "kind": "ClusterRoleBinding",
            "metadata": metadata,
            "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": "sandbox-operator"},
            "subjects": [{"apiGroup": RBAC, "kind": "User", "name": OPERATOR_USER}],
        });
        self.apply_object(&role).await?;
        self.apply_object(&binding).await.map(drop)
    }

    async fn connect(plane: ControlPlane, binary: &Path) -> Result<Self> {
        tls::install_provider();
        let kubeconfig = Kubeconfig::read_from(plane.kubeconfig("admin"))?;
        let mut config = kube::Config::from_custom_kubeconfig(kubeconfig, &Default::default()).await?;
        config.proxy_url = None;
        Ok(Self {
            client: config.try_into()?,
            folder: plane.folder.join(""),
            audit_start: plane.folder.join("audit.log").metadata().map_or(0, |file| file.len()),
            handed_out: SystemTime::now(),
            plane: Some(plane).into(),
            turn: None,
            binary: std::env::var_os("TOWONEL_OPERATOR_BIN").map_or(binary.into(), PathBuf::from),
        })
    }

    /// A second handle on this cluster, which must outlive it.
    pub(crate) fn share(&self) -> Self {
        let (client, folder, binary) = (self.client(), self.folder.clone(), self.binary.clone());
        let Self { audit_start, handed_out, .. } = *self;
        Self { plane: None.into(), turn: None, client, folder, audit_start, handed_out, binary }
    }

    async fn plane(&self) -> Result<tokio::sync::MappedMutexGuard<'_, ControlPlane>> {
        ensure!(self.turn.is_none(), "other tests reuse this cluster; take a private one");
        let plane = tokio::sync::MutexGuard::try_map(self.plane.lock().await, Option::as_mut);
        plane.ok().context("the control plane is gone")
    }

    /// Installs CRDs and waits until they are served.
    pub async fn install(&self, crds: Crds) -> Result<()> {
        let crds = crds.load(&self.binary).await?;
        for crd in &crds {
            self.apply_object(crd).await?;
        }
        for crd in &crds {
            let id = objects::id_of("CustomResourceDefinition", crd);
            eventually(&id, async || {
                let status = self.get(&id).await?["status"].take();
                let mut conditions = status["conditions"].as_array().into_iter().flatten();
                ensure!(conditions.any(|it| it["type"] == "Established" && it["status"] == "True"), "{status}");
                Ok(())
            })
            .await?;
        }
        Ok(())
    }

    /// Kills the API server of a private cluster. etcd keeps its data.
    pub async fn stop_api_server(&self) -> Result<()> {
        self.plane().await?.stop_api_server()
    }

    pub async fn start_api_server(&self) -> Result<()> {
        self.plane().await?.start_api_server().await
    }

    /// The administrator's client.
    pub fn client(&self) -> kube::Client {
        self.client.clone()
    }

    /// The administrator's kubeconfig.
    pub fn kubeconfig(&self) -> PathBuf {
        self.folder.join("admin.kubeconfig")
    }

    /// The kubeconfig of the user `towonel-operator`, who has the rights that the chart grants.
    pub fn operator_kubeconfig(&self) -> PathBuf {
        self.folder.join(format!("{OPERATOR_USER}.kubeconfig"))
    }

    /// The operator's executable.
    pub fn binary(&self) -> &Path {
        &self.binary
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        if let Some((_permit, baseline)) = self.turn.take()
            && let Some(plane) = self.plane.get_mut().take()
        {
            lock(&IDLE).push((plane, baseline));
        }
    }
}
