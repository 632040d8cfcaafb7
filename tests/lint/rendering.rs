//! What `--render` promises whatever it follows: true lines, no network, no writes, and no stop at one bad folder.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::net::TcpListener;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use crate::support::*;

fn base(files: &[(&str, &str)]) -> Repository {
    let repository = Repository::with(files);
    repository.write("base/kustomization.yaml", "resources: [shop.yaml]");
    repository.write("base/shop.yaml", site("shop", "shop.example.org") + TUNNEL);
    repository
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() { contents(&path) } else { [(path.clone(), fs::read(path).unwrap())].into() })
        .collect()
}

#[test]
fn a_finding_points_at_the_line_that_the_user_edits() {
    let operation = "- op: add\n  path: /metadata/annotations/towonel.io~1hostname\n  value: a..org";
    let inline =
        format!("patches:\n- target: {{kind: Service}}\n  patch: |\n    {}", operation.replace('\n', "\n    "));
    for (setting, place) in [
        ("patches: [{path: merge.yaml}]", "invalid-hostname prod/merge.yaml 8"),
        ("patches: [{path: json.yaml, target: {kind: Service}}]", "invalid-hostname prod/json.yaml 2"),
        (&inline, "invalid-hostname prod/kustomization.yaml 6"),
        (
            "namePrefix: a-\npatches: [{target: {kind: Service}, patch: '- {op: remove, path: /spec/ports}'}]",
            "missing-origin base/shop.yaml 9",
        ),
    ] {
        let repository = base(&[("prod/kustomization.yaml", &format!("resources: [../base]\n{setting}"))]);
        for (name, text) in
            [("merge.yaml", &*object("Service/web/shop", &["hostname: a..org"], "")), ("json.yaml", operation)]
        {
            if setting.contains(name) {
                repository.write(&format!("prod/{name}"), text);
            }
        }
        assert_eq!(repository.check(". --render").places(), [place]);
    }
}

#[test]
fn overlays_of_one_base_are_clusters_and_share_what_is_beside_them() {
    let overlay = |name: &str| format!("resources: [../../base]\nnameSuffix: -{name}");
    let repository = base(&[
        ("overlays/prod/kustomization.yaml", &overlay("prod")),
        ("overlays/trial/kustomization.yaml", &overlay("trial")),
        ("blog.yaml", &site("blog", "blog.example.org")),
    ]);
    let report = repository.check(". --render");
    assert_eq!(report.0["clusters"], json!(["overlays/prod", "overlays/trial"]));
    assert_eq!((report.routes().len(), report.codes()), (4, vec![]));
    let report = repository.check("overlays --render");
    assert_eq!((report.routes().len(), report.codes()), (2, vec![]));
}

#[test]
fn a_second_overlay_changes_nothing_in_the_first() {
    let repository = Repository::with(&[]);
    for side in ["old", "new"] {
        repository.write(&format!("{side}/base/kustomization.yaml"), "resources: [shop.yaml]");
        repository.write(&format!("{side}/base/shop.yaml"), site("shop", "shop.example.org") + TUNNEL);
        repository.write(&format!("{side}/prod/kustomization.yaml"), "resources: [../base]");
        repository.write(&format!("{side}/other.yaml"), gateway(&[]));
    }
    repository.write("new/trial/kustomization.yaml", "resources: [../base]\nnamespace: trial");
    let report = repository.run("plan new --against old --render --format json").report();
    let changes = report.0["changes"].as_array().unwrap();
    assert_eq!(changes.len(), 1, "{changes:?}");
    assert_eq!([&changes[0]["change"], &changes[0]["after"]["tunnel"]], ["added", "trial/edge"]);
}

#[test]
fn a_folder_that_does_not_build_stops_no_other_and_only_ours_is_an_error() {
    let secret = "apiVersion: v1\nkind: Secret\nstringData: {key: hunter2}\n";
    let repository = base(&[
        ("foreign/kustomization.yaml", "resources: [secret.yaml]"),
        ("foreign/secret.yaml", secret),
        ("alias/kustomization.yaml", "resources: [secret.yaml]"),
        ("alias/secret.yaml", &secret.replace("hunter2", "*hunter2")),
        ("literal/kustomization.yaml", "secretGenerator: [{name: a, literals: [hunter2]}]"),
        ("patched/kustomization.yaml", "resources: []\npatches: [{patch: 'key: hunter2'}]"),
        ("ours/kustomization.yaml", "resources: [blog.yaml, absent.yaml]"),
        ("ours/blog.yaml", &site("blog", "blog.example.org")),
    ]);
    let report = repository.check(". --render");
    // A controller leaves a cluster as it is when a build fails, so the folder's routes are not withdrawn.
    assert_eq!(report.routes(), ["https blog.example.org blog.web.svc:443", "https shop.example.org shop.web.svc:443"]);
    assert_eq!(report.places(), ["build-failed ours/kustomization.yaml 1"]);
    assert_mentions(&report.advice(), &["kustomize cannot build ours: ", "ours/absent.yaml: no such file"]);
    assert_eq!(report.unchecked().iter().filter(|entry| entry.starts_with("build-failed")).count(), 5);
    let printed = report.0.to_string();
    assert!(!printed.contains("hunter2") && !printed.contains("towonel-"), "{printed}");
    assert_eq!(repository.check(". --render --allow build-failed").codes(), NONE);
}

#[test]
fn nothing_remote_is_fetched_and_no_plugin_runs() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let url = format!("http://token@{}/a/b", listener.local_addr().unwrap());
    let kustomization = format!(
        "resources: [../base, '{url}.git?ref=v1']\nCrds: ['{url}']\ngenerators: [plugin.yaml]\ntransformers: [patcher.yaml]\n\
         configMapGenerator: [{{name: a, files: ['a.json={url}']}}]\n\
         patches: [{{path: '{url}'}}, {{patch: '{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: remote}}}}'}}]"
    );
    let plugin = "apiVersion: example.org/v1\nkind: Decrypt\nmetadata: {name: a, annotations: {config.kubernetes.io/function: 'exec: {path: sh}'}}";
    let repository = base(&[
        ("prod/kustomization.yaml", &kustomization),
        ("prod/plugin.yaml", plugin),
        (
            "prod/patcher.yaml",
            &format!("apiVersion: builtin\nkind: PatchTransformer\nmetadata: {{name: a}}\npath: {url}"),
        ),
    ]);
    let before = contents(repository.path());
    let report = repository.check(". --render");
    assert_eq!(report.routes(), ["https shop.example.org shop.web.svc:443"]);
    let unchecked = [
        "not-in-input a remote resource of prod/kustomization.yaml",
        "not-in-input a remote resource of prod/patcher.yaml",
        "not-followed a plugin of prod/kustomization.yaml",
    ];
    assert_eq!(report.unchecked(), unchecked);
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert_eq!(contents(repository.path()), before);
}

#[test]
fn links_are_followed_but_not_out_of_the_repository() {
    let outside = Repository::with(&[("blog.yaml", &site("blog", "blog.example.org"))]);
    let blog = outside.path().join("blog.yaml");
    let repository =
        base(&[("prod/kustomization.yaml", &format!("resources: [linked, out.yaml, '{}']", blog.display()))]);
    symlink("../base", repository.path().join("prod/linked")).unwrap();
    symlink(&blog, repository.path().join("prod/out.yaml")).unwrap();
    let report = repository.check("prod/kustomization.yaml --render");
    assert_eq!(report.routes(), ["https shop.example.org shop.web.svc:443"]);
    assert_eq!(report.unchecked(), ["not-in-input a remote resource of prod/kustomization.yaml"]);
}

#[test]
fn kustomizations_that_lead_in_a_circle_end() {
    let repository = Repository::with(&[
        ("a/kustomization.yaml", "resources: [../b, shop.yaml]"),
        ("a/shop.yaml", &site("shop", "shop.example.org")),
        ("b/kustomization.yaml", "resources: [../a]"),
        ("sync/all.yaml", &(flux("again", "./sync", "namePrefix: a-") + &flux("a", "./a", ""))),
    ]);
    assert_eq!(repository.check(".").routes(), ["https shop.example.org shop.web.svc:443"]);
    assert_mentions(&repository.check(". --render").advice(), &["cycle detected"]);
}

#[test]
fn a_missing_program_is_named_with_what_to_install() {
    let chart = Repository::with(&[("Chart.yaml", "apiVersion: v2\nname: a\nversion: 1.0.0")]);
    for (repository, says) in [(base(&[]), "needs kustomize or kubectl"), (chart, "install Helm 3.16 or later")] {
        let mut command = repository.command("lint . --render");
        command.env("PATH", repository.path());
        let run = Run::of(command, "");
        assert_eq!(run.code, Some(2));
        assert_mentions(&run.stderr, &[says]);
    }
}

#[test]
fn an_unused_component_and_a_secret_that_git_ignores_fail_no_build() {
    let component = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\npatches: [{path: patch.yaml}]";
    let repository = base(&[
        ("part/kustomization.yaml", component),
        ("part/patch.yaml", &object("Service/web/shop", &["dns-record: 'false'"], "")),
        ("prod/kustomization.yaml", "resources: [../base]\nsecretGenerator: [{name: a, envs: [ignored.env]}]"),
    ]);
    let report = repository.check(". --render");
    assert_eq!((report.codes(), report.routes().len()), (vec![], 1));
    assert_eq!(report.unchecked(), ["not-in-input a file of prod/kustomization.yaml"]);
}

#[test]
fn no_file_outside_the_repository_becomes_a_value() {
    let outside = Repository::with(&[("token", "hunter2")]);
    let relative = Path::new("../..").join(outside.path().file_name().unwrap()).join("token");
    for path in [outside.path().join("token"), relative] {
        let generator = format!(
            "configMapGenerator: [{{name: a, options: {{disableNameSuffixHash: true}}, files: ['X={}']}}]",
            path.display()
        );
        let repository = Repository::with(&[
            ("sync.yaml", &flux("apps", "./apps", "postBuild: {substituteFrom: [{kind: ConfigMap, name: a}]}")),
            ("apps/kustomization.yaml", &format!("resources: [shop.yaml]\n{generator}")),
            ("apps/shop.yaml", &(site("shop", "${X:=shop}.example.org") + TUNNEL)),
        ]);
        for flags in [".", ". --render"] {
            assert_eq!(repository.check(flags).routes(), ["https shop.example.org shop.web.svc:443"]);
        }
    }
}
