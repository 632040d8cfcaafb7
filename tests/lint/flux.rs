//! Repositories that Flux applies.

use crate::support::*;

fn config_map(name: &str, data: &str) -> String {
    format!(
        "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}, namespace: flux-system}}\ndata: {{{data}}}\n"
    )
}

/// One cluster, whose Kustomization for `apps` has these further lines.
fn cluster(settings: &str, files: &[(&str, &str)]) -> Repository {
    let repository = Repository::with(files);
    let sync = flux("flux-system", "./clusters/prod", "") + &flux("net", "./net", "");
    repository.write("clusters/prod/sync.yaml", sync);
    repository.write("clusters/prod/apps.yaml", flux("apps", "./apps", settings));
    repository.write("net/all.yaml", gateway(&AUTO_ROUTES) + TUNNEL);
    repository
}

#[test]
fn every_setting_of_a_kustomization_is_applied() {
    let settings = "\
targetNamespace: prod
namePrefix: eu-
components: [../parts/blog, ../parts/absent]
ignoreMissingComponents: true
commonMetadata: {annotations: {towonel.io/tunnel: 'true'}}
patches: [{target: {name: shop}, patch: '- {op: replace, path: /spec/ports/0/port, value: 8443}'}]
postBuild:
  substitute: {STAGE: live}
  substituteFrom: [{kind: ConfigMap, name: site}]";
    let component = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [blog.yaml]";
    let repository = cluster(
        settings,
        &[
            ("apps/deep/shop.yaml", &service("shop", &["hostname: shop.${STAGE}.${ZONE}"])),
            ("apps/own/kustomization.yaml", "resources: []"),
            ("apps/own/unlisted.yaml", &site("unlisted", "unlisted.example.org")),
            ("apps/ignored.yaml", &site("ignored", "ignored.example.org")),
            (".sourceignore", "ignored.yaml"),
            ("parts/blog/kustomization.yaml", component),
            ("parts/blog/blog.yaml", &service("blog", &["hostname: ${NAME:=blog}.${ZONE}"])),
            ("settings/site.yaml", &config_map("site", "ZONE: example.org, STAGE: overridden")),
            ("clusters/prod/settings.yaml", &flux("settings", "./settings", "")),
        ],
    );
    let report = repository.check(". --render --var ZONE=unused.example");
    let routes = ["https blog.example.org eu-blog.prod.svc:443", "https shop.live.example.org eu-shop.prod.svc:8443"];
    assert_eq!(report.routes(), routes);
    assert_eq!((report.codes(), report.unchecked()), (vec![], vec![]));
    assert_eq!(report.0["unapplied"], json!(["apps/ignored.yaml", "apps/own/unlisted.yaml"]));
}

#[test]
fn a_parent_hands_its_children_namespaces_and_variables() {
    let settings = "\
postBuild: {substitute: {SITE: eu}, substituteFrom: [{kind: Secret, name: elsewhere}]}
patches:
  - target: {kind: Kustomization}
    patch: |
      - {op: add, path: /spec/postBuild, value: {substitute: {HOST: '${SITE}.${DOMAIN}'}}}";
    let copy_namespace = "- source: {kind: Namespace, fieldPath: metadata.name}\n  \
                          targets: [{select: {kind: Kustomization}, fieldPaths: [spec.targetNamespace], options: {create: true}}]";
    let repository = cluster(
        settings,
        &[
            (
                "apps/kustomization.yaml",
                "namespace: sales\nresources: [all.yaml]\nreplacements: [{path: ../copy.yaml}]",
            ),
            (
                "apps/all.yaml",
                &("apiVersion: v1\nkind: Namespace\nmetadata: {name: any}\n".to_owned() + &flux("shop", "base", "")),
            ),
            ("copy.yaml", copy_namespace),
            ("base/shop.yaml", &site("shop", "shop.${HOST}")),
        ],
    );
    assert_eq!(repository.check(".").routes(), ["https shop.${HOST} shop.sales.svc:443"]);
    let report = repository.check(". --render");
    assert_eq!(report.routes(), ["https shop.eu.${DOMAIN} shop.sales.svc:443"]);
    assert_eq!(report.unchecked(), ["unknown-variable DOMAIN"]);
    assert_eq!(
        repository.check(". --render --var DOMAIN=example.org").routes(),
        ["https shop.eu.example.org shop.sales.svc:443"]
    );

    // Without its parent, a part of the tree lacks the patch, and that is no fault of its own.
    let part = repository.check("apps --render");
    assert_eq!(part.codes(), NONE);
    assert_mentions(&part.unchecked().join("\n"), &["not-in-input what applies apps"]);
}

#[test]
fn a_variable_that_flux_will_not_fill_is_an_error() {
    let shop = site("shop", "shop.${ZONE}");
    for (settings, code) in [("", "not-substituted"), ("postBuild: {substitute: {ZOEN: a.org}}", "invalid-hostname")] {
        let repository = cluster(settings, &[("apps/shop.yaml", &shop)]);
        assert_eq!(repository.check(". --render").places(), [format!("{code} apps/shop.yaml 9")]);
    }
}

#[test]
fn a_secrets_values_are_never_read() {
    let secret =
        config_map("site", "ZONE: hunter2.example").replace("ConfigMap", "Secret").replace("\ndata", "\nstringData");
    let repository = cluster(
        "postBuild: {substituteFrom: [{kind: Secret, name: site}]}",
        &[("apps/shop.yaml", &site("shop", "shop.${ZONE}")), ("apps/secret.yaml", &secret)],
    );
    let report = repository.check(". --render");
    assert_eq!((report.routes(), report.codes()), (vec!["https shop.${ZONE} shop.web.svc:443".to_owned()], vec![]));
}

#[test]
fn each_cluster_is_judged_apart_and_named() {
    let repository =
        Repository::with(&[("apps/all.yaml", &(site("shop", "shop.example.org") + &site("blog", "${BLOG}") + TUNNEL))]);
    for (name, blog) in [("east", "blog"), ("west", "shop")] {
        let settings = format!("postBuild: {{substitute: {{BLOG: {blog}.example.org}}}}");
        repository.write(&format!("sites/{name}/apps.yaml"), flux("apps", "./apps", &settings));
    }
    for (flags, severity) in [(".", "warning"), (". --render", "error")] {
        let report = repository.check(flags);
        let routes = ["sites/east blog.example.org", "sites/east shop.example.org", "sites/west shop.example.org"];
        assert_eq!(report.by_cluster(), routes);
        assert_eq!(report.codes(), [format!("{severity} hostname-conflict")]);
        assert_eq!(report.0["findings"][0]["clusters"], json!(["sites/west"]));
    }
    assert_mentions(&repository.run("lint . --render").stdout, &["in cluster sites/west", "Judged 2 clusters"]);
    assert_mentions(&repository.run("plan . --render").stdout, &["CLUSTER  PROTOCOL", "sites/east  https  blog."]);
    assert_eq!(repository.check("sites/east --render").by_cluster().len(), 2);

    repository.write("apps/wiki.yaml", site("wiki", "wiki"));
    let shared = &repository.check(". --render").0["findings"][1];
    assert_eq!(
        [&shared["code"], &shared["clusters"]],
        [&json!("invalid-hostname"), &json!(["sites/east", "sites/west"])]
    );
}

#[test]
fn what_no_kustomization_reaches_is_not_public() {
    let parked = [
        ("apps/kustomization.yaml", "resources: [shop.yaml]"),
        ("apps/shop.yaml", &*site("shop", "shop.example.org")),
        ("apps/admin.yaml", &flux("admin", "./admin", "")),
        ("admin/all.yaml", &site("admin", "admin.example.org")),
        ("attic/kustomization.yaml", "resources: [all.yaml]"),
        ("attic/all.yaml", &site("old", "shop.example.org")),
    ];
    let repository = cluster("", &parked);
    for flags in [".", ". --render"] {
        let report = repository.check(flags);
        assert_eq!(report.routes(), ["https shop.example.org shop.web.svc:443"]);
        assert_eq!((report.codes(), report.unchecked()), (vec![], vec![]));
        assert_eq!(report.0["unapplied"], json!(["admin/all.yaml", "attic/all.yaml"]));
    }
}

#[test]
fn a_folder_that_may_be_applied_from_elsewhere_is_never_called_private() {
    let repository = Repository::with(&[
        ("sync/net.yaml", &flux("net", "./net", "")),
        ("net/all.yaml", TUNNEL),
        ("extra/shop.yaml", &site("shop", "shop.example.org")),
    ]);
    let report = repository.check(".");
    assert_eq!((report.routes(), report.unchecked()), (vec![], vec!["not-applied extra/shop.yaml".to_owned()]));

    // Whatever defines this source is outside the repository, and may apply more.
    repository.write("sync/net.yaml", flux("net", "./net", "").replace("name: flux-system}", "name: fleet}"));
    let report = repository.check(".");
    assert_eq!((report.routes().len(), report.unchecked()), (1, vec!["not-applied extra/shop.yaml".to_owned()]));
}

#[test]
fn a_path_that_is_not_here_is_unchecked() {
    let other = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: other}\nspec: {url: 'https://git.example.org/other'}\n";
    let own = other.replace("other", "flux-system");
    let foreign = own + "---\n" + other + &flux("other", "./attic", "").replace("name: flux-system}", "name: other}");
    let repository =
        cluster("", &[("clusters/prod/other.yaml", &foreign), ("attic/all.yaml", &site("old", "old.example.org"))]);
    repository.write("clusters/prod/up.yaml", flux("up", "../..", ""));
    for flags in [".", ". --render"] {
        let report = repository.check(flags);
        assert_eq!((report.codes(), report.routes()), (vec![], vec![]));
        let subjects = [
            "../.. of Kustomization/flux-system/up",
            "./apps of Kustomization/flux-system/apps",
            "./attic of Kustomization/flux-system/other",
        ];
        assert_eq!(report.unchecked(), subjects.map(|subject| format!("not-in-input {subject}")));
    }
}

#[test]
fn a_few_staged_files_are_read_as_in_their_tree() {
    let files =
        [("apps/kustomization.yaml", "resources: [shop.yaml]"), ("apps/shop.yaml", &*site("shop", "shop.example.org"))];
    let report = cluster("targetNamespace: prod", &files).check("--partial clusters/prod/apps.yaml apps/shop.yaml");
    assert_eq!(report.routes(), ["https shop.example.org shop.prod.svc:443"]);
    assert_mentions(&report.unchecked().join("\n"), &["not-in-input apps of Kustomization/flux-system/apps"]);
}

#[test]
fn values_from_a_generated_config_map_keep_their_file_and_line() {
    let values = "service:\n  port: 443\n  annotations:\n    towonel.io/tunnel: 'true'\n    towonel.io/hostname: shop.example.org\n";
    let kustomization = "namespace: web\nresources: [release.yaml]\ngeneratorOptions: {disableNameSuffixHash: true}\n\
                         configMapGenerator: [{name: shop, files: [values.yaml=shop.yaml]}]";
    let release = release("shop", "service: {port: 8443}") + "  valuesFrom: [{kind: ConfigMap, name: shop}]\n";
    let repository = cluster("", &[("apps/kustomization.yaml", kustomization), ("apps/release.yaml", &release)]);
    for flags in [".", ". --render"] {
        repository.write("apps/shop.yaml", values);
        assert_eq!(repository.check(flags).routes(), ["https shop.example.org shop.web.svc:8443"]);
        repository.write("apps/shop.yaml", values.replace("shop.example", "shop..example"));
        assert_eq!(repository.check(flags).places(), ["invalid-hostname apps/shop.yaml 5"]);
    }
}

/// The GitRepository `flux-system`, with these further fields.
fn source(fields: &str) -> String {
    format!(
        "---\napiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {{name: flux-system}}\n\
         spec: {{url: 'https://git.example.org/ops', {fields}}}\n"
    )
}

#[test]
fn a_folder_holds_what_flux_pulls_not_what_git_would_ignore() {
    let repository = cluster(
        "",
        &[
            (".gitignore", "secret*"),
            ("apps/secret-santa.yaml", &site("santa", "santa.example.org")),
            ("apps/draft.yaml", &site("draft", "draft.example.org")),
            (".sourceignore", "old*\n*santa*"),
            ("apps/old.yaml", &site("old", "old.example.org")),
            ("clusters/prod/source.yaml", &source(r#"ignore: "/apps/draft.yaml\n!*santa*""#)),
        ],
    );
    for flags in [".", ". --render"] {
        assert_eq!(repository.check(flags).routes(), ["https santa.example.org santa.web.svc:443"]);
    }
}

#[test]
fn what_flux_takes_from_elsewhere_is_unchecked() {
    let shop = site("shop", "shop.${ZONE}");
    let two_sources = "postBuild: {substituteFrom: [{kind: ConfigMap, name: site}, {kind: ConfigMap, name: made}]}";
    for (settings, file, unchecked) in [
        ("", ("clusters/prod/source.yaml", &*source("ref: {tag: v2.0.0}")), "other-revision v2.0.0 of"),
        ("", ("clusters/prod/source.yaml", &source("include: [{toPath: apps/b}]")), "not-followed an included"),
        ("", (".gitmodules", "[submodule \"team\"]\n\tpath = apps/team\n"), "not-in-input the submodule apps/team"),
        ("patchesStrategicMerge: []", ("a.txt", ""), "not-followed patchesStrategicMerge of"),
        (two_sources, ("apps/site.yaml", &config_map("site", "ZONE: example.org")), "not-in-input ConfigMap made of"),
    ] {
        let report = cluster(settings, &[("apps/shop.yaml", &shop), file]).check(". --render");
        assert_mentions(&report.unchecked().join("\n"), &[unchecked]);
    }
}

#[test]
fn an_artifact_that_is_a_part_of_the_repository_is_followed() {
    let generator = "\
apiVersion: source.extensions.fluxcd.io/v1beta1
kind: ArtifactGenerator
metadata: {name: parts}
spec:
  sources: [{alias: all, kind: GitRepository, name: flux-system}]
  artifacts:
    - name: sites
      copy: [{from: '@all/sites/base/**', to: '@artifact/base/'}, {from: '@all/sites/live/**', to: '@artifact/live/'}]
";
    let sites =
        flux("sites", "./live", "").replace("GitRepository, name: flux-system", "ExternalArtifact, name: sites");
    let repository = cluster(
        "",
        &[
            ("apps/kustomization.yaml", ""),
            ("clusters/prod/sites.yaml", &format!("{generator}{sites}")),
            ("sites/base/kustomization.yaml", "resources: [shop.yaml]"),
            ("sites/base/shop.yaml", &site("shop", "shop.example.org")),
            ("sites/live/kustomization.yaml", "resources: [../base]\nnamespace: live"),
            ("sites/trial/kustomization.yaml", "resources: [../base]\nnamespace: trial"),
        ],
    );
    let report = repository.check(". --render");
    assert_eq!(
        (report.routes(), report.unchecked()),
        (vec!["https shop.example.org shop.live.svc:443".into()], vec![])
    );
}

#[test]
fn a_cluster_that_was_bootstrapped_from_elsewhere_still_counts() {
    let repository = cluster("", &[("clusters/edge/all.yaml", &(site("shop", "shop.example.org") + TUNNEL))]);
    assert_eq!(repository.check(".").by_cluster(), ["clusters/edge shop.example.org"]);
}

#[test]
fn one_folder_of_a_cluster_gets_no_all_clear() {
    assert_eq!(cluster("", &[]).check("net").unchecked(), ["not-in-input what applies net"]);
}

#[test]
fn a_withdrawal_is_doubted_where_flux_does_not_prune_and_a_move_is_no_rename() {
    let files = [("apps/shop.yaml", &*site("shop", "shop.example.org")), ("apps/keep.yaml", "")];
    let compare =
        |old: &Repository, new: &Repository| new.run(&format!("plan . --against {}", old.path().display())).stdout;
    for (settings, is_doubted) in [("prune: true", false), ("prune: false", true), ("suspend: true", true)] {
        let stdout = compare(&cluster(settings, &files), &cluster(settings, &files[1..]));
        assert_mentions(&stdout, &["withdrawn"]);
        assert_eq!(stdout.contains("may stay public"), is_doubted, "{stdout}");
    }
    let [old, new] = ["trial", "prod"].map(|name| {
        let repository = Repository::with(&files);
        repository.write("clusters/other/apps.yaml", flux("apps", "./other", ""));
        repository.write("other/all.yaml", TUNNEL);
        repository.write(&format!("clusters/{name}/apps.yaml"), flux("apps", "./apps", ""));
        repository
    });
    assert_mentions(&compare(&old, &new), &["added  clusters/prod", "withdrawn  clusters/trial"]);
}
