//! What Argo CD does around kustomize and Helm.

use std::path::{Path, PathBuf};

use globset::Glob;

use super::application_set;
use super::checkout::{Checkout, Origin};
use super::delivery::{Applier, Content, Followed};
use super::kustomization::Kustomization;
use super::release::{CHART_FILE, Chart, Release};
use crate::lint::read::{Manifest, Node, Role, files, yaml};
use crate::lint::unchecked::{Reason, Unchecked};
use crate::lint::variables::Leftovers;

/// The fields of a source's `kustomize` that mean the same in a kustomization.
const OVERLAY: [&str; 7] =
    ["namespace", "namePrefix", "nameSuffix", "commonLabels", "commonAnnotations", "patches", "components"];
const OWN_CLUSTER: [&str; 2] = ["in-cluster", "https://kubernetes.default.svc"];

/// The paths in repositories that an Application or an ApplicationSet names.
pub fn declared(manifest: &Manifest) -> Vec<(Origin, Node)> {
    let (application, mut declared) = match manifest.role() {
        Role::Application => (Some(&manifest.root), Vec::new()),
        Role::ApplicationSet => (manifest.root.get("spec.template"), application_set::declared(manifest)),
        _ => return Vec::new(),
    };
    let sources = application.map(sources).unwrap_or_default();
    for source in sources {
        declared.extend(source.given("path").map(|path| (origin(source), path.clone())));
        declared.extend(source.items_at("helm.valueFiles").iter().filter_map(|file| in_other_source(file, sources)));
    }
    declared
}

pub fn origin(source: &Node) -> Origin {
    Origin::url(source.word_at("repoURL").unwrap_or_default())
}

fn sources(application: &Node) -> &[Node] {
    match application.items_at("spec.sources") {
        [] => application.given("spec.source").map_or(&[], std::slice::from_ref),
        several => several,
    }
}

/// A values file that begins with `$name/` is in the source that has that `ref`.
fn in_other_source(file: &Node, sources: &[Node]) -> Option<(Origin, Node)> {
    let (name, path) = file.text()?.strip_prefix('$')?.split_once('/')?;
    let source = sources.iter().find(|source| source.text_at("ref") == Some(name))?;
    Some((origin(source), Node::string(path, &file.span)))
}

pub fn follow(checkout: &Checkout, manifest: &Manifest, leftovers: &Leftovers) -> Followed {
    let mut followed = Followed::default();
    let applications = match manifest.role() {
        Role::ApplicationSet => application_set::generate(checkout, manifest, &mut followed),
        _ => vec![manifest.clone()],
    };
    for application in &applications {
        let root = &application.root;
        let destination = ["name", "server"].iter().find_map(|key| root.word_at(&format!("spec.destination.{key}")));
        let is_elsewhere = |it: &&str| !OWN_CLUSTER.contains(&it.trim_end_matches('/')) && !it.contains("{{");
        let is_template = manifest.role() == Role::ApplicationSet || manifest.context.is_template;
        let has_expression = |field: &&str| root.get(field).is_some_and(|node| node.mentions("{{"));
        let applier = Applier {
            destination: destination.filter(is_elsewhere).map(str::to_owned),
            is_guess: is_template && ["spec.source", "spec.sources", "spec.destination"].iter().any(has_expression),
            default_namespace: root.given("spec.destination.namespace").filter(|it| it.text() != Some("")).cloned(),
            ..Applier::of(application, leftovers)
        };
        for source in sources(root) {
            Source { checkout, application, source, followed: &mut followed }.follow(applier.clone());
        }
    }
    followed
}

struct Source<'a> {
    checkout: &'a Checkout<'a>,
    application: &'a Manifest,
    source: &'a Node,
    followed: &'a mut Followed,
}

impl Source<'_> {
    fn follow(mut self, mut applier: Applier) {
        let source = self.source;
        let Some(path) = source.given("path").filter(|_| source.word_at("chart").is_none()) else {
            if source.word_at("chart").is_some() {
                // An OCI registry is written without its scheme.
                let url = source.word_at("repoURL");
                let url = url.map(|url| if url.contains("://") { url.to_owned() } else { format!("oci://{url}") });
                let chart = Chart::remote(url.as_deref(), source.word_at("chart"), source.word_at("targetRevision"));
                self.deliver_release(chart, applier);
            }
            return;
        };
        let Some(folder) = self.checkout.follow(&origin(source), path, self.application, self.followed) else {
            if source.given("helm").is_some() {
                self.deliver_release(Chart::Unknown, applier);
            }
            return;
        };
        applier.folder = Some(folder.clone());
        let has_plugin = source.given("plugin").is_some();
        applier.is_guess |= has_plugin;
        let overrides = [".argocd-source.yaml".to_owned(), format!(".argocd-source-{}.yaml", self.application.name())];
        if has_plugin || overrides.iter().any(|name| folder.join(name).exists()) {
            self.followed.unchecked.push(self.not_followed("the plugin or parameter overrides"));
        }
        let kustomization = Kustomization::read(&folder, self.checkout.library);
        let content = match kustomization.filter(|_| source.given("helm").or(source.given("directory")).is_none()) {
            Some(kustomization) => Content::Kustomization(kustomization.with_overlay(&self.overlay(&folder))),
            None if folder.join(CHART_FILE).is_file() && source.given("directory").is_none() => {
                return self.deliver_release(Chart::Local(folder), applier);
            }
            None => Content::Files(self.files(&folder)),
        };
        self.followed.deliver(content, applier);
    }

    fn overlay(&self, folder: &Path) -> Node {
        let Some(settings) = self.source.given("kustomize") else { return Node::empty(&self.source.span) };
        let overlay = settings.keeping(|key| OVERLAY.contains(&key) && settings.given(key).is_some());
        let is_wanted = |component: &&Node| {
            !settings.is_true_at("ignoreMissingComponents")
                || component.text().is_some_and(|it| folder.join(it).exists())
        };
        let components = overlay.items_at("components").iter().filter(is_wanted).cloned();
        overlay.with("components", Node::list(components, &settings.span))
    }

    fn files(&mut self, folder: &Path) -> Vec<PathBuf> {
        let recurses = self.source.is_true_at("directory.recurse");
        let skipped = self.checkout.library.skipped.clone();
        let enters = move |path: &Path| {
            !skipped.iter().any(|it| it == path) && (!path.is_dir() || recurses && !path.join(".git").is_dir())
        };
        let glob = |field| Some(Glob::new(self.source.word_at(field)?).ok()?.compile_matcher());
        let (include, exclude) = (glob("directory.include"), glob("directory.exclude"));
        let mut files = files::search(folder, enters).unwrap_or_default();
        files.retain(|file| {
            let path = file.strip_prefix(folder).unwrap_or(file);
            include.as_ref().is_none_or(|it| it.is_match(path)) && !exclude.as_ref().is_some_and(|it| it.is_match(path))
        });
        let mut all = ignore::WalkBuilder::new(folder).max_depth((!recurses).then_some(1)).build().flatten();
        if all.any(|entry| entry.path().extension().is_some_and(|ending| ending == "jsonnet")) {
            self.followed.unchecked.push(self.not_followed("the Jsonnet"));
        }
        files.iter().filter_map(|file| self.checkout.library.resolve(file)).collect()
    }

    fn deliver_release(&mut self, chart: Chart, applier: Applier) {
        let (source, library) = (self.source, self.checkout.library);
        let name = source.word_at("helm.releaseName").unwrap_or(self.application.name());
        let namespace = source.given("helm.namespace").or(applier.default_namespace.as_ref());
        let mut release = Release::new(self.application, &applier.label, name, namespace, chart);
        for file in source.items_at("helm.valueFiles") {
            match self.values_file(file) {
                Some(path) => release.add_values_file(&path, library),
                None if source.is_true_at("helm.ignoreMissingValueFiles") && release.chart.folder().is_some() => {}
                None => release.lack_values_file(file),
            }
        }
        match (source.given("helm.valuesObject"), source.given("helm.values")) {
            (Some(values), _) => release.add_values(values),
            (None, text) => text.into_iter().flat_map(yaml::embedded).for_each(|values| release.add_values(&values)),
        }
        for parameter in source.items_at("helm.parameters") {
            if let Some((name, value)) = parameter.word_at("name").zip(parameter.get("value")) {
                release.set(name, value.clone(), parameter.is_true_at("forceString"));
            }
        }
        if !source.items_at("helm.fileParameters").is_empty() {
            release.gaps.push(self.not_followed("the fileParameters"));
        }
        release.gaps.extend(applier.is_guess.then(|| self.not_followed("the template")));
        self.followed.deliver(Content::Release(release.into()), applier);
    }

    fn values_file(&self, file: &Node) -> Option<PathBuf> {
        let (origin, path) = in_other_source(file, sources(&self.application.root)).or_else(|| {
            let path = Path::new(self.source.word_at("path")?).join(file.text()?);
            Some((origin(self.source), Node::string(path.to_str()?, &file.span)))
        })?;
        self.checkout.find(&path).filter(|found| found.is_file() && self.checkout.is_own(&origin, &path))
    }

    fn not_followed(&self, what: &str) -> Unchecked {
        Unchecked::new(Reason::NotFollowed, format!("{what} of {}", self.application.label())).at(&self.source.span)
    }
}
