//! Pull requests to a small Flux repository, through the Action's own script and the manual's example of it.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::support::*;

const GAME: &str = "\
service:
  main:
    annotations:
      towonel.io/tunnel: 'true'
      towonel.io/play.udp: 'true'
    ports:
      play: {port: 7777, protocol: UDP}";

fn main_branch() -> BTreeMap<&'static str, String> {
    let wiki = "route:\n  main:\n    hostnames: ['{{ .Release.Name }}.example.org']\n    parentRefs: [{name: lan, namespace: net}]";
    let net = gateway(&AUTO_ROUTES) + &gateway(&[]).replace("door", "lan") + TUNNEL;
    let git = object("Service/web/git", &[], "selector: {app: git}, ports: [{name: ssh, port: 22}]");
    BTreeMap::from([
        ("clusters/prod/sync.yaml", flux("flux-system", "./kubernetes/clusters/prod", "")),
        ("clusters/prod/apps.yaml", flux("apps", "./kubernetes/apps/prod", "")),
        ("clusters/prod/net.yaml", flux("net", "./kubernetes/net", "")),
        ("clusters/prod/shop.yaml", flux("shop", "./kubernetes/shop", "")),
        ("net/all.yaml", net),
        ("shop/shop.yaml", site("shop", "shop.example.org")),
        ("apps/base/kustomization.yaml", "resources: [wiki.yaml, game.yaml, git.yaml]\n".to_owned()),
        ("apps/base/wiki.yaml", release("wiki", wiki)),
        ("apps/base/game.yaml", release("game", GAME)),
        ("apps/base/git.yaml", git),
        ("apps/prod/kustomization.yaml", "resources: [../base]\n".to_owned()),
        (
            "parts/site/kustomization.yaml",
            "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [route.yaml]".to_owned(),
        ),
        ("parts/site/route.yaml", route("${APP}", &[], "${APP}.example.org")),
    ])
}

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

struct Job {
    run: Run,
    /// The rows of the summary's table.
    changes: Vec<String>,
}

/// Runs the Action as the manual's example does, apart from `inputs`.
fn job(workspace: &Repository, inputs: Value) -> Job {
    let manual = read("docs/gitops.md");
    let example = manual.split("```yaml\n").find(|block| block.contains("uses: ./towonel-operator")).unwrap();
    let example: Value = serde_saphyr::from_str(example.split("```").next().unwrap()).unwrap();
    let documented = &example["jobs"]["towonel"]["steps"].as_array().unwrap().last().unwrap()["with"];
    let action: Value = serde_saphyr::from_str(&read("action.yml")).unwrap();
    let step = action["runs"]["steps"].as_array().unwrap().last().unwrap();
    workspace.write("towonel-operator/examples/faulty.yaml", site("faulty", "faulty"));

    let summary = tempfile::NamedTempFile::new().unwrap();
    let binary = Path::new(env!("CARGO_BIN_EXE_towonel-operator")).parent().unwrap();
    let folders = [binary].into_iter().chain(render_path()).map(Path::to_owned);
    let mut command = Command::new("bash");
    command.args(["--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"].as_str().unwrap()]);
    command.current_dir(workspace.path()).env("GITHUB_STEP_SUMMARY", summary.path());
    command.env("GITHUB_ACTION_PATH", workspace.path().join("./towonel-operator"));
    command.env("PATH", env::join_paths(folders.chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap());
    for (variable, expression) in step["env"].as_object().unwrap() {
        let input = expression.as_str().unwrap().trim_start_matches("${{ inputs.").trim_end_matches(" }}");
        let value = inputs.get(input).or(documented.get(input)).unwrap_or(&action["inputs"][input]["default"]);
        command.env(variable, value.as_str().unwrap());
    }
    let run = Run::of(command, "");
    let summary = fs::read_to_string(summary.path()).unwrap().replace(['`', '*'], "");
    Job { run, changes: summary.lines().filter(|line| line.starts_with("| ")).skip(1).map(str::to_owned).collect() }
}

/// A workspace with the main branch in `base`, and a pull request that edits one file.
fn pull_request(file: &str, edit: impl Fn(&str) -> String) -> Repository {
    let workspace = Repository::with(&[("base/.git/HEAD", "")]);
    for (name, text) in main_branch() {
        workspace.write(&format!("base/kubernetes/{name}"), &text);
        workspace.write(&format!("kubernetes/{name}"), if name == file { edit(&text) } else { text });
    }
    workspace
}

#[track_caller]
fn assert_one_change(job: &Job, change: &str, rest: &str) {
    assert_eq!(job.changes, [format!("| {change} | kubernetes/clusters/prod | {rest} |")], "{}", job.run.stderr);
    assert!(!job.run.stdout.contains("::error"), "{}", job.run.stdout);
}

#[test]
fn a_routes_parent_changed_in_values_is_newly_public() {
    let workspace = pull_request("apps/base/wiki.yaml", |text| text.replace("name: lan", "name: door"));
    let row = "https | wiki.example.org | net/edge | door.net.svc:443 | v2 | HelmRelease/web/wiki (inferred)";
    for (inputs, code) in [
        (json!({"fail-on": ""}), 0),
        (json!({"fail-on": "newly-public"}), 1),
        (
            json!({"fail-on": "", "args": "--fail-on=newly-public", "paths": "kubernetes", "against": "base/kubernetes"}),
            1,
        ),
    ] {
        let job = job(&workspace, inputs);
        assert_one_change(&job, "added", row);
        assert_eq!(job.run.code, Some(code));
    }
}

#[test]
fn a_misspelt_port_key_in_values_fails_on_its_line() {
    let job = job(&pull_request("apps/base/game.yaml", |text| text.replace("play.udp", "play.upd")), json!({}));
    assert_eq!(job.run.code, Some(1));
    let errors: Vec<_> = job.run.stdout.lines().filter(|line| line.starts_with("::error")).collect();
    assert_eq!(errors.len(), 1, "{errors:?}");
    assert_mentions(errors[0], &["file=kubernetes/apps/base/game.yaml,line=12,", "did you mean towonel.io/play.udp?"]);
    assert_mentions(&job.changes.concat(), &["| withdrawn | kubernetes/clusters/prod | udp | auto (play) |"]);
}

#[test]
fn an_app_added_through_a_component_and_a_variable_is_newly_public() {
    let settings = "  components: [../../parts/site]\n  postBuild: {substitute: {APP: photos}}\n";
    let job = job(&pull_request("clusters/prod/apps.yaml", |text| format!("{text}{settings}")), json!({}));
    assert_one_change(
        &job,
        "added",
        "https | photos.example.org | net/edge | door.net.svc:443 | v2 | HTTPRoute/web/photos",
    );
}

#[test]
fn an_overlay_patch_that_opens_a_port_is_newly_public() {
    let keys = "{towonel.io/tunnel: \"true\", towonel.io/ssh.tcp: \"true\", towonel.io/ssh.public-port: \"2222\"}";
    let patch = format!(
        "patches: [{{target: {{name: git}}, patch: '- {{op: add, path: /metadata/annotations, value: {keys}}}'}}]"
    );
    let workspace = pull_request("apps/prod/kustomization.yaml", |text| format!("{text}{patch}"));
    let row = "tcp | 2222 (ssh) | net/edge | git.web.svc:22 | none | Service/web/git";
    assert_one_change(&job(&workspace, json!({})), "added", row);

    let unrendered = job(&workspace, json!({"render": "false"}));
    assert_eq!(unrendered.changes, NONE);
    assert_mentions(
        &unrendered.run.stdout,
        &["kustomize's changes are not applied: kubernetes/apps/prod/kustomization.yaml"],
    );
}

#[test]
fn a_kustomization_commented_out_is_a_withdrawal() {
    let workspace =
        pull_request("clusters/prod/shop.yaml", |text| text.lines().map(|line| format!("# {line}\n")).collect());
    let job = job(&workspace, json!({"fail-on": "newly-public"}));
    assert_one_change(
        &job,
        "withdrawn",
        "https | shop.example.org | net/edge | shop.web.svc:443 | v2 | Service/web/shop",
    );
    assert_eq!(job.run.code, Some(0));
}

#[test]
fn a_folder_that_the_base_branch_lacks_is_all_new() {
    let workspace = pull_request("", str::to_owned);
    fs::remove_dir_all(workspace.path().join("base/kubernetes")).unwrap();
    let job = job(&workspace, json!({"paths": "kubernetes", "against": "base/kubernetes", "fail-on": ""}));
    assert_eq!((job.run.code, job.changes.len()), (Some(0), 2), "{}", job.run.stderr);
    assert!(job.changes.iter().all(|row| row.starts_with("| added |")), "{:?}", job.changes);
}
