//! What Argo CD does around kustomize and Helm.

use std::path::{Path, PathBuf};

use globset::Glob;

use super::application_set;
use super::checkout::{Checkout, RepositoryRef};
use super::delivery::{Applier, Content, Followed};
use super::kustomization::Kustomization;
use super::release::{CHART_FILE, Chart, Release};
use crate::lint::read::files::{self, Ignored};
use crate::lint::read::{DocumentRole, Manifest, Node};
use crate::lint::unchecked::{Unchecked, not_followed};
use crate::lint::variables::{Leftovers, split_name};

/// The fields of a source's `kustomize` that mean the same in a kustomization.
const OVERLAY: [&str; 7] =
    ["namespace", "namePrefix", "nameSuffix", "commonLabels", "commonAnnotations", "patches", "components"];
const OWN_CLUSTER: [&str; 2] = ["in-cluster", "https://kubernetes.default.svc"];

/// The paths in repositories that an Application or an ApplicationSet names.
pub fn declared(manifest: &Manifest) -> Vec<(RepositoryRef, Node)> {
    let (application, mut declared) = match manifest.role() {
        DocumentRole::Application => (Some(&manifest.root), Vec::new()),
        DocumentRole::ApplicationSet => (manifest.root.get("spec.template"), application_set::declared(manifest)),
        _ => return Vec::new(),
    };
    let sources = application.map(sources).unwrap_or_default();
    for source in sources {
        declared.extend(source.given("path").map(|path| (RepositoryRef::of_argo(source), path.clone())));
        let files = source.items_at("helm.valueFiles").iter().filter_map(|file| in_other_source(file, sources));
        declared.extend(files.map(|(source, path)| (RepositoryRef::of_argo(source), path)));
    }
    declared
}

fn sources(application: &Node) -> &[Node] {
    match application.items_at("spec.sources") {
        [] => application.given("spec.source").map_or(&[], std::slice::from_ref),
        several => several,
    }
}

/// A values file that begins with `$name/` is in the source that has that `ref`.
fn in_other_source<'a>(file: &Node, sources: &'a [Node]) -> Option<(&'a Node, Node)> {
    let (name, path) = file.text()?.strip_prefix('$')?.split_once('/')?;
    let source = sources.iter().find(|source| source.text_at("ref") == Some(name))?;
    Some((source, Node::string(path, &file.span)))
}

pub fn follow(checkout: &Checkout, manifest: &Manifest, leftovers: &Leftovers) -> Followed {
    let mut followed = Followed::default();
    let applications = match manifest.role() {
        DocumentRole::ApplicationSet => application_set::generate(checkout, manifest, &mut followed),
        _ => vec![manifest.clone()],
    };
    for application in &applications {
        let root = &application.root;
        let destination = ["name", "server"].iter().find_map(|key| root.word_at(&format!("spec.destination.{key}")));
        let is_elsewhere = |it: &&str| !OWN_CLUSTER.contains(&it.trim_end_matches('/')) && !it.contains("{{");
        let is_template = manifest.role() == DocumentRole::ApplicationSet || manifest.context.is_template;
        let has_expression = |field: &&str| root.get(field).is_some_and(|node| node.mentions("{{"));
        let applier = Applier {
            destination: destination.filter(is_elsewhere).map(str::to_owned),
            is_guess: is_template && ["spec.source", "spec.sources", "spec.destination"].iter().any(has_expression),
            default_namespace: root.given("spec.destination.namespace").filter(|it| it.text() != Some("")).cloned(),
            ..Applier::of(application, leftovers)
        };
        if sources(root).is_empty() {
            followed.is_open = true;
            followed.pass_over("the source", application, &application.place());
        }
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
        let Some(folder) = self.checkout.follow(&RepositoryRef::of_argo(source), path, self.application, self.followed)
        else {
            if source.given("helm").is_some() {
                self.deliver_release(Chart::Unknown, applier);
            }
            return;
        };
        applier.folder = Some(folder.clone());
        self.followed.unchecked.extend(self.other_revision(source));
        let has_plugin = source.given("plugin").is_some();
        applier.is_guess |= has_plugin;
        let overrides = [".argocd-source.yaml".to_owned(), format!(".argocd-source-{}.yaml", self.application.name())];
        if has_plugin || overrides.iter().any(|name| folder.join(name).exists()) {
            self.followed.pass_over("the plugin or parameter overrides", self.application, &source.span);
        }
        let kustomization = Kustomization::read(&folder, self.checkout.library);
        let content = match kustomization.filter(|_| source.given("helm").or(source.given("directory")).is_none()) {
            Some(kustomization) => {
                let settings = source.given("kustomize").unwrap_or(source);
                let overlay = settings.keeping(|key| OVERLAY.contains(&key) && settings.given(key).is_some());
                Content::Kustomization(
                    kustomization.with_overlay(&overlay, settings.is_true_at("ignoreMissingComponents")),
                )
            }
            None if folder.join(CHART_FILE).is_file() && source.given("directory").is_none() => {
                return self.deliver_release(Chart::Local(folder), applier);
            }
            None => Content::Files(self.files(&folder)),
        };
        self.followed.deliver(content, applier);
    }

    fn other_revision(&self, source: &Node) -> Option<Unchecked> {
        self.checkout.other_revision(source.given("targetRevision")?, self.application)
    }

    fn files(&mut self, folder: &Path) -> Vec<PathBuf> {
        let recurses = self.source.is_true_at("directory.recurse");
        let skipped = self.checkout.library.skipped.clone();
        let enters = move |path: &Path| {
            !skipped.iter().any(|it| it == path) && (!path.is_dir() || recurses && !path.join(".git").is_dir())
        };
        let glob = |field| Some(Glob::new(self.source.word_at(field)?).ok()?.compile_matcher());
        let (include, exclude) = (glob("directory.include"), glob("directory.exclude"));
        let mut files = files::search(folder, Ignored::Included, enters).unwrap_or_default();
        files.retain(|file| {
            let path = file.strip_prefix(folder).unwrap_or(file);
            include.as_ref().is_none_or(|it| it.is_match(path)) && !exclude.as_ref().is_some_and(|it| it.is_match(path))
        });
        files.retain(|file| !self.checkout.library.text(file).mentions("+argocd:skip-file-rendering"));
        let mut all = files::walker(folder).max_depth((!recurses).then_some(1)).build().flatten();
        if all.any(|entry| entry.path().extension().is_some_and(|ending| ending == "jsonnet")) {
            self.followed.pass_over("the Jsonnet", self.application, &self.source.span);
        }
        files.iter().filter_map(|file| self.checkout.library.resolve(file)).collect()
    }

    fn deliver_release(&mut self, chart: Chart, mut applier: Applier) {
        let source = self.source;
        let name = source.word_at("helm.releaseName").unwrap_or(self.application.name());
        let namespace = source.given("helm.namespace").or(applier.default_namespace.as_ref());
        let mut release = Release::new(self.application, &applier.label, name, namespace, chart);
        for file in source.items_at("helm.valueFiles") {
            self.add_values_file(&with_environment(file, &applier, self.application), &mut release);
        }
        match (source.given("helm.valuesObject"), source.given("helm.values")) {
            (Some(values), _) => release.add_values(values),
            (None, text) => text.into_iter().for_each(|text| release.add_values_text(text)),
        }
        for parameter in source.items_at("helm.parameters") {
            if let Some((name, value)) = parameter.word_at("name").zip(parameter.get("value")) {
                let value = with_environment(value, &applier, self.application);
                applier.is_guess |= value.mentions("{{");
                release.set(name, value, parameter.is_true_at("forceString"));
            }
        }
        let passed_over = |what| not_followed(what, self.application, &source.span);
        release.gaps.extend(source.items_at("helm.fileParameters").first().map(|_| passed_over("the fileParameters")));
        release.gaps.extend(applier.is_guess.then(|| passed_over("the template")));
        release
            .api_versions
            .extend(source.items_at("helm.apiVersions").iter().filter_map(Node::text).map(str::to_owned));
        release.kube_version = source.word_at("helm.kubeVersion").map(str::to_owned);
        self.followed.deliver(Content::Release(release.into()), applier);
    }

    fn add_values_file(&self, file: &Node, release: &mut Release) {
        let beside_chart = || {
            let path = Path::new(self.source.word_at("path")?).join(file.text()?);
            Some((self.source, Node::string(path.to_str()?, &file.span)))
        };
        let Some((source, path)) = in_other_source(file, sources(&self.application.root)).or_else(beside_chart) else {
            return release.lack_values_file(file);
        };
        let is_own = self.checkout.is_own(&RepositoryRef::of_argo(source), &path);
        let is_literal = file.text().is_some_and(|text| !text.contains(['*', '?', '[', '{', ':']));
        match self.checkout.find(&path).filter(|found| is_own && found.is_file()) {
            Some(found) => {
                release.add_values_file(&found, self.checkout.library);
                release.gaps.extend(self.other_revision(source));
            }
            None if is_own && is_literal && self.source.is_true_at("helm.ignoreMissingValueFiles") => {}
            None => release.lack_values_file(file),
        }
    }
}

/// Fills in Argo CD's build environment. What only Argo CD knows, such as the commit, becomes a template.
fn with_environment(text: &Node, applier: &Applier, application: &Manifest) -> Node {
    let mut parts = text.text().unwrap_or_default().split('$');
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (name, rest) = part.strip_prefix('{').and_then(|it| it.split_once('}')).unwrap_or_else(|| split_name(part));
        filled += &match (name, applier.default_namespace.as_ref().and_then(Node::text)) {
            ("ARGOCD_APP_NAME", _) => format!("{}{rest}", application.name()),
            ("ARGOCD_APP_NAMESPACE", Some(namespace)) => format!("{namespace}{rest}"),
            _ if name.starts_with("ARGOCD_") || name.starts_with("KUBE_") => format!("{{{{ {name} }}}}{rest}"),
            _ => format!("${part}"),
        };
    }
    Node::string(&filled, &text.span)
}
