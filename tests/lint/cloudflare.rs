//! `lint` and `plan` for Cloudflare.

use crate::support::*;

const ON: [&str; 2] = ["tunnel: 'true'", "tunnel-kind: cloudflare"];

fn tunnel(routes: &str) -> String {
    let account = "accountId: 0123456789abcdef0123456789abcdef, apiTokenSecretRef: {name: cloudflare}";
    object("CloudflareTunnel/net/edge", &[], &format!("{account}, routes: [{routes}]"))
}

fn plain_service(more: &[&str]) -> String {
    object("Service/web/shop", &[&ON, more].concat(), "selector: {a: b}, ports: [{port: 80}]")
}

#[test]
fn plan_tells_guards_schemes_and_the_fallback_and_calls_none_of_it_private() {
    let routes = "{hostname: a.example.com, path: /admin, access: 'staff, guests', origin: 'a:443'},
        {hostname: git.example.com, access: staff, origin: 'git:22'}, {hostname: '*', origin: 'sorry:80'}";
    assert_mentions(
        &pipe("plan -", &[&tunnel(routes)]).stdout,
        &[
            "http  *  cloudflare:net/edge  sorry.net.svc:80",
            "http  a.example.com/admin behind staff,guests  cloudflare:net/edge  https://a.net.svc:443",
            "http  git.example.com behind staff  cloudflare:net/edge  ssh://git.net.svc:22",
        ],
    );
    let route = pipe("plan - --format json", &[&tunnel(routes)]).report().0["routes"][1].take();
    let told = ["tunnelKind", "reach", "access", "originScheme"].map(|field| route[field].clone());
    assert_eq!(json!(told), json!(["cloudflare", "public", ["staff", "guests"], "https"]));
}

#[test]
fn a_guard_that_goes_or_changes_is_newly_public_and_one_that_comes_is_not() {
    let [open, staff, more] = ["", ", access: staff", ", access: 'staff,guests'"]
        .map(|guard| tunnel(&format!("{{hostname: a.example.com, origin: 'a:80'{guard}}}")));
    for (before, after, code, shown) in [
        (&staff, &open, 1, "a.example.com behind staff => a.example.com  "),
        (&staff, &more, 1, "a.example.com behind staff => a.example.com behind staff,guests"),
        (&open, &staff, 0, "a.example.com => a.example.com behind staff"),
    ] {
        let run = compare(before, after);
        assert_mentions(&run.stdout, &[shown]);
        assert_eq!(run.code, Some(code), "{shown}");
    }
}

#[test]
fn a_wildcard_lists_all_that_it_opens_at_any_depth_and_takes_over_from_a_guard_that_goes() {
    let cluster = |keys: &[&str]| {
        let gateway = gateway(&["tunnel-kind: cloudflare", "gateway-service: door:443"]);
        let wildcard = tunnel("{hostname: '*.example.com', origin: 'door.net.svc:443'}");
        [wildcard, gateway, route("deep", &[], "a.b.c.example.com"), route("admin", keys, "admin.example.com")].concat()
    };
    let guarded = cluster(&["tunnel: 'true'", "access: staff"]);
    let listed = pipe("plan -", &[&guarded]).stdout;
    assert_mentions(
        &listed,
        &["a.b.c.example.com  cloudflare:net/edge  (through *.example.com)", "admin.example.com behind staff"],
    );
    assert_eq!(listed.matches("admin.example.com").count(), 1, "{listed}");

    let run = compare(&guarded, &cluster(&[]));
    assert_mentions(&run.stdout, &["added  http  admin.example.com  cloudflare:net/edge  (through *.example.com)"]);
    assert_eq!(run.code, Some(1));
}

#[test]
fn a_source_is_checked_when_its_tunnel_is_in_other_files() {
    let report = check("", &[&plain_service(&["hostname: a.example.com", "access: staff"])]);
    assert_eq!(report.codes(), NONE);
    let report = check("", &[&plain_service(&["hostname: a.b.example.com"])]);
    assert_eq!(report.codes(), ["warning deep-hostname"]);
}

#[test]
fn an_empty_variable_takes_no_guard_or_path_away() {
    for field in ["access", "path"] {
        let document = tunnel(&format!("{{hostname: a.example.com, origin: 'a:80', {field}: , dnsRecord: }}"));
        let report = check("", &[&document]);
        assert_eq!(report.codes(), ["error invalid-value"]);
        assert_mentions(&report.advice(), &["its substitution was empty"]);
        assert_mentions(&pipe("plan -", &[&document]).stdout, &["Nothing is public"]);
    }
}

#[test]
fn variables_with_no_value_draw_no_finding_and_the_routes_are_listed() {
    let spec = "accountId: '${ACCOUNT}', tunnelId: '${TUNNEL}', apiTokenSecretRef: {name: cloudflare}, routes: [
        {hostname: '*.${DOMAIN}', origin: 'door.net.svc:443', originServerName: 'external.${DOMAIN}'}]";
    let documents = [
        object("CloudflareTunnel/net/edge", &[], spec),
        plain_service(&["hostname: shop.${DOMAIN}", "access: ${POLICY}"]),
    ];
    let documents = [&*documents[0], &documents[1]];
    assert_eq!(check("", &documents).codes(), NONE);
    assert_mentions(&pipe("plan -", &documents).stdout, &["*.${DOMAIN}", "shop.${DOMAIN} behind ${POLICY}"]);
}

#[test]
fn a_guarded_route_that_leaves_its_origin_to_an_open_one_is_newly_public() {
    let guarded = |place: &str| format!("{{{place}, access: staff, origin: 'a:80'}}");
    for (gone, stays, opened) in [
        (
            "hostname: a.example.com",
            "{hostname: '*.example.com', origin: 'a.net.svc.cluster.local:443'}",
            Some("a.example.com"),
        ),
        (
            "hostname: a.example.com, path: /x/y",
            "{hostname: a.example.com, path: /x, origin: 'a:80'}",
            Some("a.example.com/x/y"),
        ),
        (
            "hostname: a.example.com",
            "{hostname: '*.example.com', access: guests, origin: 'a:80'}",
            Some("a.example.com behind guests"),
        ),
        ("hostname: a.example.com, path: /xy", "{hostname: a.example.com, path: /x, origin: 'a:80'}", None),
        ("hostname: a.example.com", "{hostname: '*.example.com', access: staff, origin: 'a:80'}", None),
        (
            "hostname: a.example.com",
            "{hostname: '*.example.com', origin: 'b:80'}, {hostname: '*', origin: 'a:80'}",
            None,
        ),
    ] {
        let run = compare(&tunnel(&format!("{}, {stays}", guarded(gone))), &tunnel(stays));
        assert_eq!(run.code, Some(opened.is_some().into()), "{stays}");
        opened.inspect(|name| {
            assert_mentions(&run.stdout, &[&format!("added  http  {name}  cloudflare:net/edge  (through")])
        });
    }
}

#[test]
fn a_guarded_route_whose_gateway_is_in_other_files_is_not_taken_for_another_kinds() {
    let report = check("", &[&route("admin", &["tunnel: 'true'", "access: staff"], "admin.example.com")]);
    assert_eq!(report.codes(), NONE);
}
