//! Namespaces and patches, as kustomize and Flux lay them out.

use crate::support::*;

fn homeless(name: &str, more: &[&str]) -> String {
    let annotations = [&["tunnel: 'true'", "hostname: shop.example.org"], more].concat();
    object(&format!("Service/{name}"), &annotations, "ports: [{port: 443}]")
}

#[test]
fn a_namespace_comes_from_the_outermost_place_that_gives_one() {
    let repository = Repository::with(&[("apps/shop/service.yaml", &homeless("shop", &[])), ("tunnel.yaml", TUNNEL)]);
    let origin = |arguments| repository.check(arguments).0["routes"][0]["origin"].clone();
    assert_eq!(origin("."), "shop.<namespace>.svc:443");
    assert_eq!(repository.check(".").unchecked(), ["unknown-namespace Service/<namespace>/shop"]);
    assert_eq!(origin(". --namespace flag"), "shop.flag.svc:443");

    repository.write("apps/shop/kustomization.yaml", "namespace: inner\nresources: [./service.yaml]");
    repository.write("apps/kustomization.yml", "namespace: outer\nresources: [blog]");
    assert_eq!(origin("apps/shop/service.yaml --namespace flag"), "shop.inner.svc:443");
    repository.write("apps/kustomization.yml", "namespace: outer\nresources: [shop]");
    assert_eq!(origin("."), "shop.outer.svc:443");

    let flux =
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec: {path: ./apps, targetNamespace: flux}";
    repository.write("sync.yaml", flux);
    assert_eq!(origin("."), "shop.flux.svc:443");
}

#[test]
fn an_unknown_namespace_may_be_any() {
    let tunnel = object("TowonelTunnel/edge", &[], "");
    let repository =
        Repository::with(&[("net/tunnel.yaml", &tunnel), ("net/shop.yaml", &homeless("shop", &["tunnel-ref: edge"]))]);
    assert_eq!(repository.check(".").routes(), ["https shop.example.org shop.<namespace>.svc:443"]);

    repository.write("net/shop.yaml", homeless("shop", &["tunnel-ref: net/edge"]));
    let report = repository.check(".");
    assert_eq!(report.codes(), NONE);
    assert_mentions(&report.unchecked().join("\n"), &["depends-on-unknown Service/<namespace>/shop"]);

    repository.write("net/shop.yaml", homeless("shop", &["tunnel-ref: net/egde"]));
    assert_eq!(repository.check(".").codes(), ["error tunnel-not-found"]);
}

#[test]
fn neither_a_patch_nor_its_base_is_judged_as_whole() {
    let patch = |annotations: &[&str]| object("Service/shop", annotations, "ports: [{name: admin, port: 9000}]");
    let repository = Repository::with(&[
        ("base/shop.yaml", &(service("shop", &["tunnel: 'true'"]) + TUNNEL)),
        ("prod/kustomization.yaml", "resources: [../base]\npatches: [{path: shop.yaml}]"),
        ("prod/shop.yaml", &patch(&["https.hostname: shop.example.org", "dns-record: null"])),
        ("loose.yaml", &object("Service/blog", &["tunnel: 'true'"], "")),
    ]);
    let report = repository.check(".");
    assert_eq!((report.codes(), report.routes()), (vec![], vec![]));
    assert_eq!(report.unchecked()[..2], ["patch loose.yaml", "patch prod/shop.yaml"]);

    repository.write("prod/shop.yaml", patch(&["https.hostname: shop"]));
    assert_eq!(repository.check("prod/shop.yaml").places(), ["invalid-hostname prod/shop.yaml 8"]);
}

#[test]
fn what_a_kustomization_adds_is_unchecked() {
    let repository = Repository::with(&[
        ("a/kustomization.yaml", "commonAnnotations: {towonel.io/tunnel: 'true'}"),
        ("b/kustomization.yaml", "helmCharts: [{name: shop}]"),
        ("c/kustomization.yaml", "patches: [{path: add.yaml, target: {kind: Service}}]"),
        ("c/add.yaml", "- {op: add, path: /metadata/annotations/towonel.io~1tunnel, value: 'true'}"),
    ]);
    let unchecked = [
        "unrendered-chart b/kustomization.yaml",
        "patch a/kustomization.yaml",
        "patch c/add.yaml",
        "patch c/kustomization.yaml",
    ];
    assert_eq!(repository.check(".").unchecked(), unchecked);
}
