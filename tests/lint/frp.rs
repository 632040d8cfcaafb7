//! `plan` and `import` for frp.

use crate::support::*;

const THEIRS: &str = include_str!("../import/frp-operator.yaml");

fn tunnel(routes: &str) -> String {
    let server = "{name: main, host: frps.example.net, tokenSecretRef: {name: frps}, tls: {systemCA: true}}";
    object("FrpTunnel/net/edge", &[], &format!("servers: [{server}], routes: [{routes}]"))
}

#[test]
fn plan_tells_paths_servers_and_private_routes() {
    let routes = "{hostname: a.example.com, path: /api, originScheme: http, origin: 'a:80'},
        {protocol: tcp, name: db, visitorSecret: key, origin: 'db:5432'}";
    let run = pipe("plan -", &[&tunnel(routes)]);
    assert_mentions(
        &run.stdout,
        &["http  a.example.com/api  frp:net/edge@main", "tcp  private (db)  frp:net/edge@main"],
    );
    assert!(!run.stderr.contains("port 80"), "{}", run.stderr);
    let routes = pipe("plan - --format json", &[&tunnel(routes)]).report().0["routes"].take();
    let told = |route: &Value| {
        json!([route["tunnelKind"], route["reach"], route["hostname"], route["path"], route["servers"]])
    };
    assert_eq!(told(&routes[0]), json!(["frp", "public", "a.example.com", "/api", ["main"]]));
    assert_eq!(told(&routes[1]), json!(["frp", "private", null, null, ["main"]]));
}

#[test]
fn a_private_route_that_becomes_public_is_newly_public_and_the_reverse_is_not() {
    let [private, public] = [", visitorSecret: key", ", port: 1"]
        .map(|key| tunnel(&format!("{{protocol: tcp, name: db, origin: 'db:1'{key}}}")));
    for (before, after, code) in [(&private, &public, 1), (&public, &private, 0), (&tunnel(""), &private, 0)] {
        let run = compare(before, after);
        assert_eq!(run.code, Some(code), "{}{}", run.stdout, run.stderr);
        assert_mentions(&run.stdout, &["private (db)"]);
    }
}

#[test]
fn another_machine_host_header_or_circle_of_visitors_is_a_change() {
    let before = tunnel(
        "{hostname: a.example.com, originScheme: http, hostHeader: shop.lan, origin: 'a:80'},
        {protocol: tcp, name: db, visitorSecret: key, origin: 'db:1'}",
    );
    for (old, new, code, shown) in [
        (
            "frps.example.net",
            "other.example.net",
            1,
            "at frps.example.net:7000 => frp:net/edge@main at other.example.net",
        ),
        ("shop.lan", "admin.lan", 1, "a.net.svc:80 as shop.lan => a.net.svc:80 as admin.lan"),
        ("name: db,", "name: db, visitorUsers: ['*'],", 0, "private (db) => private (db) for *"),
    ] {
        let run = compare(&before, &before.replace(old, new));
        assert_mentions(&run.stdout, &[shown]);
        assert_eq!(run.code, Some(code), "{new}");
    }
}

#[test]
fn sources_are_listed_when_their_tunnel_or_its_server_is_in_other_files() {
    let keys = ["tunnel: 'true'", "tunnel-kind: frp", "protocol: tcp", "server: main", "visitor-secret: key"];
    let run = compare(&service("db", &keys), &service("db", &keys[..4]));
    assert_mentions(&run.stdout, &["added  tcp  auto (db)", "withdrawn  tcp  private (web.db)"]);
    assert_eq!(run.code, Some(1));

    let pinned = |name| service(name, &[&keys[..4], &["public-port: '22'"]].concat());
    let lone = object("FrpTunnel/net/edge", &[], "servers: [{name: main, serverRef: {name: public}}]");
    for documents in [[pinned("a"), pinned("b")], [pinned("a"), lone]] {
        let run = pipe("plan -", &[&documents.concat()]);
        assert_mentions(&run.stdout, &["tcp  22 (a)", "Could not be checked"]);
        assert_eq!(run.code, Some(0), "{}", run.stderr);
    }
}

#[test]
fn a_forgotten_kind_is_a_warning_that_names_the_key() {
    for reference in [&[][..], &["tunnel-ref: net/edge"]] {
        let git = service("git", &[&["tunnel: 'true'", "protocol: tcp"], reference].concat());
        let run = pipe("lint -", &[&tunnel(""), &git]);
        assert_mentions(&run.stdout, &["warning[tunnel-not-found]", "set towonel.io/tunnel-kind: frp"]);
        assert_eq!(run.code, Some(0));
    }
}

#[test]
fn a_visitor_secret_that_comes_out_empty_publishes_nothing() {
    for value in ["''", "null"] {
        let run =
            pipe("plan -", &[&tunnel(&format!("{{protocol: tcp, name: db, origin: 'db:1', visitorSecret: {value}}}"))]);
        assert_mentions(&run.stderr, &["the route has neither a port nor a visitorSecret"]);
        assert!(run.code == Some(1) && !run.stdout.contains("(db)"), "{}", run.stdout);
    }
}

#[test]
fn a_server_lists_the_ports_that_it_opens_for_itself() {
    let plan = |spec| pipe("plan -", &[&object("FrpServer/net/public", &[], spec)]).stdout;
    let rows = ["tcp  7000 (logins)  FrpServer/net/public  frps-public.net.svc:7000", "tcp  7500 (dashboard)"];
    assert_mentions(&plan("dashboard: {type: NodePort}"), &rows);
    assert_eq!(plan("dashboard: {}, service: {type: ClusterIP}"), "Nothing is public.\n");
}

#[test]
fn a_variable_in_a_server_or_route_is_no_fault() {
    let server = "name: '${NAME}', host: '${VPS}', port: '${PORT}', publicAddress: '${IP}', httpPort: '${HTTP}',
        subdomainHost: '${ZONE}', stunServer: '${STUN}', allowedPorts: ['${RANGE}'], proxy: {url: 'http://${H}:${P}'},
        oidc: {tokenUrl: '${URL}', clientIdSecretRef: {name: '${S}'}, clientSecretRef: {name: a}}, tls: {systemCA: true}";
    let routes = "{hostname: 'a.${ZONE}', origin: '${NAS}:443', server: main},
        {protocol: udp, port: 3000, portEnd: 3005, origin: '${NAS}'}, {protocol: '${PROTOCOL}', port: 1, origin: 'a:1'}";
    let tunnel = object("FrpTunnel/net/edge", &[], &format!("servers: [{{{server}}}], routes: [{routes}]"));
    let keys = ["tunnel: 'true'", "tunnel-kind: frp", "protocol: tcp", "public-port: '2222'"];
    let private = service("db", &["tunnel: 'true'", "tunnel-kind: '${KIND}'", "protocol: tcp", "visitor-secret: key"]);
    let run = pipe("lint -", &[&tunnel, &service("git", &keys), &private]);
    assert_eq!(run.code, Some(0), "{}{}", run.stdout, run.stderr);
}

#[test]
fn an_empty_path_does_not_open_the_whole_host() {
    let route = "{hostname: a.example.com, originScheme: http, origin: 'a:80', path: ''}";
    let run = pipe("lint -", &[&tunnel(route)]);
    let output = format!("{}{}", run.stdout, run.stderr);
    assert_eq!(run.code, Some(1), "{output}");
    assert!(output.contains("error[invalid-value]: \"\" is not allowed here"), "{output}");
}

#[test]
fn a_forbidden_port_is_told_beside_a_variable_but_not_of_one() {
    let limited = tunnel("").replace("frps.example.net", "'${FRPS}', allowedPorts: [443]");
    for (key, code) in [("public-port: '2222'", 1), ("public-port: 'x${PORT}'", 0), ("server: '${SERVER}'", 0)] {
        let git = service("git", &["tunnel: 'true'", "tunnel-kind: frp", "protocol: tcp", key]);
        let run = pipe("lint -", &[&limited, &git]);
        assert_eq!(run.code, Some(code), "{key}: {}{}", run.stdout, run.stderr);
        assert_eq!(format!("{}{}", run.stdout, run.stderr).contains("does not allow tcp port 2222"), code == 1);
    }
}

#[test]
fn import_keeps_ports_names_and_servers_and_opens_nothing_more() {
    let run = pipe("import -", &[THEIRS]);
    assert_eq!(run.code, Some(1));
    assert!(!format!("{}{}", run.stdout, run.stderr).contains("never-printed"));
    let errors: Vec<_> = run.stderr.lines().filter_map(|line| line.strip_prefix("error: ")).collect();
    let expected = [
        "Upstream/apps/has-a-password is not converted: spec.http.httpUser has no counterpart",
        "Upstream/apps/has-a-plugin is not converted: plugins are not offered",
        "Upstream/apps/shares-a-port is not converted: another Upstream has its port",
        "Upstream/elsewhere/has-no-client is not converted: its Client home is not in the input",
        "Visitor/apps/listens-in-its-pod is not converted: it listens only inside its pod",
    ];
    assert_eq!(errors.len(), expected.len(), "{errors:#?}");
    errors.iter().zip(expected).for_each(|(error, start)| assert!(error.starts_with(start), "{error}"));
    let notes = [
        "spec.server.adminServer is not carried over",
        "/docs now opens only what is under /docs/",
        "switched-off: it is not enabled",
    ];
    assert_mentions(&run.stderr, &notes);

    let plan = pipe("plan -", &[&run.stdout]);
    assert_eq!(plan.code, Some(0), "{}", plan.stderr);
    let rows: Vec<_> =
        plan.stdout.lines().skip(1).map(|row| Vec::from_iter(row.split("  ").take(4)).join(" ")).collect();
    let expected = [
        "tcp 7001 (logins) FrpServer/edge/relay frps-relay.edge.svc:7001",
        "https *.shop.example.com frp:apps/home@main shop.apps.svc:443",
        "https shop.example.com frp:apps/home@main shop.apps.svc:443",
        "http wiki.lab.example.net/docs frp:apps/home@main wiki.apps.svc:80 as wiki.internal",
        "tcp 2222 (git) frp:apps/home@main git.apps.svc:22",
        "udp 64738 (voice) frp:apps/home@main voice.apps.svc:64738",
        "tcp 8001 (game) frp:edge/rented@north game.apps.svc:8001",
        "",
        "Private routes:",
        "PROTOCOL PRIVATE TUNNEL ORIGIN",
        "tcp private (ledger-db) for office frp:apps/home@main db.apps.svc:5432",
    ];
    assert_eq!(rows, expected);
    let objects = towonel_sandbox::documents(&run.stdout).unwrap();
    let home = &objects[0]["spec"];
    assert_eq!(
        (&home["policy"], &home["servers"][0]["user"], &home["routes"][0]["bandwidthLimit"]),
        (&json!([]), &json!("lab"), &json!("2MB"))
    );
}

#[test]
fn import_says_what_it_cannot_read() {
    let upstream = "---\napiVersion: frp.zufardhiyaulhaq.com/v1alpha1\nkind: Upstream\nmetadata: {name: a}\n";
    for (input, error) in [
        (TUNNEL.to_owned(), "error: the input has no resource of an operator that can be imported"),
        ("password: [hunter2".into(), "error: <stdin>:1: the document is not valid YAML or JSON"),
        (upstream.into(), "error: Upstream/a is not converted: it has no spec"),
        (
            format!("{upstream}spec: {{tcp: {{port: 70000}}}}"),
            "error: Upstream/a is not converted: spec.tcp.port: invalid value",
        ),
    ] {
        let run = pipe("import -", &[&input]);
        assert_eq!((run.code, run.stdout.as_str()), (Some(1), ""));
        assert!(run.stderr.starts_with(error) && !run.stderr.contains("hunter2"), "{}", run.stderr);
    }
}

fn theirs(kind: &str, name: &str, spec: &str) -> String {
    let metadata = format!("metadata: {{name: {name}, namespace: apps}}");
    format!("---\napiVersion: frp.zufardhiyaulhaq.com/v1alpha1\nkind: {kind}\n{metadata}\nspec: {{{spec}}}\n")
}

const LOGIN: &str = "host: frps.example.net, authentication: {token: {secret: {name: frps, key: token}}}";

#[test]
fn import_leaves_out_a_route_that_would_get_the_requests_of_one_with_a_password() {
    let http =
        |name, more: &str| theirs("Upstream", name, &format!("client: home, http: {{host: a, port: 80, {more}}}"));
    let admin = http("admin", "customDomains: [a.example.com], locations: [/admin], httpUser: {}");
    for (site, is_refused) in [
        ("customDomains: [A.example.com]", true),
        ("customDomains: ['*.example.com']", true),
        ("customDomains: [a.example.com], locations: [/docs/]", false),
        ("customDomains: [b.example.com]", false),
    ] {
        let run = pipe(
            "import -",
            &[&theirs("Client", "home", &format!("server: {{{LOGIN}}}")), &http("site", site), &admin],
        );
        let refusal = "Upstream/apps/site is not converted: it would get the requests of Upstream/apps/admin";
        assert_eq!((run.stderr.contains(refusal), run.stdout.contains("routes:")), (is_refused, !is_refused), "{site}");
    }
}

#[test]
fn import_fails_whenever_lint_would_refuse_what_it_prints() {
    let pool = |name, policy| {
        theirs("ServerPool", name, &format!("allocationPolicy: {policy}, servers: [{{name: a, {LOGIN}}}]"))
    };
    let balancer = |name: &str, annotations: &str| {
        let spec =
            "type: LoadBalancer, loadBalancerClass: frp.zufardhiyaulhaq.com/frp, selector: {a: b}, ports: [{port: 80}]";
        format!(
            "---\napiVersion: v1\nkind: Service\nmetadata: {{name: {name}, namespace: web, annotations: {{{annotations}}}}}\nspec: {{{spec}}}\n"
        )
    };
    for (documents, error) in [
        ([pool("one", "Auto"), pool("two", "Auto"), balancer("a", "")].concat(), ""),
        ([pool("one", "Explicit"), balancer("a", "frp.zufardhiyaulhaq.com/server-pool: one")].concat(), ""),
        (
            [pool("one", "Auto"), balancer("a", ""), balancer("b", "")].concat(),
            "Service/web/b is printed, but needs a change",
        ),
    ] {
        let run = pipe("import -", &[&documents]);
        assert_mentions(&run.stderr, &[error]);
        let code = Some((!error.is_empty()).into());
        assert_eq!((run.code, pipe("lint -", &[&run.stdout]).code), (code, code), "{}", run.stderr);
    }
}
