//! Where `--render` finds a chart, and what it does without one.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use crate::support::*;

const VALUES: &str =
    "service:\n  port: 443\n  annotations:\n    towonel.io/tunnel: 'true'\n    towonel.io/hostname: shop.example.org";
const TEMPLATE: &str = "\
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-front
  annotations: {{ toJson .Values.service.annotations }}
spec:
  selector: {app: a}
  ports: [{port: {{ required \"give service.port\" .Values.service.port }} }]
";
const RENDERED: [&str; 1] = ["https shop.example.org shop-front.web.svc:443"];
const INFERRED: [&str; 1] = ["https shop.example.org shop.web.svc:443"];

/// A repository with the chart `app` 1.0.0 in `chart/app`, and a cluster that applies `release`.
fn repository(release: &str) -> Repository {
    Repository::with(&[
        ("chart/app/Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.0.0"),
        ("chart/app/templates/service.yaml", TEMPLATE),
        ("prod/sync.yaml", &(flux("flux-system", "./prod", "") + TUNNEL)),
        ("prod/release.yaml", release),
    ])
}

fn from_git(release: &str) -> String {
    release
        .replace("chart: app,", "chart: ./chart/app,")
        .replace("HelmRepository, name: charts", "GitRepository, name: flux-system")
}

fn helm(repository: &Repository, arguments: &str) {
    let output = Command::new(&*HELM).args(arguments.split(' ')).current_dir(repository.path()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn a_chart_in_the_repository_is_rendered_and_patched() {
    let release = from_git(&release("shop", VALUES));
    let report = repository(&release).check(". --render");
    assert_eq!(report.routes(), RENDERED);
    assert_eq!((report.unchecked(), report.0["routes"][0].get("inferred")), (vec![], None));

    let patch = "{target: {kind: Service}, patch: '- {op: replace, path: /spec/ports/0/port, value: 8443}'}";
    let moved =
        format!("{release}  targetNamespace: sales\n  postRenderers: [{{kustomize: {{patches: [{patch}]}}}}]\n");
    assert_eq!(
        repository(&moved).check(". --render").routes(),
        ["https shop.example.org sales-shop-front.sales.svc:8443"]
    );
}

#[test]
fn a_finding_in_a_charts_output_points_at_the_values() {
    let repository = repository(&from_git(&release("shop", &VALUES.replace("shop.example", "shop..example"))));
    assert_eq!(repository.check(". --render").places(), ["invalid-hostname prod/release.yaml 12"]);
}

#[test]
fn a_chart_that_fails_is_a_finding_and_is_read_by_its_values() {
    let report = repository(&from_git(&release("shop", &VALUES.replace("  port: 443\n", "")))).check(". --render");
    assert_eq!(report.places(), ["build-failed prod/release.yaml 3"]);
    assert_mentions(&report.advice(), &["Helm cannot build HelmRelease/web/shop", "give service.port"]);
    assert_eq!(report.routes(), ["https shop.example.org shop.web.svc:{{ port }}"]);
}

#[test]
fn another_chart_comes_from_a_folder_of_charts_or_is_read_by_its_values() {
    let repository = repository(&release("shop", VALUES));
    let report = repository.check("prod --render");
    assert_eq!(report.routes(), INFERRED);
    assert_eq!(report.unchecked(), ["unrendered-chart HelmRelease/web/shop"]);
    assert_eq!(repository.check("prod --render --charts chart").routes(), RENDERED);

    helm(&repository, "package chart/app --version 2.0.0 --destination pulled");
    assert_eq!(repository.check("prod --render --charts pulled").routes(), INFERRED);
    helm(&repository, "package chart/app --destination pulled");
    assert_eq!(repository.check("prod --render --charts pulled").routes(), RENDERED);
}

#[test]
fn a_dependency_is_found_like_any_chart() {
    let nested: String = VALUES.lines().map(|line| format!("  {line}\n")).collect();
    let repository = repository(&from_git(&release("shop", "{}")).replace("chart/app", "wrapper"));
    repository.write("wrapper/values.yaml", format!("app:\n{nested}"));
    for (source, flags, routes) in [
        ("file://../chart/app", "", RENDERED),
        ("https://charts.example.org", "", INFERRED),
        ("https://charts.example.org", "--charts chart", RENDERED),
    ] {
        let description = format!(
            "apiVersion: v2\nname: wrapper\nversion: 1.0.0\ndependencies: [{{name: app, version: 1.0.0, repository: '{source}'}}]"
        );
        repository.write("wrapper/Chart.yaml", description);
        assert_eq!(repository.check(&format!("prod --render {flags}")).routes(), routes, "{source} {flags}");
    }
    assert!(!repository.path().join("wrapper/charts").exists());
}

#[test]
fn a_kustomizations_chart_is_rendered_before_its_patches() {
    let kustomization = "namespace: web\nhelmCharts: [{name: app, repo: 'https://charts.example.org', releaseName: shop, valuesFile: values.yaml}]\n\
                         patches: [{patch: '{apiVersion: v1, kind: Service, metadata: {name: shop-front, annotations: {towonel.io/hostname: buy.example.org}}}'}]";
    let repository = repository("");
    repository.write("site/kustomization.yaml", kustomization);
    repository.write("site/values.yaml", VALUES);
    assert_eq!(
        repository.check("site --render --charts chart").routes(),
        ["https buy.example.org shop-front.web.svc:443"]
    );
    let report = repository.check("site --render");
    assert_eq!((report.routes(), report.codes()), (INFERRED.map(str::to_owned).into(), vec![]));
}

#[test]
fn a_chart_is_pulled_only_when_asked_and_only_once() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let source = format!(
        "---\napiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmRepository\nmetadata: {{name: charts, namespace: web}}\nspec: {{url: '{url}'}}\n"
    );
    let repository = repository(&(release("shop", VALUES) + &source));
    helm(&repository, "package chart/app --destination served");
    helm(&repository, "repo index served");
    let (requests, served) = (Arc::new(Mutex::new(Vec::new())), repository.path().join("served"));
    let seen = requests.clone();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let name = head[0].split([' ', '/']).nth(2).unwrap().to_owned();
            let body = fs::read(served.join(&name)).unwrap();
            seen.lock().unwrap().push(name);
            write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
            stream.write_all(&body).unwrap();
        }
    });
    let home = tempfile::tempdir().unwrap();
    let routes = |flags: &str| {
        let mut command = repository.command(&format!("plan prod --render --format json {flags}"));
        command.env("HOME", home.path());
        Run::of(command, "").report().routes()
    };
    assert_eq!(routes(""), INFERRED);
    assert_eq!(*requests.lock().unwrap(), NONE);
    assert_eq!([routes("--fetch-charts"), routes("--fetch-charts")], [RENDERED; 2]);
    assert_eq!(*requests.lock().unwrap(), ["index.yaml", "app-1.0.0.tgz"]);
}

#[test]
fn a_name_from_a_file_is_never_an_option() {
    let written = tempfile::tempdir().unwrap();
    let option = format!("--output-dir={}", written.path().display());
    for field in ["releaseName", "targetNamespace"] {
        let release = format!("{}  {field}: '{option}'\n", from_git(&release("shop", VALUES)));
        assert_mentions(&repository(&release).check(". --render").advice(), &["Helm cannot build", "release name"]);
    }
    assert_eq!(fs::read_dir(written.path()).unwrap().count(), 0);
}

#[test]
fn a_chart_that_asks_the_cluster_is_unchecked_unless_helm_knows_the_answer() {
    let repository = repository(&from_git(&release("shop", VALUES)));
    let doubt = ["depends-on-unknown the chart of HelmRelease/web/shop"];
    for (question, routes, unchecked) in [
        (".Capabilities.APIVersions.Has \"towonel.io/v1alpha1\"", &RENDERED[..], &[][..]),
        (".Capabilities.APIVersions.Has \"example.org/v1\"", &[], &doubt),
        ("lookup \"v1\" \"Namespace\" \"\" \"web\"", &[], &doubt),
    ] {
        repository
            .write("chart/app/templates/service.yaml", format!("{{{{- if {question} }}}}\n{TEMPLATE}{{{{- end }}}}"));
        let report = repository.check(". --render");
        assert_eq!(report.routes(), routes, "{question}");
        assert_eq!(report.unchecked(), unchecked, "{question}");
    }
}

#[test]
fn a_folder_of_another_version_is_not_the_chart() {
    let repository = repository(&release("shop", VALUES).replace("1.0.0", "2.0.0"));
    assert_eq!(repository.check("prod --render --charts chart").routes(), INFERRED);
}

#[test]
fn a_value_that_a_template_puts_in_our_key_is_found_in_the_values() {
    let repository = repository(&from_git(&release("shop", "host: shop..example.org")));
    repository.write("chart/app/templates/service.yaml", site("shop", "{{ .Values.host }}"));
    assert_eq!(repository.check(". --render").places(), ["invalid-hostname prod/release.yaml 8"]);
}

#[test]
fn a_long_release_name_is_shortened_as_flux_does() {
    let report = repository(&from_git(&release(&"a".repeat(60), VALUES))).check(". --render");
    let route = format!("https shop.example.org {}-11ee391211c6-front.web.svc:443", "a".repeat(40));
    assert_eq!((report.routes(), report.codes()), (vec![route], vec![]));
}

#[test]
fn what_a_chart_makes_of_values_that_are_out_of_reach_is_unchecked() {
    let release = from_git(&release("shop", "a: b")) + "  valuesFrom: [{kind: Secret, name: hosts}]\n";
    let repository = repository(&release);
    repository.write("chart/app/templates/service.yaml", site("shop", "{{ .Values.host }}.example.org"));
    let report = repository.check(". --render");
    assert_eq!(report.codes(), [""; 0]);
    assert_mentions(&report.unchecked().join("\n"), &["depends-on-unknown Service/web/shop", "Secret hosts"]);

    repository.write("chart/app/templates/service.yaml", site("shop", "shop..example.org"));
    assert_eq!(repository.check(". --render").places(), ["invalid-hostname chart/app/templates/service.yaml 9"]);
}
