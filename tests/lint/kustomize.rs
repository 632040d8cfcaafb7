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
        ("base/kustomization.yaml", "resources: [shop.yaml]"),
        ("prod/kustomization.yaml", "resources: [../base]\npatches: [{path: shop.yaml}]"),
        ("prod/shop.yaml", &patch(&["https.hostname: shop.example.org", "dns-record: null"])),
        ("loose.yaml", &object("Service/blog", &["tunnel: 'true'"], "")),
    ]);
    let report = repository.check(".");
    assert_eq!((report.codes(), report.routes()), (vec![], vec![]));
    assert_eq!(report.unchecked()[..2], ["patch prod/shop.yaml", "patch loose.yaml"]);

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
    let unchecked = ["patch a/kustomization.yaml", "patch c/add.yaml", "unrendered-chart Chart/shop"];
    assert_eq!(repository.check(".").unchecked(), unchecked);
}

/// `app` is built from these, and the tunnel and a Gateway that admits namespaces labelled `zone: dmz` lie beside it.
fn layout(files: &[(&str, &str)]) -> Repository {
    let door = gateway(&AUTO_ROUTES).replace("All", "Selector, selector: {matchLabels: {zone: dmz}}");
    let repository = Repository::with(files);
    repository.write("net.yaml", door + TUNNEL);
    repository
}

#[test]
fn what_is_followed_without_a_program_is_what_kustomize_builds() {
    let shop = site("shop", "shop.example.org");
    let local = shop.replace("annotations:", "annotations:\n    config.kubernetes.io/local-config: 'true'");
    let namespace = "apiVersion: v1\nkind: Namespace\nmetadata: {name: any, labels: {zone: lan}}\n";
    let wiki = namespace.to_owned() + &route("wiki", &["tunnel: 'false'"], "wiki.example.org");
    let component = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [shop.yaml]";
    let in_prod = &["https shop.example.org shop.prod.svc:443"][..];
    for (files, routes) in [
        (
            &[
                ("app/Kustomization", "namespace: prod\nresources: [../base]"),
                ("base/kustomization.yml", "namespace: base\nresources: [shop.yaml]"),
                ("base/shop.yaml", &*shop.replace("\"true\"", "true")),
            ][..],
            in_prod,
        ),
        (
            &[
                ("app/kustomization.yaml", "namespace: prod\ncomponents: [../part]"),
                ("part/kustomization.yaml", component),
                ("part/shop.yaml", &shop),
            ],
            in_prod,
        ),
        (&[("app/kustomization.yaml", "resources: []"), ("app/shop.yaml", &shop)], &[]),
        (&[("app/kustomization.yaml", "resources: [shop.yaml]"), ("app/shop.yaml", &local)], &[]),
        (&[("app/kustomization.yaml", "namespace: prod\nresources: [wiki.yaml]"), ("app/wiki.yaml", &wiki)], &[]),
    ] {
        for flags in [".", ". --render"] {
            let report = layout(files).check(flags);
            assert_eq!(report.routes(), routes, "{flags} {files:?}");
            assert_eq!((report.codes(), report.unchecked()), (vec![], vec![]), "{flags} {files:?}");
        }
    }
}

#[test]
fn what_only_kustomize_can_do_is_unchecked_until_it_is_rendered() {
    let objects = [
        &*service("shop", &["tunnel: 'true'", "hostname: REPLACE_ME", "origin: 'shop:443'"]),
        &route("wiki", &[], "wiki.example.org"),
        "---\napiVersion: v1\nkind: Namespace\nmetadata: {name: web}\n",
        "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: site}\ndata: {host: shop.example.org}\n",
    ];
    let replace = "replacements: [{source: {kind: ConfigMap, fieldPath: data.host}, \
                   targets: [{select: {kind: Service}, fieldPaths: ['metadata.annotations.[towonel.io/hostname]']}]}]";
    let patch = "patches: [{target: {kind: 'Serv.*'}, patch: '- {op: add, path: /metadata/annotations/towonel.io~1hostname, value: shop.example.org}'}]";
    let transformer = "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: a}\npath: host.yaml";
    let shop = "https shop.example.org shop.web.svc:443";
    for (setting, routes) in [
        (replace.to_owned(), &[shop][..]),
        (patch.to_owned(), &[shop]),
        ("transformers: [transformer.yaml]".to_owned(), &[shop]),
        (
            "patches: [{path: host.yaml}]\nlabels: [{pairs: {zone: dmz}}]".to_owned(),
            &[shop, "https wiki.example.org door.net.svc:443"],
        ),
    ] {
        let repository = layout(&[
            ("app/kustomization.yaml", &format!("resources: [all.yaml]\n{setting}")),
            ("app/all.yaml", &objects.concat()),
            ("app/transformer.yaml", transformer),
            ("app/host.yaml", &object("Service/web/shop", &["hostname: shop.example.org"], "")),
        ]);
        let plain = repository.check(". --allow route-not-attached");
        assert_eq!(plain.codes(), NONE, "{setting}");
        assert!(plain.unchecked().iter().any(|entry| entry.starts_with("patch app/")), "{setting}");
        let rendered = repository.check(". --render --allow route-not-attached");
        assert_eq!(rendered.routes(), routes, "{setting}");
        assert_eq!((rendered.codes(), rendered.unchecked()), (vec![], vec![]), "{setting}");
    }
}

#[test]
fn labels_that_are_not_applied_leave_a_routes_attachment_open() {
    let wiki =
        "apiVersion: v1\nkind: Namespace\nmetadata: {name: web}\n".to_owned() + &route("wiki", &[], "wiki.example.org");
    let kustomization = "resources: [wiki.yaml]\nlabels: [{pairs: {zone: dmz}}]";
    let report = layout(&[("app/kustomization.yaml", kustomization), ("app/wiki.yaml", &wiki)]).check(".");
    assert_eq!(report.codes(), NONE);
    assert_mentions(&report.unchecked().join("\n"), &["depends-on-unknown HTTPRoute/web/wiki"]);
}

#[test]
fn a_file_that_nothing_takes_in_is_checked_but_not_public_and_taking_it_in_is_a_change() {
    let repository = Repository::with(&[]);
    for (side, resources) in [("old", "- tunnel.yaml\n# - admin.yaml"), ("new", "- tunnel.yaml\n- admin.yaml")] {
        repository.write(&format!("{side}/kustomization.yaml"), format!("resources:\n{resources}"));
        repository.write(&format!("{side}/tunnel.yaml"), TUNNEL);
        repository.write(&format!("{side}/admin.yaml"), site("admin", "admin.example.org"));
    }
    for flags in ["", "--render"] {
        let left_out = "Nothing is public.\n\nLeft out, because nothing applies them: old/admin.yaml\n";
        assert_eq!(repository.run(&format!("plan old {flags}")).stdout, left_out);
        assert_mentions(
            &repository.run(&format!("plan new --against old {flags}")).stdout,
            &["added  ", "admin.example"],
        );
    }
    repository.write("old/admin.yaml", site("admin", "admin"));
    assert_eq!(repository.check("old").places(), ["invalid-hostname old/admin.yaml 9"]);
}

#[test]
fn promoting_a_site_from_one_stage_to_another_is_a_change() {
    let repository = Repository::with(&[]);
    for (stage, has_shop) in [("old/trial", true), ("old/prod", false), ("new/trial", true), ("new/prod", true)] {
        let shop = if has_shop { site("shop", "shop.example.org") } else { String::new() };
        repository.write(&format!("{stage}/kustomization.yaml"), "Resources: [all.yaml]");
        repository.write(&format!("{stage}/all.yaml"), shop + TUNNEL);
    }
    for flags in ["", "--render"] {
        let run = repository.run(&format!("plan new --against old --fail-on newly-public {flags}"));
        assert_eq!((run.code, run.stdout.lines().count()), (Some(1), 2), "{}", run.stdout);
        assert_mentions(&run.stdout, &["added  new/prod  https  shop.example.org"]);
    }
}
