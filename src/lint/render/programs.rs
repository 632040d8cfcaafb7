//! Runs kustomize and Helm, with no network, no plugin and no cluster.

use std::cell::OnceCell;
use std::env;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::process::Command;

use crate::api::names::{GATEWAY_GROUP, PREFIX, VERSION};
use crate::lint::read::files::{self, FileText};
use crate::lint::read::limits::Limit;
use crate::lint::repository::release::Release;

const PATIENCE: Duration = Duration::from_secs(300);
/// Nothing listens on port 0, so a download that the staging has missed fails at once.
const DEAD_PROXY: &str = "http://127.0.0.1:0";
/// Charts ask whether the cluster has these before they render a route.
pub const GATEWAY_VERSIONS: [&str; 3] = ["v1", "v1beta1", "v1alpha2"];
const GATEWAY_KINDS: [&str; 8] =
    ["", "/Gateway", "/ListenerSet", "/HTTPRoute", "/GRPCRoute", "/TLSRoute", "/TCPRoute", "/UDPRoute"];

/// A program's output, or else its errors, which may quote secrets.
pub type Outcome = Result<FileText, String>;

#[derive(Default)]
pub struct Programs {
    kustomize: OnceCell<Option<(PathBuf, &'static str)>>,
    helm: OnceCell<Option<PathBuf>>,
}

impl Programs {
    /// `scratch` is an empty folder for this one run. Both are absolute, so neither can pass for an option.
    pub async fn kustomize(&self, folder: &Path, scratch: &Path) -> Result<Outcome> {
        let own = || Some((find("kustomize")?, "build"));
        let found = self.kustomize.get_or_init(|| own().or_else(|| Some((find("kubectl")?, "kustomize"))));
        let (program, verb) = found.as_ref().context(
            "--render needs kustomize or kubectl, and neither is on PATH; install one of them, or leave out --render",
        )?;
        let mut command = offline(program, scratch);
        // As in Flux, a kustomization may name files outside its folder.
        command.args([verb, "--load-restrictor=LoadRestrictionsNone"]).arg(folder);
        run(command, scratch).await
    }

    pub async fn helm_template(
        &self,
        chart: &Path,
        release: &Release,
        namespace: &str,
        scratch: &Path,
    ) -> Result<Outcome> {
        let values = scratch.join("values.json");
        fs::write(&values, release.values.to_json().to_string())?;
        let mut command = offline(self.helm()?, scratch);
        // A chart's schema may refer to others by URL.
        command.args(["template", "--skip-tests", "--skip-schema-validation", &format!("--namespace={namespace}")]);
        let gateway =
            GATEWAY_VERSIONS.iter().flat_map(|it| GATEWAY_KINDS.map(|kind| format!("{GATEWAY_GROUP}/{it}{kind}")));
        let ours = release.manifest.context.backends.kinds.iter().map(|kind| format!("/{kind}")).chain([String::new()]);
        let ours = ours.map(|kind| format!("{PREFIX}{VERSION}{kind}"));
        command
            .args(gateway.chain(ours).chain(release.api_versions.clone()).map(|api| format!("--api-versions={api}")));
        command.args(release.kube_version.iter().map(|version| format!("--kube-version={version}")));
        command.arg("--values").arg(values).args(["--", &release.name]).arg(chart);
        run(command, scratch).await
    }

    /// The one call that uses the network. It leaves the chart's archive in `scratch`.
    pub async fn helm_pull(
        &self,
        repository: &str,
        name: &str,
        version: Option<&str>,
        scratch: &Path,
    ) -> Result<Outcome> {
        let mut command = isolated(self.helm()?, scratch);
        command
            .args(["pull", "--destination"])
            .arg(scratch)
            .args(version.map(|version| format!("--version={version}")));
        if repository.starts_with("oci://") {
            command.args(["--", &format!("{}/{name}", repository.trim_end_matches('/'))]);
        } else {
            command.args([&format!("--repo={repository}"), "--", name]);
        }
        run(command, scratch).await
    }

    fn helm(&self) -> Result<&Path> {
        self.helm.get_or_init(|| find("helm")).as_deref().context(
            "--render needs helm for a chart, and it is not on PATH; install Helm 3.16 or later, or leave out --render",
        )
    }
}

fn find(program: &str) -> Option<PathBuf> {
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    // A relative entry would run a program from the repository that is being checked.
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH")?).filter(|folder| folder.is_absolute()).collect();
    folders.into_iter().map(|folder| folder.join(&file)).find(|path| path.is_file())
}

/// The rest of the environment and the working folder stay, since version managers go by them.
fn isolated(program: impl AsRef<OsStr>, scratch: &Path) -> Command {
    let mut command = Command::new(program);
    command.env("KUBECONFIG", scratch.join("none")).env("HELM_PLUGINS", scratch.join("none"));
    // Both programs spend much of their short lives collecting garbage.
    command.env("GOGC", "400");
    command
}

fn offline(program: &Path, scratch: &Path) -> Command {
    let mut command = isolated(program, scratch);
    command.envs(["HTTP_PROXY", "HTTPS_PROXY"].map(|name| (name, DEAD_PROXY))).env("GIT_ALLOW_PROTOCOL", "none");
    command.env_remove("NO_PROXY").env_remove("no_proxy");
    command
}

async fn run(mut command: Command, scratch: &Path) -> Result<Outcome> {
    let (output, errors) = (scratch.join("stdout"), scratch.join("stderr"));
    command.stdin(Stdio::null()).stdout(File::create(&output)?).stderr(File::create(&errors)?).kill_on_drop(true);
    let program = Path::new(command.as_std().get_program()).display().to_string();
    let mut child = match command.spawn() {
        // A name from a file may hold a NUL, or be longer than a command line.
        Err(error) if [ErrorKind::InvalidInput, ErrorKind::ArgumentListTooLong].contains(&error.kind()) => {
            return Ok(Err(error.to_string()));
        }
        spawned => spawned.with_context(|| format!("cannot run {program}"))?,
    };
    let Ok(status) = tokio::time::timeout(PATIENCE, child.wait()).await else {
        return Ok(Err(format!("it took more than {} seconds", PATIENCE.as_secs())));
    };
    if status?.success() {
        return Ok(files::read(&output)?.ok_or_else(|| Limit::FileSize.to_string()));
    }
    Ok(Err(files::read(&errors)?.unwrap_or_default().content))
}
