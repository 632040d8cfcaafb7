//! A scratch repository, and short ways to write manifests and read reports.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

pub use serde_json::{Value, json};
use towonel_sandbox::Tool;

pub const NONE: [&str; 0] = [];
pub const TUNNEL: &str =
    "---\napiVersion: towonel.io/v1alpha1\nkind: TowonelTunnel\nmetadata: {name: edge, namespace: net}\n";

/// For [`gateway`], so that it publishes every route that is attached to it.
pub const AUTO_ROUTES: [&str; 3] = ["gateway-service: door:443", "auto-routes: 'true'", "auto-routes-namespaces: all"];

pub static KUBECTL: LazyLock<PathBuf> = LazyLock::new(|| installed(Tool::Kubectl));
pub static HELM: LazyLock<PathBuf> = LazyLock::new(|| installed(Tool::Helm));

fn installed(tool: Tool) -> PathBuf {
    tokio::runtime::Runtime::new().unwrap().block_on(tool.path()).unwrap()
}

/// The folders of the programs that `--render` runs.
pub fn render_path() -> [&'static Path; 2] {
    [KUBECTL.parent().unwrap(), HELM.parent().unwrap()]
}

/// The HelmRelease `web/<name>`, of a chart that is not at hand. `values` begin on line 8.
pub fn release(name: &str, values: &str) -> String {
    let values: String = values.lines().map(|line| format!("    {line}\n")).collect();
    format!(
        "---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: {name}, namespace: web}}\n\
         spec:\n  chart: {{spec: {{chart: app, version: 1.0.0, sourceRef: {{kind: HelmRepository, name: charts}}}}}}\n  values:\n{values}"
    )
}

/// A Flux Kustomization for a folder of the bootstrap repository. `more` holds further lines of its `spec`.
pub fn flux(name: &str, path: &str, more: &str) -> String {
    let more: String = more.lines().map(|line| format!("  {line}\n")).collect();
    format!(
        "---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}, namespace: flux-system}}\n\
         spec:\n  path: {path}\n  sourceRef: {{kind: GitRepository, name: flux-system}}\n{more}"
    )
}

/// The Service `web/<name>`, whose annotations begin on line 8 and are given without `towonel.io/`.
pub fn service(name: &str, annotations: &[&str]) -> String {
    object(&format!("Service/web/{name}"), annotations, "ports: [{name: https, port: 443}]")
}

/// An opted-in [`service`], whose hostname is on line 9.
pub fn site(name: &str, hostname: &str) -> String {
    service(name, &["tunnel: \"true\"", &format!("hostname: {hostname}")])
}

/// `id` is `Kind/namespace/name` or `Kind/name`, and `spec` the inside of a flow mapping.
pub fn object(id: &str, annotations: &[&str], spec: &str) -> String {
    let (kind, rest) = id.split_once('/').unwrap();
    let (namespace, name) = rest.split_once('/').unwrap_or(("", rest));
    let version = match kind {
        "Service" => "v1",
        "TowonelTunnel" | "TowonelAgent" | "FrpTunnel" | "FrpServer" | "CloudflareTunnel" => "towonel.io/v1alpha1",
        "HeadscaleTunnel" | "HeadscaleUser" | "OctaviaTunnel" => "towonel.io/v1alpha1",
        "Ingress" | "IngressClass" => "networking.k8s.io/v1",
        "ClientTrafficPolicy" => "gateway.envoyproxy.io/v1alpha1",
        _ => "gateway.networking.k8s.io/v1",
    };
    let annotations: String = annotations.iter().map(|line| format!("    towonel.io/{line}\n")).collect();
    format!(
        "---\napiVersion: {version}\nkind: {kind}\nmetadata:\n  name: {name}\n  namespace: {namespace}\n  annotations:\n\
         {annotations}spec: {{{spec}}}\n"
    )
}

/// The Gateway `net/door`, with an HTTPS listener `tls` for every namespace.
pub fn gateway(annotations: &[&str]) -> String {
    let listener = "{name: tls, protocol: HTTPS, port: 443, allowedRoutes: {namespaces: {from: All}}}";
    object("Gateway/net/door", annotations, &format!("listeners: [{listener}]"))
}

/// An HTTPRoute in `web` that is attached to [`gateway`].
pub fn route(name: &str, annotations: &[&str], hostname: &str) -> String {
    let spec = format!("hostnames: ['{hostname}'], parentRefs: [{{name: door, namespace: net}}]");
    object(&format!("HTTPRoute/web/{name}"), annotations, &spec)
}

pub fn agent(spec: &str) -> String {
    object("TowonelAgent/net/relay", &[], &format!("tunnelRef: {{name: edge}}, {spec}"))
}

pub struct Repository(tempfile::TempDir);

impl Repository {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let repository = Self(tempfile::tempdir().unwrap());
        // The search for kustomizations stops here.
        fs::create_dir(repository.path().join(".git")).unwrap();
        files.iter().for_each(|(name, text)| repository.write(name, text));
        repository
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_towonel-operator"));
        command.args(arguments.split_whitespace()).current_dir(self.path()).env_clear();
        if arguments.split_whitespace().any(|argument| argument == "--render") {
            command.env("PATH", std::env::join_paths(render_path()).unwrap());
        }
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(self.command(arguments), "")
    }

    pub fn check(&self, arguments: &str) -> Report {
        self.run(&format!("lint --format json {arguments}")).report()
    }
}

/// Runs with these documents on standard input.
pub fn pipe(arguments: &str, documents: &[&str]) -> Run {
    Run::of(Repository::with(&[]).command(arguments), &documents.concat())
}

/// `plan --against`, which fails on what is newly public.
pub fn compare(before: &str, after: &str) -> Run {
    let earlier = tempfile::NamedTempFile::with_suffix(".yaml").unwrap();
    std::fs::write(&earlier, before).unwrap();
    pipe(&format!("plan - --against {} --fail-on newly-public", earlier.path().display()), &[after])
}

pub fn check(flags: &str, documents: &[&str]) -> Report {
    pipe(&format!("lint --format json - {flags}"), documents).report()
}

pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(mut command: Command, input: &str) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // A run that refuses its arguments never reads its input.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Also checks that the exit code agrees with the findings.
    pub fn report(self) -> Report {
        let report = Report(self.stdout.parse().unwrap_or_else(|_| panic!("not JSON: {}{}", self.stdout, self.stderr)));
        let has_errors = report.list("findings").any(|finding| finding["severity"] == "error");
        assert_eq!(self.code, Some(i32::from(has_errors)), "{}", self.stdout);
        report
    }
}

pub struct Report(pub Value);

impl Report {
    fn list(&self, key: &str) -> impl Iterator<Item = &Value> {
        self.0[key].as_array().unwrap().iter()
    }

    fn lines(&self, key: &str, fields: &[&str]) -> Vec<String> {
        let show = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let line =
            |item: &Value| fields.iter().filter_map(|field| item.get(field)).map(show).collect::<Vec<_>>().join(" ");
        self.list(key).map(line).collect()
    }

    /// Like `error invalid-hostname`.
    pub fn codes(&self) -> Vec<String> {
        self.lines("findings", &["severity", "code"])
    }

    /// Like `invalid-hostname shop.yaml 9`.
    pub fn places(&self) -> Vec<String> {
        self.lines("findings", &["code", "file", "line"])
    }

    /// Each finding's message and help.
    pub fn advice(&self) -> String {
        self.lines("findings", &["message", "help"]).join("\n")
    }

    /// Like `https shop.example.org shop.web.svc:443`.
    pub fn routes(&self) -> Vec<String> {
        self.lines("routes", &["protocol", "hostname", "port", "portEnd", "portVariable", "origin"])
    }

    /// Like `clusters/prod shop.example.org`.
    pub fn by_cluster(&self) -> Vec<String> {
        self.lines("routes", &["cluster", "hostname", "port"])
    }

    /// Like `unknown-variable ZONE`.
    pub fn unchecked(&self) -> Vec<String> {
        self.lines("unchecked", &["reason", "subject"])
    }
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}
