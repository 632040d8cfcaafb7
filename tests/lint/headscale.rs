//! `lint`, `plan` and `import` for Headscale.

use crate::support::*;

const APART: &str = "Private routes:";

fn tunnel(more: &str) -> String {
    let server = "url: 'https://hs.example.com', apiKeySecretRef: {name: headscale}, user: cluster";
    object("HeadscaleTunnel/net/vpn", &[], &format!("{server}, {more}"))
}

fn database(kind: &str) -> String {
    let keys = ["tunnel: 'true'", &format!("tunnel-kind: {kind}"), "protocol: tcp", "public-port: '5432'"];
    object("Service/web/db", &keys, "selector: {a: b}, ports: [{port: 5000}]")
}

fn user(spec: &str) -> String {
    object("HeadscaleUser/web/ci", &[], &format!("tunnelRef: {{name: vpn, namespace: net}}, {spec}"))
}

#[test]
fn plan_lists_private_routes_apart() {
    let (private, public) = (tunnel("") + &database("headscale"), site("shop", "shop.example.com"));
    let row = "tcp  5432 (db)  headscale:net/vpn  db.web.svc:5000";
    let alone = pipe("plan -", &[&private]).stdout;
    assert_mentions(&alone, &[&format!("Nothing is public.\n\n{APART}\nPROTOCOL  PRIVATE  TUNNEL"), row]);
    for format in ["", "--format markdown"] {
        let both =
            pipe(format!("plan - {format}").trim(), &[&private, &object("TowonelTunnel/net/edge", &[], ""), &public])
                .stdout;
        let (above, below) = both.split_once(APART).expect(&both);
        assert!(above.contains("shop.example.com") && !above.contains("5432"), "{both}");
        assert!(below.contains("5432 (db)") && !below.contains("shop.example.com"), "{both}");
    }
    let route = pipe("plan - --format json", &[&private]).report().0["routes"][0].take();
    assert_eq!(
        json!(["tunnelKind", "reach", "port"].map(|it| route[it].clone())),
        json!(["headscale", "private", 5432])
    );
}

#[test]
fn a_name_that_is_public_is_not_listed_as_private_too() {
    let keys = ["tunnel: 'true'", "tunnel-kind: headscale", "protocol: tcp"];
    let door = object("Service/net/door", &keys, "selector: {a: b}, ports: [{port: 443}]");
    let wildcard = object(
        "FrpTunnel/net/edge",
        &[],
        "servers: [{name: a, host: a.example.com, tokenSecretRef: {name: a}}], routes: [{hostname: '*.example.com', origin: 'door:443'}]",
    );
    let routes = route("admin", &[], "admin.example.com") + &route("wiki", &[], "wiki.example.org");
    let listed =
        pipe("plan -", &[&tunnel(""), &wildcard, &gateway(&["gateway-service: door:443"]), &door, &routes]).stdout;
    let (public, private) = listed.split_once(APART).expect(&listed);
    assert!(public.contains("admin.example.com") && !private.contains("admin.example.com"), "{listed}");
    assert!(private.contains("wiki.example.org") && !public.contains("wiki.example.org"), "{listed}");
}

#[test]
fn a_url_with_a_variable_is_warned_of_only_when_it_says_plain_http() {
    for (url, warnings) in
        [("https://hs.${DOMAIN}", 0), ("${URL}", 0), ("http://hs.${NS}.svc", 0), ("http://hs.${DOMAIN}", 1)]
    {
        let codes = check("", &[&tunnel("").replace("https://hs.example.com", url)]).codes();
        assert_eq!(codes, vec!["warning no-tls"; warnings], "{url}");
    }
}

#[test]
fn only_a_move_to_a_public_kind_is_newly_public() {
    let tunnels = tunnel("") + &object("TowonelTunnel/net/edge", &[], "");
    let [private, public] = ["headscale", "towonel"].map(|kind| tunnels.clone() + &database(kind));
    let forgotten = private.replace("towonel.io/tunnel-kind: headscale", "a: b");
    for (before, after, code, above, below) in [
        (&private, &public, 1, "added  tcp  5432 (db)  net/edge", "withdrawn  tcp  5432 (db)  headscale:net/vpn"),
        (&private, &forgotten, 1, "added  tcp  5432 (db)  net/edge", "withdrawn  tcp  5432 (db)  headscale:net/vpn"),
        (&public, &private, 0, "withdrawn  tcp  5432 (db)  net/edge", "added  tcp  5432 (db)  headscale:net/vpn"),
        (&tunnels, &private, 0, "What is public does not change.", "added  tcp  5432 (db)  headscale:net/vpn"),
    ] {
        let run = compare(before, after);
        let parts = run.stdout.split_once(APART).expect(&run.stdout);
        assert_mentions(parts.0, &[above]);
        assert_mentions(parts.1, &[below]);
        assert_eq!(run.code, Some(code), "{above}");
    }
}

#[test]
fn a_user_is_refused_only_by_a_policy_that_the_files_show() {
    let (key, none): (_, [&str; 0]) = (user("key: {tags: ['tag:ci']}"), []);
    assert_eq!(check("", &[&tunnel(""), &key]).codes(), ["error policy-denied"]);
    assert_eq!(check("", &[&key]).codes(), none);
    assert_eq!(
        check(
            "",
            &[
                &key,
                &database("headscale").replace("protocol: tcp", "protocol: tcp\n    towonel.io/tunnel-ref: net/vpn")
            ]
        )
        .codes(),
        none
    );
    let unknown = tunnel("policy: [{namespaces: [web], users: ['${USER}'], tags: ['tag:${TAG}']}]")
        .replace("https://hs.example.com", "${URL}");
    assert_eq!(check("", &[&unknown, &user("key: {tags: ['tag:ci'], lifetime: '${LIFE}'}")]).codes(), none);
    assert_eq!(check("", &[&unknown, &key]).codes(), none);
    assert_mentions(&check("", &[&user("key: {reuseable: true}")]).advice(), &["reusable"]);
}

#[test]
fn pclouds_users_are_imported_each_to_a_tunnel_for_its_server() {
    let theirs = |name: &str, spec: &str| {
        format!(
            "---\n{{apiVersion: headscale.dodo.cloud/v1, kind: HeadscaleUser, metadata: {{name: {name}, namespace: apps}}, spec: {spec}}}\n"
        )
    };
    let input = [
        theirs(
            "a",
            "{name: proxy, headscaleAddress: 'http://api.hs.svc.cluster.local', preAuthKey: {enabled: true, secretName: key}}",
        ),
        theirs(
            "b",
            "{name: bob, headscaleAddress: 'https://hs.example.com:8443', preAuthKey: {enabled: false}, colour: red}",
        ),
        theirs("c", "{name: carol, headscaleAddress: nowhere}"),
        theirs("e", "{name: eve, headscaleAddress: 'http://api.${NS}'}"),
        theirs("d", "{name: 4th, headscaleAddress: 'http://hs'}"),
    ];
    let run = pipe("import -", &[&input.concat()]);
    let specs: Vec<_> =
        towonel_sandbox::documents(&run.stdout).unwrap().into_iter().map(|mut it| it["spec"].take()).collect();
    assert_eq!(
        specs[..2],
        [
            json!({"tunnelRef": {"name": "api", "namespace": "hs"}, "name": "proxy", "key": {"secretName": "key", "reusable": true}}),
            json!({"tunnelRef": {"name": "hs.example.com-8443"}, "name": "bob"}),
        ]
    );
    assert_mentions(
        &run.stderr,
        &[
            "create the HeadscaleTunnel hs/api",
            "delete the Secret key",
            "error: HeadscaleUser/apps/e is not converted: spec.headscaleAddress holds a variable",
            "HeadscaleUser/apps/b: spec.colour is not carried over",
            "error: HeadscaleUser/apps/c is not converted: spec.headscaleAddress is not a URL",
            r#"error: HeadscaleUser/apps/d is printed, but needs a change: spec.name: "4th" cannot name a Headscale user"#,
        ],
    );
    assert_eq!(run.code, Some(1));
}
