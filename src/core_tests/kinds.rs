//! Which kind of tunnel a source gets, and what each kind makes of it.

use super::{documents, second_kind, snapshot_of};
use crate::{
    api::TunnelKind,
    plan::{Settings, plan},
};

const TUNNELS: &str = "
{kind: TowonelTunnel, metadata: {namespace: net, name: edge}}
---
{kind: WebTunnel, metadata: {namespace: net, name: edge}}
";

/// Each route as `TUNNEL PROTOCOL KEY`, then each finding.
fn outcome(objects: &[&str], default_kind: Option<TunnelKind>) -> Vec<String> {
    let objects = documents(&[&[TUNNELS], objects].concat().join("\n---\n"));
    let plan = plan(&snapshot_of(&objects), &Settings { default_kind, ..Settings::default() }, second_kind::both());
    let routes = plan.tunnels.iter().flat_map(|(id, it)| it.table.routes.keys().map(move |key| (id, key)));
    let routes = routes.map(|(id, key)| format!("{id} {} {key}", key.protocol()));
    routes.chain(plan.findings().map(|it| format!("{} [{}]", it.advice(), it.code))).collect()
}

fn service(name: &str, keys: &str) -> String {
    let keys = keys.split(", ").map(|key| format!(", towonel.io/{key}")).collect::<String>();
    format!(
        "{{kind: Service, spec: {{ports: [{{name: a, port: 443}}]}},
          metadata: {{namespace: net, name: {name}, annotations: {{towonel.io/tunnel: 'true'{keys}}}}}}}"
    )
}

#[test]
fn a_source_goes_by_its_key_and_else_by_the_default() {
    let cases = [
        ("", None, "net/edge https a.example.com"),
        ("", Some(second_kind::WEB), "web:net/edge http a.example.com"),
        (", tunnel-kind: ' Web '", None, "web:net/edge http a.example.com"),
        (", tunnel-kind: towonel", Some(second_kind::WEB), "net/edge https a.example.com"),
        (", tunnel-kind: web, tunnel-ref: edge, path: /api/", None, "web:net/edge http a.example.com/api"),
    ];
    for (keys, default_kind, expected) in cases {
        assert_eq!(outcome(&[&service("s", &format!("hostname: a.example.com{keys}"))], default_kind), [expected]);
    }
}

#[test]
fn a_route_takes_its_gateways_kind() {
    let gateway =
        "{kind: Gateway, spec: {listeners: [{protocol: HTTPS, port: 443}]}, metadata: {namespace: net, name: gw,
        annotations: {towonel.io/gateway-service: 'proxy:443', towonel.io/tunnel-kind: web}}}";
    let proxy = "{kind: Service, metadata: {namespace: net, name: proxy}, spec: {ports: [{port: 443}]}}";
    let route = "{kind: HTTPRoute, spec: {hostnames: [a.example.com], parentRefs: [{name: gw}]},
        metadata: {namespace: net, name: r, annotations: {towonel.io/tunnel: 'true'}}}";
    assert_eq!(outcome(&[gateway, proxy, route], None), ["web:net/edge http a.example.com"]);
}

#[test]
fn what_a_kind_cannot_do_publishes_nothing_and_names_a_kind_that_can() {
    let cases = [
        (
            "hostname: a.example.com, tunnel-kind: wbe",
            r#""wbe" is not allowed here; use one of "towonel", "web" [invalid-value]"#,
        ),
        (
            "hostname: a.example.com, path: /api",
            "a tunnel of kind towonel cannot do this; remove it, or set towonel.io/tunnel-kind to web [misplaced-annotation]",
        ),
        (
            "hostname: a.example.com, tunnel-kind: web, path: /a/../b",
            r#""/a/../b" is not a path; write a prefix such as /api, of up to 256 letters, digits, slashes and -._~ [invalid-value]"#,
        ),
        (
            "a.tcp: 'true', tunnel-kind: web",
            "a tunnel of kind web has no public tcp port; remove it, or set towonel.io/tunnel-kind to towonel [wrong-protocol]",
        ),
    ];
    for (keys, expected) in cases {
        assert_eq!(outcome(&[&service("s", keys)], None), [expected]);
    }
}

#[test]
fn paths_share_a_hostname_but_kinds_do_not() {
    let on_web = |name, path| service(name, &format!("hostname: a.example.com, tunnel-kind: web, path: {path}"));
    assert_eq!(
        outcome(&[&on_web("site", "/"), &on_web("api", "/api")], None),
        ["web:net/edge http a.example.com", "web:net/edge http a.example.com/api"]
    );
    let holder = "{kind: TowonelTunnel, metadata: {namespace: net, name: other}, status: {authorizedHostnames: [a.example.com]}}";
    assert_eq!(
        outcome(&[holder, &on_web("api", "/api")], None),
        ["a.example.com is held by tunnel net/other; pick another, or free it there first [hostname-conflict]"]
    );
}
