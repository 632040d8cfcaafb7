//! Reads a folder with no program: lists what its kustomization takes in, and says what else that would do.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::alteration::{self, Alterations};
use super::built::{Built, Usage};
use super::delivery::Content;
use super::kustomization::{Kustomization, Target, Use, describe, generator_file};
use super::release::{CHART_FILE, Chart, Release};
use crate::api::Kind;
use crate::lint::read::node::Value;
use crate::lint::read::{Context, DocumentRole, Library, Manifest, MapEntry, Node, Quoting};
use crate::lint::unchecked::{Reason, Unchecked};

/// Each kustomization inside another is a stack frame.
pub const MAX_DEPTH: usize = 256;

pub fn collect(content: &Content, library: &Library) -> Built {
    let mut collector =
        Collector { library, built: Built::default(), alterations: Alterations::default(), seen: HashSet::new() };
    match content {
        Content::Files(paths) => paths.iter().for_each(|path| collector.file(path, None)),
        Content::Kustomization(kustomization) => collector.kustomization(kustomization, None, 0),
        Content::Release(release) => collector.release(release),
    }
    collector.built
}

struct Collector<'a> {
    library: &'a Library,
    built: Built,
    /// Those of every kustomization around the one at hand.
    alterations: Alterations,
    /// Folders, each with the namespace that it was read for.
    seen: HashSet<(PathBuf, Option<String>)>,
}

impl Collector<'_> {
    fn kustomization(&mut self, kustomization: &Kustomization, outer_namespace: Option<&Node>, depth: usize) {
        let (library, root) = (self.library, &kustomization.root);
        self.built.files.extend(kustomization.file.clone().map(|file| (file, Usage::Needed)));
        if !root.is_map() || depth > MAX_DEPTH {
            self.built.is_open = true;
            return self
                .built
                .unchecked
                .push(Unchecked::new(Reason::Unreadable, &*root.span.source.name).at(&root.span));
        }
        for (purpose, path) in kustomization.references(library).into_iter().filter(|(it, _)| *it != Use::Resource) {
            self.built.files.push((path, if purpose == Use::Data { Usage::Needed } else { Usage::Patch }));
        }
        let components = components(kustomization, library);
        let namespace = components.iter().rev().find_map(Kustomization::namespace);
        let namespace = outer_namespace.or(kustomization.namespace()).or(namespace);
        let (outer_alterations, first) = (self.alterations.len(), self.built.manifests.len());
        // A component changes what its parent lists, too.
        for alteration in components.iter().chain([kustomization]).flat_map(|it| alteration::of(it, library)) {
            self.built.unchecked.extend(alteration.matters(library.context.backends).then(|| alteration.unchecked()));
            self.built.is_open |= alteration.may_move_a_path();
            self.alterations.push(alteration);
        }

        for written in ["resources", "bases", "components"].iter().flat_map(|key| root.items_at(key)) {
            self.resource(kustomization, written, namespace, depth);
        }
        for generator in root.items_at("configMapGenerator") {
            let config_map = config_map(generator, kustomization, library);
            self.built.manifests.extend(config_map.map(|it| it.with_root(placed(&it, namespace))));
        }
        for item in root.items_at("helmCharts") {
            self.release(&Release::of_item(item, kustomization, namespace, library));
        }
        if components.iter().chain([kustomization]).any(|it| alteration::sets_target_namespace(it, library)) {
            let own = self.built.manifests.iter_mut().skip(first);
            for manifest in own.filter(|manifest| manifest.role() == DocumentRole::FluxKustomization) {
                manifest.root = manifest.root.with_given("spec.targetNamespace", namespace);
            }
        }
        self.alterations.truncate(outer_alterations);
    }

    fn resource(&mut self, parent: &Kustomization, written: &Node, namespace: Option<&Node>, depth: usize) {
        let library = self.library;
        let target = parent.resolve(written.text().unwrap_or_default(), library);
        let unchecked =
            || Unchecked::new(Reason::NotInInput, describe(written, &target, Use::Resource)).at(&written.span);
        let unchecked = match &target {
            Target::Local(folder) if folder.is_dir() && library.may_enter(folder) => {
                let inner = Kustomization::read(folder, library).unwrap_or_else(|| {
                    self.built.unchecked.push(unchecked().helped_by("give the folder a kustomization"));
                    Kustomization::of_every_file(folder, &written.span, library)
                });
                if self.seen.insert((folder.clone(), namespace.and_then(Node::text).map(str::to_owned))) {
                    self.kustomization(&inner, namespace, depth + 1);
                }
                return;
            }
            Target::Local(file) if library.may_read(file) => return self.file(file, Some(namespace)),
            Target::Local(_) => unchecked().settled_by_rendering(),
            Target::Elsewhere | Target::Missing => unchecked(),
        };
        // Whoever checks one file does not ask about its neighbours.
        if library.is_in_input(parent.file.as_deref().unwrap_or(&parent.folder)) {
            self.built.is_open |= matches!(target, Target::Local(_));
            self.built.unchecked.push(unchecked);
        }
    }

    /// `through_kustomize` holds the namespace that kustomize would set, if it reads the file.
    fn file(&mut self, path: &Path, through_kustomize: Option<Option<&Node>>) {
        let file = self.library.file(path);
        self.built.files.push((path.to_owned(), Usage::Judged));
        self.built.unchecked.extend(file.unchecked.iter().cloned());
        self.built.is_open |= file.may_apply_folders;
        let Some(namespace) = through_kustomize else { return self.built.manifests.extend(file.manifests.clone()) };
        let is_local = |manifest: &&Manifest| {
            manifest
                .root
                .text_at("metadata.annotations[config.kubernetes.io/local-config]")
                .is_some_and(|it| it != "false")
        };
        for manifest in file.manifests.iter().filter(|manifest| !is_local(manifest)) {
            let mut manifest = manifest.with_root(placed(manifest, namespace));
            let altering: Vec<_> = self.alterations.changing(&manifest);
            if !altering.is_empty() {
                let backends = manifest.context.backends;
                let altered_by = altering.iter().map(|alteration| alteration.text.clone()).collect();
                manifest.context = Rc::new(Context { altered_by, ..Context::new(backends) });
                let untold = altering.iter().filter(|alteration| !alteration.matters(backends));
                self.built.unchecked.extend(untold.map(|alteration| alteration.unchecked()));
            }
            self.built.manifests.push(manifest);
        }
    }

    fn release(&mut self, release: &Release) {
        let unchecked = release.unchecked(Reason::UnrenderedChart, &release.label);
        let has_dependencies = |folder: &Path| {
            self.library.documents(&folder.join(CHART_FILE)).iter().any(|it| !it.items_at("dependencies").is_empty())
        };
        let unchecked = match &release.chart {
            Chart::Local(folder) if !has_dependencies(folder) => unchecked.settled_by_rendering(),
            Chart::Local(_) | Chart::Remote(_) => {
                unchecked.helped_by("pass --render, with --charts DIR or --fetch-charts")
            }
            Chart::Unknown => unchecked,
        };
        read_unrendered(release, unchecked, self.library, &mut self.built);
    }
}

/// Reads a chart by its values, and by those of its templates that are plain YAML.
pub fn read_unrendered(release: &Release, unchecked: Unchecked, library: &Library, built: &mut Built) {
    let help = unchecked.help;
    built.unchecked.extend(release.gaps.iter().cloned().chain([unchecked]));
    built.files.extend(release.values_files.iter().map(|path| (path.clone(), Usage::Judged)));
    built.is_open |= release.values.mentions("repoURL");
    let templates = release.chart.folder().map(|folder| folder.join("templates")).unwrap_or_default();
    for path in release.chart_files() {
        let file = library.file(&path);
        built.is_open |= file.may_apply_folders;
        built.unchecked.extend(file.unchecked.iter().map(|unchecked| unchecked.clone().helped_by(help)));
        if path.starts_with(&templates) {
            built.manifests.extend(file.manifests.iter().cloned().map(|mut manifest| {
                manifest.context = Rc::new(Context { is_template: true, ..Context::new(library.context.backends) });
                if manifest.namespace().is_none_or(|namespace| namespace.contains(".Release.Namespace")) {
                    manifest.root = manifest.root.with_given("metadata.namespace", release.namespace.as_ref());
                }
                manifest
            }));
        }
        let is_default_values = release.chart.folder().is_some_and(|folder| path == folder.join("values.yaml"));
        built.files.push((path, if is_default_values { Usage::Judged } else { Usage::Needed }));
    }
    built.releases.push(release.clone());
}

fn components(kustomization: &Kustomization, library: &Library) -> Vec<Kustomization> {
    let (mut found, mut seen) = (Vec::<Kustomization>::new(), HashSet::new());
    let mut next = 0;
    let mut parent = Some(kustomization.clone());
    while let Some(current) = parent {
        for written in current.root.items_at("components").iter().filter_map(Node::text) {
            if let Target::Local(folder) = current.resolve(written, library)
                && seen.insert(folder.clone())
            {
                found.extend(Kustomization::read(&folder, library));
            }
        }
        parent = found.get(next).cloned();
        next += 1;
    }
    found
}

/// The object as any kustomization leaves it: in its namespace, and with every annotation a string.
fn placed(manifest: &Manifest, namespace: Option<&Node>) -> Node {
    let field = if manifest.kind() == Some(Kind::Namespace) { "metadata.name" } else { "metadata.namespace" };
    let root = manifest.root.with_given(field, namespace);
    // Most are strings as they stand, and a copy of each would add a third to a large input's memory.
    if manifest.annotations().iter().all(|entry| entry.node.to_json().is_string() && !entry.node.mentions("$")) {
        return root;
    }
    let strings = manifest.annotations().iter().map(|entry| match &entry.node.value {
        Value::Plain(text) => entry.holding(Node { span: entry.node.span.clone(), value: Value::Quoted(text.clone()) }),
        _ => entry.clone(),
    });
    root.with("metadata.annotations", Node::map(strings, &manifest.root.locate("metadata.annotations")))
}

/// A ConfigMap that a kustomization generates from files and literals. Flux may take values or variables from it.
fn config_map(generator: &Node, kustomization: &Kustomization, library: &Library) -> Option<Manifest> {
    if ["envs", "env", "behavior"].iter().any(|key| generator.given(key).is_some()) {
        return None;
    }
    let files = generator.items_at("files").iter().filter_map(|file| {
        let (key, path) = generator_file(file.text()?);
        let Target::Local(path) = kustomization.resolve(path, library) else { return None };
        Some(MapEntry::new(key, library.text(&path)))
    });
    let literals = generator.items_at("literals").iter().filter_map(|literal| {
        let (key, value) = literal.text()?.split_once('=')?;
        Some(MapEntry::new(key, Node::string(value.trim_matches(['"', '\'']), &literal.span.point())))
    });
    let root = (Node::empty(&generator.span).with_text("apiVersion", "v1").with_text("kind", "ConfigMap"))
        .with("metadata", generator.keeping(|key| ["name", "namespace"].contains(&key)))
        .with("data", Node::map(files.chain(literals), &generator.span));
    Some(Manifest::new(root, Quoting::SpanAlone, &library.context))
}
