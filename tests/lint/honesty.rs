//! What the files cannot settle is listed as unchecked, and is never taken for a fault or for a clean result.

use crate::support::*;

const BALANCER: &str = "loadBalancerClass: towonel.io/tunnel, ports: [{name: play, port: 7000}]";

#[test]
fn what_a_kustomization_takes_from_outside_the_input_is_unchecked() {
    let repository = Repository::with(&[
        ("base/all.yaml", &(site("shop", "shop.example.org") + TUNNEL)),
        ("base/kustomization.yaml", "resources: [all.yaml]"),
        ("prod/kustomization.yaml", "resources: [../base]"),
    ]);
    assert_eq!(repository.check("prod").unchecked(), ["not-in-input ../base of prod/kustomization.yaml"]);
    assert_eq!(repository.check(".").unchecked(), NONE);
    repository.write("prod/kustomization.yaml", "resources: ['https://token@example.org/base']");
    assert_eq!(repository.check(".").unchecked(), ["not-in-input a remote resource of prod/kustomization.yaml"]);
}

#[test]
fn a_patch_that_does_not_mention_us_may_still_publish() {
    let repository = Repository::with(&[
        ("all.yaml", &(object("Service/web/game", &[], BALANCER) + TUNNEL)),
        ("a/kustomization.yaml", "patches: [{target: {kind: HTTPRoute}, patch: '[]'}]"),
        ("b/kustomization.yaml", "patches: [{patch: \"kind: Gateway\\nspec: {}\"}]"),
        ("c/kustomization.yaml", "patches: [{target: {kind: ServiceAccount}, patch: '[]'}, {path: port.yaml}]"),
        ("c/port.yaml", &object("Service/game", &[], "ports: [{name: admin, port: 9000}]")),
    ]);
    let unchecked = ["patch a/kustomization.yaml", "patch b/kustomization.yaml", "patch c/port.yaml"];
    assert_eq!(repository.check(".").unchecked(), unchecked);
}

#[test]
fn what_mentions_us_comes_first_and_says_what_would_settle_it() {
    let others: String = (0..8).map(|number| release(&format!("app{number}"), "replicas: 1")).collect();
    let ours = release("zone", "podAnnotations: {towonel.io/tunnel: 'true'}");
    let repository = Repository::with(&[
        ("kustomization.yaml", "resources: [all.yaml]\nnamePrefix: a-"),
        ("all.yaml", &(others + &ours)),
    ]);
    let report = repository.check(".");
    assert_eq!(report.unchecked()[0], "unrendered-chart HelmRelease/web/zone");
    assert_eq!([&report.0["unchecked"][0]["mentionsUs"], &report.0["unchecked"][1]["mentionsUs"]], [true, false]);
    let says = ["not applied: kustomization.yaml\n    help: pass --render, which settles this", "--charts DIR"];
    assert_mentions(&repository.run("plan .").stdout, &says);
}

#[test]
fn a_route_under_a_listener_set_that_cannot_be_followed_is_unchecked() {
    for (kind, expected) in [
        ("ListenerSet", "not-in-input ListenerSet/net/extra"),
        ("XListenerSet", "depends-on-unknown the XListenerSet of HTTPRoute/web/app"),
    ] {
        let route = route("app", &[], "app.example.org").replace("name: door", &format!("kind: {kind}, name: extra"));
        assert_eq!(check("", &[TUNNEL, &route]).unchecked(), [expected]);
    }
}

#[test]
fn a_wildcard_covers_the_routes_of_gateways_that_an_envoy_proxy_merges() {
    let gateway = |name: &str, keys: &[&str], hostname: &str| {
        let listener = format!("{{name: tls, protocol: HTTPS, port: 443, hostname: '{hostname}'}}");
        object(&format!("Gateway/net/{name}"), keys, &format!("gatewayClassName: fleet, listeners: [{listener}]"))
    };
    let public = gateway("public", &["tunnel: 'true'", "gateway-service: auto"], "*.example.org");
    let staff = gateway("staff", &[], "admin.example.org");
    let admin = object("HTTPRoute/net/admin", &["tunnel: 'false'"], "parentRefs: [{name: staff}]");
    for (merges, expected) in [(true, &["warning also-published", "warning still-reachable"][..]), (false, &[])] {
        let class = format!(
            "apiVersion: gateway.networking.k8s.io/v1\nkind: GatewayClass\nmetadata: {{name: fleet}}
spec: {{parametersRef: {{group: gateway.envoyproxy.io, kind: EnvoyProxy, name: one, namespace: net}}}}\n---
apiVersion: gateway.envoyproxy.io/v1alpha1\nkind: EnvoyProxy\nmetadata: {{name: one, namespace: net}}
spec: {{mergeGateways: {merges}}}\n"
        );
        assert_eq!(check("", &[TUNNEL, &public, &staff, &admin, &format!("---\n{class}")]).codes(), expected);
    }
}

#[test]
fn rendered_input_holds_no_patch() {
    let portless = site("shop", "shop.example.org").replace("ports:", "port:");
    assert_eq!(check("", &[TUNNEL, &portless]).unchecked(), ["patch <stdin>"]);
    let report = check("--rendered", &[TUNNEL, &portless]);
    assert_eq!(report.codes(), ["error missing-origin"]);
    assert_mentions(&report.advice(), &["the Service has no TCP port"]);
}

#[test]
fn an_object_that_no_file_defines_is_missing_from_every_cluster() {
    let shop = service("shop", &["tunnel: 'true'", "hostname: shop.example.org", "tunnel-ref: net/egde"]);
    let repository = Repository::with(&[("a/all.yaml", &(shop + TUNNEL)), ("b/all.yaml", TUNNEL)]);
    assert_eq!(repository.check(".").codes(), ["error tunnel-not-found"]);
    assert_eq!(repository.check(". --partial").codes(), ["warning tunnel-not-found"]);
}

#[test]
fn a_charts_values_and_an_application_set_are_unchecked() {
    let set = "---\napiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: games}\n\
               spec: {generators: [{clusters: {}}], template: {metadata: {name: games}, spec: {source: {chart: game}}}}\n";
    let values = "service: {annotations: {towonel.io/tunnel: 'true', towonel.io/protocol: tcp}}";
    let report = Repository::with(&[("all.yaml", &format!("{TUNNEL}{set}")), ("values.yaml", values)]).check(".");
    let unchecked = [
        "unrendered-chart values.yaml",
        "unknown-namespace Service/<namespace>/{{ .Release.Name }}",
        "unrendered-chart Application/games",
        "not-followed ApplicationSet/games",
    ];
    assert_eq!(report.unchecked(), unchecked);
}

#[test]
fn a_variable_may_be_our_class_a_range_or_a_namespaces_label() {
    let balancer = object("Service/web/game", &[], &BALANCER.replace("towonel.io/tunnel", "'${CLASS}'"));
    let range = agent("udp: [{name: turn, origin: turn.dev.svc, portRange: {start: '${A}', end: '${B}'}}]");
    let namespace = "---\napiVersion: v1\nkind: Namespace\nmetadata: {name: web, labels: {zone: '${ZONE}'}}\n";
    let door = gateway(&["gateway-service: door:443"]).replace("All", "Selector, selector: {matchLabels: {zone: dmz}}");
    let labelled = [namespace, &door, &route("app", &["tunnel: 'true'"], "app.example.org")].concat();
    for (documents, unchecked) in [
        (balancer, "unknown-variable CLASS"),
        (range, "depends-on-unknown TowonelAgent/net/relay"),
        (labelled, "depends-on-unknown HTTPRoute/web/app at spec.hostnames[0]"),
    ] {
        let report = check("", &[TUNNEL, &documents]);
        assert_eq!(report.codes(), NONE);
        assert_eq!(report.unchecked().last().map(String::as_str), Some(unchecked));
    }
}

#[test]
fn a_second_tunnel_leaves_open_which_one_serves_a_source() {
    let report = check("--partial", &[TUNNEL, &TUNNEL.replace("edge", "spare"), &site("shop", "shop.example.org")]);
    assert_eq!(report.codes(), ["warning ambiguous-tunnel"]);
    assert_eq!(report.unchecked(), ["depends-on-unknown the tunnel of Service/web/shop"]);
}

#[test]
fn two_origins_that_may_be_one_proxy_do_not_conflict() {
    let app = route("app", &["tunnel: 'true'"], "app.example.org");
    let with =
        |proxy: &str, other: &str| check("", &[TUNNEL, &gateway(&[&format!("gateway-service: {proxy}")]), &app, other]);
    let entry = agent("services: [{hostname: app.example.org, origin: 'door:443'}]");
    for proxy in ["door", "auto"] {
        assert_eq!(with(proxy, &entry).codes().iter().find(|code| code.starts_with("error")), None, "{proxy}");
        assert_eq!(with(proxy, &site("shop", "app.example.org")).codes(), ["error hostname-conflict"], "{proxy}");
    }
    assert_eq!(with("other", &entry).codes()[0], "error hostname-conflict");
}

#[test]
fn a_wildcard_that_leads_to_an_unknown_proxy_may_cover_any_route() {
    let wildcard = agent("services: [{hostname: '*.example.org', origin: '192.0.2.1:443'}]");
    let report = check("", &[TUNNEL, &wildcard, &gateway(&[]), &route("wiki", &[], "wiki.example.org")]);
    assert_eq!(report.unchecked(), ["depends-on-unknown the Gateway behind *.example.org"]);
}

#[test]
fn a_new_route_on_a_public_hostname_is_a_change() {
    let public =
        [TUNNEL, &gateway(&["gateway-service: door:443"]), &route("app", &["tunnel: 'true'"], "app.example.org")];
    let with_admin = public.concat() + &route("admin", &[], "app.example.org");
    let repository = Repository::with(&[("old.yaml", &public.concat()), ("new.yaml", &with_admin)]);
    let added = "added  https  app.example.org  net/edge  (through app.example.org)  -  HTTPRoute/web/admin\n";
    assert_mentions(&repository.run("plan new.yaml --against old.yaml").stdout, &[added]);
    let shared = json!([{"hostname": "app.example.org", "source": "HTTPRoute/web/admin"}]);
    assert_eq!(repository.check("new.yaml").0["routes"][0]["sharedWith"], shared);
}
