//! `--render`: builds folders and charts with the real kustomize and Helm, several at a time.

mod charts;
mod complaint;
mod failure;
mod helm;
mod output;
mod programs;
mod scratch;
mod stage;

use std::cell::Cell;
use std::fs;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Context, Result};
use futures::{StreamExt, TryStreamExt, stream};

use self::charts::Charts;
use self::failure::RenderFailure;
use self::helm::Helm;
use self::output::Reader;
use self::programs::Programs;
use self::scratch::Scratch;
use self::stage::Stage;
use super::read::{Library, Manifest};
use super::repository::built::{Built, Usage};
use super::repository::collect::collect;
use super::repository::delivery::{Content, Delivery};
use super::repository::kustomization::Kustomization;
use super::unchecked::Reason;

pub struct Renderer {
    programs: Rc<Programs>,
    scratch: Rc<Scratch>,
    helm: Helm,
    builds_done: Cell<usize>,
}

impl Renderer {
    pub fn new(chart_folders: &[PathBuf], may_fetch: bool, namespace: Option<String>) -> Result<Self> {
        let find =
            |path: &PathBuf| path.canonicalize().with_context(|| format!("cannot read --charts {}", path.display()));
        let folders = chart_folders.iter().map(find).collect::<Result<_>>()?;
        let (programs, scratch) = (Rc::new(Programs::default()), Rc::new(Scratch::new()?));
        let charts = Charts {
            programs: programs.clone(),
            scratch: scratch.clone(),
            folders,
            may_fetch,
            found: Default::default(),
        };
        Ok(Self {
            helm: Helm { programs: programs.clone(), scratch: scratch.clone(), charts, namespace },
            programs,
            scratch,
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
            Content::Release(release) => self.helm.build(release, applier.is_some(), library).await,
        }
    }

    async fn kustomization(&self, kustomization: &Kustomization, library: &Library) -> Result<Built> {
        let (scratch, label) = (self.scratch.new_folder()?, library.name(&kustomization.folder));
        let copy_failed = || format!("cannot copy {label} to a temporary folder");
        let mut stage = Stage::new(kustomization, scratch.join("tree"), library).with_context(copy_failed)?;
        let mut built = Built { is_exact: true, ..Built::default() };
        for (release, file) in std::mem::take(&mut stage.charts) {
            if let Some(text) = self.helm.template(&release, true, library, &mut stage.origins, &mut built).await? {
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
            Err(errors) => {
                let manifests = || files.iter().flat_map(|file| &file.manifests);
                let mentions_us = stage.mentions_us || manifests().any(Manifest::mentions_us);
                // The cluster keeps what it had, and reading the files comes closer to that than nothing does.
                built = Built {
                    unchecked: built.unchecked,
                    ..collect(&Content::Kustomization(kustomization.clone()), library)
                };
                let working_folder = stage.inside(library.working_folder()).join("");
                let failure = RenderFailure {
                    label: &label,
                    program: "kustomize",
                    place,
                    mentions_us,
                    is_certain: !lacks_objects,
                };
                failure.report(&errors, &[&working_folder, &scratch.join("tree")], &mut built);
            }
        }
        Ok(built)
    }
}
