//! Renders one release.

use std::fs;
use std::path::Path;
use std::rc::Rc;

use anyhow::Result;

use super::charts::Charts;
use super::failure::RenderFailure;
use super::output::Reader;
use super::programs::{GATEWAY_VERSIONS, Programs};
use super::scratch::Scratch;
use crate::api::names::{GATEWAY_GROUP, PREFIX};
use crate::lint::read::files::{self, FileText};
use crate::lint::read::{Context, Library, Node, Origins};
use crate::lint::repository::built::{Built, Usage};
use crate::lint::repository::collect::read_unrendered;
use crate::lint::repository::release::{Release, UNKNOWN_NAMESPACE};
use crate::lint::unchecked::Reason;

/// Signs of a template whose object may be published.
const PUBLISHING: [&str; 5] = [PREFIX, "parentRefs", "kind: Service\n", "kind: Ingress\n", "kind: Gateway\n"];

pub struct Helm {
    pub programs: Rc<Programs>,
    pub scratch: Rc<Scratch>,
    pub charts: Charts,
    /// For charts that stand alone.
    pub namespace: Option<String>,
}

impl Helm {
    pub async fn build(&self, release: &Release, is_installed: bool, library: &Library) -> Result<Built> {
        let (mut built, mut origins, place) = (Built::default(), Origins::default(), release.manifest.place());
        release.patches.iter().for_each(|patch| origins.add(patch));
        let Some(mut text) = self.template(release, is_installed, library, &mut origins, &mut built).await? else {
            return Ok(built);
        };
        if !release.patches.is_empty() {
            text = self.post_render(release, text, &mut built).await?;
        }
        let is_other_values = |path: &Path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            !["values.yaml", "Chart.yaml", "values.schema.json"].contains(&&*name)
                && !path.iter().any(|part| part == "templates" || part == "crds")
        };
        let may_publish = || {
            [PREFIX, "parentRefs"].iter().any(|sign| text.content.contains(sign))
                || release.chart_files().iter().any(|path| is_other_values(path))
        };
        if !is_installed && may_publish() {
            let help = "it is rendered with its default values; add the HelmRelease or Application that installs it";
            built.unchecked.push(release.unchecked(Reason::NotApplied, &release.label).helped_by(help));
        }
        Reader { library, origins: &origins, folder: None, place: &place, label: &release.label }
            .read(text, &mut built);
        if !release.gaps.is_empty() {
            let context = Rc::new(Context { lacks_values: true, ..Context::new(library.context.backends) });
            built.manifests.iter_mut().for_each(|manifest| manifest.context = context.clone());
        }
        Ok(Built { is_exact: true, ..built })
    }

    /// `None` if the chart is missing or fails, and is read by its values instead.
    pub async fn template(
        &self,
        release: &Release,
        is_installed: bool,
        library: &Library,
        origins: &mut Origins,
        built: &mut Built,
    ) -> Result<Option<FileText>> {
        let unrendered = |help| release.unchecked(Reason::UnrenderedChart, &release.label).helped_by(help);
        let chart = match self.charts.find(&release.chart, library, 0).await? {
            Ok(chart) => chart,
            Err(help) => {
                read_unrendered(release, unrendered(help), library, built);
                return Ok(None);
            }
        };
        let scratch = self.scratch.new_folder()?;
        let unknown = format!("${{{UNKNOWN_NAMESPACE}}}");
        let namespace =
            release.namespace.as_ref().and_then(Node::text).or(self.namespace.as_deref()).unwrap_or(&unknown);
        let outcome = self.programs.helm_template(&chart, release, namespace, &scratch).await?;
        fs::remove_dir_all(&scratch)?;
        let curious = templates_that_ask_the_cluster(&chart, release);
        let text = match outcome {
            Ok(text) => text,
            Err(errors) => {
                // With some values unknown, or the cluster not at hand, a sound chart may fail here.
                let is_certain =
                    is_installed && release.chart.folder().is_some() && release.is_fully_known() && curious.is_empty();
                RenderFailure { is_certain, ..RenderFailure::of_release(release, "Helm") }.report(
                    &errors,
                    &[&chart],
                    built,
                );
                read_unrendered(
                    release,
                    unrendered("they do not build, so they are read by their values"),
                    library,
                    built,
                );
                return Ok(None);
            }
        };
        if curious.iter().any(|template| PUBLISHING.iter().any(|sign| template.contains(sign))) {
            let unchecked = release.unchecked(Reason::DependsOnUnknown, &format!("the chart of {}", release.label));
            built.unchecked.push(unchecked.helped_by("it asks the cluster what exists; compare with `plan --cluster`"));
        }
        built.unchecked.extend(release.gaps.iter().cloned());
        origins.add(&release.values);
        let files = release.chart_files();
        for path in &files {
            let file = library.file(path);
            file.manifests.iter().map(|it| &it.root).chain(&file.template_keys).for_each(|root| origins.add(root));
        }
        built.files.extend(files.into_iter().chain(release.values_files.clone()).map(|path| (path, Usage::Judged)));
        Ok(Some(text))
    }

    /// If the patches fail, the chart's own output stands.
    async fn post_render(&self, release: &Release, text: FileText, built: &mut Built) -> Result<FileText> {
        let (scratch, place) = (self.scratch.new_folder()?, release.manifest.place());
        let patches = release.patches.iter().map(|patch| patch.keeping(|key| ["patch", "target"].contains(&key)));
        let kustomization = (Node::empty(&place).with("patches", Node::list(patches, &place)))
            .with("resources", Node::list([Node::string("chart.yaml", &place)], &place));
        fs::write(scratch.join("chart.yaml"), &text.content)?;
        fs::write(scratch.join("kustomization.yaml"), kustomization.to_json().to_string())?;
        Ok(self.programs.kustomize(&scratch, &scratch).await?.unwrap_or_else(|errors| {
            RenderFailure::of_release(release, "kustomize").report(&errors, &[&scratch], built);
            text
        }))
    }
}

/// The text of each that looks an object up, or asks for an API that Helm is not told of. An archive is not opened.
fn templates_that_ask_the_cluster(chart: &Path, release: &Release) -> Vec<String> {
    let is_told = |question: &str| {
        let api = question.split('"').nth(1).unwrap_or_default();
        let (group, version) = api.split_once('/').unwrap_or(("", api));
        group == GATEWAY_GROUP && GATEWAY_VERSIONS.iter().any(|known| version.starts_with(known))
            || ["", "apps", "networking.k8s.io", "towonel.io"].contains(&group) && !api.is_empty()
            || release.api_versions.iter().any(|known| known == api)
    };
    let paths = files::walker(chart).build().flatten().map(ignore::DirEntry::into_path);
    let templates = paths.filter(|path| path.is_file() && path.iter().any(|part| part == "templates"));
    let texts = templates.filter_map(|path| Some(files::read(&path).ok()??.content));
    texts.filter(|text| text.contains("lookup ") || !text.split("APIVersions.Has").skip(1).all(is_told)).collect()
}
