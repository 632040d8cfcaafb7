//! Follows the roots as the controllers would: builds each folder, and then whatever that one applies.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, ensure};

use super::built::{Built, Usage};
use super::checkout::Checkout;
use super::cluster::Cluster;
use super::collect::collect;
use super::controllers::follow;
use super::delivery::{Applier, Content, Delivery, Followed};
use super::gather::Gathering;
use super::roots::Root;
use super::store::StoredConfig;
use crate::lint::Options;
use crate::lint::read::{DocumentRole, Manifest, Standing};
use crate::lint::report::CheckReport;
use crate::lint::unchecked::{Reason, Unchecked};
use crate::lint::variables::{Leftovers, Unset};

/// Folders that each apply the next one several times would otherwise multiply without end.
const MAX_FOLDERS: usize = 100_000;
/// How many releases are in hand at a time, to bound memory.
const RELEASES_AT_ONCE: usize = 1000;

pub struct Walk<'a> {
    checkout: Checkout<'a>,
    options: &'a Options,
    report: &'a mut CheckReport,
    clusters: Vec<Gathering>,
    queues: Queues,
    pub progress: WalkProgress,
}

#[derive(Default)]
struct Queues {
    to_build: Vec<Job>,
    /// Built, but waiting for the ConfigMaps that hold its variables.
    to_fill: VecDeque<(Job, Built)>,
    /// HelmReleases, which wait for every ConfigMap and source.
    to_install: VecDeque<(Position, Manifest)>,
}

#[derive(Default)]
pub struct WalkProgress {
    pub usage: HashMap<PathBuf, Usage>,
    /// How many folders of the repository resources have applied.
    pub folders_applied: usize,
    /// Something that was not followed may apply further folders.
    pub is_open: bool,
    followed: HashSet<(usize, String, Site)>,
}

/// Where an applier is written, and the folder that it names.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Site {
    file: Rc<str>,
    offset: u32,
    folder: PathBuf,
}

#[derive(Clone)]
struct Position {
    cluster: usize,
    /// The appliers that led here.
    chain: Rc<[Site]>,
}

struct Job {
    position: Position,
    delivery: Delivery,
    /// A root's file or folder.
    root: Option<PathBuf>,
}

impl<'a> Walk<'a> {
    pub fn new(checkout: Checkout<'a>, options: &'a Options, report: &'a mut CheckReport) -> Self {
        Self {
            checkout,
            options,
            report,
            clusters: Vec::new(),
            queues: Queues::default(),
            progress: WalkProgress::default(),
        }
    }

    pub fn cluster(&mut self, name: &str, is_guess: bool) -> usize {
        self.clusters.iter().position(|it| it.cluster.name == name).unwrap_or_else(|| {
            let mut gathering = Gathering::default();
            gathering.cluster = Cluster { name: name.to_owned(), is_guess, ..Cluster::default() };
            self.clusters.push(gathering);
            self.clusters.len() - 1
        })
    }

    pub fn start(&mut self, cluster: usize, root: Root) {
        let (position, delivery) =
            (Position { cluster, chain: [].into() }, Delivery { content: root.content, applier: None });
        self.queues.to_build.push(Job { position, delivery, root: Some(root.path) });
    }

    /// For a folder that a resource outside the input applies.
    pub fn note_unseen_parent(&mut self, cluster: usize, folder: &Path) {
        self.clusters[cluster].has_unseen_patches = true;
        let unchecked = Unchecked::new(Reason::NotInInput, format!("what applies {}", self.checkout.name(folder)));
        self.report.unchecked.push(unchecked.helped_by("check the whole repository, or the cluster's own folder"));
    }

    pub fn run(&mut self) -> Result<()> {
        loop {
            ensure!(self.progress.folders_applied <= MAX_FOLDERS, "the input applies more than {MAX_FOLDERS} folders");
            if !self.queues.to_build.is_empty() {
                self.build()?;
            } else if let Some((job, built)) = self.queues.to_fill.pop_front() {
                // What it waits for is not in the repository.
                self.fill(job, built);
            } else if self.queues.to_install.is_empty() {
                return Ok(());
            } else {
                let count = self.queues.to_install.len().min(RELEASES_AT_ONCE);
                for (position, release) in self.queues.to_install.drain(..count).collect::<Vec<_>>() {
                    let store = &self.clusters[position.cluster].store;
                    self.enqueue(
                        &position,
                        follow(&self.checkout, store, &release, release.variables().map(Rc::as_ref)),
                    );
                }
            }
        }
    }

    pub fn finish(self) -> (Vec<Cluster>, HashMap<PathBuf, Usage>) {
        (self.clusters.into_iter().map(Gathering::finish).collect(), self.progress.usage)
    }

    fn build(&mut self) -> Result<()> {
        let (jobs, library) = (std::mem::take(&mut self.queues.to_build), self.checkout.library);
        let outputs = match &self.options.renderer {
            Some(renderer) => renderer.build(jobs.iter().map(|job| &job.delivery), library)?,
            None => jobs.iter().map(|job| collect(&job.delivery.content, library)).collect(),
        };
        for (job, mut built) in jobs.into_iter().zip(outputs) {
            let gathering = &mut self.clusters[job.position.cluster];
            let has_failed = built.unchecked.iter().any(|unchecked| unchecked.reason == Reason::BuildFailed);
            gathering.has_unseen_patches |= has_failed && built.manifests.iter().any(|it| it.role().applies_folders());
            for manifest in &mut built.manifests {
                job.delivery.applier.iter().for_each(|applier| applier.finish(manifest));
                // A build may hold the very ConfigMap that its own variables come from.
                if matches!(manifest.role(), DocumentRole::Settings | DocumentRole::FluxSource) {
                    let is_final = !manifest.root.mentions("${");
                    gathering.store.insert(StoredConfig {
                        manifest: manifest.clone(),
                        leftovers: Leftovers::new(),
                        is_final,
                    });
                    self.checkout.learn(manifest);
                }
            }
            self.queues.to_fill.push_back((job, built));
        }
        for (job, built) in std::mem::take(&mut self.queues.to_fill) {
            if self.clusters[job.position.cluster].store.settles(job.delivery.applier.as_ref()) {
                self.fill(job, built);
            } else {
                self.queues.to_fill.push_back((job, built));
            }
        }
        Ok(())
    }

    /// Gives a build's objects their variables, follows those that apply others, and gathers the rest.
    fn fill(&mut self, Job { position, delivery, root }: Job, mut built: Built) {
        let applier = delivery.applier.as_ref();
        let root_folder = root.as_deref().filter(|_| !matches!(delivery.content, Content::Files(_)));
        let folder = applier.map_or(root_folder, |applier| applier.folder.as_deref());
        let context = self.clusters[position.cluster].context(applier, folder, self.options);
        for manifest in &mut built.manifests {
            manifest.context = manifest.context.within(&context);
            if !built.is_exact && !self.options.rendered && manifest.is_fragment() {
                manifest.standing = Standing::Patch;
            }
        }
        let mut applied = self.applied_by(&position, &built, applier.is_none());
        // A root that applies itself is built again, with the settings that it gives itself.
        let is_root = |it: &Delivery| root.is_some() && it.applier.as_ref().is_some_and(|it| it.folder == root);
        if let Some(own) = applied.iter().position(|followed| followed.deliveries.iter().any(is_root)) {
            return self.enqueue(&position, applied.swap_remove(own));
        }
        applied.into_iter().for_each(|followed| self.enqueue(&position, followed));

        let gathering = &mut self.clusters[position.cluster];
        if let Some(applier) = applier.filter(|_| built.may_publish()) {
            self.report.unpruned.extend(applier.unpruned());
            let has_variables = built.manifests.iter().any(|it| it.may_publish() && it.root.mentions("${"));
            built.unchecked.extend(gathering.store.unseen_override(applier).filter(|_| has_variables));
        }
        let charts = gathering.take(&mut built, applier, &context, self.checkout.library);
        self.queues.to_install.extend(charts.into_iter().map(|chart| (position.clone(), chart)));
        if let Some((fault, span)) = built.failure {
            self.report.add_build_failure(fault, &span, &gathering.cluster.name, self.options);
        }
        self.report.unchecked.append(&mut built.unchecked);
        self.progress.is_open |= built.is_open;
        for (path, usage) in built.files {
            self.progress.usage.entry(path).and_modify(|known| *known = usage.max(*known)).or_insert(usage);
        }
    }

    fn applied_by(&self, position: &Position, built: &Built, is_root: bool) -> Vec<Followed> {
        // Nothing is known to substitute in a root, so only what was supplied is filled in there.
        let supplied = is_root.then(|| self.options.variables.clone().with_others(Unset::Kept));
        let appliers =
            built.manifests.iter().filter(|it| it.role().applies_folders() && it.standing == Standing::Whole);
        let follow = |manifest: &Manifest| {
            let variables = manifest.variables().map(|own| supplied.as_ref().unwrap_or(own));
            follow(&self.checkout, &self.clusters[position.cluster].store, manifest, variables)
        };
        appliers.map(follow).collect()
    }

    fn enqueue(&mut self, from: &Position, Followed { deliveries, unchecked, is_open }: Followed) {
        self.progress.is_open |= is_open;
        self.report.unchecked.extend(unchecked);
        for delivery in deliveries {
            let Some(applier) = &delivery.applier else { continue };
            let mut chain = from.chain.clone();
            if let Some(folder) = applier.folder.clone() {
                let site = Site { file: applier.place.source.name.clone(), offset: applier.place.start, folder };
                if !self.enters(from, applier, &site, matches!(delivery.content, Content::Release(_))) {
                    continue;
                }
                self.progress.folders_applied += 1;
                chain = chain.iter().cloned().chain([site]).collect();
            }
            let cluster = applier.destination.as_ref().map_or(from.cluster, |name| self.cluster(name, false));
            self.queues.to_build.push(Job { position: Position { cluster, chain }, delivery, root: None });
        }
    }

    /// Whether to build a folder of the repository. A chart that cannot be read still has its release's values.
    fn enters(&mut self, from: &Position, applier: &Applier, site: &Site, is_chart: bool) -> bool {
        // One Application may install a chart twice, with other values.
        let is_new = self.progress.followed.insert((from.cluster, applier.label.clone(), site.clone())) || is_chart;
        if !is_new || from.chain.contains(site) {
            return false;
        }
        let (library, folder) = (self.checkout.library, &site.folder);
        let subject = || format!("{} of {}", self.checkout.name(folder), applier.label);
        if from.chain.iter().filter(|earlier| earlier.folder == *folder).count() > 1 {
            let unchecked = Unchecked::new(Reason::NotFollowed, subject()).at(&applier.place);
            self.report.unchecked.push(unchecked.helped_by("the folder applies itself again and again"));
            return false;
        }
        if !library.may_read(folder) {
            let unchecked = Unchecked::new(Reason::NotInInput, subject()).at(&applier.place);
            self.report.unchecked.push(unchecked.settled_by_rendering());
            self.progress.is_open = true;
        }
        is_chart || library.may_enter(folder)
    }
}
