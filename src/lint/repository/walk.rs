//! Follows the roots as the controllers would: builds each folder, and then whatever that one applies.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, ensure};

use super::built::{Built, Usage};
use super::checkout::Checkout;
use super::collect::collect;
use super::delivery::{Applier, Content, Delivery, Followed};
use super::release::{Release, UNKNOWN_NAMESPACE};
use super::roots::Root;
use super::store::{Store, Stored};
use super::{Cluster, follow};
use crate::api::Kind;
use crate::lint::Options;
use crate::lint::embedded::{self, Found};
use crate::lint::read::{Context, Manifest, Role, Standing};
use crate::lint::report::Report;
use crate::lint::unchecked::{Reason, Unchecked};
use crate::lint::variables::{Leftovers, Unset, Variables};

/// Resources that apply each other's folders under new names would never end.
const MAX_BUILDS: usize = 100_000;

pub struct Walk<'a> {
    checkout: Checkout<'a>,
    options: &'a Options,
    report: &'a mut Report,
    clusters: Vec<Filling>,
    pub usage: HashMap<PathBuf, Usage>,
    /// Some resource applies a folder of the repository.
    pub is_managed: bool,
    /// Something that was not followed may apply further folders.
    pub is_open: bool,
    to_build: Vec<Job>,
    /// Built, but waiting for the ConfigMaps that hold its variables.
    to_fill: VecDeque<(Job, Built)>,
    /// HelmReleases, which wait for every ConfigMap and source.
    to_install: Vec<(Position, Manifest)>,
    followed: HashSet<(usize, String, Site)>,
}

/// A cluster, while its objects come in.
#[derive(Default)]
struct Filling {
    cluster: Cluster,
    store: Store,
    /// A resource that is outside the input, or that does not build, may patch any variable into what it applies.
    has_unseen_patches: bool,
    /// From roots. A file that a controller turns out to apply counts only as that one applies it.
    provisional: Vec<Manifest>,
    applied_files: HashSet<PathBuf>,
}

/// Where an applier is written, and the folder that it names.
type Site = (Rc<str>, u32, Option<PathBuf>);

#[derive(Clone)]
struct Position {
    cluster: usize,
    /// The appliers that led here.
    chain: Vec<Site>,
}

struct Job {
    position: Position,
    delivery: Delivery,
    /// A root's file or folder.
    root: Option<PathBuf>,
}

impl<'a> Walk<'a> {
    pub fn new(checkout: Checkout<'a>, options: &'a Options, report: &'a mut Report) -> Self {
        let (clusters, usage, to_build, to_fill, to_install, followed) = Default::default();
        let (is_managed, is_open) = (false, false);
        Self {
            checkout,
            options,
            report,
            clusters,
            usage,
            is_managed,
            is_open,
            to_build,
            to_fill,
            to_install,
            followed,
        }
    }

    pub fn cluster(&mut self, name: &str, is_guess: bool) -> usize {
        self.clusters.iter().position(|it| it.cluster.name == name).unwrap_or_else(|| {
            let cluster = Cluster { name: name.to_owned(), is_guess, ..Cluster::default() };
            self.clusters.push(Filling { cluster, ..Filling::default() });
            self.clusters.len() - 1
        })
    }

    pub fn start(&mut self, cluster: usize, root: Root) {
        let delivery = Delivery { content: root.content, applier: None };
        self.to_build.push(Job { position: Position { cluster, chain: Vec::new() }, delivery, root: Some(root.path) });
    }

    pub fn note_unseen_parent(&mut self, cluster: usize, root: &Path) {
        let filling = &mut self.clusters[cluster];
        (filling.has_unseen_patches, filling.cluster.has_gaps) = (true, true);
        let unchecked = Unchecked::new(Reason::NotInInput, format!("what applies {}", self.checkout.name(root)));
        self.report.unchecked.push(unchecked.helped_by("check the whole repository, or the cluster's own folder"));
    }

    pub fn run(&mut self) -> Result<()> {
        loop {
            ensure!(self.followed.len() <= MAX_BUILDS, "the input applies more than {MAX_BUILDS} folders and charts");
            if !self.to_build.is_empty() {
                self.build()?;
            } else if let Some((job, built)) = self.to_fill.pop_front() {
                // What it waits for is not in the repository.
                self.fill(job, built);
            } else if !self.to_install.is_empty() {
                for (position, release) in std::mem::take(&mut self.to_install) {
                    let followed = self.follow(&position, &release, release.variables().map(Rc::as_ref));
                    self.enqueue(&position, followed);
                }
            } else {
                return Ok(());
            }
        }
    }

    pub fn finish(self) -> (Vec<Cluster>, HashMap<PathBuf, Usage>) {
        let clusters =
            self.clusters.into_iter().map(|Filling { mut cluster, mut provisional, applied_files, .. }| {
                provisional.retain(|manifest| !applied_files.contains(manifest.file()));
                provisional.append(&mut cluster.manifests);
                embedded::make_names_unique(&mut provisional);
                Cluster { manifests: provisional, ..cluster }
            });
        (clusters.collect(), self.usage)
    }

    fn build(&mut self) -> Result<()> {
        let (jobs, library) = (std::mem::take(&mut self.to_build), self.checkout.library);
        let outputs = match &self.options.renderer {
            Some(renderer) => renderer.build(jobs.iter().map(|job| &job.delivery), library)?,
            None => jobs.iter().map(|job| collect(&job.delivery.content, library)).collect(),
        };
        for (job, mut built) in jobs.into_iter().zip(outputs) {
            let has_failed = built.unchecked.iter().any(|unchecked| unchecked.reason == Reason::BuildFailed);
            if has_failed && built.manifests.iter().any(|manifest| manifest.role().applies_folders()) {
                self.clusters[job.position.cluster].has_unseen_patches = true;
            }
            for manifest in &mut built.manifests {
                job.delivery.applier.iter().for_each(|applier| applier.finish(manifest));
                // A build may hold the very ConfigMap that its own variables come from.
                if matches!(manifest.role(), Role::Settings | Role::FluxSource) {
                    let is_final = !manifest.root.mentions("${");
                    self.store(
                        &job.position,
                        Stored { manifest: manifest.clone(), leftovers: Leftovers::new(), is_final },
                    );
                }
            }
            self.to_fill.push_back((job, built));
        }
        for (job, built) in std::mem::take(&mut self.to_fill) {
            if self.clusters[job.position.cluster].store.settles(job.delivery.applier.as_ref()) {
                self.fill(job, built);
            } else {
                self.to_fill.push_back((job, built));
            }
        }
        Ok(())
    }

    fn store(&mut self, position: &Position, stored: Stored) {
        self.checkout.learn(&stored.manifest);
        self.clusters[position.cluster].store.insert(stored);
    }

    /// Gives a build's objects their variables, and sends each where it belongs.
    fn fill(&mut self, Job { position, delivery, root }: Job, mut built: Built) {
        let (applier, supplied) = (delivery.applier.as_ref(), &self.options.variables);
        let Filling { store, has_unseen_patches, .. } = &self.clusters[position.cluster];
        let is_exact = self.options.renderer.is_some() && !has_unseen_patches;
        let mut variables = applier.map_or_else(|| supplied.clone(), |it| store.variables(it, supplied, is_exact));
        variables.leave(&[UNKNOWN_NAMESPACE.into()].into());
        // Nothing is known to substitute in a root, so there only what was supplied goes into the resources that it passes on.
        let passed_on = applier.is_none().then(|| variables.clone().with_others(Unset::Kept));
        let folder = applier.map_or(root.as_deref(), |applier| applier.folder.as_deref());
        let folder = if matches!(delivery.content, Content::Files(_)) && applier.is_none() { None } else { folder };
        let variables = (!self.options.rendered).then(|| Rc::new(variables));
        let is_unrendered = self.options.renderer.is_none() && folder.is_some();
        let context = Rc::new(Context { variables, folder: folder.map(Rc::from), is_unrendered, ..Context::default() });
        for manifest in &mut built.manifests {
            manifest.context = manifest.context.within(&context);
            if !built.is_exact && !self.options.rendered && manifest.is_fragment() {
                manifest.standing = Standing::Patch;
            }
        }

        let appliers =
            built.manifests.iter().filter(|it| it.role().applies_folders() && it.standing == Standing::Whole);
        let mut applied: Vec<_> = appliers
            .map(|manifest| {
                self.follow(&position, manifest, manifest.variables().map(|it| passed_on.as_ref().unwrap_or(it)))
            })
            .collect();
        // A root that applies itself is built again, with the settings that it gives itself.
        let is_root = |it: &Delivery| root.is_some() && it.applier.as_ref().is_some_and(|it| it.folder == root);
        if let Some(own) = applied.iter().position(|followed| followed.deliveries.iter().any(is_root)) {
            return self.enqueue(&position, applied.swap_remove(own));
        }
        applied.into_iter().for_each(|followed| self.enqueue(&position, followed));

        let mut objects = Vec::new();
        for release in &built.releases {
            objects.extend(self.infer(&position, release, applier, &context));
        }
        for manifest in std::mem::take(&mut built.manifests) {
            self.sort(&position, manifest, &mut objects);
        }
        self.record(&position, applier.is_some(), objects, built);
    }

    fn sort(&mut self, position: &Position, manifest: Manifest, objects: &mut Vec<Manifest>) {
        match manifest.role() {
            Role::Settings | Role::FluxSource if manifest.root.mentions("$") => {
                let mut leftovers = Leftovers::new();
                let root = manifest
                    .variables()
                    .map_or_else(|| manifest.root.clone(), |it| it.fill(&manifest.root, &mut leftovers));
                self.store(position, Stored { manifest: manifest.with_root(root), leftovers, is_final: true });
            }
            Role::HelmRelease | Role::HelmChart => self.to_install.push((position.clone(), manifest)),
            Role::Values | Role::Foreign | Role::Object(_) => {
                let found = embedded::in_document(&manifest);
                let reason = match manifest.role() {
                    Role::Values => Some(Reason::UnrenderedChart),
                    _ if manifest.written_kind() == "ResourceSet" => Some(Reason::NotFollowed),
                    _ => (found.has_rest || !found.objects.is_empty()).then_some(Reason::Inferred),
                };
                self.is_open |= reason == Some(Reason::NotFollowed);
                let unchecked = reason.map(|reason| Unchecked::new(reason, manifest.label()).at(&manifest.place()));
                self.report.unchecked.extend(unchecked.map(|it| it.mentioning_us(manifest.mentions_us())));
                objects.extend(self.accept(position, found));
                objects.extend(manifest.kind().is_some().then_some(manifest));
            }
            Role::TrafficPolicy => objects.push(manifest),
            _ => {}
        }
    }

    fn infer(
        &mut self,
        position: &Position,
        release: &Release,
        applier: Option<&Applier>,
        of_job: &Rc<Context>,
    ) -> Vec<Manifest> {
        let mut context = (**of_job).clone();
        context.altered_by.clone_from(&release.manifest.context.altered_by);
        // A HelmRelease's values are filled in by whatever applies the HelmRelease.
        if let Some(variables) = release.manifest.variables() {
            let mut variables = (**variables).clone();
            applier.into_iter().for_each(|applier| variables.leave(&applier.leftovers));
            context.variables = Some(variables.into());
        }
        let mut objects = self.accept(position, release.infer(self.checkout.library, &context.into()));
        for object in objects.iter_mut().filter(|object| object.standing == Standing::Whole) {
            applier.into_iter().for_each(|applier| applier.finish(object));
        }
        objects
    }

    fn accept(&mut self, position: &Position, found: Found) -> Vec<Manifest> {
        // Keys of a Gateway or tunnel that no object could be made of: what others refer to may well exist.
        let is_referred_to = |it: &Manifest| {
            it.standing == Standing::Patch && it.kind().is_some_and(|kind| kind != Kind::Service && !kind.is_route())
        };
        self.clusters[position.cluster].cluster.has_gaps |= found.objects.iter().any(is_referred_to);
        found.objects
    }

    fn record(&mut self, position: &Position, has_applier: bool, mut objects: Vec<Manifest>, built: Built) {
        let filling = &mut self.clusters[position.cluster];
        if has_applier { &mut filling.cluster.manifests } else { &mut filling.provisional }.append(&mut objects);
        for (path, usage) in built.files {
            filling.applied_files.extend(has_applier.then(|| path.clone()));
            self.usage.entry(path).and_modify(|known| *known = usage.max(*known)).or_insert(usage);
        }
        self.is_open |= built.is_open;
        filling.cluster.has_gaps |= built.unchecked.iter().any(|it| it.reason == Reason::BuildFailed && it.mentions_us);
        self.report.unchecked.extend(built.unchecked);
        if let Some((fault, span)) = built.failure {
            self.report.add_build_failure(fault, &span, &filling.cluster.name, self.options);
        }
    }

    fn follow(&self, position: &Position, manifest: &Manifest, variables: Option<&Variables>) -> Followed {
        follow(&self.checkout, &self.clusters[position.cluster].store, manifest, variables)
    }

    fn enqueue(&mut self, from: &Position, Followed { deliveries, unchecked, is_open }: Followed) {
        let library = self.checkout.library;
        self.is_open |= is_open;
        self.report.unchecked.extend(unchecked);
        for delivery in deliveries {
            let Some(applier) = &delivery.applier else { continue };
            let site = (applier.place.source.name.clone(), applier.place.start, applier.folder.clone());
            let is_release = matches!(delivery.content, Content::Release(_));
            // Releases from one template differ only in their variables, and never lead back to themselves.
            let is_new = self.followed.insert((from.cluster, applier.label.clone(), site.clone())) || is_release;
            if !is_new || from.chain.contains(&site) {
                continue;
            }
            self.is_managed |= applier.folder.is_some();
            if let Some(folder) = applier.folder.as_deref().filter(|folder| !library.may_read(folder)) {
                let subject = format!("{} of {}", self.checkout.name(folder), applier.label);
                let unchecked = Unchecked::new(Reason::NotInInput, subject).at(&applier.place);
                self.report.unchecked.push(unchecked.settled_by_rendering());
                self.is_open = true;
                if !is_release && !library.may_enter(folder) {
                    continue;
                }
            }
            let cluster = applier.destination.as_ref().map_or(from.cluster, |name| self.cluster(name, false));
            let position = Position { cluster, chain: from.chain.iter().cloned().chain([site]).collect() };
            self.to_build.push(Job { position, delivery, root: None });
        }
    }
}
