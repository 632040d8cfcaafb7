//! A Helm chart with its values, whoever installs it, and how it is read when it cannot be rendered.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::kustomization::{Kustomization, Target};
use crate::lint::embedded::{self, Embedder, Found};
use crate::lint::read::files::Ignored;
use crate::lint::read::manifest::mentions_us;
use crate::lint::read::node::Value;
use crate::lint::read::{Context, Library, Manifest, Node, Quoting, files, yaml};
use crate::lint::unchecked::{Reason, Unchecked, not_followed};

pub const CHART_FILE: &str = "Chart.yaml";
/// The variable that Helm is given as the namespace when that is unknown. It never has a value.
pub const UNKNOWN_NAMESPACE: &str = "RELEASE_NAMESPACE";

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Chart {
    /// Canonical.
    Local(PathBuf),
    Remote(RemoteChart),
    Unknown,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct RemoteChart {
    pub repository: Option<String>,
    pub name: String,
    pub version: Option<String>,
}

#[derive(Clone)]
pub struct Release {
    /// The document that asks for it.
    pub manifest: Manifest,
    pub label: String,
    pub name: String,
    pub namespace: Option<Node>,
    pub chart: Chart,
    /// What Helm is given.
    pub values: Node,
    /// The same, before Flux has filled in the release's own variables.
    written_values: Node,
    pub values_files: Vec<PathBuf>,
    /// kustomize's, for what Helm renders.
    pub patches: Vec<Node>,
    /// Those of its values that are in a Secret, or elsewhere out of reach.
    pub gaps: Vec<Unchecked>,
    /// What Helm is to take the cluster for.
    pub api_versions: Vec<String>,
    pub kube_version: Option<String>,
}

impl Chart {
    pub fn remote(repository: Option<&str>, name: Option<&str>, version: Option<&str>) -> Self {
        let (repository, version) = (repository.map(str::to_owned), version.map(str::to_owned));
        name.map_or(Self::Unknown, |name| Self::Remote(RemoteChart { repository, name: name.to_owned(), version }))
    }

    pub fn folder(&self) -> Option<&Path> {
        if let Self::Local(folder) = self { Some(folder) } else { None }
    }
}

impl Release {
    pub fn new(manifest: &Manifest, label: &str, name: &str, namespace: Option<&Node>, chart: Chart) -> Self {
        let values = Node::empty(&manifest.root.span);
        Self {
            manifest: manifest.clone(),
            label: label.to_owned(),
            name: name.to_owned(),
            namespace: namespace.cloned(),
            chart,
            written_values: values.clone(),
            values,
            values_files: Vec::new(),
            patches: Vec::new(),
            gaps: Vec::new(),
            api_versions: Vec::new(),
            kube_version: None,
        }
    }

    /// A chart that nothing in the input installs, with its default values.
    pub fn of_folder(folder: &Path, library: &Library, context: &Rc<Context>) -> Self {
        let file = folder.join(CHART_FILE);
        let manifest = Manifest::new(library.text(&file), Quoting::SpanAlone, context);
        let description = library.documents(&file);
        let name = description.first().and_then(|chart| chart.word_at("name")).unwrap_or("release-name");
        Self::new(&manifest, &format!("Chart/{name}"), name, None, Chart::Local(folder.to_owned()))
    }

    /// k3s's HelmChart.
    pub fn of_helm_chart(manifest: &Manifest) -> Self {
        let root = &manifest.root;
        let chart = Chart::remote(root.word_at("spec.repo"), root.word_at("spec.chart"), root.word_at("spec.version"));
        let namespace = root.given("spec.targetNamespace").or(root.given("metadata.namespace"));
        let mut release = Self::new(manifest, &manifest.label(), manifest.name(), namespace, chart);
        root.given("spec.values").into_iter().for_each(|values| release.add_values(values));
        root.given("spec.valuesContent").into_iter().for_each(|text| release.add_values_text(text));
        root.entries_at("spec.set").iter().for_each(|entry| release.set(&entry.key, entry.node.clone(), false));
        release.gaps.extend(root.given("spec.valuesSecrets").map(|it| not_followed("the Secrets", manifest, &it.span)));
        release
    }

    /// An item of a kustomization's `helmCharts`.
    pub fn of_item(item: &Node, kustomization: &Kustomization, namespace: Option<&Node>, library: &Library) -> Self {
        let find = |written: &str| match kustomization.resolve(written, library) {
            Target::Local(path) => Some(path),
            Target::Elsewhere | Target::Missing => None,
        };
        let (chart_name, version) = (item.word_at("name"), item.word_at("version"));
        let home = kustomization.root.word_at("helmGlobals.chartHome").unwrap_or("charts");
        let chart = match chart_name.and_then(|name| find(&format!("{home}/{name}"))) {
            Some(folder) => Chart::Local(folder),
            None => Chart::remote(item.word_at("repo"), chart_name, version),
        };
        let manifest = Manifest::new(item.clone(), Quoting::SpanAlone, &library.context);
        let name = item.word_at("releaseName").unwrap_or("release-name");
        let label = format!("Chart/{}", item.word_at("releaseName").or(chart_name).unwrap_or(name));
        let mut release = Self::new(&manifest, &label, name, namespace.or(item.given("namespace")), chart);
        let add_file = |release: &mut Self, written: &Node| match written.text().and_then(find) {
            Some(path) => release.add_values_file(&path, library),
            None => release.lack_values_file(written),
        };
        let (file, inline) = (item.given("valuesFile"), item.given("valuesInline"));
        let merge = item.word_at("valuesMerge").filter(|_| inline.is_some());
        inline.filter(|_| merge == Some("merge")).into_iter().for_each(|values| release.add_values(values));
        file.filter(|_| merge != Some("replace")).into_iter().for_each(|file| add_file(&mut release, file));
        inline.filter(|_| merge != Some("merge")).into_iter().for_each(|values| release.add_values(values));
        item.items_at("additionalValuesFiles").iter().for_each(|file| add_file(&mut release, file));
        release
    }

    pub fn add_values(&mut self, values: &Node) {
        self.add_own_values(Some(values), Some(values));
    }

    pub fn add_own_values(&mut self, written: Option<&Node>, filled: Option<&Node>) {
        if let Some((written, filled)) = written.zip(filled).filter(|(_, filled)| filled.is_map()) {
            self.written_values = self.written_values.merged(written);
            self.values = self.values.merged(filled);
        }
    }

    pub fn add_values_text(&mut self, text: &Node) {
        let documents = yaml::embedded(text);
        if documents.is_empty() && !text.text().is_some_and(yaml::is_blank) {
            self.gaps.push(Unchecked::new(Reason::Unreadable, format!("the values of {}", self.label)).at(&text.span));
        }
        documents.iter().for_each(|values| self.add_values(values));
    }

    pub fn add_values_file(&mut self, path: &Path, library: &Library) {
        self.add_values_text(&library.text(path));
        // It is checked by itself too.
        library.file(path);
        self.values_files.push(path.to_owned());
    }

    pub fn lack_values_file(&mut self, written: &Node) {
        // A URL may hold a token.
        let shown = written.text().filter(|text| !text.contains("://")).unwrap_or("a values file");
        self.gaps.push(Unchecked::new(Reason::NotInInput, format!("{shown} of {}", self.label)).at(&written.span));
    }

    /// Helm's `--set`, for a path of plain keys. Any other is unchecked.
    pub fn set(&mut self, path: &str, value: Node, is_string: bool) {
        let text = value.text().unwrap_or_default();
        let keys: Vec<_> = path.replace("\\.", "\0").split('.').map(|key| key.replace('\0', ".")).collect();
        if path.contains('[') || text.starts_with('{') || keys.len() > 32 {
            let unchecked = Unchecked::new(Reason::DependsOnUnknown, format!("{path} of {}", self.label));
            return self.gaps.push(unchecked.at(&value.span).helped_by("write the list in the values instead"));
        }
        let is_typed = !is_string && (["true", "false", "null"].contains(&text) || text.parse::<i64>().is_ok());
        let value =
            Node { value: if is_typed { Value::Plain(text.into()) } else { Value::Quoted(text.into()) }, ..value };
        let keys: Vec<_> = keys.iter().map(String::as_str).collect();
        self.add_values(&Node::empty(&value.span).with_steps(&keys, value));
    }

    /// The files of a chart in the repository.
    pub fn chart_files(&self) -> Vec<PathBuf> {
        self.chart
            .folder()
            .and_then(|folder| files::search(folder, Ignored::Included, |_| true).ok())
            .unwrap_or_default()
    }

    pub fn is_fully_known(&self) -> bool {
        self.gaps.is_empty() && !self.values.mentions("${") && !self.name.contains(['$', '{'])
    }

    pub fn mentions_us(&self) -> bool {
        mentions_us(&self.written_values) || self.patches.iter().any(mentions_us)
    }

    pub fn unchecked(&self, reason: Reason, subject: &str) -> Unchecked {
        Unchecked::new(reason, subject).at(&self.manifest.place()).mentioning_us(self.mentions_us())
    }

    /// The objects that the values describe, over the defaults of a chart in the repository.
    pub fn infer(&self, library: &Library, mut context: Context) -> Found {
        let defaults = self.chart.folder().map(|folder| library.documents(&folder.join("values.yaml")));
        let values = defaults.iter().flatten().fold(self.written_values.clone(), |over, under| under.merged(&over));
        context.altered_by.extend(self.patches.iter().map(|patch| patch.to_json().to_string().into()));
        context.is_incomplete = !self.gaps.is_empty();
        let manifest = Manifest { context: context.into(), ..self.manifest.clone() };
        let owner =
            Embedder { manifest: &manifest, label: &self.label, name: &self.name, namespace: self.namespace.as_ref() };
        embedded::in_values(&owner, &values)
    }
}
