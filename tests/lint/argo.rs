//! Repositories that Argo CD applies.

use crate::support::*;

const URL: &str = "repoURL: 'https://git.example.org/ops.git'";

/// `spec` is the inside of a flow mapping.
fn resource(kind: &str, name: &str, spec: &str) -> String {
    format!(
        "---\napiVersion: argoproj.io/v1alpha1\nkind: {kind}\nmetadata: {{name: {name}, namespace: argocd}}\nspec: {{{spec}}}\n"
    )
}

fn application(name: &str, source: &str) -> String {
    resource(
        "Application",
        name,
        &format!("destination: {{name: in-cluster, namespace: {name}}}, source: {{{URL}, {source}}}"),
    )
}

fn homeless(name: &str) -> String {
    site(name, &format!("{name}.example.org")).replace("  namespace: web\n", "")
}

fn repository(applications: &str, files: &[(&str, &str)]) -> Repository {
    let repository = Repository::with(files);
    repository
        .write("argo/all.yaml", application("argocd", "path: argo") + &application("net", "path: net") + applications);
    repository.write("net/tunnel.yaml", TUNNEL);
    repository
}

#[test]
fn a_folder_goes_to_its_destination_namespace() {
    let applications = application("flat", "path: flat")
        + &application("tree", "path: tree, directory: {recurse: true, exclude: '{old/*,*.json}'}");
    let repository = repository(
        &applications,
        &[
            ("flat/a.yaml", &homeless("a")),
            ("flat/b.yaml", &site("b", "b.example.org")),
            ("flat/below/c.yaml", &homeless("c")),
            ("tree/below/d.yaml", &homeless("d")),
            ("tree/old/e.yaml", &homeless("e")),
        ],
    );
    for flags in [".", ". --render"] {
        let report = repository.check(flags);
        let routes = [
            "https a.example.org a.flat.svc:443",
            "https b.example.org b.web.svc:443",
            "https d.example.org d.tree.svc:443",
        ];
        assert_eq!(report.routes(), routes);
        assert_eq!((report.codes(), report.unchecked()), (vec![], vec![]));
    }
}

#[test]
fn a_kustomize_source_gets_its_overrides() {
    let patch = "{target: {kind: Service}, patch: '- {op: replace, path: /spec/ports/0/port, value: 8443}'}";
    let source = format!("path: shop/prod, kustomize: {{nameSuffix: -v2, patches: [{patch}]}}");
    let repository = repository(
        &application("sales", &source),
        &[
            ("shop/base/kustomization.yaml", "resources: [shop.yaml]"),
            ("shop/base/shop.yaml", &homeless("shop")),
            ("shop/prod/kustomization.yaml", "resources: [../base]"),
            ("shop/trial/kustomization.yaml", "resources: [../base]\nnamespace: trial"),
        ],
    );
    let report = repository.check(". --render");
    assert_eq!(report.routes(), ["https shop.example.org shop-v2.sales.svc:8443"]);
    assert_eq!((report.codes(), report.unchecked()), (vec![], vec![]));
}

#[test]
fn a_helm_source_takes_files_then_values_then_parameters() {
    let helm = "helm: {releaseName: store, valueFiles: [prod.yaml, $ours/port.yaml], valuesObject: {zone: example.org}, \
                parameters: [{name: host, value: buy}]}";
    let sources =
        format!("destination: {{namespace: sales}}, sources: [{{{URL}, path: chart, {helm}}}, {{{URL}, ref: ours}}]");
    let template = homeless("shop")
        .replace("shop.example.org", "{{ .Values.host }}.{{ .Values.zone }}")
        .replace("name: shop", "name: {{ .Release.Name }}")
        .replace("443", "{{ .Values.port }} ");
    let repository = repository(
        &resource("Application", "shop", &sources),
        &[
            ("chart/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0"),
            ("chart/templates/service.yaml", &template),
            ("chart/prod.yaml", "{host: a, zone: b, port: 1}"),
            ("port.yaml", "port: 8443"),
        ],
    );
    let report = repository.check(". --render");
    assert_eq!(report.routes(), ["https buy.example.org store.sales.svc:8443"]);
    assert_eq!((report.codes(), report.unchecked()), (vec![], vec![]));
    assert_mentions(&repository.check(".").unchecked().join("\n"), &["unrendered-chart Application/argocd/shop"]);
}

#[test]
fn argo_cd_fills_in_no_variable() {
    let repository = repository(&application("web", "path: web"), &[("web/shop.yaml", &site("shop", "shop.${ZONE}"))]);
    assert_eq!(repository.check(". --render").places(), ["not-substituted web/shop.yaml 9"]);
}

#[test]
fn an_application_set_is_expanded_and_each_destination_is_a_cluster() {
    let generators = format!(
        "generators: [{{matrix: {{generators: [{{list: {{elements: [{{site: east}}, {{site: west}}]}}}}, \
         {{git: {{{URL}, directories: [{{path: 'apps/*'}}, {{path: apps/old, exclude: true}}]}}}}]}}}}]"
    );
    let template = format!(
        "template: {{metadata: {{name: '{{{{.site}}}}-{{{{.path.basename}}}}'}}, spec: {{source: {{{URL}, path: '{{{{.path.path}}}}'}}, \
         destination: {{name: '{{{{ .site }}}}', namespace: '{{{{index .path.segments 1}}}}'}}}}}}"
    );
    let repository = Repository::with(&[
        ("set.yaml", &resource("ApplicationSet", "apps", &format!("{generators}, {template}"))),
        ("apps/net/tunnel.yaml", TUNNEL),
        ("apps/sales/shop.yaml", &homeless("shop")),
        ("apps/old/blog.yaml", &homeless("blog")),
    ]);
    let report = repository.check(". --render");
    assert_eq!(report.by_cluster(), ["east shop.example.org", "west shop.example.org"]);
    assert_eq!(report.routes()[0], "https shop.example.org shop.sales.svc:443");
    assert_eq!(report.codes(), NONE);
}

#[test]
fn what_needs_a_cluster_or_a_plugin_is_unchecked_and_counted() {
    let template = format!(
        "template: {{spec: {{source: {{{URL}, path: 'sites/{{{{name}}}}'}}, destination: {{server: '{{{{server}}}}'}}}}}}"
    );
    let applications = resource("ApplicationSet", "sites", &format!("generators: [{{clusters: {{}}}}], {template}"))
        + &application("web", "path: web, plugin: {name: fill}");
    let files = [
        ("sites/east/blog.yaml", &*site("blog", "blog.example.org")),
        ("web/shop.yaml", &site("shop", "shop.${ZONE}")),
    ];
    let report = repository(&applications, &files).check(". --render");
    assert_eq!((report.codes(), report.routes().len()), (vec![], 2));
    let unchecked =
        ["not-applied sites/east/blog.yaml", "not-followed ApplicationSet/argocd/sites", "not-followed the plugin"];
    assert_mentions(&report.unchecked().join("\n"), &unchecked);
}

#[test]
fn a_chart_of_applications_is_followed() {
    let template = application("NAME", "path: 'apps/NAME'").replace("NAME", "{{ . }}");
    let repository = Repository::with(&[
        ("root/Chart.yaml", "apiVersion: v2\nname: root\nversion: 1.0.0"),
        ("root/values.yaml", "apps: [net, sales]"),
        ("root/templates/apps.yaml", &format!("{{{{- range .Values.apps }}}}\n{template}{{{{- end }}}}")),
        ("apps/net/tunnel.yaml", TUNNEL),
        ("apps/sales/shop.yaml", &homeless("shop")),
    ]);
    let report = repository.check(". --render");
    assert_eq!(
        (report.routes(), report.codes()),
        (vec!["https shop.example.org shop.sales.svc:443".to_owned()], vec![])
    );
}

#[test]
fn an_application_may_be_kept_in_the_folder_that_it_names() {
    for (file, path) in [("shop/application.yaml", "shop"), ("shop/argo/application.yaml", "shop")] {
        let repository = Repository::with(&[
            (file, &application("sales", &format!("path: {path}"))),
            ("shop/kustomization.yaml", "resources: [all.yaml]"),
            ("shop/all.yaml", &(homeless("shop") + TUNNEL)),
        ]);
        for flags in [".", ". --render"] {
            assert_eq!(repository.check(flags).routes(), ["https shop.example.org shop.sales.svc:443"], "{file}");
        }
    }
}

#[test]
fn values_and_revisions_that_are_out_of_reach_are_unchecked() {
    let lenient = |file: &str| format!("path: chart, helm: {{ignoreMissingValueFiles: true, valueFiles: ['{file}']}}");
    let template = format!("{{{{- if .Values.host }}}}\n{}{{{{- end }}}}", site("shop", "{{ .Values.host }}"));
    let check = |source: &str| {
        let files = [
            ("chart/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0"),
            ("chart/templates/service.yaml", &template),
            ("chart/sales.yaml", "host: shop.example.org"),
        ];
        repository(&application("sales", source), &files).check(". --render")
    };
    for (source, unchecked) in [
        (&*lenient("*.yaml"), "not-in-input *.yaml of Application/argocd/sales"),
        (&lenient("absent.yaml"), ""),
        ("path: chart, targetRevision: v2", "other-revision v2 of Application/argocd/sales"),
        ("path: chart, targetRevision: HEAD", ""),
    ] {
        assert_eq!(check(source).unchecked().concat(), unchecked);
    }
    assert_eq!(check(&lenient("$ARGOCD_APP_NAME.yaml")).routes(), ["https shop.example.org shop.web.svc:443"]);
    let parameter =
        check("path: chart, helm: {parameters: [{name: host, value: '${ARGOCD_APP_NAMESPACE}.example.org'}]}");
    assert_eq!(parameter.routes(), ["https sales.example.org shop.web.svc:443"]);
}
