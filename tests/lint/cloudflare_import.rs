//! `import` for cloudflared's configuration, and for the operators that write it.

use crate::support::*;

const IMPORT: &str = "import - --account-id 0123456789abcdef0123456789abcdef --api-token-secret cloudflare:api";
const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/import");
const CONFIG: &str = include_str!("../import/cloudflared.yaml");
const OPERATOR: &str = include_str!("../import/cloudflare-operator.yaml");
const INGRESSES: &str = include_str!("../import/cloudflare-ingress.yaml");

/// Each route's hostname and path.
fn places(run: &Run) -> Vec<String> {
    let tunnels = towonel_sandbox::documents(&run.stdout).unwrap();
    let routes = tunnels.iter().flat_map(|tunnel| tunnel["spec"]["routes"].as_array()).flatten();
    routes.map(|route| ["hostname", "path"].map(|field| route[field].as_str().unwrap_or_default()).concat()).collect()
}

/// Imports these rules of a configuration, each the inside of a flow mapping.
fn rules(rules: &[&str]) -> Run {
    let rules: String = rules.iter().map(|rule| format!("- {{{rule}}}\n")).collect();
    pipe(IMPORT, &["tunnel: home\ningress:\n", &rules])
}

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("      {line}\n")).collect()
}

#[track_caller]
fn assert_refused(run: &Run, reason: &str) {
    assert!(run.stderr.lines().any(|line| line.starts_with("error: ") && line.contains(reason)), "{}", run.stderr);
    assert_eq!(run.code, Some(1));
}

#[test]
fn each_source_gives_this_output_and_lint_takes_it() {
    for (name, input, code) in
        [("cloudflared", CONFIG, 0), ("cloudflare-operator", OPERATOR, 1), ("cloudflare-ingress", INGRESSES, 1)]
    {
        let run = pipe(IMPORT, &[input]);
        let all = format!("{}\n{}", run.stderr, run.stdout);
        assert!(!all.contains("never-printed"), "{all}");
        assert_eq!(run.code, Some(code), "{all}");
        insta::with_settings!({snapshot_path => FOLDER, prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(name, all);
        });
        assert_eq!(pipe("lint --partial -", &[&run.stdout]).code, Some(0), "{name}");
    }
}

#[test]
fn a_configuration_is_found_in_a_config_map_and_in_values() {
    let expected = pipe(&format!("{IMPORT} --namespace net"), &[CONFIG]).stdout;
    assert_mentions(&expected, &["namespace: net", "origin: wiki.net.svc:80"]);
    let (config, values) = (indented(CONFIG), indented(&format!("files:\n  config.yaml: |\n{}", indented(CONFIG))));
    let map = "kind: ConfigMap\nmetadata: {name: home, namespace: net}\ndata:\n  any.yml: |\n";
    let release =
        "kind: HelmRelease\nmetadata: {name: home, namespace: flux}\nspec:\n  targetNamespace: net\n  values:\n";
    for input in [[map, &config], [map, &values], [release, &config], [release, &values]] {
        assert_eq!(pipe(IMPORT, &input).stdout, expected, "{input:?}");
    }
    let secret = pipe(IMPORT, &["kind: Secret\nmetadata: {name: home}\nstringData:\n  config.yaml: |\n", &config]);
    assert_refused(&secret, "Secret/home is not converted: nothing of a Secret is printed");
    assert_eq!(secret.stdout, "");
    assert_refused(&pipe(IMPORT, &[map, &config, "      - [\n"]), "ConfigMap/net/home is not converted: line ");
    assert_refused(&pipe(IMPORT, &[release, "    ingress: [{service: web}]"]), "the input has no resource");
    assert_refused(&pipe(IMPORT, &[CONFIG, "---\n", CONFIG]), "another tunnel of the input is named home too");
}

#[test]
fn what_the_input_lacks_is_left_empty_and_named() {
    let run = pipe("import - --account-id never-printed", &[CONFIG]);
    assert_mentions(&run.stdout, &["accountId: \"\"", "name: \"\"", "hostname: ${ZONE}"]);
    assert_mentions(&run.stderr, &["--account-id", "--api-token-secret"]);
    assert_refused(&run, "needs a change: spec.accountId");
    assert_refused(&run, "needs a change: spec.apiTokenSecretRef.name");
    assert!(!run.stderr.contains("never-printed"));

    let run = rules(&["hostname: a.example.com, service: 'https://a', originRequest: {caPool: /ca.pem}"]);
    assert_refused(&run, "needs a change: caPool is a file in the old pod");
    let run = pipe("import -", &[&OPERATOR.replace("{api-token: never", "{CLOUDFLARE_API_KEY: never")]);
    assert_refused(&run, "spec.apiTokenSecretRef: the Secret cloudflare must hold an API token as api-token");
    let run = pipe(IMPORT, &[&OPERATOR.replace("noTlsVerify: true, http2", "caPool: other.crt, http2")]);
    assert_refused(&run, "spec.originCaSecretRef: name one key of a Secret that holds other.crt and tls.crt");
}

#[test]
fn no_wider_route_gets_what_was_blocked_guarded_or_refused() {
    let later = [
        "hostname: a.example.com, path: /docs, service: 'http://a'",
        "hostname: a.example.com, service: 'http://a'",
        "hostname: b.example.com, service: 'http://b'",
        "hostname: '*.example.com', service: 'http://all'",
        "service: 'http://rest'",
    ];
    let (others, with_docs) = (&["b.example.com"][..], &["a.example.com/docs", "b.example.com"][..]);
    for (first, left, reason) in [
        ("path: ^/admin, service: 'http_status:403'", with_docs, "answers with 403; guard those"),
        ("path: /admin, service: 'http_status:403'", others, "answers with 403; guard those"),
        ("service: 'http_status:404'", others, "answers with 404; guard those"),
        (r"path: '\.php$', service: 'http://php'", others, "its path is no plain prefix"),
        ("path: ^/admin/, service: 'http://login'", with_docs, "our prefix would open /admin itself too"),
        ("path: ^/admin, service: 'http://a', originRequest: {access: {required: true}}", with_docs, "Access policies"),
        ("Path: ^/admin, service: 'http://a'", others, "a rule has no field Path"),
        ("path: [/admin], service: 'http://a'", others, "path: invalid type"),
    ] {
        let run = rules(&[&[&*format!("hostname: a.example.com, {first}")], &later[..]].concat());
        assert_eq!(places(&run), left, "{first}");
        assert_refused(&run, reason);
        assert_refused(&run, "ingress[5] (*) is not converted: it would get the requests");
    }
    let run =
        rules(&["hostname: a.example.com, service: 'http_status:403'", "hostname: '*.${ZONE}', service: 'http://b'"]);
    assert_refused(&run, "it might get the requests that");
    let run = pipe(IMPORT, &["originRequest: {access: {required: true}}\ningress: [{service: 'http://a'}]"]);
    assert_refused(&run, "its Access policies are not in the input");
}

#[test]
fn a_rule_does_not_overtake_an_earlier_one() {
    let wildcard = "hostname: '*.example.com', path: ^/admin, service: 'http://login'";
    let run = rules(&[wildcard, "hostname: a.example.com, service: 'http://a'"]);
    assert_eq!(places(&run), ["*.example.com/admin"]);
    assert_refused(&run, "since the closer hostname now wins");

    let run = rules(&[wildcard, "hostname: a.example.com, path: ^/administer, service: 'http://a'"]);
    assert_eq!((places(&run), run.code), (vec!["*.example.com/admin".into()], Some(0)));
    assert_mentions(&run.stderr, &["comes first and takes its requests", "such as /adminx are no longer served"]);

    let run = rules(&["hostname: '*.${ONE}', service: 'http://one'", "hostname: 'a.${TWO}', service: 'http://two'"]);
    assert_mentions(&run.stderr, &["(a.${TWO}): remove it if its name lies under"]);
}

#[test]
fn a_rule_that_cannot_be_a_route_is_refused_with_the_reason() {
    for (rule, reason) in [
        ("service: 'http://localhost:8080'", "\"localhost:8080\" is a loopback or link-local address"),
        ("service: 'http://[::1]'", "is a loopback or link-local address"),
        ("service: 'unix:/run/a.sock'", "sockets, bastion, socks-proxy and hello_world are not offered"),
        ("service: hello_world", "sockets, bastion, socks-proxy and hello_world are not offered"),
        ("service: 'tcp://a:22', originRequest: {bastionMode: true}", "a bastion or a SOCKS proxy is not offered"),
        ("service: 'udp://a:53'", "its scheme is none of"),
        ("service: 'tcp://a'", "its service has no port"),
        ("service: 'http://me:never-printed@a'", "more than a scheme, a host and a port"),
        ("service: 'ssh://a', path: /a", "only an http or https origin has paths"),
        ("service: 'https://a', originRequest: {originServerName: '*.${ZONE}'}", "\"*.${ZONE}\" is not a server name"),
        ("service: 'http_status:99'", "its status is not 200 to 599"),
    ] {
        let run = rules(&[&format!("hostname: a.example.com, {rule}")]);
        assert_refused(&run, reason);
        assert!(run.stdout.is_empty() && !run.stderr.contains("never-printed"), "{rule}");
    }
    for (rule, reason) in [
        ("path: /a", "a route with a path needs a hostname"),
        ("hostname: '*.Example.com'", "cloudflared matches no request with this spelling"),
        ("hostname: 'a_b.${ZONE}'", "\"a_b.${ZONE}\" is not a hostname"),
        ("hostname: ''", "ingress[0] takes every request and is not the last"),
    ] {
        assert_refused(&rules(&[&format!("{rule}, service: 'http://a'"), "service: 'http_status:404'"]), reason);
    }
}

#[test]
fn yaml_that_programs_read_differently_is_not_guessed_at() {
    let first = "ingress:\n- &open {hostname: a.example.com, service: 'http://a'}\n- service: http_status:403\n";
    for (rest, reason) in
        [("  <<: *open", "<stdin>:4: programs differ"), ("  service: http://a", "<stdin>:4: a key is given twice")]
    {
        let run = pipe(IMPORT, &[first, rest]);
        assert_refused(&run, reason);
        assert_eq!(run.stdout, "");
    }
}

#[test]
fn an_ingress_that_its_controller_skips_stays_closed_and_keeps_wider_ones_closed() {
    let ingress = |name: &str, annotation: &str, class: &str, path: &str, port: &str| {
        let backend = format!("backend: {{service: {{name: {name}, port: {{{port}}}}}}}");
        let key = annotation.replace('@', "cloudflare-tunnel-ingress-controller.strrl.dev/");
        format!(
            "---\nkind: Ingress\nmetadata: {{name: {name}, namespace: apps, annotations: {{{key}}}}}\nspec: {{ingressClassName: {class}, \
             rules: [{{host: a.example.com, http: {{paths: [{{path: {path}, pathType: Prefix, {backend}}}]}}}}]}}\n"
        )
    };
    let site = ingress("site", "", "cloudflare-tunnel", "/", "number: 80");
    let headless = "---\nkind: Service\nmetadata: {name: headless, namespace: apps}\nspec: {clusterIP: None}\n";
    for (name, annotation, class, port, reason) in [
        ("a", "@access: staff", "cloudflare-tunnel", "number: 80", "its annotation access has no counterpart"),
        ("a", "@no-tls-verify: 'yes'", "cloudflare-tunnel", "number: 80", "no-tls-verify is neither true nor false"),
        ("a", "@tls-timeout: '10'", "cloudflare-tunnel", "number: 80", "tls-timeout is not a time such as 30s"),
        ("a", "@http2-origin: 'true'", "cloudflare-tunnel", "number: 80", "refuses http2-origin unless"),
        ("a", "@backend-protocol: http", "other", "number: 80", "its IngressClass other is not in the input"),
        ("a", "@backend-protocol: http", "null", "number: 80", "it names no class"),
        ("a", "", "cloudflare-tunnel", "name: web", "the input has no Service a with the port that it names"),
        ("headless", "", "cloudflare-tunnel", "number: 80", "refuses the headless Service"),
    ] {
        let run = pipe(IMPORT, &[&site, headless, &ingress(name, annotation, class, "/admin", port)]);
        assert_refused(&run, reason);
        assert_refused(&run, "Ingress/apps/site (a.example.com) is not converted: it would get the requests of");
        assert_eq!(run.stdout, "");
    }
}
