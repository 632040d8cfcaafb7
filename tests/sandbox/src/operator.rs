//! `towonel-operator serve` as a child process.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitStatus;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::process::{Port, Process, Scratch, read_log, tail};
use crate::{API_KEY, Cluster, eventually, tls};

/// One replica. It keeps its ports, flags and log across restarts.
pub struct Operator {
    process: Option<Process>,
    /// Passed as `--name=value`. Edit them between starts.
    pub flags: BTreeMap<String, String>,
    /// Passed after `flags`, for those that repeat.
    pub arguments: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// The most that it may allocate, in MiB. Past it an allocation fails, which ends the process.
    pub memory_cap: Option<u32>,
    binary: PathBuf,
    webhook: Port,
    health: Port,
    metrics: Port,
    http: reqwest::Client,
    folder: Scratch,
}

impl Operator {
    pub const NAMESPACE: &str = "towonel-system";

    /// Prepares a replica, and its namespace, without starting it.
    pub async fn new(cluster: &Cluster, hub_url: &str) -> Result<Self> {
        cluster.create_namespace(Self::NAMESPACE).await?;
        let (webhook, health, metrics) = (Port::reserve()?, Port::reserve()?, Port::reserve()?);
        let flags = [
            ("namespace", Self::NAMESPACE.into()),
            ("towonel-api-url", hub_url.into()),
            // The hub knows none of its routes, and is at least not the real one.
            ("cloudflare-api-url", hub_url.into()),
            ("leader-elect", "false".into()),
            ("webhook-url", format!("https://{}", webhook.address())),
            ("webhook-bind-address", webhook.address().to_string()),
            ("health-probe-bind-address", health.address().to_string()),
            ("metrics-bind-address", metrics.address().to_string()),
        ];
        let env =
            [("KUBECONFIG", cluster.operator_kubeconfig().display().to_string()), ("TOWONEL_API_KEY", API_KEY.into())];
        Ok(Self {
            process: None,
            flags: flags.map(|(name, value)| (name.into(), value)).into(),
            arguments: Vec::new(),
            env: env.map(|(name, value)| (name.into(), value)).into(),
            memory_cap: None,
            binary: cluster.binary().into(),
            webhook,
            health,
            metrics,
            http: tls::http_client("")?,
            folder: Scratch::new()?,
        })
    }

    /// Sets a flag for the next start. `name` has no dashes in front.
    pub fn flag(&mut self, name: &str, value: impl ToString) -> &mut Self {
        self.flags.insert(name.into(), value.to_string());
        self
    }

    /// Starts the process without waiting for it.
    pub fn spawn(&mut self) -> Result<&mut Process> {
        ensure!(self.process.is_none(), "the operator is running already");
        // Without these flags it would call public services.
        for flag in ["towonel-api-url", "cloudflare-api-url"] {
            ensure!(self.flags.contains_key(flag), "keep --{flag}");
        }
        let mut command = Process::command(if self.memory_cap.is_some() { "sh".as_ref() } else { &*self.binary });
        if let Some(cap) = self.memory_cap {
            command.args(["-c", &format!(r#"ulimit -d {} && exec "$0" "$@""#, cap << 10)]).arg(&self.binary);
        }
        command
            .arg("serve")
            .args(self.flags.iter().map(|(name, value)| format!("--{name}={value}")))
            .args(&self.arguments)
            // The developer's own key, cluster and proxy must not reach it.
            .env_clear()
            .envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "LLVM_PROFILE_FILE"))
            .envs(&self.env);
        Ok(self.process.insert(Process::spawn(&mut command, &self.folder.join("operator.log"))?))
    }

    /// Starts the process and waits for `/readyz`.
    pub async fn start(&mut self) -> Result<()> {
        let (http, readyz) = (self.http.clone(), format!("http://{}/readyz", self.health.address()));
        let ready = async || {
            let answer = http.get(&readyz).send().await?;
            ensure!(answer.status().is_success(), "/readyz says: {}", answer.text().await?);
            Ok(())
        };
        self.spawn()?.ready("the operator", ready).await
    }

    /// Waits until the API server calls both webhooks, which it learns of a moment after they are stored.
    pub async fn admitting(&self, cluster: &Cluster) -> Result<()> {
        let services = kube::Api::<k8s_openapi::api::core::v1::Service>::namespaced(cluster.client(), Self::NAMESPACE);
        let dry_run = kube::api::PostParams { dry_run: true, ..Default::default() };
        let probe = |hostname: &str| {
            let annotations = json!({"towonel.io/tunnel": "true", "towonel.io/hostname": hostname});
            let metadata = json!({"name": "probe", "annotations": annotations});
            serde_json::from_value(json!({"metadata": metadata, "spec": {"ports": [{"port": 443}]}}))
        };
        let in_effect = eventually("the webhooks to take effect", async || {
            let faulty = services.create(&dry_run, &probe("not a hostname")?).await;
            ensure!(faulty.is_err(), "a faulty Service is admitted");
            // Flags such as `--deny` may refuse the sound one too.
            if let Ok(sound) = services.create(&dry_run, &probe("probe.example.com")?).await {
                let annotations = sound.metadata.annotations.unwrap_or_default();
                ensure!(annotations.contains_key("towonel.io/status"), "a Service gets no status");
            }
            Ok(())
        });
        in_effect.await.with_context(|| self.log_tail())
    }

    pub fn process(&mut self) -> Result<&mut Process> {
        self.process.as_mut().context("the operator is not running")
    }

    /// Sends SIGTERM and waits for the exit.
    pub async fn stop(&mut self) -> Result<ExitStatus> {
        let mut process = self.process.take().context("the operator is not running")?;
        process.signal("TERM")?;
        process.exit().await
    }

    /// Sends SIGKILL, if it runs.
    pub fn kill(&mut self) {
        self.process = None;
    }

    pub async fn restart(&mut self) -> Result<()> {
        self.stop().await?;
        self.start().await
    }

    /// Everything that it has printed, over all its starts.
    pub fn log(&self) -> String {
        read_log(&self.folder.join("operator.log"))
    }

    pub fn log_tail(&self) -> String {
        format!("the operator's log ends:\n{}", tail(&self.log()))
    }

    pub fn webhook_address(&self) -> SocketAddr {
        self.webhook.address()
    }

    /// The status code of `/healthz` or `/readyz`.
    pub async fn probe(&self, path: &str) -> Result<u16> {
        let url = format!("http://{}{path}", self.health.address());
        Ok(self.http.get(url).send().await?.status().as_u16())
    }

    pub async fn metrics(&self) -> Result<String> {
        let url = format!("http://{}/metrics", self.metrics.address());
        Ok(self.http.get(url).send().await?.error_for_status()?.text().await?)
    }

    /// The sum of the series `towonel_operator_<name>` that have all these labels, such as `verdict="denied"`.
    pub async fn metric(&self, name: &str, labels: &[&str]) -> Result<f64> {
        let name = format!("towonel_operator_{name}");
        let metrics = self.metrics().await?;
        let samples = metrics.lines().filter_map(|line| line.rsplit_once(' '));
        let matching = samples.filter(|(series, _)| {
            series.split('{').next() == Some(&name) && labels.iter().all(|label| series.contains(label))
        });
        matching.map(|(_, value)| Ok(value.parse::<f64>()?)).sum()
    }
}

impl Drop for Operator {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.log_tail());
        }
    }
}
