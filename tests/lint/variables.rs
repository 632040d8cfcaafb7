//! `${VAR}`: filled in when it is supplied, and otherwise unknown rather than wrong.

use crate::support::*;

#[test]
fn an_unknown_value_is_listed_as_it_was_written() {
    let entries = agent(
        "services: [{hostname: '${HOST}', origin: '${BACKEND}'}, {hostname: '*.${ZONE/./-}', origin: '${NET}.7:${PORT}'}], \
         tcp: [{name: git, origin: '${NAS}:22', preferredPort: '${SSH}'}], workload: {replicas: '${COPIES}'}",
    );
    let game = service("game", &["tunnel: 'true'", "https.tcp: 'true'", "https.public-port: ${GAME}"]);
    let report = check("", &[TUNNEL, &entries, &game.replace("443", "'${GAME}'")]);
    assert_eq!(report.codes(), NONE);
    assert_eq!(
        report.routes(),
        [
            "https ${HOST} ${BACKEND}",
            "https *.${ZONE/./-} ${NET}.7:${PORT}",
            "tcp ${GAME} game.web.svc:${GAME}",
            "tcp ${SSH} ${NAS}:22"
        ]
    );
    let unknown = ["BACKEND", "COPIES", "GAME", "HOST", "NAS", "NET", "PORT", "SSH", "ZONE"];
    assert_eq!(report.unchecked(), unknown.map(|name| format!("unknown-variable {name}")));
}

#[test]
fn an_unknown_value_equals_only_itself() {
    let report = check("", &[TUNNEL, &site("a", "x.${ZONE}"), &site("b", "x.${ZONE}"), &site("c", "x.${OTHER}")]);
    assert_eq!(report.codes(), ["error hostname-conflict"]);
    assert_mentions(&report.advice(), &["x.${ZONE} is held by Service/web/a"]);
}

#[test]
fn a_fault_around_a_variable_is_still_a_fault() {
    for (annotation, code) in [
        ("hostname: https://shop.${ZONE}", "invalid-hostname"),
        ("hostname: my_shop.${ZONE}", "invalid-hostname"),
        ("origin: shop.${SPACE}.svc", "invalid-origin"),
        ("origin: https://${HOST}", "invalid-origin"),
        ("hostnme: ${HOST}", "unknown-annotation"),
        ("hostname: $HOST", "not-substituted"),
        ("hostname: $${HOST}", "not-substituted"),
    ] {
        let mut annotations = vec!["tunnel: 'true'", annotation];
        annotations.extend(annotation.starts_with("origin").then_some("hostname: a.example.org"));
        let report = check("", &[TUNNEL, &service("shop", &annotations)]);
        assert_eq!(report.codes(), [format!("error {code}")], "{annotation}");
        assert!(!report.0.to_string().contains("zq9x"), "{}", report.0);
    }
}

#[test]
fn a_finding_that_hinges_on_a_variable_is_unchecked() {
    let listener = "listeners: [{name: tls, protocol: HTTPS, port: 443, hostname: '*.${ZONE}'}]";
    let door = object("Gateway/web/door", &["gateway-service: proxy:443"], listener);
    let app = |hostname| route("app", &["tunnel: 'true'"], hostname).replace("namespace: net", "namespace: web");
    for (documents, subject) in [
        (
            service("shop", &["tunnel: ${PUBLIC}", "hostname: a.example.org"]),
            "Service/web/shop at metadata.annotations[towonel.io/tunnel]",
        ),
        (
            service("shop", &["tunnel: 'true'", "${NAME}.tcp: 'true'"]),
            "Service/web/shop at metadata.annotations[towonel.io/${NAME}.tcp]",
        ),
        (
            service("shop", &["tunnel: 'true'", "protocol: tcp", "tunnel-ref: ${TUNNEL}"]),
            "Service/web/shop at metadata.annotations[towonel.io/tunnel-ref]",
        ),
        (agent("").replace("edge", "'${TUNNEL}'"), "TowonelAgent/net/relay at spec.tunnelRef"),
        (door.clone() + &app("app.example.org"), "HTTPRoute/web/app at spec.hostnames[0]"),
    ] {
        let report = check("", &[TUNNEL, &documents]);
        assert_eq!(report.codes(), NONE, "{documents}");
        assert_eq!(report.unchecked()[1..], [format!("depends-on-unknown {subject}")]);
    }
    let misspelt = app("app.${ZONE}").replace("name: door", "name: door, sectionName: tsl");
    assert_eq!(check("", &[TUNNEL, &door, &misspelt]).codes(), ["error route-not-attached"]);
}

#[test]
fn values_come_from_flags_then_files_then_defaults() {
    let repository = Repository::with(&[
        ("app.yaml", &(site("shop", "${APP}.${STAGE:=dev}.${ZONE}") + TUNNEL)),
        ("site.env", "\u{FEFF}# site\r\nexport ZONE=\"example.org\" # ours\r\nAPP = old # note\r\n"),
        ("bad.env", "A=1\nB\n"),
    ]);
    let report = repository.check("app.yaml --var APP=shop --env-file site.env");
    assert_eq!(report.routes(), ["https shop.dev.example.org shop.web.svc:443"]);
    assert_eq!(report.unchecked(), ["defaulted-variable STAGE"]);
    assert_eq!(repository.check("app.yaml --env-file site.env --var ZONE=").codes(), ["error invalid-hostname"]);
    let run = repository.run("lint app.yaml --env-file bad.env");
    assert_eq!(run.code, Some(2));
    assert_mentions(&run.stderr, &["bad.env:2: expected NAME=VALUE"]);
}

#[test]
fn quotes_around_a_variable_do_not_survive_kustomize() {
    let game = service("game", &["tunnel: 'true'", "https.tcp: 'true'", "https.public-port: \"${PORT}\""]);
    let report = check("--var PORT=7777", &[TUNNEL, &game]);
    assert_eq!(report.codes(), ["error annotation-not-a-string"]);
    assert_mentions(&report.advice(), &["kustomize drops the quotes"]);
    let report = check("--var PORT='7777'", &[TUNNEL, &game]);
    assert_eq!(report.codes(), NONE);
    assert_eq!(report.routes(), ["tcp 7777 game.web.svc:443"]);
}

#[test]
fn a_variable_that_nothing_will_fill_is_an_error() {
    let shop = site("shop", "shop.${ZONE}");
    assert_eq!(check("--rendered", &[&shop]).codes(), ["error not-substituted"]);
    let disabled = shop.replace("metadata:", "metadata:\n  labels: {kustomize.toolkit.fluxcd.io/substitute: disabled}");
    assert_eq!(check("--var ZONE=example.org", &[&disabled]).codes(), ["error not-substituted"]);
}

#[test]
fn what_makes_fluxs_build_fail_is_an_error() {
    for (hostname, flags, says) in [
        ("${SITE-www}.example.org", "", "Flux cannot parse \"${SITE-www}\""),
        ("'${SITE}'", "--var SITE=*.example.org", "\"${SITE}\" is not valid YAML once it is filled in"),
    ] {
        let report = check(flags, &[TUNNEL, &site("shop", hostname)]);
        assert_eq!(report.places(), ["not-substituted <stdin> 13"]);
        assert_mentions(&report.advice(), &[says]);
    }
    // Text that needs its quotes keeps them.
    assert_eq!(check("--var ZONE=example.org", &[TUNNEL, &site("shop", "'*.${ZONE}'")]).codes(), NONE);
}

#[test]
fn a_form_that_is_not_matched_exactly_is_unchecked() {
    let report = check("--var ZONE=example.org", &[TUNNEL, &site("shop", "shop.${ZONE:0:-3}")]);
    assert_eq!((report.codes(), report.unchecked()), (vec![], vec!["unknown-variable ZONE".to_owned()]));
}

#[test]
fn an_unknown_port_is_not_taken_to_lie_in_a_range() {
    let game = service("game", &["tunnel: 'true'", "protocol: udp", "public-port: ${PORT}"])
        .replace("443", "7, protocol: UDP");
    let headless = |range: &str| {
        object("Service/web/turn", &["tunnel: 'true'", &format!("udp-range: {range}")], "clusterIP: None")
    };
    for (flags, range) in [
        ("", headless("64800-65200")),
        ("--var FROM=64800 --var TO=65200", headless("${FROM}-${TO}")),
        ("", agent("udp: [{name: turn, origin: turn, portRange: {start: 64800, end: 65200}}]")),
    ] {
        let report = check(flags, &[TUNNEL, &game, &range]);
        assert_eq!((report.codes(), report.routes().len()), (vec![], 2), "{range}");
    }
}

#[test]
fn a_value_that_sops_encrypted_is_unknown() {
    let values =
        "service: {app: {annotations: {towonel.io/tunnel: 'true', towonel.io/hostname: 'ENC[AES256_GCM,data:Zm9v]'}}}";
    let report = check("", &[TUNNEL, &release("shop", values)]);
    assert_eq!(report.codes(), NONE);
    assert_mentions(&report.unchecked().join("\n"), &["encrypted <stdin>"]);
}
