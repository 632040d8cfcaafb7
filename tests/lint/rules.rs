//! The rules that only files can break, and how severe a finding is offline.

use crate::support::*;

#[test]
fn an_unquoted_boolean_or_number_is_not_an_annotation_value() {
    let annotations = ["tunnel: yes", "https.tcp: true", "https.public-port: 8080", "dns-record: [a]"];
    let report = check("", &[&service("shop", &annotations), TUNNEL]);
    assert_eq!(report.places(), [8, 9, 10, 11].map(|line| format!("annotation-not-a-string <stdin> {line}")));
    assert_mentions(
        &report.advice(),
        &["an unquoted yes is a boolean", "8080 is a number", "write \"8080\"", "a list"],
    );
    assert_eq!(check("", &[&service("shop", &["tunnel: !!str false"])]).codes(), NONE);
}

#[test]
fn a_key_given_twice_names_both_lines() {
    let report = check("", &[&service("shop", &["tunnel: 'false'", "hostname: a.example.org", "tunnel: 'true'"])]);
    assert_eq!(report.places(), ["duplicate-key <stdin> 10"]);
    assert_mentions(&report.advice(), &["\"towonel.io/tunnel\" is given twice, first on line 8"]);

    let unseparated = site("shop", "shop.example.org") + "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n";
    assert_mentions(&check("", &[&unseparated]).advice(), &["put `---` between the two objects"]);
}

#[test]
fn a_status_annotation_belongs_only_in_a_stored_object() {
    let copied = service("shop", &["tunnel: 'true'", "hostname: shop.example.org", "status: Ready"]);
    assert_eq!(check("", &[TUNNEL, &copied]).codes(), ["warning status-in-file"]);
    let stored = copied.replace("metadata:", "metadata:\n  resourceVersion: '7'");
    assert_eq!(check("", &[TUNNEL, &stored]).codes(), NONE);
}

#[test]
fn our_resources_are_held_to_their_schemas() {
    for (spec, code, field, says) in [
        ("servcies: []", "unknown-field", "spec.servcies", "did you mean services?"),
        (
            "tcp: [{name: a, origin: 'a:1', preferedPort: 2222}]",
            "unknown-field",
            "spec.tcp[0].preferedPort",
            "preferredPort",
        ),
        (
            "tcp: [{name: a, origin: 'a:1', preferredPort: '22'}]",
            "unreadable-object",
            "spec.tcp[0].preferredPort",
            "without quotes",
        ),
        ("tcp: [{name: 7, origin: 'a:1'}]", "unreadable-object", "spec.tcp[0].name", "in quotes"),
        ("tcp: [{name: a}]", "unreadable-object", "spec.tcp[0]", "origin"),
        ("mode: Observe", "invalid-value", "spec.mode", "ObserveOnly"),
    ] {
        let report = check("", &[TUNNEL, &agent(spec)]);
        assert_eq!(report.codes(), [format!("error {code}")], "{spec}");
        assert_eq!(report.0["findings"][0]["field"], field);
        assert_mentions(&report.advice(), &[says]);
    }
    for (right, wrong, line) in
        [("v1alpha1", "v1", 2), ("towonel.io", "towonel.dev", 2), ("TowonelTunnel", "Tunnel", 3)]
    {
        let report = check("", &[&TUNNEL.replace(right, wrong)]);
        assert_eq!(report.places(), [format!("unreadable-object <stdin> {line}")]);
        assert_mentions(&report.advice(), &["no cluster serves", wrong]);
    }
}

#[test]
fn an_object_of_ours_that_no_cluster_would_take_is_an_error() {
    for (right, wrong, place, says) in [
        ("kind: Service", "kind: service", "unreadable-object <stdin> 3", "write apiVersion: v1 and kind: Service"),
        ("apiVersion: v1", "apiVersion: V1", "unreadable-object <stdin> 2", "\"V1\""),
        ("name: shop", "name:", "unreadable-object <stdin> 5", "has no name"),
        ("name: shop", "name: Shop", "invalid-reference <stdin> 5", "write \"shop\""),
        ("port: 443", "port: '443'", "unreadable-object <stdin> 10", "\"443\""),
    ] {
        let report = check("", &[&site("shop", "shop.example.org").replacen(right, wrong, 1)]);
        assert_eq!(report.places(), [place]);
        assert_mentions(&report.advice(), &[says]);
    }
}

#[test]
fn a_missing_object_is_an_error_only_beside_others_of_its_kind() {
    let shop =
        service("shop", &["tunnel: 'true'", "hostname: a.example.org", "tunnel-ref: net/egde", "agent-ref: mine"]);
    let opted_in = route("app", &["tunnel: 'true'"], "app.example.org");
    let alone = check("", &[&shop, &opted_in]);
    assert_eq!(alone.codes(), NONE);
    assert_eq!(alone.routes(), ["https a.example.org shop.web.svc:443"]);
    let missing = ["Gateway/net/door", "TowonelAgent/net/mine", "TowonelTunnel/net/egde"];
    assert_eq!(alone.unchecked(), missing.map(|object| format!("not-in-input {object}")));

    let other_gateway = gateway(&[]).replace("door", "lan");
    assert_eq!(
        check("", &[&shop, &opted_in, TUNNEL, &other_gateway]).codes(),
        ["error tunnel-not-found", "error gateway-not-found"]
    );
    assert_eq!(check("", &[&shop.replace("egde", "edge"), TUNNEL, &agent("")]).codes(), ["error agent-not-found"]);
}

#[test]
fn a_conflict_is_only_a_warning_in_partial_or_repeating_input() {
    let (a, b) = (site("a", "same.example.org"), site("b", "same.example.org"));
    assert_eq!(check("", &[&a, &b]).codes(), ["error hostname-conflict"]);
    assert_eq!(check("--partial", &[&a, &b]).codes(), ["warning hostname-conflict"]);
    assert_eq!(check("", &[&a, &b, TUNNEL, TUNNEL]).codes(), ["warning hostname-conflict"]);
    assert_eq!(check("--partial --deny hostname-conflict", &[&a, &b]).codes(), ["error hostname-conflict"]);
}

#[test]
fn every_definition_of_a_repeated_object_is_checked() {
    let report = check("", &[&site("shop", "staging"), &site("shop", "shop.example.org"), TUNNEL]);
    assert_eq!(report.places(), ["invalid-hostname <stdin> 9"]);
    assert_eq!(report.unchecked(), ["repeated-object Service/web/shop"]);
}

#[test]
fn deny_and_allow_change_the_report_but_not_the_routes() {
    let ssh = agent("tcp: [{name: ssh, origin: 'git.dev.svc:22', preferredPort: 22}]");
    for (flags, codes) in [
        ("", &["warning privileged-port"][..]),
        ("--deny privileged-port", &["error privileged-port"]),
        ("--allow privileged-port", &[]),
    ] {
        let report = check(flags, &[TUNNEL, &ssh]);
        assert_eq!(report.codes(), codes);
        assert_eq!(report.routes(), ["tcp 22 git.dev.svc:22"]);
    }
    for (flags, says) in
        [("--allow invalid-hostname", "cannot be allowed"), ("--deny priviliged-port", "privileged-port")]
    {
        let run = pipe(&format!("lint - {flags}"), &[]);
        assert_eq!(run.code, Some(2));
        assert_mentions(&run.stderr, &[says]);
    }
}

#[test]
fn the_proxy_header_must_suit_the_gateways_policy_in_both_directions() {
    let all = "targetSelectors: [{kind: Gateway}]";
    let listener = "targetRefs: [{kind: Gateway, name: door, sectionName: tls}]";
    for (sent, policies, says) in [
        ("v2", vec![], None),
        ("v2", vec![all.to_owned()], Some("does not accept one")),
        ("v2", vec![format!("{all}, enableProxyProtocol: true")], None),
        ("v2", vec!["targetSelectors: [{kind: Gateway, matchLabels: {tier: lan}}]".to_owned()], None),
        ("v2", vec!["targetRef: {kind: Gateway, name: other}".to_owned()], None),
        ("v2", vec![all.to_owned(), format!("{listener}, proxyProtocol: {{}}")], None),
        ("none", vec![all.to_owned()], None),
        ("none", vec![format!("{all}, proxyProtocol: {{optional: true}}")], None),
        ("none", vec![all.to_owned(), format!("{listener}, proxyProtocol: {{}}")], Some("requires one")),
    ] {
        let header = format!("proxy-protocol: {sent}");
        let door =
            gateway(&["auto-routes: 'true'", "auto-routes-namespaces: all", "gateway-service: proxy:443", &header]);
        let policies: String = policies.iter().map(|spec| object("ClientTrafficPolicy/net/p", &[], spec)).collect();
        let routes = route("a", &[], "a.example.org") + &route("b", &[], "b.example.org");
        let report = check("", &[TUNNEL, &door, &routes, &policies]);
        assert_eq!(
            report.codes(),
            Vec::from_iter(says.map(|_| "warning proxy-protocol-mismatch")),
            "{sent} {policies}"
        );
        assert_mentions(&report.advice(), says.as_slice());
    }
}

#[test]
fn auto_published_is_reported_only_when_it_is_denied() {
    let door = gateway(&["auto-routes: 'true'", "auto-routes-namespaces: web", "gateway-service: door:443"]);
    let documents = [TUNNEL, &door, &route("wiki", &[], "wiki.example.org")];
    assert_eq!(check("", &documents).codes(), NONE);
    assert_mentions(&check("--deny auto-published", &documents).advice(), &["makes wiki.example.org public"]);
}

#[test]
fn a_resource_is_a_quantity() {
    let advice = |amount: &str| {
        check("", &[TUNNEL, &agent(&format!("workload: {{resources: {{limits: {{memory: {amount}}}}}}}"))]).advice()
    };
    for amount in ["512Mi", "1", "'0.5'", "250m", "'1e9'", "1.5G", "'${MEMORY}'"] {
        assert_eq!(advice(amount), "", "{amount}");
    }
    assert_mentions(&advice("512MB"), &["\"512MB\" is not a quantity"]);
    assert_mentions(&advice("0.5"), &["a whole number, or text in quotes"]);
}

#[test]
fn the_core_group_has_no_name() {
    let report = check("", &[&site("shop", "shop.example.org").replace("v1", "core/v1")]);
    assert_mentions(&report.advice(), &["write apiVersion: v1 and kind: Service"]);
}

#[test]
fn a_kind_of_tunnel_must_exist() {
    let of_kind = |kind| service("shop", &["tunnel: 'true'", "hostname: shop.example.org", kind]);
    assert_eq!(check("--default-tunnel-kind towonel", &[TUNNEL, &of_kind("tunnel-kind: Towonel")]).codes(), NONE);
    let report = check("", &[&of_kind("tunnel-kind: towonl"), TUNNEL]);
    assert_eq!(report.places(), ["invalid-value <stdin> 10"]);
    assert_mentions(&report.advice(), &["\"towonl\" is not allowed here", "\"towonel\""]);
}
