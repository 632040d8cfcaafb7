//! Our keys and objects inside other documents: a chart's values, patches, and other operators' resources.

use crate::support::*;

const PARENT: &str = "parentRefs: [{name: door, namespace: net}]";

fn with_gateway(documents: &str) -> Report {
    check("", &[documents, TUNNEL, &gateway(&AUTO_ROUTES)])
}

fn resource(api_version: &str, kind: &str, rest: &str) -> String {
    format!("---\napiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: app, namespace: web}}\n{rest}\n")
}

#[test]
fn a_misspelt_key_is_found_on_its_line_wherever_it_stands() {
    let values = "service:\n  main:\n    annotations:\n      towonel.io/play.upd: 'true'\n";
    let indented = |depth: usize| values.lines().map(|line| format!("{:depth$}{line}\n", "")).collect::<String>();
    let application = |helm: &str| {
        resource("argoproj.io/v1alpha1", "Application", &format!("spec:\n source:\n  chart: a\n  helm:\n   {helm}"))
    };
    let json_patch = "- op: add\n  path: /metadata/annotations/towonel.io~1play.upd\n  value: 'true'\n";
    let merge_patch = "patches:\n- patch: |\n    apiVersion: v1\n    kind: Service\n    metadata:\n      annotations:\n        towonel.io/play.upd: 'true'\n";
    let template = "kind: Service\nmetadata:\n  name: {{ .Release.Name }}\n  annotations:\n    towonel.io/play.upd: {{ .Values.on | quote }}\n";
    for (file, text) in [
        ("a.yaml", release("game", values)),
        ("a.yaml", release("game", &values.replace("main:", "main:\n    enabled: false"))),
        ("a.yaml", release("game", "odd:\n  extraAnnotations:\n    towonel.io/play.upd: 'true'")),
        ("a.yaml", release("game", "service:\n  annotations: |\n    towonel.io/play.upd: 'true'")),
        ("a.yaml", application(&format!("valuesObject:\n{}", indented(4)))),
        ("a.yaml", application(&format!("values: |\n\n{}", indented(4)))),
        ("a.yaml", resource("helm.cattle.io/v1", "HelmChart", &format!("spec:\n  valuesContent: |-\n{}", indented(4)))),
        ("a.yaml", resource("v1", "ConfigMap", &format!("data:\n  values.yaml: |\n{}", indented(4)))),
        ("a.yaml", resource("example.org/v1", "Database", &format!("spec:\n{}", indented(2)))),
        ("a.yaml", flux("apps", "./apps", merge_patch)),
        ("a.yaml", flux("apps", "./apps", "commonMetadata:\n  annotations:\n    towonel.io/play.upd: 'true'")),
        ("chart/values.yaml", values.to_owned()),
        ("chart/values-prod.yaml", values.to_owned()),
        ("chart/templates/service.yaml", template.to_owned()),
        ("patch.yaml", json_patch.to_owned()),
        ("kustomization.yaml", merge_patch.to_owned()),
        ("kustomization.yaml", "commonAnnotations:\n  towonel.io/play.upd: 'true'".to_owned()),
    ] {
        let line = text.lines().position(|line| line.contains("play.upd")).unwrap() + 1;
        let report = Repository::with(&[("chart/Chart.yaml", "name: game"), (file, &text)]).check(".");
        assert_eq!(report.places(), [format!("unknown-annotation {file} {line}")], "{text}");
        assert_mentions(&report.advice(), &["did you mean towonel.io/play.udp?"]);
    }
}

#[test]
fn a_wrong_value_is_found_in_a_patch_and_in_a_template() {
    let patch = "- {op: replace, path: /metadata/annotations, value: {towonel.io/public-port: '70000'}}";
    let template = "{{- if .Values.on }}\nkind: Service\n  annotations:\n    towonel.io/tunnel: maybe\n    towonel.io/hostname: {{ .Values.host }}\n";
    let report = Repository::with(&[("a.yaml", patch), ("b.yaml", template)]).check(".");
    assert_eq!(report.places(), ["invalid-port a.yaml 1", "invalid-boolean b.yaml 4"]);
    let inline = flux("apps", "./apps", &format!("patches:\n- patch: |\n    {patch}"));
    assert_eq!(check("", &[&inline]).places(), ["invalid-port <stdin> 10"]);
}

#[test]
fn a_key_that_nothing_reads_is_a_warning() {
    let keys = "{towonel.io/tunnel: 'true'}";
    for (document, says) in [
        (format!("apiVersion: v1\nkind: Pod\nmetadata: {{name: a, annotations: {keys}}}\n"), "on kind Pod"),
        (
            format!("apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: a, annotations: {keys}}}\n"),
            "on kind Deployment",
        ),
        (format!("apiVersion: v1\nkind: Namespace\nmetadata: {{name: a, annotations: {keys}}}\n"), "on kind Namespace"),
        (
            resource("apps/v1", "Deployment", &format!("spec: {{template: {{metadata: {{annotations: {keys}}}}}}}")),
            "under Deployment",
        ),
        (release("app", &format!("podAnnotations: {keys}")), "under podAnnotations"),
        (release("app", &format!("controllers: {{gateway: {{annotations: {keys}}}}}")), "under controllers"),
        (release("app", &format!("service: {{main: {{labels: {keys}}}}}")), "as a label"),
        (service("app", &[]).replace("annotations:", &format!("labels: {keys}")), "as a label"),
    ] {
        let report = with_gateway(&document);
        assert_eq!(
            (report.codes(), report.routes()),
            (vec!["warning misplaced-annotation".to_owned()], vec![]),
            "{document}"
        );
        assert_mentions(&report.advice(), &[&format!("has no effect {says} annotate the Service instead")]);
        assert_eq!(check("--deny misplaced-annotation", &[&document]).codes(), ["error misplaced-annotation"]);
    }
}

#[test]
fn a_pattern_or_a_selector_is_no_annotation() {
    let policy =
        resource("kyverno.io/v1", "Policy", "spec: {pattern: {metadata: {annotations: {towonel.io/hostname: '?*'}}}}");
    let selector = release("app", "nodeSelector: {towonel.io/tunnel: here}\nextra: {towonel.io/mine: 1}");
    assert_eq!(check("", &[&policy, &selector]).codes(), NONE);
}

#[test]
fn routes_are_known_by_their_shape() {
    for values in [
        format!("route: {{main: {{hostnames: ['{{{{ .Release.Name }}}}.example.org'], {PARENT}}}}}"),
        format!("zone: example.org\nhttpRoute: {{enabled: true, hostnames: ['wiki.{{{{ $.Values.zone }}}}'], {PARENT}}}"),
        format!("server: {{route: {{host: {{name: wiki.example.org, path: /}}, {PARENT}}}}}"),
        "route: {hosts: [{host: wiki.example.org}], parentRefs: [{name: door, namespace: net, sectionName: ''}]}".to_owned(),
        format!("extra: [{{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, spec: {{hostnames: [wiki.example.org], {PARENT}}}}}]"),
        "ingress: {hosts: [wiki.example.org], annotations: {towonel.io/tunnel: 'true', towonel.io/gateway-service: 'net/door:443'}}".to_owned(),
    ] {
        let report = with_gateway(&release("wiki", &values));
        assert_eq!((report.codes(), report.routes()), (vec![], vec!["https wiki.example.org door.net.svc:443".to_owned()]), "{values}");
        let route = &report.0["routes"][0];
        assert_eq!([&route["sources"], &route["inferred"]], [&json!(["HelmRelease/web/wiki"]), &json!(true)]);
    }
}

#[test]
fn a_route_that_is_off_private_or_of_another_kind_is_not_public() {
    let route = format!("hostnames: [wiki.example.org], {PARENT}");
    for values in [
        format!("route: {{main: {{enabled: false, {route}}}}}"),
        format!("dashboard: {{enabled: '${{SHOWN:=false}}', route: {{{route}}}}}"),
        format!("route: {{main: {{annotations: {{towonel.io/tunnel: 'false'}}, {route}}}}}"),
        format!("route: {{main: {{kind: TCPRoute, {route}}}}}"),
        format!("grpcRoute: {{{route}}}"),
    ] {
        let report = check("--var SHOWN=", &[&release("wiki", &values), TUNNEL, &gateway(&AUTO_ROUTES)]);
        assert_eq!((report.codes(), report.routes()), (vec![], vec![]), "{values}");
    }
}

#[test]
fn another_operators_route_is_listed_and_unchecked() {
    let template = format!("spec: {{httpRoute: {{spec: {{hostnames: [graphs.example.org], {PARENT}}}}}}}");
    let documents = [&*resource("example.org/v1", "Dashboard", &template), TUNNEL, &gateway(&AUTO_ROUTES)];
    let row = "https  graphs.example.org  net/edge  door.net.svc:443  v2  Dashboard/web/app (inferred)";
    assert_mentions(&pipe("plan -", &documents).stdout, &[row, "only inferred: Dashboard/web/app"]);
}

#[test]
fn services_get_the_names_and_ports_that_their_values_give() {
    let keys =
        "annotations: {towonel.io/tunnel: 'true', towonel.io/play.udp: 'true', towonel.io/play.public-port: '7000'}";
    let play = format!("{keys}, ports: {{play: {{port: 7777, protocol: UDP}}, web: {{port: 80, protocol: HTTP}}}}");
    for (values, origin) in [
        (format!("service: {{main: {{{play}}}, old: {{enabled: false}}}}"), "game.web.svc:7777"),
        (format!("service: {{udp: {{{play}}}, admin: {{}}}}"), "game-udp.web.svc:7777"),
        (format!("fullnameOverride: arena\nservice: {{main: {{suffix: lan, {play}}}}}"), "arena-lan.web.svc:7777"),
        (format!("service: {{{keys}, port: 7001}}"), "game.web.svc:7001"),
        (format!("services: {{play: {{{keys}}}}}"), "game.web.svc:{{ port }}"),
        (keys.replace("annotations", "serviceAnnotations"), "game.web.svc:{{ port }}"),
    ] {
        let report = check("", &[TUNNEL, &release("game", &values)]);
        assert_eq!((report.codes(), report.routes()), (vec![], vec![format!("udp 7000 {origin}")]), "{values}");
    }
    let wrong = format!("service: {{main: {{{}}}}}", play.replace("{play:", "{paly:"));
    assert_eq!(check("", &[TUNNEL, &release("game", &wrong)]).codes(), ["error unknown-port"; 2]);
}

#[test]
fn inferred_objects_meet_every_rule() {
    let wiki = release("wiki", &format!("route: {{main: {{hostnames: [wiki.example.org], {PARENT}}}}}"));
    let door = gateway(&AUTO_ROUTES);
    let strict = object("TowonelTunnel/net/edge", &[], "policy: [{namespaces: [shop]}]");
    assert_eq!(check("", &[&wiki, &strict, &door]).places(), ["policy-denied <stdin> 8"]);
    assert_eq!(
        check("", &[&wiki, TUNNEL, &door, &site("a", "wiki.example.org")]).places(),
        ["hostname-conflict <stdin> 8"]
    );

    let wildcard = agent("services: [{hostname: '*.example.org', origin: 'door:443'}]");
    let covers = json!([{"hostname": "wiki.example.org", "source": "HelmRelease/web/wiki", "inferred": true}]);
    assert_eq!(check("", &[&wiki, TUNNEL, &gateway(&[]), &wildcard]).0["routes"][0]["covers"], covers);
}

#[test]
fn a_guessed_name_hides_no_real_object() {
    let wiki = release("wiki", &format!("route: {{main: {{hostnames: [a.example.org], {PARENT}}}}}"));
    assert_eq!(with_gateway(&(wiki + &route("wiki", &[], "b.example.org"))).routes().len(), 2);
}

#[test]
fn a_template_is_unknown_and_differs_between_releases() {
    let values = "service: {annotations: {towonel.io/tunnel: 'true', towonel.io/hostname: '{{ include \"host\" . }}'}, port: 443}";
    let report = check("--rendered", &[TUNNEL, &release("a", values), &release("b", values)]);
    assert_eq!((report.codes(), report.routes().len()), (vec![], 2));
}

#[test]
fn no_neighbour_of_a_key_in_values_is_quoted() {
    let values = "password: &p hunter2\nservice: {token: hunter2, annotations: {towonel.io/x: a, secret: *p}}";
    let stdout = pipe("lint -", &[&release("app", values)]).stdout;
    assert!(stdout.contains("<stdin>:9:") && !stdout.contains("hunter2"), "{stdout}");
}

#[test]
fn an_unquoted_value_is_an_error_only_where_no_chart_will_quote_it() {
    let release =
        release("git", "service: {port: 22, annotations: {towonel.io/tunnel: true, towonel.io/protocol: tcp}}");
    assert_eq!(check("", &[TUNNEL, &release]).codes(), ["warning annotation-not-a-string"]);
    let strict = release.replace("chart: app,", "chart: app-template,");
    assert_eq!(check("", &[TUNNEL, &strict]).codes(), ["error annotation-not-a-string"]);
}

#[test]
fn values_for_two_stages_do_not_conflict() {
    let values =
        "service: {annotations: {towonel.io/tunnel: 'true', towonel.io/protocol: tcp, towonel.io/public-port: '2222'}}";
    let repository = Repository::with(&[("trial.yaml", values), ("prod.yaml", values), ("tunnel.yaml", TUNNEL)]);
    assert_eq!(repository.check(".").codes(), NONE);
}

#[test]
fn a_helmfile_is_unchecked() {
    let report = check("", &[TUNNEL, "---\nreleases: [{name: shop, chart: ./shop}]"]);
    assert_eq!(report.unchecked(), ["unrendered-chart <stdin>"]);
}
