//! Over generated kustomize layouts, plain `plan` equals `plan` on the real build, or says that it cannot tell.

use std::cell::Cell;
use std::process::Command;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::*;

/// Settings that are followed, or that change nothing.
const FOLLOWED: [&str; 5] = [
    "",
    "namespace: prod",
    "namespace: net",
    "images: [{name: a, newTag: b}]",
    "patches: [{target: {kind: Job}, patch: '[]'}]",
];
const OTHERS: [&str; 9] = [
    "namePrefix: a-",
    "nameSuffix: -b",
    "labels: [{pairs: {zone: dmz}}]",
    "commonLabels: {zone: lan}",
    "commonAnnotations: {towonel.io/tunnel: 'false'}",
    "patches: [{target: {kind: '.*Route'}, patch: '- {op: add, path: /spec/hostnames/-, value: more.example.org}'}]",
    "patches: [{target: {labelSelector: role=site}, patch: '- {op: replace, path: /spec/ports/0/port, value: 8443}'}]",
    "patches: [{target: {kind: Service}, patch: '{kind: Service, metadata: {name: a}, $patch: delete}'}]",
    "transformers: ['{apiVersion: builtin, kind: NamespaceTransformer, metadata: {name: a, namespace: moved}, \
     fieldSpecs: [{path: metadata/namespace, create: true}]}']",
];

#[derive(Clone, Copy, Debug)]
enum Document {
    Site,
    UnquotedSwitch,
    LocalConfig,
    Route,
    Namespace(&'static str),
}

#[derive(Clone, Debug)]
struct Folder {
    file_name: &'static str,
    setting: &'static str,
    is_component: bool,
    is_beside_parent: bool,
    /// Whether its parent lists it.
    is_listed: bool,
    /// Each with whether it is listed.
    documents: Vec<(Document, bool)>,
    children: Vec<Folder>,
}

fn folders() -> impl Strategy<Value = Folder> {
    use Document::*;
    let document =
        select(&[Site, Site, UnquotedSwitch, LocalConfig, Route, Route, Namespace("dmz"), Namespace("lan")][..]);
    let leaf = (
        select(&["kustomization.yaml", "kustomization.yml", "Kustomization"][..]),
        prop_oneof![5 => select(&FOLLOWED[..]), 1 => select(&OTHERS[..])],
        (prop::bool::weighted(0.3), any::<bool>(), prop::bool::weighted(0.9)),
        prop::collection::vec((document, prop::bool::weighted(0.8)), 1..4),
    );
    let leaf = leaf.prop_map(|(file_name, setting, (is_component, is_beside_parent, is_listed), documents)| Folder {
        file_name,
        setting,
        is_component,
        // One that lies apart and is not listed would be a root of its own.
        is_beside_parent: is_beside_parent && is_listed,
        is_listed,
        documents,
        children: Vec::new(),
    });
    let leaf = leaf.boxed();
    leaf.clone().prop_recursive(2, 6, 2, move |inner| {
        (leaf.clone(), prop::collection::vec(inner, 1..3)).prop_map(|(folder, children)| Folder { children, ..folder })
    })
}

impl Folder {
    fn write(&self, repository: &Repository, path: &str, count: &mut usize) {
        let (mut resources, mut components) = (Vec::new(), Vec::new());
        for (document, is_listed) in &self.documents {
            *count += 1;
            let (name, hostname) = (format!("n{count}"), format!("n{count}.example.org"));
            let site = site(&name, &hostname).replace("  annotations:", "  labels: {role: site}\n  annotations:");
            let text = match document {
                Document::Site => site,
                Document::UnquotedSwitch => site.replace("\"true\"", "yes"),
                Document::LocalConfig => {
                    site.replace("annotations:", "annotations:\n    config.kubernetes.io/local-config: 'true'")
                }
                Document::Route => route(&name, &[], &hostname),
                Document::Namespace(zone) => {
                    format!("apiVersion: v1\nkind: Namespace\nmetadata: {{name: web, labels: {{zone: {zone}}}}}")
                }
            };
            repository.write(&format!("{path}/{name}.yaml"), text);
            resources.extend(is_listed.then(|| format!("{name}.yaml")));
        }
        for child in &self.children {
            *count += 1;
            let relative = format!("{}d{count}", if child.is_beside_parent { "../" } else { "" });
            child.write(repository, &format!("{path}/{relative}"), count);
            if child.is_component { &mut components } else { &mut resources }
                .extend(child.is_listed.then_some(relative));
        }
        let kind =
            if self.is_component { "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n" } else { "" };
        let text = format!("{kind}resources: {resources:?}\ncomponents: {components:?}\n{}", self.setting);
        repository.write(&format!("{path}/{}", self.file_name), text);
    }
}

#[test]
fn plain_plan_equals_the_real_build_or_lists_something_as_unchecked() {
    let config = Config { cases: 80, rng_seed: RngSeed::Fixed(12), failure_persistence: None, ..Config::default() };
    let (compared, differed) = (Cell::new(0), Cell::new(0));
    let net = gateway(&AUTO_ROUTES).replace("All", "Selector, selector: {matchLabels: {zone: dmz}}") + TUNNEL;
    let outcome = TestRunner::new(config).run(&folders(), |top| {
        let repository = Repository::with(&[("net.yaml", &net)]);
        Folder { is_component: false, ..top }.write(&repository, "app", &mut 0);
        let build = Command::new(&*KUBECTL).args(["kustomize", "app"]).current_dir(repository.path()).output().unwrap();
        // Two Namespaces may end up with one name.
        prop_assume!(build.status.success());
        let real = pipe("plan - --rendered --format json", &[&String::from_utf8(build.stdout).unwrap(), &net]).report();
        let plain = repository.run("plan . --format json").report();
        let is_equal = plain.0["routes"] == real.0["routes"];
        if plain.unchecked().is_empty() {
            prop_assert!(is_equal, "plain: {:?}, real: {:?}", plain.routes(), real.routes());
            compared.set(compared.get() + 1);
        }
        differed.set(differed.get() + usize::from(!is_equal));
        Ok(())
    });
    outcome.unwrap();
    // Neither half of the property may hold for want of cases.
    assert!(compared.get() >= 25 && differed.get() >= 5, "{compared:?} compared, {differed:?} differed");
}
