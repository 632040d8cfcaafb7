//! `--render`: builds folders and charts with the real kustomize and Helm, several at a time.

mod charts;
mod output;
mod programs;
mod stage;

use std::cell::Cell;
use std::fs;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use futures::{StreamExt, TryStreamExt, stream};
use tempfile::TempDir;

use self::charts::Charts;
use self::output::Reader;
use self::programs::{Programs, shortened};
use self::stage::Stage;
use super::read::files::Text;
use super::read::trace::Origins;
use super::read::{Library, Manifest, Node, Span};
use super::repository::built::{Built, Usage};
use super::repository::collect::{collect, read_unrendered};
use super::repository::delivery::{Content, Delivery};
use super::repository::kustomization::Kustomization;
use super::repository::release::{Release, UNKNOWN_NAMESPACE};
use super::unchecked::{Reason, Unchecked};
use crate::api::names::PREFIX;
use crate::finding::{Code, Fault};

pub struct Renderer {
    programs: Programs,
    charts: Charts,
    /// For charts that stand alone.
    namespace: Option<String>,
    scratch: TempDir,
    folders_made: Cell<usize>,
    builds_done: Cell<usize>,
}

impl Renderer {
    pub fn new(chart_folders: &[PathBuf], may_fetch: bool, namespace: Option<String>) -> Result<Self> {
        let find =
            |path: &PathBuf| path.canonicalize().with_context(|| format!("cannot read --charts {}", path.display()));
        let folders = chart_folders.iter().map(find).collect::<Result<_>>()?;
        let mut scratch = tempfile::Builder::new();
        // The copies may hold secrets.
        #[cfg(unix)]
        scratch.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        Ok(Self {
            programs: Programs::default(),
            charts: Charts { folders, may_fetch, ..Charts::default() },
            namespace,
            scratch: scratch.prefix("towonel-").tempdir().context("cannot create a temporary folder")?,
            folders_made: Cell::new(0),
            builds_done: Cell::new(0),
        })
    }

    /// In the order of `deliveries`. An error means that nothing can be built, not that one folder cannot.
    pub fn build<'a>(
        &self,
        deliveries: impl ExactSizeIterator<Item = &'a Delivery>,
        library: &Library,
    ) -> Result<Vec<Built>> {
        let (total, shows_progress) = (self.builds_done.get() + deliveries.len(), io::stderr().is_terminal());
        let builds = deliveries.enumerate().map(|(index, delivery)| async move {
            let built = self.build_one(delivery, library).await?;
            self.builds_done.set(self.builds_done.get() + 1);
            if shows_progress {
                eprint!("\rRendered {} of {total} folders and charts", self.builds_done.get());
            }
            anyhow::Ok((index, built))
        });
        let at_once = std::thread::available_parallelism().map_or(1, usize::from);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let outputs: Result<Vec<_>> = runtime.block_on(stream::iter(builds).buffer_unordered(at_once).try_collect());
        if shows_progress {
            eprint!("\r\x1b[K");
        }
        let mut outputs = outputs?;
        outputs.sort_by_key(|(index, _)| *index);
        Ok(outputs.into_iter().map(|(_, built)| built).collect())
    }

    async fn build_one(&self, Delivery { content, applier }: &Delivery, library: &Library) -> Result<Built> {
        match content {
            // A loose file that nothing applies may be a patch for a tool that we do not know.
            Content::Files(_) => Ok(Built { is_exact: applier.is_some(), ..collect(content, library) }),
            Content::Kustomization(kustomization) => self.kustomization(kustomization, library).await,
            Content::Release(release) => self.release(release, applier.is_some(), library).await,
        }
    }

    async fn kustomization(&self, kustomization: &Kustomization, library: &Library) -> Result<Built> {
        let (scratch, label) = (self.new_folder()?, library.name(&kustomization.folder));
        let copy_failed = || format!("cannot copy {label} to a temporary folder");
        let mut stage = Stage::new(kustomization, scratch.join("tree"), library).with_context(copy_failed)?;
        let mut built = Built { is_exact: true, ..Built::default() };
        for (release, file) in std::mem::take(&mut stage.charts) {
            if let Some(text) = self.helm(&release, true, library, &mut stage.origins, &mut built).await? {
                fs::write(file, text.content)?;
            }
        }
        let lacks_objects = !stage.left_out.is_empty() || !built.releases.is_empty();
        stage.finish(lacks_objects).with_context(copy_failed)?;
        let outcome = self.programs.kustomize(&stage.inside(&kustomization.folder), &scratch).await?;
        fs::remove_dir_all(&scratch)?;

        let place = kustomization.root.span.point();
        let files: Vec<_> = stage.resources.iter().map(|path| library.file(path)).collect();
        built.unchecked.extend(
            files.iter().flat_map(|file| file.unchecked.iter().filter(|it| it.reason != Reason::Template)).cloned(),
        );
        built.unchecked.append(&mut stage.left_out);
        match outcome {
            Ok(text) => {
                built
                    .files
                    .extend(stage.resources.iter().chain(&stage.other_files).map(|path| (path.clone(), Usage::Judged)));
                let folder = Some(&*kustomization.folder);
                Reader { library, origins: &stage.origins, folder, place: &place, label: &label }
                    .read(text, &mut built);
            }
            Err(complaint) => {
                let manifests = || files.iter().flat_map(|file| &file.manifests);
                let mentions_us = stage.mentions_us || manifests().any(Manifest::mentions_us);
                // The cluster keeps what it had, and reading the files comes closer to that than nothing does.
                built = Built {
                    unchecked: built.unchecked,
                    ..collect(&Content::Kustomization(kustomization.clone()), library)
                };
                let working_folder = stage.inside(library.working_folder()).join("");
                let complaint = without(&without(&complaint, &working_folder), &scratch.join("tree"));
                fail(&label, "kustomize", &complaint, &place, mentions_us, !lacks_objects, &mut built);
            }
        }
        Ok(built)
    }

    async fn release(&self, release: &Release, is_installed: bool, library: &Library) -> Result<Built> {
        let (mut built, mut origins, place) = (Built::default(), Origins::default(), release.manifest.place());
        release.patches.iter().for_each(|patch| origins.add(patch));
        let Some(mut text) = self.helm(release, is_installed, library, &mut origins, &mut built).await? else {
            return Ok(built);
        };
        if !release.patches.is_empty() {
            let scratch = self.new_folder()?;
            fs::write(scratch.join("chart.yaml"), &text.content)?;
            let patches = release.patches.iter().map(|patch| patch.keeping(|key| ["patch", "target"].contains(&key)));
            let kustomization = Node::empty(&place).with("patches", Node::list(patches, &place));
            let kustomization =
                kustomization.with("resources", Node::list([Node::string("chart.yaml", &place)], &place));
            fs::write(scratch.join("kustomization.yaml"), kustomization.to_json().to_string())?;
            match self.programs.kustomize(&scratch, &scratch).await? {
                Ok(patched) => text = patched,
                Err(complaint) => {
                    let complaint = without(&complaint, &scratch);
                    fail(&release.label, "kustomize", &complaint, &place, release.mentions_us(), true, &mut built);
                }
            }
        }
        if !is_installed {
            let help = "it is rendered with its default values; add the HelmRelease or Application that installs it";
            let output = &text.content;
            let may_publish = output.contains(PREFIX) || output.contains("parentRefs");
            let has_other_values = release.chart_files().iter().any(|path| {
                !path.ends_with("values.yaml")
                    && library.file(path).manifests.iter().any(|it| it.written_kind().is_empty())
            });
            let unchecked = release.unchecked(Reason::NotApplied, &release.label).helped_by(help);
            built.unchecked.extend((may_publish || has_other_values).then_some(unchecked));
        }
        Reader { library, origins: &origins, folder: None, place: &place, label: &release.label }
            .read(text, &mut built);
        built.is_exact = true;
        Ok(built)
    }

    /// `None` if the chart is missing or fails, and is read by its values instead.
    async fn helm(
        &self,
        release: &Release,
        is_installed: bool,
        library: &Library,
        origins: &mut Origins,
        built: &mut Built,
    ) -> Result<Option<Text>> {
        let unrendered = release.unchecked(Reason::UnrenderedChart, &release.label);
        let chart = match self.chart(&release.chart, library, 0).await? {
            Ok(chart) => chart,
            Err(help) => {
                read_unrendered(release, unrendered.helped_by(help), library, built);
                return Ok(None);
            }
        };
        let scratch = self.new_folder()?;
        let values = scratch.join("values.json");
        fs::write(&values, release.values.to_json().to_string())?;
        let unknown = format!("${{{UNKNOWN_NAMESPACE}}}");
        let namespace =
            release.namespace.as_ref().and_then(Node::text).or(self.namespace.as_deref()).unwrap_or(&unknown);
        let outcome = self.programs.helm_template(&chart, &release.name, namespace, &values, &scratch).await?;
        fs::remove_dir_all(&scratch)?;
        let text = match outcome {
            Ok(text) => text,
            Err(complaint) => {
                // With some values unknown, or the cluster not at hand, a sound chart may fail here.
                let is_certain = is_installed && release.chart.folder().is_some() && release.is_fully_known();
                let (complaint, place) = (without(&complaint, &chart), release.manifest.place());
                fail(&release.label, "Helm", &complaint, &place, release.mentions_us(), is_certain, built);
                read_unrendered(
                    release,
                    unrendered.helped_by("they do not build, so they are read by their values"),
                    library,
                    built,
                );
                return Ok(None);
            }
        };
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

    fn new_folder(&self) -> Result<PathBuf> {
        let folder = self.scratch.path().join(self.folders_made.replace(self.folders_made.get() + 1).to_string());
        fs::create_dir(&folder)?;
        Ok(folder.canonicalize()?)
    }
}

/// Only a failure that is surely the files' own, in a build that mentions us, is ours to stop a commit for.
fn fail(
    label: &str,
    program: &str,
    complaint: &str,
    place: &Span,
    mentions_us: bool,
    is_certain: bool,
    built: &mut Built,
) {
    let complaint = shortened(complaint);
    let unchecked = Unchecked::new(Reason::BuildFailed, format!("{label} ({complaint})"));
    built.unchecked.push(unchecked.at(place).mentioning_us(mentions_us));
    if mentions_us && is_certain {
        let help = "repair it: nothing in it is applied until then";
        let fault = Fault::new(Code::BuildFailed, format!("{program} cannot build {label}: {complaint}"), help);
        built.failure = Some((fault, place.clone()));
    }
}

fn without(complaint: &str, temporary: &Path) -> String {
    complaint.replace(&*temporary.to_string_lossy(), "")
}
